import io
import re
from xml.etree import ElementTree

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from sdk.domain.content import Font
from sdk.domain.roles import ROLES
from sdk.domain.theme import Theme


def build_layout(width, height, label="image"):
    box = width / 4, height / 4, width / 2, height / 2
    element = sdk.Element("a", label, *box)
    return sdk.Layout(sdk.Canvas(width, height), [element], theme=Theme(font_size=height / 12))


def write_svg(layouts, **options):
    sdk.write_layouts(layouts, buffer := io.BytesIO(), format="svg", **options)
    return buffer.getvalue().decode()


@pytest.mark.parametrize(
    ("canvas", "expected"),
    [
        ((1200, 628), (1200, 628)),
        ((728, 90), (728, 90)),
        ((16, 9), (1920, 1080)),
        ((12_192_000, 6_858_000), (1920, 1080)),
    ],
)
def test_png_has_the_canvas_size_if_that_is_in_pixels(canvas, expected, rasterize):
    assert rasterize(build_layout(*canvas)).shape[1::-1] == expected


def test_reports_are_drawn_as_wireframes():
    layout = build_layout(400, 300)
    assert layout.to_svg(sdk.Report()) == attrs.evolve(layout, theme=None).to_svg()
    assert write_svg([layout], reports=[sdk.Report()]) == layout.to_svg()
    outside = attrs.evolve(layout, canvas=sdk.Canvas(200, 300))
    report = sdk.validate(outside)
    assert write_svg([outside], reports=[report]) == outside.to_svg(report)
    assert 'class="violation"' in outside.to_svg(report)


def test_each_cell_of_a_contact_sheet_has_its_own_clip_path():
    wireframe = attrs.evolve(build_layout(90, 90), theme=None)
    svg = write_svg([build_layout(400, 300), wireframe, build_layout(160, 600)])
    ids = re.findall(r' id="(.*?)"', svg)
    assert len(set(ids)) == 2
    assert re.findall(r"url\(#(.*?)\)", svg) == ids


@pytest.mark.parametrize("role", ROLES)
def test_every_role_but_group_is_visible_without_content(role, rasterize):
    pixels = rasterize(build_layout(200, 200, role))
    assert (pixels[50:150, 50:150] != 255).any() == (role != "group")
    assert (pixels != 255).sum() == (pixels[50:150, 50:150] != 255).sum()


LENGTHS = st.sampled_from([0, 1e-9, 1, 40, 300, 1e6])
ELEMENTS = st.builds(
    sdk.Element,
    label=st.sampled_from([*ROLES, "custom"]),
    x=st.floats(-99, 99),
    y=st.floats(-99, 99),
    width=LENGTHS,
    height=LENGTHS,
    text=st.none() | st.text("a א\n\t<\x00\u200f", max_size=9),
    font=st.none() | st.builds(Font, size=st.sampled_from([None, 1e-6, 12, 1e6])),
    table=st.sampled_from([None, None, [[""]], [["a", "b"], ["", "1"]]]),
)


@given(elements=st.lists(ELEMENTS, max_size=5))
def test_any_elements_give_well_formed_svg(elements):
    svg = sdk.Layout(sdk.Canvas(100, 80), elements, theme=Theme()).to_svg()
    numbers = [
        float(node.get(name, "0").rstrip("%"))
        for node in ElementTree.fromstring(svg.encode()).iter()
        for name in ("width", "height", "rx", "r", "font-size")
    ]
    assert all(0 <= number < float("inf") for number in numbers)
