"""The exported graphs against their source functions.

If these fail after a change to an engine, run `uv run scripts/export_graphs.py`.
"""

import importlib
import random
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import sdk
from graph_examples import record_examples
from helpers import PHONE, build_numbered_specs, get_boxes_by_id, requires_onnx_runtime
from layout_sdk_engines.autoregressive.beams import score_beams
from layout_sdk_engines.runtime import dispatch, graph
from layout_sdk_engines.runtime.dispatch import GRAPH_DIRECTORY
from layout_sdk_engines.runtime.pytree import tree_leaves, tree_map
from random_specs import draw_layout, draw_spec
from sdk.config import BUNDLED_MODELS

pytestmark = requires_onnx_runtime

GRAPH_PATHS = sorted(GRAPH_DIRECTORY.iterdir())
CPU_CONFIG = sdk.Config(device="cpu")


@pytest.fixture(scope="module")
def examples():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return record_examples()


@pytest.fixture
def unloaded_function():
    score_beams.sessions.clear()
    yield score_beams
    score_beams.sessions.clear()


def test_graphs_match_the_exported_variants(examples):
    assert {path.stem for path in GRAPH_PATHS} == set(examples)


def test_no_graph_is_stale():
    assert [path.name for path in GRAPH_PATHS if graph.Graph(path).is_stale] == []


def test_graphs_contain_no_source_paths():
    assert not any(b'.py"' in path.read_bytes() for path in GRAPH_PATHS)


@pytest.mark.parametrize("path", GRAPH_PATHS, ids=lambda path: path.stem)
@torch.inference_mode()
def test_graph_output_equals_function_output_at_any_width(examples, path):
    for exported, arguments in examples[path.stem]:
        assert exported.find_session(arguments) is not None
        results = [function(*arguments) for function in (exported, exported.function)]
        assert len({repr(tree_map(type, result)) for result in results}) == 1
        for actual, expected in zip(*map(tree_leaves, results), strict=True):
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
            is_close = torch.isclose(actual, expected, rtol=1e-3, atol=1e-3, equal_nan=True)
            # Rounding may change a sampled value in one beam.
            assert (~is_close).view(len(is_close), -1).any(1).sum() <= (len(is_close) > 2)


def test_kv_cache_is_updated_in_place():
    for path in GRAPH_DIRECTORY.glob("decode_step-*-3-layers-*"):
        assert len(graph.Graph(path).metadata["in_place_outputs"]) >= 2 * 3


@pytest.mark.parametrize(
    "module_name",
    [
        "layout_sdk_engines.autoregressive.beams",
        "layout_sdk_engines.scoring",
        "sdk.metrics.overlap",
    ],
)
def test_source_edit_warns_and_runs_the_function(module_name, unloaded_function, monkeypatch):
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(3))
    sdk.generate(spec, config=CPU_CONFIG)  # loads the other graphs
    unloaded_function.sessions.clear()
    loader = importlib.import_module(module_name).__spec__.loader
    edited_source = loader.get_source(module_name) + "EDITED = True\n"
    monkeypatch.setattr(loader, "get_source", lambda _: edited_source)
    monkeypatch.setattr(unloaded_function, "function", spy := Mock(wraps=score_beams.function))
    spy.__name__ = "score_beams"
    with pytest.warns(RuntimeWarning, match="score_beams.onnx is older than its source"):
        layout = sdk.generate(spec, config=CPU_CONFIG, seed=0)
    assert spy.called
    assert sdk.validate(layout, spec).ok


def test_source_digest_ignores_line_endings(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    digests = []
    for source in (b"x = 1\n", b"x = 1\r\n", b"x = 2\n"):
        (tmp_path / "graph_source.py").write_bytes(source)
        importlib.invalidate_caches()
        digests.append(graph.compute_source_digest(["graph_source"]))
    assert digests[0] == digests[1] != digests[2]


def test_concurrent_calls_load_a_graph_once_and_share_no_state(unloaded_function, monkeypatch):
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(6), [sdk.Above("e0", "e1")])

    def propose_layout(seed):
        return sdk.propose([spec], config=CPU_CONFIG, seed=[seed])[0]

    expected = [*map(propose_layout, range(40))]
    unloaded_function.sessions.clear()
    monkeypatch.setattr(dispatch, "Graph", load_graph := Mock(wraps=graph.Graph))
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(propose_layout, range(40))] == expected
    assert load_graph.call_count == 1


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
@pytest.mark.parametrize("model", BUNDLED_MODELS)
def test_each_bundled_network_binds_its_own_weights(engine, model, request):
    """Networks that differ in width or encoder depth share graphs."""
    config = sdk.Config(engine=engine, model=model, device="cpu")
    labels = sdk.load_model(config).labels[:3]
    specs = [sdk.LayoutSpec(PHONE, [sdk.ElementSpec(label=label) for label in labels])] * 4

    def propose_boxes():
        layouts = sdk.propose(specs, config=config, seed=0)
        return np.array([[*get_boxes_by_id(layout).values()] for layout in layouts])

    onnx_boxes = propose_boxes()
    request.getfixturevalue("in_torch")
    assert np.isclose(onnx_boxes, propose_boxes(), atol=2).all((1, 2)).sum() >= 3


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
def test_proposals_are_the_same_in_torch(engine, request):
    rngs = [random.Random(seed) for seed in range(30)]
    specs = [draw_spec(rng, draw_layout(rng)) for rng in rngs]
    config = sdk.Config(engine=engine, device="cpu")

    def propose_boxes():
        layouts = [sdk.propose([spec], config=config, seed=0)[0] for spec in specs]
        layouts += sdk.propose(specs, config=config, seed=1)
        return [
            np.array([*get_boxes_by_id(layout).values()]) / layout.canvas.width
            for layout in layouts
        ]

    onnx_boxes = propose_boxes()
    request.getfixturevalue("in_torch")
    torch.set_default_dtype(torch.float64)  # a host setting, which must not reach the functions
    try:
        torch_boxes = propose_boxes()
    finally:
        torch.set_default_dtype(torch.float32)
    matches = [np.allclose(*pair, atol=0.01) for pair in zip(onnx_boxes, torch_boxes, strict=True)]
    assert sum(matches) >= 0.9 * len(matches)
