"""COCO's run-length encoded (RLE) masks.

An RLE is `{"size": [height, width], "counts": ...}`. The counts alternate between background and
foreground, in column-major order. They are a list, or a string of 5-bit groups offset by 48, in
which each count after the third is the difference from the count two before it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ..errors import SpecError
from . import limits

Mask = NDArray[np.bool_]  # [height, width]
_ASCII_OFFSET, _VALUE_BITS, _SIGN_BIT, _CONTINUATION_BIT = 48, 0x1F, 0x10, 0x20


def decode_mask(rle: Mapping[str, Any]) -> Mask:
    try:
        (height, width), counts = rle["size"], rle["counts"]
        runs = np.array(_decompress_counts(counts) if isinstance(counts, str) else counts, np.int64)
        if runs.sum() == height * width <= limits.MAX_FILE_BYTES:
            is_foreground = np.arange(len(runs)) % 2 == 1
            return np.repeat(is_foreground, runs).reshape(width, height).T
    except (KeyError, TypeError, ValueError, OverflowError, MemoryError):
        pass
    raise SpecError.at("$.segmentation", "must be an RLE whose counts sum to height * width")


def encode_mask(mask: Mask, is_compressed: bool) -> dict[str, Any]:
    pixels = mask.T.ravel()
    run_starts = np.flatnonzero(np.diff(pixels, prepend=False))
    counts = np.diff(run_starts, prepend=0, append=len(pixels)).tolist()
    encoded_counts = "".join(_compress_counts(counts)) if is_compressed else counts
    return {"size": list(mask.shape), "counts": encoded_counts}


def compute_mask_bbox(mask: Mask) -> list[float]:
    columns, rows = (np.flatnonzero(mask.any(axis)).tolist() for axis in (0, 1))
    if not columns:
        return [0, 0, 0, 0]
    return [columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]]


def trace_mask(mask: Mask) -> list[list[float]]:
    """The outlines of the foreground and of its holes, each as x, y, x, y, ..."""
    edges = np.diff(mask.T, axis=1, prepend=False, append=False)
    columns, rows = np.nonzero(edges)
    runs = shapely.box(columns[::2], rows[::2], columns[::2] + 1, rows[1::2])
    parts = shapely.get_parts(shapely.simplify(shapely.union_all(runs), 0))
    return [
        shapely.get_coordinates(ring)[:-1].ravel().tolist() for ring in shapely.get_rings(parts)
    ]


def _decompress_counts(text: str) -> list[int]:
    counts: list[int] = []
    value = shift = 0
    for character in text:
        group = ord(character) - _ASCII_OFFSET
        value |= (group & _VALUE_BITS) << shift
        shift += 5
        if not group & _CONTINUATION_BIT:
            value -= bool(group & _SIGN_BIT) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def _compress_counts(counts: Sequence[int]) -> Iterator[str]:
    for index, count in enumerate(counts):
        value, has_more = count - (counts[index - 2] if index > 2 else 0), True
        while has_more:
            value, group = value >> 5, value & _VALUE_BITS
            has_more = value != (-1 if group & _SIGN_BIT else 0)
            yield chr(_ASCII_OFFSET + group + has_more * _CONTINUATION_BIT)
