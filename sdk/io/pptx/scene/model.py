"""The values that make up a scene. Coordinates are on the slide, unless stated."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import attrs

from ....domain.geometry import Canvas
from ..frames import Frame
from ..package import Package
from ..paints import Fill, Outline, PictureFill
from ..text_styles import BodyStyle, RunStyle
from .geometry import RECTANGLE, Geometry, Path

Layer = Literal["master", "layout", "slide"]

# Bit k of a step mask is set for something that is on screen after k steps of the animation.
ALL_STEPS = -1


class PositionedRun(NamedTuple):
    text: str  # after `style.capitals`, and without tabs
    x: float
    width: float
    style: RunStyle  # its size includes the scale of autofit, but not that of a superscript


class TextLine(NamedTuple):
    """A line that is not blank, in the coordinates of its `DrawnText`."""

    runs: Sequence[PositionedRun]  # a bullet is the first
    spans: Sequence[tuple[float, float]]  # left and right of the words; a wide gap splits a span
    baseline: float
    size: float  # of its largest run
    paragraph_index: int
    has_broken_word: bool  # it ends within a word that is wider than the line


class DrawnText(NamedTuple):
    """Its coordinates have their origin at the top left of `frame`, and rotate with it."""

    frame: Frame  # the area within the insets; it is never flipped
    lines: Sequence[TextLine]
    height: float  # that its paragraphs need
    body: BodyStyle
    is_estimate: bool  # WordArt, equations and stacked letters are placed as if they were plain

    def map_point(self, x: float, y: float) -> complex:
        """From its own coordinates to the slide's."""
        return self.frame.center + (complex(x, y) - self.frame.size / 2) * self.frame.rotor


@attrs.frozen(eq=False)
class DrawnShape:
    """It is painted in this order: `fill`, `image`, `outline`, `parts` and `text`."""

    name: str  # on the layer "slide", the id of its element
    label: str  # as the reader assigns it, such as "title", "picture", "table" or "chart"
    frame: Frame
    geometry: Geometry = RECTANGLE
    fill: Fill | None = None
    image: PictureFill | None = None  # of a picture, or the preview of an embedded object
    outline: Outline | None = None
    text: DrawnText | None = None
    parts: Sequence["DrawnShape"] = ()  # the cells and borders of a table, or SmartArt's shapes
    chart_part: str | None = None
    layer: Layer = "slide"
    placeholder_type: str | None = None
    steps: int = ALL_STEPS
    paragraph_steps: Mapping[int, int] = attrs.field(factory=dict)  # of animated paragraphs

    @cached_property
    def paths(self) -> list[Path]:
        return self.geometry.build_paths(self.frame)

    def get_line_steps(self, line: TextLine) -> int:
        return self.steps & self.paragraph_steps.get(line.paragraph_index, ALL_STEPS)

    def walk(self) -> Iterator["DrawnShape"]:
        """Itself and then its `parts`."""
        yield self
        yield from self.parts


@attrs.frozen(eq=False)
class Scene:
    """`shapes` are ordered from back to front. Hidden shapes and empty placeholders are omitted."""

    canvas: Canvas
    background: Fill
    shapes: Sequence[DrawnShape]
    step_count: int  # 1 without animation
    package: Package  # `read_part` returns the image of a `PictureFill`, or a chart's XML
