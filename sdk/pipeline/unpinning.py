"""Converting the content of a layout back to a spec, without the choices of the engine."""

from collections.abc import Iterable

import attrs

from ..domain.layout import Element, Layout
from ..domain.spec import ElementSpec, LayoutSpec


def unpin_element(element: Element) -> ElementSpec:
    """The content of `element`: no box, font, crop, column widths or arrangement."""
    return ElementSpec(
        element.id,
        element.label,
        text=element.text,
        data=element.data,
        parent=element.parent,
        image=element.image and attrs.evolve(element.image, crop=None),
        table=element.table,
        spans=element.spans,
        numbers=element.numbers,
        link=element.link,
        optional=bool(element.optional),
        emphasis=element.emphasis or 1,
    )


def unpin_layout(layout: Layout) -> LayoutSpec:
    """The content of `layout`, with its canvas and theme. See `unpin_element`."""
    elements = [unpin_element(element) for element in layout]
    return LayoutSpec(
        layout.canvas, elements, name=layout.name, theme=layout.theme, notes=layout.notes
    )


def get_label_roles(layouts: Iterable[Layout]) -> dict[str, str]:
    """The `Config.labels` that give the labels of `layouts` their stored roles."""
    return {e.label: e.role for layout in layouts for e in layout if e.role}
