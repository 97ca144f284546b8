import base64
import io
import re

import numpy as np
import pytest
from PIL import Image as Pillow

import sdk
from sdk.domain.content import Font, Image
from sdk.domain.geometry import Box
from sdk.domain.theme import Colors, Theme
from sdk.rendering.appearance import compute_appearances
from sdk.rendering.bitmaps import sample_pixels
from sdk.rendering.palette import compute_pixel_contrast

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
THEME = Theme(colors=Colors(background="#00ff00"), font_size=16)


def encode_pixels(pixels, format="PNG", dtype=np.uint8, **options):
    Pillow.fromarray(np.array(pixels, dtype)).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def encode_halves(**options):
    """80 by 40 pixels: red on the left and blue on the right."""
    return encode_pixels([[RED] * 40 + [BLUE] * 40] * 40, **options)


def build_layout(source, label="image", crop=None):
    element = sdk.Element("a", label, 0, 0, 100, 100, image=Image(source, crop=crop))
    return sdk.Layout(sdk.Canvas(100, 100), [element], theme=THEME)


def test_shows_only_the_crop(rasterize):
    pixels = rasterize(build_layout(encode_halves(), crop=Box(0.5, 0, 0.5, 1)))
    assert (pixels[:, 5:] == BLUE).all()


def test_letterboxes_instead_of_stretching(rasterize):
    pixels = rasterize(build_layout(encode_halves(), crop=Box(0, 0, 1, 1)))
    assert pixels[[24, 26, 74, 76], 20].tolist() == [GREEN, RED, RED, GREEN]


def test_applies_the_exif_rotation(rasterize):
    exif = Pillow.Exif()
    exif[0x0112] = 6  # 90 degrees clockwise
    pixels = rasterize(build_layout(encode_halves(format="JPEG", exif=exif), "logo"))
    assert np.abs(pixels[[20, 80, 50], [50, 50, 10]] - [RED, BLUE, GREEN]).max() < 10


def test_keeps_transparency(rasterize):
    source = encode_pixels([[[*RED, 255]] * 20 + [[*BLUE, 0]] * 20] * 40)
    assert rasterize(build_layout(source, "logo"))[50, [20, 80]].tolist() == [RED, GREEN]


def test_downscales_a_thin_image_to_at_least_one_pixel(rasterize):
    pixels = rasterize(build_layout(encode_pixels([[[*RED, 200]] * 900]), "logo"))
    assert pixels[10, 50].tolist() == GREEN


def test_scales_16_bit_values(rasterize):
    source = encode_pixels([[128 * 257] * 8] * 8, dtype=np.uint16)
    assert rasterize(build_layout(source))[50, 50].tolist() == [128] * 3


def test_draws_an_svg_source_without_the_files_that_it_refers_to(rasterize, tmp_path):
    (path := tmp_path / "other.png").write_bytes(encode_halves())
    source = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1">'
        f'<rect width="2" height="1"/><image href="{path}" width="2" height="1"/></svg>'
    )
    pixels = rasterize(build_layout(source.encode(), "logo"))
    assert pixels[[20, 50], 20].tolist() == [GREEN, [0, 0, 0]]


def test_embeds_each_source_once_downscaled_and_without_metadata(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1500, 1500, 3))
    (path := tmp_path / "a.jpg").write_bytes(encode_pixels(noise, "JPEG", comment="private"))
    svg_path, layouts = tmp_path / "a.svg", [build_layout(path), build_layout(path.read_bytes())]
    sdk.write_layouts(layouts, svg_path)
    (payload,) = re.findall(r"data:image/jpeg;base64,([^\"]+)", svg_path.read_text())
    assert Pillow.open(io.BytesIO(base64.b64decode(payload))).size == (1280, 1280)
    assert b"private" not in base64.b64decode(payload)


def encode_oversized_gif():
    data = encode_halves(format="GIF")
    return data[:6] + (12_000).to_bytes(2, "little") * 2 + data[10:]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.png", "cannot read"),
        (b"", "not a valid"),
        (encode_halves()[:-40], "corrupt"),
        (encode_oversized_gif(), "limit"),
    ],
    ids=["missing", "empty", "truncated", "oversized"],
)
def test_reports_an_invalid_source_at_its_path(source, message, rasterize):
    with pytest.raises(sdk.SpecError, match=message) as single:
        build_layout(source).to_svg()
    with pytest.raises(sdk.SpecError) as sheet:
        rasterize([build_layout(None), build_layout(source)])
    assert single.value.faults[0].path == "$.elements[0].image.source"
    assert sheet.value.faults[0].path == "$.layouts[1].elements[0].image.source"


@pytest.mark.parametrize("bounds", [(0, 40), (0, 256), (90, 170), (220, 256)])
@pytest.mark.parametrize(("label", "parent"), [("background", None), ("image", "a")])
def test_text_on_an_image_has_the_wcag_contrast(bounds, label, parent, rasterize):
    source = encode_pixels(np.random.default_rng(0).integers(*bounds, (20, 20, 3)))
    photo = build_layout(source, label)["a"]
    caption = sdk.Element(
        "b",
        "caption",
        10,
        70,
        80,
        20,
        text="\N{NO-BREAK SPACE}" * 29,
        font=Font(size=9),
        parent=parent,
    )
    layout = sdk.Layout(sdk.Canvas(100, 100), [photo, caption], theme=THEME)
    backdrop, text = compute_appearances(layout, lambda _: sample_pixels(source, Box(0, 0, 1, 1)))
    pixels = rasterize(layout)[70:90, 10:90] / 255
    assert compute_pixel_contrast(text.text_color, pixels).min() >= 4.5
    is_already_legible = bounds[1] - bounds[0] <= 40
    assert (backdrop.scrim.stops == ()) == is_already_legible
