"""Images, quotations and code on slides."""

import pytest

import sdk
from content_samples import bullets, button, caption, card, photo, text, title
from sdk import Box, Canvas, ElementSpec, Image, LayoutSpec

SLIDE, WHOLE = Canvas(960, 540), Box(0, 0, 1, 1)


def generate_slide(*elements):
    spec = LayoutSpec(SLIDE, [title("Topic", id="title"), *elements])
    return sdk.generate(spec, config=sdk.Config(model="slides"), seed=0)


def build_screenshot(aspect, id=""):
    return ElementSpec(id, "image", image=Image(aspect=aspect, focus=WHOLE))


@pytest.mark.parametrize("aspect", [0.45, 1, 1.6, 4])
@pytest.mark.parametrize("has_text", [False, True])
def test_screenshot_is_large_whole_and_inside_the_margins(aspect, has_text):
    layout = generate_slide(*[bullets("One\nTwo")] * has_text, build_screenshot(aspect, "shot"))
    shot = layout["shot"]
    assert shot.image.crop.area > 0.99
    assert Box(50, 100, 860, 400).contains(shot)
    assert shot.width > 400 or shot.height > 350
    assert has_text or shot.center_x == pytest.approx(480, abs=7)


def test_gallery_has_one_height_and_a_caption_under_each_image():
    pairs = [(build_screenshot(aspect), caption("A screen")) for aspect in (0.3, 1, 1.5)]
    _, *elements = generate_slide(*(element for pair in pairs for element in pair))
    images, captions = elements[::2], elements[1::2]
    assert max(i.height for i in images) - min(i.height for i in images) <= 1
    for image, label in zip(images, captions, strict=True):
        assert label.center_x == pytest.approx(image.center_x, abs=1)
        assert 0 < label.top - image.bottom < 20


def test_right_to_left_page_is_mirrored_around_the_focus_of_its_background():
    background = ElementSpec(label="background", image=Image(aspect=1.9, focus=Box(0, 0, 0.4, 1)))
    elements = [
        background,
        title("\u062e\u0635\u0645 \u0643\u0628\u064a\u0631", id="title"),
        button("\u0627\u0634\u062a\u0631", id="buy"),
    ]
    spec = LayoutSpec(Canvas(1200, 628), elements)
    layout = sdk.generate(spec, config=sdk.Config(model="poster"), seed=0)
    assert layout["buy"].right == layout["title"].right
    assert layout["title"].left >= 480


def test_code_spans_the_body_and_shrinks_instead_of_wrapping():
    short, long = (
        generate_slide(ElementSpec("c", "code", text="x = 1; " * n))["c"] for n in (2, 13)
    )
    assert short.width == long.width == 856
    assert len(long.lines) == 1
    assert long.font.size < short.font.size


def test_lone_quotation_is_large_and_keeps_its_attribution():
    layout = generate_slide(
        ElementSpec("q", "quote", text="Less, but better"), caption("A", id="by")
    )
    assert layout["q"].font.size >= 28
    assert 0 < layout["by"].top - layout["q"].bottom < 30


@pytest.mark.parametrize("is_framed_alone", [False, True])
def test_photo_in_a_card_is_not_a_thumbnail_on_a_wide_poster(is_framed_alone):
    name, offer = title("Fresh beans by post"), [text("Roasted on Monday"), button("Shop now")]
    image = photo(id="photo")
    elements = [name, card(image), *offer] if is_framed_alone else [card(image, name, *offer)]
    spec = LayoutSpec(Canvas(1200, 628), elements)
    layout = sdk.generate(spec, config=sdk.Config(model="poster"), seed=0)
    assert layout["photo"].area > 0.12 * 1200 * 628
