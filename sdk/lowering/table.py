"""Primitives as arrays, with lengths in steps.

R rows, T terms, N elements. A primitive's owner is the index of its requirement in the problem.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from ..domain.geometry import Array, Canvas
from .primitives import (
    MEASURE_COUNT,
    SIZE,
    AreaRatio,
    Aspect,
    Disjoint,
    Disjunction,
    GridMultiple,
    Primitive,
    Row,
)

TERM_COUNT = 4  # rows are padded to this many terms, or to the longest row if that has more
# [8, 8] whether two measures are both coordinates (not sizes) on the same axis.
_ARE_COORDINATES = np.kron(np.eye(2), np.outer(*[np.arange(4) != SIZE] * 2)) > 0


def to_steps(lengths: Any, decimals: int | Array) -> Array:
    """Removes float error, so that 0.07 in steps of 0.01 is 7 and not 7.000000000000001."""
    steps = np.asarray(lengths, float) * 10.0**decimals
    rounded = steps.round()
    return np.asarray(np.where(abs(steps - rounded) < 1e-9, rounded, steps))


class LinearRows(NamedTuple):
    measures: Array  # [R, T]
    coefficients: Array  # [R, T], 0 for padding
    bounds: Array  # [R]

    @classmethod
    def from_rows(cls, rows: Sequence[Row], decimals: int = 0) -> "LinearRows":
        if not rows:
            return _NO_ROWS
        width = max(TERM_COUNT, *[len(terms) for terms, _ in rows])
        padding = [((0, 0),) * (width - count) for count in range(width + 1)]
        flat = [x for terms, _ in rows for term in terms + padding[len(terms)] for x in term]
        terms = np.array(flat, float).reshape(-1, width, 2)
        bounds = to_steps([row.bound for row in rows], decimals)
        return cls(terms[..., 0].astype(np.int64), terms[..., 1], bounds)

    @classmethod
    def join(cls, parts: Sequence["LinearRows"]) -> "LinearRows":
        if len(widths := {part.measures.shape[1] for part in parts}) > 1:
            parts = [part.pad_terms(max(widths)) for part in parts]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def pad_terms(self, width: int) -> "LinearRows":
        """Pads to `width` terms. Rows with more terms are dropped, never truncated."""
        if (missing := width - self.measures.shape[1]) == 0:
            return self
        rows = self.take(~self.has_more_terms(width))
        padding = (0, 0), (0, max(missing, 0))
        measures, coefficients = (np.pad(array, padding)[:, :width] for array in rows[:2])
        return LinearRows(measures, coefficients, rows.bounds)

    def has_more_terms(self, term_count: int) -> Array:
        """[R] whether each row has more than `term_count` terms."""
        return np.asarray(self.coefficients[:, term_count:].any(1))

    def take(self, index: Any) -> "LinearRows":
        return LinearRows(*(array[index] for array in self))

    def to_list(self) -> list[Row]:
        return [
            Row(tuple((m, c) for m, c in zip(measures, coefficients, strict=True) if c), bound)
            for measures, coefficients, bound in zip(*(part.tolist() for part in self), strict=True)
        ]

    def negate(self) -> "LinearRows":
        """Reverses each inequality."""
        return LinearRows(self.measures, -self.coefficients, -self.bounds)

    @property
    def is_difference(self) -> Array:
        """[R] whether each row bounds the difference of two coordinates on the same axis."""
        differences = (self.coefficients[:, :2] == (1, -1)).all(1) & ~self.has_more_terms(2)
        return np.asarray(differences & _ARE_COORDINATES[tuple(self.measures.T[:2] % 8)])

    def get_residuals(self, measures: Array) -> Array:
        """[R] left-hand side minus bound: positive if violated, negative if there is slack."""
        return np.asarray(np.vecdot(self.coefficients, measures[self.measures]) - self.bounds)


_NO_ROWS = LinearRows(np.zeros((0, TERM_COUNT), np.int64), np.zeros((0, TERM_COUNT)), np.zeros(0))


@attrs.frozen(eq=False)
class ConstraintTable:
    canvas_size: Array  # [2] width and height
    min_sizes: Array  # [N, 2]
    tolerance: float
    rows: LinearRows
    row_owners: Array
    options: LinearRows  # the rows of all disjunctions, concatenated
    clauses: Array  # [options] the clause index of each option, ascending from 0
    clause_owners: Array
    areas: Sequence[tuple[int, AreaRatio]]
    multiples: Sequence[tuple[int, GridMultiple]]
    disjoint: Sequence[tuple[int, Disjoint]]
    aspects: Sequence[tuple[int, Aspect]]
    closes_paths: bool = True  # whether the solver derives pairwise bounds, which takes O(N^3)

    @classmethod
    def from_primitives(
        cls, by_owner: Iterable[Sequence[Primitive]], canvas: Canvas, min_sizes: Any
    ) -> "ConstraintTable":
        decimals = canvas.decimals
        by_type: dict[type, list[tuple[int, Any]]] = defaultdict(list)
        for owner, primitives in enumerate(by_owner):
            for primitive in primitives:
                by_type[type(primitive)].append((owner, primitive))
        clauses = [clause.rows for _, clause in by_type[Disjunction]]
        convert = partial(to_steps, decimals=decimals)
        return cls(
            convert((canvas.width, canvas.height)),
            convert(min_sizes).reshape(-1, 2),
            canvas.tolerance * 10.0**decimals,
            LinearRows.from_rows([row for _, row in by_type[Row]], decimals),
            np.array([owner for owner, _ in by_type[Row]], int),
            LinearRows.from_rows([row for rows in clauses for row in rows], decimals),
            np.repeat(np.arange(len(clauses)), [*map(len, clauses)]),
            np.array([owner for owner, _ in by_type[Disjunction]], int),
            by_type[AreaRatio],
            [(i, GridMultiple(e, float(convert(size)))) for i, (e, size) in by_type[GridMultiple]],
            [(i, Disjoint(e, float(convert(gap)))) for i, (e, gap) in by_type[Disjoint]],
            by_type[Aspect],
        )

    @property
    def element_count(self) -> int:
        return len(self.min_sizes)

    @property
    def epsilon(self) -> float:
        """The solver's tolerance: below the validator's, as the errors of two rows can add up."""
        return 0.4 * self.tolerance

    @property
    def inequality_count(self) -> int:
        return len(self.rows.bounds) + len(self.options.bounds)

    @cached_property
    def clause_starts(self) -> Array:
        """[clauses + 1] the index of each clause's first option."""
        return np.searchsorted(self.clauses, np.arange(len(self.clause_owners) + 1))

    @cached_property
    def area_arrays(self) -> tuple[Array, Array]:
        """[ratios, 4] the width and height measures of `a` and `b`, and [ratios] `max_ratio`."""
        ratios = np.array([ratio for _, ratio in self.areas]).reshape(-1, 3)
        elements = ratios[:, [0, 0, 1, 1]].astype(int)
        return MEASURE_COUNT * elements + [SIZE, 4 + SIZE] * 2, ratios[:, 2]

    @cached_property
    def grid_sizes(self) -> Array:
        """[N] the least common multiple of each element's grid sizes, or 0 if it has none."""
        grids = np.zeros(self.element_count)
        for element, size in dict.fromkeys(multiple for _, multiple in self.multiples):
            if size > self.tolerance / 2:  # every value is within tolerance of a finer grid
                ratio = Fraction(grids[element] / size or 1).limit_denominator(10**6)
                grids[element] = min(size * max(1, ratio.numerator), 2 * self.canvas_size.max())
        return grids

    def min_by_clause(self, values: Array) -> Array:
        return np.minimum.reduceat(values, self.clause_starts[:-1])

    def select_owners(self, owners: Iterable[int]) -> "ConstraintTable":
        kept = set(owners)
        rows, clauses = np.isin(self.row_owners, [*kept]), np.isin(self.clause_owners, [*kept])
        return attrs.evolve(
            self._select_rows(rows, clauses),
            areas=[item for item in self.areas if item[0] in kept],
            multiples=[item for item in self.multiples if item[0] in kept],
            disjoint=[item for item in self.disjoint if item[0] in kept],
            aspects=[item for item in self.aspects if item[0] in kept],
        )

    def limit_terms(self, option_term_count: int = TERM_COUNT) -> "ConstraintTable":
        """A relaxation for tensors of a fixed width: drops the rows with more than `TERM_COUNT`
        terms, and the clauses that have an option with more than `option_term_count`."""
        long_options = self.options.has_more_terms(option_term_count)
        widths = {self.rows.measures.shape[1], self.options.measures.shape[1]}
        if widths == {TERM_COUNT} and not long_options.any():
            return self
        clauses = ~np.isin(np.arange(len(self.clause_owners)), self.clauses[long_options])
        table = self._select_rows(~self.rows.has_more_terms(TERM_COUNT), clauses)
        rows, options = table.rows.pad_terms(TERM_COUNT), table.options.pad_terms(TERM_COUNT)
        return attrs.evolve(table, rows=rows, options=options)

    def _select_rows(self, rows: Array, clauses: Array) -> "ConstraintTable":
        """Keeps only the rows and clauses that the boolean masks select."""
        options = clauses[self.clauses]
        return attrs.evolve(
            self,
            rows=self.rows.take(rows),
            row_owners=self.row_owners[rows],
            options=self.options.take(options),
            clauses=(clauses.cumsum() - 1)[self.clauses[options]],
            clause_owners=self.clause_owners[clauses],
        )
