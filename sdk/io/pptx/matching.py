"""Matching layouts to the slides of a deck."""

from collections import Counter
from collections.abc import Sequence

from ...domain.layout import Layout
from ...errors import SpecError
from .deck import Deck, get_deck, get_slide_index


def match_slides(layouts: Sequence[Layout], deck: Deck) -> list[int]:
    """The slide index for each layout: by origin, or else by name, or else by index."""
    name_counts = Counter(slide.layout.name for slide in deck.slides)
    by_name = {
        slide.layout.name: index
        for index, slide in enumerate(deck.slides)
        if name_counts[slide.layout.name] == 1
    }
    same_decks = [origin for origin in list_decks(layouts) if origin.content == deck.content]
    indexes = [
        get_slide_index(layout) if get_deck(layout) in same_decks else by_name.get(layout.name)
        for layout in layouts
    ]
    matched = [index for index in indexes if index is not None]
    if len(set(matched)) == len(layouts):
        return matched
    if len(layouts) != len(deck.slides):
        message = (
            f"the deck has {len(deck.slides)} slides for {len(layouts)} layouts, which are not all"
            " distinct slides of it"
        )
        raise SpecError.at("$.layouts", message)
    return list(range(len(layouts)))


def list_decks(layouts: Sequence[Layout]) -> list[Deck]:
    """The distinct `Deck` objects. A file that was read twice gives two."""
    return list(dict.fromkeys(filter(None, map(get_deck, layouts))))


def has_similar_slide(layouts: Sequence[Layout], deck: Deck) -> bool:
    """Whether a layout and a slide share at least half the element ids of the smaller one."""
    slides_by_id: dict[str, list[Layout]] = {}
    for slide in deck.slides:
        for id_ in slide.layout.by_id:
            slides_by_id.setdefault(id_, []).append(slide.layout)
    blank_names = {slide.layout.name for slide in deck.slides if not slide.layout.elements}
    return any(not layout.elements and layout.name in blank_names for layout in layouts) or any(
        2 * len(layout.by_id.keys() & slide.by_id.keys())
        >= min(len(layout.elements), len(slide.elements))
        for layout in layouts
        for id_ in layout.by_id
        for slide in slides_by_id.get(id_, ())
    )
