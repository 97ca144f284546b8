"""DrawingML colors: the theme's scheme, the color map and color transforms."""

import colorsys
import re
from collections.abc import Mapping
from typing import NamedTuple

from ...rendering.palette import format_hex
from .nodes import Node, find_node, get_tag, index_children, parse_fraction
from .transforms import ANGLE_UNITS_PER_DEGREE

_FULL_TURN = 360 * ANGLE_UNITS_PER_DEGREE
_COLOR_TAGS = [f"{{*}}{kind}Clr" for kind in ("srgb", "scheme", "sys", "prst", "scrgb", "hsl")]
_DEFAULT_COLOR_MAP = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_CHANNEL_TRANSFORM = re.compile("(red|green|blue|alpha|hue|lum|sat)(Mod|Off|)")
_PRESET_PREFIXES = {"dk": "dark", "lt": "light", "med": "medium"}


class Color(NamedTuple):
    """sRGB and opacity, each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def hex(self) -> str:
        """`#rrggbb`, without `alpha`."""
        return format_hex(self[:3])


BLACK, WHITE = Color(0, 0, 0), Color(1, 1, 1)


class ColorScheme:
    """The colors of the theme part `theme`. `color_map` has the attributes of a `clrMap`."""

    def __init__(self, theme: Node | None, color_map: Mapping[str, str]) -> None:
        scheme = None if theme is None else find_node(theme, "themeElements/clrScheme")
        nodes = index_children(scheme)
        self._colors: dict[str, Color | None] = {}
        self._colors = {name: self.resolve(node) for name, node in nodes.items()}
        aliases = {**_DEFAULT_COLOR_MAP, **color_map}
        self._colors |= {alias: self._colors.get(name) for alias, name in aliases.items()}

    def get_color(self, name: str) -> Color | None:
        """`name` is a value of `schemeClr`, such as "tx1" or "accent2"."""
        return self._colors.get(name)

    def resolve(self, parent: Node | None, style_color: Color | None = None) -> Color | None:
        """The color in `parent`, such as a `solidFill`. `style_color` replaces "phClr"."""
        node = None if parent is None else next(parent.iterchildren(*_COLOR_TAGS), None)
        return None if node is None else self.resolve_node(node, style_color)

    def resolve_node(self, node: Node, style_color: Color | None = None) -> Color | None:
        """`node` is the color itself, such as a `schemeClr`."""
        if get_tag(node) == "schemeClr":
            color = style_color if (name := node.get("val")) == "phClr" else self.get_color(name)
        else:
            color = _read_literal_color(node)
        for transform in node.iterchildren("{*}*"):
            color = color and _apply_transform(color, get_tag(transform), transform.get("val", "0"))
        return color


def _read_literal_color(node: Node) -> Color | None:
    match get_tag(node):
        case "scrgbClr":
            return Color(*(_encode_gamma(parse_fraction(node.get(key, "0"))) for key in "rgb"))
        case "hslClr":
            lightness, saturation = (parse_fraction(node.get(key, "0")) for key in ("lum", "sat"))
            hue = float(node.get("hue", 0)) / _FULL_TURN
            return Color(*map(_clamp, colorsys.hls_to_rgb(hue, lightness, saturation)))
        case "prstClr":
            return _read_preset_color(node.get("val", ""))
        case "sysClr" if "lastClr" not in node.attrib:
            return WHITE if node.get("val") == "window" else BLACK
    return _parse_hex(node.get("lastClr") or node.get("val", ""))


def _parse_hex(digits: str) -> Color | None:
    if not re.fullmatch("[0-9a-fA-F]{6}", digits):
        return None
    return Color(*(channel / 255 for channel in bytes.fromhex(digits)))


def _read_preset_color(name: str) -> Color:
    """The presets are the colors of CSS, some with an abbreviated prefix."""
    from PIL import ImageColor

    name = re.sub("^(dk|lt|med)(?=[A-Z])", lambda match: _PRESET_PREFIXES[match[0]], name).lower()
    if name not in ImageColor.colormap:
        return BLACK
    return Color(*(channel / 255 for channel in ImageColor.getrgb(name)))


def _apply_transform(color: Color, name: str, text: str) -> Color:
    rgb, value = color[:3], parse_fraction(text)
    if name in ("tint", "shade"):  # a mix with white or black, in linear light
        offset = 1 - value if name == "tint" else 0
        red, green, blue = (_encode_gamma(_decode_gamma(c) * value + offset) for c in rgb)
        return Color(red, green, blue, color.alpha)
    if name == "inv":
        return Color(1 - color.red, 1 - color.green, 1 - color.blue, color.alpha)
    if name == "gray":
        gray = 0.3 * color.red + 0.59 * color.green + 0.11 * color.blue
        return Color(gray, gray, gray, color.alpha)
    if name == "comp":
        return _apply_transform(color, "hueOff", str(_FULL_TURN / 2))
    if not (match := _CHANNEL_TRANSFORM.fullmatch(name)):
        return color
    channel, operation = match.groups()
    if channel == "hue" and operation != "Mod":
        value = float(text) / _FULL_TURN
    channels = dict(zip(("hue", "lum", "sat"), colorsys.rgb_to_hls(*rgb), strict=True))
    old = (channels | color._asdict())[channel]
    new = {"Mod": old * value, "Off": old + value, "": value}[operation]
    if channel in Color._fields:
        return color._replace(**{channel: _clamp(new)})
    channels[channel] = new % 1 if channel == "hue" else _clamp(new)
    red, green, blue = map(_clamp, colorsys.hls_to_rgb(*channels.values()))
    return Color(red, green, blue, color.alpha)


def _clamp(value: float) -> float:
    return min(max(value, 0), 1)


def _decode_gamma(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def _encode_gamma(value: float) -> float:
    value = _clamp(value)
    return value * 12.92 if value <= 0.0031308 else float(1.055 * value ** (1 / 2.4) - 0.055)
