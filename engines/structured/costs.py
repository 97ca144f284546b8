"""The cost model. A cost of 1 is a flaw that a designer would notice; lengths are in em."""

import math

from sdk.domain.roles import PROSE_ROLES
from sdk.text.measurement import Extent, TextBlock

from .blocks import Block
from .presets import Metrics
from .tree import Node

OVERFLOW = 1000.0
BROKEN_WORD = 40.0
IGNORED_HINT = 6.0
READING_ORDER = 5.0
TIGHT_SPACING = 3.0
SMALL_SCREEN_TEXT = 5.0  # per unit of the logarithm of the size
SCROLLING = 0.012  # per em of an open canvas
WRAPPED_STRIP = 0.3  # for tiles on a slide that take several rows
REPEAT_WEIGHT = 1.5  # of a flaw that occurs in every repeat
NEAR_BEST = 0.3  # a seed chooses among the candidates within this cost of the best
NARROW_MEDIA = ((0.6, 1.8), (0, 3.5))  # the fraction of its height that it keeps, and the cost

# The width below which wrapped text looks cramped, and the one beyond which a cell looks empty.
_MIN_LINE_LENGTHS = {"title": 6.5, "heading": 9, "bullets": 13, "quote": 14}
_MIN_WIDTHS = {"image": 7, "chart": 15, "table": 15, "input": 11}
_MAX_WIDTHS = {"logo": 9, "image": 15, "chart": 34, "table": 34, "input": 30}


def _compute_shortfall(value: float, minimum: float) -> float:
    return 1 - value / minimum if value < minimum else 0


def compute_text_cost(node: Node, extent: Extent, width: float, metrics: Metrics) -> float:
    if node.block is None:
        return 3 * _compute_shortfall(width, 6)
    if width < node.block.min_width <= metrics.style.max_word_width:
        return BROKEN_WORD
    cost = 2 * _compute_shortfall(width, _MIN_WIDTHS["input"]) if node.role == "input" else 0
    if not (wrap_count := extent.line_count - node.block.paragraph_count):
        return cost
    if node.role == "code":
        return 1.5 + min(1.5, 0.2 * wrap_count)
    if node.role not in PROSE_ROLES:
        return cost + 2.5 * wrap_count
    if metrics.medium == "poster" and node.role == "title":  # short lines suit display type
        fullness = node.block.max_width / extent.line_count / extent.width
        cost = 3 * _compute_shortfall(fullness * extent.width, 4.6)
        cost += 3 * _compute_shortfall(fullness, 0.88)
        return cost + 0.09 * math.pow(wrap_count, 1.5)
    min_length = _MIN_LINE_LENGTHS.get(node.role, 11.5)
    is_tile_text = metrics.is_page and not node.is_top_level  # large type suits shorter lines
    shortfall = _compute_shortfall(width, min_length * (0.72 if is_tile_text else 1))
    wraps = min(wrap_count / node.block.paragraph_count, 6)
    cost += shortfall * (1.5 + 1.5 * wraps) + 0.2 * extent.has_orphan
    wrap_costs = {"title": 0.1 * math.pow(wraps, 1.5), "heading": 0.35 * wraps}
    return cost + wrap_costs.get(node.role, 0.04 * wraps)


def compute_table_cost(table: TextBlock, width: float) -> float:
    if width < table.min_width:
        return BROKEN_WORD
    return 2 * _compute_shortfall(width, min(table.max_width, 40))


def compute_media_cost(node: Node, width: float) -> float:
    return 3 * _compute_shortfall(width, _MIN_WIDTHS.get(node.role, 3))


def compute_comfortable_width(node: Node) -> float:
    """The largest width that the content of `node` puts to use."""
    if node.is_tiny and node.role != "button":
        return 3
    if node.children:
        return 2 * node.is_visible + max(map(compute_comfortable_width, node.children))
    if node.role in _MAX_WIDTHS or node.block is None:
        return _MAX_WIDTHS.get(node.role, 5)
    return min(node.block.max_width + 3, 12 + node.block.max_width / 4, 38)


def compute_grid_cost(item_count: int, column_count: int, width_ratio: float) -> float:
    """`width_ratio` is a cell's width over its comfortable width."""
    empty_fraction = -item_count % column_count / column_count
    row_count = math.ceil(item_count / column_count)
    return (
        4 * empty_fraction / math.sqrt(max(1, row_count - 1))
        + 1.1 * max(0, math.log(width_ratio)) ** 2
    )


def compute_balance_cost(a: Block, b: Block) -> float:
    """For neighbors in a row whose heights cannot be made similar."""
    height = max(a.height - a.shrink, b.height - b.shrink)
    return (
        2 * _compute_shortfall(min(a.height + a.stretch, b.height + b.stretch), 0.55 * height) ** 2
    )


def compute_bleed_cost(size_ratio: float, crop_ratio: float, emphasis: float) -> float:
    """The ratios are to the photo's ideal share of the canvas, and to its uncropped aspect."""
    return (
        2 * (min(max(1, emphasis), 3) * math.log(size_ratio)) ** 2 + 0.8 * math.log(crop_ratio) ** 2
    )


def compute_figure_cost(area_fraction: float, has_detail: bool) -> float:
    """`area_fraction` is the part of a slide's body that its images cover. Screenshots and
    diagrams have detail, and need more of it than photos."""
    return 1.1 * math.log(max((0.48 if has_detail else 0.36) / area_fraction, 1))


def compute_slide_text_cost(size_ratio: float) -> float:
    """`size_ratio` is the body size over its ideal."""
    return 1.7 * math.log(max(1 / size_ratio, 1)) + 2.5 * math.log(max(0.75 / size_ratio, 1))


def compute_poster_text_cost(size_ratio: float, contrast: float) -> float:
    """`size_ratio` is the title size over its ideal, and `contrast` that over the body size."""
    return 1.6 * math.log(max(1 / size_ratio, 1)) + 1.5 * max(0, 1.7 - contrast)


def compute_fit_cost(block: Block, height: float, void_weight: float, free_void: float) -> float:
    """For `block` in a region of `height`, of which the fraction `free_void` may stay empty."""
    excess = block.height - height
    if excess > block.shrink:
        return OVERFLOW * (1 + (excess - block.shrink) / max(height, 1))
    if excess > 0:
        return 0.6 * (excess / block.shrink) ** 2
    void = max(0, -excess - block.stretch) / height
    return void_weight * max(0, void - free_void) ** 2
