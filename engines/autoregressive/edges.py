"""Sampling the four edges of one element within its bounds. B beams, M slots."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..runtime.pytree import tree_map
from .bounds import propagate_bounds, propagate_couplings
from .constraints import ConstraintTensors
from .heads import BOTTOM, LEFT, RIGHT, TOP, Candidates
from .intervals import SpanDomain
from .logits_processor import SamplingParams, enforce_gaps, sample_edge, snap_to_grid


class EdgeSampler:
    def __init__(
        self,
        constraints: ConstraintTensors,
        bounds: Tensor,
        slot: Tensor,  # [B, 1] the element's slot
        row: Tensor,  # [B] its index among the slots of all beams
        boxes: Tensor,  # [B, M, 4] 0 for unplaced slots
        previous_box: Tensor,
        drafts: Tensor,
        params: SamplingParams,
        noise: Sequence[Tensor],
    ) -> None:
        self.constraints, self.bounds, self.slot, self.boxes = constraints, bounds, slot, boxes
        self.params, self.noise = params, noise
        self.canvas_size = constraints.canvas_size.chunk(2, 1)
        self.grid_size, clauses = constraints.grid_sizes.gather(1, slot), constraints.clauses
        self.clauses = tree_map(lambda tensor: tensor.flatten(0, 1).index_select(0, row), clauses)
        self.gaps = None
        if self.clauses is not None:  # to the placed boxes that extend into the current row
            self.gaps = self.clauses.gaps * (boxes[..., BOTTOM] > previous_box[:, TOP, None])
        self.has_draft = (~drafts[:, :1].isnan()).float()
        self.values: list[Tensor] = []
        self.kept_mass: list[Tensor] = []
        self.dead_ends: list[Tensor] = []

    def select_edge(self, edge: int, candidates: Candidates) -> Tensor:
        axis, is_end = divmod(edge, 2)
        length, start = self.canvas_size[axis], self.values[-1] if is_end else None
        if self.gaps is not None and not axis:
            # A start follows the ends of other boxes, and an end precedes their starts.
            values, step = candidates.values, 1 / length.float()
            if is_end:
                values = -enforce_gaps(-values, -self.boxes[..., LEFT], self.gaps, step)
            else:
                values = enforce_gaps(values, self.boxes[..., RIGHT], self.gaps, step)
            candidates = candidates._replace(values=values)
        if start is None:
            self.domain = SpanDomain(self.bounds, self.slot, axis, self.clauses)
        intervals = self.domain.find_starts() if start is None else self.domain.find_ends(start)
        fraction, kept_mass = sample_edge(
            candidates, intervals.normalize(length), self.params, self.noise[edge], self.has_draft
        )
        value = snap_to_grid(fraction * length, intervals, start, self.grid_size)
        if start is not None:
            self._assign_span(torch.cat([start, value], 1), axis)
        if intervals.is_infeasible is not None:
            self.dead_ends.append(intervals.is_infeasible)
        self.values.append(value)
        self.kept_mass.append(kept_mass)
        return (value / length).float()

    def _assign_span(self, edges: Tensor, axis: int) -> None:
        self.bounds = self.domain.assign_edges(edges)
        couplings, distances = self.constraints.couplings, self.constraints.distances
        if couplings is None or distances is None:
            return
        if axis:
            self.bounds, conflict = propagate_bounds(self.bounds, couplings, distances)
            self.dead_ends.append(conflict)
        else:  # the width can bound the height, so only the distances are deferred
            self.bounds, _ = propagate_couplings(self.bounds, couplings)
