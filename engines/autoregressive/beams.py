"""Scoring the beams of a problem, during decoding and at its end.

P problems, K beams for each, N elements, M = N + 1 slots with the canvas first.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ..conditioning import find_free_edges
from ..runtime.dispatch import ExportedFunction
from ..runtime.pytree import tree_map
from ..scoring import ScoringInputs, compute_consensus, compute_penalties, normalize_boxes
from .heads import TOP

_DEAD_END_COST = 100.0
_USED_HEIGHT_COST = 60.0  # without it, a beam that is about to run out of space would lead
_REPLACEMENT_MARGIN = 2.0


class Placements(NamedTuple):
    """The decoded result for each slot. During decoding, P, K and M are flattened to one axis."""

    boxes: Tensor  # [P, K, M, 4] left, right, top, bottom, in steps
    kept_mass: Tensor  # [P, K, M, 4] each edge's probability mass after constraint pruning
    status: Tensor  # [P, K, M, 2] the decoding step, or -1; whether a constraint was unsatisfiable


class BeamScores(NamedTuple):
    costs: Tensor  # [P, K]
    consensus: Tensor  # [P, K]
    boxes: Tensor  # [P, K, N, 4]
    steps: Tensor  # [P, K, N] the decoding step of each element
    dead_ends: Tensor  # [P, K, N]
    kept_mass: Tensor  # [P, K, N] the minimum over the element's edges
    colliding: Tensor  # [P, K, N, N]


@ExportedFunction
def score_beams(
    inputs: ScoringInputs, placed: Placements, canvas_size: Tensor, conflict: Tensor, peers: Tensor
) -> BeamScores:
    """`conflict` [P, 1] marks the problems whose constraints are infeasible before any step."""
    boxes, steps, dead_ends, kept_mass = _unpack_elements(inputs, placed)
    dead_ends = dead_ends | (conflict[:, None] & (steps == 0))
    normalized = normalize_boxes(boxes, canvas_size)
    penalties, colliding = compute_penalties(inputs, normalized, inputs.mask.unsqueeze(1))
    costs = _compute_costs(penalties, dead_ends, kept_mass)
    consensus = compute_consensus(inputs, normalized, peers)
    return BeamScores(costs, consensus, boxes, steps, dead_ends, kept_mass.amin(3), colliding)


def select_parent_beams(
    inputs: ScoringInputs, canvas_size: Tensor, groups: Tensor, placements: Placements
) -> Tensor:
    """[P K] the beam that each continues from: itself, or its group's best if that is cheaper by
    `_REPLACEMENT_MARGIN`. A finished problem keeps its beams.

    `groups` [G, P K / G] lists all beams in order, and each group is within one problem.
    """
    shape = inputs.mask.shape[0], -1, inputs.mask.shape[1] + 1
    placements = tree_map(lambda tensor: torch.unflatten(tensor, 0, shape), placements)
    boxes, steps, dead_ends, kept_mass = _unpack_elements(inputs, placements)
    boxes, mask = normalize_boxes(boxes, canvas_size), inputs.mask.unsqueeze(1)
    penalties, _ = compute_penalties(inputs, boxes, mask & (steps >= 0))
    costs = _compute_costs(penalties, dead_ends, kept_mass)
    costs = costs + _USED_HEIGHT_COST * boxes[..., TOP].amax(2)
    is_unfinished = (mask & (steps < 0)).float().amax(2) > 0
    costs = (costs * is_unfinished).view_as(groups)
    replaced = costs > costs.amin(1, keepdim=True) + _REPLACEMENT_MARGIN
    return torch.where(replaced, groups.gather(1, costs.argmin(1, keepdim=True)), groups).flatten()


def _unpack_elements(inputs: ScoringInputs, placements: Placements) -> tuple[Tensor, ...]:
    """Boxes, steps, dead ends and kept mass, without the canvas. Pins and padding cost nothing."""
    boxes, kept_mass, status = (tensor[:, :, 1:] for tensor in placements)
    steps, dead_ends = status.unbind(3)
    is_free = find_free_edges(inputs.pins) & inputs.mask.unsqueeze(2)
    kept_mass = torch.where(is_free.unsqueeze(1), kept_mass, 1)
    return boxes, steps, (dead_ends > 0) & inputs.mask.unsqueeze(1), kept_mass


def _compute_costs(penalties: Tensor, dead_ends: Tensor, kept_mass: Tensor) -> Tensor:
    return penalties + _DEAD_END_COST * dead_ends.float().sum(2) - kept_mass.log().sum((2, 3))
