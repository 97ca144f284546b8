"""Colors and fonts as references to a deck's theme, so that they follow a change of the theme."""

import colorsys
from collections.abc import Mapping
from typing import Self

from ....rendering.markup import format_tag
from ....rendering.palette import format_hex, parse_color
from ..slide_size import to_emu
from ..styles import StyleContext
from .markup import NO_FILL, NO_OUTLINE, to_percentage

_SCHEME_NAMES = "tx1", "bg1", "accent1", "tx2", "bg2", *(f"accent{n}" for n in range(2, 7))
_TOLERANCE = 2.5 / 255  # for each channel of a color that is derived from a scheme color
_MAX_SATURATION_FACTOR = 2


class ThemeReferences:
    """`scheme` has colors by name, and `fonts` has the families of "+mn-lt" and "+mj-lt"."""

    def __init__(self, scheme: Mapping[str, str], fonts: Mapping[str, str]) -> None:
        self._scheme, self._fonts = scheme, fonts
        self._tags: dict[str, tuple[str, str, str]] = {}

    @classmethod
    def from_context(cls, context: StyleContext) -> Self:
        colors = {name: context.colors.get_color(name) for name in _SCHEME_NAMES}
        fonts = {name: context.resolve_font(name) for name in ("+mn-lt", "+mj-lt")}
        return cls({name: color.hex for name, color in colors.items() if color}, fonts)

    def format_color(self, color: str, opacity: float = 1) -> str:
        if color not in self._tags:
            self._tags[color] = self._match_color(color)
        tag, value, transforms = self._tags[color]
        alpha = f'<a:alpha val="{to_percentage(opacity)}"/>' * (opacity < 1)
        return format_tag(tag, transforms + alpha, val=value)

    def format_fill(self, color: str) -> str:
        return f"<a:solidFill>{self.format_color(color)}</a:solidFill>"

    def format_paint(self, fill: str | None, stroke: str | None = None, width: float = 0) -> str:
        """The fill and the outline of a shape."""
        outline = stroke and format_tag("a:ln", self.format_fill(stroke), w=to_emu(width))
        return (self.format_fill(fill) if fill else NO_FILL) + (outline or NO_OUTLINE)

    def format_font(self, family: str, is_heading: bool) -> str:
        """For Latin and complex scripts. East Asian text keeps the theme's font."""
        names = sorted(self._fonts, reverse=not is_heading)
        name = next((name for name in names if self._fonts[name] == family), None)
        latin, complex_script = (name, name.replace("-lt", "-cs")) if name else (family, family)
        return format_tag("a:latin", typeface=latin) + format_tag("a:cs", typeface=complex_script)

    def _match_color(self, color: str) -> tuple[str, str, str]:
        """The tag, its value and its transforms."""
        hex_color = format_hex(parse_color(color))
        for name, base in self._scheme.items():
            if base == hex_color:
                return "a:schemeClr", name, ""
        for name, base in self._scheme.items():
            if transforms := _derive_color(base, hex_color):
                return "a:schemeClr", name, transforms
        return "a:srgbClr", hex_color[1:].upper(), ""


def _derive_color(base: str, color: str) -> str | None:
    """The transforms of saturation and luminance from `base` to `color`, if the hues match."""
    hue, base_lightness, base_saturation = colorsys.rgb_to_hls(*parse_color(base))
    _, lightness, saturation = colorsys.rgb_to_hls(*(channels := parse_color(color)))
    saturation = min(saturation, _MAX_SATURATION_FACTOR * base_saturation)
    if abs(channels - colorsys.hls_to_rgb(hue, lightness, saturation)).max() > _TOLERANCE:
        return None
    transforms = {"satMod": saturation / base_saturation} if base_saturation else {}
    if lightness > base_lightness:
        factor = (1 - lightness) / (1 - base_lightness)
        transforms |= {"lumMod": factor, "lumOff": 1 - factor}
    else:
        transforms["lumMod"] = lightness / (base_lightness or 1)
    return "".join(f'<a:{name} val="{to_percentage(v)}"/>' for name, v in transforms.items())
