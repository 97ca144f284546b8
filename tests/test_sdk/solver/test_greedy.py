import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import build_text_layout, get_boxes_by_id
from sdk.domain.geometry import stack_corners
from sdk.metrics.boxes import split_edges
from sdk.metrics.overlap import compute_intersection_lengths
from sdk.solver.aesthetics import AestheticTerms
from sdk.solver.collisions import find_overlaps
from sdk.solver.edges import to_edges
from sdk.solver.greedy import optimize_greedily
from sdk.solver.points import from_layout, to_boxes


def optimize_layout(layout, *constraints, may_nest=False):
    """The greedy result for `layout` as a proposal, or None if it needs the LP."""
    elements = [sdk.ElementSpec(e.id, e.label) for e in layout]
    problem = sdk.Problem(sdk.LayoutSpec(layout.canvas, elements, constraints))
    table, labels = problem.table, [e.label for e in layout]
    nesting = np.full((len(labels),) * 2, may_nest)
    terms = AestheticTerms(from_layout(layout), table.canvas_size, labels, nesting, ())
    point = optimize_greedily(table, terms)
    return None if point is None else problem.layout(to_boxes(point))


def draw_list_layout(rng):
    """Rows of boxes with a few steps of noise, so that neighbors may overlap."""
    cells = itertools.product(range(rng.randint(1, 3)), range(rng.randint(1, 5)))
    boxes = [(20 + 300 * column, 20 + 100 * row, 300, 100) for column, row in cells]
    return build_text_layout(
        **{f"e{k}": [v + rng.randint(-8, 8) for v in box] for k, box in enumerate(boxes)}
    )


@pytest.mark.parametrize(
    ("proposal", "expected_changes"),
    [
        pytest.param(
            {"a": (103, 0, 200, 50), "b": (100, 100, 300, 70), "c": (100, 300, 400, 90)},
            {"a": (100, 0, 200, 50)},
            id="outlier-moves-and-keeps-its-size",
        ),
        pytest.param({"a": (3, 100, 993, 50)}, {"a": (0, 100, 1000, 50)}, id="borders"),
        pytest.param({"a": (304, 100, 400, 50)}, {"a": (300, 100, 400, 50)}, id="center"),
        pytest.param(
            {"a": (0, 100, 300, 100), "b": (0, 222, 300, 104), "c": (0, 340, 300, 100)}
            | {"d": (0, 460, 300, 100)},
            {"b": (0, 220, 300, 100)},
            id="sizes-and-pitches",
        ),
        pytest.param(
            {"a": (0, 0, 300, 100), "b": (100, 90, 400, 200)},
            {"b": (100, 100, 400, 200)},
            id="separation-moves-a-free-box",
        ),
        pytest.param(
            {"a": (0, 0, 600, 1000), "b": (580, 0, 420, 500)},
            {"b": (600, 0, 400, 500)},
            id="box-at-a-border-shrinks",
        ),
    ],
)
def test_expected_result(proposal, expected_changes):
    result = optimize_layout(build_text_layout(**proposal))
    assert get_boxes_by_id(result) == proposal | expected_changes


def test_protruding_box_is_nested_only_if_allowed():
    layout = build_text_layout(bar=(0, 0, 1000, 200), icon=(50, 130, 80, 80))
    assert sdk.validate(optimize_layout(layout, may_nest=True), [sdk.Inside("icon", "bar")]).ok
    assert sdk.validate(optimize_layout(layout), [sdk.NoOverlap()]).ok


def test_declines_if_alignment_violates_a_constraint():
    layout = build_text_layout(a=(3, 100, 300, 50))
    assert optimize_layout(layout)["a"].x == 0
    assert optimize_layout(layout, sdk.Margin(3)) is None


def test_declines_if_boxes_do_not_fit():
    assert optimize_layout(build_text_layout(a=(0, 0, 1000, 900), b=(0, 100, 1000, 900))) is None


def test_fractional_canvas_gives_integer_boxes():
    layout = build_text_layout(sdk.Canvas(595.3, 841.9), a=(2, 700, 591, 140))
    assert get_boxes_by_id(optimize_layout(layout)) == {"a": (0, 701, 595, 140)}


def test_noisy_lists_are_separated_without_distortion():
    layouts = [draw_list_layout(random.Random(seed)) for seed in range(100)]
    solved = [(layout, result) for layout in layouts if (result := optimize_layout(layout))]
    assert len(solved) >= 80
    for layout, result in solved:
        assert sdk.validate(result, [sdk.NoOverlap()]).ok
        for before, after in zip(layout, result, strict=True):
            ratios = after.width / before.width, after.height / before.height
            assert all(3 / 4 <= ratio <= 4 / 3 for ratio in ratios)


@given(st.randoms(), st.sampled_from([-10, 0, 5]))
def test_sweep_agrees_with_the_overlap_metric(rng, min_length):
    layout = draw_list_layout(rng)
    columns = split_edges(stack_corners(layout))
    overlapping = np.minimum(*compute_intersection_lengths(columns, columns)) > min_length
    by_axis = to_edges(from_layout(layout), np.array([1000.0, 1000.0]))
    expected = [(a, b) for a, b in np.argwhere(np.triu(overlapping, 1)).tolist()]
    assert find_overlaps(by_axis, min_length) == expected
