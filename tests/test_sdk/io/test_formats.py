import contextlib
import gzip
import io
import json
import os
import stat
from html.parser import HTMLParser

import attrs
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import sdk
from helpers import PHONE, build_text_layout, collect_fault_paths, get_boxes_by_id
from sdk.domain import limits

PAGE = sdk.Layout(
    sdk.Canvas(600, 800),
    [
        sdk.Element("head", "title", 60, 40, 480, 50, text="Größe", data={"level": 1}),
        sdk.Element("off", "图", -30, 700, 120, 200),
    ],
    "scans/page.1.png",
)
EMPTY = sdk.Layout(sdk.Canvas(10, 10), name="blank.png")
THIRD_PARTY_COCO = {
    "images": [{"id": "9", "file_name": "a.jpg", "width": 50, "height": 40}],
    "categories": [{"id": 90, "name": "cat"}, {"id": 0, "name": "dog"}],
    "annotations": [
        {"image_id": 9, "category_id": id_, "bbox": [1, 2, 3.5, 4], "score": 1} for id_ in (0, 90)
    ],
}


def create_stream(data):
    return io.BytesIO(data if isinstance(data, bytes) else json.dumps(data).encode())


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.json", None), ("a.jsonl", None), ("A.JSONL.GZ", None), ("a.json", "coco")],
)
def test_layouts_round_trip(tmp_path, name, format):
    sdk.write_layouts(iter([PAGE, EMPTY]), tmp_path / name, format=format)
    assert sdk.read_layouts(tmp_path / name) == [PAGE, EMPTY]
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_coco_reads_labels_with_arbitrary_ids():
    (layout,) = sdk.read_layouts(create_stream(THIRD_PARTY_COCO))
    assert get_boxes_by_id(layout) == {"dog_1": (1, 2, 3.5, 4), "cat_1": (1, 2, 3.5, 4)}


@pytest.mark.parametrize(
    ("categories", "expected_ids"),
    [(None, [1, 2]), (["other", "图", "Title"], [3, 2]), ({"图": 0, "title": 70}, [70, 0])],
)
def test_pycocotools_loads_written_file(tmp_path, categories, expected_ids):
    sdk.write_layouts(PAGE, path := tmp_path / "a.json", format="coco", categories=categories)
    assert path.read_bytes().isascii()  # pycocotools reads it in the locale's encoding
    with contextlib.redirect_stdout(io.StringIO()):
        data = COCO(path)
    annotations = data.loadAnns(data.getAnnIds(imgIds=[1]))
    assert [record["category_id"] for record in annotations] == expected_ids
    assert annotations[0]["bbox"] == [60, 40, 480, 50]


def test_coco_faults_include_json_paths():
    annotations = [{"image_id": 8, "category_id": 0, "bbox": [0] * 4}, {"category_id": 1}, 5]
    assert collect_fault_paths(
        sdk.read_layouts, create_stream(THIRD_PARTY_COCO | {"annotations": annotations})
    ) == [
        "$.annotations[0].image_id",
        "$.annotations[1].category_id",
        "$.annotations[2]",
    ]
    options = {"format": "coco", "categories": ["title"]}
    assert collect_fault_paths(sdk.write_layouts, PAGE, io.BytesIO(), **options) == ["$.categories"]


def test_yolo_round_trip(tmp_path):
    sdk.write_layouts([PAGE, EMPTY], tmp_path, format="yolo")
    assert (
        (tmp_path / "labels/scans/page.1.txt").read_text().startswith("0 0.50000000 0.08125000 0.8")
    )
    blank, page = sdk.read_layouts(tmp_path, canvas=PAGE.canvas)
    assert (blank.elements, page.name, page.elements[1].label) == ((), "scans/page.1", "图")
    expected = [(60, 40, 480, 50), (0, 700, 90, 100)]
    np.testing.assert_allclose([*get_boxes_by_id(page).values()], expected, atol=1e-4)
    assert sdk.read_layout(tmp_path / "labels/scans/page.1.txt").canvas == sdk.Canvas(1, 1)


def test_yolo_append_preserves_classes_and_writes_within_directory(tmp_path):
    sdk.write_layouts(PAGE, directory := tmp_path / "set", format="yolo")
    layouts = [
        attrs.evolve(build_text_layout(a=(0, 0, 9, 9)), name=n)
        for n in ("../../x", "X", "classes", None)
    ]
    sdk.write_layouts(layouts, directory, format="yolo")
    assert [path.name for path in tmp_path.iterdir()] == ["set"]
    labels = sorted(e.label for layout in sdk.read_layouts(directory) for e in layout)
    assert labels == ["text"] * 4 + ["title", "图"]
    options = {"format": "yolo", "categories": ["text"]}
    assert collect_fault_paths(sdk.write_layouts, layouts, directory, **options) == ["$.categories"]


def test_yolo_reads_irregular_whitespace_numbers_and_encoding(tmp_path):
    (tmp_path / "data.yaml").write_text("names:\n  0: no\n  3: stop sign\n")
    (labels := tmp_path / "labels/train").mkdir(parents=True)
    (labels / "a.txt").write_bytes("0\t.5 .5 1 1\r\n\r\n3.0 5e-1 .5 .5 .5 0.9 ".encode("utf-16"))
    (layout,) = sdk.read_layouts(tmp_path)
    assert get_boxes_by_id(layout) == {"no_1": (0, 0, 1, 1), "stop sign_1": (0.25, 0.25, 0.5, 0.5)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 0,5 0,5 1 1", "decimal points"),
        ("0 50 50 20 20", "fractions"),
        ("1 .5 .5 1 1", "class 1"),
        ("0 .5 .5 1", "a size"),
        ("0 nan .5 1 1", "finite"),
    ],
)
def test_invalid_yolo_row_error_includes_line_and_file_name(tmp_path, line, cause):
    (path := tmp_path / "a.txt").write_text(f"\n{line}")
    with pytest.raises(sdk.SpecError, match=f"line 2: .*{cause}.*a.txt"):
        sdk.read_layouts(path, categories=["cat"])


def test_reads_rico_and_magazine_from_one_directory(tmp_path):
    switch = {"componentLabel": "On/Off Switch", "bounds": [1400, 10, 1500, 60], "text": "Wi-Fi"}
    row = {"componentLabel": "List Item", "bounds": [0, 0, 1440, 99], "children": [None, switch]}
    screen = {"bounds": [0, 84, 1440, 2392], "children": [{"children": [row]}]}
    (tmp_path / "7.json").write_text(json.dumps(screen))
    (tmp_path / "page.xml").write_bytes(
        """<?xml version="1.0" encoding="ISO-8859-1"?><annotation><filename>é</filename>
        <size><width>225</width><height> 300 </height></size><layout>
        <element label="text" polygon_x="5 50  50 " polygon_y="9 9 70"/></layout></annotation>
        """.encode("latin-1")
    )
    for ignored in ("._7.json", "7.png", "~$deck.pptx", "model.json", "diffusion.safetensors"):
        (tmp_path / ignored).write_bytes(b"\x00")
    rico, page = sdk.read_layouts(tmp_path)
    assert (rico.name, rico.canvas) == ("7", sdk.Canvas(1440, 2560))
    assert get_boxes_by_id(rico) == {
        "list_item_1": (0, 0, 1440, 99),
        "on_off_switch_1": (1400, 10, 100, 50),
    }
    assert [violation.type for violation in sdk.validate(rico).violations] == ["bounds", "parent"]
    assert (page.name, get_boxes_by_id(page)) == ("é", {"text_1": (5, 9, 45, 61)})


class ParsedPage(HTMLParser):
    def __init__(self, layouts):
        super().__init__()
        self.tags, self.texts = [], []
        sdk.write_layouts(layouts, file := io.BytesIO(), format="html")
        self.feed(file.getvalue().decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_html_positions_elements_and_escapes_text():
    markup = '"></div></style><script>&amp;'
    element = sdk.Element(markup, markup, -1.5, 2, 30, 40, text=markup)
    page = ParsedPage(sdk.Layout(PHONE, [element], markup))
    assert [tag for tag, _ in page.tags][-3:] == ["body", "section", "div"]
    box = page.tags[-1][1]
    assert (box["data-id"], box["data-label"], page.texts.count(markup)) == (markup, markup, 2)
    assert box["style"].startswith("left: -1.5px; top: 2px; width: 30px; height: 40px")
    inches = ParsedPage(build_text_layout(sdk.Canvas(10, 5), a=(1, 1, 2, 2)))
    assert inches.tags[-1][1]["style"].startswith("left: 100px")


def render_png(layouts, **options):
    sdk.write_layouts(layouts, file := io.BytesIO(), format="png", **options)
    return np.asarray(Image.open(file).convert("RGB")).astype(int)


def test_png_contains_boxes_labels_and_violation_marks():
    layout = build_text_layout(a=(0, 0, 500, 500), b=(400, 400, 500, 500))
    plain = render_png(layout)
    assert plain.shape == (1280, 1280, 3)
    assert (plain[1200, 100].min(), plain[100, 100].argmax()) == (255, 2)
    assert plain[300:340, 290:350].sum(-1).min() < 400  # the label's dark pixels
    marked = render_png(layout, reports=[sdk.validate(layout, [sdk.NoOverlap()])])
    assert [(image == [208, 0, 0]).all(-1).sum() > 9999 for image in (plain, marked)] == [
        False,
        True,
    ]
    height, width, _ = render_png([layout] * 3).shape
    assert width > 2.5 * height


def test_failed_write_preserves_existing_file(tmp_path):
    def yield_then_interrupt():
        yield PAGE
        raise KeyboardInterrupt

    (path := tmp_path / "a.jsonl").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        sdk.write_layouts(yield_then_interrupt(), path)
    assert collect_fault_paths(sdk.write_layouts, [PAGE, "text"], path) == ["$.layouts"]
    assert collect_fault_paths(sdk.write_layouts, PAGE, tmp_path / "no/a.svg") == ["$.path"]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_write_preserves_symlink_and_file_mode(tmp_path):
    (target := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(target)
    sdk.write_layouts(PAGE, link)
    assert (sdk.read_layout(target), stat.S_IMODE(target.stat().st_mode)) == (PAGE, 0o600)


def test_rejects_unsupported_options_and_formats(tmp_path):
    path = tmp_path / "a.json"
    assert collect_fault_paths(sdk.write_layouts, PAGE, path, categories=["a"]) == ["$.categories"]
    assert collect_fault_paths(sdk.write_layouts, PAGE, path, format="rico") == ["$.format"]
    assert collect_fault_paths(sdk.write_layouts, PAGE, tmp_path / "a.pdf") == ["$.format"]


def test_missing_library_error_names_extra(monkeypatch):
    monkeypatch.setattr("sdk.io.optional_dependencies.find_spec", lambda _: None)
    with pytest.raises(sdk.MissingLibraryError, match=r'pip install "layout-sdk\[pptx\]"'):
        sdk.write_layouts(PAGE, io.BytesIO(), format="pptx")


def test_enforces_file_size_line_length_and_fault_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    line = json.dumps(EMPTY.to_dict())
    (path := tmp_path / "a.json.gz").write_bytes(gzip.compress(line.ljust(1000).encode()))
    assert sdk.read_layout(path) == EMPTY
    path.write_bytes(gzip.compress(line.ljust(100_000).encode()))
    with pytest.raises(sdk.SpecError, match="limit of 1,000 bytes"):
        sdk.read_layout(path)
    lines = create_stream(f"{line}\n{line:5000}\n{line}\n".encode() + b'"\xff"')
    result_types = [(number, type(result)) for number, result in sdk.read_specs(lines)]
    assert result_types == list(enumerate([sdk.LayoutSpec, sdk.SpecError] * 2, 1))
    assert (
        len(collect_fault_paths(sdk.read_layouts, create_stream(b"1\n" * 400), format="jsonl"))
        == 101
    )
