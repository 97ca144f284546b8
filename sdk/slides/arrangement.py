"""Translating a slide's bodies without changing its reading order or its containment.

Each pair of shapes keeps the relation that it has, so the two axes are independent systems of
difference constraints. Axis 0 is x and axis 1 is y. Lengths are in points.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import attrs
import numpy as np

from ..domain.geometry import BoxLike
from ..domain.layout import Layout
from ..solver.deadline import Deadline
from .connectors import route_connectors
from .roles import translate_element
from .shifts import STATIC, ShiftSystem
from .structure import Structure

AXES = (0, 1)
EDGE_FRACTIONS = (0, 0.5, 1)  # start, center and end
MIN_GAP = 6  # a larger gap between neighbors may shrink to this, but no further
_ALIGNMENT_TOLERANCE = 0.5

AxisSystems = tuple[ShiftSystem, ShiftSystem]


class BodyBox(NamedTuple):
    """A box of the slide or of its master, with the index of its rigid body."""

    body: int
    box: BoxLike


class Bound(NamedTuple):
    """low <= shift[b] - shift[a] <= high on `axis`."""

    axis: int
    a: int
    b: int
    low: float = -np.inf
    high: float = np.inf

    def add_to(self, systems: AxisSystems) -> bool:
        """Return False, and add nothing, if the bound would make `systems` infeasible."""
        return systems[self.axis].constrain(self.a, self.b, self.low, self.high)


def get_position(box: BoxLike, axis: int, fraction: float) -> float:
    """The start of `box` for a `fraction` of 0, its center for 0.5, and its end for 1."""
    return box.y + fraction * box.height if axis else box.x + fraction * box.width


def compute_offset(origin: BoxLike, box: BoxLike, axis: int, fraction: float) -> float:
    return get_position(box, axis, fraction) - get_position(origin, axis, fraction)


def get_length(box: BoxLike, axis: int) -> float:
    return box.height if axis else box.width


def compute_distance(a: BoxLike, b: BoxLike, axis: int) -> float:
    """The gap between two boxes in either order. It is negative if their spans overlap."""
    return max(compute_gap(a, b, axis), compute_gap(b, a, axis))


def compute_gap(first: BoxLike, second: BoxLike, axis: int) -> float:
    """From the end of `first` to the start of `second`."""
    return get_position(second, axis, 0) - get_position(first, axis, 1)


def build_separation(first: BodyBox, second: BodyBox, axis: int, gap: float) -> Bound:
    return Bound(axis, first.body, second.body, gap - compute_gap(first.box, second.box, axis))


def build_containment(outer: BodyBox, inner: BodyBox, padding: float = 0) -> Iterator[Bound]:
    """`inner` is kept `padding` from each edge, or as far from it as it was if that is less."""
    for axis in AXES:
        offsets = [compute_offset(outer.box, inner.box, axis, fraction) for fraction in (0, 1)]
        start, end = min(max(offsets[0], 0), padding), min(max(-offsets[1], 0), padding)
        yield Bound(axis, outer.body, inner.body, start - offsets[0], -end - offsets[1])


def is_aligned(a: BoxLike, b: BoxLike, axis: int) -> bool:
    offsets = (compute_offset(a, b, axis, fraction) for fraction in EDGE_FRACTIONS)
    return any(abs(offset) <= _ALIGNMENT_TOLERANCE for offset in offsets)


class Arrangement:
    def __init__(self, structure: Structure, deadline: Deadline) -> None:
        self._deadline = deadline
        self.structure, self.canvas = structure, structure.slide.canvas
        bodies = structure.bodies
        self.boxes = {e.id: BodyBox(bodies[e.id], e) for e in structure.slide}
        self.body_count = max(bodies.values(), default=STATIC) + 1

    def build_systems(self, max_shift_fraction: float) -> AxisSystems | None:
        """Bounds, containment and order. None if infeasible.

        A body moves at most `max_shift_fraction` of the slide's side. One that bleeds off
        the slide does not move on that axis.
        """
        systems = ShiftSystem(self.body_count), ShiftSystem(self.body_count)
        bounds = (
            *self._build_canvas_bounds(max_shift_fraction),
            *self._keep_master_relations(),
            *self._keep_relations(),
        )
        return systems if all(bound.add_to(systems) for bound in bounds) else None

    def _build_canvas_bounds(self, max_shift_fraction: float) -> Iterator[Bound]:
        box = self.canvas.box
        canvas = BodyBox(STATIC, box)
        for element in (*self.structure.solid, *self.structure.lines):
            for bound in build_containment(canvas, self.boxes[element.id], MIN_GAP):
                yield bound if bound.low <= 0 <= bound.high else bound._replace(low=0, high=0)
        for axis, body in product(AXES, range(self.body_count)):
            limit = max_shift_fraction * get_length(box, axis)
            yield Bound(axis, STATIC, body, -limit, limit)

    def _allow_tolerance(self, bound: Bound) -> Bound:
        """A bound that holds within the validator's tolerance must not cause a move."""
        low, high, tolerance = bound.low, bound.high, self.canvas.tolerance
        return bound._replace(
            low=0 if 0 < low <= tolerance else low, high=0 if 0 < -high <= tolerance else high
        )

    def _keep_master_relations(self) -> Iterator[Bound]:
        for shape in self.structure.master_shapes:
            master = BodyBox(STATIC, shape)
            for element in self.structure.solid:
                if shape.contains(element) and not shape.text:
                    yield from build_containment(master, self.boxes[element.id])
                else:
                    yield from self._keep_apart(master, self.boxes[element.id])
        for shape, ids in self.structure.obstacles:
            for id_ in ids:
                yield from self._keep_apart(BodyBox(STATIC, shape), self.boxes[id_])

    def _keep_relations(self) -> Iterator[Bound]:
        structure, boxes = self.structure, self.boxes
        for outer, inner in structure.containment:
            bounds = build_containment(boxes[outer.id], boxes[inner.id], MIN_GAP)
            yield from map(self._allow_tolerance, bounds)
        for a, b in self._iterate_pairs():
            yield from self._keep_apart(a, b)
            yield from self._keep_order(a, b)
        for line in structure.lines:
            for element in structure.solid if min(line.width, line.height) < 1 else ():
                yield from self._keep_apart(boxes[line.id], boxes[element.id])

    def _iterate_pairs(self) -> Iterator[tuple[BodyBox, BodyBox]]:
        """Each pair of solid elements that belong to different bodies."""
        boxes = [self.boxes[element.id] for element in self.structure.solid]
        for index, a in enumerate(boxes):
            self._deadline.raise_if_expired()
            yield from ((a, b) for b in boxes[index + 1 :] if a.body != b.body)

    def _keep_apart(self, a: BodyBox, b: BodyBox) -> Iterator[Bound]:
        """Boxes that do not overlap stay apart on the axis where their gap is largest."""
        options = [(first, second, axis) for first, second in ((a, b), (b, a)) for axis in AXES]
        gaps = [compute_gap(first.box, second.box, axis) for first, second, axis in options]
        if a.body != b.body and (gap := max(gaps)) >= -self.canvas.tolerance:
            yield build_separation(*options[gaps.index(gap)], min(gap, MIN_GAP))

    def _keep_order(self, a: BodyBox, b: BodyBox) -> Iterator[Bound]:
        """Top edges keep their order, and boxes in one row or column stay in it."""
        if a.box.contains(b.box) or b.box.contains(a.box):
            return
        first, second = sorted((a, b), key=lambda box: (box.box.top, box.box.left))
        min_offset = min(second.box.top - first.box.top, 1)
        yield Bound(1, first.body, second.body, min_offset - (second.box.top - first.box.top))
        for axis in AXES:
            overlap = -compute_distance(a.box, b.box, axis)
            cross_gap = compute_distance(a.box, b.box, 1 - axis)
            shorter = min(get_length(a.box, axis), get_length(b.box, axis))
            if cross_gap >= -self.canvas.tolerance and overlap >= shorter / 2:
                low, high = compute_gap(b.box, a.box, axis), -compute_gap(a.box, b.box, axis)
                yield Bound(axis, a.body, b.body, low + shorter / 4, high - shorter / 4)

    def translate_bodies(self, systems: AxisSystems, bodies: Iterable[int]) -> Layout:
        """Move each of `bodies`, in that order, by its smallest feasible shift."""
        shifts = {
            body: [round(system.assign(body, 0), 6) for system in systems]
            for body in dict.fromkeys(bodies)
        }
        slide = self.structure.slide
        elements = [translate_element(e, *shifts[self.boxes[e.id].body]) for e in slide]
        return route_connectors(slide, attrs.evolve(slide, elements=elements))
