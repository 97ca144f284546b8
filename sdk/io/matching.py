"""Matching the layouts and elements that are written with those that were read."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..domain.annotations import get_annotation
from ..domain.layout import Element, Layout
from ..domain.origin import SourceFile
from ..errors import SpecError


def get_origin_key(layout: Layout, format: str) -> Any:
    """The `Origin.key` of a layout that was read from `format`, or None."""
    return layout.origin.key if layout.origin and layout.origin.file.format == format else None


def get_source_content(layout: Layout, format: str) -> Any:
    """The `SourceFile.content` of a layout that was read from `format`, or None."""
    return layout.origin.file.content if layout.origin and layout.source_format == format else None


def get_only_source(layouts: Sequence[Layout], format: str) -> bytes:
    """The source content of the only layout, for formats that can be edited but not created."""
    if len(layouts) == 1 and (content := get_source_content(layouts[0], format)):
        return bytes(content)
    message = f"{format} is written only as an edit of one file, for the layout read from it"
    raise SpecError.at("$.format", message)


def list_source_files(layouts: Iterable[Layout]) -> list[SourceFile]:
    return list({layout.origin.file: None for layout in layouts if layout.origin})


def match_elements(elements: Sequence[Element], originals: Sequence[Element]) -> list[int | None]:
    """The index of each element's original, by annotation id and otherwise by element id."""
    if elements == originals:
        return list(range(len(elements)))
    by_id = {original.id: index for index, original in enumerate(originals)}
    by_annotation_id = {_get_annotation_id(element): i for i, element in enumerate(originals)}
    indexes: list[int | None] = []
    for element in elements:
        index = by_id.get(element.id)
        is_match = index is not None and _is_same_element(element, originals[index])
        indexes.append(index if is_match else None)
    unmatched = set(range(len(originals))).difference(indexes)
    for i, element in enumerate(elements):
        if indexes[i] is None and (annotation_id := _get_annotation_id(element)):
            index = by_annotation_id.get(annotation_id)
            if index in unmatched:
                indexes[i] = index
                unmatched.remove(index)
    return indexes


def _get_annotation_id(element: Element) -> str | None:
    annotation = get_annotation(element.data) or {}
    return str(annotation["id"]) if "id" in annotation else None


def _is_same_element(element: Element, original: Element) -> bool:
    """A new element may be given the automatic id of one that was removed."""
    if element.data is not None or original.data is None:
        return _get_annotation_id(element) in (None, _get_annotation_id(original))
    overlaps = max(element.x, original.x) <= min(element.right, original.right) and (
        max(element.y, original.y) <= min(element.bottom, original.bottom)
    )
    return overlaps or (element.width, element.height) == (original.width, original.height)
