"""A prediction of a browser's line breaks. Lengths are in em.

A browser fits more on a line than the layout did: it kerns, has no margin for error, and breaks
at hyphens. Where that would save a line, a little padding restores the layout's line count.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...domain.layout import Element
from ...domain.theme import Theme
from ...rendering.style import sanitize_text
from ...text.segmentation import (
    BREAKING_SPACES,
    LINE_SEPARATORS,
    TAB_SPACES,
    split_at_opportunities,
)
from ...text.shaping import get_shaper
from ...text.spans import list_paragraphs
from ...text.styled_text import StyledText, get_run_shaper
from ...text.styles import CHECKBOX_INDENT, get_role_style
from ...text.typesetting import get_element_style

_DEFAULT_TRIM_FRACTION = 0.013  # of the width: most of the margin that measured widths include
_TRIM_FRACTIONS = 0, _DEFAULT_TRIM_FRACTION, 0.025, 0.04, 0.06, 0.09, 0.12, 0.16
_ERROR_FRACTION = 0.003  # of the width, since the words are shaped apart
_FALLBACK_ERROR_FRACTION = 0.025  # a browser may take spaces from the fallback font too


class _Segment(NamedTuple):
    """The text up to a break opportunity."""

    width: float
    advance: float  # with its trailing spaces; infinite before a mandatory break
    indent: float


class Trim(NamedTuple):
    fraction: float  # of the width, to leave free
    is_certain: bool  # whether a browser then sets as many lines as the layout


def find_trim(element: Element, theme: Theme, width: float, line_count: int) -> Trim:
    """The least trim for which a browser sets `line_count` lines."""
    style = get_element_style(element, theme)
    shaper = get_shaper(style.family, style.weight, theme)
    words = " ".join((element.text or "").split())
    faces = {face for face, _ in shaper.split_runs(sanitize_text(words))}
    if None in faces or sanitize_text(words) != words:
        return Trim(_DEFAULT_TRIM_FRACTION, False)
    is_certain = faces <= {shaper.face}
    error = _ERROR_FRACTION if is_certain else _FALLBACK_ERROR_FRACTION
    segments = list(_measure_segments(element, theme))
    insets = 2 * get_role_style(style.role).inset_x
    for fraction in _TRIM_FRACTIONS:
        factors = 1 - fraction - _ERROR_FRACTION, 1 - fraction + error
        if all(_count_lines(segments, width * f - insets) == line_count for f in factors):
            return Trim(fraction, is_certain)
    return Trim(_DEFAULT_TRIM_FRACTION, False)


def _measure_segments(element: Element, theme: Theme) -> Iterator[_Segment]:
    style = get_element_style(element, theme)
    get_shaper_of = partial(get_run_shaper, style.family, style.weight, theme)

    def measure_range(text: StyledText, start: int, end: int) -> float:
        runs = text.iter_runs(start, end)
        return sum(get_shaper_of(r).measure_width(r.text.replace("\t", TAB_SPACES)) for r in runs)

    for paragraph in list_paragraphs(element):
        indent = CHECKBOX_INDENT if style.role == "checkbox" else paragraph.indent
        text, styled = paragraph.text, StyledText(paragraph.runs, get_shaper_of)
        parts = split_at_opportunities(text) or [""]
        for part, (start, end) in zip(
            parts, pairwise(accumulate(map(len, parts), initial=0)), strict=True
        ):
            word = part.rstrip(BREAKING_SPACES + LINE_SEPARATORS)
            is_last = end == len(text) or part[-1] in LINE_SEPARATORS
            advance = math.inf if is_last else measure_range(styled, start, end)
            yield _Segment(measure_range(styled, start, start + len(word)), advance, indent)


def _count_lines(segments: list[_Segment], width: float) -> float:
    """First fit. The result is infinite if a word would be broken."""
    count, x = 0, math.inf
    for segment in segments:
        if segment.indent + segment.width > width:
            return math.inf
        if x + segment.width > width:
            count, x = count + 1, segment.indent
        x += segment.advance
    return count
