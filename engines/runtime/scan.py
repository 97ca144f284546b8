"""Scanning a step function over a sequence, as `jax.lax.scan` does. B rows, T steps."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .dispatch import ExportedFunction, split_arguments
from .graph import Session
from .pytree import tree_map


@torch.inference_mode()
def run_scan[State](
    step: ExportedFunction[..., State],
    network: nn.Module,
    constants: Any,
    state: State,
    inputs: Tensor,
    reorder_at: Mapping[int, Callable[[State], Tensor]],
) -> State:
    """Repeats `state = step(network, constants, state, inputs[:, t])` for `inputs` [B, T, ...].

    Before step t, `reorder_at[t]` gives the row [B] that each row of the state is replaced with.
    A row that others copy must keep its own state.
    """
    arguments = network, constants, state, inputs[:, 0]
    if (session := step.find_session(arguments)) is not None:
        final_state: State = _scan_in_session(session, arguments, inputs, reorder_at)
        return final_state
    for index, step_input in enumerate(inputs.unbind(1)):
        if index in reorder_at:
            state = tree_map(partial(_select_rows, reorder_at[index](state)), state)
        state = step.function(network, constants, state, step_input)
    return state


def _select_rows(rows: Tensor, tensor: Tensor) -> Tensor:
    return tensor.reshape(len(rows), -1)[rows].view(tensor.shape)


def _scan_in_session(
    session: Session,
    arguments: Any,
    inputs: Tensor,
    reorder_at: Mapping[int, Callable[..., Tensor]],
) -> Any:
    """The buffers are bound once, and the KV cache is updated in place."""
    tensors, binding = split_arguments(arguments)[1], session.inference_session.io_binding()
    constant_count = len(tensors) - len(session.output_names) - 1
    buffers = [
        np.array(tensor.numpy(), order="C", copy=index >= constant_count or None)
        for index, tensor in enumerate(tensors)
    ]
    for name, index in session.input_indices.items():
        binding.bind_cpu_input(name, buffers[index])
    # State is copied through memoryviews. NumPy would release the GIL, and threads would contend.
    state_buffers, copies = buffers[constant_count:-1], []
    for index, (name, buffer) in enumerate(zip(session.output_names, state_buffers, strict=True)):
        output = buffer
        if index not in session.in_place_outputs:
            output = np.empty_like(buffer)
            copies.append((buffer.data.cast("B"), output.data.cast("B")))
        binding.bind_output(name, "cpu", 0, output.dtype, output.shape, output.ctypes.data)
    state = session.to_tensor_tree(state_buffers)
    for index, step_input in enumerate(inputs.numpy().swapaxes(0, 1)):
        if index in reorder_at:
            sources = reorder_at[index](state).tolist()
            for view in (buffer.data.cast("B") for buffer in state_buffers):
                size = len(view) // len(sources)
                for row, source in enumerate(sources):
                    if row != source:
                        view[row * size :][:size] = view[source * size :][:size]
        buffers[-1][...] = step_input
        session.inference_session.run_with_iobinding(binding)
        for destination, source_view in copies:
            destination[:] = source_view
    return state
