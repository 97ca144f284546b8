"""Reducing infeasible requirements to an irreducible infeasible subset (IIS), and reporting it."""

from collections.abc import Callable, Sequence

from ..domain.geometry import Canvas
from ..domain.messages import format_number, join_words, quote_name
from ..domain.report import Finding
from ..lowering.problem import BuiltInRequirement, Problem, Requirement
from .errors import InfeasibleError

_MAX_REASONS = 8


def find_iis(indices: Sequence[int], is_infeasible: Callable[[Sequence[int]], bool]) -> list[int]:
    """A subset of `indices` that is still infeasible, by QuickXplain (Junker 2004)."""

    def quickxplain(background: list[int], candidates: Sequence[int], has_grown: bool) -> list[int]:
        if has_grown and is_infeasible(background):
            return []
        if len(candidates) <= 1:
            return [*candidates]
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        second_iis = quickxplain([*background, *first], second, True)
        return quickxplain([*background, *second_iis], first, bool(second_iis)) + second_iis

    return quickxplain([], indices, True)


def create_infeasible_error(
    canvas: Canvas, conflict: list[Finding], minimal: bool
) -> InfeasibleError:
    reasons = [item.message + (f" [{item.name}]" if item.name else "") for item in conflict]
    if len(reasons) > _MAX_REASONS:
        reasons[_MAX_REASONS:] = [f"and {len(reasons) - _MAX_REASONS} more"]
    size = " wide" if canvas.is_open else f" by {format_number(canvas.height)}"
    prefix = f"no layout on a {format_number(canvas.width)}{size} canvas can"
    if not conflict:
        message = f"{prefix} hold a box of one step ({format_number(canvas.step)}) on each axis"
    else:
        subject = {1: "this", 2: "both of these"}.get(len(conflict), "all of these at once")
        message = f"{prefix} meet {subject}: {'; '.join(reasons)}"
    return InfeasibleError(message, conflict, minimal)


def to_finding(problem: Problem, requirement: Requirement) -> Finding:
    if isinstance(requirement, BuiltInRequirement):
        return requirement.finding
    elements = [problem.spec.elements[index] for index in requirement.elements]
    ids, constraint = tuple(element.id for element in elements), requirement.constraint
    if constraint is not None:
        message = constraint.describe(ids)
        return Finding(constraint.type, requirement.constraint_index, constraint, ids, message)
    pins = join_words(
        [f"{name} {format_number(value)}" for name, value in elements[0].pins.items()]
    )
    return Finding("pin", None, None, ids, f"{quote_name(ids[0])} is pinned to {pins}")
