"""Linear constraints that keep a box outside a polygon."""

import math
from collections.abc import Iterator, Sequence

import shapely

from .primitives import END, START, Row, get_measure, require_max, require_min

Points = Sequence[Sequence[float]]


def decompose_convex(polygon: Points) -> list[list[tuple[float, float]]]:
    """A convex decomposition of `polygon`. Each piece has a positive signed area."""
    shape = shapely.Polygon(polygon)
    pieces = [shape]
    if not shape.equals(shape.convex_hull):
        pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(shape)).tolist()
    return [
        [(x, y) for x, y in shapely.orient_polygons(piece).exterior.coords[:-1]]
        for piece in pieces
        if piece.area > 0
    ]


def list_separating_rows(element: int, piece: Points) -> Iterator[Row]:
    """Separating axis theorem: a box avoids a convex `piece` iff one of these rows holds."""
    for axis, values in enumerate(zip(*piece, strict=True)):
        yield require_max(get_measure(element, axis, END), min(values))
        yield require_min(get_measure(element, axis, START), max(values))
    for (x0, y0), (x1, y1) in zip(piece, [*piece[1:], piece[0]], strict=True):
        if x0 != x1 and y0 != y1:
            length = math.hypot(x1 - x0, y1 - y0)
            x, y = (y0 - y1) / length, (x1 - x0) / length  # the inward normal
            corner_x = get_measure(element, 0, END if x > 0 else START)
            corner_y = get_measure(element, 1, END if y > 0 else START)
            yield Row(((corner_x, x), (corner_y, y)), x * x0 + y * y0)
