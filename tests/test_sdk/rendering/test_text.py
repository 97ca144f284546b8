import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from bidi import get_display
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

import sdk
from sdk.domain.content import Font
from sdk.domain.theme import Theme
from sdk.rendering.visual_runs import split_visual_runs
from sdk.text.shaping import get_shaper
from sdk.text.typesetting import position_lines

SVG = "{http://www.w3.org/2000/svg}"
UNASSIGNED = "\U000d0000"  # no font has it


def build_block_font(family, characters):
    """A font in which each of `characters` is a filled square of one em."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in ((0, 1000), (1000, 1000), (1000, 0)):
        pen.lineTo(point)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "block"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(buffer := io.BytesIO())
    return buffer.getvalue()


def build_layout(text, label="text", **theme):
    element = sdk.Element("a", label, 20, 20, 360, 160, text=text, font=Font(size=20))
    return sdk.Layout(sdk.Canvas(400, 200), [element], theme=Theme(**theme))


def find_texts(layout):
    return list(ElementTree.fromstring(layout.to_svg().encode()).iter(f"{SVG}text"))


def find_dark_columns(pixels, min_height=1):
    return np.flatnonzero((pixels.max(axis=2) < 128).sum(axis=0) >= min_height)


def test_writes_each_line_as_text_at_its_baseline():
    layout = build_layout("Lines wrap exactly where they were measured to wrap, and nowhere else")
    expected = [(line.text, line.baseline) for line in position_lines(layout["a"], layout.theme)]
    actual = [(t.text, pytest.approx(float(t.get("y")), abs=0.01)) for t in find_texts(layout)]
    assert len(expected) > 1
    assert actual == expected
    assert '"Arial", "Arimo", "Liberation Sans"' in find_texts(layout)[0].get("font-family")


@pytest.mark.parametrize(
    "text", ["Hamburg  HM", "שלום (Hello 12) עולם", "Hello שלום, H", "世界 H 世"]
)
def test_png_text_has_the_measured_extent(text, rasterize):
    layout = build_layout(text, font_files=[build_block_font("Blocks", "世界")])
    (line,) = position_lines(layout["a"], layout.theme)
    columns = find_dark_columns(rasterize(layout))
    assert (columns[0], columns[-1]) == pytest.approx((line.x, line.x + line.width), abs=3)


def test_png_orders_mixed_directions(rasterize):
    layout = build_layout("שלום 世", font_files=[build_block_font("Blocks", "世")])
    pixels = rasterize(layout)
    assert find_dark_columns(pixels, 19)[0] == find_dark_columns(pixels)[0]  # the block is leftmost


@given(st.text("abאב12 ,%()!", max_size=20).map(str.strip).filter(bool), st.booleans())
def test_visual_runs_follow_the_bidirectional_algorithm(text, is_rtl):
    runs = split_visual_runs([(text, get_shaper("Arial", 400, Theme()))], is_rtl)
    actual = "".join(run.text[::-1] if run.is_rtl else run.text for run in runs)
    expected = get_display(text, base_dir="R" if is_rtl else "L")
    assert actual.replace(")", "(") == expected.replace(")", "(")  # ignoring mirroring


def test_uses_the_font_file_even_if_its_family_is_installed(rasterize):
    layout = build_layout("ab", font_files=[build_block_font("Arial", "abc")])
    assert len(find_dark_columns(rasterize(layout), 19)) == 40
    ((family, payload),) = re.findall(r"font-family:([\w-]+);.*?base64,(.*?)\)", layout.to_svg())
    assert find_texts(layout)[0].get("font-family").startswith(f"{family},")
    assert set(TTFont(io.BytesIO(base64.b64decode(payload))).getBestCmap()) == set(b"ab")


def test_escapes_text_and_family_names():
    unsafe_text = '</text></style><script>&"\\'
    font_files = [build_block_font(unsafe_text, "z")]
    layout = build_layout(unsafe_text, font_family=unsafe_text, font_files=font_files)
    (text,) = find_texts(layout)
    assert "".join(text.itertext()) == unsafe_text
    assert text.get("font-family").count('"') == 8
    assert "<script" not in layout.to_svg()


def test_only_png_raises_for_a_character_without_a_font(rasterize):
    layout = build_layout(f"a{UNASSIGNED}")
    assert find_texts(layout)[0].text == f"a{UNASSIGNED}"
    with pytest.raises(sdk.MissingLibraryError, match=r"theme\.font_files"):
        rasterize(layout)


def test_draws_bullet_markers_and_table_cells():
    assert [t.text for t in find_texts(build_layout("a\nb", "bullets"))] == ["•", "a", "•", "b"]
    table = sdk.Element("a", "table", 0, 0, 200, 99, table=[["a", "b"], ["c", "d"]])
    texts = find_texts(sdk.Layout(sdk.Canvas(400, 400), [table]))
    actual = [(text.text, text.get("font-weight")) for text in texts]
    assert actual == [("a", "700"), ("b", "700"), ("c", "400"), ("d", "400")]
