"""Length-bucketed batching. The dataset stays on the device, and batches are built there."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from .augmentation import augment_batch
from .samples import Sample, SampleBatch
from .tasks import TrainingBatch, build_training_batch

_SUPPLEMENT_WEIGHT = 0.4
_BUCKET_BOUNDARIES = (3, 5, 7, 10, 14, 20, 27, 37)  # one bucket per batch minimizes padding


def bucket_by_length(samples: Sequence[Sample], device: torch.device) -> list[SampleBatch]:
    buckets: dict[int, list[Sample]] = {}
    for sample in samples:
        buckets.setdefault(bisect_left(_BUCKET_BOUNDARIES, len(sample.labels)), []).append(sample)
    return [SampleBatch.from_samples(buckets[index], device) for index in sorted(buckets)]


class BatchLoader:
    """Builds batches of about `slots` element slots, using torch's global random state."""

    def __init__(
        self, samples: Sequence[Sample], slots: int, in_reading_order: bool, device: torch.device
    ) -> None:
        self.buckets, self.in_reading_order = bucket_by_length(samples, device), in_reading_order
        self.batch_sizes = [max(1, slots // (bucket.mask.shape[1] + 1)) for bucket in self.buckets]
        self.sample_weights = [
            torch.where(bucket.supplementary, _SUPPLEMENT_WEIGHT, 1).float()
            / (bucket.mask.sum(1) / 20).clamp(min=1)  # long layouts would dominate the run time
            for bucket in self.buckets
        ]
        totals = [float(weights.sum()) for weights in self.sample_weights]
        self.bucket_cdf = np.cumsum(np.divide(totals, self.batch_sizes))  # unnormalized

    def sample_batch(self, step: int, augmentation: float) -> TrainingBatch:
        # A golden-ratio sequence interleaves the buckets more evenly than random sampling.
        index = int(self.bucket_cdf.searchsorted(step * 0.6180339887 % 1 * self.bucket_cdf[-1]))
        cdf = self.sample_weights[index].cumsum(0)
        rows = torch.searchsorted(cdf, cdf[-1] * cdf.new_empty(self.batch_sizes[index]).uniform_())
        batch = self.buckets[index].select_rows(rows)
        batch = augment_batch(batch, self.in_reading_order, augmentation)
        return build_training_batch(batch, self.in_reading_order)

    def iterate_epoch(self) -> Iterator[TrainingBatch]:
        """Yields every sample once, without augmentation."""
        for bucket, batch_size in zip(self.buckets, self.batch_sizes, strict=True):
            for start in range(0, len(bucket.labels), batch_size):
                batch = bucket.select_rows(slice(start, start + batch_size))
                yield build_training_batch(batch, self.in_reading_order)
