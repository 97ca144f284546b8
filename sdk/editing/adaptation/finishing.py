"""The theme, fonts and crops of a layout on its new canvas."""

from collections.abc import Sequence

import attrs

from ...domain.content import Image
from ...domain.geometry import Box, BoxLike, Canvas, to_int_if_integral
from ...domain.images import UNCROPPED_ROLES, compute_crop
from ...domain.layout import Element, Layout
from ...domain.roles import Medium, Role
from ...domain.theme import Theme, compute_min_font_size, resolve_theme
from ...solver.finishing import crop_image, round_font_size
from ...text.typesetting import typeset_element
from .stretching import Placement, Placements

_EXTRA_DECIMALS = 2  # beyond the canvas's step, so that rounding keeps proportions and text fit
_THEME_LENGTHS = ("font_size", "spacing", "margin")


def adapt_theme(layout: Layout, medium: Medium, target: Canvas, scale: float) -> Theme:
    """The layout's theme with lengths multiplied by `scale`, and a minimum font size for `target`.

    A minimum that differs from the default keeps its ratio to the default.
    """
    theme, source = layout.theme or Theme(), layout.canvas
    default, new_default = (
        resolve_theme(None, medium, c).min_font_size or 0 for c in (source, target)
    )
    sizes = [element.font.size for element in layout if element.font and element.font.size]
    minimum = theme.min_font_size or min([default, *sizes])
    if minimum == default:
        minimum = new_default
    else:
        ratio = compute_min_font_size(medium, target) / compute_min_font_size(medium, source)
        minimum = max(round_font_size(minimum * ratio), min(minimum, new_default))
    lengths = {name: (value := getattr(theme, name)) and value * scale for name in _THEME_LENGTHS}
    lengths["font_size"] = lengths["font_size"] and max(lengths["font_size"], minimum)
    return attrs.evolve(theme, min_font_size=minimum, **lengths)


def adapt_crop(image: Image, role: Role | None, box: BoxLike) -> Image:
    """`image` with a crop for `box` that keeps its focus, or else what its crop shows."""
    if image.aspect is None or not box.area:
        return image
    cropped, crop = crop_image(image, role, (box.width, box.height)), image.crop
    if cropped is image or crop is None or image.focus or role in UNCROPPED_ROLES:
        return cropped
    cover = compute_crop(image, "background", box.width, box.height)
    zoom = min(1, max(crop.width / cover.width, crop.height / cover.height))
    width, height = zoom * cover.width, zoom * cover.height
    x = min(max(crop.center_x - width / 2, 0), 1 - width)
    y = min(max(crop.center_y - height / 2, 0), 1 - height)
    return attrs.evolve(image, crop=Box(x, y, width, height))


def apply_placements(
    layout: Layout, canvas: Canvas, placements: Placements, theme: Theme
) -> Layout:
    """`layout` on `canvas`. Text may overflow, since no font is under the minimum of `theme`."""
    placed: dict[str, Element] = {}
    for element in layout:
        frames = [(layout.canvas.box, canvas.box)]
        if element.parent:
            frames.append((layout[element.parent].box, placed[element.parent].box))
        limits = [new for old, new in frames if old.contains(element, layout.canvas.tolerance)]
        placed[element.id] = _place_element(element, placements[element.id], limits, canvas, theme)
    return evolve_layout(layout, canvas, list(placed.values()), theme)


def evolve_layout(
    layout: Layout, canvas: Canvas, elements: Sequence[Element], theme: Theme
) -> Layout:
    """It has no `origin`, because that file describes the previous canvas."""
    theme_or_none = theme if layout.theme else None
    return attrs.evolve(layout, canvas=canvas, elements=elements, theme=theme_or_none, origin=None)


def _place_element(
    element: Element, placement: Placement, limits: Sequence[BoxLike], canvas: Canvas, theme: Theme
) -> Element:
    box, scale = placement

    def round_length(length: float) -> float:
        return to_int_if_integral(round(length, canvas.decimals + _EXTRA_DECIMALS))

    left, top, right, bottom = map(round_length, (box.left, box.top, box.right, box.bottom))
    for limit in limits:
        left, right = (min(max(x, limit.left), limit.right) for x in (left, right))
        top, bottom = (min(max(y, limit.top), limit.bottom) for y in (top, bottom))
    width, height = (to_int_if_integral(round(side, 12)) for side in (right - left, bottom - top))
    font, image = element.font, element.image
    if font and font.size and theme.min_font_size:
        size = max(round_font_size(font.size * scale), theme.min_font_size)
        font = attrs.evolve(font, size=to_int_if_integral(size))
    element = attrs.evolve(
        element,
        x=left,
        y=top,
        width=width,
        height=height,
        font=font,
        image=image and adapt_crop(image, element.get_role(), box),
        column_widths=_scale_tracks(element.column_widths, width),
        row_heights=_scale_tracks(element.row_heights, height),
    )
    return typeset_element(element, theme) if font and font.size else element


def _scale_tracks(tracks: Sequence[float] | None, total: float) -> list[float] | None:
    return [track * total / (sum(tracks) or 1) for track in tracks] if tracks else None
