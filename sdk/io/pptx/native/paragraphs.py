"""Paragraphs and runs. A property is written only if it differs from the inherited one."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....domain.roles import Role
from ....rendering.markup import AttributeValue, format_tag
from ....rendering.style import escape_markup
from ....text.segmentation import is_right_to_left, split_visible_lines
from ....text.spans import TextParagraph, TextRun
from ....text.styles import BOLD_WEIGHT, CODE_FONT_FAMILY, HEADING_ROLES, Alignment, get_role_style
from ..placeholder_styles import (
    ALIGNMENT_CODES,
    HEAVY_FAMILY,
    MIN_BOLD_WEIGHT,
    SINGLE_LINE_HEIGHT,
    PlaceholderStyle,
)
from ..slide_size import to_emu, to_font_size
from ..text_styles import Bullet, ParagraphStyle, Spacing
from .archive import Relationships
from .markup import MAX_MARGIN, format_spacing, to_percentage
from .theme_references import ThemeReferences

_TOLERANCE = 0.06  # in points
_MAX_START_NUMBER = 32_767
_PLAIN_BULLET = Bullet("", None, 1, "Arial", None, Spacing(1))
_MIN_BULLET_SIZE, _MAX_BULLET_SIZE = 0.25, 4  # of the font size
_NUMBERING_SCHEMES = "arabicPeriod", "arabicParenR"
_LANGUAGES = {"AL": "ar-SA", "R": "he-IL"}  # by bidirectional class
_WORD = re.compile(r"\s*\S+\s*")
_THEME_LINK_FILL = '<a:solidFill><a:schemeClr val="hlink"/></a:solidFill>'
# Makes PowerPoint draw a link in the color of its run, and not in that of the theme.
_LINK_COLOR_EXTENSION = (
    '<a:extLst><a:ext uri="{A12FA001-AC4F-418D-AE19-62706E023703}"><ahyp:hlinkClr val="tx" '
    'xmlns:ahyp="http://schemas.microsoft.com/office/drawing/2018/hyperlinkcolor"/>'
    "</a:ext></a:extLst>"
)


class TextFormat(NamedTuple):
    role: Role
    family: str
    size: float
    weight: int
    line_height: float
    align: Alignment
    color: str
    marker_color: str
    link_color: str | None  # None for the theme's
    list_style: PlaceholderStyle | None  # the body of a user's template
    lines: Sequence[str] = ()  # as wrapped
    may_widen: bool = True  # whether inherited capitals and letter spacing may stay


class ParagraphWriter:
    """`placeholder` is None for text that inherits nothing."""

    def __init__(
        self,
        style: TextFormat,
        placeholder: PlaceholderStyle | None,
        references: ThemeReferences,
        relationships: Relationships,
    ) -> None:
        self._style, self._placeholder = style, placeholder
        self._references, self._relationships = references, relationships
        # For each open level of a list: the scheme, the start and the last number of its sequence.
        self._sequences: dict[int, tuple[int, int, int]] = {}

    def format_paragraphs(self, paragraphs: Sequence[TextParagraph]) -> str:
        return "".join(map(self._format_paragraph, paragraphs))

    def _get_inherited(self, level: int) -> ParagraphStyle | None:
        placeholder = self._placeholder
        is_inheriting = placeholder and placeholder.layout.has_text_styles
        return placeholder.get_level(level) if placeholder and is_inheriting else None

    def _format_paragraph(self, paragraph: TextParagraph) -> str:
        style, level = self._style, paragraph.level
        inherited, is_rtl = self._get_inherited(level), is_right_to_left(paragraph.text)
        bullet = self._format_bullet(paragraph)
        spacings = {
            "lnSpc": style.line_height * style.size,
            "spcBef": get_role_style(style.role).paragraph_spacing * style.size,
            "spcAft": 0,
        }
        margins = {
            "marL": paragraph.indent * style.size,
            "indent": -paragraph.marker_width * style.size if paragraph.marker else 0,
        }
        flags: dict[str, AttributeValue] = {"algn": ALIGNMENT_CODES[style.align], "rtl": is_rtl}
        if inherited:
            old_spacings = inherited.line_spacing, inherited.space_before, inherited.space_after
            spacings = _remove_equal(spacings, [_to_points(s, style.size) for s in old_spacings])
            margins = _remove_equal(margins, [inherited.margin_left, inherited.indent])
            old_flags = {"algn": inherited.alignment, "rtl": inherited.is_rtl}
            flags = {name: value for name, value in flags.items() if value != old_flags[name]}
        properties = format_tag(
            "a:pPr",
            "".join(format_spacing(*item) for item in spacings.items()) + bullet,
            **{name: max(min(to_emu(v), MAX_MARGIN), -MAX_MARGIN) for name, v in margins.items()},
            lvl=level or None,
            **flags,
        )
        content = "".join(xml for run in paragraph.runs for xml in self._format_run(run, level))
        if paragraph.marker and not _is_automatic(paragraph.number):
            marker_properties = self._format_properties("a:rPr", TextRun(""), level)
            content = f"<a:r>{marker_properties}<a:t>{paragraph.marker}\t</a:t></a:r>{content}"
        content = content or self._format_properties("a:endParaRPr", TextRun(""), level)
        return f"<a:p>{properties}{content}</a:p>"

    def _format_bullet(self, paragraph: TextParagraph) -> str:
        """Every list of a deck has the bullets of `list_style`, whatever its placeholder has."""
        level, list_style = paragraph.level, self._style.list_style
        inherited = self._get_inherited(level)
        old = inherited.bullet if inherited else None
        is_blank = not paragraph.text.strip()  # it does not end a numbered sequence
        numbering = "" if is_blank else self._format_numbering(level, paragraph.number)
        if paragraph.marker is None:
            return "<a:buNone/>" * bool(old or (self._placeholder and not inherited))
        bullet = list_style.get_level(level).bullet if list_style else old
        if bullet is None or bullet.numbering:
            color = self._style.marker_color
            bullet = _PLAIN_BULLET._replace(character=paragraph.marker)
        elif bullet == old and not numbering:
            return ""
        else:
            color = bullet.color.hex if bullet.color else self._style.color
        bullet = _PLAIN_BULLET._replace(family=None) if numbering else bullet
        size = min(max(bullet.size.lines or 1, _MIN_BULLET_SIZE), _MAX_BULLET_SIZE)
        return (
            format_tag("a:buClr", self._references.format_color(color))
            + format_tag("a:buSzPct", val=to_percentage(size))
            + (format_tag("a:buFont", typeface=bullet.family) if bullet.family else "<a:buFontTx/>")
            + (numbering or format_tag("a:buChar", char=bullet.character))
        )

    def _format_numbering(self, level: int, number: int | None) -> str:
        """PowerPoint continues a sequence while the scheme and `startAt` stay the same."""
        previous = self._sequences.get(level)
        self._sequences = {k: sequence for k, sequence in self._sequences.items() if k < level}
        if number is None or not _is_automatic(number):
            return "<a:buNone/>" * (number is not None)
        scheme, start = 0, number
        if previous and previous[2] + 1 == number:
            scheme, start, _ = previous
        elif previous and previous[1] == number:
            scheme = 1 - previous[0]
        self._sequences[level] = scheme, start, number
        return format_tag(
            "a:buAutoNum", type=_NUMBERING_SCHEMES[scheme], startAt=start if start > 1 else None
        )

    def _format_run(self, run: TextRun, level: int) -> Iterator[str]:
        properties = self._format_properties("a:rPr", run, level)
        for index, line in enumerate(split_visible_lines(run.text)):
            if index:
                yield format_tag("a:br", self._format_properties("a:rPr", TextRun(""), level))
            # LibreOffice does not wrap within the run of a link.
            is_wrapped = run.link and not any(line.strip() in other for other in self._style.lines)
            for text in (is_wrapped and _WORD.findall(line)) or filter(None, [line]):
                yield f"<a:r>{properties}<a:t>{escape_markup(text)}</a:t></a:r>"

    def _format_properties(self, tag: str, run: TextRun, level: int) -> str:
        style, references = self._style, self._references
        inherited, first = self._get_inherited(level), self._get_inherited(0)
        family = CODE_FONT_FAMILY if run.code else style.family
        is_bold = style.weight >= (BOLD_WEIGHT if HEAVY_FAMILY.search(family) else MIN_BOLD_WEIGHT)
        if first and self._placeholder and self._placeholder.font.weight == style.weight:
            is_bold = first.run.is_bold
        attributes: dict[str, AttributeValue] = {
            "sz": to_font_size(style.size),
            "b": is_bold or run.bold,
        }
        if inherited:
            old = {"sz": to_font_size(inherited.run.size), "b": inherited.run.is_bold}
            attributes = {name: value for name, value in attributes.items() if value != old[name]}
        if not style.may_widen:
            attributes |= {"cap": "none", "spc": 0}
        link_id = self._relationships.add_link(run.link)
        content = references.format_fill(style.color) * (
            not first or first.run.color.hex != style.color
        )
        if link_id:  # LibreOffice uses the color of the run
            content = (
                references.format_fill(style.link_color) if style.link_color else _THEME_LINK_FILL
            )
        if not inherited or inherited.run.family != family:
            content += references.format_font(family, style.role in HEADING_ROLES)
        if link_id:
            extension = _LINK_COLOR_EXTENSION * bool(style.link_color)
            content += format_tag("a:hlinkClick", extension, **{"r:id": link_id})
        return format_tag(
            tag,
            content,
            lang=_detect_language(run.text),
            i=run.italic or None,
            strike="sngStrike" if run.strikethrough else None,
            noProof=run.code or style.role == "code" or None,
            **attributes,
        )


def _is_automatic(number: int | None) -> bool:
    """Whether the format has a marker for the item. Any other number is written as text."""
    return number is None or 0 < number <= _MAX_START_NUMBER


def _to_points(spacing: Spacing, size: float) -> float:
    return spacing.lines * SINGLE_LINE_HEIGHT * size + spacing.points


def _remove_equal(lengths: dict[str, float], inherited: Sequence[float]) -> dict[str, float]:
    pairs = zip(lengths.items(), inherited, strict=True)
    return {name: v for (name, v), old in pairs if not math.isclose(v, old, abs_tol=_TOLERANCE)}


def _detect_language(text: str) -> str | None:
    """PowerPoint orders punctuation and digits in right-to-left text by the language of the run."""
    classes = () if text.isascii() else map(unicodedata.bidirectional, text)
    return next((_LANGUAGES[name] for name in classes if name in _LANGUAGES), None)
