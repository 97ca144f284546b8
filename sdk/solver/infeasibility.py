"""Fast infeasibility proofs. Each tests a relaxation, so it is sound but incomplete."""

import math

import numpy as np

from ..domain.constraints import AREA_TOLERANCE
from ..domain.geometry import Array
from ..lowering.primitives import END, SIZE, START, Row
from ..lowering.table import ConstraintTable, LinearRows
from .backends.linear_program import LinearProgram
from .deadline import Deadline
from .difference_bounds import get_pairwise_bounds
from .points import get_spans
from .propagation import Ranges, propagate_bounds

_MAX_BOXES_PER_AXIS = 12
_EPSILON = 1e-6
_AREA_EPSILON = 1e-12  # of the capacity, which includes the tolerance; a step can be 1e-9 of it


def is_provably_infeasible(table: ConstraintTable, deadline: Deadline) -> bool:
    if (ranges := propagate_bounds(table)) is None:
        return True
    return exceeds_capacity(table, ranges) or is_lp_infeasible(table, ranges, deadline)


def is_lp_infeasible(table: ConstraintTable, ranges: Ranges, deadline: Deadline) -> bool:
    """Whether the LP relaxation of the rows, or of the area ratios, is infeasible."""
    return _are_rows_infeasible(table, deadline) or _are_areas_infeasible(table, ranges, deadline)


def exceeds_capacity(table: ConstraintTable, ranges: Ranges, integer_starts: bool = False) -> bool:
    """Whether boxes that must be disjoint need more space than is available, in real numbers or
    with `integer_starts`."""
    if not table.disjoint:
        return False
    pairwise = get_pairwise_bounds(table)
    for elements, gap in dict.fromkeys(disjoint for _, disjoint in table.disjoint):
        index = get_spans(np.arange(len(ranges.lows)))[list(elements)]
        sizes = ranges.lows[index[..., SIZE]] + gap
        starts, ends = index[..., START].T, index[..., END].T
        padding = np.zeros_like(sizes)
        if integer_starts and (ranges.highs[starts] >= np.ceil(ranges.lows[starts])).all():
            # The next box starts at an integer, so size + gap is effectively rounded up.
            padding = np.ceil(sizes - table.tolerance) - sizes
        sizes += padding
        # [axis, N, N] upper bounds on the joint extent of two boxes, and on the gap between them.
        extents, gaps = (
            np.stack([pairwise.get_upper_bounds(first[k, :, None], second[k], k) for k in (0, 1)])
            for first, second in ((ends, starts), (starts, ends))
        )
        extents = np.maximum(extents, 0) + gap + table.tolerance * len(elements)
        must_overlap = np.maximum(gaps, gaps.mT) < gap - table.tolerance
        for group in _list_groups(extents):
            capacity = extents[:, group[:, None], group].max((1, 2)) + padding[group].max(0)
            if _exceeds_area(sizes[group] / capacity):
                return True
            for axis in (0, 1):
                stack = group[_find_clique(must_overlap[axis, group[:, None], group])]
                if sizes[stack, 1 - axis].sum() > capacity[1 - axis]:
                    return True
    return False


def _list_groups(extents: Array) -> list[Array]:
    """Index groups: all boxes, then each box with those bound closest to it, as by a container."""
    symmetric = np.maximum(extents, extents.mT)
    to_others = np.where(np.eye(extents.shape[1], dtype=bool), np.inf, symmetric)
    nearest = (symmetric <= to_others.min(-1, keepdims=True) * (1 + _EPSILON)).all(0)
    groups = dict.fromkeys(tuple(np.flatnonzero(row)) for row in (np.ones(len(nearest)), *nearest))
    return [np.array(group) for group in groups if len(group) > 1]


def _exceeds_area(fractions: Array) -> bool:
    """Tests the total area, also under the dual feasible functions of Fekete and Schepers, which
    count a box as 1 / k of an axis along which only k such boxes fit."""
    k = np.arange(1, _MAX_BOXES_PER_AXIS + 1)[:, None, None]
    scales = np.concatenate([fractions[None], (np.ceil((k + 1) * fractions) - 1).clip(0) / k])
    return bool((scales[..., 0] @ scales[..., 1].T > 1 + _AREA_EPSILON).any())


def _find_clique(adjacency: Array) -> list[int]:
    members: list[int] = []
    candidates = np.ones(len(adjacency), bool)
    for node in np.argsort(-adjacency.sum(1), kind="stable").tolist():
        if candidates[node]:
            members.append(node)
            candidates &= adjacency[node]
    return members


def _are_rows_infeasible(table: ConstraintTable, deadline: Deadline) -> bool:
    lows, highs = Ranges.from_canvas(table)
    program = LinearProgram(np.zeros_like(lows), lows, highs)
    program.add_rows(table.rows._replace(bounds=table.rows.bounds + table.epsilon))
    return program.solve(deadline) is None and program.is_infeasible


def _are_areas_infeasible(table: ConstraintTable, ranges: Ranges, deadline: Deadline) -> bool:
    """Area ratios are linear in the logarithms of the sizes."""
    if not table.areas:
        return False
    is_size = (np.arange(len(ranges.lows)) % 4 == SIZE) & (ranges.lows > 0)
    rows = [
        Row(tuple(zip(sizes, (1, 1, -1, -1), strict=True)), math.log(max_ratio + AREA_TOLERANCE))
        for sizes, max_ratio in zip(*(array.tolist() for array in table.area_arrays), strict=True)
        if is_size[sizes].all()
    ]
    lows, highs = np.where(is_size, np.log(np.where(is_size, ranges, 1)), [[-np.inf], [np.inf]])
    program = LinearProgram(np.zeros(len(is_size)), lows, highs)
    program.add_rows(LinearRows.from_rows(rows))
    program.add_rows(_build_size_ratios(table.rows, ranges, is_size))
    return program.solve(deadline) is None and program.is_infeasible


def _build_size_ratios(rows: LinearRows, ranges: Ranges, is_size: Array) -> LinearRows:
    """Rows in log space: p * x - q * y <= c implies x / y <= (q + c / y) / p."""
    signs = np.sign(rows.coefficients)
    pairs = (signs[:, 0] * signs[:, 1] < 0) & (signs[:, 2] == 0)
    pairs &= is_size[rows.measures[:, :2]].all(1)
    rows, signs = rows.take(pairs), signs[pairs]
    y, p, q = rows.measures[signs < 0], rows.coefficients[signs > 0], -rows.coefficients[signs < 0]
    max_ratios = (q + np.maximum(*(rows.bounds / bound[y] for bound in ranges))) / p
    return LinearRows(rows.measures, signs, np.log(max_ratios.clip(1e-12)) + _EPSILON)
