"""Conversion of layouts to training samples, and the dataset statistics that a model stores."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from sdk import Layout, ModelInfo
from sdk.domain.geometry import Array
from sdk.domain.labels import normalize_label
from sdk.io.categories import collect_labels

from ..geometry import build_pair_mask, find_collisions, find_nested_pairs
from ..nn.label_predictor import MAX_ELEMENTS
from ..nn.text_encoder import encode_texts
from .augmentation import resize_canvas
from .batches import bucket_by_length
from .samples import Sample, SampleBatch

_SMALL_SIZE_PERCENTILE = 2
_MIN_NESTING_RATE = 0.1
_MAX_COLLISION_RATE = 0.04  # per pair of elements; screens have 0.01 and photographs 0.1
_MAX_STATISTICS_SAMPLES = 20_000
_CPU = torch.device("cpu")


def find_labels(layouts: Sequence[Layout]) -> tuple[str, ...]:
    """Returns one spelling of each label, in alphabetical order."""
    return tuple(
        sorted({normalize_label(label): label for label in collect_labels(layouts)}.values())
    )


def to_samples(
    layouts: Sequence[Layout], model: ModelInfo, notes: Counter[str], supplementary: bool = False
) -> list[Sample]:
    """Counts the clipped and dropped boxes and layouts in `notes`, by reason."""
    samples = []
    for layout in layouts:
        width, height = layout.canvas.width, layout.canvas.height
        known = [element for element in layout.elements if model.supports_label(element.label)]
        edges = np.array([(e.left, e.right, e.top, e.bottom) for e in known]).reshape(-1, 4)
        edges = edges / [width, width, height, height]
        boxes = edges.clip(0, 1)
        visible, clipped = (boxes[:, 1::2] > boxes[:, ::2]).all(1), abs(boxes - edges) > 1e-4
        notes["boxes left out for a label not in training"] += len(layout.elements) - len(known)
        notes["boxes left out for having no area on the canvas"] += int((~visible).sum())
        notes["boxes clipped to the canvas"] += int(clipped[visible].any(1).sum())
        if not 0 < visible.sum() <= MAX_ELEMENTS:
            notes[f"layouts left out for having no boxes, or more than {MAX_ELEMENTS}"] += 1
            continue
        labels = np.array([model.get_label_index(element.label) for element in known], np.int64)
        texts = encode_texts([element.text for element in known])
        indices: dict[str | None, int] = {element.id: index for index, element in enumerate(known)}
        parents = np.array([indices.get(element.parent, -1) for element in known], np.int64)
        sample = Sample(labels, boxes, texts, parents, math.log(height / width), supplementary)
        samples.append(sample.select_elements(visible))
    return samples


def compute_size_quantiles(samples: Sequence[Sample], label_count: int) -> Array:
    """Returns [label_count, 2]: a low percentile of each label's widths and heights."""
    labels = np.concatenate([sample.labels for sample in samples])
    boxes = np.concatenate([sample.boxes for sample in samples])
    sizes = boxes[:, 1::2] - boxes[:, ::2]
    percentiles = np.zeros((label_count, 2))
    for label in np.unique(labels):
        percentiles[label] = np.percentile(sizes[labels == label], _SMALL_SIZE_PERCENTILE, axis=0)
    return percentiles


def estimate_log_aspect_range(samples: Sequence[Sample]) -> Array:
    """Returns the 1st and 99th percentiles of `log_aspect` after augmentation."""
    indices = torch.randint(len(samples), [2000]).tolist()
    batch = SampleBatch.from_samples([samples[index] for index in indices], _CPU)
    return np.percentile(resize_canvas(batch, batch.mask.any(1)).log_aspect.numpy(), [1, 99])


def _subsample_into_buckets(samples: Sequence[Sample]) -> list[SampleBatch]:
    return bucket_by_length(samples[:: math.ceil(len(samples) / _MAX_STATISTICS_SAMPLES)], _CPU)


def has_few_collisions(samples: Sequence[Sample]) -> bool:
    """Whether boxes rarely collide, as in designs and unlike in photographs."""
    buckets = _subsample_into_buckets(samples)
    collision_count = sum(int(find_collisions(b.boxes, b.mask).sum()) for b in buckets)
    pair_count = sum(int(build_pair_mask(bucket.mask).sum()) for bucket in buckets)
    return collision_count <= _MAX_COLLISION_RATE * pair_count


def find_nesting(samples: Sequence[Sample], labels: Sequence[str]) -> dict[str, list[str]]:
    """Maps a label to those it contains in `_MIN_NESTING_RATE` or more of the layouts with both."""
    cooccurrences, containments = np.zeros((2, len(labels), len(labels)))
    for bucket in _subsample_into_buckets(samples):
        one_hot, all_pairs = torch.eye(len(labels))[bucket.labels], build_pair_mask(bucket.mask)
        inside = find_nested_pairs(bucket.boxes, bucket.mask)
        for counts, pairs in ((cooccurrences, all_pairs), (containments, inside.mT)):
            counts += (one_hot.mT @ pairs.to(one_hot.dtype) @ one_hot > 0).sum(0).numpy()
    is_frequent = (containments > 0) & (containments >= _MIN_NESTING_RATE * cooccurrences)
    return {
        outer: [labels[inner] for inner in np.flatnonzero(row).tolist()]
        for outer, row in zip(labels, is_frequent, strict=True)
        if row.any()
    }
