import pytest

import sdk
from outlines import IMAGE_URI, read_outline


def summarize_slides(text):
    """Slides are separated by `|`. Each element is its text, after a prefix for its label."""
    prefixes = {"title": "#", "subtitle": "~", "heading": "+", "image": "image"}
    return " | ".join(
        " ".join(
            prefixes.get(e.label, "") + (e.text or "") for e in spec.elements if e.label != "group"
        )
        for spec in read_outline(text)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n- b\n# C\n- d", "#A b | #C d"),
        ("# A\nb\n## C\nd\n### E\nf\n## G\nh", "#A ~b | #C d +E f | #G h"),
        ("# A\n## B\nc\n# D\ne\n## F\ng", "#A | #B c | #D ~e | #F g"),
        ("# A\n## B\nc\n## D\ne\n# Thanks\nf", "#A | #B c | #D e | #Thanks ~f"),
        ("# A\n## B\n## C\nd", "#A ~B | #C d"),
        ("# A\n## B\n### C\nd\n## E\n### F\ng", "#A | #B | #C d | #E | #F g"),
        ("# A\n- b\n# C\n- d\n## E\nf\n# G\n- h", "#A b | #C d +E f | #G h"),
        ("## A\n### B\nc\n### D\ne\n## F\ng", "#A +B c +D e | #F g"),
        ("A\n===\nB\n---\nc\n\nD\n---\ne", "#A | #B c | #D e"),
        ("#A\n##B\nc\n##\xa0D ##\ne", "#A | #B c | #D e"),
        ("# A\n## B\nc\n\n---\n# D\n## E\nf\n\n---\n# G\nh", "#A ~B c | #D +E f | #G h"),
        ("# A\n## B\n- c\n---\n## D\n- e\n---\n## F\n- g", "#A | #B c | #D e | #F g"),
        ("## A\nb\n---\n## C\nd.\n---\ne", "#A b | #C d. | #C e"),
        ("## A\nb\n\n---\n\n### C\nd\n\n***\n\ne", "#A b | #C d | #C e"),
        ("---\n\n## A\n\n---\n\n---\n\nb\n\n---\n", "#A | #A b"),
        (f"## A\n![]({IMAGE_URI})\n\nb", "#A image b"),
        (f"## A\n\n---\n![bg]({IMAGE_URI})\n## B", "#A | #B image"),
        (f"## A\nb\n## C\n\n---\n![]({IMAGE_URI})\n## D", "#A b | #C | #C image | #D"),
        ("a\n\n---\n\nb", "a | b"),
        ("> # A\n\n- ## B", "A B"),
        ("% A\n% b\n% c\n\n## D\ne", "#A ~b c | #D e"),
        (
            "---\ntitle: A *b*\nsubtitle: c\nauthor:\n- d\n- name: e\n---\n# F\n- g",
            "#A b ~c d, e | #F g",
        ),
        ("---\ntitle: A\ndate: 2030-01-02\n...\n# A\n## B\nc", "#A ~2030-01-02 | #B c"),
        ("---\ntitle: Issue #20\nmarp: true\n---\n## B\nc", "#Issue #20 | #B c"),
        ("---\nslide-level: 1\n---\n# A\n## B\n- c", "#A +B c"),
        ("---\n# A\n---\n# B", "#A | #B"),
    ],
)
def test_headings_and_separators_divide_the_outline(text, expected):
    assert summarize_slides(text) == expected


def test_slides_are_named_and_have_the_default_canvas():
    (spec,) = read_outline("---\ntitle: A\nabstract: b\ntheme: gaia\n---\n")
    assert (spec.name, spec.canvas, spec.notes) == ("A", sdk.Canvas(960, 540), "abstract: b")


def test_notes_after_a_separator_belong_to_the_next_slide():
    specs = read_outline("<!-- a -->\n## B\n\n---\n<!-- c -->\n## D\n\n---\n<!-- e -->")
    assert [spec.notes for spec in specs] == ["a", "c\ne"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "has no slides"),
        ("# A\n\n<!-- b\n\n# C", "line 3: this comment is not closed"),
        ("# A\n\n::: notes\nb\n\n# C", "line 3: these notes are not closed"),
        ("---\ndate: 1\ntitle: a: b\n---", "line 3: the front matter is not valid YAML"),
        ("---\nslide-level: 7\n---", "slide-level must be from 1 to 6, got '7'"),
        ("---\na: " + "[" * 5000 + "\n---", "line 2: exceeds the limit of 32 nested"),
        ("a\n\n" + ">" * 5000, "line 3: exceeds the limit of 32 nested"),
        ("- " * 5000 + "a", "line 1: exceeds the limit of 32 nested"),
        ("<ul>" * 5000, "line 1: exceeds the limit of 32 nested"),
        ("**a _b " * 500 + "c" + " d_ e**" * 500, "line 1: exceeds the limit of 32 nested"),
        ("# A\n|b|\n|-|\n" + "|c" * 101, "slide 1, line 2: the table exceeds the limit"),
        ("# A\n" * 1001, "has 1,001 slides; the limit is 1,000"),
        ("a" * 500_001, "exceeds the limit of 500,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_their_cause(text, expected):
    with pytest.raises(sdk.SpecError, match=expected):
        read_outline(text)
