"""Solving for a valid layout with content, near a finished proposal.

The solver relaxes the proposal in this order: the sides on which siblings lie, the font sizes,
preferred requirements, the height of an open canvas, and optional elements.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ..domain.geometry import Array
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..lowering.primitives import END, MEASURE_COUNT, SIZE, get_measure, require_min
from ..lowering.table import ConstraintTable, LinearRows
from ..validation.siblings import SiblingExemptions
from .aspect_ratios import snap_aspect_ratios
from .content_conflict import explain_conflict, find_area_conflict
from .content_model import ContentModel, Separations, list_height_ranges
from .deadline import Deadline
from .design_rules import find_texts_on_focus
from .errors import InfeasibleError, SearchTimeout
from .feasibility import SHORT_SEARCH_ROUNDS, FeasibilityChecker, Solution
from .infeasibility import is_provably_infeasible
from .objective import Objective, SoftRows
from .omission import iter_reduced_layouts
from .optimization import optimize_solution, verify_layout
from .points import SearchStatus, from_spans, get_spans
from .preservation import (
    get_spacing,
    iter_alignment_rows,
    iter_background_rows,
    iter_offset_rows,
    list_clearance_rows,
    list_orders,
)
from .propagation import get_ranges
from .search import find_feasible_point

_FONT_SCALES = (1, 0.9, 0.8, 0.7, 0.58, 0.45, 0.3, 0)  # 0 gives the minimum sizes
_MAX_PAIR_COUNT = 4_000  # sibling pairs that may have a disjunction
_MAX_FOCUS_ROUNDS = 3
_MAX_MINIMIZED_TEXTS = 4
_MIN_SIZE_FRACTION = 0.4  # of the proposed size of a box without text or children
# Per step of violation. The clearance penalty exceeds the objective's highest shrink cost.
_CLEARANCE_PENALTY, _RESIZE_COST = 60.0, 1.0
# The weights of a candidate's defects. One with a lower cost than `_NEGLIGIBLE_COST` is accepted.
_FONT_WEIGHT, _CLEARANCE_WEIGHT, _SHRINK_WEIGHT, _MOVE_WEIGHT = 1.0, 0.1, 1.0, 1.0
_TOLERATED_SIZE_FRACTION, _NEGLIGIBLE_COST = 0.7, 0.1


class _Candidate(NamedTuple):
    cost: float
    point: Array
    scale: float


def solve_content(layout: Layout, spec: LayoutSpec, deadline: Deadline) -> Layout:
    """A layout that satisfies `spec`, with the elements, fonts and roles of `layout`."""
    for _ in range(_MAX_FOCUS_ROUNDS):  # resizing a background changes its crop, and so its focus
        layout = _solve_with_fewest_omissions(layout, spec, deadline)
        if not any(True for _ in find_texts_on_focus(layout)):
            break
    return verify_layout(layout, spec)


def _solve_with_fewest_omissions(layout: Layout, spec: LayoutSpec, deadline: Deadline) -> Layout:
    search = None
    for reduced in iter_reduced_layouts(layout, spec):
        parents = {element.id: element.parent for element in reduced}
        exemptions = SiblingExemptions(parents, spec.constraints, spec)
        for height_range in list_height_ranges(reduced, spec):
            search = _Search(ContentModel(reduced, spec, height_range, exemptions), deadline)
            if candidate := search.find_candidate():
                return search.model.build_layout(candidate.point, candidate.scale)
    assert search is not None
    candidate = search.find_candidate_exhaustively()
    return search.model.build_layout(candidate.point, candidate.scale)


class _Search:
    """The search for one set of elements on one canvas."""

    def __init__(self, model: ContentModel, deadline: Deadline) -> None:
        self.model, self.deadline, self.groups = model, deadline, model.sibling_groups
        pair_count = sum(len(group) * (len(group) - 1) // 2 for group in self.groups)
        self.is_large = pair_count > _MAX_PAIR_COUNT
        self.decimals = model.context.spec.canvas.decimals
        self.status = SearchStatus.UNKNOWN  # of the required part of `checker`

    def find_candidate(self) -> _Candidate | None:
        """None if a short search finds no solution."""
        if self._area_conflict or (self.is_large and self._is_relaxation_infeasible):
            return None
        if candidate := self._scale_fonts(dropped=()):
            return candidate
        result = self.checker.solve_subset(self.checker.required, SHORT_SEARCH_ROUNDS)
        if isinstance(result, Solution):
            return self._improve_solution(result)
        self.status = result
        if result is SearchStatus.UNKNOWN and self.checker.preferred:
            return self._scale_fonts(self.checker.preferred)
        return None

    def find_candidate_exhaustively(self) -> _Candidate:
        """Raises `InfeasibleError` or `SearchTimeout` if there is no solution."""
        model = self.model
        if self._is_relaxation_infeasible:
            raise explain_conflict(model, self._relaxation)
        if self._area_conflict:
            # Only among a few texts can a short search prove a minimal conflict.
            if len(model.texts) > _MAX_MINIMIZED_TEXTS or self.is_large:
                raise self._area_conflict
            result = self.checker.solve_subset(self.checker.required, SHORT_SEARCH_ROUNDS)
            is_proved = result is SearchStatus.INFEASIBLE
            raise explain_conflict(model, self.checker) if is_proved else self._area_conflict
        if self.status is SearchStatus.UNKNOWN:
            result = self.checker.solve_subset(self.checker.required)
            if isinstance(result, Solution):
                return self._improve_solution(result)
        if self.is_large:  # `checker` has a restriction of the problem, so it proves nothing
            raise SearchTimeout(
                "found no layout near the proposal, and there are too many siblings to search all"
                " arrangements; relax the constraints, or group the elements"
            )
        raise explain_conflict(model, self.checker)

    @cached_property
    def _area_conflict(self) -> InfeasibleError | None:
        return None if self.model.height_range else find_area_conflict(self.model)

    @cached_property
    def _relaxation(self) -> FeasibilityChecker:
        """For the minimum font sizes, without the separation of siblings."""
        problem = self.model.build_problem(0, [()] * len(self.groups))
        return FeasibilityChecker(problem, (), self.model.target, self.deadline)

    @cached_property
    def _is_relaxation_infeasible(self) -> bool:
        return self._relaxation.is_provably_infeasible(self._relaxation.required)

    @cached_property
    def checker(self) -> FeasibilityChecker:
        """For the minimum font sizes, with siblings on any side."""
        problem = self.model.build_problem(0, self._free_separations)
        return FeasibilityChecker(problem, (), self.model.target, self.deadline)

    @cached_property
    def _free_separations(self) -> Separations:
        """In a large layout, only the elements of violated constraints may change sides."""
        model = self.model
        if not self.is_large:
            return [model.separate_siblings(group) for group in self.groups]
        table = model.build_problem(1, [()] * len(self.groups)).table
        rows = table.rows.take(table.row_owners < len(model.base_requirements))
        rows = rows.take(rows.get_residuals(model.target) > table.epsilon)
        indices = [*(rows.measures[rows.coefficients != 0] // MEASURE_COUNT).tolist()]
        indices += [i for i, element in enumerate(model.context.spec.elements) if element.pins]
        movable = set([*dict.fromkeys(indices)][: _MAX_PAIR_COUNT // table.element_count])
        return [
            [order.to_row() for order in list_orders(model, group, model.target, movable)]
            + model.separate_siblings(group, movable)
            for group in self.groups
        ]

    def _fix_sides(self, point: Array) -> Separations:
        orders = [list_orders(self.model, group, point) for group in self.groups]
        return [[order.to_row() for order in group] for group in orders]

    @cached_property
    def _proposed_separations(self) -> Separations:
        return self._fix_sides(self.model.target)

    @cached_property
    def _stacked_separations(self) -> Separations:
        """One column in reading order, which is feasible on any canvas that is high enough."""
        starts = np.arange(len(self.model.layout.elements))[:, None] * [0, 2]
        return self._fix_sides(from_spans(starts, np.ones(starts.shape)))

    def _improve_solution(self, solution: Solution) -> _Candidate:
        kept, solution = self.checker.select_preferred(solution)
        dropped = set(self.checker.preferred) - set(kept)
        candidate = self._scale_fonts(dropped) if dropped else None
        return (
            candidate
            or self._scale_fonts(dropped, self._fix_sides(solution.point))
            or self._optimize_point(solution.point, 0, dropped)
        )

    def _scale_fonts(
        self, dropped: Collection[int], separations: Separations | None = None
    ) -> _Candidate | None:
        """Reduces the font sizes until a solution is found and its cost no longer decreases.

        An open canvas grows instead, if it can.
        """
        best: _Candidate | None = None
        previous_sizes = None
        for scale in _FONT_SCALES:
            if (sizes := self.model.get_font_sizes(scale)) == previous_sizes:
                continue
            previous_best, previous_sizes = best, sizes
            for point in self._iter_points(scale, dropped, separations):
                candidate = self._optimize_point(point, scale, dropped)
                best = candidate if best is None or candidate.cost < best.cost else best
                if best.cost < _NEGLIGIBLE_COST + _FONT_WEIGHT * (1 - scale):
                    return best
            if best is not None and (best is previous_best or self.model.height_range):
                break
            if best is None and scale == 1 and self._is_provably_infeasible(dropped):
                break
        return best

    def _is_provably_infeasible(self, dropped: Collection[int]) -> bool:
        indices = [i for i in range(len(self.checker.problem.requirements)) if i not in dropped]
        return is_provably_infeasible(self.checker.get_table((), indices), self.deadline)

    def _iter_points(
        self, scale: float, dropped: Collection[int], separations: Separations | None
    ) -> Iterator[Array]:
        """Feasible points with `separations`, or else with several arrangements of siblings."""

        def find_points(sides: Separations, keeps_sizes: bool = True) -> list[Array]:
            table = self.model.build_problem(scale, sides, dropped).table
            table = self._require_min_sizes(table) if keeps_sizes else table
            point = find_feasible_point(table, Objective(self.model.target), self.deadline, 0)
            return [] if isinstance(point, SearchStatus) else [point]

        if separations is not None:
            yield from find_points(separations, keeps_sizes=False)
            return
        yield from (points := find_points(self._proposed_separations))
        if self.groups:
            yield from (free_points := find_points(self._free_separations))
            yield from () if points or free_points else find_points(self._stacked_separations)

    @cached_property
    def _media_sizes(self) -> list[int]:
        """The size measures of the boxes that have neither text nor children."""
        model = self.model
        indices = [i for i in range(len(model.layout.elements)) if not model.children[i]]
        return [get_measure(i, k, SIZE) for i in indices if i not in model.texts for k in (0, 1)]

    def _require_min_sizes(self, table: ConstraintTable) -> ConstraintTable:
        """Rules out arrangements that are feasible only because a box collapses."""
        bounds = _MIN_SIZE_FRACTION * np.minimum(self.model.target, self._max_sizes)
        rows = [require_min(measure, bounds[measure] // 1) for measure in self._media_sizes]
        return attrs.evolve(table, rows=LinearRows.join([table.rows, LinearRows.from_rows(rows)]))

    @cached_property
    def _max_sizes(self) -> Array:
        return get_ranges(self.model.required_table).highs

    @cached_property
    def _design_rows(self) -> SoftRows:
        sources = iter_offset_rows, iter_alignment_rows, iter_background_rows
        soft_rows = [row for iter_rows in sources for row in iter_rows(self.model)]
        return SoftRows.from_pairs(soft_rows, self.decimals)

    def _optimize_point(self, point: Array, scale: float, dropped: Collection[int]) -> _Candidate:
        """The best rounded point that has the sides of the feasible `point`."""
        model, deadline = self.model, self.deadline
        orders = [list_orders(model, group, point) for group in self.groups]
        separations = [[order.to_row() for order in group] for group in orders]
        table = model.build_problem(scale, separations, dropped).table
        rows = list_clearance_rows(model, [k for group in orders for k in group], max(scale, 0.5))
        # Keeping a clearance, or a size on an open canvas, may require moving every other box.
        penalty = _CLEARANCE_PENALTY + table.element_count
        resize_cost = _RESIZE_COST + bool(model.height_range) * table.element_count / 2
        clearances = SoftRows.from_pairs([(row, penalty) for row in rows], self.decimals)
        soft_rows = (clearances, self._design_rows)
        objective = Objective(model.target, resize_cost=resize_cost, soft_rows=soft_rows)
        point = optimize_solution(table, objective, point, deadline)
        point = snap_aspect_ratios(table, objective, point, deadline)
        return _Candidate(self._compute_cost(point, scale, clearances.rows), point, scale)

    def _compute_cost(self, point: Array, scale: float, clearances: LinearRows) -> float:
        model, sizes = self.model, self._media_sizes
        spacing = get_spacing(model) / model.context.step
        lost_clearance = clearances.get_residuals(point).clip(0).sum() / spacing
        fractions = point[sizes] / np.minimum(model.target, self._max_sizes)[sizes].clip(1)
        lengths = get_spans(model.target)[..., END].max(0).clip(1)[:, None]
        moves = abs(get_spans(point - model.target)[..., : END + 1]) / lengths
        return float(
            _FONT_WEIGHT * (1 - scale)
            + _CLEARANCE_WEIGHT * lost_clearance
            + _SHRINK_WEIGHT * (_TOLERATED_SIZE_FRACTION - fractions).clip(0).sum()
            + _MOVE_WEIGHT * moves.mean()
        )
