"""A template as a `Theme`: its fonts, colors and sizes, and a page for each kind of slide."""

from functools import cache, lru_cache
from typing import Literal

import attrs

from ...domain.content import Font
from ...domain.geometry import Box, Canvas
from ...domain.theme import (
    MAX_TYPE_SCALE,
    MIN_TYPE_SCALE,
    Colors,
    PageTemplate,
    TemplateKind,
    Theme,
)
from ...rendering.palette import BLACK, choose_foreground, compute_contrast
from ...text.blocks import ALIGNMENT_FRACTIONS
from .backdrop import Backdrop
from .package import open_package
from .paints import get_mean_color, read_fill
from .placeholder_styles import PlaceholderStyle
from .shapes import Shape
from .slide_layouts import SlideLayout, choose_slide_layouts, list_slide_layouts

# LibreOffice draws a missing font in DejaVu Sans, which is this much wider than Arial.
_FALLBACK_WIDTH_SCALE = 1.2
_MAX_MARGIN_FRACTION = 0.12  # of the slide's width; a larger offset is room for artwork
_MIN_TOP, _MIN_FULL_BODY_BOTTOM, _MAX_BODY_BOTTOM = 0.08, 0.8, 0.92  # of the slide's height
_MAX_HARMLESS_CLUTTER = 0.2  # of a body, which is trimmed
_DIVIDER_LINE_COUNT = 3  # of the title of a cover or a section, where the artwork allows it
_IMAGE_AREA = Box(0.56, 0.14, 0.38, 0.72)  # of a cover or a section, in fractions of the slide
_MAX_TEXT_LEFT = 0.2  # of the slide's width, for text beside that area
_MIN_VISIBLE_CONTRAST = 1.5
_ANCHORS: dict[str, Literal["top", "middle", "bottom"]] = {
    "t": "top",
    "ctr": "middle",
    "b": "bottom",
}


def parse_template(content: bytes) -> tuple[Canvas, Theme]:
    """The slide size in points, and the theme."""
    return _parse_template(content, None)


def parse_theme(content: bytes, canvas: Canvas | None) -> Theme:
    """Lengths are scaled from the slide's width to that of `canvas`."""
    return _parse_template(content, canvas)[1]


@lru_cache(maxsize=2)  # a template is read to lay out a deck, and again to write it
def _parse_template(content: bytes, canvas: Canvas | None) -> tuple[Canvas, Theme]:
    with open_package(content) as package:
        get_backdrop = cache(Backdrop)

        def compute_clutter(layout: SlideLayout) -> float:
            body = _find_body(layout)
            clutter = get_backdrop(layout).compute_clutter(layout.get_box(body)) if body else 0
            return max(clutter - _MAX_HARMLESS_CLUTTER, 0)

        layouts = choose_slide_layouts(package, list_slide_layouts(package), compute_clutter)
        main = layouts["content"]
        slide, scale = main.canvas, canvas.width / main.canvas.width if canvas else 1
        sources = {kind: main if kind == "untitled" else x for kind, x in layouts.items()}
        pages = [_PageReader(kind, x, get_backdrop(x)) for kind, x in sources.items()]
        title, body = pages[0].title, pages[0].body
        frames = [style.frame for style in (title, body) if style]
        margin = min((min(box.left, slide.width - box.right) for box in frames), default=None)
        if margin is not None:
            margin = round(min(max(margin, 0), slide.width * _MAX_MARGIN_FRACTION) * scale, 4)
        title_font, body_font = (style.font if style else Font() for style in (title, body))
        type_scale = None
        if title_font.size and body_font.size:  # a title is three steps of the scale above the body
            ratio = (title_font.size / body_font.size) ** (1 / 3)
            type_scale = round(min(max(ratio, MIN_TYPE_SCALE), MAX_TYPE_SCALE), 4)
        templates = [page.read_page(layouts[page.kind].name) for page in pages]
        return slide, Theme(
            font_family=body_font.family or Theme().font_family,
            heading_font_family=title_font.family,
            fallback_font_family=Theme().font_family,
            fallback_width_scale=_FALLBACK_WIDTH_SCALE,
            font_size=body_font.size and round(body_font.size * scale, 4),
            type_scale=type_scale,
            margin=margin,
            colors=templates[0].colors,
            pages=templates,
        )


def _find_body(layout: SlideLayout) -> Shape | None:
    return next(iter(layout.bodies), None) or layout.find_master_placeholder("body")


class _PageReader:
    """`layout` has the placeholders. An untitled page uses those of the content page."""

    def __init__(self, kind: TemplateKind, layout: SlideLayout, backdrop: Backdrop) -> None:
        self.kind, self._layout, self._backdrop = kind, layout, backdrop
        self._is_divider = kind in ("cover", "section")
        title = layout.title or layout.find_master_placeholder("title")
        shapes = title, _find_body(layout)
        self.title, self.body = (PlaceholderStyle(s, layout) if s else None for s in shapes)
        if self._is_divider and self.title and self.body and len(layout.bodies) > 1:
            title_size, body_size = (s.get_level().run.size for s in (self.title, self.body))
            if body_size > title_size:  # the title placeholder is a line above the main text
                self.title, self.body = self.body, PlaceholderStyle(layout.bodies[1], layout)

    def read_page(self, name: str) -> PageTemplate:
        title_box = None
        if self.title:
            title_box = self._backdrop.trim_box(self._clip_box(self.title.text_area))
        body_box = self._find_body_box(title_box)
        page = PageTemplate(
            name=name,
            kind=self.kind,
            body=self._to_fractions(body_box),
            body_font=self._read_body_font(),
            colors=self._read_colors(body_box),
        )
        if self.kind == "untitled" or not (self.title and title_box):
            return page
        return attrs.evolve(
            page,
            title=self._to_fractions(self._adjust_title_box(self.title, title_box, body_box)),
            title_anchor=_ANCHORS[self.title.body.anchor],
            title_font=self._scale_font(self.title.font),
            title_color=self._read_text_color(
                self.title, self._read_background(self.title, title_box)
            ),
            image=self._find_image_box(title_box, body_box) if self._is_divider else None,
        )

    def _find_image_box(self, title: Box, body: Box) -> Box | None:
        """The clear part of the right half, in fractions, if the text starts at the left."""
        width, height = self._layout.canvas.width, self._layout.canvas.height
        area = _IMAGE_AREA
        box = Box(area.x * width, area.y * height, area.width * width, area.height * height)
        box = self._backdrop.trim_box(box)
        if max(title.left, body.left) > _MAX_TEXT_LEFT * width:
            return None
        return None if self._backdrop.compute_clutter(box) else self._to_fractions(box)

    def _clip_box(self, box: Box) -> Box:
        """`box` within the slide, clear of its edges, and large enough for a word."""
        canvas = self._layout.canvas
        left, top = max(box.left, 0.02 * canvas.width), max(box.top, 0.01 * canvas.height)
        right, bottom = min(box.right, 0.98 * canvas.width), min(box.bottom, 0.99 * canvas.height)
        width = max(right - left, 0.1 * canvas.width)
        height = max(bottom - top, 0.04 * canvas.height)
        return Box(min(left, canvas.width - width), min(top, canvas.height - height), width, height)

    def _find_body_box(self, title: Box | None) -> Box:
        width, height = self._layout.canvas.width, self._layout.canvas.height
        box = Box(0.06 * width, 0.08 * height, 0.88 * width, 0.84 * height)
        if self.body and (self._layout.bodies or not self._is_divider):
            box = self._clip_box(self.body.text_area)
        elif title:
            box = title
        if title and box.top < title.bottom and box.left < title.right and title.left < box.right:
            top = title.bottom + 0.02 * height
            box = self._clip_box(Box(box.x, top, box.width, max(box.bottom - top, 0.08 * height)))
        box = self._backdrop.trim_box(box)
        # The frame of a placeholder that grows with its text is only as high as its prompt.
        is_short = box.bottom < _MIN_FULL_BODY_BOTTOM * height
        top = max(title.top, _MIN_TOP * height) if title and self.kind == "untitled" else box.top
        return self._backdrop.extend_box(box, top, is_short * _MAX_BODY_BOTTOM * height)

    def _adjust_title_box(self, style: PlaceholderStyle, box: Box, body: Box) -> Box:
        """A title above a subtitle may grow upward. Text is measured as it is typed, so the box
        of a title in capitals is narrower than its placeholder."""
        font, min_top = style.font, _MIN_TOP * self._layout.canvas.height
        if self._is_divider and style.body.anchor == "b" and body.top >= box.top:
            height = _DIVIDER_LINE_COUNT * (font.size or 0) * (font.line_height or 1)
            box = self._backdrop.extend_box(box, max(box.bottom - height, min_top), 0)
        width = box.width / style.width_scale
        x = box.x + (box.width - width) * ALIGNMENT_FRACTIONS[font.align or "left"]
        return Box(x, box.y, width, box.height)

    def _read_body_font(self) -> Font | None:
        if self.body is None:
            return None
        font = self._scale_font(self.body.font)
        has_subtitle = self._layout.bodies and self._layout.has_text_styles
        if self._is_divider and self.title and not has_subtitle:
            return attrs.evolve(font, align=self.title.font.align)
        return font

    def _read_background(self, style: PlaceholderStyle | None, box: Box) -> str:
        fill = get_mean_color(read_fill(style.shape, self._layout.context)) if style else None
        if fill and fill.alpha > 0.5:
            return fill.hex
        return self._backdrop.compute_color(box) or "#ffffff"

    def _read_text_color(self, style: PlaceholderStyle | None, background: str) -> str:
        """Impress exports its automatic color, which depends on the background, as black."""
        color = style.get_level().run.color.hex if style else BLACK
        is_automatic = color == BLACK and not (style and self._layout.has_text_styles)
        return choose_foreground(background) if is_automatic else color

    def _read_colors(self, body_box: Box) -> Colors:
        """The other colors are derived, since a scheme's `bg2` and `tx2` may lack contrast."""
        style = self.title if self._is_divider and not self._layout.bodies else self.body
        background = self._read_background(self.body if self._layout.bodies else None, body_box)
        text = self._read_text_color(style, background)
        if compute_contrast(text, background) < _MIN_VISIBLE_CONTRAST:
            background = choose_foreground(text)  # the artwork has a format that is not drawn
        scheme = self._layout.context.colors
        accents = [c.hex for number in range(1, 7) if (c := scheme.get_color(f"accent{number}"))]
        visible = (c for c in accents if compute_contrast(c, background) >= _MIN_VISIBLE_CONTRAST)
        return Colors(background=background, text=text, accent=next(visible, None))

    def _scale_font(self, font: Font) -> Font:
        return attrs.evolve(font, size=font.size and font.size / self._layout.canvas.width)

    def _to_fractions(self, box: Box) -> Box:
        width, height = self._layout.canvas.width, self._layout.canvas.height
        return Box(box.x / width, box.y / height, box.width / width, box.height / height)
