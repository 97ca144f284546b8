"""The background and the shapes of a slide, from back to front."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product, starmap

import attrs

from ....domain.layout import Layout
from ....errors import SpecError
from ....rendering.definitions import Definitions
from ....rendering.markup import AttributeValue, Rect, format_tag
from ....rendering.placeholders import render_chart_placeholder
from ....rendering.style import escape_markup
from ..colors import BLACK, WHITE
from ..deck import get_slide_index
from ..frames import Frame
from ..package import Package, report_damage
from ..paints import Fill, Gradient, PictureFill
from ..scene.geometry import Path
from ..scene.model import DrawnShape, Scene
from ..styles import load_style_context
from .charts import render_chart
from .images import NEUTRAL_PALETTE, render_picture, render_placeholder
from .paths import (
    add_gradient,
    format_frame_transform,
    format_polylines,
    get_paint_attributes,
    render_outline,
)
from .text import render_text

_CLIP_TOLERANCE = 1  # clipping is slow to rasterize, so a shape within this distance has none
_SHADES = {
    **{"darken": BLACK._replace(alpha=0.4), "darkenLess": BLACK._replace(alpha=0.2)},
    **{"lighten": WHITE._replace(alpha=0.4), "lightenLess": WHITE._replace(alpha=0.2)},
}
_INK_PATH = "M2 70C14 5 26 5 24 55S44 95 48 45S66 15 68 55S86 85 98 30"  # in a square of side 100


def render_slide(
    slide: Layout,
    scene: Scene,
    definitions: Definitions,
    is_raster: bool,
    density: float,
    scale: float,
    clip: Rect,
) -> str:
    """`scale` is in SVG pixels per point, and `density` in image pixels per SVG pixel."""
    renderer = _ShapeRenderer(scene.package, slide, definitions, is_raster, density, scale)
    size = complex(scene.canvas.width, scene.canvas.height)
    frame = Frame(size / 2, size.real, size.imag)
    backgrounds = [DrawnShape("", "", frame, fill=fill) for fill in (WHITE, scene.background)]
    parts = [format_tag("title", escape_markup(slide.name or ""))]
    for shape in (*backgrounds, *scene.shapes):
        with suppress(SpecError), report_damage():  # a damaged shape does not hide the others
            id_ = shape.name if shape.layer == "slide" else None
            is_inside = all(_is_inside(point, clip) for point in _list_extreme_points(shape))
            clip_path = None if is_inside else definitions.add_tag("clipPath", clip.render())
            content = renderer.render_shape(shape)
            parts.append(format_tag("g", content, data_id=id_ or None, clip_path=clip_path))
    style = "image-rendering:smooth" if is_raster else None  # bilinear, which is faster
    return format_tag("g", "\n".join(parts), transform=f"scale({scale:.7g})", style=style)


def _is_inside(point: complex, rect: Rect) -> bool:
    x, y, width, height, _ = rect.inset(-_CLIP_TOLERANCE)
    return x <= point.real <= x + width and y <= point.imag <= y + height


def _list_extreme_points(shape: DrawnShape) -> Iterator[complex]:
    """Points whose bounding box encloses what `shape` draws."""
    for part in shape.walk():
        reach = (1 + 1j) * part.outline.width / 2 if part.outline else 0
        for point in (p for path in part.paths for points in path.subpaths for p in points):
            yield from (point - reach, point + reach)
        if text := part.text:
            for line in text.lines:
                xs = (x for run in line.runs for x in (run.x, run.x + run.width))
                ys = line.baseline - line.size, line.baseline + line.size / 4
                yield from starmap(text.map_point, product(xs, ys))


@attrs.frozen
class _ShapeRenderer:
    _package: Package
    _slide: Layout
    _definitions: Definitions
    _is_raster: bool
    _density: float
    _scale: float

    def render_shape(self, shape: DrawnShape) -> str:
        parts = [self._render_fill(fill, shape) for fill in (shape.fill, shape.image) if fill]
        if shape.outline:
            parts.append(render_outline(shape.paths, shape.outline, self._scale))
        parts += map(self.render_shape, shape.parts)
        if shape.text:
            parts.append(render_text(shape.text, self._definitions.fonts, self._is_raster))
        if not any(parts) and (content := self._render_fallback(shape)):
            return format_tag("g", content, transform=format_frame_transform(shape.frame))
        return "".join(parts)

    def _render_fill(self, fill: Fill, shape: DrawnShape) -> str:
        paths = [path for path in shape.paths if path.fill_mode != "none" and path.subpaths]
        if isinstance(fill, PictureFill):
            return self._render_picture(fill, shape, paths)
        paint: dict[str, AttributeValue]
        if isinstance(fill, Gradient):
            paint = {"fill": add_gradient(fill, shape.frame, self._definitions)}
        else:
            paint = get_paint_attributes(fill)
        parts = []
        for path in paths:
            shade = _SHADES.get(path.fill_mode)
            for attributes in (paint, get_paint_attributes(shade)) if shade else (paint,):
                data = format_polylines(path.subpaths)
                parts.append(format_tag("path", d=data, fill_rule="evenodd", **attributes))
        return "".join(parts)

    def _render_picture(self, fill: PictureFill, shape: DrawnShape, paths: Sequence[Path]) -> str:
        frame, density = shape.frame, self._scale * self._density
        content = render_picture(fill, frame.size, self._package, self._definitions, density)
        content = format_tag("g", content, transform=format_frame_transform(frame))
        if shape.geometry.preset == "rect" and not any((*fill.crop, *fill.insets, fill.is_tiled)):
            return content
        outlines = "".join(
            format_tag("path", d=format_polylines(path.subpaths), clip_rule="evenodd")
            for path in paths
        )
        return format_tag("g", content, clip_path=self._definitions.add_tag("clipPath", outlines))

    def _render_fallback(self, shape: DrawnShape) -> str:
        """For a graphic that the scene has no shapes for, in the coordinates of its frame."""
        rect, package = Rect(0, 0, shape.frame.width, shape.frame.height), self._package
        if shape.label == "handwriting":
            stroke = format_tag("path", d=_INK_PATH, fill="none", stroke="#777", stroke_width=2)
            return rect.render_viewport(stroke, 100, 100)
        if shape.label == "chart":
            if shape.chart_part:
                with suppress(SpecError), report_damage():
                    _, part = package.list_slides()[get_slide_index(self._slide) or 0]
                    root = package.load_part(shape.chart_part)
                    context = load_style_context(package, part)
                    if content := render_chart(root, shape.frame.size, context):
                        return content
            return render_chart_placeholder(rect, NEUTRAL_PALETTE, 1)
        is_graphic = shape.label in ("picture", "diagram", "figure")
        return render_placeholder(rect) if is_graphic else ""
