"""Exports the ONNX graphs in `engines/runtime/graphs` that are missing or stale.

uv run scripts/export_graphs.py
"""

import json
import logging
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

import grimp
import onnx
import torch
from torch import Tensor, nn

from graph_examples import Call, record_examples
from graph_translations import OPSET, TRANSLATIONS, simplify_model
from layout_sdk_engines.runtime.dispatch import GRAPH_DIRECTORY, split_arguments
from layout_sdk_engines.runtime.graph import Graph, compute_source_digest
from layout_sdk_engines.runtime.pytree import tree_leaves, tree_map

# The modules of `sdk` whose code or constants end up in a graph.
_SDK_SOURCES = ("sdk.lowering.primitives", "sdk.metrics.overlap")
_get_examples = cache(record_examples)


class _FlatFunction(nn.Module):
    """A call's function, from a flat list of tensors to a flat list of tensors."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call, self.network = call, split_arguments(call.arguments)[0]

    def forward(self, tensors: list[Tensor]) -> list[Tensor]:
        remaining, networks = iter(tensors), [self.network] if self.network else []
        arguments = tree_map(lambda _: next(remaining), self.call.arguments[len(networks) :])
        return tree_leaves(self.call.function.function(*networks, *arguments))


class _WeightsAsInputs(nn.Module):
    def __init__(self, call: Call, weight_names: list[str]) -> None:
        super().__init__()
        self.keys = [f"network.{name}" for name in weight_names]
        self.unregistered = [_FlatFunction(call)]  # a submodule's weights would be exported

    def forward(self, inputs: list[Tensor]) -> Any:
        tensor_count = len(inputs) - len(self.keys)
        weights = dict(zip(self.keys, inputs[tensor_count:], strict=True))
        return torch.func.functional_call(self.unregistered[0], weights, (inputs[:tensor_count],))


def _apply_layer_norm(norm: nn.LayerNorm, tensor: Tensor) -> Tensor:
    """The module's own `normalized_shape` would make the width a constant."""
    return nn.functional.layer_norm(tensor, tensor.shape[-1:], norm.weight, norm.bias, norm.eps)


def _get_inputs(call: Call) -> tuple[dict[str, Tensor], list[str]]:
    """The arguments and weights by input name, and the names of the weights."""
    network, tensors = split_arguments(call.arguments)
    weights = network.state_dict() if network else {}
    return {f"input_{i}": tensor for i, tensor in enumerate(tensors)} | weights, list(weights)


def _convert_to_onnx(small: Call, large: Call) -> onnx.ModelProto:
    (inputs, weight_names), small_inputs = _get_inputs(large), _get_inputs(small)[0]
    dynamic_shapes = [
        {
            axis: torch.export.Dim.DYNAMIC
            for axis, size in enumerate(tensor.shape)
            if size != small_inputs[name].shape[axis]
        }
        for name, tensor in inputs.items()
    ]
    tensors = [tensor.clone(memory_format=torch.contiguous_format) for tensor in inputs.values()]
    with patch.object(nn.LayerNorm, "forward", _apply_layer_norm):
        program = torch.export.export(
            _WeightsAsInputs(large, weight_names).eval(),
            (tensors,),
            dynamic_shapes=(dynamic_shapes,),
        )
    # An example's size must not become an upper bound, which nothing would check at run time.
    assert all(bounds.upper > 10**9 for bounds in program.range_constraints.values())
    onnx_program = torch.onnx.export(
        program,
        input_names=list(inputs),
        opset_version=OPSET,
        custom_translation_table=TRANSLATIONS,
        optimize=False,
        verbose=False,
    )
    assert onnx_program is not None
    simplify_model(onnx_program.model)
    return onnx_program.model_proto


def _strip_model(model: onnx.ModelProto) -> None:
    """Removes unused inputs, and the exporter's stack traces, which hold local paths."""
    graph = model.graph
    used_names = {name for node in graph.node for name in node.input}
    used_names |= {value.name for value in graph.output}
    for value in [value for value in graph.input if value.name not in used_names]:
        graph.input.remove(value)
    values = *graph.input, *graph.output, *graph.value_info, *graph.initializer
    for message in (model, graph, *graph.node, *values):
        message.ClearField("metadata_props")
        message.ClearField("doc_string")


def _find_in_place_outputs(graph: onnx.GraphProto) -> list[int]:
    """The outputs that overwrite some rows of an input that no other node reads."""
    readers = [node for node in graph.node if node.op_type != "Shape"]
    reader_counts = Counter(name for node in readers for name in node.input)
    inputs = {value.name for value in graph.input if reader_counts[value.name] == 1}
    names = {n.output[0] for n in graph.node if n.op_type == "ScatterND" and n.input[0] in inputs}
    return [index for index, value in enumerate(graph.output) if value.name in names]


def _describe_tree(tree: Any, output_indices: Iterator[int]) -> Any:
    if isinstance(tree, tuple):
        type_name = f"{type(tree).__module__}:{type(tree).__name__}"
        return [type_name, *(_describe_tree(child, output_indices) for child in tree)]
    return None if tree is None else next(output_indices)


def find_source_modules(module_name: str) -> Sequence[str]:
    """The module, and all engine modules that it imports, directly or indirectly."""
    imports = grimp.build_graph("layout_sdk_engines", cache_dir=None)
    return sorted({module_name, *imports.find_upstream_modules(module_name), *_SDK_SOURCES})


def export_graph(name: str) -> str:
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", FutureWarning)
    small, large = _get_examples()[name]
    model, function = _convert_to_onnx(small, large), large.function.function
    _strip_model(model)
    source_modules = find_source_modules(function.__module__)
    with torch.inference_mode():
        metadata = {
            "source_modules": source_modules,
            "source_digest": compute_source_digest(source_modules),
            "output_tree": _describe_tree(function(*large.arguments), count()),
            "in_place_outputs": _find_in_place_outputs(model.graph),
        }
    onnx.helper.set_model_props(model, {key: json.dumps(metadata[key]) for key in metadata})
    onnx.save_model(model, GRAPH_DIRECTORY / f"{name}.onnx")
    return f"{name}: {len(model.graph.node)} nodes"


def main() -> None:
    torch.set_num_threads(1)
    paths = [GRAPH_DIRECTORY / f"{name}.onnx" for name in sorted(_get_examples())]
    GRAPH_DIRECTORY.mkdir(exist_ok=True)
    for path in set(GRAPH_DIRECTORY.iterdir()) - set(paths):
        path.unlink()
    names = [path.stem for path in paths if not path.exists() or Graph(path).is_stale]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for summary in pool.map(export_graph, names):
            print(summary, flush=True)


if __name__ == "__main__":
    main()
