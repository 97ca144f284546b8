import gzip
import json

import pytest

import sdk
from helpers import PHONE, collect_fault_paths

LAYOUT = sdk.Layout(PHONE, [sdk.Element("a", "tête", 1, 2, 3, 4, text="one\u2028two")])
TEXT = json.dumps(LAYOUT.to_dict(), ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_any_encoding_and_line_ending(tmp_path, encoding):
    json_path, jsonl_path = tmp_path / "one.JSON", tmp_path / "many.jsonl.gz"
    json_path.write_bytes(f"{TEXT}\r\n".encode(encoding))
    jsonl_path.write_bytes(gzip.compress(f"{TEXT}\r\n\r\n{TEXT}\r{TEXT}".encode(encoding)))
    assert sdk.read_layout(json_path) == LAYOUT
    assert sdk.read_spec(str(json_path)) == LAYOUT.to_spec()
    assert sdk.read_layouts(json_path) == [LAYOUT]
    assert sdk.read_layouts(jsonl_path) == [LAYOUT] * 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"canvas": 1,}', "line 1"),
        (b'{"name": "a", "name": "b"}', '"name" twice'),
        (TEXT.replace("\u2028", "").encode("cp1252"), "UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_invalid_file_error_includes_cause_and_file_name(tmp_path, content, cause):
    (path := tmp_path / "spec.json").write_bytes(content)
    with pytest.raises(sdk.SpecError, match=cause) as exc_info:
        sdk.read_spec(path)
    assert "spec.json" in str(exc_info.value)


def test_invalid_line_error_includes_line_number(tmp_path):
    (path := tmp_path / "data.txt").write_text(f"{TEXT}\n\n{{}}\n", encoding="utf-8")
    with pytest.raises(sdk.SpecError, match=r"\$\[1\].canvas: line 3: is required"):
        sdk.read_layouts(path, format="jsonl")
    assert collect_fault_paths(sdk.read_layouts, path) == ["$"]
    assert collect_fault_paths(sdk.read_layouts, tmp_path / "missing.json") == ["$"]


def test_reads_config_from_toml(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(
        'model = "document"\n[labels]\nlogo = "figure"\n[autoregressive]\nbranches = 2\n'
    )
    options = sdk.AutoregressiveOptions(branches=2)
    assert sdk.read_config(path) == sdk.Config(
        model="document", labels={"logo": "figure"}, autoregressive=options
    )
    path.write_text('modle = "document"\ndevice = "gpu"\n[autoregressive]\nbranches = 0\n')
    assert collect_fault_paths(sdk.read_config, path) == [
        "$.autoregressive.branches",
        "$.device",
        "$.modle",
    ]
