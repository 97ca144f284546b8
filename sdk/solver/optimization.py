"""Optimizing an arbitrary feasible point for the objective, and rounding it to integer steps."""

from collections.abc import Sequence

import numpy as np

from ..domain.constraints import Constraint
from ..domain.geometry import Array
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..lowering.table import ConstraintTable
from ..validation.validator import build_report
from .deadline import Deadline
from .descent import Descent
from .errors import SolverError
from .greedy import optimize_greedily
from .objective import Objective
from .points import is_feasible, is_integral
from .rounding import is_off_lattice, round_point
from .search import find_integer_point

_NEAR_TARGET = 0.001  # mean deviation, as a fraction of the canvas


def optimize_solution(
    table: ConstraintTable, objective: Objective, solution: Array, deadline: Deadline
) -> Array:
    """`solution` must be feasible, and so is the result."""
    if np.array_equal(solution, objective.target) and objective.meets_soft_rows(solution):
        terms = objective.aesthetics
        if (result := optimize_greedily(table, terms) if terms else solution) is not None:
            return result
    descent = Descent(table, objective, deadline)
    point = _improve_point(descent, solution)
    if (rounded := round_point(descent, point)) is not None:
        return rounded
    # The selected options have no integer solution, but other options may have one.
    integral = solution if is_integral(solution[objective.integer_mask]).all() else None
    if integral is None and not is_off_lattice(descent, point):
        integral = find_integer_point(table, point, deadline)
    if integral is not None:
        descent = Descent(table, objective, deadline)
        rounded = round_point(descent, _improve_point(descent, integral))
        return integral if rounded is None else rounded
    if not is_feasible(table, point):
        descent.fix_grid_elements(solution)
        point = _improve_point(descent, solution)
    descent.fix_grid_elements(point)
    return descent.round_greedily(point)


def verify_layout(
    layout: Layout, spec: LayoutSpec | None, constraints: Sequence[Constraint] = ()
) -> Layout:
    """Returns `layout` if the validator, which shares no geometry with the solver, accepts it.

    `constraints` apply if there is no `spec`.
    """
    constraints = spec.constraints if spec else constraints
    if not (report := build_report(layout, spec, constraints, layout.canvas.tolerance)).ok:
        violations = [item for item in report.violations if item.priority == "required"]
        message = f"the validator rejected the solver's layout: {violations[0].message}"
        raise SolverError(message, violations)
    return layout


def _improve_point(descent: Descent, point: Array) -> Array:
    """Near the target, collisions are resolved directly, without minimizing the cost first."""
    deviation = abs(point - descent.objective.target).mean()
    is_near = deviation <= _NEAR_TARGET * descent.table.canvas_size.min()
    if is_near and (resolved := descent.resolve_collisions(point)) is not point:
        return resolved
    return descent.resolve_collisions(descent.minimize_cost(point))
