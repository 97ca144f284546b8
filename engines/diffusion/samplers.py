"""Samplers, which are pure functions of a denoiser, an initial `x`, the sigmas and the noise.

`x` is the data plus noise of std `sigma`, as in Karras et al. (2022). A DDPM's state is `x` times
the square root of its alpha bar, so the samplers are equivalent. Only `sample_ancestral` reads
`noise`, which holds one standard normal tensor for each step.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from torch import Tensor

DenoiseFn = Callable[[Tensor, float], Tensor]  # `x` and its sigma -> the denoised estimate


def sample_ancestral(model: DenoiseFn, x: Tensor, sigmas: Sequence[float], noise: Tensor) -> Tensor:
    """Algorithm 2 of LayoutDM, with the posterior's variance (Ho et al. 2020)."""
    for (sigma, sigma_next), step_noise in zip(pairwise(sigmas), noise, strict=True):
        ratio = (sigma_next / sigma) ** 2
        x = model(x, sigma).lerp(x, ratio).add(step_noise, alpha=sigma_next * (1 - ratio) ** 0.5)
    return model(x, sigmas[-1])


def sample_ddim(model: DenoiseFn, x: Tensor, sigmas: Sequence[float], noise: Tensor) -> Tensor:
    """DDIM (Song et al. 2021)."""
    for sigma, sigma_next in pairwise(sigmas):
        x = model(x, sigma).lerp(x, sigma_next / sigma)
    return model(x, sigmas[-1])


def sample_dpmpp_2m(model: DenoiseFn, x: Tensor, sigmas: Sequence[float], noise: Tensor) -> Tensor:
    """DPM-Solver++(2M) (Lu et al. 2022): DDIM, extrapolating from the last two estimates."""
    old_denoised, h_last = None, 1.0
    for sigma, sigma_next in pairwise(sigmas):
        denoised, h = model(x, sigma), math.log(sigma / sigma_next)  # h is the step in log sigma
        weight = 1 + h / h_last / 2
        extrapolated = denoised if old_denoised is None else old_denoised.lerp(denoised, weight)
        x, old_denoised, h_last = extrapolated.lerp(x, sigma_next / sigma), denoised, h
    return model(x, sigmas[-1])
