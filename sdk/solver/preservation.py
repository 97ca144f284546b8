"""Rows that preserve the design of a proposal: its sides, gaps, padding and alignments."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import (
    CENTER,
    END,
    SIZE,
    START,
    Row,
    get_measure,
    require_order,
    to_equality,
)
from .content_model import SIDES, ContentModel
from .points import get_spans

# Penalties per step of violation. Moving a box by one step costs 1.
_OFFSET_PENALTY = 1.2  # for each element of the child's subtree
_ALIGNMENT_PENALTY, _BACKGROUND_PENALTY = 2.0, 10.0
_DEFAULT_SPACING = 0.02  # of the canvas width, without a theme
_MAX_PADDING = 4  # in spacings

SoftRow = tuple[Row, float]


class Order(NamedTuple):
    """`first` ends before `second` starts."""

    first: int
    second: int
    axis: int

    def to_row(self, gap: float = 0) -> Row:
        end, start = (
            get_measure(self.first, self.axis, END),
            get_measure(self.second, self.axis, START),
        )
        return require_order(end, start, gap)


def list_orders(
    model: ContentModel, group: Sequence[int], point: Array, excluded: Collection[int] = ()
) -> list[Order]:
    """Orders that separate each pair in `group` on the axis of its larger gap at `point`.

    Pairs with one of `excluded` are skipped, and so are orders that follow by transitivity.
    """
    spans = get_spans(point)[list(group)].swapaxes(0, 1)  # [axis, N, kind]
    gaps = spans[:, None, :, START] - spans[:, :, None, END]  # from the end of i to the start of j
    is_vertical = np.maximum(gaps[1], gaps[1].T) >= np.maximum(gaps[0], gaps[0].T)
    is_included = np.array([index not in excluded for index in group])
    is_separated = np.outer(is_included, is_included)
    for pair in model.list_exempt_pairs(group):
        is_separated[pair] = False
    orders = []
    for axis in (0, 1):
        ranks = spans[axis, :, CENTER].argsort(kind="stable").argsort()
        precedes = (ranks[:, None] < ranks) & is_separated & (is_vertical == axis)
        is_implied = precedes.astype(np.float32) @ precedes.astype(np.float32) > 0
        pairs = np.argwhere(precedes & ~is_implied).tolist()
        orders += [Order(group[first], group[second], axis) for first, second in pairs]
    return orders


def list_clearance_rows(model: ContentModel, orders: Sequence[Order], scale: float) -> list[Row]:
    """Minimum gaps between siblings and minimum padding, as in the proposal, reduced by `scale`."""
    spans = (get_spans(model.target) * model.context.step).tolist()
    spacing, rows = get_spacing(model), []
    for order in orders:
        gap = spans[order.second][order.axis][START] - spans[order.first][order.axis][END]
        rows.append(order.to_row(_to_whole_steps(model, scale * _limit_length(gap, spacing))))
    canvas, backgrounds = model.layout.canvas, model.context.background_indices
    for parent, children in model.children.items():
        outer = [[0, canvas.width], [0, canvas.height]] if parent is None else spans[parent]
        insets = {
            (child, side): (spans[child][k % 2][k // 2] - outer[k % 2][k // 2])
            * (1 if k < 2 else -1)
            for child in children
            if child not in backgrounds
            for k, side in enumerate(SIDES)
        }
        padding = min((inset for inset in insets.values() if inset >= spacing / 2), default=spacing)
        padding = min(padding, spacing * (_MAX_PADDING if parent is None else 1))
        for (child, side), inset in insets.items():
            if length := _to_whole_steps(model, scale * _limit_length(inset, padding)):
                rows.append(model.context.require_inset(child, side, length))
    return rows


def get_spacing(model: ContentModel) -> float:
    """A typical gap, in canvas units."""
    theme, canvas = model.layout.theme, model.layout.canvas
    return (theme and (theme.spacing or theme.min_font_size)) or _DEFAULT_SPACING * canvas.width


def _limit_length(length: float, maximum: float) -> float:
    """A negative `length` is an overlap, so it says nothing about the intended one."""
    return maximum if length < -1e-9 else min(length, maximum)


def _to_whole_steps(model: ContentModel, length: float) -> float:
    return int(length / model.context.step + 1e-6) * model.context.step


def iter_offset_rows(model: ContentModel) -> Iterator[SoftRow]:
    """Soft equalities that move each child with its parent."""
    parents, subtree_sizes = model.context.parent_indices, [1] * len(model.layout.elements)
    for index in reversed(range(len(subtree_sizes))):
        if (parent := parents[index]) is None:
            continue
        subtree_sizes[parent] += subtree_sizes[index]
        child_box, parent_box = model.layout.elements[index], model.layout.elements[parent]
        for axis, offset in enumerate((child_box.x - parent_box.x, child_box.y - parent_box.y)):
            starts = get_measure(parent, axis, START), get_measure(index, axis, START)
            for row in to_equality(require_order(*starts, offset)):
                yield row, _OFFSET_PENALTY * subtree_sizes[index]


def iter_background_rows(model: ContentModel) -> Iterator[SoftRow]:
    """Soft rows that extend each background as far as its constraints allow."""
    for index in model.context.background_indices:
        for side in SIDES:
            yield to_equality(model.context.require_inset(index, side, 0))[1], _BACKGROUND_PENALTY


def iter_alignment_rows(model: ContentModel) -> Iterator[SoftRow]:
    """Soft equalities between the edges, centers and sizes that are equal among siblings."""
    values, elements = model.target.tolist(), model.layout.elements
    for children in model.children.values():
        clusters: dict[tuple[object, ...], list[int]] = {}
        for child in children:
            for axis in (0, 1):
                for kind in (START, END, CENTER, SIZE):
                    measure = get_measure(child, axis, kind)
                    label = elements[child].label if kind == SIZE else None
                    clusters.setdefault((axis, kind, values[measure], label), []).append(measure)
        for measures in clusters.values():
            for pair in pairwise(measures):
                yield from ((row, _ALIGNMENT_PENALTY) for row in to_equality(require_order(*pair)))
