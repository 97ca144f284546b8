"""Two processes on loopback, launched by torchrun."""

import json

import pytest

import sdk
from helpers import PHONE, RANDOM_ENGINE_CONFIG, build_text_specs, collect_fault_paths

SPEC_LINE = json.dumps(sdk.LayoutSpec(PHONE, build_text_specs("ab")).to_dict())


def read_parts(directory):
    return {path.name: path.read_bytes() for path in directory.glob("0*")}


@pytest.fixture
def specs_path(tmp_path):
    (path := tmp_path / "specs.jsonl").write_text(
        "\n".join([SPEC_LINE] * 300 + ["{"] + [SPEC_LINE] * 230)
    )
    return path


def test_parts_from_two_processes_match_one_process(tmp_path, specs_path, torchrun):
    torchrun("-m", "sdk", "generate", specs_path, "--parts", "two", "--seed", "5")
    assert sdk.generate_parts(specs_path, tmp_path / "one", seed=5) == 1
    assert read_parts(tmp_path / "two") == read_parts(tmp_path / "one")
    assert json.loads((tmp_path / "two/00000001.errors").read_bytes())["line"] == 301
    assert len(sdk.read_layouts(tmp_path / "two")) == 530


def test_parts_resume_with_any_worker_count_and_reject_other_runs(tmp_path, specs_path):
    expected_directory, directory = tmp_path / "expected", tmp_path / "resumed"
    sdk.generate_parts(specs_path, expected_directory, config=RANDOM_ENGINE_CONFIG)
    sdk.generate_parts(specs_path, directory, config=RANDOM_ENGINE_CONFIG, rank=2, workers=3)
    assert list(read_parts(directory)) == ["00000002.jsonl"]
    inode = (directory / "00000002.jsonl").stat().st_ino
    sdk.generate_parts(specs_path, directory, config=RANDOM_ENGINE_CONFIG)
    assert (read_parts(directory), (directory / "00000002.jsonl").stat().st_ino) == (
        read_parts(expected_directory),
        inode,
    )
    assert collect_fault_paths(
        sdk.generate_parts, specs_path, directory, config=RANDOM_ENGINE_CONFIG, seed=1
    ) == ["$.folder"]
    assert collect_fault_paths(
        sdk.generate_parts, specs_path, tmp_path, config=RANDOM_ENGINE_CONFIG
    ) == ["$.folder"]
