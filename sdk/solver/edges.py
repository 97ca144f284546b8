"""A point as two lists of edges, one for each axis.

For the few boxes of a layout, loops over lists are several times faster than array operations. The
index of an edge is 2 * element + kind. The canvas is element N, so its borders are the last two.
"""

from collections.abc import Sequence

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import END, MEASURE_COUNT, START

Edges = list[float]  # [2 N + 2] in steps
Pair = tuple[int, int]  # of elements or of edges


def to_edges(point: Array, canvas_size: Array) -> list[Edges]:
    values, count = point.tolist(), 2 * len(point) // MEASURE_COUNT
    by_axis = [[0.0] * (count + 1) + [length] for length in canvas_size.tolist()]
    for axis, edges in enumerate(by_axis):
        for kind in (START, END):
            edges[kind:count:2] = values[4 * axis + kind :: MEASURE_COUNT]
    return by_axis


def from_edges(by_axis: Sequence[Edges]) -> Array:
    values: list[float] = []
    for i in range(0, len(by_axis[0]) - 2, 2):
        for edges in by_axis:
            start, end = edges[i], edges[i + 1]
            values += start, end, end - start, (start + end) / 2
    return np.array(values)


def get_edge_index(measure: int) -> int:
    """The index on its axis of a `measure` that is a start or an end."""
    return measure // MEASURE_COUNT * 2 + measure % 4


def get_center_offset(edges: Edges, element: int) -> float:
    """The center of `element` minus the center of the canvas."""
    return (edges[2 * element] + edges[2 * element + 1] - edges[-1]) / 2
