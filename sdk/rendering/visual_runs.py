"""Itemization of a line into runs of one font, script and direction, with their positions.

Browsers do this themselves. resvg drops and misshapes glyphs in a `<text>` with several runs.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from bidi import get_display

from ..text.faces import FontFace
from ..text.segmentation import split_graphemes
from ..text.shaping import Shaper

_TAG_OFFSET = 0xE0000  # from an ASCII character to its tag character
_TO_TAGS = {code: code + _TAG_OFFSET for code in range(0x20, 0x7F)}
_FROM_TAGS = {tag: code for code, tag in _TO_TAGS.items()}
_TAG_CHARACTER = re.compile("[\U000e0020-\U000e007e]")
_SHARED_SCRIPTS = "Zyyy", "Zinh"  # ISO 15924: common and inherited


class VisualRun(NamedTuple):
    text: str  # in logical order
    face: FontFace | None
    is_rtl: bool
    offset: float  # in em, from the line's left edge to the run's
    width: float
    part_index: int


def split_visual_runs(parts: Sequence[tuple[str, Shaper]], is_rtl: bool) -> list[VisualRun]:
    """From left to right. `parts` form the line, and `is_rtl` is the direction of its paragraph."""
    font_runs = [
        (text, face, index)
        for index, (part, shaper) in enumerate(parts)
        for face, text in shaper.split_runs(part)
    ]
    if not is_rtl and all(text.isascii() for text, _ in parts):
        ordered = [(text, face, False, index) for text, face, index in font_runs]
    else:
        ordered = list(_reorder_runs(font_runs, is_rtl))
    runs, offset = [], 0.0
    for text, face, is_reversed, index in ordered:
        width = parts[index][1].measure_width(text)
        runs.append(VisualRun(text, face, is_reversed, offset, width, index))
        offset += width
    return runs


def _reorder_runs(
    font_runs: Sequence[tuple[str, FontFace | None, int]], is_rtl: bool
) -> Iterator[tuple[str, FontFace | None, bool, int]]:
    """The text, face, direction and part index of each run of one script and direction."""
    from fontTools.unicodedata import script as get_script

    graphemes, styles, script = [], [], ""
    for run_text, face, part_index in font_runs:
        for grapheme in split_graphemes(run_text):
            if get_script(grapheme[0]) not in _SHARED_SCRIPTS:
                script = get_script(grapheme[0])
            graphemes.append(grapheme)
            styles.append((face, part_index, script))

    def get_run_key(item: tuple[int, tuple[int, bool]]) -> tuple[object, ...]:
        position, (index, is_reversed) = item
        # The last value is constant while the logical indices are consecutive.
        return styles[index], is_reversed, index + position if is_reversed else index - position

    for _, group in groupby(enumerate(_reorder_graphemes(graphemes, is_rtl)), get_run_key):
        indices, directions = zip(*sorted(item for _, item in group), strict=True)
        face, part_index, _ = styles[indices[0]]
        yield "".join(graphemes[index] for index in indices), face, directions[0], part_index


def _reorder_graphemes(graphemes: Sequence[str], is_rtl: bool) -> list[tuple[int, bool]]:
    """The indices of `graphemes` in visual order (UAX #9), and whether each is right-to-left.

    `get_display` returns only a string. So each grapheme is followed by its index in tag
    characters, which are boundary neutrals: they take the level of the character before them.
    """
    tagged = "".join(
        _TAG_CHARACTER.sub("", grapheme) + f"<{index}>".translate(_TO_TAGS)
        for index, grapheme in enumerate(graphemes)
    )
    # The mark prevents rule L1 from resetting the level of the last index.
    mark, direction = ("\u200f", "R") if is_rtl else ("\u200e", "L")
    display = get_display(tagged + mark, base_dir=direction)
    tags = "".join(_TAG_CHARACTER.findall(display)).translate(_FROM_TAGS)
    return [
        (int(digits[::-1]), True) if bracket == ">" else (int(digits), False)
        for bracket, digits in re.findall(r"([<>])(\d+)[<>]", tags)
    ]
