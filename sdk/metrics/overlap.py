"""Pairwise overlap of boxes: intersection, IoU, coverage and collisions.

The functions use only operations that NumPy arrays and torch tensors have in common, so the
metrics, the solver and the engines share one definition. `edges` is four arrays of shape
[..., N, 1]: left, right, top and bottom. Pairwise results are [..., N, M].
"""

from collections.abc import Sequence
from typing import Any

type ArrayOrTensor = Any
type EdgeColumns = Sequence[ArrayOrTensor]

# Fractions of a box's area that lie in another box.
TOUCHING_COVERAGE, NESTED_COVERAGE = 0.1, 0.9
_MIN_AREA = 1e-12


def compute_areas(edges: EdgeColumns) -> ArrayOrTensor:
    left, right, top, bottom = edges
    return (right - left) * (bottom - top)


def compute_intersection_lengths(edges: EdgeColumns, others: EdgeColumns) -> list[ArrayOrTensor]:
    """The horizontal and the vertical length. A gap is a negative length."""
    return [
        edges[k + 1].clip(max=others[k + 1].mT) - edges[k].clip(min=others[k].mT) for k in (0, 2)
    ]


def compute_intersection_areas(edges: EdgeColumns, others: EdgeColumns) -> ArrayOrTensor:
    width, height = compute_intersection_lengths(edges, others)
    return width.clip(min=0) * height.clip(min=0)


def compute_ious(edges: EdgeColumns, others: EdgeColumns) -> ArrayOrTensor:
    """Intersection over union, which is 0 for two boxes with no area."""
    intersection = compute_intersection_areas(edges, others)
    union = compute_areas(edges) + compute_areas(others).mT - intersection
    return intersection / union.clip(min=_MIN_AREA)


def compute_coverage(edges: EdgeColumns) -> ArrayOrTensor:
    """The fraction of the row's area that lies in the column's box."""
    return compute_intersection_areas(edges, edges) / compute_areas(edges).clip(min=_MIN_AREA)


def find_collisions(overlapping: ArrayOrTensor, nested: ArrayOrTensor) -> ArrayOrTensor:
    """Two boxes collide if they overlap and neither is nested in the other. All are masks."""
    return (overlapping | overlapping.mT) & ~(nested | nested.mT)


def find_visible_collisions(edges: EdgeColumns, may_nest: ArrayOrTensor = True) -> ArrayOrTensor:
    """Collisions with a tolerance: see `TOUCHING_COVERAGE` and `NESTED_COVERAGE`."""
    coverage = compute_coverage(edges)
    return find_collisions(coverage > TOUCHING_COVERAGE, (coverage >= NESTED_COVERAGE) & may_nest)
