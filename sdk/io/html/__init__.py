"""HTML output."""

from collections.abc import Sequence

from ...domain.layout import Layout
from ...rendering.appearance import has_content
from . import boxes

__all__ = ["write_page"]


def write_page(layouts: Sequence[Layout]) -> bytes:
    if not any(map(has_content, layouts)):
        return boxes.write_page(layouts)
    from .document import format_document  # it imports the font libraries, which are slow to load

    return format_document(layouts).encode()
