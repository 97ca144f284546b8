import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import collect_fault_paths
from sdk.domain.content import Span
from sdk.text.measurement import measure_element
from sdk.text.spans import TextRun, join_runs, list_paragraphs, slice_spans, split_runs
from sdk.text.styles import get_role_style
from sdk.text.typesetting import get_element_style, position_lines, typeset_element

THEME = sdk.Theme()
FLAGS = "bold", "italic", "code", "strikethrough"
CODE = "def f(x):\n\n    return  [" + "x, " * 30 + "y" * 70 + "]"


@st.composite
def draw_formatted_text(draw):
    text = draw(st.text("iWт  -\xad\n\r\v\tש", max_size=40))
    bounds = st.tuples(*[st.integers(0, len(text))] * 2).map(sorted)
    flags = st.fixed_dictionaries(dict.fromkeys(FLAGS, st.booleans()))
    pairs = draw(st.lists(st.tuples(bounds, flags), max_size=5))
    return text, [Span(*bounds, **flags) for bounds, flags in pairs]


def create_element(label="text", width=300, **content):
    return sdk.Element("a", label, 0, 0, width, 500, font=sdk.Font(size=10), **content)


def measure_block(element):
    return measure_element(element, get_element_style(element, THEME), THEME)


def list_character_formats(text, spans):
    return [run[1:5] for run in split_runs(text, spans) for _ in run.text]


@given(draw_formatted_text(), st.integers(0, 20))
def test_runs_combine_overlapping_spans(formatted, start):
    text, spans = formatted
    expected = [
        tuple(any(getattr(s, name) and s.start <= index < s.end for s in spans) for name in FLAGS)
        for index in range(len(text))
    ]
    assert list_character_formats(text, spans) == expected
    assert list_character_formats(*join_runs(split_runs(text, spans))) == expected
    sliced = slice_spans(spans, start, start + 9)
    assert list_character_formats(text[start : start + 9], sliced) == expected[start : start + 9]


def test_innermost_link_applies():
    spans = [Span(0, 3, link="outer"), Span(1, 2, link="inner")]
    assert [run.link for run in split_runs("abc", spans)] == ["outer", "inner", "outer"]


def test_items_have_levels_markers_and_a_shared_indent():
    content = {"text": "a\r\n\tb\vc\nd", "spans": [Span(2, 5, bold=True)], "numbers": [9, None, 10]}
    first, nested, last = list_paragraphs(create_element("bullets", **content))
    assert [(p.level, p.marker) for p in (first, nested, last)] == [
        (0, "9."),
        (1, "\u2013"),
        (0, "10."),
    ]
    assert nested.runs == [TextRun("b", bold=True), TextRun("\vc")]
    assert first.indent == last.indent == pytest.approx(nested.indent - nested.marker_width)


@pytest.mark.parametrize("number", [1, 88, 2030])
def test_number_fits_between_the_edge_and_the_text(number):
    (line,) = position_lines(create_element("bullets", text="a", numbers=[number]), THEME)
    (marker,) = position_lines(create_element(text=line.marker), THEME)
    assert line.marker_x - marker.width / 2 == pytest.approx(0)
    assert marker.width + 3 < line.x


@pytest.mark.parametrize(
    ("text", "flag"), [("limit", "bold"), ("limit", "code"), ("тут", "italic")]
)
def test_formats_are_measured_in_text_and_cells(text, flag):
    span = Span(0, len(text), **{flag: True})
    for content, formatted_span in (
        ({"text": text}, span),
        ({"table": [["a"], [text]]}, attrs.evolve(span, cell=[1, 0])),
    ):
        plain, formatted = (create_element(**content, spans=s) for s in (None, [formatted_span]))
        assert measure_block(formatted).max_width > measure_block(plain).max_width + 0.2


@given(draw_formatted_text(), st.floats(60, 200), st.sampled_from(["text", "quote", "code"]))
def test_lines_keep_their_characters_and_fit(formatted, width, label):
    text, spans = formatted
    element = create_element(label, width, text=text, spans=spans)
    lines = position_lines(element, THEME)
    assert all(line.x + line.width <= width + 0.05 for line in lines)
    assert all("".join(run.text for run in line.runs) in ("", line.text) for line in lines)
    letters = [c for line in lines for c in line.text if c.isalpha()]
    assert letters == [c for c in text if c.isalpha()]


def test_code_keeps_white_space_and_wraps_without_loss():
    lines = position_lines(create_element("code", text=CODE), THEME)
    assert [line.text[:14] for line in lines[:3]] == ["def f(x):", "", "    return  [x"]
    assert "".join(line.text for line in lines).replace(" ", "") == "".join(CODE.split())
    assert [line.width for line in lines] == pytest.approx([6 * len(x.text) for x in lines], 1e-3)
    assert {line.x for line in lines} == {10 * get_role_style("code").inset_x}


def test_table_keeps_the_ratios_of_its_column_widths():
    element = create_element("table", table=[["a", "b " * 40]], column_widths=[3, 1])
    assert typeset_element(element, THEME).column_widths == pytest.approx((225, 75))


@given(st.floats(5, 900))
def test_stored_column_widths_wrap_as_the_automatic_ones_did(width):
    element = create_element("table", width, table=[["Year", "Region"], ["2030", "far north " * 9]])
    texts = [
        [x.text for x in position_lines(e, THEME)]
        for e in (element, typeset_element(element, THEME))
    ]
    assert texts[0] == texts[1]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"text": "ab", "spans": [{"start": 0, "end": 3}]}, "spans[0].end"),
        ({"text": "ab", "spans": [{"start": 0, "end": 1, "cell": [0, 0]}]}, "spans[0].cell"),
        ({"spans": [{"start": 0, "end": 0}]}, "spans[0]"),
        ({"table": [["a"]], "spans": [{"start": 0, "end": 1}]}, "spans[0].cell"),
        ({"table": [["a"]], "spans": [{"start": 0, "end": 1, "cell": [0, 1]}]}, "spans[0].cell"),
        ({"table": [["a"]], "spans": [{"start": 0, "end": 2, "cell": [0, 0]}]}, "spans[0].end"),
        ({"text": "a\nb", "numbers": [1]}, "numbers"),
    ],
)
@pytest.mark.parametrize("document_type", [sdk.LayoutSpec, sdk.Layout])
def test_spans_and_numbers_must_match_the_text(document_type, content, expected):
    element = {"label": "bullets", "x": 0, "y": 0, "width": 9, "height": 9, **content}
    data = {"canvas": {"width": 9, "height": 9}, "elements": [element]}
    assert collect_fault_paths(document_type.from_dict, data) == [f"$.elements[0].{expected}"]


def test_formatted_text_fits_after_generate_refine_and_repair(config):
    text = "limit till fill\n" * 3 + "lift"
    formats = {"spans": [Span(0, len(text), code=True, bold=True)], "numbers": [98, 99, 100, 101]}
    elements = [
        sdk.ElementSpec("list", "bullets", text=text, **formats),
        sdk.ElementSpec("quote", "quote", text="тут " * 9, spans=[Span(0, 30, italic=True)]),
        sdk.ElementSpec("code", "code", text=CODE),
    ]
    layout = sdk.generate(sdk.LayoutSpec(sdk.Canvas(390, 844), elements), config=config, seed=0)
    squeezed = attrs.evolve(layout, elements=[attrs.evolve(e, height=e.height / 4) for e in layout])
    assert not sdk.validate(squeezed)
    for result in (layout, sdk.refine(squeezed, config=config, seed=0), sdk.repair(squeezed)):
        assert sdk.validate(result)
        assert [(e.spans, e.numbers) for e in result] == [(e.spans, e.numbers) for e in elements]
        assert result["code"].font.family == "Courier New"


def test_task_has_no_bullet_but_keeps_its_number():
    text, numbers = "☐ a\n\t☑ b\n☐ c\nd", [None, None, 1, None]
    element = sdk.Element("list", "bullets", 0, 0, 9, 9, text=text, numbers=numbers)
    assert [p.marker for p in list_paragraphs(element)] == [None, None, "1.", "•"]
