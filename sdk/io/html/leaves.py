"""The geometry of a node without children: a text, a table or a graphic."""

import math

from ...domain.layout import Element
from ...domain.roles import PROSE_ROLES
from ...text.blocks import ALIGNMENT_FRACTIONS, TextBlock
from ...text.styles import get_role_style
from ...text.tables import TableBlock
from ...text.typesetting import get_element_style, wrap_content
from .breakpoints import Breakpoint, Item, Properties
from .flow import Sizing, compute_min_width
from .tables import size_table
from .viewport import format_em, format_number
from .wrapping import find_trim

REFLOWING_ROLES = PROSE_ROLES - {"quote", "code"}  # as tall as their text
_GRAPHIC_ROLES = ("image", "background", "chart", "logo", "icon")
_LABEL_ROLES = ("button", "badge", "link")
_MAX_RIGID_WIDTH, _MAX_RIGID_BOX_WIDTH = 14, 4  # in em
_MAX_LABEL_SLACK, _MAX_TEXT_SLACK = 4, 1  # in em; a box with more free width is flexible
_SHORT_TEXT_WIDTH = 12  # in em; shorter texts share one minimum width, and so one class
_MAX_PHOTO_GROWTH = 1.5  # of its height, on viewports that are wider than the layout


def size_leaf(item: Item, breakpoint_: Breakpoint) -> Sizing:
    element = breakpoint_.get_element(item.node)
    assert element is not None
    element, block = breakpoint_.measure_text(element)
    if isinstance(block, TableBlock):
        return size_table(item, element, block, breakpoint_)
    if block is None:
        sizing = _size_box(item, element, breakpoint_)
    else:
        sizing = _size_text(item, element, block, breakpoint_)
    # The intrinsic width of an `input` does not depend on its text.
    return sizing._replace(is_rigid=False) if item.node.role == "input" else sizing


def _size_box(item: Item, element: Element, breakpoint_: Breakpoint) -> Sizing:
    role, viewport, em = item.node.role, breakpoint_.viewport, breakpoint_.em
    box = breakpoint_.styles[item.node].box
    is_graphic = (role in _GRAPHIC_ROLES or element.image is not None) and element.area > 0
    if is_graphic:
        ratio = f"{format_number(item.width)} / {format_number(item.height)}"
        box["aspect-ratio"] = "1" if item.width == item.height else ratio
        if viewport.is_fluid and viewport.end == math.inf and item.width > viewport.width / 2:
            box["max-height"] = viewport.format_length(round(_MAX_PHOTO_GROWTH * item.height))
    else:
        has_intrinsic_height = role in ("input", "button", "checkbox") or element.image
        name = "height" if has_intrinsic_height else "min-height"
        box[name] = viewport.format_length(item.height)
    max_width = _MAX_RIGID_WIDTH if role in ("logo", "icon") else _MAX_RIGID_BOX_WIDTH
    is_rigid = item.width <= max_width * em
    min_width = item.width if is_rigid else compute_min_width(item.width, 0, em)
    return Sizing(min_width, is_rigid, is_graphic=is_graphic)


def _size_text(item: Item, element: Element, block: TextBlock, breakpoint_: Breakpoint) -> Sizing:
    """Prose has no height of its own, if a browser is certain to wrap it as the layout does."""
    role, viewport = item.node.role, breakpoint_.viewport
    size, box = breakpoint_.get_font_size(element), breakpoint_.styles[item.node].box
    width, extent = item.width / size, wrap_content(element, block, breakpoint_.theme)
    is_prose = viewport.is_fluid and role in REFLOWING_ROLES
    has_natural_height = (
        is_prose
        and get_element_style(element, breakpoint_.theme).line_height >= 1
        and math.isclose(math.ceil(extent.height * size - 1e-6), item.height)
    )
    if is_wrapped := extent.line_count > block.paragraph_count:
        trim = find_trim(element, breakpoint_.theme, width, extent.line_count)
        has_natural_height &= trim.is_certain
        box |= _trim_lines(element, block, round(width * trim.fraction, 2)) if trim.fraction else {}
    if not has_natural_height:
        box["min-height"] = viewport.format_length(item.height)
        if is_prose and round(item.height, 2) % 1:
            box["height"] = "auto"  # not rounded up
    max_slack = _MAX_LABEL_SLACK if role in _LABEL_ROLES else _MAX_TEXT_SLACK
    if not is_wrapped and width <= min(block.max_width + max_slack, _MAX_RIGID_WIDTH):
        return Sizing(item.width, is_rigid=True)
    content_width = block.max_width if role in _LABEL_ROLES else block.min_width
    min_width = compute_min_width(item.width, content_width * size, breakpoint_.em)
    return Sizing(min(min_width, max(block.max_width, _SHORT_TEXT_WIDTH) * size))


def _trim_lines(element: Element, block: TextBlock, trim: float) -> Properties:
    """Padding that shortens the lines by `trim` em, on the sides that they are not aligned to."""
    role = element.get_role() or "text"
    if role in ("bullets", "checkbox"):  # their start padding is the indent
        return {"padding-inline-end": format_em(trim)}
    align = (element.font and element.font.align) or ("right" if block.is_rtl else "left")
    style, left_share = get_role_style(role), ALIGNMENT_FRACTIONS[align]
    left, right = (style.inset_x + trim * share for share in (left_share, 1 - left_share))
    return {"padding": " ".join(map(format_em, (style.inset_y, right, style.inset_y, left)))}
