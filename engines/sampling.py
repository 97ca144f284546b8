"""Sampling from pregenerated noise, which involves no global random state."""

import numpy as np
from torch import Tensor

from sdk.domain.geometry import Array


def sample_categorical(weights: Tensor, noise: Tensor) -> Tensor:
    """[B, C] weights, not all 0, and [B, 1] uniform noise -> [B, 1] indices of positive weight."""
    cdf = weights.cumsum(-1)
    return cdf.minimum(cdf[:, -1:] * noise).argmax(-1, keepdim=True)  # the first of equal maxima


def sample_uniform(rng: np.random.Generator, *shape: int) -> Array:
    """Noise in (0, 1], because `sample_categorical` does not accept 0."""
    return 1 - rng.random(shape, np.float32)
