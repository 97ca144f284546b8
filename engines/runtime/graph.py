"""An exported ONNX graph, bound to a network's weights in an ONNX Runtime session.

A graph takes the tensor arguments as `input_0`, `input_1`, ... and the weights under their
state-dict keys. Weight shapes are symbolic, so one graph serves every width and label count.
"""

import hashlib
import json
import os
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from sdk.domain.geometry import Array

from .pytree import tree_map

HAS_ONNX_RUNTIME = find_spec("onnxruntime") is not None

if HAS_ONNX_RUNTIME:
    # Without this, the library writes a device id to disk and reports its use over the network.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

    import onnx
    import onnxruntime

_LOG_LEVEL_FATAL = 4
# The fused norm is slower than its parts, and the others replace one transpose with three.
_DISABLED_OPTIMIZERS = [
    "SkipLayerNormFusion",
    "TransposeOptimizer",
    "TransposeOptimizer_CPUExecutionProvider",
]


def compute_source_digest(module_names: Iterable[str]) -> str:
    """A hash of the modules' source, whatever its line endings."""
    digest = hashlib.sha256()
    for name in module_names:
        spec: Any = find_spec(name)
        digest.update(((spec and spec.loader.get_source(name)) or "").encode())
    return digest.hexdigest()


class Graph:
    def __init__(self, path: Path) -> None:
        self._model = onnx.load_model_from_string(path.read_bytes())
        self.metadata = {entry.key: json.loads(entry.value) for entry in self._model.metadata_props}

    @property
    def is_stale(self) -> bool:
        """Whether a module that the graph was exported from has changed since."""
        expected: str = self.metadata["source_digest"]
        return compute_source_digest(self.metadata["source_modules"]) != expected

    def create_session(self, weights: Mapping[str, Tensor]) -> "Session":
        """The weights become initializers, which lets ONNX Runtime prepack and fuse them."""
        graph, initializers = self._model.graph, {}
        for value in [value for value in graph.input if value.name in weights]:
            graph.input.remove(value)
            tensor = graph.initializer.add(
                name=value.name,
                data_type=value.type.tensor_type.elem_type,
                dims=weights[value.name].shape,
                data_location=onnx.TensorProto.EXTERNAL,
            )
            tensor.external_data.add(key="location", value="weights")
            initializers[value.name] = weights[value.name].numpy()
        return Session(self._model.SerializeToString(), initializers, self.metadata)


class Session:
    def __init__(self, model: bytes, weights: Mapping[str, Array], metadata: Any) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # no thread pool, so nothing spins and a fork is safe
        options.log_severity_level = _LOG_LEVEL_FATAL
        options.enable_cpu_mem_arena = False  # each session would keep its peak memory
        options.enable_mem_reuse = False  # memory patterns already share buffers, at less cost
        self._weights = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values())]
        if weights:
            options.add_external_initializers([*weights], self._weights)
        self.inference_session = session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], disabled_optimizers=_DISABLED_OPTIMIZERS
        )
        names = [value.name for value in session.get_inputs()]
        self.input_indices = {name: int(name.removeprefix("input_")) for name in names}
        self.output_names = [value.name for value in session.get_outputs()]
        self.in_place_outputs = set(metadata["in_place_outputs"])
        self._output_tree = _build_tree(metadata["output_tree"])

    def run(self, arrays: Sequence[Array]) -> Any:
        inputs = {name: arrays[index] for name, index in self.input_indices.items()}
        return self.to_tensor_tree(self.inference_session.run(self.output_names, inputs))

    def to_tensor_tree(self, outputs: Any) -> Any:
        """The outputs in the pytree that the exported function returns."""
        return tree_map(lambda index: torch.from_numpy(outputs[index]), self._output_tree)


def _build_tree(description: Any) -> Any:
    """A tuple is described by its type name and its children, and a tensor by its output index."""
    if not isinstance(description, list):
        return description
    type_name, *children = description
    return tuple.__new__(pkgutil.resolve_name(type_name), [*map(_build_tree, children)])
