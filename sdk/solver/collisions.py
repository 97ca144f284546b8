"""Finding colliding boxes, and ranking the resolutions of a collision. See `edges` for indices."""

from collections.abc import Container, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from ..domain.geometry import Array
from ..lowering.primitives import Row, list_resolutions
from .edges import Edges, Pair, get_edge_index

_EPSILON = 1e-6  # steps


class Resolution(NamedTuple):
    """A separation or a nesting of two boxes."""

    rows: tuple[Row, ...]
    orders: tuple[tuple[int, int, int], ...]  # for each row: axis, i, j such that edge i <= edge j


def find_overlaps(by_axis: Sequence[Edges], min_length: float = _EPSILON) -> list[Pair]:
    """The sorted pairs of elements whose intersection exceeds `min_length` on both axes."""
    xs, ys = by_axis
    boxes = [
        (ys[i], ys[i + 1], xs[i], xs[i + 1], i // 2)
        for i in range(0, len(xs) - 2, 2)
        if ys[i + 1] - ys[i] > min_length < xs[i + 1] - xs[i]
    ]
    boxes.sort()
    pairs = []
    for index, (_, bottom, left, right, a) in enumerate(boxes, 1):
        for other_top, _, other_left, other_right, b in boxes[index:]:
            if bottom - other_top <= min_length:
                break
            if right - other_left > min_length < other_right - left:
                pairs.append((a, b) if a < b else (b, a))
    return sorted(pairs)


def find_colliding_pairs(
    by_axis: Sequence[Edges], may_nest: Array, may_overlap: Container[Pair]
) -> list[Pair]:
    """The pairs that overlap, except where nesting or overlap is allowed."""
    xs, ys = by_axis

    def is_nested(inner: int, outer: int) -> bool:
        i, j = 2 * inner, 2 * outer
        return (
            xs[j] - xs[i] < _EPSILON > xs[i + 1] - xs[j + 1]
            and ys[j] - ys[i] < _EPSILON > ys[i + 1] - ys[j + 1]
            and may_nest[inner, outer]
        )

    return [
        (a, b)
        for a, b in find_overlaps(by_axis)
        if not (is_nested(a, b) or is_nested(b, a) or (a, b) in may_overlap)
    ]


def rank_resolutions(
    by_axis: Sequence[Edges], a: int, b: int, a_may_nest: bool, b_may_nest: bool
) -> list[tuple[float, Resolution]]:
    """The resolutions of elements `a` and `b` with their total violations, the lowest first."""
    ranked = []
    for resolution in _build_resolutions(a, b, a_may_nest, b_may_nest):
        violation = 0.0
        for axis, i, j in resolution.orders:
            if (excess := by_axis[axis][i] - by_axis[axis][j]) > 0:
                violation += excess
        ranked.append((violation, resolution))
    return sorted(ranked, key=itemgetter(0))


@lru_cache(maxsize=1024)
def _build_resolutions(a: int, b: int, a_may_nest: bool, b_may_nest: bool) -> list[Resolution]:
    def to_order(row: Row) -> tuple[int, int, int]:
        (first, _), (second, _) = row.terms
        return first // 4 % 2, get_edge_index(first), get_edge_index(second)

    options = list_resolutions(a, b, a_may_nest, b_may_nest)
    return [Resolution(rows, tuple(map(to_order, rows))) for rows in options]
