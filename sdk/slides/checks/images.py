"""The proportions, transparency and detail of a deck's images, each read on first use."""

import io
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from ...domain.geometry import Array
from ...domain.images import read_image_aspect
from ...errors import SpecError
from ...io.pptx.package import Package, report_damage
from ...io.pptx.paints import PictureFill
from ...rendering.bitmaps import decode_image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "WMF")  # WMF includes EMF
_THUMBNAIL_SIDE = 96
_MIN_EDGE_STEP = 24  # of 255, between neighboring pixels of a thumbnail
_MIN_EDGE_FRACTION = 0.002
_COLOR_KEY_TOLERANCE = 0.04


class Header(NamedTuple):
    aspects: set[float]  # empty if unknown
    is_opaque: bool  # the format rules out transparency


class ImageProbe:
    """`pixels` is None for a corrupt image, and for formats such as metafiles."""

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = proxy(package), part

    def _read_bytes(self) -> bytes:
        with report_damage():
            return bytes(self._package.read_part(self._part))

    @cached_property
    def header(self) -> Header:
        from PIL import Image

        try:
            with (
                report_damage(),
                Image.open(io.BytesIO(self._read_bytes()), formats=_FORMATS) as image,
            ):
                aspect, is_vector = image.width / image.height, image.format == "WMF"
                # Programs differ on whether EXIF rotation and unequal resolutions apply.
                x_dpi, y_dpi = np.broadcast_to(np.array(image.info.get("dpi", 1), float), 2)
                aspects = {aspect, aspect * y_dpi / x_dpi if x_dpi > 0 < y_dpi else aspect}
                if "exif" in image.info:
                    aspects.add(read_image_aspect(self._read_bytes()))
                return Header(aspects, not (is_vector or image.has_transparency_data))
        except SpecError:
            return Header(set(), False)

    @cached_property
    def pixels(self) -> Array | None:
        """[H, W, 4] RGBA from 0 to 255, of a thumbnail."""
        try:
            return np.asarray(decode_image(self._read_bytes(), _THUMBNAIL_SIDE).convert("RGBA"))
        except SpecError:
            return None

    @cached_property
    def has_detail(self) -> bool:
        """Whether it may have edges in both directions, unlike a gradient or a bar."""
        if self.pixels is None or min(self.pixels.shape[:2]) < 2:
            return self.pixels is None
        steps = (np.abs(np.diff(self.pixels.astype(int), axis=axis)) for axis in (0, 1))
        return all((step.max(2) > _MIN_EDGE_STEP).mean() > _MIN_EDGE_FRACTION for step in steps)


_images: WeakKeyDictionary[Package, dict[str, ImageProbe]] = WeakKeyDictionary()


def get_image(package: Package, fill: PictureFill) -> ImageProbe | None:
    if fill.part is None:
        return None
    return _images.setdefault(package, {}).setdefault(fill.part, ImageProbe(package, fill.part))


def sample_picture(package: Package, fill: PictureFill, positions: Array) -> Array:
    """[..., 4] RGBA from 0 to 1 at complex `positions`, in fractions of the frame.

    An image that cannot be decoded is transparent, so that it causes no violation.
    """
    image = get_image(package, fill)
    if image is None or image.pixels is None:
        return np.zeros((*positions.shape, 4))
    is_inside, indexes = np.ones(positions.shape, bool), []
    for axis, values in enumerate((positions.real, positions.imag)):
        (inset, end_inset), (crop, end_crop) = fill.insets[axis::2], fill.crop[axis::2]
        stretched = (values - inset) / (1 - inset - end_inset or 1)
        fractions = crop + stretched * (1 - crop - end_crop)
        is_inside &= (np.abs(stretched - 0.5) <= 0.5) & (np.abs(fractions - 0.5) <= 0.5)
        side = image.pixels.shape[1 - axis]
        indexes.append(np.clip(fractions * side, 0, side - 1).astype(int))
    colors: Array = image.pixels[indexes[1], indexes[0]] / 255
    if fill.transparent_color:
        differences = np.abs(colors[..., :3] - fill.transparent_color[:3]).max(-1)
        is_inside &= differences > _COLOR_KEY_TOLERANCE
    colors[..., 3] *= fill.alpha * is_inside
    return colors
