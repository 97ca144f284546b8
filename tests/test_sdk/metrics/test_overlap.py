import numpy as np
import pytest
import torch

from sdk.metrics import overlap
from sdk.metrics.boxes import split_edges

# A box, then one nested in it, one colliding with it, one disjoint and one with no area.
CORNERS = np.array([[0, 0, 4, 4], [1, 1, 2, 2], [3, 2, 6, 5], [7, 7, 9, 8], [1, 1, 1, 3]]) / 10


@pytest.mark.parametrize(
    "compute",
    [
        overlap.compute_areas,
        overlap.compute_coverage,
        overlap.find_visible_collisions,
        lambda edges: overlap.compute_intersection_lengths(edges, edges)[0],
        lambda edges: overlap.compute_intersection_lengths(edges, edges)[1],
        lambda edges: overlap.compute_intersection_areas(edges, edges),
        lambda edges: overlap.compute_ious(edges, [edge[..., :3, :] for edge in edges]),
        lambda edges: overlap.find_collisions(edges[0] < edges[1].mT, edges[2] > edges[3].mT),
    ],
)
def test_numpy_and_torch_give_equal_values(compute):
    edges = split_edges(np.stack([CORNERS, CORNERS[::-1]]))
    expected, actual = compute(edges), compute([torch.from_numpy(edge) for edge in edges])
    assert expected.any()
    np.testing.assert_array_equal(actual.numpy(), expected, strict=True)
