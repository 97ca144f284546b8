"""A DrawingML theme from a palette and two font families."""

import colorsys

from ....rendering.markup import format_tag
from ....rendering.palette import Palette, ensure_contrast, format_hex, is_dark, parse_color
from .archive import Archive, get_content_type
from .markup import format_part

_ACCENT_NAMES = [f"accent{number}" for number in range(1, 7)]
_HUE_OFFSETS = 0.5, 0.88, 0.12, 0.62, 0.3  # of the accents after the first, in turns
_STYLE_FILL = '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>'
_FORMAT_SCHEME = (  # each list must have three entries
    f"<a:fillStyleLst>{_STYLE_FILL * 3}</a:fillStyleLst><a:lnStyleLst>"
    + "".join(f'<a:ln w="{width}">{_STYLE_FILL}</a:ln>' for width in (9525, 19050, 28575))
    + f"</a:lnStyleLst><a:effectStyleLst>{'<a:effectStyle><a:effectLst/></a:effectStyle>' * 3}"
    + f"</a:effectStyleLst><a:bgFillStyleLst>{_STYLE_FILL * 3}</a:bgFillStyleLst>"
)


def format_color_map(palette: Palette) -> str:
    """The `clrMap` of a master whose theme has `palette`."""
    text, background = _get_prefixes(palette)
    names = {"bg1": f"{background}1", "tx1": f"{text}1", "bg2": f"{background}2", "tx2": f"{text}2"}
    return format_tag("p:clrMap", **names, **{n: n for n in (*_ACCENT_NAMES, "hlink", "folHlink")})


def _get_prefixes(palette: Palette) -> tuple[str, str]:
    """Of the names of the scheme's text and background colors."""
    return ("lt", "dk") if is_dark(palette.background) else ("dk", "lt")


def add_theme_part(archive: Archive, palette: Palette, heading_family: str, family: str) -> str:
    """Returns the name of the part."""
    text, background = _get_prefixes(palette)
    neutrals = {f"{text}1": palette.text, f"{text}2": palette.muted_text}
    neutrals |= {f"{background}1": palette.background, f"{background}2": palette.surface}
    colors = {name: neutrals[name] for name in ("dk1", "lt1", "dk2", "lt2")}
    colors |= zip(_ACCENT_NAMES, _list_accents(palette.accent), strict=True)
    colors["hlink"] = ensure_contrast(palette.accent, palette.background)
    colors["folHlink"] = palette.muted_text
    color_scheme = "".join(
        f'<a:{name}><a:srgbClr val="{color[1:].upper()}"/></a:{name}>'
        for name, color in colors.items()
    )
    font_scheme = _format_font("a:majorFont", heading_family) + _format_font("a:minorFont", family)
    schemes = {"clr": color_scheme, "font": font_scheme, "fmt": _FORMAT_SCHEME}
    elements = "".join(format_tag(f"a:{k}Scheme", v, name="Custom") for k, v in schemes.items())
    content = format_part("a:theme", format_tag("a:themeElements", elements), name="Custom")
    part = archive.reserve_name("ppt/theme/theme{}.xml")
    archive.add_file(part, content, get_content_type("theme"))
    return part


def _format_font(tag: str, family: str) -> str:
    latin, complex_script = (format_tag(name, typeface=family) for name in ("a:latin", "a:cs"))
    return format_tag(tag, f'{latin}<a:ea typeface=""/>{complex_script}')


def _list_accents(accent: str) -> list[str]:
    """`accent`, and five colors of other hues for the charts that a user adds."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*parse_color(accent))
    tone = min(max(lightness, 0.4), 0.6), min(max(saturation, 0.3), 0.55)
    hues = ((hue + offset) % 1 for offset in _HUE_OFFSETS)
    return [accent, *(format_hex(colorsys.hls_to_rgb(other, *tone)) for other in hues)]
