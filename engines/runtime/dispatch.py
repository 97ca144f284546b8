"""Dispatching tensor functions to ONNX Runtime on a CPU.

A layout takes thousands of small operations. Each costs torch several microseconds and ONNX Runtime
about one, and ONNX Runtime releases the GIL for a whole graph. The torch function is the only
source. It runs itself on other devices, without ONNX Runtime, and if its graph is missing or stale.
"""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, cast
from weakref import WeakKeyDictionary

from torch import nn

from ..nn.conditioned_network import ConditionedNetwork
from .graph import HAS_ONNX_RUNTIME, Graph, Session
from .pytree import tree_leaves

GRAPH_DIRECTORY = Path(__file__).parent / "graphs"
_load_locks: dict[int, Lock] = {}  # by process id, because a fork copies a held lock


class ExportedFunction[**Arguments, Result]:
    """A pure function of pytrees of tensors. Its first argument may be a network."""

    def __init__(
        self, function: Callable[Arguments, Result], get_variant: Callable[..., str] | None = None
    ) -> None:
        self.function, self._get_variant = function, get_variant
        self.sessions = WeakKeyDictionary[object, dict[str, Session | None]]()

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if (session := self.find_session(arguments)) is None:
            return self.function(*arguments, **keywords)
        return cast(Result, session.run([leaf.numpy() for leaf in split_arguments(arguments)[1]]))

    def get_graph_name(self, arguments: Sequence[Any]) -> str:
        name = self.function.__name__.lstrip("_")
        return f"{name}-{self._get_variant(*arguments)}" if self._get_variant else name

    def find_session(self, arguments: Sequence[Any]) -> Session | None:
        network, tensors = split_arguments(arguments)
        if not (HAS_ONNX_RUNTIME and tensors[0].is_cpu):
            return None
        name, sessions = (
            self.get_graph_name(arguments),
            self.sessions.setdefault(network or self, {}),
        )
        if name not in sessions:
            with _load_locks.setdefault(os.getpid(), Lock()):
                if name not in sessions:
                    sessions[name] = _load_session(GRAPH_DIRECTORY / f"{name}.onnx", network)
        return sessions[name]


def export_variants[**Arguments, Result](
    get_variant: Callable[..., str],
) -> Callable[[Callable[Arguments, Result]], ExportedFunction[Arguments, Result]]:
    """For a function with several graphs. `get_variant` takes its arguments, and must name all
    that changes its operations: layer and head counts, and which optional arguments are None."""
    return lambda function: ExportedFunction(function, get_variant)


def split_arguments(arguments: Sequence[Any]) -> tuple[nn.Module | None, list[Any]]:
    """The network, if any, and the tensors of the other arguments."""
    if isinstance(arguments[0], nn.Module):
        return arguments[0], tree_leaves(tuple(arguments[1:]))
    return None, tree_leaves(tuple(arguments))


def has_graphs(network: ConditionedNetwork) -> bool:
    """Whether the network runs in ONNX Runtime. Its other graphs are exported with its encoder."""
    is_cpu = network.device.type == "cpu"
    return HAS_ONNX_RUNTIME and is_cpu and _is_exported(network.encoder_variant)


@cache
def _is_exported(variant: str) -> bool:
    return any(GRAPH_DIRECTORY.glob(f"*-{variant}.onnx"))


def _load_session(path: Path, network: nn.Module | None) -> Session | None:
    if not path.exists():
        return None
    if (graph := Graph(path)).is_stale:
        warnings.warn(
            f"{path.name} is older than its source, so the function runs in torch, which is "
            "slower. To refresh the graph, run scripts/export_graphs.py.",
            RuntimeWarning,
            stacklevel=1,
        )
        return None
    return graph.create_session(network.state_dict() if network else {})
