"""Classifying the elements of a slide by label, text, `data` and geometry."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from ..domain.geometry import Array, BoxLike, Canvas, stack_corners
from ..domain.labels import normalize_label
from ..domain.layout import Element, Layout
from ..io.pptx.deck import get_slide_record
from ..metrics.overlap import compute_intersection_areas, compute_intersection_lengths
from ..rendering.style import find_intersecting

TEXT_LABELS = ("title", "text_box", "header", "footer")
GRAPHIC_LABELS = ("table", "chart", "diagram")


def has_label(element: Element, *labels: str) -> bool:
    return normalize_label(element.label) in map(normalize_label, labels)


def get_data(element: Element, key: str) -> Any:
    return element.data.get(key) if isinstance(element.data, dict) else None


def get_group_key(element: Element) -> tuple[bool, str]:
    """Equal for the members of one group, and unique for any other element."""
    group = get_data(element, "group")
    return (False, element.id) if group is None else (True, str(group))


def is_drawn(element: Element) -> bool:
    is_empty = get_data(element, "empty") and not element.text
    return not get_data(element, "hidden") and not is_empty


def is_line(element: Element, canvas: Canvas) -> bool:
    return has_label(element, "line") or min(element.width, element.height) < canvas.step


def is_plain_text(element: Element) -> bool:
    """Whether only the text is drawn: the shape has no fill and no outline."""
    is_filled = get_data(element, "filled")
    return has_label(element, *TEXT_LABELS) if is_filled is None else not is_filled


def is_background(element: Element, canvas: Canvas) -> bool:
    is_large = element.area >= canvas.width * canvas.height / 2
    return is_large and not element.text and not has_label(element, *GRAPHIC_LABELS)


def is_wholly_off_slide(e: Element, canvas: Canvas) -> bool:
    """Whether `e` extends beyond `canvas` and at most touches it. False for a line on an edge."""
    depth = min(e.right, e.bottom, canvas.width - e.left, canvas.height - e.top)
    return depth <= 0 and not canvas.box.contains(e)


def find_parked_ids(slide: Layout) -> set[str]:
    """The shapes and whole groups that are outside the slide, and already were in the deck."""
    original_ids, current_ids = (
        {e.id for e in version if is_wholly_off_slide(e, slide.canvas)}
        for version in (get_slide_record(slide).layout, slide)
    )
    off_slide_ids = original_ids & current_ids
    keys_on_slide = {get_group_key(e) for e in slide if e.id not in off_slide_ids}
    return {e.id for e in slide if get_group_key(e) not in keys_on_slide}


def list_visible_elements(slide: Layout) -> list[Element]:
    """The elements that a slide show draws on the slide."""
    parked_ids = find_parked_ids(slide)
    return [e for e in slide if is_drawn(e) and e.id not in parked_ids]


def translate_element(element: Element, dx: float, dy: float) -> Element:
    return attrs.evolve(element, x=element.x + dx, y=element.y + dy) if dx or dy else element


def _to_edge_columns(corners: Array) -> list[Array]:
    """[N, 4] left, top, right, bottom -> the `edges` that `metrics.overlap` takes."""
    return [corners[:, k, None] for k in (0, 2, 1, 3)]


def compute_overlap_area(a: BoxLike, b: BoxLike) -> float:
    edges = _to_edge_columns(stack_corners((a, b)))
    return float(compute_intersection_areas(edges, edges)[0, 1])


def enclose_boxes(element: Element, boxes: Iterable[BoxLike]) -> Element:
    """`element` with the bounding box of `boxes`."""
    corners = stack_corners(boxes)
    (left, top), (right, bottom) = corners[:, :2].min(0).tolist(), corners[:, 2:].max(0).tolist()
    return attrs.evolve(element, x=left, y=top, width=right - left, height=bottom - top)


def find_overlaps(
    elements: Sequence[Element], tolerance: float
) -> Iterator[tuple[Element, Element, float]]:
    """Each pair that overlaps, back then front, with the depth on the axis where it is smaller."""
    corners = stack_corners(elements)
    for back, neighbors in enumerate(find_intersecting(corners)):
        fronts = neighbors[neighbors > back]
        edges = (_to_edge_columns(corners[indexes]) for indexes in ([back], fronts))
        depths = np.minimum(*compute_intersection_lengths(*edges))[0]
        for front, depth in zip(fronts.tolist(), depths.tolist(), strict=True):
            if depth > tolerance:
                yield elements[back], elements[front], depth
