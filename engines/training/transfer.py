"""Fine-tuning: initialization from a pretrained network, whose labels may differ."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import attrs
import torch

from sdk import Config, ModelInfo

from ..loading import load_network
from ..nn.conditioned_network import ConditionedNetwork
from .registry import ENGINE_TYPES

_LABEL_EMBEDDING_SUFFIX = "label_embedding.weight"
_LABEL_DEPENDENT_PREFIXES = "label_predictor.", "size_quantiles"  # reset if the labels change


class PretrainedModel(NamedTuple):
    network: ConditionedNetwork
    info: ModelInfo

    @classmethod
    def load(cls, model: str, engine: str) -> Self:
        config, engine_type = Config(model=model, device="cpu"), ENGINE_TYPES[engine]
        return cls(*load_network(config, engine, engine_type.architecture, engine_type.network))

    def derive_metadata(self) -> ModelInfo:
        """Returns what a fine-tuned model inherits, such as the license terms of the dataset."""
        card = self.info.card
        terms = {"terms": card["terms"]} if "terms" in card else {}
        description = f"Fine-tuned from {card.get('name', 'another model')}."
        return attrs.evolve(self.info, card={"description": description, **terms})

    def transfer_weights(self, target: ConditionedNetwork, labels: Sequence[str]) -> None:
        """A new label gets the embedding of the label that it aliases, or else the mean one."""
        weights, info = self.network.state_dict(), self.info
        if tuple(labels) != info.labels:
            for key in [key for key in weights if key.endswith(_LABEL_EMBEDDING_SUFFIX)]:
                table = weights[key]
                rows = [
                    table[info.get_label_index(x)] if info.supports_label(x) else table.mean(0)
                    for x in labels
                ]
                weights[key] = torch.stack(rows)
            initial = target.state_dict()
            weights |= {k: v for k, v in initial.items() if k.startswith(_LABEL_DEPENDENT_PREFIXES)}
        target.load_state_dict(weights)
