"""The geometry of a table. Its node is a scroll container around the `table` element."""

import math
from itertools import accumulate

from ...domain.layout import Element
from ...text.measurement import measure_table
from ...text.styles import CELL_PADDING
from ...text.tables import TableBlock
from ...text.typesetting import get_element_style, position_lines, typeset_element, wrap_content
from .breakpoints import TOLERANCE, Breakpoint, Item, Style
from .flow import Sizing, compute_min_width
from .viewport import MIN_TEXT_WIDTH, MIN_VIEWPORT_WIDTH, format_em, format_percentage

_MIN_FONT_SIZE = 11


def size_table(item: Item, element: Element, block: TableBlock, breakpoint_: Breakpoint) -> Sizing:
    style, viewport = breakpoint_.styles[item.node], breakpoint_.viewport
    size = breakpoint_.get_font_size(element)
    free_height = item.height / size - wrap_content(element, block, breakpoint_.theme).height
    padding = CELL_PADDING[1] + max(free_height, 0) / (2 * block.paragraph_count)
    cell_padding = f"{format_em(math.floor(1e3 * padding) / 1e3)} {format_em(CELL_PADDING[0])}"
    style.rules["& :is(th, td)", None]["padding"] = cell_padding
    style.box["min-height"] = viewport.format_length(item.height)
    if element.width:
        _size_columns(style, element, block, breakpoint_)
    min_width = _compute_word_width(element, breakpoint_)
    if min_width > item.width + TOLERANCE or not viewport.is_fluid:
        style.rules["& table", None]["table-layout"] = "fixed"
    return Sizing(compute_min_width(item.width, min_width, breakpoint_.em))


def format_table_font_size(element: Element, breakpoint_: Breakpoint) -> str:
    """It is constant down to the viewport width at which the longest words fill the page."""
    viewport, size = breakpoint_.viewport, breakpoint_.get_font_size(element)
    width = _compute_word_width(element, breakpoint_) * MIN_VIEWPORT_WIDTH / MIN_TEXT_WIDTH
    if width <= MIN_VIEWPORT_WIDTH:
        return viewport.format_length(size)
    return viewport._replace(width=min(width, viewport.width)).format_shrinking(
        size, _MIN_FONT_SIZE
    )


def _compute_word_width(element: Element, breakpoint_: Breakpoint) -> float:
    """The least width at which no word is broken, whatever the layout's column widths."""
    style = get_element_style(element, breakpoint_.theme)
    block = measure_table(element.table or (), style, breakpoint_.theme, element.spans)
    return block.min_width * breakpoint_.get_font_size(element)


def _size_columns(
    style: Style, element: Element, block: TableBlock, breakpoint_: Breakpoint
) -> None:
    widths = typeset_element(element, breakpoint_.theme).column_widths or ()
    for number, width in enumerate(widths, 1):
        percentage = format_percentage(width / sum(widths))
        style.rules[f"& th:nth-child({number})", None]["width"] = percentage
    # Right-aligned numbers keep their distance from the text of the next column.
    padding = CELL_PADDING[0] * breakpoint_.get_font_size(element)
    rights = list(accumulate(widths))
    for line in () if block.is_rtl else position_lines(element, breakpoint_.theme):
        row, column = line.cell or (0, 0)
        inset = (element.x + rights[column] - line.anchor_x) * breakpoint_.scale
        if row == 0 and block.is_set_back(column) and inset > padding + 1:
            value = breakpoint_.viewport.format_shrinking(int(inset), padding)
            style.rules[f"& tr > :nth-child({column + 1})", None]["padding-right"] = value
