"""Learning from the hierarchy, the order and the sizes of nested layouts."""

from collections import Counter

import attrs
import pytest
import torch

import sdk
from helpers import PHONE
from layout_sdk_engines.conditioning import RELATIONS
from layout_sdk_engines.geometry import compute_sizes
from layout_sdk_engines.training.augmentation import augment_batch
from layout_sdk_engines.training.dataset import to_samples
from layout_sdk_engines.training.run import DatasetSplits
from layout_sdk_engines.training.samples import SampleBatch
from layout_sdk_engines.training.tasks import build_training_batch
from tiny_training import CONVERGING_SCHEDULE, LABELS, TINY_ARCHITECTURES, train_tiny_model

MODEL = sdk.ModelInfo(LABELS)
MARK = LABELS.index("mark")


def build_nested_screen(text_length):
    """A banner and two rows, in reverse order. Each row has a mark as wide as its text is long."""
    elements = []
    for id_, top in (("second", 500), ("first", 300)):
        mark = sdk.Element(f"{id_} mark", "mark", 30, top + 10, 10 * text_length, 40)
        elements.append(sdk.Element(id_, "row", 20, top, 350, 60))
        elements.append(attrs.evolve(mark, parent=id_, text="x" * text_length))
    return sdk.Layout(PHONE, [*elements, sdk.Element("banner", "banner", 0, 0, 390, 120)])


@pytest.fixture(scope="module")
def batch():
    samples = to_samples([build_nested_screen(7)], MODEL, Counter()) * 2000
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        augmented = augment_batch(SampleBatch.from_samples(samples, torch.device("cpu")), False)
        return build_training_batch(augmented, False)


def test_parent_indices_skip_dropped_elements():
    layout = build_nested_screen(7)
    off_canvas = attrs.evolve(layout["second"], x=-400)
    layout = attrs.evolve(layout, elements=[off_canvas, *layout.elements[1:]])
    (sample,) = to_samples([layout], MODEL, Counter())
    assert sample.parents.tolist() == [-1, -1, 1, -1]


def test_some_layouts_have_their_complete_hierarchy(batch):
    inside = batch.conditioning.relations[..., RELATIONS.index("inside")]
    is_complete = inside[:, 2, 1] & inside[:, 4, 3]
    assert 0.08 < is_complete.float().mean() < 0.3
    assert inside.sum() == inside[:, :, :-1].diagonal(-1, 1, 2).sum()


def test_sampled_order_is_a_reading_order_of_siblings(batch):
    order, labels = batch.conditioning.order, batch.conditioning.labels
    layouts, earlier, later = order.nonzero().unbind(1)
    assert 0.08 < order.flatten(1).any(1).float().mean() < 0.3
    assert (batch.boxes[layouts, earlier, 3] <= batch.boxes[layouts, later, 2]).all()
    has_parents = batch.conditioning.relations[..., RELATIONS.index("inside")][:, 2, 1]
    is_complete = has_parents & batch.conditioning.relations[:, 4, 3, RELATIONS.index("inside")]
    is_mark = (labels[layouts, earlier] == MARK) & is_complete[layouts]
    assert is_mark.sum() < 0.05 * is_complete.sum()  # `inside` may also be a sampled relation


def test_some_orders_skip_one_of_two_elements_with_the_same_label(batch):
    order, labels = batch.conditioning.order, batch.conditioning.labels
    is_ordered = (order | order.mT).any(2)
    is_row = (labels == LABELS.index("row")) & batch.conditioning.mask
    has_two_rows = (is_row.sum(1) == 2) & is_ordered.any(1)
    assert 0.03 < ((is_ordered & is_row).sum(1)[has_two_rows] == 1).float().mean() < 0.3


def test_target_sizes_satisfy_the_size_hints(batch):
    hints, sizes = batch.conditioning.size_hints, compute_sizes(batch.boxes)
    minima, maxima, ratios, lengths = hints.split([2, 2, 1, 1], -1)
    assert (~hints.isnan()).flatten(0, 1).any(0).all()
    assert not ((minima > sizes + 1e-6) | (maxima < sizes - 1e-6)).any()
    assert (ratios * sizes[..., 1:] - sizes[..., :1]).nan_to_num().abs().max() < 1e-5
    assert set(lengths[~lengths.isnan()].tolist()) == {7}
    assert (batch.conditioning.labels[~lengths[..., 0].isnan()] == MARK).all()


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_trained_model_gives_longer_texts_wider_boxes(tmp_path, engine):
    layouts = [build_nested_screen(length) for length in (4, 30)]
    schedule = attrs.evolve(CONVERGING_SCHEDULE, augmentation=0, keep_last=True)
    train_tiny_model(tmp_path, engine, schedule, DatasetSplits(layouts, layouts))
    config = sdk.Config(engine=engine, model=tmp_path)
    for layout in layouts:
        ids = "banner", "first", "first mark", "second", "second mark"
        elements = [
            sdk.ElementSpec(e.id, e.label, parent=e.parent, text=e.text)
            for e in (layout[id_] for id_ in ids)
        ]
        proposals = sdk.propose([sdk.LayoutSpec(PHONE, elements)] * 8, config=config, seed=0)
        widths = [proposal["first mark"].width for proposal in proposals]
        assert widths == pytest.approx([layout["first mark"].width] * 8, abs=60)
