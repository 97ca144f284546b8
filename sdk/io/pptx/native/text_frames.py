"""The frame, insets and anchor with which a text wraps and sits as it was laid out."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from ....domain.geometry import Box
from ....domain.layout import Element
from ....domain.theme import Theme
from ....rendering.markup import AttributeValue, format_tag
from ....text.blocks import ALIGNMENT_FRACTIONS, TextBlock
from ....text.shaping import get_shaper
from ....text.styles import CHECKBOX_INDENT, HEADING_ROLES, get_role_style
from ....text.typesetting import (
    get_alignment,
    get_element_style,
    get_font_size,
    measure_content,
    wrap_content,
)
from ..placeholder_styles import PlaceholderStyle
from ..scene.typesetting import ANCHOR_FRACTIONS
from ..slide_size import to_emu
from .markup import INSET_NAMES

_TOLERANCE = 1.1  # in points; a generated box is rounded to whole units
_UNMEASURED_WIDTH = 1.03  # renderers fit this much more on a line: measurement has a margin
_SUBSTITUTE_SLACK = 1.08  # on the width of balanced lines in a font that is not installed


class TextFrame(NamedTuple):
    box: Box | None  # None if it is inherited
    properties: str  # the `bodyPr`
    may_widen: bool = True  # whether inherited capitals and letter spacing fit


class MeasuredText:
    """The text of `element`, which has a font size."""

    def __init__(self, element: Element, theme: Theme) -> None:
        self.element, self.theme = element, theme
        self.style, self.size = get_element_style(element, theme), get_font_size(element, theme)
        self._role_style = get_role_style(self.style.role)
        self._block = self._measure_text(element)
        self.is_rtl = self._block.is_rtl
        self._extent = wrap_content(element, self._block, theme)
        self.height = min(self._extent.height * self.size, element.height)
        self._is_wrapped = self._extent.line_count > self._block.paragraph_count
        self.align = get_alignment(element, self.is_rtl)

    def _measure_text(self, element: Element) -> TextBlock:
        block = measure_content(element, self.theme)
        assert block is not None
        return block

    def _compute_wrap_slack(self) -> float:
        """How much narrower than its box the text must be for first-fit wrapping to keep its
        lines. A hard line break would do the same, but would stay when the text is edited."""
        if not self._is_wrapped:
            return 0
        extent, width = self._extent, self.element.width / self.size
        shaper = get_shaper(self.style.family, self.style.weight, self.theme)
        is_substitute = shaper.width_scale != 1
        if self.style.role not in HEADING_ROLES:
            is_stable = self._block.wrap(width * _UNMEASURED_WIDTH).line_count == extent.line_count
            # A line of two words may result from orphan control, which a narrower frame repeats.
            has_moved_word = any(len(line.split()) == 2 for line in self.element.lines or ())
            if is_substitute or (is_stable and not has_moved_word):
                return 0
        wrap_width = extent.width * (_SUBSTITUTE_SLACK if is_substitute else 1)
        return max(width - wrap_width, 0) * self.size

    def _split_width(self, width: float) -> tuple[float, float]:
        """The parts of `width` at the left and the right that leave the text in its position."""
        fraction = ALIGNMENT_FRACTIONS[self.align]
        return width * fraction, width * (1 - fraction)

    def plan_shape(self, corner_inset: float = 0) -> TextFrame:
        """`corner_inset` is the inset of the text rectangle of the shape's geometry."""
        role_style, slack = self._role_style, self._split_width(self._compute_wrap_slack())
        left, right = (role_style.inset_x * self.size + extra for extra in slack)
        if self.style.role == "checkbox":
            indent = CHECKBOX_INDENT * self.size
            left, right = (left, right + indent) if self.is_rtl else (left + indent, right)
        top = role_style.inset_y * self.size
        insets = [max(inset - corner_inset, 0) for inset in (left, top, right, top)]
        anchor = "ctr" if role_style.is_centered_vertically else "t"
        return TextFrame(self.element.box, _format_body(**_describe_body(insets, anchor)))

    def plan_placeholder(self, placeholder: PlaceholderStyle, is_frame_clear: bool) -> TextFrame:
        """`is_frame_clear`: nothing else is in the placeholder's frame, so the text may keep it."""
        element, body = self.element, placeholder.body
        area = Box(element.x, element.y, element.width, self.height)
        area, may_widen = self._widen_area(placeholder, area)
        frame, inner = placeholder.frame, placeholder.text_area
        anchor = _find_anchor(area, inner, body.anchor)
        is_inherited = (
            placeholder.has_inheritable_frame
            and inner.contains(area, _TOLERANCE)
            and (placeholder.is_painted or (anchor is not None and is_frame_clear))
        )
        if not is_inherited:
            inner = Box(area.x, element.y, area.width, element.height)
            frame = _expand_box(inner, body.insets) if placeholder.is_painted else inner
            anchor = _find_anchor(area, inner, body.anchor)
        left, right = self._find_wrap_edges(area, inner, is_balanced=placeholder.width_scale == 1)
        top = inner.top if anchor else area.top
        insets = (
            left - frame.left,
            top - frame.top,
            frame.right - right,
            frame.bottom - inner.bottom,
        )
        attributes = _describe_body(insets, anchor or "t")
        if placeholder.layout.has_text_styles:
            flags = body.direction, body.is_wrapped, body.column_count, body.is_centered
            inherited = _describe_body(body.insets, body.anchor, *flags)
            attributes = {name: v for name, v in attributes.items() if v != inherited[name]}
        return TextFrame(None if is_inherited else frame, _format_body(**attributes), may_widen)

    def _find_wrap_edges(self, area: Box, inner: Box, is_balanced: bool) -> tuple[float, float]:
        """The left and right of the lines in `area`. Those of `inner` are preferred."""
        offset, _ = self._split_width(inner.width - area.width)
        if not self._is_wrapped and abs(inner.left + offset - area.left) <= _TOLERANCE:
            return inner.left, inner.right
        slack = self._split_width(self._compute_wrap_slack() * is_balanced)
        left, right = area.left + slack[0], area.right - slack[1]
        return (
            inner.left if abs(left - inner.left) <= _TOLERANCE else left,
            inner.right if abs(right - inner.right) <= _TOLERANCE else right,
        )

    def _widen_area(self, placeholder: PlaceholderStyle, area: Box) -> tuple[Box, bool]:
        """The area for inherited capitals and letter spacing, and whether they keep the lines.

        The page of such a title is narrower than its placeholder, by `width_scale`.
        """
        if placeholder.width_scale == 1:
            return area, True
        widened, inner = area, placeholder.text_area
        if self.style.role == "title":
            extras = self._split_width(area.width * (placeholder.width_scale - 1))
            left = max(area.left - extras[0], min(inner.left, area.left))
            right = min(area.right + extras[1], max(inner.right, area.right))
            widened = Box(left, area.y, right - left, area.height)
        element = self.element
        if placeholder.get_level().run.capitals != "none":
            element = attrs.evolve(element, text=(element.text or "").upper())
        block = self._measure_text(element)
        width = widened.width / self.size / placeholder.spacing_width_scale
        fits = block.min_width <= width and block.wrap(width).line_count <= self._extent.line_count
        return (widened, True) if fits else (area, False)


def _find_anchor(text: Box, area: Box, preferred: str) -> str | None:
    """An anchor that puts `text` at its position in `area`."""
    for anchor in (preferred, *ANCHOR_FRACTIONS):
        top = area.top + (area.height - text.height) * ANCHOR_FRACTIONS[anchor]
        if abs(top - text.top) <= _TOLERANCE:
            return anchor
    return None


def _expand_box(box: Box, insets: Sequence[float]) -> Box:
    left, top, right, bottom = (max(inset, 0) for inset in insets)
    return Box(box.x - left, box.y - top, box.width + left + right, box.height + top + bottom)


def _describe_body(
    insets: Sequence[float],
    anchor: str,
    direction: str = "horz",
    is_wrapped: bool = True,
    column_count: int = 1,
    is_centered: bool = False,
) -> dict[str, AttributeValue]:
    """The attributes of a `bodyPr`."""
    return {
        "vert": direction,
        "wrap": "square" if is_wrapped else "none",
        **{name: to_emu(max(inset, 0)) for name, inset in zip(INSET_NAMES, insets, strict=True)},
        "numCol": column_count,
        "anchor": anchor,
        "anchorCtr": is_centered,
    }


def _format_body(**attributes: AttributeValue) -> str:
    """The font size is measured, so the text is never shrunk to fit."""
    return format_tag("a:bodyPr", "<a:noAutofit/>", **attributes)
