"""Both engines on other devices.

The meta device holds no values, so any transfer to the host or stray CPU tensor fails on it.
"""

import copy
from unittest.mock import Mock

import attrs
import numpy as np
import pytest
import torch

import sdk
from engine_inputs import build_batch
from helpers import PHONE, build_numbered_specs, build_text_specs, get_boxes_by_id
from layout_sdk_engines.autoregressive import engine as autoregressive
from layout_sdk_engines.autoregressive.beams import BeamScores
from layout_sdk_engines.diffusion import engine as diffusion
from layout_sdk_engines.training.augmentation import augment_batch
from layout_sdk_engines.training.registry import ENGINE_TYPES
from layout_sdk_engines.training.samples import SampleBatch
from layout_sdk_engines.training.tasks import build_training_batch
from sdk.pipeline.routing import Route, Router
from tiny_training import (
    SAMPLES,
    SHORT_SCHEDULE,
    TINY_ARCHITECTURES,
    assert_training_converges,
    train_tiny_model,
)

META = torch.device("meta")
CONSTRAINTS = [sdk.NoOverlap(4), sdk.Above("a", "b"), sdk.Smaller("a", "b"), sdk.SameSize("width")]
SPEC = sdk.LayoutSpec(PHONE, build_text_specs("ab"), CONSTRAINTS)
UNCONSTRAINED_SPEC = sdk.LayoutSpec(PHONE, build_numbered_specs(10))
SPECS = [
    sdk.LayoutSpec(PHONE, build_numbered_specs(8), [sdk.NoOverlap(4)], sdk.Extra(1, 3)),
    sdk.LayoutSpec(
        PHONE, [sdk.ElementSpec("a", "image", y=100.5, height=200), *build_text_specs("bc")]
    ),
    SPEC,
] * 4 + [sdk.LayoutSpec(PHONE, build_numbered_specs(30), [sdk.Margin(4)])]

for_each_engine = pytest.mark.parametrize("engine", ENGINE_TYPES)
requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def predict_boxes(engine, spec):
    batch = build_batch(engine.model, spec)
    return engine.start_prediction(batch, batch.labels, [np.random.default_rng(0)])()


def test_decoding_stays_on_the_device(monkeypatch):
    loaded, transfers = autoregressive.load(sdk.Config(device="cpu")), []
    engine = autoregressive.AutoregressiveEngine(
        copy.deepcopy(loaded.network).to(META), loaded.model, loaded.options
    )

    def record_transfer(tensor, force):
        transfers.append(tensor.device)
        return np.zeros(tensor.shape, bool if tensor.dtype is torch.bool else float)

    monkeypatch.setattr(torch.Tensor, "numpy", record_transfer)
    drafted = [sdk.ElementSpec(label="text", draft=sdk.Box(0, 0, 9, 9))] * 24
    predict_boxes(engine, attrs.evolve(SPEC, elements=[*build_text_specs("ab"), *drafted]))
    assert transfers == [META] * (1 + len(BeamScores._fields))  # the refined drafts, and the scores


def test_denoising_stays_on_the_device(monkeypatch):
    options = sdk.DiffusionOptions(steps=2, guidance=1, candidates=2)
    loaded, transfers = diffusion.load(sdk.Config(device="cpu")), []
    engine = diffusion.DiffusionEngine(
        copy.deepcopy(loaded.network).to(META), loaded.model, options
    )
    monkeypatch.setattr(
        torch.Tensor,
        "cpu",
        lambda tensor: transfers.append(tensor.device) or torch.zeros(tensor.shape),
    )
    predict_boxes(engine, SPEC)
    assert transfers == [META]


@for_each_engine
def test_training_step_stays_on_the_device(engine):
    network = ENGINE_TYPES[engine].network(3, TINY_ARCHITECTURES[engine]).to(META)
    conditioning, boxes, _ = build_training_batch(
        augment_batch(SampleBatch.from_samples(SAMPLES, META), False), False
    )
    loss = ENGINE_TYPES[engine].loss(network, conditioning, boxes).sum()
    label_loss = network.label_predictor.compute_loss(conditioning.labels, boxes, conditioning.mask)
    (loss + label_loss.sum()).backward()
    assert {weight.grad.device for weight in network.parameters()} == {META}


@for_each_engine
def test_without_gpu_cuda_raises_and_auto_falls_back(engine, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    config = sdk.Config(engine=engine, time_limit=59)  # not cached by any other test
    with pytest.raises(sdk.EngineError, match='the choices are "auto", "cpu"'):
        sdk.load_model(attrs.evolve(config, device="cuda"))
    on_cpu = sdk.generate(SPECS[0], config=attrs.evolve(config, device="cpu"), seed=0)
    assert sdk.generate(SPECS[0], config=config, seed=0) == on_cpu


@for_each_engine
def test_auto_looks_for_a_gpu_only_for_a_large_call(engine, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", is_available := Mock(return_value=False))
    config = sdk.Config(engine=engine, time_limit=58)  # not cached by any other test
    sdk.load_model(config)
    sdk.generate_many(SPECS[:3], config=config, seed=0)
    is_available.assert_not_called()
    sdk.propose([UNCONSTRAINED_SPEC] * 50, config=config, seed=0)
    is_available.assert_called()


@requires_cuda
@for_each_engine
def test_auto_uses_the_gpu_for_a_large_call(engine):
    router = Router(sdk.Config(engine=engine))
    devices = [router.load_engine(Route.BOXES, count).network.device for count in (50, 5000)]
    assert [device.type for device in devices] == ["cpu", "cuda"]


@requires_cuda
@for_each_engine
def test_gpu_generation_is_valid_deterministic_and_preserves_rng_state(engine):
    config, rng_state = sdk.Config(engine=engine, device="cuda"), torch.cuda.get_rng_state()
    layouts = sdk.generate_many(SPECS, config=config, seed=0)
    assert all(sdk.validate(*pair).ok for pair in zip(layouts, SPECS, strict=True))
    assert all(sdk.generate_many(SPECS, config=config, seed=0) == layouts for _ in range(3))
    assert torch.equal(rng_state, torch.cuda.get_rng_state())


@requires_cuda
@for_each_engine
def test_gpu_proposals_match_cpu_proposals(engine):
    on_gpu, on_cpu = (
        sdk.propose(SPECS, config=sdk.Config(engine=engine, device=device), seed=0)
        for device in ("cuda:0", "cpu")
    )
    # Rounding may change one sample, after which the two layouts diverge.
    matches = [
        np.allclose([*get_boxes_by_id(a).values()], [*get_boxes_by_id(b).values()], atol=1)
        for a, b in zip(on_gpu, on_cpu, strict=True)
    ]
    assert sum(matches) >= len(SPECS) - 2


@requires_cuda
@for_each_engine
def test_gpu_training_converges_and_resumes(engine, tmp_path):
    rng_state = torch.cuda.get_rng_state()
    assert_training_converges(tmp_path / "converged", engine, "cuda")
    assert torch.equal(rng_state, torch.cuda.get_rng_state())
    schedule = attrs.evolve(SHORT_SCHEDULE, steps=20)
    train_tiny_model(tmp_path / "resumed", engine, device="cuda")
    state = train_tiny_model(tmp_path / "resumed", engine, schedule, device="cuda", resume=True)
    assert state.step == 20
