"""The alignment of a page whose text has a pinned one."""

from collections.abc import Sequence

from sdk.text.blocks import ALIGNMENT_FRACTIONS

from .tree import Node


def find_pinned_alignment(nodes: Sequence[Node]) -> float | None:
    """That of the first title, before the page is mirrored for right-to-left text."""
    members = (
        member for node in nodes for member in (node.children if node.role == "group" else [node])
    )
    title = next((member for member in members if member.role == "title"), None)
    font = title and title.element and title.element.font
    if not (title and title.block and font and font.align):
        return None
    fraction = ALIGNMENT_FRACTIONS[font.align]
    return 1 - fraction if title.block.is_rtl else fraction
