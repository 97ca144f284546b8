import io
import json
import shutil

import attrs
import pytest

import sdk
from helpers import PHONE, collect_fault_paths

BOX = {"x": 0, "y": 0, "width": 200, "height": 90}
SOURCE_PATHS = ["$.elements[0].image.source", "$.theme.font_files[0]"]


def build_data(source):
    """Valid as a spec and as a layout."""
    element = {"id": "photo", "label": "image", **BOX, "image": {"source": str(source)}}
    canvas = {"width": 390, "height": 844}
    return {"canvas": canvas, "elements": [element], "theme": {"font_files": [str(source)]}}


def get_source(document):
    assert document.theme.font_files == (document.elements[0].image.source,)
    return document.elements[0].image.source


@pytest.mark.parametrize(
    "source", ["https://example.invalid/a.png", "file:///a.png", "data:;base64,%", "data:", "a\0"]
)
def test_rejects_urls_and_malformed_sources(source, tmp_path):
    assert collect_fault_paths(sdk.Image, source) == ["$.source"]
    assert (
        collect_fault_paths(sdk.LayoutSpec.from_dict, build_data(source), tmp_path) == SOURCE_PATHS
    )


def test_bytes_round_trip_as_data_uri():
    photo = sdk.ElementSpec(label="image", image=sdk.Image(b"\x89PNG\xff"))
    data = (spec := sdk.LayoutSpec(PHONE, [photo], theme=sdk.Theme(font_files=[b"OTTO"]))).to_dict()
    assert data["elements"][0]["image"] == {"source": "data:image/png;base64,iVBOR/8="}
    assert sdk.LayoutSpec.from_dict(json.loads(json.dumps(data))) == spec


@pytest.mark.parametrize("cls", [sdk.LayoutSpec, sdk.Layout])
def test_from_dict_accepts_paths_only_within_asset_directory(cls, tmp_path):
    (directory := tmp_path / "assets").mkdir()
    (directory / "link").symlink_to(tmp_path)
    document = cls.from_dict(build_data("a.png"), directory)
    assert get_source(document) == str(directory / "a.png")
    assert cls.from_dict(document.to_dict(), asset_directory=directory) == document
    with pytest.raises(sdk.SpecError, match="asset_directory"):
        cls.from_dict(document.to_dict())

    def collect_faults(source):
        with pytest.raises(sdk.SpecError) as exc_info:
            cls.from_dict(build_data(source), directory)
        assert [fault.path for fault in exc_info.value.faults] == SOURCE_PATHS
        return exc_info.value.faults

    outside = tmp_path / "assets.png"
    sources = [outside, "../assets.png", "link/assets.png", "x/../../assets.png", "link/../a.png"]
    faults_without_file = [*map(collect_faults, sources)]
    outside.touch()
    assert [*map(collect_faults, sources)] == faults_without_file


@pytest.mark.parametrize("name", ["input.json", "input.jsonl"])
def test_readers_resolve_paths_against_directory_of_file(name, tmp_path, monkeypatch):
    (directory := tmp_path / "project").mkdir()
    (directory / name).write_text(text := json.dumps(build_data("../a.png")))
    monkeypatch.chdir(tmp_path)
    path = f"project/{name}"
    documents = [sdk.read_spec(path), sdk.read_rules(path), sdk.read_layout(path)]
    documents += [spec for _, spec in sdk.read_specs(path)] + sdk.read_layouts("project")
    assert {*map(get_source, documents)} == {str(directory / "../a.png")}
    for read_stream in (sdk.read_spec, sdk.read_rules, sdk.read_layouts):
        with pytest.raises(sdk.SpecError, match="must be a data URI"):
            read_stream(io.BytesIO(text.encode()))


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_written_layout_finds_its_images_from_any_directory(suffix, tmp_path, monkeypatch):
    (other := tmp_path / "other").mkdir()
    (path := tmp_path / f"input{suffix}").write_text(text := json.dumps(build_data("a.png")) + "\n")
    layout = sdk.read_layout(path)
    sdk.write_layouts(layout, path)
    assert path.read_text() == text
    sdk.write_layouts(layout, other / path.name)
    assert sdk.read_layout(other / path.name) == layout

    monkeypatch.chdir(tmp_path)
    photo = attrs.evolve(layout["photo"], image=sdk.Image("a.png"))
    sdk.write_layouts(sdk.Layout(PHONE, [photo]), f"new{suffix}")
    assert sdk.read_layout(shutil.move(f"new{suffix}", other))["photo"] == layout["photo"]


def build_content_layout(size=20.5):
    font = sdk.Font(family="Arial", size=size, weight=700, line_height=1.2, align="right")
    elements = [
        sdk.Element("row", "group", **BOX, arrange="row"),
        sdk.Element("price", "text", **BOX, parent="row", text="<9>", font=font, lines=["<9>"]),
        sdk.Element("logo", "logo", **BOX, image=sdk.Image(b"GIF8", aspect=2)),
        sdk.Element("plans", "table", **BOX, table=[["a"]], column_widths=[200], row_heights=[90]),
    ]
    return sdk.Layout(PHONE, elements, omitted=["note"], theme=sdk.Theme(min_font_size=9))


@pytest.mark.parametrize("format", ["json", "jsonl", "coco", "yolo"])
def test_writers_accept_content(format, tmp_path):
    sdk.write_layouts(layout := build_content_layout(), tmp_path / "output", format=format)
    (result,) = sdk.read_layouts(tmp_path / "output", format=format)
    assert [e.label for e in result] == [e.label for e in layout]
    assert (result == layout) == format.startswith("json")


def test_rico_hierarchy_is_read_and_edited(tmp_path):
    def build_view(label, *children):
        return {"componentLabel": label, "bounds": [0, 0, 200, 90], "children": list(children)}

    card = build_view("Card", {"children": [build_view("List Item", build_view("Text"))]})
    (path := tmp_path / "7.json").write_text(text := json.dumps(build_view(None, card)))
    layout, output = sdk.read_layout(path), tmp_path / "output.json"
    assert [e.parent for e in layout] == [None, "card_1", "list_item_1"]

    def write_elements(*elements):
        sdk.write_layouts(attrs.evolve(layout, elements=elements), output, format="rico")
        return [e.parent for e in sdk.read_layout(output)]

    write_elements(*(attrs.evolve(e, parent=None) for e in layout))
    assert output.read_text() == text
    icon = sdk.Element("icon_1", "icon", **BOX, parent="list_item_1")
    assert write_elements(*layout, icon) == [None, "card_1", "list_item_1", "list_item_1"]
    card, item, label = layout
    assert write_elements(card, attrs.evolve(label, parent=card.id)) == [None, "card_1"]
    moved = card, attrs.evolve(label, parent=card.id), attrs.evolve(item, parent=label.id)
    assert collect_fault_paths(write_elements, *moved) == ["$.elements[2].parent"]
