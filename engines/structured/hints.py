"""What the search reads from pins and constraints. The solver enforces whatever it misses."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from sdk import (
    Anchor,
    AspectRatio,
    Constraint,
    Inside,
    KeepOut,
    LayoutSpec,
    Margin,
    NoOverlap,
    Overlaps,
    ReadingOrder,
    Size,
    Zone,
)
from sdk.domain.constraints import SIDES, list_relations
from sdk.domain.roles import Role

_OPPOSITE_SIDES = {"above": ("top", "bottom"), "left_of": ("left", "right")}
_INVERSES = {"below": "above", "right_of": "left_of"}


class SizeLimits(NamedTuple):
    min_width: float = 0
    max_width: float = math.inf
    min_height: float = 0
    max_height: float = math.inf
    aspect: float | None = None

    @property
    def has_fixed_width(self) -> bool:
        return self.max_width <= self.min_width

    def clamp_width(self, width: float) -> int:
        return math.ceil(max(self.min_width, min(width, self.max_width), 1) - 1e-6)

    def clamp_height(self, height: float) -> int:
        return math.ceil(max(self.min_height, min(height, self.max_height), 1) - 1e-6)


NO_LIMITS = SizeLimits()


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Hints:
    """Elements are indices in the spec."""

    def __init__(self, spec: LayoutSpec, roles: Sequence[Role]) -> None:
        self._roles = roles
        self.scale = scale = int(10**spec.canvas.decimals)  # steps per canvas unit
        by_id = {element.id: element for element in spec.elements}
        self._indices = indices = {id_: index for index, id_ in enumerate(by_id)}
        self.parents = [indices[e.parent] if e.parent else None for e in spec.elements]
        self.limits = [NO_LIMITS] * len(indices)
        self.anchors: dict[int, dict[str, float]] = defaultdict(dict)
        self.sides: dict[int, str] = {}  # the side of its siblings that an element should take
        self.insets: dict[int, dict[str, float]] = defaultdict(dict)
        self.obstacles: list[Rectangle] = []
        self.min_gap = 0
        self.flips_splits = False  # whether images take the side opposite to their list position
        self._successors: dict[int, set[int]] = defaultdict(set)
        self._row_pairs: set[tuple[int, int]] = set()
        for index, element in enumerate(spec.elements):
            for name, pin in element.pins.items():
                if name in ("x", "y"):
                    self.anchors[index]["left" if name == "x" else "top"] = pin * scale
                else:
                    self._limit_size(index, {f"min_{name}": pin, f"max_{name}": pin})
        for constraint in sorted(
            spec.constraints, key=lambda c: not isinstance(c, Inside | Overlaps)
        ):
            self._read_constraint(constraint, [indices[i] for i in constraint.select_ids(by_id)])
        insets = self.insets.values()
        self.max_insets = {side: max((i[side] for i in insets), default=0) for side in SIDES}

    def _read_constraint(self, constraint: Constraint, targets: list[int]) -> None:
        match constraint:
            case Size():
                bounds = {name: getattr(constraint, name) for name in SizeLimits._fields[:4]}
                for index in targets:
                    self._limit_size(index, bounds)
            case AspectRatio(ratio=ratio):
                for index in targets:
                    self.limits[index] = self.limits[index]._replace(aspect=ratio)
            case Anchor():
                distances = {side: d * self.scale for side, d in constraint.side_distances.items()}
                for index in targets:
                    self.anchors[index] |= distances
            case Margin():
                insets = {side: d * self.scale for side, d in constraint.side_insets.items()}
                for index in targets:
                    self.insets[index] |= insets
            case Zone() if len(targets) == 1:
                for zone in (constraint.vertical, constraint.horizontal):
                    if zone in SIDES:
                        self.sides[targets[0]] = zone
            case KeepOut(polygon=polygon):
                xs, ys = ([point[axis] * self.scale for point in polygon] for axis in (0, 1))
                self.obstacles.append(Rectangle(min(xs), min(ys), max(xs), max(ys)))
            case NoOverlap(gap=gap):
                self.min_gap = max(self.min_gap, math.ceil(gap * self.scale))
            case Inside() | Overlaps():
                inner, outer = targets
                if isinstance(constraint, Overlaps):  # such as a badge on a photo
                    inner, outer = sorted(targets, key=lambda index: self._roles[index] == "image")
                    if not (self._roles[outer] == "image" != self._roles[inner]):
                        return
                is_sibling = self.parents[inner] == self.parents[outer]
                if is_sibling and self._roles[outer] != "background":
                    self.parents[inner] = outer
            case ReadingOrder():
                for first, second in pairwise(targets):
                    self._add_order(first, second, None)
            case _:
                for a, b, relation in list_relations(constraint):
                    if relation in _INVERSES:
                        a, b, relation = b, a, _INVERSES[relation]
                    if relation in _OPPOSITE_SIDES:
                        self._add_order(self._indices[a], self._indices[b], relation)

    def _limit_size(self, index: int, bounds: dict[str, float | None]) -> None:
        limits = self.limits[index]
        for name, bound in bounds.items():
            if bound is not None:
                tighten = max if name.startswith("min") else min
                limits = limits._replace(
                    **{name: tighten(getattr(limits, name), bound * self.scale)}
                )
        self.limits[index] = limits

    def _list_ancestors(self, index: int) -> list[int]:
        """From the top level down to the element itself."""
        parent = self.parents[index]
        return [index] if parent is None else [*self._list_ancestors(parent), index]

    def _add_order(self, a: int, b: int, relation: str | None) -> None:
        """Orders the two siblings that contain `a` and `b`."""
        for first, second in zip(self._list_ancestors(a), self._list_ancestors(b), strict=False):
            if first != second:
                self._successors[first].add(second)
                pair = first, second
                media = [i for i in pair if self._roles[i] in ("image", "chart")]
                if relation and len(media) == 1:
                    self.sides[media[0]] = _OPPOSITE_SIDES[relation][pair.index(media[0])]
                elif relation == "left_of":
                    self._row_pairs.add(pair)
                return

    def sort_siblings(self, indices: Sequence[int]) -> list[list[int]]:
        """A stable topological order, split into the runs that must share a row."""
        if not self._successors:
            return [[index] for index in indices]
        pending_counts = dict.fromkeys(indices, 0)
        for index in indices:
            for successor in self._successors.get(index, set()) & pending_counts.keys():
                pending_counts[successor] += 1
        heapify(ready := [index for index in indices if not pending_counts[index]])
        rows: list[list[int]] = []
        while ready:
            index = heappop(ready)
            del pending_counts[index]
            row = next((r for r in rows if (r[-1], index) in self._row_pairs), None)
            if row is None:
                rows.append(row := [])
            row.append(index)
            for successor in self._successors.get(index, set()) & pending_counts.keys():
                pending_counts[successor] -= 1
                if not pending_counts[successor]:
                    heappush(ready, successor)
        return rows + [[index] for index in pending_counts]  # those on a cycle
