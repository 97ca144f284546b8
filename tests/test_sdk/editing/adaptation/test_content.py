"""Layouts with text and images."""

import attrs
import pytest

import sdk
from sdk import Box, Canvas, Element, ElementSpec, Font, Image, Layout, adapt_layout

POSTER = sdk.Config(model="poster")
FOCUS = Box(0.55, 0.3, 0.3, 0.4)
SIZES = [*sdk.AD_SIZES, Canvas(1080, 1080), Canvas(1080, 1350), Canvas(600, 314)]
THEME = sdk.Theme(colors=sdk.Colors(accent="#8a3b12"), margin=48)


def build_advertisement(is_photo_first=True, **title_fields):
    photo = ElementSpec("photo", "image", image=Image(aspect=1.5, focus=FOCUS, alt="A cup"))
    texts = [
        ElementSpec("title", "title", text="Every second cup is on us", **title_fields),
        ElementSpec("detail", "text", text="Weekdays before nine in every café", optional=True),
        ElementSpec("action", "cta", text="Find a café", link="https://example.com", data={"a": 1}),
    ]
    elements = [photo, *texts] if is_photo_first else [*texts, photo]
    spec = sdk.LayoutSpec(Canvas(1200, 628), elements, name="ad", theme=THEME, notes="Autumn")
    return sdk.generate(spec, config=POSTER, seed=0)


def is_read_before(a, b):
    return a.bottom <= b.top + 0.5 or (a.right <= b.left + 0.5 and b.bottom > a.top)


@pytest.mark.parametrize("is_photo_first", [True, False])
@pytest.mark.parametrize("canvas", SIZES, ids=str)
def test_advertisement_keeps_its_design_in_every_size(canvas, is_photo_first):
    source = build_advertisement(is_photo_first, font=Font(weight=400))
    result = adapt_layout(source, canvas, seed=canvas.height)
    assert not sdk.validate(result).violations
    assert (result.canvas, result.name, result.notes) == (canvas, "ad", "Autumn")
    assert (result.medium, result.theme.colors) == ("poster", THEME.colors)
    assert sorted([*result.by_id, *result.omitted]) == sorted(source.by_id)
    assert not result.omitted or (result.omitted == ("detail",) and canvas.height <= 60)
    for e in result:
        kept = ("label", "text", "data", "link", "optional", "emphasis", "role")
        assert [getattr(e, n) for n in kept] == [getattr(source[e.id], n) for n in kept]
    photo, title, action = result["photo"], result["title"], result["action"]
    assert title.font.weight == 400
    assert title.font.size > action.font.size >= 10
    assert is_read_before(title, action)
    assert is_read_before(*((photo, title) if is_photo_first else (title, photo)))
    crop = photo.image.crop
    assert crop.contains(FOCUS, 1e-6)
    assert 1.5 * crop.width / crop.height == pytest.approx(photo.width / photo.height, 0.02)


def test_proportional_canvas_scales_fonts_and_theme():
    source = build_advertisement()
    result = adapt_layout(source, Canvas(2400, 1256))
    assert result.theme.margin == 96
    for old, new in zip(source, result, strict=True):
        assert (new.x, new.height, new.lines) == (2 * old.x, 2 * old.height, old.lines)
        assert not old.font or new.font.size == 2 * old.font.size


def test_small_print_of_imported_page_is_scaled_and_not_enlarged():
    note = Element("note", "text", 50, 700, 200, 12, text="A footnote", font=Font(size=8))
    result = adapt_layout(Layout(Canvas(612, 792), [note]), Canvas(1224, 1584))
    assert (result["note"].box, result["note"].font.size) == (Box(100, 1400, 400, 24), 16)


def test_centered_title_stays_centered():
    source = build_advertisement(font=Font(align="center"))
    for canvas in (Canvas(300, 600), Canvas(970, 250)):
        result = adapt_layout(source, canvas)
        assert result["title"].font.align == result["detail"].font.align == "center"


def test_config_without_model_does_not_turn_poster_into_screen():
    result = adapt_layout(build_advertisement(), Canvas(728, 90), config=sdk.Config(time_limit=5))
    assert result.medium == "poster"


def test_crop_without_focus_keeps_its_center():
    image = Image(aspect=1, crop=Box(0.6, 0.6, 0.3, 0.15))
    elements = [
        Element("photo", "image", 0, 0, 600, 300, image=image),
        Element("title", "title", 40, 340, 520, 80, text="Sale", font=Font(size=60)),
    ]
    for canvas in (Canvas(728, 90), Canvas(700, 600)):
        photo = adapt_layout(Layout(Canvas(600, 600), elements), canvas)["photo"]
        assert photo.image.focus is None
        assert photo.image.crop.contains(image.crop, 1e-6)
        assert photo.image.crop.area < 0.2


def test_text_that_cannot_fit_is_named():
    spec = sdk.LayoutSpec(Canvas(1080, 1080), [ElementSpec("terms", "text", text="word " * 120)])
    with pytest.raises(sdk.InfeasibleError) as error:
        adapt_layout(sdk.generate(spec, config=POSTER), Canvas(320, 50))
    assert [(c.type, c.elements) for c in error.value.conflict] == [("text_fit", ("terms",))]


def test_flat_features_stay_together_and_no_group_is_added():
    elements = []
    for row, (label, height) in enumerate([("icon", 60), ("heading", 40), ("text", 40)]):
        for k in range(3):
            width, text = (
                (60, None) if label == "icon" else (360, f"The {label} of feature number {k}")
            )
            box = 40 + 400 * k, 100 + 80 * row, width, height
            elements.append(Element(f"{label}{k}", label, *box, text=text))
    source = Layout(Canvas(1240, 500), elements)
    result = adapt_layout(source, Canvas(360, None), config=sdk.Config(model="web"))
    assert [(e.id, e.parent) for e in result] == [(e.id, None) for e in source]
    assert sdk.validate(result).ok
    for k in range(2):
        assert is_read_before(result[f"text{k}"], result[f"heading{k + 1}"])
        assert is_read_before(result[f"heading{k}"], result[f"text{k}"])
        assert result[f"icon{k}"].width == result[f"icon{k}"].height


def test_flat_advertisement_with_own_labels_keeps_its_overlaps_and_type_hierarchy():
    elements = [
        Element("small", "words", 80, 800, 900, 60, text="Until August", font=Font(size=40)),
        Element("large", "words", 80, 620, 900, 120, text="Summer sale", font=Font(size=90)),
        Element("photo", "bitmap", 0, 0, 1080, 560, image=Image(aspect=1.5)),
        Element("sticker", "badge", 880, 40, 160, 160, text="-30%", font=Font(size=40)),
    ]
    result = adapt_layout(Layout(Canvas(1080, 1080), elements), Canvas(970, 250), seed=0)
    assert sdk.validate(result).ok
    assert result["large"].font.size > 1.4 * result["small"].font.size
    assert is_read_before(result["large"], result["small"])
    assert result["photo"].contains(result["sticker"])
    assert result["sticker"].width == pytest.approx(result["sticker"].height, abs=1)


def test_edited_order_is_followed():
    source = build_advertisement()
    detail, action = source["detail"], source["action"]
    swapped = (
        attrs.evolve(action, y=detail.y),
        attrs.evolve(detail, y=action.bottom - detail.height),
    )
    edited = attrs.evolve(source, elements=[source["photo"], source["title"], *swapped[::-1]])
    result = adapt_layout(edited, Canvas(300, 600))
    assert result["action"].bottom <= result["detail"].top
