"""The flex and grid properties that reproduce one layout on the section's tree."""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from ...domain.geometry import X_AXIS, Y_AXIS, stack_corners
from ...domain.partition import split_at_gaps
from ...rendering.style import find_intersecting
from .breakpoints import TOLERANCE, Breakpoint, Item
from .columns import arrange_column
from .flow import SIDES, Child, Container, Sizing, compute_min_width, format_min_height
from .grids import arrange_lattice, arrange_on_lines, find_lattice
from .leaves import size_leaf
from .rows import arrange_row
from .tree import BAND_TAGS, Node
from .viewport import MAX_PHONE_WIDTH, format_percentage


def arrange_page(root: Node, breakpoint_: Breakpoint) -> None:
    viewport, box = breakpoint_.viewport, breakpoint_.styles[root].box
    page = Item(root, 0, 0, viewport.width, breakpoint_.layout.canvas.height * breakpoint_.scale)
    if _arrange_container(page, page, breakpoint_).has_slack or not viewport.is_fluid:
        box["min-height"] = format_min_height(page.height, breakpoint_)
    if viewport.is_fluid and viewport.end == math.inf and viewport.width < MAX_PHONE_WIDTH:
        box |= {"width": f"{MAX_PHONE_WIDTH}px", "margin-inline": "auto"}
    items = breakpoint_.list_items(list(root.iter_nodes())[1:])
    if not all(page.contains(item, TOLERANCE) for item in items):
        box["overflow"] = "clip"


def _arrange_node(item: Item, surface: Item, breakpoint_: Breakpoint) -> Sizing:
    """`surface` is the nearest card or band that contains the node, or the page."""
    if not item.node.children:
        return size_leaf(item, breakpoint_)
    if item.node.role == "card" or item.node.role in BAND_TAGS:
        surface = item
    sizing = _arrange_container(item, surface, breakpoint_)
    min_width = compute_min_width(item.width, sizing.min_width, breakpoint_.em)
    return sizing._replace(min_width=item.width if sizing.is_rigid else min_width)


def _arrange_container(box: Item, surface: Item, breakpoint_: Breakpoint) -> Sizing:
    styles = breakpoint_.styles
    items, positioned = _collect_items(box, breakpoint_)
    for item in positioned:
        _position_item(item, box, surface, breakpoint_)
    if not items:
        return Sizing(0, has_slack=True)
    is_column = len(split_at_gaps(items, Y_AXIS, TOLERANCE)) == len(items)
    children = []
    for item in items:
        is_bleeding = min(item.x - surface.x, surface.right - item.right) <= TOLERANCE
        if is_bleeding and is_column and item.node.element is None:
            item = attrs.evolve(item, x=box.x, width=box.width)  # its children get the margins
        sizing = _arrange_node(item, surface, breakpoint_)
        children.append(Child(item, sizing, styles[item.node].box, is_bleeding))
    container = Container(box, children, styles[box.node].box, breakpoint_)
    name, sizing = ("stack", arrange_column(container)) if is_column else _arrange_2d(container)
    box.node.name = box.node.name or name
    for child in children:
        margin = breakpoint_.format_sides(*(child.margin.get(side, "0") for side in SIDES))
        if margin != "0":
            child.box["margin"] = margin
    return sizing


def _arrange_2d(container: Container) -> tuple[str, Sizing]:
    """Returns the name of the arrangement too."""
    children = container.children
    items = [child.item for child in children]
    is_row = len(split_at_gaps(items, X_AXIS, TOLERANCE)) == len(items)
    lattice = find_lattice(items)
    if lattice and is_row:  # a row of buttons keeps their size, and cells would stretch them
        start, end = container.compute_insets(items)
        spans_row = lattice.rows[0][-1].right - lattice.rows[0][0].x + start + end
        is_rigid = all(child.sizing.is_rigid for child in children)
        is_flush = len({child.is_bleeding for child in children}) > 1 or start != end == 0
        is_filled = spans_row >= container.item.width - TOLERANCE
        lattice = lattice if is_filled and not is_rigid and not is_flush else None
    if lattice:
        return "grid", arrange_lattice(container, lattice)
    if is_row:
        return "row", arrange_row(container)
    return "grid", arrange_on_lines(container, bool(_find_overlapping(items)))


def _collect_items(box: Item, breakpoint_: Breakpoint) -> tuple[list[Item], list[Item]]:
    """The children in the flow, and the positioned ones.

    A wrapper that another layout needs may overlap its siblings here. It is then dissolved.
    """

    def expand_nodes(nodes: Sequence[Node]) -> Iterator[Item]:
        for node in nodes:
            if item := breakpoint_.get_item(node):
                yield item
            else:
                breakpoint_.styles[node].box["display"] = "none"

    def is_positioned(item: Item) -> bool:
        return item.node.role == "background" or not box.contains(item, TOLERANCE)

    items = list(expand_nodes(box.node.children))
    while wrappers := [item for item in items if not breakpoint_.get_element(item.node)]:
        overlapping = _find_overlapping([item for item in items if not is_positioned(item)])
        dissolved = {item for item in wrappers if item in overlapping or is_positioned(item)}
        if not dissolved:
            break
        for item in dissolved:
            breakpoint_.styles[item.node].box["display"] = "contents"
        items = [
            child
            for item in items
            for child in (expand_nodes(item.node.children) if item in dissolved else [item])
        ]
    return [i for i in items if not is_positioned(i)], list(filter(is_positioned, items))


def _find_overlapping(items: Sequence[Item]) -> set[Item]:
    items = [item for item in items if min(item.width, item.height) > TOLERANCE]
    corners = stack_corners(items) + np.array([1, 1, -1, -1]) * TOLERANCE / 2
    pairs = zip(items, find_intersecting(corners), strict=True)
    return {item for item, indices in pairs if len(indices) > 1}


def _position_item(item: Item, parent: Item, surface: Item, breakpoint_: Breakpoint) -> None:
    """A background, or an element that extends beyond its parent."""
    sizing, box = _arrange_node(item, surface, breakpoint_), breakpoint_.styles[item.node].box
    width, height = max(parent.width, TOLERANCE), max(parent.height, TOLERANCE)
    start = parent.right - item.right if breakpoint_.is_rtl else item.x - parent.x
    box |= {
        "position": "absolute",
        "top": format_percentage((item.y - parent.y) / height),
        "left": format_percentage(start / width),
        "width": format_percentage(item.width / width),
    }
    if item.width > width + TOLERANCE:
        box["max-width"] = "none"
    parent_box = breakpoint_.styles[parent.node].box
    parent_box.setdefault("position", "relative")
    if item.node.role == "background":
        for name in ("aspect-ratio", "min-height", "max-height"):
            box.pop(name, None)
        box |= {"height": format_percentage(item.height / height), "z-index": "-1"}
        parent_box["isolation"] = "isolate"
    elif sizing.has_slack:
        box["min-height"] = breakpoint_.viewport.format_length(item.height)
