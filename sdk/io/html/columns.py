"""Children that are stacked, as a flex column."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ...domain.roles import PROSE_ROLES
from .breakpoints import TOLERANCE
from .flow import Child, Container, Sizing, choose_alignment, find_common_alignment
from .viewport import format_number

# In em, by the container's name: a larger gap pushes what follows it to the bottom.
_MIN_AUTO_GAPS = {"card": 2.5, "sidebar": 4, "main": 8, "page": 8}
_FULL_WIDTH_ROLES = PROSE_ROLES | {"table"}


def arrange_column(container: Container) -> Sizing:
    children = sorted(container.children, key=lambda child: child.item.center_y)
    container.box.update({"display": "flex", "flex-direction": "column"})
    container.set_order(children)
    has_auto_gap = _set_gaps(container, children)
    inset_items = [child.item for child in children if not child.is_bleeding]
    insets = container.compute_insets(inset_items) if inset_items else (0, 0)
    is_flush = len(inset_items) < len(children)
    items, (start, end) = [child.item for child in children], (0, 0) if is_flush else insets
    has_slack = container.set_padding(items, start, end, may_have_slack=not has_auto_gap)
    _align_children(container, insets, is_flush)
    min_width = max(child.sizing.min_width for child in children)
    min_width += sum(min(inset, 1.5 * container.breakpoint.em) for inset in insets)
    free_width = container.item.width - sum(insets) - max(item.width for item in items)
    is_rigid = free_width <= TOLERANCE and all(child.sizing.is_rigid for child in children)
    return Sizing(min_width, is_rigid, has_slack or has_auto_gap)


def _set_gaps(container: Container, children: Sequence[Child]) -> bool:
    """The smallest gap is `gap`, and larger ones add a margin. Returns whether one is `auto`."""
    gaps = [after.item.y - before.item.bottom for before, after in pairwise(children)]
    if not gaps:
        return False
    em, viewport = container.breakpoint.em, container.breakpoint.viewport
    largest, *others = sorted(gaps, reverse=True)
    min_auto_gap = _MIN_AUTO_GAPS.get(container.item.node.name, math.inf) * em
    has_auto_gap = largest > max(min_auto_gap, 2 * max(others, default=0))
    gap = max(min(others, default=em) if has_auto_gap else min(gaps), 0)
    if round(gap, 2):
        container.box["gap"] = viewport.format_spacing(gap)
    for child, distance in zip(children[1:], gaps, strict=True):
        is_auto = has_auto_gap and distance == largest
        child.margin["top"] = "auto" if is_auto else viewport.format_spacing(distance - gap)
    return has_auto_gap


def _align_children(container: Container, insets: tuple[float, float], is_flush: bool) -> None:
    """In a flush container, `insets` are margins of the children that do not bleed."""
    box, margins = container.item, [container.format_inset(inset) for inset in insets]
    alignments = []
    for child in container.children:
        start, end = (0, 0) if child.is_bleeding else insets
        free_space = child.item.x - box.x - start, box.right - end - child.item.right
        alignments.append(choose_alignment(*free_space))
    default = find_common_alignment(alignments)
    for child, alignment in zip(container.children, alignments, strict=True):
        container.set_min_height(child)
        max_width = "100%"
        if is_flush and not child.is_bleeding:
            child.margin["start"], child.margin["end"] = margins
            lengths = [f"2 * {margins[0]}"] if margins[0] == margins[1] else margins
            max_width = " - ".join([max_width, *lengths]) if all(insets) else max_width
        node = child.item.node
        if alignment == "stretch":
            if not child.sizing.is_rigid or node.children or node.role in _FULL_WIDTH_ROLES:
                continue
            alignment = default
        container.set_width(child, max_width)
        if alignment is None:
            child.margin["start"] = _format_offset(container, child, insets, is_flush)
        if alignment not in (None, "start") or "width" not in child.box:
            child.box["align-self"] = alignment or "start"


def _format_offset(
    container: Container, child: Child, insets: tuple[float, float], is_flush: bool
) -> str:
    """A start margin that takes a constant share of the free space."""
    viewport, (start, end) = container.breakpoint.viewport, (0, 0) if is_flush else insets
    offset = child.item.x - container.item.x - start
    if not viewport.is_fluid:
        return viewport.format_length(offset)
    share = offset / (container.item.width - start - end - child.item.width)
    free_width = f"100% - {viewport.format_length(child.item.width)}"
    return f"max({child.margin.get('start', '0px')}, ({free_width}) * {format_number(share, 4)})"
