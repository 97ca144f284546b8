"""A system of difference constraints on the shifts of rigid bodies along one axis."""

import copy
from typing import Self

import numpy as np

from ..solver.difference_bounds import DifferenceBoundMatrix

STATIC = 0  # the body that never moves: the canvas, the master and locked shapes
_EPSILON = 1e-7


class ShiftSystem:
    """`_matrix.bounds[a, b]` is the tightest implied upper bound on shift[b] - shift[a].

    The matrix is kept closed under shortest paths. A constraint that is accepted therefore leaves
    the system feasible, and bodies can be assigned one at a time without backtracking.
    """

    def __init__(self, body_count: int) -> None:
        self._matrix = DifferenceBoundMatrix.from_shape(body_count)

    def copy(self) -> Self:
        return copy.copy(self)  # `_matrix` is replaced, never modified

    def constrain(self, a: int, b: int, low: float = -np.inf, high: float = np.inf) -> bool:
        """Require low <= shift[b] - shift[a] <= high. If that is infeasible, return False."""
        if max(low, -self._matrix.bounds[b, a]) > min(high, self._matrix.bounds[a, b]) + _EPSILON:
            return False
        for i, j, bound in ((a, b, high), (b, a, -low)):
            if bound < self._matrix.bounds[i, j] - _EPSILON:
                bound = max(bound, -self._matrix.bounds[j, i])  # no negative cycle from float error
                self._matrix = self._matrix.tighten(i, j, bound)
        return True

    def assign(self, body: int, preferred: float) -> float:
        """Fix the shift of `body` to the feasible value that is nearest to `preferred`."""
        low, high = -self._matrix.bounds[body, STATIC], self._matrix.bounds[STATIC, body]
        shift = float(min(max(preferred, low), high))
        self.constrain(STATIC, body, shift, shift)
        return shift
