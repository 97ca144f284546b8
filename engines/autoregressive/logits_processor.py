"""The logits processor of one edge: decoding space restriction (section 3.3 of the paper).

B beams, M slots, C candidates. Candidates are fractions of the canvas.
"""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from sdk import AutoregressiveOptions

from ..conditioning import to_device
from ..nn.layers import ConstantTensor
from ..sampling import sample_categorical
from .bounds import TOLERANCE
from .heads import Candidates
from .intervals import FeasibleIntervals

_BUCKETS = 96  # candidates in the same bucket of the canvas count as one value
_PADDED_BUCKETS = 112  # whole SIMD vectors; otherwise rounding would depend on the batch
_DECAY_LENGTH = 0.025  # no candidate is over 1.5 from an interval, so no weight underflows to 0
_DRAFT_DECAY_LENGTH = 0.001
_MIN_LOG_WEIGHT, _MIN_BUCKET_MASS = -60.0, 1e-36
_STEP_SLOPE = 2.0**40  # a steep slope replaces a comparison, which takes ten times as long
_SNAP_TOLERANCES = ConstantTensor([0, -TOLERANCE, TOLERANCE])


class SamplingParams(NamedTuple):
    min_p: Tensor  # [] probability pruning: the minimum, relative to the most probable value
    inverse_temperature: Tensor  # []

    @classmethod
    def from_options(cls, options: AutoregressiveOptions, device: torch.device) -> Self:
        values = options.threshold * options.probability_pruning, 1 / options.temperature
        return cls(*(to_device(np.array(value, np.float32), device) for value in values))


def sample_edge(
    candidates: Candidates,
    intervals: FeasibleIntervals,
    params: SamplingParams,
    noise: Tensor,
    has_draft: Tensor,
) -> tuple[Tensor, Tensor]:
    """The sampled value [B, 1], and the probability mass [B, 1] that constraint pruning kept."""
    # Constraint pruning. A candidate just outside moves to the boundary and keeps some weight,
    # so a full-width image under a margin stays full width, and no interval is too narrow.
    values = candidates.values.clamp(*intervals.find_nearest(candidates.values))
    decay = ((values - candidates.values).abs() * (-1 / _DECAY_LENGTH)).exp()
    weights = decay * candidates.logits.softmax(-1)
    # A draft nearly determines the edge, so the weight is concentrated around the mean.
    total = _sum_sequentially(weights)
    deviations = (values - _sum_sequentially(weights * values) / total).abs()
    log_weights = deviations * (has_draft * (-1 / _DRAFT_DECAY_LENGTH))
    weights = weights * log_weights.clamp(min=_MIN_LOG_WEIGHT).exp()
    weights = weights * (total / _sum_sequentially(weights))

    # Several candidates may have the same value, so min-p and temperature apply to their total.
    buckets = (values * _BUCKETS + 0.5).long()
    # A GPU adds in nondeterministic order. In float64, the error is too small to change a sample.
    terms = weights.double() if weights.is_cuda else weights
    masses = terms.new_full((terms.shape[0], _PADDED_BUCKETS), _MIN_BUCKET_MASS)
    masses = masses.scatter_add(1, buckets, terms).float()
    ratios = masses / masses.amax(1, keepdim=True)
    factors = (ratios.log() * (params.inverse_temperature - 1)).exp() * (ratios >= params.min_p)
    index = sample_categorical(weights * factors.gather(1, buckets), noise)
    return values.gather(1, index), masses.sum(1, keepdim=True)


def _sum_sequentially(values: Tensor) -> Tensor:
    """[B, 1]. The last bit of `Tensor.sum` depends on the row's alignment in memory."""
    return values.cumsum(1)[:, -1:]


def snap_to_grid(
    value: Tensor, intervals: FeasibleIntervals, origin: Tensor | None, grid_size: Tensor
) -> Tensor:
    """[B, 1] in steps: the nearest grid point in the nearest interval, or else its upper end."""
    low, high = intervals.find_nearest(value)
    values = torch.cat([value, low, high], 1) + _SNAP_TOLERANCES.to(value)
    index, first, last = ((values if origin is None else values - origin) / grid_size).chunk(3, 1)
    first, last = first.ceil(), last.floor()
    offset = index.round().clamp(first, last) * grid_size
    return torch.where(first > last, high, offset if origin is None else origin + offset)


def enforce_gaps(values: Tensor, neighbors: Tensor, gaps: Tensor, step: Tensor) -> Tensor:
    """Moves `values` [B, C] that follow one of `neighbors` [B, M] to at least `gaps` past it.

    Left and right are sampled before the top, when a new row could still satisfy a separation
    clause. Without this, a box that the model puts flush against its neighbor would be forced out
    of the row. For gaps before a neighbor, negate `values` and `neighbors`.
    """
    ramps = values.unsqueeze(1) * _STEP_SLOPE - ((neighbors - step / 2) * _STEP_SLOPE).unsqueeze(2)
    # For a value that precedes the neighbor, or a gap of 0, the minimum is far below 0.
    minima = ramps.minimum((neighbors + gaps + 4).masked_fill(gaps == 0, 0).unsqueeze(2))
    return values.maximum(minima.amax(1) - 4)
