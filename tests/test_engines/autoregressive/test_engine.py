import numpy as np
import pytest

import sdk
from helpers import PHONE, build_numbered_specs, get_boxes_by_id
from layout_sdk_engines.autoregressive.engine import load


@pytest.mark.parametrize(
    "constraints",
    [
        [sdk.Size(min_width=10**6)],
        [sdk.Margin(150), sdk.Size(min_width=380, min_height=800)],
        [sdk.NoOverlap(10**5)],
        [sdk.Above("e0", "e1", gap=5000), sdk.LeftOf("e1", "e2", gap=5000)],
        [sdk.Align("center_x", canvas=True), sdk.Margin((0, 0, 0, 300)), sdk.Grid(700)],
    ],
)
@pytest.mark.parametrize("uses_graphs", [True, False])
def test_infeasible_constraints_give_boxes_on_the_canvas(constraints, uses_graphs, request):
    if not uses_graphs:
        request.getfixturevalue("in_torch")
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(4), constraints)
    for layout in sdk.propose([spec] * 3, seed=0):
        assert all(0 <= e.left <= e.right <= 390 and 0 <= e.top <= e.bottom <= 844 for e in layout)


def test_pins_are_exact_without_serialization_or_pruning(config_factory):
    pinned = sdk.ElementSpec("a", "image", y=123.456, width=100 / 3)
    config = config_factory(
        single_beam=True, serialization=False, constraint_pruning=False, probability_pruning=False
    )
    (layout,) = sdk.propose([sdk.LayoutSpec(PHONE, [pinned])], config=config)
    assert (layout["a"].y, layout["a"].width) == (123.456, 100 / 3)
    assert sdk.validate(layout).ok


def test_interchangeable_elements_follow_list_order():
    elements = [sdk.ElementSpec(id_, "input") for id_ in "abcd"]
    spec = sdk.LayoutSpec(PHONE, elements, [sdk.Size(min_width=300)])
    for layout in sdk.propose([spec] * 10, seed=0):
        assert [e.y for e in layout] == sorted(e.y for e in layout)


def test_batching_does_not_change_a_layout(config_factory):
    specs = [
        sdk.LayoutSpec(PHONE, build_numbered_specs(element_count), constraints)
        for element_count, constraints in [
            *[(2, []), (9, [sdk.NoOverlap(4)]), (4, [sdk.Smaller("e0", "e1")])] * 2,
            (4, [sdk.SameSize(), sdk.Distribute(axis="vertical", elements=["e0", "e1", "e2"])]),
            (4, [sdk.AspectRatio(ratio=2, elements=["e1"])]),
            *[(26, [sdk.Margin(2)]), (38, [sdk.Margin(8)])],
        ]
    ]
    batched = load(config_factory()).propose([*map(sdk.Problem, specs)], range(10))
    unbatched = [sdk.propose([spec], seed=[seed])[0] for seed, spec in enumerate(specs)]
    for pair in zip(batched, unbatched, strict=True):
        np.testing.assert_allclose(*([*get_boxes_by_id(x).values()] for x in pair), atol=1)
