import pytest
import torch

from layout_sdk_engines.training.muon import orthogonalize_matrices


@pytest.mark.parametrize("shape", [(2, 8, 24), (2, 24, 8)])
def test_orthogonalization_moves_singular_values_close_to_one(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 100
    singular_values = torch.linalg.svdvals(orthogonalize_matrices(matrices))
    assert 0.6 < singular_values.min() <= singular_values.max() < 1.3
