"""Alignment features: offsets between the edges, sizes and centers of every two boxes.

B layouts, N boxes, V versions of each box. Boxes are x, y, width and height.
"""

import torch
from torch import Tensor, nn

from .layers import register_constant

POINTER_DIM = 16
# The order of these is part of the model format.
MEASURES = {
    **{"left": (1, 0, 0, 0), "top": (0, 1, 0, 0), "width": (0, 0, 1, 0), "height": (0, 0, 0, 1)},
    **{"right": (1, 0, 1, 0), "bottom": (0, 1, 0, 1), "center": (1, 0, 0.5, 0)},
}
ALIGNMENTS = (
    *((measure, measure) for measure in MEASURES),
    *(("left", "right"), ("right", "left"), ("top", "bottom"), ("bottom", "top")),
)


class AlignmentOffsets(nn.Module):
    coefficients: Tensor

    def __init__(self) -> None:
        super().__init__()
        columns = [MEASURES[pair[side]] for side in (0, 1) for pair in ALIGNMENTS]
        register_constant(self, "coefficients", [*zip(*columns, strict=True)])

    def forward(self, boxes: Tensor, std: Tensor) -> Tensor:
        """[B, N, V, 4] and [B, N, V, 1] -> [B, N, N, V * ALIGNMENTS], divided by the row's std."""
        rows, columns = (boxes @ self.coefficients).chunk(2, -1)
        return ((columns.unsqueeze(1) - rows.unsqueeze(2)) / std.unsqueeze(2)).flatten(3)

    def find_defined(self, boxes: Tensor) -> Tensor:
        """A mask of the offsets that depend on no NaN in `boxes`."""
        rows, columns = (boxes.isnan().float() @ self.coefficients == 0).chunk(2, -1)
        return (columns.unsqueeze(1) & rows.unsqueeze(2)).flatten(3)


def select_offsets(queries_and_keys: Tensor, bias: Tensor, offsets: Tensor) -> Tensor:
    """Pointer heads: each selects the boxes to align with, and returns the offsets to those.

    `bias` is [B, heads, N, N] and `offsets` [B, N, N, F]. The result is [B, N, heads * F].
    """
    projected = torch.unflatten(queries_and_keys, -1, (2, bias.shape[1], -1))
    queries, keys = projected.permute(2, 0, 3, 1, 4).unbind()
    weights: Tensor = (queries @ keys.mT / POINTER_DIM**0.5 + bias).softmax(-1)
    return (weights.transpose(1, 2) @ offsets.clamp(-4, 4)).flatten(2)
