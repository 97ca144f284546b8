import io
import json
import shutil
from pathlib import Path

import attrs
import pptx
import pytest
from PIL import Image, ImageDraw

import sdk
from outlines import IMAGE_URI, read_outline

EXAMPLES = Path(__file__).parents[4] / "examples"
WHOLE_IMAGE = sdk.Box(0, 0, 1, 1)


def read_file(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [spec for _, spec in sdk.read_specs(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_newlines_do_not_matter(tmp_path, encoding, newline):
    text = "---\ntitle: Café\n---\n## 茶\n- a\n```\nb\n c\n```\n<!-- d\ne -->"
    content = text.replace("\n", newline).encode(encoding)
    assert read_file(tmp_path / "talk.MARKDOWN", content) == read_outline(text)


@pytest.mark.parametrize(
    "markup",
    [
        "![alt](images/a%20(1).jpg)",
        "![alt](<images/a (1).jpg>)",
        "![alt](images/a (1).jpg)",
        "![alt](.\\images\\a%20(1).jpg)",
        "![alt w:300][r]\n\n[r]: images/a%20(1).jpg",
        "[![alt](images/a%20(1).jpg)](https://example.org)",
        "- text ![*alt*](images/a%20(1).jpg) text",
        "|a|\n|-|\n|![alt](images/a%20(1).jpg)|",
        "<p align=center><img width=50 src='images/a (1).jpg' alt=alt></p>",
    ],
)
def test_image_is_relative_to_the_file(tmp_path, markup):
    (tmp_path / "images").mkdir()
    path = shutil.copy(EXAMPLES / "images/coffee.jpg", tmp_path / "images/a (1).jpg")
    (spec,) = read_file(tmp_path / "talk.md", f"## A\n{markup}")
    element = spec.elements[-1]
    assert (element.image.source, element.image.alt, element.image.focus) == (
        str(path),
        "alt",
        None,
    )
    assert element.link == ("https://example.org" if "https" in markup else None)


@pytest.mark.parametrize("name", ["diagram.png", "diagram.jpg"])
def test_diagram_is_never_cropped(tmp_path, name):
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).ellipse((0, 0, 300, 300), "teal")
    image.save(tmp_path / name)
    specs = read_file(tmp_path / "talk.md", f"## A\n- b\n\n![]({name})")
    assert sdk.generate_series(specs, seed=0)[0].elements[-1].image.crop == WHOLE_IMAGE


def test_every_unusable_image_is_reported_with_its_line(tmp_path):
    text = "## A\n\ntext\n![](missing.png)\n\n## B\n![](https://example.org/a.png)\n\n![](talk.md)"
    with pytest.raises(sdk.SpecError) as raised:
        read_file(tmp_path / "talk.md", text)
    expected = [
        ("slide 1, line 4", "missing.png"),
        ("slide 2, line 7", "URLs are never fetched"),
        ("slide 2, line 9", "not a valid PNG"),
    ]
    for fault, (location, cause) in zip(raised.value.faults, expected, strict=True):
        assert fault.message.startswith(location)
        assert cause in fault.message


def test_stream_has_only_embedded_images():
    assert read_outline(f"![]({IMAGE_URI})")[0].elements[0].image.aspect == pytest.approx(4 / 3)
    with pytest.raises(sdk.SpecError, match="line 1: the image must be a data URI"):
        read_outline(f"![](<{EXAMPLES / 'images/coffee.jpg'}>)")


@pytest.mark.parametrize("read", [sdk.read_spec, sdk.read_layouts])
def test_other_readers_recognize_an_outline(read):
    with pytest.raises(sdk.SpecError, match="is an outline"):
        read(EXAMPLES / "talk.md")


def test_template_gives_its_theme_and_the_fields_of_a_spec_override_it():
    template = EXAMPLES / "brand.pptx"
    expected = sdk.Theme.from_pptx(template)
    (slide,) = read_outline("# A", template=template)
    assert (slide.theme.colors, bool(slide.theme.pages)) == (expected.colors, True)
    spec = attrs.evolve(slide, canvas=sdk.Canvas(1920, 1080), theme=sdk.Theme(font_family="Arimo"))
    stream = io.BytesIO(json.dumps(spec.to_dict()).encode())
    ((_, result),) = sdk.read_specs(stream, template=template)
    assert (result.canvas, result.theme.font_family) == (spec.canvas, "Arimo")
    assert result.theme.margin == pytest.approx(2 * expected.margin)


def test_markers_align_their_columns_on_every_page_and_in_every_format():
    rows = "| a | 1 | b | 2 | 3 |\n" * 30
    pages = sdk.generate_series(
        read_outline(f"## T\n| A | B | | D | E |\n|-:|:-|:-:|-|-:|\n{rows}")
    )
    assert len(pages) > 1
    sdk.write_layouts(pages, deck := io.BytesIO(), format="pptx")
    for slide in pptx.Presentation(deck).slides:
        (table,) = (shape.table for shape in slide.shapes if shape.has_table)
        names = [cell.text_frame.paragraphs[0].alignment.name for cell in table.rows[1].cells]
        assert names == ["RIGHT", "LEFT", "CENTER", "RIGHT", "RIGHT"]
    sdk.write_layouts(pages, page := io.BytesIO(), format="html")
    assert b'<td class="align-center">b</td>' in page.getvalue()
