"""The image files that annotations refer to."""

import os
import re
from pathlib import Path

from ..domain.geometry import Canvas
from ..domain.layout import Layout
from .matching import get_origin_key

_IMAGE_SUFFIX = re.compile(
    r"\.(avif|bmp|dng|gif|hei[cf]|jfif|jp2|jpe?g|mpo|p[bfgnp]m|png|tiff?|webp)\Z", re.IGNORECASE
)


def is_image_name(name: str) -> bool:
    return _IMAGE_SUFFIX.search(name) is not None


def remove_image_suffix(name: str) -> str:
    return _IMAGE_SUFFIX.sub("", name)


def get_page_suffix(name: str) -> str | None:
    """The suffix of `name`, if pages are rendered in that format."""
    suffix = os.path.splitext(name)[1]
    return suffix if suffix.lower() in (".png", ".jpg", ".jpeg") else None


def read_image_size(path: str) -> Canvas | None:
    """The size after EXIF rotation, or None if the file's header cannot be read."""
    import imagesize

    width, height = imagesize.get(os.fsencode(path))  # the library would fetch a str that is a URL
    return Canvas(width, height) if 0 < min(width, height) <= max(width, height) < 1e9 else None


def find_image(annotation_path: Path | None, file_name: str | None) -> str | None:
    """Searches the directory of `annotation_path` and its `images` subdirectory."""
    if annotation_path is None or not file_name or not is_image_name(file_name):
        return None
    parts = re.split(r"[/\\]", file_name)
    if ".." in parts or ":" in file_name:
        return None
    directory = os.path.dirname(annotation_path)
    candidates = (os.path.join(directory, subdirectory, *parts) for subdirectory in ("", "images"))
    return next(filter(os.path.isfile, candidates), None)


def find_source_image(layout: Layout) -> str | None:
    if original := get_origin_key(layout, "yolo"):
        path = original.image_path
        return path if path and os.path.isfile(path) else None
    if layout.origin and (image := get_origin_key(layout, "coco")):
        return find_image(layout.origin.file.path, image.record.get("file_name"))
    return None
