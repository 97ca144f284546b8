import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdk.domain.content import Font
from sdk.domain.layout import Element
from sdk.domain.theme import Theme
from sdk.text.measurement import measure_element
from sdk.text.typesetting import (
    compute_overflow,
    fit_font_size,
    get_element_style,
    position_lines,
    typeset_element,
)

THEME = Theme()
TABLE = [
    ["Year", "Region", "Revenue", "Change"],
    ["2024", "North and central America", "$1,200.5M", "+3%"],
    ["2025", "Asia", "980 €", "n/a"],
]
SIDES = st.floats(5, 600)
CONTENTS = st.just({"table": TABLE}) | st.builds(dict, text=st.text("imw  -\n\tש", max_size=60))
LABELS = st.sampled_from(["title", "text", "bullets", "button", "checkbox", "unknown"])


def create_element(label, width=200, height=100, align=None, **content):
    return Element("a", label, 10, 20, width, height, font=Font(size=10, align=align), **content)


def measure(element):
    return measure_element(element, get_element_style(element, THEME), THEME)


def test_element_without_content_is_unchanged():
    element = create_element("image")
    assert typeset_element(element, THEME) is element
    assert (compute_overflow(element, THEME), position_lines(element, THEME)) == ((0, 0), [])


def test_overflow_is_the_missing_height():
    element = create_element("text", height=20, text="one\ntwo")
    assert compute_overflow(element, THEME) == pytest.approx((0, 2 * 13.5 + 4 - 20))


def test_broken_word_overflows_only_if_a_wider_box_is_possible():
    element = create_element("text", width=30, text="Unbreakable")
    missing_width = 10 * measure(element).min_width - 30
    assert compute_overflow(element, THEME, max_width=40) == (0, 0)
    assert compute_overflow(element, THEME, max_width=100) == pytest.approx((missing_width, 0))


def test_rounding_a_tight_box_keeps_its_lines():
    element = create_element("text", height=13.49, text="two words")
    element = attrs.evolve(element, width=10 * measure(element).max_width - 0.01)
    assert compute_overflow(element, THEME) == (0, 0)
    assert typeset_element(element, THEME).lines == ("two words",)


def test_font_size_keeps_words_whole_down_to_the_minimum():
    block = measure(create_element("text", text="Unbreakable"))
    assert fit_font_size(block, 30, 100, 20) == pytest.approx(30 / block.min_width)
    assert fit_font_size(block, 30, 100, 20, min_size=10) == 10
    assert 0 < fit_font_size(block, 0, 0, 20, min_size=10) < 1e-3


@given(LABELS, SIDES, SIDES, CONTENTS, st.sampled_from([None, "left", "center", "right"]))
def test_text_at_the_fitted_size_lies_inside_its_box(label, width, height, content, align):
    element = create_element(label, width, height, **content)
    block = measure(element)
    size = fit_font_size(block, width, height, 40)
    element = attrs.evolve(element, font=Font(size=size, align=align))
    assert compute_overflow(element, THEME, max_width=1e9) == (0, 0)
    larger = attrs.evolve(element, font=Font(size=1.02 * size))
    assert size == 40 or compute_overflow(larger, THEME, max_width=1e9) != (0, 0)
    for line in position_lines(element, THEME):
        assert 10 - 0.01 * size <= line.x <= 10 + width - line.width + 0.01 * size
        assert 20 + 0.7 * size <= line.baseline <= 20 + height - 0.2 * size


def test_button_text_is_centered():
    [line] = position_lines(create_element("button", text="Buy"), THEME)
    assert (line.x + line.width / 2, line.weight) == (pytest.approx(110), 700)
    assert line.baseline == pytest.approx(70 + 3.5, abs=0.1)


def test_bullets_have_a_hanging_indent_for_each_level():
    element = create_element("bullets", width=80, text="one two three four five\n\tsix\n")
    lines = position_lines(element, THEME)
    assert [line.marker for line in lines] == ["\N{BULLET}", None, "\N{EN DASH}", None]
    assert [line.x for line in lines] == pytest.approx([21, 21, 32, 21])
    assert lines[2].baseline - lines[1].baseline == pytest.approx(13.5 + 4)
    assert typeset_element(element, THEME).lines == ("one two three", "four five", "six", "")


def test_right_to_left_bullets_start_at_the_right():
    [line] = position_lines(create_element("bullets", text="שלום"), THEME)
    assert (line.is_rtl, line.align) == (True, "right")
    assert (line.x + line.width, line.marker_x) == pytest.approx((199, 207))


def test_checkbox_text_follows_its_square():
    [line] = position_lines(create_element("checkbox", text="Agree"), THEME)
    assert line.x == pytest.approx(27)


@pytest.mark.parametrize("width", [120, 220, 600])
def test_table_tracks_fill_the_box(width):
    element = typeset_element(create_element("table", width, 400, table=TABLE), THEME)
    assert sum(element.column_widths) == pytest.approx(width)
    assert sum(element.row_heights) == pytest.approx(400)


def test_table_wraps_its_long_column_first():
    lines = position_lines(create_element("table", 240, table=TABLE), THEME)
    cells = [line.cell for line in lines]
    assert {cell for cell in cells if cells.count(cell) > 1} == {(1, 1)}


def test_narrow_table_breaks_only_its_longest_word():
    element = create_element("table", 100, table=[["Name", "x" * 40]])
    assert position_lines(element, THEME)[0].text == "Name"
    assert compute_overflow(element, THEME) == (0, 0)


def test_table_has_a_bold_header_and_right_aligned_numbers():
    lines = position_lines(create_element("table", 600, table=TABLE), THEME)
    assert [line.weight for line in lines] == [700] * 4 + [400] * 8
    assert [line.align for line in lines] == ["left", "left", "right", "right"] * 3


def test_right_to_left_table_starts_at_the_right():
    first, second = position_lines(create_element("table", table=[["שם", "עיר"]]), THEME)
    assert first.x > second.x
