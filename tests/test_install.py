"""Installs the package as users do, and runs it outside the checkout.

These tests download the dependencies, so they run only with `uv run pytest -m install`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sdk

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
TYPED_USAGE = """
config = sdk.Config(engine="diffusion")
layouts: list[sdk.Layout] = sdk.generate_many([spec], config=config, seed=0)
width: float = layouts[0]["buy"].box.width
labels = ["image", "title", "text", "button"]
sdk.write_layouts(layouts, "layouts.json", format="coco", categories=labels)
print(sdk.validate(sdk.repair(layouts[0], spec), spec), sdk.__file__)
"""
# An engine without its ONNX graphs is slower but correct, so its output cannot detect that.
COUNT_GRAPHS = """
import gc, sdk
from layout_sdk_engines.runtime.graph import Session
spec = sdk.read_spec("examples/boxes.json")
sdk.generate(spec, config=sdk.Config(engine={engine!r}, device="cpu"))
print(sum(type(instance) is Session for instance in gc.get_objects()))
"""


def run_command(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def list_graphs(package_directory):
    return sorted(path.name for path in (package_directory / "runtime" / "graphs").iterdir())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, so the tests detect a file that either distribution omits."""
    directory = tmp_path_factory.mktemp("dist")
    run_command(os.environ["UV"], "build", "--out-dir", directory, cwd=ROOT)
    (path,) = directory.glob("*.whl")
    return path


@pytest.mark.parametrize(
    ("source", "python_version", "uses_graphs"),
    [("wheel", "3.14", True), ("wheel", "3.15", False), ("git", "3.14", True)],
)
def test_installed_package_generates_and_type_checks(
    source, python_version, uses_graphs, wheel, tmp_path
):
    def run_in_tmp_path(*command):
        return run_command(*command, cwd=tmp_path)

    environment, uv = tmp_path / "environment", os.environ["UV"]
    executables = environment / ("Scripts" if os.name == "nt" else "bin")
    python, cli = executables / "python", executables / "layout-sdk"
    url = wheel.as_uri() if source == "wheel" else f"git+{ROOT.as_uri()}"
    run_in_tmp_path(uv, "venv", "--python", python_version, environment)
    run_in_tmp_path(uv, "pip", "install", "--python", environment, f"layout-sdk @ {url}")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    run_in_tmp_path(python, "examples/first_layout.py")
    assert "Find a café" in (tmp_path / "layout.svg").read_text("utf-8")

    spec = sdk.read_spec(tmp_path / "examples/boxes.json")
    for engine in ("autoregressive", "diffusion"):
        run_in_tmp_path(
            cli, "generate", "examples/boxes.json", "--engine", engine, "-o", f"{engine}.json"
        )
        assert sdk.validate(sdk.read_layout(tmp_path / f"{engine}.json"), spec).ok
        graph_count = int(run_in_tmp_path(python, "-c", COUNT_GRAPHS.format(engine=engine)))
        assert (graph_count > 0) == uses_graphs
    (package_directory,) = environment.rglob("layout_sdk_engines")
    assert list_graphs(package_directory) == list_graphs(ROOT / "engines")
    assert "scene" in run_in_tmp_path(cli, "models")

    readme = (ROOT / "README.md").read_text("utf-8")
    example = re.search("```python\n(.*?)```", readme, re.DOTALL)[1]
    (tmp_path / "user.py").write_text(example + TYPED_USAGE)
    assert f"The layout passes. {environment}" in run_in_tmp_path(python, "user.py")
    run_in_tmp_path(
        sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "user.py"
    )
