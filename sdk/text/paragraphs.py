"""A block of paragraphs or bullet items."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .blocks import ALIGNMENT_FRACTIONS, Extent, PositionedLine, TextBlock
from .line_breaking import Line, Paragraph
from .segmentation import BREAKING_SPACES, is_right_to_left, split_visible_lines
from .shaping import Shaper
from .spans import TextParagraph, TextRun
from .styled_text import RunShapers, StyledText
from .styles import (
    CHECKBOX_INDENT,
    HEADING_ROLES,
    Alignment,
    TextStyle,
    get_default_alignment,
    get_role_style,
)

_BULLET_OFFSET = 0.8  # from the center of a bullet to its text


class _Item(NamedTuple):
    paragraph: Paragraph
    indent: float  # on the side where lines start
    space_before: float
    marker: str | None
    marker_offset: float  # from the center of the marker to the text
    is_rtl: bool


def _split_lines(
    runs: Sequence[TextRun], run_shapers: RunShapers
) -> list[tuple[str, StyledText | None]]:
    """The printable text of each mandatory line of a paragraph, and its runs if they are needed."""
    if len(runs) == 1 and not any(runs[0][1:]):
        return [(text, None) for text in split_visible_lines(runs[0].text)]
    lines: list[list[TextRun]] = [[]]
    for run in runs:
        for index, text in enumerate(split_visible_lines(run.text)):
            if index:
                lines.append([])
            lines[-1].append(TextRun(text, *run[1:]))
    return [("".join(run.text for run in line), StyledText(line, run_shapers)) for line in lines]


def _create_items(
    paragraphs: Sequence[TextParagraph], style: TextStyle, shaper: Shaper, run_shapers: RunShapers
) -> Iterator[_Item]:
    space_before = 0.0
    for runs, _, number, marker, indent, marker_width in paragraphs:
        indent = CHECKBOX_INDENT if style.role == "checkbox" else indent
        offset = _BULLET_OFFSET
        if marker and number is not None:
            offset = marker_width - shaper.measure_width(marker) / 2
        lines = _split_lines(runs, run_shapers)
        is_rtl = style.role != "code" and is_right_to_left(" ".join([text for text, _ in lines]))
        for text, styled in lines:
            paragraph = Paragraph(text.rstrip(BREAKING_SPACES), shaper, styled)
            yield _Item(paragraph, indent, space_before, marker, offset, is_rtl)
            space_before, marker = 0, None
        space_before = get_role_style(style.role).paragraph_spacing


class ParagraphBlock(TextBlock):
    """The text of an element or of a table cell. `shaper` is that of text without a format."""

    def __init__(
        self,
        paragraphs: Sequence[TextParagraph],
        style: TextStyle,
        shaper: Shaper,
        run_shapers: RunShapers,
    ) -> None:
        super().__init__()
        self._style, self._shaper, self._run_shapers = style, shaper, run_shapers
        self._role_style = get_role_style(style.role)
        self._is_balanced = style.role in HEADING_ROLES
        self._items = items = list(_create_items(paragraphs, style, shaper, run_shapers))
        insets = 2 * self._role_style.inset_x
        self.min_width = max(item.paragraph.min_width + item.indent for item in items) + insets
        self.max_width = max(item.paragraph.max_width + item.indent for item in items) + insets
        self.paragraph_count = len(items)
        self.is_rtl = next((item.is_rtl for item in items if item.paragraph.max_width), False)
        self._fixed_height = 2 * self._role_style.inset_y + sum(i.space_before for i in items)

    def _break_lines(self, paragraph: Paragraph, width: float) -> list[Line]:
        if self._style.role == "code":
            return paragraph.fill_lines(width)
        return paragraph.break_lines(width, self._is_balanced)

    def compute_extent(self, width: float) -> Extent:
        insets = 2 * self._role_style.inset_x
        used_width, line_count, has_orphan = 0.0, 0, False
        for paragraph, indent, _, _, _, _ in self._items:
            lines = self._break_lines(paragraph, width - insets - indent)
            used_width = max(used_width, indent + max([line.width for line in lines]))
            line_count += len(lines)
            has_orphan = has_orphan or paragraph.has_orphan(lines)
        # Glyphs need one em, even if the lines are set closer.
        height = line_count * max(1, self._style.line_height) + self._fixed_height
        return Extent(used_width + insets, height, line_count, has_orphan)

    def position_lines(
        self, width: float, height: float, align: Alignment | None
    ) -> Iterator[PositionedLine]:
        style, inset_x = self._style, self._role_style.inset_x
        extent = self.wrap(width)
        top = self._role_style.inset_y + extent.line_count * max(0, 1 - style.line_height) / 2
        if self._role_style.is_centered_vertically:
            top += max(0, height - extent.height) / 2
        align = align or get_default_alignment(style.role, self.is_rtl)
        for paragraph, indent, space_before, marker, offset, is_rtl in self._items:
            top += space_before
            available_width = width - 2 * inset_x - indent
            left = inset_x if self.is_rtl else inset_x + indent
            for line in self._break_lines(paragraph, available_width):
                text, runs = paragraph.get_line_text(line), paragraph.list_line_runs(line)
                if runs:
                    line_width = sum(self._run_shapers(r).measure_width(r.text) for r in runs)
                else:
                    line_width = self._shaper.measure_width(text)
                x = left + (available_width - line_width) * ALIGNMENT_FRACTIONS[align]
                baseline = top + style.line_height / 2 + self._shaper.baseline_offset
                marker_x = x + line_width + offset if self.is_rtl else x - offset
                yield PositionedLine(
                    text, x, baseline, line_width, align, is_rtl, style.weight, marker, marker_x,
                    runs=runs,
                )  # fmt: skip
                top, marker = top + style.line_height, None
