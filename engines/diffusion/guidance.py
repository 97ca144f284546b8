"""Classifier-free guidance (Ho and Salimans 2022), with self-conditioning (Chen et al. 2023).

With guidance, a batch holds the B conditional layouts and then their B unconditional copies.
"""

import torch
from torch import Tensor

from sdk import DiffusionOptions

from ..conditioning import ConditioningBatch
from ..runtime.dispatch import export_variants
from ..runtime.pytree import tree_map
from .model import Denoiser, DenoiserContext

# Guidance determines the arrangement. At a lower sigma it would cost time and exaggerate details.
_MIN_GUIDED_SIGMA = 0.1


def encode_context(
    network: Denoiser, batch: ConditioningBatch, options: DiffusionOptions
) -> DenoiserContext:
    """The context of each candidate. The candidates of a problem are consecutive."""
    if options.guidance:
        dropped = torch.arange(2 * len(batch.labels), device=network.device) >= len(batch.labels)
        batch = tree_map(lambda tensor: torch.cat([tensor, tensor]), batch)
    else:
        dropped = torch.zeros_like(batch.mask[:, 0])
    context = _encode_conditions(network, batch, dropped)
    if options.candidates == 1:
        return context
    return tree_map(lambda tensor: tensor.repeat_interleave(options.candidates, 0), context)


class CFGDenoiser:
    """A `DenoiseFn` for one sampling run. Each call is self-conditioned on the previous one."""

    def __init__(self, network: Denoiser, context: DenoiserContext, guidance: float) -> None:
        self.network, self.context, self.guidance = network, context, guidance
        batch_size = len(context.means) // (2 if guidance else 1)
        self.conditional = tree_map(lambda tensor: tensor[:batch_size], context)
        self.previous: Tensor | None = None

    def __call__(self, x: Tensor, sigma: float) -> Tensor:
        batch_size, is_guided = len(x), self.guidance and sigma > _MIN_GUIDED_SIGMA
        context, x = (self.context, torch.cat([x, x])) if is_guided else (self.conditional, x)
        sigmas = x.new_full([1, 1, 1], sigma)
        if self.previous is None:
            self.previous, _ = context.compute_posterior(x, sigmas)
        denoised = _denoise(self.network, context, x, sigmas, self.previous[: len(x)])
        self.previous = denoised
        if not is_guided:
            return denoised
        return denoised[batch_size:].lerp(denoised[:batch_size], 1 + self.guidance)

    def shift_estimate(self, offset: Tensor) -> None:
        """Adds `offset` to the conditional layouts' self-conditioning input for the next call."""
        if self.previous is not None:
            self.previous[: len(offset)] += offset


@export_variants(lambda network, *_: network.encoder_variant)
def _encode_conditions(
    network: Denoiser, batch: ConditioningBatch, dropped: Tensor
) -> DenoiserContext:
    return network.encode(batch, dropped)


@export_variants(lambda net, *_: f"{net.architecture.heads}-heads-{len(net.denoiser)}-layers")
def _denoise(
    network: Denoiser, context: DenoiserContext, x: Tensor, sigma: Tensor, self_condition: Tensor
) -> Tensor:
    return network.forward(context, x, sigma, self_condition)
