"""Checks of the constraints that compare their targets with each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely

from ..domain.constraints import Align, Distribute, NoOverlap, ReadingOrder, SameSize
from ..domain.geometry import stack_corners
from ..domain.messages import format_number, quote_name
from .context import Elements, Failure, Failures, ValidationContext, build_failure, check_constraint

_QUERY_BATCH_SIZE = 64  # bounds memory use when all elements overlap


@check_constraint.register
def _check_gaps(constraint: NoOverlap, targets: Elements, context: ValidationContext) -> Failures:
    corners, min_gap = stack_corners(targets), constraint.gap
    indices = np.array([context.indices[element.id] for element in targets])
    tree = shapely.STRtree(np.asarray(shapely.box(*corners.T)))
    query_boxes = np.asarray(shapely.box(*(corners + min_gap * np.array([-1, -1, 1, 1])).T))
    for start in range(0, len(targets), _QUERY_BATCH_SIZE):
        first, second = tree.query(query_boxes[start : start + _QUERY_BATCH_SIZE])
        first = first + start
        a, b = corners[first], corners[second]
        gaps = np.maximum(a[:, :2] - b[:, 2:], b[:, :2] - a[:, 2:]).max(1)
        violated = (first < second) & (min_gap - gaps > context.tolerance)
        if violated.any():
            violated &= ~context.exempt_mask[indices[first], indices[second]]
        first, second, gaps = first[violated], second[violated], gaps[violated]
        for k in np.lexsort((second, first)):
            gap, pair = float(gaps[k]), [targets[first[k]], targets[second[k]]]
            distance = format_number(abs(gap))
            reason = f"are {distance} apart" if gap >= 0 else f"overlap by {distance}"
            yield build_failure(constraint, pair, min_gap - gap, reason)


def _find_outliers(
    values: Sequence[float], max_range: float, include_first: bool = False
) -> Iterator[tuple[int, int]]:
    """(outlier, inlier) indices for each value outside the largest cluster within `max_range`.

    The inlier is the one farthest from the outlier. `include_first` puts values[0] in the cluster.
    """
    if not values or max(values) - min(values) <= max_range:
        return
    order = sorted(range(len(values)), key=values.__getitem__)
    ranked = [values[index] for index in order]
    clusters = [(bisect_left(ranked, v), bisect_right(ranked, v + max_range) - 1) for v in values]
    if include_first:
        clusters = [(i, j) for i, j in clusters if ranked[i] <= values[0] <= ranked[j]]
    low, high = max(clusters, key=lambda cluster: cluster[1] - cluster[0])
    for index, value in enumerate(values):
        if not ranked[low] <= value <= ranked[high]:
            yield index, order[high if value < ranked[low] else low]


@check_constraint.register
def _check_align(constraint: Align, targets: Elements, context: ValidationContext) -> Failures:
    canvas = [context.canvas.box] * constraint.canvas
    edges = [getattr(box, constraint.edge) for box in (*canvas, *targets)]
    max_offset = context.step if constraint.edge.startswith("center") else 0
    for outlier, inlier in _find_outliers(edges, max_offset + context.tolerance, constraint.canvas):
        offset, element = abs(edges[outlier] - edges[inlier]), targets[outlier - len(canvas)]
        elements = [element] if constraint.canvas else [targets[inlier], element]
        reason = f"{quote_name(element.id)} is {format_number(offset)} off"
        yield build_failure(constraint, elements, offset - max_offset, reason)


@check_constraint.register
def _check_sizes(constraint: SameSize, targets: Elements, context: ValidationContext) -> Failures:
    worst: dict[int, Failure] = {}
    for dimension in constraint.dimensions:
        sizes = [getattr(element, dimension) for element in targets]
        for outlier, inlier in _find_outliers(sizes, context.tolerance):
            amount, pair = abs(sizes[outlier] - sizes[inlier]), [targets[inlier], targets[outlier]]
            if outlier not in worst or amount > worst[outlier].amount:
                values = f"{format_number(sizes[inlier])} and {format_number(sizes[outlier])}"
                reason = f"their {dimension}s are {values}"
                worst[outlier] = build_failure(constraint, pair, amount, reason)
    return (worst[outlier] for outlier in sorted(worst))


@check_constraint.register
def _check_spacing(spacing: Distribute, elements: Elements, context: ValidationContext) -> Failures:
    pairs, is_vertical = list(pairwise(elements)), spacing.axis == "vertical"
    gaps = [b.top - a.bottom if is_vertical else b.left - a.right for a, b in pairs]
    max_range = context.step + context.tolerance
    outliers = dict(_find_outliers(gaps, max_range)) if spacing.gap is None else {}
    for index, (pair, gap) in enumerate(zip(pairs, gaps, strict=True)):
        amount = -gap if spacing.gap is None else abs(gap - spacing.gap)
        reason = f"are {format_number(gap)} apart"
        if gap < 0:
            reason = f"the second starts {format_number(-gap)} before the first ends"
        if index in outliers:
            amount = max(amount, abs(gap - gaps[outliers[index]]) - context.step)
            reason += f" where another gap is {format_number(gaps[outliers[index]])}"
        if amount > context.tolerance:
            yield build_failure(spacing, pair, amount, reason)


@check_constraint.register
def _check_order(order: ReadingOrder, elements: Elements, context: ValidationContext) -> Failures:
    lefts, tops, rights, bottoms = stack_corners(elements).T
    # For each element, skip the prefix of elements that it is wholly below or wholly right of.
    starts = np.maximum.accumulate(bottoms).searchsorted(tops, "right")
    if order.columns:
        starts = np.maximum(starts, np.maximum.accumulate(rights).searchsorted(lefts, "right"))
    for index in np.flatnonzero(starts < np.arange(len(elements))).tolist():
        earlier, element = slice(starts[index], index), elements[index]
        right_of_errors = rights[earlier] - element.left
        if not order.columns:
            right_of_errors = np.maximum(right_of_errors, tops[earlier] - element.bottom)
        amounts = np.minimum(bottoms[earlier] - element.top, right_of_errors)
        for k in np.flatnonzero(amounts > context.tolerance):
            pair = elements[earlier.start + k], element
            first_id, second_id = (quote_name(e.id) for e in pair)
            reason = f"{second_id} is {format_number(amounts[k])} short of following {first_id}"
            yield build_failure(order, pair, amounts[k], reason)
