import pytest
import torch

from layout_sdk_engines.diffusion.samplers import sample_ancestral, sample_ddim, sample_dpmpp_2m
from layout_sdk_engines.diffusion.schedules import get_sigmas_ddpm, get_sigmas_karras


@pytest.mark.parametrize(
    ("sampler", "sigmas"),
    [
        (sample_ancestral, get_sigmas_ddpm(1000)),
        (sample_ddim, get_sigmas_karras(200)),
        (sample_dpmpp_2m, get_sigmas_karras(16)),
    ],
)
def test_sampler_recovers_a_gaussian_from_its_exact_denoiser(sampler, sigmas):
    mean, std = 0.3, 0.1
    noise = torch.randn(len(sigmas), 4000, generator=torch.Generator().manual_seed(0))

    def denoise_gaussian(x, sigma):
        return mean + (x - mean) * std**2 / (std**2 + sigma**2)

    samples = sampler(denoise_gaussian, mean + sigmas[0] * noise[0], sigmas, noise[1:])
    assert (samples.mean(), samples.std()) == pytest.approx((mean, std), abs=0.005)
