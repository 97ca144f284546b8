"""Font selection, fallback and shaping with HarfBuzz."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from ..domain.messages import quote_name
from ..domain.theme import Theme
from ..errors import SpecError
from .cache import SizedCache
from .faces import FontFace, load_bundled_faces, load_installed_faces, load_theme_faces
from .segmentation import split_graphemes

if TYPE_CHECKING:
    import uharfbuzz

_BUNDLED_FAMILIES = {
    **dict.fromkeys(("arial", "helvetica", "liberation sans", "arimo", "sans-serif"), "Arimo"),
    **dict.fromkeys(
        ("courier new", "courier", "liberation mono", "cousine", "monospace"), "Cousine"
    ),
}
_METRIC_COMPATIBLE_FAMILIES = {
    "calibri": ("carlito",),
    "cambria": ("caladea",),
    "georgia": ("gelasio",),
    "times new roman": ("liberation serif", "tinos"),
}
_MAX_GRAPHEME_LENGTH = 32  # normalization is quadratic in the number of combining marks
_CACHE_CAPACITY = 500_000  # in characters
_CACHE_ENTRY_SIZE = 16  # the overhead of an entry, in characters


@lru_cache(maxsize=256)
def _instantiate_font(face: FontFace, weight: int) -> "uharfbuzz.Font":
    import uharfbuzz as hb

    font = hb.Font(face.font.face)
    font.set_variations({"wght": weight})  # ignored by a static font
    return font


def _remove_ignorables(grapheme: str) -> str:
    """The characters of `grapheme` that need a glyph."""
    return "".join(
        character
        for character in unicodedata.normalize("NFC", grapheme[:_MAX_GRAPHEME_LENGTH])
        if unicodedata.category(character) not in ("Cf", "Zs")
        and not unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    )


def _estimate_width(grapheme: str) -> int:
    """One em for each spacing character of a grapheme that no font has."""
    categories = map(unicodedata.category, grapheme)
    return max(1, sum(category[0] == "L" or category == "Mc" for category in categories))


@lru_cache(maxsize=16)
def _sort_installed_faces(weight: int) -> list[FontFace]:
    """The fallback order: proportional sans-serif families first, then the nearest style."""

    def get_rank(face: FontFace) -> tuple[object, ...]:
        return "Mono" in face.family, "Sans" not in face.family, face.compute_distance(weight)

    return sorted(load_installed_faces(), key=get_rank)


class Shaper:
    """Measures text in one face and weight, with fallback for the characters that it lacks."""

    def __init__(
        self, face: FontFace, weight: int, theme_faces: Iterable[FontFace], width_scale: float = 1
    ) -> None:
        self.face, self.weight = face, weight
        self.width_scale = width_scale  # a factor on the upper bound, for a wider substitute font
        self._faces = [face]
        for faces in (theme_faces, load_bundled_faces()):
            self._faces += sorted(faces, key=lambda other: other.compute_distance(weight))
        self._has_ascii = face.has_glyphs("".join(map(chr, range(32, 127))))
        self._widths = SizedCache[str, tuple[float, float]](_CACHE_CAPACITY)
        self._fallbacks = SizedCache[str, tuple[FontFace | None]](_CACHE_CAPACITY)
        extents = _instantiate_font(face, weight).get_font_extents("ltr")
        # From the middle of a line box down to its baseline, as in CSS.
        self.baseline_offset: float = (
            (extents.ascender + extents.descender) / 2 / face.font.scale[1]
        )

    def measure_width(self, text: str, may_kern: bool = True) -> float:
        """The advance width of `text` on one line.

        Without `may_kern`, only kerning that widens the text applies: the result is an upper bound
        for renderers with and without kerning.
        """
        widths = self._widths.get(text)
        if widths is None:
            bound = width = 0.0
            for face, run in self.split_runs(text):
                run_bound, run_width = self._measure_run(face, run)
                bound, width = bound + run_bound, width + run_width
            bound *= self.width_scale
            widths = self._widths.put(text, (bound, width), len(text) + _CACHE_ENTRY_SIZE)
        return widths[may_kern]

    def split_runs(self, text: str) -> Iterator[tuple[FontFace | None, str]]:
        """The runs of one face and direction. The face is None where no font has the glyphs."""
        if self._has_ascii and text.isascii():
            yield self.face, text
            return
        for (face, _), graphemes in groupby(split_graphemes(text), self._get_run_key):
            yield face, "".join(graphemes)

    def _get_run_key(self, grapheme: str) -> tuple[FontFace | None, bool]:
        entry = self._fallbacks.get(grapheme) or self._fallbacks.put(
            grapheme, (self._find_face(grapheme),), len(grapheme) + _CACHE_ENTRY_SIZE
        )
        return entry[0], unicodedata.bidirectional(grapheme[0]) in ("R", "AL")

    def _find_face(self, grapheme: str) -> FontFace | None:
        characters = _remove_ignorables(grapheme)

        def find_in(faces: list[FontFace]) -> FontFace | None:
            return next((face for face in faces if face.has_glyphs(characters)), None)

        face = find_in(self._faces)
        if face or unicodedata.category(grapheme[0]) == "Co":  # private use differs between fonts
            return face
        return find_in(_sort_installed_faces(self.weight))

    def _measure_run(self, face: FontFace | None, text: str) -> tuple[float, float]:
        """The upper bound of the width, and the width as shaped."""
        if face is None:
            estimate = sum(map(_estimate_width, split_graphemes(text)))
            return estimate, estimate
        import uharfbuzz as hb

        font, buffer = _instantiate_font(face, self.weight), hb.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        buffer.language = "und"  # not the process's locale
        hb.shape(font, buffer)
        bound = width = 0
        for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            if advance := position.x_advance:  # 0 for marks and invisible characters
                bound += max(advance, font.get_glyph_h_advance(glyph.codepoint))
                width += advance
        return bound / font.scale[0], width / font.scale[0]


def _find_family(family: str, is_italic: bool, theme_faces: tuple[FontFace, ...]) -> list[FontFace]:
    key = family.casefold()
    if faces := [face for face in theme_faces if key in face.family_keys]:
        return faces
    if name := _BUNDLED_FAMILIES.get(key):
        return [*load_bundled_faces(name), *(load_bundled_faces(name, True) if is_italic else ())]
    for name in (key, *_METRIC_COMPATIBLE_FAMILIES.get(key, ())):
        if faces := [f for f in (*theme_faces, *load_installed_faces()) if name in f.family_keys]:
            return faces
    return []


@lru_cache(maxsize=64)
def _create_shaper(
    family: str, weight: int, is_italic: bool, theme_faces: tuple[FontFace, ...], width_scale: float
) -> Shaper | None:
    faces = _find_family(family, is_italic, theme_faces)
    if not faces:
        return None
    face = min(faces, key=lambda face: face.compute_distance(weight, is_italic))
    return Shaper(face, weight, theme_faces, width_scale)


def get_shaper(family: str, weight: int, theme: Theme, is_italic: bool = False) -> Shaper:
    """An unknown `family` is measured in `theme.fallback_font_family`.

    Raises `SpecError` if that is unset or unknown too, or if a font file cannot be loaded.
    """
    theme_faces = load_theme_faces(theme.font_files) if theme.font_files else ()
    shaper = _create_shaper(family, weight, is_italic, theme_faces, 1)
    if shaper is None and theme.fallback_font_family:
        family = theme.fallback_font_family
        width_scale = theme.fallback_width_scale or 1
        shaper = _create_shaper(family, weight, is_italic, theme_faces, width_scale)
    if shaper:
        return shaper
    fields = ("fallback_font_family", "font_family", "heading_font_family")
    paths = (f"$.theme.{field}" for field in fields if getattr(theme, field) == family)
    available = ", ".join(map(quote_name, sorted({"Arial", *(f.family for f in theme_faces)})))
    raise SpecError.at(
        next(paths, "$.font.family"),
        f"the font family {quote_name(family)} is not installed; add its TTF, OTF or TTC file to "
        f"theme.font_files, install it, set theme.fallback_font_family, or use one of: {available}",
    )
