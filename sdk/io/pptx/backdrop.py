"""A coarse raster of a slide layout's background and artwork.

Artwork is often part of a picture that covers the slide, so boxes alone cannot show where the
slide is clear. Lengths are in points, and a mask is [rows, columns] and true for an obstacle.
"""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import attrs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...domain.geometry import Array, Box
from ...domain.layout import Layout
from ...errors import SpecError
from ...rendering.definitions import Definitions
from ...rendering.markup import Rect, format_tag
from ..optional_dependencies import require_module
from .colors import Color
from .elements import compute_box
from .paints import read_background
from .picture.slide import render_slide
from .scene.drawing import ShapeReader
from .scene.model import DrawnShape, Scene
from .slide_layouts import FOOTER_TYPES, SlideLayout

Mask = NDArray[np.bool_]

_CELL_COUNT = 240  # along the longer side of the slide
_MIN_EDGE_CONTRAST = 0.09  # between neighboring cells; a watermark or a gradient has less
_MAX_LOGO_AREA = 0.1  # of the slide
_MIN_CLEAR_AREA = 0.5  # of a placeholder; with less, its text is meant to lie on the artwork
_CLEARANCE = 2  # in cells


class Backdrop:
    def __init__(self, layout: SlideLayout) -> None:
        canvas = layout.canvas
        self._cell_size = max(canvas.width, canvas.height) / _CELL_COUNT
        shapes = list(_draw_artwork(layout))
        self._pixels = pixels = _rasterize_shapes(layout, [s for s, _ in shapes], self._cell_size)
        # Obstacles whatever their pixels: footers, text, lines and logos.
        boxes = [compute_box(shape.frame) for shape in layout.list_placeholders(*FOOTER_TYPES)]
        self._solid_mask: Mask = np.zeros(pixels.shape[:2], bool)
        for box in (*boxes, *(box for _, box in shapes if box)):
            self._solid_mask[self._get_cells(box)] = True
        self._edge_mask = self._solid_mask.copy()
        self._edge_mask[1:] |= np.abs(np.diff(pixels, axis=0)).max(2) > _MIN_EDGE_CONTRAST
        self._edge_mask[:, 1:] |= np.abs(np.diff(pixels, axis=1)).max(2) > _MIN_EDGE_CONTRAST

    def compute_color(self, box: Box) -> str | None:
        """The median color in `box`. None if `box` is outside the slide."""
        pixels = self._pixels[self._get_cells(box)].reshape(-1, 3)
        return Color(*np.sort(pixels, axis=0)[len(pixels) // 2]).hex if len(pixels) else None

    def compute_clutter(self, box: Box) -> float:
        """The fraction of `box` that is outside its largest clear rectangle."""
        mask = self._edge_mask[self._get_cells(box, inset=1)]
        if not mask.any():
            return 0
        top, left, bottom, right = _find_largest_rectangle(mask)
        return 1 - (bottom - top) * (right - left) / mask.size

    def trim_box(self, box: Box) -> Box:
        """The largest part of `box` that is clear of artwork."""
        rows, columns = self._get_cells(box, inset=1)
        for mask in (self._edge_mask, self._solid_mask):
            if not mask[rows, columns].any():
                break
            region = _dilate_mask(mask)[rows, columns]
            top, left, bottom, right = _find_largest_rectangle(region)
            if (bottom - top) * (right - left) >= _MIN_CLEAR_AREA * region.size:
                y0, y1 = ((rows.start + index) * self._cell_size for index in (top, bottom))
                x0, x1 = ((columns.start + index) * self._cell_size for index in (left, right))
                x0, y0 = x0 if left else box.left, y0 if top else box.top
                x1 = x1 if right < region.shape[1] else box.right
                y1 = y1 if bottom < region.shape[0] else box.bottom
                return Box(x0, y0, x1 - x0, y1 - y0)
        return box

    def extend_box(self, box: Box, top: float, bottom: float) -> Box:
        """`box`, extended toward the coordinates `top` and `bottom` until it is near artwork."""
        _, columns = self._get_cells(box, inset=1)
        ys = (np.flatnonzero(self._edge_mask[:, columns].any(1)) + 0.5) * self._cell_size
        clearance, margin = (_CLEARANCE + 1) * self._cell_size, self._cell_size
        top = min(box.top, max([top, *(ys[ys < box.top + margin] + clearance)]))
        bottom = max(box.bottom, min([bottom, *(ys[ys > box.bottom - margin] - clearance)]))
        return Box(box.x, float(top), box.width, float(bottom - top))

    def _get_cells(self, box: Box, inset: int = 0) -> tuple[slice, slice]:
        rows, columns = (
            slice(
                max(math.floor(start / self._cell_size) + inset, 0),
                max(math.floor(end / self._cell_size) + 1 - inset, 0),
            )
            for start, end in ((box.top, box.bottom), (box.left, box.right))
        )
        return rows, columns


def _draw_artwork(layout: SlideLayout) -> Iterator[tuple[DrawnShape, Box | None]]:
    """Each shape without its text, and its box if all of that is an obstacle."""
    reader, canvas = ShapeReader(layout.context, 1, 0), layout.canvas
    for shape in layout.artwork:
        with suppress(SpecError):
            drawn = reader.draw_shape(shape, shape.frame, name="", label="shape")
            box = compute_box(shape.frame, shape.is_straight)
            is_logo = drawn.image and box.area < _MAX_LOGO_AREA * canvas.width * canvas.height
            is_solid = is_logo or drawn.text or drawn.parts or (shape.is_straight and drawn.outline)
            yield attrs.evolve(drawn, text=None, parts=()), box if is_solid else None


def _rasterize_shapes(layout: SlideLayout, shapes: Sequence[DrawnShape], cell_size: float) -> Array:
    """[rows, columns, 3] sRGB from 0 to 1."""
    require_module("resvg_py", "pptx")
    from resvg_py import svg_to_bytes

    canvas, context, definitions = layout.canvas, layout.context, Definitions("")
    scene = Scene(canvas, read_background(context), shapes, 1, context.package)
    width, height = (max(int(side / cell_size), 1) for side in (canvas.width, canvas.height))
    clip = Rect(0, 0, canvas.width, canvas.height)
    content = render_slide(Layout(canvas), scene, definitions, True, 1, 1 / cell_size, clip)
    svg = format_tag(
        "svg",
        definitions.render({}) + content,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
    )
    image = Image.open(io.BytesIO(svg_to_bytes(svg, skip_system_fonts=True)))
    return np.asarray(np.asarray(image.convert("RGB")) / 255)


def _dilate_mask(mask: Mask) -> Mask:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(mask, _CLEARANCE), mask.shape)
    return np.asarray(windows.any((0, 1)))


def _find_largest_rectangle(mask: Mask) -> tuple[int, int, int, int]:
    """The top, left, bottom and right indexes of the largest rectangle without an obstacle."""
    width = mask.shape[1]
    columns, heights = np.arange(width), np.zeros(width, int)
    lefts, rights = np.zeros(width, int), np.full(width, width)
    best_area, best = 0, (0, 0, 0, 0)
    for index, row in enumerate(mask):
        run_starts = np.maximum.accumulate(np.where(row, columns + 1, 0))
        run_ends = np.minimum.accumulate(np.where(row, columns, width)[::-1])[::-1]
        heights = np.where(row, 0, heights + 1)
        lefts = np.where(row, 0, np.maximum(lefts, run_starts))
        rights = np.where(row, width, np.minimum(rights, run_ends))
        areas = heights * (rights - lefts)
        if areas[k := areas.argmax()] > best_area:
            best_area = areas[k]
            best = index + 1 - int(heights[k]), int(lefts[k]), index + 1, int(rights[k])
    return best
