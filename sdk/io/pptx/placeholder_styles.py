"""The text style that a slide inherits from a placeholder of its slide layout, in points."""

import re
from functools import cached_property

from ...domain.content import Font
from ...domain.geometry import Box
from ...text.styles import BOLD_WEIGHT, REGULAR_WEIGHT, Alignment
from .nodes import find_node, find_nodes, get_attribute
from .paints import read_fill, read_outline
from .shapes import Shape
from .slide_layouts import SlideLayout
from .slide_size import clamp_font_size
from .text_styles import ParagraphStyle, TextStyles

SINGLE_LINE_HEIGHT = 1.2  # in em, at a line spacing of 100%
MIN_BOLD_WEIGHT = 600
ALIGNMENT_CODES: dict[Alignment, str] = {"left": "l", "center": "ctr", "right": "r"}
HEAVY_FAMILY = re.compile(r"(bold|black|heavy|demi)$", re.IGNORECASE)
_ALIGNMENTS = {code: alignment for alignment, code in ALIGNMENT_CODES.items()}
_CAPITALS_WIDTH_SCALE = 1.35  # a little more than the mean for prose
_MIN_FONT_SIZE = 6  # a smaller one is no design for text
_MEAN_GLYPH_WIDTH = 0.5  # in em


class PlaceholderStyle:
    def __init__(self, shape: Shape, layout: SlideLayout) -> None:
        self.shape, self.layout = shape, layout
        self._source = layout.get_style_source(shape)
        self._styles = TextStyles(self._source, layout.context)
        self._levels: dict[int, ParagraphStyle] = {}
        self.body = self._styles.body
        self.frame = layout.get_box(shape)

    def get_level(self, level: int = 0) -> ParagraphStyle:
        if level not in self._levels:
            style = self._styles.get_paragraph_style(level)
            prompts = find_nodes(self._source.node, "txBody/p")
            if not self.layout.has_text_styles and level < len(prompts):
                style = self._styles.get_paragraph_style(level, find_node(prompts[level], "pPr"))
                run = find_node(prompts[level], "r/rPr", "endParaRPr")
                style = style._replace(run=self._styles.get_run_style(level, run))
            self._levels[level] = style
        return self._levels[level]

    @cached_property
    def text_area(self) -> Box:
        (left, top, right, bottom), frame = self.body.insets, self.frame
        width, height = frame.width - left - right, frame.height - top - bottom
        return Box(frame.x + left, frame.y + top, max(width, 1), max(height, 1))

    @cached_property
    def is_painted(self) -> bool:
        context = self.layout.context
        return bool(read_fill(self.shape, context) or read_outline(self.shape, context))

    @cached_property
    def has_inheritable_frame(self) -> bool:
        is_own = self.shape in self.layout.tree.shapes
        return is_own and self.layout.has_text_styles and not self.shape.frame.degrees % 360

    @cached_property
    def font(self) -> Font:
        style = self.get_level()
        run, spacing = style.run, style.line_spacing
        size = clamp_font_size(max(run.size, _MIN_FONT_SIZE))
        # A family such as "Segoe UI Semibold" is as wide as a bold weight.
        weight = MIN_BOLD_WEIGHT if HEAVY_FAMILY.search(run.family) else REGULAR_WEIGHT
        line_height = spacing.lines * SINGLE_LINE_HEIGHT + spacing.points / size
        return Font(
            family=run.family or None,
            size=size,
            weight=BOLD_WEIGHT if run.is_bold else weight,
            line_height=round(min(max(line_height, 1), 2), 4),
            align=_ALIGNMENTS.get(style.alignment, "left"),
        )

    @cached_property
    def spacing_width_scale(self) -> float:
        """The factor by which letter spacing widens text."""
        run = self.get_level().run
        return 1 + max(run.letter_spacing, 0) / max(run.size, 1) / _MEAN_GLYPH_WIDTH

    @cached_property
    def width_scale(self) -> float:
        """The factor by which capitals and letter spacing widen text."""
        has_capitals = self.get_level().run.capitals != "none"
        return self.spacing_width_scale * (_CAPITALS_WIDTH_SCALE if has_capitals else 1)

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Those of the `ph` node that binds a shape to this placeholder."""
        values = {
            name: get_attribute(self.shape.node, "*/nvPr/ph", name) for name in ("type", "idx")
        }
        return {name: value for name, value in values.items() if value}
