"""Samples the structure that a spec could state about a real layout: see `StructureEncoder`.

B layouts, N element slots. `selected` [B, 1, 1] marks the layouts that get the conditioning.
"""

import math

import torch
from torch import Tensor

from sdk.metrics import overlap

from ..geometry import build_pair_mask, compute_sizes
from .samples import SampleBatch

_SAME_ROW_OVERLAP = 0.3  # of the smaller height
_LABEL_BUCKETS = 64


def sample_parents(batch: SampleBatch, selected: Tensor) -> Tensor:
    """[B, N, N] whether the column is the row's parent. Some layouts get only a part of these."""
    slot_count = batch.mask.shape[1]
    parents = batch.parents.unsqueeze(-1) == torch.arange(slot_count, device=batch.mask.device)
    is_kept = batch.sample_uniform(slot_count, 1) < 8 * batch.sample_uniform(1, 1)
    return parents & build_pair_mask(batch.mask) & is_kept & selected


def find_siblings(parents: Tensor) -> Tensor:
    """[B, N, N] whether two elements have the same parent, or both have none."""
    parent_keys = parents.cumsum(-1).sum(-1, keepdim=True)
    return parent_keys == parent_keys.mT


def sample_order(batch: SampleBatch, parents: Tensor, selected: Tensor) -> Tensor:
    """[B, N, N] whether the row precedes the column among siblings.

    As in a spec with content, backgrounds and the elements of some labels have no order. As with
    a `reading_order` of selected elements, some layouts order only a random subset.
    """
    edges = left, right, top, bottom = batch.boxes.chunk(4, -1)
    siblings = find_siblings(parents) & build_pair_mask(batch.mask)
    area, height = overlap.compute_areas(edges), bottom - top
    covers = (overlap.compute_coverage(edges).mT > 0.5) & (area >= area.mT)
    label_noise = batch.sample_uniform(_LABEL_BUCKETS).gather(1, batch.labels % _LABEL_BUCKETS)
    is_floating = label_noise < 0.6 * batch.sample_uniform(1) - 0.15
    is_kept = batch.sample_uniform(batch.mask.shape[1]) < 3 * batch.sample_uniform(1)
    siblings &= build_pair_mask(~(covers & siblings).any(2) & ~is_floating & is_kept)
    vertical_overlap = overlap.compute_intersection_lengths(edges, edges)[1]
    same_row = vertical_overlap > _SAME_ROW_OVERLAP * height.minimum(height.mT)
    x, y = left + right, top + bottom
    # The pairwise order may have cycles, so elements are ranked by their number of predecessors.
    rank = (torch.where(same_row, x > x.mT, y > y.mT) & siblings).sum(2, keepdim=True)
    rank = rank * batch.mask.shape[1] + batch.mask.cumsum(1).unsqueeze(-1)
    order: Tensor = (rank < rank.mT) & siblings & selected
    return order


def sample_size_hints(batch: SampleBatch, selected: Tensor, has_structure: Tensor) -> Tensor:
    """[B, N, SIZE_HINTS]. Only an element in `has_structure` [B, N, 1] gets its text's length."""
    slot_count, sizes = batch.mask.shape[1], compute_sizes(batch.boxes).clamp(min=1e-4)
    looseness = 0.1 * 15 ** batch.sample_uniform(1, 4)
    slack = (1 - batch.sample_uniform(slot_count, 4)) ** -looseness  # at least 1
    lengths = batch.texts[..., :1]
    bounds = [sizes / slack[..., :2], (sizes * slack[..., 2:]).clamp(max=1)]
    hints = torch.cat([*bounds, sizes[..., :1] / sizes[..., 1:], lengths], -1)

    def sample_elements(probability: float) -> Tensor:
        is_kept = batch.sample_uniform(slot_count, 1) < 1.3 * batch.sample_uniform(1, 1)
        return is_kept & selected & (batch.sample_uniform(1, 1) < probability)

    has_length = has_structure & (lengths > 0) & (batch.sample_uniform(1, 1) < 0.6)
    has_minimum = sample_elements(0.3) | (has_length & (batch.sample_uniform(1, 1) < 0.7))
    is_bounded = [has_minimum, has_minimum, *[sample_elements(0.2)] * 2]
    is_given = torch.cat(is_bounded, -1) & (batch.sample_uniform(1, 4) < 0.8)
    is_given = torch.cat([is_given, sample_elements(0.3), has_length], -1)
    return hints.masked_fill(~(is_given & batch.mask.unsqueeze(-1)), math.nan)
