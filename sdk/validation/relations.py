"""Checks of the constraints between two elements."""

from ..domain.constraints import AREA_TOLERANCE, AreaRelation, DirectionalRelation, Inside, Overlaps
from ..domain.geometry import get_interval
from ..domain.messages import format_number
from .context import Elements, Failures, ValidationContext, build_failure, check_constraint
from .geometry import compute_clearances, compute_overlap


@check_constraint.register
def _check_direction(
    relation: DirectionalRelation, pair: Elements, context: ValidationContext
) -> Failures:
    axis, direction = relation.axis, relation.direction
    first, second = pair if relation.a_first else pair[::-1]
    gap = get_interval(second, axis)[0] - get_interval(first, axis)[1]
    gap_error = max(relation.gap - gap, 0 if relation.max_gap is None else gap - relation.max_gap)
    facing_error = context.step - compute_overlap(first, second, 1 - axis) if relation.facing else 0
    reasons = []
    if gap_error > context.tolerance:
        qualifier = "" if gap >= 0 else "short of being "
        reasons.append(f"is {format_number(abs(gap))} {qualifier}{direction} it")
    if facing_error > context.tolerance:
        movement = "sideways" if axis else "up or down"
        reasons.append(f"would have to move {format_number(facing_error)} {movement} to face it")
    if reasons:
        yield build_failure(relation, pair, max(gap_error, facing_error), " and ".join(reasons))


@check_constraint.register
def _check_inside(relation: Inside, pair: Elements, context: ValidationContext) -> Failures:
    side, clearance = min(compute_clearances(*pair).items(), key=lambda item: item[1])
    if (amount := relation.padding - clearance) > context.tolerance:
        distance = format_number(abs(clearance))
        reason = f"is {distance} from" if clearance >= 0 else f"sticks out {distance} past"
        yield build_failure(relation, pair, amount, f"{reason} its {side} edge")


@check_constraint.register
def _check_overlaps(relation: Overlaps, pair: Elements, context: ValidationContext) -> Failures:
    overlap = min(compute_overlap(pair[0], pair[1], axis) for axis in (0, 1))
    if (amount := context.step - overlap) > context.tolerance:
        distance = format_number(-overlap)
        reason = f"is {distance} away from it" if overlap < 0 else "barely touches it"
        yield build_failure(relation, pair, amount, reason)


@check_constraint.register
def _check_area(relation: AreaRelation, pair: Elements, context: ValidationContext) -> Failures:
    a, b = pair[0].area, pair[1].area
    min_ratio, max_ratio = relation.min_ratio, relation.max_ratio
    amount = max(min_ratio * b - a if min_ratio else 0, a - max_ratio * b if max_ratio else 0)
    if amount > AREA_TOLERANCE * b:
        reason = f"has {format_number(round(100 * a / b, 2))}%" if b else "that has no area"
        yield build_failure(relation, pair, amount, reason)
