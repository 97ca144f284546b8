"""Text at its measured positions. Each run is stretched to its measured width, in any font."""

from contextlib import suppress
from functools import lru_cache

from ....domain.theme import Theme
from ....errors import SpecError
from ....rendering.embedded_fonts import FontCollection
from ....rendering.markup import Rect, format_number, format_tag
from ....rendering.style import escape_markup
from ....rendering.text import RTL_TEMPLATE, SLANT
from ....rendering.visual_runs import VisualRun, split_visual_runs
from ....text.shaping import Shaper, get_shaper
from ....text.substitution import get_font_metrics
from ..colors import Color
from ..scene.lines import SCRIPT_SCALE
from ..scene.model import DrawnText, PositionedRun
from ..text_styles import RunStyle
from .paths import format_frame_transform, get_paint_attributes

_GENERIC_FAMILIES = {"serif": "Times New Roman", "monospace": "Courier New", "sans-serif": "Arial"}
_SMALL_CAPITAL_SCALE = 0.85
_MAX_STRETCH = 1.15  # of glyphs; any further width, as in a justified line, goes between them
# The top and the height of each rectangle, in em below the baseline.
_UNDERLINE, _STRIKE = (0.1, 0.06), (-0.3, 0.06)
_HIGHLIGHT, _MISSING_GLYPH = (-0.96, 1.2), (-0.7, 0.7)


@lru_cache(maxsize=64)
def _select_shaper(family: str, is_bold: bool, is_italic: bool) -> Shaper:
    """For `family` if it is installed, or else for one of its generic family."""
    metrics = get_font_metrics(family, is_bold, is_italic)
    for name in (family, _GENERIC_FAMILIES[metrics.generic_family]):
        with suppress(SpecError):
            return get_shaper(name, metrics.weight, Theme(), is_italic)
    return get_shaper("Arial", metrics.weight, Theme(), is_italic)


def render_text(text: DrawnText, fonts: FontCollection, is_raster: bool) -> str:
    content = "".join(
        _render_run(run, line.baseline, fonts, is_raster)
        for line in text.lines
        for run in line.runs
    )
    transform = format_frame_transform(text.frame)
    return format_tag("g", content, transform=transform, text_rendering="geometricPrecision")


def _render_run(run: PositionedRun, baseline: float, fonts: FontCollection, is_raster: bool) -> str:
    text, style = run.text, run.style
    size = style.size * (SCRIPT_SCALE if style.rise else 1)
    baseline -= style.rise * style.size
    if style.capitals == "small":
        text, size = text.upper(), size * _SMALL_CAPITAL_SCALE

    def render_rect(x: float, width: float, extent: tuple[float, float], color: Color) -> str:
        rect = Rect(x, baseline + extent[0] * size, width, extent[1] * size)
        return rect.render(color.hex, opacity=color.alpha if color.alpha < 1 else None)

    parts = [render_rect(run.x, run.width, _HIGHLIGHT, style.highlight)] if style.highlight else []
    shaper = _select_shaper(style.family, style.is_bold, style.is_italic)
    segments = split_visual_runs([(text, shaper)], is_rtl=False) if text.strip() else []
    unit = run.width / (sum(segment.width for segment in segments) or 1)  # points per em
    for segment in segments:
        x, width = run.x + segment.offset * unit, segment.width * unit
        if is_raster and not segment.face:
            color = style.color._replace(alpha=style.color.alpha * 0.4)
            parts.append(render_rect(x, width, _MISSING_GLYPH, color))
        elif size > 0 and width > 0:
            family = fonts.add_text(segment.face or shaper.face, shaper.weight, segment.text)
            parts.append(_render_segment(segment, complex(x, baseline), width, size, family, style))
    for has_rule, extent in ((style.is_underlined, _UNDERLINE), (style.is_struck, _STRIKE)):
        if has_rule:
            parts.append(render_rect(run.x, run.width, extent, style.color))
    return "".join(parts)


def _render_segment(
    segment: VisualRun, origin: complex, width: float, size: float, family: str, style: RunStyle
) -> str:
    """`family` is the name of an embedded font."""
    stretch, spacing = width / (segment.width * size), 0.0
    if (style.letter_spacing or stretch > _MAX_STRETCH) and segment.text.isascii():
        stretch = max(min(stretch, 1 if style.letter_spacing else _MAX_STRETCH), 0.5)
        spacing = (width / stretch - segment.width * size) / len(segment.text)
    slant = SLANT if style.is_italic and not (segment.face and segment.face.is_italic) else 0
    matrix = " ".join(map(format_number, (stretch, 0, -slant, 1, origin.real, origin.imag)))
    content = escape_markup(segment.text)
    is_hollow = style.is_outlined and not style.color.alpha  # the scene has no outline color
    return format_tag(
        "text",
        RTL_TEMPLATE.format(content) if segment.is_rtl else content,
        transform=f"matrix({matrix})",
        font_family=f"{family}, sans-serif",
        font_size=size,
        letter_spacing=spacing or None,
        stroke="#808080" if is_hollow else None,
        **get_paint_attributes(style.color),
        **{"xml:space": "preserve"},
    )
