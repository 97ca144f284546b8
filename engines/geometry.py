"""Box conversions and pairwise tests. `boxes` is [..., N, 4]: left, right, top, bottom."""

import torch
from torch import Tensor

from sdk.metrics import overlap


def compute_sizes(boxes: Tensor) -> Tensor:
    return boxes[..., 1::2] - boxes[..., ::2]


def to_xywh(boxes: Tensor) -> Tensor:
    return torch.cat([boxes[..., ::2], compute_sizes(boxes)], -1)


def to_edges(xywh: Tensor) -> Tensor:
    starts = xywh[..., :2]
    return torch.stack([starts, starts + xywh[..., 2:]], -1).flatten(-2)


def build_pair_mask(mask: Tensor) -> Tensor:
    """[..., N] -> [..., N, N] True for the pairs of two different elements in `mask`."""
    indices = torch.arange(mask.shape[-1], device=mask.device)
    off_diagonal = indices.unsqueeze(1) != indices
    return mask.unsqueeze(-1) & mask.unsqueeze(-2) & off_diagonal


def find_nested_pairs(boxes: Tensor, mask: Tensor) -> Tensor:
    """[..., N, N] whether the row's box is inside the column's."""
    coverage: Tensor = overlap.compute_coverage(boxes.chunk(4, -1))
    return build_pair_mask(mask) & (coverage >= overlap.NESTED_COVERAGE)


def find_collisions(boxes: Tensor, mask: Tensor, may_nest: Tensor | bool = True) -> Tensor:
    """[..., N, N] the colliding pairs among the elements in `mask`."""
    colliding: Tensor = overlap.find_visible_collisions(boxes.chunk(4, -1), may_nest)
    return colliding & build_pair_mask(mask)
