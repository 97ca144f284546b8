import io
import os
import random
import struct
import zlib

import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import PHONE, collect_fault_paths
from sdk.domain.images import compute_crop, read_image_aspect, resolve_image_aspects

FORMATS = ["PNG", "JPEG", "WEBP", "GIF"]
SOURCE_PATH = "$.elements[0].children[0].image.source"


def encode_image(format, size=(96, 48), **options):
    image = PIL.Image.frombytes("L", size, random.Random(0).randbytes(size[0] * size[1]))
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def resolve_image(source, **fields):
    photo = sdk.ElementSpec(label="image", image=sdk.Image(source, **fields))
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec(label="card", children=[photo])])
    return resolve_image_aspects(spec).elements[1].image


@pytest.mark.parametrize("format", FORMATS[:3])
@pytest.mark.parametrize(("orientation", "expected"), [(3, 2), (6, 0.5)])
def test_aspect_follows_exif_orientation(format, orientation, expected):
    (exif := PIL.Image.Exif())[0x0112] = orientation
    assert read_image_aspect(encode_image(format, exif=exif)) == expected


@pytest.mark.parametrize(
    "attributes",
    ['width="2in" height="72pt"', 'width="100%" viewBox="-1,-1, 3e1 15"', 'width="4" height="2"'],
)
def test_reads_svg_aspect(attributes):
    svg = f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {attributes}/>'
    assert resolve_image(svg.encode()).aspect == pytest.approx(2)


@pytest.mark.parametrize("format", FORMATS)
def test_rejects_truncated_image_even_if_aspect_is_given(format):
    data = encode_image(format)
    assert (resolve_image(data).aspect, resolve_image(data, aspect=3).aspect) == (2, 3)
    for length in (0, 20, len(data) // 2):
        assert collect_fault_paths(resolve_image, data[:length], aspect=2) == [SOURCE_PATH]


@pytest.mark.parametrize(
    "data", [b"<svg/>", b"<svg", b'<a viewBox="0 0 1 1"/>', encode_image("PNG", (2000, 1))]
)
def test_rejects_image_without_usable_aspect(data):
    assert collect_fault_paths(resolve_image, data) == [SOURCE_PATH]


@pytest.mark.parametrize("side", [10_001, 100_000])
def test_rejects_pixel_count_from_header(side):
    data = encode_image("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(sdk.SpecError, match="89,000,000 pixels"):
        resolve_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_rejects_missing_and_non_regular_files(tmp_path):
    paths = [tmp_path, tmp_path / "missing.png"]
    if hasattr(os, "mkfifo"):
        os.mkfifo(fifo := tmp_path / "fifo.png")
        paths.append(fifo)
    for path in paths:
        assert collect_fault_paths(resolve_image, path) == [SOURCE_PATH]


def test_resolves_relative_path_and_detects_modified_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for width in (96, 144):
        (tmp_path / "a.png").write_bytes(encode_image("PNG", (width, 48)))
        assert resolve_image("a.png") == sdk.Image(tmp_path / "a.png", aspect=width / 48)


@given(st.randoms())
def test_crop_keeps_focus_and_covers_box_when_allowed(rng):
    (left, right), (top, bottom) = (sorted(rng.sample(range(11), 2)) for _ in range(2))
    focus = sdk.Box(left / 10, top / 10, (right - left) / 10, (bottom - top) / 10)
    image, aspect = sdk.Image(aspect=rng.uniform(0.3, 3), focus=focus), rng.uniform(0.1, 10)
    photo, background = (compute_crop(image, role, aspect, 1) for role in ("image", "background"))
    assert photo.area >= 0.6 - 1e-9
    assert photo.contains(focus, 1e-9)
    assert all(sdk.Box(0, 0, 1, 1).contains(crop, 1e-9) for crop in (photo, background))
    assert image.aspect * background.width / background.height == pytest.approx(aspect)
    if background.width >= focus.width and background.height >= focus.height:
        assert background.contains(focus, 1e-9)
        assert background.area < 0.6 or photo.area == pytest.approx(background.area)
    assert compute_crop(image, "logo", aspect, 1) == sdk.Box(0, 0, 1, 1)


def test_crop_is_centered_on_focus():
    image = sdk.Image(aspect=2, focus=sdk.Box(0.5, 0, 0.125, 1))
    assert compute_crop(image, "image", 3, 2) == sdk.Box(0.1875, 0, 0.75, 1)
    assert compute_crop(sdk.Image(aspect=2), "image", 3, 2) == sdk.Box(0.125, 0, 0.75, 1)
