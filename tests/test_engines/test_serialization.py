import attrs
import numpy as np
import pytest

import sdk
from helpers import SQUARE, build_text_specs
from layout_sdk_engines.batching import ProblemBatch
from layout_sdk_engines.serialization import group_interchangeable, serialize_problems

MODEL = sdk.ModelInfo(("text",))


@pytest.mark.parametrize(
    "constraint",
    [sdk.Size(min_width=9), sdk.Margin(9), sdk.Zone("top"), sdk.Grid(4), sdk.Align("left", True)],
)
def test_equal_per_element_constraints_keep_elements_interchangeable(constraint):
    constraints = [attrs.evolve(constraint, elements=[id_], name=id_) for id_ in "abd"]
    constraints += [sdk.Size(max_width=500, elements=["d"])]
    problem = sdk.Problem(sdk.LayoutSpec(SQUARE, build_text_specs("abcd"), constraints))
    batch = ProblemBatch.from_problems([problem], MODEL)
    assert group_interchangeable(batch).tolist() == [[0, 0, 1, 2]]


def serialize_constraints(constraints, texts=None):
    elements = [sdk.ElementSpec(id_, "text", text=(texts or {}).get(id_)) for id_ in "abcd"]
    problem = sdk.Problem(sdk.LayoutSpec(sdk.Canvas(400, 800), elements, constraints))
    return serialize_problems(ProblemBatch.from_problems([problem], MODEL), MODEL).select_rows(0)


def test_reading_order_relates_each_element_to_all_later_ones():
    features = serialize_constraints([sdk.ReadingOrder(["d", "a", "c"])])
    assert np.argwhere(features.order).tolist() == [[0, 2], [3, 0], [3, 2]]


def test_size_hints_are_the_tightest_bounds_as_fractions_of_the_canvas():
    constraints = [
        sdk.Size(min_width=100, max_height=9000),
        sdk.Size(min_width=40, min_height=80, max_width=200, max_height=400, elements=["a"]),
        sdk.AspectRatio(1, elements=["a"]),
    ]
    expected = [[0.25, 0.1, 0.5, 0.5, 2, np.nan], [0.25, np.nan, np.nan, 1, np.nan, np.nan]]
    np.testing.assert_allclose(serialize_constraints(constraints).size_hints[:2], expected)


def test_only_nested_or_ordered_elements_have_a_text_length():
    constraints = [sdk.Inside("a", "b"), sdk.ReadingOrder(["b", "c"])]
    features = serialize_constraints(constraints, {"a": "one", "c": "three", "d": "free"})
    np.testing.assert_equal(features.size_hints[:, -1], [3, np.nan, 5, np.nan])
