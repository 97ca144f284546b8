"""The output heads, which predict a box one edge at a time: left, right, top, bottom.

An edge is a categorical choice among candidates. Some are bins, measured from the canvas's origin
or from an anchor edge. The others copy a measure of a placed box. This copy mechanism makes edges
align exactly and rows repeat evenly at any resolution.

B layouts, T boxes predicted in parallel, M slots (the canvas, then the elements), C candidates.
Decoding has no T axis. Boxes are left, right, top, bottom, as fractions of the canvas.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..nn import layers
from ..nn.layers import FOURIER_DIM, MASKED_LOGIT, FusedFourierFeatures, Mlp, register_constant

LEFT, RIGHT, TOP, BOTTOM = range(4)
KEY_DIM, LINK_DIM = 24, 4
UNPINNED_SIZE = 9.0  # puts every candidate that depends on the size outside the canvas

_ABSOLUTE_BINS, _RELATIVE_BINS, _RELATIVE_RANGE = 128, 64, 0.4
_COPY_SCALE = 0.0008
_OFF_CANVAS_PENALTY = 400.0
_DRAFT_PRECISION = 5000.0

# The context of the current box, in the order in which it becomes available. `column_bottom` is the
# bottom of the latest box in the same column, and `square_height` would make the box square.
_CONTEXT = (
    *("prev_left", "prev_right", "prev_top", "prev_bottom", "pinned_width", "pinned_height"),
    *("left", "right", "width", "column_bottom", "square_height", "top"),
)
_INITIAL_CONTEXT_SIZE = 6
_SOURCE = "start", "end", "preceding_start", "preceding_end"  # a placed box and the one before it


def _list_start_copies(axis: int) -> list[dict[str, float]]:
    prev_start, prev_end, size = _CONTEXT[2 * axis], _CONTEXT[2 * axis + 1], _CONTEXT[4 + axis]
    return [
        {"start": 1},
        {"end": 1},
        {prev_start: 1, "start": 1, "preceding_start": -1},  # the same pitch
        {prev_end: 1, "start": 1, "preceding_end": -1},  # the same gap
        {"end": 1, size: -1},  # ends aligned
        {"start": 0.5, "end": 0.5, size: -0.5},  # centers aligned
    ]


def _list_end_copies(start_edge: str) -> list[dict[str, float]]:
    return [
        {"end": 1},
        {"start": 1},
        {start_edge: 1, "end": 1, "start": -1},  # the same size
        {start_edge: -1, "end": 1, "start": 1},  # centers aligned
    ]


class _HeadConfig(NamedTuple):
    context_size: int  # the head reads this prefix of _CONTEXT
    match_feature_count: int
    anchors: tuple[str, ...]
    copies: list[dict[str, float]]  # linear combinations of _CONTEXT and _SOURCE


_HEAD_CONFIGS = (
    _HeadConfig(6, 0, ("prev_left", "prev_right"), _list_start_copies(axis=0)),
    _HeadConfig(7, 2, ("left",), _list_end_copies("left")),
    _HeadConfig(11, 5, ("prev_top", "column_bottom"), _list_start_copies(axis=1)),
    _HeadConfig(12, 7, ("top",), [*_list_end_copies("top"), {"top": 1, "square_height": 1}]),
)


class CopySources(NamedTuple):
    """The boxes that the current box can copy from."""

    boxes: Tensor  # [B, 1, M, 4]
    preceding: Tensor  # [B, 1, M, 4] the box that was placed just before each
    keys: Tensor  # [B, T, M, KEY_DIM]
    links: Tensor  # [B, T, M, LINK_DIM] an embedding of the current box's relations to each
    recency: Tensor  # [B, T, M] 1 for the latest, decaying with age, 0 if unplaced


class Candidates(NamedTuple):
    values: Tensor  # [B, T, C]
    logits: Tensor  # [B, T, C]


class EdgeHead(nn.Module):
    bins: Tensor
    bin_widths: Tensor
    anchors: Tensor
    context_coefficients: Tensor
    source_coefficients: Tensor

    def __init__(self, edge: int, width: int, hidden_width: int) -> None:
        super().__init__()
        context_size, match_feature_count, anchors, copies = _HEAD_CONFIGS[edge]
        context, intervals = _CONTEXT[:context_size], _ABSOLUTE_BINS - 1
        bins = [("", k / intervals, 1 / intervals) for k in range(_ABSOLUTE_BINS)]
        unit = _RELATIVE_RANGE / (_RELATIVE_BINS - 1) ** 2  # bins are denser near the anchor
        for anchor in anchors:
            bins += [(anchor, unit * k * k, unit * max(2 * k, 16)) for k in range(_RELATIVE_BINS)]
        bin_anchors, centers, bin_widths = zip(*bins, strict=True)
        register_constant(self, "bins", centers)
        register_constant(self, "bin_widths", bin_widths)
        register_constant(self, "anchors", [[a == name for a in bin_anchors] for name in context])
        for buffer, names in (("context_coefficients", context), ("source_coefficients", _SOURCE)):
            register_constant(self, buffer, [[c.get(name, 0) for c in copies] for name in names])
        self.copy_count, key_dim = len(copies), KEY_DIM + LINK_DIM + 1 + match_feature_count
        self.output_sizes = [len(bins), len(bins), key_dim * self.copy_count, 1]
        in_features = width + (context_size - _INITIAL_CONTEXT_SIZE) * FOURIER_DIM
        self.mlp = Mlp(in_features, hidden_width, sum(self.output_sizes))

    def forward(
        self,
        features: Tensor,
        context: Tensor,
        keys: Tensor,
        spans: Tensor,  # [B, 1, M, 4] _SOURCE on this axis
        source_bias: Tensor,
        start: Tensor | None,  # the opposite edge, if this edge is an end
        draft: Tensor,
    ) -> Candidates:
        outputs = self.mlp.forward(features)
        logits, shifts, queries, log_precision = outputs.split_with_sizes(self.output_sizes, -1)
        bins = functional.linear(context, self.anchors.mT, self.bins)
        bins = torch.addcmul(bins, shifts.tanh(), 0.5 * self.bin_widths)
        copies = spans @ self.source_coefficients
        copies = copies + (context @ self.context_coefficients).unsqueeze(-2)
        copy_logits = keys @ torch.unflatten(queries, -1, (-1, self.copy_count)) + source_bias
        unclamped = torch.cat([bins, copies.flatten(-2)], -1)
        values = unclamped.clamp(0, 1) if start is None else unclamped.clamp(max=1).maximum(start)
        logits = torch.cat([logits, copy_logits.flatten(-2)], -1)
        logits = logits - (unclamped - values).abs().detach() * _OFF_CANVAS_PENALTY
        # Bayes' rule for a draft with Gaussian noise, whose precision the network estimates.
        precision = _DRAFT_PRECISION * log_precision.clamp(-5, 5).exp() * ~draft.isnan()
        error = values.detach() - layers.fill_nan(draft if start is None else start + draft)
        return Candidates(values, logits - precision * error.square())

    def compute_log_prob(self, candidates: Candidates, target: Tensor) -> Tensor:
        """[B, T] under a mixture of narrow Laplace distributions, centered on the candidates."""
        copy_shape = [candidates.values.shape[-1] - len(self.bins)]
        scales = torch.cat([0.35 * self.bin_widths, self.bins.new_full(copy_shape, _COPY_SCALE)])
        log_densities = -(candidates.values - target).abs() / scales - (2 * scales).log()
        return (candidates.logits.log_softmax(-1) + log_densities).logsumexp(-1)


class BoxHead(nn.Module):
    def __init__(self, width: int, hidden_width: int) -> None:
        super().__init__()
        self.fourier_1d, self.fourier_4d = (FusedFourierFeatures(np.eye(n)) for n in (1, 4))
        self.edge_heads = [EdgeHead(edge, width, hidden_width) for edge in range(4)]
        self.heads = nn.ModuleList(self.edge_heads)

    def forward(
        self,
        hidden: Tensor,
        sources: CopySources,
        previous_box: Tensor,  # [B, T, 4]
        sizes: Tensor,  # [B, T, 2] the pinned width and height, or UNPINNED_SIZE
        drafts: Tensor,  # [B, T, 4] x, y, width, height
        aspect: Tensor,  # [B, 1, 1] the canvas's height over its width
        select_edge: Callable[[int, Candidates], Tensor],  # returns the edge's value, [B, T, 1]
    ) -> Tensor:
        """Boxes [B, T, 4]. Training and decoding differ only in `select_edge`."""
        lefts, rights, tops, bottoms = sources.boxes.chunk(4, -1)
        preceding_x, preceding_y = sources.preceding.chunk(2, -1)
        x_spans = torch.cat([lefts, rights, preceding_x], -1)
        y_spans = torch.cat([tops, bottoms, preceding_y], -1)
        recency = sources.recency.unsqueeze(-1)
        bias = (recency == 0).float() * MASKED_LOGIT
        keys = torch.cat([sources.keys, sources.links, recency], -1)
        features, context = hidden, torch.cat([previous_box, sizes], -1)
        draft_x, draft_y, draft_width, draft_height = drafts.chunk(4, -1)

        def predict_edge(edge: int, spans: Tensor, start: Tensor | None, draft: Tensor) -> Tensor:
            inputs = features, context, keys, spans, bias, start, draft
            return select_edge(edge, self.edge_heads[edge].forward(*inputs))

        def extend_context(values: Tensor, *matches: Tensor) -> None:
            nonlocal features, context, keys
            context = torch.cat([context, values], -1)
            fourier = self.fourier_1d if values.shape[-1] == 1 else self.fourier_4d
            features = torch.cat([features, fourier.forward(values)], -1)
            keys = torch.cat([keys, *(match.float() for match in matches)], -1)

        left = predict_edge(LEFT, x_spans, None, draft_x)
        left_query = left.unsqueeze(-1)
        ends_after_left = rights > left_query
        extend_context(left, _compute_similarity(left_query, lefts), ends_after_left)
        right = predict_edge(RIGHT, x_spans, left, draft_width)
        right_query, width = right.unsqueeze(-1), right - left
        in_column = ends_after_left & (lefts < right_query)
        latest = (recency * in_column).argmax(-2, keepdim=True)
        column_bottom = (bottoms.expand_as(in_column).gather(-2, latest) * (latest > 0)).squeeze(-1)
        values = torch.cat([right, width, column_bottom, width / aspect], -1)
        copied_rights = torch.cat([rights.expand_as(recency), left_query + rights - lefts], -1)
        extend_context(values, _compute_similarity(right_query, copied_rights), in_column)
        top = predict_edge(TOP, y_spans, None, draft_y)
        top_query = top.unsqueeze(-1)
        extend_context(top, _compute_similarity(top_query, tops), in_column & (bottoms > top_query))
        return torch.cat([left, right, top, predict_edge(BOTTOM, y_spans, top, draft_height)], -1)


def _compute_similarity(value: Tensor, others: Tensor) -> Tensor:
    return ((value - others).abs() * -150).exp()
