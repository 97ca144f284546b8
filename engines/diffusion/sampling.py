"""The sampling loop of a batch on the network's device, and the rounding of its results.

B layouts (the candidates of all problems), N elements, M = N + 1 slots with the canvas first.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from sdk import DiffusionOptions

from ..geometry import to_edges
from .guidance import CFGDenoiser
from .model import DRAFT_STD, Denoiser, DenoiserContext
from .projection import Projection
from .samplers import DenoiseFn, sample_ancestral, sample_ddim, sample_dpmpp_2m
from .schedules import get_sigmas_ddpm, get_sigmas_karras


class _Sampler(NamedTuple):
    sample: Callable[[DenoiseFn, Tensor, Sequence[float], Tensor], Tensor]
    get_sigmas: Callable[[int], list[float]]
    default_steps: int
    is_stochastic: bool


_SAMPLERS = {
    "dpm_solver": _Sampler(sample_dpmpp_2m, get_sigmas_karras, 10, False),
    "ddim": _Sampler(sample_ddim, get_sigmas_karras, 10, False),
    "ancestral": _Sampler(sample_ancestral, get_sigmas_ddpm, 1000, True),
}


def count_noise_samples(options: DiffusionOptions) -> int:
    sampler = _SAMPLERS[options.sampler]
    return (options.steps or sampler.default_steps) if sampler.is_stochastic else 1


def sample_boxes(
    network: Denoiser,
    context: DenoiserContext,
    noise: Tensor,  # [samples, B, M, 4]; the first initializes `x`, and the others go to the steps
    projection: Projection | None,
    options: DiffusionOptions,
) -> Tensor:
    """[B, M, 4] x, y, width and height, as fractions of the canvas."""
    model, sampler = CFGDenoiser(network, context, options.guidance), _SAMPLERS[options.sampler]

    def denoise_and_project(x: Tensor, sigma: float) -> Tensor:
        denoised = model(x, sigma)
        if projection is None:
            return denoised
        projected = projection.project_coarse(denoised)
        model.shift_estimate(projected - denoised)
        return projected

    # A draft nearly determines its box, so noise there would only degrade the estimate.
    noise = noise * (model.conditional.variances > (2 * DRAFT_STD) ** 2) * options.temperature
    sigmas = sampler.get_sigmas(options.steps or sampler.default_steps)
    x = model.conditional.means.add(noise[0], alpha=sigmas[0])
    xywh = sampler.sample(denoise_and_project, x, sigmas, noise[1:])
    return xywh if projection is None else projection.project_fine(xywh)


def snap_to_grid(xywh: Tensor, is_pinned: Tensor, canvas_size: Tensor, grid: Tensor) -> Tensor:
    """Edges [B, N, 4] in steps, within the canvas. Rounding edges, not sizes, keeps their order.

    `is_pinned` is [B, N, 4], `canvas_size` [B, 1, 2], and `grid` [B, N, 1] holds the grid sizes.
    """
    starts, sizes = (half * canvas_size for half in xywh.chunk(2, -1))
    pinned_start, pinned_size = is_pinned.chunk(2, -1)

    def round_edges(edges: Tensor) -> Tensor:
        return (edges / grid).round().minimum((canvas_size / grid).floor()) * grid

    ends = round_edges(starts + sizes)
    max_starts = ((canvas_size - sizes.where(pinned_size, grid)) / grid + 1e-3).floor() * grid
    starts = starts.where(pinned_start, round_edges(starts).minimum(max_starts).clamp(min=0))
    free_sizes = (ends - starts + 1e-3).floor().where(pinned_start, ends - starts)
    sizes = sizes.where(pinned_size, free_sizes.maximum(grid))
    return to_edges(torch.cat([starts, sizes], -1))
