"""A problem's primitives, as the tensors that projection reads.

B layouts, M slots (the canvas, then the elements), R rows, K clauses, A options of a clause,
Q area ratios, T terms. Measures are fractions of the canvas, and every row is scaled so that its
largest coefficient is 1. Padding has no coefficients and is always satisfied.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk import Problem
from sdk.domain.geometry import Array
from sdk.lowering.primitives import CENTER, END, MEASURE_COUNT, SIZE, START
from sdk.lowering.table import TERM_COUNT, ConstraintTable, LinearRows
from sdk.solver.difference_bounds import get_pairwise_bounds

from ..conditioning import collate_rows

_UNBOUNDED = 9.0
_MAX_OPTIONS = 8
_MARGIN = 0.1  # in steps


class RowTensors(NamedTuple):
    measures: Tensor  # [B, R, T], or [B, K, A, T] for clauses
    coefficients: Tensor
    bounds: Tensor  # [B, R] or [B, K, A]

    def compute_residuals(self, measures: Tensor) -> Tensor:
        """Each row's value at `measures` [B, 8 M] minus its bound, so positive if violated."""
        terms = measures.gather(1, self.measures.flatten(1)).view_as(self.coefficients)
        return (terms * self.coefficients).sum(-1) - self.bounds


class AreaRatios(NamedTuple):
    """Each ratio requires `sum(signs * log(sizes)) <= max_log_ratios`."""

    sizes: Tensor  # [B, Q, T] the measure indices of two widths and heights
    signs: Tensor  # [B, Q, T]
    max_log_ratios: Tensor  # [B, Q]


class ConstraintTensors(NamedTuple):
    rows: RowTensors
    clauses: RowTensors | None
    areas: AreaRatios | None
    step_sizes: Tensor  # [B, 2] one horizontal and one vertical step

    @property
    def variant(self) -> str:
        return "rows" + "-clauses" * bool(self.clauses) + "-areas" * bool(self.areas)

    @classmethod
    def from_problems(cls, problems: Sequence[Problem], repeats: int, device: torch.device) -> Self:
        repeated = (arrays for arrays in map(_build_arrays, problems) for _ in range(repeats))
        tensors = collate_rows(repeated, (0, 0, _UNBOUNDED) * 3 + (0,), device)
        clauses = RowTensors(*tensors[3:6]) if tensors[3].shape[1] else None
        areas = AreaRatios(*tensors[6:9]) if tensors[6].shape[1] else None
        return cls(RowTensors(*tensors[:3]), clauses, areas, tensors[9])


def _build_arrays(problem: Problem) -> tuple[Array, ...]:
    """The fields of `ConstraintTensors` for one problem, flattened."""
    table = problem.table.limit_terms()
    pin_count = sum(requirement.constraint is None for requirement in problem.requirements)
    rows = table.rows.take(table.row_owners >= pin_count)  # pins come first, and never move
    if problem.spec.constraints:
        rows = LinearRows.join([rows, _build_canvas_rows(table)])
    pairs = np.array([(a, b) for _, (a, b, _) in table.areas], np.int64).reshape(-1, 2, 1)
    return (
        *_normalize_rows(rows, table.canvas_size),
        *_normalize_rows(table.options, table.canvas_size).take(_select_feasible_options(table)),
        ((pairs + 1) * MEASURE_COUNT + [SIZE, 4 + SIZE]).reshape(-1, TERM_COUNT),
        np.tile(np.array([1, 1, -1, -1], np.float32), (len(pairs), 1)),
        np.log([ratio.max_ratio for _, ratio in table.areas], dtype=np.float32),
        (1 / table.canvas_size).astype(np.float32),
    )


def _build_canvas_rows(table: ConstraintTable) -> LinearRows:
    spans, min_sizes = np.arange(2 * table.element_count)[:, None], table.min_sizes.reshape(-1, 1)
    measures, coefficients = np.zeros((2, 3 * len(spans), TERM_COUNT), int)
    measures[:, 0] = (4 * spans + [START, END, SIZE]).ravel()
    coefficients[:, 0] = np.tile([-1, 1, -1], len(spans))
    bounds = np.hstack([0 * min_sizes, table.canvas_size[spans % 2], -min_sizes]).ravel()
    return LinearRows(measures, coefficients, bounds)


def _normalize_rows(rows: LinearRows, canvas_size: Array) -> LinearRows:
    kinds, magnitudes = rows.measures % 4, abs(rows.coefficients)
    is_oblique = (magnitudes % 1 > 0).any(1) & (kinds != SIZE).all(1)
    errors = np.where(is_oblique, magnitudes.sum(1) / 2, (kinds == CENTER).any(1) / 2)
    bounds = rows.bounds - errors - _MARGIN  # so that a row still holds when its edges are rounded
    coefficients = rows.coefficients * canvas_size[rows.measures // 4 % 2]
    scale = abs(coefficients).max(1).clip(1e-30)
    return LinearRows(
        rows.measures + MEASURE_COUNT,
        (coefficients / scale[:, None]).astype(np.float32),
        (bounds / scale).clip(-_UNBOUNDED, _UNBOUNDED).astype(np.float32),
    )


def _select_feasible_options(table: ConstraintTable) -> Array:
    """[K, at most _MAX_OPTIONS] the options of each clause that the other constraints allow.

    A short clause repeats its last option, and a long one is truncated.
    """
    if not len(table.clause_owners):
        return np.zeros((0, 1), int)
    is_infeasible = get_pairwise_bounds(table).find_infeasible_rows(table.options)
    counts = np.bincount(table.clauses, ~is_infeasible).astype(int).clip(1, _MAX_OPTIONS)[:, None]
    indices = table.clause_starts[:-1, None] + np.minimum(np.arange(counts.max()), counts - 1)
    return np.asarray(np.lexsort((is_infeasible, table.clauses))[indices])
