"""Native tables, with the measured column widths and row heights."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from ....rendering.appearance import Appearance, get_rule_color, get_tint
from ....rendering.markup import format_tag
from ....text.blocks import PositionedLine
from ....text.spans import group_paragraphs, split_table_runs
from ....text.styles import CELL_PADDING
from ....text.typesetting import position_lines, typeset_element
from ..slide_size import to_emu
from .markup import NO_FILL, format_bounds
from .paragraphs import ParagraphWriter, TextFormat
from .text_frames import MeasuredText
from .theme_references import ThemeReferences

_UNSTYLED_TABLE = "<a:tableStyleId>{2D5ABB26-0587-4C30-8999-92F81FD0307C}</a:tableStyleId>"
_TABLE_URI = "http://schemas.openxmlformats.org/drawingml/2006/table"


def format_table(
    identity: str,
    appearance: Appearance,
    text: MeasuredText,
    style: TextFormat,
    references: ThemeReferences,
    create_writer: Callable[[TextFormat], ParagraphWriter],
) -> str:
    """`identity` is a `cNvPr`."""
    element = typeset_element(text.element, text.theme)  # its box may have been edited
    widths, heights = element.column_widths or (), element.row_heights or ()
    lines = defaultdict[object, list[PositionedLine]](list)
    for line in position_lines(element, text.theme):
        lines[line.cell].append(line)
    edges = list(accumulate(widths, initial=element.x))
    rows, cell_runs = [], split_table_runs(element.table or (), element.spans)
    for row_index, height in enumerate(_convert_lengths(heights)):
        paint, cells = _format_row_paint(row_index, appearance, references), []
        for index, runs in enumerate(cell_runs[row_index]):
            first, texts = lines[row_index, index][0], [x.text for x in lines[row_index, index]]
            cell_style = style._replace(weight=first.weight, align=first.align, lines=texts)
            xml = create_writer(cell_style).format_paragraphs(group_paragraphs(runs, "table"))
            # Numbers before a column of text are set back from the edge of their column.
            is_set_back = first.align == "right" and not text.is_rtl
            gap = edges[index + 1] - first.anchor_x if is_set_back else 0
            cells.append(_format_cell(xml, paint, style.size, gap))
        rows.append(format_tag("a:tr", "".join(cells), h=height))
    columns = "".join(f'<a:gridCol w="{width}"/>' for width in _convert_lengths(widths))
    table = format_tag("a:tblPr", _UNSTYLED_TABLE, rtl=text.is_rtl or None, firstRow=1)
    table += f"<a:tblGrid>{columns}</a:tblGrid>{''.join(rows)}"
    return (
        f"<p:graphicFrame><p:nvGraphicFramePr>{identity}<p:cNvGraphicFramePr>"
        '<a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/></p:nvGraphicFramePr>'
        f'<p:xfrm>{format_bounds(element)}</p:xfrm><a:graphic><a:graphicData uri="{_TABLE_URI}">'
        f"<a:tbl>{table}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )


def _format_row_paint(row_index: int, appearance: Appearance, references: ThemeReferences) -> str:
    """The borders and the fill of each cell: a tinted header, and a rule below each other row."""
    rule = references.format_fill(get_rule_color(appearance.palette))
    has_rule = {"L": False, "R": False, "T": row_index > 1, "B": row_index > 0}
    borders = "".join(
        format_tag(f"a:ln{side}", rule if is_set else NO_FILL, w=to_emu(appearance.hairline_width))
        for side, is_set in has_rule.items()
    )
    fill = NO_FILL if row_index else references.format_fill(get_tint(appearance.palette))
    return borders + fill


def _format_cell(paragraphs: str, paint: str, font_size: float, right_margin: float) -> str:
    """Half the vertical padding keeps a row at its height, whatever a renderer adds to a line."""
    x, y = (to_emu(padding * font_size) for padding in CELL_PADDING)
    margins = {"marL": x, "marR": max(to_emu(right_margin), x), "marT": y // 2, "marB": y // 2}
    properties = format_tag("a:tcPr", paint, **margins, anchor="ctr")
    return f"<a:tc><a:txBody><a:bodyPr/>{paragraphs}</a:txBody>{properties}</a:tc>"


def _convert_lengths(lengths: Sequence[float]) -> list[int]:
    """In EMU, rounded so that their sum is exact."""
    return [end - start for start, end in pairwise(map(to_emu, accumulate(lengths, initial=0.0)))]
