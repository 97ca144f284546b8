"""Selecting a resolution (a separation or a nesting) for each pair of colliding boxes.

A resolution is a set of difference constraints on edges, and is skipped if it would shrink a box
too far. An LP arbitrates better between conflicting resolutions, but needs a round for each. So in
a crowded layout, accepted resolutions accumulate in a difference bound matrix and never conflict.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import END, SIZE, START, Row
from ..lowering.table import ConstraintTable
from .collisions import Resolution, rank_resolutions
from .difference_bounds import CYCLE_MARGIN, DifferenceBoundMatrix, select_edge_differences
from .edges import Pair, to_edges
from .points import get_edges, get_spans
from .propagation import get_ranges

_MIN_SIZE_FRACTION = 0.7  # of a box's width and height
_CROWDED_PAIR_COUNT = 16  # colliding pairs from which a layout is crowded


class OverlapResolver:
    def __init__(self, table: ConstraintTable, point: Array, may_nest: Array) -> None:
        """`point` must be feasible. A resolution's cost is its violation at `point`."""
        self.by_axis = to_edges(point, table.canvas_size)
        self.may_nest, self.epsilon = may_nest.tolist(), table.epsilon
        self.untried: dict[Pair, Iterator[tuple[float, Resolution]]] = {}
        self.is_crowded = False
        self.matrices = _build_edge_matrices(table, point)

    def select_resolutions(self, pairs: Sequence[Pair]) -> dict[Pair, tuple[Row, ...]]:
        """For each pair that has one, the rows of the cheapest untried feasible resolution."""
        self.is_crowded |= len(pairs) >= _CROWDED_PAIR_COUNT
        selected = {}
        for a, b in pairs:
            if (a, b) not in self.untried:
                may_nest = self.may_nest[a][b], self.may_nest[b][a]
                self.untried[a, b] = iter(rank_resolutions(self.by_axis, a, b, *may_nest))
            for _, resolution in self.untried[a, b]:
                if self._try_resolution(resolution):
                    selected[a, b] = resolution.rows
                    break
        return selected

    def _try_resolution(self, resolution: Resolution) -> bool:
        """Whether all rows of `resolution` are feasible. If crowded, also adds them."""
        matrices = list(self.matrices)
        for axis, i, j in resolution.orders:
            if (matrix := matrices[axis]).bounds[j, i] < -self.epsilon:
                return False
            if matrix.bounds[i, j] > 0:
                matrices[axis] = matrix.tighten(i, j, 0)
        if self.is_crowded:
            self.matrices = matrices
        return True


def _build_edge_matrices(table: ConstraintTable, point: Array) -> list[DifferenceBoundMatrix]:
    """A closed [2 N, 2 N] matrix for each axis. The node of an edge is 2 * element + kind."""
    lows, highs = get_ranges(table)
    minima, maxima = (get_edges(bound).swapaxes(0, 1).reshape(2, -1) for bound in (lows, highs))
    bounds, nodes = maxima[..., None] - minima[:, None], np.arange(2 * table.element_count)
    starts, ends = nodes[START::2], nodes[END::2]
    bounds[:, starts, ends] = -get_spans(np.maximum(lows, _MIN_SIZE_FRACTION * point))[..., SIZE].T
    bounds[:, ends, starts] = get_spans(highs)[..., SIZE].T
    bounds[:, nodes, nodes] = 0
    matrix = DifferenceBoundMatrix(bounds)
    mask, axes, elements, kinds = select_edge_differences(table.rows)
    matrix.add_bounds((axes, *(2 * elements + kinds)), table.rows.bounds[mask])
    matrix.close(margin=CYCLE_MARGIN * table.canvas_size.max())
    return [*map(DifferenceBoundMatrix, bounds)]
