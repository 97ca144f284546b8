"""From the blocks of a slide to the elements of its spec."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from ...domain.content import MAX_TABLE_COLUMNS, MAX_TABLE_ROWS, Span
from ...domain.spec import ElementSpec
from ...errors import SpecError
from ...text.spans import TextRun, join_runs
from ..records import FaultCollector
from .blocks import Block, Columns, Heading, Picture, Runs, Table, Text, concatenate_runs
from .images import load_image

_GROUPED_HEADING_COUNTS = range(2, 5)
_MERGED_LABELS = "text", "bullets", "quote", "footnote"
_SUBJECTS = {Table: "the table ", Picture: "the image "}  # of error messages


def build_text_element(
    label: str, runs: Runs, numbers: Sequence[int | None] | None = None
) -> ElementSpec:
    text, spans = join_runs(runs)
    return ElementSpec(label=label, text=text, spans=spans or None, numbers=numbers)


class ElementBuilder:
    """Image paths are relative to `directory`. Errors go to `faults`, with their line numbers."""

    def __init__(self, directory: Path | None, faults: FaultCollector, slide_number: int) -> None:
        self._directory, self._faults, self._slide_number = directory, faults, slide_number

    def build_body(self, blocks: Sequence[Block]) -> list[ElementSpec]:
        """A few sub-headings are grouped with their content, so that they can become columns."""
        footnotes = [block for block in blocks if _get_merged_label(block) == "footnote"]
        blocks = [block for block in blocks if _get_merged_label(block) != "footnote"]
        starts = [index for index, block in enumerate(blocks) if isinstance(block, Heading)]
        sections = [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]
        if len(sections) in _GROUPED_HEADING_COUNTS and min(map(len, sections)) > 1:
            introduction = self._iter_elements(blocks[: starts[0]])
            elements = [*introduction, *map(self._build_group, sections)]
        else:
            elements = list(self._iter_elements(blocks))
        return [*elements, *self._iter_elements(footnotes)]

    def _build_group(self, blocks: Sequence[Block]) -> ElementSpec:
        return ElementSpec(label="group", children=list(self._iter_elements(blocks)))

    def _iter_elements(self, blocks: Sequence[Block]) -> Iterator[ElementSpec]:
        captioned = map(_label_caption, [None, *blocks], blocks)
        for label, group in groupby(captioned, _get_merged_label):
            members = list(group)
            for block in members[:1] if label else members:
                subject = _SUBJECTS.get(type(block), "")
                prefix = f"slide {self._slide_number}, line {block.line}: {subject}"
                with self._faults.catch_errors(prefix=prefix):
                    if label:
                        yield _merge_paragraphs([b for b in members if isinstance(b, Text)])
                    else:
                        yield from self._convert_block(block)

    def _convert_block(self, block: Block) -> list[ElementSpec]:
        match block:
            case Heading():
                return [build_text_element("heading", block.runs)]
            case Text():
                return [build_text_element(block.label, block.runs)]
            case Table():
                return [_build_table(block)]
            case Picture():
                image = load_image(block.source, block.alt, self._directory)
                captions = [ElementSpec(label="caption", text=block.caption)] * bool(block.caption)
                return [ElementSpec(label="image", image=image, link=block.link), *captions]
            case Columns(columns=[column]):
                return list(self._iter_elements(column))
            case Columns():
                groups = list(map(self._build_group, block.columns))
                return [ElementSpec(label="group", arrange="row", children=groups)]
        raise AssertionError(f"a slide's body cannot contain {block}")


def _label_caption(previous: Block | None, block: Block) -> Block:
    """Markdown has no captions, so people write one as an italic paragraph below the image."""
    if isinstance(previous, Picture) and isinstance(block, Text) and block.label == "text":
        return Text(
            block.line, "caption" if all(r.italic for r in block.runs) else "text", block.runs
        )
    return block


def _get_merged_label(block: Block) -> str | None:
    """Consecutive paragraphs with this label form one element, which is easier to edit."""
    return block.label if isinstance(block, Text) and block.label in _MERGED_LABELS else None


def _merge_paragraphs(blocks: Sequence[Text]) -> ElementSpec:
    runs = concatenate_runs(([TextRun("\t" * block.level), *block.runs] for block in blocks), "\n")
    numbers = [block.number for block in blocks]
    label = "caption" if blocks[0].label == "footnote" else blocks[0].label
    return build_text_element(label, runs, None if set(numbers) == {None} else numbers)


def _build_table(table: Table) -> ElementSpec:
    """Short rows are padded, and so is the header if a row is longer."""
    column_count = max(map(len, table.rows))
    if column_count > MAX_TABLE_COLUMNS or len(table.rows) > MAX_TABLE_ROWS:
        limit = f"{MAX_TABLE_ROWS:,} rows and {MAX_TABLE_COLUMNS} columns"
        raise SpecError.at("$", f"exceeds the limit of {limit}")
    cells = [
        [join_runs(runs, (row_index, index)) for index, runs in enumerate(row)]
        for row_index, row in enumerate(table.rows)
    ]
    rows = [[text for text, _ in row] + [""] * (column_count - len(row)) for row in cells]
    spans = [span for row in cells for _, cell_spans in row for span in cell_spans]
    spans += [
        Span(0, len(rows[0][index]), cell=(0, index), align=align)
        for index, align in table.alignments.items()
    ]
    return ElementSpec(label="table", table=rows, spans=spans or None)
