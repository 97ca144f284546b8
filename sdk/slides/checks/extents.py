"""Axis-aligned extents. Unlike `Box`, they are not validated, since checks create thousands."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ...domain.geometry import Array, Box, BoxLike
from ...domain.limits import MAX_MAGNITUDE


class Extent(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_box(cls, box: BoxLike) -> "Extent":
        return cls(box.left, box.top, box.right, box.bottom)

    @classmethod
    def from_points(cls, points: Iterable[complex]) -> "Extent":
        xs, ys = zip(*((float(p.real), float(p.imag)) for p in points), strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def enclose(cls, extents: Iterable["Extent"]) -> "Extent":
        lefts, tops, rights, bottoms = zip(*extents, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def center(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    def expand(self, margin: float) -> "Extent":
        left, top, right, bottom = self
        return Extent(left - margin, top - margin, right + margin, bottom + margin)

    def translate(self, dx: float, dy: float) -> "Extent":
        return Extent(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def intersect(self, other: "Extent") -> "Extent":
        """Its width or height is negative if the two are apart."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Extent(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def compute_excess(self, inner: "Extent") -> float:
        """How far `inner` extends beyond this extent. It is negative if `inner` is within it."""
        x_excess = max(self.left - inner.left, inner.right - self.right)
        return max(x_excess, self.top - inner.top, inner.bottom - self.bottom)

    def contains_points(self, points: Array) -> Array:
        """`points` are complex, and the result has their shape."""
        xs, ys = points.real, points.imag
        return (xs >= self.left) & (xs <= self.right) & (ys >= self.top) & (ys <= self.bottom)

    def to_box(self) -> Box:
        limit = MAX_MAGNITUDE / 2
        left, top, right, bottom = (round(min(max(edge, -limit), limit), 2) for edge in self)
        return Box(left, top, round(max(right - left, 0), 2), round(max(bottom - top, 0), 2))


def find_touching_pairs(extents: Sequence[Extent]) -> list[tuple[int, int]]:
    """The indexes of each pair that touches or overlaps, with the smaller first, in order."""
    if len(extents) < 2:
        return []
    boxes = shapely.box(*np.array(extents).T)
    pairs = shapely.STRtree(boxes).query(boxes)
    return sorted(zip(*pairs[:, pairs[0] < pairs[1]].tolist(), strict=True))
