"""Transformer layers and input encodings. B layouts, T tokens, H heads, D width."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

FOURIER_DIM = 16
MASKED_LOGIT = -1e9  # unlike -inf, this gives no NaN in the softmax of a fully masked row
_FREQUENCIES = [math.pi / 2 * 2.2 ** (i // 2) for i in range(FOURIER_DIM)]
_PHASES = [math.pi / 2 * (i % 2) for i in range(FOURIER_DIM)]


class FourierFeatures(nn.Module):
    """[..., V] fractions of the canvas -> [..., V * FOURIER_DIM] sines and cosines."""

    frequencies: Tensor
    phases: Tensor

    def __init__(self) -> None:
        super().__init__()
        register_constant(self, "frequencies", _FREQUENCIES)
        register_constant(self, "phases", _PHASES)

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(self.phases, values.unsqueeze(-1), self.frequencies).sin().flatten(-2)


class FusedFourierFeatures(nn.Module):
    """`FourierFeatures` of `values @ matrix`, in two operations. One NaN makes all outputs NaN."""

    frequencies: Tensor
    phases: Tensor

    def __init__(self, matrix: ArrayLike) -> None:
        super().__init__()
        register_constant(self, "frequencies", np.kron(np.array(matrix), _FREQUENCIES).T.tolist())
        register_constant(self, "phases", _PHASES * np.shape(matrix)[1])

    def forward(self, values: Tensor) -> Tensor:
        return functional.linear(values, self.frequencies, self.phases).sin()


def register_constant(module: nn.Module, name: str, values: object) -> None:
    """Adds a buffer that moves between devices with `module` and is not in its state dict."""
    buffer = torch.tensor(values, dtype=torch.float32, device="cpu")
    module.register_buffer(name, buffer, persistent=False)


class ConstantTensor:
    """A constant for code outside a module, cached by dtype and device."""

    def __init__(self, values: ArrayLike) -> None:
        self.values = np.ascontiguousarray(values)
        self.cache: dict[tuple[torch.dtype, torch.device], Tensor] = {}

    def to(self, tensor: Tensor) -> Tensor:
        if (key := (tensor.dtype, tensor.device)) not in self.cache:
            with torch.inference_mode(False):
                self.cache[key] = torch.tensor(self.values, dtype=key[0], device=key[1])
        return self.cache[key]


def fill_nan(values: Tensor, fill: float = 0) -> Tensor:
    return values.masked_fill(values.isnan(), fill)


def build_embedding(row_count: int, width: int, std: float = 1) -> nn.Embedding:
    weight = nn.init.normal_(torch.empty(row_count, width), std=std)
    return nn.Embedding(row_count, width, _weight=weight)


class Mlp(nn.Module):
    def __init__(self, in_features: int, hidden_features: int, out_features: int) -> None:
        super().__init__()
        self.fc1 = nn.Linear(in_features, hidden_features)
        self.fc2 = nn.Linear(hidden_features, out_features)

    def forward(self, features: Tensor) -> Tensor:
        return self.fc2.forward(functional.silu(self.fc1.forward(features)))


Attention = Callable[[Tensor], Tensor]  # queries, keys and values [..., 3 D] -> output [..., D]


def build_attention(bias: Tensor, prefix_kv: Tensor | None = None) -> Attention:
    """Self-attention among [B, T] tokens, which also attend to `prefix_kv` [B, M, 2, H, D / H]."""

    def attend(qkv: Tensor) -> Tensor:
        qkv = torch.unflatten(qkv, -1, (3 * bias.shape[1], -1)).transpose(1, 2)
        queries, keys, values = qkv.chunk(3, 1)
        if prefix_kv is not None:
            prefix_keys, prefix_values = prefix_kv.permute(2, 0, 3, 1, 4).unbind()
            keys, values = torch.cat([prefix_keys, keys], 2), torch.cat([prefix_values, values], 2)
        output = functional.scaled_dot_product_attention(queries, keys, values, bias)
        return output.transpose(1, 2).flatten(2)

    return attend


class TransformerBlock(nn.Module):
    """A pre-norm transformer layer, whose caller supplies the attention function."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.attention_norm = nn.LayerNorm(width)
        self.qkv_proj = nn.Linear(width, 3 * width)
        self.out_proj = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = Mlp(width, 3 * width, width)

    def forward(self, tokens: Tensor, attention: Attention) -> Tensor:
        if self.training and tokens.is_cuda:
            # Outside the blocks, tensors hold coordinates, which need full precision.
            with torch.autocast("cuda", torch.bfloat16):
                return self._apply_sublayers(tokens, attention)
        return self._apply_sublayers(tokens, attention)

    def _apply_sublayers(self, tokens: Tensor, attention: Attention) -> Tensor:
        output = attention(self.qkv_proj.forward(self.attention_norm.forward(tokens)))
        tokens = tokens + self._apply_dropout(self.out_proj.forward(output))
        return tokens + self._apply_dropout(self.mlp.forward(self.mlp_norm.forward(tokens)))

    def _apply_dropout(self, residual: Tensor) -> Tensor:
        return functional.dropout(residual, self.dropout) if self.training else residual


def build_blocks(layer_count: int, width: int, dropout: float) -> nn.ModuleList:
    return nn.ModuleList(TransformerBlock(width, dropout) for _ in range(layer_count))
