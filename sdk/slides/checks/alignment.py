"""Edges that are nearly, but not exactly, aligned."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ...domain.report import SlideViolation
from ..roles import get_data
from .extents import Extent
from .inspection import Inspection
from .objects import SlideObject, compute_frame_extent

# In fractions of the slide's longer side. A smaller offset does not show, and a larger is intended.
_MIN_OFFSET, _MAX_OFFSET, _MAX_GAP = 1.5 / 960, 6 / 960, 0.15
_MAX_SIZE_RATIO = 1.5


def check_alignment(inspection: Inspection) -> Iterator[SlideViolation]:
    """Compares left edges in a column and top edges in a row, of objects of one kind."""
    side = max(inspection.extent.width, inspection.extent.height)
    kinds: dict[tuple[object, int], list[tuple[Extent, SlideObject]]] = defaultdict(list)
    for item in inspection.own_objects:
        shape, text = item.shape, item.shape.text
        is_grouped = get_data(inspection.slide[shape.name], "group")
        if is_grouped or shape.frame.degrees or shape.label == "line":
            continue
        if item.is_painted:
            for axis in (0, 1):
                kinds[shape.geometry.preset, axis].append((item.frame_extent, item))
        elif text and item.words and abs(text.lines[0].spans[0][0]) < 0.01:  # aligned left
            kinds["text", 0].append((compute_frame_extent(text.frame), item))
    for (kind, axis), members in kinds.items():
        members.sort(key=lambda member: member[0][axis])
        for (first, a), (second, b) in pairwise(members):
            starts, ends = (second[k] - first[k] for k in (axis, axis + 2))
            offset = starts if kind == "text" else min(starts, abs(ends), abs(starts + ends) / 2)
            overlap = first.intersect(second)
            gap = -(overlap.width if axis else overlap.height)
            lengths = [extent[axis + 2] - extent[axis] for extent in (first, second)]
            is_alike = kind == "text" or max(lengths) <= _MAX_SIZE_RATIO * min(lengths)
            is_near = offset >= _MIN_OFFSET * side and starts <= _MAX_OFFSET * side
            if (
                is_near
                and is_alike
                and 0 <= gap <= _MAX_GAP * side
                and a.shape.steps & b.shape.steps
            ):
                edges = (
                    f"the {'top' if axis else 'left'} edges of {a.description} and {b.description}"
                )
                message, region = (
                    f"{edges} differ by {starts:.1f} pt",
                    Extent.enclose((first, second)),
                )
                yield inspection.build_violation(
                    "alignment", (a, b), message, starts, region, False
                )
