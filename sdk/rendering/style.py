"""Drawing order, colors and text escaping, shared by all renderers and exports."""

import colorsys
import html
import re
import zlib
from collections.abc import Iterator

import numpy as np
import shapely

from ..domain.geometry import Array, stack_corners
from ..domain.labels import normalize_label
from ..domain.layout import Element, Layout
from .palette import format_hex

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Labels that often co-occur get distant hues. Any other label's hue is a hash of its name.
_HUES = {
    **{"text": 212, "image": 140, "icon": 32, "button": 345, "textbutton": 345, "toolbar": 268},
    **{"listitem": 180, "input": 55, "card": 300, "title": 5, "figure": 140, "table": 40},
    **{"list": 280, "logo": 140, "textbox": 212, "body": 212, "picture": 140, "headline": 5},
}


def find_intersecting(corners: Array) -> Iterator[Array]:
    """For each of the [N, 4] boxes, the sorted indexes of those that it touches or overlaps."""
    boxes = np.asarray(shapely.box(*corners.T))
    tree = shapely.STRtree(boxes)
    return (np.sort(tree.query(box)) for box in boxes)


def compute_draw_order(layout: Layout) -> list[tuple[Element, bool]]:
    """Elements in list order, but each after its containers; and whether each is a container."""
    elements, tolerance = layout.elements, layout.canvas.tolerance
    corners = stack_corners(elements)
    areas, extents = np.array([e.area for e in elements]), corners * [-1, -1, 1, 1]
    is_drawn, is_container = np.zeros((2, len(elements)), bool)
    order: list[int] = []
    for index, neighbors in enumerate(find_intersecting(corners)):
        is_enclosing = (extents[neighbors] >= extents[index] - tolerance).all(1)
        containers = neighbors[(areas[neighbors] > areas[index]) & is_enclosing]
        is_container[containers] = True
        pending = np.append(containers[np.argsort(-areas[containers], kind="stable")], index)
        order += pending[~is_drawn[pending]].tolist()
        is_drawn[pending] = True
    return [(elements[index], bool(is_container[index])) for index in order]


def get_label_colors(label: str) -> tuple[str, str]:
    """A light fill color and a dark stroke color, which depend only on `label`."""
    key = normalize_label(label)
    hue = _HUES.get(key, zlib.crc32(key.encode(errors="replace")) % 360)
    shades = (colorsys.hls_to_rgb(hue / 360, lightness, 0.65) for lightness in (0.86, 0.32))
    fill, stroke = map(format_hex, shades)
    return fill, stroke


def sanitize_text(text: str) -> str:
    return _INVALID_XML_CHARACTER.sub("\ufffd", text)


def escape_markup(text: str) -> str:
    return html.escape(sanitize_text(text))
