"""The network: an encoder over the conditioning, and a decoder that takes one step per element.

Elements are placed from top to bottom. A pointer network selects the next one, so the order of the
spec's list has no effect. A step's input token encodes the current element and the previous box.

B layouts, M slots (the canvas, then the N elements), T steps in parallel, D width, H heads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..conditioning import ConditioningBatch
from ..nn import layers
from ..nn.alignment import ALIGNMENTS, AlignmentOffsets
from ..nn.architecture import BaseArchitecture, LayerCount, Width
from ..nn.conditioned_network import PAIR_FEATURES, ConditionedNetwork
from ..nn.label_predictor import MAX_ELEMENTS
from ..nn.layers import FOURIER_DIM, MASKED_LOGIT, Attention, Mlp, fill_nan
from .heads import KEY_DIM, LINK_DIM, UNPINNED_SIZE, BoxHead

NAME = "autoregressive"
RECENCY_DECAY = 0.7
_POINTER_DIM, _SUMMARY_DIM = 48, 32
_PIN_STD, _DRAFT_STD = 0.003, 0.012
_UNKNOWN_TOP = 2.0  # below the canvas
_PAIR_GAIN = 4.0  # lets the few attention-bias weights learn as fast as the others


@attrs.frozen(kw_only=True)
class Architecture(BaseArchitecture):
    decoder_layers: LayerCount = 3
    head_width: Width = 192


class PointerInputs(NamedTuple):
    """The inputs of the pointer network, by slot."""

    keys: Tensor  # [B, _POINTER_DIM, M]
    precedence: Tensor  # [B, M, M] the bias on the column's logit while the row is pending
    tops: Tensor  # [B, 1, M] from a pin or a draft, or else _UNKNOWN_TOP
    top_penalty: Tensor  # [B, 1, M] per unit of distance below the topmost pending element

    def compute_logits(self, queries: Tensor, pending: Tensor) -> Tensor:
        """[B, T, M] for the next element. `pending` [B, T, M] is 1 for an unplaced one, else 0."""
        mask = (1 - pending) * MASKED_LOGIT
        offsets = self.tops - (self.tops - mask).amin(-1, keepdim=True).clamp(max=_UNKNOWN_TOP)
        return queries @ self.keys + pending @ self.precedence - self.top_penalty * offsets + mask


class SlotEncodings(NamedTuple):
    """The encoder's results for each slot, which are all that the decoder reads."""

    hidden: Tensor  # [B, M, D]
    current_tokens: Tensor  # [B, M, D] the slot's term of the input token of its own step
    previous_tokens: Tensor  # [B, M, D] its term of the following step's token
    summaries: Tensor  # [B, M, _SUMMARY_DIM] the decoder sums these over the pending elements
    key_values: Tensor  # [B, M, layers, 2, H, D / H] the initial KV cache
    pairs: Tensor  # [B, M, M, 2 H + LINK_DIM] the attention bias if pending and if placed; links
    sizes: Tensor  # [B, M, 2] the pinned width and height
    drafts: Tensor  # [B, M, 4]
    aspect: Tensor  # [B, 1, 1]
    mask: Tensor  # [B, M]
    pointer: PointerInputs


class EncoderDecoder(ConditionedNetwork):
    canvas_box: Tensor

    def __init__(self, label_count: int, architecture: Architecture) -> None:
        pair_width = 3 * architecture.heads + LINK_DIM + 1
        super().__init__(label_count, architecture, pair_width)
        width, head_count, dropout = architecture.width, architecture.heads, architecture.dropout
        head_width = architecture.head_width
        self.pair_proj = nn.Linear(PAIR_FEATURES, pair_width, bias=False)
        self.alignment = AlignmentOffsets()
        self.proximity_bias = nn.Linear(len(ALIGNMENTS), head_count, bias=False)
        self.proximity_proj = nn.Linear(2 * len(ALIGNMENTS), width, bias=False)
        self.draft_correction = nn.Linear(width + len(ALIGNMENTS), 4, bias=False)
        self.encoder = layers.build_blocks(architecture.encoder_layers, width, dropout)
        self.decoder = layers.build_blocks(architecture.decoder_layers, width, dropout)
        self.encoder_norm = nn.LayerNorm(width)
        self.encoder_proj = nn.Linear(width, sum(self._get_output_widths(width)))
        self.progress_proj = nn.Linear(6 * FOURIER_DIM + _SUMMARY_DIM + 2 * FOURIER_DIM, width)
        self.decoder_norm = nn.LayerNorm(width)
        self.box_head = BoxHead(width, head_width)
        self.query_key_mlp = Mlp(width + 6 * FOURIER_DIM, head_width, _POINTER_DIM + KEY_DIM)
        self.top_penalty = nn.Parameter(torch.full((), 0.6))
        layers.register_constant(self, "canvas_box", [0, 1, 0, 1])
        self.box_fourier = layers.FusedFourierFeatures(  # of the edges, the width and the height
            [[1, 0, 0, 0, -1, 0], [0, 1, 0, 0, 1, 0], [0, 0, 1, 0, 0, -1], [0, 0, 0, 1, 0, 1]]
        )
        self.count_fourier = layers.FusedFourierFeatures(np.eye(2) / (2 * MAX_ELEMENTS))

    @property
    def encoder_variant(self) -> str:
        return f"{self.architecture.heads}-heads-{len(self.encoder)}+{len(self.decoder)}-layers"

    def _get_output_widths(self, width: int) -> list[int]:
        return [width, width, _SUMMARY_DIM, _POINTER_DIM, 2 * len(self.decoder) * width]

    def encode(self, conditioning: ConditioningBatch) -> SlotEncodings:
        head_count, pair_padding = self.architecture.heads, (0, 0, 1, 0, 1, 0)
        canvas, elements, relations, structure = self.embed_conditioning(conditioning)
        mask = functional.pad(conditioning.mask, (1, 0), value=True)
        pairs = (self.pair_proj.forward(relations) + structure) * _PAIR_GAIN
        pairs = functional.pad(pairs, pair_padding)
        biases, links, precedence = pairs.split_with_sizes([3 * head_count, LINK_DIM, 1], -1)
        biases = biases + ((~mask).float() * MASKED_LOGIT)[:, None, :, None]
        proximity, density, offsets = self._compute_proximity(conditioning)
        bias = functional.pad(self.proximity_bias.forward(proximity) * _PAIR_GAIN, pair_padding)
        bias = (biases[..., :head_count] + bias).permute(0, 3, 1, 2).contiguous()
        elements = elements + self.proximity_proj.forward(torch.cat([density.log(), offsets], -1))
        hidden = torch.cat([canvas, elements], 1)
        for block in self.encoder:
            hidden = block.forward(hidden, layers.build_attention(bias))
        hidden = self.encoder_norm.forward(hidden)
        outputs = self.encoder_proj.forward(hidden)
        widths = self._get_output_widths(hidden.shape[-1])
        current, previous, summaries, keys, key_values = outputs.split_with_sizes(widths, -1)
        # Later boxes copy the first one, so its draft must be corrected before decoding.
        correction = self.draft_correction.forward(torch.cat([hidden[:, 1:] / 4, offsets], -1))
        boxes = torch.stack([conditioning.pins, conditioning.drafts + _DRAFT_STD * correction], 2)
        pins, drafts = functional.pad(boxes, (0, 0, 0, 0, 1, 0), value=torch.nan).unbind(2)
        tops = torch.where(pins[..., 1].isnan(), drafts[..., 1], pins[..., 1]).unsqueeze(1)
        return SlotEncodings(
            hidden=hidden,
            current_tokens=current + hidden,
            previous_tokens=previous,
            summaries=summaries / 4,
            key_values=torch.unflatten(key_values, -1, (len(self.decoder), 2, head_count, -1)),
            pairs=torch.cat([biases[..., head_count:], links], -1),
            sizes=fill_nan(pins[..., 2:], UNPINNED_SIZE),
            drafts=drafts,
            aspect=conditioning.canvas[:, :1, None].exp(),
            mask=mask,
            pointer=PointerInputs(
                keys.mT / _POINTER_DIM**0.5,
                precedence[..., 0],
                fill_nan(tops, _UNKNOWN_TOP),
                100 * self.top_penalty * ~tops.isnan(),
            ),
        )

    def _compute_proximity(self, batch: ConditioningBatch) -> tuple[Tensor, Tensor, Tensor]:
        """[B, N, N, ALIGNMENTS] how nearly the pins and drafts of two elements are aligned. Also
        [B, N, ALIGNMENTS] each: its sum for each element, and the mean offset that it weights."""
        boxes = batch.pins.where(~batch.pins.isnan(), batch.drafts).unsqueeze(2)
        std = _PIN_STD + _DRAFT_STD * (~batch.drafts[..., None, :1].isnan()).float()
        signs = (self.alignment.forward(fill_nan(boxes), std) / 2).tanh()
        proximity = (1 - signs.square()) * self.alignment.find_defined(boxes)
        density = proximity.sum(2) + 0.5
        return proximity, density, 4 * (proximity * signs).sum(2) / density

    def decode(
        self,
        tokens: Tensor,
        box_features: Tensor,  # of the previous box
        summary: Tensor,
        counts: Tensor,  # [..., 2] of the placed and the pending elements
        attentions: Sequence[Attention],
    ) -> Tensor:
        """The hidden states [..., D] that `box_head` reads."""
        progress = [box_features, summary, self.count_fourier.forward(counts)]
        tokens = tokens + self.progress_proj.forward(torch.cat(progress, -1))
        for block, attention in zip(self.decoder, attentions, strict=True):
            tokens = block.forward(tokens, attention)
        return self.decoder_norm.forward(tokens)

    def compute_query_key(self, hidden: Tensor, box_features: Tensor) -> Sequence[Tensor]:
        """For a box just placed: the pointer query for the next element, and the box's copy key."""
        outputs = self.query_key_mlp.forward(torch.cat([hidden, box_features], -1))
        return outputs.split_with_sizes([_POINTER_DIM, KEY_DIM], -1)
