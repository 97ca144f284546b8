"""The decoder's KV cache. B beams, M slots, H heads, D width.

It has a fixed size. The encoder prefills every slot, and the step after an element is placed
overwrites that element's slot.
"""

from collections.abc import Sequence

from torch import Tensor


def split_key_values(key_values: Tensor, layer_count: int) -> tuple[Tensor, ...]:
    """[B, M, layers, 2, H, D / H] -> each layer's keys and then its values, [B, H, M, D / H]."""
    return key_values.flatten(2, 4).transpose(1, 2).chunk(2 * layer_count, 1)


class KVCache:
    """The cache during one step, which writes at `index`: the beam, head and slot, [B, H, 1]."""

    def __init__(self, tensors: Sequence[Tensor], index: tuple[Tensor, ...]) -> None:
        self.tensors, self.index = list(tensors), index

    def update(self, layer: int, keys: Tensor, values: Tensor) -> list[Tensor]:
        """Returns all keys and values of `layer`. The original tensors are not modified."""
        for i, entry in enumerate((keys, values), 2 * layer):
            self.tensors[i] = self.tensors[i].index_put(self.index, entry)
        return self.tensors[2 * layer : 2 * layer + 2]

    def attend(self, layer: int, bias: Tensor, qkv: Tensor) -> Tensor:
        _, head_count, _, head_dim = self.tensors[0].shape
        queries, keys, values = qkv.view(-1, 3 * head_count, 1, head_dim).chunk(3, 1)
        keys, values = self.update(layer, keys, values)
        scores: Tensor = queries @ keys.mT / head_dim**0.5 + bias
        return (scores.softmax(-1) @ values).flatten(1)
