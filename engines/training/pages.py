"""Preprocessing of article pages whose edges were quantized, on a canvas of one size.

Boxes are left, right, top, bottom. Lengths are in bins of the quantization.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from sdk import ModelInfo
from sdk.domain.geometry import Array

from .samples import Sample

_BIN_COUNT = 127
_VARIANT_COUNT = 6  # for each page; all but the first are reflowed
_LOG_ASPECT_RANGE = np.log([1.27, 1.44])  # from US Letter to A4
_QUANTIZATION_STD, _EQUALITY_STD = 0.29, 0.02
_LINE_HEIGHT, _PARAGRAPH_GAP = (1.75, 0.25), (0.15, 0.15)  # the mean and the std
_MAX_GAP, _MAX_LINE_HEIGHT, _MIN_COLUMN_WIDTH = 5, 2, 30
_REFLOW_LOG_STD = 0.25
_POSTERIOR_TEMPERATURE = 0.7  # journals use few distinct margins, which full noise would blur


def preprocess_pages(
    samples: Sequence[Sample], model: ModelInfo, _notes: Counter[str]
) -> list[Sample]:
    """Replaces each page with variants that have continuous edges and various paper sizes."""
    rng, label_names, pages = np.random.default_rng(0), np.array(model.labels), []
    for sample in samples:
        labels, boxes = label_names[sample.labels].tolist(), sample.boxes * _BIN_COUNT
        predecessors = _find_predecessors(boxes)
        variants = _dequantize_edges(boxes, labels, predecessors, rng)
        for column in _list_columns(boxes, labels, predecessors):
            _reflow_column(variants[1:], column, boxes, rng)
        variants = (variants / _BIN_COUNT).clip(0, 1)
        pages += [
            sample._replace(boxes=variant, log_aspect=rng.uniform(*_LOG_ASPECT_RANGE))
            for variant in variants
            if (variant[:, 1::2] > variant[:, ::2]).all()
        ]
    return pages


def _find_predecessors(boxes: Array) -> dict[int, int]:
    """For each box that directly follows another in its column, the index of that box."""
    left, right, top, bottom = boxes.T[..., None]
    gaps = (top - bottom.T).round()
    follows = (left < right.T) & (right > left.T) & (top > top.T) & (gaps >= -1)
    gaps = np.where(follows, gaps, np.inf)
    return {i: int(row.argmin()) for i, row in enumerate(gaps) if row.min() <= _MAX_GAP}


def _dequantize_edges(
    boxes: Array, labels: list[str], predecessors: dict[int, int], rng: np.random.Generator
) -> Array:
    """[variants, N, 4] samples of a Gaussian posterior, by least squares with perturbed targets.

    Its prior is that of typeset pages: lengths of the same kind that differ by at most one bin
    are equal, and lines and paragraph gaps have their usual height.
    """
    edges, unit = boxes.ravel(), np.eye(boxes.size).reshape(-1, 4, boxes.size)
    observed: dict[Hashable, tuple[Array, float, float]] = {}  # coefficients, target and std
    similar: dict[Hashable, list[Array]] = {}
    for i, (left, right, top, bottom) in enumerate(unit):
        for k, edge in enumerate(unit[i]):
            # Equal horizontal edges are one observation, and so are the tops of columns.
            is_shared = k < 2 or (k == 2 and i not in predecessors)
            key = k, round(2 * boxes[i, k]), None if is_shared else i
            similar.setdefault(key, []).append(edge)
            observed[key] = edge, boxes[i, k], _QUANTIZATION_STD
        if round((bottom - top) @ edges) <= _MAX_LINE_HEIGHT:
            similar.setdefault(("line", labels[i]), []).append(bottom - top)
            observed["line", labels[i]] = bottom - top, *_LINE_HEIGHT
        elif (right - left) @ edges > _MIN_COLUMN_WIDTH and labels[i] == "text":
            similar.setdefault("column", []).append(right - left)
        if (previous := predecessors.get(i)) is not None:
            gap = top - unit[previous, 3]
            similar.setdefault((labels[previous], labels[i]), []).append(gap)
            if round(gap @ edges) <= 0:
                observed["gap", labels[previous], labels[i]] = gap, *_PARAGRAPH_GAP
    equalities = [row for group in similar.values() for row in _equate_lengths(group, edges)]
    equations = [*observed.values(), *((row, 0, _EQUALITY_STD) for row in equalities)]
    rows, targets, stds = map(np.array, zip(*equations, strict=True))
    noise = rng.normal(0, _POSTERIOR_TEMPERATURE, (len(rows), _VARIANT_COUNT))
    noise[len(observed) :] = 0
    weighted = rows / stds[:, None]
    solution = np.linalg.solve(
        weighted.T @ weighted, weighted.T @ ((targets / stds)[:, None] + noise)
    )
    variants: Array = solution.T.reshape(_VARIANT_COUNT, -1, 4)
    for index, previous in predecessors.items():
        variants[:, previous, 3] = np.minimum(variants[:, previous, 3], variants[:, index, 2])
    return variants


def _equate_lengths(lengths: list[Array], edges: Array) -> Iterator[Array]:
    """The differences of the `lengths` (coefficients of `edges`) that may have been equal."""
    first, *others = sorted(lengths, key=lambda length: length @ edges)
    for length in others:
        if round((length - first) @ edges) <= 1:
            yield length - first
        else:
            first = length


def _list_columns(boxes: Array, labels: list[str], predecessors: dict[int, int]) -> list[list[int]]:
    """Runs of titles and texts, from top to bottom. A text that follows a figure is a caption."""
    columns: dict[int, list[int]] = {}  # by the last element
    successor_counts = Counter(predecessors.values())
    for index in boxes[:, 2].argsort().tolist():
        previous = predecessors.get(index, index)
        if {labels[index], labels[previous]} <= {"text", "title"} and successor_counts[index] < 2:
            columns[index] = [*columns.pop(previous, []), index]
    return list(columns.values())


def _reflow_column(
    variants: Array, column: list[int], boxes: Array, rng: np.random.Generator
) -> None:
    """Redistributes the total height of the full-width paragraphs of `column`, in place."""
    widths, heights = (boxes[column, 1::2] - boxes[column, ::2]).round().T
    is_paragraph = (widths >= widths.max() - 1) & (heights > _MAX_LINE_HEIGHT + 1)
    if is_paragraph.sum() < 2:
        return
    old = np.diff(variants[:, column, 2:])[:, is_paragraph, 0]
    new = rng.permuted(old, axis=1) * rng.lognormal(0, _REFLOW_LOG_STD, old.shape)
    growth = np.zeros((len(variants), len(column)))
    growth[:, is_paragraph] = new * old.sum(1, keepdims=True) / new.sum(1, keepdims=True) - old
    variants[:, column, 2] += growth.cumsum(1) - growth
    variants[:, column, 3] += growth.cumsum(1)
