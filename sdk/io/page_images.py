"""The rendered images of a COCO or YOLO data set."""

import io
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from ..domain.geometry import Canvas
from ..domain.layout import Layout
from ..errors import SpecError
from ..rendering.appearance import has_content
from . import graphics
from .atomic_write import Transaction
from .images import find_image, find_source_image, get_page_suffix, remove_image_suffix
from .paths import sanitize_file_name
from .sources import Source, is_same_path

_MIN_SIDE, _MAX_PIXELS = 64, 40_000_000  # a shorter canvas is not in pixels
_SCALED_SIDE = 1024
_MARKER = b"Synthetic page by layout-sdk"  # in the file's header; only such a file is replaced
_HEADER_BYTES = 256


def find_real_image(layout: Layout) -> str | None:
    """The image file that the layout annotates, unless it was rendered from a layout."""
    path = find_source_image(layout)
    return None if path is None or _is_rendered(path) else path


def _is_rendered(path: str) -> bool:
    with suppress(IsADirectoryError), open(path, "rb") as file:
        return _MARKER in file.read(_HEADER_BYTES)
    return False


def stage_coco_images(
    transaction: Transaction, layouts: Sequence[Layout], path: Path
) -> list[Layout]:
    """Stages an image for each layout in `images/` beside `path`. Returns the layouts, each named
    as its image."""
    name_counts = Counter((layout.name or "").casefold() for layout in layouts)
    prefix, named, pages = sanitize_file_name(Source(path).base_name.stem), [], []
    directory = path.parent / "images"
    for number, layout in enumerate(layouts, 1):
        name, source = layout.name or "", find_real_image(layout)
        existing = find_image(path, name)
        if is_same_path(source, existing):
            named.append(layout)
            continue
        # A copy needs a path that is free, and a page a format that can be rendered.
        is_suitable = existing is None if source else get_page_suffix(name) is not None
        if name_counts[name.casefold()] > 1 or not (is_suitable and _is_safe_name(name)):
            # With the prefix, the splits of a data set can share one directory.
            stem = sanitize_file_name(remove_image_suffix(name).replace("\\", "/").split("/")[-1])
            suffix = os.path.splitext(source)[1] if source else ".png"
            name = f"{prefix}_{number:06}{'_' if stem else ''}{stem}{suffix}"
            layout = attrs.evolve(layout, name=name)
        named.append(layout)
        if source:
            transaction.copy(source, directory / name)
        else:
            pages.append((layout, find_image(path, name) or str(directory / name)))
    stage_pages(transaction, pages, needs_canvas_size=True)
    return named


def _is_safe_name(name: str) -> bool:
    """Whether `name` is a relative path that stays within its directory."""
    parts = name.split("/")
    return "\\" not in name and all(part and sanitize_file_name(part) == part for part in parts)


def stage_pages(
    transaction: Transaction, pages: Sequence[tuple[Layout, str]], needs_canvas_size: bool
) -> None:
    """Renders each layout to its path. A progress bar is displayed on a terminal."""
    from tqdm import tqdm

    sizes = [_compute_image_size(layout.canvas, needs_canvas_size) for layout, _ in pages]
    for _, path in pages:
        if os.path.exists(path) and not _is_rendered(path):
            message = f"would replace {path}, which is not a rendered page"
            raise SpecError.at("$.images", f"{message}; write to another directory")
    entries = list(zip(pages, sizes, strict=True))
    for (layout, path), size in tqdm(entries, "pages", disable=None, leave=False, delay=1):
        transaction.write(path, _encode_page(layout, size, path.lower().endswith(".png")))


def _compute_image_size(canvas: Canvas, needs_canvas_size: bool) -> tuple[int, int]:
    """COCO's boxes are in pixels. YOLO's are in fractions, so its images may have any scale."""
    longer_side, scale = max(canvas.width, canvas.height), 1.0
    if longer_side < _MIN_SIDE or canvas.width * canvas.height > _MAX_PIXELS:
        if needs_canvas_size:
            message = (
                f"needs canvases in pixels, with a side of at least {_MIN_SIDE} and at most"
                f" {_MAX_PIXELS:,} pixels, got {canvas.width:g} x {canvas.height:g}"
            )
            raise SpecError.at("$.images", message)
        scale = _SCALED_SIDE / longer_side
    return max(1, round(canvas.width * scale)), max(1, round(canvas.height * scale))


def _encode_page(layout: Layout, size: tuple[int, int], is_png: bool) -> bytes:
    from PIL import Image, PngImagePlugin

    from ..rendering.filler.page import render_filler_page

    if has_content(layout):
        content = graphics.to_png(graphics.render_layouts([layout], None, None))
        page = Image.open(io.BytesIO(content)).convert("RGB").resize(size, Image.Resampling.LANCZOS)
    else:
        page = render_filler_page(layout, size)
    file, metadata = io.BytesIO(), PngImagePlugin.PngInfo()
    if is_png:
        metadata.add_text("Comment", _MARKER)
        page.save(file, "png", pnginfo=metadata, compress_level=1)
    else:
        page.save(file, "jpeg", comment=_MARKER, quality=90)
    return file.getvalue()
