"""Rearranging plain boxes for a canvas of a very different shape, as a responsive page does.

Rows wrap, lists become grids, long columns split, and paragraphs keep their area. Lengths are in
the units of the source layout, and the result is scaled to the new canvas.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, groupby, pairwise

from ...domain.geometry import BoxLike, Canvas
from ...domain.roles import PROSE_ROLES
from .flow_blocks import Block, Cell, Line, Spring, Stack, fit_interval
from .structure import Node, compute_tolerance, enclose_nodes

_MAX_GAP = 0.045  # of the geometric mean of the canvas's sides; the excess of a gap is elastic
_MIN_SPANNING_WIDTH = 0.45  # of its frame, for a graphic that grows with the frame
_MIN_LARGE_CELL_WIDTH = 0.3  # of its row
_MAX_GRAPHIC_HEIGHT = 0.6  # of the canvas, for a graphic that has grown
_MAX_BAR_HEIGHT = 0.15  # of the canvas
_MAX_TEXT_GROWTH = 3  # of the height of a paragraph
_MIN_COMPRESSION, _MIN_LABEL_COMPRESSION = 0.62, 0.3  # of the cells of a row, before it wraps
_MIN_SPLIT_RATIO = 1.6  # of the widths of a column
_MIN_MAIN_WIDTH = 0.5  # of the canvas, for a column that may be split
_MIN_STRIP_ASPECT = 2.5
_REPEAT_TOLERANCE = 0.1


class Reflow:
    """Lays out nodes for a page of `page` size. `splits_columns` also splits what is no list."""

    def __init__(self, root: Node, source: Canvas, page: BoxLike, splits_columns: bool) -> None:
        self.source, self.page, self.splits_columns = source, page, splits_columns
        self.tolerance = compute_tolerance(source)
        self.max_gap = _MAX_GAP * min(math.sqrt(source.width * source.height), 1.5 * page.width)
        heights = [e.height for e in root.iter_elements() if e.get_role() in PROSE_ROLES]
        self.line_height = min(filter(None, heights), default=0)

    def flow_frame(self, content: Node, frame: BoxLike, width: float, node: Node | None) -> Block:
        """`content` within the margins that it has in `frame`. `node` is the frame's own."""
        items = content.children if content.kind == "column" else [content]
        cells, gaps = self._flow_items(items, frame, width)
        top, bottom = content.top - frame.top, frame.bottom - content.bottom
        springs = [Spring.from_gap(gap, self.max_gap) for gap in (top, *gaps, bottom)]
        if len(cells) > 1 and self._is_bar(items[-1]):  # spare height goes above a docked bar
            springs[-2] = springs[-2]._replace(weight=springs[-2].weight + self.tolerance)
        elif frame.height == self.source.height and bottom > self.tolerance:
            springs[-1] = springs[-1]._replace(weight=max(springs[-1].weight, springs[0].weight))
        return Stack(node, width, cells, springs, self.max_gap)

    def _flow_node(self, node: Node, width: float) -> Block:
        if node.kind == "row":
            return self._flow_row(node.children, width)
        if node.kind == "column":
            return self.flow_frame(node, node, width, None)
        if node.is_rigid:
            return Block(node, width, node.height * width / (node.width or 1))
        has_content = node.kind == "element" and node.children
        if has_content and node.contains(node.children[0], self.tolerance):
            return self.flow_frame(node.children[0], node, width, node)
        height, ratio = node.height, node.width / width if width else 1
        if node.role in PROSE_ROLES:
            min_height = height if height < 2 * self.line_height else self.line_height
            height = max(min_height, height * min(ratio, _MAX_TEXT_GROWTH))
        elif node.children:  # an overlay is scaled, so a narrower one is also shorter
            height /= max(ratio, 1)
        elif height > _MAX_BAR_HEIGHT * self.source.height:
            height *= math.sqrt(min(ratio, 1))
        is_elastic = node.role not in PROSE_ROLES and height > _MAX_BAR_HEIGHT * self.source.height
        return Block(node, width, height, is_elastic)

    def _is_bar(self, node: Node) -> bool:
        """Whether it is docked to the top or the bottom of the canvas, and spans it."""
        is_at_edge = min(node.top, self.source.height - node.bottom) <= 2 * self.max_gap
        is_thin = node.height <= _MAX_BAR_HEIGHT * self.source.height
        return is_at_edge and is_thin and node.width >= self.source.width - 2 * self.tolerance

    def _flow_items(
        self, items: Sequence[Node], frame: BoxLike, width: float
    ) -> tuple[list[Cell], list[float]]:
        """The cells of a column, and the gaps between them."""
        inset = [item for item in items if item.width < frame.width - self.tolerance]
        body = enclose_nodes("column", inset or items)
        body_x, body_width = fit_interval(body, frame, width, self.max_gap)
        cells, runs = [], list(self._iter_runs(items, width / (frame.width or 1)))
        for run, column_count in runs:
            extent = enclose_nodes("column", run)
            is_inset = extent.width < frame.width - self.tolerance
            outer, x, available = (body, body_x, body_width) if is_inset else (frame, 0, width)
            if column_count > 1:
                # Beside an item that bleeds, the others keep a margin.
                margins = run[0].left - extent.left, extent.right - run[-1].right
                left, right = (0 if is_inset else min(m, self.max_gap) for m in margins)
                block = self._split_column(run, available - left - right, column_count)
                cells.append(Cell(block, x + left))
                continue
            offset, own_width = fit_interval(
                extent, outer, available, 0, self._get_max_width(extent, frame)
            )
            block = (
                self._flow_grid(run, own_width) if run[1:] else self._flow_node(extent, own_width)
            )
            cells.append(Cell(block, x + offset))
        return cells, [b[0].top - a[-1].bottom for (a, _), (b, _) in pairwise(runs)]

    def _get_max_width(self, node: Node, frame: BoxLike) -> float:
        is_small = node.width < _MIN_SPANNING_WIDTH * frame.width
        if is_small and (node.is_rigid or node.role == "button"):
            return node.width
        if node.is_rigid and node.height:
            return node.width * max(1, _MAX_GRAPHIC_HEIGHT * self.page.height / node.height)
        return math.inf

    def _iter_runs(self, items: Sequence[Node], ratio: float) -> Iterator[tuple[list[Node], int]]:
        """Single items, lists of repeats, and the items to split into several columns."""
        for is_bar, group in groupby(items, self._is_bar):
            nodes = list(group)
            is_main = max(node.width for node in nodes) >= _MIN_MAIN_WIDTH * self.source.width
            may_split = self.splits_columns and ratio >= _MIN_SPLIT_RATIO and is_main and not is_bar
            if may_split and len(nodes) > 1 and not self._is_list(nodes):
                yield nodes, min(round(ratio), len(nodes))
                continue
            runs = [[nodes[0]]]
            for node in nodes[1:]:
                if self._is_list([runs[-1][-1], node], min_count=2):
                    runs[-1].append(node)
                else:
                    runs.append([node])
            for run in runs:
                yield from [(run, 1)] if self._is_list(run) else (([node], 1) for node in run)

    def _is_list(self, nodes: Sequence[Node], min_count: int = 3) -> bool:
        first, *others = cells = _list_cells(nodes)
        is_control = not (first.children or first.is_rigid or first.role in ("card", "group", None))
        if is_control or len(cells) < min_count:
            return False
        return all(_are_repeats(first, cell) for cell in others)

    def _flow_grid(self, rows: Sequence[Node], width: float) -> Block:
        """Repeats, with as many in each row as keeps their width."""
        cells, first_row = _list_cells(rows), _list_cells(rows[:1])
        row_gap = max(rows[1].top - rows[0].bottom, 0)
        gap = max(first_row[1].left - first_row[0].right, 0) if first_row[1:] else row_gap
        gap, row_gap = min(gap, self.max_gap), min(row_gap, self.max_gap)
        count = int((width + gap) / (cells[0].width + gap or 1) + 0.4)
        return self._build_grid(cells, width, min(max(count, 1), len(cells)), gap, row_gap)

    def _build_grid(
        self, cells: Sequence[Node], width: float, count: int, gap: float, row_gap: float
    ) -> Block:
        gap = min(gap, width / count / 2)
        pitch = (width + gap) / count
        lines = [
            Line(
                width, [Cell(self._flow_node(c, pitch - gap), i * pitch) for i, c in enumerate(row)]
            )
            for row in batched(cells, count)
        ]
        return self._stack_lines(lines, width, row_gap)

    def _stack_lines(self, lines: Sequence[Block], width: float, gap: float) -> Block:
        springs = [Spring(0, 0), *[Spring(gap, 0)] * (len(lines) - 1), Spring(0, 0)]
        return Stack(None, width, [Cell(line, 0) for line in lines], springs, self.max_gap)

    def _split_column(self, items: Sequence[Node], width: float, count: int) -> Block:
        """Consecutive items side by side, in `count` columns of similar height."""
        gaps = [b.top - a.bottom for a, b in pairwise(items)]
        offsets, cuts = list(accumulate(item.height for item in items)), [0]
        for remaining in range(count - 1, 0, -1):
            start = offsets[cuts[-1] - 1] if cuts[-1] else 0
            ideal = start + (offsets[-1] - start) / (remaining + 1)
            costs = {  # a wide gap is a natural break
                cut: abs(offsets[cut - 1] - ideal) - 3 * min(gaps[cut - 1], 2 * self.max_gap)
                for cut in range(cuts[-1] + 1, len(items) - remaining + 1)
            }
            cuts.append(min(costs, key=costs.__getitem__))
        columns = [enclose_nodes("column", items[a:b]) for a, b in pairwise([*cuts, len(items)])]
        is_strip = self.page.width > _MIN_STRIP_ASPECT * self.page.height
        return self._build_line(columns, [self.max_gap] * (count - 1), width, 0.5 * is_strip)

    def _flow_row(self, nodes: Sequence[Node], width: float) -> Block:
        gaps = [max(b.left - a.right, 0) for a, b in pairwise(nodes)]
        tight_gaps = [min(gap, self.max_gap) for gap in gaps]
        fixed = self._list_fixed_widths(nodes)
        flexible = [node.width for node, own in zip(nodes, fixed, strict=True) if own is None]
        free_width = width - sum(tight_gaps) - sum(filter(None, fixed))
        is_label = len(flexible) == 1 and not any(node.children for node in nodes)
        if free_width >= (_MIN_LABEL_COMPRESSION if is_label else _MIN_COMPRESSION) * sum(flexible):
            return self._build_line(nodes, gaps, width, None)
        if not flexible and sum(node.width for node in nodes) <= width:
            return self._build_line(nodes, gaps, width, None)
        gap = min(max(tight_gaps), width / 10)
        if all(_are_repeats(nodes[0], node) for node in nodes):
            max_count = max(1, int((width + gap) / (0.8 * nodes[0].width + gap or 1)))
            count = math.ceil(len(nodes) / math.ceil(len(nodes) / max_count))
            return self._build_grid(nodes, width, count, gap, gap)
        lines, used = [[nodes[0]]], nodes[0].width
        for node in nodes[1:]:
            if (used := used + gap + node.width) > width:
                lines.append([])
                used = node.width
            lines[-1].append(node)
        blocks = [self._build_wrapped_line(line, width, gap) for line in lines]
        return self._stack_lines(blocks, width, gap)

    def _build_wrapped_line(self, nodes: Sequence[Node], width: float, gap: float) -> Block:
        natural_width = sum(node.width for node in nodes) + gap * (len(nodes) - 1)
        if natural_width < _MIN_SPANNING_WIDTH * width:
            width = natural_width
        if len(nodes) == 1:
            return self._flow_node(nodes[0], width)
        return self._build_line(nodes, [gap] * (len(nodes) - 1), width, None)

    def _list_fixed_widths(self, nodes: Sequence[Node]) -> list[float | None]:
        """None for a cell that grows and shrinks with its row."""
        limit = _MIN_LARGE_CELL_WIDTH * max(nodes[-1].right - nodes[0].left, self.source.width / 2)
        return [
            node.width
            if node.is_rigid and (node.width < limit or node.role in ("icon", "logo"))
            else None
            for node in nodes
        ]

    def _build_line(
        self, nodes: Sequence[Node], gaps: Sequence[float], width: float, align: float | None
    ) -> Block:
        """Without `align`, each cell keeps its vertical alignment."""
        row, fixed = enclose_nodes("row", nodes), self._list_fixed_widths(nodes)
        tight_gaps = [min(gap, self.max_gap) for gap in gaps]
        weights = [node.width * (own is None) for node, own in zip(nodes, fixed, strict=True)]
        free_width = width - sum(tight_gaps) - sum(filter(None, fixed))
        scale = free_width / sum(weights) if sum(weights) else 1
        scale = min(scale, max(1, free_width / (sum(weights) + sum(gaps) - sum(tight_gaps) or 1)))
        widths = [
            own or min(scale * node.width, self._get_max_width(node, node))
            for node, own in zip(nodes, fixed, strict=True)
        ]
        if scale <= 0 or sum(widths) > width:  # the fixed cells alone do not fit
            total = sum(node.width for node in nodes) or 1
            widths = [0.9 * width * node.width / total for node in nodes]
        # The remaining width goes to the gaps that were wide, or else to all of them.
        slack = width - sum(widths) - sum(tight_gaps)
        shares = [gap - tight for gap, tight in zip(gaps, tight_gaps, strict=True)]
        shares = shares if slack > 0 < sum(shares) else [gap + 1e-9 for gap in tight_gaps]
        cells, x = [], 0.0
        for node, own_width, gap, share in zip(
            nodes, widths, [*tight_gaps, 0], [*shares, 0], strict=True
        ):
            spare = row.height - node.height
            fills_row = align is None and spare <= self.tolerance and not node.is_rigid
            own_align = (node.top - row.top) / spare if spare > self.tolerance else 0
            block = self._flow_node(node, own_width)
            cells.append(Cell(block, x, own_align if align is None else align, fills_row))
            x += own_width + gap + slack * share / sum(shares)
        return Line(width, cells)


def _are_repeats(a: Node, b: Node) -> bool:
    """Elements count by their labels alone, because the items of a real list differ inside."""
    keys = [node.element.label if node.element else node.signature for node in (a, b)]
    return keys[0] == keys[1] and math.isclose(a.width, b.width, rel_tol=_REPEAT_TOLERANCE)


def _list_cells(rows: Sequence[Node]) -> list[Node]:
    """A row of repeats stands for its cells."""
    cells: list[Node] = []
    for row in rows:
        is_split = row.kind == "row" and all(_are_repeats(row.children[0], c) for c in row.children)
        cells += row.children if is_split else [row]
    return cells
