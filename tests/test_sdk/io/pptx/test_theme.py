"""Reading a template as a theme with pages."""

import io
import random

import attrs
import pptx
import pytest
from PIL import Image, ImageDraw
from pptx.dml.color import RGBColor
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

import sdk
from deck_builders import pack_parts, read_parts, save_deck
from deck_samples import BRAND_TEMPLATE
from helpers import collect_fault_paths
from sdk.io.pptx.theme import parse_template

COVER, CONTENT, SECTION = 0, 1, 2  # indexes into python-pptx's slide layouts


def read_pages(file):
    return {page.kind: page for page in sdk.Theme.from_pptx(file).pages}


def convert_to_points(box, width=720, height=540):
    return sdk.Box(box.x * width, box.y * height, box.width * width, box.height * height)


def add_image(template, image, *box):
    image.save(file := io.BytesIO(), "PNG")
    _, relationship_id = template.part.get_or_add_image_part(file)
    template.shapes.element.add_pic(99, "Artwork", "", relationship_id, *map(Pt, box))


def intersects(a, b):
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


def test_theme_from_pptx_reads_slide_master(tmp_path):
    deck = pptx.Presentation()
    deck.slide_master.background.fill.solid()
    deck.slide_master.background.fill.fore_color.rgb = RGBColor(0x10, 0x20, 0x30)
    deck.slide_master.element.xpath(".//p:titleStyle//a:latin")[0].set("typeface", "Missing Sans")
    deck.slide_master.element.xpath("p:clrMap")[0].set("tx1", "lt1")
    deck.save(path := tmp_path / "template.pptx")
    theme = sdk.Theme.from_pptx(path)
    assert (theme.font_family, theme.heading_font_family) == ("Calibri", "Missing Sans")
    assert theme.colors == sdk.Colors(background="#102030", text="#ffffff", accent="#4f81bd")
    assert (theme.font_size, theme.margin) == (32, 36)
    assert theme.font_size * theme.type_scale**3 == pytest.approx(44, abs=0.01)
    scaled = sdk.Theme.from_pptx(path, canvas=sdk.Canvas(1440, 1080))
    assert scaled == attrs.evolve(theme, font_size=64, margin=72)
    path.write_bytes(path.read_bytes()[:999])
    assert collect_fault_paths(sdk.Theme.from_pptx, path) == ["$"]


def test_theme_with_missing_template_font_generates(tmp_path):
    deck = pptx.Presentation()
    deck.slide_master.element.xpath(".//p:titleStyle//a:latin")[0].set("typeface", "Missing Sans")
    deck.save(path := tmp_path / "template.pptx")
    title = sdk.ElementSpec("title", "title", text="Quarterly results")
    spec = sdk.LayoutSpec(sdk.Canvas(720, 540), [title], theme=sdk.Theme.from_pptx(path))
    layout = sdk.generate(spec, config=sdk.Config(model="slides"), seed=0)
    assert layout["title"].font.family == "Missing Sans"
    assert sdk.validate(layout, spec).ok


def test_pages_have_text_areas_fonts_and_colors_of_their_slide_layouts():
    canvas, theme = parse_template(BRAND_TEMPLATE.read_bytes())
    content, cover, section, untitled = theme.pages
    assert canvas == sdk.Canvas(960, 540)
    names = "Title and Content", "Title Slide", "Section Header", "Blank"
    assert tuple(page.name for page in theme.pages) == names
    title = convert_to_points(content.title, 960)
    assert attrs.astuple(title) == pytest.approx((55.2, 31.6, 775.6, 68.8))
    assert content.get_font_sizes(canvas) == (30, 22)
    assert (content.title_anchor, content.title_font.weight) == ("middle", 700)
    assert (content.title_color, content.colors.background) == ("#0e3b43", "#ffffff")
    assert (cover.title_color, cover.colors.background) == ("#ffffff", "#0e3b43")
    assert section.colors.accent != section.colors.background
    assert untitled.title is None
    assert untitled.body.top < content.body.top


@pytest.mark.parametrize("removed_evidence", ["name", "type"])
def test_choice_of_slide_layouts_needs_neither_names_nor_order(removed_evidence):
    deck = pptx.Presentation()
    for index, layout in enumerate(deck.slide_layouts):
        if removed_evidence == "name":
            layout.name = f"Макет {index}"
        else:
            del layout.element.attrib["type"]
    expected = [deck.slide_layouts[index].name for index in (COVER, CONTENT, SECTION)]
    ids = deck.slide_master.element.sldLayoutIdLst
    ids[:] = ids[::-1]
    pages = read_pages(save_deck(deck))
    assert [pages[kind].name for kind in ("cover", "content", "section")] == expected


@pytest.mark.parametrize("is_in_background", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_body_is_clear_of_a_logo(seed, is_in_background):
    rng, deck = random.Random(seed), pptx.Presentation()
    logo = sdk.Box(rng.choice([20, 610]), rng.randint(130, 440), 90, 50)
    template = rng.choice([deck.slide_master, deck.slide_layouts[CONTENT]])
    if is_in_background:
        image = Image.new("RGB", (720, 540), "white")
        ImageDraw.Draw(image).rectangle((logo.left, logo.top, logo.right, logo.bottom), "teal")
        add_image(template, image, 0, 0, 720, 540)
    else:
        add_image(template, Image.new("RGB", (9, 5), "teal"), *attrs.astuple(logo))
    pages = {page.name: page for page in sdk.Theme.from_pptx(save_deck(deck)).pages}
    for page in pages.values():
        has_logo = template is deck.slide_master or page.name == template.name
        assert not (has_logo and intersects(convert_to_points(page.body), logo))
    assert read_pages(save_deck(deck))["content"].body.area > 0.4


def test_hidden_artwork_is_no_obstacle():
    deck = pptx.Presentation()
    expected = read_pages(save_deck(deck))
    add_image(deck.slide_master, Image.new("RGB", (9, 5), "teal"), 600, 300, 90, 50)
    deck.slide_master.element.xpath(".//p:pic//p:cNvPr")[0].set("hidden", "1")
    assert read_pages(save_deck(deck)) == expected


def test_short_body_extends_to_the_footers():
    deck = pptx.Presentation()
    deck.slide_master.placeholders[1].height = Pt(100)
    body = convert_to_points(read_pages(save_deck(deck))["content"].body)
    assert 480 < body.bottom < deck.slide_master.placeholders[2].top.pt


def test_colors_follow_a_picture_and_a_color_map_override():
    deck = pptx.Presentation()
    cover = deck.slide_layouts[COVER]
    add_image(cover, Image.new("RGB", (8, 6), "#203040"), 0, 0, 720, 540)
    names = deck.slide_master.element.xpath("p:clrMap")[0].attrib
    mapping = parse_xml(f"<a:overrideClrMapping {nsdecls('a')}/>")
    mapping.attrib.update({**names, "bg1": "dk1", "tx1": "lt1"})
    cover.element.xpath("p:clrMapOvr")[0][:] = [mapping]
    page = read_pages(save_deck(deck))["cover"]
    assert (page.colors.background, page.title_color) == ("#203040", "#ffffff")


def test_title_in_capitals_has_a_narrower_box():
    deck = pptx.Presentation()
    before = read_pages(save_deck(deck))["content"].title
    deck.slide_master.element.xpath(".//p:titleStyle//a:defRPr")[0].set("cap", "all")
    after = read_pages(save_deck(deck))["content"].title
    assert after.width < 0.8 * before.width
    assert after.center_x == pytest.approx(before.center_x)


@pytest.mark.parametrize("edit", [(b"sldMasterId ", b"x "), (b'cy="6858000"', b'cy="1"')])
def test_rejects_a_file_without_slide_layouts_or_a_valid_size(edit):
    parts = read_parts(BRAND_TEMPLATE)
    parts["ppt/presentation.xml"] = parts["ppt/presentation.xml"].replace(*edit)
    assert collect_fault_paths(sdk.Theme.from_pptx, pack_parts(parts)) == ["$"]


def test_cover_has_an_image_box_only_where_it_is_clear():
    deck = pptx.Presentation()
    pages = read_pages(save_deck(deck))
    assert pages["cover"].image.left > 0.5
    assert pages["content"].image is None
    noise = Image.frombytes("L", (90, 90), random.Random(0).randbytes(8100))
    add_image(deck.slide_layouts[COVER], noise, 400, 0, 320, 540)
    assert read_pages(save_deck(deck))["cover"].image is None


def test_template_stream_can_be_read_again():
    stream = save_deck(pptx.Presentation())
    specs = sdk.read_specs(io.BytesIO(b"# Talk"), format="markdown", template=stream)
    assert next(specs)[1].theme == sdk.Theme.from_pptx(stream)
    assert stream.tell() == 0
