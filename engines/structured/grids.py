"""Grids of repeats. A list is a grid of one column."""

import math
from collections.abc import Sequence
from itertools import batched
from typing import TYPE_CHECKING

from sdk.domain.roles import FLOATING_ROLES

from . import costs, rows
from .blocks import CENTER, Block, Cell, Column, Row, Stack
from .presets import Metrics
from .tree import RIGID_ROLES, Items, Node, merge_slots

if TYPE_CHECKING:
    from .search import Search

_MAX_COLUMN_COUNT = 12
_MAX_COLUMN_OPTIONS = 4
_MAX_SAMPLED_NODES = 12
_LIST_COST = 1.0  # items that cost this much side by side read as a list
_MAX_LIST_WIDTH = 18  # in em, on a slide or a poster
_MAX_BUBBLE_WIDTH = 0.8  # of its column


def list_grids(
    search: "Search",
    items: Items,
    width: int,
    min_column_count: int = 1,
    max_column_count: int = _MAX_COLUMN_COUNT,
) -> list[Block]:
    metrics, first, count = search.metrics, items[0][0], len(items)
    merged = merge_slots(items)
    are_repeats = all(item[0].signature == first.signature for item in items)
    if are_repeats and min_column_count == 1 and _is_message(first, metrics):
        return [_build_messages(search, items, width)]
    samples = merged[:: 1 + len(merged) // _MAX_SAMPLED_NODES]
    comfortable_count = width / metrics.em / max(map(costs.compute_comfortable_width, samples))
    tiling_cost = _get_tiling_cost(items, are_repeats) if min_column_count == 1 else 0
    is_list = tiling_cost >= _LIST_COST

    def compute_cost(column_count: int) -> float:
        if column_count == 1:
            list_ratio = width / metrics.em / _MAX_LIST_WIDTH if metrics.is_page else 1
            return costs.compute_grid_cost(count, 1, list_ratio if is_list else comfortable_count)
        is_strip = metrics.medium == "slides" and column_count == count
        cost = costs.compute_grid_cost(count, column_count, comfortable_count / column_count)
        return (
            cost + tiling_cost + costs.WRAPPED_STRIP * (metrics.medium == "slides" and not is_strip)
        )

    def estimate_cost(column_count: int) -> float:
        return compute_cost(column_count) + 2 * max(
            0, math.log(0.7 * column_count / comfortable_count)
        )

    counts = range(
        min(min_column_count, count),
        min(count, max_column_count, max(_MAX_COLUMN_COUNT, min_column_count)) + 1,
    )
    grids: list[Block] = []
    option_count = 1 if is_list and not metrics.is_page else _MAX_COLUMN_OPTIONS
    for column_count in sorted(counts, key=estimate_cost)[:option_count]:
        gap = _get_column_gap(first, width // column_count, metrics)
        cell_width = max(1, (width - gap * (column_count - 1)) // column_count)
        if cell_width < metrics.min_font_size and column_count > counts[0]:
            continue
        row_gap = gap if column_count > 1 else _get_list_gap(first, is_list, are_repeats, metrics)
        cost = compute_cost(column_count)
        if are_repeats:
            for block in search.solve_slot(merged, cell_width)[
                : None if column_count <= 2 or metrics.is_page else 1
            ]:
                cells = [
                    Cell(item, row_block)
                    for row in batched(items, column_count)
                    for row_block in [block.restrict(merge_slots(row))]
                    for item in row
                ]
                grid = _build_grid(first, cells, column_count, width, row_gap, metrics)
                grids.append(grid.add_cost(cost + costs.REPEAT_WEIGHT * block.cost))
            continue
        options = [search.solve_single(item, cell_width) for item in items]
        if column_count == 1:
            stacks = search.combine_stacks(options, [row_gap] * (count - 1))
            grids += [stack.add_cost(cost * first.is_visible) for stack in stacks]
        else:
            grid = _build_grid(
                first, [blocks[0] for blocks in options], column_count, width, row_gap, metrics
            )
            grids.append(grid.add_cost(cost))
    return grids or list_grids(search, items, width, counts[0], counts[0])


def _build_grid(
    node: Node,
    cells: Sequence[Block],
    column_count: int,
    width: int,
    row_gap: int,
    metrics: Metrics,
) -> Block:
    if column_count == 1:
        return Stack(cells, [row_gap] * (len(cells) - 1), metrics.gap_stretch)
    pitch = (width - cells[0].width) / (column_count - 1)
    is_tile = node.is_visible or "image" in node.leaf_roles
    alignment = (CENTER, CENTER) if node.role == "logo" else (None, 0)
    blocks = []
    for row in batched(cells, column_count):
        offset = (column_count - len(row)) * pitch / 2 * (is_tile and metrics.is_page)
        columns = [
            Column(cell, round(offset + i * pitch), *alignment) for i, cell in enumerate(row)
        ]
        blocks.append(Row(columns, width))
    stretch = 0 if cells[0].fills_row else metrics.gap_stretch
    return Stack(
        blocks, [row_gap] * (len(blocks) - 1), stretch, "row" if len(blocks) == 1 else "grid"
    )


def _get_column_gap(node: Node, pitch: int, metrics: Metrics) -> int:
    """Cells without a visible edge need more space between them."""
    if node.role == "logo":
        return metrics.to_gap(2.2)
    ems = min(1.2, 0.2 + pitch / metrics.em / 18)
    return metrics.to_gap(ems if node.is_visible else 1.6 * ems)


def _get_list_gap(node: Node, is_list: bool, are_repeats: bool, metrics: Metrics) -> int:
    if not node.children:
        return metrics.get_gap(node, node)
    if node.is_visible:
        return metrics.to_gap(0.75)
    if (
        node.is_top_level
        and node.element
        and not (is_list and are_repeats and len(node.leaf_roles) < 5)
    ):
        return metrics.to_gap(metrics.section_gap)
    is_touch_target = metrics.medium == "mobile-ui" and not RIGID_ROLES.isdisjoint(node.leaf_roles)
    return metrics.to_gap(1.8 if is_touch_target else 1.3)


def _get_tiling_cost(items: Items, are_repeats: bool) -> float:
    """The cost of putting `items` side by side."""
    node = items[0][0]
    roles = node.leaf_roles
    if not node.children:
        return 0.6 * (node.role == "button" and len(items) == 2)
    if node.element is None and sum(role not in FLOATING_ROLES for role in roles) > 1:
        return costs.OVERFLOW  # in columns, a flat list would leave its reading order
    if "input" in roles or "checkbox" in roles:
        return 2.5
    if node.is_visible:
        return 0
    if "title" in roles or (not are_repeats and any(len(i[0].leaf_roles) > 7 for i in items)):
        return 6  # sections of a page
    if any(len(child.leaf_roles) > 3 for child in node.children):
        return 0.9
    first, last = node.children[0], node.children[-1]
    has_control = last.role in RIGID_ROLES and last.role != "link"
    has_value = (last.is_value and first.role not in ("image", "caption")) or (
        first.is_value and first.role != "heading"
    )
    return 1.2 * (has_control or has_value)


def _is_message(node: Node, metrics: Metrics) -> bool:
    """Whether it is a card with only text, in a list that a field to reply in follows."""
    if not (metrics.medium == "mobile-ui" and node.role == "card" and node.leaf_roles == ["text"]):
        return False
    while node.parent:
        node = node.parent
    return node.children[-1].leaf_roles[-2:] == ["input", "button"]


def _build_messages(search: "Search", items: Items, width: int) -> Block:
    """Each is as wide as its text."""
    blocks = []
    for item in items:
        own_width = min(rows.get_natural_width(search, item), int(_MAX_BUBBLE_WIDTH * width))
        blocks.append(Row([Column(search.solve_slot(item, own_width)[0], 0)], width, None))
    return Stack(blocks, [search.metrics.to_gap(0.6)] * (len(blocks) - 1))
