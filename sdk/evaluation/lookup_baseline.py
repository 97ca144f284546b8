"""The nearest-neighbor retrieval baseline."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..metrics.boxes import LabeledBoxes
from ..metrics.similarity import LabelGroups


def retrieve_nearest(
    queries: Sequence[LabeledBoxes], training: LabelGroups, rng: np.random.Generator
) -> Iterator[LabeledBoxes]:
    """Yields per query the boxes of a random training layout with the nearest label counts."""
    vocabulary = sorted({label for labels in training for label in labels})

    def count_labels(labels: Sequence[str]) -> list[int]:
        return [labels.count(label) for label in vocabulary]

    label_sets = list(training)
    counts = np.array([count_labels(labels) for labels in label_sets], np.int16)
    group_sizes = np.array([len(group) for group in training.values()])
    for query in queries:
        labels = query.labels
        if labels not in training:
            distances = abs(counts - np.array(count_labels(labels), np.int16)).sum(1)
            weights = group_sizes * (distances == distances.min())
            labels = label_sets[rng.choice(len(label_sets), p=weights / weights.sum())]
        yield _assign_boxes(query.labels, LabeledBoxes(labels, rng.choice(training[labels])), rng)


def _assign_boxes(
    labels: tuple[str, ...], source: LabeledBoxes, rng: np.random.Generator
) -> LabeledBoxes:
    """Assigns each label a box of `source`: with that label, else an unused one, else any."""
    unused: dict[str, list[int]] = {}
    for index in rng.permutation(len(source.labels)).tolist():
        unused.setdefault(source.labels[index], []).append(index)
    matched = [unused[label].pop() if unused.get(label) else None for label in labels]
    spare = [index for indices in unused.values() for index in indices]
    spare = [*rng.integers(len(source.labels), size=len(labels)).tolist(), *spare]
    return LabeledBoxes(labels, source.corners[[spare.pop() if i is None else i for i in matched]])
