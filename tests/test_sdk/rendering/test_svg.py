from xml.etree import ElementTree

import pytest

import sdk
from helpers import PHONE, build_text_layout

SVG = "{http://www.w3.org/2000/svg}"


def find_groups(layout):
    return ElementTree.fromstring(layout.to_svg().encode()).findall(f"{SVG}g")


def test_draws_containers_before_children_and_otherwise_in_list_order():
    layout = build_text_layout(
        z=(900, 900, 9, 9),
        icon=(20, 20, 9, 9),
        y=(800, 0, 99, 99),
        row=(10, 10, 50, 50),
        card=(0, 0, 99, 99),
    )
    order = [group.findtext(f"{SVG}title").split()[0] for group in find_groups(layout)]
    assert order == ["z", "card", "row", "icon", "y"]


@pytest.mark.parametrize("side", [1, 1000, 12_192_000])
def test_scales_boxes_to_pixels(side):
    layout = build_text_layout(
        sdk.Canvas(side, side / 2), a=(side / 4, side / 8, side / 2, side / 4)
    )
    (group,) = find_groups(layout)
    rectangle = group.find(f"{SVG}rect")
    actual = [float(rectangle.get(name)) for name in ("x", "y", "width", "height")]
    assert actual == [160, 80, 320, 160]


def test_escapes_markup_and_replaces_invalid_characters():
    unsafe_text = '</text><script>&"\x00\ud800'
    element = sdk.Element(unsafe_text, unsafe_text, 0, 0, 390, 99, text=unsafe_text)
    layout = sdk.Layout(PHONE, [element], unsafe_text)
    (group,) = find_groups(layout)
    assert "".join(group.find(f"{SVG}svg").itertext()).strip() == '</text><script>&"\ufffd\ufffd'
    assert "<script" not in layout._repr_svg_()
