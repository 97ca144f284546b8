import json
import pickle

import attrs
import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import PHONE, collect_fault_paths
from sdk.domain.exemptions import compute_exempt_mask
from sdk.domain.hierarchy import get_child_indices, get_parent_indices
from sdk.schemas import build_schema_files

CANVAS = {"width": 390, "height": 844}
BOX = {"x": 0, "y": 0, "width": 9, "height": 9}


def parse_spec(*elements, **fields):
    return sdk.LayoutSpec.from_dict({"canvas": CANVAS, "elements": list(elements), **fields})


def build_group(id_, *children, **fields):
    return {"id": id_, "label": "group", "children": list(children), **fields}


def draw_parent_indices(rng):
    """A forest of at most 8 levels, in which each parent precedes its children."""
    return [rng.choice([None, *range(index)]) for index in range(rng.randint(2, 8))]


@given(st.randoms())
def test_nested_and_shuffled_flat_spellings_give_equal_specs(rng):
    parents = draw_parent_indices(rng)
    order = rng.sample(range(len(parents)), len(parents))

    def build_children(parent):
        return [build_group(f"e{i}", *build_children(i)) for i in order if parents[i] == parent]

    nested = parse_spec(*build_children(None))
    parent_ids = [None if parent is None else f"e{parent}" for parent in parents]
    flat = parse_spec(*(build_group(f"e{i}", parent=parent_ids[i]) for i in order))
    assert nested == flat == sdk.LayoutSpec.from_dict(nested.to_dict())
    for index, parent in enumerate(get_parent_indices(flat.elements)):
        assert parent is None or parent < index
        assert index in get_child_indices(flat.elements)[parent]
        expected_index = order.index(int(flat.elements[index].id[1:]))
        assert flat.get_element_path(index) == f"$.elements[{expected_index}]"


def test_flattening_fills_ids_and_keeps_original_paths():
    title = sdk.ElementSpec(label="title")
    card = sdk.ElementSpec(label="card", children=(child for child in [title]))
    spec = sdk.LayoutSpec(PHONE, [card, card], [sdk.Above("title_1", "title_2")])
    expected = [("card_1", None), ("title_1", "card_1"), ("card_2", None), ("title_2", "card_2")]
    assert [(e.id, e.parent) for e in spec.elements] == expected
    assert not any(element.children for element in spec.elements)
    for copy in (spec, attrs.evolve(spec, name="copy"), pickle.loads(pickle.dumps(spec))):
        assert copy.get_element_path(2) == "$.elements[1]"
        assert copy.get_element_path(3) == "$.elements[1].children[0]"


@pytest.mark.parametrize(
    ("elements", "expected"),
    [
        ([build_group("a", parent="b")], "[0].parent"),
        ([build_group("a", parent="a")], "[0].parent"),
        ([build_group(a, parent=b) for a, b in ("ab", "bc", "cb")], "[1].parent"),
        ([build_group("a", build_group("b"), parent="b")], "[0].parent"),
        (
            [build_group("a", build_group("b", parent="c")), build_group("c")],
            "[0].children[0].parent",
        ),
        ([build_group("a"), build_group("b", build_group("a"))], "[1].children[0].id"),
        ([build_group("a", build_group("b", text="x", table=[["x"]]))], "[0].children[0].table"),
        ([build_group("a", build_group("b", width=-1))], "[0].children[0].width"),
        ([build_group("a", None)], "[0].children[0]"),
        ([build_group("a") | {"children": "b"}], "[0].children"),
        ([build_group(f"{i}", parent=f"{i - 1}" if i else None) for i in range(99)], "[8]"),
        ([build_group("", *[build_group("")] * 5000)] * 2, ""),
    ],
)
def test_reports_fault_at_path_as_written(elements, expected):
    assert collect_fault_paths(parse_spec, *elements) == [f"$.elements{expected}"]


@pytest.mark.parametrize("depth", [9, 5000])
def test_rejects_deep_nesting_without_recursion_error(depth):
    data, element = build_group(""), sdk.ElementSpec(label="group")
    for level in range(1, depth):
        if level == 8:
            assert len(parse_spec(data).elements) == 8
        data, element = build_group("", data), sdk.ElementSpec(label="group", children=[element])
    expected = ["$.elements[0]" + ".children[0]" * 8]
    assert collect_fault_paths(parse_spec, data) == expected
    assert collect_fault_paths(sdk.LayoutSpec, PHONE, [element]) == expected


def test_rejects_shared_children_that_expand_beyond_element_limit():
    data = build_group("")
    for _ in range(7):
        data = build_group("", *[data] * 100)
    assert collect_fault_paths(parse_spec, data) == ["$.elements"]


def test_layout_validates_and_orders_parents():
    child, card = sdk.Element("a", "text", **BOX, parent="b"), sdk.Element("b", "card", **BOX)
    assert sdk.Layout(PHONE, [child, card]).elements == (card, child)
    assert collect_fault_paths(sdk.Layout, PHONE, [child]) == ["$.elements[0].parent"]
    cycle = [child, attrs.evolve(card, parent="a")]
    assert collect_fault_paths(sdk.Layout, PHONE, cycle) == ["$.elements[0].parent"]


def test_only_spec_accepts_canvas_without_height(tmp_path):
    canvas, data = sdk.Canvas(390, None), {"canvas": {"width": 390, "height": None}}
    assert sdk.LayoutSpec.from_dict(data).to_dict() == data
    assert collect_fault_paths(sdk.Layout, canvas) == ["$.canvas.height"]
    assert collect_fault_paths(sdk.Layout.from_dict, data) == ["$.canvas.height"]
    assert collect_fault_paths(sdk.read_layouts, tmp_path, canvas=canvas) == ["$.canvas.height"]


CONTENT_FIELDS = {
    "text": "Sale",
    "font": {"family": "Arial", "size": 12, "weight": 700, "line_height": 1.2, "align": "right"},
    "image": {"source": "data:,x", "aspect": 2, "focus": BOX | {"width": 1, "height": 0.5}},
    "table": [["Plan", "Price"], ["Pro", ""]],
    "optional": True,
    "emphasis": 2,
    "arrange": "grid",
    "children": [build_group("b", build_group("c"))],
}


@pytest.mark.parametrize("name", CONTENT_FIELDS)
def test_each_content_field_is_content_and_matches_schema(name):
    element = {"label": "card", name: CONTENT_FIELDS[name]}
    assert parse_spec(element).has_content
    schema = json.loads(build_schema_files()["spec.schema.json"])
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid({"canvas": CANVAS, "elements": [build_group("a", element)]})
    invalid = build_group("a", element | {name: -1})
    assert not validator.is_valid({"canvas": CANVAS, "elements": [invalid]})


def test_theme_and_open_canvas_are_content_but_boxes_are_not():
    assert parse_spec(theme={}).has_content
    assert sdk.LayoutSpec(sdk.Canvas(390, None)).has_content
    assert not parse_spec({"label": "text", "data": 1, "draft": BOX, **BOX}).has_content


@given(st.randoms())
def test_parents_are_exempt_exactly_as_inside_constraints(rng):
    parents = draw_parent_indices(rng)
    ids = [f"e{index}" for index in range(len(parents))]
    edges = [sdk.Inside(ids[i], ids[p]) for i, p in enumerate(parents) if p is not None]
    for constraints in ([], [sdk.Inside(ids[0], ids[-1])]):
        mask = compute_exempt_mask(ids, constraints, parents)
        expected = compute_exempt_mask(ids, [*constraints, *edges])
        assert np.array_equal(np.triu(mask, 1), np.triu(expected, 1))


def test_background_is_exempt_from_every_element():
    mask = compute_exempt_mask("abc", [], background_indices=[1])
    assert np.argwhere(np.triu(mask, 1)).tolist() == [[0, 1], [1, 2]]


def test_relation_graph_has_one_inside_edge_for_each_parent():
    constraints = [{"type": "inside", "a": "b", "b": "a"}]
    spec = parse_spec(build_group("a", build_group("b", build_group("c"))), constraints=constraints)
    layout = sdk.Layout(
        PHONE, [sdk.Element(e.id, "x", **BOX, parent=e.parent) for e in spec.elements]
    )
    for graph in (sdk.RelationGraph.from_spec(spec), sdk.RelationGraph.from_layout(layout)):
        assert sorted(graph.edges(data="type")) == [("b", "a", "inside"), ("c", "b", "inside")]
