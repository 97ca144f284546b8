"""The split of a dataset into training and validation layouts."""

import math
from collections.abc import Sequence

from ..domain import limits
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from ..errors import SpecError

_VALIDATION_FRACTION, _MAX_VALIDATION_SIZE = 1 / 12, 500


def split_dataset(layouts: Sequence[Layout]) -> tuple[list[Layout], list[Layout]]:
    """Returns (training, validation). The first layout with each label is always for training.

    Validation takes the last layouts, since adjacent layouts are often near duplicates.
    """
    seen_labels: set[str] = set()
    candidates, limit = [], limits.MAX_ELEMENTS_TO_GENERATE
    for index, layout in enumerate(layouts):
        if 0 < len(layout.elements) <= limit:
            labels = {normalize_label(element.label) for element in layout.elements}
            candidates += [index] * (labels <= seen_labels)
            seen_labels |= labels
    if not candidates:
        raise SpecError.at("$.data", f"needs more layouts of 1 to {limit} boxes that share labels")
    validation_size = min(_MAX_VALIDATION_SIZE, math.ceil(len(layouts) * _VALIDATION_FRACTION))
    held_out = set(candidates[-validation_size:])
    training = [layout for index, layout in enumerate(layouts) if index not in held_out]
    return training, [layouts[index] for index in sorted(held_out)]
