"""Placeholder inheritance: from the slide layout by `idx`, and from the master by type."""

from collections.abc import Sequence
from typing import NamedTuple

from .nodes import Node, find_node

# A master has one placeholder for each family. Types that are not listed belong to "body".
_FAMILIES = {"ctrTitle": "title"} | {name: name for name in ("title", "dt", "ftr", "sldNum", "hdr")}


class Placeholder(NamedTuple):
    node: Node
    type: str
    idx: int
    has_only_idx: bool  # it states an idx and no type

    @property
    def family(self) -> str:
        return _FAMILIES.get(self.type, "body")


def read_placeholder(node: Node) -> Placeholder | None:
    if (ph_node := find_node(node, "*/nvPr/ph")) is None:
        return None
    has_only_idx = "idx" in ph_node.attrib and "type" not in ph_node.attrib
    return Placeholder(node, ph_node.get("type", "obj"), int(ph_node.get("idx", 0)), has_only_idx)


def list_ancestors(
    placeholder: Placeholder, layout: Sequence[Placeholder], master: Sequence[Placeholder]
) -> list[Placeholder]:
    """The placeholders that `placeholder` inherits from, nearest first.

    Generated decks omit and repeat `idx`, so a match by `idx` must not contradict a stated type.
    Without such a match the type decides, as in LibreOffice.
    """
    same_idx = [match for match in layout if match.idx == placeholder.idx]
    candidates = [
        *(match for match in same_idx if match.type == placeholder.type),
        *(match for match in same_idx if match.family == placeholder.family),
        *(same_idx if placeholder.has_only_idx else ()),
        *(match for match in reversed(layout) if match.type == placeholder.type),
        *(match for match in layout if match.family == placeholder.family == "title"),
    ]
    family = (candidates[0] if candidates else placeholder).family
    return candidates[:1] + [match for match in master if match.family == family][:1]
