"""A problem's primitives, as the tensors that bound propagation reads.

Each measure has two literals, itself and its negation, so that every bound is an upper bound.
A row is then `constant + sum(weight * literal) >= 0`, with positive weights.

M slots (the canvas, the elements, padding), R rows, T terms, K clauses of a slot, A options of a
clause. Literals are indexed as [axis, sign, kind of measure, slot]. Lengths are in steps.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk.domain.geometry import Array
from sdk.lowering.primitives import END, MEASURE_COUNT, SIZE, START
from sdk.lowering.table import ConstraintTable, LinearRows
from sdk.solver.difference_bounds import DifferenceBoundMatrix, select_edge_differences

from ..batching import compute_grid_sizes
from ..conditioning import collate_rows, to_device

UNBOUNDED = 1e12  # a finite substitute for infinity, which would produce NaN

# Beyond these limits, clauses cost more decoding time than they save, and are left to the solver.
_MAX_OPTIONS, _MAX_CLAUSES, _MAX_OPTION_TERMS = 8, 160, 2
_MAX_GAP = 0.5
_MAX_LOG_RATIO = 40.0  # a cycle of area ratios would overflow

_Tables = dict[int, ConstraintTable]  # by problem index


class SumRows(NamedTuple):
    """The rows that are neither bounds on one measure nor distances between two edges."""

    literals: Tensor  # [T R]
    negated_literals: Tensor  # [T R]
    weights: Tensor  # [T, R]
    inverse_weights: Tensor  # [T, R]
    constants: Tensor  # [1, R]


class Couplings(NamedTuple):
    """Constraints on several measures, except distances. Padding is trivially satisfied."""

    area_ratios: Tensor  # [2, M, M] the maximum of area i / area j, and the negated minimum
    sum_rows: SumRows


class Clauses(NamedTuple):
    literals: Tensor  # [M, 2, A, K]
    weights: Tensor
    constants: Tensor  # [M, 1, A, K]
    gaps: Tensor  # [M, M] required between two boxes side by side, as a fraction of the canvas


class ConstraintTensors(NamedTuple):
    """Each tensor has a leading axis of problems or beams."""

    canvas_size: Tensor  # [2]
    bounds: Tensor  # [2, 2, 4, M] upper bounds, from the canvas and the rows of one term
    grid_sizes: Tensor  # [M] of the lattice that each slot's edges lie on
    distances: Tensor | None  # [2, 2 M, 2 M] by axis: edge i - edge j is at most [i, j]
    couplings: Couplings | None
    clauses: Clauses | None

    @property
    def variant(self) -> str:
        return "disjunctive" if self.clauses else "linear" if self.couplings else "unary"

    @classmethod
    def from_tables(
        cls, tables: _Tables, mask: Array, canvas_size: Array, device: torch.device
    ) -> Self:
        """For the problems of a `ProblemBatch`. A field that no table needs is None, which gives
        the three values of `variant`."""
        tables = {index: table.limit_terms(_MAX_OPTION_TERMS) for index, table in tables.items()}
        problem_count, slot_count = len(mask), 1 + mask.shape[1]
        rows = LinearRows.join([LinearRows.from_rows([]), *(t.rows for t in tables.values())])
        owners = np.array([*tables], int).repeat([len(t.rows.bounds) for t in tables.values()])
        distances = couplings = clauses = None
        if tables_with_clauses := {i: table for i, table in tables.items() if len(table.clauses)}:
            clauses = _collate_clauses(tables_with_clauses, problem_count, slot_count, device)
        if clauses or rows.coefficients[:, 1].any() or any(t.areas for t in tables.values()):
            matrices, sums = _split_rows(rows, owners, problem_count, slot_count)
            ratios = to_device(_build_area_ratios(tables, problem_count, slot_count), device)
            couplings = Couplings(ratios, SumRows(*(to_device(field, device) for field in sums)))
            distances = to_device(matrices, device)
        bounds, grid_sizes = _build_canvas_bounds(tables, mask, canvas_size)
        _add_unary_rows(bounds, rows, owners)
        tensors = (to_device(array, device) for array in (canvas_size, bounds, grid_sizes))
        return cls._make((*tensors, distances, couplings, clauses))


def _to_literals(rows: LinearRows, slot_count: int) -> Array:
    """[R, T]. Padding is literal 0, the canvas's left edge."""
    element, measure = np.divmod(rows.measures, MEASURE_COUNT)
    axis, kind = np.divmod(measure, 4)
    literals = ((2 * axis + (rows.coefficients > 0)) * 4 + kind) * slot_count + element + 1
    return np.asarray(literals * (rows.coefficients != 0))


def _negate_literals(literals: Array, slot_count: int) -> Array:
    return np.asarray(literals + 4 * slot_count * (1 - 2 * (literals // (4 * slot_count) % 2)))


def _build_canvas_bounds(tables: _Tables, mask: Array, canvas_size: Array) -> tuple[Array, Array]:
    """`bounds` from the canvas and the minimum sizes, and `grid_sizes`."""
    shape = len(mask), 2, 2, 4, 1 + mask.shape[1]
    bounds, grid_sizes = np.zeros(shape), np.ones((shape[0], shape[-1]))
    grid_sizes[:, 1:] = compute_grid_sizes(tables, mask)
    bounds[:, :, 0] = canvas_size[:, :, None, None]
    min_sizes = mask[..., None] * np.ones(2)
    for index, table in tables.items():
        min_sizes[index, : table.element_count] = table.min_sizes
    bounds[:, :, 1, SIZE, 1:] = -min_sizes.mT * grid_sizes[:, None, 1:]
    return bounds, grid_sizes


def _add_unary_rows(bounds: Array, rows: LinearRows, owners: Array) -> None:
    """`owners` [R] is the problem index of each of `rows`."""
    is_unary, slot_count = rows.coefficients[:, 1] == 0, bounds.shape[-1]
    rows = rows.take(is_unary)
    literals = _negate_literals(_to_literals(rows, slot_count)[:, 0], slot_count)
    limits = rows.bounds / abs(rows.coefficients[:, 0])
    np.minimum.at(bounds.reshape(len(bounds), -1), (owners[is_unary], literals), limits)


def _split_rows(
    rows: LinearRows, owners: Array, problem_count: int, slot_count: int
) -> tuple[Array, tuple[Array, ...]]:
    """The distance matrices, and the fields of `SumRows` for the other rows of several terms."""
    mask, axes, elements, kinds = select_edge_differences(rows)
    matrix = DifferenceBoundMatrix.from_shape(problem_count, 2, 2 * slot_count, infinity=UNBOUNDED)
    matrix.add_bounds((owners[mask], axes, *(kinds * slot_count + elements + 1)), rows.bounds[mask])
    is_sum = (rows.coefficients[:, 1] != 0) & ~mask
    rows, counts = rows.take(is_sum), np.bincount(owners[is_sum], minlength=problem_count)
    is_row = np.arange(counts.max(initial=1)) < counts[:, None]
    term_count = (rows.coefficients != 0).sum(1).max(initial=1)
    shape = problem_count, term_count, is_row.shape[1]
    literals, weights = np.zeros(shape, np.int64), np.zeros(shape)
    literals.mT[is_row] = _to_literals(rows, slot_count)[:, :term_count]
    weights.mT[is_row] = abs(rows.coefficients[:, :term_count])
    constants = np.full(is_row.shape, UNBOUNDED)
    constants[is_row] = rows.bounds
    literals = literals.reshape(problem_count, -1)
    negated = _negate_literals(literals, slot_count)
    inverse_weights = 1 / np.where(weights > 0, weights, np.inf)
    return matrix.bounds, (literals, negated, weights, inverse_weights, constants[:, None])


def _build_area_ratios(tables: _Tables, problem_count: int, slot_count: int) -> Array:
    matrix = DifferenceBoundMatrix.from_shape(problem_count, slot_count)
    ratios = [(i, r.a + 1, r.b + 1, r.max_ratio) for i, t in tables.items() for _, r in t.areas]
    if ratios:
        owners, firsts, seconds, max_ratios = zip(*ratios, strict=True)
        matrix.add_bounds((owners, firsts, seconds), [*map(math.log, max_ratios)])
        matrix.close(sorted({*firsts} & {*seconds}))
    logs = matrix.bounds
    closed = np.exp(np.where(logs > _MAX_LOG_RATIO, np.inf, logs.clip(-_MAX_LOG_RATIO)))
    return np.stack([closed, -1 / closed.mT], 1)


def _collate_clauses(
    tables: _Tables, problem_count: int, slot_count: int, device: torch.device
) -> Clauses:
    option_count = max(int(np.bincount(table.clauses).max()) for table in tables.values())
    option_count = min(option_count, _MAX_OPTIONS)
    fields = {i: _build_clauses(table, slot_count, option_count) for i, table in tables.items()}
    empty = [field[:0] for field in next(iter(fields.values()))]
    rows = (fields.get(index, empty) for index in range(problem_count))
    return Clauses(*collate_rows(rows, (0, 0, UNBOUNDED, 0), device))


def _build_clauses(table: ConstraintTable, slot_count: int, option_count: int) -> tuple[Array, ...]:
    """The fields of `Clauses`. A clause is listed under every element that it involves."""
    options, starts = table.options, table.clause_starts
    # A short clause repeats its last option. A long one is truncated, which only tightens it.
    option_rows = np.minimum(starts[:-1] + np.arange(option_count)[:, None], starts[1:] - 1)
    literals = _to_literals(options, slot_count)[:, :_MAX_OPTION_TERMS]
    is_involved = np.zeros((slot_count, len(starts) - 1), bool)
    is_involved[literals % slot_count, table.clauses[:, None]] = True
    is_involved[0] = False
    clause_count = min(is_involved.sum(1).max(), _MAX_CLAUSES)
    clause_indices = np.argsort(~is_involved, axis=1, kind="stable")[:, :clause_count]
    mask = np.take_along_axis(is_involved, clause_indices, 1)[:, None, None]
    rows = option_rows[:, clause_indices].swapaxes(0, 1)
    is_gap = options.is_difference & (options.bounds < 0)
    is_gap &= (options.measures[:, :2] % MEASURE_COUNT == [END, START]).all(1)
    gaps = np.zeros((slot_count, slot_count), np.float32)
    widths = (-options.bounds[is_gap] / table.canvas_size[0]).clip(max=_MAX_GAP)
    np.maximum.at(gaps, tuple((literals[is_gap] % slot_count).T), widths)
    weights = np.moveaxis(abs(options.coefficients[rows, :_MAX_OPTION_TERMS]), -1, 1) * mask
    constants = np.where(mask, options.bounds[rows][:, None], UNBOUNDED)
    return np.moveaxis(literals[rows], -1, 1) * mask, weights, constants, gaps
