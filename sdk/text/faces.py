"""Font faces, loaded from the package, from a theme's `font_files` or from the system."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ..domain.assets import AssetSource, read_asset, stat_asset
from ..domain.messages import quote_name
from ..errors import SpecError

if TYPE_CHECKING:
    import uharfbuzz

_MAX_FACES_PER_FILE = 256
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_REQUIRED_TABLES = ("head", "hhea", "hmtx", "cmap", "name")
_GLYPH_TABLES = ("glyf", "CFF ", "CFF2", "CBDT", "sbix")


@attrs.frozen(eq=False)
class FontFace:
    """One face of a font file. `source` is the file's path or its bytes."""

    source: str | bytes = attrs.field(repr=False)
    index: int  # in a collection
    family: str
    family_keys: frozenset[str]  # every family name of the face, case-folded
    weight_range: tuple[float, float]
    is_italic: bool
    stretch: float  # 100 is the normal width
    font: "uharfbuzz.Font" = attrs.field(repr=False)  # the default instance

    def has_glyphs(self, characters: str) -> bool:
        return all(map(self.font.get_nominal_glyph, map(ord, characters)))

    def compute_distance(self, weight: int, is_italic: bool = False) -> tuple[float, bool, float]:
        """A sort key: how far the face is from normal width, `is_italic` and `weight`."""
        low, high = self.weight_range
        weight_distance = max(low - weight, weight - high, 0)
        return abs(self.stretch - 100), self.is_italic != is_italic, weight_distance


def _parse_faces(source: str | bytes, data: bytes | None = None) -> tuple[FontFace, ...]:
    """The usable faces of a file. Without `data`, the path `source` is memory-mapped."""
    import uharfbuzz as hb

    blob = hb.Blob.from_file_path(source) if data is None else hb.Blob(data)
    faces = []
    for index in range(min(hb.Face(blob).count, _MAX_FACES_PER_FILE)):
        face = hb.Face(blob, index)
        name_ids = hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY
        names = [name for name_id in name_ids if (name := face.get_name(name_id))]
        has_tables = all(len(face.reference_table(tag)) for tag in _REQUIRED_TABLES)
        if not (names and has_tables and any(len(face.reference_table(t)) for t in _GLYPH_TABLES)):
            continue
        font = hb.Font(face)
        weight = font.get_style_value(hb.StyleTag.WEIGHT)
        ranges = {axis.tag: (axis.min_value, axis.max_value) for axis in face.axis_infos}
        is_italic = any(map(font.get_style_value, (hb.StyleTag.ITALIC, hb.StyleTag.SLANT_ANGLE)))
        faces.append(
            FontFace(
                source=source,
                index=index,
                family=names[0],
                family_keys=frozenset(name.casefold() for name in names),
                weight_range=ranges.get("wght", (weight, weight)),
                is_italic=is_italic,
                stretch=font.get_style_value(hb.StyleTag.WIDTH),
                font=font,
            )
        )
    return tuple(faces)


def load_bundled_faces(family: str = "Arimo", is_italic: bool = False) -> tuple[FontFace, ...]:
    """Regular and bold. Arimo has the metrics of Arial, and Cousine those of Courier New.

    Cousine has no italic faces here, since they have the same advances as the upright ones.
    """
    names = ("BoldItalic", "Italic") if is_italic else ("Bold", "Regular")
    return sum((_load_bundled_file(f"{family}-{name}.ttf") for name in names), ())


@cache
def _load_bundled_file(name: str) -> tuple[FontFace, ...]:
    path = Path(__file__).with_name("data") / name
    return _parse_faces(str(path)) if path.exists() else ()


def list_font_directories() -> list[Path]:
    """The directories in which the operating system installs fonts."""
    if sys.platform == "win32":
        paths = [r"%WINDIR%\Fonts", r"%LOCALAPPDATA%\Microsoft\Windows\Fonts"]
    elif sys.platform == "darwin":
        paths = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        data_home = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
        paths = ["/usr/share/fonts", "/usr/local/share/fonts", f"{data_home}/fonts", "~/.fonts"]
    return [Path(os.path.expanduser(os.path.expandvars(path))) for path in paths]


@cache
def load_installed_faces() -> tuple[FontFace, ...]:
    """The system's faces, ordered by directory and path. Unreadable files are skipped."""
    import uharfbuzz as hb

    faces: list[FontFace] = []
    for directory in list_font_directories():
        for path in sorted(directory.rglob("*")):
            with suppress(OSError, hb.HarfBuzzError):
                if path.suffix.lower() in _FONT_SUFFIXES and path.is_file():
                    faces += _parse_faces(str(path))
    return tuple(faces)


@lru_cache(maxsize=64)
def _read_faces(source: str | bytes, _version: object) -> tuple[FontFace, ...]:
    # A copy, not a memory map: the caller may overwrite the file while its faces are cached.
    if faces := _parse_faces(source, read_asset(source)):
        return faces
    name = "the font data" if isinstance(source, bytes) else quote_name(source)
    raise SpecError.at("$", f"{name} is damaged, or is not a TTF, OTF or TTC font")


def _load_source(source: AssetSource) -> tuple[FontFace, ...]:
    if isinstance(source, bytes):
        return _read_faces(source, None)
    status = stat_asset(source)
    return _read_faces(os.fspath(source), (status.st_ino, status.st_size, status.st_mtime_ns))


def load_theme_faces(font_files: Sequence[AssetSource]) -> tuple[FontFace, ...]:
    """The faces of a theme's `font_files`. Raises `SpecError` for those that cannot be loaded."""
    faces: list[FontFace] = []
    faults = []
    for index, source in enumerate(font_files):
        try:
            faces += _load_source(source)
        except SpecError as error:
            faults += error.prefix_faults(f"$.theme.font_files[{index}]")
    if faults:
        raise SpecError(faults)
    return tuple(faces)
