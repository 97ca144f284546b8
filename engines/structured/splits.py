"""Two columns: one large element beside a stack of its siblings."""

from typing import TYPE_CHECKING

from . import costs
from .blocks import Block, Column, Frame, Padding, Row
from .measurement import is_media
from .tree import Items, Node

if TYPE_CHECKING:
    from .search import Search

_MIN_WIDTH = 22  # in em
_MAX_STACKED_LEAVES = 12
_LABEL_ROLES = frozenset({"caption", "heading", "badge"})


def list_splits(search: "Search", items: Items, width: int) -> tuple[list[Block], float]:
    """Also returns how much better than a stack the split is."""
    metrics, nodes = search.metrics, [item[0] for item in items]
    if (index := _find_large_index(nodes)) is None:
        return [], 0
    node, others = nodes[index], [*items[:index], *items[index + 1 :]]
    side, ems = search.hints.sides.get(node.index), width / metrics.em
    if side in ("top", "bottom") or (side is None and ems < _MIN_WIDTH):
        return [], 0
    is_left = side == "left" if side else all(n.role == "logo" for n in nodes[:index])
    is_left ^= search.hints.flips_splits and side is None and node.is_floating
    gap = metrics.to_gap(min(3.5, ems / 18))
    fraction = min(0.72, (0.5 if node.role in ("image", "card") else 0.64) * node.emphasis**0.25)
    blocks = []
    for reduction in (0, 0.1):
        large_width = node.limits.clamp_width(int((width - gap) * (fraction - reduction)))
        large = search.solve_slot(items[index], large_width)[0]
        stack_width = width - gap - large_width
        for stack in search.solve_stack(others, stack_width)[:2]:
            stack = Frame((), stack, Padding())
            stack.stretch = 0
            left, right = (large, stack) if is_left else (stack, large)
            columns = [Column(left, 0), Column(right, width - right.width)]
            cost = costs.compute_balance_cost(large, stack) + 2 * reduction
            row = Row(columns, width, "row" if len(others) == 1 else None)
            blocks.append(row.add_cost(cost + costs.OVERFLOW * (stack_width < 1)))
    return blocks, costs.IGNORED_HINT if side else min(1.5, (ems - 26) / 14)


def _find_large_index(nodes: list[Node]) -> int | None:
    """The index of the only medium, or of a last card, if its siblings can stand beside it."""
    indices = [
        i
        for i, node in enumerate(nodes)
        if is_media(node) or (node.role == "card" and node.is_floating)
    ]
    if not indices and nodes[-1].role == "card":
        indices = [len(nodes) - 1]
    if len(indices) != 1:
        return None
    index = indices[0]
    others = [*nodes[:index], *nodes[index + 1 :]]
    if not nodes[index].is_floating and 0 < index < len(nodes) - 1:
        return None  # it would leave the reading order
    if any(
        n.role == "card" or (n.children and n.parent and len(n.parent.get_repeats(n)) > 1)
        for n in others
    ):
        return None
    is_only_labeled = all(node.role in _LABEL_ROLES for node in others)
    is_only_titled = nodes[index].role != "image" and all(
        n.role in _LABEL_ROLES | {"title"} for n in others
    )
    is_too_long = sum(len(node.leaf_roles) for node in others) > _MAX_STACKED_LEAVES
    return None if is_only_labeled or is_only_titled or is_too_long else index
