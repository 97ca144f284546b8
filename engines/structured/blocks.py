"""Blocks: structures of a fixed width, whose height can shrink and stretch like TeX's glue.

One block describes all the repeats of a slot, which gives them one structure. `restrict` measures
it again for some of them, such as those in one row of a grid.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from .tree import Node, Slot

LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0


class Placement(NamedTuple):
    node: Node
    x: int
    y: int
    width: int
    height: int
    align: float
    arrange: str | None = None
    extra_leading: float = 0  # in em, added to the line height


class Block:
    width: int
    height: int
    shrink = stretch = 0
    cost = 0.0
    fills_row = False  # whether it takes the height of its row
    is_uniform = True  # whether its repeats have one height
    arrange: str | None = None

    def add_cost(self, cost: float) -> "Block":
        """A copy, because the search shares blocks."""
        if not cost:
            return self
        block = object.__new__(type(self))
        block.__dict__ = self.__dict__ | {"cost": self.cost + cost}
        return block

    def restrict(self, roots: Slot) -> "Block":
        """The block for only the repeats within `roots`. Its cost is meaningless."""
        return self

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        """Appends the boxes of the repeat within `root`."""
        raise NotImplementedError


def find_range(slot: Slot, root: Node) -> range:
    if len(slot) == 1:
        return range(int(root.order <= slot[0].order < root.end))
    start, end = (bisect_left(slot, i, key=lambda node: node.order) for i in (root.order, root.end))
    return range(start, end)


def find_index(slot: Slot, root: Node) -> int:
    return 0 if len(slot) == 1 else find_range(slot, root).start


class Leaf(Block):
    """Elements of fixed `sizes`, aligned within the block's width."""

    def __init__(self, slot: Slot, width: int, sizes: Sequence[tuple[int, int]], cost: float = 0):
        self.slot, self.width, self.sizes, self.cost = slot, width, sizes, cost
        heights = {height for _, height in sizes}
        self.height, self.is_uniform = max(heights), len(heights) == 1

    def restrict(self, roots: Slot) -> Block:
        return self if self.is_uniform else Leaf(*self.select_repeats(roots))

    def select_repeats(self, roots: Slot) -> tuple[Slot, int, list[tuple[int, int]], float]:
        """The constructor's arguments for only the repeats within `roots`."""
        indices = [index for root in roots for index in find_range(self.slot, root)]
        slot, sizes = tuple(self.slot[i] for i in indices), [self.sizes[i] for i in indices]
        return slot, self.width, sizes, self.cost

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        index = find_index(self.slot, root)
        width, own_height = self.sizes[index]
        x += int((self.width - width) * align)
        y += (self.height - own_height) // 2 * (self.slot[index].role == "logo")
        out.append(Placement(self.slot[index], x, y, width, own_height, align))


class Media(Block):
    """Images, charts or tables, which fill the block as far as their aspect ranges allow."""

    def __init__(
        self,
        slot: Slot,
        width: int,
        heights: tuple[int, int, int],
        aspect_ranges: Sequence[tuple[float, float]],
        cost: float = 0,
    ) -> None:
        """`heights` are the minimum, the preferred and the maximum."""
        self.slot, self.width, self.aspect_ranges, self.cost = slot, width, aspect_ranges, cost
        self.height = heights[1]
        self.shrink, self.stretch = heights[1] - heights[0], heights[2] - heights[1]

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        index = find_index(self.slot, root)
        node, (min_aspect, max_aspect) = self.slot[index], self.aspect_ranges[index]
        own_height = node.limits.clamp_height(min(height, int(self.width / min_aspect)))
        width = node.limits.clamp_width(min(self.width, round(own_height * max_aspect)))
        x, y = x + int((self.width - width) * align), y + (height - own_height) // 2
        out.append(Placement(node, x, y, width, own_height, align))


class Stack(Block):
    """Blocks from top to bottom. A gap can shrink or stretch by a fraction of itself."""

    GAP_SHRINK = 0.25

    def __init__(
        self,
        blocks: Sequence[Block],
        gaps: Sequence[int],
        gap_stretch: float = 0,
        arrange: str | None = "column",
    ) -> None:
        self.blocks, self.gaps, self.gap_stretch, cost = blocks, gaps, gap_stretch, 0.0
        self.width, self.arrange = blocks[0].width, arrange
        height = total_gap = sum(gaps)
        shrink, stretch = int(total_gap * self.GAP_SHRINK), int(total_gap * gap_stretch)
        for block in blocks:
            height, cost = height + block.height, cost + block.cost
            shrink, stretch = shrink + block.shrink, stretch + block.stretch
            self.is_uniform = self.is_uniform and block.is_uniform
        self.height, self.shrink, self.stretch, self.cost = height, shrink, stretch, cost

    def restrict(self, roots: Slot) -> Block:
        if self.is_uniform:
            return self
        blocks = [block.restrict(roots) for block in self.blocks]
        return Stack(blocks, self.gaps, self.gap_stretch, self.arrange)

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        excess = height - self.height
        stretch = min(1, excess / self.stretch) if excess > 0 < self.stretch else 0
        shrink = min(1, -excess / self.shrink) if excess < 0 < self.shrink else 0
        gap_scale = 1 + stretch * self.gap_stretch - shrink * self.GAP_SHRINK
        for block, gap in zip(self.blocks, [*self.gaps, 0], strict=True):
            own_height = int(block.height + stretch * block.stretch - shrink * block.shrink + 1e-6)
            block.place(out, root, x, y, own_height, align)
            y += own_height + int(gap * gap_scale)


class Column(NamedTuple):
    block: Block
    x: int  # within its row
    align: float | None = LEFT  # None inherits the row's
    vertical_align: float = CENTER


class Row(Block):
    """Blocks side by side. `slack` is the unused width, which the row's alignment distributes."""

    def __init__(
        self, columns: Sequence[Column], width: int, arrange: str | None = "row", slack: int = 0
    ):
        self.columns, self.width, self.slack, cost = columns, width, slack, 0.0
        height = min_height = max_height = 0
        for column in columns:
            block = column.block
            height, cost = max(height, block.height), cost + block.cost
            min_height = max(min_height, block.height - block.shrink)
            max_height = max(max_height, block.height + block.stretch)
            self.is_uniform = self.is_uniform and block.is_uniform
        self.height, self.shrink, self.stretch = height, height - min_height, max_height - height
        self.cost, self.arrange = cost, arrange

    def restrict(self, roots: Slot) -> Block:
        if self.is_uniform:
            return self
        columns = [Column(column.block.restrict(roots), *column[1:]) for column in self.columns]
        return Row(columns, self.width, self.arrange, self.slack)

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        x += int(self.slack * align)
        for block, offset, own_align, vertical_align in self.columns:
            own_height = height if block.fills_row else min(height, block.height + block.stretch)
            top = y + int((height - own_height) * vertical_align)
            block.place(
                out, root, x + offset, top, own_height, align if own_align is None else own_align
            )


class Padding(NamedTuple):
    top: int = 0
    side: int = 0
    bottom: int = 0


class Frame(Block):
    """The containers of `slot`, if any, around a padded block."""

    def __init__(
        self,
        slot: Slot,
        inner: Block,
        padding: Padding,
        align: float | None = None,
        extra_stretch: int = 0,
        vertical_align: float = 0,
    ) -> None:
        self.slot, self.inner, self.padding, self.align = slot, inner, padding, align
        self.extra_stretch, self.vertical_align = extra_stretch, vertical_align
        self.width, self.cost = inner.width + 2 * padding.side, inner.cost
        self.height = height = inner.height + padding.top + padding.bottom
        self.shrink, self.stretch = inner.shrink, inner.stretch + extra_stretch
        self.is_uniform, self.arrange = inner.is_uniform, inner.arrange
        if slot:
            limits, self.fills_row = slot[0].limits, slot[0].is_visible
            min_height, max_height = height - self.shrink, height + self.stretch
            self.height = max(min_height, limits.clamp_height(height))
            self.shrink = self.height - max(min_height, limits.clamp_height(min_height))
            self.stretch = max(0, limits.clamp_height(max_height) - self.height)

    def restrict(self, roots: Slot) -> Block:
        if self.is_uniform:
            return self
        inner = self.inner.restrict(roots)
        return Frame(
            self.slot, inner, self.padding, self.align, self.extra_stretch, self.vertical_align
        )

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        inner, (top, side, bottom) = self.inner, self.padding
        align = align if self.align is None else self.align
        if self.slot:
            root = self.slot[find_index(self.slot, root)]
            for node in (root, *root.backgrounds):
                out.append(Placement(node, x, y, self.width, height, align, inner.arrange))
        available = height - top - bottom
        own_height = min(available, inner.height + inner.stretch)
        y += top + int((available - own_height) * self.vertical_align)
        inner.place(out, root, x + side, y, own_height, align)


class Cell(Block):
    """The repeats of `slot`, from a block that describes their siblings too."""

    def __init__(self, slot: Slot, inner: Block) -> None:
        self.slot, self.inner, self.fills_row = slot, inner, inner.fills_row
        self.width, self.height = inner.width, inner.height
        self.shrink, self.stretch, self.is_uniform = inner.shrink, inner.stretch, inner.is_uniform

    def restrict(self, roots: Slot) -> Block:
        return self if self.is_uniform else Cell(self.slot, self.inner.restrict(roots))

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        self.inner.place(out, self.slot[find_index(self.slot, root)], x, y, height, align)
