"""Loading the network that a `Config` selects, cached by weights file and device."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import torch
from torch.overrides import TorchFunctionMode

from sdk import Config, EngineError, ModelInfo, SpecError
from sdk.pipeline.devices import resolve_device

from .checkpoint import ModelManifest, find_model, get_weights_path, load_weights
from .nn.architecture import BaseArchitecture, read_architecture
from .nn.conditioned_network import ConditionedNetwork
from .runtime.forking import make_fork_safe


class _SkipInitialization(TorchFunctionMode):
    """Makes `torch.nn.init` a no-op in this thread. On the meta device it would import sympy
    and torch's compiler, which slow the first call and stay in memory."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == "torch.nn.init":
            return kwargs["tensor"]
        return func(*args, **(kwargs or {}))


def load_network[Arch: BaseArchitecture, Net: ConditionedNetwork](
    config: Config, engine: str, architecture_type: type[Arch], factory: Callable[[int, Arch], Net]
) -> tuple[Net, ModelInfo]:
    directory = find_model(config.model)
    manifest, path = ModelManifest.read(directory), get_weights_path(directory, engine)
    if engine not in manifest.engines:
        choices = ", ".join(f'"{name}"' for name in manifest.engines) or "none"
        raise EngineError(f'{directory} has no usable network for "{engine}"; it has: {choices}')
    try:
        architecture = read_architecture(architecture_type, manifest.engines[engine])
        file_version = (stat := path.stat()).st_ino, stat.st_mtime_ns
    except (SpecError, OSError) as error:
        raise EngineError(f'{directory} has no usable network for "{engine}": {error}') from error
    label_count, device = len(manifest.info.labels), resolve_device(config.device)
    network = _load_cached_network(path, file_version, factory, label_count, architecture, device)
    return cast(Net, network), manifest.info.with_aliases(config.labels)


@lru_cache(maxsize=8)
@make_fork_safe
def _load_cached_network(
    path: Path,
    _file_version: object,
    factory: Callable[[int, Any], ConditionedNetwork],
    label_count: int,
    architecture: BaseArchitecture,
    device: torch.device,
) -> ConditionedNetwork:
    # The meta device allocates nothing, and leaves the host application's random state unchanged.
    with torch.device("meta"), _SkipInitialization():
        network = factory(label_count, architecture)
    load_weights(network, path)
    return network.to(device).eval().requires_grad_(False)
