"""The blocks of a reflowed layout. Each has a fixed width, and can be given more height."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...domain.geometry import BoxLike
from .stretching import Rectangle
from .structure import Node

_KEPT_EXCESS = 0.15  # of a wide gap, when height is scarce


class PlacedNode(NamedTuple):
    node: Node
    box: Rectangle
    includes_children: bool  # whether they follow `box`, instead of having blocks of their own


class Block:
    """A node that is not rearranged. If `is_elastic`, it takes spare height."""

    def __init__(self, node: Node | None, width: float, height: float, is_elastic: bool = False):
        self.node, self.width, self.height, self.is_elastic = node, width, height, is_elastic

    def place(self, x: float, y: float, height: float) -> Iterator[PlacedNode]:
        assert self.node is not None
        yield PlacedNode(self.node, Rectangle(x, y, self.width, height), True)


class Cell(NamedTuple):
    block: Block
    x: float
    align: float = 0  # vertically, in a line
    fills_line: bool = False


class Line(Block):
    def __init__(self, width: float, cells: Sequence[Cell]) -> None:
        is_elastic = any(cell.block.is_elastic for cell in cells)
        super().__init__(None, width, max(cell.block.height for cell in cells), is_elastic)
        self.cells = cells

    def place(self, x: float, y: float, height: float) -> Iterator[PlacedNode]:
        for block, offset, align, fills_line in self.cells:
            own_height = height if fills_line else block.height
            yield from block.place(x + offset, y + align * (height - own_height), own_height)


class Spring(NamedTuple):
    """A gap, which takes spare height in proportion to `weight`."""

    length: float
    weight: float

    @classmethod
    def from_gap(cls, gap: float, max_gap: float) -> "Spring":
        excess = max(gap - max_gap, 0)
        return cls(max(gap, 0) - (1 - _KEPT_EXCESS) * excess, excess)


class Stack(Block):
    """`cells` from top to bottom, with a spring before, between and after them."""

    def __init__(
        self,
        node: Node | None,
        width: float,
        cells: Sequence[Cell],
        springs: Sequence[Spring],
        max_gap: float,
    ) -> None:
        height = sum(cell.block.height for cell in cells) + sum(s.length for s in springs)
        self.cells, self.springs = cells, springs
        self.weights = [cell.block.height * cell.block.is_elastic for cell in cells]
        self.total_weight = sum(self.weights) + sum(spring.weight for spring in springs)
        super().__init__(node, width, height, self.total_weight > 3 * max_gap)

    def place(self, x: float, y: float, height: float) -> Iterator[PlacedNode]:
        if self.node:
            yield PlacedNode(self.node, Rectangle(x, y, self.width, height), False)
        spare = (height - self.height) / (self.total_weight or math.inf)
        for cell, spring, weight in zip(self.cells, self.springs, self.weights, strict=False):
            y += spring.length + spare * spring.weight
            own_height = cell.block.height + spare * weight
            yield from cell.block.place(x + cell.x, y, own_height)
            y += own_height


def fit_interval(
    box: BoxLike, frame: BoxLike, width: float, max_margin: float, max_width: float = math.inf
) -> tuple[float, float]:
    """The offset and the width of `box`, when the width of `frame` becomes `width`.

    Margins up to `max_margin` are kept. Wider ones shrink before the box does.
    """
    margins = max(box.left - frame.left, 0), max(frame.right - box.right, 0)
    left, right = (min(margin, max_margin, width / 4) for margin in margins)
    available, previous = width - left - right, frame.width - left - right
    own_width = min(available, max_width, box.width * max(1, available / (previous or math.inf)))
    excess = sum(margins) - left - right
    fraction = (margins[0] - left) / excess if excess > 1e-3 * frame.width else 0.5
    return left + fraction * (available - own_width), own_width
