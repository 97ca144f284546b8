"""Finding any feasible point of a constraint table, or proving infeasibility."""

import math
from collections.abc import Iterator
from itertools import count, islice

from ..domain.geometry import Array
from ..lowering.table import ConstraintTable
from .deadline import Deadline
from .descent import Descent
from .infeasibility import exceeds_capacity, is_lp_infeasible
from .objective import Objective
from .points import SearchResult, SearchStatus, is_feasible
from .propagation import Ranges, get_ranges, propagate_bounds
from .rounding import round_point
from .shelf_packing import pack_shelves

_INITIAL_BUDGET = 0.03
_COARSE_LATTICE, _FINEST_LATTICE = 20_000, 1e12  # points along the canvas


def find_feasible_point(
    table: ConstraintTable, objective: Objective, deadline: Deadline, rounds: int | None = None
) -> SearchResult:
    """A feasible point in real numbers. If `rounds` is None, searches until it can decide."""
    deadline.raise_if_expired()
    if is_feasible(table, objective.target):
        return objective.target
    ranges = propagate_bounds(table)
    if ranges is None or exceeds_capacity(table, ranges):
        return SearchStatus.INFEASIBLE

    descent = Descent(table, objective, deadline)
    if (relaxed := descent.find_point(objective.target)) is None:
        if is_lp_infeasible(table, ranges, deadline):
            return SearchStatus.INFEASIBLE
        for start in pack_shelves(table, ranges, objective.target):
            descent = Descent(table, Objective(start), deadline)
            if (relaxed := descent.find_point(start)) is not None:
                break
    if relaxed is not None:
        point = relaxed if is_feasible(table, relaxed) else round_point(descent, relaxed)
        if point is not None:
            return point
    hint = objective.target if relaxed is None else relaxed
    for result in _search_lattices(table, ranges, hint, deadline, rounds):
        if isinstance(result, SearchStatus) or is_feasible(table, result):
            return result
        descent = Descent(table, Objective(result), deadline)
        descent.fix_grid_elements(result)
        if (point := descent.find_point(result)) is not None:
            return point
    return SearchStatus.UNKNOWN


def find_integer_point(table: ConstraintTable, hint: Array, deadline: Deadline) -> Array | None:
    """A feasible point on integer steps, if a short search finds one."""
    from .backends.cpsat import LatticeModel

    if table.canvas_size.max() > _COARSE_LATTICE:
        return None
    lattice = LatticeModel(table, get_ranges(table), 1, relaxed=False)
    for attempt in range(3):
        result = lattice.solve(hint, _INITIAL_BUDGET * 3**attempt, attempt, deadline)
        if not isinstance(result, SearchStatus):
            return result if is_feasible(table, result) else None
        if result is SearchStatus.INFEASIBLE:
            break
    return None


def _search_lattices(
    table: ConstraintTable, ranges: Ranges, hint: Array, deadline: Deadline, rounds: int | None
) -> Iterator[SearchResult]:
    """Candidates from searches of growing budget. Each rejected one refines the lattice."""
    if rounds == 0:
        return
    from .backends.cpsat import LatticeModel  # slow to import, and rarely needed

    longest = table.canvas_size.max()
    unit = 10.0 ** max(0, math.ceil(math.log10(longest / _COARSE_LATTICE)))
    # Without area ratios the two models differ little, so the relaxed one suffices.
    exact = LatticeModel(table, ranges, unit, relaxed=False) if table.areas else None
    relaxed = None
    for attempt in islice(count(), rounds):
        budget = _INITIAL_BUDGET * 2.5**attempt
        result = exact.solve(hint, budget, attempt, deadline) if exact else SearchStatus.UNKNOWN
        if result is not SearchStatus.UNKNOWN:
            exact = None
            if result is not SearchStatus.INFEASIBLE:
                yield result
        while longest / unit <= _FINEST_LATTICE:
            relaxed = relaxed or LatticeModel(table, ranges, unit, relaxed=True)
            if (result := relaxed.solve(hint, budget, attempt, deadline)) is SearchStatus.UNKNOWN:
                break
            yield result
            relaxed, unit = None, unit / 10
        else:
            return
