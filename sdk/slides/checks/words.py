"""Where the words of a shape are: their extent, sample points and outlines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ...domain.geometry import Array
from ...io.pptx.scene.model import DrawnShape, DrawnText, TextLine
from .extents import Extent

# From the baseline, in em. Most letters stay within them, so that tight settings do not collide.
ASCENT, DESCENT = 0.7, 0.05
_SAMPLE_HEIGHTS = np.array([0.1, 0.35, 0.6])
_CHARACTER_WIDTH = 0.5
_MAX_SAMPLE_STEP, _MAX_SAMPLES_PER_SPAN = 12, 400


class Samples(NamedTuple):
    """N columns of points, about one for each character."""

    points: Array  # [N, 3] complex, from the baseline upward
    widths: Array  # [N]
    counts: Array  # [N] the number of characters that a column stands for
    steps: Array  # [N] step masks, as Python integers

    @property
    def cores(self) -> Array:
        """[N, 2] points in the lower and the upper half of the lowercase letters."""
        return np.asarray((self.points[:, :-1] + self.points[:, 1:]) / 2)


def compute_text_extent(text: DrawnText, lines: Sequence[TextLine]) -> Extent:
    """On the slide."""
    left = min(span[0] for line in lines for span in line.spans)
    right = max(span[1] for line in lines for span in line.spans)
    top = min(line.baseline - ASCENT * line.size for line in lines)
    bottom = max(line.baseline + DESCENT * line.size for line in lines)
    if not text.frame.degrees:
        corner = text.frame.center - text.frame.size / 2
        return Extent(left, top, right, bottom).translate(corner.real, corner.imag)
    return Extent.from_points(text.map_point(x, y) for x in (left, right) for y in (top, bottom))


class Words:
    """The text of a shape, or of all of its parts."""

    def __init__(self, shape: DrawnShape, texts: Sequence[DrawnText]) -> None:
        self._shape, self.texts = shape, texts
        self.extent = Extent.enclose(compute_text_extent(text, text.lines) for text in texts)
        self.size = max(line.size for text in texts for line in text.lines)

    @cached_property
    def content(self) -> str:
        lines = (line for text in self.texts for line in text.lines)
        return " ".join("".join(run.text for run in line.runs) for line in lines)

    def _list_spans(self) -> Iterator[tuple[DrawnText, TextLine, float, float]]:
        for text in self.texts:
            yield from ((text, line, *span) for line in text.lines for span in line.spans)

    @cached_property
    def _span_table(self) -> tuple[Array, Array, Array, Array, Array]:
        """For each span: the start of its baseline, its direction, width, size and step mask."""
        rows = [
            (text.map_point(left, line.baseline), text.frame.rotor, right - left, line.size)
            for text, line, left, right in self._list_spans()
        ]
        starts, rotors, widths, sizes = map(np.array, zip(*rows, strict=True))
        steps = [self._shape.get_line_steps(line) for _, line, _, _ in self._list_spans()]
        return starts, rotors, widths, np.maximum(sizes, 1), np.array(steps, object)

    @cached_property
    def samples(self) -> Samples:
        starts, rotors, widths, sizes, steps = self._span_table
        pitches = np.minimum(_CHARACTER_WIDTH * sizes, _MAX_SAMPLE_STEP)
        counts = np.clip(np.round(widths / pitches), 1, _MAX_SAMPLES_PER_SPAN).astype(int)
        spans = np.repeat(np.arange(len(counts)), counts)  # [N] the span of each column
        indexes = np.arange(len(spans)) - (np.cumsum(counts) - counts)[spans]
        column_widths = (widths / counts)[spans]
        xs, ys = (indexes + 0.5) * column_widths, -_SAMPLE_HEIGHTS * sizes[spans, None]
        points = starts[spans, None] + (xs[:, None] + 1j * ys) * rotors[spans, None]
        character_counts = column_widths / (_CHARACTER_WIDTH * sizes[spans])
        return Samples(points, column_widths, character_counts, steps[spans])

    @cached_property
    def _tree(self) -> shapely.STRtree:
        starts, rotors, widths, sizes, _ = self._span_table
        xs = widths[:, None] * np.array([0, 1, 1, 0])
        ys = sizes[:, None] * np.array([-ASCENT, -ASCENT, DESCENT, DESCENT])
        corners = starts[:, None] + (xs + 1j * ys) * rotors[:, None]
        return shapely.STRtree(
            np.asarray(shapely.polygons(np.stack([corners.real, corners.imag], -1)))
        )

    def find_steps_at(self, points: Array) -> Array:
        """For each row of [N, K] points, the steps at which these words lie on any of them."""
        steps = np.zeros(len(points), object)
        rows, columns = np.nonzero(self.extent.contains_points(points))
        if len(rows):
            inside = points[rows, columns]
            hits, spans = self._tree.query(shapely.points(inside.real, inside.imag), "intersects")
            np.bitwise_or.at(steps, rows[hits], self._span_table[4][spans])
        return steps
