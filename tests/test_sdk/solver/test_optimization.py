import itertools
import random

import pytest

import sdk
from helpers import (
    RANDOM_ENGINE_CONFIG,
    SQUARE,
    FixedLayoutEngine,
    build_text_layout,
    build_text_specs,
    get_boxes_by_id,
)
from random_specs import draw_layout, draw_spec
from sdk.solver.backends.cpsat import LatticeModel

NO_NESTING = sdk.ModelInfo(("text",), nesting={})


def optimize_proposal(proposal, *constraints, model=None):
    elements = [sdk.ElementSpec(e.id, e.label) for e in proposal.elements]
    spec = sdk.LayoutSpec(proposal.canvas, elements, constraints)
    return get_boxes_by_id(
        sdk.generate(spec, config=sdk.Config(engine=FixedLayoutEngine(proposal, model)))
    )


def test_feasible_proposal_is_unchanged():
    proposal = build_text_layout(a=(100, 100, 300, 50), b=(100, 200, 200, 70))
    assert optimize_proposal(proposal, sdk.Above("a", "b")) == get_boxes_by_id(proposal)


def test_only_violating_boxes_move():
    proposal = build_text_layout(a=(20, 100, 300, 50), b=(500, 500, 200, 70))
    assert optimize_proposal(proposal, sdk.Margin(50)) == {
        "a": (50, 100, 300, 50),
        "b": (500, 500, 200, 70),
    }


def test_nearly_aligned_edges_snap():
    result = optimize_proposal(
        build_text_layout(a=(100, 100, 300, 50), b=(103, 200, 200, 70), c=(100, 300, 250, 90))
    )
    assert {x for x, *_ in result.values()} == {100}


def test_aligned_and_touching_boxes_move_together():
    proposal = build_text_layout(a=(100, 100, 300, 50), b=(100, 150, 300, 70))
    a, b = optimize_proposal(proposal, sdk.Margin(130, elements=["a"])).values()
    assert (a[0], a[1]) == (130, 130)
    assert (b[0], b[1]) == (130, a[1] + a[3])


def test_collisions_are_resolved_and_nesting_is_preserved():
    proposal = build_text_layout(
        bar=(0, 100, 1000, 200),
        icon=(50, 90, 80, 80),
        a=(200, 500, 300, 100),
        b=(300, 580, 300, 90),
    )
    layout = build_text_layout(**optimize_proposal(proposal))
    constraints = [sdk.Inside("icon", "bar"), sdk.NoOverlap()]
    assert sdk.validate(layout, constraints).ok


def test_model_info_controls_nesting_and_aesthetic_terms():
    proposal = build_text_layout(a=(100, 100, 400, 300), b=(200, 120, 100, 50))
    assert sdk.validate(
        build_text_layout(**optimize_proposal(proposal, model=NO_NESTING)), [sdk.NoOverlap()]
    ).ok
    assert optimize_proposal(proposal, sdk.Inside("b", "a"), model=NO_NESTING) == get_boxes_by_id(
        proposal
    )
    colliding = build_text_layout(a=(100, 100, 400, 300), b=(102, 350, 100, 100))
    assert optimize_proposal(colliding, model=sdk.ModelInfo(tidy=False)) == get_boxes_by_id(
        colliding
    )
    assert sdk.validate(
        build_text_layout(**optimize_proposal(colliding, sdk.Overlaps("a", "b"))),
        [sdk.Overlaps("a", "b")],
    ).ok


def test_nearly_equal_sizes_and_pitches_are_equalized():
    rows = build_text_layout(
        a=(100, 100, 800, 100),
        b=(100, 222, 800, 104),
        c=(100, 340, 800, 98),
        d=(100, 460, 800, 100),
    )
    spec = sdk.LayoutSpec(SQUARE, build_text_specs("abcd"))
    layout = sdk.generate(spec, config=sdk.Config(engine=FixedLayoutEngine(rows)))
    assert [(e.y, e.height) for e in layout] == [(100, 100), (220, 100), (340, 100), (460, 100)]


def test_nearly_centered_box_snaps_to_center():
    proposal = build_text_layout(a=(304, 100, 400, 100), c=(40, 600, 100, 100))
    config = sdk.Config(engine=FixedLayoutEngine(proposal))
    layout = sdk.generate(sdk.LayoutSpec(SQUARE, build_text_specs("ac")), config=config)
    assert (layout["a"].center_x, layout["c"]) == (500, proposal["c"])


@pytest.mark.parametrize("element_count", [4, 8, 16])
def test_collision_resolution_limits_shrinking(element_count):
    initial = {f"e{k}": (20 * k, 30 * k, 600, 500) for k in range(element_count)}
    result = optimize_proposal(build_text_layout(**initial), model=NO_NESTING)
    assert min(min(width / 600, height / 500) for _, _, width, height in result.values()) >= 0.6


@pytest.mark.parametrize(("element_count", "top"), [(4, 200), (20, 150)])
def test_collision_remains_if_resolving_it_costs_too_much(element_count, top):
    row = {f"e{k}": (50 * k, 150, 40, 100) for k in range(element_count)}
    elements = [
        sdk.ElementSpec("a", "text", x=0, y=0, width=40, height=200),
        *(sdk.ElementSpec(id_, "text", x=box[0], width=40, height=100) for id_, box in row.items()),
    ]
    spec = sdk.LayoutSpec(SQUARE, elements, [sdk.Align(edge="top", elements=[*row])])
    engine = FixedLayoutEngine(build_text_layout(a=(0, 0, 40, 200), **row), NO_NESTING)
    assert sdk.generate(spec, config=sdk.Config(engine=engine))["e0"].y == top


def test_mutually_overlapping_boxes_are_separated_if_space_allows():
    initial = build_text_layout(
        **{f"e{k}": (400 + 15 * k, 400 + 20 * k, 200, 90) for k in range(6)}
    )
    assert sdk.validate(
        build_text_layout(**optimize_proposal(initial, model=NO_NESTING)), [sdk.NoOverlap()]
    ).ok


@pytest.mark.parametrize("columns", [2, 3, 4])
def test_collisions_are_resolved_despite_intermediate_area_violations(columns):
    grid = itertools.product(range(columns), range(10))
    initial = {f"e{x}-{y}": (200 * x, 95 * y, 150, 120) for x, y in grid}
    initial["free"] = 850, 300, 150, 120
    constraints = [sdk.SameArea("free", f"e{x}-5") for x in range(columns)]
    result = build_text_layout(
        **optimize_proposal(build_text_layout(**initial), *constraints, model=NO_NESTING)
    )
    assert sdk.validate(result, [sdk.NoOverlap(), *constraints]).ok


@pytest.mark.parametrize(
    "constraints",
    [
        [sdk.Size(min_width=333.4)],
        [sdk.Above("a", "b", gap=70.3)],
        [sdk.NoOverlap(70.3)],
        [sdk.Grid(8), sdk.Above("a", "b", gap=66)],
        [sdk.Grid(8, elements=["a"]), sdk.SameSize(dimension="width")],
    ],
)
def test_rounding_usually_needs_no_integer_search(constraints, monkeypatch):
    monkeypatch.delattr(LatticeModel, "solve")
    result = optimize_proposal(
        build_text_layout(a=(100, 100, 301, 50), b=(100, 200, 200, 70)), *constraints
    )
    assert all(value == int(value) for box in result.values() for value in box)


def test_result_does_not_depend_on_previous_solves():
    rngs = [random.Random(seed) for seed in range(30)]
    specs = [draw_spec(rng, draw_layout(rng)) for rng in rngs]
    forwards, backwards = (
        [sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0) for spec in order]
        for order in (specs, specs[::-1])
    )
    assert forwards == backwards[::-1]
