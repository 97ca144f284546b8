"""The page's custom properties: each color, font stack and placeholder is defined once."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from ...rendering.markup import format_css_string
from ...rendering.palette import Palette

GENERIC_FAMILIES = ("sans-serif", "monospace")


class Variables:
    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        self.theme = {f"--{n.replace('_', '-')}": color for n, color in palette._asdict().items()}
        self.images: dict[str, str] = {}  # kept apart, because their values are long
        self._references: dict[tuple[str, str], str] = {}
        self._name_counts = Counter(name.removeprefix("--") for name in self.theme)

    def add_color(self, color: str, name: str, *theme_names: str) -> str:
        """A color that is one of `theme_names` keeps that name, and any other gets `name`."""
        for theme_name in theme_names:
            if self.theme[f"--{theme_name}"] == color:
                return f"var(--{theme_name})"
        return self._add_value(self.theme, name, color)

    def add_font(self, families: Sequence[str], name: str) -> str:
        names = (f if f in GENERIC_FAMILIES else format_css_string(f) for f in families)
        return self._add_value(self.theme, f"font-{name}", ", ".join(names))

    def add_svg(self, svg: str, name: str) -> str:
        data = quote(svg.replace('"', "'"), safe=" /=:',()")
        return self._add_value(self.images, name, f'url("data:image/svg+xml,{data}")')

    def _add_value(self, properties: dict[str, str], name: str, value: str) -> str:
        """Further values of one `name` are numbered."""
        if (name, value) not in self._references:
            self._name_counts[name] += 1
            suffix = f"-{count}" if (count := self._name_counts[name]) > 1 else ""
            properties[f"--{name}{suffix}"] = value
            self._references[name, value] = f"var(--{name}{suffix})"
        return self._references[name, value]
