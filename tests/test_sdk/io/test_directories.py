import json

import attrs
import pytest

import sdk
from dataset_builders import change_element, create_coco, read_json, read_tree, run_cli, write_tree
from deck_builders import add_rectangle, add_slide, save_deck

CANVAS = {"width": 100, "height": 100}
NATIVE = {
    "format_version": 1,
    "canvas": CANVAS,
    "elements": [{"label": "text", "x": 90, "y": 0, "width": 20, "height": 10, "text": None}],
}
RICO = {
    "bounds": [0, 0, 1440, 2560],
    "children": [{"class": "Button", "componentLabel": "Icon", "bounds": [1400, 0, 1500, 50]}],
}
MAGAZINE = """<?xml version="1.0" encoding="utf-8"?><annotation><!-- scan --><topic>food</topic>
<size><width>100</width><height>100</height></size>
<layout><element label="text" polygon_x="90 110 90" polygon_y="0 0 10"/></layout></annotation>"""


@pytest.fixture
def root(tmp_path):
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "one", 0, 0, 100, 100, text="Keep")
    add_rectangle(slide.shapes, "two", 90, 0, 100, 100, text="This")
    files = {"a/object.json": NATIVE, "a/list.json": [NATIVE], "a/none.json": []}
    files |= {"b/lines.jsonl": f"{json.dumps(NATIVE)}\n" * 2, "b/coco.json": create_coco()}
    files |= {"screen.json": RICO, "page.xml": MAGAZINE, "talks/deck.pptx": save_deck(deck).read()}
    files |= {"yolo/classes.txt": "cat\n", "yolo/labels/a.txt": "0 1 .5 .2 .2\n"}
    return write_tree(tmp_path / "in", files)


def test_directory_repair_matches_per_file_repair(root, tmp_path):
    run_cli("validate", root, exit_code=1)
    run_cli("repair", root, "-o", tmp_path / "out")
    run_cli("validate", tmp_path / "out")
    actual = read_tree(tmp_path / "out")
    assert actual.keys() == read_tree(root).keys()
    for name in actual.keys() - {"yolo/classes.txt"}:
        run_cli("repair", root / name, "-o", single_output := tmp_path / name.replace("/", "_"))
        if name.endswith(".pptx"):  # an archive holds the time of writing
            assert sdk.read_layouts(single_output) == sdk.read_layouts(tmp_path / "out" / name)
        else:
            assert single_output.read_bytes() == actual[name], name


def test_in_place_repair_preserves_formats_and_other_content(root):
    expected = read_tree(root)
    run_cli("repair", root, "-o", root)
    actual = read_tree(root)
    for name in ("a/object.json", "a/list.json", "b/lines.jsonl"):
        assert actual[name] == expected[name].replace(b'"x": 90', b'"x": 80')
    assert actual["screen.json"] == expected["screen.json"].replace(
        b"1400, 0, 1500", b"1340, 0, 1440"
    )
    assert actual["page.xml"] == expected["page.xml"].replace(b"90 110 90", b"80 100 80")


def test_convert_writes_directory_or_single_merged_file(root, tmp_path):
    run_cli("convert", root, tmp_path / "out", "--to", "jsonl")
    assert {"talks/deck.jsonl", "yolo.jsonl", "page.jsonl"} < read_tree(tmp_path / "out").keys()
    run_cli("convert", root, tmp_path / "all.json")
    assert sdk.read_layouts(tmp_path / "all.json") == sdk.read_layouts(root)
    write_tree(root, {"page.json": NATIVE})
    expected = read_tree(root)
    assert "page.json" in run_cli("convert", root, root, "--to", "json", exit_code=2).stderr
    assert "directory" in run_cli("convert", root, tmp_path / "a.pptx", exit_code=2).stderr
    assert read_tree(root) == expected


def test_repair_error_includes_file_name(root, tmp_path):
    rules = (
        write_tree(tmp_path, {"rules.json": [{"type": "size", "min_width": 500}]}) / "rules.json"
    )
    result = run_cli("repair", root / "b", "--rules", rules, "-o", tmp_path / "out", exit_code=1)
    assert "lines.jsonl, layout 2: " in result.stderr


def test_overwriting_input_in_another_format_requires_to_option(root, tmp_path):
    rules = write_tree(tmp_path, {"rules.json": []}) / "rules.json"
    expected = read_tree(tmp_path)
    run_cli("repair", root / "screen.json", "--rules", rules, "-o", rules, exit_code=2)
    run_cli("convert", root, root / "screen.json", exit_code=2)
    run_cli("convert", root, root / "page.xml", exit_code=2)
    run_cli("render", root / "screen.json", "-o", root / "screen.json", exit_code=2)
    run_cli("convert", root / "screen.json", root / "screen.json")
    sdk.write_layouts(sdk.read_layouts(root / "a/object.json"), root / "a/object.json")
    assert read_tree(tmp_path) == expected
    run_cli("convert", root / "screen.json", root / "screen.json", "--to", "json")
    assert "canvas" in read_json(root / "screen.json")


@pytest.mark.parametrize("name", ["screen.json", "page.xml"])
def test_elements_are_added_relabeled_and_removed(root, name):
    layout = change_element(sdk.read_layout(root / name), 0, label="logo", id="logo_1")
    layout = attrs.evolve(layout, elements=[*layout, sdk.Element("", "image", 1, 2, 3, 4)])
    sdk.write_layouts(layout, root / name)
    layout = sdk.read_layout(root / name)
    assert layout.by_id.keys() == {"logo_1", "image_1"}
    sdk.write_layouts(layout := attrs.evolve(layout, elements=layout.elements[1:]), root / name)
    assert sdk.read_layout(root / name) == layout


def test_directory_refine_matches_per_file_refine(root, tmp_path):
    record = NATIVE | {"elements": [NATIVE["elements"][0] | {"label": "car"}]}
    write_tree(root, {"b/lines.jsonl": f"{json.dumps(record)}\n"})
    run_cli("refine", root / "b", "--model", "scene", "--seed", 0, "-o", tmp_path / "out")
    for name in ("coco.json", "lines.jsonl"):
        single_output = run_cli("refine", root / "b" / name, "--model", "scene", "--seed", 0)
        assert single_output.stdout_bytes == (tmp_path / "out" / name).read_bytes()


def test_refine_selects_default_model_per_file(root, tmp_path):
    (root / "talks/screen.json").write_text(json.dumps(RICO))
    run_cli("refine", root / "talks", "--seed", 0, "-o", tmp_path / "out")
    single_output = run_cli("refine", root / "talks/screen.json", "--seed", 0)
    assert single_output.stdout_bytes == (tmp_path / "out/screen.json").read_bytes()


def test_render_matches_validate_for_off_slide_shape(tmp_path):
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "spare", -300, 0, 100, 100)
    deck.save(path := tmp_path / "deck.pptx")
    run_cli("validate", path)
    (layout,) = sdk.read_layouts(path)
    expected = layout.to_svg(sdk.validate_slide(layout))
    assert run_cli("render", path).stdout == expected
