"""Metrics of a single layout. `corners` is [N, 4], as fractions of the canvas."""

import numpy as np
import shapely

from ..domain.geometry import Array
from .boxes import split_edges
from .overlap import compute_areas, compute_intersection_areas, find_visible_collisions


def _compute_min_distances(lines: Array) -> Array:
    """[N, L] -> [N] minimum distance from an element's line to the same line of another one."""
    if len(lines) < 2:
        return np.zeros(1)
    distances = abs(lines[:, None] - lines).min(-1)
    np.fill_diagonal(distances, np.inf)
    return np.asarray(distances.min(1))


def _get_alignment_lines(corners: Array) -> Array:
    """Left, top, right, bottom, and the horizontal and vertical center."""
    return np.hstack([corners, (corners[:, :2] + corners[:, 2:]) / 2])


def _compute_pairwise_intersections(corners: Array) -> Array:
    edges = split_edges(corners)
    return np.asarray(compute_intersection_areas(edges, edges) * (1 - np.eye(len(corners))))


def compute_alignment(corners: Array) -> float:
    distances = _compute_min_distances(_get_alignment_lines(corners))
    return float(-100 * np.log1p(-distances.clip(max=1 - 1e-9)).mean())


def compute_overlap(corners: Array) -> float:
    areas = compute_areas(split_edges(corners))[:, 0]
    fractions = _compute_pairwise_intersections(corners).sum(1) / areas.clip(1e-30)
    return float(fractions.sum() / max(1, len(corners)))


def count_collisions(corners: Array) -> int:
    return int(find_visible_collisions(split_edges(corners)).sum()) // 2


def compute_blt_iou(corners: Array) -> float:
    """The area that is covered more than once, divided by the area that is covered."""
    boxes = np.asarray(shapely.box(*corners.T))
    first, second = np.nonzero(np.triu(_compute_pairwise_intersections(corners)))
    if not len(first):
        return 0
    overlapped = shapely.union_all(shapely.intersection(boxes[first], boxes[second]))
    covered = shapely.union_all(boxes[compute_areas(split_edges(corners))[:, 0] > 0])
    return float(overlapped.area / covered.area)


def compute_blt_overlap(corners: Array) -> float:
    """The sum of the pairwise intersection areas, as a fraction of the canvas."""
    return float(_compute_pairwise_intersections(corners).sum() / 2)


def compute_blt_alignment(corners: Array) -> float:
    """The sum of each element's distance to the nearest left, right or center line."""
    return float(_compute_min_distances(_get_alignment_lines(corners)[:, ::2]).sum())
