"""Wrappers for the rows, columns and grids among siblings, found by a recursive XY cut."""

from collections.abc import Sequence
from itertools import groupby

from ...domain.geometry import X_AXIS, Y_AXIS
from ...domain.partition import split_at_gaps
from ...domain.roles import FLOATING_ROLES
from .breakpoints import TOLERANCE, Breakpoint, Item
from .grids import find_lattice
from .tree import Node

_MAX_WRAPPER_DEPTH = 5  # below this, the siblings are placed on the lines of one grid


def add_wrappers(parent: Node, breakpoints: Sequence[Breakpoint], depth: int = 0) -> None:
    """Wider layouts have more structure, so theirs takes precedence where two conflict."""
    for node in parent.children:
        if depth == 0 and node.children:
            add_wrappers(node, breakpoints)
    if depth >= _MAX_WRAPPER_DEPTH:
        return
    for breakpoint_ in reversed(breakpoints):
        wrappers = _wrap_groups(parent, _find_groups(parent, breakpoint_))
        for wrapper in wrappers:
            add_wrappers(wrapper, breakpoints, depth + 1)


def _wrap_groups(parent: Node, groups: Sequence[Sequence[Item]]) -> list[Node]:
    """A wrapper takes the position of its first node that does not float."""
    wrappers: dict[Node, Node] = {}
    for group in groups:
        wrappers |= dict.fromkeys((item.node for item in group), Node())
    anchors: dict[Node, Node] = {}
    for node in sorted(parent.children, key=lambda node: node.role in FLOATING_ROLES):
        if node in wrappers:
            anchors.setdefault(wrappers[node], node)
    children = []
    for node in parent.children:
        if wrapper := wrappers.get(node):
            wrapper.children.append(node)
        if wrapper is None or anchors[wrapper] is node:
            children.append(wrapper or node)
    parent.children = children
    return list(anchors)


def _find_groups(parent: Node, breakpoint_: Breakpoint) -> list[list[Item]]:
    """Groups of at least two siblings, but not all. Each is consecutive in reading order."""
    flow = [node for node in parent.children if node.role != "background"]
    items = breakpoint_.list_items(flow)
    if len(items) < 3 or find_lattice(items):
        return []
    ordered = [node for node in flow if node.role not in FLOATING_ROLES]
    indices = {node: index for index, node in enumerate(ordered)}
    for axis in (Y_AXIS, X_AXIS):
        parts = _merge_interleaved(split_at_gaps(items, axis, TOLERANCE), indices)
        if len(parts) > 1:
            parts = _merge_grid_rows(parts) if axis == Y_AXIS else parts
            box = breakpoint_.get_item(parent)
            if axis == Y_AXIS and len(parts) == len(items) and parent.role == "card" and box:
                parts = _find_card_body([item for (item,) in parts], box)
            return [p for p in parts if 1 < len(p) < len(items) and _is_consecutive(p, indices)]
    return []


def _get_index_range(items: Sequence[Item], indices: dict[Node, int]) -> range:
    values = [indices[item.node] for item in items if item.node in indices]
    return range(min(values), max(values) + 1) if values else range(0)


def _is_consecutive(items: Sequence[Item], indices: dict[Node, int]) -> bool:
    return len(_get_index_range(items, indices)) == sum(item.node in indices for item in items)


def _merge_interleaved(parts: list[list[Item]], indices: dict[Node, int]) -> list[list[Item]]:
    """Merges parts whose reading order interleaves, such as the lines of adjacent columns."""
    merged: list[list[Item]] = []
    previous = range(0)
    for part in parts:
        current = _get_index_range(part, indices)
        if max(previous.start, current.start) < min(previous.stop, current.stop):
            merged[-1] += part
            current = range(min(previous.start, current.start), max(previous.stop, current.stop))
        else:
            merged.append(part)
        previous = current
    return merged


def _merge_grid_rows(rows: list[list[Item]]) -> list[list[Item]]:
    """Consecutive rows of cells of one width become one part, if they form a grid."""
    parts: list[list[Item]] = []
    for _, group in groupby(rows, lambda row: (row[0].node.name, round(row[0].x / 4))):
        run = list(group)
        cells = [item for row in run for item in row]
        parts += [cells] if find_lattice(cells) else run
    return parts


def _find_card_body(items: Sequence[Item], card: Item) -> list[list[Item]]:
    """The runs of stacked `items` that are inset, if a photo among them spans the `card`."""
    runs = groupby(items, lambda item: item.width < card.width - TOLERANCE)
    return [list(run) for is_inset, run in runs if is_inset]
