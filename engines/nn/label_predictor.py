"""Predicting the number and the labels of the elements that `extra` adds.

B layouts, N listed elements, L labels. `counts` [B, L] is the histogram of a layout's labels so
far, and `pin_features` [B, PIN_FEATURES] is the result of `pool_pins`.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layers import FOURIER_DIM, MASKED_LOGIT, FourierFeatures, Mlp

MAX_ELEMENTS = 50
PIN_FEATURES = 4 * FOURIER_DIM


class LabelPredictor(nn.Module):
    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.label_count = label_count
        self.fourier = FourierFeatures()
        self.count_head = Mlp(2 * label_count + PIN_FEATURES, 32, MAX_ELEMENTS + 1)
        self.label_head = Mlp(2 * label_count + 2 * FOURIER_DIM + PIN_FEATURES, 128, label_count)

    def pool_pins(self, pins: Tensor) -> Tensor:
        """[B, N, 4], NaN where not pinned -> [B, PIN_FEATURES] the mean Fourier features."""
        return self.fourier.forward(pins).nanmean(1).nan_to_num()

    def predict_total(self, counts: Tensor, pin_features: Tensor) -> Tensor:
        """Logits [B, MAX_ELEMENTS + 1] for the number of elements in the complete layout."""
        return self.count_head.forward(torch.cat([_encode_counts(counts), pin_features], -1))

    def predict_label(self, counts: Tensor, pin_features: Tensor, total: Tensor) -> Tensor:
        """Logits [B, L] for the label of the next element."""
        progress = torch.stack([total, total - counts.sum(-1)], -1) / (8 * MAX_ELEMENTS)
        features = [_encode_counts(counts), self.fourier.forward(progress), pin_features]
        return self.label_head.forward(torch.cat(features, -1))

    def compute_loss(self, labels: Tensor, xywh: Tensor, mask: Tensor) -> Tensor:
        """[B] the loss of predicting each layout, sorted by top edge, from a random subset."""
        one_hot = (functional.one_hot(labels, self.label_count) * mask.unsqueeze(-1)).float()
        total = mask.sum(-1, keepdim=True)
        list_noise, add_noise, pin_noise, top_noise = one_hot.new_empty(4, len(mask), 1).uniform_()
        # Specs with `extra` list few elements, and often those at the top.
        listed_count = (-3 * (1 - list_noise).log()).floor().minimum(total)
        sort_keys = torch.rand_like(one_hot[..., 0]).masked_fill(~mask, 2)
        is_top = (mask.cumsum(1) <= listed_count) & mask & (top_noise < 0.4)
        rank = sort_keys.masked_fill(is_top, -1).argsort().argsort()
        is_pinned = (rank < listed_count) & ((pin_noise < 0.2) | (is_top & (pin_noise < 0.8)))
        pin_features = self.pool_pins(xywh.masked_fill(~is_pinned.unsqueeze(-1), torch.nan))

        def count_labels(visible_count: Tensor) -> Tensor:
            return (one_hot * (rank < visible_count).unsqueeze(-1)).sum(1)

        is_too_few = torch.arange(MAX_ELEMENTS + 1, device=labels.device) < listed_count
        total_logits = self.predict_total(count_labels(listed_count), pin_features)
        total_logits = total_logits.masked_fill(is_too_few, MASKED_LOGIT)
        counts = count_labels((listed_count + add_noise * (total - listed_count)).floor())
        label_target = functional.normalize(one_hot.sum(1) - counts, p=1)
        label_logits = self.predict_label(counts, pin_features, total[:, 0].float())
        total_loss = functional.cross_entropy(total_logits, total[:, 0], reduction="none")
        return total_loss + functional.cross_entropy(label_logits, label_target, reduction="none")


def _encode_counts(counts: Tensor) -> Tensor:
    return torch.cat([counts.log1p(), counts.clamp(max=1)], -1)
