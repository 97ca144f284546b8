"""Advertisements in the standard sizes."""

from itertools import pairwise

import pytest

import sdk
from sdk import Canvas, ElementSpec, Image

CONFIG = sdk.Config(model="poster")
LOGO = ElementSpec("logo", "logo", image=Image(aspect=3.5))
PHOTO = ElementSpec("photo", "image", image=Image(aspect=1.5))
BADGE = ElementSpec("badge", "badge", text="New")
BACKGROUND = ElementSpec(
    "photo", "background", image=Image(aspect=1.5, focus=sdk.Box(0.44, 0.3, 0.14, 0.6))
)
COPY = [
    ElementSpec("title", "title", text="See the next launch live"),
    ElementSpec("text", "text", text="Seats on the causeway from $49", optional=True),
    ElementSpec("button", "button", text="Book now"),
]
LEGAL = ElementSpec("legal", "caption", text="Terms and conditions apply", optional=True)
ADVERTISEMENTS = {
    "photo": [LOGO, PHOTO, *COPY],
    "badge on photo": [ElementSpec("photo", "image", image=PHOTO.image, children=[BADGE]), *COPY],
    "background": [BACKGROUND, LOGO, *COPY],
    "small print": [*COPY, LOGO, LEGAL],
}


@pytest.mark.parametrize("canvas", sdk.AD_SIZES, ids=str)
@pytest.mark.parametrize("name", ADVERTISEMENTS)
def test_standard_size_has_bleeding_photo_and_prominent_action(name, canvas):
    layout = sdk.generate(sdk.LayoutSpec(canvas, ADVERTISEMENTS[name]), config=CONFIG, seed=0)
    title, button = layout["title"], layout["button"]
    assert len(button.lines) == 1
    assert title.font.size >= 1.2 * button.font.size
    assert "text" not in layout or button.font.size >= layout["text"].font.size
    assert not layout.omitted or canvas.height <= 100
    texts = [layout[id_] for id_ in ("title", "text", "button", "legal") if id_ in layout]
    for a, b in pairwise(texts):
        assert b.top >= a.bottom or (b.left >= a.right and b.bottom > a.top)
    if "photo" in layout:
        assert layout["photo"].width == canvas.width or layout["photo"].height == canvas.height
    if canvas.width > 6 * canvas.height:
        assert button.left >= title.right
        assert button.center_x > 0.55 * canvas.width


@pytest.mark.parametrize("count", [7, 9, 14])
def test_banner_with_more_text_than_area_is_infeasible(count):
    texts = [
        ElementSpec(label="text", text=f"Item number {k} for less than ever") for k in range(count)
    ]
    with pytest.raises(sdk.InfeasibleError) as error:
        sdk.generate(sdk.LayoutSpec(Canvas(320, 50), [COPY[0], *texts, COPY[2]]), config=CONFIG)
    assert error.value.conflict[0].type == "text_fit"


def test_message_field_stays_at_bottom_of_tablet():
    field = [ElementSpec(label="input", text="Message"), ElementSpec(label="button", text="Send")]
    elements = [ElementSpec(label="navbar"), COPY[1], ElementSpec("field", "group", children=field)]
    assert sdk.generate(sdk.LayoutSpec(Canvas(820, 1180), elements), seed=0)["field"].top > 1000
