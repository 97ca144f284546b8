"""A line plot, with labels at the limits of each axis."""

from collections.abc import Sequence

from .svg import SvgFragment, render_text

_WIDTH, _HEIGHT, _LEFT, _MARGIN, _FONT_SIZE = 480, 300, 64, 32, 13


def render_line_plot(points: Sequence[tuple[int, float]], x_label: str) -> SvgFragment:
    max_x, values = max(x for x, _ in points), [y for _, y in points]
    min_y, max_y = min(values), max(values)
    right, bottom = _WIDTH - _MARGIN, _HEIGHT - _MARGIN
    width, height = right - _LEFT, bottom - _MARGIN
    xs = [_LEFT + width * x / max_x for x, _ in points]
    ys = [_MARGIN + height * (max_y - y) / (max_y - min_y or 1) for y in values]
    pixels = list(zip(xs, ys, strict=True))
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)
    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<path d="M{_LEFT} {_MARGIN}V{bottom}H{right}" fill="none" stroke="#888"/>',
        f'<polyline points="{line}" fill="none" stroke="#1d4e87" stroke-width="2"/>',
        *(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#1d4e87"/>' for x, y in pixels),
        render_text(f"{max_y:.2f}", 8, _MARGIN + 4, _FONT_SIZE, "#333"),
        render_text(f"{min_y:.2f}", 8, bottom, _FONT_SIZE, "#333"),
        render_text("0", _LEFT, bottom + 20, _FONT_SIZE, "#333"),
        render_text(f"{x_label} {max_x:,}", right - 60, bottom + 20, _FONT_SIZE, "#333"),
    ]
    return SvgFragment(_WIDTH, _HEIGHT, "\n".join(parts))
