"""Decoding, downscaling and encoding of image sources."""

import io
import math
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from ..domain.assets import is_svg
from ..domain.geometry import Array, Box
from ..domain.images import open_raster_image

if TYPE_CHECKING:
    from PIL.Image import Image as Bitmap

_MAX_OUTPUT_PIXELS = 16e6
_SAMPLE_SIDE = 256
_JPEG_QUALITY, _MAX_JPEG_SIDE = 90, 65_000
_MAX_GRAPHIC_COLORS = 4096  # an image with more colors is treated as a photo


def decode_image(data: bytes, longer_side: float) -> "Bitmap":
    """Upright, in sRGB or sRGBA, and downscaled if its longer side exceeds `longer_side` pixels."""
    from PIL import Image, ImageOps

    with open_raster_image(data) as image:
        max_scale = math.sqrt(_MAX_OUTPUT_PIXELS / image.width / image.height)
        side = math.ceil(min(max(longer_side, 1), max_scale * max(image.size), _MAX_JPEG_SIDE))
        image.draft(None, (side, side))
        bitmap = _convert_to_srgb(ImageOps.exif_transpose(image))
    scale = min(side / max(bitmap.size), 1)  # `thumbnail` can round the shorter side to 0
    width, height = (max(round(length * scale), 1) for length in bitmap.size)
    return bitmap.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)


def _convert_to_srgb(image: "Bitmap") -> "Bitmap":
    from PIL import ImageCms

    if image.mode.startswith("I;16"):  # `convert` would clip the values at 255
        image = image.point(lambda value: value / 257)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "RGBA", "CMYK"):
        with suppress(ImageCms.PyCMSError):  # browsers also ignore a damaged profile
            srgb, output_mode = ImageCms.createProfile("sRGB"), image.mode.replace("CMYK", "RGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode=output_mode
            )
            image = converted or image
    bitmap = image.convert(mode)
    bitmap.info = {}  # metadata, such as a GPS position, must not reach the output
    return bitmap


def downscale_image(data: bytes, longer_side: float) -> bytes:
    """JPEG for an opaque photo, and PNG for any other raster image. SVG is returned unchanged."""
    if is_svg(data):
        return data
    bitmap, buffer = decode_image(data, longer_side), io.BytesIO()
    is_opaque = bitmap.mode == "RGB" or bitmap.getchannel("A").getextrema()[0] == 255
    if is_opaque and bitmap.getcolors(_MAX_GRAPHIC_COLORS) is None:
        bitmap.convert("RGB").save(buffer, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    else:
        bitmap.save(buffer, "PNG")
    return buffer.getvalue()


def sample_pixels(data: bytes, crop: Box) -> Array:
    """[H, W, 4] sRGBA from 0 to 1: a thumbnail of the `crop` region."""
    if is_svg(data):  # its pixels are unknown, so the worst case is assumed
        checkerboard = np.indices((_SAMPLE_SIDE, _SAMPLE_SIDE)).sum(axis=0) % 2
        return np.where(checkerboard[..., None], [0.0, 0, 0, 1], 1)
    bitmap = decode_image(data, _SAMPLE_SIDE / max(crop.width, crop.height)).convert("RGBA")
    region = np.clip([crop.left, crop.top, crop.right, crop.bottom], 0, 1) * (bitmap.size * 2)
    pixels = np.asarray(bitmap.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), box=tuple(region)))
    return np.asarray(pixels / 255)
