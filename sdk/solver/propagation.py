"""Bound propagation: a range for every measure that contains all feasible points."""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..domain.constraints import AREA_TOLERANCE
from ..domain.geometry import Array
from ..lowering.primitives import CENTER, END, MEASURE_COUNT, SIZE, START, Row
from ..lowering.table import ConstraintTable, LinearRows

_MAX_SWEEPS = 40


@lru_cache(maxsize=64)
def build_span_equations(element_count: int) -> LinearRows:
    """Equations that define the end and the center of each span by its start and size."""
    rows = [
        Row(((span + START, 1), (span + SIZE, weight), (span + kind, -1)), 0)
        for span in range(0, MEASURE_COUNT * element_count, 4)
        for kind, weight in ((END, 1), (CENTER, 0.5))
    ]
    return LinearRows.from_rows(rows)


class Ranges(NamedTuple):
    lows: Array
    highs: Array

    @classmethod
    def from_canvas(cls, table: ConstraintTable) -> "Ranges":
        lows = np.zeros((table.element_count, 2, 4))
        lows[..., SIZE] = table.min_sizes
        highs = np.empty_like(lows)
        highs[:] = table.canvas_size[:, None]
        return cls(lows.reshape(-1), highs.reshape(-1))

    def get_min_residuals(self, rows: LinearRows) -> Array:
        best = np.where(rows.coefficients > 0, self.lows[rows.measures], self.highs[rows.measures])
        return np.asarray(np.vecdot(rows.coefficients, best) - rows.bounds)

    def get_max_residuals(self, rows: LinearRows) -> Array:
        return Ranges(self.highs, self.lows).get_min_residuals(rows)


_cache = WeakKeyDictionary[ConstraintTable, Ranges | None]()


def propagate_bounds(table: ConstraintTable) -> Ranges | None:
    """None if the range of some measure is empty. The result is cached for each table."""
    if table not in _cache:
        canvas, is_trivial = Ranges.from_canvas(table), not (table.inequality_count or table.areas)
        _cache[table] = canvas if is_trivial else tighten_ranges(table, canvas)
    return _cache[table]


def get_ranges(table: ConstraintTable) -> Ranges:
    """The propagated ranges, or the canvas ranges if propagation proves infeasibility."""
    return propagate_bounds(table) or Ranges.from_canvas(table)


def tighten_ranges(table: ConstraintTable, ranges: Ranges) -> Ranges | None:
    """Propagates from `ranges`. Lower bounds are negated, so every bound is an upper bound."""
    equations = build_span_equations(table.element_count)
    epsilon, count, min_change = table.epsilon, len(ranges.lows), 1e-4 * table.canvas_size.min()
    rows = LinearRows.join([table.options, table.rows, equations, equations.negate()])
    weights, bounds, options = abs(rows.coefficients), rows.bounds, len(table.clauses)
    sources = rows.measures + count * (rows.coefficients > 0)
    row, term = np.nonzero(weights)
    used, reciprocals = sources[row, term], 1 / weights[row, term]
    targets = (used + count) % (2 * count)
    areas = _AreaPropagator(table) if table.areas else None
    uppers = np.concatenate([ranges.highs, -ranges.lows])
    for _ in range(_MAX_SWEEPS):
        slacks = bounds + np.vecdot(weights, uppers[sources])
        if options:  # Unit propagation: an option applies once it is the last viable one.
            viable = slacks[:options] >= -epsilon
            counts = np.bincount(table.clauses, viable)
            if not counts.all():
                return None
            slacks[:options][~viable | (counts > 1)[table.clauses]] = np.inf
        if slacks.min(initial=0) < -epsilon:
            return None
        previous = uppers.copy()
        # Each term can increase by at most its row's slack.
        np.minimum.at(uppers, targets, np.maximum(slacks, 0)[row] * reciprocals - previous[used])
        if areas:
            areas.tighten_bounds(uppers)
        if (uppers[:count] + uppers[count:]).min(initial=0) < -epsilon:
            return None
        if (previous - uppers).max(initial=0) <= min_change:
            break
    lows, highs = -uppers[count:], uppers[:count]
    return Ranges(np.minimum(lows, highs), np.maximum(lows, highs))


class _AreaPropagator:
    def __init__(self, table: ConstraintTable) -> None:
        (sizes, max_ratios), offset = table.area_arrays, MEASURE_COUNT * table.element_count
        self.smaller, self.larger = sizes.T[:2], sizes.T[2:]
        self.min_smaller, self.min_larger = self.smaller + offset, self.larger + offset
        self.ratios, self.max_size = max_ratios + AREA_TOLERANCE, 2 * table.canvas_size[:, None]

    def tighten_bounds(self, uppers: Array) -> None:
        lows, highs = abs(uppers[self.min_smaller]), uppers[self.larger]
        largest, smallest = self.ratios * highs[0] * highs[1], lows[0] * lows[1] / self.ratios
        with np.errstate(divide="ignore", invalid="ignore"):
            max_sizes, min_sizes = largest / lows[::-1], smallest / highs[::-1]
        np.fmin.at(uppers, self.smaller, max_sizes)
        np.fmin.at(uppers, self.min_larger, -np.minimum(min_sizes, self.max_size))
