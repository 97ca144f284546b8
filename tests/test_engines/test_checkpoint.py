"""Model directories, and the migration of their weight keys."""

import json
import shutil
from pathlib import Path

import attrs
import pytest
import torch
from safetensors.torch import load_file, save_file

import sdk
from helpers import PHONE, build_text_specs
from layout_sdk_engines.checkpoint import (
    BUNDLED_DIRECTORY,
    LEGACY_KEY_PARTS,
    get_weights_path,
    load_weights,
    migrate_keys,
    save_weights,
)
from layout_sdk_engines.conditioning import ConditioningBatch
from layout_sdk_engines.training.registry import ENGINE_TYPES, get_engine_name
from layout_sdk_engines.training.transfer import PretrainedModel
from sdk.config import BUNDLED_MODELS
from tiny_training import TINY_ARCHITECTURES

TEXT_ARCHITECTURE = attrs.evolve(TINY_ARCHITECTURES["diffusion"], text=True)


def build_network(architecture):
    return ENGINE_TYPES[get_engine_name(architecture)].network(3, architecture)


@pytest.mark.parametrize("engine", ENGINE_TYPES)
@pytest.mark.parametrize("model", BUNDLED_MODELS)
def test_bundled_keys_migrate_one_to_one(model, engine):
    stored = load_file(get_weights_path(BUNDLED_DIRECTORY / model, engine))
    network = PretrainedModel.load(model, engine).network
    migrated, loaded = migrate_keys(stored, network), network.state_dict()
    added_keys = loaded.keys() - migrated.keys()
    assert all(k.startswith("structure_encoder.") and not loaded[k].any() for k in added_keys)
    for key, expected in zip(migrated, stored.values(), strict=True):
        assert torch.equal(loaded[key], expected.float()), key


@pytest.mark.parametrize("architecture", [*TINY_ARCHITECTURES.values(), TEXT_ARCHITECTURE])
def test_saved_keys_are_current_and_migration_leaves_them_unchanged(tmp_path, architecture):
    save_weights(network := build_network(architecture), tmp_path / "weights")
    stored = load_file(tmp_path / "weights")
    assert stored.keys() == network.state_dict().keys()
    assert list(migrate_keys(stored, network)) == list(stored)


def test_migration_table_is_injective_and_idempotent():
    current_parts = set(LEGACY_KEY_PARTS.values())
    assert len(current_parts) == len(LEGACY_KEY_PARTS)
    assert current_parts.isdisjoint(LEGACY_KEY_PARTS)


def test_legacy_text_encoder_keys_migrate(tmp_path):
    """No bundled model has a text encoder."""
    expected = build_network(TEXT_ARCHITECTURE).state_dict()
    network = build_network(TEXT_ARCHITECTURE)
    legacy_keys = {
        "text_encoder.embedding.weight": "text.codes.weight",
        "text_encoder.content_proj.weight": "text.content.weight",
        "text_encoder.content_proj.bias": "text.content.bias",
        "text_encoder.length_proj.weight": "text.length.weight",
    }
    assert legacy_keys.keys() == {key for key in expected if key.startswith("text")}
    save_file({legacy_keys.get(key, key): expected[key] for key in expected}, tmp_path / "weights")
    load_weights(network, tmp_path / "weights")
    torch.testing.assert_close(network.state_dict(), expected, rtol=0, atol=0)


def test_first_release_model_gives_its_recorded_layout():
    """Release 0.1.0, whose network had fewer inputs, trained it for a few steps."""
    directory = Path(__file__).parent / "first_release"
    spec = sdk.read_spec(directory / "spec.json")
    expected = sdk.read_layout(directory / "layout.json")
    single_beam = {"branches": 1, "backtracking": False, "probability_pruning": False}
    options = sdk.AutoregressiveOptions(temperature=0.5, **single_beam)
    config = sdk.Config(model=directory, autoregressive=options)
    assert sdk.propose([spec], config=config, seed=0) == [expected]


@pytest.mark.parametrize("engine", ENGINE_TYPES)
def test_model_without_structure_weights_ignores_structure(tmp_path, monkeypatch, engine):
    directories = [
        shutil.copytree(BUNDLED_DIRECTORY / "document", tmp_path / name) for name in "ab"
    ]
    weights = PretrainedModel.load("document", engine).network.state_dict()
    older_weights = {k: v for k, v in weights.items() if not k.startswith("structure_encoder.")}
    nonzero_weights = {k: torch.eye(*v.shape) for k, v in weights.items() if k not in older_weights}
    save_file(older_weights, get_weights_path(directories[0], engine))
    save_file(older_weights | nonzero_weights, get_weights_path(directories[1], engine))
    elements = [sdk.ElementSpec(id_, "text") for id_ in "abc"]
    constraints = [sdk.ReadingOrder(["b", "a", "c"]), sdk.Size(min_width=90), sdk.AspectRatio(2)]
    specs = [sdk.LayoutSpec(PHONE, elements, constraints)] * 4
    configs = [sdk.Config(engine=engine, model=model) for model in directories]
    older, current = (sdk.propose(specs, config=config, seed=0) for config in configs)
    collate = ConditioningBatch.from_features

    def collate_without_structure(features, device):
        batch = collate(features, device)
        return batch._replace(order=batch.order & False, size_hints=batch.size_hints * torch.nan)

    monkeypatch.setattr(ConditioningBatch, "from_features", collate_without_structure)
    assert sdk.propose(specs, config=configs[0], seed=0) == older
    assert sdk.propose(specs, config=configs[1], seed=0) != current


@pytest.mark.parametrize(
    ("filename", "change", "message"),
    [
        ("model.json", {"format_version": 2}, "format_version 2"),
        ("model.json", {"engines": {}}, "no usable"),
        ("model.json", {"engines": {"autoregressive": {"width": 0}}}, "width"),
        ("model.json", {"aliases": {"a": "b"}}, "not a valid model manifest"),
        ("model.json", {"labels": ["text"], "aliases": {}}, "belongs to another model"),
        ("model.json", "{", "not a valid model manifest"),
        ("autoregressive.safetensors", "junk", "is corrupt"),
    ],
)
def test_corrupt_directory_raises_engine_error(tmp_path, filename, change, message):
    """`change` is the file's new text, or the JSON fields to replace in it."""
    directory = shutil.copytree(BUNDLED_DIRECTORY / "document", tmp_path / "intact")
    spec = sdk.LayoutSpec(PHONE, build_text_specs("a"))
    expected = sdk.generate(spec, config=sdk.Config(model="document"), seed=0)
    assert sdk.generate(spec, config=sdk.Config(model=directory), seed=0) == expected
    path = shutil.copytree(directory, tmp_path / "modified") / filename
    if isinstance(change, dict):
        change = json.dumps(json.loads(path.read_text()) | change)
    path.write_text(change)
    with pytest.raises(sdk.EngineError, match=message):
        sdk.generate(spec, config=sdk.Config(model=path.parent))
