"""Similarity between layouts, and between sets of layouts."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..domain.geometry import Array
from .boxes import LabeledBoxes, compute_corner_ious

DISTINCT_THRESHOLD = 0.8  # layouts with a lower similarity are visibly different
_COPY_THRESHOLD = 0.95

LabelGroups = dict[tuple[str, ...], Array]
"""For each multiset of labels, the corners [layouts, N, 4] of the layouts that have it."""


def group_by_labels(layouts: Iterable[LabeledBoxes]) -> LabelGroups:
    groups: dict[tuple[str, ...], list[Array]] = {}
    for labels, corners in layouts:
        if labels:
            groups.setdefault(labels, []).append(corners)
    return {labels: np.stack(corners) for labels, corners in groups.items()}


def _sum_best_matching(scores: Array) -> float:
    from scipy.optimize import linear_sum_assignment  # slow to import

    return float(scores[linear_sum_assignment(scores, maximize=True)].sum())


def _compare_with_group(boxes: LabeledBoxes, labels: Sequence[str], group: Array) -> list[float]:
    """The mean IoU with each layout in `group`, under the best matching of same-label boxes."""
    same_label = np.array(boxes.labels, str)[:, None] == np.array(labels, str)
    box_count, matrices = (
        max(same_label.shape),
        compute_corner_ious(boxes.corners, group) * same_label,
    )
    return [_sum_best_matching(matrix) / box_count if box_count else 1 for matrix in matrices]


def compute_similarity(first: LabeledBoxes, second: LabeledBoxes) -> float:
    return _compare_with_group(first, second.labels, second.corners[None])[0]


def compute_miou(
    generated: Sequence[LabeledBoxes], real: Sequence[LabeledBoxes]
) -> tuple[float, int]:
    """Maximum IoU (Kikuchi et al. 2021), and the number of matches that it is the mean of."""
    real_groups, total, match_count = group_by_labels(real), 0.0, 0
    for labels, group in group_by_labels(generated).items():
        if (references := real_groups.get(labels)) is not None:
            rows = [_compare_with_group(LabeledBoxes(labels, c), labels, references) for c in group]
            total += _sum_best_matching(np.array(rows))
            match_count += min(len(group), len(references))
    return total / max(1, match_count), match_count


def compute_copy_rate(layouts: Sequence[LabeledBoxes], training: LabelGroups) -> float:
    copy_count = sum(
        max(_compare_with_group(boxes, boxes.labels, training[boxes.labels])) > _COPY_THRESHOLD
        for boxes in layouts
        if boxes.labels in training
    )
    return copy_count / len(layouts)


def compute_variety(first: Sequence[LabeledBoxes], second: Sequence[LabeledBoxes]) -> float:
    """The fraction of indices at which `first` and `second` are visibly different."""
    pairs = zip(first, second, strict=True)
    return sum(compute_similarity(*pair) < DISTINCT_THRESHOLD for pair in pairs) / len(first)


def compute_count_distance(first: Sequence[LabeledBoxes], second: Sequence[LabeledBoxes]) -> float:
    """The total variation distance between the distributions of element counts, from 0 to 1."""
    counts = [[len(boxes.labels) for boxes in layouts] for layouts in (first, second)]
    p, q = (np.bincount(c, minlength=max(map(max, counts)) + 1) / len(c) for c in counts)
    return float(abs(p - q).sum() / 2)
