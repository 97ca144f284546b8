"""The division of an outline's blocks into slides."""

import statistics
from collections.abc import Sequence
from itertools import pairwise, takewhile

import attrs

from .blocks import Block, Heading, Notes, Picture, Separator, Text, format_as_notes, get_plain_text

COVER_LEVEL = 0  # of the title in the metadata

_MAX_SUBTITLE_LENGTH = 160  # of all text below the title of a cover or a section slide
_MIN_SEPARATOR_COUNT = 2


@attrs.define
class Slide:
    line: int
    title: Heading | None = None
    body: list[Block] = attrs.Factory(list)
    notes: list[str] = attrs.Factory(list)


def split_slides(blocks: Sequence[Block], slide_level: int | None) -> list[Slide]:
    """A heading of `slide_level` or above starts a slide, and None infers that level."""
    visible = [block for block in blocks if not isinstance(block, Notes)]
    first = next((block for block in visible if isinstance(block, Heading)), None)
    cover = first if first and first.level <= 1 else None
    delimited_level = _find_delimited_level(visible)
    subtitle = cover and _find_subtitle(visible, cover, delimited_level is not None)
    level = slide_level or delimited_level or _infer_slide_level(visible, subtitle)
    slides = _group_blocks(blocks, level, subtitle)
    for previous, slide in zip([None, *slides], slides, strict=False):
        if slide.title is None:
            slide.title = previous.title if previous else None
        elif slide.title is cover or slide.title.level < level:
            _label_subtitles(slide, is_cover=previous is None)
    return slides


def _group_blocks(blocks: Sequence[Block], level: int, subtitle: Heading | None) -> list[Slide]:
    slides, slide, is_in_notes = list[Slide](), Slide(1), False
    can_take_title = True
    is_delimited = True  # while only separators have started slides, pictures may precede a title
    for block in blocks:
        is_title = (
            isinstance(block, Heading)
            and block is not subtitle
            and block.level <= max(level, slide.title.level if slide.title else 0)
        )
        if (is_title and not can_take_title) or block == Separator(block.line):
            if slide.title or slide.body:
                slides.append(slide)
                slide, is_delimited = Slide(block.line), is_delimited and not is_title
            is_in_notes, can_take_title = False, True
        if isinstance(block, Separator):
            is_in_notes = block.starts_notes
        elif isinstance(block, Heading) and can_take_title:
            slide.title, slide.line, is_in_notes = block, block.line, False
            can_take_title = False
        elif is_in_notes or isinstance(block, Notes):
            slide.notes.append(format_as_notes(block))
        else:
            slide.body.append(block)
            can_take_title = can_take_title and is_delimited and isinstance(block, Picture)
    if slide.title or slide.body or not slides:
        return [*slides, slide]
    slides[-1].notes += slide.notes
    return slides


def _find_subtitle(blocks: Sequence[Block], cover: Heading, is_delimited: bool) -> Heading | None:
    """A lower heading directly below the cover's, if it has no content for a slide of its own."""
    rest = iter(blocks[blocks.index(cover) + 1 :])
    heading = next(rest, None)
    if not isinstance(heading, Heading) or heading.level <= cover.level:
        return None

    def is_content(block: Block) -> bool:
        is_next_heading = isinstance(block, Heading) and block.level <= heading.level
        return not (is_next_heading or isinstance(block, Separator))

    content = list(takewhile(is_content, rest))
    return heading if not content or (is_delimited and _is_brief(content)) else None


def _find_delimited_level(blocks: Sequence[Block]) -> int | None:
    """The usual level of a title, if a separator precedes most slides, as it does in Marp."""
    levels = [
        block.level
        for previous, block in pairwise(blocks)
        if isinstance(block, Heading) and previous == Separator(previous.line)
    ]
    heading_count = sum(isinstance(block, Heading) for block in blocks)
    if len(levels) < _MIN_SEPARATOR_COUNT or heading_count > 2 * (len(levels) + 1):
        return None
    return statistics.mode(sorted(levels, reverse=True))


def _infer_slide_level(blocks: Sequence[Block], subtitle: Heading | None) -> int:
    """The highest level whose headings are not mostly those of sections."""
    sections: list[tuple[int, list[Block]]] = []  # each heading's level and direct content
    for block in blocks:
        if isinstance(block, Heading):
            sections += [(block.level, [])] * (block is not subtitle)
        elif sections and not isinstance(block, Separator):
            sections[-1][1].append(block)
    heading_levels = [level for level, _ in sections]
    levels = sorted(set(heading_levels)) or [1]
    for level, lower_level in pairwise(levels):
        entries = [
            (content, next_level > level)
            for (own_level, content), (next_level, _) in pairwise([*sections, (0, [])])
            if own_level == level
        ]
        slide_count = sum(bool(content) and not is_parent for content, is_parent in entries)
        if level <= 1:  # a section by convention, unless few of them have lower headings
            is_section = heading_levels.count(lower_level) >= slide_count
        else:
            section_count = sum(is_parent and _is_brief(content) for content, is_parent in entries)
            is_section = section_count > max(1, len(entries) / 2)
        if level != COVER_LEVEL and not is_section:
            return level
    return levels[-1]


def _is_brief(blocks: Sequence[Block]) -> bool:
    """Whether the `blocks` can be the subtitles of a cover or a section slide."""
    texts = [
        get_plain_text(block.runs)
        for block in blocks
        if isinstance(block, Heading) or (isinstance(block, Text) and block.label == "text")
    ]
    return len(texts) == len(blocks) and sum(map(len, texts)) <= _MAX_SUBTITLE_LENGTH


def _label_subtitles(slide: Slide, is_cover: bool) -> None:
    """On a cover, what follows the first subtitle stays text: it names the author or the date."""
    if not _is_brief([block for block in slide.body if not isinstance(block, Picture)]):
        return
    for index, block in enumerate(slide.body):
        if isinstance(block, Heading | Text):
            slide.body[index] = Text(block.line, "subtitle", block.runs)
            if is_cover:
                break
