"""What `validate_slide` reports, and what it accepts as design."""

import io
import pickle
import random
import time

import attrs
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.util import Pt

import sdk
from deck_builders import (
    TITLE_AND_CONTENT,
    add_line,
    add_slide,
    add_text,
    change_element,
    pack_parts,
    read_parts,
    read_slides,
    save_deck,
    write_slides,
)
from slide_builders import (
    SENTENCE,
    add_card,
    add_chart,
    add_filled_table,
    add_photo,
    add_words,
    animate,
    list_defects,
    move_to_master,
    set_alpha,
)


@pytest.mark.parametrize(("top", "collides"), [(100, True), (108, True), (122, False)])
def test_words_collide_but_frames_do_not(deck, slide, top, collides):
    add_words(slide, "a", 40, 100, 640, 200)
    add_words(slide, "b", 60, top, 640, 200)
    assert list_defects(deck) == ({("text_collision", "a", "b")} if collides else set())


def test_violation_names_the_slide_the_shapes_and_the_region(deck):
    _, second = add_slide(deck)
    add_words(second, "a", 40, 100, 640, 50)
    add_words(second, "b", 300, 100, 100, 50, text="Overlap")
    (violation,) = sdk.validate_slide(read_slides(deck)[1]).violations
    assert violation.message == 'slide 2: the words of "a" and "b" overlap'
    assert sdk.Box(300, 100, 80, 30).contains(violation.region)
    assert violation.to_dict()["region"]["x"] == violation.region.x


@pytest.mark.parametrize(("degrees", "collides"), [(0, False), (-140, True), (40, True)])
def test_rotated_words_are_where_they_are_drawn(deck, slide, degrees, collides):
    add_words(slide, "level", 40, 200, 640, 30)
    add_words(slide, "turned", 200, 260, 300, 30, text=SENTENCE[:32], size=20).rotation = degrees
    assert bool(list_defects(deck)) == collides


def test_shadows_watermarks_and_drop_caps_are_design(deck, slide):
    add_words(slide, "shadow", 41, 41, 640, 50)
    add_words(slide, "heading", 40, 40, 640, 50)
    watermark = add_words(slide, "watermark", 40, 130, 640, 150, text="Draft copy", size=90)
    watermark.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(235, 235, 235)
    add_words(slide, "body", 40, 150, 640, 100, text=SENTENCE * 3)
    add_words(slide, "quotation mark", 30, 300, 100, 150, text="\u201c", size=120)
    add_words(slide, "quotation", 50, 380, 600, 50)
    assert list_defects(deck) == set()


def test_small_line_spacing_collides(deck, slide):
    add_words(slide, "a", 40, 40, 200, 200).text_frame.paragraphs[0].line_spacing = Pt(1.5)
    assert list_defects(deck) == {("text_collision", "a")}


def test_fitted_frames_must_not_cross_at_their_words(deck, slide):
    add_text(slide.shapes, "a", 60, 100, 300, 100)
    second = add_text(slide.shapes, "b", 200, 150, 300, 100)
    assert list_defects(deck) == {("text_collision", "a", "b")}
    second.text_frame.auto_size = MSO_AUTO_SIZE.NONE
    assert list_defects(deck) == set()


@pytest.mark.parametrize(("y", "collides"), [(115, True), (130, False)])
def test_a_rule_must_not_run_through_words(deck, slide, y, collides):
    add_line(slide.shapes, "rule", 20, y, 700, y)
    add_words(slide, "words", 40, 100, 640, 50)
    assert list_defects(deck) == ({("text_collision", "words", "rule")} if collides else set())


def test_ruled_paper_is_design(deck, slide):
    for y in range(15, 540, 50):
        move_to_master(slide, add_line(slide.shapes, "rule", 0, y, 720, y))
    add_words(slide, "words", 40, 100, 640, 50)
    assert list_defects(deck) == set()


@pytest.mark.parametrize("add_figure", [add_photo, add_chart])
@pytest.mark.parametrize(("left", "collides"), [(60, False), (250, True), (400, False)])
def test_words_lie_on_a_figure_or_beside_it(deck, slide, add_figure, left, collides):
    add_figure(slide, "figure", 40, 40, 340, 300)
    add_words(slide, "words", left, 150, 280, 80)
    assert list_defects(deck) == ({("text_collision", "words", "figure")} if collides else set())


def test_words_may_cross_the_blank_border_of_a_picture(deck, slide):
    add_photo(slide, "figure", 40, 40, 340, 300, background="white")
    add_words(slide, "words", 300, 150, 280, 80)
    assert list_defects(deck) == set()


def test_words_collide_with_the_footer_and_the_logo_of_the_master(deck, slide):
    move_to_master(slide, add_words(slide, "footer", 20, 500, 680, 30))
    move_to_master(slide, add_photo(slide, "logo", 620, 20, 80, 40))
    add_words(slide, "note", 40, 502, 640, 30)
    add_words(slide, "heading", 80, 25, 640, 30)
    assert list_defects(deck) == {("text_collision", "note"), ("text_collision", "heading")}
    slide.element.set("showMasterSp", "0")
    assert list_defects(deck) == set()


def test_a_blank_shape_may_mask_the_master(deck, slide):
    move_to_master(slide, add_words(slide, "footer", 20, 500, 680, 30))
    add_card(slide, "mask", 0, 480, 400, 60, color="FFFFFF")
    assert list_defects(deck) == set()


@pytest.mark.parametrize("anchor", ["t", "ctr", "b"])
def test_words_must_stay_in_a_drawn_box(deck, slide, anchor):
    add_card(slide, "card", 100, 200, 200, 60, text=SENTENCE, anchor=anchor)
    add_words(slide, "plain", 400, 200, 200, 20, anchor=anchor)
    assert list_defects(deck) == {("text_overflow", "card")}
    assert list_defects(deck, "preferred") == {("text_overflow", "plain")}


def test_words_must_stay_on_their_panel(deck, slide):
    add_card(slide, "panel", 100, 100, 220, 80)
    add_words(slide, "words", 110, 110, 200, 60, text=SENTENCE * 2)
    assert ("text_overflow", "words", "panel") in list_defects(deck)


@pytest.mark.parametrize("top", range(150, 200, 6))
def test_overflow_onto_or_around_other_words_is_required(deck, slide, top):
    add_words(slide, "upper", 40, 100, 400, 40, text=SENTENCE * 2, size=36)
    add_words(slide, "lower", 40, top, 640, 30, size=12)
    assert ("text_overflow", "upper", "lower") in list_defects(deck)


@pytest.mark.parametrize(
    ("text", "width", "is_broken"),
    [
        ("Implementation", 100, True),
        ("1250", 40, True),
        ("https://example.com/a/b", 100, False),
        ("first\t\t\tsecond", 100, False),
    ],
)
def test_a_word_must_not_break(deck, slide, text, width, is_broken):
    add_words(slide, "words", 40, 100, width, 100, text=text)
    assert list_defects(deck) == ({("text_overflow", "words")} if is_broken else set())


def test_stored_font_scale_applies():
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    body = slide.placeholders[1]
    body.name, body.text = "body", "\n".join([SENTENCE] * 8)
    assert ("bounds", "body") in list_defects(deck)
    body.text_frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    body.text_frame._bodyPr[0].set("fontScale", "55000")
    assert list_defects(deck) == set()


@pytest.mark.parametrize(("font", "is_reported"), [("Arial", True), ("Unknown Grotesk", False)])
def test_the_error_of_a_missing_font_is_allowed_for(deck, slide, font, is_reported):
    add_words(slide, "words", 100, 100, 600, 30, font=font, wrap="none")
    assert bool(list_defects(deck)) == is_reported


def test_table_rows_grow_onto_what_is_below(deck, slide):
    add_words(slide, "source", 40, 230, 300, 30, text="Source: company data")
    table = add_filled_table(slide, "table", 40, 100, 640, 90)
    assert list_defects(deck) == set()
    table.table.cell(1, 0).text = SENTENCE * 2
    assert list_defects(deck) == {("occlusion", "source", "table")}


@pytest.mark.parametrize(("alpha", "hides"), [(100, True), (40, False)])
def test_only_an_opaque_fill_hides_words(deck, slide, alpha, hides):
    add_words(slide, "words", 40, 100, 640, 50)
    set_alpha(add_card(slide, "cover", 200, 80, 200, 100), alpha)
    assert list_defects(deck) == ({("occlusion", "words", "cover")} if hides else set())


@pytest.mark.parametrize(("top", "hides"), [(100, False), (235, True)])
@pytest.mark.parametrize("kind", ["picture", "ring"])
def test_transparent_parts_hide_nothing(deck, slide, kind, top, hides):
    add_words(
        slide, "words", 215, top + 140 * (kind == "ring") * (-1) ** hides, 90, 30, text="Label"
    )
    if kind == "picture":
        add_photo(slide, "cover", 100, 90, 320, 320, background=(0, 0, 0, 0))
    else:
        add_card(slide, "cover", 100, 90, 320, 320, preset=MSO_SHAPE.DONUT)
    assert list_defects(deck) == ({("occlusion", "words", "cover")} if hides else set())


@pytest.mark.parametrize("format", ["PNG", "JPEG", "BMP", "TIFF"])
def test_a_picture_within_another_hides_it(deck, slide, format):
    add_photo(slide, "back", 100, 100, 300, 200)
    add_photo(slide, "front", 110, 106, 280, 186, format=format)
    assert list_defects(deck) == {("occlusion", "back", "front")}


def test_panels_on_a_background_and_badges_on_a_card_are_design(deck, slide):
    add_photo(slide, "background", 0, 0, 720, 540)
    add_card(slide, "panel", 20, 20, 680, 500, color="FFFFFF")
    add_card(slide, "card", 100, 100, 300, 200, text="Plan")
    add_card(slide, "badge", 380, 80, 40, 40, text="1", color="FF0000")
    assert list_defects(deck) == set()


def test_erasers_and_the_layers_of_an_icon_are_design(deck, slide):
    add_photo(slide, "photo", 40, 40, 200, 100)
    add_words(slide, "words", 40, 150, 300, 60)
    add_card(slide, "eraser", 30, 30, 320, 200, color="FFFFFF")
    add_words(slide, "letter", 500, 100, 40, 30, text="R")
    add_card(slide, "wrench", 505, 90, 14, 60)
    assert list_defects(deck) == set()
    assert {id_ for _, id_, _ in list_defects(deck, "preferred")} == {"photo", "words", "letter"}


def test_cards_must_not_cut_into_each_other(deck, slide):
    add_card(slide, "a", 40, 100, 200, 100, text="One")
    add_card(slide, "b", 220, 100, 200, 100, text="Two")
    assert list_defects(deck) == {("occlusion", "a", "b")}


@pytest.mark.parametrize(
    ("clicks", "collides"),
    [
        ([[("exit", 0), ("entr", 1)]], False),
        ([[("entr", 0)], [("exit", 0)], [("entr", 1)]], False),
        ([[("exit", 0, 0), ("entr", 1, 0)]], False),
        ([[("path", 1)]], False),
        ([[("entr", 0)], [("entr", 1)]], True),
        ([[("entr", 1)], [("exit", 0)]], True),
        ([[("emph", 1)]], True),
    ],
)
def test_only_what_is_on_screen_together_collides(deck, slide, clicks, collides):
    shapes = [add_words(slide, name, x, 100, 640, 50) for name, x in (("a", 40), ("b", 60))]
    animate(slide, *([(kind, shapes[k], *rest) for kind, k, *rest in click] for click in clicks))
    assert bool(list_defects(deck)) == collides


def test_an_animated_stack_hides_nothing(deck, slide):
    add_words(slide, "words", 110, 150, 280, 80)
    animate(slide, *([("entr", add_photo(slide, "step", 100, 100, 300, 200))] for _ in range(70)))
    assert list_defects(deck) == set()


def test_bounds_are_for_words_and_charts_and_not_for_bleeds(deck, slide):
    add_card(slide, "circle", 300, -70, 688, 688, preset=MSO_SHAPE.OVAL)
    add_words(slide, "wide frame", 20, 20, 900, 30, text="Short")
    add_words(slide, "parked", 800, 100, 200, 100)
    add_words(slide, "numeral", -40, 60, 200, 200, text="3", size=200)
    assert list_defects(deck) == set()
    add_words(slide, "cut", -100, 320, 380, 60)
    add_chart(slide, "chart", 20, 420, 250, 200)
    assert list_defects(deck) == {("bounds", "cut"), ("bounds", "chart")}


@pytest.mark.parametrize(
    ("top", "size", "priority"), [(200, 5, "required"), (200, 7, "required"), (510, 7, "preferred")]
)
def test_small_text_is_reported(deck, slide, top, size, priority):
    add_words(slide, "words", 40, top, 640, 20, size=size)
    assert list_defects(deck, priority) == {("min_font_size", "words")}


def test_a_theme_sets_the_minimum_font_size_but_not_for_superscripts(deck, slide):
    run = add_words(slide, "words", 40, 40, 640, 30, size=11).text_frame.paragraphs[0].runs[0]
    run.font._element.set("baseline", "30000")
    (layout,) = read_slides(deck)
    assert list_defects(layout) == set()
    strict = attrs.evolve(layout, theme=sdk.Theme(min_font_size=12))
    assert list_defects(strict) == {("min_font_size", "words")}


def test_distortion_accounts_for_crops_and_rotation(deck, slide):
    add_photo(slide, "stretched", 20, 20, 320, 150, size=(200, 150))
    cropped = add_photo(slide, "cropped", 380, 20, 300, 150, size=(200, 200))
    cropped.crop_top = cropped.crop_bottom = 0.25
    add_photo(slide, "rotated", 40, 280, 200, 100).rotation = 90
    add_photo(slide, "bar", 380, 300, 300, 40, size=(1, 8))
    assert list_defects(deck) == {("image_distortion", "stretched")}


@pytest.mark.parametrize(("offset", "is_near_miss"), [(0, False), (3, True), (30, False)])
def test_near_miss_alignment_is_preferred(deck, slide, offset, is_near_miss):
    add_card(slide, "a", 40, 100, 200, 100)
    add_card(slide, "b", 260, 100 + offset, 200, 100)
    assert list_defects(deck, "preferred") == ({("alignment", "a", "b")} if is_near_miss else set())
    assert list_defects(deck) == set()


def test_hidden_shapes_and_empty_placeholders_are_not_drawn():
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    add_words(slide, "words", 40, 200, 640, 50)
    add_card(slide, "cover", 0, 0, 720, 540).element.xpath("*/p:cNvPr")[0].set("hidden", "1")
    assert sdk.validate_slide(read_slides(deck)[0]).violations == ()


@pytest.mark.parametrize("seed", range(12))
def test_an_edited_slide_has_the_report_of_its_written_deck(deck, slide, seed):
    rng = random.Random(seed)
    add_card(slide, "card", 40, 40, 300, 100, text=SENTENCE)
    add_words(slide, "words", 380, 40, 300, 100)
    add_photo(slide, "photo", 40, 200, 200, 150)
    add_filled_table(slide, "table", 300, 200, 380, 120)
    (layout,) = read_slides(deck)
    for element in layout:
        changes = {
            key: getattr(element, key) * rng.uniform(0.5, 1.6) for key in ("x", "y", "width")
        }
        if element.label != "picture":
            changes["font"] = sdk.Font(size=rng.choice([5, 18, 30]))
        if element.text:
            changes["text"] = SENTENCE * rng.randint(1, 3)
        layout = change_element(layout, element.id, **changes)
    added = sdk.Element("added", "text_box", 300, 220, 300, 60, text=SENTENCE)
    layout = attrs.evolve(layout, elements=[*layout, added] if seed % 2 else layout.elements[1:])
    assert list_defects(layout) == list_defects(sdk.read_layouts(write_slides(layout))[0])


def test_a_checked_slide_can_be_pickled(deck, slide):
    add_words(slide, "words", -100, 100, 300, 50)
    (layout,) = read_slides(deck)
    assert sdk.validate_slide(layout) == sdk.validate_slide(pickle.loads(pickle.dumps(layout)))


def test_a_layout_without_a_deck_is_checked_by_its_frames():
    boxes = [sdk.Element(name, "shape", x, 40, 100, 100) for name, x in (("a", 40), ("b", 100))]
    assert list_defects(sdk.Layout(sdk.Canvas(720, 540), boxes)) == {("no_overlap", "a", "b")}
    with pytest.raises(sdk.SpecError, match="slide"):
        sdk.validate_slide("deck.pptx")


def test_a_corrupt_image_is_ignored_and_corrupt_formatting_is_an_error(deck, slide):
    add_words(slide, "words", 40, 100, 640, 50)
    add_photo(slide, "photo", 40, 40, 400, 200, size=(50, 50))
    parts = read_parts(save_deck(deck)) | {"ppt/media/image1.png": b"\x89PNG"}
    assert list_defects(sdk.read_layouts(pack_parts(parts))[0]) == set()
    name = "ppt/slides/slide1.xml"
    parts[name] = parts[name].replace(b'sz="1800"', b'sz="large"')
    with pytest.raises(sdk.SpecError, match="large"):
        sdk.validate_slide(sdk.read_layouts(pack_parts(parts))[0])


def test_time_is_nearly_linear_in_the_number_of_shapes():
    def measure(side):
        deck, slide = add_slide()
        slide.shapes.turbo_add_enabled = True
        for index in range(side * side):
            x, y = index % side * 700 / side, index // side * 520 / side
            add_card(slide, "card", x, y, 600 / side, 500 / side, text="1", size=8, wrap="none")
        (layout,) = sdk.read_layouts(io.BytesIO(save_deck(deck).getvalue()))
        start = time.process_time()
        sdk.validate_slide(layout)
        return time.process_time() - start

    measure(1)
    assert measure(24) < 3 * 9 * measure(8)
