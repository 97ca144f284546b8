"""A shape of a scene as a viewer sees it: its words, and the area that it paints."""

from functools import cached_property

import numpy as np
import shapely

from ...domain.geometry import Array
from ...domain.messages import quote_name
from ...io.pptx.colors import Color
from ...io.pptx.frames import Frame
from ...io.pptx.package import Package
from ...io.pptx.paints import Fill, Gradient, PictureFill
from ...io.pptx.scene.model import DrawnShape
from ..roles import GRAPHIC_LABELS
from .extents import Extent
from .images import get_image, sample_picture
from .words import Words

HEADER_FOOTER_TYPES = ("dt", "ftr", "sldNum", "hdr")  # of placeholders
MIN_OPAQUE_ALPHA = 0.95  # a more transparent fill is a scrim, which dims on purpose
_MIN_VISIBLE_ALPHA = 0.05
_MIN_COLOR_DIFFERENCE = 0.1
_MIN_OPAQUE_LINE_WIDTH = 4  # a thinner line does not hide a letter
_GRAPHIC_BORDER_FRACTION = 0.07  # of a chart's frame, which is blank


def compute_frame_extent(frame: Frame) -> Extent:
    bounds = frame.compute_bounds() if frame.degrees else frame
    corner = bounds.center - bounds.size / 2
    return Extent(corner.real, corner.imag, corner.real + bounds.width, corner.imag + bounds.height)


def _get_alphas(fill: Fill | None) -> list[float]:
    if isinstance(fill, Gradient):
        return [color.alpha for _, color in fill.stops]
    return [fill.alpha if fill else 0]


def is_painted(shape: DrawnShape) -> bool:
    """Whether `shape` draws anything but text."""
    alphas = [*_get_alphas(shape.fill), shape.outline.color.alpha if shape.outline else 0]
    return bool(shape.image or shape.chart_part or max(alphas) > _MIN_VISIBLE_ALPHA)


def _to_fractions(points: Array, frame: Frame) -> Array:
    """From the slide to fractions of the unrotated and unflipped `frame`."""
    offsets, (x_sign, y_sign) = (points - frame.center) / frame.rotor, frame.signs
    xs, ys = x_sign * offsets.real / (frame.width or 1), y_sign * offsets.imag / (frame.height or 1)
    return np.asarray(xs + 0.5 + 1j * (ys + 0.5))


def _is_in_geometry(shape: DrawnShape, points: Array) -> Array:
    if shape.geometry.preset == "rect":
        is_inside = Extent(0, 0, 1, 1).contains_points(_to_fractions(points, shape.frame))
        return is_inside & bool(shape.frame.width and shape.frame.height)
    is_inside = np.zeros(points.shape, bool)
    for path in shape.paths:
        parity = np.zeros(points.shape, bool)
        for subpath in path.subpaths if path.fill_mode != "none" else ():
            if len(subpath) > 3:
                polygon = shapely.Polygon([(point.real, point.imag) for point in subpath])
                parity ^= shapely.contains_xy(polygon, points.real, points.imag)
        is_inside |= parity
    return is_inside


def build_strokes(shape: DrawnShape) -> shapely.MultiLineString:
    subpaths = (subpath for path in shape.paths if path.is_stroked for subpath in path.subpaths)
    return shapely.MultiLineString([[(p.real, p.imag) for p in subpath] for subpath in subpaths])


class SlideObject:
    """`extent` encloses all that it draws, and is None if it draws nothing."""

    def __init__(self, shape: DrawnShape, package: Package) -> None:
        self.shape, self._package = shape, package
        texts = [part.text for part in shape.walk() if part.text and not part.text.is_estimate]
        self.words = Words(shape, texts) if texts else None
        self.frame_extent = compute_frame_extent(shape.frame)
        self.is_on_slide = shape.layer == "slide"
        self.is_graphic = bool(shape.parts or shape.chart_part) or shape.label in GRAPHIC_LABELS
        self.is_painted = self.is_graphic or is_painted(shape)
        is_estimate = shape.text is not None and shape.text.is_estimate
        extents = [self.frame_extent] * (self.is_painted or is_estimate)
        extents += [self.words.extent] if self.words else []
        self.extent = Extent.enclose(extents) if extents else None

    @property
    def description(self) -> str:
        layer = {"slide": "", "layout": " of the slide layout", "master": " of the master"}
        name = quote_name(self.shape.name) if self.shape.name else "a shape"
        return name + layer[self.shape.layer]

    @cached_property
    def picture(self) -> PictureFill | None:
        fill = self.shape.image or self.shape.fill
        return fill if isinstance(fill, PictureFill) else None

    def find_opaque(self, points: Array) -> Array:
        """Which of the complex `points` it hides."""
        is_hidden = np.zeros(points.shape, bool)
        if not (is_near := self.frame_extent.expand(20).contains_points(points)).any():
            return is_hidden
        near = points[is_near]
        for part in self.shape.walk():
            is_covered = np.zeros(near.shape, bool)
            for fill in (part.fill, part.image):
                if min(_get_alphas(fill)) >= MIN_OPAQUE_ALPHA:
                    is_covered |= self._find_filled(part, fill, near)
            outline = part.outline
            if outline and outline.width >= _MIN_OPAQUE_LINE_WIDTH and outline.color.alpha == 1:
                strokes = build_strokes(part).buffer(outline.width / 2, cap_style="flat")
                is_covered |= shapely.contains_xy(strokes, near.real, near.imag)
            is_hidden[is_near] |= is_covered
        return is_hidden

    def _find_filled(self, part: DrawnShape, fill: Fill | None, points: Array) -> Array:
        is_filled = _is_in_geometry(part, points)
        if isinstance(fill, PictureFill) and is_filled.any():
            image = get_image(self._package, fill)
            is_complete = min(fill.crop) >= 0 and max(fill.insets) <= 0
            if not (
                image and image.header.is_opaque and is_complete and not fill.transparent_color
            ):
                colors = sample_picture(self._package, fill, _to_fractions(points, part.frame))
                is_filled &= colors[..., 3] >= MIN_OPAQUE_ALPHA
        return is_filled

    def find_content(self, points: Array, backdrop: Color) -> Array:
        """At which of the complex `points` it shows something other than `backdrop`."""
        if self.shape.chart_part:
            inner = Extent(0, 0, 1, 1).expand(-_GRAPHIC_BORDER_FRACTION)
            return inner.contains_points(_to_fractions(points, self.shape.frame))
        if self.shape.parts:
            parts = (part for part in self.shape.parts if part.fill)
            return sum((_is_in_geometry(p, points) for p in parts), np.zeros(points.shape)) > 0
        has_content = _is_in_geometry(self.shape, points)
        if self.picture and has_content.any():
            positions = _to_fractions(points, self.shape.frame)
            colors = sample_picture(self._package, self.picture, positions)
            differences = np.abs(colors[..., :3] - backdrop[:3]).max(-1)
            has_content &= differences * colors[..., 3] > _MIN_COLOR_DIFFERENCE
        return has_content & bool(self.picture or self.shape.fill)
