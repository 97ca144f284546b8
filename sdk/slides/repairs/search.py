"""A best-first search for the cheapest edit that removes one violation and harms nothing."""

import heapq
from collections.abc import Iterator
from itertools import count

from ...domain.layout import Layout
from ...solver.deadline import Deadline
from .assessment import Assessment, Assessor
from .moves import Edit, compute_crowding, list_moves
from .problem import RepairProblem, replace_elements
from .scaling import list_scalings

_MAX_ASSESSMENT_COUNT = 300  # a count rather than a time, so that results are reproducible
_CROWDING_COST = 0.3
_FRAGILITY_COST = 0.1  # of an edit that fails with the widest plausible text


def search_edit(problem: RepairProblem, assess: Assessor, deadline: Deadline) -> Layout | str:
    """The edited slide, or else the harm of the cheapest edit that removes the violation.

    An edit is a change of size, a move, or one of each.
    """
    order, slide = count(), problem.slide
    queue: list[tuple[float, int, Layout, Edit, bool]] = []

    def push_moves(state: Assessment, cost: float) -> None:
        if problem.violation.type != "image_distortion" and not problem.back_panel:
            for move in list_moves(problem, state):
                heapq.heappush(queue, (cost + move.cost, next(order), state.slide, move, False))

    for resize in _list_resizes(problem):
        heapq.heappush(queue, (resize.cost, next(order), slide, resize, True))
    if problem.violation.type != "min_font_size":
        push_moves(problem.start, 0)
    best, best_cost, first_harm = None, float("inf"), ""
    for _ in range(_MAX_ASSESSMENT_COUNT):
        if not queue or queue[0][0] >= best_cost:
            break
        deadline.raise_if_expired()
        cost, _, base, edit, is_resize = heapq.heappop(queue)
        state = assess(problem.finish_edit(replace_elements(base, edit.elements)), 0)
        if is_resize:
            push_moves(state, cost)
        if not problem.is_solved(state):
            continue
        if harm := problem.find_harm(state, edit.is_restored):
            first_harm = first_harm or harm
            continue
        cost += _CROWDING_COST * compute_crowding(problem, state, edit.is_restored)
        if cost < best_cost and state.inspection:
            cost += _FRAGILITY_COST * bool(assess(state.slide, 1).required_keys & problem.keys)
        if cost < best_cost:
            best, best_cost = state.slide, cost
    return best or first_harm


def _list_resizes(problem: RepairProblem) -> Iterator[Edit]:
    if inspection := problem.start.inspection:
        from .refitting import bring_forward, list_refits  # it imports lxml, which is optional

        if problem.back_panel:
            yield bring_forward(
                problem.slide[str(problem.parties[0].key)], str(problem.back_panel.key)
            )
            return
        yield from list_refits(problem, inspection)
    if problem.violation.type != "image_distortion":
        yield from list_scalings(problem)
