"""ONNX translations that torch's exporter lacks or emits with extra nodes, each costing time."""

from typing import Any

import onnxscript.optimizer
import torch
from onnx import TensorProto
from onnxscript import ir
from onnxscript import opset20 as op

OPSET = 20
aten = torch.ops.aten


def translate_searchsorted(boundaries: Any, values: Any, **_: Any) -> Any:
    """For `boundaries` [B, I] and `values` [B, C]: the number of boundaries below each value."""
    differences = op.Sub(op.Unsqueeze(values, [1]), op.Unsqueeze(boundaries, [2]))
    differences = op.Cast(differences, to=TensorProto.FLOAT)
    is_below = op.HardSigmoid(differences, alpha=1e20, beta=0.0)  # a boolean cast is far slower
    return op.Cast(op.ReduceSum(is_below, [1], keepdims=0), to=TensorProto.INT64)


def translate_attention(queries: Any, keys: Any, values: Any, bias: Any) -> Any:
    scores = op.MatMul(queries, op.Transpose(keys, perm=[0, 1, 3, 2]))
    head_dim = op.Cast(op.Shape(queries, start=3), to=TensorProto.FLOAT)
    scaled = op.Div(scores, op.Sqrt(head_dim))
    return op.MatMul(op.Softmax(op.Add(scaled, bias), axis=-1), values)


def translate_index_put(tensor: Any, indices: Any, values: Any, accumulate: bool = False) -> Any:
    """All `indices` must have one shape, which is a prefix of the shape of `values`."""
    assert not accumulate
    coordinates = op.Concat(*(op.Unsqueeze(index, [-1]) for index in indices), axis=-1)
    return op.ScatterND(tensor, coordinates, values)


def translate_index_select(tensor: Any, dim: int, index: Any) -> Any:
    return op.Gather(tensor, index, axis=dim)


def translate_unbind(tensor: Any, dim: int = 0) -> Any:
    return [op.Gather(tensor, op.Constant(value_int=k), axis=dim) for k in range(tensor.shape[dim])]


TRANSLATIONS: dict[Any, Any] = {
    aten.searchsorted.Tensor: translate_searchsorted,
    aten.scaled_dot_product_attention.default: translate_attention,
    aten.index_put.default: translate_index_put,
    aten.index_select.default: translate_index_select,
    aten.unbind.int: translate_unbind,
}


def simplify_model(model: ir.Model) -> None:
    onnxscript.optimizer.optimize_ir(model)
    for node in model.graph:
        if node.op_type == "Reshape":
            _simplify_reshape(node, model.graph)
    onnxscript.optimizer.remove_unused_nodes(model)


def _simplify_reshape(node: Any, graph: ir.Graph) -> None:
    """Removes the shape arithmetic. In a shape, 0 copies the input's size and -1 infers one."""
    in_shape, out_shape = node.inputs[0].shape, node.outputs[0].shape
    if in_shape is None or out_shape is None:
        return
    sizes = [
        size if isinstance(size, int) else 0 if k < len(in_shape) and size == in_shape[k] else -1
        for k, size in enumerate(out_shape)
    ]
    if sizes.count(-1) <= 1:
        shape = _get_constant(sizes, graph)
    elif matching := [value for value in graph.inputs if value.shape == out_shape]:
        shape = _insert_node(node, "Shape", matching[:1])
    else:
        axes = {size: (value, k) for value in graph.inputs for k, size in enumerate(value.shape)}
        sources = [axes.get(out_shape[k]) if size < 0 else None for k, size in enumerate(sizes)]
        if sizes.count(-1) - sum(map(bool, sources)) > 1:
            return
        parts = [
            _insert_size(node, *source) if source else _get_constant([size], graph)
            for size, source in zip(sizes, sources, strict=True)
        ]
        shape = _insert_node(node, "Concat", parts, axis=0)
    node.replace_input_with(1, shape)
    node.attributes.pop("allowzero", None)


def _get_constant(sizes: list[int], graph: ir.Graph) -> ir.Value:
    name = "shape" + "".join(f"_{size}" for size in sizes)
    if name not in graph.initializers:
        values = ir.tensor(sizes, ir.DataType.INT64, name)
        graph.register_initializer(ir.Value(name=name, const_value=values))
    return graph.initializers[name]


def _insert_size(node: Any, tensor: ir.Value, axis: int) -> ir.Value:
    return _insert_node(node, "Shape", [tensor], start=axis, end=axis + 1)


def _insert_node(node: Any, op_type: str, inputs: list[Any], **attributes: int) -> ir.Value:
    """Inserts a node before `node` and returns its output. ONNX Runtime merges duplicates."""
    new_node = ir.node(op_type, inputs, attributes)
    new_node.outputs[0].name = f"{node.outputs[0].name}_{op_type}_{len(node.graph)}"
    node.prepend(new_node)
    return new_node.outputs[0]
