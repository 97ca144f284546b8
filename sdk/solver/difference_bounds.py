"""Difference constraints (x - y <= bound), closed under shortest paths.

Ranges alone cannot prove, for example, that two left-aligned boxes are never side by side.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import CENTER, END, MEASURE_COUNT, SIZE, START
from ..lowering.table import ConstraintTable, LinearRows
from .propagation import Ranges, get_ranges

CYCLE_MARGIN = 1e-13  # of the canvas; added to bounds so that float error forms no negative cycle


def close_paths(
    bounds: Any, vias: Iterable[int] | None = None, minimum: Callable[..., Any] = np.minimum
) -> None:
    """Floyd-Warshall on [..., V, V], in place, through the nodes `vias` (by default all).
    For a tensor, pass `minimum=torch.minimum`."""
    columns, rows = ([*bounds[None].swapaxes(0, axis)] for axis in (-1, -2))
    for via in range(len(rows)) if vias is None else vias:
        minimum(bounds, columns[via] + rows[via], out=bounds)


class DifferenceBoundMatrix(NamedTuple):
    bounds: Array  # [..., V, V] node i - node j <= bounds[..., i, j]

    @classmethod
    def from_shape(cls, *shape: int, infinity: float = np.inf) -> Self:
        """An unconstrained matrix. `shape` is [..., V]."""
        bounds, nodes = np.full((*shape, shape[-1]), infinity), np.arange(shape[-1])
        bounds[..., nodes, nodes] = 0
        return cls(bounds)

    def add_bounds(self, indices: tuple[Any, ...], bounds: Any) -> None:
        """`indices` may repeat. The matrix must be closed afterwards."""
        np.minimum.at(self.bounds, indices, bounds)

    def close(self, vias: Iterable[int] | None = None, margin: float = 0) -> None:
        np.add(self.bounds, margin, out=self.bounds)
        close_paths(self.bounds, vias)

    def tighten(self, i: int, j: int, bound: float) -> "DifferenceBoundMatrix":
        """A closed copy of a closed [V, V] matrix, with node i - node j <= `bound`, in O(V^2)."""
        via_bound = self.bounds[:, i, None] + bound + self.bounds[j]
        return DifferenceBoundMatrix(np.minimum(self.bounds, via_bound, out=via_bound))


def select_edge_differences(rows: LinearRows) -> tuple[Array, Array, Array, Array]:
    """The [R] mask of the D rows that bound one edge minus another, their [D] axes, and the [2, D]
    elements and kinds (START or END) of the two edges."""
    mask = rows.is_difference & (rows.measures[:, :2] % 4 <= END).all(1)
    measures = rows.measures[mask, :2].T
    return mask, measures[0] // 4 % 2, measures // MEASURE_COUNT, measures % 4


class PairwiseBounds:
    """Bounds on the difference of any two coordinates on one axis, from a table's rows."""

    def __init__(self, table: ConstraintTable, ranges: Ranges) -> None:
        self.ranges, self.epsilon = ranges, table.epsilon
        rows = table.rows.take(table.rows.is_difference)
        linked = np.unique(rows.measures[:, :2] // 4)  # only these spans can have shorter paths
        self.nodes = nodes = np.full(len(ranges.lows), -1)
        self.matrices = []
        for axis in (0, 1):
            spans = 4 * linked[linked % 2 == axis]
            coordinates = (spans[:, None] + [START, END, CENTER]).ravel()
            nodes[coordinates] = np.arange(len(coordinates))
            matrix = DifferenceBoundMatrix.from_shape(len(coordinates) + 1)
            matrix.bounds[-1, -1] = np.inf  # node -1 represents all unlinked coordinates
            for kinds in ((START, CENTER), (CENTER, END)):
                first, second = (nodes[spans + kind] for kind in kinds)
                matrix.bounds[first, second] = -ranges.lows[spans + SIZE] / 2
                matrix.bounds[second, first] = ranges.highs[spans + SIZE] / 2
            axis_rows = rows.take(rows.measures[:, 0] // 4 % 2 == axis)
            matrix.add_bounds(tuple(nodes[axis_rows.measures[:, :2]].T), axis_rows.bounds)
            vias = range(len(coordinates) if table.closes_paths else 0)
            matrix.close(vias, CYCLE_MARGIN * table.canvas_size[axis])
            self.matrices.append(matrix)

    def get_upper_bounds(self, first: Array, second: Array, axis: int) -> Array:
        """Upper bounds on measure `first` minus measure `second`."""
        by_paths = self.matrices[axis].bounds[self.nodes[first], self.nodes[second]]
        return np.asarray(np.minimum(by_paths, self.ranges.highs[first] - self.ranges.lows[second]))

    def find_infeasible_rows(self, rows: LinearRows) -> Array:
        """[R] whether the bounds prove each row infeasible."""
        infeasible = self.ranges.get_min_residuals(rows) > self.epsilon
        is_difference = rows.is_difference
        for axis in (0, 1) if is_difference.any() else ():
            mask = is_difference & (rows.measures[:, 0] // 4 % 2 == axis)
            first, second = rows.measures[mask, :2].T
            lower_bounds = -self.get_upper_bounds(second, first, axis)
            infeasible[mask] |= lower_bounds > rows.bounds[mask] + self.epsilon
        return infeasible


_cache = WeakKeyDictionary[ConstraintTable, PairwiseBounds]()


def get_pairwise_bounds(table: ConstraintTable) -> PairwiseBounds:
    """Uses the propagated ranges of `table`. The result is cached for each table."""
    if table not in _cache:
        _cache[table] = PairwiseBounds(table, get_ranges(table))
    return _cache[table]
