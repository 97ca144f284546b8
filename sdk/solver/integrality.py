"""Detecting measures that the constraints fix at fractional values, as in columns of 1000 / 3.

Rounding can skip these, which saves a failed LP or integer search for each.
"""

from itertools import cycle

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import MEASURE_COUNT, require_max, require_min
from ..lowering.table import ConstraintTable, LinearRows
from .backends.linear_program import LinearProgram
from .deadline import Deadline
from .propagation import Ranges

_RADIUS = 0.25  # steps; any positive radius shows whether a measure can move
_NEARLY_ACTIVE = 1.0  # steps of slack; other rows are omitted, which only relaxes the LP


def find_fixed_fractions(
    table: ConstraintTable, point: Array, mask: Array, deadline: Deadline, *, fix_options: bool
) -> Array:
    """Which measures in `mask` are fractional in `point` and fixed there by the rows.

    With `fix_options`, each clause is replaced by its option of lowest residual. A sum of the
    measures, with irrational weights so that moves do not cancel, is minimized and maximized around
    `point`. Measures that move are dropped from it, until it is constant.
    """
    is_fractional = abs(point - point.round()) > table.tolerance
    fixed = np.asarray(mask & is_fractional & (table.grid_sizes.repeat(MEASURE_COUNT) == 0))
    if not fixed.any():
        return fixed
    rows = table.rows
    if fix_options and len(table.clauses):
        order = np.lexsort((table.options.get_residuals(point), table.clauses))
        rows = LinearRows.join([rows, table.options.take(order[table.clause_starts[:-1]])])
    residuals = rows.get_residuals(point)
    rows = rows._replace(bounds=rows.bounds + residuals.clip(0)).take(residuals > -_NEARLY_ACTIVE)
    lows, highs = Ranges.from_canvas(table)
    lows, highs = lows.clip(point - _RADIUS, point), highs.clip(point, point + _RADIUS)
    program = LinearProgram(point, lows, highs)
    program.add_rows(rows)
    unmoved_count = 0  # of consecutive solves
    for require, offset in cycle([(require_max, -_RADIUS), (require_min, _RADIUS)]):
        if unmoved_count == 2 or not fixed.any():
            break
        measures = np.flatnonzero(fixed).tolist()
        objective = [require(measure, point[measure] + offset) for measure in measures]
        program.set_rows("objective", objective, np.sqrt(np.add(measures, np.pi)))
        if (extreme := program.solve(deadline)) is None:
            return np.zeros_like(fixed)
        moved = fixed & (abs(extreme - point) > table.epsilon)
        fixed &= ~moved
        unmoved_count = 0 if moved.any() else unmoved_count + 1
    return fixed
