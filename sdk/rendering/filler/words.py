"""Filler words, and their bitmaps. Pasting a cached bitmap is many times faster than drawing."""

import random
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from ...text.faces import load_bundled_faces
from .style import Color

ASCENT, DESCENT = 0.73, 0.21  # of the ink of a line, in em
MAX_FONT_SIZE = 160
_MASTER_SIZE = 40
_FUNCTION_WORDS = "a an and as at by for from in is of on or that the the the to was were with"
_TERMS = """
    analysis applied approach average baseline between change clinical compared condition control
    data density described design difference during early effect energy estimate evidence factor
    field figure following function further general group growth higher however important increase
    initial large level likely local measured method model network number observed pattern period
    phase population pressure previous process quality range rate region relative reported response
    results sample second several shown signal similar small specific standard structure study
    support surface system temperature these three through total treatment type under using value
"""
_TITLE_WORDS = _TERMS.title().split()
_VOCABULARY = _FUNCTION_WORDS.split() * 3 + _TERMS.split()
_SENTENCE_STARTS = "The", "The", "In", "We", "This", "A", "For", "However,", "Thus,"
_SENTENCE_ENDS = "results.", "model.", "study.", "data.", "group.", "range.", "[12].", "(2019)."


class Typeface(NamedTuple):
    size: int
    is_bold: bool = False


class Word(NamedTuple):
    mask: Image.Image
    width: int
    ascent: int  # from the top of `mask` to the baseline

    def paste(self, tile: Image.Image, x: float, baseline: float, color: Color) -> None:
        tile.paste(color, (round(x), round(baseline) - self.ascent), self.mask)


@lru_cache(maxsize=64)
def _load_font(typeface: Typeface) -> ImageFont.FreeTypeFont:
    weight = 700 if typeface.is_bold else 400
    face = min(load_bundled_faces(), key=lambda face: face.compute_distance(weight))
    # Without text shaping, the result does not depend on the libraries that are installed.
    return ImageFont.truetype(str(face.source), typeface.size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=8192)
def render_word(text: str, typeface: Typeface) -> Word:
    """Small text is reduced from one large bitmap, since hinting would distort its spacing."""
    size = typeface.size
    if size < _MASTER_SIZE:
        master = render_word(text, typeface._replace(size=_MASTER_SIZE)).mask
        width = max(1, round(master.width * size / _MASTER_SIZE))
        return Word(master.resize((width, 2 * size), Image.Resampling.HAMMING), width, size)
    font = _load_font(typeface)
    mask = Image.new("L", (max(1, round(font.getlength(text))), 2 * size))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")
    return Word(mask, mask.width, size)


def choose_title_word(rng: random.Random) -> str:
    return rng.choice(_TITLE_WORDS)


def iter_sentences(rng: random.Random) -> Iterator[str]:
    """An endless sequence of words, with capitals and punctuation."""
    while True:
        yield rng.choice(_SENTENCE_STARTS)
        yield from rng.choices(_VOCABULARY, k=rng.randint(6, 22))
        yield rng.choice(_SENTENCE_ENDS)


def choose_number(rng: random.Random, decimals: int) -> str:
    """One of 200 values, so that their bitmaps stay in the cache."""
    return f"{rng.randrange(1, 200) * 7 / 10**decimals:.{decimals}f}"
