"""The logos and footers that a slide's master and slide layout draw on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..domain.geometry import Canvas
from ..domain.layout import Element, Layout
from ..io.pptx.deck import get_slide_record
from .roles import (
    compute_overlap_area,
    enclose_boxes,
    get_data,
    has_label,
    is_drawn,
    is_line,
    is_wholly_off_slide,
)

# A shape without text that is larger or thinner than this is a band, a border or a divider.
_MAX_LOGO_AREA_FRACTION = 0.05
_MAX_LOGO_ASPECT_RATIO = 12
_MIN_LOGO_SIDE = 12  # points; applies to shapes that are not pictures


class Obstacle(NamedTuple):
    shape: Element
    ids: list[str]  # of the slide's elements that must not overlap it


def list_master_shapes(slide: Layout) -> list[Element]:
    """From back to front. The master and the slide layout may use the same id."""
    shapes = get_slide_record(slide).master_shapes
    return [e for e in shapes if is_drawn(e) and not is_wholly_off_slide(e, slide.canvas)]


def find_obstacles(slide: Layout, solid: Sequence[Element]) -> Iterator[Obstacle]:
    """`solid` holds the visible elements of `slide` that are not lines."""
    canvas, template_boxes = slide.canvas, get_slide_record(slide).template_boxes
    shapes = _merge_groups(list_master_shapes(slide))
    for index, shape in enumerate(shapes):
        if not _is_logo_or_footer(shape, canvas):
            continue
        if any(_is_hidden_by(shape, e, canvas) for e in (*shapes[index + 1 :], *solid)):
            continue
        ids = [
            e.id
            for e in solid
            if shape.text or not shape.contains(e, canvas.tolerance)
            # The template's designer put this placeholder over the shape.
            if e.id not in template_boxes or not compute_overlap_area(template_boxes[e.id], shape)
        ]
        if ids:
            yield Obstacle(shape, ids)


def _merge_groups(shapes: Sequence[Element]) -> list[Element]:
    """A logo may be a group of freeforms."""
    groups: dict[object, list[Element]] = {}
    for index, shape in enumerate(shapes):
        key = index if shape.text else get_data(shape, "group") or index
        groups.setdefault(key, []).append(shape)
    return [enclose_boxes(members[0], members) for members in groups.values()]


def _is_logo_or_footer(shape: Element, canvas: Canvas) -> bool:
    if is_line(shape, canvas):
        return False
    shorter, longer = sorted((shape.width, shape.height))
    return bool(shape.text) or (
        shape.area <= _MAX_LOGO_AREA_FRACTION * canvas.width * canvas.height
        and longer <= _MAX_LOGO_ASPECT_RATIO * shorter
        and (shorter >= _MIN_LOGO_SIDE or has_label(shape, "picture"))
    )


def _is_hidden_by(shape: Element, element: Element, canvas: Canvas) -> bool:
    """A picture or band from edge to edge replaces the master's design."""
    spans_slide = element.width >= canvas.width - 1 or element.height >= canvas.height - 1
    return spans_slide and not element.text and element.contains(shape, canvas.tolerance)
