import json
from functools import partial

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import RANDOM_ENGINE_CONFIG, SQUARE, collect_fault_paths
from random_specs import draw_layout
from sdk.cli import main
from sdk.evaluation import api
from sdk.evaluation.lookup_baseline import retrieve_nearest
from sdk.evaluation.scores import compute_frechet_distance
from sdk.evaluation.tasks import TASKS, make_spec
from sdk.metrics.boxes import LabeledBoxes
from sdk.metrics.similarity import group_by_labels

EXACT = {"protocol": "layoutdm"}


def build_layout(*elements):
    return sdk.Layout(SQUARE, [sdk.Element("", *fields) for fields in elements])


def build_column(top, row_count=4):
    return build_layout(*(("text", 100, top + 150 * k, 800, 100) for k in range(row_count)))


PAGES = [build_column(top, 3 + top % 3) for top in range(20, 260, 10)]


def test_miou_matches_layouts_one_to_one_per_label_set():
    real = [build_column(0), build_column(50), build_layout(("icon", 0, 0, 9, 9))]
    scores = sdk.measure([build_column(0), build_column(0), build_column(0, 2)], real, **EXACT)
    assert (scores.miou, scores.matches) == (pytest.approx((1 + 1 / 3) / 2), 2)
    assert scores.count_distance == pytest.approx(1 / 3)
    assert sdk.measure([build_column(0, 2)], real).miou is None


def test_protocols_differ_in_quantization_and_filtering():
    card, text, near = ("Card", 0, 0, 500, 500), ("text", 1, 0, 99, 99), ("text", 6, 700, 99, 99)
    layout = build_layout(card, text, near, ("list-item", 0, 0, 300, 300))
    floored, exact = sdk.measure([layout], [layout]), sdk.measure([layout], [layout], **EXACT)
    assert (floored.alignment, floored.overlap) == (0, 0)
    assert exact.overlap == pytest.approx(100 * (1 + 99**2 / 300**2) / 3)
    assert exact.alignment > 0
    oversized = build_layout(*[text] * 10)
    assert sdk.measure([layout, oversized], [layout], **EXACT).layouts == 1


def test_copying_is_fraction_of_near_duplicates_of_training_layouts():
    scores = sdk.measure(
        [build_column(0), build_column(1), build_column(30), build_column(0, 2)],
        PAGES,
        training=[build_column(0)],
        **EXACT,
    )
    assert scores.copying == 0.5


def test_lookup_retrieves_layout_with_nearest_label_counts():
    near = build_layout(("text", 0, 0, 100, 100), ("icon", 500, 500, 100, 100))
    query = LabeledBoxes.from_layout(build_layout(("image", 0, 0, 1, 1), ("text", 0, 0, 1, 1)))
    training = group_by_labels(map(LabeledBoxes.from_layout, [near, build_column(0, 5)]))
    (retrieved,) = retrieve_nearest([query], training, np.random.default_rng(0))
    assert retrieved.labels == query.labels
    np.testing.assert_allclose(retrieved.corners, LabeledBoxes.from_layout(near).corners)


def test_frechet_distance_matches_closed_form():
    features = np.random.default_rng(0).normal(size=(500, 3))
    features = (features - features.mean(0)) @ np.linalg.inv(
        np.linalg.cholesky(np.cov(features.T))
    ).T
    assert compute_frechet_distance(features, 3 * features + 2) == pytest.approx(
        3 * (2**2 + (3 - 1) ** 2)
    )


def test_fid_separates_real_from_random_layouts(tmp_path):
    path, state = tmp_path / "features.safetensors", torch.get_rng_state()
    sdk.train_features(PAGES, path, steps=3)
    rows = sdk.evaluate(PAGES, config=RANDOM_ENGINE_CONFIG, training=PAGES, features=path).rows
    assert abs(rows["training"].fid) < 0.01 < rows["lookup"].fid < rows["engine"].fid
    assert torch.equal(state, torch.get_rng_state())
    assert collect_fault_paths(sdk.train_features, PAGES, path) == ["$.path"]
    icons = [build_layout(("icon", 0, 0, 9, 9))] * 2
    assert collect_fault_paths(sdk.measure, icons, icons, features=path) == ["$.features"]
    path.write_bytes(b"junk")
    assert collect_fault_paths(sdk.measure, PAGES, PAGES, features=path) == ["$.features"]


def test_evaluate_on_cpu_touches_no_accelerator(tmp_path, monkeypatch):
    def fail_on_access(*_):
        pytest.fail("the accelerator was accessed")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", fail_on_access)
    for name in ("_lazy_init", "manual_seed_all", "get_rng_state"):
        monkeypatch.setattr(torch.cuda, name, fail_on_access)
    monkeypatch.setattr(api, "train_features", partial(sdk.train_features, steps=1))
    sdk.write_layouts(PAGES[:4], data := tmp_path / "pages.jsonl")
    features = tmp_path / "features.safetensors"
    options = ["--training", data, "--features", features, "--device", "cpu", "--model", "document"]
    result = CliRunner().invoke(main, list(map(str, ["evaluate", data, *options])))
    assert (result.exit_code, features.exists()) == (0, True), result.output


def test_train_features_rejects_invalid_device(tmp_path):
    path = tmp_path / "features.safetensors"
    assert collect_fault_paths(sdk.train_features, PAGES, path, device="gpu") == ["$.device"]
    with pytest.raises(sdk.EngineError, match="cuda:99"):
        sdk.train_features(PAGES, path, device="cuda:99")


@given(rng=st.randoms(), task=st.sampled_from(TASKS[:4]))
def test_real_layout_satisfies_its_derived_spec(rng, task):
    layout = draw_layout(rng)
    assert sdk.validate(layout, make_spec(task, layout, np.random.default_rng(0))).ok


def test_evaluate_is_deterministic_and_scores_baselines():
    result = sdk.evaluate(PAGES, config=RANDOM_ENGINE_CONFIG, training=PAGES)
    assert result == sdk.evaluate(PAGES, config=RANDOM_ENGINE_CONFIG, training=PAGES)
    assert result.rows["lookup"].miou > 0.5 > result.rows["engine"].miou
    assert (result.rows["real"].layouts, result.guards["real"].layouts) == (24, 16)
    assert (result.guards["engine"].variety, result.guards["lookup"].copying) == (1, 1)
    violation_rates = [
        sdk.evaluate(PAGES, "relations", config=RANDOM_ENGINE_CONFIG, solver=solver)
        .rows["engine"]
        .violations
        for solver in (True, False)
    ]
    assert violation_rates[0] == 0 < violation_rates[1]


def test_rejects_invalid_arguments():
    assert collect_fault_paths(sdk.evaluate, PAGES, "all") == ["$.task"]
    assert collect_fault_paths(sdk.evaluate, PAGES, protocol="blt") == ["$.protocol"]
    assert collect_fault_paths(sdk.evaluate, "test.jsonl") == ["$.real"]
    assert collect_fault_paths(sdk.evaluate, PAGES, training=[]) == ["$.training"]


def test_evaluate_command_prints_tables_json_and_errors(tmp_path):
    path = tmp_path / "pages.jsonl"
    path.write_text("\n".join(json.dumps(page.to_dict()) for page in PAGES[:6]))

    def run_evaluate(arguments):
        return CliRunner().invoke(main, f"evaluate {path} --model document {arguments}")

    table = run_evaluate(f"--training {path} --engine diffusion")
    assert table.exit_code == 0
    assert all(word in table.stdout for word in ("1/127", "lookup", "miou", "variety"))
    lines = run_evaluate("--task all --json").stdout.splitlines()
    assert [json.loads(line)["task"] for line in lines] == list(TASKS)
    for arguments, cause in (("--engine gan", "diffusion"), ("missing.jsonl", "cannot read")):
        failed = run_evaluate(arguments)
        assert (failed.exit_code, failed.stdout) == (2, "")
        assert cause in failed.stderr


def test_measure_ignores_hierarchy_and_fonts():
    card, text = sdk.Element("a", "card", 0, 0, 90, 90), sdk.Element("b", "text", 9, 9, 50, 20)
    plain = [sdk.Layout(sdk.Canvas(99, 99), [card, text])]
    child = sdk.Element("b", "text", 9, 9, 50, 20, parent="a", font=sdk.Font(size=9))
    nested = [sdk.Layout(sdk.Canvas(99, 99), [card, child])]
    for protocol in ("layoutformer++", "layoutdm"):  # the second removes the card
        expected = sdk.measure(plain, plain, protocol=protocol)
        assert sdk.measure(nested, nested, protocol=protocol) == expected
