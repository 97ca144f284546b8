"""Blocks for leaves, from their measured text and images."""

import math
from collections.abc import Sequence

from sdk import Image
from sdk.text.measurement import Extent

from . import costs
from .blocks import Block, Leaf, Media
from .presets import Metrics
from .spaced_lists import SpacedList, may_space_list
from .tree import BAR_ROLES, MEDIA_ROLES, RIGID_ROLES, Node, Slot

# In em: the padding beyond the text's minimum insets, and the minimum height.
_CONTROL_SIZES = {"button": (1.3, 2.75), "input": (0, 2.9), "badge": (0.5, 1.8)}
_FILLED_ROLES = BAR_ROLES | {"input", "code", "card", "sidebar"}  # they span the available width
_PLACEHOLDER_LENGTHS = {"title": 11, "heading": 9, "text": 30, "bullets": 60, "caption": 12}
_PLACEHOLDER_LINE_HEIGHT = 1.3
_ASPECT_MARGIN = 1.02  # keeps rounding from cropping too much
_MIN_CROP_RANGE = 1.2
ANY_ASPECT = (1e-6, 1e6)
_MAX_THUMBNAIL_WIDTH = 6.0  # in em
_SWITCH_ASPECT = 1.75


def wrap_text(node: Node, width: float) -> Extent:
    """In em. An element without text gets a typical length for its role."""
    if node.block is not None:
        return node.block.wrap(width)
    length = _PLACEHOLDER_LENGTHS.get(node.role, 5)
    line_count = min(4, math.ceil(length / max(width, 1)))
    return Extent(min(width, length), line_count * _PLACEHOLDER_LINE_HEIGHT, line_count, False)


def is_symbol(node: Node) -> bool:
    """Whether it is a small graphic of a fixed size."""
    has_image = node.element is not None and node.element.image is not None
    return node.role in ("icon", "logo", "checkbox") and (has_image or node.block is None)


def is_media(node: Node) -> bool:
    """Whether it is a leaf that scales with the available width."""
    is_empty_container = node.block is None and node.role in ("card", "group")
    return not node.children and (node.role in MEDIA_ROLES or is_empty_container)


def get_node_aspect_range(node: Node) -> tuple[float, float]:
    if node.limits.aspect:
        return node.limits.aspect, node.limits.aspect
    image: Image | None = node.element.image if node.element else None
    if image is None or image.aspect is None:
        return (0.45, 3.2) if node.role == "image" else ANY_ASPECT
    low, high = image.get_aspect_range(may_crop=node.role == "image")
    return min(low * _ASPECT_MARGIN, image.aspect), max(high / _ASPECT_MARGIN, image.aspect)


def is_shown_whole(node: Node) -> bool:
    """Whether its focus or its role leaves almost nothing to crop."""
    min_aspect, max_aspect = get_node_aspect_range(node)
    return max_aspect < _MIN_CROP_RANGE * min_aspect


def _get_aspect(node: Node, default: float) -> float:
    image = node.element.image if node.element else None
    return node.limits.aspect or (image and image.aspect) or default


def compute_natural_width(node: Node, metrics: Metrics, is_inline: bool = True) -> int:
    """The width of a leaf on one line."""
    if is_symbol(node):
        return _get_symbol_size(node, metrics, math.inf, is_inline)[0]
    if is_media(node):
        sibling_count = len(node.parent.leaf_roles) - 1 if node.parent else 1
        ems = min(1.5 + 1.7 * sibling_count, _MAX_THUMBNAIL_WIDTH)
        return node.limits.clamp_width(metrics.em * ems * math.sqrt(node.emphasis))
    width = node.block.max_width if node.block else _PLACEHOLDER_LENGTHS.get(node.role, 5)
    if node.role in _CONTROL_SIZES:
        width += _CONTROL_SIZES[node.role][0] * metrics.density
    return node.limits.clamp_width(max(width, 1) * metrics.get_font_size(node) + 0.01)


def _get_symbol_size(
    node: Node, metrics: Metrics, width: float, is_inline: bool
) -> tuple[int, int]:
    is_switch = node.role == "checkbox" and metrics.medium == "mobile-ui" and node.is_last
    aspect = _get_aspect(node, 3 if node.role == "logo" else _SWITCH_ASPECT if is_switch else 1)
    if node.role == "logo":  # logos of any shape get the same area
        ems = min(2.9 / aspect**0.5, 2.2) if is_inline else min(metrics.logo_size / aspect**0.5, 5)
        height = ems * metrics.em * node.emphasis**0.5
    else:
        ems = 1.6 if is_inline or node.role == "checkbox" else 2.5
        height = min(ems * metrics.em * node.emphasis**0.5, 7.5 * metrics.min_font_size)
    height = min(max(height, metrics.min_font_size / min(aspect, 1)), (width + 0.5) / aspect)
    height = math.floor(height) if height > metrics.min_font_size + 1 else height
    limits = node.limits
    height = limits.clamp_height(limits.clamp_width(height * aspect) / aspect)
    return limits.clamp_width(min(round(height * aspect), width)), height


def measure_leaf(slot: Slot, width: int, metrics: Metrics, is_inline: bool = False) -> list[Block]:
    """The alternatives for leaves within `width`. `is_inline` is true beside other elements."""
    first = slot[0]
    if is_symbol(first):
        sizes = [_get_symbol_size(node, metrics, width, is_inline) for node in slot]
        return [Leaf(slot, width, sizes)]
    if is_media(first):
        return measure_media(slot, width, metrics, width == compute_natural_width(first, metrics))
    sizes, cost = [], 0.0
    for node in slot:
        size, own_cost = _measure_text(node, width, metrics, is_inline)
        sizes.append(size)
        cost += own_cost / len(slot)
    if may_space_list(first, metrics) and all(may_space_list(node, metrics) for node in slot[1:]):
        font_size = metrics.get_font_size(first)
        if all(metrics.get_font_size(node) == font_size for node in slot):
            return [SpacedList(slot, width, sizes, cost, font_size)]
    return [Leaf(slot, width, sizes, cost)]


def _measure_text(
    node: Node, max_width: int, metrics: Metrics, is_inline: bool
) -> tuple[tuple[int, int], float]:
    """The size of its box, and a cost."""
    font_size, limits = metrics.get_font_size(node), node.limits
    if node.role in _FILLED_ROLES or (not is_inline and metrics.spans_column(node, max_width)):
        width = max_width
    elif node.role in RIGID_ROLES:
        width = compute_natural_width(node, metrics)
    else:
        width = int(metrics.max_line_length * font_size)
    width = limits.clamp_width(min(width, max_width))
    extent = wrap_text(node, width / font_size)
    min_height = _CONTROL_SIZES.get(node.role, (0, 0))[1] * (1 + metrics.density) / 2
    height = limits.clamp_height(
        max(max(extent.height, min_height) * font_size, metrics.min_font_size)
    )
    # The pipeline reduces the font of a box whose size is pinned.
    may_shrink = limits.has_fixed_width and not metrics.style.min_body_size
    is_clipped = height < extent.height * font_size - 1e-6 and not may_shrink
    cost = costs.compute_text_cost(node, extent, width / font_size, metrics)
    return (width, height), cost + costs.OVERFLOW * (is_clipped or width > max_width)


def measure_media(
    slot: Slot, max_width: int, metrics: Metrics, is_thumbnail: bool = False
) -> list[Block]:
    first, em, limits = slot[0], metrics.em, slot[0].limits
    ranges, width = [get_node_aspect_range(node) for node in slot], limits.clamp_width(max_width)
    text_height, cost = 0.0, costs.OVERFLOW * (width > max_width)
    for node in slot:
        if node.block is not None:
            font_size = metrics.get_font_size(node)
            text_height = max(text_height, node.block.wrap(width / font_size).height * font_size)
            cost = max(cost, costs.compute_table_cost(node.block, width / font_size))
    if first.role == "table" and text_height:
        factors = (1.1, 1.1, 1.1) if metrics.style.is_split else (1, 1.1, 1.5)  # rows stay equal
        heights = tuple(factor * text_height for factor in factors)
    elif ranges[0] == ANY_ASPECT:
        height = min(0.56 * width, 17 * em) * math.sqrt(first.emphasis)
        heights = max(min(height, 6 * em), 0.22 * width), height, 1.1 * width
    else:
        aspect = math.exp(sum(math.log(_get_aspect(node, 1.5)) for node in slot) / len(slot))
        shortest, height, tallest = _get_common_heights(width, aspect, ranges)
        heights = shortest, max(shortest, min(height, metrics.max_media_height)), tallest
    floor = limits.clamp_height(max(3 * metrics.min_font_size, text_height))
    low, preferred, high = sorted(max(floor, limits.clamp_height(height)) for height in heights)
    cost += 0 if text_height or is_thumbnail else costs.compute_media_cost(first, width / em)
    blocks: list[Block] = [Media(slot, max_width, (low, preferred, high), ranges, cost)]
    # Smaller versions, which no longer span the width.
    for fraction, penalty in costs.NARROW_MEDIA if low > floor and not text_height else ():
        lower = max(floor, int(low * fraction))
        blocks.append(
            Media(slot, max_width, (lower, min(low, 2 * lower), low), ranges, cost + penalty)
        )
    return blocks


def _get_common_heights(
    width: int, aspect: float, ranges: Sequence[tuple[float, float]]
) -> tuple[float, float, float]:
    """The minimum, preferred and maximum height at which all images span `width`, if any."""
    low, high = width / min(r[1] for r in ranges), width / max(r[0] for r in ranges)
    if low > high:
        return (width / aspect,) * 3
    preferred = min(max(width / aspect, low), high)
    return low, preferred, min(high - 1, 1.35 * preferred) if high - 1 > preferred else preferred
