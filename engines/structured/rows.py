"""Small elements side by side: list rows, wrapping flows and navigation bars."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sdk.domain.roles import PROSE_ROLES

from . import costs
from .blocks import CENTER, LEFT, RIGHT, Block, Cell, Column, Frame, Padding, Row, Stack
from .measurement import compute_natural_width, is_media
from .tree import BAR_ROLES, INLINE_ROLES, RIGID_ROLES, Items, Slot, get_child_slots, merge_slots

if TYPE_CHECKING:
    from .search import Search

LIST_ROW_ROLES = (PROSE_ROLES | RIGID_ROLES | {"image"}) - {"title", "bullets"}
_LEADING_ROLES = frozenset({"icon", "image", "checkbox", "logo"})
_BOTTOM = 1.0
_LINK_GAP = 1.5  # in em


def get_natural_width(search: "Search", slot: Slot, is_inline: bool = True) -> int:
    """The width at which nothing wraps."""
    node, metrics = slot[0], search.metrics
    if not node.children:
        return max(compute_natural_width(node, metrics, is_inline) for node in slot)
    widths = [get_natural_width(search, item) for item in get_child_slots(slot)]
    padding = 2 * metrics.to_gap(1.2) * node.is_visible
    if INLINE_ROLES.issuperset(node.leaf_roles) and node.arrange != "column":
        return sum(widths) + (len(widths) - 1) * metrics.to_gap(_LINK_GAP) + padding
    return max(widths) + padding


def _is_value(slot: Slot) -> bool:
    return sum(node.is_value for node in slot) > 0.6 * len(slot)


def build_row(
    search: "Search", parts: Sequence[Items], width: int, is_list_row: bool = False
) -> Block:
    """Each part is a stack. Small ones take their natural width, and others share the rest."""
    nodes, last_index = [part[0][0] for part in parts], len(parts) - 1
    is_banner = is_list_row and nodes[0].is_top_level
    has_stack = any(len(part) > 1 for part in parts)
    has_large_part = not is_list_row and any(node.children or is_media(node) for node in nodes)
    gap = search.metrics.to_gap(
        1.6 if is_banner else min(2.5, width / search.metrics.em / 22) if has_large_part else 0.8
    )
    fixed_widths = _get_fixed_widths(search, parts, is_list_row)
    if len(fixed_widths) == len(parts):
        if all(node.role == "icon" for node in nodes) and len(nodes) > 2:
            return build_tabs(search, [part[0] for part in parts], width)
        if not is_list_row and PROSE_ROLES.isdisjoint(node.role for node in nodes):
            return build_flow(search, [part[0] for part in parts], width, may_wrap=False)
        del fixed_widths[min(last_index, int(nodes[0].role not in PROSE_ROLES))]
    weights = {i: node.emphasis for i, node in enumerate(nodes) if i not in fixed_widths}
    free_width = width - gap * last_index - sum(fixed_widths.values())
    columns: list[Column] = []
    x = 0
    for index, (part, node) in enumerate(zip(parts, nodes, strict=True)):
        is_fixed, is_lead = index in fixed_widths, has_stack and index == 0
        share = weights.get(index, 0) / sum(weights.values())
        own_width = fixed_widths.get(index) or max(1, int(free_width * share))
        if len(part) > 1:
            block = search.solve_stack(part, own_width)[0]
        else:
            block = search.solve_slot(part[0], own_width, is_fixed and not is_lead)[0]
        is_at_top = (is_lead and is_fixed and not is_banner) or (
            node.children and not is_list_row and not any(map(is_media, nodes))
        )
        vertical_align = 0 if is_at_top else _get_vertical_alignment(block, columns)
        align = RIGHT if is_fixed and index == last_index else LEFT
        x = width - block.width if index == last_index else x
        columns.append(Column(block, x, align, vertical_align))
        x += own_width + gap
    row = Row(columns, width, None if has_stack else "row")
    if is_list_row:
        row.stretch = row.shrink = 0
    return row.add_cost(costs.OVERFLOW * (free_width < len(weights)))


def _get_fixed_widths(
    search: "Search", parts: Sequence[Items], is_list_row: bool
) -> dict[int, int]:
    """By index, for the parts that do not share the row's free width."""
    widths, has_stack = {}, any(len(part) > 1 for part in parts)
    for index, (slot, *others) in enumerate(parts):
        node = slot[0]
        is_small = node.role in RIGID_ROLES or (is_list_row and node.role == "image")
        is_small |= _is_value(slot) and index in (0, len(parts) - 1)
        if not others and (is_small or node.limits.has_fixed_width):
            # A symbol before several lines of text takes its larger size.
            widths[index] = get_natural_width(search, slot, not (has_stack and index == 0))
    return widths


def _get_vertical_alignment(block: Block, earlier: Sequence[Column]) -> float:
    """Centered, unless it would then be read before the last element of a preceding stack."""
    if not earlier:
        return CENTER
    before = earlier[-1].block
    if isinstance(before, Stack) and before.height + block.height <= 2 * (
        before.height - before.blocks[-1].height + 1
    ):
        return _BOTTOM
    return _BOTTOM if earlier[-1].vertical_align == _BOTTOM else CENTER


def list_item_rows(search: "Search", items: Items, width: int) -> tuple[list[Block], float]:
    """A stack of text between a leading symbol or thumbnail and trailing controls or a value.

    Also returns how much better than a stack such a row is.
    """
    first, roles = items[0][0], [item[0].role for item in items]
    parent = first.parent
    if parent is None or first.is_top_level or not LIST_ROW_ROLES.issuperset(parent.leaf_roles):
        return [], 0
    has_lead = roles[0] in _LEADING_ROLES or (_is_value(items[0]) and roles[0] != "heading")
    start, end = int(has_lead), len(items)
    if end - 1 > start and _is_value(items[-1]) and not items[-1][0].is_figure:
        end -= 1
    while end - 1 > start and roles[end - 1] in RIGID_ROLES:
        end -= 1
    if len(set(roles)) == 1 and roles[0] in RIGID_ROLES:
        return [], 0  # a flow
    if (not has_lead and end == len(items)) or "image" in roles[1:]:
        return [], 0
    ems = width / search.metrics.em
    if "checkbox" in (roles[0], roles[-1]):
        advantage = 4.0
    elif roles[0] == "image":
        is_figure = roles == ["image", "caption"] and parent.is_visible
        advantage = 0.5 if ems >= 18 and "button" not in roles and not is_figure else -0.5
    elif roles[0] == "icon" and len(items) == 2:
        advantage = 0.8 if ems > 8 else -0.5
    else:
        advantage = 0.7 if ems >= (16 if has_lead else 22 if parent.is_visible else 11) else -0.5
    parts = [*([i] for i in items[:start]), items[start:end], *([i] for i in items[end:])]
    advantage -= 0.4 * max(0, end - start - 2)
    return [build_row(search, parts, width, is_list_row=True)], advantage


def build_flow(
    search: "Search",
    items: Items,
    width: int,
    may_wrap: bool = True,
    split_index: int | None = None,
) -> Block:
    """Items at their natural widths, in lines. Those from `split_index` on are right-aligned."""
    widths = [min(width, get_natural_width(search, item)) for item in items]
    has_links = any(role in ("link", "logo") for item in items for role in item[0].leaf_roles)
    gap = search.metrics.to_gap(_LINK_GAP if has_links else 0.7)
    tight_gap = (width - sum(widths)) // max(1, len(items) - 1)
    if tight_gap >= gap // 2 or not may_wrap:
        gap = max(min(gap, tight_gap), gap // 2)
    lines: list[list[Column]] = [[]]
    x = 0
    for index, (item, own_width) in enumerate(zip(items, widths, strict=True)):
        if may_wrap and x and x + own_width > width:
            lines.append([])
            x = 0
        if index == split_index and len(lines) == 1:
            x = max(x, width - sum(widths[index:]) - gap * (len(items) - index - 1))
        lines[-1].append(Column(search.solve_slot(item, own_width, is_inline=True)[0], x))
        x += own_width + gap
    blocks = []
    for line in lines:
        slack = width - line[-1].x - line[-1].block.width
        blocks.append(Row(line, width, "row", slack).add_cost(costs.OVERFLOW * (slack < 0)))
    if len(blocks) == 1:
        return blocks[0]
    return Stack(blocks, [search.metrics.to_gap(0.6)] * (len(blocks) - 1), 0, None).add_cost(0.3)


def build_bar(search: "Search", items: Items, width: int, arrange: str | None) -> Block:
    """The content of a navigation bar or a footer."""
    nodes = [item[0] for item in items]
    has_sections = any(
        len(node.leaf_roles) > 2 and not INLINE_ROLES.issuperset(node.leaf_roles) for node in nodes
    )
    if arrange in ("column", "grid") or has_sections:
        return search.solve_siblings(items, width, arrange)[0]
    is_in_bar = nodes[0].parent is not None and nodes[0].parent.role in BAR_ROLES
    are_repeats = len(nodes) > 2 and all(node.signature == nodes[0].signature for node in nodes)
    if is_in_bar and are_repeats and search.metrics.medium == "mobile-ui":
        return build_tabs(search, items, width)
    if any(node.role == "input" for node in nodes):
        return build_row(search, [[item] for item in items], width)
    # The brand or the page's name ends the left-aligned part.
    names = (i + 1 for i, node in enumerate(nodes) if node.role in PROSE_ROLES | {"logo"})
    return build_flow(search, items, width, arrange != "row", next(names, None))


def build_tabs(search: "Search", items: Items, width: int) -> Block:
    """Equal cells with centered content."""
    slot, cell_width = merge_slots(items), width // len(items)
    if slot[0].children:
        blocks = [search.solve_slot(child, cell_width, True)[0] for child in get_child_slots(slot)]
        gaps = [search.metrics.to_gap(0.2)] * (len(blocks) - 1)
        tab: Block = Frame(slot, Stack(blocks, gaps), Padding())
    else:
        tab = search.solve_slot(slot, cell_width, is_inline=True)[0]
    columns = [Column(Cell(item, tab), i * cell_width, CENTER) for i, item in enumerate(items)]
    return Row(columns, width).add_cost(tab.cost)
