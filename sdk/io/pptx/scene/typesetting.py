"""Placing the lines of a text body in its frame: spacing, columns, anchors and rotation."""

from collections.abc import Sequence
from typing import NamedTuple

from ..frames import Frame
from ..text_styles import BodyStyle, Spacing
from .lines import BrokenLine, LineBreaker
from .model import DrawnText, TextLine
from .paragraphs import Paragraph

LINE_HEIGHT = 1.2  # in em; PowerPoint uses it for every font
_BASELINE_FRACTION = 0.8  # of a line's height
ANCHOR_FRACTIONS = {"t": 0, "ctr": 0.5, "b": 1}


class _Row(NamedTuple):
    line: BrokenLine
    paragraph_index: int
    space_before: float
    height: float


def typeset_text(
    paragraphs: Sequence[Paragraph], body: BodyStyle, frame: Frame, width_bias: float
) -> DrawnText:
    """`frame` is the text rectangle of the shape, before insets."""
    area = _compute_text_area(frame, body)
    column_pitch = (area.width + body.column_gap) / body.column_count
    rows = _list_rows(paragraphs, body, column_pitch - body.column_gap, width_bias)
    placed, column, y, height = [], 0, 0.0, 0.0
    for row in rows:
        if y and column + 1 < body.column_count and y + row.space_before + row.height > area.height:
            column, y = column + 1, 0
        y += row.space_before if y else 0
        if row.line.spans and not (body.is_clipped and y and y + row.height > area.height + 1):
            placed.append((row, column * column_pitch, y + row.height * _BASELINE_FRACTION))
        y += row.height
        height = max(height, y)
    dx, dy = 0.0, (area.height - height) * ANCHOR_FRACTIONS[body.anchor]
    if body.is_centered and placed:
        edges = [x + edge for row, x, _ in placed for span in row.line.spans for edge in span]
        dx = (area.width - min(edges) - max(edges)) / 2
    lines = [_place_line(row, x + dx, baseline + dy) for row, x, baseline in placed]
    is_estimate = body.is_warped or body.direction.startswith("wordArt")
    is_estimate = is_estimate or any(paragraph.has_equation for paragraph in paragraphs)
    return DrawnText(area, lines, height, body, is_estimate)


def align_vertically(text: DrawnText, frame: Frame) -> DrawnText:
    """`text` in `frame`, which has the width that it was typeset for."""
    area = _compute_text_area(frame, text.body)
    dy = (area.height - text.frame.height) * ANCHOR_FRACTIONS[text.body.anchor]
    lines = (
        [line._replace(baseline=line.baseline + dy) for line in text.lines] if dy else text.lines
    )
    return text._replace(frame=area, lines=lines)


def _compute_text_area(frame: Frame, body: BodyStyle) -> Frame:
    """Text is never mirrored, so a vertical flip turns it upside down."""
    left, top, right, bottom = body.insets
    degrees = frame.degrees + 180 * frame.flip_y
    area = Frame(frame.center, frame.width - left - right, frame.height - top - bottom, degrees)
    center = area.center + complex(left - right, top - bottom) / 2 * area.rotor
    width, height = max(area.width, 0), max(area.height, 0)
    turn = {"horz": 0, "vert270": -90}.get(body.direction, 90)
    degrees = turn + (0 if body.is_upright else degrees + body.degrees)
    if Frame(0, 0, 0, degrees - area.degrees - body.degrees).has_swapped_axes:
        width, height = height, width
    return Frame(center, width, height, degrees % 360)


def _list_rows(
    paragraphs: Sequence[Paragraph], body: BodyStyle, width: float, width_bias: float
) -> list[_Row]:
    def resolve_spacing(spacing: Spacing, size: float) -> float:
        return spacing.points + spacing.lines * size * LINE_HEIGHT

    rows, space = [], 0.0
    for index, paragraph in enumerate(paragraphs):
        style = paragraph.style
        lines = list(LineBreaker(paragraph, width_bias).break_lines(width, body.is_wrapped))
        line_spacing = style.line_spacing
        if line_spacing.lines:
            line_spacing = Spacing(max(line_spacing.lines - body.spacing_reduction, 0))
        space += resolve_spacing(style.space_before, lines[0].size)
        for line in lines:
            rows.append(_Row(line, index, space, resolve_spacing(line_spacing, line.size)))
            space = 0
        space = resolve_spacing(style.space_after, lines[-1].size)
    return rows


def _place_line(row: _Row, dx: float, baseline: float) -> TextLine:
    runs, spans, size, has_broken_word = row.line
    if dx:
        runs = [run._replace(x=run.x + dx) for run in runs]
        spans = [(left + dx, right + dx) for left, right in spans]
    return TextLine(runs, spans, baseline, size, row.paragraph_index, has_broken_word)
