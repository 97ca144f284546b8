import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import RANDOM_ENGINE_CONFIG, SQUARE, build_text_layout, build_text_specs
from random_specs import draw_layout


def test_from_spec_builds_labeled_nodes_and_typed_edges():
    constraints = [sdk.Margin(1), sdk.Above("a", "b"), sdk.Distribute([*"bca"], "vertical")]
    graph = sdk.RelationGraph.from_spec(
        sdk.LayoutSpec(SQUARE, build_text_specs("abcd"), constraints)
    )
    assert isinstance(graph, nx.MultiDiGraph)
    assert dict(graph.nodes(data="label")) == dict.fromkeys("abcd", "text")
    assert list(graph.edges(data="type")) == [(*pair, "above") for pair in ("ab", "bc", "ca")]
    assert graph.has_order_cycle()
    assert graph.constraints() == constraints[1:]


def test_from_layout_omits_implied_relations():
    layout = build_text_layout(
        bar=(0, 0, 1000, 100),
        icon=(0, 0, 100, 100),
        title=(120, 20, 300, 60),
        a=(0, 200, 1000, 100),
        b=(0, 400, 1000, 300),
    )
    relations = sdk.RelationGraph.from_layout(layout).constraints()
    assert [(c.a, c.type, c.b) for c in relations if c.required] == [
        *(("title", "inside", "bar"), ("icon", "inside", "bar"))
    ]
    assert {(c.a, c.type, c.b) for c in relations if not c.required} == {
        *(("bar", "above", "a"), ("a", "above", "b"), ("icon", "left_of", "title")),
        *(("bar", "same_area", "a"), ("a", "smaller", "b"), ("icon", "smaller", "title")),
    }


@given(st.randoms())
def test_inferred_relations_hold_on_source_and_other_canvas(rng):
    layout = draw_layout(rng)
    relations = sdk.RelationGraph.from_layout(layout).constraints()
    assert sdk.validate(layout, relations).violations == ()
    spec = sdk.LayoutSpec(sdk.Canvas(820, 1180), build_text_specs(layout.by_id), relations)
    assert (
        sdk.validate(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0), spec).violations == ()
    )


@pytest.mark.parametrize(
    ("constraints", "has_cycle"),
    [
        ([sdk.Above("a", "b"), sdk.Below("a", "b")], True),
        ([sdk.Above("a", "b"), sdk.Below("b", "a")], False),
        ([sdk.LeftOf("a", "b"), sdk.LeftOf("b", "c"), sdk.RightOf("a", "c")], True),
        ([sdk.Above("a", "b"), sdk.LeftOf("b", "a")], False),
        ([sdk.Distribute(axis="vertical", elements=[*"abc"]), sdk.Above("c", "a")], True),
        ([sdk.Above("a", "b"), sdk.Above("b", "a", priority="preferred")], False),
    ],
)
def test_order_cycle_needs_required_relations_on_one_axis(constraints, has_cycle):
    spec = sdk.LayoutSpec(SQUARE, build_text_specs("abc"), constraints)
    assert sdk.RelationGraph.from_spec(spec).has_order_cycle() == has_cycle
