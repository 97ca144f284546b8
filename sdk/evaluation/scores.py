"""The scores of a set of layouts against real ones."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ..domain.geometry import Array
from ..metrics import geometric, similarity
from ..metrics.boxes import LabeledBoxes
from .protocols import EvaluationProtocol

if TYPE_CHECKING:
    from .features import FeatureNetwork


@attrs.frozen(kw_only=True)
class Scores:
    """A score is None if it does not apply, or if an input that it requires was not passed."""

    layouts: int
    miou: float | None
    matches: int | None
    alignment: float
    overlap: float
    collisions: float
    count_distance: float
    blt_iou: float
    blt_overlap: float
    blt_alignment: float
    fid: float | None
    copying: float | None
    violations: float | None = None
    variety: float | None = None

    def to_dict(self) -> dict[str, float]:
        return attrs.asdict(self, filter=lambda _, value: value is not None)


@attrs.frozen(eq=False)
class Scorer:
    protocol: EvaluationProtocol
    real: Sequence[LabeledBoxes]
    training: similarity.LabelGroups
    network: "FeatureNetwork | None"

    def score_layouts(self, layouts: Sequence[LabeledBoxes], is_real: bool = False) -> Scores:
        miou, matches = (None, None) if is_real else similarity.compute_miou(layouts, self.real)
        content = [boxes.exclude_labels(self.protocol.container_labels) for boxes in layouts]
        pair_count = sum(math.comb(len(boxes.labels), 2) for boxes in layouts)
        collision_count = sum(geometric.count_collisions(boxes.corners) for boxes in layouts)
        return Scores(
            layouts=len(layouts),
            miou=miou if matches else None,
            matches=matches,
            alignment=_compute_mean(geometric.compute_alignment, layouts),
            overlap=self.protocol.overlap_scale * _compute_mean(geometric.compute_overlap, content),
            collisions=collision_count / max(1, pair_count),
            count_distance=similarity.compute_count_distance(layouts, self.real),
            blt_iou=_compute_mean(geometric.compute_blt_iou, layouts),
            blt_overlap=_compute_mean(geometric.compute_blt_overlap, layouts),
            blt_alignment=_compute_mean(geometric.compute_blt_alignment, layouts),
            fid=None if is_real else self._compute_fid(layouts),
            copying=similarity.compute_copy_rate(layouts, self.training) if self.training else None,
        )

    def _compute_fid(self, layouts: Sequence[LabeledBoxes]) -> float | None:
        if self.network is None or min(len(layouts), len(self.real)) < 2:
            return None
        return compute_frechet_distance(self.network.extract_features(layouts), self._real_features)

    @cached_property
    def _real_features(self) -> Array:
        assert self.network is not None
        return self.network.extract_features(self.real)


def _compute_mean(metric: Callable[[Array], float], layouts: Sequence[LabeledBoxes]) -> float:
    values = [metric(boxes.corners) for boxes in layouts if boxes.labels]
    return float(np.mean(values)) if values else 0.0


def compute_frechet_distance(first: Array, second: Array) -> float:
    """The distance between Gaussians fitted to two sets of features."""
    first_cov, second_cov = np.cov(first, rowvar=False), np.cov(second, rowvar=False)
    roots = np.sqrt(np.linalg.eigvals(first_cov @ second_cov).real.clip(0))
    mean_term = np.square(first.mean(0, float) - second.mean(0, float)).sum()
    return float(mean_term + first_cov.trace() + second_cov.trace() - 2 * roots.sum())
