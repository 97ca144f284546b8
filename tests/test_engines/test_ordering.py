import numpy as np
import pytest

import sdk
from helpers import SQUARE, build_text_specs
from layout_sdk_engines.ordering import assign_in_reading_order


def reorder_boxes(edges, group_ids, constraints):
    table = sdk.Problem(sdk.LayoutSpec(SQUARE, build_text_specs("abc"), constraints)).table
    return assign_in_reading_order(np.array([edges], float), np.array([group_ids]), {0: table})[0]


def test_each_group_of_each_problem_is_sorted_by_row_and_then_from_the_left():
    left, right, below, padding = (0, 40, 12, 52), (50, 90, 10, 50), (0, 40, 60, 99), (0, 0, 0, 0)
    boxes = np.array([[below, right, below, left], [right, below, left, padding]], float)
    edges = assign_in_reading_order(boxes, np.array([[3, 3, 1, 3], [0, 0, 0, -1]]), {})
    expected = [[left, right, below, below], [left, right, below, padding]]
    np.testing.assert_array_equal(edges, expected)


@pytest.mark.parametrize(
    ("initial", "expected"),
    [
        pytest.param(
            [(0, 100, 120, 170), (0, 100, 0, 100), (0, 100, 105, 115)],
            [(0, 100, 0, 50), (0, 100, 70, 170), (0, 100, 55, 65)],
            id="a column, whose caption moves with its gap",
        ),
        pytest.param(
            [(70, 170, 5, 55), (0, 60, 0, 60), (0, 170, 80, 90)],
            [(0, 100, 5, 55), (110, 170, 0, 60), (0, 170, 80, 90)],
            id="a centered row",
        ),
    ],
)
def test_reordering_preserves_sizes_of_different_ratios(initial, expected):
    constraints = [sdk.AspectRatio(2, elements=["a"]), sdk.AspectRatio(1, elements=["b"])]
    np.testing.assert_array_equal(reorder_boxes(initial, [0, 0, 1], constraints), expected)


def test_reordering_scales_boxes_that_change_rows():
    ratios = {"a": 2, "b": 1, "c": 1}
    constraints = [sdk.AspectRatio(ratio, elements=[id_]) for id_, ratio in ratios.items()]
    initial = [(0, 100, 70, 120), (0, 60, 0, 60), (70, 130, 0, 60)]
    edges = reorder_boxes(initial, [0, 0, 0], constraints)
    np.testing.assert_array_equal(edges, [(0, 75, 0, 38), (85, 130, 0, 45), (0, 50, 70, 120)])
