"""Line breaking of one paragraph: first fit, then balancing and orphan control.

A word that is wider than the line starts on a new line, as with `overflow-wrap` in CSS. This keeps
the line count monotonic: a wider box never needs more lines.
"""

from bisect import bisect_right
from typing import NamedTuple

from .segmentation import (
    BREAKING_SPACES,
    SOFT_HYPHEN,
    split_at_opportunities,
    split_graphemes,
    split_words,
    to_visible_text,
)
from .shaping import Shaper
from .spans import TextRun
from .styled_text import StyledText

WIDTH_MARGIN = 1.015  # a factor on advances, for renderers that round them
EPSILON = 1e-7

# Each splitter applies to the segments of the previous one that are wider than the line.
_SPLITTERS = split_words, split_at_opportunities, split_graphemes
_MAX_BALANCED_LINE_COUNT = 10


class Line(NamedTuple):
    """`start` and `end` are indices into the paragraph's text."""

    start: int
    end: int
    width: float


class Segments:
    """A text that is split at break opportunities, with each segment's position on one line."""

    __slots__ = (
        "_children", "_depth", "_ends", "_lefts", "_rights", "_shaper", "_starts", "_styled",
        "_text",
    )  # fmt: skip

    def __init__(
        self,
        text: str,
        shaper: Shaper,
        styled: StyledText | None,
        depth: int = 0,
        min_total: float = 0,
    ) -> None:
        """`styled` has the runs of `text`. Without it, `shaper` measures all of the text."""
        self._text, self._shaper, self._styled, self._depth = text, shaper, styled, depth
        self._children: dict[int, Segments] = {}
        starts, ends, lefts, rights = [], [], [], []
        measure_width = shaper.measure_width
        start, left, space_width = 0, 0.0, measure_width(" ", False)
        for segment in _SPLITTERS[depth](text) or [""]:
            word = segment.rstrip(BREAKING_SPACES)
            end, next_start = start + len(word), start + len(segment)
            if styled is None:
                width, spaces = measure_width(word, False), segment[len(word) :]
                gap = space_width if spaces == " " else measure_width(spaces, False)
            else:
                width, gap = styled.measure_width(start, end), styled.measure_width(end, next_start)
            right = left + width * WIDTH_MARGIN
            starts.append(start)
            ends.append(end)
            lefts.append(left)
            has_hyphen = word[-1:] == SOFT_HYPHEN
            rights.append(right + self._measure_hyphen(end) * WIDTH_MARGIN if has_hyphen else right)
            start, left = next_start, right + gap * WIDTH_MARGIN
        if 0 < rights[-1] < min_total:  # shaped apart, the segments are narrower than the word
            scale = min_total / rights[-1]
            lefts, rights = [x * scale for x in lefts], [x * scale for x in rights]
        self._starts, self._ends, self._lefts, self._rights = starts, ends, lefts, rights

    def fill_lines(self, width: float) -> list[Line]:
        """First-fit lines. Only a line of one grapheme can be wider than `width`."""
        lefts, rights = self._lefts, self._rights
        lines: list[Line] = []
        index, limit = 0, width + EPSILON
        while index < len(lefts):
            start, left = self._starts[index], lefts[index]
            if rights[index] - left > limit and self._depth + 1 < len(_SPLITTERS):
                parts = self._split_segment(index).fill_lines(width)
                lines += [Line(start + p.start, start + p.end, p.width) for p in parts[:-1]]
                start, left = start + parts[-1].start, rights[index] - parts[-1].width
            index = max(index + 1, bisect_right(rights, left + limit, index))
            lines.append(Line(start, self._ends[index - 1], rights[index - 1] - left))
        return lines

    def _measure_hyphen(self, end: int) -> float:
        """The width of the hyphen that replaces the soft hyphen before the index `end`."""
        shaper = self._styled.get_shaper_at(end - 1) if self._styled else self._shaper
        return shaper.measure_width("-", may_kern=False)

    def _split_segment(self, index: int) -> "Segments":
        if index not in self._children:
            start, end = self._starts[index], self._ends[index]
            styled = self._styled and self._styled.slice(start, end)
            width = self._rights[index] - self._lefts[index]
            self._children[index] = Segments(
                self._text[start:end], self._shaper, styled, self._depth + 1, width
            )
        return self._children[index]


class Paragraph(Segments):
    """A text without mandatory breaks. `min_width` is that of its widest word."""

    __slots__ = "_balanced_lines", "max_width", "min_width"

    def __init__(self, text: str, shaper: Shaper, styled: StyledText | None = None) -> None:
        super().__init__(text, shaper, styled)
        self.min_width = max(map(float.__sub__, self._rights, self._lefts))
        self.max_width = max(self._rights[-1], self.min_width)
        self._balanced_lines: dict[int, list[Line]] = {}

    def break_lines(self, width: float, is_balanced: bool) -> list[Line]:
        """As many lines as first fit gives, with better breaks."""
        lines = self.fill_lines(width)
        if len(lines) == 1:
            return lines
        if (
            is_balanced
            and len(lines) <= _MAX_BALANCED_LINE_COUNT
            and width + EPSILON >= self.min_width
        ):
            return self._balance_lines(len(lines))
        return self._remove_orphan(lines, width)

    def has_orphan(self, lines: list[Line]) -> bool:
        """Whether the last of several `lines` has at most one word."""
        return len(lines) > 1 and lines[-1].start >= self._starts[-1]

    def get_line_text(self, line: Line) -> str:
        return to_visible_text(self._text[line.start : line.end])

    def list_line_runs(self, line: Line) -> list[TextRun]:
        """The runs of `get_line_text`. The list is empty if the paragraph has no inline format."""
        if self._styled is None:
            return []
        runs = list(self._styled.iter_runs(line.start, line.end))
        texts = [run.text.replace(SOFT_HYPHEN, "") for run in runs[:-1]]
        texts += [to_visible_text(run.text) for run in runs[-1:]]
        return [TextRun(text, *run[1:]) for text, run in zip(texts, runs, strict=True) if text]

    def _balance_lines(self, line_count: int) -> list[Line]:
        """The first-fit lines of the narrowest width that needs only `line_count` of them."""
        if (lines := self._balanced_lines.get(line_count)) is not None:
            return lines
        # Bisection. `high` is always the widest line of `lines`, and nothing under `low` suffices.
        low, high = self.min_width, self.max_width
        lines, width = self.fill_lines(high), max(low, high / line_count)
        while high - low > EPSILON:
            candidate = self.fill_lines(width)
            if len(candidate) <= line_count:
                lines, high = candidate, max(line.width for line in candidate)
            else:
                low = width + 2 * EPSILON
            width = (low + high) / 2 if high - low > 1 else high - 3 * EPSILON
            if width < low - EPSILON:
                break
        return self._balanced_lines.setdefault(line_count, self._remove_orphan(lines, high))

    def _remove_orphan(self, lines: list[Line], width: float) -> list[Line]:
        """Moves a word down to a last line of one word, unless that leaves too short a line."""
        if not self.has_orphan(lines) or lines[-1].start > self._starts[-1]:
            return lines
        previous, moved = lines[-2], len(self._starts) - 2
        if previous.start >= self._starts[moved]:
            return lines
        last_width = self._rights[-1] - self._lefts[moved]
        previous_width = previous.width - self._rights[moved] + self._rights[moved - 1]
        if last_width > min(width + EPSILON, 2 * previous_width):
            return lines
        return [
            *lines[:-2],
            Line(previous.start, self._ends[moved - 1], previous_width),
            Line(self._starts[moved], self._ends[-1], last_width),
        ]
