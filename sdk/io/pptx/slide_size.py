"""The slide size of a deck, the scale from canvas units to points, and PowerPoint's units."""

import math

from ...domain.geometry import Canvas
from ...domain.layout import Element
from ...domain.messages import quote_name
from ...errors import SpecError
from .frames import EMU_PER_POINT

DEFAULT_SLIDE = Canvas(960, 540)
MIN_SLIDE_SIDE, MAX_SLIDE_SIDE = 72, 4032  # in points
_MIN_FONT_SIZE, _MAX_FONT_SIZE = 1, 4000
_MAX_COORDINATE = 2**31 - 1  # EMU
_ASPECT_TOLERANCE = 5e-3  # relative


def is_slide_size(canvas: Canvas) -> bool:
    """Whether `canvas`, in points, is within PowerPoint's limits. Files round to whole EMU."""
    sides = canvas.width, canvas.height
    return all(MIN_SLIDE_SIDE <= round(side, 2) <= MAX_SLIDE_SIDE for side in sides)


def compute_slide_size(canvas: Canvas) -> Canvas:
    """In points. `canvas` is scaled only if a side is outside PowerPoint's limits."""
    shorter, longer = sorted((canvas.width, canvas.height))
    if is_slide_size(canvas):
        return canvas
    scale = max(DEFAULT_SLIDE.width / longer, MIN_SLIDE_SIDE / shorter)
    if longer * scale > MAX_SLIDE_SIDE:
        message = f"has an aspect ratio of {longer / shorter:g}:1, and a slide's maximum is 56:1"
        raise SpecError.at("$.layouts[0].canvas", message)
    return Canvas(canvas.width * scale, canvas.height * scale)


def compute_scale(canvas: Canvas, slide: Canvas, index: int) -> float:
    """Points per unit of `canvas`, which is that of the layout at `index`."""
    scale = slide.width / canvas.width
    if not math.isclose(canvas.height * scale, slide.height, rel_tol=_ASPECT_TOLERANCE):
        message = (
            f"must have the aspect ratio of the slides, {slide.width:g} x {slide.height:g}, because"
            f" a deck has one slide size; got {canvas.width:g} x {canvas.height:g}"
        )
        raise SpecError.at(f"$.layouts[{index}].canvas", message)
    return scale


def clamp_font_size(points: float) -> float:
    """Within PowerPoint's range."""
    return min(max(points, _MIN_FONT_SIZE), _MAX_FONT_SIZE)


def to_emu(points: float) -> int:
    return round(points * EMU_PER_POINT)


def to_font_size(points: float) -> int:
    """In hundredths of a point, rounded down to PowerPoint's precision and limited to its range."""
    return int(clamp_font_size(points) * 10 + 1e-6) * 10


def validate_coordinates(e: Element, scale: float) -> None:
    if max(abs(e.x), abs(e.y), e.width, e.height) * scale * EMU_PER_POINT > _MAX_COORDINATE:
        raise SpecError.at("$.layouts", f"{quote_name(e.id)} exceeds PowerPoint's coordinate range")
