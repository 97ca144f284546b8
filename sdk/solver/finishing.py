"""Completing the fields of an element that follow from its content and its box."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import attrs

from ..domain.content import Font, Image
from ..domain.images import compute_crop
from ..domain.layout import Element
from ..domain.roles import Role
from ..domain.spec import ElementSpec
from ..domain.theme import Theme
from ..text.measurement import TextBlock, measure_element
from ..text.styles import get_default_alignment, get_size_ratio, get_text_style
from ..text.typesetting import typeset_element

_BODY_SIZE_RATIO = 4 / 3  # the default body size divided by `min_font_size`
_CROP_TOLERANCE = 0.005  # relative error of the aspect ratio of a crop that is kept
_EMPTY_FONT = Font()
_create_font = lru_cache(maxsize=1024)(Font)  # validation is slow, and layouts repeat fonts


class MeasuredText(NamedTuple):
    block: TextBlock
    font: Font  # complete
    size: float  # `font.size`

    def with_size(self, size: float) -> "MeasuredText":
        if size == self.size:
            return self
        return MeasuredText(self.block, attrs.evolve(self.font, size=size), size)


def measure_text(
    element: ElementSpec | Element, role: Role, theme: Theme, proposed_font: Font | None = None
) -> MeasuredText | None:
    """None without text or a table. Each font field is from the first source that sets it:
    `element.font`, `proposed_font`, the role's defaults."""
    if element.text is None and element.table is None:
        return None
    font = merge_fonts(element.font, proposed_font)
    style = get_text_style(role, font, theme)
    if (block := measure_element(element, style, theme)) is None:
        return None
    min_size = theme.min_font_size or 0
    size = element.font.size if element.font else None
    if size is None:
        body_size = theme.font_size or _BODY_SIZE_RATIO * min_size
        size = max(font.size or round_font_size(body_size * get_size_ratio(role, theme)), min_size)
    if not (font.size == size and font.family and font.weight and font.line_height and font.align):
        font = _create_font(
            family=font.family or style.family,
            size=size,
            weight=font.weight or style.weight,
            line_height=font.line_height or style.line_height,
            align=font.align or get_default_alignment(role, block.is_rtl),
        )
    return MeasuredText(block, font, size)


def merge_fonts(pinned: Font | None, default: Font | None) -> Font:
    if pinned is None or default is None or pinned == default:
        return pinned or default or _EMPTY_FONT
    return attrs.evolve(default, **attrs.asdict(pinned, filter=lambda _, value: value is not None))


def round_font_size(size: float) -> float:
    """Rounds down to 3 significant digits, so that text that fits at `size` still does."""
    mantissa, exponent = f"{size:.9e}".split("e")
    return float(f"{mantissa[:4]}e{exponent}")


def crop_image(image: Image, role: Role | None, size: Sequence[float]) -> Image:
    """`image` with a crop for a box of `size`. An existing crop is kept if it covers that box."""
    width, height = size
    if image.crop and image.aspect:
        visible_aspect = image.aspect * image.crop.width / image.crop.height
        if abs(visible_aspect * height - width) <= _CROP_TOLERANCE * width:
            return image
    crop = compute_crop(image, role, width, height)
    return image if crop == image.crop else attrs.evolve(image, crop=crop)


def finish_element(element: Element, theme: Theme) -> Element:
    """Recomputes the crop, and the lines or table tracks if the element has a font size."""
    if element.image:
        image = crop_image(element.image, element.get_role(), (element.width, element.height))
        element = element if image is element.image else attrs.evolve(element, image=image)
    return typeset_element(element, theme) if element.font and element.font.size else element
