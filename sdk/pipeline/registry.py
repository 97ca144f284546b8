"""Loading and caching engines. They are loaded by name, so that `sdk` never imports them."""

import os
import threading
from collections.abc import Mapping
from functools import lru_cache

import attrs

from ..config import BORROWED_NETWORKS, Config
from ..domain.labels import normalize_label
from ..domain.messages import format_names, quote_name
from ..domain.roles import MEDIA, ROLES, ROLES_BY_LABEL, Medium
from ..errors import SpecError
from ..protocol import Generator, ModelInfo
from .devices import select_device

NEURAL_ENGINES = ("autoregressive", "diffusion")

# For each model with weights, the nearest label of its networks for the roles that they lack.
_ROLE_ALIASES = {
    "mobile-ui": {
        **{"bullets": "text", "badge": "text_button", "chart": "image", "table": "web_view"},
        **{"group": "list_item", "sidebar": "drawer", "footer": "bottom_navigation"},
        **dict.fromkeys(("quote", "code"), "text"),
    },
    "slides": {
        **dict.fromkeys(("button", "link", "input", "badge", "checkbox"), "text_box"),
        **{"icon": "picture", "background": "picture", "navbar": "header"},
        **dict.fromkeys(("quote", "code"), "text_box"),
        **dict.fromkeys(("group", "card", "sidebar"), "diagram"),
    },
}
_DESCRIPTIONS: dict[Medium, str] = {
    "poster": "Posters, banners and advertisements. Its networks are those of slides.",
    "web": "Web pages, at any width. Its networks are those of mobile-ui.",
}
_ENTRY_POINT_GROUP = "layout_sdk.engines"
_load_locks: dict[int, threading.RLock] = {}  # by process id, as a fork copies a held lock


def get_engine(config: Config, name: str | None = None, element_count: int = 0) -> Generator:
    """`name` replaces the name in `config.engine`. "auto" is the autoregressive engine.

    For the neural engines, the `element_count` of the call decides what the device "auto" means.
    """
    if not isinstance(config.engine, str):
        return config.engine
    device = select_device(config.device, element_count)
    with _load_locks.setdefault(os.getpid(), threading.RLock()):
        return _load_engine(config, name or config.engine, device, _get_model_version(config))


def get_medium(config: Config) -> Medium | None:
    return next((medium for medium in MEDIA if medium == config.model), None)


def get_role_model(config: Config) -> ModelInfo:
    """The labels that have a role, including those of `config.labels`."""
    return _build_role_model(config.labels)


@lru_cache(maxsize=16)
def _build_role_model(labels: Mapping[str, str]) -> ModelInfo:
    aliases: dict[str, str] = {key: role for key, role in ROLES_BY_LABEL.items() if key != role}
    return ModelInfo(ROLES, aliases).with_aliases(labels)


def get_model_info(engine: Generator) -> ModelInfo:
    model = getattr(engine, "model", None)
    return model if isinstance(model, ModelInfo) else ModelInfo()


def describe_model(model: ModelInfo, config: Config) -> ModelInfo:
    """`model`, with its own name and description in place of those of the networks it borrows."""
    medium = get_medium(config)
    if medium not in _DESCRIPTIONS or not isinstance(config.engine, str):
        return model
    card = {**model.card, "name": medium, "description": _DESCRIPTIONS[medium]}
    return attrs.evolve(model, card=card)


def get_thread_count(engine: Generator) -> int | None:
    thread_count = getattr(engine, "concurrent_calls", None)
    return thread_count if isinstance(thread_count, int) and thread_count > 0 else None


def _get_model_version(config: Config) -> object:
    """A cache key that changes if the model is retrained or its path resolves to another one."""
    try:
        stat = os.stat(os.path.join(config.model, "model.json"))
    except (OSError, ValueError):
        return None
    return stat.st_ino, stat.st_mtime_ns


@lru_cache(maxsize=16)
def _load_engine(config: Config, name: str, device: str, _model_version: object) -> Generator:
    from importlib.metadata import entry_points  # slow to import, and only needed here

    installed = entry_points(group=_ENTRY_POINT_GROUP)
    name = "autoregressive" if name == "auto" else name
    if name == "structured" and get_medium(config) is None:
        message = f"must be one of {format_names(MEDIA)} for the structured engine"
        raise SpecError.at("$.model", f"{message}, got {quote_name(str(config.model))}")
    if name not in installed.names:
        choices = format_names(sorted(["auto", *installed.names]))
        raise SpecError.at(
            "$.engine", f"no engine is named {quote_name(name)}; installed: {choices}"
        )
    device = device if name in NEURAL_ENGINES else config.device
    config = attrs.evolve(config, engine=name, device=device)
    if name in NEURAL_ENGINES and (medium := get_medium(config)):
        config = _select_network(config, medium)
    engine: Generator = installed[name].load()(config)
    return engine


def _select_network(config: Config, medium: Medium) -> Config:
    """`config` with the model that has the weights for `medium`, and an alias for every role."""
    model = BORROWED_NETWORKS.get(medium, medium)
    role_aliases = _ROLE_ALIASES[model]
    overridden = set(map(normalize_label, config.labels))
    labels = {role: label for role, label in role_aliases.items() if role not in overridden}
    labels |= {k: role_aliases.get(normalize_label(v), v) for k, v in config.labels.items()}
    return attrs.evolve(config, model=model, labels=labels)
