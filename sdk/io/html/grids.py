"""Children as a CSS grid: equal cells, or any other arrangement on the lines of their edges."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...domain.geometry import X_AXIS, Y_AXIS, get_interval
from ...domain.partition import split_at_gaps
from .breakpoints import TOLERANCE, Item
from .flow import Child, Container, Sizing, compute_row_width
from .viewport import format_number, format_percentage

_MAX_CELL_ERROR = 1  # in pixels, for cells whose edges were rounded


class Lattice(NamedTuple):
    column_count: int
    column_gap: float
    row_gap: float
    rows: Sequence[Sequence[Item]]


def find_lattice(items: Sequence[Item]) -> Lattice | None:
    """Two or more columns of one width, which `items` fill in order, row by row."""
    rows = [sorted(row, key=lambda item: item.x) for row in split_at_gaps(items, Y_AXIS, TOLERANCE)]
    first, count = rows[0], len(rows[0])
    if count < 2 or any(len(row) != count for row in rows[:-1]) or len(rows[-1]) > count:
        return None
    width = sum(item.width for item in first) / count
    pitch = (first[-1].right - width - first[0].x) / (count - 1)
    errors = (
        (item.x - first[0].x - index * pitch, item.width - width, item.y - row[0].y)
        for row in rows
        for index, item in enumerate(row)
    )
    gaps = [b[0].y - max(item.bottom for item in a) for a, b in pairwise(rows)] or [pitch - width]
    if (
        any(abs(error) > _MAX_CELL_ERROR for triple in errors for error in triple)
        or (max(gaps) - min(gaps)) * len(gaps) > _MAX_CELL_ERROR
        or min(pitch - width, *gaps) < 0
        or width <= pitch - width
    ):
        return None
    return Lattice(count, pitch - width, gaps[0], rows)


def arrange_lattice(container: Container, lattice: Lattice) -> Sizing:
    """Columns are dropped when the cells would become too narrow."""
    count, gap, row_gap, rows = lattice
    box, viewport = container.item, container.breakpoint.viewport
    children = {child.item: child for child in container.children}
    container.set_order([children[item] for row in rows for item in row])
    min_width = int(max(child.sizing.min_width for child in container.children))
    min_width = min(min_width, int(min(item.width for item in children)) - 1)
    column_gap, columns = viewport.format_inset(gap), f"repeat({count}, 1fr)"
    if rows[0][0].width - viewport.max_width_loss / count < min_width - 1:
        # No more than `count` tracks of this size fit.
        share = f"{format_percentage(1 / count)} - {column_gap if gap >= 1 else '1px'}"
        columns = f"repeat(auto-fill, minmax(clamp({share}, {min_width}px, 100%), 1fr))"
    if len(rows) == 1:
        row_gap = min(gap, 1.5 * container.breakpoint.em)
    gaps = dict.fromkeys([viewport.format_spacing(row_gap), column_gap])
    container.box.update(
        {"display": "grid", "grid-template-columns": columns, "gap": " ".join(gaps)}
    )
    insets = max(rows[0][0].x - box.x, 0), max(box.right - rows[0][-1].right, 0)
    has_slack = container.set_padding(list(children), *insets)
    if has_slack:
        container.box["align-content"] = "start"
    for row in rows:
        _fill_row(container, [children[item] for item in row])
    spaces = [*[gap] * (count - 1), *insets]
    row_width = compute_row_width([min_width] * count, spaces, container.breakpoint.em)
    return Sizing(row_width, has_slack=has_slack)


def _fill_row(container: Container, children: Sequence[Child]) -> None:
    height = max(child.item.height for child in children) - TOLERANCE
    is_supported = any(c.item.height >= height and not c.sizing.has_slack for c in children)
    for child in children:
        if child.sizing.is_graphic:
            child.box["width"] = "100%"
        if child.item.height < height:
            child.box["align-self"] = "start"
        if child.item.height < height or not is_supported:
            container.set_min_height(child)


def arrange_on_lines(container: Container, is_overlapping: bool) -> Sizing:
    """Tracks grow with their content, so that children that are apart stay apart."""
    box, children, breakpoint_ = container.item, container.children, container.breakpoint
    items, viewport = [child.item for child in children], breakpoint_.viewport
    insets = container.compute_insets(items)
    container.set_padding(items, *insets, may_have_slack=False)
    xs = _list_lines(items, X_AXIS, box.x + insets[0], box.right - insets[1])
    ys = _list_lines(items, Y_AXIS)
    widths = [after - before for before, after in pairwise(xs)]
    min_widths = [0.0] * len(widths)
    for child in children:
        row, column = _find_tracks(child.item, Y_AXIS, ys), _find_tracks(child.item, X_AXIS, xs)
        lines = row.start, column.start, row.stop, column.stop
        child.box["grid-area"] = " / ".join(str(line + 1) for line in lines)
        if child.sizing.is_graphic:
            child.box |= {"width": "100%", "align-self": "start"}
        if is_overlapping and (element := child.item.node.element):
            child.box["z-index"] = str(breakpoint_.draw_indices.get(element.id, 0))
        fraction = child.sizing.min_width / max(child.item.width, TOLERANCE)
        for index in column if viewport.is_fluid else ():
            min_widths[index] = max(min_widths[index], fraction * widths[index])
    spare_width = sum(widths) - sum(min_widths)
    minimums = [viewport.format_length(int(minimum)) for minimum in min_widths]
    if is_overlapping and spare_width < viewport.max_width_loss:  # they cannot be stacked
        shares = (format_percentage(minimum / (sum(min_widths) or 1)) for minimum in min_widths)
        pairs = zip(minimums, shares, strict=True)
        minimums = [
            length if length == "0" else f"min({length}, {share})" for length, share in pairs
        ]
    columns = (
        f"minmax({minimum}, {format_number(width)}fr)"
        for minimum, width in zip(minimums, widths, strict=True)
    )
    heights = (viewport.format_length(after - before) for before, after in pairwise(ys))
    container.box["display"], container.box["grid-template-columns"] = "grid", " ".join(columns)
    container.box["grid-template-rows"] = " ".join(f"minmax({h}, auto)" for h in heights)
    if is_overlapping:
        container.box["isolation"] = "isolate"
    elif spare_width < viewport.max_width_loss:
        _stack_below(container, min(round(viewport.width - spare_width), int(viewport.width) - 1))
    return Sizing(max(sum(min_widths), *(child.sizing.min_width for child in children)))


def _stack_below(container: Container, width: float) -> None:
    styles, gap = container.breakpoint.styles, round(container.breakpoint.em)
    column = {"display": "flex", "flex-direction": "column", "gap": f"{gap}px"}
    styles[container.item.node].rules["&", width] |= column
    for child in container.children:
        if child.sizing.is_rigid:
            length = container.breakpoint.viewport.format_length(child.item.width)
            styles[child.item.node].rules["&", width]["width"] = length


def _list_lines(items: Sequence[Item], axis: int, *limits: float) -> list[float]:
    lines: list[float] = []
    for edge in sorted([*limits, *(edge for item in items for edge in get_interval(item, axis))]):
        if not lines or edge - lines[-1] > TOLERANCE:
            lines.append(edge)
    return lines if len(lines) > 1 else [lines[0], lines[0] + TOLERANCE]


def _find_tracks(item: Item, axis: int, lines: Sequence[float]) -> range:
    """At least one track, also for an item without extent."""
    start, stop = (bisect_right(lines, edge) - 1 for edge in get_interval(item, axis))
    start = min(start, len(lines) - 2)
    return range(start, max(stop, start + 1))
