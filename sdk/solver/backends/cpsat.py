"""Integer search with CP-SAT, whose variables are the box edges on a lattice.

An exact model searches for a solution on the lattice, so its infeasibility proves nothing. A
relaxed model searches for the edges of a real solution, rounded down to the lattice. If it is
infeasible, so is the problem; otherwise its solution selects an option for each clause. In both, an
element with a grid uses that grid as its lattice, without rounding.

An edge is offset + pitch * variable. Arrays over edges are [N, axis, start or end].
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from ...domain.geometry import Array
from ...lowering.primitives import EDGE_COEFFICIENTS, END, SIZE, START
from ...lowering.table import ConstraintTable, LinearRows
from ..deadline import Deadline
from ..difference_bounds import PairwiseBounds
from ..points import SearchResult, SearchStatus, from_spans, get_edges, get_spans
from ..propagation import Ranges
from .interruption import run_interruptibly

Terms = dict[int, float]

_MAX_SUM = 2**60  # CP-SAT rejects a model in which a sum could exceed 2**62
_FINE_SCALE = 2**30
_MIN_INTERRUPTIBLE_BUDGET = 0.02  # a shorter search does not justify a thread
_SUBDIVISIONS = 64  # per pitch, for off-lattice sizes in area products


class LatticeModel:
    def __init__(self, table: ConstraintTable, ranges: Ranges, unit: float, relaxed: bool) -> None:
        self.table, self.ranges, self.unit = table, ranges, unit
        self.model = cp_model.CpModel()
        self.costs: list[Any] = []
        self.epsilon = table.epsilon / 2
        grids = table.grid_sizes[:, None, None] + np.zeros((1, 2, 2))
        self.pitches = np.where(grids > 0, grids, unit)
        self.is_floored = ((grids == 0) & relaxed).ravel().tolist()
        lows, highs = map(get_spans, ranges)
        # A start or a size that is fixed to one value may be off the lattice.
        fixed = np.where(highs - lows <= self.epsilon, lows - (lows / unit).round() * unit, 0)
        offsets = np.stack([fixed[..., START], fixed[..., START] + fixed[..., SIZE]], -1)
        self.offsets = offsets * ((grids == 0) & (not relaxed))
        self.lows, self.highs = (
            np.floor((get_edges(bounds) + epsilon - self.offsets) / self.pitches).astype(int)
            for bounds, epsilon in zip(ranges, (-self.epsilon, self.epsilon), strict=True)
        )
        arrays = self.lows, self.highs, self.pitches, self.offsets
        self.domains = list(zip(*(array.ravel().tolist() for array in arrays), strict=True))
        self.edges = [self.model.new_int_var(low, high, "") for low, high, _, _ in self.domains]
        for span, (low, high) in enumerate(np.stack([lows, highs], 2).reshape(-1, 2, 4)):
            self._add_row({2 * span: 1, 2 * span + 1: -1}, -low[SIZE])
            self._add_row({2 * span: -1, 2 * span + 1: 1}, high[SIZE])
            self._add_row({2 * span: -1}, -low[START])
        for terms, bound in _to_edge_rows(table.rows):
            self._add_row(terms, bound)
        self._add_clauses()
        self._add_areas()

    def add_soft_rows(self, rows: LinearRows, penalties: Array) -> None:
        """Adds rows whose violation costs `penalties`, in pitches, in `minimize_distance`."""
        mask = self.ranges.get_max_residuals(rows) > 0
        for row, penalty in zip(_to_edge_rows(rows.take(mask)), penalties[mask], strict=True):
            self._add_row(*row).only_enforce_if(~(violated := self.model.new_bool_var("")))
            self.costs.append(int(penalty) * violated)

    def minimize_distance(self, point: Array) -> None:
        values = self._round_edges(point)
        for edge, (low, high, _, _), value in zip(self.edges, self.domains, values, strict=True):
            if low < high:
                distance = self.model.new_int_var(0, high - low, "")
                self.model.add(distance >= edge - value)
                self.model.add(distance >= value - edge)
                self.costs.append(distance)
        self.model.minimize(cp_model.LinearExpr.sum(self.costs))

    def solve(self, hint: Array, budget: float, attempt: int, deadline: Deadline) -> SearchResult:
        """`budget` is in CP-SAT's deterministic seconds. `attempt` sets the seed and strategy."""
        self.model.clear_hints()  # type: ignore[no-untyped-call]
        for edge, value in zip(self.edges, self._round_edges(hint), strict=True):
            self.model.add_hint(edge, value)
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        parameters.num_workers, parameters.random_seed = 1, attempt
        parameters.max_deterministic_time = budget
        parameters.max_time_in_seconds = deadline.get_solver_timeout()
        parameters.catch_sigint_signal = False  # the host process owns that handler
        parameters.cp_model_probing_level = parameters.symmetry_level = 0
        parameters.linearization_level = attempt % 2
        solve = partial(solver.solve, self.model)
        is_short = budget < _MIN_INTERRUPTIBLE_BUDGET
        status = solve() if is_short else run_interruptibly(solve, solver.stop_search, deadline)
        deadline.raise_if_expired()
        if status == cp_model.INFEASIBLE:
            return SearchStatus.INFEASIBLE
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return SearchStatus.UNKNOWN
        values = np.array([solver.value(edge) for edge in self.edges]).reshape(-1, 2, 2)
        edges = self.offsets + self.pitches * values
        return from_spans(edges[..., START], edges[..., END] - edges[..., START])

    def _round_edges(self, point: Array) -> list[int]:
        values = np.floor((get_edges(point) - self.offsets) / self.pitches + 0.5)
        return list(values.clip(self.lows, self.highs).astype(int).ravel().tolist())

    def _add_row(self, terms: Terms, bound: float) -> Any:
        """Adds a row scaled to integers. Rounding its weights can relax it, never tighten it."""
        scaled = [value * self.domains[edge][2] for edge, value in terms.items()]  # times pitch
        scale = 2 / self.unit
        if any(abs(scale * value - round(scale * value)) > 1e-12 for value in scaled):
            largest = max(abs(self.domains[edge][1]) + 1 for edge in terms)
            max_weight = min(_FINE_SCALE, _MAX_SUM // (max(8, len(terms)) * largest))
            scale = max_weight / max(map(abs, scaled))
        weights = [round(scale * value) for value in scaled]
        # Computed relative to the variables' lower bounds, where floats are precise enough.
        base, slack, error, floor_error = 0, bound, 0.0, 0.0
        for (edge, value), weight in zip(terms.items(), weights, strict=True):
            low, high, pitch, offset = self.domains[edge]
            base += weight * low
            slack -= value * (offset + pitch * low)
            error += abs(weight - scale * value * pitch) * (high - low)
            # Flooring lowers an edge by less than a pitch, which increases only negative terms.
            floor_error -= min(value, 0) * pitch * self.is_floored[edge]
        # `floor_error` is a supremum that is never attained, so that inequality is strict.
        epsilon = -1e-9 * self.unit if floor_error else min(self.epsilon, self.unit / 100)
        limit = math.floor(scale * (slack + floor_error + epsilon) + error)
        total = cp_model.LinearExpr.weighted_sum([self.edges[edge] for edge in terms], weights)
        return self.model.add(total <= max(-_MAX_SUM, min(base + limit, _MAX_SUM)))

    def _add_clauses(self) -> None:
        table, ranges = self.table, self.ranges
        satisfied = table.min_by_clause(ranges.get_max_residuals(table.options)) <= 0
        infeasible = PairwiseBounds(table, ranges).find_infeasible_rows(table.options)
        viable = ~satisfied[table.clauses] & ~infeasible
        literals: dict[int, list[Any]] = {k: [] for k in np.flatnonzero(~satisfied).tolist()}
        rows = _to_edge_rows(table.options.take(viable))
        for clause, row in zip(table.clauses[viable].tolist(), rows, strict=True):
            literals[clause].append(literal := self.model.new_bool_var(""))
            self._add_row(*row).only_enforce_if(literal)
        for options in literals.values():
            self.model.add_bool_or(options)

    def _add_areas(self) -> None:
        """A ratio whose integers would overflow is omitted, which only relaxes the model."""
        areas: dict[tuple[int, int], tuple[Any, int, float] | None] = {}
        for _, (a, b, max_ratio) in self.table.areas:
            for key in ((a, -1), (b, 1)):
                if key not in areas:
                    areas[key] = self._add_area(*key)
            if (smaller := areas[a, -1]) and (larger := areas[b, 1]):
                ratio = _to_fraction(max_ratio * larger[2] / smaller[2])
                if max(ratio.denominator * smaller[1], ratio.numerator * larger[1]) < _MAX_SUM:
                    self.model.add(ratio.denominator * smaller[0] <= ratio.numerator * larger[0])

    def _add_area(self, element: int, bias: int) -> tuple[Any, int, float] | None:
        """(variable, maximum, unit) of a lower (`bias` -1) or upper (1) bound on the area."""
        sides, max_sizes, unit = [], [], 1.0
        for edge in (4 * element, 4 * element + 2):
            (low, _, pitch, start), (_, high, _, end) = self.domains[edge : edge + 2]
            scale = _SUBDIVISIONS if abs(end - start) > self.epsilon else 1
            remainder = round(scale * (end - start) / pitch) + bias * self.is_floored[edge]
            sides.append(scale * (self.edges[edge + 1] - self.edges[edge]) + remainder)
            max_sizes.append(max(0, scale * (high - low) + remainder))
            unit *= pitch / scale
        if math.prod(max_sizes) > _MAX_SUM // (16 * len(self.edges)):
            return None
        factors = [self.model.new_int_var(0, size, "") for size in max_sizes]
        for factor, side in zip(factors, sides, strict=True):
            self.model.add_max_equality(factor, [side, 0])
        area = self.model.new_int_var(0, math.prod(max_sizes), "")
        self.model.add_multiplication_equality(area, factors)
        return area, math.prod(max_sizes), unit


def _to_fraction(value: float) -> Fraction:
    """`value` as a fraction of small integers if one exists, or else a close upper bound."""
    simple = Fraction(value).limit_denominator(1000)
    if math.isclose(simple, value, rel_tol=1e-12):
        return simple
    denominator = math.ceil(100_000 / value)
    return Fraction(math.ceil(value * denominator), denominator)


def _to_edge_rows(rows: LinearRows) -> Iterator[tuple[Terms, float]]:
    for row in rows.to_list():
        terms: Terms = defaultdict(float)
        for measure, coefficient in row.terms:
            span, kind = divmod(measure, 4)
            for edge, weight in enumerate(EDGE_COEFFICIENTS[kind], 2 * span):
                if weight * coefficient:
                    terms[edge] += weight * coefficient
        yield terms, row.bound
