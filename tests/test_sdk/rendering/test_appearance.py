import pytest

import sdk
from sdk.domain.content import Font
from sdk.domain.theme import Colors, Theme
from sdk.rendering.appearance import compute_appearances
from sdk.rendering.palette import compute_contrast


def resolve_appearances(rows, scale=1, **colors):
    """`rows` maps each id, which starts with its label, to a box and an optional parent."""
    elements = [
        sdk.Element(
            id_,
            id_.split("_")[0],
            *(scale * value for value in row[:4]),
            parent=row[4] if len(row) > 4 else None,
            font=Font(size=16 * scale),
        )
        for id_, row in rows.items()
    ]
    canvas = sdk.Canvas(400 * scale, 400 * scale)
    layout = sdk.Layout(canvas, elements, theme=Theme(colors=Colors(**colors)))
    return {a.element.id: a for a in compute_appearances(layout, pytest.fail)}


def test_fills_only_the_first_button_among_siblings():
    box = 10, 10, 90, 40
    rows = {"button_1": box, "button_2": box, "group": box, "button_3": (*box, "group")}
    actual = resolve_appearances(rows, accent="#aa0000")
    assert [actual[f"button_{n}"].fill for n in (1, 2, 3)] == ["#aa0000", None, "#aa0000"]
    assert actual["button_2"].stroke == "#aa0000"
    assert actual["group"].fill is actual["group"].stroke is None


def test_band_has_an_inner_hairline_and_plain_links():
    rows = {"navbar": (0, 0, 400, 50), "link_1": (9, 9, 50, 20, "navbar"), "link_2": (9, 99, 50, 9)}
    actual = resolve_appearances(rows, accent="#aa0000", text="#111111")
    assert (actual["navbar"].stroke_sides, actual["navbar"].shape.radius) == (("bottom",), 0)
    assert [actual[f"link_{n}"].text_color for n in (1, 2)] == ["#111111", "#aa0000"]


@pytest.mark.parametrize("colors", [{}, {"background": "#101418"}, {"surface": "#101418"}])
def test_nested_cards_stay_visible_and_their_text_legible(colors):
    rows = {
        "card_1": (10, 10, 300, 300),
        "card_2": (20, 20, 200, 200, "card_1"),
        "caption": (30, 30, 99, 20, "card_2"),
    }
    actual = resolve_appearances(rows, **colors)
    assert compute_contrast(actual["card_1"].fill, actual["card_2"].fill) > 1.05
    assert compute_contrast(actual["caption"].text_color, actual["card_2"].fill) >= 4.5


def test_clips_a_photo_according_to_the_edges_that_it_touches():
    rows = {
        "card": (10, 10, 200, 200),
        "image_1": (10, 10, 200, 90, "card"),
        "image_2": (20, 110, 90, 90, "card"),
        "image_3": (300, 10, 100, 90),
    }
    actual = resolve_appearances(rows)
    assert actual["image_1"].clip == actual["card"].shape
    assert actual["image_2"].clip.radius > 0
    assert actual["image_3"].clip is None


def test_draws_a_background_behind_its_siblings():
    rows = {"card": (0, 0, 400, 400), "background": (0, 0, 400, 400)}
    assert list(resolve_appearances(rows)) == ["background", "card"]


@pytest.mark.parametrize("scale", [0.001, 12_700])
def test_radii_and_strokes_are_proportional_to_the_font_size(scale):
    expected, actual = (
        resolve_appearances({"card": (10, 10, 200, 200)}, factor)["card"] for factor in (1, scale)
    )
    assert actual.shape.radius == pytest.approx(expected.shape.radius * scale)
    assert actual.stroke_width == pytest.approx(expected.stroke_width * scale)
