import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

import sdk
from sdk import Canvas, Element, Layout
from sdk.cli import main
from sdk.rendering.filler.page import render_filler_page

LABELS = "text title list table figure caption Formula chart icon button card dog Section-header"


def build_page(name=None, canvas=(200, 260), x=20):
    return Layout(Canvas(*canvas), [Element("", "text", x, 30, 150, 100)], name)


def list_files(directory):
    return {p.relative_to(directory).as_posix(): p.read_bytes() for p in directory.rglob("*.*")}


def find_ink_box(page):
    pixels = np.asarray(page, int)
    return Image.fromarray(abs(pixels - pixels[0, 0]).max(2) > 4).getbbox()


@pytest.mark.parametrize("label", LABELS.split())
@pytest.mark.parametrize("size", [(240, 14), (240, 60), (500, 300), (90, 200)])
def test_filler_reaches_each_side_of_its_box(label, size):
    layout = Layout(Canvas(612, 792), [Element("", label, 50, 80, *size)])
    expected = 50, 80, 50 + size[0], 80 + size[1]
    slack = max(4, 0.06 * size[0]), min(20, 0.25 * size[1])  # bearings, and descenders
    ink_box = find_ink_box(render_filler_page(layout, (612, 792)))
    assert (abs(np.subtract(ink_box, expected)) <= slack * 2).all()


@settings(max_examples=150)
@given(st.sampled_from(LABELS.split()), *[st.integers(2, 90)] * 2, *[st.floats(0, 400)] * 2)
def test_filler_stays_in_any_box(label, x, y, width, height):
    layout = Layout(Canvas(300, 300), [Element("", label, x, y, width, height)])
    left, top, right, bottom = find_ink_box(render_filler_page(layout, (300, 300))) or (x, y) * 2
    assert x <= left <= right <= x + width + 0.5
    assert y <= top <= bottom <= y + height + 0.5


def test_coco_images_match_their_records_and_splits_share_a_directory(tmp_path):
    names = [None, "a.jpg", "twin", "twin", "../up.png", "/abs.png", "sub/b.png"]
    pages = [build_page(name, x=10 + index) for index, name in enumerate(names)]
    sdk.write_layouts(pages, tmp_path / "train.json", format="coco", images=True)
    sdk.write_layouts([build_page(x=40)], tmp_path / "val.json", format="coco", images=True)
    file_names = []
    for split in ("train", "val"):
        coco = COCO(tmp_path / f"{split}.json")
        for annotation in coco.anns.values():
            record = coco.imgs[annotation["image_id"]]
            file_names.append(record["file_name"])
            with Image.open(tmp_path / "images" / record["file_name"]) as image:
                assert image.size == (record["width"], record["height"])
                if image.format == "PNG":
                    assert find_ink_box(image)[0] == pytest.approx(annotation["bbox"][0], abs=1)
    assert file_names == [
        *("train_000001.png", "a.jpg", "train_000003_twin.png", "train_000004_twin.png"),
        *("train_000005_up.png", "train_000006_abs.png", "sub/b.png", "val_000001.png"),
    ]


def test_yolo_images_pair_with_their_labels_and_are_reproducible(tmp_path):
    unit_page = Layout(Canvas(1, 1), [Element("", "table", 0.1, 0.1, 0.5, 0.5)])
    for name in "ab":
        pages = [build_page("train/p.jpg"), unit_page]
        sdk.write_layouts(pages, tmp_path / name, format="yolo", images=True)
    assert list_files(tmp_path / "a") == list_files(tmp_path / "b")
    canvases = {layout.name: layout.canvas for layout in sdk.read_layouts(tmp_path / "a")}
    assert canvases == {"train/p.jpg": Canvas(200, 260), "000001.png": Canvas(1024, 1024)}


@pytest.mark.parametrize(("format", "target"), [("coco", "set.json"), ("yolo", "")])
def test_only_rendered_pages_are_replaced(tmp_path, format, target):
    image_path, options = tmp_path / "images/p.png", {"format": format, "images": True}
    for x in (20, 40):
        sdk.write_layouts([build_page("p.png", x=x)], tmp_path / target, **options)
        with Image.open(image_path) as image:
            assert find_ink_box(image)[0] == pytest.approx(x, abs=1)
    Image.new("RGB", (200, 260), "red").save(image_path)
    before = list_files(tmp_path)
    with pytest.raises(sdk.SpecError, match="not a rendered page"):
        sdk.write_layouts([build_page("q.png"), build_page("p.png")], tmp_path / target, **options)
    assert list_files(tmp_path) == before
    annotated = sdk.read_layouts(tmp_path / target)
    sdk.write_layouts(annotated, tmp_path / "copy" / target, **options)
    assert (tmp_path / "copy/images/p.png").read_bytes() == before["images/p.png"]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_real_images_are_copied_within_the_output_under_distinct_names(tmp_path, is_absolute):
    name, layouts = (tmp_path / "outside/a.png").as_posix() if is_absolute else "a.png", []
    for color in ("red", "blue"):
        (image_path := tmp_path / color / name.lstrip("/")).parent.mkdir(parents=True)
        Image.new("RGB", (200, 260), color).save(image_path)
        sdk.write_layouts([build_page(name)], tmp_path / color / "set.json", format="coco")
        layouts += sdk.read_layouts(tmp_path / color / "set.json")
    for index, layout in enumerate(layouts):
        sdk.write_layouts([layout], tmp_path / f"out/{index}.json", images=True)
    sdk.write_layouts(layouts, tmp_path / "out/both.json", images=True)
    colors = []
    for stem in ("0", "1", "both"):
        for layout in sdk.read_layouts(tmp_path / f"out/{stem}.json"):
            with Image.open(tmp_path / "out/images" / layout.name) as image:
                colors.append(image.getpixel((0, 0)))
    assert colors == [(255, 0, 0), (0, 0, 255)] * 2
    assert not (tmp_path / "outside").exists()


def test_layout_with_content_is_drawn_with_its_own_colors(tmp_path):
    theme = sdk.Theme(colors=sdk.Colors(background="#102030"))
    spec = sdk.LayoutSpec(
        Canvas(320, 480), [sdk.ElementSpec(label="title", text="Hi")], theme=theme
    )
    sdk.write_layouts(sdk.generate(spec, seed=0), tmp_path, format="yolo", images=True)
    with Image.open(tmp_path / "images/000001.png") as image:
        assert (image.size, image.getpixel((1, 1))) == ((320, 480), (0x10, 0x20, 0x30))


@pytest.mark.parametrize(
    ("page", "target", "format"),
    [
        (build_page(), "a.svg", None),
        (build_page(), "a.txt", "yolo"),
        (build_page(), None, "coco"),
        (build_page(canvas=(1, 1)), "a.json", "coco"),
        (build_page(canvas=(1e5, 1e5)), "a.json", "coco"),
    ],
)
def test_unsuitable_output_is_rejected_and_nothing_is_written(tmp_path, page, target, format):
    path = tmp_path / target if target else io.BytesIO()
    with pytest.raises(sdk.SpecError):
        sdk.write_layouts([page], path, format=format, images=True)
    assert list(tmp_path.iterdir()) == []


def test_convert_command_renders_images(tmp_path):
    (path := tmp_path / "page.json").write_text(json.dumps(build_page().to_dict()))
    arguments = ["convert", str(path), str(tmp_path / "set"), "--to", "yolo", "--images"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert (tmp_path / "set/images/000001.png").is_file()
