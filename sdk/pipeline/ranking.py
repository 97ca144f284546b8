"""Ranking the layouts of one spec, and selecting a diverse subset."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..domain.layout import Layout, strip_content
from ..metrics.boxes import LabeledBoxes
from ..metrics.geometric import count_collisions
from ..metrics.similarity import DISTINCT_THRESHOLD, compute_similarity

_COLLISION_PENALTY = 0.25
_REDUNDANCY_PENALTY = 2.0  # typical layouts are similar, so score alone selects near duplicates


def _get_unpinned_boxes(layout: Layout, pinned_ids: set[str]) -> LabeledBoxes:
    unpinned = [element for element in layout if element.id not in pinned_ids]
    return LabeledBoxes.from_layout(strip_content(layout, unpinned))


def select_distinct(layouts: Iterable[Layout], pinned_ids: set[str], count: int) -> list[Layout]:
    """Returns the first `count` of `layouts` that visibly differ from those before them."""
    selected: list[Layout] = []
    # Left-aligned and centered text look different even in equal boxes.
    boxes_by_alignments: dict[tuple[str | None, ...], list[LabeledBoxes]] = {}
    for layout in layouts:
        boxes = _get_unpinned_boxes(layout, pinned_ids)
        alignments = tuple(element.font.align for element in layout if element.font)
        earlier = boxes_by_alignments.setdefault(alignments, [])
        if all(compute_similarity(boxes, other) < DISTINCT_THRESHOLD for other in earlier):
            selected.append(layout)
            earlier.append(boxes)
        if len(selected) == count:
            break
    return selected


def select_diverse(layouts: Sequence[Layout], pinned_ids: set[str], count: int) -> list[Layout]:
    """Returns up to `count` layouts, best first: similar to the others, and with few collisions.

    The elements in `pinned_ids` are identical in all layouts, so similarity ignores them.
    """
    unpinned = [_get_unpinned_boxes(layout, pinned_ids) for layout in layouts]
    scores = [
        np.mean([compute_similarity(a, b) for b in unpinned[:16] if b is not a] or [0])
        - _COLLISION_PENALTY * count_collisions(LabeledBoxes.from_layout(layout).corners)
        for a, layout in zip(unpinned, layouts, strict=True)
    ]
    selected: list[int] = []
    redundancy = np.zeros(len(layouts))  # the maximum similarity to a selected layout
    while len(selected) < count and (is_distinct := redundancy < DISTINCT_THRESHOLD).any():
        gains = np.where(is_distinct, scores - _REDUNDANCY_PENALTY * redundancy, -np.inf)
        selected.append(best_index := int(gains.argmax()))
        similarities = [compute_similarity(boxes, unpinned[best_index]) for boxes in unpinned]
        redundancy = np.maximum(redundancy, similarities)
    return [layouts[index] for index in sorted(selected, key=lambda index: -scores[index])]
