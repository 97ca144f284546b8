"""The draft refiner, and decoding with its results."""

import attrs
import torch

import sdk
from engine_inputs import build_conditioning
from helpers import PHONE
from layout_sdk_engines.autoregressive.engine import load
from layout_sdk_engines.autoregressive.network import refine_drafts
from layout_sdk_engines.training.transfer import PretrainedModel
from tiny_training import DATASET, SHORT_SCHEDULE, TINY_ARCHITECTURES, train_tiny_model

ROWS = [
    sdk.ElementSpec(f"row{k}", "list_item", draft=sdk.Box(dx, 200 + 70 * k + dy, 390 + dw, 70 - dy))
    for k, (dx, dy, dw) in enumerate([(3, 6, -5), (-4, -7, 2), (1, 2, 4), (5, -4, -3)])
]


def run_refiner(*element_lists):
    engine = load(sdk.Config(device="cpu"))
    specs = [sdk.LayoutSpec(PHONE, elements) for elements in element_lists]
    batch = build_conditioning(engine.model, *specs)
    return batch, refine_drafts(engine.network, batch)


def test_refiner_evens_out_noisy_rows():
    batch, refined = run_refiner(ROWS)
    assert refined[0, :, 3].std() < batch.drafts[0, :, 3].std() / 2
    layout = sdk.generate(sdk.LayoutSpec(PHONE, ROWS), seed=0)
    assert len({(row.x, row.width, row.height) for row in layout}) == 1


def test_refiner_ignores_order_padding_and_elements_without_a_box():
    _, refined = run_refiner(ROWS, [sdk.ElementSpec("free", "text"), *ROWS[::-1]])
    assert refined[0, -1].isnan().all()
    assert refined[1, 0].isnan().all()
    torch.testing.assert_close(refined[0, :-1], refined[1, 1:].flip(0), atol=1e-5, rtol=0)


def test_refiner_keeps_pins():
    _, refined = run_refiner([attrs.evolve(ROWS[0], y=211), *ROWS[1:]])
    torch.testing.assert_close(refined[0, 0, 1], torch.tensor(211 / 844))


def test_constraints_override_refined_drafts():
    spec = sdk.LayoutSpec(PHONE, ROWS, [sdk.Margin(24), sdk.Above("row0", "row1", gap=30)])
    (layout,) = sdk.propose([spec], config=sdk.Config(engine="autoregressive"), seed=0)
    assert sdk.validate(layout, spec).ok


def test_refiner_trains_and_transfers_to_new_labels(tmp_path):
    architecture = attrs.evolve(TINY_ARCHITECTURES["autoregressive"], refiner_layers=1)
    train_tiny_model(tmp_path / "first", architecture=architecture)
    first = PretrainedModel.load(str(tmp_path / "first"), "autoregressive")
    with_new_label = sdk.Layout(PHONE, [sdk.Element("", "unseen", 0, 0, 9, 9)])
    data = attrs.evolve(DATASET, supplement=[with_new_label])
    options = {"architecture": architecture, "pretrained": first}
    train_tiny_model(tmp_path / "second", schedule=SHORT_SCHEDULE, data=data, **options)
    second = PretrainedModel.load(str(tmp_path / "second"), "autoregressive")
    before, after = first.network.refiner, second.network.refiner
    assert len(after.label_embedding.weight) == len(before.label_embedding.weight) + 1
    assert not torch.equal(before.output_proj.weight, after.output_proj.weight)
