"""Aligning a feasible target and resolving its collisions without an LP.

This is an active set method. Each round places the edges greedily, and turns each inequality that
the result violates into an equality (a link) for the next round. It never drops a link, so it fails
if two conflict. It uses the spec's constraints only to check the result. `Descent` is the fallback.
"""

import math
from collections.abc import Iterator, Sequence
from operator import sub

from ..domain.geometry import Array
from ..lowering.table import ConstraintTable
from .aesthetics import AestheticTerms
from .collisions import find_colliding_pairs, rank_resolutions
from .edge_groups import Link, place_edges
from .edges import Edges, from_edges
from .points import is_feasible
from .regularities import Regularities

_MAX_ROUNDS = 8
_MIN_SIZE_FRACTION = 0.75  # of the target's size; its reciprocal bounds growth
_MAX_MOVEMENT = 0.25  # of all edges together, in canvas lengths; beyond it, the LP moves them less

_AxisLink = tuple[int, Link]


def optimize_greedily(table: ConstraintTable, terms: AestheticTerms) -> Array | None:
    """A feasible point without collisions, or None. `terms.target` must be feasible."""
    regularities = terms.regularities
    by_axis = [item.edges for item in regularities]
    active: list[list[Link]] = [[], []]
    stale_axes = {axis for axis in (0, 1) if not regularities[axis].is_exact}
    for _ in range(_MAX_ROUNDS):
        links: list[_AxisLink] = []
        for axis in stale_axes:
            by_axis[axis] = place_edges(regularities[axis], active[axis])
            links += [(axis, link) for link in _link_distortions(regularities[axis], by_axis[axis])]
        if not (links := links or [*_link_collisions(terms, by_axis)]):
            if not stale_axes:
                return terms.target
            point, is_acceptable = from_edges(by_axis), _is_acceptable(regularities, by_axis)
            return point if is_acceptable and is_feasible(table, point) else None
        if any(link in active[axis] for axis, link in links):
            break
        stale_axes = {axis for axis, _ in links}
        for axis, link in links:
            active[axis].append(link)
    return None


def _link_distortions(regularities: Regularities, edges: Edges) -> Iterator[Link]:
    """Links for the repeats that are uneven, and the boxes that are resized or off the canvas."""
    for pairs in regularities.repeats:
        distances = [edges[j] - edges[i] for i, j in pairs]
        if max(distances) - min(distances) > 1:
            mean = sum(distances) / len(distances)
            errors = [abs(distance - mean) for distance in distances]
            yield *pairs[errors.index(max(errors))], round(mean)
    target, origin = regularities.edges, len(edges) - 2
    for i in range(0, origin, 2):
        size, target_size = edges[i + 1] - edges[i], target[i + 1] - target[i]
        if size < _MIN_SIZE_FRACTION * target_size:
            yield i, i + 1, math.ceil(_MIN_SIZE_FRACTION * target_size)
        elif target_size < _MIN_SIZE_FRACTION * size:
            yield i, i + 1, target_size
        elif edges[i] < 0:
            yield origin, i, 0
        elif edges[i + 1] > target[-1]:
            yield origin + 1, i + 1, 0


def _link_collisions(terms: AestheticTerms, by_axis: Sequence[Edges]) -> Iterator[_AxisLink]:
    """Links for the cheapest resolution of each collision."""

    def can_nest(inner: int, outer: int) -> bool:
        i, j = 2 * inner, 2 * outer
        return bool(terms.may_nest[inner, outer]) and all(
            edges[j + 1] - edges[j] >= _MIN_SIZE_FRACTION * (edges[i + 1] - edges[i])
            for edges in by_axis
        )

    for a, b in find_colliding_pairs(by_axis, terms.may_nest, terms.may_overlap):
        _, resolution = rank_resolutions(by_axis, a, b, can_nest(a, b), can_nest(b, a))[0]
        for axis, i, j in resolution.orders:
            if by_axis[axis][i] > by_axis[axis][j]:
                yield axis, (i, j, 0)


def _is_acceptable(regularities: Sequence[Regularities], by_axis: Sequence[Edges]) -> bool:
    """Whether the edges are near the target, and need no rounding. A pin may be fractional."""
    movement = 0.0
    for item, edges in zip(regularities, by_axis, strict=True):
        if not all(map(float.is_integer, edges[:-2])):
            return False
        movement += sum(map(abs, map(sub, edges, item.edges))) / item.edges[-1]
    return movement <= _MAX_MOVEMENT
