"""The denoising objective of a DDPM (Ho et al. 2020), with a log-normal distribution of sigma."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from ..conditioning import ConditioningBatch
from ..geometry import to_xywh
from .model import Denoiser

_MEDIAN_SIGMA, _LOG_SIGMA_STD = 0.11, 1.6
_CONDITION_DROPOUT, _SELF_CONDITION_DROPOUT = 0.08, 0.2
_MAX_LOG_STEP = math.log(2.5)


def compute_denoising_loss(network: Denoiser, batch: ConditioningBatch, boxes: Tensor) -> Tensor:
    """[B, M, 4] squared errors over the posterior variance; zero for padding and pinned values."""
    target = functional.pad(to_xywh(boxes), (0, 0, 1, 0))
    dropout_noise, self_dropout_noise, step = torch.rand_like(target[:, :1, :3]).chunk(3, -1)
    context = network.encode(batch, dropout_noise.flatten() < _CONDITION_DROPOUT)
    sigma = _MEDIAN_SIGMA * (_LOG_SIGMA_STD * torch.randn_like(step)).exp()
    x = target + sigma * torch.randn_like(target)
    mean, std = context.compute_posterior(x, sigma)

    # Self-conditioning (Chen et al. 2023) on an estimate from a higher sigma, as in sampling.
    with torch.no_grad():
        sigma_prev = sigma * (_MAX_LOG_STEP * step).exp()
        added_std = (sigma_prev.square() - sigma.square()).clamp(min=0).sqrt()
        x_prev = x + added_std * torch.randn_like(target)
        mean_prev, _ = context.compute_posterior(x_prev, sigma_prev)
        self_condition = network.forward(context, x_prev, sigma_prev, mean_prev)
    self_condition = mean.where(self_dropout_noise < _SELF_CONDITION_DROPOUT, self_condition)
    denoised = network.forward(context, x, sigma, self_condition)
    return ((denoised - target) / std.clamp(min=1e-9) * (std > 0)).square()
