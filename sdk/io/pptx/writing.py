"""Building a new deck from layouts of plain boxes, with editable text."""

import io
import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Emu, Pt

from ...domain.content import Font
from ...domain.geometry import Canvas
from ...domain.labels import normalize_label
from ...domain.layout import Element, Layout
from ...rendering.style import compute_draw_order, get_label_colors, sanitize_text
from .elements import write_label
from .nodes import Node
from .placeholder_styles import MIN_BOLD_WEIGHT
from .slide_size import (
    DEFAULT_SLIDE,
    clamp_font_size,
    compute_scale,
    compute_slide_size,
    to_emu,
    validate_coordinates,
)

_TITLE_ONLY, _BLANK = 5, 6  # indexes into python-pptx's slide layouts
_TITLE_LABELS = ("title", "headline", "heading")
_BODY_LABELS = ("text", "textbox", "body", "bullets", "paragraph", "list", "quote")
_TEXT_LABELS = (*_TITLE_LABELS, *_BODY_LABELS, "caption", "subtitle")
_TITLE_FONT_SCALE, _BODY_FONT_SCALE = 1 / 24, 1 / 44  # of the slide's longer side
_MIN_FONT_SIZE = 6  # of text without a font
_ALIGNMENTS = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_GLYPH_WIDTH, _LINE_HEIGHT, _INSET = 0.53, 1.22, 0.25  # in font sizes


def build_deck(layouts: Sequence[Layout]) -> bytes:
    deck: Any = pptx.Presentation()
    metadata = deck.core_properties  # overwrite the template's values
    metadata.author = metadata.last_modified_by = metadata.title = metadata.comments = ""
    metadata.created = metadata.modified = datetime.now(UTC)
    slide = compute_slide_size(layouts[0].canvas) if layouts else DEFAULT_SLIDE
    _set_slide_size(deck, to_emu(slide.width), to_emu(slide.height))
    for index, layout in enumerate(layouts):
        scale = compute_scale(layout.canvas, slide, index)
        _add_slide(deck, layout, scale, max(slide.width, slide.height))
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _set_slide_size(deck: Any, width: int, height: int) -> None:
    """Also scales the template's placeholders, for slides that the user adds later."""
    scale_x, scale_y = width / deck.slide_width, height / deck.slide_height
    for template in (deck.slide_master, *deck.slide_layouts):
        for node in template.shapes.element.xpath(".//a:xfrm/*"):
            for name, value in node.items():
                node.set(name, str(round(int(value) * (scale_x if "x" in name else scale_y))))
    deck.slide_width, deck.slide_height = width, height
    deck.element.sldSz.attrib.pop("type", None)


def _add_slide(deck: Any, layout: Layout, scale: float, longer_side: float) -> None:
    title = next((e for e in layout.elements if normalize_label(e.label) in _TITLE_LABELS), None)
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY if title else _BLANK])
    slide.name, shapes = sanitize_text(layout.name or ""), slide.shapes
    title_shape = shapes.title
    shapes.turbo_add_enabled = True  # avoids a linear search for a free id on each insertion
    for e, is_container in compute_draw_order(layout):
        if layout.is_invisible(e):
            continue
        box = _convert_to_emu(e, scale)
        if e is title:
            shape = title_shape
            shape.left, shape.top, shape.width, shape.height = box
            shapes.element.append(shape.element)
        else:
            shape = shapes.add_textbox(*box)
        font_scale = _TITLE_FONT_SCALE if e is title else _BODY_FONT_SCALE
        _format_shape(shape, e, longer_side * font_scale, is_container, scale)


def build_shape(element: Element, canvas: Canvas) -> Node:
    """The `sp` node that a new deck would have for `element`, which is in points."""
    deck: Any = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[_BLANK]).shapes
    shape = shapes.add_textbox(*_convert_to_emu(element, 1))
    max_font_size = max(canvas.width, canvas.height) * _BODY_FONT_SCALE
    _format_shape(shape, element, max_font_size, is_container=False, scale=1)
    return shape.element


def _convert_to_emu(e: Element, scale: float) -> list[Emu]:
    validate_coordinates(e, scale)
    return [Emu(to_emu(v * scale)) for v in (e.x, e.y, e.width, e.height)]


def _format_shape(
    shape: Any, element: Element, max_font_size: float, is_container: bool, scale: float
) -> None:
    """Text labels get a plain text box. Others get a filled box that shows their text or label."""
    shape.name = sanitize_text(element.id)
    prompt = None if element.text else _get_display_text(element)
    write_label(shape.element, sanitize_text(element.label), prompt)
    is_text = normalize_label(element.label) in _TEXT_LABELS
    fill, text_color = (RGBColor.from_string(code[1:]) for code in get_label_colors(element.label))  # type: ignore[no-untyped-call]
    text, frame = _get_display_text(element, is_container), shape.text_frame
    style = element.font or Font()
    if style.size:
        size = clamp_font_size(style.size * scale)
    else:
        size = _estimate_font_size(text, shape.width.pt, shape.height.pt, max_font_size)
    frame.text, frame.word_wrap, frame.auto_size = text, True, MSO_AUTO_SIZE.NONE
    # A measured text may fill the width of its box, so a margin would wrap it.
    frame.margin_left = frame.margin_right = Pt(0 if style.size else _INSET * size)
    frame.margin_top = frame.margin_bottom = 0
    if not is_text:
        shape.fill.solid()
        shape.fill.fore_color.rgb, frame.vertical_anchor = fill, MSO_ANCHOR.MIDDLE
    for paragraph in frame.paragraphs:
        paragraph.alignment = _ALIGNMENTS[style.align or ("left" if is_text else "center")]
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.size = Pt(size)
            if style.weight:
                font.bold = style.weight >= MIN_BOLD_WEIGHT
            if style.family:
                font.name = sanitize_text(style.family)
            if not is_text:
                font.color.rgb = text_color


def _get_display_text(element: Element, is_container: bool = False) -> str:
    text = element.text or ("" if is_container else element.label)
    return sanitize_text("\n".join(text.splitlines()))


def _estimate_font_size(text: str, width: float, height: float, max_size: float) -> int:
    """The largest size that fits. It assumes an average glyph width, since installed fonts vary."""
    lengths = [len(line) for line in text.split("\n")]
    for size in range(round(max_size), _MIN_FONT_SIZE, -1):
        column_count = max(1, width / size / _GLYPH_WIDTH - 2)
        line_count = sum(math.ceil(length / column_count) or 1 for length in lengths)
        if line_count * size * _LINE_HEIGHT <= height:
            return size
    return _MIN_FONT_SIZE
