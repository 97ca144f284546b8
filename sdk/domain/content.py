"""The content of an element: its font, inline formatting, image and table."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import attrs

from ..errors import Fault, SpecError
from .assets import AssetSource
from .field_types import ListOf, Nullable, Number, String
from .geometry import Box
from .value import Fields, Name, Nested, Positive, Value, get_field

Arrangement = Literal["row", "column", "grid"]

MIN_VISIBLE_FRACTION = 0.6  # of a cropped photo
PARAGRAPH_SEPARATOR = re.compile("\r\n|[\n\r\x85\u2029]")
MAX_TABLE_ROWS, MAX_TABLE_COLUMNS = 1_000, 100
_FRACTION_TOLERANCE = 1e-6


@attrs.frozen(kw_only=True)
class Font(Value):
    """In a spec, the fields that are set are pinned. In a generated layout, all are set."""

    family: Name | None = None
    size: Positive | None = None
    weight: Annotated[int, Number(1, 1000, integer=True)] | None = None
    line_height: Annotated[float, Number(0.5, 10)] | None = None
    align: Literal["left", "center", "right"] | None = None


_Index = Annotated[int, Number(0, integer=True)]


@attrs.frozen
class Span(Value):
    """Inline formatting of `text[start:end]`, or of that part of the table cell at `cell`."""

    ranges = (("start", "end"),)
    start: _Index
    end: _Index
    bold: bool = attrs.field(default=False, kw_only=True)
    italic: bool = attrs.field(default=False, kw_only=True)
    code: bool = attrs.field(default=False, kw_only=True)
    strikethrough: bool = attrs.field(default=False, kw_only=True)
    link: Name | None = attrs.field(default=None, kw_only=True)
    cell: Annotated[Sequence[int], ListOf(Number(0, integer=True), 2, 2)] | None = attrs.field(
        default=None, kw_only=True
    )  # row index, column index
    align: Literal["left", "center", "right"] | None = attrs.field(
        default=None, kw_only=True
    )  # in a header cell: that of its column


Spans = Annotated[Sequence[Span], ListOf(Nested(Span))]
"""They may overlap, and their formats then combine."""
ItemNumbers = Annotated[Sequence[int | None], ListOf(Nullable(Number(0, integer=True)))]
"""The number of each item of `bullets`. None is a bullet."""


@attrs.frozen
class Image(Value):
    """An image file or its bytes. `focus` and `crop` are boxes in fractions of the image."""

    source: AssetSource | None = None
    aspect: Annotated[float, Number(1e-3, 1e3)] | None = attrs.field(default=None, kw_only=True)
    focus: Box | None = attrs.field(default=None, kw_only=True)
    crop: Box | None = attrs.field(default=None, kw_only=True)
    alt: str | None = attrs.field(default=None, kw_only=True)  # the alternative text

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        for name in ("focus", "crop"):
            if (value := fields.get(name)) is not None:
                box = value if isinstance(value, Box) else Box(**value)
                if not (box.area and Box(0, 0, 1, 1).contains(box, _FRACTION_TOLERANCE)):
                    yield Fault(f"$.{name}", "must be a nonempty box in fractions from 0 to 1")

    def get_aspect_range(self, may_crop: bool) -> tuple[float, float]:
        """The box aspect ratios that the image can fill. `aspect` must be set."""
        assert self.aspect is not None
        if not may_crop:
            return self.aspect, self.aspect
        width, height = (self.focus.width, self.focus.height) if self.focus else (0, 0)
        return (
            self.aspect * max(width, MIN_VISIBLE_FRACTION),
            self.aspect / max(height, MIN_VISIBLE_FRACTION),
        )


class _TableField(ListOf):
    def read(self, value: Any, from_json: bool) -> tuple[Any, ...]:
        rows = super().read(value, from_json)
        for index, row in enumerate(rows):
            if len(row) != len(rows[0]):
                message = f"must have {len(rows[0])} cells, as the header does, got {len(row)}"
                raise SpecError.at(f"$[{index}]", message)
        return rows


_Row = ListOf(String(allow_blank=True), 1, MAX_TABLE_COLUMNS)
Table = Annotated[Sequence[Sequence[str]], _TableField(_Row, 1, MAX_TABLE_ROWS)]
"""Rows of cells. The first row is the header."""


def find_formatting_faults(fields: Fields, invalid: Fields) -> Iterator[Fault]:
    """The faults of an element's `spans` and `numbers` against its `text` or `table`."""
    spans, numbers = fields.get("spans"), fields.get("numbers")
    if not (spans or numbers) or "text" in invalid or "table" in invalid:
        return
    text, table = fields.get("text"), fields.get("table")
    if numbers and len(numbers) != (count := len(PARAGRAPH_SEPARATOR.split(text)) if text else 0):
        message = f"must have an entry for each of the {count} items of text, got {len(numbers)}"
        yield Fault("$.numbers", message)
    for index, span in enumerate(spans or ()):
        path, cell, end = f"$.spans[{index}]", get_field(span, "cell"), get_field(span, "end")
        if table is None and cell is not None:
            yield Fault(f"{path}.cell", "requires a table")
        elif table is None and text is None:
            yield Fault(path, "requires text or a table")
        elif table is not None and not (cell and cell[0] < len(table) and cell[1] < len(table[0])):
            expected = f"a row index below {len(table)} and a column index below {len(table[0])}"
            yield Fault(f"{path}.cell", f"must be {expected}, got {cell and list(cell)}")
        elif end > (length := len(table[int(cell[0])][int(cell[1])] if table else text or "")):
            yield Fault(f"{path}.end", f"must be at most the text's length ({length}), got {end}")
