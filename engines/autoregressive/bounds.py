"""Bound propagation: bounds on every box, tightened as boxes are placed.

The paper prunes a value only against placed boxes. Here constraints also propagate through unplaced
boxes, so a value is pruned if it leaves them no space. Distances between edges are first closed
under shortest paths, which makes that part exact: under orders, gaps, containment, alignment,
margins, sizes and pins, no allowed value leads to a dead end.

B beams, M slots. `bounds` [B, 2 axes, 2 signs, 4 kinds, M] holds upper bounds; see `constraints`.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sdk.domain.geometry import Array
from sdk.lowering.primitives import EDGE_COEFFICIENTS, END, SIZE
from sdk.solver.difference_bounds import close_paths

from ..nn.layers import ConstantTensor
from ..runtime.pytree import tree_map
from ..scoring import SLIVER_SIZE
from .constraints import ConstraintTensors, Couplings, SumRows

TOLERANCE = 1e-4  # in steps; a smaller violation is rounding error
_KINDS = np.array(EDGE_COEFFICIENTS)
LITERALS = np.concatenate([_KINDS, -_KINDS])  # [8, 2] coefficients of a span's start and end
_SIGNS = ConstantTensor([[[1]], [[-1]]])
_INITIAL_PASSES = 2
_MAX_RESERVED_SIZE = 0.2  # a fraction of the canvas
_WEAK_ORDER_PENALTY = 0.15


def _build_derivations() -> Array:
    """[8, 4, 8] four bounds on each literal of a span: itself, and three sums of two others."""
    derivations = np.zeros((8, 4, 8))
    for literal, target in enumerate(LITERALS):
        derivations[literal, 0, literal] = 1
        other_kinds = [kind for kind in range(4) if kind != literal % 4]
        for index, pair in enumerate(combinations(other_kinds, 2), 1):
            weights = np.linalg.solve(_KINDS[list(pair)].T, target)
            for kind, weight in zip(pair, weights, strict=True):
                derivations[literal, index, kind + 4 * (weight < 0)] = abs(weight)
    return derivations


DERIVATIONS = _build_derivations()
_DERIVATION_MATRIX = ConstantTensor(DERIVATIONS.reshape(32, 8))


class InitialBounds(NamedTuple):
    constraints: ConstraintTensors  # with closed distances [B, 1, 2, 2 signs, 2 M, 2 M]
    conflict: Tensor  # [B, 1] whether the constraints are infeasible
    order_penalty: Tensor | None  # [B, M, M] from 0 to 1, for placing the column before the row

    def expand_to_beams(self, problem_indices: Tensor) -> tuple[ConstraintTensors, Tensor | None]:
        """`constraints` and `order_penalty`. The distances are large, so beams share them."""
        tree = self.constraints._replace(distances=None), self.order_penalty
        constraints, penalty = tree_map(lambda leaf: leaf.index_select(0, problem_indices), tree)
        return constraints._replace(distances=self.constraints.distances), penalty


def compute_reserved_sizes(size_quantiles: Tensor, drafts: Tensor, is_enabled: Tensor) -> Tensor:
    """[B, 2, M] the minimum sizes of unplaced elements, as fractions of the canvas."""
    sizes, half_drafts = size_quantiles.clamp(SLIVER_SIZE, _MAX_RESERVED_SIZE), drafts[..., 2:] / 2
    sizes = torch.where(half_drafts < sizes, half_drafts, sizes).mT * is_enabled[:, None, None]
    return functional.pad(sizes, (1, 0))


def initialize_bounds(constraints: ConstraintTensors, reserved_sizes: Tensor) -> InitialBounds:
    """Propagates the constraints before the first step."""
    bounds, conflict = _reserve_sizes(constraints, reserved_sizes)
    couplings, distances = constraints.couplings, constraints.distances
    if couplings is None or distances is None:
        return InitialBounds(constraints._replace(bounds=bounds), conflict, None)
    # A size bound is a distance between the two edges of a span, and the reverse.
    size_bounds = bounds[:, :, :, SIZE].flip(2).flatten(2).unsqueeze(3)
    closed = distances.scatter_reduce(3, _get_opposite_edges(distances), size_bounds, "amin")
    close_paths(closed, minimum=torch.minimum)
    edges, sizes, centers = _split_by_kind(bounds)
    implied = closed.gather(3, _get_opposite_edges(closed)).view_as(sizes).flip(2)
    feasible = (implied.sum(2, keepdim=True) > -TOLERANCE) & (implied > -sizes.flip(2) - TOLERANCE)
    bounds = torch.cat([edges, torch.where(feasible, implied, sizes), centers], 3)
    distances, conflicts = torch.stack([closed.mT, closed], 2).unsqueeze(1), [conflict]
    for _ in range(_INITIAL_PASSES):
        bounds, conflict = propagate_bounds(bounds, couplings, distances)
        conflicts.append(conflict)
    constraints = constraints._replace(bounds=bounds, distances=distances)
    conflict = torch.cat(conflicts, 1).any(1, keepdim=True)
    return InitialBounds(constraints, conflict, _compute_order_penalty(closed))


def _reserve_sizes(constraints: ConstraintTensors, reserved_sizes: Tensor) -> tuple[Tensor, Tensor]:
    """Bounds with `reserved_sizes` as minimums where they allow it, and [B, 1] any conflict."""
    bounds, canvas_size = _propagate_within_spans(constraints.bounds), constraints.canvas_size
    if constraints.couplings is not None:
        bounds, _ = propagate_couplings(bounds, constraints.couplings)
    edges, sizes, centers = _split_by_kind(bounds)
    max_sizes, negated_min_sizes = sizes.chunk(2, 2)
    reserved = max_sizes.minimum((reserved_sizes * canvas_size.unsqueeze(2))[:, :, None, None])
    sizes = torch.cat([max_sizes, negated_min_sizes.minimum(-reserved.floor())], 2)
    bounds = _propagate_within_spans(torch.cat([edges, sizes, centers], 3))
    # Every bound stays on the canvas, even if the constraints are infeasible.
    limits = _SIGNS.to(bounds).clamp(max=0) * canvas_size[:, :, None, None, None]
    return bounds.maximum(limits), _has_conflict(_compute_slack(bounds))


def _get_opposite_edges(distances: Tensor) -> Tensor:
    """[B, 2, 2 M, 1] for each edge, the index of the other edge of its span."""
    edges = torch.arange(distances.shape[2], device=distances.device)
    return edges.view(2, -1).flip(0).view(-1, 1).expand(distances.shape[0], 2, -1, -1)


def _compute_order_penalty(closed: Tensor) -> Tensor:
    """1 if the row's box cannot start below the column's, and less if it cannot be wholly below."""
    is_above = closed[:, 1, : closed.shape[-1] // 2] <= 0  # each top, against all tops and bottoms
    strong, weak = (order & ~order.mT for order in is_above.chunk(2, -1))
    return torch.maximum(strong.float(), _WEAK_ORDER_PENALTY * weak.float())


def propagate_bounds(bounds: Tensor, couplings: Couplings, distances: Tensor) -> tuple[Tensor, ...]:
    """The bounds after one pass over all constraints, and [B, 1] whether there is a conflict."""
    edges, others = bounds.split_with_sizes([END + 1, 2], 3)
    by_problem = edges.reshape(distances.shape[0], -1, 2, 2, distances.shape[-1], 1)
    edges = (by_problem + distances).amin(-2).view_as(edges)
    tightened = _propagate_within_spans(torch.cat([edges, others], 3))
    return _merge_bounds(bounds, _apply_couplings(tightened, couplings))


def propagate_couplings(bounds: Tensor, couplings: Couplings) -> tuple[Tensor, ...]:
    """Like `propagate_bounds`, without the distances."""
    return _merge_bounds(bounds, _apply_couplings(bounds, couplings))


def _merge_bounds(bounds: Tensor, tightened: Tensor) -> tuple[Tensor, Tensor]:
    """Bounds that would cross are not updated, so one conflict does not affect other spans."""
    slack = _compute_slack(tightened)
    # Updates as small as rounding error would compound over the passes.
    is_update = (bounds - tightened > TOLERANCE / 10) & (slack >= -TOLERANCE)
    return torch.where(is_update, tightened, bounds), _has_conflict(slack)


def _compute_slack(bounds: Tensor) -> Tensor:
    """[B, 2, 1, 1, M] the minimum of upper minus lower bound over each span's measures."""
    return bounds.sum(2, keepdim=True).amin(3, keepdim=True)


def _has_conflict(slack: Tensor) -> Tensor:
    return slack.flatten(1).amin(1, keepdim=True) < -TOLERANCE


def _split_by_kind(bounds: Tensor) -> tuple[Tensor, ...]:
    """The bounds of the edges, the sizes and the centers."""
    return tuple(bounds.split_with_sizes([SIZE, 1, 1], 3))


def _propagate_within_spans(bounds: Tensor) -> Tensor:
    """Makes the bounds of each span's start, end, size and center consistent."""
    derived = _DERIVATION_MATRIX.to(bounds) @ bounds.flatten(2, 3)
    return torch.unflatten(derived, 2, (2, 4, 4)).amin(4)


def _apply_couplings(bounds: Tensor, couplings: Couplings) -> Tensor:
    edges, sizes, centers = _split_by_kind(_apply_sum_rows(bounds, couplings.sum_rows))
    extremes = sizes.abs().clamp(min=1e-9)  # the maximum and the minimum size
    areas = (extremes.prod(1) * couplings.area_ratios).amin(-1)
    implied = areas[:, None, :, None] / extremes.flip(1, 2)
    return _propagate_within_spans(torch.cat([edges, sizes.minimum(implied), centers], 3))


def _apply_sum_rows(bounds: Tensor, rows: SumRows) -> Tensor:
    flat = bounds.flatten(1)
    maxima = flat.gather(1, rows.literals).view_as(rows.weights)
    slack = (maxima * rows.weights).sum(1, keepdim=True) + rows.constants
    implied = (slack * rows.inverse_weights - maxima).flatten(1)
    return flat.scatter_reduce(1, rows.negated_literals, implied, "amin").view_as(bounds)
