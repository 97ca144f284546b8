"""The architecture class, network class and loss function of each trainable engine."""

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import Tensor

from ..autoregressive import network as autoregressive
from ..autoregressive.loss import compute_loss
from ..autoregressive.model import NAME as AUTOREGRESSIVE
from ..conditioning import ConditioningBatch
from ..diffusion import model as diffusion
from ..diffusion.loss import compute_denoising_loss
from ..nn.conditioned_network import ConditionedNetwork

Architecture = autoregressive.Architecture | diffusion.Architecture
LossFunction = Callable[[Any, ConditioningBatch, Tensor], Tensor]


class EngineType(NamedTuple):
    architecture: type[Architecture]
    network: Callable[[int, Any], ConditionedNetwork]
    loss: LossFunction


ENGINE_TYPES = {
    AUTOREGRESSIVE: EngineType(
        autoregressive.Architecture, autoregressive.AutoregressiveNetwork, compute_loss
    ),
    diffusion.NAME: EngineType(diffusion.Architecture, diffusion.Denoiser, compute_denoising_loss),
}


def get_engine_name(architecture: Architecture) -> str:
    return next(
        name for name in ENGINE_TYPES if isinstance(architecture, ENGINE_TYPES[name].architecture)
    )
