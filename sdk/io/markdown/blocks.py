"""The blocks of an outline, between its syntax tree and its slides. `line` is 1-based."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import attrs

from ...text.spans import TextRun
from ...text.styles import Alignment

Runs = Sequence[TextRun]


@attrs.frozen
class Heading:
    line: int
    level: int
    runs: Runs


@attrs.frozen
class Text:
    """One paragraph, list item or code block. Consecutive ones may share an element."""

    line: int
    label: Literal["subtitle", "text", "bullets", "quote", "code", "caption", "footnote"]
    runs: Runs
    level: int = 0  # of a list item
    number: int | None = None


@attrs.frozen
class Table:
    line: int
    rows: Sequence[Sequence[Runs]]
    alignments: Mapping[int, Alignment]  # by column index


@attrs.frozen
class Picture:
    line: int
    source: str
    alt: str
    caption: str
    link: str | None


@attrs.frozen
class Columns:
    line: int
    columns: Sequence[Sequence["Block"]]


@attrs.frozen
class Notes:
    line: int
    text: str


@attrs.frozen
class Separator:
    """It starts a new slide or, with `starts_notes`, the notes of the current one."""

    line: int
    starts_notes: bool = False


type Block = Heading | Text | Table | Picture | Columns | Notes | Separator


def concatenate_runs(parts: Iterable[Runs], separator: str) -> list[TextRun]:
    return [run for runs in parts for run in (TextRun(separator), *runs)][1:]


def get_plain_text(runs: Runs) -> str:
    return "".join(run.text for run in runs)


def split_text(blocks: Iterable[Block]) -> tuple[list[TextRun], list[Block]]:
    """The text of `blocks` as one paragraph, and the blocks that are not text."""
    paragraphs, others = list[Runs](), list[Block]()
    for block in blocks:
        if isinstance(block, Heading) or (isinstance(block, Text) and block.label != "footnote"):
            paragraphs.append([r._replace(text=r.text.replace("\n", "\v")) for r in block.runs])
        else:
            others.append(block)
    return concatenate_runs(paragraphs, "\v"), others


def format_as_notes(block: Block) -> str:
    """All text of `block`, including the targets of its links."""
    match block:
        case Text(label="bullets"):
            marker = "-" if block.number is None else f"{block.number}."
            return f"{'  ' * block.level}{marker} {_format_runs(block.runs)}"
        case Heading() | Text():
            return _format_runs(block.runs)
        case Table():
            return "\n".join(" | ".join(map(_format_runs, row)) for row in block.rows)
        case Picture():
            source = None if block.source.startswith("data:") else block.source
            return " ".join(filter(None, (block.alt, block.caption, source, block.link)))
        case Columns():
            return "\n".join(format_as_notes(part) for column in block.columns for part in column)
        case Notes():
            return block.text
        case Separator():
            return ""


def _format_runs(runs: Runs) -> str:
    parts = (
        f"{run.text} ({run.link})" if run.link not in (None, run.text, following.link) else run.text
        for run, following in zip(runs, [*runs[1:], TextRun("")], strict=False)
    )
    return "".join(parts).replace("\v", "\n")
