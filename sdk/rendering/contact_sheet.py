"""Captioned SVG fragments, in a grid or packed."""

import math
from collections.abc import Sequence
from itertools import accumulate, batched

import numpy as np

from ..domain.geometry import Array
from .svg import SvgFragment, render_text

_GAP, _CAPTION_SIZE = 16, 20
_ASPECT_RATIO = 3  # of the sheet, which sets the default number of columns
_PACKED_WIDTH_FACTORS = (1.1, 1.2, 1.3, 1.4, 1.5, 1.6)  # of the side of a square of all cells' area
_SORTING_COST = 1.1  # multiplies the area
_BACKGROUND = '<rect width="100%" height="100%" fill="#eee"/>'


def render_contact_sheet(
    cells: Sequence[SvgFragment], captions: Sequence[str], columns: int | None
) -> SvgFragment:
    cell_width = max(cell.width for cell in cells) + _GAP
    cell_height = max(cell.height for cell in cells) + _CAPTION_SIZE + 2 * _GAP
    if columns is None:
        row_count = max(1, round(math.sqrt(len(cells) * cell_width / cell_height / _ASPECT_RATIO)))
        columns = math.ceil(len(cells) / row_count)
    row_heights = (
        max(cell.height for cell in row) + _CAPTION_SIZE + 2 * _GAP
        for row in batched(cells, columns)
    )
    parts, tops = [_BACKGROUND], list(accumulate(row_heights, initial=0))
    for index, (cell, caption) in enumerate(zip(cells, captions, strict=True)):
        x, y = _GAP + index % columns * cell_width, _GAP + tops[index // columns]
        parts.append(_render_cell(cell, caption, x, y, cell_width - _GAP))
    width = min(columns, len(cells)) * cell_width + _GAP
    return SvgFragment(width, tops[-1], "\n".join(parts))


def render_packed_sheet(cells: Sequence[SvgFragment], captions: Sequence[str]) -> SvgFragment:
    """For cells of different sizes. They stay in order, unless sorting them saves much area."""
    sizes = np.array([(c.width + _GAP, c.height + _CAPTION_SIZE + _GAP) for c in cells])
    side = math.sqrt(sizes.prod(1).sum())
    orders = (np.arange(len(cells)), 1), (np.argsort(-sizes.max(1), kind="stable"), _SORTING_COST)
    packings = [
        (_pack_cells(sizes, order, factor * side), cost)
        for order, cost in orders
        for factor in _PACKED_WIDTH_FACTORS
    ]
    corners = min(packings, key=lambda p: (p[0] + sizes).max(0).prod() * p[1])[0] + _GAP
    parts = [
        _render_cell(cell, caption, x, y, cell.width)
        for cell, caption, (x, y) in zip(cells, captions, corners.tolist(), strict=True)
    ]
    width, height = (corners + sizes).max(0).tolist()
    return SvgFragment(width, height, "\n".join([_BACKGROUND, *parts]))


def _pack_cells(sizes: Array, order: Array, width: float) -> Array:
    """[N, 2] sizes -> [N, 2] top left corners. Each cell goes as high up as it fits."""
    corners = np.zeros(sizes.shape)
    for count, index in enumerate(order):
        starts = corners[order[:count]]
        ends = starts + sizes[order[:count]]
        xs = np.unique([0, *ends[:, 0]])
        xs = xs[(xs + sizes[index, 0] <= width) | (xs == 0)][:, None]
        is_above = (starts[:, 0] < xs + sizes[index, 0]) & (ends[:, 0] > xs)
        ys = (ends[:, 1] * is_above).max(1, initial=0)
        corners[index] = xs[ys.argmin(), 0], ys.min()
    return corners


def _render_cell(cell: SvgFragment, caption: str, x: float, y: float, width: float) -> str:
    text = render_text(caption, 0, _CAPTION_SIZE, _CAPTION_SIZE, "#333")
    title = SvgFragment(width, 2 * _CAPTION_SIZE, text).to_nested_svg(x, y - _GAP / 2)
    return f"{title}\n{cell.to_nested_svg(x, y + _CAPTION_SIZE)}"
