"""Sampling the labels of the elements that `extra` adds."""

from collections.abc import Sequence

import numpy as np
import torch

from sdk import LayoutSpec, ModelInfo

from .conditioning import pad_stack, to_device
from .nn.label_predictor import MAX_ELEMENTS, LabelPredictor
from .nn.layers import MASKED_LOGIT
from .sampling import sample_categorical, sample_uniform
from .serialization import normalize_pins


def sample_extra_labels(
    predictor: LabelPredictor,
    model: ModelInfo,
    specs: Sequence[LayoutSpec],
    rngs: Sequence[np.random.Generator],
    device: torch.device,
) -> list[list[str]]:
    """The labels for each spec, spelled as in `spec.extra.labels`, or else as in `model`."""
    histogram = np.zeros((len(specs), len(model.labels)), np.float32)
    label_mask = np.full_like(histogram, MASKED_LOGIT)
    total_mask = np.full((len(specs), MAX_ELEMENTS + 1), MASKED_LOGIT, np.float32)
    spellings: list[dict[int, list[str]]] = [{} for _ in specs]
    for row, spec in enumerate(specs):
        for element in spec.elements:
            histogram[row, model.get_label_index(element.label)] += 1
        for label in (spec.extra and spec.extra.labels) or model.labels:
            spellings[row].setdefault(model.get_label_index(label), []).append(label)
        label_mask[row, list(spellings[row])] = 0
        min_total, max_total = (len(spec.elements) + count for count in spec.extra_range)
        total_mask[row, min_total : max_total + 1] = 0
    noise = pad_stack([sample_uniform(rng, MAX_ELEMENTS + 1, 1) for rng in rngs], 0, device)
    counts, label_bias = to_device(histogram, device), to_device(label_mask, device)
    pin_features = predictor.pool_pins(pad_stack([*map(normalize_pins, specs)], np.nan, device))

    logits = predictor.predict_total(counts, pin_features) + to_device(total_mask, device)
    totals = sample_categorical(logits.softmax(-1), noise[:, -1])[:, 0]
    new_counts = (totals - counts.sum(-1)).long().tolist()
    labels = totals.new_zeros(len(specs), max(new_counts))
    for step in range(max(new_counts)):
        logits = predictor.predict_label(counts, pin_features, totals.float()) + label_bias
        labels[:, step, None] = sampled = sample_categorical(logits.softmax(-1), noise[:, step])
        counts = counts.scatter_add(1, sampled, torch.ones_like(counts))
    return [
        [names[label][rng.integers(len(names[label]))] for label in row[:count]]
        for row, count, names, rng in zip(labels.tolist(), new_counts, spellings, rngs, strict=True)
    ]
