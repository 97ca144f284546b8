import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from sdk.text import faces, shaping


def _build_font(family, characters="ab ", advance=500, weight=400, kind="ttf"):
    """Every glyph has the same `advance`, in thousandths of an em. It doubles at `wght` 900."""
    names = [".notdef", "glyph"]
    builder = FontBuilder(1000, isTTF=kind != "otf")
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "glyph"))
    if kind == "otf":
        outlines = {name: T2CharStringPen(advance, None).getCharString() for name in names}
        builder.setupCFF("Test", {}, outlines, {})
    else:
        builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (advance, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2(usWeightClass=weight)
    builder.setupPost()
    if kind == "variable":
        builder.setupFvar([("wght", 400, 400, 900, "Weight")], [])
        deltas = [(0, 0), (advance, 0), (0, 0), (0, 0)]  # of the four phantom points
        builder.setupGvar({"glyph": [TupleVariation({"wght": (0, 1, 1)}, deltas)]})
    builder.save(output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def build_font():
    return _build_font


def _clear_font_caches():
    faces.load_installed_faces.cache_clear()
    shaping._sort_installed_faces.cache_clear()
    shaping._create_shaper.cache_clear()


@pytest.fixture
def font_directory(tmp_path, monkeypatch):
    """An empty directory that replaces the system's font directories."""
    monkeypatch.setattr(faces, "list_font_directories", lambda: [tmp_path, tmp_path / "absent"])
    _clear_font_caches()
    yield tmp_path
    _clear_font_caches()
