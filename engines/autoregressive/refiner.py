"""Denoising the drafts before decoding.

A decoder commits to its first boxes before it has placed the others. The refiner estimates all
boxes together, so every draft corrects every other. It is trained on an approximation of the IoU.

B layouts, N elements. Boxes are [B, N, 4]: x, y, width and height, as fractions of the canvas.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..conditioning import DEFECT_FLAGS, ConditioningBatch
from ..nn import layers
from ..nn.alignment import ALIGNMENTS, MEASURES, POINTER_DIM, AlignmentOffsets, select_offsets
from ..nn.layers import FOURIER_DIM, MASKED_LOGIT

ITERATION_COUNT = 3
_STDS = 0.012, 0.004  # of a draft, and of an estimate
_OFFSET_COUNT = len(_STDS) * len(ALIGNMENTS)
_PAIR_DIM, _PAIR_GAIN = 32, 2.0
_WIDTH, _ATTENTION_HEADS, _POINTER_HEADS = 128, 4, 8


class RefinerInputs(NamedTuple):
    labels: Tensor  # [B, N]
    boxes: Tensor  # the pins, or else the drafts, or else 0
    is_free: Tensor  # [B, N, 4] 0 for a pin, else 1
    mask: Tensor  # [B, N] 1 if all four values of the box are given, else 0
    canvas: Tensor

    @classmethod
    def from_conditioning(cls, batch: ConditioningBatch) -> Self:
        is_free = batch.pins.isnan()
        boxes = batch.drafts.where(is_free, batch.pins)
        mask = batch.mask & ~boxes.isnan().any(-1)
        return cls(batch.labels, boxes.nan_to_num(), is_free.float(), mask.float(), batch.canvas)


class DraftRefiner(nn.Module):
    stds: Tensor
    measure_coefficients: Tensor

    def __init__(self, label_count: int, layer_count: int) -> None:
        super().__init__()
        self.head_counts = [_ATTENTION_HEADS] * layer_count + [_POINTER_HEADS]
        self.fourier, self.alignment = layers.FourierFeatures(), AlignmentOffsets()
        self.label_embedding = layers.build_embedding(label_count, _WIDTH)
        self.offset_proj = nn.Linear(2 * _OFFSET_COUNT + 1, _PAIR_DIM)
        self.bias_proj = nn.Linear(_PAIR_DIM, sum(self.head_counts))
        fourier_dim = len(_STDS) * len(MEASURES) * FOURIER_DIM
        state_dim = fourier_dim + 8 + 1 + len(DEFECT_FLAGS) + _PAIR_DIM + _OFFSET_COUNT
        self.state_proj = nn.Linear(state_dim, _WIDTH)
        self.layers = layers.build_blocks(layer_count, _WIDTH, dropout=0)
        self.norm = nn.LayerNorm(_WIDTH)
        self.pointer_proj = nn.Linear(_WIDTH, 2 * _POINTER_HEADS * POINTER_DIM)
        self.output_proj = nn.Linear(_WIDTH + _POINTER_HEADS * _OFFSET_COUNT, 4)
        layers.register_constant(self, "stds", [[std] for std in _STDS])
        coefficients = [*zip(*MEASURES.values(), strict=True)]
        layers.register_constant(self, "measure_coefficients", coefficients)

    def forward(self, inputs: RefinerInputs, estimate: Tensor) -> Tensor:
        """One iteration, which improves `estimate`. The first estimate is `inputs.boxes`."""
        versions, mask = torch.stack([inputs.boxes, estimate], 2), inputs.mask[:, None, :, None]
        offsets = self.alignment.forward(versions, self.stds[None, None])
        signs = (offsets / 2).tanh()
        proximity = (1 - signs.square()) * mask
        same_label = inputs.labels[:, None, :, None] == inputs.labels[..., None, None]
        pairs = self.offset_proj.forward(torch.cat([signs, proximity, same_label.float()], -1))
        pairs = functional.silu(pairs) * mask
        biases = _PAIR_GAIN * self.bias_proj.forward(pairs) + (1 - mask) * MASKED_LOGIT
        biases = biases.permute(0, 3, 1, 2).contiguous()
        *layer_biases, pointer_bias = biases.split_with_sizes(self.head_counts, 1)

        # Fourier features with a wavelength below the std would be noise, so they are attenuated.
        fourier = self.fourier.forward((versions @ self.measure_coefficients).unsqueeze(-1))
        attenuation = (-0.5 * (self.stds * self.fourier.frequencies).square()).exp()
        features = [
            (fourier * attenuation.unsqueeze(-2)).flatten(2),
            ((estimate - inputs.boxes) / _STDS[0]).clamp(-4, 4),
            inputs.is_free,
            inputs.canvas.unsqueeze(1).expand(-1, estimate.shape[1], -1),
            pairs.sum(2) / 8,
            (proximity * signs).sum(2),
        ]
        tokens = self.label_embedding.forward(inputs.labels)
        tokens = tokens + self.state_proj.forward(torch.cat(features, -1))
        for block, bias in zip(self.layers, layer_biases, strict=True):
            tokens = block.forward(tokens, layers.build_attention(bias))
        tokens = self.norm.forward(tokens)
        selected = select_offsets(self.pointer_proj.forward(tokens), pointer_bias, offsets)
        correction = self.output_proj.forward(torch.cat([tokens, selected], -1))
        return estimate + _STDS[0] * inputs.is_free * correction
