"""The placeholders and text styles of a generated master and of its slide layouts."""

from collections.abc import Sequence
from typing import NamedTuple

from ....domain.content import Font
from ....domain.geometry import Box
from ....domain.roles import Role
from ....rendering.markup import format_tag
from ....text.styles import BULLET_INDENT, get_marker, get_role_style
from ..placeholder_styles import ALIGNMENT_CODES, MIN_BOLD_WEIGHT, SINGLE_LINE_HEIGHT
from ..slide_layouts import FOOTER_TYPES
from ..slide_size import to_emu, to_font_size
from .markup import (
    INSET_NAMES,
    MASTER_COLOR_MAP,
    MAX_MARGIN,
    RECTANGLE,
    format_common_data,
    format_lines,
    format_part,
    format_placeholder,
    format_slide_number,
    format_spacing,
    format_transform,
    to_percentage,
)
from .theme_references import ThemeReferences

_PROMPTS = {
    **dict.fromkeys(("title", "ctrTitle"), "Click to add a title"),
    **dict.fromkeys(("body", ""), "Click to add text"),
    "subTitle": "Click to add a subtitle",
}
_INSETS = dict.fromkeys(INSET_NAMES, 0)


class Placeholder(NamedTuple):
    type: str  # empty for content of any type
    box: Box | None = None
    style: str = ""  # the content of its `lstStyle`


def format_level(
    font: Font, role: Role, level: int, color: str, marker_color: str, references: ThemeReferences
) -> str:
    """A level of a list style. Its line spacing is relative, to follow a change of the size."""
    size, line_height = font.size or 1, font.line_height or SINGLE_LINE_HEIGHT
    spacing = format_tag("a:spcPct", val=to_percentage(line_height / SINGLE_LINE_HEIGHT))
    content = format_tag("a:lnSpc", spacing)
    content += format_spacing("spcBef", size * get_role_style(role).paragraph_spacing)
    indent = to_emu(BULLET_INDENT * size) if role == "bullets" else 0
    if role == "bullets":
        content += format_tag("a:buClr", references.format_color(marker_color))
        content += f'<a:buFont typeface="Arial"/><a:buChar char="{get_marker(level, None)}"/>'
    else:
        content += "<a:buNone/>"
    run = references.format_fill(color) + references.format_font(str(font.family), role == "title")
    is_bold = (font.weight or 0) >= MIN_BOLD_WEIGHT
    content += format_tag("a:defRPr", run, sz=to_font_size(size), b=is_bold)
    margins = {"marL": min(indent * (level + 1), MAX_MARGIN), "indent": -min(indent, MAX_MARGIN)}
    alignment = ALIGNMENT_CODES[font.align or "left"]
    return format_tag(f"a:lvl{level + 1}pPr", content, **margins, algn=alignment)


def format_placeholders(placeholders: Sequence[Placeholder], is_master: bool = False) -> str:
    shapes = []
    for index, (type_, box, style) in enumerate(placeholders):
        idx = 10 + FOOTER_TYPES.index(type_) if type_ in FOOTER_TYPES else index
        attributes = {name: str(value) for name, value in (("type", type_), ("idx", idx)) if value}
        body = format_tag("a:bodyPr", "<a:noAutofit/>", **_INSETS) if is_master else "<a:bodyPr/>"
        text = format_lines([_PROMPTS[type_]]) if type_ in _PROMPTS else ""
        text = format_slide_number("#") if type_ == "sldNum" else text
        shapes.append(
            format_placeholder(
                format_tag("p:cNvPr", id=index + 2, name=f"Placeholder {index + 1}"),
                attributes,
                format_transform(box) + RECTANGLE if box else "",
                body + format_tag("a:lstStyle", style) + format_tag("a:p", text),
            )
        )
    return "".join(shapes)


def format_slide_layout(
    name: str, type_: str, placeholders: Sequence[Placeholder], background: str = ""
) -> bytes:
    data = format_common_data(format_placeholders(placeholders), name, background)
    return format_part("p:sldLayout", data + MASTER_COLOR_MAP, type=type_, preserve=1)
