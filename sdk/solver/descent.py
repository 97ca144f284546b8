"""Local optimization of the objective by a sequence of linear programs.

An LP cannot express a disjunction, so one option of a clause is added lazily, once the clause is
violated. Every row is soft, with a penalty; a clause that stays violated tries its next option.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import MEASURE_COUNT, SIZE, START, Row
from ..lowering.table import ConstraintTable
from .areas import AreaLinearization
from .backends.linear_program import LinearProgram
from .deadline import Deadline
from .difference_bounds import get_pairwise_bounds
from .edges import Pair
from .integrality import find_fixed_fractions
from .objective import Objective
from .overlap_resolution import OverlapResolver
from .points import (
    find_violated_areas,
    find_violated_clauses,
    from_spans,
    get_edges,
    get_spans,
    is_feasible,
    is_integral,
)
from .propagation import Ranges

# Penalties per step of violation: highest for plain rows, lowest for aesthetic terms.
_ROW_PENALTY, _CLAUSE_PENALTY, _MARGIN_PENALTY, _COLLISION_PENALTY = 1e6, 3e4, 1e3, 40.0
_MAX_ITERATIONS, _MAX_RETRIES, _COLLISION_ROUNDS = 4, 10, 6
_LAZY_AREA_ROUNDS = 2  # a crowded layout needs more rounds anyway, and those fix the areas
_MOVE_PER_COLLISION = 1.5  # acceptable total edge movement per collision, in canvas lengths


class Descent:
    def __init__(self, table: ConstraintTable, objective: Objective, deadline: Deadline) -> None:
        self.table, self.objective, self.deadline = table, objective, deadline
        self.selected: dict[int, int] = {}  # clause index -> option index
        self.areas: set[int] = set()
        self.resolutions: dict[Pair, tuple[Row, ...]] = {}  # by colliding pair
        self.margin_rows: list[Row] = []  # see `rounding._round_with_margins`
        self.ranges = Ranges.from_canvas(table)
        self.linearization: AreaLinearization | None = None
        self.program = LinearProgram(objective.target, *self.ranges, objective.costs)
        if objective.aesthetics:
            self.program.add_rows(*objective.aesthetics.equalities, equal=True)
        for rows, penalties in objective.soft_rows:
            self.program.add_rows(rows, penalties)
        self.program.add_rows(table.rows, _ROW_PENALTY)

    @cached_property
    def infeasible_options(self) -> Array:
        """[options] whether bounds prove each option infeasible."""
        return get_pairwise_bounds(self.table).find_infeasible_rows(self.table.options)

    def fix_grid_elements(self, point: Array) -> None:
        """An LP cannot express a grid, so this fixes the elements that have one at `point`."""
        on_grid = self.table.grid_sizes.repeat(MEASURE_COUNT) > 0
        self.ranges = Ranges(*(np.where(on_grid, point, limit) for limit in self.ranges))
        for measure in np.flatnonzero(on_grid).tolist():
            self.program.set_bounds(measure, point[measure], point[measure])

    def minimize_cost(self, point: Array) -> Array:
        """Improves a feasible `point` by repeatedly reselecting options and relinearizing areas."""
        for _ in range(_MAX_ITERATIONS):
            cost = self.program.cost
            if (improved := self.find_point(point, self._find_stale_areas(point))) is None:
                break
            point = improved
            has_stalled = self.program.cost > 0.98 * cost
            if has_stalled or (self._has_best_options and not self._find_stale_areas(point)):
                break
        return point

    def find_point(
        self, hint: Array, stale_areas: Sequence[int] = (), lazy_areas: bool = False
    ) -> Array | None:
        """A point that is feasible except for grids, with the options of `hint` if it is feasible.

        `stale_areas` are relinearized at `hint`. With `lazy_areas`, the result may violate area
        ratios that were not yet in the LP; they are added for later solves.
        """
        table, target = self.table, self.objective.target
        is_hint_feasible = is_feasible(table, hint, check_grids=False)
        scores = table.options.get_residuals(target)
        if is_hint_feasible:
            scores += (table.options.get_residuals(hint) > table.epsilon) * 1e12
        for clause in {*self.selected, *find_violated_clauses(table, target)}:
            self._select_option(clause, scores)
        self.areas.update(find_violated_areas(table, target))
        tried, retry_count, anchor = np.zeros(len(scores)), 0, hint
        while (point := self._solve_lp(anchor, stale_areas)) is not None:
            if is_feasible(table, point, check_grids=False):
                return point
            clauses, areas = find_violated_clauses(table, point), find_violated_areas(table, point)
            if lazy_areas and areas and not clauses and self.areas.isdisjoint(areas):
                self.areas.update(areas)
                return point
            failed = [clause for clause in clauses if clause in self.selected]
            retry_count += bool(failed) or (not clauses and self.areas.issuperset(areas))
            if retry_count > _MAX_RETRIES or not (clauses or areas):
                break
            tried[[self.selected[clause] for clause in failed]] += 1e12
            retry_scores = table.options.get_residuals(point) + tried
            for clause in clauses:
                self._select_option(clause, retry_scores if clause in self.selected else scores)
            anchor = hint if is_hint_feasible and not retry_count else point
            stale_areas = [area for area in areas if area in self.areas]
            self.areas.update(areas)
        return None

    def resolve_collisions(self, point: Array) -> Array:
        """Removes collisions from a feasible `point` where a short search finds that cheaper."""
        aesthetics = self.objective.aesthetics
        if aesthetics is None or not (collisions := aesthetics.find_colliding_pairs(point)):
            return point
        best, best_cost, kept = point, self._compute_cost(point, collisions), self.resolutions
        resolver = OverlapResolver(self.table, point, aesthetics.may_nest)
        result: Array | None = point
        for round_ in range(_COLLISION_ROUNDS):
            if not (resolutions := resolver.select_resolutions(collisions)) and result is point:
                break
            self.resolutions = self._filter_resolutions(collisions) | resolutions
            lazy_areas = resolver.is_crowded and round_ < _LAZY_AREA_ROUNDS
            result = self.find_point(point, lazy_areas=lazy_areas)
            if result is None:
                break
            collisions = aesthetics.find_colliding_pairs(result)
            if not find_violated_areas(self.table, result):
                point = result
                if (cost := self._compute_cost(point, collisions)) < best_cost:
                    best, best_cost, kept = point, cost, self._filter_resolutions(collisions)
        self.resolutions = kept
        return best

    @property
    def _has_best_options(self) -> bool:
        if not self.selected:
            return True
        residuals = self.table.options.get_residuals(self.objective.target)
        best = self.table.min_by_clause(residuals)
        return all(residuals[o] <= best[c] for c, o in self.selected.items())

    def _compute_cost(self, point: Array, collisions: list[Pair]) -> float:
        moves = abs(get_edges(point - self.objective.target)) / self.table.canvas_size[:, None]
        return len(collisions) + float(moves.sum()) / _MOVE_PER_COLLISION

    def _find_stale_areas(self, point: Array) -> list[int]:
        return self.linearization.find_stale_ratios(point) if self.linearization else []

    def round_greedily(self, point: Array) -> Array:
        """Rounds as many measures as one greedy pass can, for when not all can be integral."""
        self.find_point(point)  # selects the options that `point` satisfies
        table, program, mask, anchor = self.table, self.program, self.objective.integer_mask, point
        columns = np.flatnonzero(mask & (self.ranges.lows < self.ranges.highs))
        integral = is_integral(point[columns])
        for column in columns[integral]:
            program.set_bounds(column, point[column], point[column])
        fixed = find_fixed_fractions(table, point, mask, self.deadline, fix_options=True)
        for column in columns[~integral & ~fixed[columns]]:
            value, bounds = point[column], [limit[column] for limit in self.ranges]
            for rounded in sorted({value // 1, -(-value // 1)}, key=lambda v: abs(v - value)):
                program.set_bounds(column, rounded, rounded)
                if (result := self._solve_lp(anchor)) is not None and is_feasible(table, result):
                    point = result
                    break
            else:
                program.set_bounds(column, *bounds)
        return point

    def _select_option(self, clause: int, scores: Array) -> None:
        first, last = self.table.clause_starts[clause : clause + 2]
        exclusions = self.infeasible_options[first:last] * 1e15
        self.selected[clause] = int(first + (scores[first:last] + exclusions).argmin())

    def _solve_lp(self, anchor: Array, stale_areas: Sequence[int] = ()) -> Array | None:
        table, program = self.table, self.program
        program.set_rows("clauses", self.selected.values(), _CLAUSE_PENALTY, table.options.take)
        program.set_rows("resolutions", chain(*self.resolutions.values()), _COLLISION_PENALTY)
        program.set_rows("rounding", self.margin_rows, _MARGIN_PENALTY)
        if self.areas:
            self.linearization = self.linearization or AreaLinearization(table, program, anchor)
            self.linearization.set_ratios(sorted(self.areas), anchor, stale_areas)
        if (values := program.solve(self.deadline)) is None:
            return None
        spans = get_spans(values[: len(self.objective.target)])
        spans = np.where(is_integral(spans), spans.round(), spans)
        return from_spans(spans[..., START], spans[..., SIZE])

    def _filter_resolutions(self, excluded: list[Pair]) -> dict[Pair, tuple[Row, ...]]:
        return {pair: rows for pair, rows in self.resolutions.items() if pair not in excluded}
