"""Resolving `Config.device`, for the engines and the FID feature network."""

import os
from typing import TYPE_CHECKING

from ..errors import EngineError

if TYPE_CHECKING:
    import torch

# A call on a GPU takes 50 to 90 ms to launch its kernels, which a smaller call does not recover.
_MIN_GPU_ELEMENTS = 500


def select_device(name: str, element_count: int) -> str:
    """The device name for a call that generates `element_count` elements in all."""
    return "cpu" if name == "auto" and element_count < _MIN_GPU_ELEMENTS else name


def resolve_device(name: str) -> "torch.device":
    import torch  # `import sdk` must not load it

    gpu_count = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if gpu_count and name in ("auto", "cuda") and "LOCAL_RANK" in os.environ:  # set by torchrun
        return torch.device("cuda", int(os.environ["LOCAL_RANK"]) % gpu_count)
    if name == "auto":
        return torch.device("cuda" if gpu_count else "cpu")
    available = ["cpu", *["cuda"] * (gpu_count > 0), *(f"cuda:{i}" for i in range(gpu_count))]
    if name != "cpu" and torch.backends.mps.is_available():
        available.append("mps")
    if name not in available:
        choices = ", ".join(f'"{choice}"' for choice in ("auto", *available))
        raise EngineError(f'the device "{name}" is not available here; the choices are {choices}')
    return torch.device(name)
