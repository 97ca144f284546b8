"""Layouts without content, as a web page of positioned boxes."""

from collections.abc import Iterator, Sequence

from ...domain.content import Font
from ...domain.layout import Element, Layout
from ...rendering.style import compute_draw_order, escape_markup, get_label_colors

_PIXEL_RANGE, _SCALED_SIDE = (200, 10_000), 1000  # a canvas outside the range is not in pixels
# Unlike a border or padding, a shadow does not enlarge a small box.
SECTION_STYLE = """\
.layout { position: relative; margin-bottom: 16px; background: #fff; box-shadow: 0 0 0 1px #888 }
.layout > div { position: absolute; display: flex; overflow: hidden; white-space: pre-wrap;
  align-items: safe center; justify-content: safe center; text-align: center;
  box-shadow: inset 0 0 0 1px }
.layout > .container { align-items: start; justify-content: start; font-size: 10px }"""
_STYLE = f"body {{ margin: 16px; background: #eee; font: 14px sans-serif }}\n{SECTION_STYLE}"


def write_page(layouts: Sequence[Layout]) -> bytes:
    title = escape_markup((layouts[0].name if len(layouts) == 1 else None) or "Layouts")
    head = f'<meta charset="utf-8">\n<title>{title}</title>\n<style>\n{_STYLE}\n</style>'
    body = "".join(map(format_section, layouts))
    page = f"<!doctype html>\n<html>\n<head>\n{head}\n</head>\n<body>\n{body}</body>\n</html>\n"
    return page.encode()


def format_section(layout: Layout) -> str:
    width, height = layout.canvas.width, layout.canvas.height
    is_in_pixels = _PIXEL_RANGE[0] <= max(width, height) <= _PIXEL_RANGE[1]
    scale = 1 if is_in_pixels else _SCALED_SIDE / max(width, height)
    name = f' aria-label="{escape_markup(layout.name)}"' if layout.name else ""
    entries = (entry for entry in compute_draw_order(layout) if not layout.is_invisible(entry[0]))
    boxes = "".join(_format_element(*entry, scale) for entry in entries)
    style = _format_lengths(scale, width=width, height=height)
    return f'<section class="layout"{name} style="{style}">\n{boxes}</section>\n'


def _format_element(element: Element, is_container: bool, scale: float) -> str:
    fill, color = get_label_colors(element.label)
    size = {"width": element.width, "height": element.height}
    box = _format_lengths(scale, left=element.x, top=element.y, **size)
    font = "".join(f"; {style}" for style in _iter_font_styles(element.font or Font(), scale))
    css_class = ' class="container"' if is_container else ""
    return (
        f'<div data-id="{escape_markup(element.id)}"'
        f' data-label="{escape_markup(element.label)}"{css_class}'
        f' dir="auto" style="{box}; color: {color}; background: {fill}cc{font}">'
        f"{escape_markup(element.text or element.label)}</div>\n"
    )


def _iter_font_styles(font: Font, scale: float) -> Iterator[str]:
    if font.size:
        yield _format_lengths(scale, **{"font-size": font.size})
    if font.weight:
        yield f"font-weight: {font.weight}"
    if font.line_height:
        yield f"line-height: {font.line_height:g}"
    if font.align:
        yield f"text-align: {font.align}; justify-content: safe {font.align}"


def _format_lengths(scale: float, **lengths: float) -> str:
    return "; ".join(f"{name}: {round(value * scale, 3):.12g}px" for name, value in lengths.items())
