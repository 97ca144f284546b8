"""Choosing between editing the deck that layouts came from and creating a new one."""

import re
from collections.abc import Sequence
from contextlib import suppress

import attrs

from ...domain.layout import Layout
from ...domain.messages import format_names
from ...errors import Fault, SpecError
from ...rendering.appearance import has_content
from ..records import collect_faults
from ..sources import FileOrStream, Source, is_same_path, open_source
from . import CONTENT_TYPES
from .deck import Deck, get_deck, get_slide_index
from .elements import LABEL_NAMESPACE
from .matching import has_similar_slide, list_decks, match_slides
from .native.deck import build_native_deck
from .nodes import get_attribute
from .package import CONTENT_TYPES_PART, Package, open_package
from .reading import SlideLoader, parse_deck
from .selection import select_slides

_AUTOMATIC_PREFIX = re.compile(rb"(?<=[<:]ns)\d+")  # lxml numbers prefixes in order of creation
_TIMESTAMP_PART = "docprops/core.xml"
_NEW_DECK_HINT = (
    "to get a new deck of plain boxes, write attrs.evolve(layout, origin=None) to a new file"
)


def write_deck(
    layouts: Sequence[Layout],
    source: FileOrStream | None,
    target: Source,
    template: bytes | None = None,
) -> bytes:
    """The content for `target`, which the caller writes."""
    suffix = target.base_name.suffix.lower()
    if template is not None:
        _check_template_use(layouts, source)
        return _create_deck(layouts, suffix, template)
    if source is not None:
        return _write_over_source(layouts, source, suffix)
    decks = list({deck.content: deck for deck in list_decks(layouts)}.values())
    # The reader sets none of these, so a layout that has one is not an edit of `target`.
    is_generated = any(x.theme or any(e.image or e.table for e in x) for x in layouts)
    existing = None if decks or is_generated else _read_existing_deck(target)
    if existing and (not layouts or has_similar_slide(layouts, existing)):
        decks = [] if _is_generated(existing) else [existing]
    if not decks:
        return _create_deck(layouts, suffix)
    try:
        return _write_over_origin(layouts, decks, target, suffix)
    except SpecError as error:
        if all(fault.path == "$.path" for fault in error.faults):
            raise
        if all(map(_is_generated, decks)):
            return _create_deck(layouts, suffix)
        raise SpecError([*error.faults, Fault("$", _NEW_DECK_HINT)]) from None


def _check_template_use(layouts: Sequence[Layout], source: FileOrStream | None) -> None:
    """An edit keeps the masters of its deck, and a new deck would lose its pictures and formats."""
    if source is not None:
        raise SpecError.at("$.template", "applies to a new deck, so it cannot be used with source")
    if list_decks(layouts):
        message = "applies to a new deck, but the layouts are slides of a deck with its own masters"
        raise SpecError([Fault("$.template", message), Fault("$", _NEW_DECK_HINT)])


def _write_over_source(layouts: Sequence[Layout], source: FileOrStream, suffix: str) -> bytes:
    """Slides without a layout keep their indexes, and the others take the order of `layouts`."""
    with open_source(source) as file:
        content = file.read_bytes()
        origin_decks = (deck for deck in list_decks(layouts) if deck.content == content)
        deck = next(origin_decks, None) or parse_deck(content)
        indexes = match_slides(layouts, deck)
        _check_slides(layouts, deck, indexes, may_change_ids=False)
        replacements = dict(zip(sorted(indexes), indexes, strict=True))
        order = [replacements.get(index, index) for index in range(len(deck.slides))]
        return _edit_deck(layouts, deck, indexes, order, suffix)


def _write_over_origin(
    layouts: Sequence[Layout], decks: Sequence[Deck], target: Source, suffix: str
) -> bytes:
    """The result has exactly the slides in `layouts`."""
    if len(decks) > 1:
        message = f"are slides of {len(decks)} decks; write each deck to its own file"
        raise SpecError.at("$.layouts", message)
    deck, indexes = decks[0], match_slides(layouts, decks[0])
    pairs = zip(layouts, indexes, strict=True)
    if any(get_slide_index(layout) not in (None, index) for layout, index in pairs):
        raise SpecError.at("$.layouts", "are not all distinct slides of the deck")
    if len(indexes) < len(deck.slides) and _is_origin_file(layouts, target):
        message = (
            f"writing {len(indexes)} of the {len(deck.slides)} slides over {target.name} would"
            " delete the others; pass source= to keep them, or write to another file"
        )
        raise SpecError.at("$.path", message)
    _check_slides(layouts, deck, indexes, may_change_ids=True)
    return _edit_deck(layouts, deck, indexes, indexes, suffix)


def _check_slides(
    layouts: Sequence[Layout], deck: Deck, indexes: Sequence[int], *, may_change_ids: bool
) -> None:
    """Without an origin, only equal ids show that a layout is the slide at its index."""
    with collect_faults() as faults:
        for k, (layout, index) in enumerate(zip(layouts, indexes, strict=True)):
            slide = deck.slides[index].layout
            with faults.catch_errors(f"$[{k}]"):
                if layout.canvas != slide.canvas:
                    raise SpecError.at("$.canvas", f"must equal the slide's: {slide.canvas}")
                ids = sorted(slide.by_id.keys() ^ layout.by_id.keys())
                if ids and not (may_change_ids and get_deck(layout)):
                    message = f"differ from the shapes of slide {index + 1} by {format_names(ids)}"
                    raise SpecError.at("$.elements", message)


def _edit_deck(
    layouts: Sequence[Layout], deck: Deck, indexes: Sequence[int], order: Sequence[int], suffix: str
) -> bytes:
    from .updating import update_slide  # it imports python-pptx, which is slow

    with open_package(deck.content) as package:
        loader, parts = SlideLoader(package), [part for _, part in package.list_slides()]
        with collect_faults() as faults:
            for k, (layout, index) in enumerate(zip(layouts, indexes, strict=True)):
                if layout != (slide := deck.slides[index].layout):
                    with faults.catch_errors(f"$[{k}]"):
                        tree = loader.load_slide(parts[index])
                        update_slide(package, parts[index], tree, slide, layout)
        select_slides(package, order)
        package.set_content_type(suffix)
        return package.serialize()


def _create_deck(layouts: Sequence[Layout], suffix: str, template: bytes | None = None) -> bytes:
    if template is not None or any(map(has_content, layouts)):
        return build_native_deck(
            layouts, template, CONTENT_TYPES.get(suffix, CONTENT_TYPES[".pptx"])
        )
    from .writing import build_deck

    package = Package(build_deck(layouts))
    package.set_content_type(suffix)
    return package.serialize()


def _read_existing_deck(target: Source) -> Deck | None:
    """Layouts loaded from JSON have no origin, but may overwrite the deck that they came from."""
    with suppress(SpecError), open_source(target):
        if target.path and target.path.is_file():
            return parse_deck(target.read_bytes())
    return None


def _is_origin_file(layouts: Sequence[Layout], target: Source) -> bool:
    """Whether `target` holds the deck that is being edited."""
    if not (target.path and target.path.is_file()):
        return False
    decks = list_decks(layouts)
    paths = {layout.origin.file.path for layout in layouts if layout.origin}
    if not decks or any(is_same_path(path, target.path) for path in paths):
        return True
    with open_source(target):
        return target.read_bytes() == decks[0].content


def _is_generated(deck: Deck) -> bool:
    """Whether `build_deck` reproduces `deck` from its layouts, so replacing it loses nothing."""
    from .writing import build_deck

    with suppress(SpecError), open_package(deck.content) as package:
        parts = [part for _, part in package.list_slides()]
        contents = map(package.read_part, parts)
        if any(b"</p:sp>" in xml and LABEL_NAMESPACE.encode() not in xml for xml in contents):
            return False
        # A slide with no stored name is read as "slide N".
        stored_names = (get_attribute(package.load_part(part), "cSld", "name") for part in parts)
        pairs = zip(deck.slides, stored_names, strict=True)
        rebuilt = Package(build_deck([attrs.evolve(s.layout, name=name) for s, name in pairs]))
        return package.entries.keys() == rebuilt.entries.keys() and all(
            _AUTOMATIC_PREFIX.sub(b"", package.read_part(part))
            == _AUTOMATIC_PREFIX.sub(b"", rebuilt.read_part(part))
            for part in package.entries.keys() - {CONTENT_TYPES_PART, _TIMESTAMP_PART}
        )
    return False
