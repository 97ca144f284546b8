import hashlib
import json
import re
import shutil
import time

import attrs
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import sdk
from helpers import PHONE
from layout_sdk_engines.checkpoint import LEGACY_KEY_PARTS
from layout_sdk_engines.training.run import _compute_fingerprint
from layout_sdk_engines.training.trainer import Trainer
from tiny_training import (
    DATASET,
    LABELS,
    SHORT_SCHEDULE,
    TINY_ARCHITECTURES,
    assert_training_converges,
    train_tiny_model,
)


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_training_fits_dataset_and_preserves_global_random_state(tmp_path, engine):
    rng_state = torch.get_rng_state()
    assert_training_converges(tmp_path, engine)
    assert torch.equal(rng_state, torch.get_rng_state())


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_interrupted_run_resumes_to_identical_weights(tmp_path, monkeypatch, engine):
    expected = train_tiny_model(tmp_path / "expected", engine)
    train_step = Trainer._train_step

    def interrupt_at_step_6(trainer, *arguments):
        if trainer.state.step == 6:
            raise KeyboardInterrupt
        train_step(trainer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_train_step", interrupt_at_step_6)
        with pytest.raises(KeyboardInterrupt):
            train_tiny_model(tmp_path / "resumed", engine)
    resumed = train_tiny_model(tmp_path / "resumed", engine, resume=True)
    assert [*map(tuple, resumed.losses)] == expected.losses
    weights = [
        (tmp_path / name / f"{engine}.safetensors").read_bytes() for name in ("expected", "resumed")
    ]
    assert weights[0] == weights[1]


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_checkpoint_with_legacy_keys_resumes_to_identical_weights(tmp_path, engine):
    train_tiny_model(current := tmp_path / "current", engine)
    legacy = shutil.copytree(current, tmp_path / "legacy")
    filename = f"{engine}.checkpoint.safetensors"
    legacy_parts = {new: old for old, new in LEGACY_KEY_PARTS.items()}

    def to_legacy_key(key):
        offset = TINY_ARCHITECTURES[engine].encoder_layers
        key = re.sub(r"/de(coder|noiser)\.(\d+)", lambda m: f"/blocks.{int(m[2]) + offset}", key)
        key = key.replace("/encoder.", "/blocks.")
        return re.sub(r"\w+", lambda part: legacy_parts.get(part[0], part[0]), key)

    tensors = {to_legacy_key(key): tensor for key, tensor in load_file(current / filename).items()}
    assert {"network/roster.total.first.weight", "average/blocks.0.merge.bias"} <= tensors.keys()
    with safe_open(current / filename, "pt") as file:
        save_file(tensors, legacy / filename, file.metadata())
    schedule = attrs.evolve(SHORT_SCHEDULE, steps=16)
    for directory in (current, legacy):
        assert train_tiny_model(directory, engine, schedule, resume=True).step == 16
    actual, expected = load_file(legacy / filename), load_file(current / filename)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_checkpoint_without_structure_weights_resumes(tmp_path, engine):
    """In such a checkpoint, Adam lacks the state of its last two parameters."""
    train_tiny_model(tmp_path, engine)
    tensors = load_file(path := tmp_path / f"{engine}.checkpoint.safetensors")
    last_index = max(int(key[5:].split()[0]) for key in tensors if key.startswith("adam/"))
    added = f"adam/{last_index} ", f"adam/{last_index - 1} "
    expected_shapes = {v.shape for k, v in tensors.items() if "/structure_encoder." in k}
    assert {tensors[f"{prefix}exp_avg"].shape for prefix in added} == expected_shapes
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    older = {
        k: v.clone() for k, v in tensors.items() if "structure" not in k and not k.startswith(added)
    }
    save_file(older, path, metadata)
    schedule = attrs.evolve(SHORT_SCHEDULE, steps=16)
    assert train_tiny_model(tmp_path, engine, schedule, resume=True).step == 16
    assert load_file(path)["network/structure_encoder.element_proj.weight"].any()


def test_fingerprint_of_an_architecture_without_refiner_is_that_of_older_checkpoints():
    settings = '"width": 32, "heads": 2, "encoder_layers": 1, "dropout": 0.1, "decoder_layers": 1'
    expected = hashlib.sha256(f'[["a"], {{{settings}, "head_width": 32}}]'.encode()).hexdigest()
    assert _compute_fingerprint(["a"], [], TINY_ARCHITECTURES["autoregressive"]) == expected


def test_checkpoint_keeps_its_stored_keys(tmp_path):
    train_tiny_model(tmp_path)
    with safe_open(tmp_path / "autoregressive.checkpoint.safetensors", "pt") as file:
        keys, metadata = file.keys(), file.metadata()
    assert {key.split("/")[0] for key in keys} == {"network", "average", "muon", "adam"}
    assert {"muon/0 momentum", "adam/0 exp_avg"} <= set(keys)
    assert metadata.keys() == {"progress", "identity"}
    assert json.loads(metadata["progress"]).keys() == {"step", "seconds", "losses"}


@pytest.mark.parametrize(("keep_last", "last_step", "saved_step"), [(False, 16, 8), (True, 20, 20)])
def test_early_stopping_saves_best_weights_unless_keep_last(
    tmp_path, monkeypatch, keep_last, last_step, saved_step
):
    losses = iter([3, 1, 2, 2, 2])
    monkeypatch.setattr(Trainer, "_compute_validation_loss", lambda *_: next(losses))
    schedule = attrs.evolve(SHORT_SCHEDULE, steps=20, patience=2, keep_last=keep_last)
    assert train_tiny_model(tmp_path, schedule=schedule).step == last_step
    card = sdk.load_model(sdk.Config(model=tmp_path)).card
    assert card["training"]["autoregressive"]["steps"] == saved_step


def test_time_limit_ends_run_and_saves_weights(tmp_path, monkeypatch):
    timestamps = iter(range(0, 9999, 10))
    monkeypatch.setattr(time, "perf_counter", lambda: next(timestamps))
    assert train_tiny_model(tmp_path, schedule=attrs.evolve(SHORT_SCHEDULE, minutes=0.5)).step <= 3
    assert sdk.load_model(sdk.Config(model=tmp_path)).labels == LABELS


def test_diverged_run_saves_no_weights(tmp_path):
    with pytest.raises(sdk.EngineError, match="diverged"):
        train_tiny_model(tmp_path, "diffusion", attrs.evolve(SHORT_SCHEDULE, learning_rate=1e30))
    assert not [*tmp_path.iterdir()]


def test_rejects_overwriting_and_invalid_resumption(tmp_path):
    with pytest.raises(sdk.SpecError, match="no checkpoint"):
        train_tiny_model(tmp_path, resume=True)
    train_tiny_model(tmp_path)
    with pytest.raises(sdk.SpecError, match="contains a model"):
        train_tiny_model(tmp_path)
    with pytest.raises(sdk.EngineError, match="different dataset"):
        train_tiny_model(
            tmp_path, data=attrs.evolve(DATASET, training=DATASET.training[1:]), resume=True
        )


def test_both_engines_share_model_directory(tmp_path):
    train_tiny_model(
        tmp_path, metadata=sdk.ModelInfo(aliases={"line": "row"}, card={"terms": "free"})
    )
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec("a", "line")])
    expected = sdk.generate(spec, config=sdk.Config(model=tmp_path), seed=0)
    with pytest.raises(sdk.EngineError, match='for "diffusion"; it has: "autoregressive"'):
        sdk.generate(spec, config=sdk.Config(engine="diffusion", model=tmp_path))
    with_new_label = sdk.Layout(PHONE, [sdk.Element("", "unseen", 0, 0, 9, 9)])
    with pytest.raises(sdk.SpecError, match="labels differ by: unseen"):
        train_tiny_model(
            tmp_path, "diffusion", data=attrs.evolve(DATASET, supplement=[with_new_label])
        )
    train_tiny_model(tmp_path, "diffusion")
    config = sdk.Config(engine="diffusion", model=tmp_path)
    assert sdk.validate(sdk.generate(spec, config=config), spec).ok
    assert sdk.generate(spec, config=sdk.Config(model=tmp_path), seed=0) == expected
    card = sdk.load_model(config).card
    assert (card["terms"], set(card["training"])) == ("free", set(TINY_ARCHITECTURES))
