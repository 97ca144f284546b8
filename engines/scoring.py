"""Scoring the candidate layouts of a problem, by penalties and by consensus.

P problems, K candidates, N element slots. `boxes` is [P, K, N, 4], and `canvas_size` [P, 2].
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk.domain.geometry import Array
from sdk.metrics.overlap import compute_ious

from .conditioning import ConditioningBatch, to_device
from .geometry import compute_sizes, find_collisions

SLIVER_SIZE = 0.007  # a fraction of the canvas
_COLLISION_COST, _SLIVER_COST, _CONSENSUS_WEIGHT = 3.0, 2.0, 20.0
_MAX_PEERS = 31


class ScoringInputs(NamedTuple):
    labels: Tensor  # [P, N]
    mask: Tensor  # [P, N]
    pins: Tensor  # [P, N, 4]
    drafts: Tensor
    may_nest: Tensor  # [P, N, N]
    penalizes_collisions: Tensor  # [P, 1]

    @classmethod
    def from_conditioning(cls, batch: ConditioningBatch, may_nest: Array, is_tidy: bool) -> Self:
        """Collisions are penalized only if `is_tidy`."""
        nesting = to_device(may_nest, batch.mask.device)
        penalizes = batch.mask.new_full((len(may_nest), 1), is_tidy)
        return cls(batch.labels, batch.mask, batch.pins, batch.drafts, nesting, penalizes)


def score_candidates(inputs: ScoringInputs, boxes: Tensor, canvas_size: Tensor) -> Tensor:
    """[P, K] each candidate's penalty minus its consensus score. Lower is better."""
    boxes, peers = normalize_boxes(boxes, canvas_size), select_peers(boxes.shape[1], boxes.device)
    penalties, _ = compute_penalties(inputs, boxes, inputs.mask.unsqueeze(1))
    return penalties - compute_consensus(inputs, boxes, peers)


def normalize_boxes(boxes: Tensor, canvas_size: Tensor) -> Tensor:
    spans = torch.unflatten(boxes, -1, (2, 2))
    return (spans / canvas_size[:, None, None, :, None]).flatten(3).float()


def compute_penalties(inputs: ScoringInputs, boxes: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The cost [P, K] and the colliding pairs [P, K, N, N] of the elements in `mask` [P, K, N]."""
    colliding = find_collisions(boxes, mask, inputs.may_nest.unsqueeze(1))
    colliding = colliding & inputs.penalizes_collisions[..., None, None]
    # Real screens use thin boxes as dividers, but a requested element should not become one.
    is_free = (inputs.pins.isnan() & inputs.drafts.isnan())[:, None, :, 2:] & mask.unsqueeze(-1)
    is_sliver = (compute_sizes(boxes) <= SLIVER_SIZE) & is_free
    penalties = _COLLISION_COST / 2 * colliding.float().sum((2, 3))
    return penalties + _SLIVER_COST * is_sliver.float().sum((2, 3)), colliding


@cache
def select_peers(candidate_count: int, device: torch.device) -> Tensor:
    """[K, peers] the indices of the candidates that each candidate is compared with."""
    offsets = np.arange(1, np.clip(candidate_count, 2, _MAX_PEERS + 1))
    return to_device((np.arange(candidate_count)[:, None] - offsets) % candidate_count, device)


def compute_consensus(inputs: ScoringInputs, boxes: Tensor, peers: Tensor) -> Tensor:
    """[P, K] the weighted mean IoU of each box with the peers' best match of the same label."""
    same_label = inputs.labels.unsqueeze(1) == inputs.labels.unsqueeze(2)
    same_label = same_label & inputs.mask.unsqueeze(1) & inputs.mask.unsqueeze(2)
    ious = compute_ious(boxes.unsqueeze(2).chunk(4, -1), boxes[:, peers].chunk(4, -1))
    ious = ious * same_label.float()[:, None, None]
    total = (ious.amax(4) + ious.amax(3)).sum(3).mean(2)
    mean_iou: Tensor = total / (2 * inputs.mask.float().sum(1, keepdim=True))
    # Where boxes may collide, those that fill the canvas would always match best.
    return _CONSENSUS_WEIGHT * mean_iou * inputs.penalizes_collisions
