"""The representation of a layout that the metrics use."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ..domain.geometry import Array, stack_corners
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from .overlap import compute_areas, compute_ious


class LabeledBoxes(NamedTuple):
    labels: tuple[str, ...]  # sorted, so layouts with the same labels have the same tuple
    corners: Array  # [N, 4] left, top, right, bottom, as fractions of the canvas

    @classmethod
    def from_layout(cls, layout: Layout, steps: int | None = None) -> "LabeledBoxes":
        """With `steps`, x, y, width and height are floored to multiples of 1 / `steps`."""
        elements = sorted(layout.elements, key=lambda element: normalize_label(element.label))
        corners = stack_corners(elements) / ([layout.canvas.width, layout.canvas.height] * 2)
        if steps:
            starts, sizes = (
                np.floor(values.clip(0, 1) * steps + 1e-9)
                for values in (corners[:, :2], corners[:, 2:] - corners[:, :2])
            )
            corners = np.hstack([starts, starts + sizes]) / steps
        return cls(tuple(normalize_label(element.label) for element in elements), corners)

    def exclude_labels(self, excluded: Container[str]) -> "LabeledBoxes":
        kept = [index for index, label in enumerate(self.labels) if label not in excluded]
        return LabeledBoxes(tuple(self.labels[index] for index in kept), self.corners[kept])


def split_edges(corners: Array) -> list[Array]:
    """Converts [..., N, 4] corners to the `edges` that the functions in `overlap` take."""
    return [corners[..., index, None] for index in (0, 2, 1, 3)]


def compute_corner_ious(first: Array, second: Array) -> Array:
    """[..., N, M] intersection over union. For boxes with no area it is 1 if they are equal."""
    edges = split_edges(first)
    scores: Array = compute_ious(edges, split_edges(second))
    if compute_areas(edges).all():
        return scores
    return np.where((first[..., :, None, :] == second[..., None, :, :]).all(-1), 1, scores)
