"""Annotations mark pixels of an image, so one that exceeds the image is clipped, never moved."""

from collections.abc import Container

import attrs

from . import annotations
from .geometry import Canvas
from .layout import Element, Layout
from .origin import ANNOTATION_FORMATS


def is_annotation(element: Element, layout: Layout) -> bool:
    """Whether `element` was read from a data set, directly or through native JSON."""
    annotation = annotations.get_annotation(element.data)
    return layout.source_format in ANNOTATION_FORMATS or bool(annotation)


def clip_annotations(layout: Layout, locked_ids: Container[str] = ()) -> Layout:
    elements = tuple(
        clip_element(element, layout.canvas)
        if is_annotation(element, layout) and element.id not in locked_ids
        else element
        for element in layout
    )
    return layout if elements == layout.elements else attrs.evolve(layout, elements=elements)


def clip_element(element: Element, canvas: Canvas) -> Element:
    """A box wholly outside the canvas is left with no area, on the nearest edge."""
    excess = -element.x, -element.y, element.right - canvas.width, element.bottom - canvas.height
    if max(excess) <= canvas.tolerance:
        return element
    bbox, data = annotations.get_bbox(element), element.data
    if annotation := annotations.get_annotation(data):
        fitted = annotations.fit_annotation(annotation, bbox, canvas)
        data = data | {annotations.ANNOTATION_KEY: annotations.clip_annotation(fitted, canvas)}
    x, y, width, height = annotations.clip_bbox(bbox, canvas)
    return attrs.evolve(element, x=x, y=y, width=width, height=height, data=data)


def is_disjoint_from_canvas(element: Element, canvas: Canvas) -> bool:
    """Whether `element` is wholly outside `canvas`. False for a zero-area box on its edge."""
    gaps = -element.right, -element.bottom, element.x - canvas.width, element.y - canvas.height
    return max(gaps) > 0 or (max(gaps) == 0 and element.area > 0)
