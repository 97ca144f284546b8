"""The Muon optimizer (Jordan et al. 2024): momentum, orthogonalized for each matrix.

`torch.optim.Muon` updates one matrix at a time, and in bfloat16, which many CPUs only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Moves every singular value of `matrices` [B, R, C] close to 1, by Newton-Schulz iteration."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalize_matrices(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    result: Tensor = matrices / (matrices.norm(dim=(-2, -1), keepdim=True) + 1e-12)
    result = result.bfloat16() if result.is_cuda else result
    for _ in range(5):
        gram = result @ result.mT
        result = result.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), result, beta=a)
    return result.to(matrices.dtype)


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the magnitude of AdamW's, so both can use one learning rate."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        groups = [{"params": group} for group in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> Any:  # type: ignore[override]
        for group in self.param_groups:
            weights, learning_rate = group["params"], group["lr"]
            gradients = torch.stack([weight.grad for weight in weights])
            state = self.state[weights[0]]
            state["momentum"] = gradients.lerp(state.get("momentum", gradients), _MOMENTUM)
            updates = orthogonalize_matrices(gradients.lerp(state["momentum"], _MOMENTUM))
            step_size = 0.2 * learning_rate * max(weights[0].shape) ** 0.5
            torch._foreach_mul_(weights, 1 - learning_rate * group["weight_decay"])
            torch._foreach_add_(weights, updates.contiguous().unbind(), alpha=-step_size)
