"""SVG tags and rectangles. Lengths are in pixels."""

import hashlib
import re
from typing import NamedTuple, Self

from ..domain.geometry import BoxLike
from ..domain.links import is_safe_link
from .style import escape_markup, sanitize_text

AttributeValue = str | float | None


def compute_id(data: bytes) -> str:
    return f"id-{hashlib.blake2b(data, digest_size=8).hexdigest()}"


def format_number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").removesuffix(".")


def format_tag(name: str, content: str = "", /, **attributes: AttributeValue) -> str:
    """`content` is markup. Attribute values are escaped, and `_` in their names becomes `-`."""
    text = "".join(
        f' {key.replace("_", "-")}="'
        f'{escape_markup(value) if isinstance(value, str) else format_number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{text}>{content}</{name}>" if content else f"<{name}{text}/>"


def format_css_string(text: str) -> str:
    """A quoted string, which cannot end the declaration or the `style` element."""
    escaped = re.sub(r"[^\w ,.-]", lambda match: f"\\{ord(match[0]):x} ", sanitize_text(text))
    return f'"{escaped}"'


def format_link(content: str, link: str | None) -> str:
    """`content` within an anchor, if `link` is safe."""
    return format_tag("a", content, href=link) if link and is_safe_link(link) else content


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float = 0

    @classmethod
    def from_box(cls, box: BoxLike, scale: float, radius: float = 0) -> Self:
        return cls(*(scale * value for value in (box.x, box.y, box.width, box.height, radius)))

    def inset(self, distance: float) -> "Rect":
        x, y, width, height, radius = self
        distance = min(distance, width / 2, height / 2)
        size = width - 2 * distance, height - 2 * distance
        return Rect(x + distance, y + distance, *size, max(radius - distance, 0))

    def fit_aspect(self, aspect: float) -> "Rect":
        """The largest centred rectangle with this `aspect` ratio."""
        width, height = min(self.width, self.height * aspect), min(self.height, self.width / aspect)
        x, y = self.x + (self.width - width) / 2, self.y + (self.height - height) / 2
        return Rect(x, y, width, height, self.radius)

    def render(self, fill: str | None = None, **attributes: AttributeValue) -> str:
        x, y, width, height, radius = self
        geometry = {"x": x, "y": y, "width": width, "height": height, "rx": radius or None}
        return format_tag("rect", fill=fill or "none", **geometry, **attributes)

    def render_viewport(self, content: str, width: float, height: float) -> str:
        """Maps `content`, with coordinates from (0, 0) to (`width`, `height`), to the rectangle."""
        matrix = self.width / width, 0, 0, self.height / height, self.x, self.y
        return format_tag("g", content, transform=f"matrix({' '.join(f'{v:.7g}' for v in matrix)})")
