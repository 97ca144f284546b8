"""A table, with the automatic column widths of CSS table layout."""

import copy
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

from ..domain.content import Span
from .blocks import Extent, PositionedLine, TextBlock
from .paragraphs import ParagraphBlock
from .styles import CELL_PADDING, Alignment

_PADDING_WIDTH, _PADDING_HEIGHT = (2 * padding for padding in CELL_PADDING)
# A number with an optional sign, currency and short unit: "-1,200.50", "$4.2M", "(3%)", "12 kg".
_NUMBER = re.compile(
    r"(?:[A-Z]{3}\s|[A-Z]{1,2}\$)?[^\w]{0,4}\d[\d\s.,'\u2019\u066b\u066c]{0,40}[^\W\d]{0,3}[^\w]{0,3}"
)
_PLACEHOLDER = re.compile(r"[-\u2013\u2014]?|n/a", re.IGNORECASE)


def _is_numeric(cells: Sequence[str]) -> bool:
    values = [text for cell in cells if not _PLACEHOLDER.fullmatch(text := cell.strip())]
    return bool(values) and all(map(_NUMBER.fullmatch, values))


def _interpolate(lows: Sequence[float], highs: Sequence[float], total: float) -> list[float]:
    """The widths from `lows` toward `highs` whose sum is `total`."""
    span = sum(highs) - sum(lows)
    fraction = max(0, total - sum(lows)) / span if span > 0 else 0
    return [low + (high - low) * fraction for low, high in zip(lows, highs, strict=True)]


class TableBlock(TextBlock):
    """`cells` are the measured `rows`. In a right-to-left table, the first column is rightmost."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        cells: Sequence[Sequence[ParagraphBlock]],
        spans: Sequence[Span] = (),
    ) -> None:
        super().__init__()
        self._cells = cells
        self._fractions: Sequence[float] | None = None  # of the width, if the columns are fixed
        self._columns = columns = list(zip(*cells, strict=True))
        self._min_widths = [max(c.min_width for c in column) + _PADDING_WIDTH for column in columns]
        self._max_widths = [max(c.max_width for c in column) + _PADDING_WIDTH for column in columns]
        self.min_width, self.max_width = sum(self._min_widths), sum(self._max_widths)
        self.paragraph_count = len(rows)
        self.is_rtl = next((cell.is_rtl for cell in cells[0] if cell.max_width), False)
        stated = {s.cell[1]: s.align for s in spans if s.align and s.cell and not s.cell[0]}
        # None is the table's alignment. The first column labels the rows, even if it holds years.
        self.alignments: list[Alignment | None] = [
            stated.get(index, "right" if index and _is_numeric(column[1:]) else None)
            for index, column in enumerate(zip(*rows, strict=True))
        ]

    def with_column_ratios(self, ratios: Sequence[float]) -> Self:
        """The table whose columns have widths in these positive `ratios`, at any total width."""
        table, total = copy.copy(self), sum(ratios)
        table._extents, table._fractions = {}, [ratio / total for ratio in ratios]
        table.min_width = table._compute_total_width(self._min_widths)
        table.max_width = table._compute_total_width(self._max_widths)
        return table

    def _compute_total_width(self, column_widths: Sequence[float]) -> float:
        """The smallest width at which the columns are as wide as `column_widths`."""
        if self._fractions is None:
            return sum(column_widths)
        return max(width / part for width, part in zip(column_widths, self._fractions, strict=True))

    @cached_property
    def _grapheme_widths(self) -> list[float]:
        return [max(c.wrap(0).width for c in column) + _PADDING_WIDTH for column in self._columns]

    def compute_column_widths(self, width: float) -> list[float]:
        """Their sum is `width`, unless that is too narrow for one grapheme in each column."""
        if self._fractions is not None:
            if width < self.min_width:
                width = max(width, self._compute_total_width(self._grapheme_widths))
            return [width * fraction for fraction in self._fractions]
        if width >= self.max_width:
            return [column_width * width / self.max_width for column_width in self._max_widths]
        if width >= self.min_width:
            return _interpolate(self._min_widths, self._max_widths, width)
        # Only the columns with the longest words shrink: find the cap at which all of them fit.
        bounds = list(zip(self._grapheme_widths, self._min_widths, strict=True))
        narrower = self._grapheme_widths
        for cap in sorted({*self._grapheme_widths, *self._min_widths}):
            wider = [max(low, min(cap, high)) for low, high in bounds]
            if sum(wider) >= width:
                break
            narrower = wider
        return _interpolate(narrower, wider, width)

    def _wrap_cells(self, width: float) -> list[list[Extent]]:
        widths = [column - _PADDING_WIDTH for column in self.compute_column_widths(width)]
        return [list(map(ParagraphBlock.wrap, row, widths)) for row in self._cells]

    def compute_row_heights(self, width: float, height: float) -> list[float]:
        """The height that the content leaves free is shared equally."""
        heights = list(map(_compute_row_height, self._wrap_cells(width)))
        extra_height = max(0, height - sum(heights)) / len(heights)
        return [row_height + extra_height for row_height in heights]

    def compute_extent(self, width: float) -> Extent:
        rows = self._wrap_cells(width)
        if width < self.min_width:
            width = max(width, self._compute_total_width(self._grapheme_widths))
        line_count = sum(max(cell.line_count for cell in row) for row in rows)
        return Extent(width, sum(map(_compute_row_height, rows)), line_count, False)

    def is_set_back(self, index: int) -> bool:
        """Whether the column at `index` is right-aligned, before one that starts at the left."""
        pair = self.alignments[index : index + 2]
        return pair in (["right", None], ["right", "left"]) and not self.is_rtl

    def position_lines(
        self, width: float, height: float, align: Alignment | None
    ) -> Iterator[PositionedLine]:
        widths, heights = self.compute_column_widths(width), self.compute_row_heights(width, height)
        offsets, tops = list(accumulate(widths, initial=0.0)), accumulate(heights, initial=0.0)
        text_align = align or ("right" if self.is_rtl else "left")
        for row_index, (row, top) in enumerate(zip(self._cells, tops, strict=False)):
            for index, cell in enumerate(row):
                left = offsets[-1] - offsets[index + 1] if self.is_rtl else offsets[index]
                cell_width = widths[index] - _PADDING_WIDTH
                cell_height = cell.wrap(cell_width).height
                if self.is_set_back(index):
                    # Right-aligned numbers would touch the text of the next column.
                    cell_width -= max(0, widths[index] - self._max_widths[index]) / 2
                cell_align = self.alignments[index] or text_align
                x, y = left + _PADDING_WIDTH / 2, top + (heights[row_index] - cell_height) / 2
                for line in cell.position_lines(cell_width, cell_height, cell_align):
                    yield line.transform(x, y)._replace(cell=(row_index, index))


def _compute_row_height(cells: Sequence[Extent]) -> float:
    return max(cell.height for cell in cells) + _PADDING_HEIGHT
