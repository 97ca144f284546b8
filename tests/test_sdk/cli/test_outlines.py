import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from pptx import Presentation

import sdk
from outlines import WORD, draw_outline, list_words
from sdk.cli import main

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(autouse=True)
def example_directory(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run_generate(arguments, input=None):
    return CliRunner().invoke(main, ["generate", *arguments.split()], input=input)


def test_outline_becomes_a_titled_deck_on_the_template_without_torch():
    code = (
        "import sys; from sdk.cli import main\n"
        "arguments = 'generate talk.md -o talk.pptx --template brand.pptx'.split()\n"
        "main(arguments, standalone_mode=False)\n"
        "print(sorted({'torch', 'scipy', 'ortools'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"[]\n"
    slides, template = Presentation("talk.pptx").slides, Presentation("brand.pptx")
    titles = [slide.shapes.title.text for slide in slides]
    assert list(dict.fromkeys(titles)) == [spec.name for _, spec in sdk.read_specs("talk.md")]
    assert titles.count("The release checklist") > 1
    assert {s.slide_layout.name for s in slides} <= {s.name for s in template.slide_layouts}
    assert "Most hands go up" in slides[0].notes_slide.notes_text_frame.text


@pytest.mark.parametrize("seed", range(12))
def test_no_word_is_dropped_by_generation(seed):
    text = draw_outline(random.Random(seed))
    result = run_generate("- --from markdown --seed 0", input=text)
    assert result.exit_code == 0, result.stderr
    layouts = [sdk.Layout.from_dict(data) for data in json.loads(result.stdout)]
    assert {word for layout in layouts for word in list_words(layout)} == set(WORD.findall(text))
    assert all(map(sdk.validate, layouts))


@pytest.mark.parametrize("suffix", ["html", "svg", "png", "json"])
def test_outline_with_a_template_has_any_output_format(suffix):
    outline = "# A\n## B\n![](images/coffee.jpg)"
    result = run_generate(f"- --from markdown --template brand.pptx -o out.{suffix}", outline)
    assert result.exit_code == 0, result.stderr
    assert Path(f"out.{suffix}").stat().st_size > 500


@pytest.mark.parametrize(("options", "is_paginated"), [("--series", True), ("", False)])
def test_json_specs_take_a_template_and_may_be_a_series(options, is_paginated):
    elements = [
        {"label": "title", "text": "A"},
        {"label": "bullets", "text": "item\n" * 14 + "end"},
    ]
    specs = json.dumps([{"canvas": {"width": 960, "height": 540}, "elements": elements}] * 2)
    result = run_generate(f"- --template brand.pptx {options}", specs)
    layouts = [sdk.Layout.from_dict(data) for data in json.loads(result.stdout)]
    assert (len(layouts) > 2) == is_paginated
    assert {layout.theme.colors for layout in layouts} == {sdk.Theme.from_pptx("brand.pptx").colors}


@pytest.mark.parametrize("target", ["brand.pptx", "./talk.md", "images/coffee.jpg"])
def test_output_never_replaces_an_input(target):
    content = Path(target).read_bytes()
    result = run_generate(f"talk.md --template brand.pptx --to pptx -o {target}")
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)
    assert Path(target).read_bytes() == content


@pytest.mark.parametrize(
    ("slide", "exit_code", "expected"),
    [
        ("## B\n![](none.png)", 2, "slide 2, line 5:"),
        ("## " + "word " * 3000, 1, "slide 2, line 4:"),
    ],
    ids=["missing image", "long title"],
)
def test_failed_run_names_the_slide_and_keeps_the_old_file(slide, exit_code, expected):
    Path("bad.md").write_text(f"## A\ntext\n\n{slide}")
    Path("old.pptx").write_bytes(b"old")
    result = run_generate("bad.md -o old.pptx")
    assert (result.exit_code, expected in result.stderr) == (exit_code, True), result.stderr
    assert Path("old.pptx").read_bytes() == b"old"


@pytest.mark.parametrize("options", ["--count 2", "--parts parts"])
def test_outline_rejects_options_for_independent_specs(options):
    result = run_generate(f"talk.md {options}")
    assert (result.exit_code, options.split()[0] in result.stderr) == (2, True)


@pytest.mark.parametrize("format", ["png", "svg"])
def test_directory_gets_one_image_for_each_slide(format):
    result = run_generate(f"- --from markdown -o slides/ --to {format}", "# Talk\n## One\n- a")
    assert result.exit_code == 0
    assert sorted(path.name for path in Path("slides").iterdir()) == [
        f"01.{format}",
        f"02.{format}",
    ]
