"""An advertisement around the subject of its background: the copy on one side, the rest apart."""

from collections.abc import Iterator
from typing import NamedTuple

from . import costs, rows
from .advertisements import AdParts, align_actions, append_legal, stack_nodes
from .blocks import CENTER, LEFT, RIGHT, Block
from .hints import Rectangle
from .regions import Panel, Region
from .search import Search


class FocusSplit(NamedTuple):
    region: Region  # for `copy`. Its panels hold everything else
    copy: Block
    align: float


def iter_focus_splits(
    search: Search,
    parts: AdParts,
    inner: Region,
    focus: Rectangle,
    is_wide: bool,
    pinned_align: float | None,
) -> Iterator[FocusSplit]:
    assert inner.canvas_height is not None
    gap, logo = search.metrics.to_gap(0.6), list(filter(None, [parts.logo]))
    right_x = max(inner.x, int(focus.right) + gap)
    left = inner._replace(width=min(inner.width, int(focus.left) - gap - inner.x))
    right = inner._replace(x=right_x, width=inner.x + inner.width - right_x)
    above = inner._replace(bottom=max(inner.bottom, inner.canvas_height - int(focus.top) + gap))
    below = inner._replace(top=max(inner.top, int(focus.bottom) + gap))

    def build_split(
        region: Region, has_logo: bool, align: float, *areas: tuple[Region, Block, float]
    ) -> FocusSplit:
        panels, copy = [], stack_nodes(search, logo * has_logo + parts.copy, region.width)
        for area, block, own_align in areas:
            cost = costs.compute_fit_cost(block, area.height or 0, 0, 1)
            is_centered = is_wide and not align_actions(search, parts.copy, copy, (), block)[1]
            top = area.top if is_centered else None
            panels.append(Panel(block.add_cost(cost), area.x, top, area.bottom, own_align, CENTER))
        return FocusSplit(region._replace(panels=(*region.panels, *panels)), copy, align)

    def stack_actions(area: Region) -> Block:
        return stack_nodes(search, parts.actions + parts.legal, area.width)

    if is_wide and left.width > 0 < right.width:
        align = pinned_align or LEFT
        yield build_split(left, True, align, (right, stack_actions(right), RIGHT))
        if logo:
            items = [(node,) for node in logo + parts.actions]
            line = rows.build_flow(search, items, right.width, may_wrap=False)
            yield build_split(
                left, False, align, (right, append_legal(search, [line], [], parts), RIGHT)
            )
    if is_wide or (above.height or 0) <= 0:
        return
    if (below.height or 0) > 0:
        align = CENTER if pinned_align is None else pinned_align
        yield build_split(above, True, align, (below, stack_actions(below), align))
    if left.width > 0 < right.width:  # in the bottom corners
        left, right = (side._replace(top=int(focus.top)) for side in (left, right))
        logo_areas = [(right, stack_nodes(search, logo, right.width), RIGHT)] if logo else []
        yield build_split(
            above, False, pinned_align or LEFT, (left, stack_actions(left), LEFT), *logo_areas
        )
