"""An incremental system of linear equations, solved by sparse Gaussian elimination.

Each accepted equation eliminates one free variable. The pivot is the variable whose change
disturbs the fewest others, so an outlier moves to the majority, and the majority stays exact.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

Terms = dict[int, float]
"""The coefficient of each variable."""

_MIN_COEFFICIENT = 1e-9
# In a large irregular layout, the equations couple ever more variables, and the time is cubic. So
# after this many coefficients have been processed, only local changes are tried.
_WORK_BUDGET, _MAX_LOCAL_COLUMN_SIZE = 400_000, 16
_MIN_DRIFT = 4  # as a multiple of the residual


class Guard(NamedTuple):
    """An inequality that every change must keep: `terms` evaluate to at least `minimum`."""

    terms: Terms
    minimum: float


def combine_terms(first: Terms, second: Terms, factor: float = 1) -> Terms:
    """`first` + `factor` * `second`."""
    terms = first.copy()
    for variable, coefficient in second.items():
        if abs(total := terms.pop(variable, 0) + factor * coefficient) > _MIN_COEFFICIENT:
            terms[variable] = total
    return terms


class EquationSystem:
    """`values` always satisfy the accepted equations, `bounds` and the guards.

    For each variable, `bounds` has its maximum change and `weights` the cost of changing it by 1.
    `epsilon` is a negligible length. `step` applies only if all of `values` are multiples of it.
    """

    def __init__(
        self,
        values: Sequence[float],
        bounds: Sequence[float],
        weights: Sequence[float],
        epsilon: float,
        step: float,
    ) -> None:
        self.values, self.epsilon, self.step = list(values), epsilon, step
        self.step *= self._is_on_grid(values)
        self._initial_values, self._bounds, self._weights = values, bounds, weights
        # Changing the free variable f by 1 changes v by _rows[v][f], which is also _columns[f][v].
        self._rows = [{variable: 1.0} for variable in range(len(values))]
        self._columns = [row.copy() for row in self._rows]
        self._guards: defaultdict[int, list[Guard]] = defaultdict(list)
        self.work_budget = _WORK_BUDGET
        # Since the last change. In a grid, most equations reduce to the same few.
        self._rejected: set[Hashable] = set()

    def evaluate(self, terms: Terms) -> float:
        values = self.values
        return sum([values[variable] * factor for variable, factor in terms.items()])

    def add_guards(self, guards: Iterable[Guard]) -> None:
        for guard in guards:
            for variable in guard.terms:
                self._guards[variable].append(guard)

    def hold_constant(self, terms: Terms) -> None:
        """Keeps `terms` at their present value."""
        reduced = self._reduce(terms)
        if self.work_budget <= 0 and len(reduced) > 2:
            for free in reduced:  # stricter than necessary, but the rows get no longer
                self._eliminate({free: 1}, free)
        elif reduced:
            columns, weights = self._columns, self._weights
            self._eliminate(reduced, min(reduced, key=lambda f: (weights[f], len(columns[f]), -f)))

    def try_equation(self, terms: Terms) -> None:
        """Makes `terms` evaluate to 0, if a change within the bounds and guards does that.

        Changes by multiples of `step` are preferred. No other is made for a residual of at most
        one step, which is the result of rounding.
        """
        if abs(residual := self.evaluate(terms)) <= self.epsilon:
            return self.hold_constant(terms)
        reduced, options = self._reduce(terms), []
        if (key := (residual, frozenset(reduced.items()))) in self._rejected:
            return
        for pivot, coefficient in reduced.items():
            if self.work_budget <= 0 and len(self._columns[pivot]) > _MAX_LOCAL_COLUMN_SIZE:
                continue
            changes = self._compute_changes(pivot, -residual / coefficient)
            if not self._keeps_bounds(changes):
                changes = self._cancel_drift(changes, reduced, residual)
            if self._keeps_bounds(changes):
                is_fractional = not self._is_on_grid(changes.values())
                if not (is_fractional and abs(residual) <= self.step + self.epsilon):
                    cost = sum([self._weights[v] * abs(change) for v, change in changes.items()])
                    options.append((cost * (1 + is_fractional), -pivot, changes))
        for _, negated_pivot, changes in sorted(options, key=lambda option: option[:2]):
            if self._try_changes(changes):
                return self._eliminate(reduced, -negated_pivot)
        self._rejected.add(key)

    def reduce_deviation(self) -> None:
        """Coordinate descent on the weighted L1 distance from the initial values.

        Otherwise the error of the first gap that was chosen would add up along a row.
        """
        for free in [free for free, column in enumerate(self._columns) if len(column) > 2] * 2:
            if abs(amount := self._find_best_amount(free, {})) > self.epsilon:
                changes = self._compute_changes(free, amount)
                if self._keeps_bounds(changes) and self._is_on_grid(changes.values()):
                    self._try_changes(changes)

    def _find_best_amount(self, free: int, changes: Terms) -> float:
        """The change of `free` that minimizes the deviation after `changes`: a weighted median."""
        targets = sorted(
            (
                (self._initial_values[v] - self.values[v] - changes.get(v, 0)) / factor,
                self._weights[v] * abs(factor),
            )
            for v, factor in self._columns[free].items()
        )
        totals = list(accumulate(weight for _, weight in targets))
        amount = targets[bisect_left(totals, totals[-1] / 2)][0]
        return round(amount / self.step) * self.step if self.step else amount

    def _cancel_drift(self, changes: Terms, reduced: Terms, residual: float) -> Terms:
        """With equal gaps, a change adds up along a row. The free variables that are not in the
        equation `reduced`, such as the gap, can compensate for that."""
        farthest = max(changes, key=lambda variable: abs(changes[variable]))
        if abs(changes[farthest]) >= _MIN_DRIFT * abs(residual):
            for free in sorted(self._rows[farthest].keys() - reduced.keys()):
                amount = self._find_best_amount(free, changes)
                changes = combine_terms(changes, self._compute_changes(free, amount))
        return changes

    def _is_on_grid(self, lengths: Iterable[float]) -> bool:
        step = self.step
        return not step or all(abs(math.remainder(x, step)) <= self.epsilon for x in lengths)

    def _compute_changes(self, free: int, amount: float) -> Terms:
        self.work_budget -= len(self._columns[free])
        return {variable: factor * amount for variable, factor in self._columns[free].items()}

    def _keeps_bounds(self, changes: Terms) -> bool:
        return all(
            abs(self.values[v] + change - self._initial_values[v]) <= self._bounds[v] + self.epsilon
            for v, change in changes.items()
        )

    def _try_changes(self, changes: Terms) -> bool:
        if is_allowed := self._keeps_guards(changes):
            self._rejected.clear()
            for variable, change in changes.items():
                self.values[variable] += change
        return is_allowed

    def _keeps_guards(self, changes: Terms) -> bool:
        values = self.values
        return all(
            sum([(values[v] + changes.get(v, 0)) * factor for v, factor in guard.terms.items()])
            >= guard.minimum - self.epsilon
            for variable in changes
            for guard in self._guards.get(variable, ())
        )

    def _reduce(self, terms: Terms) -> Terms:
        """`terms` in the free variables."""
        reduced: Terms = {}
        for variable, factor in terms.items():
            reduced = combine_terms(reduced, self._rows[variable], factor)
        return reduced

    def _eliminate(self, reduced: Terms, pivot: int) -> None:
        self.work_budget -= len(self._columns[pivot]) * len(reduced)
        for variable, factor in list(self._columns[pivot].items()):
            row = combine_terms(self._rows[variable], reduced, -factor / reduced[pivot])
            self._rows[variable] = row
            for free in reduced:
                if free in row:
                    self._columns[free][variable] = row[free]
                else:
                    self._columns[free].pop(variable, None)
