"""Explaining why content does not fit: the conflict, and the room that a text lacks."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

import attrs

from ..domain.messages import format_number, join_words, quote_name
from ..domain.report import Finding
from ..lowering.primitives import SIZE, require_any_size
from ..lowering.problem import BuiltInRequirement, Requirement
from .conflict import create_infeasible_error, to_finding
from .content_model import ContentModel
from .errors import InfeasibleError, SearchTimeout
from .feasibility import SHORT_SEARCH_ROUNDS, FeasibilityChecker, Solution
from .points import get_spans
from .propagation import get_ranges

_BISECTION_STEPS = 5
_MAX_DESCRIBED_TEXTS = 8


def explain_conflict(model: ContentModel, checker: FeasibilityChecker) -> InfeasibleError:
    """`checker` has the infeasible problem, at the minimum font sizes."""
    problem, indices, is_minimal = checker.problem, checker.required, False
    with suppress(SearchTimeout):  # infeasibility is proved, so it is still reported
        explicit = [
            i for i in indices if not isinstance(problem.requirements[i], BuiltInRequirement)
        ]
        if len(explicit) < len(indices) and checker.is_provably_infeasible(explicit):
            indices = explicit
        indices, is_minimal = checker.find_conflict(indices)
    findings = {index: to_finding(problem, problem.requirements[index]) for index in indices}
    texts = {
        index: model.texts[problem.requirements[index].elements[0]]
        for index, finding in findings.items()
        if finding.type == "text_fit"
    }
    conflict: list[Finding] = []
    for rank, index in enumerate(sorted(texts, key=lambda index: -texts[index].min_area)):
        conflict.append(finding := findings.pop(index))
        if rank < _MAX_DESCRIBED_TEXTS:
            message = _describe_text(model, checker, index, indices, is_minimal and not rank)
            conflict[-1] = attrs.evolve(finding, message=message)
    conflict += [finding for finding in findings.values() if finding.type != "bounds"]
    return create_infeasible_error(model.spec.canvas, conflict, is_minimal)


def find_area_conflict(model: ContentModel) -> InfeasibleError | None:
    """The error if texts that must be disjoint need more area than the canvas has."""
    backgrounds, canvas = model.context.background_indices, model.context.spec.canvas
    has_exemptions = any(any(model.list_exempt_pairs(group)) for group in model.sibling_groups)
    if has_exemptions or any(model.children[index] for index in backgrounds):
        return None
    areas = {
        index: text.min_area
        for index, text in model.texts.items()
        if not model.children[index] and index not in backgrounds
    }
    capacity, total = canvas.width * canvas.height, sum(areas.values())
    if total <= capacity:
        return None
    largest = sorted(areas, key=lambda index: -areas[index])
    sums = accumulate(areas[index] for index in largest)
    largest = largest[: next(count for count, area in enumerate(sums, 1) if area > capacity)]
    involved = set(largest)
    for index in reversed(range(len(model.layout.elements))):
        if index in involved and (parent := model.context.parent_indices[index]) is not None:
            involved.add(parent)
    conflict: list[Finding] = []
    for index in largest:
        text = model.texts[index]
        share = f"{areas[index] / capacity:.1%} of the canvas area"
        message = f"the text of {quote_name(text.element.id)} needs {share} at font size"
        message += f" {format_number(text.min_size)}"
        message += f", and all texts together need {total / capacity:.0%}" * (not conflict)
        conflict.append(Finding("text_fit", None, None, (text.element.id,), message))
    conflict += [
        item.finding
        for item in model.build_problem(0, [()] * len(model.sibling_groups)).requirements
        if isinstance(item, BuiltInRequirement)
        and item.finding.type in ("parent", "sibling_overlap")
        and len(involved.intersection(item.elements)) > 1
    ]
    return create_infeasible_error(model.spec.canvas, conflict, minimal=False)


def _describe_text(
    model: ContentModel,
    checker: FeasibilityChecker,
    index: int,
    conflict: Sequence[int],
    may_search: bool,
) -> str:
    (element,) = checker.problem.requirements[index].elements
    text, others = model.texts[element], [other for other in conflict if other != index]
    highs = get_ranges(checker.get_table((), others)).highs
    max_box = (get_spans(highs)[element, :, SIZE] * model.context.step).tolist()
    extent = text.compute_extent(max_box[0], text.min_size)
    shortfalls = [needed - available for needed, available in zip(extent, max_box, strict=True)]
    amounts = [
        f"{_format_length(amount)} in {dimension}"
        for amount, dimension in zip(shortfalls, ("width", "height"), strict=True)
        if amount > 0
    ]
    if not amounts and may_search:
        with suppress(SearchTimeout):
            if fraction := _find_height_fraction(model, checker, index, conflict):
                amounts = [f"about {_format_length((1 - fraction) * extent[1])} in height"]
    subject = f"the text of {quote_name(text.element.id)}"
    need = f"{' by '.join(map(_format_length, extent))} at font size {format_number(text.min_size)}"
    return f"{subject} needs {need}" + f", and lacks {join_words(amounts)}" * bool(amounts)


def _find_height_fraction(
    model: ContentModel, checker: FeasibilityChecker, index: int, conflict: Sequence[int]
) -> float:
    """The largest fraction of its height at which a text would resolve `conflict`, by bisection."""
    requirements = list(checker.problem.requirements)
    (element,) = requirements[index].elements
    text, low, high = model.texts[element], 0.0, 1.0
    sizes = text.list_box_sizes(text.min_size)
    for _ in range(_BISECTION_STEPS):
        fraction = (low + high) / 2
        primitives = require_any_size(element, [(w, fraction * h) for w, h in sizes])
        requirements[index] = Requirement(None, None, (element,), tuple(primitives))
        problem = attrs.evolve(checker.problem, lowered=tuple(requirements))
        relaxed = FeasibilityChecker(problem, (), checker.target, checker.deadline)
        is_feasible = isinstance(relaxed.solve_subset(conflict, SHORT_SEARCH_ROUNDS), Solution)
        low, high = (fraction, high) if is_feasible else (low, fraction)
    return low


def _format_length(length: float) -> str:
    return format_number(float(f"{length:.3g}") if length < 100 else round(length))
