"""What the arrangement of a container's children reads and writes."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import attrs

from .breakpoints import TOLERANCE, Breakpoint, Item, Properties

type Side = Literal["top", "end", "bottom", "start"]

SIDES: tuple[Side, ...] = ("top", "end", "bottom", "start")
_MAX_SHRINK_WIDTH = 17  # in em: a column that is this wide is always acceptable
_MAX_NESTED_WIDTH = 24  # in em
_MAX_PAGE_PADDING_EXCESS = 6  # in em, of the bottom padding over the top padding
MIN_CONTAINER_WIDTH = 160  # in pixels: a box of this width fits on any screen


class Sizing(NamedTuple):
    """How a node responds to the space that it is given."""

    min_width: float  # below this, its row wraps
    is_rigid: bool = False  # it keeps its width, as a button or an icon does
    has_slack: bool = False  # its content is less tall than its box, so it has to be stretched
    is_graphic: bool = False  # its height follows its width


def compute_min_width(width: float, content_width: float, em: float) -> float:
    """For a box of `width` that can shrink, and whose content needs `content_width`."""
    return min(width, max(content_width, min(width / 2, _MAX_SHRINK_WIDTH * em)))


def compute_row_width(widths: Sequence[float], spaces: Sequence[float], em: float) -> float:
    """The width below which an enclosing row wraps, before children of `widths` do so."""
    total = sum(widths) + sum(min(space, 1.5 * em) for space in spaces)
    return min(total, max(_MAX_NESTED_WIDTH * em, *widths))


@attrs.define(eq=False)
class Child:
    item: Item
    sizing: Sizing
    box: Properties
    is_bleeding: bool  # it touches the left or right edge of its card, band or page
    margin: dict[Side, str] = attrs.Factory(dict)


class Container(NamedTuple):
    """`children` are in document order."""

    item: Item
    children: Sequence[Child]
    box: Properties
    breakpoint: Breakpoint

    def format_inset(self, length: float) -> str:
        """A distance from the container's left or right edge."""
        viewport = self.breakpoint.viewport
        spans_page = self.item.width >= viewport.width - TOLERANCE
        return viewport.format_page_inset(length) if spans_page else viewport.format_inset(length)

    def compute_insets(self, items: Sequence[Item]) -> tuple[float, float]:
        """The horizontal padding around `items`. Free space on one side is not padding."""
        start = max(min(item.x for item in items) - self.item.x, 0)
        end = max(self.item.right - max(item.right for item in items), 0)
        return (start, end) if abs(start - end) <= self.breakpoint.em else (min(start, end),) * 2

    def set_padding(
        self, items: Sequence[Item], start: float, end: float, may_have_slack: bool = True
    ) -> bool:
        """Returns whether there is free space below `items`, which is not padding."""
        em, side_inset = self.breakpoint.em, max(items[-1].x - self.item.x, start)
        top = max(min(item.y for item in items) - self.item.y, 0)
        bottom = max(self.item.bottom - max(item.bottom for item in items), 0)
        inset = max(top, side_inset if side_inset <= 2 * em else round(em))
        is_page = self.item.node.name == "page"
        max_excess = _MAX_PAGE_PADDING_EXCESS * em if is_page else 2 * TOLERANCE
        has_slack = may_have_slack and bottom > inset + max_excess
        spacing = self.breakpoint.viewport.format_spacing
        padding = self.breakpoint.format_sides(
            spacing(top),
            self.format_inset(end),
            spacing(inset if has_slack else bottom),
            self.format_inset(start),
        )
        if padding != "0":
            self.box["padding"] = padding
        return has_slack

    def set_order(self, children: Sequence[Child]) -> None:
        """`children` are in visual order."""
        others = [child for child in self.children if child is not children[0]]
        if all(a is b for a, b in zip(others, children[1:], strict=True)):
            if children[0] is not self.children[0]:
                children[0].box["order"] = "-1"
            return
        for index, child in enumerate(children[1:], 1):
            child.box["order"] = str(index)

    def set_width(self, child: Child, max_width: str = "100%") -> None:
        """Rigid text gets a minimum width, so that a longer label widens its box."""
        viewport = self.breakpoint.viewport
        width = viewport.format_length(child.item.width)
        has_text = any(node.element and node.element.text for node in child.item.node.iter_nodes())
        if not (child.sizing.is_rigid and has_text and viewport.is_fluid):
            child.box["width"] = width
        elif child.item.width <= MIN_CONTAINER_WIDTH:
            child.box["min-width"] = width
        else:
            child.box["min-width"] = f"min({width}, {max_width})"
        if max_width != "100%":
            child.box["max-width"] = f"calc({max_width})"

    def set_min_height(self, child: Child) -> None:
        """For a child with slack that nothing stretches."""
        if child.sizing.has_slack:
            child.box["min-height"] = format_min_height(child.item.height, self.breakpoint)


def format_min_height(height: float, breakpoint_: Breakpoint) -> str:
    viewport = breakpoint_.viewport
    return viewport.format_shrinking(height, height if viewport.start else 0)


def choose_alignment(before: float, after: float) -> str | None:
    """The alignment of a box with this free space on its two sides. None if there is none."""
    if before <= TOLERANCE:
        return "stretch" if after <= TOLERANCE else "start"
    if after <= TOLERANCE:
        return "end"
    return "center" if abs(before - after) <= 2 * TOLERANCE else None


def find_common_alignment(alignments: Iterable[str | None]) -> str:
    """The most frequent one that does not stretch, or else "start"."""
    return statistics.mode([a for a in alignments if a and a != "stretch"] or ["start"])
