"""Scaling pictures and charts uniformly, to remove a violation."""

from collections.abc import Iterator
from itertools import product

import attrs

from ...domain.layout import Element
from ..checks.extents import Extent
from ..roles import has_label
from .moves import GAP, Edit
from .problem import RepairProblem

_PICTURE_SCALES = (0.9, 0.8, 0.7, 0.6, 0.5)
_TEXT_COLUMN_FRACTIONS = (0.55, 0.7)
_MIN_COLUMN_SCALE = 0.25
_PICTURE_COST = 0.6  # of a reduction by 100%


def set_extent(element: Element, extent: Extent) -> Element:
    x, y, width, height = (round(v, 4) for v in (*extent[:2], extent.width, extent.height))
    return attrs.evolve(element, x=x, y=y, width=max(width, 0), height=max(height, 0))


def scale_extent(extent: Extent, x_scale: float, y_scale: float, anchor: complex) -> Extent:
    """`anchor` stays in place, and is in fractions of `extent`."""
    left = extent.left + anchor.real * extent.width * (1 - x_scale)
    top = extent.top + anchor.imag * extent.height * (1 - y_scale)
    return Extent(left, top, left + extent.width * x_scale, top + extent.height * y_scale)


def _list_figures(problem: RepairProblem) -> list[Element]:
    return [
        element
        for element in problem.movable_elements
        if has_label(element, "picture", "chart", "figure") and element.area
        if problem.list_companions(element.id) == {element.id}
    ]


def list_scalings(problem: RepairProblem) -> Iterator[Edit]:
    figures = _list_figures(problem)
    for element in figures:
        yield from _scale_figure(problem, element)
    if len(figures) == 2:
        yield from _share_area(problem, figures)


def _scale_figure(problem: RepairProblem, element: Element) -> Iterator[Edit]:
    """About its center, or about the side that faces away from the violation."""
    extent, slide = Extent.from_box(element), problem.start.slide_extent
    others = [other.extent for other in problem.opposed if other.key != element.id]
    away = extent.center - Extent.enclose(others).center if others else slide.center - extent.center
    anchors = complex(away.real > 0, 0.5), complex(0.5, away.imag > 0), complex(away.real > 0, 0)
    fit = min(1, slide.width / (extent.width or 1), slide.height / (extent.height or 1))
    for scale in (fit * scale for scale in (1, *_PICTURE_SCALES) if fit * scale < 1):
        for anchor in anchors:
            resized = set_extent(element, scale_extent(extent, scale, scale, anchor))
            yield Edit(_PICTURE_COST * (1 - scale), [resized])


def _share_area(problem: RepairProblem, figures: list[Element]) -> Iterator[Edit]:
    """Two figures side by side, or one above the other, in the area that they cover."""
    union = Extent.enclose(map(Extent.from_box, figures))
    for axis in (0, 1):
        ordered = sorted(figures, key=lambda e: Extent.from_box(e)[axis])
        extents = [Extent.from_box(element) for element in ordered]
        lengths = [extent[axis + 2] - extent[axis] for extent in (union, *extents)]
        scale = min((lengths[0] - GAP) / (lengths[1] + lengths[2] or 1), 1)
        anchors = (0.5, 0.5 + 1j) if axis else (0.5j, 1 + 0.5j)
        if scale >= _PICTURE_SCALES[-1]:
            scaled = (
                scale_extent(e, scale, scale, a) for e, a in zip(extents, anchors, strict=True)
            )
            yield Edit(1.5 * _PICTURE_COST * (1 - scale), list(map(set_extent, ordered, scaled)))


def list_column_splits(problem: RepairProblem, text: Element) -> Iterator[Edit]:
    """A figure that covers `text` moves into a column beside it, and the text is narrowed."""
    frame = Extent.from_box(text).intersect(problem.start.slide_extent)
    for figure, fraction in product(_list_figures(problem), _TEXT_COLUMN_FRACTIONS):
        split = frame.left + fraction * frame.width
        scale = min((frame.right - split - 2 * GAP) / figure.width, 1)
        if scale >= _MIN_COLUMN_SCALE:
            top = max(figure.top, problem.start.by_key[text.id].extent.top)
            left, bottom = frame.right - scale * figure.width, top + scale * figure.height
            elements = [
                set_extent(text, Extent.from_box(text)._replace(right=split)),
                set_extent(figure, Extent(left, top, frame.right, bottom)),
            ]
            yield Edit(_PICTURE_COST * (1.5 - scale), elements)
