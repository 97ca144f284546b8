"""A smooth approximation of 1 - IoU, as a training loss."""

import torch
from torch import Tensor

from ..geometry import compute_sizes, to_edges

_SIZE_OFFSET = 0.003  # bounds the relative error of a thin box


def compute_iou_loss(xywh: Tensor, target_edges: Tensor) -> Tensor:
    """[..., 4] each -> [...]. Unlike 1 - IoU itself, this has a gradient for disjoint boxes."""
    errors = torch.unflatten((to_edges(xywh) - target_edges).abs(), -1, (2, 2)).sum(-1)
    return 1 - (-(errors / (compute_sizes(target_edges) + _SIZE_OFFSET)).log1p().sum(-1)).exp()
