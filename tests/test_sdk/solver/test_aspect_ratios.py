"""Exact aspect ratios, and the order of elements that have them."""

import random

import numpy as np
import pytest

import sdk
from helpers import (
    PHONE,
    RANDOM_ENGINE_CONFIG,
    FixedLayoutEngine,
    build_text_layout,
    build_text_specs,
    get_boxes_by_id,
)


def generate_from_proposal(proposal, *constraints, **pins):
    elements = [sdk.ElementSpec(e.id, e.label, **pins.get(e.id, {})) for e in proposal]
    spec = sdk.LayoutSpec(proposal.canvas, elements, constraints)
    return get_boxes_by_id(
        sdk.generate(spec, config=sdk.Config(engine=FixedLayoutEngine(proposal)))
    )


@pytest.mark.parametrize("canvas", [PHONE, sdk.Canvas(1, 1), sdk.Canvas(13.333, 7.5)])
@pytest.mark.parametrize(
    ("ratio", "pinned", "size"),
    [
        *((2, "width", (100, 50)), (2, "height", (100, 50)), (0.5, "width", (40, 80))),
        *((16 / 9, "width", (96, 54)), (8, "height", (96, 12)), (1, "height", (45, 45))),
        *((1.618, "width", (100, 62)), (10.3, "height", (113, 11))),  # the nearest integer step
    ],
)
def test_pinned_side_gives_the_exact_other_side(config, canvas, ratio, pinned, size):
    expected = dict(zip(("width", "height"), np.multiply(size, canvas.step).tolist(), strict=True))
    elements = [sdk.ElementSpec(id_, "image", **{pinned: expected[pinned]}) for id_ in "ab"]
    constraints = [sdk.AspectRatio(ratio, labels=["image"]), sdk.NoOverlap()]
    spec = sdk.LayoutSpec(canvas, [*elements, *build_text_specs("c")], constraints)
    for layout in sdk.generate_many([spec] * 2, config=config, seed=0):
        for element in layout.elements[:2]:
            assert {"width": element.width, "height": element.height} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_ratio_of_one_gives_equal_sides(seed):
    rng = random.Random(seed)
    coupling = [sdk.SameSize(), sdk.Distribute([*"abcd"], "horizontal", 8), sdk.Grid(2)][seed % 3]
    constraints = [sdk.AspectRatio(1), sdk.NoOverlap(rng.randint(0, 9)), coupling]
    layout = sdk.generate(
        sdk.LayoutSpec(PHONE, build_text_specs("abcd"), constraints),
        config=RANDOM_ENGINE_CONFIG,
        seed=seed,
    )
    assert [element.width for element in layout] == [element.height for element in layout]


@pytest.mark.parametrize(
    ("initial", "bound", "expected"),
    [
        ((400, 200), {"max_width": 100}, (100, 50)),
        ((102, 51), {"max_width": 100}, (100, 50)),
        ((400, 200), {"max_height": 50}, (100, 50)),
        ((20, 10), {"min_width": 100}, (100, 50)),
        ((20, 10), {"min_height": 50}, (100, 50)),
        ((100, 60), {"min_width": 1}, (100, 50)),
        ((100.5, 60.1), {"min_width": 1}, (100.5, 50.25)),
    ],
)
def test_repair_resizes_to_the_exact_ratio(initial, bound, expected):
    constraints = [sdk.AspectRatio(2), sdk.Size(**bound)]
    assert get_boxes_by_id(sdk.repair(build_text_layout(a=(9, 9, *initial)), constraints))["a"][
        2:
    ] == pytest.approx(expected)


def test_repair_keeps_a_size_that_is_within_the_tolerance():
    layout = build_text_layout(a=(-5, 0, 100, 49), b=(300, 300, 100, 60))
    repaired = get_boxes_by_id(sdk.repair(layout, [sdk.AspectRatio(2)]))
    assert (repaired["a"], repaired["b"][2:]) == ((0, 0, 100, 49), (100, 50))


def test_required_size_overrides_exact_ratio():
    constraints = [sdk.AspectRatio(2), sdk.Size(max_height=49)]
    assert generate_from_proposal(
        build_text_layout(a=(9, 9, 100, 80)), *constraints, a={"width": 100}
    )["a"][2:] == (100, 49)


def test_full_width_box_keeps_an_odd_width():
    result = generate_from_proposal(
        build_text_layout(sdk.Canvas(375, 812), a=(0, 0, 375, 150)), sdk.AspectRatio(2)
    )
    assert result["a"][::2] == (0, 375)
    assert result["a"][3] in (187, 188)


def test_snapping_preserves_neighbor_alignment_and_separation():
    proposal = build_text_layout(a=(100, 100, 100, 49), b=(300, 100, 80, 49), c=(100, 149, 280, 30))
    constraint = sdk.AspectRatio(2, elements=["a"])
    layout = build_text_layout(
        **generate_from_proposal(proposal, constraint, a={"width": 100, "y": 100})
    )
    assert (layout["a"].bottom, layout["b"].bottom, layout["c"].top) == (150, 150, 150)


def test_blocked_box_stays_inexact_while_others_snap():
    proposal = build_text_layout(
        a=(100, 100, 100, 49), b=(100, 149, 300, 300), c=(600, 600, 100, 51)
    )
    pins = {"a": {"x": 100, "y": 100, "width": 100}, "b": {"x": 100, "y": 149, "width": 300}}
    constraint = sdk.AspectRatio(2, exclude=["b"])
    result = generate_from_proposal(proposal, constraint, c={"width": 100}, **pins)
    assert (result["a"][3], result["c"][3]) == (49, 50)


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
@pytest.mark.parametrize("ratios", [(1.5,) * 4, (1.5, 0.75, 2, 1), (None, 1, None, None)])
def test_row_keeps_the_listed_order(engine, ratios):
    elements = [sdk.ElementSpec(id_, "image") for id_ in "abcd"]
    constraints = [sdk.Align("top"), sdk.NoOverlap(8), sdk.Margin(16)]
    constraints += [
        sdk.AspectRatio(r, elements=[i]) for i, r in zip("abcd", ratios, strict=True) if r
    ]
    spec = sdk.LayoutSpec(sdk.Canvas(960, 540), elements, constraints)
    config = sdk.Config(engine=engine, model="slides", time_limit=60)
    for layout in sdk.generate_many([spec] * 6, config=config, seed=0):
        assert [element.id for element in sorted(layout, key=lambda e: e.x)] == [*"abcd"]
