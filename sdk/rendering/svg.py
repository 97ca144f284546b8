"""SVG fragments, and the labelled wireframe of a layout."""

import textwrap
from typing import NamedTuple

from ..domain.layout import Element, Layout
from .style import compute_draw_order, escape_markup, get_label_colors

LONGER_SIDE = 640  # pixels, whatever the canvas's units
_FONT_SIZE, _MIN_FONT_SIZE = 12, 6
_GLYPH_WIDTH, _LINE_HEIGHT = 0.6, 1.25  # in font sizes
_MAX_CAPTION_LENGTH = 10_000  # a longer caption cannot fit in a box
# A renderer without a default for sans-serif needs the name of an installed font.
_FONTS = "Helvetica, Arial, Liberation Sans, DejaVu Sans, Noto Sans, Roboto, sans-serif"


class SvgFragment(NamedTuple):
    width: float
    height: float
    content: str
    may_overflow: bool = True  # if not, it needs no clipping, which is slow to rasterize

    def to_nested_svg(self, x: float, y: float) -> str:
        size = f'width="{self.width:.2f}" height="{self.height:.2f}"'
        overflow = "" if self.may_overflow else ' overflow="visible"'
        return f'<svg x="{x:.2f}" y="{y:.2f}" {size}{overflow}>\n{self.content}\n</svg>'

    def to_svg(self) -> str:
        width, height = f"{self.width:.2f}", f"{self.height:.2f}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-family="{_FONTS}">\n{self.content}\n</svg>\n'
        )


def render_wireframe(layout: Layout) -> SvgFragment:
    scale = LONGER_SIDE / max(layout.canvas.width, layout.canvas.height)
    width, height = layout.canvas.width * scale, layout.canvas.height * scale
    parts = [
        *([f"<title>{escape_markup(layout.name)}</title>"] if layout.name else []),
        f'<rect width="{width:.2f}" height="{height:.2f}" fill="#fff" stroke="#888"/>',
        *(
            _render_element(e, scale, is_container)
            for e, is_container in compute_draw_order(layout)
        ),
    ]
    return SvgFragment(width, height, "\n".join(parts))


def render_text(text: str, x: float, y: float, size: float, color: str) -> str:
    content = escape_markup(text)
    return f'<text x="{x:.2f}" y="{y:.2f}" font-size="{size}" fill="{color}">{content}</text>'


def _format_box(element: Element, scale: float) -> str:
    # A box of no width or height would not be drawn at all.
    width, height = max(element.width * scale, 0.5), max(element.height * scale, 0.5)
    corner = f'x="{element.x * scale:.2f}" y="{element.y * scale:.2f}"'
    return f'{corner} width="{width:.2f}" height="{height:.2f}"'


def _render_element(element: Element, scale: float, is_container: bool) -> str:
    box, width, height = _format_box(element, scale), element.width * scale, element.height * scale
    fill, stroke = get_label_colors(element.label)
    caption = (element.text or element.label)[:_MAX_CAPTION_LENGTH]
    font_size = _FONT_SIZE * 0.7 if is_container else min(_FONT_SIZE, height * 0.85)
    if not element.text:
        font_size = min(font_size, (width - 2) / (_GLYPH_WIDTH * len(caption)))
    font_size = max(font_size, _MIN_FONT_SIZE)
    line_length = max(1, round(width / (_GLYPH_WIDTH * font_size)))
    lines = [line for part in caption.splitlines() for line in textwrap.wrap(part, line_length)]
    lines = lines[: max(1, int(height / (_LINE_HEIGHT * font_size)))]
    # A container's caption stays in its corner, clear of its children.
    left, anchor = (2, "start") if is_container else (width / 2, "middle")
    top = 0 if is_container else (height - len(lines) * _LINE_HEIGHT * font_size) / 2
    spans = "".join(
        f'<tspan x="{left:.2f}" y="{top + (row * _LINE_HEIGHT + 0.97) * font_size:.2f}">'
        f"{escape_markup(line)} </tspan>"
        for row, line in enumerate(lines)
    )
    title = f"{element.id} ({element.label})" + (f": {element.text}" if element.text else "")
    return (
        f"<g><title>{escape_markup(title)}</title>"
        f'<rect {box} fill="{fill}" fill-opacity="0.8" stroke="{stroke}"/>'
        f'<svg {box}><text font-size="{font_size:.1f}" fill="{stroke}" text-anchor="{anchor}">'
        f"{spans}</text></svg></g>"
    )
