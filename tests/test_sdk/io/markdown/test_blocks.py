import random
import re

import pytest

import sdk
from outlines import IMAGE_URI, WORD, draw_outline, list_words, read_outline
from sdk.text.spans import TextRun, split_runs, split_table_runs


def read_body(text):
    (spec,) = read_outline(f"## Title\n\n{text}")
    return spec.elements[1:]


def read_texts(text):
    return [(element.label, element.text) for element in read_body(text)]


def test_no_word_is_dropped():
    errors = []
    for seed in range(1000):
        text = draw_outline(random.Random(seed))
        try:
            specs = read_outline(text)
        except sdk.SpecError as error:
            errors.append(str(error))
            continue
        words = {word for spec in specs for word in list_words(spec)}
        assert words == set(WORD.findall(text)), text
    assert len(errors) < 20
    assert all(re.search("not closed|has no slides", message) for message in errors)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a **b *c*** d", ["a ", TextRun("b ", True), TextRun("c", True, True), " d"]),
        ("~~a~~`b  c`", [TextRun("a", strikethrough=True), TextRun("b  c", code=True)]),
        ("<b>a</b><kbd>b</kbd>", [TextRun("a", bold=True), TextRun("b", code=True)]),
        ("[a](<b c>)", [TextRun("a", link="b%20c")]),
        ("[a][r]\n\n[r]: /b", [TextRun("a", link="/b")]),
        ("<a@b.org>", [TextRun("a@b.org", link="mailto:a@b.org")]),
        (
            "(http://a.org/b_(c)).",
            ["(", TextRun("http://a.org/b_(c)", link="http://a.org/b_(c)"), ")."],
        ),
        ("[a](javascript:b)", ["a (javascript:b)"]),
        ('<a href=" JavaScript:b">a</a>', ["a ( JavaScript:b)"]),
        ("a\nb  \nc\\\nd<br/>\ne", ["a b\vc\vd\ve"]),
        ("Finance team\nOctober 2030", ["Finance team\vOctober 2030"]),
        ("word " * 12 + "in\nOctober", ["word " * 12 + "in October"]),
        ("中\n文 한\n글", ["中文 한 글"]),
        ("&lt;&copy;&#65; \\*a\\*", ["<©A *a*"]),
        ("List<String> in a <table> tag", ["List<String> in a <table> tag"]),
        ("<script>alert(1)</script>", ["<script>alert(1)</script>"]),
        ("m<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup>", ["m² H₂O 1st"]),
        ("#1 priority", ["#1 priority"]),
        ("#hashtag", ["#hashtag"]),
        ("Note: this stays", ["Note: this stays"]),
    ],
)
def test_inline_content(text, expected):
    (element,) = read_body(text)
    runs = [TextRun(run) if isinstance(run, str) else run for run in expected]
    assert split_runs(element.text, element.spans) == runs


@pytest.mark.parametrize("indent", ["  ", "   ", "    ", "\t"])
@pytest.mark.parametrize("marker", ["-", "*", "•", "1."])
@pytest.mark.parametrize("newline", ["\n", "\n\n"])
def test_lists_nest_at_any_indent(indent, marker, newline):
    levels = {"a": 0, "b": 1, "c": 2, "d": 1, "e": 0}
    (element,) = read_body("".join(f"{indent * n}{marker} {k}{newline}" for k, n in levels.items()))
    assert element.text == "a\n\tb\n\t\tc\n\td\ne"
    assert element.numbers == ((1, 1, 1, 2, 2) if marker == "1." else None)


@pytest.mark.parametrize(
    ("text", "expected_text", "expected_numbers"),
    [
        ("7. a\n   - b\n7. c", "a\n\tb\nc", (7, None, 8)),
        ("- a\n\n  b\n* c", "a\vb\nc", None),
        ("- [ ] a\n- [x] b", "☐ a\n☑ b", None),
        ("1.\xa0a\n\n-\xa0b\n•\xa0c", "a\nb\nc", (1, None, None)),
        ("- - a\n  - b", "\ta\n\tb", None),
        ('<ol start="3"><li>a<ul><li>b</ul><li>c</ol>', "a\n\tb\nc", (3, None, 4)),
    ],
)
def test_list_items(text, expected_text, expected_numbers):
    (element,) = read_body(text)
    assert (element.text, element.numbers) == (expected_text, expected_numbers)


def test_numbering_continues_after_a_code_block_in_an_item():
    first, code, second = read_body("1. a\n   ```\n   if b:\n       c\n   ```\n1. d")
    assert (first.numbers, code.text, second.numbers) == ((1,), "if b:\n    c", (2,))


def test_code_is_verbatim():
    code = "#Title\n• a\n\n\t<b>*b*</b> &amp;\n---\n::: notes\n???\n<!-- c -->"
    assert read_texts(f"```md\n{code}\n```") == [("code", code.expandtabs(4))]


def test_consecutive_paragraphs_share_an_element():
    assert read_texts("a\n\nb\n\n> c\n>\n> d") == [("text", "a\nb"), ("quote", "c\nd")]


@pytest.mark.parametrize(
    "text",
    [
        "|a|b|\n|-|:-:|\n|**c**|\n|d\\||e|`f`|",
        "<table><tr><th>a<th>b<tr><td><b>c</b><tr><td>d|<td>e<td><code>f</code></table>",
    ],
)
def test_ragged_table_keeps_every_cell(text):
    (element,) = read_body(text)
    assert element.table == (("a", "b", ""), ("c", "", ""), ("d|", "e", "f"))
    runs = split_table_runs(element.table, element.spans)
    assert (runs[1][0], runs[2][2]) == ([TextRun("c", bold=True)], [TextRun("f", code=True)])


def test_footnote_is_a_caption_on_the_slide_that_refers_to_it():
    first, second = read_outline("## A\nb[^x]\n\n- c\n\n## D\ne[^y]\n\n[^y]: f\n[^x]: http://g.org")
    assert [e.text for e in first.elements] == ["A", "b¹", "c", "¹ http://g.org"]
    assert (second.elements[-1].label, second.elements[-1].text) == ("caption", "² f")


@pytest.mark.parametrize(
    "notes",
    [
        "<!-- b\nc -->",
        "<!--\n  b\n  c\n-->",
        "<!-- _class: lead -->\n<!-- b -->\n<!-- c -->",
        "::: notes\nb\n\nc\n:::",
        "::: {.notes}\n*b*\n\nc\n:::",
        '<aside class="notes">b<br>c</aside>',
        "Note:\nb\n\nc",
        "???\nb\n\nc",
    ],
)
@pytest.mark.parametrize("body", ["a", "- a"])
def test_speaker_notes(body, notes):
    first, second = read_outline(f"## Title\n{body}\n{notes}\n\n## Next\nd")
    assert (first.notes, [e.text for e in first.elements]) == ("b\nc", ["Title", "a"])
    assert (second.notes, second.elements[1].text) == (None, "d")


def test_markdown_within_html_is_parsed():
    (spec,) = read_outline(
        '<div align="center">\n# A {#id .class}\n- b\n</div>\n<style>p {}</style>'
    )
    assert [(e.label, e.text) for e in spec.elements] == [("title", "A"), ("bullets", "b")]


def test_sub_headings_are_grouped_with_their_content():
    elements = read_body("### A\nb\n### C\nd")
    assert [e.label for e in elements] == ["group", "heading", "text"] * 2
    assert {e.parent for e in elements[4:]} == {elements[3].id}


def test_columns_become_a_row():
    row, *rest = read_body(":::: columns\n::: column\na\n:::\n::: {.column}\n- b\n:::\n::::")
    assert (row.arrange, [e.label for e in rest]) == ("row", ["group", "text", "group", "bullets"])


@pytest.mark.parametrize("text", [f'![a]({IMAGE_URI} "b")', f"![a]({IMAGE_URI}){{width=50%}}\n*b*"])
def test_caption_follows_its_image(text):
    assert read_texts(text) == [("image", None), ("caption", "b")]


def test_text_that_resembles_a_setting_is_kept():
    (spec,) = read_outline("## Set {x=1}\n<!-- transition: on to the costs -->\n<!-- size: 4:3 -->")
    assert (spec.name, spec.notes) == ("Set {x=1}", "transition: on to the costs")
