"""From the syntax tree to a flat list of blocks.

What an element cannot contain, such as an image in a table cell, follows that element.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import get_args

import attrs

from ...domain.links import encode_link
from ...text.spans import TextRun
from ...text.styles import MAX_BULLET_LEVEL, TASK_MARKERS, Alignment
from .blocks import (
    Block,
    Columns,
    Heading,
    Notes,
    Picture,
    Runs,
    Separator,
    Table,
    Text,
    format_as_notes,
    split_text,
)
from .inlines import SOFT_BREAK, convert_to_script, normalize_spaces, split_at_urls
from .lists import get_item_number
from .settings import is_directive, strip_heading_attributes, strip_image_attributes
from .tree import Node

Children = Iterable[Node | str]

_PLAIN = TextRun("")
_FLAGS_BY_TAG = {
    **dict.fromkeys(("strong", "b", "summary"), "bold"),
    **dict.fromkeys(("em", "i", "cite", "var"), "italic"),
    **dict.fromkeys(("s", "del", "strike"), "strikethrough"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
}
_BLOCK_TAGS = re.compile(
    "p|h[1-6r]|[uo]l|li|pre|blockquote|table|t[rdh]|figcaption|notes(_marker)?|columns"
)


def convert_tree(root: Node) -> list[Block]:
    converter = _Converter(root)
    blocks = converter.convert_nodes(root.children, _PLAIN)
    for label in list(converter.footnotes):  # no text refers to these
        if label in converter.footnotes:
            blocks += converter.convert_footnote(label)
    return blocks


def _iter_descendants(node: Node) -> Iterator[Node | str]:
    for child in node.children:
        yield child
        if isinstance(child, Node):
            yield from _iter_descendants(child)


def _demote_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Within a container, headings and separators do not start slides."""
    for block in blocks:
        if isinstance(block, Heading):
            yield Text(block.line, "text", [run._replace(bold=True) for run in block.runs])
        elif not isinstance(block, Separator):
            yield block


class _Converter:
    """The `format` of a method is a run whose fields its text inherits."""

    def __init__(self, root: Node) -> None:
        self.footnotes = defaultdict[str, list[Node]](list)  # those that are not converted yet
        for node in _iter_descendants(root):
            if isinstance(node, Node) and node.tag == "footnote":
                self.footnotes[node.get_attribute("label")].append(node)
        self._footnote_numbers: dict[str, int] = {}
        self._is_in_footnote = False

    def convert_nodes(self, nodes: Children, format: TextRun, line: int = 1) -> list[Block]:
        blocks, runs, deferred = list[Block](), list[TextRun](), list[Block]()
        has_text = False
        for item in (*self._iter_content(nodes, format), []):
            if isinstance(item, TextRun):
                runs.append(item)
                has_text = has_text or bool(item.text.strip())
            elif isinstance(item, list):  # it ends the paragraph
                paragraph = normalize_spaces(runs)
                blocks += [Text(line, "text", paragraph)] * bool(paragraph) + deferred + item
                runs, deferred, has_text = [], [], False
            else:
                (deferred if has_text else blocks).append(item)
        return blocks

    def _convert_children(self, node: Node, format: TextRun) -> list[Block]:
        return list(_demote_blocks(self.convert_nodes(node.children, format, node.line)))

    def _iter_content(
        self, nodes: Children, format: TextRun
    ) -> Iterator[TextRun | Block | list[Block]]:
        """Runs, blocks that are written within a paragraph, and lists of block-level content."""
        follows_image = False
        for node in nodes:
            if isinstance(node, str):
                text = strip_image_attributes(node) if follows_image else node
                yield from split_at_urls(format._replace(text=text))
            elif _BLOCK_TAGS.fullmatch(node.tag):
                yield self._convert_block(node, format)
            else:
                yield from self._iter_inline(node, format)
            follows_image = isinstance(node, Node) and node.tag == "img"

    def _iter_inline(self, node: Node, format: TextRun) -> Iterator[TextRun | Block | list[Block]]:
        title, label = node.get_attribute("title"), node.get_attribute("label")
        match node.tag, node.children:
            case "softbreak", _:
                yield format._replace(text=SOFT_BREAK)
            case "hardbreak" | "br", _:
                yield TextRun("\v")
            case "img", _:
                source, alt = map(node.get_attribute, ("src", "alt"))
                yield Picture(node.line, source, alt, title, format.link)
            case "comment", [str(text)]:
                if not is_directive(text := textwrap.dedent(text).strip()):
                    yield Notes(node.line, text)
            case "sup" | "sub", [str(text)]:
                yield format._replace(text=convert_to_script(text, node.tag))
            case "a", children:
                link = encode_link(destination := node.get_attribute("href"))
                is_empty = not any(children)
                yield from self._iter_content(children, format._replace(link=link))
                if destination and (is_empty or not link) and children != [destination]:
                    yield format._replace(text=f" ({destination})")
                if title:
                    yield Notes(node.line, title)
            case "footnote_reference", _ if (
                label in self.footnotes or label in self._footnote_numbers
            ):
                yield format._replace(text=self._get_footnote_marker(label))
                if label in self.footnotes and not self._is_in_footnote:
                    yield from self.convert_footnote(label)
            case "footnote_reference", _:
                yield format._replace(text=f"[^{label}]")
            case "footnote", _:
                pass
            case tag, children:
                if flag := _FLAGS_BY_TAG.get(tag):
                    format = format._replace(**{flag: True})  # type: ignore[arg-type]
                yield from self._iter_content(children, format)
                if tag in ("summary", "aside", "fenced_div", "column"):
                    yield []

    def _get_footnote_marker(self, label: str) -> str:
        number = self._footnote_numbers.setdefault(label, len(self._footnote_numbers) + 1)
        return convert_to_script(str(number), "sup")

    def convert_footnote(self, label: str) -> list[Block]:
        nodes, marker = self.footnotes.pop(label), TextRun(self._get_footnote_marker(label) + " ")
        self._is_in_footnote = True
        runs, others = split_text(b for n in nodes for b in self._convert_children(n, _PLAIN))
        self._is_in_footnote = False
        return [Text(nodes[0].line, "footnote", [marker, *runs]), *others]

    def _convert_block(self, node: Node, format: TextRun) -> list[Block]:
        match node.tag:
            case "hr" | "notes_marker":
                return [Separator(node.line, starts_notes=node.tag != "hr")]
            case "pre":
                return _convert_code(node)
            case "ul" | "ol":
                return self._convert_list(node, format)
            case "table":
                return self._convert_table(node, format)
            case "notes":
                texts = map(format_as_notes, self._convert_children(node, _PLAIN))
                return [Notes(node.line, "\n".join(filter(None, texts)))]
            case "columns":
                return self._convert_columns(node, format)
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                runs, others = split_text(self._convert_children(node, format))
                runs = strip_heading_attributes(runs)
                return [
                    Heading(node.line, int(node.tag[1]), runs) if runs else Separator(node.line),
                    *others,
                ]
        label = {"blockquote": "quote", "figcaption": "caption"}.get(node.tag, "text")
        return [
            attrs.evolve(block, label=label)  # type: ignore[arg-type]
            if isinstance(block, Text) and block.label == "text"
            else block
            for block in self._convert_children(node, format)
        ]

    def _convert_list(self, node: Node, format: TextRun) -> list[Block]:
        blocks, deferred = list[Block](), list[Block]()
        number: int | None = None
        for item in node.children:
            if not (isinstance(item, Node) and item.tag == "li"):
                blocks += _demote_blocks(self.convert_nodes([item], format, node.line))
                continue
            number = get_item_number(item, node, number)
            parts: list[Block] = []
            for part in self._convert_children(item, format):
                is_deferred = isinstance(part, Notes | Picture) or _has_label(part, "footnote")
                (deferred if is_deferred else parts).append(part)
            count = next((i for i, p in enumerate(parts) if not _has_label(p, "text")), len(parts))
            runs, _ = split_text(parts[:count])
            if isinstance(checked := item.attributes.get("checked"), bool):
                runs.insert(0, TextRun(TASK_MARKERS[checked]))
            blocks += [Text(item.line, "bullets", runs, 0, number)] * bool(runs)
            blocks += map(_indent_item, parts[count:])
        return blocks + deferred

    def _convert_columns(self, node: Node, format: TextRun) -> list[Block]:
        columns, others = list[list[Block]](), list[Block]()
        for child in node.children:
            column: list[Block] = []
            for block in self.convert_nodes([child], format, node.line):
                if isinstance(block, Notes) or _has_label(block, "footnote"):
                    others.append(block)
                elif not isinstance(block, Separator):
                    column.append(block)
            columns += [column] * bool(column)
        return [*[Columns(node.line, columns)] * bool(columns), *others]

    def _convert_table(self, node: Node, format: TextRun) -> list[Block]:
        rows, others = list[list[Runs]](), list[Block]()
        alignments: dict[int, Alignment] = {}
        for child in node.children:
            is_section = isinstance(child, Node) and child.tag in ("thead", "tbody")
            for row in child.children if isinstance(child, Node) and is_section else [child]:
                if not (isinstance(row, Node) and row.tag == "tr"):
                    others += self.convert_nodes([row], format, node.line)
                    continue
                rows.append([])
                for cell in row.children:
                    runs, blocks = split_text(self.convert_nodes([cell], format, row.line))
                    others += blocks
                    if len(rows) == 1 and (align := _get_alignment(cell)):
                        alignments[len(rows[0])] = align
                    if runs or (isinstance(cell, Node) and cell.tag in ("td", "th")):
                        rows[-1].append(runs)
        tables = [Table(node.line, rows, alignments)] if any(map(any, rows)) else []
        return [*tables, *_demote_blocks(others)]


def _get_alignment(cell: Node | str) -> Alignment | None:
    """The parser gives the `:` markers of a table as the style of its cells."""
    if not (isinstance(cell, Node) and cell.tag in ("td", "th")):
        return None
    value = cell.get_attribute("align") or cell.get_attribute("style").removeprefix("text-align:")
    return next((align for align in get_args(Alignment) if align == value), None)


def _has_label(block: Block, label: str) -> bool:
    return isinstance(block, Text) and block.label == label


def _indent_item(block: Block) -> Block:
    if isinstance(block, Text) and block.label == "bullets":
        return attrs.evolve(block, level=min(block.level + 1, MAX_BULLET_LEVEL))
    return block


def _convert_code(node: Node) -> list[Block]:
    parts = (
        part if isinstance(part, str) else "\n" if part.tag == "br" else part.get_attribute("alt")
        for part in _iter_descendants(node)
    )
    lines = [line.expandtabs(4).rstrip() for line in "".join(parts).split("\n")]
    text = "\n".join(lines).strip("\n")
    return [Text(node.line, "code", [TextRun(text)])] if text else []
