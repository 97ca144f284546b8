"""A table as cells and borders. A row grows to hold its text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ..frames import EMU_PER_POINT, Frame
from ..nodes import TRUE_VALUES, Node, find_nodes, index_children
from ..paints import Outline, find_fill_node, parse_fill, parse_outline
from ..shapes import Shape
from ..styles import StyleContext
from ..text_styles import BodyStyle, TextStyles, parse_body_style
from ..transforms import parse_points
from .geometry import get_preset_geometry
from .model import DrawnShape, DrawnText
from .paragraphs import read_paragraphs
from .table_styles import SIDES, CellStyle, TableStyle
from .typesetting import align_vertically, typeset_text

_BODY_ATTRIBUTES = {"marL": "lIns", "marT": "tIns", "marR": "rIns", "marB": "bIns"}


class _Cell(NamedTuple):
    rows: range
    columns: range
    properties: Node | None
    style: CellStyle
    text: DrawnText


def draw_table(
    shape: Shape, frame: Frame, context: StyleContext, width_bias: float
) -> tuple[Frame, list[DrawnShape]]:
    """The frame after its rows have grown, and the cells followed by the borders."""
    stored, corner = shape.local_frame, frame.center - frame.size / 2
    x_scale, y_scale = (
        new * EMU_PER_POINT / old if old else 1
        for new, old in zip(frame[1:3], stored[1:3], strict=True)
    )
    rows, columns = find_nodes(shape.table, "tr"), find_nodes(shape.table, "tblGrid/gridCol")
    widths = (parse_points(node.get("w", "0")) * x_scale for node in columns)
    xs = list(accumulate(widths, initial=corner.real))
    heights = [parse_points(node.get("h", "0")) * y_scale for node in rows]
    cells = list(_read_cells(shape.table, rows, xs, context, width_bias))
    for cell in sorted(cells, key=lambda cell: len(cell.rows)):
        body = cell.text.body
        if body.direction == "horz":
            needed = cell.text.height + body.insets[1] + body.insets[3]
            heights[cell.rows[-1]] += max(needed - sum(heights[row] for row in cell.rows), 0)
    ys = list(accumulate(heights, initial=corner.imag))
    parts: list[DrawnShape] = []
    borders: dict[tuple[complex, complex], Outline] = {}
    for cell in cells:
        start = complex(xs[cell.columns.start], ys[cell.rows.start])
        end = complex(xs[cell.columns.stop], ys[cell.rows.stop])
        cell_frame = frame.fit_endpoints(start, end)
        fill_node = find_fill_node([cell.properties])
        fill = cell.style.fill if fill_node is None else parse_fill(fill_node, context)
        text = align_vertically(cell.text, cell_frame) if cell.text.lines else None
        name = f"row {cell.rows.start + 1}, column {cell.columns.start + 1}"
        parts.append(DrawnShape(name, "cell", cell_frame, fill=fill, text=text))
        borders |= dict(_list_borders(cell, start, end, context))
    line = get_preset_geometry("line")
    parts += [
        DrawnShape("border", "line", frame.fit_endpoints(*ends), line, outline=outline)
        for ends, outline in borders.items()
    ]
    return frame.fit_endpoints(corner, complex(xs[-1], ys[-1])), parts


def _read_cells(
    table: Node, rows: Sequence[Node], xs: Sequence[float], context: StyleContext, width_bias: float
) -> Iterator[_Cell]:
    """The cells that are not merged into another, with their text typeset for its width."""
    column_count = len(xs) - 1
    table_style = TableStyle(table, context, len(rows), column_count)
    for row, row_node in enumerate(rows):
        for column, node in enumerate(list(row_node.iterchildren("{*}tc"))[:column_count]):
            if node.get("hMerge") in TRUE_VALUES or node.get("vMerge") in TRUE_VALUES:
                continue
            row_span, column_span = (max(int(node.get(k, 1)), 1) for k in ("rowSpan", "gridSpan"))
            cell_rows = range(row, min(row + row_span, len(rows)))
            columns = range(column, min(column + column_span, column_count))
            cell, style = Shape(node, (), None, ()), table_style.get_cell_style(row, column)
            children = cell.inherited_children[0]
            styles = TextStyles(cell, context, style.text)
            paragraphs = list(read_paragraphs(children.get("txBody", node), styles, 0))
            height = sum(parse_points(rows[index].get("h", "0")) for index in cell_rows)
            frame = Frame(0, xs[columns.stop] - xs[column], height)
            body = _parse_body(tuple(children.get("tcPr", {}).items()))
            text = typeset_text(paragraphs, body, frame, width_bias)
            yield _Cell(cell_rows, columns, children.get("tcPr"), style, text)


@lru_cache(maxsize=64)
def _parse_body(items: tuple[tuple[str, str], ...]) -> BodyStyle:
    """`items` are the attributes of a `tcPr`."""
    return parse_body_style({_BODY_ATTRIBUTES.get(name, name): value for name, value in items})


def _list_borders(
    cell: _Cell, start: complex, end: complex, context: StyleContext
) -> Iterator[tuple[tuple[complex, complex], Outline]]:
    top_right, bottom_left = complex(end.real, start.imag), complex(start.real, end.imag)
    edges = (start, bottom_left), (start, top_right), (top_right, end), (bottom_left, end)
    lines = index_children(cell.properties)
    for side, edge in zip(SIDES, edges, strict=True):
        line = lines.get(f"ln{side[0].upper()}")
        outline = (
            cell.style.borders.get(side) if line is None else parse_outline([line], None, context)
        )
        if outline:
            yield edge, outline
