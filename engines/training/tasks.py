"""Conditioning tasks: for each real layout, samples random conditioning that the layout satisfies.

B layouts, N element slots. Every operation runs on the batch's device.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from sdk.metrics.overlap import compute_intersection_lengths

from ..conditioning import RELATIONS, ConditioningBatch
from ..geometry import build_pair_mask, compute_sizes, find_collisions, to_xywh
from .samples import SampleBatch
from .structure import find_siblings, sample_order, sample_parents, sample_size_hints

_TOLERANCE = 1e-5
_TASK_PROBABILITIES = {
    "types": 0.3,
    "sizes": 0.15,
    "relations": 0.13,
    "refinement": 0.08,
    "completion": 0.04,
    "structure": 0.17,
    "mixed": 0.13,
}


class TrainingBatch(NamedTuple):
    conditioning: ConditioningBatch
    boxes: Tensor  # [B, N, 4] the targets, sorted from top to bottom
    has_unbiased_labels: Tensor  # [B] False for a subsampled or supplementary layout


class _TaskSampler:
    """Assigns a random task to each layout. All results broadcast with [B, 1, 1]."""

    def __init__(self, batch: SampleBatch) -> None:
        self.batch, self.slot_count = batch, batch.mask.shape[1]
        value, ends = self.sample_uniform(), accumulate(_TASK_PROBABILITIES.values())
        self.is_task = {
            name: (value >= end - probability) & (value < end)
            for (name, probability), end in zip(_TASK_PROBABILITIES.items(), ends, strict=True)
        }

    def sample_uniform(self, row_count: int = 1, column_count: int = 1) -> Tensor:
        return self.batch.sample_uniform(row_count, column_count)

    def sample_mask(self, probability: Tensor | float, column_count: int = 1) -> Tensor:
        """[B, N, column_count] independent Bernoulli samples."""
        return self.sample_uniform(self.slot_count, column_count) < probability

    def sample_subset(self, column_count: int = 1) -> Tensor:
        """Like `sample_mask`, with a random probability for each layout."""
        return self.sample_uniform(self.slot_count, column_count) < self.sample_uniform().square()

    def sample_mixed(self, probability: float) -> Tensor:
        """Selects each layout of the mixed task with `probability`."""
        return self.is_task["mixed"] & (self.sample_uniform() < probability)


def build_training_batch(batch: SampleBatch, in_reading_order: bool) -> TrainingBatch:
    batch, list_indices = _sort_elements(batch)
    boxes, mask, sampler = batch.boxes, batch.mask, _TaskSampler(batch)
    values = to_xywh(boxes).masked_fill(~mask.unsqueeze(-1), math.nan)
    has_fixed_density = sampler.is_task["relations"] & (sampler.sample_uniform() < 0.6)
    density = torch.where(has_fixed_density, 0.1, 0.6 * sampler.sample_uniform().square())
    density = density * (sampler.is_task["relations"] | sampler.sample_mixed(0.6))
    has_collision = find_collisions(boxes, mask).flatten(1).any(1)
    has_structure = sampler.is_task["structure"] | sampler.sample_mixed(0.3)
    parents = sample_parents(batch, has_structure & (sampler.sample_uniform() < 0.85))
    order = sample_order(batch, parents, has_structure & (sampler.sample_uniform() < 0.7))
    related = parents | order
    is_related = (related | related.mT).any(2, keepdim=True)
    relations = _sample_relations(boxes, density, parents, sampler)
    conditioning = ConditioningBatch(
        labels=batch.labels,
        pins=_sample_pins(values, mask, sampler),
        drafts=_sample_drafts(values, sampler),
        zones=_sample_zones(boxes, density, sampler) & mask.unsqueeze(-1),
        relations=relations & build_pair_mask(mask).unsqueeze(-1),
        ranks=torch.stack([list_indices, mask.sum(1, keepdim=True).expand_as(list_indices)], -1),
        texts=batch.texts,
        canvas=torch.stack([batch.log_aspect, batch.subsampled, batch.distorted, has_collision], 1),
        order=order,
        size_hints=sample_size_hints(batch, has_structure | sampler.is_task["mixed"], is_related),
        mask=mask,
    )
    if not in_reading_order:
        conditioning = conditioning._replace(ranks=_sample_ranks(conditioning, sampler))
    return TrainingBatch(conditioning, boxes, ~(batch.subsampled | batch.supplementary))


def _sort_elements(batch: SampleBatch) -> tuple[SampleBatch, Tensor]:
    """Sorts by top, then left, then descending area. Also returns [B, N] the original indices."""
    boxes, mask = batch.boxes, batch.mask
    top_key, left_key, area_key = (
        (1e5 * key).round().long()
        for key in (boxes[..., 2], boxes[..., 0], 1 - compute_sizes(boxes).prod(-1))
    )
    keys = (top_key * 2**40 + left_key * 2**20 + area_key).masked_fill(~mask, 2**62)
    order = torch.arange(len(keys), device=keys.device)[:, None], keys.argsort(dim=1, stable=True)
    labels, boxes = (batch.labels * mask)[order], (boxes * mask.unsqueeze(-1))[order]
    new_parents = order[1].argsort().gather(1, batch.parents.clamp(min=0))
    parents = new_parents.masked_fill(batch.parents < 0, -1)[order]
    batch = batch._replace(
        labels=labels, boxes=boxes, texts=batch.texts[order], parents=parents, mask=mask[order]
    )
    return batch, (mask.cumsum(1) - 1)[order]


def _sample_pins(values: Tensor, mask: Tensor, sampler: _TaskSampler) -> Tensor:
    is_size, uniform = torch.arange(4, device=values.device) >= 2, sampler.sample_uniform
    field_rates = 0.4 + 0.3 * is_size
    prefix_length = 1 + (uniform() >= 0.6) * (uniform() * mask.sum(1)[:, None, None]).long()
    pinned = (
        (sampler.is_task["sizes"] & is_size)
        | (sampler.is_task["completion"] & (mask.cumsum(1).unsqueeze(-1) <= prefix_length))
        | (sampler.sample_mixed(0.5) & sampler.sample_subset(4) & (uniform(1, 4) < field_rates))
        | (sampler.sample_mixed(0.25) & sampler.sample_subset())
    )
    return values.masked_fill(~pinned, math.nan)


def _sample_drafts(values: Tensor, sampler: _TaskSampler) -> Tensor:
    std = torch.where(sampler.sample_uniform() < 0.6, 0.01, 0.002 * 20 ** sampler.sample_uniform())
    drafted = sampler.is_task["refinement"] | (sampler.sample_mixed(0.2) & sampler.sample_subset())
    return (values + std * torch.randn_like(values)).masked_fill(~drafted, math.nan)


def _sample_zones(boxes: Tensor, density: Tensor, sampler: _TaskSampler) -> Tensor:
    thirds = (1.5 * (boxes[..., ::2] + boxes[..., 1::2])).long().clamp(0, 2)
    horizontal, vertical = (thirds.unsqueeze(-1) == torch.arange(3, device=boxes.device)).unbind(-2)
    vertical = vertical & sampler.sample_mask(density)
    horizontal = horizontal & sampler.sample_mask(density) & (sampler.sample_uniform() < 0.5)
    return torch.cat([vertical, horizontal], -1)


def _sample_relations(
    boxes: Tensor, density: Tensor, parents: Tensor, sampler: _TaskSampler
) -> Tensor:
    def sample_pairs() -> Tensor:
        upper = sampler.sample_mask(density, sampler.slot_count).triu(1)
        return upper | upper.mT

    left, right, top, bottom = edges = boxes.chunk(4, -1)
    intersects = torch.stack(compute_intersection_lengths(edges, edges), -1) > _TOLERANCE
    above = bottom <= top.mT + _TOLERANCE
    left_of = (right <= left.mT + _TOLERANCE) & intersects[..., 1]
    margin = (left - left.mT).minimum(right.mT - right)
    margin = margin.minimum(top - top.mT).minimum(bottom.mT - bottom)
    # Containment is encoded as "inside" in half of the layouts, and as "overlaps" in the others.
    inside = (margin > -_TOLERANCE) & (sampler.sample_uniform() < 0.5)
    parents = parents & (margin > -_TOLERANCE)
    area = compute_sizes(boxes).prod(-1, keepdim=True)
    smaller = area <= 0.9 * area.mT
    position_pairs, size_pairs = sample_pairs(), sample_pairs() & (sampler.sample_uniform() < 0.8)
    # Imitates `no_overlap`: every disjoint pair, among all elements or among a subset.
    no_overlap = sampler.sample_mixed(0.4)
    no_overlap = no_overlap & ((sampler.sample_uniform() < 2 / 3) | sampler.sample_mask(0.6))
    # A spec with content separates floating elements from their siblings.
    separates_siblings = sampler.is_task["structure"] & (sampler.sample_uniform() < 0.4)
    is_separated = (no_overlap & no_overlap.mT) | (separates_siblings & find_siblings(parents))
    relations = {
        "above": position_pairs & above,
        "below": position_pairs & above.mT,
        "left_of": position_pairs & left_of,
        "right_of": position_pairs & left_of.mT,
        "inside": (position_pairs & inside) | parents,
        "contains": (position_pairs & inside.mT) | parents.mT,
        "overlaps": position_pairs & intersects.all(-1) & ~inside & ~inside.mT,
        "smaller": size_pairs & smaller,
        "larger": size_pairs & smaller.mT,
        "same_area": size_pairs & ~smaller & ~smaller.mT,
        "apart": is_separated & ~intersects.all(-1),
    }
    return torch.stack([relations[name] for name in RELATIONS], -1)


def _sample_ranks(conditioning: ConditioningBatch, sampler: _TaskSampler) -> Tensor:
    """[B, N, 2] each element's rank among the identically conditioned elements, and their count.

    Some are marked unique at random, as real specs do through constraints with no conditioning.
    """
    labels, pins, zones = conditioning.labels, conditioning.pins, conditioning.zones
    relations = conditioning.relations[..., : RELATIONS.index("apart")]
    unique = relations.flatten(2).any(-1, keepdim=True)
    unique |= zones.any(-1, keepdim=True) & (sampler.sample_uniform() < 0.7)
    unique |= (conditioning.order | conditioning.order.mT).any(-1, keepdim=True)
    has_hint = ~conditioning.size_hints.isnan().all(-1, keepdim=True)
    unique |= has_hint & (sampler.sample_uniform() < 0.5)
    unique |= ~conditioning.drafts[..., :1].isnan()
    unique |= sampler.sample_mixed(0.6) & sampler.sample_subset()
    features = torch.cat([labels.unsqueeze(-1), pins.nan_to_num(-1), zones], -1)
    identical = (features.unsqueeze(1) - features.unsqueeze(2)).abs().amax(-1) < _TOLERANCE
    identical &= build_pair_mask(conditioning.mask & ~unique[..., 0])
    return torch.stack([identical.tril().sum(-1), 1 + identical.sum(-1)], -1)
