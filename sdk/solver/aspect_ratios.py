"""Snapping sizes from the boundary of an aspect ratio's tolerance to the exact ratio.

The rows of an aspect ratio allow an error of one step, so that integer sizes exist, and an LP stops
at the nearer bound: 100 x 49 for a ratio of 2. Each round pins every inexact box to its best
untried size, and solves again with the layout's alignments and separations preserved.
"""

from typing import NamedTuple

import attrs
import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import SIZE, get_measure, require_value
from ..lowering.table import ConstraintTable, LinearRows
from .deadline import Deadline
from .descent import Descent
from .objective import Objective
from .points import get_spans, is_integral
from .propagation import get_ranges
from .rounding import get_grid_pitches, round_point

_MAX_ROUNDS = 4
_EPSILON = 1e-6  # steps
# Penalties per step, in ascending order: optional pins, alignments, other pins, and overlaps.
_OPTIONAL_PIN_PENALTY, _PIN_PENALTY = 30.0, 1e3
_AESTHETICS_SCALE, _OVERLAP_PENALTY = 10.0, 500.0  # the scale also applies to this penalty


class _Pin(NamedTuple):
    element: int
    size: tuple[float, float]  # width and height, in steps
    penalty: float


def snap_aspect_ratios(
    table: ConstraintTable,
    objective: Objective,
    point: Array,
    deadline: Deadline,
    anchored: Array | None = None,
) -> Array:
    """Makes the aspect ratios of a rounded feasible `point` as exact as the step allows.

    `anchored` [N, 2] marks the widths and heights that change only if the other side cannot.
    """
    ratios = dict(aspect for _, aspect in reversed(table.aspects))  # the first constraint applies
    if not (ratios and _sum_errors(ratios, point)):
        return point
    # A size at a bound of its range fills a gap or meets a constraint, so it is anchored.
    limits = np.array([get_spans(bounds)[..., SIZE] for bounds in get_ranges(table)])
    is_at_limit = (abs(limits - get_spans(point)[..., SIZE]) <= table.epsilon).any(0)
    anchored = is_at_limit if anchored is None else anchored | is_at_limit
    tried: set[_Pin] = set()
    for _ in range(_MAX_ROUNDS):
        sizes, pins = get_spans(point)[..., SIZE], []
        for element, ratio in ratios.items():
            candidates = _list_pins(table, element, ratio, sizes[element], anchored[element])
            pins += [pin for pin in candidates if pin not in tried][:1]
        if not (changes := [pin for pin in pins if (sizes[pin.element] != pin.size).any()]):
            break
        tried.update(changes)
        result = _solve_with_pins(table, objective, point, pins, deadline)
        if result is not None and _sum_errors(ratios, result) < _sum_errors(ratios, point):
            point = result
    return point


def _compute_error(ratio: float, width: float, height: float) -> float:
    """The distance of the shorter side from its exact value."""
    error = abs(width - ratio * height) / max(ratio, 1)
    return error if error > _EPSILON else 0


def _sum_errors(ratios: dict[int, float], point: Array) -> float:
    sizes = get_spans(point)[..., SIZE].tolist()
    return sum(_compute_error(ratio, *sizes[element]) for element, ratio in ratios.items())


def _list_pins(
    table: ConstraintTable, element: int, ratio: float, size: Array, anchored: Array
) -> list[_Pin]:
    """The sizes that keep one side and derive the other from it, best first. The last may be the
    current size, where that is already the nearest to exact."""
    lows, highs = (get_spans(bounds)[element, :, SIZE] for bounds in get_ranges(table))
    grid_pitch, long_axis = get_grid_pitches(table)[element], int(ratio < 1)
    options = []
    for axis, exact in enumerate((size[1] * ratio, size[0] / ratio)):
        pitch = grid_pitch or float(is_integral(size[axis]))  # 0 for a fractional size
        value = round(exact / pitch) * pitch if pitch else exact
        if abs(size[axis] - exact) <= abs(value - exact) + _EPSILON:
            value = size[axis]
        if lows[axis] - table.epsilon <= value <= highs[axis] + table.epsilon:
            new_size = (size[0], value) if axis else (value, size[1])
            is_inexact = _compute_error(ratio, *new_size) > 0
            options.append(((anchored[axis], is_inexact, axis == long_axis), new_size))
    options.sort()
    pins = []
    for (_, _, is_long_side), new_size in options:
        # Changing the longer side may break alignments, so it is optional if there is a fallback.
        is_optional = is_long_side and new_size != options[-1][1]
        pins.append(_Pin(element, new_size, _OPTIONAL_PIN_PENALTY if is_optional else _PIN_PENALTY))
    return pins


def _solve_with_pins(
    table: ConstraintTable, objective: Objective, point: Array, pins: list[_Pin], deadline: Deadline
) -> Array | None:
    """None if the rounded result is infeasible or has new collisions."""
    descent = Descent(table, attrs.evolve(objective, target=point, aesthetics=None), deadline)
    values = [(get_measure(p.element, axis, SIZE), p.size[axis]) for p in pins for axis in (0, 1)]
    rows = [row for measure, value in values for row in require_value(measure, value)]
    descent.program.add_rows(LinearRows.from_rows(rows), np.repeat([p.penalty for p in pins], 4))
    if aesthetics := objective.aesthetics:
        sizes = get_spans(point)[[pin.element for pin in pins], :, SIZE]
        radius = 2 * abs(sizes - [pin.size for pin in pins]).sum()
        soft_rows, penalties = aesthetics.build_preserving_rows(point, radius, _OVERLAP_PENALTY)
        descent.program.add_rows(soft_rows, _AESTHETICS_SCALE * penalties)
    if (result := descent.find_point(point)) is not None:
        result = round_point(descent, result)
    if result is None or not aesthetics:
        return result
    before, after = (set(aesthetics.find_colliding_pairs(p)) for p in (point, result))
    return result if after <= before else None
