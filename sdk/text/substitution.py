"""Advance widths for a font family that is known only by name, as in a deck.

Each family is measured with the recorded widths of Arial, Calibri or Times New Roman, scaled by its
mean width. Installed fonts are used only for other alphabets, so results rarely depend on them.
"""

import json
import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..domain.theme import Theme
from .shaping import get_shaper

# Bounds on the relative error of a line's width.
_SAME_METRICS, _SCALED_METRICS, _UNKNOWN_METRICS = 0.01, 0.04, 0.12


class _Substitute(NamedTuple):
    table: str  # a key of advances.json, or "monospace" for 1 em
    regular_factor: float
    bold_factor: float
    error: float = _SCALED_METRICS


_SUBSTITUTE_LISTS = {
    "arial, helvetica, liberation sans, arimo": _Substitute("arial", 1, 1, _SAME_METRICS),
    "arial narrow, liberation sans narrow": _Substitute("arial", 0.82, 0.82, _SAME_METRICS),
    "calibri, carlito": _Substitute("calibri", 1, 1, _SAME_METRICS),
    "times new roman, times, liberation serif, tinos": _Substitute("times", 1, 1, _SAME_METRICS),
    "courier new, courier, liberation mono, cousine, menlo, monaco, lucida console": _Substitute(
        "monospace", 0.6, 0.6, _SAME_METRICS
    ),
    "consolas": _Substitute("monospace", 0.55, 0.55, _SAME_METRICS),
    "calibri light": _Substitute("calibri", 0.99, 0.99),
    "corbel, candara, gill sans, gill sans mt": _Substitute("calibri", 1.01, 1.06, 0.06),
    "source sans pro, source sans 3, myriad pro": _Substitute("calibri", 1.02, 1.05),
    "tw cen mt": _Substitute("calibri", 0.98, 0.98, 0.06),
    "aptos": _Substitute("arial", 0.97, 0.96),
    "aptos display, franklin gothic book": _Substitute("arial", 0.92, 0.9, 0.06),
    "segoe ui, helvetica neue, raleway, nunito, ibm plex sans, ubuntu": _Substitute(
        "arial", 1, 0.99
    ),
    "segoe ui semibold": _Substitute("arial", 1.02, 1),
    "segoe ui light, segoe ui semilight": _Substitute("arial", 0.95, 0.96),
    "roboto, lato, barlow, pt sans": _Substitute("arial", 0.98, 0.93),
    "tahoma": _Substitute("arial", 1, 1.06),
    "trebuchet ms, fira sans, manrope": _Substitute("arial", 1.02, 0.99),
    "open sans, noto sans, inter, dm sans, rubik, comic sans ms": _Substitute("arial", 1.06, 1.04),
    "century gothic, lucida sans, lucida sans unicode, lucida grande": _Substitute(
        "arial", 1.1, 1.05, 0.06
    ),
    "montserrat, poppins, work sans": _Substitute("arial", 1.12, 1.08),
    "verdana, dejavu sans": _Substitute("arial", 1.15, 1.19),
    "arial black": _Substitute("arial", 1.24, 1.16, 0.06),
    "impact, oswald, bebas neue": _Substitute("arial", 0.85, 0.82, _UNKNOWN_METRICS),
    "cambria, caladea, palatino, palatino linotype, book antiqua": _Substitute("times", 1.09, 1.08),
    "georgia, gelasio": _Substitute("times", 1.1, 1.19),
    "garamond, eb garamond": _Substitute("times", 0.95, 0.97),
}
_SUBSTITUTES = {
    name: value for names, value in _SUBSTITUTE_LISTS.items() for name in names.split(", ")
}
_NAME_PATTERNS = {
    r"\bmono\b|\bcode\b|typewriter": _Substitute("monospace", 0.6, 0.6),
    r"condensed|narrow|\bcond\b": _Substitute("arial", 0.8, 0.8, _UNKNOWN_METRICS),
    r"script|hand|brush": _Substitute("arial", 0.95, 0.9, 2 * _UNKNOWN_METRICS),
}
_DEFAULT_SUBSTITUTE = _Substitute("arial", 0.98, 0.98, _UNKNOWN_METRICS)
_WEIGHT_SUFFIX = re.compile(r" (semi|demi|extra)? ?(bold|black|heavy|medium|light|thin|regular)$")


@cache
def _load_tables() -> Any:
    return json.loads((Path(__file__).with_name("data") / "advances.json").read_bytes())


class FontMetrics:
    """`error` bounds the relative error of a line's width. `generic_family` is a name of CSS."""

    def __init__(self, substitute: _Substitute, is_bold: bool, is_italic: bool) -> None:
        self.error, self.weight = substitute.error, 700 if is_bold else 400
        self._factor = substitute.bold_factor if is_bold else substitute.regular_factor
        self.generic_family = {"times": "serif", "monospace": "monospace"}.get(
            substitute.table, "sans-serif"
        )
        tables = _load_tables()
        if substitute.table == "monospace":
            widths = [1000] * len(tables["characters"])
        else:
            widths = tables[substitute.table][is_bold + 2 * is_italic]
        advances = (width * self._factor / 1000 for width in widths)
        self._advances = dict(zip(tables["characters"], advances, strict=True))
        self._advances |= {"\t": 0, "\n": 0, "\N{NO-BREAK SPACE}": self._advances[" "]}

    def list_advances(self, text: str) -> list[float]:
        """The advance of each character in em, without kerning."""
        try:
            return list(map(self._advances.__getitem__, text))
        except KeyError:
            advances: list[float] = []
            for advance, characters in groupby(text, self._find_advance):
                word = "".join(characters)
                if advance is None:  # shaped as a word, whose characters share its width
                    shaper = get_shaper("Arial", self.weight, Theme())
                    advance = shaper.measure_width(word) / len(word)
                advances += [advance] * len(word)
            return advances

    def _find_advance(self, character: str) -> float | None:
        if unicodedata.east_asian_width(character) in "WF":
            return 1
        if unicodedata.category(character) in ("Co", "So"):  # symbols, as in Wingdings
            return self._advances.get(character, 0.8)
        return self._advances.get(unicodedata.normalize("NFD", character)[0])


@lru_cache(maxsize=256)
def get_font_metrics(family: str, is_bold: bool = False, is_italic: bool = False) -> FontMetrics:
    name = family.casefold()
    if (substitute := _SUBSTITUTES.get(name)) is None:
        matches = (value for pattern, value in _NAME_PATTERNS.items() if re.search(pattern, name))
        substitute = next(matches, _DEFAULT_SUBSTITUTE)
        if suffix := _WEIGHT_SUFFIX.search(name):  # a named weight of a family
            base = _SUBSTITUTES.get(name[: suffix.start()], substitute)
            substitute = base._replace(error=max(base.error, 2 * _SCALED_METRICS))
            is_bold = is_bold or suffix[2] in ("bold", "black", "heavy")
    return FontMetrics(substitute, is_bold, is_italic)
