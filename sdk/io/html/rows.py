"""Children that are side by side, as a flex row that wraps when they become too narrow."""

import math
import statistics
from collections.abc import Sequence
from itertools import pairwise

import attrs

from .breakpoints import TOLERANCE, Item
from .flow import (
    MIN_CONTAINER_WIDTH,
    Child,
    Container,
    Sizing,
    choose_alignment,
    compute_row_width,
    find_common_alignment,
)
from .tree import BAND_TAGS
from .viewport import format_number

# In em.
_MAX_FIXED_GAP = 2.5  # next to a rigid child, a larger gap is free space
_MIN_GAP = 0.5  # that remains of free space
_MAX_MARGIN = 2  # above and below a child that is next to a bleeding one
_MAX_THUMBNAIL_WIDTH = 9  # a smaller photo leaves additional width to the text next to it

_SIDEBAR_GROWTH_RATIO = 9999  # a sidebar grows only when it is alone on its line


def arrange_row(container: Container) -> Sizing:
    children = sorted(container.children, key=lambda child: child.item.center_x)
    em, is_fluid = container.breakpoint.em, container.breakpoint.viewport.is_fluid
    container.box["display"] = "flex"
    has_flexible_child = not all(child.sizing.is_rigid for child in children)
    if is_fluid and (has_flexible_child or container.item.width > MIN_CONTAINER_WIDTH):
        container.box["flex-wrap"] = "wrap"
    container.set_order(children)
    is_flush = any(child.is_bleeding for child in children)
    items = _add_margins(container, children) if is_flush else [child.item for child in children]
    insets = (0.0, 0.0) if is_flush else container.compute_insets(items)
    has_slack = container.set_padding(items, *insets, may_have_slack=is_fluid)
    if has_slack:
        container.box["align-content"] = "start"
    has_free_width = _distribute_children(container, children, items, insets)
    _set_widths(container, children, has_free_width)
    if is_fluid and has_free_width and container.item.node.role in BAND_TAGS:
        _compact_band(container, items)
    has_slack |= _align_children(container, children, items, has_slack)
    gaps = _list_gaps(items)
    widths = [child.sizing.min_width for child in children]
    used_width = items[-1].right - items[0].x + sum(insets)
    is_tight = max(gaps) <= _MAX_FIXED_GAP * em and used_width >= container.item.width - TOLERANCE
    is_rigid = is_tight and all(child.sizing.is_rigid for child in children)
    return Sizing(compute_row_width(widths, [*gaps, *insets], em), is_rigid, has_slack)


def _list_gaps(items: Sequence[Item]) -> list[float]:
    return [after.x - before.right for before, after in pairwise(items)]


def _add_margins(container: Container, children: Sequence[Child]) -> list[Item]:
    """Children that do not bleed get the space around them as margins. Returns the margin boxes."""
    box, viewport = container.item, container.breakpoint.viewport
    items: list[Item] = []
    for child, following in zip(children, [*children[1:], None], strict=True):
        item = child.item
        if not child.is_bleeding:
            left = items[-1].right if items else box.x
            right = item.right
            if following is None or following.is_bleeding:
                right = following.item.x if following else box.right
            above, below = item.y - box.y, box.bottom - item.bottom
            bottom = min(below, _MAX_MARGIN * container.breakpoint.em)
            top = min(above, bottom) if choose_alignment(above, below) == "center" else above
            child.margin |= {
                "top": viewport.format_spacing(top),
                "end": viewport.format_inset(right - item.right),
                "bottom": viewport.format_spacing(bottom),
                "start": viewport.format_inset(item.x - left),
            }
            height = top + item.height + bottom
            item = attrs.evolve(item, x=left, y=item.y - top, width=right - left, height=height)
        items.append(item)
    return items


def _distribute_children(
    container: Container,
    children: Sequence[Child],
    items: Sequence[Item],
    insets: tuple[float, float],
) -> bool:
    """Sets the gaps. Returns whether there is free space, which the children must not grow into."""
    em, viewport, box = container.breakpoint.em, container.breakpoint.viewport, container.item
    gaps = _list_gaps(items)
    gap, largest = max(min(gaps), 0), max(gaps)
    alignment = choose_alignment(
        items[0].x - box.x - insets[0], box.right - insets[1] - items[-1].right
    )
    is_rigid = [child.sizing.is_rigid for child in children]
    is_spread = alignment == "stretch" and (
        all(is_rigid) or (any(is_rigid) and largest > _MAX_FIXED_GAP * em)
    )
    auto_index = None
    if is_spread and largest - gap <= 2 * TOLERANCE:
        container.box["justify-content"] = "space-between"
        gap = min(math.floor(gap), round(_MIN_GAP * em))
        gaps = [gap] * len(gaps)
    elif is_spread:
        auto_index = gaps.index(largest)
    elif alignment == "end":
        container.box["justify-content"] = "end"
    row_gap = viewport.format_length(min(gap, round(1.5 * em)) or round(em))
    column_gap = viewport.format_inset(gap)
    if viewport.is_fluid and row_gap != column_gap:
        container.box["gap"] = f"{row_gap} {column_gap}"
    elif gap:
        container.box["gap"] = column_gap
    for index, (child, distance) in enumerate(zip(children[1:], gaps, strict=True)):
        if index == auto_index:
            child.margin["start"] = "auto"
        elif round(distance - gap, 2):
            child.margin["start"] = viewport.format_inset(distance - gap)
    return is_spread or alignment != "stretch"


def _compact_band(container: Container, items: Sequence[Item]) -> None:
    """A bar that runs out of free space tightens its gaps and buttons, before it wraps."""
    styles, viewport = container.breakpoint.styles, container.breakpoint.viewport
    gaps = _list_gaps(items)
    min_inset = _MAX_MARGIN * container.breakpoint.em  # larger insets shrink with the viewport
    free_width = max(gaps) - min(gaps)
    free_width += sum(max(inset - min_inset, 0) for inset in container.compute_insets(items))
    if free_width >= viewport.max_width_loss:
        return
    rule = "&", int(viewport.width - max(free_width, 1))
    gap = viewport.format_length(round(_MIN_GAP * container.breakpoint.em))
    if container.box.get("gap") != gap:
        styles[container.item.node].rules[rule]["column-gap"] = gap
    for child in container.children:
        if child.item.node.role == "button" and "min-width" in child.box:
            styles[child.item.node].rules[rule]["min-width"] = "0"


def _set_widths(container: Container, children: Sequence[Child], has_free_width: bool) -> None:
    """A flexible child starts at its minimum width, and grows in proportion to what it lacks."""
    viewport = container.breakpoint.viewport
    bases = {
        child: max(math.floor(child.sizing.min_width) - 1, 0)
        for child in children
        if viewport.is_fluid and not child.sizing.is_rigid
    }
    sidebars = [child for child in bases if child.item.node.role == "sidebar"]
    if has_free_width or len(sidebars) == len(bases):
        sidebars = []
    deficits = {child: child.item.width - bases[child] for child in bases if child not in sidebars}
    unit = min(deficits.values(), default=1) / (_SIDEBAR_GROWTH_RATIO if sidebars else 1) or 1
    has_flexible_text = not all(child.sizing.is_graphic for child in bases)
    for child in children:
        width = viewport.format_length(child.item.width)
        if child not in bases:
            container.set_width(child)
        elif child in sidebars:
            child.box["flex"] = f"1 1 {width}"
        else:
            child.box["flex"] = f"{format_number(deficits[child] / unit, 3)} 1 {bases[child]}px"
            if has_free_width or (has_flexible_text and _is_thumbnail(child, container)):
                child.box["max-width"] = width


def _is_thumbnail(child: Child, container: Container) -> bool:
    max_width = _MAX_THUMBNAIL_WIDTH * container.breakpoint.em
    return child.sizing.is_graphic and child.item.width <= max_width


def _align_children(
    container: Container, children: Sequence[Child], items: Sequence[Item], is_packed: bool
) -> bool:
    """Returns whether no child is as tall as the row without being stretched."""
    top, bottom = min(item.y for item in items), max(item.bottom for item in items)
    alignments = [choose_alignment(item.y - top, bottom - item.bottom) for item in items]
    if "stretch" not in alignments:  # only margins can then give the row its height
        alignments = [alignment if alignment == "start" else None for alignment in alignments]
    pairs = list(zip(children, alignments, strict=True))
    is_supported = any(a == "stretch" and not child.sizing.has_slack for child, a in pairs)
    can_stretch = is_supported or (not is_packed and "stretch" in alignments)
    default = find_common_alignment(alignments)
    for index, (child, alignment) in enumerate(pairs):
        node = child.item.node
        has_focus = node.element and node.element.image and node.element.image.focus
        is_photo = child.sizing.is_graphic and not (child.sizing.is_rigid or has_focus)
        is_surface = node.role == "card" or is_photo
        if alignment == "stretch" and can_stretch and (child.sizing.has_slack or is_surface):
            continue
        container.set_min_height(child)
        if alignment is None:
            offset = child.item.y - top
            child.margin["top"] = container.breakpoint.viewport.format_length(offset)
        alignments[index] = default if alignment == "stretch" else alignment or "start"
    common = statistics.mode(alignments)
    if common != "stretch":
        container.box["align-items"] = common or "start"
    for child, alignment in zip(children, alignments, strict=True):
        if alignment != common:
            child.box["align-self"] = alignment or "start"
    return can_stretch and not is_supported
