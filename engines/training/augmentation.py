"""Data augmentation. Each transform applies to the layouts for which `selected` [B] is True."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from .samples import SampleBatch

_MAX_RIGID_HEIGHT = 0.2


def augment_batch(batch: SampleBatch, in_reading_order: bool, rate: float = 1) -> SampleBatch:
    """`rate` scales the probability of each transform."""
    drop, resize, distort, flip = batch.sample_uniform(4).unbind(1)
    batch = resize_canvas(drop_elements(batch, drop < 0.3 * rate), resize < 0.35 * rate)
    batch = distort_axes(batch, distort < 0.35 * rate)
    return batch if in_reading_order else flip_horizontally(batch, batch.distorted & (flip < 0.3))


def drop_elements(batch: SampleBatch, selected: Tensor) -> SampleBatch:
    """Masks out a random subset of the elements, but never all of a layout's."""
    mask = batch.mask
    dropped = mask & (batch.sample_uniform(mask.shape[1]) < 0.1 + 0.3 * batch.sample_uniform(1))
    selected = selected & dropped.any(1) & (dropped != mask).any(1)
    return batch._replace(mask=mask & ~(dropped & selected[:, None]), subsampled=selected)


def resize_canvas(batch: SampleBatch, selected: Tensor) -> SampleBatch:
    """Changes the canvas height: gaps and tall boxes scale, while short boxes keep their size."""
    spans = batch.boxes[..., 2:] * batch.mask.unsqueeze(-1)
    edges, order = functional.pad(spans.flatten(1), (0, 1), value=1).sort(1)
    bands = edges - functional.pad(edges[:, :-1], (1, 0))
    centers, (tops, bottoms) = (edges - bands / 2).unsqueeze(1), spans.chunk(2, -1)
    rigid = ((tops < centers) & (centers < bottoms) & (bottoms - tops < _MAX_RIGID_HEIGHT)).any(1)
    rigid |= bands < _MAX_RIGID_HEIGHT / 5  # padding
    new_edges = bands.where(rigid, bands * (0.35 + 1.55 * batch.sample_uniform(1))).cumsum(1)
    height = new_edges[:, -1]
    spans = torch.empty_like(edges).scatter_(1, order, new_edges / height[:, None])[:, :-1]
    boxes = torch.cat([batch.boxes[..., :2], spans.reshape(len(spans), -1, 2)], -1)
    # The jitter varies the aspect ratio even of layouts whose bands are all rigid.
    log_scale = height.log() + 0.04 * torch.randn_like(height)
    boxes = boxes.where(selected[:, None, None], batch.boxes)
    return batch._replace(boxes=boxes, log_aspect=batch.log_aspect + log_scale * selected)


def distort_axes(batch: SampleBatch, selected: Tensor) -> SampleBatch:
    """Warps both axes with sinusoids that preserve shared edges and the vertical center line."""
    amplitudes = ((2 * batch.sample_uniform(1, 3) - 1) * selected[:, None, None]).chunk(3, -1)
    x, y = batch.boxes.chunk(2, -1)
    x = x + 0.04 * amplitudes[0] * (2 * math.pi * x).sin()
    y = y + 0.08 * amplitudes[1] * (math.pi * y).sin()
    y = y + 0.03 * amplitudes[2] * (2 * math.pi * y).sin()
    return batch._replace(boxes=torch.cat([x, y], -1).clamp(0, 1), distorted=selected)


def flip_horizontally(batch: SampleBatch, selected: Tensor) -> SampleBatch:
    x, y = batch.boxes.chunk(2, -1)
    x = x.where(~selected[:, None, None], 1 - x.flip(-1))
    return batch._replace(boxes=torch.cat([x, y], -1))
