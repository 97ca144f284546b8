"""How each element of a layout with content is painted, independently of the output format.

Lengths are in canvas units. They are proportional to the body font size.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ..domain.geometry import Array, Box, BoxLike
from ..domain.hierarchy import group_by_parent
from ..domain.layout import Element, Layout
from ..domain.roles import BAND_ROLES, Role
from ..domain.theme import Theme
from ..text.segmentation import is_right_to_left
from ..text.styles import QUOTE_RULE_WIDTH
from ..text.typesetting import position_lines
from ..validation.geometry import compute_clearances
from .palette import (
    MIN_GRAPHIC_CONTRAST,
    WHITE,
    Palette,
    complete_colors,
    compute_contrast,
    ensure_contrast,
    is_dark,
    mix_colors,
    rebase_palette,
)
from .scrim import Scrim, compute_scrim
from .style import compute_draw_order

Side = Literal["top", "right", "bottom", "left"]

_SIDES: tuple[Side, ...] = ("top", "right", "bottom", "left")
_BODY_ROLES: tuple[Role, ...] = ("text", "bullets", "table", "input", "link", "button", "checkbox")
_PHOTO_ROLES = ("background", "image", "card", "group", *BAND_ROLES, None)
_MAX_RANKED_BUTTONS = 4
_OPAQUE_ROLES = ("card", "input", "badge", "code", *BAND_ROLES)
_CARD_RADIUS, _PHOTO_RADIUS, _CONTROL_RADIUS, _HAIRLINE = 0.7, 0.55, 0.45, 1 / 16  # in em
_MIN_FILL_CONTRAST = 1.3  # a fill with less contrast to its backdrop gets a stroke
_MAX_RADIUS_FRACTION = 0.25  # of the shorter side
_BODY_SIZE_FRACTION = 1 / 40  # of the geometric mean of the canvas's sides, if there is no text


class Shape(NamedTuple):
    box: Box
    radius: float = 0


class Appearance(NamedTuple):
    element: Element
    palette: Palette  # its `background` is the color behind the element
    shape: Shape
    text_color: str
    hairline_width: float
    fill: str | None = None
    stroke: str | None = None
    stroke_width: float = 0
    stroke_sides: tuple[Side, ...] | None = None  # None for the whole outline
    clip: Shape | None = None  # of its image or placeholder
    scrim: Scrim | None = None  # over an image that has text on it


class _Context(NamedTuple):
    """What an element inherits from its ancestors."""

    palette: Palette
    card: Shape | None = None
    is_in_band: bool = False
    is_on_image: bool = False


def has_content(layout: Layout) -> bool:
    return layout.theme is not None or any(e.font or e.image or e.table for e in layout)


def get_palette(layout: Layout) -> Palette:
    return complete_colors(layout.theme.colors if layout.theme else None)


def compute_body_font_size(layout: Layout) -> float:
    sizes = [(e.get_role(), e.font.size) for e in layout if e.font and e.font.size]
    if body_sizes := [size for role, size in sizes if role in _BODY_ROLES]:
        return statistics.median_low(body_sizes)
    if layout.theme and layout.theme.font_size:
        return layout.theme.font_size
    default = float((layout.canvas.width * layout.canvas.height) ** 0.5) * _BODY_SIZE_FRACTION
    return min((size for _, size in sizes), default=default)


def compute_appearances(
    layout: Layout, sample_pixels: Callable[[Element], Array]
) -> list[Appearance]:
    """In draw order. `sample_pixels` gives an element's cropped image as [H, W, 4] sRGBA."""
    return list(_AppearanceResolver(layout, sample_pixels).resolve_tree())


def get_rule_color(palette: Palette) -> str:
    """The color of hairlines: borders, and the rules of tables and charts."""
    return mix_colors(palette.background, palette.text, 0.14)


def get_tint(palette: Palette, strength: float = 0.13) -> str:
    """A mix of the background and the accent, for badges, table headers and placeholders."""
    return mix_colors(palette.background, get_marker_color(palette), strength)


def get_marker_color(palette: Palette) -> str:
    """The accent, for bullet markers and other small graphics."""
    return ensure_contrast(palette.accent, palette.background, MIN_GRAPHIC_CONTRAST)


def get_checkbox_color(palette: Palette) -> str:
    return mix_colors(palette.background, palette.text, 0.45)


def get_link_color(appearance: Appearance) -> str:
    """The color of a link within the element's text: the accent, where that is legible."""
    if appearance.fill or appearance.palette.muted_text == appearance.palette.text:  # on a scrim
        return appearance.text_color
    return ensure_contrast(appearance.palette.accent, appearance.palette.background)


class _AppearanceResolver:
    def __init__(self, layout: Layout, sample_pixels: Callable[[Element], Array]) -> None:
        self.layout, self.sample_pixels = layout, sample_pixels
        self.em = compute_body_font_size(layout)
        order = (element for element, _ in compute_draw_order(layout))
        self.children = group_by_parent(sorted(order, key=lambda e: e.get_role() != "background"))
        # The first button of a row is its primary one, except in a keypad.
        buttons = group_by_parent(e for e in layout if e.get_role() == "button").values()
        self.primary_ids = {row[0].id for row in buttons if len(row) <= _MAX_RANKED_BUTTONS}

    def resolve_tree(self) -> Iterator[Appearance]:
        stack = self._resolve_children(None, _Context(get_palette(self.layout)))[::-1]
        while stack:
            appearance, context = stack.pop()
            yield appearance
            role = appearance.element.get_role()
            if role == "card" or role in BAND_ROLES:
                card = appearance.shape if appearance.shape.radius else None
                context = _Context(context.palette, card, role in BAND_ROLES)
            context = _apply_backdrop(context, appearance)
            stack += self._resolve_children(appearance.element.id, context)[::-1]

    def _resolve_children(
        self, parent: str | None, context: _Context
    ) -> list[tuple[Appearance, _Context]]:
        results = []
        for element in self.children.get(parent, ()):
            appearance = self._resolve_element(element, context)
            if element.get_role() in _PHOTO_ROLES and element.image and element.image.source:
                appearance = self._add_scrim(appearance)
            results.append((appearance, context))
            if element.get_role() == "background":
                context = _apply_backdrop(context, appearance)
        return results

    def _resolve_element(self, element: Element, context: _Context) -> Appearance:
        palette, role, hairline = context.palette, element.get_role(), self.em * _HAIRLINE
        base = Appearance(element, palette, Shape(element.box), palette.text, hairline)
        font_size = (element.font and element.font.size) or self.em
        control = base._replace(shape=_round_corners(element, _CONTROL_RADIUS * font_size))
        accent_text = ensure_contrast(palette.accent, palette.background)
        if context.is_on_image:
            accent_text = palette.text
        match role:
            case "button" if element.id in self.primary_ids:
                is_faint = compute_contrast(palette.accent, palette.background) < _MIN_FILL_CONTRAST
                return control._replace(
                    fill=palette.accent,
                    stroke=palette.text if is_faint else None,
                    stroke_width=hairline,
                    text_color=palette.accent_text,
                )
            case "button":
                return control._replace(
                    stroke=accent_text, stroke_width=1.5 * hairline, text_color=accent_text
                )
            case "input":
                fill = palette.surface if is_dark(palette.background) else WHITE
                return control._replace(
                    fill=fill,
                    stroke=mix_colors(palette.background, palette.text, 0.3),
                    stroke_width=hairline,
                    text_color=ensure_contrast(palette.muted_text, fill),
                )
            case "badge":
                fill = palette.text if context.is_on_image else get_tint(palette, 0.16)
                radius = min(element.width, element.height) / 2
                return base._replace(
                    shape=Shape(element.box, min(radius, 1.25 * font_size)),
                    fill=fill,
                    text_color=ensure_contrast(palette.accent, fill),
                )
            case "title" if element.parent is None and palette == get_palette(self.layout):
                page = self.layout.theme and self.layout.theme.find_page(self.layout.page)
                return base._replace(text_color=(page and page.title_color) or palette.text)
            case "link" if not context.is_in_band:
                return base._replace(text_color=accent_text)
            case "caption":
                return base._replace(text_color=palette.muted_text)
            case "quote":
                is_rtl = is_right_to_left(element.text or "")
                return base._replace(
                    stroke=get_marker_color(palette),
                    stroke_width=QUOTE_RULE_WIDTH * font_size,
                    stroke_sides=("right" if is_rtl else "left",),
                )
            case "code":
                text_color = rebase_palette(palette, palette.surface).text
                return control._replace(fill=palette.surface, text_color=text_color)
            case "card" | "navbar" | "sidebar" | "footer":
                return self._resolve_container(base)
            case "background" | "image" | None:
                base = base._replace(clip=self._get_photo_clip(element, context))
                is_placeholder = role is not None and not (element.image and element.image.source)
                # The fill is the placeholder's strongest tint, with which text has least contrast.
                return base._replace(fill=get_tint(palette, 0.21)) if is_placeholder else base
        return base

    def _resolve_container(self, base: Appearance) -> Appearance:
        element, palette = base.element, base.palette
        text_color = rebase_palette(palette, palette.surface).text
        base = base._replace(fill=palette.surface, text_color=text_color)
        outer_sides = self._find_shared_sides(element, self.layout.canvas.box)
        if outer_sides:
            sides = tuple(side for side in _SIDES if side not in outer_sides)
            base = base._replace(stroke_sides=sides)
        else:
            base = base._replace(shape=_round_corners(element, _CARD_RADIUS * self.em))
        base = base._replace(clip=base.shape)
        is_distinct = compute_contrast(palette.surface, palette.background) > _MIN_FILL_CONTRAST
        stroke = None if is_distinct else mix_colors(palette.surface, text_color, 0.08)
        return base._replace(stroke=stroke, stroke_width=base.hairline_width)

    def _add_scrim(self, appearance: Appearance) -> Appearance:
        element = appearance.element
        is_background = element.get_role() == "background"
        boxes = list(self._list_text_boxes(element.parent if is_background else element.id))
        boxes += [element.box] if element.text else []
        if not boxes:
            return appearance
        scrim = compute_scrim(self.sample_pixels(element), element.box, boxes, appearance.palette)
        return appearance._replace(scrim=scrim, text_color=scrim.palette.text)

    def _list_text_boxes(self, parent: str | None) -> Iterator[Box]:
        """The boxes of the text below `parent` that has no fill behind it."""
        stack = list(self.children.get(parent, ()))
        while stack:
            element = stack.pop()
            if element.get_role() not in _OPAQUE_ROLES and element.id not in self.primary_ids:
                stack += self.children.get(element.id, ())
                if element.text or element.table:
                    yield self._compute_text_box(element)

    def _compute_text_box(self, element: Element) -> Box:
        """The element's box, narrowed to its lines."""
        has_size = element.font is not None and element.font.size is not None
        lines = position_lines(element, self.layout.theme or Theme()) if has_size else []
        if not any(line.width for line in lines):
            return element.box
        left = max(min(line.x for line in lines) - self.em, element.left)
        right = min(max(line.x + line.width for line in lines) + self.em, element.right)
        return Box(left, element.y, max(right - left, 0), element.height)

    def _get_photo_clip(self, element: Element, context: _Context) -> Shape | None:
        if context.card and self._find_shared_sides(element, context.card.box):
            return context.card
        if self._find_shared_sides(element, self.layout.canvas.box):
            return None
        return _round_corners(element, _PHOTO_RADIUS * self.em)

    def _find_shared_sides(self, inner: BoxLike, outer: BoxLike) -> Sequence[Side]:
        clearances = compute_clearances(inner, outer)
        return [side for side in _SIDES if clearances[side] <= self.em * _HAIRLINE]


def _apply_backdrop(context: _Context, backdrop: Appearance) -> _Context:
    if backdrop.scrim:
        return context._replace(palette=backdrop.scrim.palette, is_on_image=True)
    if backdrop.fill:
        return context._replace(palette=rebase_palette(context.palette, backdrop.fill))
    return context


def _round_corners(element: Element, radius: float) -> Shape:
    max_radius = _MAX_RADIUS_FRACTION * min(element.width, element.height)
    return Shape(element.box, min(radius, max_radius))
