"""Runs every example, and every Python block in the README and the docs."""

import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import sdk
from sdk.cli import main
from sdk.domain.constraints import CONSTRAINT_TYPES

ROOT = Path(__file__).parents[1]
SIGNS_EXAMPLE, ENDPOINT_EXAMPLE = ROOT / "examples/signs.py", ROOT / "examples/web_endpoint.py"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "example",
    sorted({*ROOT.glob("examples/*.py")} - {SIGNS_EXAMPLE, ENDPOINT_EXAMPLE}),
    ids=lambda path: path.name,
)
def test_example_runs_and_writes_valid_output(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    assert re.search("Wrote |The layout passes", capsys.readouterr().out)
    for path in tmp_path.rglob("*.*"):
        if path.suffix in (".json", ".pptx"):
            assert all(
                layout.elements and sdk.validate(layout) for layout in sdk.read_layouts(path)
            )
        else:
            assert path.read_bytes().startswith((b"<svg", b"<!doctype", b"\x89PNG"))


def test_web_endpoint_maps_errors_to_http_statuses():
    app = runpy.run_path(str(ENDPOINT_EXAMPLE))["app"]
    spec = (ROOT / "examples/spec.json").read_bytes()

    def post_spec(body):
        statuses = []
        environ = {"CONTENT_LENGTH": str(len(body)), "wsgi.input": io.BytesIO(body)}
        (response_body,) = app(environ, lambda status, _: statuses.append(status))
        return statuses[0][:3], json.loads(response_body).get("code")

    assert post_spec(spec) == ("200", None)
    assert post_spec(spec.replace(b'"height": 48', b'"height": 4800')) == ("422", "infeasible")
    assert post_spec(b"\xff{") == post_spec(spec.ljust(200_000)) == ("400", "invalid_spec")
    outside_spec = spec.replace(b"images/coffee.jpg", b"../docs/pictures/first-layout.jpg")
    assert post_spec(outside_spec) == ("400", "invalid_spec")


def test_signs_example_trains_and_renders_escaped_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    glyphs = [sdk.Element("", "glyph", 50 * k, 99, 45, 50, text=c) for k, c in enumerate("OPEN")]
    Path("s.json").write_text(json.dumps([sdk.Layout(sdk.Canvas(256, 256), glyphs).to_dict()] * 4))
    monkeypatch.setattr(sys, "argv", ["signs.py", "s.json", "--minutes", "0.01", "--words", "茶 <"])
    runpy.run_path(str(SIGNS_EXAMPLE))
    assert all(text in Path("sign-1.svg").read_text("utf-8") for text in ("茶", "&lt;"))


def test_example_engine_loads_from_entry_point_without_torch(tmp_path):
    shutil.copy(ROOT / "examples/own_engine.py", tmp_path)
    (dist_info := tmp_path / "tiles-1.dist-info").mkdir()
    (dist_info / "METADATA").write_text("Name: tiles\nVersion: 1\n")
    (dist_info / "entry_points.txt").write_text("[layout_sdk.engines]\ntiles = own_engine:load\n")
    (tmp_path / "config.toml").write_text('engine = "tiles"')
    code = """
import sys, sdk
spec = sdk.LayoutSpec(sdk.Canvas(600, 400), [sdk.ElementSpec("a", "anything")])
print(sdk.generate(spec, config=sdk.read_config("config.toml"))["a"].height, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"400 False\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page_snippets_run_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, name in (("json", "spec.json"), ("toml", "config.toml")):
        for block in extract_code_blocks(page, language):
            Path(name).write_text(block)
    shutil.copytree(ROOT / "examples", "examples")
    exec("\n".join(extract_code_blocks(page, "python")), {})
    for command in re.findall(
        r"^\$ layout-sdk (.*)", "".join(extract_code_blocks(page, "console")), re.MULTILINE
    ):
        result = CliRunner().invoke(main, shlex.split(command, comments=True))
        assert result.exit_code == int("# exits with 1" in command), result.stderr
    for target in re.findall(r'(?:\]\(|<img src=")(?!http)([^)#"]+)', page.read_text()):
        assert (page.parent / target).exists()


def test_public_names_are_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert [
        name for name in (*sdk.__all__, *CONSTRAINT_TYPES) if not re.search(rf"\b{name}\b", text)
    ] == []
