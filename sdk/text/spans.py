"""Text as paragraphs of runs, each of one inline format. Measurement and every exporter use it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import attrs

from ..domain.content import PARAGRAPH_SEPARATOR, Span
from ..domain.layout import Element
from ..domain.roles import Role
from .styles import MAX_BULLET_LEVEL, TASK_MARKERS, get_marker, get_marker_width

_FLAGS = "bold", "italic", "code", "strikethrough"


class TextRun(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    strikethrough: bool = False
    link: str | None = None


class TextParagraph(NamedTuple):
    """The other fields than `runs` describe an item of `bullets`. Lengths are in em.

    Its lines start at `indent`, and its `marker` is in the `marker_width` before that. A blank item
    has no marker, and neither has a task, whose text starts with a checkbox.
    """

    runs: Sequence[TextRun]
    level: int = 0
    number: int | None = None
    marker: str | None = None
    indent: float = 0
    marker_width: float = 0

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


def split_runs(
    text: str, spans: Sequence[Span] | None, cell: Sequence[int] | None = None
) -> list[TextRun]:
    """Nonempty runs that concatenate to `text`. Only the `spans` of the table `cell` apply."""
    if not spans:
        return [TextRun(text)] if text else []
    cell = cell and tuple(cell)
    boundaries = defaultdict[int, list[tuple[int, int]]](list, {0: [], len(text): []})
    for index, span in enumerate(spans):
        if span.cell == cell and span.start < min(span.end, len(text)):
            boundaries[span.start].append((index, 1))
            boundaries[min(span.end, len(text))].append((index, -1))
    counts, links = Counter[str](), dict[int, str]()  # of the spans that are open
    starts, formats = list[int](), list[TextRun]()
    for start in sorted(boundaries)[:-1]:
        for index, step in boundaries[start]:
            for name in _FLAGS:
                counts[name] += step * getattr(spans[index], name)
            if (link := spans[index].link) and links.pop(index, None) is None:
                links[index] = link
        bold, italic, code, strikethrough = (counts[name] > 0 for name in _FLAGS)
        format = TextRun(
            "", bold, italic, code, strikethrough, next(reversed(links.values()), None)
        )
        if format not in formats[-1:]:
            starts.append(start)
            formats.append(format)
    ranges = pairwise([*starts, len(text)])
    return [f._replace(text=text[a:b]) for f, (a, b) in zip(formats, ranges, strict=True)]


def split_table_runs(
    rows: Sequence[Sequence[str]], spans: Sequence[Span] | None
) -> list[list[list[TextRun]]]:
    """`split_runs` for each cell of each row, in linear time."""
    spans_by_cell = defaultdict[object, list[Span]](list)
    for span in spans or ():
        spans_by_cell[span.cell].append(span)
    return [
        [split_runs(text, spans_by_cell.get((i, j)), (i, j)) for j, text in enumerate(row)]
        for i, row in enumerate(rows)
    ]


def join_runs(runs: Sequence[TextRun], cell: Sequence[int] | None = None) -> tuple[str, list[Span]]:
    """The inverse of `split_runs`: the text and its spans."""
    spans: list[Span] = []
    end, previous = 0, TextRun("")
    for run in filter(lambda run: run.text, runs):
        start, end = end, end + len(run.text)
        if any(run[1:]) and run[1:] == previous[1:]:
            spans[-1] = attrs.evolve(spans[-1], end=end)
        elif any(run[1:]):
            flags = {name: getattr(run, name) for name in _FLAGS}
            spans.append(Span(start, end, link=run.link, cell=cell, **flags))
        previous = run
    return "".join(run.text for run in runs), spans


def slice_spans(spans: Sequence[Span] | None, start: int, end: int) -> list[Span]:
    """The spans of `text[start:end]`, given those of `text`."""
    return [
        attrs.evolve(span, start=max(span.start - start, 0), end=min(span.end, end) - start)
        for span in spans or ()
        if span.start < end and span.end > start
    ]


def list_paragraphs(element: Element) -> list[TextParagraph]:
    """The paragraphs of `element.text`. They keep `\\v`, but not the leading tabs of `bullets`."""
    if element.text is None:
        return []
    runs = split_runs(element.text, element.spans)
    return group_paragraphs(runs, element.get_role(), element.numbers)


def group_paragraphs(
    runs: Sequence[TextRun], role: Role | None, numbers: Sequence[int | None] | None = None
) -> list[TextParagraph]:
    """`list_paragraphs`, for the `runs` of a text or of a table cell."""
    if role != "bullets":
        if len(runs) == 1 and runs[0].text.isprintable():  # the usual case, without a separator
            return [TextParagraph(runs)]
        return list(map(TextParagraph, _split_at_separators(runs)))
    items, widths = [], [get_marker_width(None)] * (MAX_BULLET_LEVEL + 1)
    remaining_numbers = iter(numbers or ())
    for item_runs in _split_at_separators(runs):
        tab_count, content = 0, list[TextRun]()
        for run in item_runs:
            if not content and run.text[0] == "\t":
                tab_count += len(run.text) - len(text := run.text.lstrip("\t"))
                run = run._replace(text=text)
            if run.text:
                content.append(run)
        level, number = min(tab_count, MAX_BULLET_LEVEL), next(remaining_numbers, None)
        text = "".join(run.text for run in content)
        is_task = number is None and text[:2] in TASK_MARKERS.values()
        marker = get_marker(level, number) if text.strip() and not is_task else None
        widths[level] = max(widths[level], get_marker_width(number))
        items.append((content, level, number, marker))
    indents = list(accumulate(widths))
    return [TextParagraph(*item, indents[item[1]], widths[item[1]]) for item in items]


def _split_at_separators(runs: Sequence[TextRun]) -> Iterator[list[TextRun]]:
    paragraph: list[TextRun] = []
    previous_text = ""
    for run in runs:
        # A span boundary within CRLF must not make it two separators.
        text = run.text.removeprefix("\n") if previous_text.endswith("\r") else run.text
        for index, part in enumerate(PARAGRAPH_SEPARATOR.split(text)):
            if index:
                yield paragraph
                paragraph = []
            if part:
                paragraph.append(TextRun(part, *run[1:]))
        previous_text = run.text
    yield paragraph
