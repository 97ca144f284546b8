"""Text in its box: fit, lines and their positions. Lengths are in canvas units."""

import attrs

from ..domain.layout import Element
from ..domain.theme import Theme
from .blocks import Extent, PositionedLine, TextBlock
from .measurement import measure_element
from .styles import Alignment, TextStyle, get_default_alignment, get_text_style
from .tables import TableBlock

_TOLERANCE = 2e-3  # in em, for boxes whose coordinates were rounded
_DEFAULT_FONT_SIZE = 12
_SIZE_PRECISION = 1e-4  # relative
_MIN_SIZE_FRACTION = 1e-6  # of `max_size`: the result for an empty box


def get_element_style(element: Element, theme: Theme) -> TextStyle:
    return get_text_style(element.get_role() or "text", element.font, theme)


def get_font_size(element: Element, theme: Theme) -> float:
    """`element.font.size`, or the theme's minimum if that is unset."""
    size = element.font.size if element.font else None
    return size or theme.min_font_size or _DEFAULT_FONT_SIZE


def get_alignment(element: Element, is_rtl: bool) -> Alignment:
    pinned = element.font.align if element.font else None
    return pinned or get_default_alignment(element.get_role() or "text", is_rtl)


def measure_content(element: Element, theme: Theme) -> TextBlock | None:
    """The element's table or text, in its own style."""
    return measure_element(element, get_element_style(element, theme), theme)


def wrap_content(element: Element, block: TextBlock, theme: Theme) -> Extent:
    """The extent in em of `block`, in the element's box and at its font size."""
    return block.wrap(element.width / get_font_size(element, theme) + _TOLERANCE)


def _measure_box(element: Element, theme: Theme) -> tuple[TextBlock | None, float, float]:
    """The element's block, its font size, and the width in em at which it wraps."""
    block, size = measure_content(element, theme), get_font_size(element, theme)
    width = element.width / size
    if block is not None:
        width = max(width, min(wrap_content(element, block, theme).width, width + _TOLERANCE))
    return block, size, width


def compute_overflow(element: Element, theme: Theme, max_width: float = 0) -> tuple[float, float]:
    """The width and height that the element's box lacks at its font. (0, 0) if the text fits.

    If a box of `max_width` would keep every word whole, breaking one counts as missing width.
    """
    block, size, width = _measure_box(element, theme)
    if block is None:
        return 0, 0
    needed_width = block.min_width if block.min_width * size <= max_width else 0
    extent = block.wrap(max(width, needed_width))
    missing_width = max(extent.width, needed_width) - element.width / size
    missing_height = extent.height - element.height / size
    return (
        missing_width * size if missing_width > 1.001 * _TOLERANCE else 0,
        missing_height * size if missing_height > _TOLERANCE else 0,
    )


def fit_font_size(
    block: TextBlock, width: float, height: float, max_size: float, min_size: float = 0
) -> float:
    """The largest size up to `max_size` at which `block` fits a box of `width` by `height`.

    Words stay whole, unless that needs a size under `min_size`. The result is under `min_size`
    only if the text does not fit at that size with broken words either.
    """

    def can_fit(size: float) -> bool:
        extent = block.wrap(width / size)
        slack = _TOLERANCE / 2
        return extent.width <= width / size + slack and extent.height <= height / size + slack

    def search_size(high: float) -> float:
        low = max_size * _MIN_SIZE_FRACTION
        if high <= low or can_fit(high):
            return max(low, high)
        while high > low * (1 + _SIZE_PRECISION):
            middle = (low * high) ** 0.5
            low, high = (middle, high) if can_fit(middle) else (low, middle)
        return low

    size = search_size(min(max_size, width / block.min_width) if block.min_width else max_size)
    return size if size >= min_size else search_size(min(max_size, min_size))


def typeset_element(element: Element, theme: Theme) -> Element:
    """`element` with its `lines`, or with the `column_widths` and `row_heights` of its table."""
    block, size, width = _measure_box(element, theme)
    if block is None:
        return element
    height = element.height / size
    if isinstance(block, TableBlock):
        scale = element.width / width
        return attrs.evolve(
            element,
            column_widths=[column * scale for column in block.compute_column_widths(width)],
            row_heights=[row * size for row in block.compute_row_heights(width, height)],
        )
    return attrs.evolve(element, lines=[line.text for line in block.position_lines(width, 0, None)])


def position_lines(element: Element, theme: Theme) -> list[PositionedLine]:
    """The lines of the element's text or table cells, as `typeset_element` wraps them."""
    block, size, width = _measure_box(element, theme)
    if block is None:
        return []
    align = element.font.align if element.font else None
    lines = block.position_lines(width, element.height / size, align)
    return [line.transform(element.x, element.y, size) for line in lines]
