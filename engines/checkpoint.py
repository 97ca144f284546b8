"""A model is a directory with `model.json` and one safetensors file for each engine."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import attrs
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from sdk import EngineError, ModelInfo, SpecError
from sdk.config import BORROWED_NETWORKS
from sdk.io.atomic_write import write_atomic
from sdk.io.native import encode_json

from .nn.label_predictor import PIN_FEATURES
from .nn.layers import TransformerBlock

FORMAT_VERSION = 1
BUNDLED_DIRECTORY = Path(__file__).parent / "pretrained"
MANIFEST_NAME = "model.json"

# Stored key part -> attribute name. No module may use a stored name, which would be migrated too.
LEGACY_KEY_PARTS = {
    **{"first": "fc1", "last": "fc2", "project": "qkv_proj", "merge": "out_proj"},
    **{"label": "label_embedding", "element": "element_proj", "canvas": "canvas_proj"},
    **{"roster": "label_predictor", "total": "count_head", "next_label": "label_head"},
    **{"small_sizes": "size_quantiles", "pair": "pair_proj", "progress": "progress_proj"},
    **{"near_bias": "proximity_bias", "near_facts": "proximity_proj", "box": "box_head"},
    **{"redraft": "draft_correction", "hand_over": "encoder_proj", "review": "query_key_mlp"},
    **{"impatience": "top_penalty", "blind": "null_embedding", "rank": "rank_proj"},
    **{"text": "text_encoder", "codes": "embedding", "content": "content_proj"},
    **{"length": "length_proj", "offsets": "offset_proj", "biases": "bias_proj"},
    **{"state": "state_proj", "pointers": "pointer_proj", "correction": "output_proj"},
}
# Key prefixes of the layers that earlier releases lack. With zero weights, they have no effect.
_OPTIONAL_PREFIXES = "proximity_bias.", "proximity_proj.", "draft_correction.", "structure_encoder."
_WIDENED_KEYS = "label_predictor.count_head.fc1.weight", "label_predictor.label_head.fc1.weight"


def find_model(model: str | os.PathLike[str]) -> Path:
    names = sorted(path.parent.name for path in BUNDLED_DIRECTORY.glob(f"*/{MANIFEST_NAME}"))
    if isinstance(model, str) and (name := BORROWED_NETWORKS.get(model, model)) in names:
        return BUNDLED_DIRECTORY / name
    if not os.path.isfile(Path(model, MANIFEST_NAME)):
        choices = ", ".join(f'"{name}"' for name in sorted([*names, *BORROWED_NETWORKS]))
        reason = f"is neither a bundled model ({choices}) nor a directory with {MANIFEST_NAME}"
        raise SpecError.at("$.model", f'"{model}" {reason}')
    return Path(model).resolve()


@attrs.frozen
class ModelManifest:
    """The contents of `model.json`."""

    info: ModelInfo
    engines: Mapping[str, Mapping[str, Any]]  # the architecture, by engine name

    @classmethod
    def read(cls, directory: Path) -> Self:
        path = directory / MANIFEST_NAME
        try:
            data = json.loads(path.read_bytes())
            if (version := data["format_version"]) != FORMAT_VERSION:
                reason = f"has format_version {version!r}; this release reads {FORMAT_VERSION}"
                raise EngineError(f"{path} {reason}")
            fields = {name: data[name] for name in attrs.fields_dict(ModelInfo)}
            info = ModelInfo(tuple(fields.pop("labels")), **fields)
            info.get_label_index(info.labels[0])  # raises on a malformed label or alias
            return cls(info, dict(data["engines"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise EngineError(f"{path} is not a valid model manifest: {error!r}") from error

    def write(self, directory: Path) -> None:
        data = dict(format_version=FORMAT_VERSION, **attrs.asdict(self.info), engines=self.engines)
        write_atomic(directory / MANIFEST_NAME, encode_json(data, indent=2))


def get_weights_path(directory: Path, engine: str) -> Path:
    return directory / f"{engine}.safetensors"


def save_weights(network: nn.Module, path: Path) -> None:
    write_atomic(path, save({key: value.half() for key, value in network.state_dict().items()}))


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        weights = {key: tensor.float() for key, tensor in load_file(path).items()}
        network.load_state_dict(migrate_weights(weights, network), assign=True)
    except (OSError, SafetensorError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:300]
        raise EngineError(f"{path} is corrupt, or belongs to another model: {reason}") from error


def migrate_keys(state_dict: Mapping[str, Tensor], network: nn.Module) -> dict[str, Tensor]:
    """Replaces the `LEGACY_KEY_PARTS` in each key, and the numbers of the one legacy list of
    blocks. Current keys are unchanged."""
    blocks = (name for name, m in network.named_modules() if isinstance(m, TransformerBlock))
    block_names = {f"blocks.{index}": name for index, name in enumerate(blocks)}

    def migrate_key(key: str) -> str:
        key = re.sub(r"^blocks\.\d+", lambda match: block_names.get(match[0], match[0]), key)
        return ".".join(LEGACY_KEY_PARTS.get(part, part) for part in key.split("."))

    return {migrate_key(key): tensor for key, tensor in state_dict.items()}


def migrate_weights(state_dict: Mapping[str, Tensor], network: nn.Module) -> dict[str, Tensor]:
    """Migrates the keys, and adds zeros for the layers and inputs that an older model lacks."""
    weights = migrate_keys(state_dict, network)
    for key, parameter in network.named_parameters():
        if key.startswith(_OPTIONAL_PREFIXES) and key not in weights:
            weights[key] = torch.zeros(parameter.shape, dtype=torch.float32)
        if key in _WIDENED_KEYS and key in weights and weights[key].shape != parameter.shape:
            weights[key] = functional.pad(weights[key], (0, PIN_FEATURES))
    return weights
