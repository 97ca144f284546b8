"""Subsets of the measured fonts, for embedding in SVG and for rasterizing.

Each subset has a unique family name, so that no installed font can be selected instead.
"""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import uharfbuzz as hb

from ..errors import SpecError
from ..text.faces import FontFace

# By bundled family, the CSS families that have its metrics.
FONT_STACKS = {
    "Arimo": ("Arial", "Arimo", "Liberation Sans"),
    "Cousine": ("Courier New", "Cousine", "Liberation Mono"),
}
_FAMILY_NAME_IDS = 1, 4, 6  # family, full and PostScript names
_WINDOWS_ENGLISH = 3, 1, 0x409  # platform, encoding and language ids


class FontCollection:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._families: dict[tuple[FontFace, float], str] = {}
        self._texts = defaultdict[str, set[str]](set)

    def add_text(self, face: FontFace, weight: int, text: str) -> str:
        """Returns the family name of the subset that will have the glyphs of `text`."""
        key = face, min(max(weight, face.weight_range[0]), face.weight_range[1])
        family = self._families.setdefault(key, f"{self._prefix}-font-{len(self._families)}")
        self._texts[family].add(text)
        return family

    def build_subsets(self) -> dict[str, bytes]:
        """The font files, by family name."""
        subsets = {}
        for (face, weight), family in self._families.items():
            with report_damaged_font(face):
                data = _subset_font(face, weight, self._texts[family])
                subsets[family] = _rename_font(data, family)
        return subsets


@contextmanager
def report_damaged_font(face: FontFace) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # HarfBuzz and fontTools raise many types for corrupt tables
        message = f"the font {face.family!r} is damaged and cannot be embedded: {error}"
        raise SpecError.at("$.theme.font_files", message) from error


def _subset_font(face: FontFace, weight: float, texts: set[str]) -> bytes:
    """A static font with the characters of `texts`, in their composed and decomposed forms."""
    source, options = face.font.face, hb.SubsetInput()
    text = " ".join(texts)
    forms = (unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKD"))
    options.unicode_set.update(hb.Set(map(ord, " ".join([text, *forms]))))
    options.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DOWNGRADE_CFF2
    if source.has_var_data:
        options.pin_all_axes_to_default(source)
        options.pin_axis_location(source, "wght", weight)
    return bytes(hb.subset(source, options).blob.data)


def _rename_font(data: bytes, family: str) -> bytes:
    from fontTools.ttLib import TTFont

    font, buffer = TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False), io.BytesIO()
    for name_id in _FAMILY_NAME_IDS:
        font["name"].removeNames(nameID=name_id)
        font["name"].setName(family, name_id, *_WINDOWS_ENGLISH)
    font.save(buffer)
    return buffer.getvalue()
