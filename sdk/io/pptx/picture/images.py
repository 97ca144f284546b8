"""The pictures of a deck, each embedded once at the largest size at which it is drawn."""

import io
from contextlib import suppress
from itertools import product
from typing import cast

import attrs
import numpy as np
from PIL import Image, ImageOps

from ....domain.assets import is_svg
from ....domain.images import RASTER_FORMATS, open_raster_image, read_image_aspect, read_orientation
from ....domain.theme import Colors
from ....errors import SpecError
from ....rendering.bitmaps import decode_image
from ....rendering.definitions import IMAGE_HEIGHT, Definitions, ImageDefinition
from ....rendering.markup import Rect, compute_id, format_tag
from ....rendering.palette import complete_colors
from ....rendering.placeholders import render_photo_placeholder
from ..package import Package, report_damage
from ..paints import PictureFill

NEUTRAL_PALETTE = complete_colors(Colors(background="#d0d0d0", accent="#303030"))
_LEGACY_FORMATS = ("BMP", "TIFF")  # which are converted to PNG
_FORMATS = RASTER_FORMATS + _LEGACY_FORMATS
_PLACEHOLDER_OPACITY = 0.45  # a metafile is often transparent, so what is behind it stays legible
_MAX_SIDE = 2560  # pixels; a narrow crop would otherwise need the whole image at full size
_POINTS_PER_PIXEL, _MAX_TILES_PER_SIDE = 0.75, 16
_COLOR_TOLERANCE = 8  # of 255, for a transparent color in a compressed image
_EXIF_ROTATIONS = {3: 180, 6: 90, 8: 270}  # clockwise degrees, by orientation


@attrs.define
class DeckImage(ImageDefinition):
    """It is drawn as a placeholder if `data` cannot be decoded."""

    fill: PictureFill = attrs.field(kw_only=True)
    tile_size: complex = 0  # of a raster image at 96 dpi

    def render(self) -> str:
        self.pixel_height = min(self.pixel_height, _MAX_SIDE / max(self.aspect, 1))
        with suppress(SpecError):
            data = self._apply_effects()
            return ImageDefinition(self.id, data, self.aspect, "$", self.pixel_height).render()
        rect = Rect(0, 0, IMAGE_HEIGHT * self.aspect, IMAGE_HEIGHT)
        return format_tag("g", render_placeholder(rect), id=self.id)

    def _apply_effects(self) -> bytes:
        data, fill = self.data, self.fill
        if is_svg(data):
            return data
        with open_raster_image(data, _FORMATS) as image:
            orientation = read_orientation(image)
            if image.format in _LEGACY_FORMATS:
                data, orientation = _encode_png(image.convert("RGBA")), 1
        degrees = _EXIF_ROTATIONS.get(orientation, 0)
        if not (degrees or fill.transparent_color or len(fill.duotone) == 2):
            return data
        # PowerPoint ignores the EXIF orientation, which `decode_image` applies.
        bitmap = decode_image(data, self.pixel_height * max(self.aspect, 1))
        bitmap = bitmap.convert("RGBA").rotate(degrees, expand=True)
        alpha = bitmap.getchannel("A")
        if fill.transparent_color:
            key_color = 255 * np.array(fill.transparent_color[:3])
            distances = np.abs(np.asarray(bitmap)[..., :3] - key_color)
            alpha = Image.fromarray(np.asarray(alpha) * (distances.max(-1) > _COLOR_TOLERANCE))
        if len(fill.duotone) == 2:
            black, white = fill.duotone
            bitmap = ImageOps.colorize(bitmap.convert("L"), black.hex, white.hex)
        bitmap.putalpha(alpha)
        return _encode_png(bitmap)


def render_placeholder(rect: Rect) -> str:
    content = render_photo_placeholder(rect, NEUTRAL_PALETTE, 1)
    return format_tag("g", content, opacity=_PLACEHOLDER_OPACITY)


def _encode_png(bitmap: Image.Image) -> bytes:
    bitmap.save(file := io.BytesIO(), "PNG", compress_level=0)
    return file.getvalue()


def render_picture(
    fill: PictureFill, size: complex, package: Package, definitions: Definitions, density: float
) -> str:
    """It covers (0, 0) to `size`, and is not clipped. `density` is in image pixels per point."""
    left, top, right, bottom = fill.insets
    width = size.real * (1 - left - right) / (1 - fill.crop[0] - fill.crop[2] or np.inf)
    height = size.imag * (1 - top - bottom) / (1 - fill.crop[1] - fill.crop[3] or np.inf)
    if min(width, height) <= 0:
        return ""
    x, y = size.real * left - width * fill.crop[0], size.imag * top - height * fill.crop[1]
    image = _add_image(fill, min(max(width / height, 0.01), 100), package, definitions)
    rects = [Rect(x, y, width, height)]
    if fill.is_tiled and image.tile_size:
        rects = _list_tiles(size, image.tile_size, overlap=1 / density)
    height = max(rects[0].height, rects[0].width / image.aspect)
    image.pixel_height = max(image.pixel_height, density * height)
    use = format_tag("use", href=f"#{image.id}", opacity=fill.alpha if fill.alpha < 1 else None)
    return "".join(r.render_viewport(use, IMAGE_HEIGHT * image.aspect, IMAGE_HEIGHT) for r in rects)


def _list_tiles(size: complex, tile: complex, overlap: float) -> list[Rect]:
    """They rasterize faster than a `<pattern>`. The `overlap` hides their antialiased edges."""
    width = max(tile.real, size.real / _MAX_TILES_PER_SIDE)
    height = max(tile.imag, size.imag / _MAX_TILES_PER_SIDE)
    corners = product(np.arange(0, size.real, width), np.arange(0, size.imag, height))
    return [Rect(x, y, width + overlap, height + overlap) for x, y in corners]


def _add_image(
    fill: PictureFill, frame_aspect: float, package: Package, definitions: Definitions
) -> DeckImage:
    """A linked picture has no part, so its target is never opened."""
    parts = [part for part in (fill.part, fill.svg_part) if part]
    checksums = [(package.entries[part].CRC, package.entries[part].file_size) for part in parts]
    key = checksums or frame_aspect, fill.transparent_color, fill.duotone
    id_ = compute_id(repr(key).encode())

    def load_image() -> DeckImage:
        for part in parts:
            with suppress(SpecError), report_damage():
                data = package.read_part(part)
                if is_svg(data):
                    return DeckImage(id_, data, read_image_aspect(data), "$", fill=fill)
                with open_raster_image(data, _FORMATS) as image:
                    size = complex(*image.size) * _POINTS_PER_PIXEL
                return DeckImage(id_, data, size.real / size.imag, "$", fill=fill, tile_size=size)
        return DeckImage(id_, b"", frame_aspect, "$", fill=fill)

    return cast(DeckImage, definitions.add_image(id_, load_image))
