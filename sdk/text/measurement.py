"""Measurement of an element's text or table."""

from collections.abc import Hashable, Sequence
from functools import partial

from ..domain.content import Span
from ..domain.layout import Element
from ..domain.spec import ElementSpec
from ..domain.theme import Theme
from .blocks import Extent, TextBlock
from .cache import SizedCache
from .paragraphs import ParagraphBlock
from .shaping import Shaper, get_shaper
from .spans import TextRun, group_paragraphs, split_runs, split_table_runs
from .styled_text import RunShapers, get_run_shaper
from .styles import BOLD_WEIGHT, TextStyle
from .tables import TableBlock

__all__ = ["Extent", "TextBlock", "measure_element", "measure_table", "measure_text"]

_BLOCK_SIZE = 50  # the overhead of a block, in characters
_blocks = SizedCache[Hashable, TextBlock](500_000)
_rows = SizedCache[Hashable, list[ParagraphBlock]](500_000)


def measure_text(
    text: str,
    style: TextStyle,
    theme: Theme,
    spans: Sequence[Span] | None = None,
    numbers: Sequence[int | None] | None = None,
) -> TextBlock:
    shaper = get_shaper(style.family, style.weight, theme)
    key = text, style, shaper, spans and tuple(spans), numbers and tuple(numbers)
    if block := _blocks.get(key):
        return block
    paragraphs = group_paragraphs(split_runs(text, spans), style.role, numbers)
    block = ParagraphBlock(paragraphs, style, shaper, _bind_run_shapers(style, theme))
    return _blocks.put(key, block, len(text) + _BLOCK_SIZE * (1 + len(spans or ())))


def measure_table(
    rows: Sequence[Sequence[str]],
    style: TextStyle,
    theme: Theme,
    spans: Sequence[Span] | None = None,
) -> TableBlock:
    """The first of `rows` is the header, which is bold."""
    body_style = style._replace(role="table")
    header_style = body_style._replace(weight=max(style.weight, BOLD_WEIGHT))
    header, body = ((s, get_shaper(s.family, s.weight, theme)) for s in (header_style, body_style))
    key = tuple(map(tuple, rows)), header, body, spans and tuple(spans)
    if isinstance(block := _blocks.get(key), TableBlock):
        return block
    cells = [
        _measure_row(row, *(body if index else header), theme)
        for index, row in enumerate(split_table_runs(rows, spans))
    ]
    size = sum(len(text) + _BLOCK_SIZE for row in rows for text in row)
    block = TableBlock(rows, cells, spans or ())
    _blocks.put(key, block, size + _BLOCK_SIZE * len(spans or ()))
    return block


def measure_element(
    element: ElementSpec | Element, style: TextStyle, theme: Theme
) -> TextBlock | None:
    """The element's table, or else its text. None if it has neither."""
    if element.table is not None:
        table = measure_table(element.table, style, theme, element.spans)
        widths = element.column_widths
        if not (widths and len(widths) == len(element.table[0]) and all(widths)):
            return table
        key = table, tuple(widths)
        size = _BLOCK_SIZE * len(element.table) * len(widths)
        return _blocks.get(key) or _blocks.put(key, table.with_column_ratios(widths), size)
    if element.text is None:
        return None
    return measure_text(element.text, style, theme, element.spans, element.numbers)


def _measure_row(
    row: Sequence[Sequence[TextRun]], style: TextStyle, shaper: Shaper, theme: Theme
) -> list[ParagraphBlock]:
    """It is cached, because pagination measures a row as part of many tables."""
    key = tuple(map(tuple, row)), style, shaper
    if cells := _rows.get(key):
        return cells
    run_shapers = _bind_run_shapers(style, theme)
    cells = [ParagraphBlock(group_paragraphs(r, "table"), style, shaper, run_shapers) for r in row]
    size = sum(len(run.text) for runs in row for run in runs) + _BLOCK_SIZE * len(row)
    return _rows.put(key, cells, size)


def _bind_run_shapers(style: TextStyle, theme: Theme) -> RunShapers:
    return partial(get_run_shaper, style.family, style.weight, theme)
