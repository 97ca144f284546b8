"""The geometry and paint of decorations, and of fallbacks for missing content.

Each is one shape with several paths, so it moves as a unit and reads back as one element.
"""

from itertools import batched

from ....domain.geometry import BoxLike
from ....rendering.appearance import Appearance, get_checkbox_color, get_tint
from ....rendering.markup import Rect
from ....rendering.palette import is_dark
from ....rendering.placeholders import BAR_HEIGHTS, MAX_ROW_COUNT
from ....text.styles import CHECKBOX_SIZE
from .geometry import Radii, compute_radii, format_command, format_outline, format_paths
from .text_frames import MeasuredText
from .theme_references import ThemeReferences

_TINT_STRENGTH = 0.38
_HILLS = (  # from back to front: a start point and cubic Bezier curves, in a square of side 100
    (
        (0, 66), (14, 54), (24, 46), (34, 48), (44, 50), (54, 70), (68, 70),
        (82, 70), (88, 60), (100, 56),
    ),
    ((0, 88), (16, 90), (34, 84), (50, 76), (66, 68), (80, 68), (100, 82)),
)  # fmt: skip

_Paths = list[tuple[str, str]]


def format_decoration(
    appearance: Appearance, text: MeasuredText, references: ThemeReferences
) -> str | None:
    """The rule of a quote, or the square of a checkbox."""
    element = text.element
    if text.style.role == "checkbox":
        side = CHECKBOX_SIZE * text.size
        y = (element.height - text.height + text.style.line_height * text.size - side) / 2
        square = Rect((element.width - side) * text.is_rtl, y, side, side)
        return _format_checkbox(appearance, square, references)
    if text.style.role != "quote":
        return None
    width = appearance.stroke_width
    rule = Rect((element.width - width) * text.is_rtl, 0, width, element.height)
    paths = format_paths(element, [(format_outline(rule), "norm")])
    return paths + references.format_paint(appearance.stroke)


def format_fallback_drawing(
    appearance: Appearance, em: float, references: ThemeReferences
) -> str | None:
    """For an element without content. `em` is the size of body text."""
    element = appearance.element
    match element.get_role() if element.area else None:
        case "image":
            paths = _draw_landscape(element, compute_radii(element, appearance.clip))
        case "chart":
            paths = _draw_bars(element)
        case "table":
            paths = _draw_rows(element, em)
        case "logo" | "icon":
            paths = _draw_emblem(element)
        case "checkbox":
            square = Rect(0, 0, element.width, element.height).fit_aspect(1)
            square = square.inset(max(square.width - CHECKBOX_SIZE * em, 0) / 2)
            return _format_checkbox(appearance, square, references)
        case _:
            return None
    if is_dark(appearance.palette.background):
        paths = [(commands, mode.replace("lighten", "darken")) for commands, mode in paths]
    tint = get_tint(appearance.palette, _TINT_STRENGTH)
    return format_paths(element, paths) + references.format_paint(tint)


def _format_checkbox(appearance: Appearance, square: Rect, references: ThemeReferences) -> str:
    outline = format_outline(square._replace(radius=0.25 * square.width))
    color = get_checkbox_color(appearance.palette)
    paths = format_paths(appearance.element, [(outline, "none")])
    return paths + references.format_paint(None, color, 0.09 * square.width)


def _draw_landscape(box: BoxLike, radii: Radii) -> _Paths:
    width, height = box.width, box.height
    side, (_, _, right_radius, left_radius) = min(width, height), radii
    radius = 0.09 * side
    sun = Rect(0.74 * width - radius, 0.29 * height - radius, 2 * radius, 2 * radius, radius)
    sky = format_outline(Rect(0, 0, width, height), radii)
    paths = [(sky, "lighten"), (format_outline(sun), "norm")]
    base = (
        format_command("lnTo", (width, height - right_radius))
        + format_command("quadBezTo", (width, height), (width - right_radius, height))
        + format_command("lnTo", (left_radius, height))
        + format_command("quadBezTo", (0, height), (0, height - left_radius))
    )
    for hill, mode in zip(_HILLS, ("lightenLess", "norm"), strict=True):
        start, *points = ((x * width / 100, height - side + y * side / 100) for x, y in hill)
        curves = (format_command("cubicBezTo", *curve) for curve in batched(points, 3))
        paths.append((f"{format_command('moveTo', start)}{''.join(curves)}{base}<a:close/>", mode))
    return paths


def _draw_bars(box: BoxLike) -> _Paths:
    pitch = box.width / len(BAR_HEIGHTS)
    bars = (
        Rect((index + 0.2) * pitch, (1 - fraction) * box.height, 0.6 * pitch, fraction * box.height)
        for index, fraction in enumerate(BAR_HEIGHTS)
    )
    return [("".join(map(format_outline, bars)), "norm")]


def _draw_rows(box: BoxLike, em: float) -> _Paths:
    row_count = min(max(round(box.height / (2.5 * em)), 3), MAX_ROW_COUNT)
    header = Rect(0, 0, box.width, box.height / row_count)
    width = 0.03 * header.height
    rules = (Rect(0, k * header.height - width, box.width, width) for k in range(2, row_count + 1))
    return [("".join(map(format_outline, (header, *rules))), "lighten")]


def _draw_emblem(box: BoxLike) -> _Paths:
    side = min(box.width, box.height)
    tile = Rect(0, 0, box.width, box.height, side / 4)
    disc = tile._replace(radius=side / 2).fit_aspect(1).inset(0.28 * side)
    return [(format_outline(tile), "lighten"), (format_outline(disc), "norm")]
