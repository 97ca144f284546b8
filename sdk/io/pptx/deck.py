"""The records that the reader stores for a slide. This module needs no optional library."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs

from ...domain.geometry import Box
from ...domain.layout import Element, Layout

_MIN_FONT_SCALE = 8 / 540


class SlideRecord(NamedTuple):
    layout: Layout  # as it was read, with `origin` None
    master_shapes: tuple[Element, ...]  # drawn from the master and the slide layout, back to front
    template_boxes: Mapping[str, Box]  # by placeholder id, its box on the slide layout


@attrs.frozen(eq=False)
class Deck:
    content: bytes
    slides: tuple[SlideRecord, ...]


def get_deck(layout: Layout) -> Deck | None:
    content = layout.origin.file.content if layout.origin else None
    return content if isinstance(content, Deck) else None


def get_slide_index(layout: Layout) -> int | None:
    """The zero-based index of `layout` in the deck that it was read from."""
    key = layout.origin.key if layout.origin and get_deck(layout) else None
    return key if isinstance(key, int) else None


def get_slide_record(layout: Layout) -> SlideRecord:
    """For a layout that was not read from a deck, a record with no master and no template."""
    deck, index = get_deck(layout), get_slide_index(layout)
    return SlideRecord(layout, (), {}) if deck is None or index is None else deck.slides[index]


def get_min_font_size(slide: Layout) -> float:
    """The minimum of the slide's theme, or else 8 points on a slide of the standard height."""
    if slide.theme and slide.theme.min_font_size:
        return slide.theme.min_font_size
    return round(2 * min(slide.canvas.width, slide.canvas.height) * _MIN_FONT_SCALE) / 2


def is_wrap_requested(element: Element) -> bool:
    return isinstance(element.data, dict) and element.data.get("wrap") is True


def get_cover_id(element: Element) -> str | None:
    """The element that `element` is to be moved in front of."""
    cover_id = element.data.get("in_front_of") if isinstance(element.data, dict) else None
    return cover_id if isinstance(cover_id, str) and cover_id != element.id else None


def encode_connector_end(point: complex, box: Box, index: int) -> dict[str, float]:
    """`point` in fractions of `box`, as in `data["ends"][index]`. A side of 0 gives `index`."""
    return {
        "x": abs(round((point.real - box.x) / box.width, 4)) if box.width else index,
        "y": abs(round((point.imag - box.y) / box.height, 4)) if box.height else index,
    }
