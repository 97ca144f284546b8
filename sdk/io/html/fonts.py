"""Font stacks, and `@font-face` rules for the font files of themes."""

import io
from collections.abc import Iterator

import uharfbuzz as hb
from fontTools.ttLib import TTFont

from ...domain.assets import encode_data_uri
from ...domain.theme import Theme
from ...rendering.embedded_fonts import FONT_STACKS, report_damaged_font
from ...rendering.markup import format_css_string
from ...rendering.style import sanitize_text
from ...text.faces import FontFace, load_theme_faces
from ...text.shaping import get_shaper
from ...text.styles import REGULAR_WEIGHT
from .variables import GENERIC_FAMILIES

_MAX_WHOLE_GLYPH_COUNT = 8000  # a larger font is reduced to the page's characters and Latin ones
_LATIN_CODE_POINTS = range(0x20, 0x180)


class FontRegistry:
    def __init__(self) -> None:
        self._faces: dict[FontFace, None] = {}
        self._characters: set[str] = set()

    def list_families(self, family: str, text: str, theme: Theme) -> list[str]:
        """`family`, and then those that `text` was measured with, in order of precedence."""
        shaper = get_shaper(family, REGULAR_WEIGHT, theme)
        theme_faces = load_theme_faces(theme.font_files)
        runs = shaper.split_runs(sanitize_text(" ".join(text.split())))
        names = dict.fromkeys([shaper.face.family, *(face.family for face, _ in runs if face)])
        embedded = [face for face in theme_faces if face.family in names]
        self._faces |= dict.fromkeys(embedded)
        self._characters.update(text)
        families = [] if family in GENERIC_FAMILIES else [family]
        for name in names:
            is_embedded = any(face.family == name for face in embedded)
            families += [name] if is_embedded else FONT_STACKS.get(name, [name])
        if "Cousine" in names:
            return [*dict.fromkeys(families), "monospace"]
        return [*dict.fromkeys([*families, *FONT_STACKS["Arimo"]]), "sans-serif"]

    def iter_rules(self) -> Iterator[dict[str, str]]:
        for face in self._faces:
            weights = dict.fromkeys(str(round(weight)) for weight in face.weight_range)
            yield {
                "font-family": format_css_string(face.family),
                "font-style": "italic" if face.is_italic else "normal",
                "font-weight": " ".join(weights),
                "font-stretch": f"{face.stretch:g}%",
                "src": f'url("{encode_data_uri(self._convert_to_woff(face))}")',
            }

    def _convert_to_woff(self, face: FontFace) -> bytes:
        """Small fonts keep all their characters, so that the page's text can be edited."""
        source, options = face.font.face, hb.SubsetInput()
        if source.glyph_count <= _MAX_WHOLE_GLYPH_COUNT:
            options.unicode_set.invert()
        else:
            options.unicode_set.update(hb.Set([*_LATIN_CODE_POINTS, *map(ord, self._characters)]))
        options.flags = hb.SubsetFlags.NO_HINTING
        with report_damaged_font(face):
            data = io.BytesIO(hb.subset(source, options).blob.data)
            font = TTFont(data, recalcBBoxes=False, recalcTimestamp=False)
            font.flavor = "woff"
            font.save(buffer := io.BytesIO())
        return buffer.getvalue()
