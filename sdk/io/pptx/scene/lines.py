"""Breaking one paragraph into lines, as PowerPoint does: first fit, and never hyphenated."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ....text.segmentation import split_at_opportunities
from ....text.substitution import get_font_metrics
from .model import PositionedRun
from .paragraphs import Paragraph, Run

SCRIPT_SCALE = 2 / 3  # the size of superscripts and subscripts
_SMALL_CAPITAL_SCALE = 0.8
_ALIGNMENT_FRACTIONS = {"ctr": 0.5, "r": 1}
_ASCII_BREAK = re.compile(r"[ \t]+|(?<=\w)-(?=\w)")
_CONTROL = re.compile(r"[\t\n]|\Z")
_WORDS = re.compile(r"\S+(?:\s{1,2}\S+)*")
_TOLERANCE = 0.01


class BrokenLine(NamedTuple):
    runs: list[PositionedRun]
    spans: list[tuple[float, float]]
    size: float
    has_broken_word: bool


class _Piece(NamedTuple):
    """A part of a line between tabs."""

    start: int
    end: int
    x: float


def _list_advances(run: Run, width_bias: float) -> list[float]:
    text, style = run
    metrics = get_font_metrics(style.family, style.is_bold, style.is_italic)
    scale = style.size * (1 + width_bias * metrics.error) * (SCRIPT_SCALE if style.rise else 1)
    advances = metrics.list_advances(text)
    if style.capitals == "small":
        capitals = metrics.list_advances("".join(character.upper()[0] for character in text))
        advances = [
            advance * (_SMALL_CAPITAL_SCALE if character.islower() else 1)
            for character, advance in zip(text, capitals, strict=True)
        ]
    if not (spacing := style.letter_spacing):
        return [advance * scale for advance in advances]
    return [max(advance * scale + spacing, 0) for advance in advances]


class LineBreaker:
    """`width_bias` scales each font's error bound: -1 gives the narrowest plausible text."""

    def __init__(self, paragraph: Paragraph, width_bias: float) -> None:
        self._style, self._runs, self._bullet = paragraph.style, paragraph.runs, paragraph.bullet
        self._text = "".join(text for text, _ in self._runs)
        self._run_starts = list(accumulate((len(text) for text, _ in self._runs), initial=0))
        advances = [a for run in self._runs for a in _list_advances(run, width_bias)]
        self._offsets = list(accumulate(advances, initial=0.0))
        self._bullet_width = sum(_list_advances(self._bullet, 0)) if self._bullet else 0

    @cached_property
    def _opportunities(self) -> list[int]:
        if self._text.isascii():  # unlike UAX 14, PowerPoint does not break after a slash
            return [match.end() for match in _ASCII_BREAK.finditer(self._text)]
        return list(accumulate(map(len, split_at_opportunities(self._text))))

    def break_lines(self, width: float, is_wrapped: bool) -> Iterator[BrokenLine]:
        style, text = self._style, self._text
        right = width - style.margin_right
        x = bullet_x = max(style.margin_left + style.indent, 0)
        if self._bullet:
            x = max(style.margin_left, -style.indent, bullet_x + self._bullet_width)
        start, is_first = 0, True
        while True:
            pieces, following, is_full = self._fill_line(
                start, x, right if is_wrapped else math.inf
            )
            line = self._position_line(pieces, right, is_full, bullet_x if is_first else None)
            yield _mirror_line(line, width) if style.is_rtl else line
            if following > len(text) or (is_full and following == len(text)):
                return
            start, x, is_first = following, max(style.margin_left, 0), False

    def _fill_line(self, start: int, x: float, right: float) -> tuple[list[_Piece], int, bool]:
        """The pieces of the line at `start`, the start of the next, and whether it was wrapped."""
        text, offsets, position = self._text, self._offsets, start
        pieces: list[_Piece] = []
        while True:
            fit = bisect_right(offsets, offsets[position] + right - x + _TOLERANCE, position) - 1
            fit = max(fit, position + (position == start))
            while text[fit : fit + 1] == " ":  # spaces may hang past the margin
                fit += 1
            control = _CONTROL.search(text, position, fit + 1)
            if control is None or (stop := control.start()) > fit:
                index = bisect_right(self._opportunities, fit) - 1
                end = self._opportunities[index] if index >= 0 else 0
                end = max(end, position) if end > start else fit
                return [*pieces, _Piece(position, end, x)], end, True
            pieces.append(_Piece(position, stop, x))
            if control[0] != "\t":
                return pieces, stop + 1, False
            x = self._find_tab_stop(x + offsets[stop] - offsets[position], stop + 1)
            position = stop + 1
            if x > right:
                return pieces, position, True

    def _find_tab_stop(self, x: float, start: int) -> float:
        """Where the text at `start` begins, after a tab at `x`."""
        style = self._style
        stops = [stop for stop in (*style.tab_stops, (style.margin_left, "l")) if stop[0] > x]
        if not stops:
            return (x // style.tab_size + 1) * style.tab_size if style.tab_size > 0 else x
        position, alignment = min(stops)
        control = _CONTROL.search(self._text, start)
        width = self._offsets[control.start() if control else start] - self._offsets[start]
        return max(x, position - width * _ALIGNMENT_FRACTIONS.get(alignment, 0))

    def _position_line(
        self, pieces: list[_Piece], right: float, is_full: bool, bullet_x: float | None
    ) -> BrokenLine:
        text, offsets, starts = self._text, self._offsets, self._run_starts
        first, last = pieces[0], pieces[-1]
        end = last.start + len(text[last.start : last.end].rstrip())
        has_broken_word = is_full and end == last.end > last.start and text[end : end + 1].isalnum()
        has_broken_word = has_broken_word and self._find_opportunity(end) != end
        used = last.x + offsets[end] - offsets[last.start]
        alignment, stretch = self._style.alignment, 1.0
        if self._style.is_rtl:
            alignment = {"l": "r", "r": "l"}.get(alignment, alignment)
        if alignment in ("just", "dist") and is_full and len(pieces) == 1 and used > first.x:
            stretch = (right - first.x) / (used - first.x)
        shift = (right - used) * _ALIGNMENT_FRACTIONS.get(alignment, 0)
        runs, spans = [], []
        for start, stop, x in (*pieces[:-1], last._replace(end=end)):
            origin = x + shift - offsets[start] * stretch
            for match in _WORDS.finditer(text, start, stop):
                left, span_right = (origin + offsets[k] * stretch for k in match.span())
                spans.append((left, span_right))
            for index in range(bisect_right(starts, start) - 1, bisect_left(starts, stop)):
                low, high = max(start, starts[index]), min(stop, starts[index + 1])
                left, width = origin + offsets[low] * stretch, offsets[high] - offsets[low]
                style = self._runs[index][1]
                runs.append(PositionedRun(text[low:high], left, width * stretch, style))
        blank_index = min(bisect_right(starts, first.start), len(self._runs)) - 1
        size = max((run.style.size for run in runs), default=self._runs[blank_index][1].size)
        if self._bullet and bullet_x is not None and spans:
            character, style = self._bullet
            runs.insert(0, PositionedRun(character, bullet_x + shift, self._bullet_width, style))
            spans.insert(0, (bullet_x + shift, bullet_x + shift + self._bullet_width))
        return BrokenLine(runs, spans, size, has_broken_word)

    def _find_opportunity(self, index: int) -> int | None:
        """The first break opportunity at or after `index`."""
        position = bisect_left(self._opportunities, index)
        return self._opportunities[position] if position < len(self._opportunities) else None


def _mirror_line(line: BrokenLine, width: float) -> BrokenLine:
    return line._replace(
        runs=[run._replace(x=width - run.x - run.width) for run in line.runs],
        spans=[(width - right, width - left) for left, right in line.spans],
    )
