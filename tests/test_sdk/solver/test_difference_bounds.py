import numpy as np
import pytest
import torch

from sdk.lowering.primitives import CENTER, END, START, get_measure, require_max, require_order
from sdk.lowering.table import LinearRows
from sdk.solver.difference_bounds import DifferenceBoundMatrix, close_paths, select_edge_differences


def build_random_matrix(rng, *shape):
    matrix = DifferenceBoundMatrix.from_shape(*shape)
    matrix.add_bounds(
        tuple(rng.integers(0, size, 20) for size in (*shape, shape[-1])), rng.integers(1, 50, 20)
    )
    return matrix


def test_closure_sums_the_tightest_bounds_along_a_path():
    matrix = DifferenceBoundMatrix.from_shape(3)
    matrix.add_bounds(([0, 0, 1], [1, 1, 2]), [2, 5, -3])
    matrix.close()
    assert matrix.bounds.tolist() == [[0, 2, -1], [np.inf, 0, -3], [np.inf, np.inf, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_tighten_equals_full_closure_and_leaves_its_input_unchanged(seed):
    matrix = build_random_matrix(np.random.default_rng(seed), 8)
    matrix.close()
    original = matrix.bounds.copy()
    tightened = matrix.tighten(1, 2, 0)
    np.testing.assert_array_equal(matrix.bounds, original)
    matrix.add_bounds((1, 2), 0)
    matrix.close()
    np.testing.assert_array_equal(tightened.bounds, matrix.bounds)


def test_batched_tensor_closure_equals_closure_of_each_array():
    bounds = build_random_matrix(np.random.default_rng(0), 2, 6).bounds
    tensor = torch.tensor(bounds)
    close_paths(tensor, minimum=torch.minimum)
    for array in bounds:
        close_paths(array)
    np.testing.assert_array_equal(tensor.numpy(), bounds)


def test_selects_only_differences_of_edges_on_one_axis():
    bottom = get_measure(2, 1, END)
    others = get_measure(0, 1, START), get_measure(0, 1, CENTER), get_measure(0, 0, START)
    rows = [*(require_order(bottom, other) for other in others), require_max(bottom, 9)]
    actual = [array.tolist() for array in select_edge_differences(LinearRows.from_rows(rows))]
    assert actual == [[True, False, False, False], [1], [[2], [0]], [[END], [START]]]
