"""Rounding a feasible point to integer steps and grids, preserving alignments and separations."""

from collections.abc import Iterator

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import (
    END,
    MEASURE_COUNT,
    SIZE,
    START,
    Row,
    require_max,
    require_min,
    require_value,
)
from ..lowering.table import ConstraintTable, LinearRows
from .descent import Descent
from .infeasibility import exceeds_capacity
from .integrality import find_fixed_fractions
from .points import (
    SearchStatus,
    find_violated_areas,
    find_violated_clauses,
    from_spans,
    get_spans,
    is_feasible,
    is_integral,
    is_start_or_size,
)
from .propagation import Ranges, get_ranges, tighten_ranges

_MARGIN_ROUNDS = 6
_RADII = (1, 3, 10, 40)  # in pitches
_BASE_BUDGET, _BUDGET_PER_ELEMENT = 0.004, 0.001  # CP-SAT deterministic seconds


def round_point(descent: Descent, point: Array) -> Array | None:
    """A feasible point near `point` that is on its grids and integral in `integer_mask`."""
    table = descent.table
    if is_feasible(table, rounded := _round_edges(descent, point)):
        return rounded
    result = _round_with_margins(descent, point, rounded)
    descent.margin_rows = []
    if result is not None:
        return result
    if is_integral(point[_find_roundable(descent)]).all() and is_feasible(table, point):
        return point
    return None if is_off_lattice(descent, point) else _round_on_lattice(descent, point)


def is_off_lattice(descent: Descent, point: Array) -> bool:
    """Whether an exact `LatticeModel` is provably infeasible, whichever options are selected."""
    table, roundable = descent.table, _find_roundable(descent)
    has_integer_starts = get_spans(descent.objective.integer_mask)[..., START].all()
    if has_integer_starts and exceeds_capacity(table, get_ranges(table), integer_starts=True):
        return True
    return any(find_fixed_fractions(table, point, roundable, descent.deadline, fix_options=False))


def _find_roundable(descent: Descent) -> Array:
    """`integer_mask`, except for the measures that propagation fixes to a single value. A
    `LatticeModel` uses offsets to represent those."""
    lows, highs = get_ranges(descent.table)
    return np.asarray(descent.objective.integer_mask & (highs - lows > descent.table.epsilon))


def _round_with_margins(descent: Descent, start: Array, rounded: Array) -> Array | None:
    """Repeatedly tightens the rows that rounding violates, solves and rounds again."""
    table, aesthetics, point = descent.table, descent.objective.aesthetics, start
    separations: list[Row] = []
    best = None
    for _ in range(_MARGIN_ROUNDS):
        rows = [*_build_margin_rows(table, point, rounded, separations), *separations]
        if not (new := [row for row in dict.fromkeys(rows) if row not in descent.margin_rows]):
            break
        descent.margin_rows += new
        if (result := descent.find_point(point)) is None:
            break
        point, rounded = result, _round_edges(descent, result)
        separations = aesthetics.find_lost_separations(start, rounded) if aesthetics else []
        if is_feasible(table, rounded):
            best = rounded
            if not separations:
                break
    return best


def _build_margin_rows(
    table: ConstraintTable, point: Array, rounded: Array, separations: list[Row]
) -> Iterator[Row]:
    """Rows that add a rounding margin where `rounded` violates a constraint or `separations`."""
    pitches = get_grid_pitches(table).clip(1).repeat(MEASURE_COUNT)
    parts = [table.rows, LinearRows.from_rows(separations)]
    if clauses := find_violated_clauses(table, rounded):
        parts.append(table.options.take(np.isin(table.clauses, clauses)))
    rows = LinearRows.join(parts)
    residuals = rows.get_residuals(point)
    mask = (rows.get_residuals(rounded) > table.epsilon) & (residuals <= table.epsilon)
    for (terms, bound), residual in zip(rows.take(mask).to_list(), residuals[mask], strict=True):
        pitch = min(pitches[k] for k, _ in terms)
        pins = {k: rounded[k] for k, _ in terms if pitches[k] > pitch}
        if not pins and [(k % 4, abs(weight)) for k, weight in terms] == [(SIZE, 1)] * 2:
            # The two sizes may have to be equal, so the row cannot be tightened.
            pins = {k: np.ceil(point[k] / pitch - 1e-6) * pitch for k, _ in terms[:1]}
        yield from (row for pin in pins.items() for row in require_value(*pin))
        if not pins:
            yield Row(terms, (np.ceil((bound + residual) / pitch - 1e-6) - 1) * pitch)
    for sizes in table.area_arrays[0][find_violated_areas(table, rounded)].tolist():
        yield from (require_max(k, point[k] // pitches[k] * pitches[k]) for k in sizes[:2])
        yield from (require_min(k, -(-point[k] // pitches[k]) * pitches[k]) for k in sizes[2:])


def get_grid_pitches(table: ConstraintTable) -> Array:
    """[N] the grid sizes, with 0 where every integer is on the grid."""
    return np.where(is_integral(1 / table.grid_sizes.clip(1e-3, 2)), 0, table.grid_sizes)


def _round_on_lattice(descent: Descent, point: Array) -> Array | None:
    from .backends.cpsat import LatticeModel  # slow to import, and rarely needed

    table, terms = descent.table, descent.objective.aesthetics
    grids = table.grid_sizes.repeat(MEASURE_COUNT)
    (lows, highs), pitches = Ranges.from_canvas(table), grids.clip(1)
    fixed = ~descent.objective.integer_mask & is_start_or_size(point) & (grids == 0)
    for radius in _RADII:
        radii = np.where(fixed, 0, radius * pitches * np.tile([1, 1, 2, 1], len(point) // 4))
        window = Ranges(np.maximum(lows, point - radii), np.minimum(highs, point + radii))
        if (ranges := tighten_ranges(table, window)) is None:
            continue
        lattice = LatticeModel(table, ranges, 1, relaxed=False)
        if terms:
            lattice.add_soft_rows(*terms.build_preserving_rows(point, 2 * radius * pitches.max()))
        lattice.minimize_distance(point)
        budget = _BASE_BUDGET + _BUDGET_PER_ELEMENT * table.element_count
        result = lattice.solve(point, budget, 0, descent.deadline)
        if not isinstance(result, SearchStatus) and is_feasible(table, result):
            return result
    return None


def _round_edges(descent: Descent, point: Array) -> Array:
    """Rounds edges instead of sizes, which preserves adjacency and alignment."""
    spans, grids = get_spans(point), get_grid_pitches(descent.table)[:, None]
    pitches = np.where(grids > 0, grids, 1)
    starts, ends = (np.floor(spans[..., k] / pitches + 0.5 + 1e-7) * pitches for k in (START, END))
    mask = get_spans(descent.objective.integer_mask) | (grids[..., None] > 0)
    sizes = np.where(mask[..., START], ends - starts, spans[..., SIZE].round())
    starts = np.where(mask[..., START], starts, spans[..., START])
    return from_spans(starts, np.where(mask[..., SIZE], sizes, spans[..., SIZE]))
