"""Assigning boxes to interchangeable elements so that reading order matches the spec's list order.

B problems, N element slots. `boxes` is [B, N, 4]: left, right, top and bottom, in steps.
"""

import numpy as np

from sdk.domain.geometry import Array
from sdk.lowering.table import ConstraintTable


def assign_in_reading_order(
    boxes: Array, group_ids: Array, tables: dict[int, ConstraintTable]
) -> Array:
    """Returns `boxes`, with the first box of each group in reading order at the group's first
    element, and so on. `group_ids` [B, N] is from `group_interchangeable`."""
    boxes, group_ids = boxes.copy(), group_ids.copy()
    for index, table in tables.items():
        for group in _list_mixed_ratio_groups(table, group_ids[index]) if table.aspects else ():
            _reorder_preserving_ratios(boxes[index].reshape(-1, 2, 2), group)
            group_ids[index, group] = -2 - np.array(group)  # each is now a group of its own
    rows = np.arange(len(boxes))[:, None]
    order = np.lexsort((boxes[..., 2], _count_predecessors(boxes, group_ids), group_ids))
    boxes[rows, group_ids.argsort(kind="stable")] = boxes[rows, order]
    return boxes


def _count_predecessors(boxes: Array, group_ids: Array) -> Array:
    """[B, N] the number of boxes in the same group that come earlier in reading order."""
    # NumPy's inner loops run along the last axis, so that is the long one, B.
    lefts, _, tops, bottoms = np.ascontiguousarray(boxes.T, np.float32)
    ids, tolerances = np.ascontiguousarray(group_ids.T), (bottoms - tops) / 4
    offsets = tops - tops[:, None]
    is_same_row = abs(offsets) < np.minimum(tolerances, tolerances[:, None])
    precedes = (is_same_row & (lefts[:, None] < lefts)) | (~is_same_row & (offsets > 0))
    return np.asarray((precedes & (ids[:, None] == ids)).sum(0).T)


def _list_mixed_ratio_groups(table: ConstraintTable, group_ids: Array) -> list[list[int]]:
    ratios = dict(aspect for _, aspect in table.aspects)
    groups: dict[int, list[int]] = {}
    for element, group_id in enumerate(group_ids.tolist()):
        groups.setdefault(group_id, []).append(element)
    return [group for group in groups.values() if len({*map(ratios.get, group)}) > 1]


def _reorder_preserving_ratios(spans: Array, group: list[int]) -> None:
    """Elements of different aspect ratios cannot swap boxes, so the boxes move instead.

    `spans` is [N, axis, start or end]. A single row or column is repacked at the same sizes.
    """
    rows = _split_into_rows(spans, group)
    order = [element for row in rows for element in row]
    if order == group:
        return
    original = spans.copy()
    if len(rows) in (1, len(group)):
        axis = int(len(rows) > 1)
        _pack_spans(spans, group, original[order], np.diff(original[group, axis])[:, 0], axis)
        return
    elements = iter(group)
    for row in rows:
        members, slots = [next(elements) for _ in row], original[row]
        sizes, slot_sizes = (np.diff(part)[..., 0].clip(1) for part in (original[members], slots))
        # The new members fill the row's width, unless one would then exceed the row's height.
        widths, heights = sizes.T * (slot_sizes[:, 0].sum() / sizes[:, 0].sum())
        scales = np.minimum(1, slot_sizes[:, 1].max() / heights)
        _pack_spans(spans, members, slots, (widths * scales).round(), 0)
        top = slots[:, 1, 0].min()
        spans[members, 1, 0], spans[members, 1, 1] = top, top + (heights * scales).round()


def _split_into_rows(spans: Array, group: list[int]) -> list[list[int]]:
    """Rows from top to bottom, each from left to right. A box joins the last row if it overlaps
    every box there vertically by more than half of the smaller height."""

    def is_same_row(a: int, b: int) -> bool:
        tops, bottoms = spans[[a, b], 1].T
        return bool(bottoms.min() - tops.max() > (bottoms - tops).min() / 2)

    rows: list[list[int]] = []
    for element in sorted(group, key=lambda i: spans[i, 1, 0]):
        if rows and all(is_same_row(element, member) for member in rows[-1]):
            rows[-1].append(element)
        else:
            rows.append([element])
    return [sorted(row, key=lambda i: spans[i, 0].sum()) for row in rows]


def _pack_spans(spans: Array, elements: list[int], slots: Array, sizes: Array, axis: int) -> None:
    """Places `elements` along `axis` at `sizes`, with the start and the gaps of `slots`.
    Another box in one of those gaps, such as a caption, moves with the gap."""
    starts, ends = slots[:, axis].T
    shifts = np.cumsum(sizes - (ends - starts))  # of each slot's end
    cross_start, cross_end = slots[:, 1 - axis, 0].min(), slots[:, 1 - axis, 1].max()
    main, cross = spans[:, axis].copy(), spans[:, 1 - axis]
    is_in_line = (cross[:, 0] < cross_end) & (cross[:, 1] > cross_start)
    for gap_start, gap_end, shift in zip(ends[:-1], starts[1:], shifts[:-1], strict=True):
        spans[is_in_line & (main[:, 0] >= gap_start) & (main[:, 1] <= gap_end), axis] += shift
    spans[elements, axis] = np.stack([ends + shifts - sizes, ends + shifts], 1)
