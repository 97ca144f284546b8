import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import sdk
from helpers import PHONE, FixedLayoutEngine, build_text_specs, collect_fault_paths
from sdk.pipeline.registry import get_engine


def test_config_is_immutable_hashable_and_picklable():
    labels = {"logo": "image"}
    config = sdk.Config(labels=labels)
    labels["logo"] = "icon"
    assert pickle.loads(pickle.dumps(config)).labels == {"logo": "image"}
    assert hash(config) == hash(sdk.Config(labels={"logo": "image"}))


def test_rejects_invalid_settings():
    settings = {
        "engine": FixedLayoutEngine,
        "model": 3,
        "device": "gpu",
        "labels": {"a": 1},
        "time_limit": 0,
    }
    assert collect_fault_paths(sdk.Config, **settings) == [
        *("$.device", "$.engine", "$.labels.a", "$.model", "$.time_limit")
    ]


@pytest.mark.parametrize(
    ("setting", "expected_pattern"),
    [
        ({"engine": "gan"}, "autoregressive.*diffusion"),
        ({"engine": "diffusion", "model": "print"}, "document.*mobile-ui.*scene.*slides"),
        ({"model": "print"}, "mobile-ui"),
        ({"device": "cuda:99"}, "cpu"),
    ],
)
def test_unknown_name_error_lists_valid_names(setting, expected_pattern):
    with pytest.raises(sdk.LayoutError, match=expected_pattern):
        sdk.load_model(sdk.Config(**setting))


def test_toml_file_selects_engine_and_options(tmp_path):
    (tmp_path / "c.toml").write_text(
        'engine = "diffusion"\n[diffusion]\nsampler = "ddim"\nsteps = 4'
    )
    options = sdk.DiffusionOptions(sampler="ddim", steps=4)
    assert sdk.read_config(tmp_path / "c.toml") == sdk.Config(engine="diffusion", diffusion=options)


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
def test_network_is_loaded_once_across_threads_and_configs(engine):
    configs = [sdk.Config(engine=engine, model="document", time_limit=1 + k) for k in range(8)]
    with ThreadPoolExecutor(8) as executor:
        assert len({id(instance.network) for instance in executor.map(get_engine, configs)}) == 1


def test_protocol_violation_raises_engine_error():
    with pytest.raises(sdk.EngineError):
        sdk.generate(
            sdk.LayoutSpec(PHONE, build_text_specs("a")),
            config=sdk.Config(engine=FixedLayoutEngine("junk")),
        )


def test_unsupported_labels_are_rejected_unless_aliased():
    spec = sdk.LayoutSpec(
        PHONE,
        [
            sdk.ElementSpec("a", "Text-Button"),
            sdk.ElementSpec("b", "buton"),
            sdk.ElementSpec("c", "crest"),
        ],
        extra=sdk.Extra(1, 1, ["crest"]),
    )
    with pytest.raises(sdk.SpecError, match='"buton"; did you mean "button"'):
        sdk.generate(spec)
    assert collect_fault_paths(sdk.propose, [spec]) == [
        "$.elements[1].label",
        "$.elements[2].label",
        "$.extra.labels[0]",
    ]
    config = sdk.Config(labels={"buton": "button", "Crest": "image"})
    assert [e.label for e in sdk.generate(spec, config=config)] == [
        "Text-Button",
        "buton",
        "crest",
        "crest",
    ]
    assert collect_fault_paths(sdk.load_model, sdk.Config(labels={"crest": "imag"})) == [
        "$.labels.crest"
    ]


def test_user_alias_overrides_model_alias():
    model = sdk.load_model(sdk.Config(labels={"Logo": "icon"}))
    assert model.labels[model.get_label_index("logo")] == "icon"
    assert sdk.load_model().aliases["logo"] == "image"
