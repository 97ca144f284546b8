"""Running all checks, with allowance for the error of substituted fonts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import attrs

from ...domain.layout import Layout
from ...domain.limits import MAX_VIOLATIONS_PER_CONSTRAINT
from ...domain.report import Report, SlideViolation
from .alignment import check_alignment
from .collisions import check_collisions, check_fitted_frames
from .inspection import Inspection
from .occlusion import check_occlusion
from .overflow import check_bounds, check_overflow
from .proportions import check_distortion, check_font_sizes

_Check = Callable[[Inspection], Iterator[SlideViolation]]

# The first depend on the widths of text, and the others do not.
_MEASURED_CHECKS: list[_Check] = [check_collisions, check_occlusion, check_bounds, check_overflow]
_MEASURED_CHECKS.append(check_fitted_frames)
_EXACT_CHECKS: list[_Check] = [check_font_sizes, check_distortion]


def _run_checks(inspection: Inspection, checks: Iterable[_Check]) -> list[SlideViolation]:
    violations = (violation for check in checks for violation in check(inspection))
    return list(islice(violations, MAX_VIOLATIONS_PER_CONSTRAINT))


def list_violations(inspection: Inspection) -> list[SlideViolation]:
    """All but those of alignment, with no allowance for error."""
    return _run_checks(inspection, _MEASURED_CHECKS + _EXACT_CHECKS)


def _get_key(violation: SlideViolation) -> object:
    return violation.type, violation.elements[0], violation.is_required


def check_slide(slide: Layout) -> Report:
    """A violation of measured text counts only if the narrowest plausible text has it too."""
    inspection = Inspection(slide)
    measured = _run_checks(inspection, _MEASURED_CHECKS)
    exact = _run_checks(inspection, [*_EXACT_CHECKS, check_alignment])
    is_truncated = max(len(measured), len(exact)) == MAX_VIOLATIONS_PER_CONSTRAINT
    if measured:
        keys = set(map(_get_key, _run_checks(Inspection(slide, width_bias=-1), _MEASURED_CHECKS)))
        measured = [violation for violation in measured if _get_key(violation) in keys]
    # Text may leave a box that is not drawn, unless it then causes a defect.
    faulty_ids = {id_ for v in measured if v.is_required for id_ in v.elements}
    measured = [
        attrs.evolve(v, is_required=True)
        if v.type == "text_overflow" and v.elements[0] in faulty_ids
        else v
        for v in measured
    ]
    return Report((*measured, *exact), is_truncated)
