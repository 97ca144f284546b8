"""Mapping a structure to a frame of another aspect ratio, without changing its arrangement.

Each item gets the slot that its box maps to linearly, so edges stay aligned and no two items
collide. An item that must keep its proportions takes only a part of its slot.
"""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from ...domain.geometry import Array, BoxLike, get_interval, stack_corners
from ...domain.roles import PROSE_ROLES
from ...solver.design_rules import get_aspect_range
from ...text.blocks import ALIGNMENT_FRACTIONS
from .structure import Node

_START, _CENTER, _END = 0.0, 0.5, 1.0
_MAX_NEIGHBOR_GAP = 0.3  # of the size of an item that stays next to its neighbor
_MAX_NEIGHBORS = 4  # that are examined
_CROP_MARGIN = 0.995  # keeps rounding from cropping too much
_SINGLE_LINE_ROLES = frozenset({"button", "input"})


@attrs.frozen
class Rectangle(BoxLike):
    """A `Box` without validation."""

    x: float
    y: float
    width: float
    height: float


class Placement(NamedTuple):
    box: Rectangle
    scale: float  # of the element's text


Placements = dict[str, Placement]


def map_box(box: BoxLike, source: BoxLike, target: BoxLike) -> Rectangle:
    """The image of `box` under the linear map from `source` to `target`."""
    scale_x, scale_y = _compute_scales(source, target)
    return Rectangle(
        target.x + (box.x - source.x) * scale_x,
        target.y + (box.y - source.y) * scale_y,
        box.width * scale_x,
        box.height * scale_y,
    )


def _compute_scales(source: BoxLike, target: BoxLike) -> tuple[float, float]:
    """An empty side takes the scale of the other one."""
    scale_x = target.width / source.width if source.width else None
    scale_y = target.height / source.height if source.height else None
    return scale_x or scale_y or 1, scale_y or scale_x or 1


def stretch_content(
    nodes: Sequence[Node], source: BoxLike, target: BoxLike, tolerance: float
) -> Placements:
    """The placements of the elements of `nodes`, when their frame `source` becomes `target`."""
    scales = _compute_scales(source, target)
    scale, axis = min(scales), int(scales[1] > scales[0])
    items = [item for node in nodes for item in node.iter_items()]
    corners, placements = stack_corners(items), {}
    for index, item in enumerate(items):
        slot = map_box(item, source, target)
        start, end = get_interval(slot, axis)
        if (slack := end - start - _get_max_length(item, axis, scale)) > 1e-9 * (end - start):
            anchor = _find_anchor(items, corners, index, source, axis, tolerance)
            names = ("y", "height") if axis else ("x", "width")
            values = start + anchor * slack, end - start - slack
            slot = attrs.evolve(slot, **dict(zip(names, values, strict=True)))
        if item.element:
            placements[item.element.id] = Placement(slot, scale)
        if item.children:
            placements |= stretch_content(item.children, item, slot, tolerance)
    return placements


def _get_max_length(item: Node, axis: int, scale: float) -> float:
    """On `axis`, if the other side is multiplied by `scale`."""
    length = scale * (item.height if axis else item.width)
    if item.is_rigid and item.element and (aspects := get_aspect_range(item.element)):
        limit = item.width / aspects[0] if axis else item.height * aspects[1]
        return max(length, _CROP_MARGIN * scale * limit)
    is_single_line = bool(item.element and item.element.font) and item.role in _SINGLE_LINE_ROLES
    return length if item.is_rigid or (axis and is_single_line) else np.inf


def _find_anchor(
    items: Sequence[Node], corners: Array, index: int, frame: BoxLike, axis: int, tolerance: float
) -> float:
    """Where `items[index]` sits in its slot: at what it overlaps, aligns with, or is next to."""
    (start, end), (low, high) = get_interval(items[index], axis), get_interval(frame, axis)
    others = np.delete(corners, index, 0)
    starts, ends = others[:, axis], others[:, axis + 2]
    cross_start, cross_end = get_interval(items[index], 1 - axis)
    is_beside = (others[:, 1 - axis] < cross_end) & (others[:, 3 - axis] > cross_start)
    for edges in (starts, ends):  # such as a badge on the edge of a card
        is_crossed = is_beside & (edges > start + tolerance) & (edges < end - tolerance)
        for other in np.flatnonzero(is_crossed)[:_MAX_NEIGHBORS].tolist():
            if items[other + (other >= index)].role not in PROSE_ROLES:
                return float(edges[other] - start) / (end - start)
    if (start - low <= tolerance) != (high - end <= tolerance):
        return _START if start - low <= tolerance else _END
    shares_start, shares_end = abs(starts - start) <= tolerance, abs(ends - end) <= tolerance
    shares_center = abs(starts + ends - start - end) <= tolerance
    if (shares_center & ~shares_start).any() or abs(start + end - low - high) <= tolerance:
        return _CENTER
    if shares_start.any() != shares_end.any():
        return _START if shares_start.any() else _END
    # An item with the same extent, such as its caption, passes on its text alignment.
    for other in np.flatnonzero(shares_start & shares_end)[:_MAX_NEIGHBORS].tolist():
        element = items[other + (other >= index)].element
        if not axis and element and element.font and element.font.align:
            return ALIGNMENT_FRACTIONS[element.font.align]
    is_near_start, is_near_end = (
        (is_beside & (gaps >= -tolerance) & (gaps <= _MAX_NEIGHBOR_GAP * (end - start))).any()
        for gaps in (start - ends, starts - end)
    )
    return _CENTER if is_near_start == is_near_end else _START if is_near_start else _END
