"""The feasible values of an edge: a range, minus the intervals that clauses exclude.

B beams, M slots, K clauses, A options, I intervals, C candidates. Lengths are in steps.
"""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk.lowering.primitives import END, SIZE, START

from ..nn.layers import ConstantTensor
from .bounds import DERIVATIONS, LITERALS, TOLERANCE
from .constraints import UNBOUNDED, Clauses

_MAX_INTERVALS = 16
_EDGE_LITERALS = ConstantTensor([START, END, 4 + START, 4 + END])
_EDGES_TO_LITERALS = ConstantTensor(LITERALS.T)
_END_WEIGHTS = DERIVATIONS[[END, 4 + END]].reshape(8, 8).T
# [8 + 1, 2 * 4] the derivations of an end's bounds, from a span's other literals and its start.
_END_DERIVATIONS = ConstantTensor(
    [*_END_WEIGHTS * (np.arange(8) % 4 != START)[:, None], _END_WEIGHTS[0] - _END_WEIGHTS[4]]
)


class FeasibleIntervals(NamedTuple):
    lows: Tensor  # [B, I] ascending; unused intervals start above UNBOUNDED
    highs: Tensor
    is_infeasible: Tensor | None = None  # [B, 1] the clauses exclude every value, and are ignored

    def find_nearest(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The ends of the interval nearest to each of `values` [B, C]; [B, 1] without clauses."""
        if self.is_infeasible is None:
            return self.lows, self.highs
        indices = torch.searchsorted((self.highs[:, :-1] + self.lows[:, 1:]) / 2, values)
        return self.lows.gather(1, indices), self.highs.gather(1, indices)

    def normalize(self, length: Tensor) -> Self:
        return self._replace(lows=(self.lows / length).float(), highs=(self.highs / length).float())


class SpanDomain:
    """The feasible spans on `axis` of the elements in `slot` [B, 1], under their `clauses`."""

    def __init__(self, bounds: Tensor, slot: Tensor, axis: int, clauses: Clauses | None) -> None:
        self.bounds, self.flat_bounds = bounds, bounds.flatten(1)
        literals = torch.arange(8 * axis, 8 * axis + 8, device=slot.device)
        self.literals = literals * bounds.shape[-1] + slot
        self.span_bounds = self.flat_bounds.gather(1, self.literals)
        self.thresholds = None if clauses is None else self._compute_thresholds(clauses)

    def find_starts(self) -> FeasibleIntervals:
        bounds = [self.span_bounds.narrow(1, literal, 1) for literal in range(8)]
        low, high = -bounds[4 + START], bounds[START]
        if self.thresholds is None:
            return FeasibleIntervals(low, high)
        min_start, min_end, max_start, max_end = self.thresholds
        hole_lows = torch.maximum(max_start, max_end + bounds[4 + SIZE])
        return _exclude_holes(low, high, hole_lows, min_start.minimum(min_end - bounds[SIZE]))

    def find_ends(self, start: Tensor) -> FeasibleIntervals:
        derived = torch.cat([self.span_bounds, start], 1) @ _END_DERIVATIONS.to(start)
        high, negated_low = derived.view(-1, 2, 4).amin(-1).chunk(2, 1)
        high = high.maximum(start)  # only infeasible constraints need this
        if self.thresholds is None:
            return FeasibleIntervals(-negated_low, high)
        min_start, min_end, max_start, max_end = self.thresholds
        is_met = (start >= min_start - TOLERANCE) | (start <= max_start + TOLERANCE)
        return _exclude_holes(-negated_low, high, max_end.masked_fill(is_met, UNBOUNDED), min_end)

    def assign_edges(self, edges: Tensor) -> Tensor:
        """Returns all bounds, with this span fixed at `edges` [B, 2]."""
        span_bounds = edges @ _EDGES_TO_LITERALS.to(edges)
        return self.flat_bounds.scatter(1, self.literals, span_bounds).view_as(self.bounds)

    def _compute_thresholds(self, clauses: Clauses) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[B, K] `min_start`, `min_end`, `max_start` and `max_end`. A clause stays satisfiable if
        the span meets any one of the four."""
        maxima = self.flat_bounds.gather(1, clauses.literals.flatten(1)).view_as(clauses.weights)
        slack = (maxima * clauses.weights).sum(1, keepdim=True) + clauses.constants
        is_feasible = slack > -TOLERANCE
        minima = torch.where(is_feasible, maxima - slack / clauses.weights, UNBOUNDED)
        minima = minima.flatten(1, 2).unsqueeze(1)  # [B, 1, 2 A, K]
        edges = self.literals.index_select(1, _EDGE_LITERALS.to(self.literals))
        is_edge = clauses.literals.flatten(1, 2).unsqueeze(1) == edges[..., None, None]
        min_start, min_end, *negated = torch.where(is_edge, minima, UNBOUNDED).amin(2).unbind(1)
        # A feasible option that does not involve this span keeps the clause satisfiable.
        involves_span = is_edge.view(-1, 8, *is_feasible.shape[2:]).any(1)
        is_free = (is_feasible[:, 0] & ~involves_span).any(1)
        return min_start.masked_fill(is_free, -UNBOUNDED), min_end, -negated[0], -negated[1]


def _exclude_holes(
    low: Tensor, high: Tensor, hole_lows: Tensor, hole_highs: Tensor
) -> FeasibleIntervals:
    """An interval starts at `low` or at the end of a hole, and extends to the next hole."""
    empty_offset = (hole_lows >= hole_highs - TOLERANCE).to(low.dtype) * (4 * UNBOUNDED)
    hole_lows, hole_highs = hole_lows + empty_offset, hole_highs + empty_offset
    lows = torch.cat([low, hole_highs.maximum(low)], 1)
    is_after = hole_highs.unsqueeze(2) > lows.unsqueeze(1)
    highs = torch.where(is_after, hole_lows.unsqueeze(2), UNBOUNDED).amin(1).minimum(high)
    violations = lows - highs
    is_infeasible = violations.amin(1, keepdim=True) > TOLERANCE
    lows = lows + (violations > TOLERANCE).to(lows.dtype) * (4 * UNBOUNDED)
    # A slice would be exported as keeping all intervals.
    lows, order = lows.topk(torch.sym_min(lows.shape[1], _MAX_INTERVALS), largest=False)
    highs = highs.gather(1, order)
    lows, highs = torch.where(is_infeasible, low, lows), torch.where(is_infeasible, high, highs)
    return FeasibleIntervals(lows, highs, is_infeasible)
