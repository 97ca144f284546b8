"""Slides of a deck as SVG and PNG. The slides are 720 x 540 points."""

import base64
import io
import random
import re

import attrs
import numpy as np
import pytest
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt
from tests.support.deck_builders import (
    add_line,
    add_oval,
    add_picture,
    add_rectangle,
    add_slide,
    add_table,
    add_text,
    change_element,
    pack_parts,
    read_parts,
    read_slides,
    save_deck,
)
from tests.support.libreoffice import convert_decks, render_pages

import sdk
from sdk.domain.report import SlideViolation
from sdk.io.pptx.scene.building import build_scene

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def write_image(slides, format, **options):
    sdk.write_layouts(slides, file := io.BytesIO(), format=format, **options)
    return file.getvalue()


def load_pixels(file, size=(720, 540)):
    return np.asarray(Image.open(file).convert("RGB").resize(size, Image.Resampling.BOX), int)


def rasterize(slide):
    """[540, 720, 3], with one pixel per point."""
    return load_pixels(io.BytesIO(write_image(slide, "png")))


def has_color(pixels, x, y, color):
    return np.abs(pixels[y, x] - color).max() < 12


def set_fill(target, color):
    target.fill.solid()
    target.fill.fore_color.rgb = RGBColor(*color)
    return target


def encode_stripes(format="PNG", size=(90, 30), **options):
    """Red, green and blue, from left to right."""
    image = Image.fromarray(np.array([[RED, GREEN, BLUE]], np.uint8))
    image.resize(size, Image.Resampling.NEAREST).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def add_stripes(shapes, *box, **options):
    return shapes.add_picture(io.BytesIO(encode_stripes(**options)), *map(Pt, box))


def read_with_image(data):
    """A slide whose picture, at (100, 100) and 300 x 100, has the bytes `data`."""
    deck, slide = add_slide()
    add_picture(slide.shapes, "picture", 100, 100, 300, 100)
    parts = read_parts(save_deck(deck))
    return sdk.read_layout(pack_parts(parts | {"ppt/media/image1.png": data}))


def list_embedded_images(svg):
    payloads = re.findall(rb'href="data:image/\w+;base64,(.*?)"', svg)
    return [Image.open(io.BytesIO(base64.b64decode(payload))) for payload in payloads]


def test_random_shapes_and_pictures_match_libreoffice(tmp_path):
    rng, deck = random.Random(0), None
    presets = "OVAL", "RIGHT_ARROW", "DONUT", "STAR_5_POINT", "RIGHT_TRIANGLE", "CHEVRON", "CUBE"
    for _ in range(4):
        deck, slide = add_slide(deck)
        set_fill(slide.background, rng.choices(range(256), k=3))
        for index in range(8):
            box = rng.randint(-50, 600), rng.randint(-50, 450), *rng.sample(range(80, 250), 2)
            if index % 4:
                shape = slide.shapes.add_shape(MSO_SHAPE[rng.choice(presets)], *map(Pt, box))
                set_fill(shape, rng.choices(range(256), k=3)).shadow.inherit = False
            else:
                shape = add_stripes(slide.shapes, *box, size=(900, 300))
                shape.crop_left = rng.random() / 2
            shape.rotation, shape.element.flipH = rng.randrange(360), rng.random() < 0.5
        add_table(slide.shapes, "table", 400, 400, 300, 100, row_heights=(50, 50))
    deck.save(path := tmp_path / "deck.pptx")
    pages = render_pages(convert_decks([path], tmp_path)[0], 720)
    for slide, page in zip(sdk.read_layouts(path), pages, strict=True):
        assert (np.abs(rasterize(slide) - load_pixels(page)).max(-1) > 80).mean() < 0.02


def test_gradient_transparency_arrowhead_and_master_artwork():
    deck, slide = add_slide()
    gradient = add_rectangle(slide.shapes, "gradient", 0, 0, 400, 100).fill
    gradient.gradient()
    gradient.gradient_angle = 0
    for stop, color in zip(gradient.gradient_stops, (RED, BLUE), strict=True):
        stop.color.rgb = RGBColor(*color)
    translucent = set_fill(add_rectangle(slide.shapes, "translucent", 0, 200, 100, 100), BLUE)
    alpha = parse_xml(f'<a:alpha {nsdecls("a")} val="50000"/>')
    next(translucent.element.iter(qn("a:srgbClr"))).append(alpha)
    arrow = add_line(slide.shapes, "arrow", 200, 400, 500, 400)
    arrow.line.width, arrow.line.color.rgb = Pt(10), RGBColor(*RED)
    arrow.element.spPr.ln.append(parse_xml(f'<a:tailEnd {nsdecls("a")} type="triangle"/>'))
    logo = set_fill(add_oval(slide.shapes, "logo", 600, 0, 100, 100), GREEN)
    deck.slide_master.shapes.element.append(logo.element)
    pixels = rasterize(read_slides(deck)[0])
    expected = {(4, 50): RED, (395, 50): BLUE, (50, 250): (127, 127, 255), (650, 50): GREEN}
    expected |= {(604, 4): WHITE, (474, 410): RED, (226, 410): WHITE, (226, 400): RED}
    assert [
        point for point, color in expected.items() if not has_color(pixels, *point, color)
    ] == []


@pytest.mark.parametrize("family", ["Arial", "Calibri", "Verdana", "Georgia", "No Such Font"])
@pytest.mark.parametrize(
    "text", ["Hamburger MENU", "Hello שלום WORLD", "漢字とかな漢", "\U00013000 M"]
)
def test_words_are_drawn_where_they_are_measured_in_any_font(family, text):
    deck, slide = add_slide()
    font = add_text(slide.shapes, "text", 100, 100, 500, 80, text=text).text_frame.paragraphs[0]
    font = font.runs[0].font
    font.name, font.size, font.color.rgb = family, Pt(40), RGBColor(*RED)
    (layout,) = read_slides(deck)
    drawn = build_scene(layout).shapes[-1].text
    expected = [drawn.map_point(x, 0).real for x in drawn.lines[0].spans[0]]
    pixels = rasterize(layout)
    columns = np.flatnonzero((pixels[..., 0] - pixels[..., 1] > 50).any(0))
    assert [columns[0], columns[-1]] == pytest.approx(expected, abs=6)


def test_edits_are_drawn_by_to_svg_and_in_notebooks():
    deck, slide = add_slide()
    set_fill(add_rectangle(slide.shapes, "box", 0, 0, 200, 100, text="Before"), RED)
    set_fill(add_rectangle(slide.shapes, "removed", 0, 300, 100, 100), BLUE)
    edited = change_element(read_slides(deck)[0], "box", x=400, text="After")
    edited = attrs.evolve(edited, elements=edited.elements[:1])
    pixels, svg = rasterize(edited), write_image(edited, "svg").decode()
    assert has_color(pixels, 590, 90, RED)
    assert has_color(pixels, 190, 90, WHITE)
    assert has_color(pixels, 50, 350, WHITE)
    assert svg == edited.to_svg() == edited.to_svg(sdk.Report()) == edited._repr_svg_()
    assert (">After<" in svg, "Before" in svg) == (True, False)


def test_image_is_downscaled_and_embedded_once():
    deck = None
    for width in (30, 300, 90):
        deck, slide = add_slide(deck)
        add_stripes(slide.shapes, 0, 0, width, width / 3, size=(3000, 1000))
    (image,) = list_embedded_images(write_image(read_slides(deck), "svg"))
    assert 260 < image.width < 600


def test_narrow_crop_does_not_embed_a_huge_image():
    deck, slide = add_slide()
    add_stripes(slide.shapes, 0, 0, 700, 500, size=(6000, 300)).crop_left = 0.99
    (image,) = list_embedded_images(write_image(read_slides(deck), "svg"))
    assert image.width <= 2561


@pytest.mark.parametrize("format", ["JPEG", "GIF", "BMP", "TIFF", "WEBP"])
def test_raster_formats_are_drawn_without_exif_rotation(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    options = {"exif": exif} if format in ("JPEG", "WEBP") else {}
    pixels = rasterize(read_with_image(encode_stripes(format, **options)))
    assert [pixels[150, x].argmax() for x in (150, 250, 350)] == [0, 1, 2]


def encode_oversized_image():
    data = bytearray(encode_stripes("BMP"))
    data[18:26] = (60_000).to_bytes(4, "little") * 2
    return bytes(data)


@pytest.mark.parametrize(
    "data",
    [b"", b"\1\0\0\0" + b" EMF" * 20, encode_stripes()[:60], encode_oversized_image(), b"<svg"],
    ids=["empty", "metafile", "truncated", "oversized", "invalid SVG"],
)
def test_undecodable_image_is_a_gray_placeholder(data):
    region = rasterize(read_with_image(data))[105:195, 105:395]
    assert region.max() < 245
    assert np.ptp(region, axis=-1).max() < 4


def test_linked_picture_and_references_of_svg_are_not_read(tmp_path):
    (path := tmp_path / "linked.png").write_bytes(encode_stripes())
    deck, slide = add_slide()
    blip = next(add_picture(slide.shapes, "linked", 100, 100, 300, 100).element.iter(qn("a:blip")))
    relationship = slide.part.rels[blip.attrib.pop(qn("r:embed"))].reltype
    blip.set(qn("r:link"), slide.part.relate_to(str(path), relationship, is_external=True))
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 3"><script>alert(1)</script>'
        f'<rect width="9" height="3" fill="#888"/><image width="9" height="3" href="{path}"/></svg>'
    )
    for layout in (read_slides(deck)[0], read_with_image(svg.encode())):
        pixels = rasterize(layout)
        assert np.ptp(pixels, axis=-1).max() < 4
        assert pixels[150, 250].max() < 245
        assert not re.search("linked.png|script", layout.to_svg())


def test_text_and_names_are_inert():
    markup = '"/></text><script>&amp;'
    deck, slide = add_slide()
    slide.name = markup
    shape = add_text(slide.shapes, markup, 690, 100, 300, 50, text=markup)
    shape.text_frame.paragraphs[0].runs[0].font.name = markup
    (layout,) = read_slides(deck)
    report = sdk.validate_slide(layout)
    assert not report.ok
    root = etree.fromstring(layout.to_svg(report))
    assert not list(root.iter("{*}script"))
    assert markup in root.itertext()
    assert markup in root.xpath("//@data-id")


@pytest.mark.parametrize(
    ("kind", "filled", "empty"),
    [
        ("COLUMN_CLUSTERED", (300, 100), (100, 100)),
        ("BAR_STACKED", (300, 100), (300, 300)),
        ("AREA", (340, 100), (60, 100)),
        ("PIE", (190, 205), (10, 10)),
        ("DOUGHNUT", (60, 200), (190, 205)),
    ],
)
def test_chart_is_sketched_from_its_values(kind, filled, empty):
    deck, slide = add_slide()
    data = CategoryChartData()
    data.categories = ["a", "b"]
    data.add_series("sales", (1, 4))
    slide.shapes.add_chart(XL_CHART_TYPE[kind], 0, 0, Pt(400), Pt(400), data)
    pixels = rasterize(read_slides(deck)[0])
    assert [np.ptp(pixels[y, x]) > 50 for x, y in (filled, empty)] == [True, False]


def test_shapes_do_not_spill_into_other_cells():
    deck, slide = add_slide()
    set_fill(add_oval(slide.shapes, "bleed", 500, 100, 900, 300), RED)
    add_text(slide.shapes, "long", 500, 20, 100, 40, text="M" * 200)
    add_slide(deck)
    pixels = np.asarray(Image.open(io.BytesIO(write_image(read_slides(deck), "png"))))[..., :3]
    assert (pixels[:, : pixels.shape[1] // 2] == RED).all(-1).any()
    assert pixels[100:, pixels.shape[1] // 2 :].min() > 120


def build_violation(message, box, is_required=True):
    return SlideViolation(
        "occlusion", None, None, ("a", "on the master"), message, 1, box, is_required
    )


def test_marks_are_numbered_like_their_messages():
    deck, slide = add_slide()
    add_text(slide.shapes, "a", 100, 100, 300, 50)
    region = sdk.Box(150, 120, 60, 30)
    violations = build_violation("minor", region, False), build_violation("major", region)
    root = etree.fromstring(read_slides(deck)[0].to_svg(sdk.Report(violations)))
    texts = [node.text for node in root.iter("{*}text")]
    assert texts == ["Some words", "1", "2", "1", "major", "2", "minor (preferred)"]
    frame, minor, major = root.xpath("//*[@class='violation']")
    assert (float(frame.get("width")), float(major.get("width"))) == (400, 88)
    assert [node.get("stroke-dasharray") is None for node in (major, minor)] == [True, False]
    first, second = (float(node.get("x")) for node in list(root.iter("{*}text"))[1:3])
    assert abs(first - second) >= 18


def test_sheet_keeps_its_columns_narrow_and_only_rows_with_messages_grow():
    deck, slide = add_slide()
    add_text(slide.shapes, "a", 100, 100, 300, 50)
    slides = read_slides(deck) * 30
    report = sdk.Report((build_violation("cut off", sdk.Box(700, 0, 5000, 20)),) * 40)
    plain, marked = (
        etree.fromstring(write_image(slides, "svg", reports=[first, *[sdk.Report()] * 29]))
        for first in (sdk.Report(), report)
    )
    assert float(plain.get("width")) == float(marked.get("width")) == 4 * 656 + 16
    assert 0 < float(marked.get("height")) - float(plain.get("height")) < 320
    assert "and 28 more" in marked.itertext()


def test_tiles_are_clipped_and_recolored():
    deck, slide = add_slide()
    fill = add_stripes(slide.shapes, 0, 0, 200, 200, size=(120, 40)).element.blipFill
    fill.replace(fill.find(qn("a:stretch")), parse_xml(f"<a:tile {nsdecls('a')}/>"))
    change = (
        f'<a:clrChange {nsdecls("a")}><a:clrFrom><a:srgbClr val="00FF00"/></a:clrFrom><a:clrTo>'
        '<a:srgbClr val="00FF00"><a:alpha val="0"/></a:srgbClr></a:clrTo></a:clrChange>'
    )
    fill.find(qn("a:blip")).append(parse_xml(change))
    pixels = rasterize(read_slides(deck)[0])
    expected = {15: RED, 45: WHITE, 75: BLUE, 105: RED, 165: BLUE, 255: WHITE}
    assert [x for x, color in expected.items() if not has_color(pixels, x, 165, color)] == []


def test_slide_with_damaged_styles_is_a_wireframe():
    deck, slide = add_slide()
    text = add_text(slide.shapes, "text", 0, 0, 200, 50)
    next(text.element.iter(qn("a:r"))).get_or_add_rPr().set("sz", "large")
    (layout,) = read_slides(deck)
    assert layout.to_svg() == attrs.evolve(layout, origin=None).to_svg()
