"""The diffusion `Generator`."""

from collections.abc import Callable, Sequence

import numpy as np

from sdk import Config, DiffusionOptions
from sdk.domain.geometry import Array

from ..base import Engine
from ..batching import ProblemBatch, compute_grid_sizes
from ..conditioning import ConditioningBatch, ConditioningFeatures, pad_stack, to_device
from ..loading import load_network
from ..nn.text_encoder import encode_texts
from ..scoring import ScoringInputs, score_candidates
from ..serialization import serialize_problems
from .constraints import ConstraintTensors
from .guidance import encode_context
from .model import NAME, Architecture, Denoiser
from .projection import Projection
from .sampling import count_noise_samples, sample_boxes, snap_to_grid

_VIOLATION_COST = 300.0  # per canvas length
_NOISE_SAMPLES_PER_SLOT = 500  # these take as much memory as one element slot


class DiffusionEngine(Engine[Denoiser, DiffusionOptions]):
    @property
    def relative_memory_cost(self) -> float:
        noise_cost = count_noise_samples(self.options) / _NOISE_SAMPLES_PER_SLOT
        return self.options.candidates * ((2 if self.options.guidance else 1) + noise_cost)

    def start_prediction(
        self, batch: ProblemBatch, group_ids: Array, rngs: Sequence[np.random.Generator]
    ) -> Callable[[], Array]:
        device, options, problems = self.network.device, self.options, batch.problems
        candidate_count, constraints, scoring = options.candidates, None, None
        # A copy to a GPU waits for the queued work, so all copies come first.
        inputs = ConditioningBatch.from_features(self._build_features(batch, group_ids), device)
        noise_shape = candidate_count, count_noise_samples(options)
        noises = [
            rng.standard_normal((*noise_shape, len(problem.spec.elements) + 1, 4), np.float32)
            for problem, rng in zip(problems, rngs, strict=True)
        ]
        noise = pad_stack(noises, 0, device).flatten(0, 1).transpose(0, 1)
        sizes = batch.canvas_size, compute_grid_sizes(batch.tables, batch.mask)
        canvas_size, grid_sizes = (to_device(array.astype(np.float32), device) for array in sizes)
        if options.projection and any(problem.spec.constraints for problem in problems):
            constraints = ConstraintTensors.from_problems(problems, candidate_count, device)
        if candidate_count > 1:
            may_nest = batch.compute_nesting_mask(self.model)
            scoring = ScoringInputs.from_conditioning(inputs, may_nest, self.model.tidy)

        context = encode_context(self.network, inputs, options)
        projection = constraints and Projection(constraints, context.variances[: noise.shape[1]])
        xywh = sample_boxes(self.network, context, noise, projection, options)
        boxes = snap_to_grid(
            xywh.view(len(problems), candidate_count, -1, 4)[:, :, 1:],
            ~inputs.pins.isnan().unsqueeze(1),
            canvas_size[:, None, None],
            grid_sizes[:, None, :, None],
        )
        if scoring is not None:
            costs = score_candidates(scoring, boxes, canvas_size)
            if projection is not None:
                costs += _VIOLATION_COST * projection.compute_violation(xywh).view_as(costs)
            boxes = boxes.take_along_dim(costs.argmin(1)[:, None, None, None], 1)
        return lambda: boxes[:, 0].cpu().numpy().astype(float)

    def _build_features(self, batch: ProblemBatch, group_ids: Array) -> ConditioningFeatures:
        features = serialize_problems(batch, self.model)
        if self.network.reads_text:
            encoded = encode_texts([e.text for p in batch.problems for e in p.spec.elements])
            features = features._replace(texts=np.zeros((*batch.mask.shape, encoded.shape[1]), int))
            features.texts[batch.mask], group_ids = encoded, batch.mask
        is_peer = (group_ids[:, :, None] == group_ids[:, None]) & batch.mask[:, :, None]
        features.ranks[..., 0], features.ranks[..., 1] = np.tril(is_peer, -1).sum(2), is_peer.sum(2)
        return features


def load(config: Config) -> DiffusionEngine:
    """The entry point."""
    network, model = load_network(config, NAME, Architecture, Denoiser)
    return DiffusionEngine(network, model, config.diffusion)
