from xml.etree import ElementTree

import numpy as np
import pytest

import sdk
from sdk.domain.content import Span
from sdk.text.typesetting import position_lines

SVG = "{http://www.w3.org/2000/svg}"
FORMATS = [
    {},
    {"bold": True},
    {"italic": True},
    {"code": True},
    {"code": True, "italic": True},
    {"strikethrough": True},
    {"link": "https://example.org"},
]


def build_layout(text, label="text", **content):
    element = sdk.Element("a", label, 20, 20, 360, 60, text=text, font=sdk.Font(size=24), **content)
    return sdk.Layout(sdk.Canvas(400, 100), [element], theme=sdk.Theme())


@pytest.mark.parametrize("text", ["H limit тут H", "ם limit שלום ם"])
def test_each_format_is_drawn_differently_at_its_measured_extent(text, rasterize):
    pictures = set()
    for format in FORMATS:
        layout = build_layout(text, spans=[Span(2, 11, **format)])
        (line,), pixels = position_lines(layout["a"], layout.theme), rasterize(layout)
        columns = np.flatnonzero((pixels.max(axis=2) < 128).any(axis=0))
        assert (columns[0], columns[-1]) == pytest.approx((line.x, line.x + line.width), abs=4)
        pictures.add(pixels.tobytes())
    assert len(pictures) == len(FORMATS)


@pytest.mark.parametrize(
    ("link", "count"), [("https://example.org/?a&b", 2), ("javascript:f()", 0)]
)
def test_svg_has_only_safe_links(link, count):
    svg = build_layout("a <b>", spans=[Span(2, 5, link=link)], link=link).to_svg()
    root = ElementTree.fromstring(svg.encode())
    assert [anchor.get("href") for anchor in root.iter(f"{SVG}a")] == [link] * count
    assert "".join(text.text for text in root.iter(f"{SVG}text")) == "a <b>"


def test_svg_has_the_numbers_of_a_list():
    svg = build_layout("a\nb", "bullets", numbers=[7, None]).to_svg()
    texts = ElementTree.fromstring(svg.encode()).iter(f"{SVG}text")
    assert [text.text for text in texts] == ["7.", "a", "\N{BULLET}", "b"]


@pytest.mark.parametrize("label", ["text", "quote", "code", "bullets"])
def test_lone_surrogate_is_drawn_as_a_replacement_character(label):
    assert "\ufffd" in build_layout("é\ud800", label, spans=[Span(1, 2, bold=True)]).to_svg()
