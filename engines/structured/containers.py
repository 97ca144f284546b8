"""Frames: containers with their padding, around the structures of their children."""

import math
from typing import TYPE_CHECKING

from sdk.text.styles import get_role_style

from . import costs, rows
from .blocks import CENTER, LEFT, Block, Column, Frame, Padding, Row, Stack
from .measurement import measure_media
from .presets import Metrics
from .tree import BAR_ROLES, INLINE_ROLES, Node, Slot, get_child_slots

if TYPE_CHECKING:
    from .search import Search

_CARD_STRETCH = 0.6  # of its content's height, on a slide or a poster
LEFT_ALIGNED_ROLES = frozenset({"bullets", "input", "checkbox", "table", "chart", "quote", "code"})


def list_frames(search: "Search", slot: Slot, outer_width: int, is_inline: bool) -> list[Block]:
    node, metrics, items = slot[0], search.metrics, get_child_slots(slot)
    width = node.limits.clamp_width(outer_width)
    padding, align = _compute_padding(slot, width, metrics), _get_alignment(node, metrics)
    inner_width = width - 2 * padding.side
    if node.role in BAR_ROLES or (is_inline and INLINE_ROLES.issuperset(node.leaf_roles)):
        inners = [rows.build_bar(search, items, inner_width, node.arrange)]
    else:
        arrange = node.arrange or ("column" if node.role == "sidebar" else None)
        inners = search.solve_siblings(items, inner_width, arrange)
    frames: list[Block] = []
    for inner in inners:
        if node.role == "image":
            frames.append(_build_overlay(search, slot, inner, padding))
        elif (
            inner.arrange == "row" or not _has_cover_image(node) or _is_split(node, inner, metrics)
        ):
            is_tile = metrics.is_page and node.role == "card"
            vertical_align = (
                CENTER if is_tile or (inner.arrange == "row" and node.is_visible) else 0
            )
            stretch = int(_CARD_STRETCH * inner.height * is_tile)
            frames.append(Frame(slot, inner, padding, align, stretch, vertical_align))
    if _has_cover_image(node):
        body = Frame((), search.solve_siblings(items[1:], inner_width, node.arrange)[0], padding)
        body.stretch = 0
        for index, image in enumerate(search.solve_slot(items[0], width)):
            frames.append(
                Frame(slot, Stack([image, body], [0]), Padding(), CENTER if index else align)
            )
    if width == outer_width:
        return frames
    cost = costs.OVERFLOW * (width > outer_width)
    return [
        Row([Column(frame, 0, None)], outer_width, None, outer_width - width).add_cost(cost)
        for frame in frames
    ]


def _build_overlay(search: "Search", slot: Slot, inner: Block, padding: Padding) -> Block:
    """An image keeps its own height, with badges at its top or other children at its bottom."""
    image = measure_media(slot, inner.width + 2 * padding.side, search.metrics)[0]
    frame = Frame(slot, inner, padding, vertical_align=set(slot[0].leaf_roles) != {"badge"})
    min_height = max(frame.height, image.height - image.shrink)
    frame.height = max(frame.height, image.height)
    frame.shrink, frame.stretch, frame.is_uniform = frame.height - min_height, image.stretch, True
    return frame


def _is_split(node: Node, inner: Block, metrics: Metrics) -> bool:
    """Whether a card's image is beside its text, which suits a card that spans a page."""
    return metrics.is_page and node.is_lone_card and isinstance(inner, Row)


def _has_cover_image(node: Node) -> bool:
    """Whether it is a card whose first image may span it from edge to edge."""
    first = node.children[0]
    is_plain_card = node.role == "card" and node.block is None and node.arrange in (None, "column")
    return is_plain_card and len(node.children) > 1 and first.role == "image" and not first.children


def _compute_padding(slot: Slot, width: int, metrics: Metrics) -> Padding:
    node = slot[0]
    side = 0
    if node.is_visible:
        ems = 1.5 if node.role == "sidebar" else min(1.4, 0.35 + width / metrics.em / 24)
        side = min(metrics.to_gap(ems * (2.5 if node.backgrounds else 1)), width // 5)
    top = bottom = side // 2 if node.role in BAR_ROLES else side
    if node.block is None:
        return Padding(top, side, bottom)
    # Its own text precedes its children, and they share its insets.
    text_height = max(compute_text_height(repeat, width, metrics) for repeat in slot)
    if inset := round(get_role_style(node.role).inset_x * metrics.get_font_size(node)):
        return Padding(text_height, min(inset, width // 5), inset)
    return Padding(top + text_height, side, bottom)


def compute_text_height(container: Node, width: int, metrics: Metrics) -> int:
    """The height of its own text, with the insets. 0 if it has none."""
    if container.block is None:
        return 0
    font_size = metrics.get_font_size(container)
    return math.ceil(container.block.wrap(width / font_size).height * font_size)


def _get_alignment(node: Node, metrics: Metrics) -> float | None:
    """None inherits the alignment of the page."""
    if LEFT_ALIGNED_ROLES.intersection(node.leaf_roles):
        return LEFT
    if not node.is_visible:
        return None
    is_figure_tile = metrics.is_page and any(child.is_figure for child in node.children)
    return CENTER if node.is_tiny or is_figure_tile else None
