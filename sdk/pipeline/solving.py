"""Solving for a valid layout near an engine's proposal."""

from collections.abc import Callable, Iterator, Sequence

import attrs

from ..domain.constraints import Overlaps, list_relations
from ..domain.geometry import Array
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from ..domain.order_cycles import has_order_cycle
from ..lowering.problem import Problem
from ..protocol import ModelInfo
from ..solver.aesthetics import AestheticTerms
from ..solver.aspect_ratios import snap_aspect_ratios
from ..solver.deadline import Deadline
from ..solver.feasibility import SHORT_SEARCH_ROUNDS, FeasibilityChecker, Labels, Solution
from ..solver.infeasibility import exceeds_capacity
from ..solver.objective import Objective
from ..solver.optimization import optimize_solution, verify_layout
from ..solver.points import SearchStatus, to_boxes
from ..solver.propagation import propagate_bounds
from ..solver.search import find_feasible_point
from .proposal import get_allowed_labels, normalize_proposal

_PRECHECK_THRESHOLD = 16  # elements; up to this, a wasted engine call is cheaper than the checks


def reject_contradictions(problem: Problem, model: ModelInfo, deadline: Deadline) -> None:
    """Raises `InfeasibleError` for simple contradictions, to avoid a wasted engine call."""
    spec, table = problem.spec, problem.table
    if not spec.constraints or table.element_count <= _PRECHECK_THRESHOLD:
        return
    ranges = propagate_bounds(table)
    relations = (r for c in spec.constraints if c.required for r in list_relations(c))
    if ranges is None or exceeds_capacity(table, ranges) or has_order_cycle(relations):
        target = normalize_proposal(spec, None, model).target
        checker = FeasibilityChecker(problem, get_allowed_labels(spec, model), target, deadline)
        if checker.is_provably_infeasible(checker.required):
            raise checker.explain_conflict()


def solve_proposal(
    problem: Problem,
    proposal: Layout,
    model: ModelInfo,
    repropose: Callable[[Problem], Layout],
    deadline: Deadline,
) -> Layout:
    spec = problem.spec
    extra_labels, target = normalize_proposal(spec, proposal, model)
    checker = FeasibilityChecker(problem, get_allowed_labels(spec, model), target, deadline)
    active = list(range(len(problem.requirements)))
    has_fallback = checker.preferred or spec.extra
    solution = checker.solve_with_labels(
        extra_labels, active, SHORT_SEARCH_ROUNDS if has_fallback else None
    )
    if solution is SearchStatus.INFEASIBLE and not has_fallback:
        raise checker.explain_conflict()
    if not isinstance(solution, Solution):
        active, solution = checker.select_preferred()
        fallbacks = _iter_fallback_labels(checker, extra_labels, active)
        attempts = (checker.solve_with_labels(labels, active, 1) for labels in fallbacks)
        solution = next((result for result in attempts if isinstance(result, Solution)), solution)
        if solution.extra_labels != extra_labels or len(active) < len(problem.requirements):
            # Elements or constraints have changed, so the proposal is stale.
            expanded = checker.get_problem(solution.extra_labels)
            constraints = [c for i in active if (c := expanded.requirements[i].constraint)]
            revised = Problem(attrs.evolve(expanded.spec, constraints=constraints))
            target = normalize_proposal(revised.spec, repropose(revised), model).target
            closer_point = find_feasible_point(revised.table, Objective(target), deadline, rounds=0)
            if not isinstance(closer_point, SearchStatus):
                solution = solution._replace(point=closer_point)
    expanded, table = (
        checker.get_problem(solution.extra_labels),
        checker.get_table(solution.extra_labels, active),
    )
    objective = _build_objective(expanded, target, model)
    point = optimize_solution(table, objective, solution.point, deadline)
    point = snap_aspect_ratios(table, objective, point, deadline)
    return verify_layout(expanded.layout(to_boxes(point)), spec)


def _iter_fallback_labels(
    checker: FeasibilityChecker, labels: Labels, active: Sequence[int]
) -> Iterator[Labels]:
    """Yields `labels`, then a less constrained relabeling, then shorter prefixes of both."""
    if checker.problem.spec.extra is None:
        return
    extra_count, (min_count, _) = len(labels), checker.problem.spec.extra_range
    easiest = checker.list_minimal_labels(active)
    relabeled = tuple(label if label in easiest else easiest[0] for label in labels)
    while extra_count >= min_count:
        yield from dict.fromkeys([labels[:extra_count], relabeled[:extra_count]])
        extra_count -= max(1, (extra_count - min_count) // 3)


def _build_objective(problem: Problem, target: Array, model: ModelInfo) -> Objective:
    if not model.tidy:
        return Objective(target)
    overlaps = (r.elements for r in problem.requirements if isinstance(r.constraint, Overlaps))
    may_overlap = {(min(pair), max(pair)) for pair in overlaps}
    labels = [normalize_label(element.label) for element in problem.spec.elements]
    may_nest = model.compute_nesting_mask(problem)
    return Objective(
        target, AestheticTerms(target, problem.table.canvas_size, labels, may_nest, may_overlap)
    )
