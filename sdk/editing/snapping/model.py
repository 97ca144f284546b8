"""The boxes of a layout as variables, and the properties that snapping must preserve.

Element i has the variables 4i to 4i + 3: its x and y relative to its parent, its width and its
height. So a child moves with its parent. The canvas is the last element, and is constant.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from ...domain.geometry import Array, BoxLike, stack_corners
from ...domain.images import UNCROPPED_ROLES
from ...domain.layout import Element, Layout
from ...domain.theme import Theme
from ...text.typesetting import measure_content
from .equations import EquationSystem, Guard, Terms, combine_terms

AXES = 0, 1
START, CENTER, END = 0, 0.5, 1  # anchors, as fractions of the size

OFFSET_FACTOR = 1.5  # of the tolerance, since an offset has the errors of a child and its parent
_MAX_RESIZE = 0.15  # as a fraction of the side
_MAX_SHIFT = 0.5  # as a fraction of the longer side
_RESIZE_WEIGHT = 3  # relative to moving
_SQUARE_TOLERANCE = 0.01
_MAX_CHILD_AREA = 0.9  # as a fraction of an inferred parent's


class BoxModel:
    """`tolerance` limits how far an element moves relative to its parent, and its resizing."""

    def __init__(self, layout: Layout, tolerance: float) -> None:
        self.layout, self.tolerance, self.root = layout, tolerance, len(layout.elements)
        self.boxes: list[BoxLike] = [*layout.elements, layout.canvas.box]
        self.parents = _find_parents(layout, tolerance / 2)
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        for index, parent in enumerate(self.parents):
            self.children[parent].append(index)

    def get_size(self, index: int, axis: int) -> Terms:
        return {4 * index + 2 + axis: 1}

    def get_anchor(self, index: int, axis: int, anchor: float) -> Terms:
        """Relative to the parent."""
        offset = {4 * index + axis: 1.0}
        return offset | {4 * index + 2 + axis: anchor} if anchor else offset

    def get_gap(self, first: int, second: int, axis: int) -> Terms:
        end = self.get_position(first, axis) | self.get_size(first, axis)
        return combine_terms(self.get_position(second, axis), end, -1)

    def get_margin(self, index: int, axis: int, anchor: float) -> Terms:
        """The distance from the parent's edge at `anchor`."""
        edge = self.get_anchor(index, axis, anchor)
        return combine_terms(self.get_size(self.parents[index], axis), edge, -1) if anchor else edge

    def get_position(self, index: int, axis: int) -> Terms:
        """On the canvas."""
        terms: Terms = {}
        while index != self.root:
            terms[4 * index + axis], index = 1, self.parents[index]
        return terms

    @cached_property
    def gaps(self) -> Array:
        """[2, N, N]: on each axis, the start of element j minus the end of element i."""
        corners = stack_corners(self.layout.elements).T
        return np.asarray(corners[:2, None, :] - corners[2:, :, None])

    def build_system(
        self,
        locked_ids: Collection[str],
        rigid_ids: Collection[str],
        proportional_ids: Collection[str],
    ) -> EquationSystem:
        """`rigid_ids` keep their sizes, and `proportional_ids` their aspect ratios."""
        values, bounds, weights = list[float](), list[float](), list[float]()
        for box, parent in zip(self.boxes, [*self.parents, self.root], strict=True):
            outer, sides = self.boxes[parent], (box.width, box.height)
            shift = self.tolerance * (1 if parent == self.root else OFFSET_FACTOR)
            shift = min(shift, _MAX_SHIFT * max(sides))
            values += box.x - outer.x, box.y - outer.y, *sides
            bounds += shift, shift, *(min(self.tolerance, _MAX_RESIZE * side) for side in sides)
            weight = 1 + box.area / self.boxes[-1].area  # of two equals, the smaller one moves
            weights += [weight, weight, weight * _RESIZE_WEIGHT, weight * _RESIZE_WEIGHT]
        canvas = self.layout.canvas
        system = EquationSystem(values, bounds, weights, canvas.tolerance, canvas.step)
        for axis in AXES:
            system.hold_constant(self.get_size(self.root, axis))
        for index, element in enumerate(self.layout):
            for axis in AXES:
                if element.id in locked_ids:
                    system.hold_constant(self.get_position(index, axis))
                is_rigid = element.id in locked_ids or element.id in rigid_ids
                if is_rigid or (self.layout.theme and self._is_sized_by_content(index, axis)):
                    system.hold_constant(self.get_size(index, axis))
            if element.id in proportional_ids or _has_fixed_aspect(element):
                width, height = (self.get_size(index, axis) for axis in AXES)
                if element.height:
                    system.hold_constant(
                        combine_terms(width, height, -element.width / element.height)
                    )
            system.add_guards(self._iter_content_guards(index, element))
        system.add_guards(self._iter_placement_guards(system))
        return system

    def _is_sized_by_content(self, index: int, axis: int) -> bool:
        """Whether the box hugs its text or its logo, or has equal padding around its children."""
        element, slack = self.layout.elements[index], 2 * self.layout.canvas.step
        if children := self.children.get(index):
            corners = stack_corners(self.boxes[i] for i in (*children, index))[:, axis::2]
            before, after = corners[:-1, 0].min(), corners[:-1, 1].max()
            return bool(abs(before + after - corners[-1].sum()) < slack)
        if text_size := _compute_text_size(element, self.layout.theme):
            return (element.width, element.height)[axis] - text_size[axis] < slack
        return element.get_role() == "logo"

    def _iter_content_guards(self, index: int, element: Element) -> Iterator[Guard]:
        """Text still fits, and an image can still be cropped to its box."""
        width, height = (self.get_size(index, axis) for axis in AXES)
        sides = element.width, element.height
        text_size = _compute_text_size(element, self.layout.theme)
        if text_size or element.text:  # without a font, any smaller box might overflow
            yield from map(Guard, (width, height), map(min, sides, text_size or sides))
        if element.image and element.image.aspect and element.height:
            aspects = *element.image.get_aspect_range(may_crop=True), sides[0] / sides[1]
            yield Guard(combine_terms(width, height, -min(aspects)), 0)
            yield Guard(combine_terms({}, combine_terms(width, height, -max(aspects)), -1), 0)

    def _iter_placement_guards(self, system: EquationSystem) -> Iterator[Guard]:
        """A child gets no further outside its parent, and boxes that are apart stay apart."""
        reach = 4 * self.tolerance
        for index in range(self.root):
            for margin in (self.get_margin(index, axis, a) for axis in AXES for a in (START, END)):
                if (value := system.evaluate(margin)) < reach:
                    yield Guard(margin, min(value, 0))
        is_near = (self.gaps < reach).all(0)
        first, second = np.nonzero(np.triu(is_near & is_near.T, 1))
        gaps = np.concatenate([self.gaps[:, first, second], self.gaps[:, second, first]])
        widest, parents = gaps.max(0), np.array(self.parents)
        floor = np.where(parents[first] == parents[second], -self.tolerance, -system.epsilon)
        columns = (
            array[floor <= widest].tolist() for array in (first, second, widest, gaps.argmax(0))
        )
        for i, j, gap, direction in zip(*columns, strict=True):
            is_reversed, axis = divmod(direction, 2)
            pair = (j, i) if is_reversed else (i, j)
            yield Guard(self.get_gap(*pair, axis), min(gap, gap / 4))

    def compute_boxes(self, system: EquationSystem) -> list[Sequence[float]]:
        """The x, y, width and height of each element."""
        return [
            [
                system.evaluate(get(i, axis))
                for get in (self.get_position, self.get_size)
                for axis in AXES
            ]
            for i in range(self.root)
        ]


def _compute_text_size(element: Element, theme: Theme | None) -> tuple[float, float] | None:
    theme, size = theme or Theme(), element.font and element.font.size
    if size and (block := measure_content(element, theme)):
        extent = block.wrap(element.width / size)
        return extent.width * size, extent.height * size
    return None


def _has_fixed_aspect(element: Element) -> bool:
    """Any square may be a circle. Only an image of a known aspect ratio can be cropped again."""
    if element.image and (not element.image.aspect or element.get_role() in UNCROPPED_ROLES):
        return True
    return abs(element.width - element.height) <= _SQUARE_TOLERANCE * element.width


def _find_parents(layout: Layout, tolerance: float) -> list[int]:
    """Each element's `parent`. In a flat layout, it is the smallest box around the element."""
    root = len(layout.elements)
    if layout.theme or any(element.parent for element in layout):
        indices = {element.id: index for index, element in enumerate(layout)}
        return [indices.get(element.parent or "", root) for element in layout]
    extents = stack_corners(layout.elements) * [-1, -1, 1, 1]
    areas = np.array([element.area for element in layout])
    is_inside = (extents[:, None] <= extents + tolerance).all(2)
    is_inside &= areas[:, None] < _MAX_CHILD_AREA * areas
    smallest = np.where(is_inside, areas, np.inf).argmin(1)
    return list(np.where(is_inside.any(1), smallest, root).tolist())
