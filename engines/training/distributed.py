"""Data-parallel training under torchrun. Without torchrun, the world size is 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel


class DistributedContext(NamedTuple):
    device: torch.device
    rank: int = 0
    world_size: int = 1

    def wrap_module(self, module: nn.Module) -> nn.Module:
        """Averages the gradients of `module` across ranks. Blocks until every rank calls it."""
        return DistributedDataParallel(module) if self.world_size > 1 else module

    def broadcast_value(self, value: float) -> float:
        """Returns the `value` of rank 0, so that all ranks make the same decisions."""
        if self.world_size == 1:
            return value
        distributed.broadcast(tensor := torch.tensor(value, device=self.device), 0)
        return float(tensor)


@contextmanager
def join_process_group(device: torch.device) -> Iterator[DistributedContext]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield DistributedContext(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield DistributedContext(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
