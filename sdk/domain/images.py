"""The aspect ratio, the integrity and the crop of an image."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

import attrs

from ..errors import Fault, SpecError
from .asset_paths import resolve_asset_paths
from .assets import AssetSource, is_svg, read_asset, stat_asset
from .content import Image
from .geometry import Box
from .limits import MAX_IMAGE_PIXELS
from .roles import Role
from .spec import LayoutSpec

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

UNCROPPED_ROLES: frozenset[Role] = frozenset({"logo", "icon"})

RASTER_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
_SVG_UNITS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


def read_image_aspect(source: AssetSource) -> float:
    """Width / height after EXIF rotation, from the header. Raises a `SpecError` at `$`."""
    data = read_asset(source)
    if is_svg(data):
        return _read_svg_aspect(data)
    with open_raster_image(data) as image:
        is_transposed = read_orientation(image) in _TRANSPOSED_ORIENTATIONS
        return image.height / image.width if is_transposed else image.width / image.height


def read_orientation(image: "ImageFile") -> int:
    """The EXIF orientation, which is 1 for an upright image."""
    from PIL import ExifTags, Image

    # The PNG subclass would decode all pixels in search of a trailing EXIF chunk.
    orientation: int = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return orientation


@contextmanager
def open_raster_image(
    data: bytes, formats: tuple[str, ...] = RASTER_FORMATS
) -> Iterator["ImageFile"]:
    """Enforces `MAX_IMAGE_PIXELS`, and converts decoding errors in the block to `SpecError`."""
    import PIL.Image

    size_error = SpecError.at("$", f"exceeds the limit of {MAX_IMAGE_PIXELS:,} pixels")
    try:
        with PIL.Image.open(io.BytesIO(data), formats=formats) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise size_error
            yield image
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        raise size_error from None
    except PIL.UnidentifiedImageError:
        raise SpecError.at("$", "is not a valid PNG, JPEG, WebP, GIF or SVG image") from None
    except SpecError:
        raise
    except Exception as error:  # Pillow's decoders raise many types for corrupt data
        raise SpecError.at("$", f"is a corrupt or truncated image: {error}") from None


def _read_svg_aspect(data: bytes) -> float:
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise SpecError.at("$", f"is not a valid SVG image: {error}") from None
    sides = [root.get("width", ""), root.get("height", "")]
    for candidate in (sides, root.get("viewBox", "").replace(",", " ").split()[2:]):
        lengths = [*map(_parse_svg_length, candidate)]
        if root.tag.rpartition("}")[2] == "svg" and len(lengths) == 2 and all(lengths):
            return lengths[0] / lengths[1]
    raise SpecError.at("$", "is not an SVG image with a viewBox, or an absolute width and height")


def _parse_svg_length(text: str) -> float:
    """In pixels. 0 for a relative or invalid length."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d+)?([a-z]*)", text.strip().lower())
    return float(match[1] + (match[2] or "")) * _SVG_UNITS.get(match[3], 0) if match else 0


def _verify_image(data: bytes) -> float:
    """The aspect ratio of `data`, after the cheapest check that detects truncation."""
    aspect = read_image_aspect(data)
    if not is_svg(data):
        with open_raster_image(data) as image:
            if image.format == "PNG":
                image.verify()  # checks the CRC of each chunk
            elif image.format != "WEBP":  # libwebp has parsed the entire container
                image.draft(None, (1, 1))  # a JPEG is decoded at 1/8 scale
                image.load()
    return aspect


_verify_image_bytes = lru_cache(maxsize=8)(_verify_image)  # small, since it retains its keys


@lru_cache(maxsize=1024)
def _verify_image_file(path: str, _version: tuple[int, ...]) -> float:
    return _verify_image(read_asset(path))


def _verify_source(source: AssetSource) -> float:
    if isinstance(source, bytes):
        return _verify_image_bytes(source)
    status = stat_asset(source)
    return _verify_image_file(
        os.fspath(source), (status.st_mtime_ns, status.st_size, status.st_ino)
    )


def resolve_image_aspects(spec: LayoutSpec) -> LayoutSpec:
    """`spec` with absolute paths, and an `aspect` for each image with a `source`.

    Verifies every source, including those whose `aspect` is given.
    """
    spec = resolve_asset_paths(spec)
    elements = list(spec.elements)
    faults: list[Fault] = []
    for index, element in enumerate(spec.elements):
        if (image := element.image) is None or image.source is None:
            continue
        try:
            aspect = _verify_source(image.source)
            if image.aspect is None:
                elements[index] = attrs.evolve(element, image=_set_aspect(image, aspect))
        except SpecError as error:
            faults += error.prefix_faults(f"{spec.get_element_path(index)}.image.source")
    if faults:
        raise SpecError(faults)
    return spec if tuple(elements) == spec.elements else attrs.evolve(spec, elements=elements)


def _set_aspect(image: Image, aspect: float) -> Image:
    try:
        return attrs.evolve(image, aspect=aspect)
    except SpecError as error:
        raise SpecError.at("$", f"its aspect ratio {error.faults[0].message}") from None


def compute_crop(image: Image, role: Role | None, width: float, height: float) -> Box:
    """The part of `image`, in fractions, that covers a box of `width` by `height`.

    If the box's aspect ratio is out of range, this is the nearest allowed crop.
    """
    if image.aspect is None or role in UNCROPPED_ROLES or not (width > 0 < height):
        return Box(0, 0, 1, 1)
    aspect = width / height
    if role != "background":
        minimum, maximum = image.get_aspect_range(may_crop=True)
        aspect = min(max(aspect, minimum), maximum)
    crop_width, crop_height = min(aspect / image.aspect, 1), min(image.aspect / aspect, 1)
    focus = image.focus or Box(0, 0, 1, 1)
    x = min(max(focus.center_x - crop_width / 2, 0), 1 - crop_width)
    y = min(max(focus.center_y - crop_height / 2, 0), 1 - crop_height)
    return Box(x, y, crop_width, crop_height)


def project_focus(focus: Box, crop: Box) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of `focus`, in fractions of `crop`."""
    left, right = ((x - crop.x) / crop.width for x in (focus.left, focus.right))
    top, bottom = ((y - crop.y) / crop.height for y in (focus.top, focus.bottom))
    return left, top, right, bottom
