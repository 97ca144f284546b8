"""Training samples, individually and collated into padded tensors.

B layouts, N element slots. Boxes are left, right, top, bottom, as fractions of the canvas.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk.domain.geometry import Array

from ..conditioning import pad_stack


class Sample(NamedTuple):
    labels: Array  # [N]
    boxes: Array  # [N, 4]
    texts: Array  # [N, C] from `encode_texts`
    parents: Array  # [N] indices, -1 for a top-level element
    log_aspect: float  # log(canvas height / canvas width)
    supplementary: bool = False

    def select_elements(self, mask: Array) -> Self:
        """The children of a removed element become top-level elements."""
        labels, boxes, texts = self.labels[mask], self.boxes[mask], self.texts[mask]
        new_indices = np.append(np.where(mask, mask.cumsum() - 1, -1), -1)
        parents = new_indices[self.parents[mask]]
        return self._replace(labels=labels, boxes=boxes, texts=texts, parents=parents)


class SampleBatch(NamedTuple):
    labels: Tensor
    boxes: Tensor
    texts: Tensor
    parents: Tensor
    mask: Tensor  # [B, N] True for an element, False for padding
    log_aspect: Tensor  # [B]
    supplementary: Tensor  # [B]
    subsampled: Tensor  # [B] set by `drop_elements`
    distorted: Tensor  # [B] set by `distort_axes`

    @classmethod
    def from_samples(cls, samples: Sequence[Sample], device: torch.device) -> Self:
        labels, boxes, texts, parents, log_aspects, supplementary = zip(*samples, strict=True)
        all_false = torch.zeros(len(samples), dtype=torch.bool, device=device)
        return cls(
            pad_stack(labels, 0, device),
            pad_stack([array.astype(np.float32) for array in boxes], 0, device),
            pad_stack(texts, 0, device),
            pad_stack(parents, -1, device),
            pad_stack([np.ones(len(array), bool) for array in labels], False, device),
            torch.tensor(log_aspects, dtype=torch.float32, device=device),
            torch.tensor(supplementary, device=device),
            subsampled=all_false,
            distorted=all_false,
        )

    def select_rows(self, rows: Tensor | slice) -> Self:
        return type(self)(*(tensor[rows] for tensor in self))

    def sample_uniform(self, *shape: int) -> Tensor:
        """[B, *shape] uniform noise from torch's global random state, which the trainer seeds."""
        return self.log_aspect.new_empty(len(self.log_aspect), *shape).uniform_()
