"""The box sizes that hold a text, for each font size that the solver may choose."""

import math
from collections.abc import Sequence
from functools import cached_property

import attrs

from ..domain.geometry import Canvas
from ..domain.layout import Element
from ..domain.theme import Theme
from ..text.measurement import Extent, TextBlock
from ..text.typesetting import compute_overflow
from .finishing import round_font_size

BoxSize = tuple[float, float]

_BROKEN_WIDTH_FRACTIONS = (1, 0.8, 0.6, 0.4, 0.25)  # of `max_width`
_MIN_ROUNDED_SIZE = 8  # in steps; a smaller font size is not rounded to half steps
_EPSILON = 1e-9


@attrs.frozen(eq=False)
class TextRequirement:
    element: Element
    block: TextBlock
    theme: Theme
    canvas: Canvas
    size: float  # the proposed font size
    min_size: float
    max_box: BoxSize  # upper bounds on the width and the height, from the other requirements
    keeps_broken_words: bool  # whether the present box is acceptable if it breaks a word
    _box_sizes: dict[float, list[BoxSize]] = attrs.field(factory=dict, init=False)  # by font size

    def scale_size(self, scale: float) -> float:
        if scale == 1:
            return self.size
        size, unit = self.size * scale, self.canvas.step / 2
        is_large = size >= _MIN_ROUNDED_SIZE * self.canvas.step
        return max(self.min_size, round_font_size(size // unit * unit if is_large else size))

    @cached_property
    def may_break_words(self) -> bool:
        return self.block.min_width * self.min_size > self.max_box[0] + _EPSILON

    @cached_property
    def min_area(self) -> float:
        """Of a box on the canvas that holds the text at `min_size`, or of any box if none does."""
        canvas, sizes = self.canvas, self.list_box_sizes(self.min_size)
        fitting = [(w, h) for w, h in sizes if w <= canvas.width and h <= canvas.height]
        return min(width * height for width, height in fitting or sizes)

    def compute_extent(self, width: float, size: float) -> BoxSize:
        """The size of the text when wrapped at `width`, or at its widest word if that must fit."""
        extent = self.block.wrap(
            max(width / size, 0 if self.may_break_words else self.block.min_width)
        )
        return extent.width * size, extent.height * size

    def list_box_sizes(self, size: float) -> list[BoxSize]:
        """A box holds the text at font size `size` if it is as large as one of these."""
        if size not in self._box_sizes:
            self._box_sizes[size] = self._compute_box_sizes(size)
        return self._box_sizes[size]

    def _compute_box_sizes(self, size: float) -> list[BoxSize]:
        block, (max_width, _) = self.block, self.max_box
        extents: list[Extent] = []
        for width in {self.canvas.width, max_width}:
            extents += block.list_extents(max(width / size, block.min_width))
        if self.may_break_words:
            widths = [self.canvas.width, *(max_width * k for k in _BROKEN_WIDTH_FRACTIONS)]
            extents += [block.wrap(width / size) for width in widths]
        sizes = [(extent.width * size, extent.height * size) for extent in extents]
        sizes.append(self.compute_extent(self.element.width, size))
        box_sizes = [self._round_up(box_size, self.max_box) for box_size in sizes]
        return box_sizes + ([self._get_present_size()] if size == self.size else [])

    def _get_present_size(self) -> BoxSize:
        """The extent in the present box. It is within that box if `validate` accepts the text."""
        element, allows_breaks = self.element, self.keeps_broken_words or self.may_break_words
        if any(compute_overflow(element, self.theme, 0 if allows_breaks else math.inf)):
            return self._round_up(self.compute_extent(element.width, self.size), self.max_box)
        extent = self.block.wrap(element.width / self.size)
        width, height = self._round_up((extent.width * self.size, extent.height * self.size), ())
        if height > element.height:  # it fits only within the tolerance, or between two steps
            return element.width, element.height
        return min(width, element.width), height

    def _round_up(self, box_size: BoxSize, bounds: Sequence[float]) -> BoxSize:
        """Rounds up to steps, but not past a bound that the exact value satisfies."""
        factor = 10**self.canvas.decimals
        width, height = (
            min(
                math.ceil(value * factor - _EPSILON) / factor, bound if value <= bound else math.inf
            )
            for value, bound in zip(box_size, bounds or (math.inf, math.inf), strict=True)
        )
        return width, height
