"""An incremental linear program, solved by HiGHS.

Each variable is its `origin` plus deviation columns, which are initially zero. The simplex method
therefore starts at `origin`, and takes about one iteration for each row that is violated there. The
program may be modified after a solve, and the next solve is warm-started.

A center has no columns: it is the mean of the two edges. So no row may contain both a center and an
edge of one span, as HiGHS rejects a row with a duplicate column.
"""

import weakref
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...domain.geometry import Array
from ...lowering.primitives import CENTER, END, SIZE, START
from ...lowering.table import LinearRows
from ..deadline import Deadline
from ..errors import SolverError
from ..propagation import build_span_equations
from .highs import run_highs

_OPTIONS: dict[str, Any] = {
    **{"output_flag": False, "parallel": "off", "presolve": "off"},
    "simplex_dual_edge_weight_strategy": 1,  # Devex; exact weights are recomputed on each change
}
# A span's columns: an increase and a decrease per measure, and two more segments of size decrease.
_COLUMN_KINDS = np.array([START, START, END, END, SIZE, SIZE, SIZE, SIZE])
_DIRECTIONS = np.array([1, -1, 1, -1, 1, -1, -1, -1])
# For a span's start, end, size and center: the columns and their coefficients.
_COLUMNS = np.array([[0, 1, 0, 0], [2, 3, 0, 0], [4, 5, 6, 7], [0, 1, 2, 3]], np.int32)
_SIGNS = np.array([[1, -1, 0, 0], [1, -1, 0, 0], [1, -1, -1, -1], [0.5, -0.5, 0.5, -0.5]])
_NO_ENTRIES = 0, np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
_solver_pool: list[Any] = []  # creating one takes as long as solving a small LP


class DeviationCosts(NamedTuple):
    """The piecewise linear cost per unit of a measure's deviation from the origin."""

    base_costs: Array  # [3] for a start, an end and a size, in either direction
    breakpoints: Array  # [spans, 2] the size decreases at which `shrink_costs` begin
    shrink_costs: Array  # [2] the costs beyond each breakpoint


class LinearProgram:
    """The first variables are the measures. `origin` must satisfy the span equations."""

    def __init__(
        self, origin: Array, lows: Array, highs: Array, costs: DeviationCosts | None = None
    ) -> None:
        self.solver = _acquire_solver()
        weakref.finalize(self, _solver_pool.append, self.solver)
        self.origin, span_count = origin, len(origin) // 4
        self.limits = (np.array([lows, highs]) - origin).reshape(2, span_count, 4)
        # Each column covers one segment of the deviation, given by its start and its length.
        weights, self.starts, self.lengths = np.zeros((3, span_count, len(_COLUMN_KINDS)))
        if costs is not None:
            weights[:] = costs.base_costs[_COLUMN_KINDS]
            weights[:, -2:], self.starts[:, -2:] = costs.shrink_costs, costs.breakpoints
        self.lengths[:] = np.inf
        self.lengths[:, -3:-1] = self.starts[:, -2:] - self.starts[:, -3:-1]
        self._add_columns(weights.ravel(), *self._compute_bounds(slice(None)))
        self.columns, self.signs, equations = _build_structure(span_count)
        self.row_count = 0
        self.pending: list[tuple[LinearRows, Array, Array]] = []
        self.groups: dict[str, dict[Any, Array]] = {}
        self.values: Array | None = None  # cached until the LP changes
        self.cost = np.inf
        self.add_rows(equations, equal=True)

    def add_variables(self, count: int, high: float) -> Array:
        """Adds `count` auxiliary variables with upper bound `high`, and returns their indices."""
        first, zeros = len(self.origin), np.zeros(count)
        columns = self._add_columns(zeros, zeros - np.inf, zeros + high)
        self.origin = np.concatenate([self.origin, zeros])
        self.columns = np.concatenate([self.columns, columns[:, None].repeat(4, 1)])
        self.signs = np.concatenate([self.signs, zeros[:, None] + [1, 0, 0, 0]])
        return np.arange(first, first + count)

    def add_rows(self, rows: LinearRows, penalty: Any = np.inf, equal: bool = False) -> None:
        """A finite `penalty` makes the rows soft, at that cost per unit of violation."""
        count = len(rows.bounds)
        self.pending.append((rows, np.full(count, penalty), np.full(count, equal)))
        self.row_count, self.values = self.row_count + count, None

    def set_rows(
        self,
        group: str,
        keys: Iterable[Hashable],
        penalty: float | Array,
        build_rows: Callable[[list[Any]], LinearRows] = LinearRows.from_rows,
    ) -> None:
        """Sets `group` to the rows of `keys`. `build_rows` returns equally many rows per key."""
        current, requested = self.groups.setdefault(group, {}), dict.fromkeys(keys)
        if removed := [current.pop(key) for key in [*current] if key not in requested]:
            self._flush_rows()
            free = np.full(len(rows := np.concatenate(removed)), np.inf)
            self.solver.changeRowsBounds(len(rows), rows, -free, free)
            self.values = None
        if new := [key for key in requested if key not in current]:
            first = self.row_count
            self.add_rows(build_rows(new), penalty)
            rows = np.arange(first, self.row_count, dtype=np.int32).reshape(len(new), -1)
            current.update(zip(new, rows, strict=True))

    def set_bounds(self, measure: int, low: float, high: float) -> None:
        """Has no effect on a center, which is bounded only through its edges."""
        span, kind = divmod(measure, 4)
        self.limits[:, span, kind] = low - self.origin[measure], high - self.origin[measure]
        columns = np.arange(len(_COLUMN_KINDS), dtype=np.int32) + len(_COLUMN_KINDS) * span
        bounds = self._compute_bounds(slice(span, span + 1))
        self.solver.changeColsBounds(len(columns), columns, *bounds)
        self.values = None

    def solve(self, deadline: Deadline) -> Array | None:
        if self.values is None:
            self._flush_rows()
            # HiGHS applies the limit to the total run time of the solver object.
            time_limit = self.solver.getRunTime() + deadline.get_solver_timeout()
            self.solver.setOptionValue("time_limit", time_limit)
            run_highs(self.solver, deadline)
            info = self.solver.getInfo()
            if info.primal_solution_status == _import_highspy().kSolutionStatusFeasible:
                deviations = np.array(self.solver.getSolution().col_value)[self.columns]
                self.values = self.origin + np.vecdot(deviations, self.signs)
                self.cost = info.objective_function_value
        deadline.raise_if_expired()
        return self.values

    @property
    def is_infeasible(self) -> bool:
        return bool(self.solver.getModelStatus() == _import_highspy().HighsModelStatus.kInfeasible)

    def _compute_bounds(self, spans: slice) -> Array:
        """[2, columns] the lower and upper bounds of the deviation columns of `spans`."""
        limits = self.limits[:, spans, _COLUMN_KINDS]
        deviations = np.where(_DIRECTIONS > 0, limits, -limits[::-1]) - self.starts[spans]
        return np.asarray(np.minimum(np.maximum(deviations, 0), self.lengths[spans]).reshape(2, -1))

    def _add_columns(self, costs: Array, lows: Array, highs: Array) -> Array:
        first = self.solver.getNumCol()
        self.solver.addCols(len(costs), costs, lows, highs, *_NO_ENTRIES)
        return np.arange(first, first + len(costs), dtype=np.int32)

    def _flush_rows(self) -> None:
        if not self.pending:
            return
        parts, *flags = zip(*self.pending, strict=True)
        rows, (penalties, equal) = LinearRows.join(parts), map(np.concatenate, flags)
        self.pending = []
        # A soft row has one elastic column for each direction in which it can be violated.
        soft, count = penalties < np.inf, len(equal)
        elastic = np.stack([soft, soft & equal], 1)
        costs, indices = penalties.repeat(elastic.sum(1)), np.zeros((count, 2), np.int32)
        indices[elastic] = self._add_columns(costs, 0 * costs, costs + np.inf)
        signs = self.signs[rows.measures] * rows.coefficients[..., None]
        width = 4 * rows.measures.shape[1]
        values = np.concatenate([signs.reshape(count, width), elastic * [-1.0, 1.0]], 1)
        columns = np.concatenate([self.columns[rows.measures].reshape(count, width), indices], 1)
        entries, bounds = values != 0, -rows.get_residuals(self.origin)
        counts = entries.sum(1)
        status = self.solver.addRows(
            *(count, np.where(equal, bounds, -np.inf), bounds, counts.sum()),
            *(counts.cumsum() - counts, columns[entries], values[entries]),
        )
        if status == _import_highspy().HighsStatus.kError:
            raise SolverError("HiGHS rejected a row, possibly for a duplicate column index")


@lru_cache(maxsize=64)
def _build_structure(span_count: int) -> tuple[Array, Array, LinearRows]:
    """[measures, 4] the columns and coefficients of each measure, and the span equations."""
    columns = _COLUMNS + len(_COLUMN_KINDS) * np.arange(span_count, dtype=np.int32)[:, None, None]
    equations = build_span_equations(span_count // 2)
    ends = equations.take((equations.measures % 4 != CENTER).all(1))
    return columns.reshape(-1, 4), np.tile(_SIGNS, (span_count, 1)), ends


def _import_highspy() -> Any:
    import highspy  # slow to import, and a valid proposal needs no LP

    return highspy


def _acquire_solver() -> Any:
    try:
        solver = _solver_pool.pop()
        solver.clearModel()
    except IndexError:
        solver = _import_highspy().Highs()
        for name, value in _OPTIONS.items():
            solver.setOptionValue(name, value)
    return solver
