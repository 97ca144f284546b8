"""The theme of a spec, and its defaults for each medium and canvas."""

import math
import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import IO, Annotated, Any, ClassVar, Literal

import attrs

from .assets import ASSET_FIELD, AssetSource
from .content import Font
from .field_types import FieldType, ListOf, Number, Schema, reject_value
from .geometry import Box, Canvas
from .roles import SCREEN_MEDIA, Medium
from .value import Length, Name, Nested, Positive, Value

MIN_TYPE_SCALE, MAX_TYPE_SCALE = 1.08, 2
_COLOR_PATTERN = "^#([0-9a-fA-F]{3}){1,2}$"
_PHONE_WIDTH = 390  # in points


class _ColorField(FieldType):
    def read(self, value: Any, from_json: bool) -> str:
        if not (isinstance(value, str) and re.fullmatch(_COLOR_PATTERN, value)):
            reject_value('a hexadecimal color such as "#1f4fd8"', value)
        return value

    def schema(self) -> Schema:
        return {"type": "string", "pattern": _COLOR_PATTERN}


Color = Annotated[str, _ColorField()]
_TypeScale = Annotated[float, Number(MIN_TYPE_SCALE, MAX_TYPE_SCALE)]
TemplateKind = Literal["cover", "section", "content", "untitled"]
_File = str | os.PathLike[str] | IO[bytes]


@attrs.frozen(kw_only=True)
class Colors(Value):
    """A theme's colors. Those that are unset are derived from `background` and `accent`."""

    background: Color | None = None
    surface: Color | None = None
    text: Color | None = None
    muted_text: Color | None = None
    accent: Color | None = None
    accent_text: Color | None = None


@attrs.frozen(kw_only=True)
class PageTemplate(Value):
    """Where a template puts the content of one kind of slide. Boxes are in fractions of the canvas,
    and font sizes in fractions of its width.

    The boxes are clear of the template's logos and footers. `body` holds everything but the title.
    """

    name: Name  # of the slide layout
    kind: TemplateKind
    body: Box
    title: Box | None = None
    title_anchor: Literal["top", "middle", "bottom"] = "top"
    title_font: Font | None = None
    title_color: Color | None = None
    body_font: Font | None = None
    colors: Colors | None = None  # in place of the theme's
    image: Box | None = None  # for the image of a cover or a section; the text is narrowed for it

    def get_font_sizes(self, canvas: Canvas) -> tuple[float | None, float | None]:
        """The sizes of `title_font` and `body_font` in the units of `canvas`."""
        title, body = (
            round(font.size * canvas.width, 4) if font and font.size else None
            for font in (self.title_font, self.body_font)
        )
        return title, body


@attrs.frozen(kw_only=True)
class Theme(Value):
    """Fonts, spacing and colors. Defaults follow from the model and the canvas."""

    ranges = (("min_font_size", "font_size"),)
    font_family: Name = "Arial"
    heading_font_family: Name | None = None
    fallback_font_family: Name | None = None  # measures a missing family, which otherwise raises
    fallback_width_scale: Annotated[float, Number(0.5, 2)] | None = None  # on the fallback's widths
    font_files: Annotated[Sequence[AssetSource], ListOf(ASSET_FIELD, 0, 32)] = ()
    min_font_size: Positive | None = None
    font_size: Positive | None = None  # of body text
    type_scale: _TypeScale | None = None  # heading size / body size
    spacing: Length | None = None  # between siblings
    margin: Length | None = None
    colors: Colors | None = None
    pages: Annotated[Sequence[PageTemplate], ListOf(Nested(PageTemplate), 0, 64)] = ()

    # Injected by `sdk/__init__.py`, because the domain must not import `io`.
    _pptx_reader: ClassVar[Callable[[_File, Canvas | None], "Theme"]]

    @staticmethod
    def from_pptx(path: _File, *, canvas: Canvas | None = None) -> "Theme":
        """The fonts, colors, sizes, margin and pages of a deck or template.

        Lengths are in points, or scaled from the slide's width to that of `canvas`.
        """
        return Theme._pptx_reader(path, canvas)

    def find_page(self, name: str | None) -> PageTemplate | None:
        return next((page for page in self.pages if page.name == name), None)


def compute_pixel_size(medium: Medium | None, canvas: Canvas) -> float:
    """Canvas units per CSS pixel of a screen or page; it differs from 1 for device pixels."""
    is_phone = medium == "mobile-ui" and not canvas.is_open and canvas.height >= 1.7 * canvas.width
    if canvas.width < 100:
        return canvas.width / (1280 if medium == "web" else _PHONE_WIDTH)
    return canvas.width / _PHONE_WIDTH if is_phone and canvas.width >= 700 else 1


def compute_min_font_size(medium: Medium | None, canvas: Canvas) -> float:
    height = canvas.width if canvas.is_open else canvas.height
    if medium == "slides":
        return min(canvas.width / 80, height / 45)
    if medium in SCREEN_MEDIA:
        return 12 * compute_pixel_size(medium, canvas)
    size = math.sqrt(canvas.width * height) / 50
    return max(size, 10) if medium == "poster" and max(canvas.width, height) >= 100 else size


@lru_cache(maxsize=64)
def resolve_theme(theme: Theme | None, medium: Medium | None, canvas: Canvas) -> Theme:
    """`theme` with `min_font_size` set. Engines choose the other lengths that are unset."""
    theme = theme or Theme()
    if theme.min_font_size is not None:
        return theme
    size = float(f"{compute_min_font_size(medium, canvas):.3g}")
    return attrs.evolve(theme, min_font_size=min(size, theme.font_size or size))
