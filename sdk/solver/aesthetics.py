"""Aesthetic terms of the objective: edge alignment, even spacing and collision avoidance."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import (
    CENTER,
    MEASURE_COUNT,
    SIZE,
    Row,
    get_measure,
    require_max,
    require_order,
)
from ..lowering.table import LinearRows
from .collisions import find_colliding_pairs, find_overlaps, rank_resolutions
from .edges import Pair, get_center_offset, to_edges
from .regularities import CENTER_TOLERANCE, Regularities, find_regularities

# Penalties per step of violation. Moving a box by one step costs 1.
_SPACING, _ALIGNMENT, _CENTERING, _ADJACENCY, _EQUALITY, _COLLISION = 8.0, 2.5, 1.2, 1.5, 1.0, 20.0


@attrs.frozen(eq=False)
class AestheticTerms:
    target: Array
    canvas_size: Array
    labels: Sequence[str]
    may_nest: Array  # [N, N] whether box i may lie inside box j
    may_overlap: Container[Pair]  # ascending pairs of boxes that may overlap freely

    @cached_property
    def regularities(self) -> list[Regularities]:
        """By axis."""
        by_axis = to_edges(self.target, self.canvas_size)
        return [find_regularities(by_axis, axis, self.labels) for axis in (0, 1)]

    @cached_property
    def equalities(self) -> tuple[LinearRows, Array]:
        """Soft equality constraints on edges and sizes, and their penalties."""
        terms = [*self._iter_terms(0), *self._iter_terms(1)]
        rows, penalties = [row for row, _ in terms], [penalty for _, penalty in terms]
        return LinearRows.from_rows(rows), np.array(penalties)

    def build_preserving_rows(
        self, point: Array, radius: float, collision_penalty: float = _COLLISION
    ) -> tuple[LinearRows, Array]:
        """Soft rows and penalties that keep `point` aligned and separated within `radius`."""
        terms, penalties = self.equalities
        terms = LinearRows.join([terms, terms.negate()])
        penalties, active = np.tile(penalties, 2), terms.get_residuals(point) <= 1e-6
        neighbors = find_overlaps(to_edges(point, self.canvas_size), -radius)
        separations = self._select_separations(neighbors, point)
        rows = LinearRows.join([terms.take(active), LinearRows.from_rows(separations)])
        return rows, np.append(2 * penalties[active], [collision_penalty] * len(separations))

    def find_lost_separations(self, earlier: Array, later: Array) -> list[Row]:
        """The rows that hold at `earlier` and would have prevented the collisions at `later`."""
        return self._select_separations(self.find_colliding_pairs(later), earlier)

    def find_colliding_pairs(self, point: Array) -> list[Pair]:
        by_axis = to_edges(point, self.canvas_size)
        return find_colliding_pairs(by_axis, self.may_nest, self.may_overlap)

    def _select_separations(self, pairs: Sequence[Pair], point: Array) -> list[Row]:
        """Rows that keep each pair separated or nested as it is at `point`."""
        by_axis = to_edges(point, self.canvas_size)
        best = (rank_resolutions(by_axis, a, b, True, True)[0] for a, b in pairs)
        return [row for violation, option in best if violation <= 1e-6 for row in option.rows]

    def _iter_terms(self, axis: int) -> Iterator[tuple[Row, float]]:
        regularities = self.regularities[axis]
        edges, offset = regularities.edges, 4 * axis
        measures = [i // 2 * MEASURE_COUNT + offset + i % 2 for i in range(len(edges) - 2)]
        for i, j in regularities.alignments:
            if i < len(measures):
                yield require_order(measures[i], measures[j]), _ALIGNMENT
            else:
                yield require_max(measures[j], edges[i]), _ALIGNMENT
        for i, j in regularities.list_adjacencies():
            yield require_order(measures[i], measures[j]), _ADJACENCY
        for element in regularities.centered:
            if abs(get_center_offset(edges, element)) > CENTER_TOLERANCE:
                yield require_max(get_measure(element, axis, CENTER), edges[-1] / 2), _CENTERING
        for run in regularities.repeats:
            for (i, j), (k, last) in pairwise(run):
                if j == k:  # consecutive pitches share a start
                    yield (
                        Row(((measures[i], 1), (measures[j], -2), (measures[last], 1)), 0),
                        _SPACING,
                    )
                else:
                    yield require_order(measures[i] + SIZE, measures[k] + SIZE), _SPACING
        # These preserve the target's equal sizes and centers.
        for kind in (SIZE, CENTER):
            previous: dict[float, int] = {}
            for element, value in enumerate(self.target[offset + kind :: MEASURE_COUNT].tolist()):
                measure = get_measure(element, axis, kind)
                if value in previous:
                    yield require_order(previous[value], measure), _EQUALITY
                elif kind == CENTER and abs(value - edges[-1] / 2) <= CENTER_TOLERANCE:
                    yield require_max(measure, value), _EQUALITY
                previous[value] = measure
