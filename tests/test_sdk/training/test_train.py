import json
import subprocess
import sys
import time
from pathlib import Path

import attrs
import pytest
from click.testing import CliRunner

import sdk
from helpers import PHONE, collect_fault_paths
from sdk.cli import main
from sdk.training.split import split_dataset
from tiny_training import DATASET

DEFECTIVE_LAYOUT = sdk.Layout(
    PHONE, [sdk.Element("", "標題", -9, 0, 99, 9), sdk.Element("", "row", 0, 0, 0, 9)]
)
LAYOUTS = [*DATASET.training, DEFECTIVE_LAYOUT]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def cli_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("cli_run")
    (root / "data").mkdir()
    sdk.write_layouts(LAYOUTS, root / "data/layouts.jsonl")
    arguments = ["train", str(root / "data"), "--out", str(root / "model"), "--minutes", "0.01"]
    return root / "model", CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_one_command_trains_both_engines(cli_run):
    directory, result = cli_run
    assert result.exit_code == 0, result.stderr
    expected = (
        "37 layouts with",
        "1 boxes clipped",
        "1 boxes left out for having no area",
        "lookup",
    )
    assert [text for text in expected if text not in result.stdout] == []
    assert sorted(path.stem for path in directory.iterdir()) == [
        *("autoregressive", "diffusion", "loss", "model", "samples")
    ]
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec("a", "標題")], extra=sdk.Extra(1, 2))
    for engine in ("autoregressive", "diffusion"):
        assert sdk.validate(
            sdk.generate(spec, config=sdk.Config(engine=engine, model=directory)), spec
        )


def test_killed_run_leaves_existing_model_intact_and_resumes(cli_run, tmp_path):
    directory, original_files = tmp_path / "model", read_files(cli_run[0])
    directory.mkdir()
    for name, content in original_files.items():
        (directory / name).write_bytes(content)
    assert collect_fault_paths(sdk.train, LAYOUTS, directory) == ["$.out"]

    sdk.write_layouts(LAYOUTS, data := tmp_path / "data.jsonl")
    options = ["--out", directory, "--engine", "diffusion", "--overwrite"]
    with subprocess.Popen([sys.executable, "-m", "sdk", "train", data, *options]) as process:
        while not (descriptions := [*directory.glob("*/*/model.json")]) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert read_files(directory) == original_files
    step = json.loads(descriptions[0].read_bytes())["card"]["training"]["diffusion"]["steps"]

    resume_options = {"engine": "diffusion", "minutes": 0.01}
    assert collect_fault_paths(sdk.train, data, directory, **resume_options) == ["$.out"]
    paths = collect_fault_paths(sdk.train, LAYOUTS[1:], directory, resume=True, **resume_options)
    assert paths == ["$.data"]
    result = sdk.train(data, directory, resume=True, **resume_options)
    assert result.losses["diffusion"][0][0] in (1, step)  # the kill may precede that checkpoint
    assert list(result.scores) == ["diffusion", "lookup", "real"]
    assert read_files(directory).keys() == original_files.keys()
    assert sdk.load_model(sdk.Config(engine="diffusion", model=directory)).card["training"]


def test_invalid_arguments_report_paths_and_leave_directory_empty(tmp_path):
    assert collect_fault_paths(sdk.train, LAYOUTS[:1], tmp_path) == ["$.data"]
    assert collect_fault_paths(sdk.train, LAYOUTS, tmp_path, minutes=0) == ["$.minutes"]
    assert collect_fault_paths(sdk.train, LAYOUTS, tmp_path, engine="other") == ["$.engine"]
    assert collect_fault_paths(sdk.train, LAYOUTS, tmp_path, start_from="documents") == ["$.model"]
    assert [*tmp_path.iterdir()] == []


def test_split_keeps_first_layout_of_each_label_for_training():
    training, validation = split_dataset([*LAYOUTS, attrs.evolve(DEFECTIVE_LAYOUT, elements=[])])
    assert (DEFECTIVE_LAYOUT in training, validation) == (True, DATASET.training[-4:])


@pytest.mark.parametrize(("count", "validation_count"), [(2, 1), (120, 10), (50_000, 500)])
def test_validation_split_size(count, validation_count):
    training, validation = split_dataset([DEFECTIVE_LAYOUT] * count)
    assert (len(training), len(validation)) == (count - validation_count, validation_count)


def test_worker_releases_stdin_and_exits_with_parent():
    """On Windows, loading a DLL can block on a read of standard input in another thread."""
    code = """
import os, sys, threading, time
from layout_sdk_engines.training.worker import exit_with_parent
start = threading.Thread.start
def report_and_start(thread):
    is_null = os.path.samestat(os.fstat(0), os.stat(os.devnull))
    print("scipy.optimize" in sys.modules, is_null, flush=True)
    start(thread)
threading.Thread.start = report_and_start
exit_with_parent()
time.sleep(120)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as process:
        assert process.stdout.readline() == "True True\n"
        assert process.communicate() == ("", "")  # this closes standard input
    assert process.returncode == 1


def test_training_data_keeps_parents_and_text(tmp_path, monkeypatch):
    def read_staged_data(jobs, _):
        raise LookupError(sdk.read_layouts(Path(jobs[0].directory, "training.jsonl")))

    monkeypatch.setattr("sdk.training.api.run_jobs", read_staged_data)
    child = sdk.Element("b", "text", 5, 5, 40, 20, text="Hi", parent="a", font=sdk.Font(size=12))
    nested = sdk.Layout(PHONE, [sdk.Element("a", "card", 0, 0, 99, 99), child])
    with pytest.raises(LookupError) as staged:
        sdk.train([nested] * 24, tmp_path / "model")
    assert {layout["b"] for layout in staged.value.args[0]} == {attrs.evolve(child, font=None)}
