"""A point assigns a value to every measure of N elements: [N * MEASURE_COUNT], in steps."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from ..domain.constraints import AREA_TOLERANCE
from ..domain.geometry import Array
from ..domain.layout import Layout
from ..lowering.primitives import END, SIZE, SPAN_COEFFICIENTS, START
from ..lowering.table import ConstraintTable, to_steps

AREA_EPSILON = AREA_TOLERANCE / 2
_START_WEIGHTS, _SIZE_WEIGHTS = np.array(SPAN_COEFFICIENTS).T


class SearchStatus(Enum):
    """The result of a search that returns no point."""

    INFEASIBLE = "no solution exists"
    UNKNOWN = "the search budget is exhausted"


SearchResult = Array | SearchStatus


def get_spans(point: Array) -> Array:
    """A view [N, axis, kind]."""
    return point.reshape(-1, 2, 4)


def get_edges(point: Array) -> Array:
    """A view [N, axis, start or end]."""
    return get_spans(point)[..., : END + 1]


def from_spans(starts: Array, sizes: Array) -> Array:
    return np.ravel(starts[..., None] * _START_WEIGHTS + sizes[..., None] * _SIZE_WEIGHTS)


def from_layout(layout: Layout) -> Array:
    boxes = [(e.x, e.y, e.width, e.height) for e in layout.elements]
    return from_boxes(boxes, layout.canvas.decimals)


def from_boxes(boxes: Sequence[Sequence[float]], decimals: int) -> Array:
    """`boxes` are x, y, width and height, in canvas units."""
    steps = to_steps(boxes, decimals).reshape(-1, 4)
    return from_spans(steps[:, :2], steps[:, 2:])


def to_boxes(point: Array) -> list[list[float]]:
    spans = get_spans(point).tolist()
    return [[x[START], y[START], max(x[SIZE], 0), max(y[SIZE], 0)] for x, y in spans]


def is_start_or_size(point: Array) -> Array:
    """A mask of the measures that a layout stores: x, y, width and height."""
    kinds = np.arange(len(point)) % 4
    return np.asarray((kinds == START) | (kinds == SIZE))


def is_integral(values: Array) -> Array:
    return np.asarray(abs(values - values.round()) <= 1e-6)


def find_violated_clauses(table: ConstraintTable, point: Array) -> list[int]:
    if not len(table.clauses):
        return []
    residuals = table.min_by_clause(table.options.get_residuals(point))
    return list(np.flatnonzero(residuals > table.epsilon).tolist())


def find_violated_areas(table: ConstraintTable, point: Array) -> list[int]:
    if not table.areas:
        return []
    sizes, max_ratios = table.area_arrays
    smaller, larger = point[sizes].clip(0).reshape(-1, 2, 2).prod(2).T
    return list(np.flatnonzero(smaller > (max_ratios + AREA_EPSILON) * larger).tolist())


def is_feasible(table: ConstraintTable, point: Array, check_grids: bool = True) -> bool:
    epsilon, spans = table.epsilon, get_spans(point)
    slacks = [spans[..., START], table.canvas_size - spans[..., END]]
    slacks += [spans[..., SIZE] - table.min_sizes, -table.rows.get_residuals(point)]
    if not np.concatenate(slacks, None).min(initial=0) >= -epsilon:
        return False
    if check_grids and table.multiples:
        on_grid = table.grid_sizes > 0
        edges, pitches = get_edges(point)[on_grid], table.grid_sizes[on_grid, None, None]
        if (abs(edges - (edges / pitches).round() * pitches) > epsilon).any():
            return False
    return not find_violated_clauses(table, point) and not find_violated_areas(table, point)
