import json
from pathlib import Path

import attrs
import PIL.Image
import pytest
from click.testing import CliRunner

import sdk
from deck_builders import add_rectangle, add_slide, save_deck
from helpers import PHONE, build_text_layout, build_text_specs
from layout_sdk_engines.checkpoint import BUNDLED_DIRECTORY
from sdk.cli import main

SPEC = sdk.LayoutSpec(PHONE, build_text_specs("ab"), [sdk.Above("a", "b", gap=16)])
CYCLIC_SPEC = sdk.LayoutSpec(
    PHONE, build_text_specs("ab"), [sdk.Above("a", "b"), sdk.Above("b", "a")]
)
OVERLAPPING = build_text_layout(PHONE, a=(0, 0, 100, 100), b=(50, 50, 100, 100))


def to_json_line(value):
    return json.dumps(value.to_dict()) + "\n"


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in (("spec", SPEC), ("cyclic", CYCLIC_SPEC), ("overlapping", OVERLAPPING)):
        Path(f"{name}.json").write_text(json.dumps(value.to_dict(), indent=2))
    Path("rules.json").write_text('[{"type": "no_overlap"}]')


def run_cli(command, exit_code=0, stdin=None):
    result = CliRunner().invoke(main, command, stdin, catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def parse_layouts(text):
    return [sdk.Layout.from_dict(json.loads(line)) for line in text.splitlines()]


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
def test_generate_matches_api(engine):
    result = run_cli(f"generate - --seed 7 --engine {engine}", stdin=Path("spec.json").read_text())
    expected = sdk.generate(SPEC, config=sdk.Config(engine=engine), seed=7)
    assert (json.loads(result.stdout), result.stderr) == (expected.to_dict(), "")


def test_options_override_config_file():
    Path("c.toml").write_text('engine = "nothing"\nmodel = "document"')
    run_cli("generate spec.json --config c.toml", 2)
    run_cli("generate spec.json --config c.toml --engine diffusion --count 3 --seed 0 -o out.json")
    config = sdk.Config(engine="diffusion", model="document")
    assert sdk.read_layouts("out.json") == sdk.suggest(SPEC, 3, config=config, seed=0)


def test_invalid_line_does_not_affect_other_lines():
    Path("many.jsonl").write_text(
        to_json_line(SPEC) + "{oops\n\n" + to_json_line(CYCLIC_SPEC) + to_json_line(SPEC)
    )
    result = run_cli("generate many.jsonl --seed 10 --json", 2)
    assert parse_layouts(result.stdout) == sdk.generate_many([SPEC] * 2, seed=[10, 14])
    errors = [json.loads(line) for line in result.stderr.splitlines()]
    assert [(e["line"], e["code"]) for e in errors] == [(2, "invalid_spec"), (4, "infeasible")]
    assert (
        "line 2: no layout"
        in run_cli("generate -", 1, to_json_line(SPEC) + to_json_line(CYCLIC_SPEC)).stderr
    )


def test_json_lines_are_streamed_in_chunks_of_256(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        "sdk.pipeline.bulk.generate_many",
        lambda specs, **_: sizes.append(len(specs)) or [OVERLAPPING] * len(specs),
    )
    assert run_cli("generate -", stdin=to_json_line(SPEC) * 600).stdout.count("\n") == 600
    assert sizes == [256, 256, 88]


def test_failure_preserves_existing_output_file():
    Path("out.json").write_text("old")
    assert '"a" must be above "b"' in run_cli("generate cyclic.json -o out.json", 1).stderr
    run_cli("generate - -o out.json", 1, to_json_line(CYCLIC_SPEC) * 2)
    assert Path("out.json").read_text() == "old"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("generate missing.json", "missing.json"),
        ("generate spec.json --model slide", "slides"),
        ("generate spec.json -o out.pdf", "svg"),
        ("generate spec.json -o no/out.svg", "cannot write"),
        ("validate spec.json", "is required"),
        ("validate .", "cyclic.json"),
        ("validate overlapping.json --rules missing.json", "missing.json"),
        ("repair overlapping.json --locked z", "id z"),
        ("convert overlapping.json out.svg --categories a", "coco"),
        ("convert overlapping.json out.svg --canvas 0x0", "at least"),
        ("render overlapping.json -o out.html", "convert"),
        ("models nothing", "mobile-ui"),
    ],
)
def test_invalid_input_error_names_its_cause(command, cause):
    result = run_cli(command, 2)
    assert (cause in result.stderr, result.stdout) == (True, "")


def test_repair_and_refine_output_passes_validate():
    assert run_cli("validate overlapping.json").stdout == "The layout passes.\n"
    report = json.loads(run_cli("validate overlapping.json --rules rules.json --json", 1).stdout)
    assert report == sdk.validate(OVERLAPPING, [sdk.NoOverlap()]).to_dict()
    repaired = run_cli("repair overlapping.json --rules spec.json --locked a").stdout
    assert json.loads(repaired)["elements"][1]["y"] == 116
    run_cli("validate - --rules spec.json", stdin=repaired)
    run_cli(
        "validate - --rules rules.json",
        stdin=run_cli("refine overlapping.json --rules rules.json").stdout,
    )


def test_unrepairable_layout_is_written_unchanged():
    Path("wide.json").write_text('{"constraints": [{"type": "size", "min_width": 500}]}')
    result = run_cli(
        "repair - --rules wide.json --to jsonl",
        1,
        to_json_line(OVERLAPPING) + to_json_line(build_text_layout(a=(0, 0, 9, 9))),
    )
    unchanged, repaired = parse_layouts(result.stdout)
    assert (unchanged, repaired["a"].width, "layout 1" in result.stderr) == (OVERLAPPING, 500, True)


def test_deck_is_validated_and_repaired_in_place():
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "one", 0, 0, 100, 100, text="Keep")
    add_rectangle(slide.shapes, "two", 20, 30, 100, 100)
    message = run_cli("validate -", 1, save_deck(deck).read()).stdout
    assert all(part in message for part in ('"two" hides', 'the words of "one"'))
    deck.save("deck.pptx")
    run_cli("repair deck.pptx -o deck.pptx")
    run_cli("validate deck.pptx")
    run_cli("repair - -o piped.pptx", stdin=save_deck(deck).read())
    run_cli("refine deck.pptx -o refined.pptx")
    assert sdk.read_layouts("piped.pptx") == sdk.read_layouts("deck.pptx")
    assert sdk.read_layout("refined.pptx")["one"].text == "Keep"


def test_convert_preserves_boxes_and_render_marks_violations():
    run_cli("convert overlapping.json set --to yolo --categories image,text")
    run_cli("convert set coco.json --to coco --canvas 390x844")
    assert sdk.read_layout("coco.json").elements[1].x == pytest.approx(50, abs=1e-4)
    assert (
        run_cli("render overlapping.json --rules rules.json").stdout.count('class="violation"') == 2
    )
    assert run_cli("render coco.json --to png").stdout_bytes.startswith(b"\x89PNG")


def test_models_lists_all_bundled_models():
    model_names = [
        json.loads(line)["name"] for line in run_cli("models --json").stdout.splitlines()
    ]
    bundled_names = [path.name for path in BUNDLED_DIRECTORY.iterdir()]
    assert sorted(model_names) == sorted(["poster", "web", *bundled_names])
    assert "CC BY 4.0" in run_cli("models slides").stdout


def test_content_spec_is_generated_validated_and_repaired():
    Path("project").mkdir()
    PIL.Image.new("RGB", (60, 40), "#ff0000").save("project/photo.png")
    title = {"id": "title", "label": "title", "text": "Summer sale: 40% off trail shoes"}
    photo = {"id": "photo", "label": "image", "image": {"source": "photo.png"}}
    elements = [photo, {"label": "card", "children": [title]}]
    spec = json.dumps({"canvas": {"width": 600, "height": 314}, "elements": elements})
    Path("project/spec.json").write_text(spec)
    for output in ("ad.png", "ad.json"):
        run_cli(f"generate project/spec.json --model poster --seed 0 -o {output}")
    layout = sdk.read_layout("ad.json")
    with PIL.Image.open("ad.png") as image:
        scale, box = image.width / 600, layout["photo"]
        center = round(box.center_x * scale), round(box.center_y * scale)
        assert image.convert("RGB").getpixel(center) == (255, 0, 0)
    run_cli("validate ad.json --rules project/spec.json")

    elements = [attrs.evolve(e, height=1) if e.id == "title" else e for e in layout]
    sdk.write_layouts(attrs.evolve(layout, elements=elements), "clipped.json")
    assert "text_fit" in run_cli("validate clipped.json --json", 1).stdout
    run_cli("repair clipped.json -o repaired.json")
    run_cli("validate repaired.json")
    assert "photo.png" in run_cli("generate - --model poster", 2, stdin=spec).stderr
