import io
import json
from pathlib import Path

import PIL.Image
import pytest
from click.testing import CliRunner

import sdk
from deck_builders import add_oval, add_slide
from sdk.cli import main


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    elements = [
        sdk.ElementSpec(label="title", text="Every second cup is on us"),
        sdk.ElementSpec(label="button", text="Find a café"),
    ]
    spec = sdk.LayoutSpec(sdk.Canvas(1200, 628), elements)
    sdk.write_layouts(sdk.generate(spec, config=sdk.Config(model="poster"), seed=0), "ad.json")
    deck, slide = add_slide()
    add_oval(slide.shapes, "circle", 10, 10, 50, 50)
    deck.save("deck.pptx")


def run_adapt(arguments, exit_code=0):
    result = CliRunner().invoke(main, f"adapt {arguments}", catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def test_one_size_gives_an_object_and_several_give_a_list():
    assert json.loads(run_adapt("ad.json --canvas 390x").stdout)["canvas"]["width"] == 390
    layouts = json.loads(run_adapt("ad.json --canvas 728x90 --canvas 1:1").stdout)
    assert [list(layout["canvas"].values()) for layout in layouts] == [[728, 90], [628, 628]]


def test_directory_gets_each_size_in_exact_pixels():
    run_adapt("ad.json --canvas ads --to png -o out/")
    sizes = {p.name: PIL.Image.open(io.BytesIO(p.read_bytes())).size for p in Path("out").iterdir()}
    assert sizes == {f"ad-{c.width}x{c.height}.png": (c.width, c.height) for c in sdk.AD_SIZES}


def test_sheet_shows_all_sizes_at_one_scale():
    run_adapt("ad.json --canvas 970x250 --canvas 320x50 -o sheet.svg")
    sheet = Path("sheet.svg").read_text()
    assert 'width="970.00" height="250.00"' in sheet
    assert 'width="320.00" height="50.00"' in sheet


def test_size_that_fails_is_reported_and_others_are_written():
    result = run_adapt("ad.json --canvas 100x12 --canvas 728x90 -o out.json --json", exit_code=1)
    error = json.loads(result.stderr)
    assert (error["canvas"], error["code"]) == ("100x12", "infeasible")
    assert [layout.canvas for layout in sdk.read_layouts("out.json")] == [sdk.Canvas(728, 90)]


def test_deck_is_written_once_for_each_size():
    run_adapt("deck.pptx --canvas 16:9 --canvas 1:1 -o out/")
    canvases = [sdk.read_layouts(path)[0].canvas for path in sorted(Path("out").iterdir())]
    assert canvases == [sdk.Canvas(960, 540), sdk.Canvas(540, 540)]


@pytest.mark.parametrize(
    "arguments",
    [
        "ad.json --canvas 728x90 -o ad.json",
        "deck.pptx --canvas 16:9 -o deck.pptx",
        "deck.pptx --canvas 16:9 --canvas 1:1 -o out.pptx",
        "deck.pptx --canvas 16x9 -o out.pptx",
        *(f"ad.json --canvas {size} -o out.json" for size in ("x90", "0x90", "16:", "wide")),
    ],
)
def test_invalid_usage_changes_no_file(arguments):
    contents = {path: path.read_bytes() for path in Path().iterdir()}
    run_adapt(arguments, exit_code=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == contents
