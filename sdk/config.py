"""Configuration: the engine, model, device and sampling options."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import attrs

from .domain.field_types import FieldType, Nullable, Number, String, reject_value
from .domain.value import Positive, Value
from .errors import SpecError
from .protocol import Generator

BUNDLED_MODELS = ("mobile-ui", "document", "slides", "scene")
BORROWED_NETWORKS = {"poster": "slides", "web": "mobile-ui"}  # models without their own weights
MODEL_NAMES = (*BUNDLED_MODELS, *BORROWED_NETWORKS)


@attrs.frozen(kw_only=True)
class AutoregressiveOptions(Value):
    """Sampling options of the autoregressive engine. The boolean flags are for ablations."""

    temperature: Annotated[float, Number(0.05, 10)] = 0.6
    threshold: Annotated[float, Number(0, 1)] = 0.03
    branches: Annotated[int, Number(1, 64, integer=True)] = 4
    max_backtracks: Annotated[int, Number(0, 32, integer=True)] = 3
    serialization: bool = True
    constraint_pruning: bool = True
    probability_pruning: bool = True
    backtracking: bool = True


@attrs.frozen(kw_only=True)
class DiffusionOptions(Value):
    """Sampling options of the diffusion engine. If `steps` is None, `sampler` sets it."""

    sampler: Literal["dpm_solver", "ddim", "ancestral"] = "dpm_solver"
    steps: Annotated[int | None, Nullable(Number(2, 1000, integer=True))] = None
    temperature: Annotated[float, Number(0, 2)] = 0.6
    guidance: Annotated[float, Number(0, 10)] = 1
    candidates: Annotated[int, Number(1, 64, integer=True)] = 1
    projection: bool = True


class _EngineField(FieldType):
    def read(self, value: Any, from_json: bool) -> Any:
        if isinstance(value, str):
            return String().read(value, from_json)
        if isinstance(value, type) or not isinstance(value, Generator):
            reject_value("an engine's name, or an object with a propose method", value)
        return value


class _ModelField(FieldType):
    def read(self, value: Any, from_json: bool) -> str:
        name = os.fspath(value) if isinstance(value, os.PathLike) else value
        return String().read(name, from_json)


class _DeviceField(FieldType):
    def read(self, value: Any, from_json: bool) -> Any:
        if not (isinstance(value, str) and re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", value)):
            reject_value('"auto", "cpu", "cuda", "cuda:N" or "mps"', value)
        return value


class _FrozenMapping(Mapping[str, str]):
    """Unlike `MappingProxyType`, this is picklable and hashable."""

    def __init__(self, items: Mapping[str, str]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> str:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class _AliasesField(FieldType):
    def read(self, value: Any, from_json: bool) -> Mapping[str, str]:
        if not isinstance(value, Mapping):
            reject_value("a mapping from aliases to the model's labels", value)
        aliases, faults = {}, []
        for alias, label in value.items():
            try:
                aliases[String().read(alias, from_json)] = String().read(label, from_json)
            except SpecError as error:
                faults += error.prefix_faults(f"$.{alias}")
        if faults:
            raise SpecError(faults)
        return _FrozenMapping(aliases)


@attrs.frozen(kw_only=True)
class Config(Value):
    """`model` is a bundled model's name or a directory. `time_limit` is in seconds per spec.

    The engine "auto" is "structured" for a spec with content, and otherwise "autoregressive".
    Without `measure_text`, text is measured only in a spec that has a font, a table or a theme.
    """

    engine: Annotated[str | Generator, _EngineField()] = "auto"
    model: Annotated[str | os.PathLike[str], _ModelField()] = "mobile-ui"
    device: Annotated[str, _DeviceField()] = "auto"
    labels: Annotated[Mapping[str, str], _AliasesField()] = _FrozenMapping({})
    time_limit: Positive = 10
    autoregressive: AutoregressiveOptions = AutoregressiveOptions()
    diffusion: DiffusionOptions = DiffusionOptions()
    measure_text: bool = True
