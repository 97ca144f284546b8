"""A sketch of a chart from its cached values: bars, lines or sectors, without labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....domain.geometry import Array
from ....rendering.markup import format_tag
from ....rendering.palette import WHITE, mix_colors
from ..colors import Color
from ..nodes import Node, find_node, find_nodes, get_attribute, get_tag
from ..paints import find_fill_node, get_mean_color, parse_fill
from ..styles import StyleContext
from .paths import format_polylines

_MAX_SERIES, _MAX_POINTS = 12, 200
_MARGIN, _GRID_LINE_COUNT, _BAR_GROUP_WIDTH = 0.08, 4, 0.7
_GRAY = Color(0.5, 0.5, 0.5)


class _Plot(NamedTuple):
    kind: str  # a tag such as "barChart"
    values: Array  # [series, category], cumulative if stacked
    colors: Sequence[str]  # by series, or by category for a pie
    is_stacked: bool
    is_horizontal: bool

    @property
    def is_pie(self) -> bool:
        return self.kind.startswith(("pie", "doughnut", "ofPie"))


def render_chart(root: Node, size: complex, context: StyleContext) -> str:
    """It covers (0, 0) to `size`. The result is empty if the chart has no values."""
    plots = [*_read_plots(root, context)]
    if not plots:
        return ""
    if plots[0].is_pie:
        return _render_pie(plots[0], size)
    low = min(0, *(plot.values.min() for plot in plots))
    span = max(0, *(plot.values.max() for plot in plots)) - low or 1

    def format_path(xs: Sequence[float] | Array, values: Sequence[float] | Array) -> str:
        """`xs` are fractions of the category axis."""
        x, y = np.asarray(xs), (np.asarray(values) - low) / span
        x, y = _MARGIN + (1 - 2 * _MARGIN) * np.array((y, x) if plots[0].is_horizontal else (x, y))
        return format_polylines([list(x * size.real + 1j * (1 - y) * size.imag)])

    levels = np.linspace(low, low + span, _GRID_LINE_COUNT + 1)
    grid = "".join(format_path((0, 1), (level, level)) for level in levels)
    parts = [format_tag("path", d=grid, stroke=_GRAY.hex, stroke_opacity=0.35)]
    for plot in plots:
        series_count, count = plot.values.shape
        centers = (np.arange(count) + 0.5) / count
        for index in reversed(range(series_count)):  # a stack is painted from its top
            values, color = plot.values[index], plot.colors[index]
            if plot.kind.startswith("bar"):
                width = _BAR_GROUP_WIDTH / count / (1 if plot.is_stacked else series_count)
                offset = 0 if plot.is_stacked else width * index
                lefts = centers - _BAR_GROUP_WIDTH / count / 2 + offset
                bars = (
                    format_path((x, x, x + width, x + width), (0, value, value, 0))
                    for x, value in zip(lefts, values, strict=True)
                )
                parts.append(format_tag("path", d="".join(bars), fill=color))
            elif plot.kind.startswith("area"):
                area = format_path((0, *np.linspace(0, 1, count), 1), (0, *values, 0))
                parts.append(format_tag("path", d=area, fill=color))
            else:
                line = format_path(centers, values)
                parts.append(format_tag("path", d=line, fill="none", stroke=color, stroke_width=2))
    return "".join(parts)


def _read_plots(root: Node, context: StyleContext) -> Iterator[_Plot]:
    # Of the eight columns of chart styles, 3 to 8 have the shades of one accent color.
    style = (int(next((node.get("val") for node in root.iter("{*}style")), 2)) % 100 - 1) % 8 + 1

    def get_color(node: Node | None, index: int) -> str:
        paths = () if node is None else ("spPr", "spPr/ln")
        fill = parse_fill(find_fill_node(find_node(node, path) for path in paths), context)
        if color := get_mean_color(fill):
            return color.hex
        accent = context.colors.get_color(f"accent{index % 6 + 1 if style == 2 else style - 2}")
        return mix_colors((accent or _GRAY).hex, WHITE, 0 if style == 2 else index % 5 * 0.18)

    for node in find_nodes(root, "chart/plotArea/*"):
        series = find_nodes(node, "ser")[:_MAX_SERIES]
        rows = [_read_values(item) for item in series]
        if not (count := max(map(len, rows), default=0)):
            continue
        values = np.array([row + [0] * (count - len(row)) for row in rows])
        grouping = get_attribute(node, "grouping", "val")
        if is_stacked := grouping in ("stacked", "percentStacked"):
            values = values.cumsum(0)
        if grouping == "percentStacked":
            values = values / np.where(values[-1], values[-1], 1)
        indexes = (int(get_attribute(item, "idx", "val", "0")) for item in series)
        colors = list(map(get_color, series, indexes))
        is_horizontal = get_attribute(node, "barDir", "val") == "bar"
        plot = _Plot(get_tag(node), values, colors, is_stacked, is_horizontal)
        if plot.is_pie:
            points = {get_attribute(p, "idx", "val"): p for p in find_nodes(series[0], "dPt")}
            plot = plot._replace(colors=[get_color(points.get(str(k)), k) for k in range(count)])
        yield plot


def _read_values(series: Node) -> list[float]:
    """A missing point, or an error such as "#N/A", is 0."""
    container, values = find_node(series, "val", "yVal"), {}
    for point in () if container is None else container.iter("{*}pt"):
        if (index := int(point.get("idx", 0))) < _MAX_POINTS:
            try:
                values[index] = float(point.findtext("{*}v", ""))
            except ValueError:
                values[index] = 0
    row = np.array([values.get(index, 0) for index in range(max(values, default=-1) + 1)], float)
    return list(np.where(np.abs(row) < 1e100, row, 0))


def _render_pie(plot: _Plot, size: complex) -> str:
    radius = (0.5 - _MARGIN) * min(size.real, size.imag)
    hole = 0.55 if plot.kind == "doughnutChart" else 0
    turns = np.abs([0, *plot.values[0]]).cumsum()
    turns = turns / (turns[-1] or 1)
    parts = []
    for start, end, color in zip(turns, turns[1:], plot.colors, strict=False):
        arc_turns = np.linspace(start, end, 2 + int(60 * (end - start)))
        arc = -1j * radius * np.exp(2j * np.pi * arc_turns)
        sector = format_polylines([[*(size / 2 + arc), *(size / 2 + hole * arc[::-1])]])
        parts.append(format_tag("path", d=sector, fill=color, stroke="#fff", stroke_opacity=0.6))
    return "".join(parts)
