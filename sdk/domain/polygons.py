"""Annotation polygons. A polygon is a flat list of coordinates: x, y, x, y, ..."""

from collections.abc import Sequence

import numpy as np

from .geometry import Canvas, to_int_if_integral

Polygon = list[float]


def create_rectangle(bbox: Sequence[float]) -> Polygon:
    left, top, width, height = bbox
    return [left, top, left + width, top, left + width, top + height, left, top + height]


def compute_bbox(coordinates: Sequence[float]) -> list[float]:
    xs, ys = coordinates[::2], coordinates[1::2]
    left, top = min(xs), min(ys)
    return [left, top, round(max(xs) - left, 12), round(max(ys) - top, 12)]


def compute_area(polygons: Sequence[Polygon]) -> float:
    total = 0.0
    for polygon in polygons:
        vertices = list(zip(polygon[::2], polygon[1::2], strict=True))
        edges = zip(vertices, vertices[1:] + vertices[:1], strict=True)
        total += abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) / 2
    return total


def compute_scales(old_bbox: Sequence[float], new_bbox: Sequence[float]) -> list[float]:
    """The x and y scale factors. A side of length 0 has a scale of 1."""
    return [new / old if old else 1 for old, new in zip(old_bbox[2:], new_bbox[2:], strict=True)]


def transform_polygon(
    polygon: Sequence[float], old_bbox: Sequence[float], new_bbox: Sequence[float]
) -> Polygon:
    """Applies the translation and scaling that take `old_bbox` to `new_bbox`."""
    scales = compute_scales(old_bbox, new_bbox)
    values = (
        round(new_bbox[index % 2] + (value - old_bbox[index % 2]) * scales[index % 2], 10)
        for index, value in enumerate(polygon)
    )
    return [to_int_if_integral(value) for value in values]


def clamp_vertices(polygon: Polygon, canvas: Canvas) -> Polygon:
    """Unlike `clip_polygon`, this keeps the vertex count."""
    sides = canvas.width, canvas.height
    return [min(max(value, 0), sides[index % 2]) for index, value in enumerate(polygon)]


def clip_polygon(polygon: Polygon, canvas: Canvas) -> Polygon:
    """The part within the canvas (Sutherland-Hodgman), or an empty list."""
    xs, ys = polygon[::2], polygon[1::2]
    if min(polygon) >= 0 and max(xs) <= canvas.width and max(ys) <= canvas.height:
        return polygon
    vertices = [[x, y] for x, y in zip(xs, ys, strict=True)]
    for axis, bound, sign in ((0, 0, -1), (1, 0, -1), (0, canvas.width, 1), (1, canvas.height, 1)):
        clipped = []
        for start, end in zip(vertices, vertices[1:] + vertices[:1], strict=True):
            start_excess, end_excess = sign * (start[axis] - bound), sign * (end[axis] - bound)
            if start_excess <= 0:
                clipped.append(start)
            if start_excess * end_excess < 0:
                ratio = start_excess / (start_excess - end_excess)
                crossing = [round(a + ratio * (b - a), 12) for a, b in zip(start, end, strict=True)]
                crossing[axis] = bound
                clipped.append(crossing)
        vertices = clipped
    return [value for vertex in vertices for value in vertex] if len(vertices) >= 3 else []


def join_polygons(polygons: Sequence[Polygon]) -> Polygon:
    """One outline for all, with a zero-width bridge to each from the nearest vertex."""
    if len(polygons) == 1:
        return polygons[0]
    from scipy.spatial import KDTree

    outline, *rings = (np.array(polygon, float).reshape(-1, 2) for polygon in polygons)
    for ring in rings:
        distances, nearest = KDTree(ring).query(outline)
        index = int(np.argmin(distances))
        rotated = np.roll(ring, -np.asarray(nearest)[index], axis=0)
        outline = np.concatenate([outline[: index + 1], rotated, rotated[:1], outline[index:]])
    return list(outline.ravel().tolist())
