"""Regions of the canvas, and the panels that are docked to their edges.

Vertical positions are distances from the top or the bottom, because an open canvas has no height
until its content is laid out.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from . import costs
from .blocks import LEFT, Block
from .hints import Rectangle
from .rows import get_natural_width
from .search import Search
from .tree import BAR_ROLES, RIGID_ROLES, Node

_MAX_REGIONS = 2
_OPEN_HEIGHT = 1e6  # stands for the height of an open canvas when areas are compared


class Panel(NamedTuple):
    """A block on the canvas. With both `top` and `bottom`, it stretches between them."""

    block: Block
    x: int
    top: int | None
    bottom: int | None
    align: float = LEFT
    vertical_align: float = 0
    inherits_align: bool = False  # from the main panel

    def get_box(self, canvas_height: float) -> Rectangle:
        end = canvas_height - (self.bottom or 0)
        start = end - self.block.height if self.top is None else self.top
        end = start + self.block.height if self.bottom is None else end
        return Rectangle(self.x, start, self.x + self.block.width, end)


class Region(NamedTuple):
    x: int
    width: int
    top: int
    bottom: int
    canvas_height: int | None
    panels: tuple[Panel, ...] = ()  # those placed so far

    @property
    def height(self) -> int | None:
        return None if self.canvas_height is None else self.canvas_height - self.top - self.bottom

    def compute_cost(self) -> float:
        cost = sum(panel.block.cost for panel in self.panels)
        if self.canvas_height is not None:
            for block, _, top, bottom, *_ in self.panels:
                height = block.height - block.shrink + (top or 0) + (bottom or 0)
                cost += costs.OVERFLOW * (height > self.canvas_height)
            boxes = [panel.get_box(self.canvas_height) for panel in self.panels]
            cost += costs.IGNORED_HINT * sum(
                _intersect(*pair, 0) for pair in combinations(boxes, 2)
            )
        return cost

    def inset(self, top: int, side: int, bottom: int) -> "Region":
        side = min(side, (self.width - 1) // 2)
        return Region(
            self.x + side, self.width - 2 * side, self.top + top, self.bottom + bottom, *self[4:]
        )

    def limit(self, insets: Mapping[str, float], canvas_width: int) -> "Region":
        """The part that is at least `insets` from the canvas's edges."""
        left = max(self.x, math.ceil(insets["left"]))
        right = min(self.x + self.width, int(canvas_width - insets["right"]))
        top, bottom = (
            max(self.top, math.ceil(insets["top"])),
            max(self.bottom, math.ceil(insets["bottom"])),
        )
        return Region(left, max(1, right - left), top, bottom, *self[4:])

    def dock(self, block: Block, side: str, gap: int = 0, align: float = LEFT) -> "Region":
        """The rest of the region, after `block` has taken one side."""
        x, width, top, bottom = self[:4]
        if side == "top":
            panel, top = Panel(block, x, top, None, align), top + block.height + gap
        elif side == "bottom":
            panel, bottom = Panel(block, x, None, bottom, align), bottom + block.height + gap
        else:
            panel = Panel(block, x if side == "left" else x + width - block.width, top, bottom)
            x, width = x + block.width * (side == "left"), max(1, width - block.width)
        return Region(x, width, top, bottom, self.canvas_height, (*self.panels, panel))

    def mirror(self, panels: Sequence[Panel], side: str) -> tuple[Panel, ...]:
        """Moves the first panel from `side`, which is left or top, to the opposite side."""
        first, *rest = panels
        if side == "left":
            shift = first.block.width
            return first._replace(x=self.x + self.width - shift), *(
                p._replace(x=p.x - shift) for p in rest
            )
        shift = first.block.height
        moved = (
            p._replace(
                top=None if p.top is None else p.top - shift,
                bottom=None if p.bottom is None else p.bottom + shift,
            )
            for p in rest
        )
        return first._replace(top=None, bottom=self.bottom), *moved

    def position(
        self, search: Search, node: Node, anchors: Mapping[str, float], canvas_width: int
    ) -> tuple["Region", Rectangle]:
        """Adds a panel for `node` at its pins and anchors, and returns the box that it covers."""
        left = round(anchors.get("left", self.x))
        right = (
            round(canvas_width - anchors["right"]) if "right" in anchors else self.x + self.width
        )
        side_count = len({"left", "right"} & anchors.keys())
        if node.role in BAR_ROLES and not side_count:
            left, right = 0, canvas_width
        width = right - left
        if side_count == 1:
            room = canvas_width - left if "left" in anchors else right
            natural_width = get_natural_width(search, (node,), is_inline=False)
            if node.role in RIGID_ROLES or node.role == "image":
                width = natural_width * (2 if node.role == "image" else 1)
            width = min(room, max(width, min(natural_width, canvas_width // 3)))
        width = node.limits.clamp_width(width)
        x = right - width if "right" in anchors and "left" not in anchors else left
        block = search.solve_slot((node,), width)[0]
        top, bottom = (
            round(anchors[side]) if side in anchors else None for side in ("top", "bottom")
        )
        panel = Panel(block, x, top, bottom, inherits_align=not side_count)
        box = panel.get_box(self.canvas_height or _OPEN_HEIGHT)
        return self._replace(panels=(*self.panels, panel)), box

    def avoid(self, obstacles: Sequence[Rectangle], gap: int) -> list["Region"]:
        """The largest rectangles within the region that are `gap` away from `obstacles`."""
        height = self.canvas_height or _OPEN_HEIGHT
        free = [Rectangle(self.x, self.top, self.x + self.width, height - self.bottom)]
        for obstacle in obstacles:
            parts = [part for box in free for part in _subtract(box, obstacle, gap)]
            parts.sort(key=lambda box: (box.left - box.right) * (box.bottom - box.top))
            free = list(dict.fromkeys(parts))[: 2 * _MAX_REGIONS] or free
        return [
            Region(
                math.ceil(left),
                int(right) - math.ceil(left),
                math.ceil(top),
                math.ceil(height - bottom),
                *self[4:],
            )
            for left, top, right, bottom in free[:_MAX_REGIONS]
        ]


def _intersect(a: Rectangle, b: Rectangle, gap: int) -> bool:
    """Whether they are less than `gap` apart."""
    horizontal_gap = max(a.left - b.right, b.left - a.right)
    return max(horizontal_gap, a.top - b.bottom, b.top - a.bottom) < gap


def _subtract(box: Rectangle, obstacle: Rectangle, gap: int) -> list[Rectangle]:
    if not _intersect(box, obstacle, gap):
        return [box]
    parts = (
        box._replace(right=obstacle.left - gap),
        box._replace(left=obstacle.right + gap),
        box._replace(bottom=obstacle.top - gap),
        box._replace(top=obstacle.bottom + gap),
    )
    return [part for part in parts if part.right - part.left >= 2 <= part.bottom - part.top]
