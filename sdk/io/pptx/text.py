"""Reading and replacing the text of a shape."""

import copy
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from ...domain.roles import find_role
from ...errors import SpecError
from ...rendering.style import sanitize_text
from ...text.styles import MAX_BULLET_LEVEL
from .nodes import Node, find_node, find_nodes, get_attribute, get_tag, insert_node, remove_node

_RUN_TAGS = ("r", "fld", "br")
_TOKEN = re.compile(r"\w+|.", re.DOTALL)


class _Character(NamedTuple):
    value: str
    paragraph: Node
    run: Node | None  # None for the end of a paragraph


def read_text(shape: Node) -> str | None:
    """Paragraphs and line breaks are both separated by a newline. Blank text is None."""
    paragraphs, is_list = find_nodes(shape, "txBody/p"), _is_labeled_list(shape)
    text = "\n".join("\t" * (is_list and _read_level(p)) + _read_content(p) for p in paragraphs)
    return text if text.strip() else None


def _is_labeled_list(shape: Node) -> bool:
    """Whether this SDK labeled it as `bullets`, in whose text leading tabs are levels."""
    labels = (node.get("label", "") for node in shape.iter("{*}element"))
    return any(find_role(label) == "bullets" for label in labels)


def _read_level(paragraph: Node) -> int:
    level = get_attribute(paragraph, "pPr", "lvl")
    return int(level) if re.fullmatch("[0-8]", level) else 0


def _write_level(paragraph: Node, level: int) -> None:
    """At a new level, it inherits its indents."""
    if level == _read_level(paragraph):
        return
    if (properties := find_node(paragraph, "pPr")) is None:
        properties = insert_node(paragraph, 0, "pPr")
    properties.set("lvl", str(level))
    for name in ("marL", "indent"):
        properties.attrib.pop(name, None)


def _read_content(node: Node) -> str:
    parts = node.iter("{*}t", "{*}br")
    return "".join("\n" if get_tag(part) == "br" else part.text or "" for part in parts)


def enable_wrapping(shape: Node) -> bool:
    """Returns whether the XML changed."""
    body = find_node(shape, "txBody/bodyPr")
    if body is None or body.get("wrap") == "square":
        return False
    body.set("wrap", "square")
    return True


def replace_text(shape: Node, text: str) -> None:
    """Unchanged words keep their formatting, and new words take that of the words they replace."""
    paragraphs = find_nodes(shape, "txBody/p")
    tags = {get_tag(child) for paragraph in paragraphs for child in paragraph}
    if not paragraphs or tags - {"pPr", "endParaRPr", *_RUN_TAGS}:
        raise SpecError.at("$", "cannot be changed: the shape has an equation, or no text body")
    text, old = sanitize_text(text.replace("\r\n", "\n")), []
    levels: list[int] = []  # of each line
    if _is_labeled_list(shape):
        lines = text.split("\n")
        levels = [min(len(line) - len(line.lstrip("\t")), MAX_BULLET_LEVEL) for line in lines]
        text = "\n".join(line.lstrip("\t") for line in lines)
    for paragraph in paragraphs:
        runs = [child for child in paragraph if get_tag(child) in _RUN_TAGS]
        old += [_Character(value, paragraph, run) for run in runs for value in _read_content(run)]
        old.append(_Character("\n", paragraph, None))
    pending: list[_Character] = []
    for character in (*_merge_text(old, text), old[-1]):
        pending.append(character)
        if character.value == "\n" and character.run is None:
            paragraphs[0].addprevious(paragraph := _build_paragraph(pending))
            if levels:
                _write_level(paragraph, levels[0])
                del levels[: sum(member.value == "\n" for member in pending)]
            pending = []
    for paragraph in paragraphs:
        remove_node(paragraph)


def _merge_text(old: list[_Character], text: str) -> Iterator[_Character]:
    """The characters of `text`, each with the paragraph and run that format it."""
    old_tokens = _TOKEN.findall("".join(character.value for character in old[:-1]))
    new_tokens, start = _TOKEN.findall(text), 0
    opcodes = SequenceMatcher(None, old_tokens, new_tokens).get_opcodes()
    for operation, old_start, old_end, new_start, new_end in opcodes:
        end = start + sum(map(len, old_tokens[old_start:old_end]))
        if operation == "equal":
            yield from old[start:end]
        else:
            nearby = (*old[start:end], *old[max(start - 1, 0) : start + 1])
            template = next((char for char in nearby if char.value != "\n"), old[start])
            for value in "".join(new_tokens[new_start:new_end]):
                run = None if "\n" in (value, template.value) else template.run
                yield _Character(value, template.paragraph, run)
        start = end


def _build_paragraph(characters: list[_Character]) -> Node:
    """The last of `characters` is the end of the paragraph."""
    template = characters[0].paragraph
    paragraph = copy.deepcopy(template)
    template.addprevious(paragraph)  # insert_node takes the namespace from the part
    for child in [child for child in paragraph if get_tag(child) in _RUN_TAGS]:
        remove_node(child)
    start = len(find_nodes(paragraph, "pPr"))
    for index, (source, members) in enumerate(groupby(characters[:-1], lambda c: c.run), start):
        if source is None:
            insert_node(run := insert_node(paragraph, index, "r"), 0, "t")
        else:
            paragraph.insert(index, run := copy.deepcopy(source))
        if (content := find_node(run, "t")) is not None:
            content.text = "".join(member.value for member in members)
    return paragraph
