"""Linearization of area ratios around a point (the convex-concave procedure).

In log space, a ratio is a sum over four sizes. A tangent bounds each logarithm of the smaller box
from above, and chords bound those of the larger from below. So the rows imply the ratio, and the
linearization point satisfies the rows if it satisfies the ratio.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import SIZE
from ..lowering.table import TERM_COUNT, ConstraintTable, LinearRows
from .backends.linear_program import LinearProgram
from .points import AREA_EPSILON

_FACTORS = np.array([1 / 8, 1 / 3, 0.6, 0.8, 0.93, 1, 1.07, 1.25, 1.7, 3, 8])
_SLOPES = np.diff(np.log(_FACTORS)) / np.diff(_FACTORS)
_OFFSETS = np.log(_FACTORS[1:]) - _SLOPES * _FACTORS[1:]
_MIN_SIZE, _MAX_LOG_FACTOR = 1e-3, math.log(_FACTORS[-1])
_MAX_DRIFT = 0.03  # of the logarithm of a size from its anchor
_ROUNDING_ERROR, _MAX_MARGIN = 0.5, 0.06
_RATIO_PENALTY, _MARGIN_PENALTY = 1e5, 20.0  # per step; the first exceeds the penalty of a clause


class AreaLinearization:
    """The area rows of one LP. A size's anchor is the value at which its rows are exact."""

    def __init__(self, table: ConstraintTable, program: LinearProgram, point: Array) -> None:
        self.program = program
        self.sizes, self.max_ratios = table.area_arrays
        self.ratios: list[int] = []
        self.anchors = point.clip(_MIN_SIZE)
        self.scale = float(np.median(self.anchors[SIZE::4]))  # converts logarithms to steps
        self.log_variables = np.zeros(len(point), int)  # by size: log(size / anchor)

    def find_stale_ratios(self, point: Array) -> list[int]:
        """The active ratios that have a size at `point` too far from its anchor."""
        drifts = abs(np.log(point.clip(_MIN_SIZE) / self.anchors))[self.sizes[self.ratios]]
        return list(compress(self.ratios, (drifts > _MAX_DRIFT).any(1)))

    def set_ratios(self, ratios: list[int], point: Array, stale_ratios: Sequence[int]) -> None:
        """Sets the active `ratios`. New rows cost many simplex iterations, so active sizes keep
        their anchors, except those of `stale_ratios`. All others are anchored at `point`."""
        if ratios == self.ratios and not stale_ratios:
            return
        program, kept = self.program, np.zeros(len(point), bool)
        kept[self.sizes[self.ratios]], kept[self.sizes[list(stale_ratios)]] = True, False
        self.ratios, self.anchors = ratios, np.where(kept, self.anchors, point.clip(_MIN_SIZE))
        larger = np.unique(self.sizes[ratios, 2:])
        if len(new := larger[self.log_variables[larger] == 0]):
            self.log_variables[new] = program.add_variables(len(new), self.scale * _MAX_LOG_FACTOR)
        chords = zip(larger, self.anchors[larger], strict=True)
        program.set_rows("chords", chords, np.inf, self._build_chords)
        keys = list(zip(ratios, *self.anchors[self.sizes[ratios]].T.tolist(), strict=True))
        program.set_rows("ratios", keys, _RATIO_PENALTY, self._build_rows)
        # With a small margin, plain rounding preserves the ratio, which avoids an integer search.
        program.set_rows("margins", keys, _MARGIN_PENALTY, partial(self._build_rows, margin=True))

    def _build_chords(self, keys: list[tuple[int, float]]) -> LinearRows:
        sizes = np.array([size for size, _ in keys])[:, None]
        shape = len(keys), len(_SLOPES), TERM_COUNT
        measures, coefficients = np.zeros(shape, int), np.zeros(shape)
        measures[..., 0], coefficients[..., 0] = self.log_variables[sizes], 1
        measures[..., 1], coefficients[..., 1] = sizes, -self.scale * _SLOPES / self.anchors[sizes]
        bounds = np.tile(self.scale * _OFFSETS, len(keys))
        return LinearRows(np.concatenate(measures), np.concatenate(coefficients), bounds)

    def _build_rows(self, keys: list[tuple[int, ...]], margin: bool = False) -> LinearRows:
        ratios = [ratio for ratio, *_ in keys]
        measures = self.sizes[ratios]
        anchors = self.anchors[measures]
        coefficients = self.scale / anchors
        measures[:, 2:], coefficients[:, 2:] = self.log_variables[measures[:, 2:]], -1
        log_ratios = np.log(anchors) @ [1, 1, -1, -1]
        slack = np.log(self.max_ratios[ratios] + AREA_EPSILON / 2) - log_ratios
        if margin:
            slack -= (_ROUNDING_ERROR / anchors).sum(1).clip(max=_MAX_MARGIN)
        return LinearRows(measures, coefficients, self.scale * (slack + 2))
