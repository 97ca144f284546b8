"""Images on a slide: as large as the body allows, alone, beside the text or between its parts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from sdk.domain.roles import PROSE_ROLES

from . import costs
from .blocks import CENTER, LEFT, Block, Column, Media, Row, Stack
from .hints import NO_LIMITS, Hints
from .measurement import compute_natural_width, get_node_aspect_range, is_media, is_shown_whole
from .search import Search
from .tree import Node

_WIDTH_FRACTIONS = (0.5, 0.6, 0.4)  # of the body, for figures beside text
_MAX_CROP_RATIO = 1.12  # of a box's aspect ratio to that of its photo, or the inverse
_MAX_COLUMN_COUNT = 8
_MAX_SNAPPED_SLACK = 0.015  # of the width
_MIN_CAPTION_WIDTH = 10  # in em
_OPPOSITE_SIDE_COST, _STACK_COST = 0.4, 0.15
_TEXT_ROLES = PROSE_ROLES | {"table", "button", "link", "badge"}


class Figure(NamedTuple):
    image: Node
    aspect: float
    caption: Node | None = None


class FigureParts(NamedTuple):
    before: list[Node]  # the text that precedes the first figure
    figures: list[Figure]
    after: list[Node]


def split_figures(nodes: Sequence[Node], hints: Hints) -> FigureParts | None:
    """None unless `nodes` are text and unconstrained images whose aspect ratios are known."""
    parts, previous = FigureParts([], [], []), None
    for outer in nodes:
        is_pair = outer.element is None and outer.leaf_roles == ["image", "caption"]
        for node in outer.children if is_pair else [outer]:
            aspect = node.element and node.element.image and node.element.image.aspect
            if aspect and is_media(node) and node.block is None and node.limits == NO_LIMITS:
                parts.figures.append(Figure(node, aspect))
            elif node.role == "caption" and parts.figures and previous is parts.figures[-1].image:
                parts.figures[-1] = parts.figures[-1]._replace(caption=node)
            elif _TEXT_ROLES.issuperset(node.leaf_roles):
                (parts.after if parts.figures else parts.before).append(node)
            else:
                return None
            previous = node
    is_free = all(f.image.index not in hints.sides and f.image.emphasis == 1 for f in parts.figures)
    return parts if parts.figures and is_free else None


def iter_figure_blocks(
    search: Search, parts: FigureParts, width: int, height: int
) -> Iterator[tuple[Block, bool]]:
    """Arrangements for a body of `width` by `height`, and whether each is centered vertically."""
    before, figures, after = parts
    gap, body_area = search.metrics.to_gap(1), width * max(height, 1)
    has_detail = any(is_shown_whole(figure.image) for figure in figures)
    texts = [[(node,) for node in nodes] for nodes in (before, after)]
    above, below = ([search.solve_stack(items, width)[0]] if items else [] for items in texts)
    free_height = height - sum(block.height + gap for block in (*above, *below))
    gallery, area = _build_gallery(search, figures, width, free_height)
    blocks = [*above, _center_block(gallery, width), *below]
    cost = costs.compute_figure_cost(area / body_area, has_detail)
    if before or after:  # beside the text, it would use the width that it leaves empty here
        cost += _STACK_COST + max(0, 1 - gallery.width / width)
    yield Stack(blocks, [gap] * (len(blocks) - 1)).add_cost(cost), not above
    if not (before or after):
        return
    prefers_left = (not before) != search.hints.flips_splits
    used_widths = set()
    for fraction in _WIDTH_FRACTIONS:
        gallery, area = _build_gallery(search, figures, int(fraction * width), height)
        text_width = width - gallery.width - int(1.6 * gap)
        if text_width < 1 or text_width in used_widths:
            continue
        used_widths.add(text_width)
        text = search.solve_stack([*texts[0], *texts[1]], text_width, is_single_column=True)[0]
        for is_left in (prefers_left, not prefers_left):
            text_x, gallery_x = (width - text_width, 0) if is_left else (0, width - gallery.width)
            row = Row([Column(text, text_x, LEFT, 0), Column(gallery, gallery_x, CENTER, 0)], width)
            cost = costs.compute_figure_cost(area / body_area, has_detail)
            yield row.add_cost(cost + _OPPOSITE_SIDE_COST * (is_left != prefers_left)), False


def _center_block(block: Block, width: int) -> Block:
    """A block that almost spans `width` keeps its left edge aligned with that of the text."""
    slack = width - block.width
    return Row([Column(block, slack // 2 * (slack > _MAX_SNAPPED_SLACK * width), CENTER)], width)


def _build_gallery(
    search: Search, figures: Sequence[Figure], width: int, height: int
) -> tuple[Block, float]:
    """The rows that give the images their largest total area, which is also returned."""
    counts = range(1, len(figures) + 1)
    column_counts = {math.ceil(len(figures) / row_count) for row_count in counts}
    options = [
        _build_rows(search, figures, column_count, width, height)
        for column_count in sorted(column_counts)
        if column_count <= _MAX_COLUMN_COUNT
    ]
    return min(options, key=lambda option: option[0].cost - math.log(option[1]))


def _build_rows(
    search: Search, figures: Sequence[Figure], column_count: int, width: int, height: int
) -> tuple[Block, float]:
    """All images have one height. The block is only as wide as its widest row."""
    metrics, rows = search.metrics, list(batched(figures, column_count))
    gap, caption_gap = metrics.to_gap(0.8), metrics.to_gap(0.45)
    cell_width = max(1, (width - gap * (column_count - 1)) // column_count)
    cell_height = (height - gap * (len(rows) - 1)) // len(rows)
    min_caption_width = min(cell_width, int(_MIN_CAPTION_WIDTH * metrics.em))
    min_widths = {
        f: min(min_caption_width, compute_natural_width(f.caption, metrics)) if f.caption else 0
        for f in figures
    }
    min_height, caption_height = math.ceil(3 * metrics.min_font_size), 0
    while True:  # narrower images wrap their captions, which leaves them less height
        max_height = max(cell_height - caption_height, min_height)
        aspects = _choose_aspects(figures, cell_width / max_height)
        limits = (
            _fit_row_height(row, aspects, min_widths, width - gap * (len(row) - 1)) for row in rows
        )
        image_height = max(1, int(min(max_height, *limits)))
        widths = {figure: math.ceil(image_height * aspects[figure]) for figure in figures}
        captions = {
            figure: search.solve_slot((figure.caption,), max(widths[figure], min_widths[figure]))[0]
            for figure in figures
            if figure.caption
        }
        needed_height = max((block.height + caption_gap for block in captions.values()), default=0)
        if needed_height <= caption_height:
            break
        caption_height = needed_height
    blocks = []
    for row in rows:
        columns, x = [], 0
        for figure in row:
            caption, aspect = captions.get(figure), aspects[figure]
            own_width = caption.width if caption else widths[figure]
            cell: Block = Media((figure.image,), own_width, (image_height,) * 3, [(aspect, aspect)])
            columns.append(
                Column(Stack([cell, caption], [caption_gap]) if caption else cell, x, CENTER, 0)
            )
            x += own_width + gap
        blocks.append(Row(columns, x - gap))
    used_width = max(block.width for block in blocks)
    gallery = Stack([_center_block(block, used_width) for block in blocks], [gap] * (len(rows) - 1))
    cost = costs.compute_grid_cost(len(figures), column_count, 1) / 8
    area = image_height * sum(widths.values())
    return gallery.add_cost(cost + costs.OVERFLOW * (used_width > width)), area


def _fit_row_height(
    row: Sequence[Figure],
    aspects: Mapping[Figure, float],
    min_widths: Mapping[Figure, int],
    width: int,
) -> float:
    """The image height at which `row` spans `width`. A caption may be wider than its image."""
    ordered = sorted(row, key=lambda figure: min_widths[figure] / aspects[figure])
    return min(
        (width - count - sum(min_widths[f] for f in ordered[count:]))
        / sum(aspects[f] for f in ordered[:count])
        for count in range(1, len(row) + 1)
    )


def _choose_aspects(figures: Sequence[Figure], cell_aspect: float) -> dict[Figure, float]:
    """Photos are cropped toward one aspect ratio, and toward that of their cell."""
    mean = math.exp(sum(math.log(figure.aspect) for figure in figures) / len(figures))
    target = min(max(cell_aspect, mean / _MAX_CROP_RATIO), mean * _MAX_CROP_RATIO)
    ranges = {figure: get_node_aspect_range(figure.image) for figure in figures}
    return {figure: min(max(target, low), high) for figure, (low, high) in ranges.items()}
