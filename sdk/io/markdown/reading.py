"""A Markdown outline as one spec for each slide.

The stages are `metadata`, `normalization` and `syntax` (tokens), `tree`, `conversion` (blocks),
`slides` and `elements`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ...domain.geometry import Canvas
from ...domain.messages import format_repr
from ...domain.spec import LayoutSpec
from ...errors import SpecError
from ..records import collect_faults
from .blocks import Block, Heading, Notes, Picture, Separator, Text, get_plain_text, split_text
from .conversion import convert_tree
from .elements import ElementBuilder, build_text_element
from .metadata import parse_metadata
from .normalization import parse_tokens
from .settings import SETTING_KEYS
from .slides import COVER_LEVEL, Slide, split_slides
from .syntax import get_parser
from .tree import build_tree

SLIDE_CANVAS = Canvas(960, 540)
MAX_OUTLINE_LENGTH = 500_000  # characters, without the data of embedded images
MAX_TOTAL_LENGTH = 10_000_000
MAX_SLIDES = 1_000

_EMBEDDED_DATA = re.compile(r";base64,[A-Za-z0-9+/=]+")
_COVER_KEYS = "subtitle", "author", "authors", "institute", "date"
_MAX_NAME_LENGTH = 80


class OutlineSlide(NamedTuple):
    line: int
    spec: LayoutSpec


def parse_outline(text: str, directory: Path | None) -> list[OutlineSlide]:
    """Image paths are relative to `directory`. Without it, images must be data URIs."""
    if len(text) > MAX_TOTAL_LENGTH or len(_EMBEDDED_DATA.sub("", text)) > MAX_OUTLINE_LENGTH:
        limit = f"{MAX_OUTLINE_LENGTH:,} characters, or {MAX_TOTAL_LENGTH:,} with embedded images"
        raise SpecError.at("$", f"exceeds the limit of {limit}")
    slides = _parse_slides(re.split(r"\r\n?|\n", text))
    if not slides:
        raise SpecError.at("$", "has no slides")
    if len(slides) > MAX_SLIDES:
        raise SpecError.at("$", f"has {len(slides):,} slides; the limit is {MAX_SLIDES:,}")
    results = []
    build_title = cache(partial(build_text_element, "title"))  # a title may repeat
    with collect_faults() as faults:
        for number, slide in enumerate(slides, 1):
            elements = ElementBuilder(directory, faults, number).build_body(slide.body)
            with faults.catch_errors(prefix=f"slide {number}, line {slide.line}: "):
                title = slide.title and build_title(tuple(slide.title.runs))
                name = title.text[:_MAX_NAME_LENGTH] if title and title.text else ""
                spec = LayoutSpec(
                    SLIDE_CANVAS,
                    [title, *elements] if title else elements,
                    name=" ".join(name.split()) or None,
                    notes="\n".join(filter(None, slide.notes)) or None,
                )
                results.append(OutlineSlide(slide.line, spec))
    return results


def _parse_slides(lines: list[str]) -> list[Slide]:
    values, line_count = parse_metadata(lines)
    lines[:line_count] = [""] * line_count
    blocks = convert_tree(build_tree(parse_tokens(lines), lines))
    slides = split_slides(_add_metadata(values, blocks), _get_slide_level(values))
    return [slide for slide in slides if slide.title or slide.body]


def _add_metadata(values: Mapping[str, Sequence[str]], blocks: list[Block]) -> list[Block]:
    """A `title` adds a cover, unless the first heading repeats it."""
    notes: list[Block] = [
        Notes(1, f"{key}: {', '.join(strings)}")
        for key, strings in values.items()
        if key not in {"title", *_COVER_KEYS, *SETTING_KEYS}
    ]
    details = [block for key in _COVER_KEYS for block in _convert_value(values, key)]
    if values.get("subtitle") and details and isinstance(details[0], Text):
        details[0] = Text(1, "subtitle", details[0].runs)
    title, others = split_text(_convert_value(values, "title"))
    visible = (pair for pair in enumerate(blocks) if not isinstance(pair[1], Notes | Picture))
    index, first = next(visible, (0, None))
    is_cover = isinstance(first, Heading) and first.level == 1
    heading_text = get_plain_text(first.runs) if isinstance(first, Heading) else ""
    if is_cover and get_plain_text(title).casefold() in ("", heading_text.casefold()):
        return [*blocks[: index + 1], *details, *others, *notes, *blocks[index + 1 :]]
    if not (title or details):
        return [*others, *notes, *blocks]
    cover = [*[Heading(1, COVER_LEVEL, title)] * bool(title), *details, *others, *notes]
    return [*cover, *blocks[:index], Separator(1), *blocks[index:]]


def _convert_value(values: Mapping[str, Sequence[str]], key: str) -> list[Block]:
    """A value has inline Markdown."""
    text = ", ".join(filter(None, values.get(key, ())))
    return convert_tree(build_tree(get_parser().parseInline(text), [text])) if text else []


def _get_slide_level(values: Mapping[str, Sequence[str]]) -> int | None:
    strings = values.get("slide-level")
    if strings and strings[-1] not in map(str, range(1, 7)):
        raise SpecError.at("$", f"slide-level must be from 1 to 6, got {format_repr(strings[-1])}")
    return int(strings[-1]) if strings else None
