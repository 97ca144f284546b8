"""The base class of both engines: extra elements, batching and conversion to layouts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

import numpy as np
import torch

from sdk import Layout, ModelInfo, Problem
from sdk.domain.geometry import Array
from sdk.pipeline.scheduler import group_into_batches

from .batching import ProblemBatch
from .extras import sample_extra_labels
from .nn.conditioned_network import ConditionedNetwork
from .ordering import assign_in_reading_order
from .runtime.dispatch import has_graphs
from .runtime.forking import make_fork_safe
from .serialization import group_interchangeable

# Element slots per batch. On a CPU, more would use memory without increasing throughput.
_CPU_SLOTS, _ACCELERATOR_SLOTS = 500, 40_000
_INEQUALITIES_PER_SLOT = 50
_MAX_CONCURRENT_CALLS = 4  # more threads would only contend for the GIL

_Generators = dict[int, np.random.Generator]  # by problem index
_PreparedBatch = tuple[list[int], ProblemBatch, Array]  # with its problem indices and group ids


class Engine[Net: ConditionedNetwork, Options](ABC):
    """Holds no state between calls, so threads may share it."""

    def __init__(self, network: Net, model: ModelInfo, options: Options) -> None:
        self.network, self.model, self.options = network, model, options

    @property
    def concurrent_calls(self) -> int | None:
        """An ONNX graph runs on one core, so each of torch's threads can run one call."""
        thread_count = min(torch.get_num_threads(), _MAX_CONCURRENT_CALLS)
        return thread_count if has_graphs(self.network) else None

    @property
    @abstractmethod
    def relative_memory_cost(self) -> float:
        """The memory per problem under `options`, where 1 is what the slot budgets assume."""

    @abstractmethod
    def start_prediction(
        self, batch: ProblemBatch, group_ids: Array, rngs: Sequence[np.random.Generator]
    ) -> Callable[[], Array]:
        """Queues the work on the device. The returned function waits for it, and gives [B, N, 4]
        edges in steps: left, right, top and bottom. `group_ids` is from `group_interchangeable`."""

    @make_fork_safe
    @torch.inference_mode()
    def propose(self, problems: Sequence[Problem], seeds: Sequence[int]) -> Sequence[Layout]:
        with _disable_autocast(self.network.device.type):
            problems, rngs = self._add_extras(problems, seeds)
            layouts: dict[int, Layout] = {}
            for (indices, batch, group_ids), edges in self._run_batches(problems, seeds, rngs):
                edges = edges.clip(0, batch.canvas_size.repeat(2, 1)[:, None])
                if not self.network.reads_text:
                    edges = assign_in_reading_order(edges, group_ids, batch.tables)
                layouts.update(zip(indices, _build_layouts(batch, edges), strict=True))
        return [layouts[i] if i in layouts else p.layout([]) for i, p in enumerate(problems)]

    def _run_batches(
        self, problems: Sequence[Problem], seeds: Sequence[int], extra_rngs: _Generators
    ) -> Iterator[tuple[_PreparedBatch, Array]]:
        """Yields a batch's edges after starting the next batch, so that a GPU stays busy while the
        host builds the layouts of the previous batch and the inputs of the following one."""
        running: list[tuple[_PreparedBatch, Callable[[], Array]]] = []
        for indices in self._group_problems(problems):
            batch = ProblemBatch.from_problems([problems[i] for i in indices], self.model)
            rngs = [extra_rngs.get(i) or np.random.default_rng(seeds[i]) for i in indices]
            group_ids = group_interchangeable(batch)
            finished = [(prepared, fetch_edges()) for prepared, fetch_edges in running]
            running = [((indices, batch, group_ids), self.start_prediction(batch, group_ids, rngs))]
            yield from finished
        yield from ((prepared, fetch_edges()) for prepared, fetch_edges in running)

    def _add_extras(
        self, problems: Sequence[Problem], seeds: Sequence[int]
    ) -> tuple[list[Problem], _Generators]:
        """The problems with their extra elements, and the generators that sampled those."""
        expanded = list(problems)
        predictor, device = self.network.label_predictor, self.network.device
        rngs = {i: np.random.default_rng(seeds[i]) for i, p in enumerate(problems) if p.spec.extra}
        if specs := [problems[index].spec for index in rngs]:
            extras = sample_extra_labels(predictor, self.model, specs, [*rngs.values()], device)
            for index, labels in zip(rngs, extras, strict=True):
                expanded[index] = problems[index].with_extra(labels)
        return expanded, rngs

    def _group_problems(self, problems: Sequence[Problem]) -> Iterator[list[int]]:
        """Batches of indices. A batch is padded to its maximum element and inequality counts."""
        sizes = [len(problem.spec.elements) for problem in problems]
        costs = [
            size + 4 + (p.table.inequality_count // _INEQUALITIES_PER_SLOT if p.requirements else 0)
            for size, p in zip(sizes, problems, strict=True)
        ]
        max_slots = _CPU_SLOTS if self.network.device.type == "cpu" else _ACCELERATOR_SLOTS
        return group_into_batches(
            (index for index, size in enumerate(sizes) if size),
            max_cost=int(max_slots / max(1, self.relative_memory_cost)),
            cost=costs.__getitem__,
            size=sizes.__getitem__,
        )


def _build_layouts(batch: ProblemBatch, edges: Array) -> list[Layout]:
    starts, ends = edges[batch.mask].reshape(-1, 2, 2).T
    xywh = np.vstack([starts, ends - starts])
    specs, integers = [problem.spec for problem in batch.problems], xywh.astype(np.int64)
    if (xywh == integers).all() and not any(spec.canvas.decimals for spec in specs):
        boxes = zip(*integers.tolist(), strict=True)  # already in canvas units
        return [Layout.from_spec(spec, islice(boxes, len(spec.elements))) for spec in specs]
    boxes = zip(*xywh.tolist(), strict=True)
    return [p.layout(islice(boxes, len(p.spec.elements))) for p in batch.problems]


def _disable_autocast(device_type: str) -> AbstractContextManager[object]:
    """Inference runs in full precision, even if the host application has enabled autocast."""
    is_enabled = torch.is_autocast_enabled(device_type)
    return torch.autocast(device_type, enabled=False) if is_enabled else nullcontext()
