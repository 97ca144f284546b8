"""The runs of one paragraph: white space, links and superscripts."""

import re
import unicodedata
from collections.abc import Iterator

from ...domain.links import encode_link
from ...text.spans import TextRun

SOFT_BREAK = "\n"  # in the runs that are passed to `normalize_spaces`

_MAX_UNWRAPPED_LENGTH = 45
_SPACE = re.compile(r"[ \t\n\r\f\x85\u2028\u2029]")
_SPACES = re.compile(_SPACE.pattern + "+")
_URL = re.compile(r"(?<![^\s(])(https?://(?:[!#-'*-;=?-~]|\([!#-'*-~]*\))+(?<![.,:;!?'*]))")
_SCRIPT_CHARACTERS = "0123456789+-=()"
_SCRIPTS = {
    "sup": str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾"),
    "sub": str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎"),
}


def convert_to_script(text: str, tag: str) -> str:
    """A number in the Unicode superscripts or subscripts of `tag`. Other text is unchanged."""
    return text if text.strip(_SCRIPT_CHARACTERS) else text.translate(_SCRIPTS[tag])


def split_at_urls(run: TextRun) -> Iterator[TextRun]:
    """Turns each bare URL into a link."""
    parts = [run.text] if run.code or run.link else _URL.split(run.text)
    for index, text in enumerate(parts):
        yield run._replace(text=text, link=encode_link(text) if index % 2 else run.link)


def normalize_spaces(runs: list[TextRun]) -> list[TextRun]:
    """Collapses white space outside code, and removes it around each line."""
    result: list[TextRun] = []
    space: TextRun | None = None  # it is added once text follows on its line
    line_length = 0  # of the source line
    for run in runs:
        if run.text == "\v":
            result += [run] if result else []
            space, line_length = None, 0
            continue
        text = (_SPACE if run.code else _SPACES).sub(" ", run.text)
        if not run.code and text.startswith(" ") and not (space and space.text == SOFT_BREAK):
            space = run if run.text == SOFT_BREAK else run._replace(text=" ")
        if not (word := text if run.code else text.strip(" ")):
            continue
        if space and result and result[-1].text != "\v":
            separator = " "
            if space.text == SOFT_BREAK:
                separator = _convert_soft_break(result[-1].text[-1], word[0], line_length)
                line_length = 0
            result += [space._replace(text=separator)] * bool(separator)
        result.append(run._replace(text=word))
        space = run._replace(text=" ") if text.endswith(" ") and not run.code else None
        line_length += len(text)
    while result and result[-1].text == "\v":
        result.pop()
    return result if any(run.text.strip() for run in result) else []


def _convert_soft_break(before: str, after: str, line_length: int) -> str:
    """What joins two source lines, given the characters around the break.

    A short line that a capital, a digit or a symbol follows, as in an address, is not wrapped text.
    """
    if _is_ideographic(before) and _is_ideographic(after):
        return ""
    starts_line = after.isupper() or not after.isalpha()
    return "\v" if starts_line and line_length <= _MAX_UNWRAPPED_LENGTH else " "


def _is_ideographic(character: str) -> bool:
    """Whether it is Chinese or Japanese, which have no spaces."""
    return (
        unicodedata.east_asian_width(character) in "WF"
        and unicodedata.category(character) != "So"
        and not unicodedata.name(character, "").startswith("HANGUL")
    )
