"""Conditioning on structure: the hierarchy, the reading order and the size hints.

The hierarchy is the `inside` relation. Both projections are linear and start at zero, so a model
that was trained without them gives the same results, and learns them when it is fine-tuned.

B layouts, N elements, D width. A pair matrix [B, N, N] relates the row's element to the column's.
"""

import torch
from torch import Tensor, nn

from ..conditioning import RELATIONS, SIZE_HINTS, ConditioningBatch
from .layers import FOURIER_DIM, FourierFeatures, fill_nan

_PAIR_FEATURES, _COUNT_FEATURES = 13, 6
_MAX_COUNT = 100
_LOG_SCALE = 40.0  # at this scale, Fourier features resolve a ratio of about 1.1
_MIN_HINT = 1e-3


class StructureEncoder(nn.Module):
    def __init__(self, width: int, pair_width: int) -> None:
        super().__init__()
        self.fourier = FourierFeatures()
        scalar_count = _COUNT_FEATURES + 1 + len(SIZE_HINTS)
        in_features = 2 * width + scalar_count * FOURIER_DIM + _PAIR_FEATURES
        self.element_proj = nn.Linear(in_features, width, bias=False)
        self.pair_proj = nn.Linear(_PAIR_FEATURES, pair_width, bias=False)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, batch: ConditioningBatch, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """Terms of the element tokens [B, N, D] and of the pair features [B, N, N, pair_width].

        `embeddings` [B, N, D] are those of the labels.
        """
        parents, precedes = batch.relations[..., RELATIONS.index("inside")].float(), batch.order
        pairs, counts = _relate_elements(parents, precedes.float(), batch.labels)
        preceding_count, following_count = counts[..., :1], counts[..., 1:2]
        progress = (preceding_count + 0.5) / (preceding_count + following_count + 1)
        scalars = torch.cat([counts / _MAX_COUNT, progress / 4], -1)
        is_related = (pairs.sum((2, 3)) > 0).unsqueeze(-1)
        hints = batch.size_hints.clamp(min=_MIN_HINT).log() / _LOG_SCALE
        features = [
            parents @ embeddings / parents.sum(2, keepdim=True).clamp(min=1),
            parents.mT @ embeddings / parents.mT.sum(2, keepdim=True).clamp(min=1),
            self.fourier.forward(scalars) * is_related,
            fill_nan(self.fourier.forward(hints)),
            pairs.sum(2).log1p(),
        ]
        return self.element_proj.forward(torch.cat(features, -1)), self.pair_proj.forward(pairs)


def _relate_elements(parents: Tensor, precedes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """[B, N, N, _PAIR_FEATURES] of 0 or 1, and [B, N, _COUNT_FEATURES]."""

    def compose(first: Tensor, second: Tensor) -> Tensor:
        return (first @ second).clamp(max=1)

    def inherit(relation: Tensor, ancestry: Tensor) -> Tensor:
        return compose(compose(ancestry, relation), ancestry.mT)

    identity = torch.eye(labels.shape[1], dtype=parents.dtype, device=parents.device)
    near_ancestors = compose(parents, parents + identity)
    ancestors = compose(near_ancestors, near_ancestors + identity)  # up to four levels
    rank = precedes.sum(1)
    is_next = precedes * (rank.unsqueeze(1) == rank.unsqueeze(2) + 1)
    document_order = inherit(precedes, ancestors + identity)
    directed = [precedes, is_next, document_order, ancestors, inherit(is_next, parents)]
    same_label = (labels.unsqueeze(1) == labels.unsqueeze(2)).float()
    siblings, repeats = compose(parents, parents.mT), inherit(same_label, parents)
    # Such as the titles of two list items, which usually have the same offset and size.
    counterparts = repeats * same_label * (rank.unsqueeze(1) == rank.unsqueeze(2))
    pairs = [*directed, *(matrix.mT for matrix in directed), siblings, repeats, counterparts]
    counted = document_order.mT, document_order, precedes.mT, precedes, ancestors, ancestors.mT
    return torch.stack(pairs, -1), torch.stack([matrix.sum(2) for matrix in counted], -1)
