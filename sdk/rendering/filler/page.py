"""A page on which each box is filled with content of the kind that its label names."""

import random
import re
import zlib
from collections.abc import Callable
from functools import lru_cache

from PIL import Image

from ...domain.geometry import stack_corners
from ...domain.layout import Element, Layout
from ...domain.roles import find_role
from ..style import compute_draw_order
from . import figures, prose, tables
from .style import PageStyle, choose_page_style

Painter = Callable[[Image.Image, PageStyle], None]

# A label is matched by its words, so that those of other data sets, such as "Section-header" or
# "table_caption", work too. The first match applies.
_PAINTERS_BY_WORDS: dict[str, Painter] = {
    "caption footnote footer page number": prose.paint_caption,
    "button badge input field checkbox": prose.paint_control,
    "title headline heading header subtitle section": prose.paint_heading,
    "list bullets references": prose.paint_list,
    "table": tables.paint_table,
    "equation formula": prose.paint_formula,
    "text paragraph body abstract author link quote code": prose.paint_paragraphs,
    "chart plot graph diagram": figures.paint_chart,
    "figure picture": figures.paint_figure,
    "icon logo": figures.paint_icon,
}
_FRAME_ROLES = "group", "card", "navbar", "sidebar", "footer"


@lru_cache(maxsize=1024)
def _find_painter(label: str) -> Painter:
    """A label without a known word is matched by its role, and is otherwise a photo."""
    for name in (label, find_role(label) or ""):
        words = set(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
        for keys, painter in _PAINTERS_BY_WORDS.items():
            if not {word.lower() for word in words}.isdisjoint(keys.split()):
                return painter
    return figures.paint_photo


def _choose_painter(element: Element, is_container: bool) -> Painter:
    """Text and tables would show through the boxes that lie on them, so they become a frame."""
    painter = _find_painter(element.label)
    if painter is figures.paint_photo:
        return figures.paint_frame if element.get_role() in _FRAME_ROLES else painter
    is_figure = painter in (figures.paint_figure, figures.paint_chart)
    return figures.paint_frame if is_container and not is_figure else painter


def render_filler_page(layout: Layout, size: tuple[int, int]) -> Image.Image:
    """The boxes and the name seed the content, so a layout always gives the same image."""
    corners = stack_corners(layout.elements)
    seed = zlib.crc32(corners.tobytes() + (layout.name or "").encode(errors="replace"))
    style = choose_page_style(random.Random(seed), size)
    page = Image.new("RGB", size, style.paper)
    scales = size[0] / layout.canvas.width, size[1] / layout.canvas.height
    for element, is_container in compute_draw_order(layout):
        edges = element.left, element.top, element.right, element.bottom
        left, top, right, bottom = (
            min(max(round(edge * scales[index % 2]), 0), size[index % 2])
            for index, edge in enumerate(edges)
        )
        if right > left and bottom > top:
            tile = page.crop((left, top, right, bottom))  # clips the content to its box
            _choose_painter(element, is_container)(tile, style)
            page.paste(tile, (left, top))
    return page
