"""The fill, borders and text properties that a table's style gives each cell."""

from typing import Any, NamedTuple

from ..nodes import TRUE_VALUES, Node, find_node, index_children, parse_xml
from ..paints import Fill, Outline, find_fill_node, parse_fill, parse_fill_reference, parse_outline
from ..styles import StyleContext

SIDES = "left", "top", "right", "bottom"

# Medium Style 2, Accent 1. Libraries refer to it without defining it, since PowerPoint knows it.
_DEFAULT_STYLE_ID = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"
_FILL = '<fill><solidFill><schemeClr val="accent1"><tint val="{}%"/></schemeClr></solidFill></fill>'
_BORDER = '<{0}><ln w="12700"><solidFill><schemeClr val="lt1"/></solidFill></ln></{0}>'
_HEADER = '<{0}><tcTxStyle b="on"><schemeClr val="lt1"/></tcTxStyle><tcStyle>{1}</tcStyle></{0}>'
_DEFAULT_STYLE = "".join([
    '<tblStyle><wholeTbl><tcTxStyle><schemeClr val="dk1"/></tcTxStyle><tcStyle><tcBdr>',
    *map(_BORDER.format, (*SIDES, "insideH", "insideV")),
    f"</tcBdr>{_FILL.format(20)}</tcStyle></wholeTbl>",
    *(f"<band1{axis}><tcStyle>{_FILL.format(40)}</tcStyle></band1{axis}>" for axis in "HV"),
    *(_HEADER.format(n, _FILL.format(100)) for n in ("firstRow", "lastRow", "firstCol", "lastCol")),
    "</tblStyle>",
])  # fmt: skip


class CellStyle(NamedTuple):
    fill: Fill | None
    borders: dict[str, Outline | None]  # by side
    text: dict[str, Any]  # the `overrides` of `TextStyles`


class TableStyle:
    def __init__(self, table: Node, context: StyleContext, row_count: int, column_count: int):
        self._context, self._counts = context, (row_count, column_count)
        properties = find_node(table, "tblPr")
        items = () if properties is None else properties.items()
        self._options = {name for name, value in items if value in TRUE_VALUES}
        style = _find_style(index_children(properties), context)
        self._regions = index_children(style)
        self._cache: dict[object, CellStyle] = context.cache.setdefault((CellStyle, style), {})

    def get_cell_style(self, row: int, column: int) -> CellStyle:
        options, (row_count, column_count) = self._options, self._counts
        is_at_side = column == 0, row == 0, column == column_count - 1, row == row_count - 1
        names = ["wholeTbl"]
        for option, axis, index in (("Row", "H", row), ("Col", "V", column)):
            if f"band{option}" in options:
                names.append(f"band{(index - (f'first{option}' in options)) % 2 + 1}{axis}")
        for name, side in (("lastCol", 2), ("firstCol", 0), ("lastRow", 3), ("firstRow", 1)):
            if name in options and is_at_side[side]:
                names.append(name)
        if (key := (*names, is_at_side)) not in self._cache:
            self._cache[key] = self._merge_regions(names, is_at_side)
        return self._cache[key]

    def _merge_regions(self, names: list[str], is_at_side: tuple[bool, ...]) -> CellStyle:
        context, fill, borders = self._context, None, {}
        text: dict[str, Any] = {}
        for name in names:
            region = index_children(self._regions.get(name))
            cell = index_children(region.get("tcStyle"))
            if "fill" in cell:
                fill = parse_fill(find_fill_node([cell["fill"]]), context)
            elif "fillRef" in cell:
                fill = parse_fill_reference(cell["fillRef"], context)
            lines = index_children(cell.get("tcBdr"))
            for side, is_outer, axis in zip(SIDES, is_at_side, "VHVH", strict=True):
                is_row_edge = axis == "H" and name.endswith(("H", "Row"))
                is_column_edge = axis == "V" and name.endswith(("V", "Col"))
                key = side if is_outer or is_row_edge or is_column_edge else f"inside{axis}"
                if line := index_children(lines.get(key)):
                    borders[side] = parse_outline([line.get("ln")], line.get("lnRef"), context)
            if (font := region.get("tcTxStyle")) is not None:
                text |= {key: "1" for key in "bi" if font.get(key) == "on"}
                text |= {"fill": color} if (color := context.colors.resolve(font)) else {}
        return CellStyle(fill, borders, text)


def _find_style(properties: dict[str, Node], context: StyleContext) -> Node | None:
    if "tableStyleId" not in properties:
        return properties.get("tableStyle")
    package, style_id = context.package, properties["tableStyleId"].text
    if "tableStyles" not in context.cache:
        part = package.find_related_part(package.main_part, "tableStyles")
        styles = {_DEFAULT_STYLE_ID: parse_xml(_DEFAULT_STYLE.encode())}
        styles |= {node.get("styleId"): node for node in (package.load_part(part) if part else ())}
        context.cache["tableStyles"] = styles
    return context.cache["tableStyles"].get(style_id)
