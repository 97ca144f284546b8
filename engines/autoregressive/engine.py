"""The autoregressive `Generator`."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from sdk import AutoregressiveOptions, Config, Problem
from sdk.domain.geometry import Array
from sdk.lowering.table import ConstraintTable

from ..base import Engine
from ..batching import ProblemBatch
from ..conditioning import ConditioningBatch
from ..loading import load_network
from ..serialization import serialize_problems
from .model import NAME
from .network import Architecture, AutoregressiveNetwork, refine_drafts
from .search import SearchRequest, start_search


class AutoregressiveEngine(Engine[AutoregressiveNetwork, AutoregressiveOptions]):
    @property
    def relative_memory_cost(self) -> float:
        return self.options.branches / 4

    def start_prediction(
        self, batch: ProblemBatch, group_ids: Array, rngs: Sequence[np.random.Generator]
    ) -> Callable[[], Array]:
        request = self._build_request(batch)
        if not (self.network.refiner and (is_final := self._refine_drafts(request)).any()):
            finish_all = start_search(self.network, request, rngs, self.options)
            return lambda: finish_all().boxes
        boxes = _round_edges(request.features.drafts, batch.canvas_size)
        if not (indices := np.flatnonzero(~is_final)).size:
            return lambda: boxes
        request, rngs = request.select_problems(indices), [rngs[i] for i in indices.tolist()]
        finish_search = start_search(self.network, request, rngs, self.options)

        def fetch_boxes() -> Array:
            boxes[indices] = finish_search().boxes
            return boxes

        return fetch_boxes

    def _refine_drafts(self, request: SearchRequest) -> Array:
        """Denoises the drafts in place. Returns [B] whether a problem needs no decoding,
        because every element has a draft and nothing constrains it."""
        features, device = request.features, self.network.device
        has_draft = ~np.isnan(features.drafts[..., 0])
        if (drafted := np.flatnonzero(has_draft.any(1))).size:
            batch = ConditioningBatch.from_features(features.select_rows(drafted), device)
            features.drafts[drafted] = refine_drafts(self.network, batch).numpy(force=True)
        is_final = (has_draft == features.mask).all(1)
        for index, table in request.tables.items():
            is_final[index] &= not (table.inequality_count or table.areas or table.multiples)
        return np.asarray(is_final)

    def _build_request(self, batch: ProblemBatch) -> SearchRequest:
        tables, model = batch.tables, self.model
        if not self.options.constraint_pruning:
            tables = {index: _select_pins(batch.problems[index]) for index in tables}
        features = serialize_problems(batch, model, not self.options.serialization)
        may_nest = batch.compute_nesting_mask(model)
        return SearchRequest(features, tables, batch.canvas_size, may_nest, model.tidy)


def _select_pins(problem: Problem) -> ConstraintTable:
    pins = (index for index, item in enumerate(problem.requirements) if item.constraint is None)
    return problem.table.select_owners(pins)


def _round_edges(xywh: Array, canvas_size: Array) -> Array:
    """[B, N, 4] edges in steps, within the canvas and at least one step apart."""
    canvas_size, xywh = canvas_size[:, None], np.nan_to_num(xywh)
    lengths = np.floor(canvas_size)
    starts = (xywh[..., :2] * canvas_size).round().clip(0, (lengths - 1).clip(0))
    ends = ((xywh[..., :2] + xywh[..., 2:]) * canvas_size).round().clip(max=lengths)
    return np.stack([starts, ends.clip(starts + 1)], -1).reshape(xywh.shape)


def load(config: Config) -> AutoregressiveEngine:
    """The entry point."""
    network, model = load_network(config, NAME, Architecture, AutoregressiveNetwork)
    options = config.autoregressive
    if not model.tidy:  # A low temperature favors aligned edges, which such layouts rarely have.
        options = attrs.evolve(options, temperature=options.temperature**0.5)
    return AutoregressiveEngine(network, model, options)
