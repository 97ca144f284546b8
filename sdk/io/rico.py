"""RICO's semantic annotations: a tree of views for one screen."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs

from ..domain.field_types import ListOf, Nullable, Number, String
from ..domain.geometry import Canvas, to_int_if_integral
from ..domain.hierarchy import get_parent_indices
from ..domain.layout import Element, Layout
from ..errors import SpecError
from .json_editing import edit_json
from .matching import match_elements
from .records import (
    AnyList,
    FaultCollector,
    assign_element_ids,
    collect_faults,
    is_foreign_object,
    read_field,
)

_SHORT_SIDE, _LONG_SIDE = 1440, 2560
_BOUNDS = ListOf(Number(), min_length=4, max_length=4)


class _LabeledView(NamedTuple):
    element: Element
    view: dict[str, Any]
    parent: Element | None  # of the nearest labeled ancestor


def is_rico(data: object) -> bool:
    return is_foreign_object(data, "bounds", "activity")


def read_screen(data: Any, name: str | None) -> Layout:
    return _read_views(data, name)[0]


def write_screen(layout: Layout, content: bytes) -> bytes:
    """Returns the edited `content`. The view of a removed element loses only its label, and
    that of an element without a `parent` keeps its position in the tree."""
    original, views = _read_views(root := json.loads(content), layout.name)
    if layout.canvas != original.canvas:
        raise SpecError.at("$.canvas", f"must remain {original.canvas} in a RICO file")
    matches = match_elements(layout.elements, original.elements)
    for index in set(range(len(views))).difference(matches):
        del views[index]["componentLabel"]
    old_parents, written_views = get_parent_indices(original.elements), []
    for index, parent in enumerate(get_parent_indices(layout.elements)):
        element, match = layout.elements[index], matches[index]
        old, view = (None, {}) if match is None else (original.elements[match], views[match])
        written_views.append(view)
        if match is None:
            container = root if parent is None else written_views[parent]
            container["children"] = [*(container.get("children") or ()), view]
        elif parent is not None and matches[parent] not in {*_iter_ancestors(match, old_parents)}:
            raise SpecError.at(f"$.elements[{index}].parent", "cannot be changed in a RICO file")
        if old is None or old.box != element.box:
            edges = element.left, element.top, element.right, element.bottom
            view["bounds"] = [to_int_if_integral(edge) for edge in edges]
        if old is None or old.label != element.label:
            view["componentLabel"] = element.label
        if element.text != view.get("text"):
            view["text"] = element.text
    return edit_json(content, root)


def _iter_ancestors(index: int, parent_indices: list[int | None]) -> Iterator[int]:
    while (parent := parent_indices[index]) is not None:
        yield (index := parent)


def _read_views(data: Any, name: str | None) -> tuple[Layout, list[dict[str, Any]]]:
    if isinstance(data, dict) and "activity" in data:
        raise SpecError.at("$", "is an unlabeled view hierarchy; use RICO's semantic annotations")
    # The root is only the app's window, which may be smaller than the screen.
    _, _, right, bottom = read_field(data, "bounds", _BOUNDS)
    is_portrait = right <= _SHORT_SIDE or bottom > _SHORT_SIDE
    canvas = Canvas(*(_SHORT_SIDE, _LONG_SIDE)[:: 1 if is_portrait else -1])
    with collect_faults() as faults:
        entries = list(_iter_views(data, "$", None, faults))
    assign_element_ids([entry.element for entry in entries])
    elements = [attrs.evolve(e, parent=parent.id) if parent else e for e, _, parent in entries]
    return Layout(canvas, elements, name), [entry.view for entry in entries]


def _iter_views(
    view: Any, path: str, parent: Element | None, faults: FaultCollector
) -> Iterator[_LabeledView]:
    children: list[Any] = []
    with faults.catch_errors(path):
        children = read_field(view, "children", Nullable(AnyList())) or []
        if label := read_field(view, "componentLabel", Nullable(String(allow_blank=True))):
            left, top, right, bottom = read_field(view, "bounds", _BOUNDS)
            # Android reports a negative size for a view that is scrolled off screen.
            size = max(0, right - left), max(0, bottom - top)
            label = re.sub(r"\W+", "_", unicodedata.normalize("NFC", label).strip().lower())
            element = Element("", label, left, top, *size, text=view.get("text"))
            yield _LabeledView(element, view, parent)
            parent = element
    for index, child in enumerate(children):
        if child is not None:
            yield from _iter_views(child, f"{path}.children[{index}]", parent, faults)
