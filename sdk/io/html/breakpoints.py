"""One layout of a section: its boxes in CSS pixels, and the style that it gives each node."""

from collections import defaultdict
from collections.abc import Sequence

import attrs

from ...domain.geometry import BoxLike, compute_bounds
from ...domain.layout import Element, Layout
from ...rendering.appearance import compute_appearances
from ...rendering.content import ContentRenderer
from ...rendering.definitions import Definitions
from ...text.blocks import TextBlock
from ...text.typesetting import get_font_size, measure_content
from .tree import Node
from .viewport import Viewport, compute_scale

TOLERANCE = 0.6  # in pixels: edges that differ by less are aligned

type Properties = dict[str, str]


@attrs.frozen(eq=False)
class Item(BoxLike):
    """A node's box. `x` is measured from the side on which the section's lines start."""

    node: Node
    x: float
    y: float
    width: float
    height: float


@attrs.define
class Style:
    """`paint` has fonts and colors, which many nodes share, and `box` has the geometry.

    The keys of `rules` are a selector in which `&` is the node, and a viewport width below which
    the rule applies, or None.
    """

    paint: Properties = attrs.Factory(dict)
    box: Properties = attrs.Factory(dict)
    rules: defaultdict[tuple[str, float | None], Properties] = attrs.Factory(
        lambda: defaultdict(dict)
    )


class Breakpoint:
    def __init__(
        self, layout: Layout, viewport: Viewport, definitions: Definitions, path: str, is_rtl: bool
    ) -> None:
        """`path` is the JSON path of `layout`, for errors."""
        self.layout, self.viewport, self.is_rtl = layout, viewport, is_rtl
        self.scale = compute_scale(layout)
        self.renderer = ContentRenderer(layout, definitions, path, self.scale)
        self.theme, self.em = self.renderer.text_renderer.theme, self.renderer.em
        appearances = compute_appearances(layout, self.renderer.sample_pixels)
        self.appearances = {appearance.element.id: appearance for appearance in appearances}
        self.draw_indices = {id_: index for index, id_ in enumerate(self.appearances)}
        self.styles = defaultdict[Node, Style](Style)
        self._items: dict[Node, Item | None] = {}

    def get_element(self, node: Node) -> Element | None:
        """None for a wrapper, and for an element that this layout lacks."""
        return self.layout.by_id.get(node.element.id) if node.element else None

    def get_item(self, node: Node) -> Item | None:
        """None if neither the node nor a descendant is in this layout."""
        if node not in self._items:
            if element := self.get_element(node):
                x = self.layout.canvas.width - element.right if self.is_rtl else element.x
                lengths = x, element.y, element.width, element.height
                self._items[node] = Item(node, *(self.scale * length for length in lengths))
            else:
                items = self.list_items(node.children)
                self._items[node] = Item(node, *compute_bounds(items)) if items else None
        return self._items[node]

    def list_items(self, nodes: Sequence[Node]) -> list[Item]:
        return [item for node in nodes if (item := self.get_item(node))]

    def measure_text(self, element: Element) -> tuple[Element, TextBlock | None]:
        """The element with a font size, and its text or table."""
        if not (element.text or element.table):
            return element, None
        element = self.renderer.text_renderer.set_font_size(element)
        return element, measure_content(element, self.theme)

    def get_font_size(self, element: Element) -> float:
        return get_font_size(element, self.theme) * self.scale

    def format_sides(self, top: str, end: str, bottom: str, start: str) -> str:
        """The shortest value of `margin` or `padding`.

        It is physical, because an element's own `dir` would reverse logical sides.
        """
        values = [top, start, bottom, end] if self.is_rtl else [top, end, bottom, start]
        while len(values) > 1 and values[-1] == values[max(len(values) - 3, 0)]:
            values.pop()
        return " ".join(values)
