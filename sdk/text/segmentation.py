"""Unicode text segmentation: paragraphs, line break opportunities (UAX 14) and graphemes."""

import re
from collections.abc import Iterator

from ..domain.content import PARAGRAPH_SEPARATOR

SOFT_HYPHEN = "\xad"
ZERO_WIDTH_SPACE = "\u200b"
BREAKING_SPACES = " \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000"

LINE_SEPARATORS = "\v\f\u2028"
TAB_SPACES = " " * 4
_LINE_SEPARATOR = re.compile(f"[{LINE_SEPARATORS}]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_INVALID = re.compile("[\ud800-\udfff\ufffe\uffff]")
# Compiled on first use, because its large ranges take milliseconds.
_SCRIPT_WITHOUT_SPACES = (
    "[\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    "\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf"  # Khmer, Tai
    "\u2e80-\u312f\u3190-\ua4cf\uf900-\ufaff\U00020000-\U0003ffff"  # Han, kana, Yi
    "\ufe30-\ufe4f\uff00-\uff9f]"  # fullwidth and halfwidth forms
)
_WORD_ENDINGS = BREAKING_SPACES + ZERO_WIDTH_SPACE
_LOCALE = "en"  # fixed, so that breaks do not depend on the environment


def split_paragraphs(text: str) -> Iterator[list[str]]:
    """Each paragraph, split at its mandatory line breaks, without control characters but tabs."""
    if text.isprintable():
        yield [text]
        return
    for paragraph in PARAGRAPH_SEPARATOR.split(text):
        yield _LINE_SEPARATOR.split(_INVALID.sub("\ufffd", _CONTROL.sub("", paragraph)))


def split_visible_lines(paragraph: str) -> list[str]:
    """`paragraph`, split at its mandatory line breaks, with spaces in place of tabs."""
    return next(split_paragraphs(paragraph.replace("\t", TAB_SPACES)))


def split_at_opportunities(text: str) -> list[str]:
    """`text`, split at every line break opportunity. Spaces end the segment before them."""
    from icu4py.breakers import LineBreaker

    return list(LineBreaker(text, _LOCALE))


def split_words(text: str) -> list[str]:
    """`text`, split at the opportunities that follow a space or are in a script without spaces."""
    words, parts = [], []
    segments = split_at_opportunities(text)
    is_ascii = text.isascii()
    for segment, following in zip(segments, [*segments[1:], ""], strict=False):
        parts.append(segment)
        if (
            not following
            or (segment[-1] in _WORD_ENDINGS and not segment.isspace())
            or (not is_ascii and re.search(_SCRIPT_WITHOUT_SPACES, segment[-1] + following[0]))
        ):
            words.append("".join(parts))
            parts.clear()
    return words


def split_graphemes(text: str) -> list[str]:
    from icu4py.breakers import CharacterBreaker

    return list(text if text.isascii() else CharacterBreaker(text, _LOCALE))


def is_right_to_left(text: str) -> bool:
    """Whether the base direction of the paragraph `text` is right to left (UAX 9)."""
    if text.isascii():
        return False
    from bidi import get_base_level

    return bool(get_base_level(_INVALID.sub("\ufffd", text)))


def to_visible_text(line: str) -> str:
    """`line` as it is drawn: a soft hyphen shows only at its end."""
    return line.replace(SOFT_HYPHEN, "") + "-" * line.endswith(SOFT_HYPHEN)
