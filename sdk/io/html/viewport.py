"""The range of viewport widths in which a layout is shown, and its lengths as CSS values.

Lengths are in CSS pixels at the layout's own width. Each formatted value equals its argument
at that width, and differs only at other widths.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...domain.layout import Layout
from ...domain.roles import SCREEN_MEDIA
from ...domain.theme import compute_pixel_size
from ...rendering.appearance import compute_body_font_size
from ...rendering.document import compute_pixel_scale

MIN_VIEWPORT_WIDTH = 320
MIN_TEXT_WIDTH = MIN_VIEWPORT_WIDTH - 56  # within the margins of the narrowest viewport
MAX_PHONE_WIDTH = 640  # a page that has no wider layout grows to this width
_MIN_WIDTH_FRACTION = 0.8  # of its own width, down to which a layout precedes a narrower one
_BREAKPOINT_STEP = 8
_MIN_BODY_FONT_SIZE = 11  # a canvas is not in device pixels if its text would then be smaller
_MIN_INSET, _MIN_SPACING = 16, 24
_PAGE_INSET_FRACTION = 0.05  # of the viewport's width: the least margin of a centered column


def format_number(value: float, decimals: int = 2) -> str:
    return f"{round(value, decimals) + 0.0:.12g}"


def format_percentage(fraction: float) -> str:
    number = format_number(100 * fraction, 3)
    return number if number == "0" else f"{number}%"


def format_em(length: float) -> str:
    return f"{format_number(length, 3)}em" if length else "0"


def is_fluid(layout: Layout) -> bool:
    """Whether it reflows. Any other layout keeps its proportions."""
    return layout.medium in SCREEN_MEDIA


def compute_scale(layout: Layout) -> float:
    """CSS pixels per canvas unit."""
    if not is_fluid(layout):
        return compute_pixel_scale(layout)
    scale = 1 / compute_pixel_size(layout.medium, layout.canvas)
    # A tall open canvas has the proportions of a phone screen in device pixels.
    return scale if compute_body_font_size(layout) * scale >= _MIN_BODY_FONT_SIZE else max(scale, 1)


def compute_width(layout: Layout) -> float:
    return round(layout.canvas.width * compute_scale(layout), 2)


class Viewport(NamedTuple):
    """A layout of `width` is shown from `start` to below `end`."""

    width: float
    is_fluid: bool
    start: float = 0
    end: float = math.inf

    @property
    def max_width_loss(self) -> float:
        """The most by which any box becomes narrower than in the layout."""
        return max(self.width - (self.start or MIN_VIEWPORT_WIDTH), 0) if self.is_fluid else 0

    @property
    def is_compressed(self) -> bool:
        """Whether a layout for a large screen is also shown on phones."""
        return self.is_fluid and not self.start and self.width >= MAX_PHONE_WIDTH

    def format_length(self, length: float) -> str:
        if self.is_fluid:
            number, unit = format_number(length), "px"
        else:
            number, unit = format_number(100 * length / self.width, 3), "cqw"
        return number if number == "0" else number + unit

    def format_shrinking(self, length: float, minimum: float) -> str:
        """A length that is proportional to narrower viewports, down to `minimum`."""
        if not self.is_fluid or length <= minimum:
            return self.format_length(length)
        limits = f"{self._format_relative(length)}, {self.format_length(length)}"
        return f"clamp({round(minimum)}px, {limits})" if minimum else f"min({limits})"

    def format_spacing(self, length: float) -> str:
        """A vertical gap, margin or padding."""
        is_large = self.is_compressed and length > 2 * _MIN_SPACING
        return self.format_shrinking(length, max(length / 2, _MIN_SPACING) if is_large else length)

    def format_inset(self, length: float) -> str:
        """A horizontal gap, margin or padding."""
        is_large = length > (1.5 if self.is_compressed else 3) * _MIN_INSET
        return self.format_shrinking(length, _MIN_INSET if is_large else length)

    def format_page_inset(self, length: float) -> str:
        """The distance from the edge of the page, which centers the content in a wide viewport."""
        minimum = min(length, _PAGE_INSET_FRACTION * self.width)
        is_centered = self.end == math.inf or length > 2 * minimum
        is_page_margin = self.width >= MAX_PHONE_WIDTH and 0 < length < self.width / 2
        if not (self.is_fluid and is_centered and is_page_margin):
            return self.format_inset(length)
        half_width = self.format_length(self.width / 2 - length)
        lower_limit = self._format_relative(minimum)
        if minimum * MIN_VIEWPORT_WIDTH < _MIN_INSET * self.width and self.is_compressed:
            lower_limit = self.format_length(min(length, 1.5 * _MIN_INSET))
        return f"max({lower_limit}, 50vw - {half_width})"

    def _format_relative(self, length: float) -> str:
        return f"{format_number(math.floor(1e5 * length / self.width + 1e-6) / 1e3, 3)}vw"


def list_viewports(layouts: Sequence[Layout]) -> list[Viewport]:
    """`layouts` are those of one section, from the narrowest to the widest."""
    widths, fluid = list(map(compute_width, layouts)), is_fluid(layouts[0])
    starts = [0.0]
    for narrower, width in pairwise(widths):
        start = max((narrower + width) / 2, _MIN_WIDTH_FRACTION * width) if fluid else width
        starts.append(min(math.ceil(start / _BREAKPOINT_STEP) * _BREAKPOINT_STEP, width))
    ranges = pairwise([*starts, math.inf])
    return [Viewport(width, fluid, *range_) for width, range_ in zip(widths, ranges, strict=True)]
