"""The SVG of an element's text, with its bullet markers, checkbox or table rules."""

from collections.abc import Sequence
from itertools import accumulate

import attrs

from ..domain.content import Font
from ..domain.layout import Element, Layout
from ..domain.theme import Theme
from ..errors import MissingLibraryError
from ..text.blocks import ALIGNMENT_FRACTIONS, PositionedLine
from ..text.faces import FontFace
from ..text.shaping import get_shaper
from ..text.spans import TextRun
from ..text.styled_text import get_run_shaper
from ..text.styles import BOLD_WEIGHT, CHECKBOX_SIZE, CODE_FONT_FAMILY, get_size_ratio
from ..text.typesetting import (
    fit_font_size,
    get_element_style,
    get_font_size,
    measure_content,
    position_lines,
    typeset_element,
)
from .appearance import (
    Appearance,
    compute_body_font_size,
    get_checkbox_color,
    get_link_color,
    get_marker_color,
    get_rule_color,
    get_tint,
)
from .embedded_fonts import FONT_STACKS, FontCollection
from .markup import Rect, format_css_string, format_link, format_number, format_tag
from .style import escape_markup
from .visual_runs import split_visual_runs

_TEXT_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
# resvg ignores the `direction` attribute. The mark keeps a trailing space right-to-left.
RTL_TEMPLATE = "\N{RIGHT-TO-LEFT EMBEDDING}{}\N{RIGHT-TO-LEFT MARK}\N{POP DIRECTIONAL FORMATTING}"
_MAX_LISTED_CHARACTERS = 8
SLANT = 0.21  # the tangent of 12 degrees
_UNDERLINE_OFFSET, _STRIKE_OFFSET, _RULE_WIDTH = 0.1, -0.3, 0.06  # in em below the baseline
_CHECKBOX_CENTER = 0.33  # in em above the baseline
MIN_SWITCH_ASPECT = 1.4  # of a checkbox without text


class TextRenderer:
    def __init__(
        self, layout: Layout, fonts: FontCollection, scale: float, is_raster: bool
    ) -> None:
        self.is_raster = is_raster
        self.theme, self.fonts, self.scale = layout.theme or Theme(), fonts, scale
        self.body_size = compute_body_font_size(layout)

    def render(self, appearance: Appearance) -> str:
        element = self.set_font_size(appearance.element)
        lines = [line.transform(0, 0, self.scale) for line in position_lines(element, self.theme)]
        size = get_font_size(element, self.theme) * self.scale
        parts = []
        if element.table:
            parts.append(self._render_table_rules(element, appearance, size))
        elif element.get_role() == "checkbox":
            parts.append(self._render_checkbox(appearance, lines, size))
        family = get_element_style(element, self.theme).family
        for line in lines:
            if line.marker:
                parts.append(self._render_marker(line, line.marker, family, size, appearance))
            if line.text:
                colors = appearance.text_color, get_link_color(appearance) if line.runs else ""
                parts.append(self._render_line(line, family, size, *colors))
        return "".join(parts)

    def set_font_size(self, element: Element) -> Element:
        """Text without a font size, as in a hand-written layout, gets the largest that fits."""
        font = element.font or Font()
        if font.size or not (block := measure_content(element, self.theme)):
            return element
        max_size = self.body_size * get_size_ratio(element.get_role() or "text", self.theme)
        size = fit_font_size(block, element.width, element.height, max_size)
        return attrs.evolve(element, font=attrs.evolve(font, size=size))

    def _render_marker(
        self, line: PositionedLine, marker: str, family: str, size: float, appearance: Appearance
    ) -> str:
        weight = line.weight if marker[0].isdigit() else BOLD_WEIGHT
        line = line._replace(is_rtl=line.marker_x > line.x)  # the direction of the list
        line = line._replace(
            text=marker, runs=(), x=line.marker_x, width=0, align="center", weight=weight
        )
        return self._render_line(line, family, size, get_marker_color(appearance.palette))

    def _render_line(
        self, line: PositionedLine, family: str, size: float, color: str, link_color: str = ""
    ) -> str:
        formats = line.runs or [TextRun(line.text)]
        shapers = [get_run_shaper(family, line.weight, self.theme, format) for format in formats]
        if not (self.is_raster or line.runs):
            font_runs = list(shapers[0].split_runs(line.text))
            return self._render_text(line, family, size, color, font_runs)
        runs = split_visual_runs(
            [(format.text, shaper) for format, shaper in zip(formats, shapers, strict=True)],
            line.is_rtl,
        )
        missing = "".join(dict.fromkeys("".join(run.text for run in runs if not run.face)))
        if missing and self.is_raster:
            raise MissingLibraryError(
                f"a PNG needs a font for the characters {missing[:_MAX_LISTED_CHARACTERS]!r}: add "
                "a font file that has them to theme.font_files, or install one, such as Noto Sans"
            )
        left = line.anchor_x - size * sum(r.width for r in runs) * ALIGNMENT_FRACTIONS[line.align]
        parts = []
        for run in runs:
            format = formats[run.part_index]
            part = line._replace(is_rtl=run.is_rtl, weight=shapers[run.part_index].weight)
            if len(runs) > 1:
                part = part._replace(
                    x=left + run.offset * size, width=run.width * size, align="left"
                )
            fill = link_color if format.link else color
            run_family = CODE_FONT_FAMILY if format.code else family
            text = self._render_text(part, run_family, size, fill, [(run.face, run.text)])
            parts.append(_decorate_run(text, part, format, run.face, size, fill))
        return "".join(parts)

    def _render_text(
        self,
        line: PositionedLine,
        family: str,
        size: float,
        color: str,
        runs: Sequence[tuple[FontFace | None, str]],
    ) -> str:
        """A `<text>` with the `runs`, at the position of `line`."""
        default_face = get_shaper(family, line.weight, self.theme).face
        subsets = [self.fonts.add_text(face or default_face, line.weight, t) for face, t in runs]
        content = "".join(
            escape_markup(text)
            if subset == subsets[0]
            else format_tag(
                "tspan", escape_markup(text), font_family=_format_families(subset, family)
            )
            for subset, (_, text) in zip(subsets, runs, strict=True)
        )
        if line.is_rtl:
            content = RTL_TEMPLATE.format(content)
        return format_tag(
            "text",
            content,
            x=line.anchor_x,
            y=line.baseline,
            font_family=_format_families(subsets[0], family),
            font_size=size,
            font_weight=line.weight,
            text_anchor=_TEXT_ANCHORS[line.align],
            text_rendering="geometricPrecision",
            fill=color,
            **{"xml:space": "preserve"},
        )

    def _render_table_rules(self, element: Element, appearance: Appearance, size: float) -> str:
        # The rows are measured again, as the lines are, since the box may have been edited.
        heights = [self.scale * h for h in typeset_element(element, self.theme).row_heights or ()]
        rect, palette = Rect.from_box(element, self.scale), appearance.palette
        width = appearance.hairline_width * self.scale
        parts = [rect._replace(height=heights[0], radius=0.3 * size).render(get_tint(palette))]
        for offset in list(accumulate(heights))[1:]:
            rule = rect._replace(y=rect.y + offset - width, height=width)
            parts.append(rule.render(get_rule_color(palette)))
        return "".join(parts)

    def _render_checkbox(
        self, appearance: Appearance, lines: list[PositionedLine], size: float
    ) -> str:
        """Unchecked, since elements have no state. A wide box without text is drawn as a switch."""
        rect, palette = Rect.from_box(appearance.element, self.scale), appearance.palette
        color = get_checkbox_color(palette)
        if lines:
            side = CHECKBOX_SIZE * size
            x = rect.x + rect.width - side if lines[0].is_rtl else rect.x
            rect = Rect(x, lines[0].baseline - _CHECKBOX_CENTER * size - side / 2, side, side)
        elif rect.width >= MIN_SWITCH_ASPECT * rect.height:
            track = rect.fit_aspect(1.7)
            track = track._replace(radius=track.height / 2)
            knob = track._replace(width=track.height).inset(0.12 * track.height)
            return track.render(color, opacity=0.6) + knob.render(palette.background)
        else:
            rect = rect.fit_aspect(1)
            rect = rect.inset(max(rect.width - 1.4 * self.body_size * self.scale, 0) / 2)
        width = 0.09 * rect.width
        outline = rect._replace(radius=0.25 * rect.width).inset(width / 2)
        return outline.render(stroke=color, stroke_width=width)


def _decorate_run(
    text: str, line: PositionedLine, format: TextRun, face: FontFace | None, size: float, color: str
) -> str:
    """Adds the slant of a `face` that is not italic, the rules and the link to the SVG `text`."""
    if format.italic and not (face and face.is_italic):
        matrix = f"matrix(1 0 {-SLANT} 1 {format_number(SLANT * line.baseline)} 0)"
        text = format_tag("g", text, transform=matrix)
    rules = (format.link, _UNDERLINE_OFFSET), (format.strikethrough, _STRIKE_OFFSET)
    for has_rule, offset in rules:
        if has_rule:
            rule = Rect(line.x, line.baseline + offset * size, line.width, _RULE_WIDTH * size)
            text += rule.render(color)
    return format_link(text, format.link)


def _format_families(subset: str, family: str) -> str:
    """A CSS font-family list, in which `family` may contain any character."""
    names = dict.fromkeys((family, *FONT_STACKS["Arimo"]))
    return ", ".join([subset, *map(format_css_string, names), "sans-serif"])
