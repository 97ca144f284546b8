"""The paragraphs of a text body as styled runs, with their bullets and numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from ..nodes import Node, get_tag
from ..text_styles import BodyStyle, Bullet, ParagraphStyle, RunStyle, TextStyles

_MAX_LEVEL = 8
_ROMAN_NUMERALS = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40},
    **{"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}
_NUMBER_FORMATS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_SYMBOL_FAMILIES = ("wingdings", "webdings", "symbol")
_WINGDINGS = {"§": "▪", "n": "■", "q": "□", "Ø": "►", "ü": "√", "v": "♦", "u": "♦", "o": "□"}

Run = tuple[str, RunStyle]


class Paragraph(NamedTuple):
    style: ParagraphStyle
    runs: list[Run]  # never empty; a line break is "\n"
    bullet: Run | None
    has_equation: bool


def read_paragraphs(body: Node, styles: TextStyles, slide_number: int) -> Iterator[Paragraph]:
    counters: dict[int, tuple[object, int]] = {}  # by level: the scheme, and the item count
    for node in body.iterchildren("{*}p"):
        properties = next(node.iterchildren("{*}pPr"), None)
        level = 0 if properties is None else min(max(int(properties.get("lvl", 0)), 0), _MAX_LEVEL)
        style = styles.get_paragraph_style(level, properties)
        runs, has_equation = [], False
        for child in node.iterchildren("{*}r", "{*}br", "{*}fld", "{*}m"):
            has_equation |= get_tag(child) == "m"
            if text := _read_text(child, slide_number):
                own = next((n for n in child.iter("{*}rPr") if "/math" not in n.tag), None)
                runs.append(_finish_run(text, styles.get_run_style(level, own), styles.body))
        bullet = None
        if any(text.strip() for text, _ in runs):
            number = _count_item(counters, level, style.bullet)
            bullet = style.bullet and _build_bullet(style.bullet, number, runs[0][1])
        if not runs or runs[-1][0] == "\n":  # a blank last line has the size of the end mark
            own = next(node.iterchildren("{*}endParaRPr"), None)
            runs.append(_finish_run("", styles.get_run_style(level, own), styles.body))
        yield Paragraph(style, runs, bullet, has_equation)


def _read_text(run: Node, slide_number: int) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    if run.get("type") == "slidenum":
        return str(slide_number)
    text = "".join(node.text or "" for node in run.iter("{*}t"))
    return text.replace("_x000B_", "\n").replace("\r", "")


def _finish_run(text: str, style: RunStyle, body: BodyStyle) -> Run:
    if body.font_scale != 1:
        style = style._replace(size=body.scale_size(style.size))
    return text.upper() if style.capitals == "all" else text, style


def _count_item(counters: dict[int, tuple[object, int]], level: int, bullet: Bullet | None) -> int:
    """A sequence continues across deeper levels, and restarts after any other paragraph."""
    for deeper_level in [key for key in counters if key > level]:
        del counters[deeper_level]
    scheme = bullet and (bullet.numbering, bullet.start)
    previous_scheme, count = counters.get(level, (None, 0))
    count = count if previous_scheme == scheme else 0
    counters[level] = scheme, count + 1
    return count + (bullet.start if bullet else 1)


def _build_bullet(bullet: Bullet, number: int, first_run: RunStyle) -> Run:
    size = bullet.size.points or bullet.size.lines * first_run.size
    style = RunStyle(first_run.family, size, bullet.color or first_run.color)
    if bullet.numbering:
        return _format_number(number, bullet.numbering), style._replace(is_bold=first_run.is_bold)
    character = bullet.character
    if (bullet.family or "").casefold().startswith(_SYMBOL_FAMILIES):
        character = _WINGDINGS.get(chr(ord(character[:1] or " ") & 0xFF), "\N{BULLET}")
    return character, style


def _format_number(number: int, scheme: str) -> str:
    """`scheme` is a value such as "alphaUcParenR"."""
    text, number = str(number), min(number, 32_767)
    if scheme.startswith("alpha"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif scheme.startswith("roman"):
        text = ""
        for numeral, value in _ROMAN_NUMERALS.items():
            count, number = divmod(number, value)
            text += numeral * count
    formats = (value for suffix, value in _NUMBER_FORMATS.items() if scheme.endswith(suffix))
    return next(formats, "{}.").format(text.upper() if "Uc" in scheme else text)
