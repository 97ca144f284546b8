"""Converting a layout to a spec of drafts, and restoring what that spec leaves out."""

from collections.abc import Sequence

import attrs

from ..domain.constraints import Constraint, Inside
from ..domain.geometry import BOX_FIELDS, Canvas, get_box_fields
from ..domain.layout import Element, Layout
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.theme import Theme
from ..solver.finishing import finish_element, merge_fonts
from ..solver.omission import remove_elements

_MEASURED_FIELDS = "table", "column_widths", "spans", "numbers"


def _is_typeset(layout: Layout) -> bool:
    return layout.theme is not None or any(element.font for element in layout)


def build_draft_spec(
    layout: Layout,
    spec: LayoutSpec | None,
    constraints: Sequence[Constraint],
    pins_font_sizes: bool,
) -> LayoutSpec:
    """A spec whose drafts are the boxes of `layout`, with the pins of `spec`.

    Without a theme or a font, the result has no content: a parent becomes an `Inside` constraint.
    """
    pins_by_id = {element.id: element for element in spec.elements} if spec else {}
    if missing_ids := {id_ for id_ in pins_by_id if id_ not in layout} & set(layout.omitted):
        constraints = remove_elements(constraints, missing_ids)
    is_typeset, elements = _is_typeset(layout), []
    for e in layout:
        pinned = pins_by_id.get(e.id)
        draft = ElementSpec(
            e.id,
            e.label,
            *map((pinned.pins if pinned else {}).get, BOX_FIELDS),
            text=e.text if e.font or not is_typeset else None,
            draft=e.box,
            data=e.data,
        )
        if is_typeset:
            font = e.font if pins_font_sizes or not e.font else attrs.evolve(e.font, size=None)
            font = font and merge_fonts(pinned.font if pinned else None, font)
            measured = {name: getattr(e, name) for name in _MEASURED_FIELDS} if font else {}
            draft = attrs.evolve(draft, parent=e.parent, font=font, image=e.image, **measured)
        elements.append(draft)
    canvas = layout.canvas
    if not is_typeset:
        constraints = [*constraints, *(Inside(e.id, e.parent) for e in layout if e.parent)]
    elif spec and spec.canvas.is_open:
        canvas = Canvas(canvas.width, None)
    return LayoutSpec(canvas, elements, constraints, name=layout.name, theme=layout.theme)


def restore_content(result: Layout, original: Layout) -> Layout:
    """`original` with the canvas, the boxes and the fonts of `result`."""
    theme = result.theme if _is_typeset(original) else None
    elements = [
        _move_element(element, result[element.id], theme or Theme()) for element in original
    ]
    return attrs.evolve(original, canvas=result.canvas, elements=elements, theme=theme)


def _move_element(element: Element, target: Element, theme: Theme) -> Element:
    return finish_element(attrs.evolve(element, font=target.font, **get_box_fields(target)), theme)
