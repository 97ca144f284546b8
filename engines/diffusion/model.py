"""The denoiser: a transformer that estimates boxes from their noisy coordinates.

Each coordinate has a Gaussian prior: wide if it is free, narrow around a draft, exact for a pin.
The network corrects the posterior mean under this prior, in units of the posterior std. That is the
v-prediction of Salimans and Ho (2022); known coordinates are conditioning, never overwritten.

B layouts, M slots (the canvas, then the elements), D width, H heads.
x      [B, M, 4]  noisy x, y, width, height, as fractions of the canvas
sigma  [B, 1, 1]  or [1, 1, 1]: the standard deviation of the noise, in the same units
"""

from typing import NamedTuple

import attrs
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..conditioning import ConditioningBatch
from ..nn.alignment import ALIGNMENTS, MEASURES, POINTER_DIM, AlignmentOffsets, select_offsets
from ..nn.architecture import BaseArchitecture, LayerCount, Width
from ..nn.conditioned_network import PAIR_FEATURES, ConditionedNetwork
from ..nn.layers import FOURIER_DIM, MASKED_LOGIT, build_attention, build_blocks, register_constant
from ..nn.text_encoder import TextEncoder

NAME = "diffusion"
FREE_MEANS, FREE_STD, DRAFT_STD = (0.25, 0.4, 0.45, 0.15), 0.28, 0.015
_MIN_STD = 0.0015
_PAIR_DIM, _PAIR_GAIN = 32, 2.0
_POINTER_HEADS = 6
_ESTIMATE_COUNT = 2  # the posterior mean, and the self-conditioning input
_OFFSET_COUNT = _ESTIMATE_COUNT * len(ALIGNMENTS)


@attrs.frozen(kw_only=True)
class Architecture(BaseArchitecture):
    width: Width = 192
    denoiser_layers: LayerCount = 4
    text: bool = False  # condition on each element's text and its index in the list
    attention: bool = True  # False only for an ablation


class DenoiserContext(NamedTuple):
    """The encoded conditioning, which is the same at every step."""

    tokens: Tensor  # [B, M, D]
    pairs: Tensor  # [B, M, M, _PAIR_DIM]
    attention_mask: Tensor  # [B, M, M, 1] 1 where the row may attend to the column, else 0
    mask_bias: Tensor  # [B, 1, M, M] the same mask as an additive bias
    means: Tensor  # [B, M, 4] of the prior
    variances: Tensor  # [B, M, 4] 0 for pins, the canvas and padding

    def compute_posterior(self, x: Tensor, sigma: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and std of each coordinate given `x`, under the Gaussian prior alone."""
        gain = self.variances / (self.variances + sigma.square())
        return self.means.lerp(x, gain), sigma * gain.sqrt()


class Denoiser(ConditionedNetwork):
    measure_coefficients: Tensor
    std_factors: Tensor
    free_means: Tensor
    canvas_xywh: Tensor

    def __init__(self, label_count: int, architecture: Architecture) -> None:
        pair_width = architecture.heads + _PAIR_DIM
        super().__init__(label_count, architecture, pair_width)
        width, head_count, dropout = architecture.width, architecture.heads, architecture.dropout
        self.reads_text, self.uses_attention = architecture.text, architecture.attention
        self.text_encoder = TextEncoder(width) if architecture.text else None
        self.rank_proj = nn.Linear(3 * FOURIER_DIM, width)
        self.null_embedding = nn.Parameter(torch.zeros(width))
        self.pair_proj = nn.Linear(PAIR_FEATURES + 2, pair_width)
        self.encoder = build_blocks(architecture.encoder_layers, width, dropout)
        self.denoiser = build_blocks(architecture.denoiser_layers, width, dropout)
        self.offset_proj = nn.Linear(2 * _OFFSET_COUNT, _PAIR_DIM)
        self.bias_proj = nn.Linear(_PAIR_DIM, len(self.denoiser) * head_count + _POINTER_HEADS)
        fourier_dim = (_ESTIMATE_COUNT * len(MEASURES) + 1) * FOURIER_DIM
        self.state_proj = nn.Linear(fourier_dim + 8 + _PAIR_DIM + _OFFSET_COUNT, width)
        self.norm = nn.LayerNorm(width)
        self.pointer_proj = nn.Linear(width, 2 * _POINTER_HEADS * POINTER_DIM)
        self.output_proj = nn.Linear(width + _POINTER_HEADS * _OFFSET_COUNT, 4)
        register_constant(self, "measure_coefficients", [*zip(*MEASURES.values(), strict=True)])
        self.alignment = AlignmentOffsets()
        register_constant(self, "std_factors", [[1], [0.25]])  # of each estimate
        register_constant(self, "free_means", FREE_MEANS)
        register_constant(self, "canvas_xywh", [0, 0, 1, 1])

    @property
    def encoder_variant(self) -> str:
        suffix = "-text" * self.reads_text + "-no-attention" * (not self.uses_attention)
        return f"{self.architecture.heads}-heads-{len(self.encoder)}-encoder-layers{suffix}"

    def encode(self, batch: ConditioningBatch, dropped: Tensor | None = None) -> DenoiserContext:
        """Layouts in `dropped` [B] are unconditional: they keep only the canvas, the pins, the
        drafts and the size hints."""
        if dropped is not None:
            kept = ~dropped[:, None, None]
            batch = batch._replace(
                labels=batch.labels * kept[..., 0],
                zones=batch.zones & kept,
                relations=batch.relations & kept.unsqueeze(-1),
                ranks=batch.ranks * kept,
                texts=batch.texts * kept,
                order=batch.order & kept,
            )
        canvas, elements, pairs, structure = self.embed_conditioning(batch)
        rank, count = batch.ranks.float().unbind(-1)
        ranks = torch.stack([rank / 100, (count - rank) / 100, (rank + 0.5) / (count + 1) / 4], -1)
        elements = elements + self.rank_proj.forward(self.fourier.forward(ranks))
        if self.text_encoder is not None:
            elements = elements + self.text_encoder.forward(batch.texts)
        if dropped is not None:
            elements = elements + dropped[:, None, None] * self.null_embedding

        # Elements of consecutive ranks are often adjacent on the canvas.
        same_group = 1 if self.reads_text else pairs[..., -1]
        is_next = (rank.unsqueeze(2) == rank.unsqueeze(1) + 1).float() * same_group
        pairs = torch.cat([pairs, is_next.unsqueeze(-1), is_next.mT.unsqueeze(-1)], -1)
        pairs = (self.pair_proj.forward(pairs) + structure) * _PAIR_GAIN
        pairs = functional.pad(pairs, (0, 0, 1, 0, 1, 0))
        bias, pairs = pairs.split_with_sizes([self.architecture.heads, _PAIR_DIM], -1)
        mask = functional.pad(batch.mask, (1, 0), value=True).float()
        diagonal = torch.eye(mask.shape[1], dtype=mask.dtype, device=mask.device)
        mask = diagonal.maximum(mask.unsqueeze(1) * self.uses_attention)
        mask_bias = ((1 - mask) * MASKED_LOGIT).unsqueeze(1)
        bias = (mask_bias + bias.permute(0, 3, 1, 2)).contiguous()
        tokens = torch.cat([canvas, elements], 1)
        for block in self.encoder:
            tokens = block.forward(tokens, build_attention(bias))
        mask = mask.unsqueeze(-1)
        return DenoiserContext(tokens, pairs, mask, mask_bias, *self._compute_prior(batch))

    def _compute_prior(self, batch: ConditioningBatch) -> tuple[Tensor, Tensor]:
        is_free, lacks_draft = batch.pins.isnan(), batch.drafts.isnan()
        means = batch.pins.where(~is_free, batch.drafts.where(~lacks_draft, self.free_means))
        stds = DRAFT_STD + lacks_draft.float() * (FREE_STD - DRAFT_STD)
        variances = stds.square() * (is_free & batch.mask.unsqueeze(-1))
        canvas = self.canvas_xywh.expand(means.shape[0], 1, 4)
        return torch.cat([canvas, means], 1), functional.pad(variances, (0, 0, 1, 0))

    def forward(
        self, context: DenoiserContext, x: Tensor, sigma: Tensor, self_condition: Tensor
    ) -> Tensor:
        """Denoises `x`. `self_condition` is the previous estimate, or else the posterior mean."""
        mean, std = context.compute_posterior(x, sigma)
        estimates = torch.stack([mean, self_condition], 2)  # [B, M, _ESTIMATE_COUNT, 4]
        stds = std.amax(-1)[..., None, None] * self.std_factors + _MIN_STD

        offsets = self.alignment.forward(estimates, stds)
        signs = (offsets / 2).tanh()
        proximity = (1 - signs.square()) * context.attention_mask
        pairs = self.offset_proj.forward(torch.cat([signs, proximity], -1))
        pairs = functional.silu(pairs + context.pairs) * context.attention_mask
        biases = _PAIR_GAIN * self.bias_proj.forward(pairs).permute(0, 3, 1, 2) + context.mask_bias
        head_counts = [self.architecture.heads] * len(self.denoiser) + [_POINTER_HEADS]
        *layer_biases, pointer_bias = biases.contiguous().split_with_sizes(head_counts, 1)

        # Fourier features with a wavelength below the std would be noise, so they are attenuated.
        fourier = self.fourier.forward((estimates @ self.measure_coefficients).unsqueeze(-1))
        fourier = fourier * (-0.5 * (stds * self.fourier.frequencies).square()).exp().unsqueeze(-2)
        sigma_embedding = self.fourier.forward(sigma.clamp(max=8).log() / 200)
        features = [
            fourier.flatten(2),
            sigma_embedding.expand(*mean.shape[:2], -1),
            4 * (mean - context.means),
            ((self_condition - mean) / (std + _MIN_STD)).clamp(-4, 4),
            pairs.sum(2) / 8,
            (proximity * signs).sum(2),
        ]
        tokens = context.tokens + self.state_proj.forward(torch.cat(features, -1))
        for block, bias in zip(self.denoiser, layer_biases, strict=True):
            tokens = block.forward(tokens, build_attention(bias))
        tokens = self.norm.forward(tokens)
        selected = select_offsets(self.pointer_proj.forward(tokens), pointer_bias, offsets)
        correction = self.output_proj.forward(torch.cat([tokens, selected], -1))
        return torch.addcmul(mean, std, correction)
