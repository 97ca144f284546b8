"""Overlaps that a move would not mend, because the shapes belong where they are."""

from ...domain.messages import quote_name
from ..roles import get_data, has_label
from .problem import RepairProblem

_MAX_CHILD_AREA_FRACTION = 0.75  # of the panel's area
_MAX_BADGE_AREA_FRACTION = 0.25


def explain_intended_overlap(problem: RepairProblem) -> str | None:
    """The reason why the parties of `problem` must not be separated, or None if they may be."""
    if not problem.opponents:
        return None
    first, second, slide = problem.parties[0], problem.opponents[0], problem.slide
    element = slide[str(first.key)]
    smaller, larger = sorted((first, second), key=lambda footprint: footprint.extent.area)
    coverage = first.extent.intersect(second.extent).area / smaller.extent.area
    name = quote_name(element.id)
    if not isinstance(second.key, str):
        is_blank = has_label(element, "shape") and not element.text
        is_mask = is_blank and smaller is second and coverage >= 0.5
        return f"{name} would have to uncover a shape of the master" if is_mask else None
    if problem.start.inspection:  # its checks have already exempted what is intended
        return None
    other, other_name = slide[second.key], quote_name(second.key)
    animated_count = sum(bool(get_data(e, "animated")) for e in (element, other))
    if animated_count == 2 or (animated_count and coverage >= 0.5):
        return f"{name} and {other_name} overlap in an animation"
    area_ratio = smaller.extent.area / larger.extent.area
    is_panel = larger is first and first.is_surface
    is_badge = is_panel and area_ratio <= _MAX_BADGE_AREA_FRACTION and second.is_surface
    if (
        is_panel
        and coverage >= (0.2 if is_badge else 0.5)
        and area_ratio <= _MAX_CHILD_AREA_FRACTION
    ):
        return f"{other_name} would have to leave {name}"
    return None
