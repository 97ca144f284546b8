"""Checks of the constraints that apply to each target independently."""

import math

import shapely

from ..domain.constraints import Anchor, AspectRatio, Grid, KeepOut, Margin, Size, Zone
from ..domain.geometry import get_interval
from ..domain.layout import Element
from ..domain.messages import format_number
from .context import Elements, Failures, ValidationContext, build_failure, check_constraint
from .geometry import compute_clearances

_SIDES = ("left", "right", "top", "bottom")


@check_constraint.register
def _check_margin(margin: Margin, targets: Elements, context: ValidationContext) -> Failures:
    insets = margin.side_insets
    for element in targets:
        clearances = compute_clearances(element, context.canvas.box)
        amount, side = max((inset - clearances[side], side) for side, inset in insets.items())
        if amount > context.tolerance:
            reason = f"reaches {format_number(amount)} into the {side} margin"
            yield build_failure(margin, [element], amount, reason)


@check_constraint.register
def _check_anchor(anchor: Anchor, targets: Elements, context: ValidationContext) -> Failures:
    distances = anchor.side_distances
    for element in targets:
        parent = context.layout[element.parent] if element.parent else context.canvas.box
        clearances = compute_clearances(element, parent)
        amount, side = max((abs(value - clearances[k]), k) for k, value in distances.items())
        if amount > context.tolerance:
            reason = f"is {format_number(clearances[side])} from the {side}"
            yield build_failure(anchor, [element], amount, reason)


@check_constraint.register
def _check_size(size: Size, targets: Elements, context: ValidationContext) -> Failures:
    for element in targets:
        amount = max(
            _compute_excess(element.width, size.min_width, size.max_width),
            _compute_excess(element.height, size.min_height, size.max_height),
        )
        if amount > context.tolerance:
            yield build_failure(size, [element], amount, _describe_size(element))


@check_constraint.register
def _check_ratio(aspect: AspectRatio, targets: Elements, context: ValidationContext) -> Failures:
    for element in targets:
        width, height, ratio = element.width, element.height, aspect.ratio
        amount = min(abs(width - height * ratio), abs(height - width / ratio)) - context.step
        if amount > context.tolerance:
            yield build_failure(aspect, [element], amount, _describe_size(element))


@check_constraint.register
def _check_zone(zone: Zone, targets: Elements, context: ValidationContext) -> Failures:
    lengths, thirds = (context.canvas.width / 3, context.canvas.height / 3), zone.third_indices
    ranges = {axis: (k * lengths[axis], (k + 1) * lengths[axis]) for axis, k in thirds.items()}
    for e in targets:
        amount = max(_compute_excess(sum(get_interval(e, k)) / 2, *ranges[k]) for k in ranges)
        if amount > context.tolerance:
            reason = f"its centre is {format_number(amount)} outside it"
            yield build_failure(zone, [e], amount, reason)


@check_constraint.register
def _check_grid(grid: Grid, targets: Elements, context: ValidationContext) -> Failures:
    for element in targets:
        amount, side = max((abs(math.remainder(getattr(element, s), grid.size)), s) for s in _SIDES)
        if amount > context.tolerance:
            reason = f"its {side} edge is {format_number(amount)} off it"
            yield build_failure(grid, [element], amount, reason)


@check_constraint.register
def _check_keep_out(keep_out: KeepOut, targets: Elements, context: ValidationContext) -> Failures:
    region, inset = shapely.Polygon(keep_out.polygon), context.tolerance
    shapely.prepare(region)
    for e in targets:
        if min(e.width, e.height) <= 2 * inset:
            continue
        interior = shapely.box(e.left + inset, e.top + inset, e.right - inset, e.bottom - inset)
        if region.intersects(interior) and not region.touches(interior):
            intersection = region.intersection(shapely.box(e.left, e.top, e.right, e.bottom))
            parts = [part.bounds for part in shapely.get_parts(intersection) if part.area > 0]
            depth = max(min(right - left, bottom - top) for left, top, right, bottom in parts)
            yield build_failure(keep_out, [e], depth, f"reaches {format_number(depth)} into it")


def _compute_excess(value: float, minimum: float | None, maximum: float | None) -> float:
    return max(0 if minimum is None else minimum - value, 0 if maximum is None else value - maximum)


def _describe_size(element: Element) -> str:
    return f"is {format_number(element.width)} wide and {format_number(element.height)} high"
