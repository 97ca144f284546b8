"""Noise schedules: the descending sigmas that a sampler visits."""

import numpy as np

_SIGMA_MAX, _SIGMA_MIN, _RHO = 2.0, 0.004, 9.0
_DDPM_STEPS = 1000


def get_sigmas_karras(step_count: int) -> list[float]:
    """Karras et al. (2022), equation 5. Steps are denser at low sigma, where details form."""
    roots = np.linspace(_SIGMA_MAX ** (1 / _RHO), _SIGMA_MIN ** (1 / _RHO), step_count)
    return list((roots**_RHO).tolist())


def get_sigmas_ddpm(step_count: int) -> list[float]:
    """LayoutDM's linear betas at evenly spaced timesteps, halved because its data span [-1, 1]."""
    alphas_cumprod = np.cumprod(1 - np.linspace(1e-4, 0.02, _DDPM_STEPS))
    timesteps = np.linspace(_DDPM_STEPS - 1, 0, step_count).round().astype(int)
    return list((np.sqrt(1 / alphas_cumprod[timesteps] - 1) / 2).tolist())
