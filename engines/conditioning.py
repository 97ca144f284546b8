"""The conditioning inputs of the networks, and their collation into batches.

B layouts, N element slots. Lengths are fractions of the canvas, and NaN means unspecified.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk.domain.geometry import Array

# The order of these names is part of the model format.
RELATIONS = (
    *("above", "below", "left_of", "right_of", "inside", "contains", "overlaps"),
    *("smaller", "larger", "same_area", "apart"),
)
ZONES = ("top", "middle", "bottom", "left", "center", "right")
# The aspect ratio is that of the fractions, and the length is in characters.
SIZE_HINTS = ("min_width", "min_height", "max_width", "max_height", "aspect_ratio", "text_length")
# Training flags the layouts that have these defects, and generation leaves the flags unset.
DEFECT_FLAGS = ("subsampled", "distorted", "colliding")


class ConditioningFeatures(NamedTuple):
    """The conditioning of a batch, on the host."""

    labels: Array  # [B, N]
    pins: Array  # [B, N, 4] x, y, width, height
    drafts: Array  # [B, N, 4]
    zones: Array  # [B, N, ZONES]
    relations: Array  # [B, N, N, RELATIONS], from the row's element to the column's
    ranks: Array  # [B, N, 2] the index among the interchangeable elements, and their count
    texts: Array  # [B, N, C] from `encode_texts`
    canvas: Array  # [B, 1 + DEFECT_FLAGS] log(height / width), then the flags
    order: Array  # [B, N, N] whether the row's element precedes the column's in a reading order
    size_hints: Array  # [B, N, SIZE_HINTS]
    mask: Array  # [B, N] False for padding

    @classmethod
    def from_labels(cls, labels: Array, mask: Array) -> Self:
        shape, pair_shape = labels.shape, (*labels.shape, labels.shape[1])
        return cls(
            labels,
            np.full((*shape, 4), np.nan, np.float32),
            np.full((*shape, 4), np.nan, np.float32),
            np.zeros((*shape, len(ZONES)), bool),
            np.zeros((*pair_shape, len(RELATIONS)), bool),
            np.zeros((*shape, 2), np.int64),
            np.zeros((*shape, 1), np.int64),
            np.zeros((len(labels), 1 + len(DEFECT_FLAGS)), np.float32),
            np.zeros(pair_shape, bool),
            np.full((*shape, len(SIZE_HINTS)), np.nan, np.float32),
            mask,
        )

    def select_rows(self, index: int | Array) -> "ConditioningFeatures":
        """An integer `index` gives views of one layout's features, without the axis B."""
        return ConditioningFeatures(*(field[index] for field in self))


class ConditioningBatch(NamedTuple):
    """`ConditioningFeatures` on a device."""

    labels: Tensor
    pins: Tensor
    drafts: Tensor
    zones: Tensor
    relations: Tensor
    ranks: Tensor
    texts: Tensor
    canvas: Tensor
    order: Tensor
    size_hints: Tensor
    mask: Tensor

    @classmethod
    def from_features(cls, features: ConditioningFeatures, device: torch.device) -> Self:
        return cls(*(to_device(field, device) for field in features))


def find_free_edges(pins: Tensor) -> Tensor:
    """[B, N, 4] whether the network predicts the left, right, top and bottom edge."""
    return torch.unflatten(pins.isnan(), 2, (2, 2)).mT.flatten(2)


def pad_stack(arrays: Sequence[Array], fill: float, device: torch.device) -> Tensor:
    """Stacks `arrays`, padding each axis with `fill` to its maximum length."""
    shapes = {array.shape for array in arrays}
    if len(shapes) == 1:
        return to_device(np.array(arrays, arrays[0].dtype), device)
    stacked = np.full((len(arrays), *map(max, zip(*shapes, strict=True))), fill, arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return to_device(stacked, device)


def collate_rows(
    rows: Iterable[Sequence[Array]], fills: Sequence[float], device: torch.device
) -> list[Tensor]:
    """Applies `pad_stack` to each column of `rows`, with the corresponding value of `fills`."""
    columns = zip(zip(*rows, strict=True), fills, strict=True)
    return [pad_stack(arrays, fill, device) for arrays, fill in columns]


def to_device(array: Array, device: torch.device) -> Tensor:
    if device.type == "mps" and array.dtype == float:  # MPS does not support float64
        array = array.astype(np.float32)
    return torch.from_numpy(array).to(device)
