"""Constraint primitives. An element is an index in the spec; lengths are in canvas units."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

START, END, SIZE, CENTER = range(4)
EDGE_COEFFICIENTS = ((1, 0), (0, 1), (-1, 1), (0.5, 0.5))  # by kind: of start and end
SPAN_COEFFICIENTS = tuple((a + b, b) for a, b in EDGE_COEFFICIENTS)  # of start and size
MEASURE_COUNT = 8  # variables per element: the four kinds on the x axis, then on the y axis


def get_measure(element: int, axis: int, kind: int) -> int:
    return MEASURE_COUNT * element + 4 * axis + kind


class Row(NamedTuple):
    """A linear inequality: the sum of coefficient * measure over `terms` is at most `bound`.

    No measure may occur twice, and a center may not occur with an edge of the same span.
    """

    terms: tuple[tuple[int, float], ...]
    bound: float


class Disjunction(NamedTuple):
    """A clause: at least one of `rows` (its options) holds. The solver supports any size; engines
    skip a clause that has a row with more terms than their tensors."""

    rows: tuple[Row, ...]


class AreaRatio(NamedTuple):
    """area(a) <= max_ratio * area(b)"""

    a: int
    b: int
    max_ratio: float


class GridMultiple(NamedTuple):
    """Each edge of the element is a multiple of `size`."""

    element: int
    size: float


class Disjoint(NamedTuple):
    """`elements` are pairwise `gap` apart. A redundant constraint, used for packing bounds."""

    elements: tuple[int, ...]
    gap: float


class Aspect(NamedTuple):
    """An element's exact width / height. Rows enforce it to within one step; this primitive lets
    the solver target the exact value."""

    element: int
    ratio: float


Primitive = Row | Disjunction | AreaRatio | GridMultiple | Disjoint | Aspect


def require_max(measure: int, bound: float) -> Row:
    return Row(((measure, 1),), bound)


def require_min(measure: int, bound: float) -> Row:
    return Row(((measure, -1),), -bound)


def require_value(measure: int, value: float) -> tuple[Row, Row]:
    return require_min(measure, value), require_max(measure, value)


def require_order(first: int, second: int, gap: float = 0) -> Row:
    """first + gap <= second"""
    return Row(((first, 1), (second, -1)), -gap)


def to_equality(row: Row) -> tuple[Row, Row]:
    """`row` and its reverse. The reverse of a difference constraint has the same form."""
    return row, Row(tuple((measure, -weight) for measure, weight in row.terms[::-1]), -row.bound)


def require_any_size(element: int, sizes: Iterable[tuple[float, float]]) -> list[Row | Disjunction]:
    """The element is at least as large as one of the (width, height) pairs in `sizes`.

    An option is a single row, so this is in conjunctive normal form: along the Pareto front of
    `sizes`, the box has either the next pair's width or this pair's height.
    """
    front: list[tuple[float, float]] = []
    for size in sorted(sizes):
        if not front or size[1] < front[-1][1]:
            front.append(size)
    width, height = get_measure(element, 0, SIZE), get_measure(element, 1, SIZE)
    clauses = [
        Disjunction((require_min(width, next_width), require_min(height, front_height)))
        for (_, front_height), (next_width, _) in pairwise(front)
    ]
    return [require_min(width, front[0][0]), require_min(height, front[-1][1]), *clauses]


def list_separations(a: int, b: int, gap: float) -> tuple[Row, ...]:
    """The four options of the non-overlap disjunction of `a` and `b`."""
    return tuple(
        require_order(get_measure(first, axis, END), get_measure(second, axis, START), gap)
        for axis in (1, 0)
        for first, second in ((a, b), (b, a))
    )


def list_resolutions(a: int, b: int, a_may_nest: bool, b_may_nest: bool) -> list[tuple[Row, ...]]:
    """The alternative row sets under which `a` and `b` do not collide: separated, or nested."""
    nestings = (((a, b), a_may_nest), ((b, a), b_may_nest))
    nested = [require_inside(*pair, 0) for pair, allowed in nestings if allowed]
    return [*zip(list_separations(a, b, 0)), *nested]


def require_inside(inner: int, outer: int, padding: float) -> tuple[Row, ...]:
    return tuple(
        require_order(get_measure(first, axis, kind), get_measure(second, axis, kind), padding)
        for axis in (0, 1)
        for first, second, kind in ((outer, inner, START), (inner, outer, END))
    )
