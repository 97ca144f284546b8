import attrs
import pytest

import sdk
from helpers import SQUARE

FONT = sdk.Font(size=20)


def list_findings(layout, rules=()):
    return [(v.type, v.elements, v.priority) for v in sdk.validate(layout, rules).violations]


def test_text_is_measured_only_if_it_has_a_font():
    element = sdk.Element("a", "text", 0, 0, 200, 40, text="word " * 160)
    assert list_findings(sdk.Layout(SQUARE, [element])) == []
    measured = attrs.evolve(element, font=FONT)
    (violation,) = sdk.validate(sdk.Layout(SQUARE, [measured])).violations
    assert (violation.type, violation.elements) == ("text_fit", ("a",))
    grown = attrs.evolve(measured, height=40 + violation.amount)
    assert list_findings(sdk.Layout(sdk.Canvas(1000, 2000), [grown])) == []


def test_small_font_is_a_preferred_violation():
    element = sdk.Element("a", "text", 0, 0, 200, 40, text="word", font=FONT)
    layout = sdk.Layout(SQUARE, [element], theme=sdk.Theme(min_font_size=24))
    assert list_findings(layout) == [("min_font_size", ("a",), "preferred")]


def test_child_must_be_inside_its_parent_and_at_its_anchor():
    parent = sdk.Element("p", "card", 100, 100, 200, 200)
    layout = sdk.Layout(SQUARE, [parent, sdk.Element("c", "icon", 290, 110, 20, 20, parent="p")])
    assert list_findings(layout, [sdk.Anchor(top=10, elements=["c"])]) == [
        ("parent", ("c", "p"), "required")
    ]
    assert list_findings(layout, [sdk.Anchor(left=100)])[1:] == [("anchor", ("c",), "required")]


@pytest.mark.parametrize(
    ("label", "theme", "constraints", "is_valid"),
    [
        ("image", None, [], True),
        ("image", sdk.Theme(), [], False),
        ("background", sdk.Theme(), [], True),
        ("background", sdk.Theme(), [sdk.NoOverlap()], True),
        ("background", None, [sdk.NoOverlap()], False),
        ("image", sdk.Theme(), [sdk.Overlaps("a", "b")], True),
        ("image", sdk.Theme(), [sdk.Inside("c", "a")], True),
        ("image", sdk.Theme(), [sdk.Overlaps("a", "b", priority="preferred")], False),
    ],
)
def test_siblings_overlap_only_where_exempt(label, theme, constraints, is_valid):
    elements = [
        sdk.Element("a", label, 0, 0, 100, 100),
        sdk.Element("b", "card", 50, 50, 100, 100),
        sdk.Element("c", "icon", 60, 60, 10, 10, parent="b"),
    ]
    assert sdk.validate(sdk.Layout(SQUARE, elements, theme=theme), constraints).ok == is_valid


def test_plain_text_in_a_spec_does_not_separate_siblings():
    layout = sdk.Layout(SQUARE, [sdk.Element(id_, "text", 0, 0, 9, 9, text="x") for id_ in "ab"])
    spec = sdk.LayoutSpec(SQUARE, [sdk.ElementSpec(id_, "text", text="x") for id_ in "ab"])
    assert list_findings(layout, spec) == []
    assert list_findings(layout, attrs.evolve(spec, theme=sdk.Theme())) == [
        ("sibling_overlap", ("a", "b"), "required")
    ]


def test_text_and_pinned_font_fields_must_match_the_spec():
    layout = sdk.Layout(SQUARE, [sdk.Element("a", "text", 0, 0, 200, 40, text="x", font=FONT)])
    spec = sdk.LayoutSpec(SQUARE, [sdk.ElementSpec("a", "text", text="y", font=sdk.Font(size=21))])
    assert list_findings(layout, spec) == [
        (name, ("a",), "required") for name in ("element", "pin")
    ]


@pytest.mark.parametrize("is_optional", [True, False])
def test_optional_subtree_may_be_missing_from_an_open_canvas(is_optional):
    card = sdk.ElementSpec(
        "p", "card", optional=is_optional, children=[sdk.ElementSpec("c", "icon")]
    )
    elements = [sdk.ElementSpec("a", "icon"), card]
    spec = sdk.LayoutSpec(sdk.Canvas(1000, None), elements, [sdk.Above("c", "a")])
    layout = sdk.Layout(SQUARE, [sdk.Element("a", "icon", 0, 0, 9, 9)])
    expected = [] if is_optional else [("element", (id_,), "required") for id_ in "pc"]
    assert list_findings(layout, spec) == expected
