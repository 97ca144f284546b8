"""The objective: a target point, and the cost per step of deviating from it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import SIZE, Row
from ..lowering.table import LinearRows
from .aesthetics import AestheticTerms
from .backends.linear_program import DeviationCosts
from .points import is_integral, is_start_or_size

# Costs per step. Moving a box costs 1, half for each of its two edges.
_EDGE_COST, _RESIZE_COST = 0.5, 0.6
# (fraction of the size, added cost below it): convex, so shrinking is spread over many boxes.
# The last cost exceeds the collision penalty, so collision resolution stops at that size.
_SHRINK_COSTS = ((0.75, 3.0), (0.6, 50.0))


class SoftRows(NamedTuple):
    rows: LinearRows
    penalties: Array  # per step of violation

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[Row, float]], decimals: int) -> "SoftRows":
        """`pairs` are rows in canvas units, and their penalties."""
        rows = LinearRows.from_rows([row for row, _ in pairs], decimals)
        return cls(rows, np.array([penalty for _, penalty in pairs], float))


@attrs.frozen(eq=False)
class Objective:
    target: Array
    aesthetics: AestheticTerms | None = None
    resize_cost: float = _RESIZE_COST
    soft_rows: Sequence[SoftRows] = ()

    @cached_property
    def costs(self) -> DeviationCosts:
        sizes, costs = self.target[SIZE::4], [_EDGE_COST, _EDGE_COST, self.resize_cost]
        fractions, deltas = zip(*_SHRINK_COSTS, strict=True)
        breakpoints = sizes[:, None] - sizes[:, None] * fractions // 1
        return DeviationCosts(np.array(costs), breakpoints, self.resize_cost + np.cumsum(deltas))

    @cached_property
    def integer_mask(self) -> Array:
        """Which measures should be integral: starts and sizes, unless the target is fractional."""
        return np.asarray(is_integral(self.target) & is_start_or_size(self.target))

    def meets_soft_rows(self, point: Array) -> bool:
        return all((rows.get_residuals(point) <= 1e-6).all() for rows, _ in self.soft_rows)
