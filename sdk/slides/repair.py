"""Repairing a slide, one violation at a time."""

from collections.abc import Iterable, Set

from ..domain import limits
from ..domain.field_types import Number
from ..domain.layout import Layout
from ..domain.report import Violation
from ..domain.value import Nested, validate_argument
from ..errors import SpecError
from ..io.pptx.deck import get_deck
from ..solver.deadline import Deadline
from ..solver.errors import InfeasibleError
from ..solver.repair import read_locked
from ..validation.validator import Rules
from .errors import SlideUnchangedError
from .repairs.assessment import Assessor, assess_frames, create_drawing_assessor
from .repairs.intent import explain_intended_overlap
from .repairs.problem import RepairProblem
from .repairs.search import search_edit
from .rules import slide_rules
from .structure import Structure
from .validation import list_required, remove_slide_number, validate_as_slide, validate_slide

# Sizes come first, since they decide how much room the shapes need.
_FIRST_TYPES = ("image_distortion", "min_font_size")
_MAX_EDITS_PER_VIOLATION = 3
_MAX_ATTEMPT_COUNT = 3  # of violations, since removing a later one may make room for the first


def repair_slide(slide: Layout, *, locked: Iterable[str] = (), time_limit: float = 10) -> Layout:
    """`slide` with the least visible changes that make it pass `validate_slide`.

    If every small change would harm the slide, such as by changing its reading order, it returns
    `slide` itself and emits a `SlideUnchangedWarning` with the reason.
    """
    try:
        return repair_or_raise(slide, locked, time_limit)
    except SlideUnchangedError as error:
        error.emit_warning(slide)
        return slide


def repair_or_raise(
    slide: Layout,
    locked: Iterable[str],
    time_limit: float,
    by_frames: bool = False,
    rules: Rules = (),
) -> Layout:
    """As `repair_slide`, but raises. With `by_frames`, the result satisfies `slide_rules`.

    `slide` satisfies `rules`, and a change that violates them is rejected.
    """
    validate_argument("slide", Nested(Layout), slide)
    limit = validate_argument("time_limit", Number(0, exclusive_minimum=True), time_limit)
    deadline, locked_ids = Deadline(limit), read_locked(slide, locked)
    by_frames = by_frames or get_deck(slide) is None
    result, violations = slide, _list_violations(slide, by_frames)
    for violation in violations:
        if locked_ids.issuperset(violation.elements):
            message = f"{violation.message}, and all of its elements are locked"
            raise InfeasibleError(message, [violation])
    assess = assess_frames if by_frames else create_drawing_assessor(rules)
    remaining, edit_limit = violations, _MAX_EDITS_PER_VIOLATION * len(violations)
    while remaining:
        edited = _remove_violation(result, remaining, locked_ids, deadline, assess)
        if isinstance(edited, str) or (edit_limit := edit_limit - 1) < 0:
            reason = edited if isinstance(edited, str) else "each change causes another violation"
            raise SlideUnchangedError.from_reason(reason, violations)
        result, remaining = edited, _list_violations(edited, by_frames)
    return result


def _list_violations(slide: Layout, by_frames: bool) -> list[Violation]:
    report = validate_as_slide(slide, slide_rules(slide)) if by_frames else validate_slide(slide)
    return sorted(list_required(report), key=lambda violation: violation.type not in _FIRST_TYPES)


def _remove_violation(
    slide: Layout,
    violations: list[Violation],
    locked: Set[str],
    deadline: Deadline,
    assess: Assessor,
) -> Layout | str:
    """`slide` without one of `violations`, or the reason why none can be removed."""
    bodies = Structure(slide, locked).bodies
    if (body_count := max(bodies.values())) > (limit := limits.MAX_ELEMENTS_TO_REPAIR):
        message = f"has {body_count:,} shapes and groups, and repair's limit is {limit}"
        raise SpecError.at("$.elements", message)
    start, reasons = assess(slide, 0), []
    for violation in violations[:_MAX_ATTEMPT_COUNT]:
        problem = RepairProblem(start, violation, bodies)
        if reason := explain_intended_overlap(problem):
            return reason
        if isinstance(outcome := search_edit(problem, assess, deadline), Layout):
            return outcome
        obstacle = f"the smallest change that removes it would {outcome}"
        subject = remove_slide_number(violation.message)
        reasons.append(f"{subject}, and {obstacle if outcome else 'no small change removes it'}")
    return reasons[0]
