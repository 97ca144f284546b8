"""The interface of measured content: its extent as a function of the available width."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .line_breaking import EPSILON
from .spans import TextRun
from .styles import Alignment

_MAX_CACHED_WIDTHS = 256
_MAX_EXTENTS = 12


class Extent(NamedTuple):
    """The size of wrapped text, insets included. `has_orphan`: a last line has only one word."""

    width: float
    height: float
    line_count: int
    has_orphan: bool


class PositionedLine(NamedTuple):
    """One line of text, in logical order. `x` is its left edge, whatever its direction.

    `anchor_x` is the left edge, center or right edge, according to `align`. A renderer that anchors
    the line there keeps the alignment even with a substitute font. `marker` is the bullet or
    number of an item, centered on `marker_x`. `cell` is the row and column index in a table.
    `runs` concatenate to `text`, or are empty in a paragraph without inline formatting.
    """

    text: str
    x: float
    baseline: float
    width: float
    align: Alignment
    is_rtl: bool
    weight: int
    marker: str | None = None
    marker_x: float = 0
    cell: tuple[int, int] | None = None
    runs: Sequence[TextRun] = ()

    @property
    def anchor_x(self) -> float:
        return self.x + self.width * ALIGNMENT_FRACTIONS[self.align]

    def transform(self, x: float, y: float, scale: float = 1) -> "PositionedLine":
        """The line, scaled about the origin and then translated by `x` and `y`."""
        return self._replace(
            x=x + self.x * scale,
            baseline=y + self.baseline * scale,
            width=self.width * scale,
            marker_x=x + self.marker_x * scale,
        )


ALIGNMENT_FRACTIONS: dict[Alignment, float] = {"left": 0, "center": 0.5, "right": 1}


class TextBlock(ABC):
    """A text or a table, shaped once. Widths include insets and indents.

    `min_width` keeps every word whole, and `max_width` needs no wrapping.
    """

    min_width: float
    max_width: float
    paragraph_count: int
    is_rtl: bool

    def __init__(self) -> None:
        self._extents: dict[float, Extent] = {}

    @abstractmethod
    def compute_extent(self, width: float) -> Extent:
        """`wrap`, without memoization."""

    @abstractmethod
    def position_lines(
        self, width: float, height: float, align: Alignment | None
    ) -> Iterator[PositionedLine]:
        """The lines in a box of `width` by `height`, relative to its top left corner."""

    def wrap(self, width: float) -> Extent:
        """The extent at `width`. Any box that is at least as large as the extent fits the text.

        Below `min_width`, words are broken. The extent is wider than `width` only if a single
        grapheme and the insets are.
        """
        if width > self.max_width:
            width = self.max_width
        extent = self._extents.get(width)
        if extent is None:
            if len(self._extents) >= _MAX_CACHED_WIDTHS:
                self._extents.clear()
            extent = self._extents[width] = self.compute_extent(width)
        return extent

    def list_extents(self, max_width: float) -> list[Extent]:
        """At most 12 Pareto-optimal extents within `max_width`, from the widest to the narrowest.

        A word is broken only if it is wider than `max_width`.
        """
        extents = [self.wrap(max_width)]
        width = extents[0].width
        if self.min_width > max_width + EPSILON:
            return extents
        for remaining_count in range(_MAX_EXTENTS - 1, -1, -1):
            extents[-1] = self._tighten_extent(extents[-1])
            width = extents[-1].width
            if not remaining_count or width <= self.min_width + 10 * EPSILON:
                break
            # Geometric steps, so that the last one reaches `min_width`.
            step = (self.min_width / width) ** (1 / remaining_count) if self.min_width else 0.5
            extent = self.wrap(max(self.min_width, min(width * step, width - 10 * EPSILON)))
            if extent.height > extents[-1].height + EPSILON:
                extents.append(extent)
            else:
                extents[-1] = extent
        return extents

    def _tighten_extent(self, extent: Extent) -> Extent:
        """The narrowest extent of the same height with whole words, within 1% of its width."""
        low = self.min_width
        width = 0.99 * extent.width
        while low < 0.99 * extent.width:
            candidate = self.wrap(max(width, low))
            if candidate.height <= extent.height + EPSILON:
                extent = candidate
            else:
                low = width
            width = (low + extent.width) / 2
        return extent
