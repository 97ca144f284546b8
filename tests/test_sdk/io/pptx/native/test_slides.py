"""The shapes and the text of a new deck."""

import io
import random

import attrs
import pptx
import pytest
from openxml_audit import validate_pptx
from PIL import ExifTags, Image
from pptx.enum.shapes import MSO_SHAPE_TYPE

import sdk
from deck_builders import change_element, read_parts, write_slides
from deck_samples import PHOTO, SLIDE, SVG, build_talk, encode_image
from helpers import collect_fault_paths
from random_specs import draw_content_layout
from sdk.io.pptx.colors import ColorScheme
from sdk.io.pptx.native.theme_references import ThemeReferences
from sdk.io.pptx.nodes import parse_xml
from sdk.rendering.palette import mix_colors, parse_color


@pytest.fixture(scope="module")
def talk():
    return sdk.generate_series(build_talk(), seed=0)


@pytest.fixture(scope="module")
def slides(talk):
    """By title."""
    return {
        slide.shapes.title.text: slide for slide in pptx.Presentation(write_slides(talk)).slides
    }


def build_layout(label, **fields):
    element = sdk.Element("a", label, 60, 60, 600, 400, font=sdk.Font(size=20), **fields)
    return sdk.Layout(SLIDE, [element], theme=sdk.Theme())


def write_shape(label, **fields):
    return pptx.Presentation(write_slides(build_layout(label, **fields))).slides[0].shapes[0]


def assert_round_trip(layout, slide):
    for expected in layout:
        if not layout.is_invisible(expected):
            actual = slide[expected.id]
            assert actual.label == expected.label
            assert attrs.astuple(actual.box) == pytest.approx(attrs.astuple(expected.box), abs=0.01)
            assert (actual.text or "").split() == (expected.text or "").split()


def test_deck_is_valid_reproducible_and_reads_back(talk, tmp_path):
    sdk.write_layouts(talk, path := tmp_path / "talk.pptx")
    assert validate_pptx(path).errors == []
    assert path.read_bytes() == write_slides(talk).getvalue()
    for layout, slide in zip(talk, sdk.read_layouts(path), strict=True):
        assert_round_trip(layout, slide)
        assert sdk.validate_slide(slide).violations == ()


@pytest.mark.parametrize("seed", range(8))
def test_random_content_is_valid_and_reads_back(seed, tmp_path):
    layout = draw_content_layout(random.Random(seed))
    sdk.write_layouts(layout, path := tmp_path / "deck.pptx")
    assert validate_pptx(path).errors == []
    (slide,) = sdk.read_layouts(path)
    scale = slide.canvas.width / layout.canvas.width
    for e in layout:
        if not layout.is_invisible(e):
            assert (slide[e.id].label, slide[e.id].x) == (
                e.label,
                pytest.approx(e.x * scale, abs=0.01),
            )


def test_placeholders_are_filled_and_match_the_slide_layout(slides):
    names = [slide.slide_layout.name for slide in slides.values()]
    assert (names[0], names[1], names[3]) == ("Title Slide", "Title and Content", "Title Only")
    assert slides["Two options"].slide_layout.name == "Two Content"
    for slide in slides.values():
        available = {shape.placeholder_format.idx for shape in slide.slide_layout.placeholders}
        assert all(s.text and s.placeholder_format.idx in available for s in slide.placeholders)
        ids = slide.element.xpath(".//p:cNvPr/@id")
        assert len(ids) == len(set(ids))
        assert not slide.element.xpath(".//p:grpSp//p:ph | .//a:normAutofit | .//a:srgbClr")
    assert not slides["Steps"].shapes.title.element.xpath(".//a:xfrm | .//a:rPr/@sz | .//a:latin")


def test_runs_and_bullets_are_native(slides):
    _, steps, sentence, _ = slides["Steps"].shapes
    paragraphs = steps.text_frame.paragraphs
    assert [(p.text, p.level) for p in paragraphs[:2]] == [("Measure", 0), ("Each line", 1)]
    assert steps.element.xpath(".//a:buAutoNum/@startAt") == ["9"] * 3
    runs = {run.text: run for run in sentence.text_frame.paragraphs[0].runs}
    assert (runs["bold"].font.bold, runs["italic"].font.italic) == (True, True)
    assert runs["code"].font.name == "Courier New"
    assert sentence.element.xpath(".//a:rPr[@strike]/../a:t/text()") == ["struck"]
    assert list(runs.values())[-1].hyperlink.address == "https://example.com/a?b=1&c=2"


def test_numbering_restarts_and_keeps_numbers_that_the_format_lacks():
    shape = write_shape("bullets", text="a\nb\nc\nd\ne", numbers=[0, 1, 2, 1, 7])
    schemes = [(n.get("type"), n.get("startAt")) for n in shape.element.xpath(".//a:buAutoNum")]
    assert shape.text.startswith("0.\ta")
    assert schemes[0] == schemes[1] != schemes[2]
    assert schemes[3] == ("arabicPeriod", "7")


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("https://example.com/é b", "https://example.com/%C3%A9%20b"),
        *((link, link) for link in ("mailto:a@example.com", "tel:+441632960000")),
        *((link, None) for link in ("setup.exe", "file:///tmp/a", "javascript:a()", "//host/a")),
        *((link, None) for link in (r"C:\a.exe", r"\\host\a", "ppaction://program", "http:a")),
    ],
)
def test_only_web_mail_and_phone_links_are_written(link, expected):
    shape = write_shape("button", text="Open", link=link, spans=[sdk.Span(0, 4, link=link)])
    assert shape.click_action.hyperlink.address == expected
    assert shape.text_frame.paragraphs[0].runs[0].hyperlink.address == expected


def test_text_stays_text():
    text = '<a:t>&amp; "]]>\x00\x1b\ufffe'
    layout = attrs.evolve(build_layout("text", text=text), name=text, notes=text)
    (slide,) = pptx.Presentation(write_slides(layout)).slides
    expected = '<a:t>&amp; "]]>\ufffd'
    assert slide.shapes[0].text == slide.notes_slide.notes_text_frame.text == expected


def test_right_to_left_paragraphs_and_tables_have_a_direction():
    assert write_shape("text", text="שלום\nhello").element.xpath(".//a:pPr/@rtl") == ["1", "0"]
    assert write_shape("table", table=[["שם"], ["דן"]]).element.xpath(".//a:tblPr/@rtl") == ["1"]


def test_table_has_the_measured_columns_and_rows(talk, slides):
    (expected,) = (e for layout in talk for e in layout if e.table)
    table = slides["Sites"].shapes[1].table
    assert [c.width.pt for c in table.columns] == pytest.approx(expected.column_widths, abs=0.01)
    assert [row.height.pt for row in table.rows] == pytest.approx(expected.row_heights, abs=0.01)
    assert tuple(tuple(cell.text for cell in row.cells) for row in table.rows) == expected.table


def test_cards_are_groups_and_their_photo_is_stored_once(talk, slides):
    cards = slides["Cards"].shapes[1].shapes
    assert [card.shape_type for card in cards] == [MSO_SHAPE_TYPE.GROUP] * 3
    media = [data for name, data in read_parts(write_slides(talk)).items() if "media" in name]
    assert media == [PHOTO.read_bytes()]


def test_picture_has_its_crop_and_alternative_text():
    image = sdk.Image(encode_image("PNG"), crop=sdk.Box(0.1, 0.2, 0.75, 0.75), alt='A "flag"')
    picture = write_shape("image", image=image)
    crop = picture.crop_left, picture.crop_top, picture.crop_right, picture.crop_bottom
    assert crop == pytest.approx((0.1, 0.2, 0.15, 0.05))
    assert picture.element.xpath(".//p:cNvPr/@descr") == ['A "flag"']


@pytest.mark.parametrize(
    "source",
    [
        *map(encode_image, ("PNG", "JPEG", "GIF", "WEBP")),
        encode_image("JPEG", orientation=6),
        encode_image("JPEG", mode="CMYK"),
        encode_image("JPEG", has_location=True),
        SVG,
    ],
    ids=["png", "jpeg", "gif", "webp", "rotated", "cmyk", "location", "svg"],
)
def test_every_image_is_stored_upright_in_a_portable_format(source):
    picture = write_shape("logo", image=sdk.Image(source))
    with Image.open(io.BytesIO(picture.image.blob)) as image:
        assert image.format in ("PNG", "JPEG", "GIF")
        assert image.mode != "CMYK"
        assert not {ExifTags.Base.Orientation, ExifTags.IFD.GPSInfo} & image.getexif().keys()
        assert image.width / image.height == pytest.approx(1.5, abs=0.01)
        assert image.convert("RGB").getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=9)
    assert bool(picture.element.xpath(".//*[local-name()='svgBlip']")) == (source == SVG)


def test_invalid_image_names_its_element_and_keeps_the_old_file(tmp_path):
    (path := tmp_path / "deck.pptx").write_bytes(b"old")
    layout = build_layout("image", image=sdk.Image(b"GIF8"))
    paths = collect_fault_paths(sdk.write_layouts, layout, path)
    assert paths == ["$.layouts[0].elements[0].image.source"]
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("size", [1e-3, 1e6])
def test_font_size_is_limited_to_the_range_of_the_format(size, tmp_path):
    layout = change_element(build_layout("input", text="a"), "a", font=sdk.Font(size=size))
    sdk.write_layouts(layout, path := tmp_path / "deck.pptx")
    assert validate_pptx(path).errors == []


def test_font_need_not_be_installed():
    font = sdk.Font(family="Missing Sans", size=20)
    layout = change_element(build_layout("caption", text="A word"), "a", font=font)
    shape = pptx.Presentation(write_slides(layout)).slides[0].shapes[0]
    assert shape.text_frame.paragraphs[0].runs[0].font.name == "Missing Sans"


def test_new_layouts_replace_a_deck_and_its_slides_edit_it(talk, tmp_path):
    sdk.write_layouts(talk[:2], path := tmp_path / "talk.pptx")
    sdk.write_layouts(talk, path)
    before = read_parts(path)
    restored = [sdk.Layout.from_dict(slide.to_dict()) for slide in sdk.read_layouts(path)]
    restored[1] = change_element(restored[1], "title_1", text="Edited")
    sdk.write_layouts(restored, path)
    changed = [name for name, data in read_parts(path).items() if data != before[name]]
    assert changed == ["ppt/slides/slide2.xml"]
    with pytest.raises(sdk.SpecError, match="origin=None"):  # plain boxes would lose the photos
        sdk.write_layouts(sdk.read_layouts(path) * 2, path)


@pytest.mark.parametrize("seed", range(5))
def test_tints_and_shades_refer_to_the_scheme(seed):
    rng = random.Random(seed)
    accent = f"#{rng.randrange(2**24):06x}"
    references = ThemeReferences({"accent1": accent}, {})
    scheme = f'<clrScheme><accent1><srgbClr val="{accent[1:]}"/></accent1></clrScheme>'
    colors = ColorScheme(parse_xml(f"<t><themeElements>{scheme}</themeElements></t>".encode()), {})
    for limit in ("#ffffff", "#000000") * 10:
        expected = mix_colors(accent, limit, rng.random())
        fill = parse_xml(f'<fill xmlns:a="a">{references.format_color(expected)}</fill>'.encode())
        assert fill[0].get("val") == "accent1"
        assert colors.resolve(fill)[:3] == pytest.approx(parse_color(expected), abs=3 / 255)


def test_levels_of_a_list_are_read_and_edited_as_tabs(tmp_path):
    text, path = "One\n\tTwo\n\t\tThree\nFour", tmp_path / "deck.pptx"
    spec = sdk.LayoutSpec(sdk.Canvas(960, 540), [sdk.ElementSpec("list", "bullets", text=text)])
    sdk.write_layouts(sdk.generate_series([spec]), path)
    (slide,) = sdk.read_layouts(path)
    assert slide["list"].text == text
    edited = attrs.evolve(slide["list"], text="One\nTwo\n\tNew\n\t\tThree\n\tFour")
    sdk.write_layouts(attrs.evolve(slide, elements=[edited]), path)
    (shape,) = pptx.Presentation(path).slides[0].shapes
    items = [(item.level, item.text) for item in shape.text_frame.paragraphs]
    assert items == [(0, "One"), (0, "Two"), (1, "New"), (2, "Three"), (1, "Four")]
