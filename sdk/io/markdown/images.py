"""The images of an outline."""

import os
from pathlib import Path
from urllib.parse import unquote

import attrs

from ...domain.assets import ASSET_FIELD, detect_media_type, read_asset
from ...domain.content import Image
from ...domain.geometry import Box
from ...domain.images import open_raster_image, read_image_aspect
from ...domain.messages import format_repr
from ...errors import SpecError
from .settings import strip_image_keywords

_THUMBNAIL_SIZE = 128, 128
_MAX_FLAT_FRACTION = 0.2  # of a photo's pixels that are within `_FLAT_RANGE` gray levels
_FLAT_RANGE = 3


def load_image(destination: str, alt: str, directory: Path | None) -> Image:
    """Without a `directory`, `destination` must be a data URI. Only a photo may be cropped."""
    source = ASSET_FIELD.read(destination, from_json=True)
    if isinstance(source, str):
        if directory is None:
            message = "must be a data URI, because the outline is a stream; got "
            raise SpecError.at("$", message + format_repr(source))
        source = _resolve_path(source, directory)
    try:
        data = read_asset(source)
    except SpecError as error:
        raise SpecError.at("$", f"is not available: {error.faults[0].message}") from None
    image = Image(source, aspect=read_image_aspect(data), alt=strip_image_keywords(alt) or None)
    return image if _is_photo(data) else attrs.evolve(image, focus=Box(0, 0, 1, 1))


def _resolve_path(destination: str, directory: Path) -> str:
    """A destination is a URL reference, but people also write file names as they are."""
    decoded = ASSET_FIELD.read(unquote(destination).replace("\\", "/"), from_json=True)
    path = Path(directory, destination).absolute()
    if os.path.isfile(path) or isinstance(decoded, bytes):
        return str(path)
    return str(Path(directory, decoded).absolute())


def _is_photo(data: bytes) -> bool:
    """Whether it is a JPEG without the flat background of a screenshot or a diagram."""
    if detect_media_type(data) != "image/jpeg":
        return False
    with open_raster_image(data) as image:
        image.draft("L", _THUMBNAIL_SIZE)
        counts = image.convert("L").histogram()
    flat_count = max(sum(counts[level : level + _FLAT_RANGE]) for level in range(len(counts)))
    return flat_count <= _MAX_FLAT_FRACTION * sum(counts)
