"""SVG placeholders for elements that have no image source, table rows or text."""

from .appearance import get_marker_color, get_rule_color, get_tint
from .markup import Rect, format_tag
from .palette import Palette, mix_colors

_HILL_PATHS = (  # in a square of side 100, from back to front
    "M0 66C14 54 24 46 34 48S54 70 68 70S88 60 100 56V100H0Z",
    "M0 88C16 90 34 84 50 76S80 68 100 82V100H0Z",
)
_ICON_PATHS = (  # in a square of side 24
    "M12 6l1.7 4.3L18 12l-4.3 1.7L12 18l-1.7-4.3L6 12l4.3-1.7Z",
    "M12 6.2l5 2.9v5.8l-5 2.9l-5-2.9V9.1ZM7 9.1l5 2.9l5-2.9M12 12v5.8",
    "M12 6.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11ZM12 9v3.2l2 1.3",
    "M13 6l-5.2 7H12l-1 5l5.2-7H12Z",
    "M12 6.5l6 3.5l-6 3.5L6 10ZM6 14l6 3.5l6-3.5",
)
BAR_HEIGHTS = (0.34, 0.5, 0.43, 0.62, 0.55, 0.74, 0.68, 0.92)  # fractions of the chart's height
_CELL_WIDTHS = (0.7, 0.45, 0.6, 0.5, 0.8)  # fractions of the column's width
_GRID_LINE_COUNT, MAX_ROW_COUNT = 4, 40


def render_photo_placeholder(rect: Rect, palette: Palette, strength: float) -> str:
    """A landscape in tints of the accent. `strength` scales its contrast."""
    radius = 0.09 * min(rect.width, rect.height)
    sun = format_tag(
        "circle",
        cx=rect.x + 0.74 * rect.width,
        cy=rect.y + 0.29 * rect.height,
        r=radius,
        fill=get_tint(palette, 0.13 + 0.17 * strength),
    )
    hills = "".join(
        format_tag("path", d=path, fill=get_tint(palette, 0.13 + step * strength))
        for path, step in zip(_HILL_PATHS, (0.12, 0.25), strict=True)
    )
    height = min(rect.height, rect.width)  # in a tall box, the hills would be too steep
    foreground = rect._replace(y=rect.y + rect.height - height, height=height)
    return rect.render(get_tint(palette)) + sun + foreground.render_viewport(hills, 100, 100)


def render_logo_placeholder(rect: Rect, palette: Palette) -> str:
    """An emblem, and a wordmark if `rect` is wide enough."""
    has_wordmark = rect.width >= 1.8 * rect.height
    square = rect.fit_aspect(1)
    if has_wordmark:
        side = 0.86 * rect.height
        square = Rect(rect.x, rect.y + (rect.height - side) / 2, side, side)
    emblem = format_tag("circle", cx=12, cy=12, r=12, fill=palette.accent) + format_tag(
        "path", d="M12 5.5L18 16H6Z", fill=palette.accent_text
    )
    parts = [square.render_viewport(emblem, 24, 24)]
    if has_wordmark:
        left, color = 1.25 * square.width, mix_colors(palette.text, palette.background, 0.15)
        for top, height, length, opacity in ((0.25, 0.25, 1, None), (0.61, 0.14, 0.62, 0.35)):
            y, thickness = rect.y + top * rect.height, height * rect.height
            bar = Rect(rect.x + left, y, length * (rect.width - left), thickness, thickness / 2)
            parts.append(bar.render(color, opacity=opacity))
    return "".join(parts)


def render_icon_placeholder(rect: Rect, palette: Palette, index: int) -> str:
    """`index` selects one of several glyphs."""
    glyph = format_tag(
        "path",
        d=_ICON_PATHS[index % len(_ICON_PATHS)],
        fill="none",
        stroke=get_marker_color(palette),
        stroke_width=1.3,
        stroke_linejoin="round",
        stroke_linecap="round",
    )
    tile = Rect(0, 0, 24, 24, 6.5).render(get_tint(palette))
    return rect.fit_aspect(1).render_viewport(tile + glyph, 24, 24)


def render_chart_placeholder(rect: Rect, palette: Palette, hairline: float) -> str:
    """A bar chart without labels."""
    height = max(rect.height - hairline, 0)
    parts = [
        Rect(rect.x, rect.y + height * index / _GRID_LINE_COUNT, rect.width, hairline).render(
            get_rule_color(palette), opacity=None if index == _GRID_LINE_COUNT else 0.55
        )
        for index in range(_GRID_LINE_COUNT + 1)
    ]
    pitch = rect.width / len(BAR_HEIGHTS)
    for index, fraction in enumerate(BAR_HEIGHTS):
        x, y = rect.x + (index + 0.2) * pitch, rect.y + (1 - fraction) * height
        bar = Rect(x, y, 0.6 * pitch, fraction * height, min(3 * hairline, 0.1 * pitch))
        parts.append(bar.render(get_tint(palette, 1 if fraction == max(BAR_HEIGHTS) else 0.38)))
    return "".join(parts)


def render_table_placeholder(rect: Rect, palette: Palette, em: float, hairline: float) -> str:
    """A header and rows, with a bar in each cell."""
    row_count = min(max(round(rect.height / (2.5 * em)), 3), MAX_ROW_COUNT)
    column_count = min(max(round(rect.width / (7 * em)), 2), 5)
    height, width = rect.height / row_count, rect.width / column_count
    thickness, padding = min(0.5 * em, 0.3 * height), min(0.7 * em, 0.1 * width)
    parts = [Rect(rect.x, rect.y, rect.width, height, thickness / 2).render(get_tint(palette))]
    for row in range(row_count):
        top = rect.y + row * height
        color = (
            mix_colors(palette.background, palette.text, 0.17) if row else get_tint(palette, 0.55)
        )
        for column in range(column_count):
            length = width * _CELL_WIDTHS[(2 * row + column) % len(_CELL_WIDTHS)]
            x, y = rect.x + column * width + padding, top + (height - thickness) / 2
            parts.append(Rect(x, y, length, thickness, thickness / 2).render(color))
        if row:
            rule = Rect(rect.x, top + height - hairline, rect.width, hairline)
            parts.append(rule.render(get_rule_color(palette)))
    return "".join(parts)


def render_text_placeholder(rect: Rect, color: str, em: float) -> str:
    """A bar for each line of text that `rect` has room for."""
    line_count = min(max(int(rect.height / (1.4 * em)), 1), MAX_ROW_COUNT)
    pitch = rect.height / line_count
    parts = []
    for line in range(line_count):
        width = rect.width * (0.6 if 0 < line == line_count - 1 else 1)
        bar = Rect(rect.x, rect.y + (line + 0.28) * pitch, width, 0.44 * pitch, 0.22 * pitch)
        parts.append(bar.render(color, opacity=0.2))
    return "".join(parts)
