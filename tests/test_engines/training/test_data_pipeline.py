"""Dataset statistics, augmentation and conditioning tasks."""

from collections import Counter

import attrs
import numpy as np
import pytest
import torch

import sdk
from layout_sdk_engines.conditioning import RELATIONS, ZONES
from layout_sdk_engines.geometry import to_xywh
from layout_sdk_engines.training.augmentation import augment_batch, resize_canvas
from layout_sdk_engines.training.dataset import find_nesting, to_samples
from layout_sdk_engines.training.samples import SampleBatch
from layout_sdk_engines.training.tasks import build_training_batch
from sdk.domain.constraints import CONSTRAINT_TYPES
from tiny_training import DATASET, LABELS, SAMPLES

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded_random_state():
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        yield


def build_augmented_batch(in_reading_order=False):
    marks = [sdk.Element("", "mark", x, 700, 40, 40) for x in (200, 20)]
    layouts = [attrs.evolve(layout, elements=[*marks, *layout]) for layout in DATASET.training]
    batch = SampleBatch.from_samples(
        to_samples(layouts, sdk.ModelInfo(LABELS), Counter()) * 10, CPU
    )
    return build_training_batch(augment_batch(batch, in_reading_order), in_reading_order)


def test_finds_nested_labels_in_dataset():
    assert find_nesting(SAMPLES, LABELS) == {"banner": ["mark"]}


def test_resize_canvas_preserves_height_of_short_boxes():
    batch = SampleBatch.from_samples(SAMPLES[:1] * 200, CPU)
    batch = resize_canvas(batch, batch.mask.any(1))
    aspects = batch.log_aspect.exp()
    heights = to_xywh(batch.boxes)[:, 1, 3] * aspects * 390
    assert aspects.min() < 1.7 < 2.8 < aspects.max()
    assert heights.tolist() == pytest.approx([40] * 200, rel=0.2)


def test_target_boxes_satisfy_sampled_conditioning():
    batch = build_augmented_batch()
    conditioning, targets, seen_relations = batch.conditioning, to_xywh(batch.boxes), set()
    assert (conditioning.pins - targets).nan_to_num().abs().max() < 1e-6
    assert 0 < (conditioning.drafts - targets).nan_to_num().abs().max() < 0.2
    rows = zip(targets.tolist(), conditioning.relations, conditioning.zones, strict=True)
    for target, relations, zones in rows:
        elements = [
            sdk.Element(str(k), "any", *np.multiply(box, 1e5)) for k, box in enumerate(target)
        ]
        constraints = [
            sdk.Zone(**{"horizontal" if zone > 2 else "vertical": ZONES[zone]}, elements=[str(k)])
            for k, zone in zones.nonzero().tolist()
        ]
        for a, b, relation_index in relations.nonzero().tolist():
            seen_relations.add(name := RELATIONS[relation_index])
            a, b = str(a), str(b)
            equivalents = {"apart": sdk.NoOverlap(elements=[a, b]), "contains": sdk.Inside(b, a)}
            if name != "same_area":  # symmetric in training, but only approximately as a constraint
                constraints.append(equivalents.get(name) or CONSTRAINT_TYPES[name](a, b))
        assert sdk.validate(sdk.Layout(sdk.Canvas(1e5, 1e5), elements), constraints, tolerance=1).ok
    assert seen_relations == set(RELATIONS)


def test_ranks_order_identical_elements_from_top_to_bottom():
    batch = build_augmented_batch()
    conditioning, boxes = batch.conditioning, batch.boxes
    constrained = conditioning.relations.flatten(1).any(1) | conditioning.zones.flatten(1).any(1)
    constrained |= ~(conditioning.pins.isnan() & conditioning.drafts.isnan()).flatten(1).all(1)
    constrained |= conditioning.order.flatten(1).any(1)
    constrained |= ~conditioning.size_hints.isnan().flatten(1).all(1)
    is_row = (conditioning.labels == LABELS.index("row")) & conditioning.mask
    matches = [
        ranks[mask].tolist() == [[k, int(mask.sum())] for k in range(mask.sum())]
        for ranks, mask in zip(conditioning.ranks[~constrained], is_row[~constrained], strict=True)
    ]
    assert np.mean(matches) > 0.95  # the other layouts have elements marked unique at random
    assert (boxes[:, 1:, 2] - boxes[:, :-1, 2])[conditioning.mask[:, 1:]].min() > -1e-4


def test_rank_equals_list_index_in_reading_order():
    batch = build_augmented_batch(in_reading_order=True)
    conditioning = batch.conditioning
    is_complete = conditioning.canvas[:, 1] == 0
    ranks, mask = conditioning.ranks[is_complete, :, 0], conditioning.mask[is_complete]
    first, second = (batch.boxes[is_complete][(ranks == k) & mask] for k in (0, 1))
    assert (first[:, 0] > second[:, 0]).all()
