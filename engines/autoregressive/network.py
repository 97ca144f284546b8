"""The engine's complete network: the encoder and decoder, and optionally a draft refiner."""

from typing import Annotated

import attrs
import torch
from torch import Tensor

from sdk.domain.field_types import Number

from ..conditioning import ConditioningBatch
from ..runtime.dispatch import export_variants
from . import model
from .refiner import ITERATION_COUNT, DraftRefiner, RefinerInputs


@attrs.frozen(kw_only=True)
class Architecture(model.Architecture):
    refiner_layers: Annotated[int, Number(0, 64, integer=True)] = 0  # 0 omits the refiner


class AutoregressiveNetwork(model.EncoderDecoder):
    def __init__(self, label_count: int, architecture: Architecture) -> None:
        super().__init__(label_count, architecture)
        layer_count = architecture.refiner_layers
        self.refiner = DraftRefiner(label_count, layer_count) if layer_count else None


def refine_drafts(network: AutoregressiveNetwork, batch: ConditioningBatch) -> Tensor:
    """The denoised `batch.drafts`, which are still NaN for an element without a draft."""
    inputs = RefinerInputs.from_conditioning(batch)
    log_aspect = inputs.canvas[:, :1].clamp(*network.log_aspect_range.unbind())
    inputs = inputs._replace(canvas=torch.cat([log_aspect, inputs.canvas[:, 1:]], 1))
    estimate = inputs.boxes
    for _ in range(ITERATION_COUNT):
        estimate = _refine_step(network, inputs, estimate)
    return estimate.where(~batch.drafts.isnan(), batch.drafts)


def _get_variant(network: AutoregressiveNetwork, *_: object) -> str:
    return f"{len(network.refiner.layers) if network.refiner else 0}-layers"


@export_variants(_get_variant)
def _refine_step(network: AutoregressiveNetwork, inputs: RefinerInputs, estimate: Tensor) -> Tensor:
    assert network.refiner is not None
    return network.refiner.forward(inputs, estimate)
