"""The nesting and numbering of list items."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from .tree import Node

ITEM_MARKER = re.compile(r"[ \t]*(?:[-+*]|\d{1,9}[.)]) ")
_MIN_NESTING_INDENT = 2


class _OpenItem(NamedTuple):
    column: int  # of its marker, as it was written
    shift: int  # the number of spaces that are added to its lines
    text_column: int  # with the shift


def indent_nested_items(lines: Sequence[str], verbatim_indices: Container[int]) -> Iterator[str]:
    """Shifts each item that is indented by two columns to the text of its parent.

    CommonMark nests an item only at that column, which is the third below `1.`.
    """
    items: list[_OpenItem] = []
    for index, line in enumerate(lines):
        expanded = line.expandtabs(4)
        column = len(expanded) - len(expanded.lstrip(" "))
        marker = None if index in verbatim_indices else ITEM_MARKER.match(expanded)
        while line.strip() and items and column < items[-1].column + _MIN_NESTING_INDENT:
            items.pop()
        shift = items[-1].shift if items else 0
        if marker:
            shift = max(shift, items[-1].text_column - column) if items else 0
            items.append(_OpenItem(column, shift, shift + marker.end()))
        yield " " * shift + expanded if shift else line


def get_item_number(item: Node, parent: Node, previous_number: int | None) -> int | None:
    """None for a bullet. As in CommonMark, only the first number of a list is read."""
    value = item.get_attribute("value")
    if not value and parent.tag == "ul":
        return None
    if previous_number is not None:
        return previous_number + 1
    value = value or parent.get_attribute("start")
    return int(value) if re.fullmatch("[0-9]{1,9}", value) else 1
