"""SVG paths, transforms, gradients and outlines. Points are complex numbers."""

from collections.abc import Iterable, Iterator, Sequence

from ....rendering.definitions import Definitions
from ....rendering.markup import AttributeValue, format_number, format_tag
from ..colors import Color
from ..frames import Frame
from ..paints import Gradient, Outline
from ..scene.geometry import Path

# The lengths of dashes and gaps, in line widths (ECMA-376 part 1, 20.1.10.49).
_DASH_PATTERNS = {
    **{"dot": (1, 3), "dash": (4, 3), "lgDash": (8, 3), "dashDot": (4, 3, 1, 3)},
    **{"lgDashDot": (8, 3, 1, 3), "lgDashDotDot": (8, 3, 1, 3, 1, 3), "sysDot": (1, 1)},
    **{"sysDash": (3, 1), "sysDashDot": (3, 1, 1, 1), "sysDashDotDot": (3, 1, 1, 1, 1, 1)},
}
# Closed polygons in line widths, for a line that arrives at the origin from the left.
_ARROWHEADS: dict[str, Sequence[complex]] = {
    "triangle": (0, -3 + 1.5j, -3 - 1.5j),
    "stealth": (0, -3 + 1.5j, -2, -3 - 1.5j),
    "arrow": (0, -3.2 + 2j, -3.6 + 1.4j, -1.3, -3.6 - 1.4j, -3.2 - 2j),
    "diamond": (1.5, 1.5j, -1.5, -1.5j),
    "oval": [1.5 * 1j ** (step / 4) for step in range(16)],
}
_MIN_ARROWHEAD_UNIT = 2  # a thinner line has the arrowhead of this width
_MIN_LINE_PIXELS = 0.6


def format_polylines(polylines: Iterable[Sequence[complex]]) -> str:
    """The `d` of a `<path>`. A polyline that ends with its first point is closed."""
    return "".join(
        "M"
        + " ".join(f"{point.real:.2f},{point.imag:.2f}" for point in points)
        + ("Z" if points[0] == points[-1] else "")
        for points in polylines
    )


def format_frame_transform(frame: Frame, unit: complex = 1 + 1j) -> str:
    """To the slide, from coordinates that start at the top left of `frame` and have this `unit`."""
    x_sign, y_sign = frame.signs
    x_axis, y_axis = x_sign * frame.rotor, y_sign * frame.rotor * 1j
    origin = frame.center - (x_axis * frame.width + y_axis * frame.height) / 2
    columns = x_axis * unit.real, y_axis * unit.imag, origin
    return f"matrix({' '.join(f'{round(v, 6):.7g}' for c in columns for v in (c.real, c.imag))})"


def get_paint_attributes(color: Color, paint: str = "fill") -> dict[str, AttributeValue]:
    """The attributes that set `paint`, "fill" or "stroke", to `color`."""
    return {paint: color.hex, f"{paint}_opacity": color.alpha if color.alpha < 1 else None}


def add_gradient(gradient: Gradient, frame: Frame, definitions: Definitions) -> str:
    """Returns the `url()` of the gradient, stretched over `frame`."""
    stops = "".join(
        format_tag("stop", offset=offset, stop_color=color.hex, stop_opacity=color.alpha)
        for offset, color in gradient.stops
    )
    if (center := gradient.center) is None:
        direction = 1j ** (gradient.degrees / 90)
        half = direction * (abs(direction.real) + abs(direction.imag)) / 2
        start, end = 0.5 + 0.5j - half, 0.5 + 0.5j + half
        name = "linearGradient"
        geometry = {"x1": start.real, "y1": start.imag, "x2": end.real, "y2": end.imag}
    else:
        radius = max(abs(corner - center) for corner in (0, 1, 1j, 1 + 1j))
        name, geometry = "radialGradient", {"cx": center.real, "cy": center.imag, "r": radius}
    transform = format_frame_transform(frame, frame.size)
    return definitions.add_tag(
        name, stops, **geometry, gradientUnits="userSpaceOnUse", gradientTransform=transform
    )


def render_outline(paths: Sequence[Path], outline: Outline, scale: float) -> str:
    """`scale` is in pixels per point."""
    width = max(outline.width, _MIN_LINE_PIXELS / scale)
    polylines = []
    arrowheads: list[list[complex]] = []
    for points in (points for path in paths if path.is_stroked for points in path.subpaths):
        polyline = list(points)
        if polyline[0] != polyline[-1]:
            for kind in (outline.tail, outline.head):
                arrowheads += _attach_arrowhead(polyline, kind, outline.width)
                polyline.reverse()
        polylines.append(polyline)
    dashes = " ".join(format_number(width * k) for k in _DASH_PATTERNS.get(outline.dash, ()))
    line = format_tag(
        "path",
        d=format_polylines(polylines),
        fill="none",
        stroke_width=width,
        stroke_dasharray=dashes or None,
        **get_paint_attributes(outline.color, "stroke"),
    )
    if not arrowheads:
        return line
    return line + format_tag(
        "path", d=format_polylines(arrowheads), **get_paint_attributes(outline.color)
    )


def _attach_arrowhead(
    polyline: list[complex], kind: str, line_width: float
) -> Iterator[list[complex]]:
    """The polygon at the end of `polyline`, if any. The line is shortened to end within it."""
    if kind not in _ARROWHEADS:
        return
    tip, unit = polyline[-1], max(line_width, _MIN_ARROWHEAD_UNIT)
    while len(polyline) > 2 and abs(tip - polyline[-2]) < 1.2 * unit:
        del polyline[-2]
    if length := abs(tip - polyline[-2]):
        direction = (tip - polyline[-2]) / length
        polyline[-1] -= direction * min(1.2 * unit, length / 3)
        yield [tip + point * unit * direction for point in _ARROWHEADS[kind]]
