"""Reading the shapes of a deck as elements."""

import copy
import io

import attrs
import pytest
from lxml import etree
from pptx.util import Pt

import sdk
from deck_builders import (
    TITLE_AND_CONTENT,
    TITLE_ONLY,
    TWO_CONTENTS,
    add_rectangle,
    add_slide,
    add_table,
    build_transformed_deck,
    read_slides,
    save_deck,
    write_slides,
)
from helpers import get_boxes_by_id


def approximate_boxes(layout):
    return {id_: pytest.approx(box, abs=0.01) for id_, box in get_boxes_by_id(layout).items()}


def test_box_bounds_the_shape_after_rotation_and_group_transforms():
    (slide,) = read_slides(build_transformed_deck())
    half = 50 * 2**0.5
    assert approximate_boxes(slide) == {
        "rotated": (60, 0, 20, 100),
        "diagonal": (70 - half, 150, 2 * half, 0),
        "unrotated": (200, 40, 80, 20),
        "swapped": (340, 50, 40, 40),
        "corner": (510, 410, 40, 40),
        "nested": (450, 250, 40, 40),
    }
    assert (slide.canvas, slide["diagonal"].label) == (sdk.Canvas(720, 540), "line")


def test_placeholder_inherits_position_and_rotation():
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    slide.shapes.title.text = "Two\vlines"
    body = slide.slide_layout.placeholders[1]
    body.left, body.top, body.width, body.height, body.rotation = *map(Pt, (0, 200, 300, 100)), 90
    (layout,) = read_slides(deck)
    title, content = layout.elements
    assert (title.label, title.text, title.x, title.width) == ("title", "Two\nlines", 36, 648)
    assert (content.label, content.box) == ("text_box", sdk.Box(100, 100, 100, 300))

    moved = attrs.evolve(layout, elements=[title, attrs.evolve(content, x=200)])
    assert sdk.read_layouts(write_slides([moved], source=save_deck(deck))) == [moved]


def test_reads_duplicate_names_and_alternate_content_and_rejects_missing_position():
    deck, slide = add_slide()
    for _ in range(2):
        shape = add_rectangle(slide.shapes, "duplicate", 10, 20, 30, 40)
    namespace = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    wrapper = etree.SubElement(slide.shapes.element, f"{namespace}AlternateContent")
    etree.SubElement(wrapper, f"{namespace}Choice").append(copy.deepcopy(shape.element))
    etree.SubElement(wrapper, f"{namespace}Fallback").append(copy.deepcopy(shape.element))
    assert list(read_slides(deck)[0].by_id) == ["duplicate", "duplicate (2)", "duplicate (3)"]

    shape.element.spPr.remove(shape.element.xfrm)
    with pytest.raises(sdk.SpecError, match=r'slide 1, shape "duplicate \(2\)": has no position'):
        read_slides(deck)


def test_table_width_is_the_sum_of_column_widths():
    deck, slide = add_slide()
    table = slide.shapes.add_table(2, 3, *map(Pt, (10, 10, 300, 80)))
    table.width = Pt(5)
    (layout,) = read_slides(deck)
    assert (layout.elements[0].label, layout.elements[0].width) == ("table", 300)
    resized = sdk.repair(layout, [sdk.Size(max_width=150)])
    assert sdk.read_layouts(write_slides([resized], source=save_deck(deck))) == [resized]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"\xd0\xcf\x11\xe0", "password"),
        (b"", "damaged"),
        (save_deck(build_transformed_deck()).read()[:999], "damaged"),
    ],
    ids=["compound_file", "empty", "truncated"],
)
def test_invalid_deck_error_states_the_cause(content, expected_message):
    with pytest.raises(sdk.SpecError, match=expected_message):
        sdk.read_layouts(io.BytesIO(content), format="pptx")


@pytest.mark.parametrize(
    ("row_heights", "expected_height"), [((40, 0, 0), 281), ((30, 30, 30), 281), ((200, 200), 400)]
)
def test_table_height_is_the_maximum_of_frame_height_and_row_sum(row_heights, expected_height):
    deck, slide = add_slide()
    add_table(slide.shapes, "table", 60, 100, 600, 281, row_heights=row_heights)
    assert read_slides(deck)[0]["table"].box == sdk.Box(60, 100, 600, expected_height)


def test_ignores_rotation_of_graphic_frame():
    deck, slide = add_slide()
    add_table(slide.shapes, "table", 60, 100, 600, 80).element.xfrm.set("rot", "5400000")
    assert read_slides(deck)[0]["table"].box == sdk.Box(60, 100, 600, 80)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"width": Pt(300), "height": Pt(50)}, (36, 21.625, 300, 50)),
        ({"left": Pt(10), "top": Pt(200)}, (10, 200, 648, 90)),
        ({"rotation": 90}, (315, -257.375, 90, 648)),
    ],
)
def test_partial_transform_inherits_missing_values(overrides, expected):
    deck, slide = add_slide(layout=TITLE_ONLY)
    for name, value in overrides.items():
        setattr(slide.shapes.title, name, value)
    assert approximate_boxes(read_slides(deck)[0]) == {"Title 1": expected}


@pytest.mark.parametrize(
    ("attributes", "expected_corner"),
    [
        ({"idx": "2"}, (366, 126)),
        ({"type": "body", "idx": "2"}, (366, 126)),
        ({"type": "body"}, (36, 126)),  # the default idx, 0, is the title's
        ({"type": "title", "idx": "2"}, (36, 21.625)),
        ({"type": "sldNum", "idx": "2"}, (516, 500.5)),
        ({"idx": "11"}, (246, 500.5)),
        ({"type": "ftr", "idx": "4294967295"}, (246, 500.5)),
    ],
)
def test_placeholder_matches_by_idx_unless_types_conflict(attributes, expected_corner):
    deck, slide = add_slide(layout=TWO_CONTENTS)
    ph_node = slide.placeholders[2].element.ph
    ph_node.attrib.clear()
    ph_node.attrib.update(attributes)
    element = read_slides(deck)[0].elements[2]
    assert (element.x, element.y) == pytest.approx(expected_corner, abs=0.01)


def test_negative_extent_error_names_the_shape():
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "note", 72, 200, 300, 20).element.xfrm[1].set("cy", "-254000")
    with pytest.raises(sdk.SpecError, match=r'slide 1, shape "note": .*cy=-254000'):
        read_slides(deck)


def test_parses_lengths_with_units():
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "note", 0, 0, 30, 20).element.xfrm[0].attrib.update(
        {"x": "1.5in", "y": "2.54cm"}
    )
    assert read_slides(deck)[0]["note"].box == sdk.Box(108, 72, 30, 20)
