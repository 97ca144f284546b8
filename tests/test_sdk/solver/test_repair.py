import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import properties
import sdk
from helpers import (
    SQUARE,
    build_text_layout,
    collect_fault_paths,
    compute_displacement,
    get_boxes_by_id,
)

STACK = build_text_layout(a=(100, 100, 300, 100), b=(100, 190, 300, 100), c=(600.125, 0.1, 0.2, 0))


def test_valid_layout_is_unchanged():
    assert sdk.repair(STACK, [sdk.NoOverlap(priority="preferred")]) == STACK


@pytest.mark.parametrize(
    ("locked", "moved"), [("a", {"b": (100, 200, 300, 100)}), ("b", {"a": (100, 90, 300, 100)})]
)
def test_locked_boxes_are_fixed_and_others_move_minimally(locked, moved):
    assert (
        get_boxes_by_id(sdk.repair(STACK, [sdk.NoOverlap()], locked={locked}))
        == get_boxes_by_id(STACK) | moved
    )


def test_prefers_long_move_to_resize():
    layout = build_text_layout(
        header=(0, 0, 1000, 100), body=(0, 195, 1000, 500), a=(0, 100, 200, 100)
    )
    repaired = sdk.repair(layout, [sdk.NoOverlap()], locked=["header", "body"])
    assert get_boxes_by_id(repaired)["a"] == (0, 695, 200, 100)
    narrow = sdk.Size(max_width=150, elements=["a"])
    repaired = sdk.repair(layout, [sdk.NoOverlap(), narrow], locked=["header", "body"])
    assert get_boxes_by_id(repaired)["a"][1:] == (695, 150, 100)


def test_resizes_only_boxes_that_violate_size():
    constraints = [sdk.NoOverlap(), sdk.Size(max_width=250, elements=["a"])]
    repaired = sdk.repair(STACK, constraints)
    assert [(e.width, e.height) for e in repaired] == [(250, 100), (300, 100), (0.2, 0)]


def test_preserves_non_geometric_fields():
    element = sdk.Element("a", "any label", -5, 0, 9, 9, text="hi", data={"k": 1})
    repaired = sdk.repair(sdk.Layout(SQUARE, [element], "name"))
    assert repaired == sdk.Layout(SQUARE, [attrs.evolve(element, x=0)], "name")


def test_applies_spec_pins():
    spec = sdk.LayoutSpec(SQUARE, [sdk.ElementSpec("a", "text", y=1 / 3, width=50)])
    assert get_boxes_by_id(sdk.repair(build_text_layout(a=(9, 9, 9, 9)), spec)) == {
        "a": (9, 1 / 3, 50, 9)
    }
    assert (
        collect_fault_paths(sdk.repair, build_text_layout(z=(9, 9, 9, 9)), spec) == ["$.layout"] * 2
    )


def test_locked_elements_appear_in_conflict():
    with pytest.raises(sdk.InfeasibleError) as caught:
        sdk.repair(STACK, [sdk.NoOverlap()], locked=[*"abc"])
    assert [item.type for item in caught.value.conflict] == ["pin", "pin", "no_overlap"]


def test_accepts_element_limit_and_rejects_more():
    cells = {f"e{k}": (k % 20 * 50, k // 20 * 100, 40, 90) for k in range(200)}
    layout = build_text_layout(**cells | {"e45": (280, 200, 40, 90)})
    repaired = sdk.repair(layout, [sdk.NoOverlap(10)], time_limit=60)
    assert compute_displacement(layout, repaired) == 30
    assert collect_fault_paths(sdk.repair, build_text_layout(**cells, z=(0, 0, 1, 1))) == [
        "$.elements"
    ]


def test_rejects_invalid_arguments():
    assert collect_fault_paths(sdk.repair, STACK, locked=["a", "z"]) == ["$.locked[1]"]
    assert collect_fault_paths(sdk.repair, STACK, locked="a") == ["$.locked"]
    assert collect_fault_paths(sdk.repair, STACK, time_limit=0) == ["$.time_limit"]


@given(st.randoms())
def test_repairs_random_layouts(rng):
    properties.check_repair(rng)


def test_annotations_are_clipped_past_the_element_limit(tmp_path):
    (tmp_path / "dense.txt").write_text("0 1 .5 .2 .2\n" * 300)
    (layout,) = sdk.read_layouts(tmp_path / "dense.txt", canvas=sdk.Canvas(100, 100))
    assert [*get_boxes_by_id(sdk.repair(layout)).values()] == [
        pytest.approx((90, 40, 10, 20))
    ] * 300
