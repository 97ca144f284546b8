"""The canvas and the box. The origin is the top left, and y grows downward."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Annotated, Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from . import limits
from .field_types import Nullable, Number
from .value import Coordinate, Length, Value

Array = NDArray[Any]
X_AXIS, Y_AXIS = 0, 1

_MIN_STEP_COUNT = 200
_SQUARE_TOLERANCE = 0.03  # relative
_Side = Annotated[float, Number(limits.MIN_CANVAS_SIDE)]


def _allow_none(height: float | None) -> float:
    """Lets `Canvas` take None. Only specs have it, so the attribute's type stays `float`."""
    return cast(float, height)


@attrs.frozen
class Canvas(Value):
    """The size of the layout area, in user-defined units.

    In a spec, `height` may be None: the layout is then as tall as its content.
    """

    width: _Side
    height: Annotated[float, Nullable(Number(limits.MIN_CANVAS_SIDE))] = attrs.field(
        converter=_allow_none
    )

    @property
    def is_open(self) -> bool:
        return self.height is None

    @cached_property
    def box(self) -> "Box":
        """The whole canvas, which must not be open."""
        return Box(0, 0, self.width, self.height)

    @cached_property
    def decimals(self) -> int:
        """The number of decimal places in `step`."""
        decimals = 0
        while round(max(self.width, self.height or 0) * 10**decimals, 9) < _MIN_STEP_COUNT:
            decimals += 1
        return decimals

    @property
    def step(self) -> float:
        """The largest of 1, 0.1, 0.01, ... that gives the longer side at least 200 steps."""
        return float(1 / 10**self.decimals)

    @property
    def tolerance(self) -> float:
        """The default tolerance for comparing coordinates."""
        return min(max(self.width, self.height or 0) / 1e6, self.step / 100)


class BoxLike:
    """A mixin that derives edges, centre and area from a position and a size."""

    __slots__ = ()
    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x

    @property
    def top(self) -> float:
        return self.y

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center_x(self) -> float:
        return self.x + self.width / 2

    @property
    def center_y(self) -> float:
        return self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def contains(self, inner: "BoxLike", tolerance: float = 0) -> bool:
        x_excess = max(self.left - inner.left, inner.right - self.right)
        return max(x_excess, self.top - inner.top, inner.bottom - self.bottom) <= tolerance


def stack_corners(boxes: Iterable[BoxLike]) -> NDArray[np.float64]:
    """[N, 4] left, top, right, bottom."""
    return np.array([(b.left, b.top, b.right, b.bottom) for b in boxes], float).reshape(-1, 4)


def get_interval(box: BoxLike, axis: int) -> tuple[float, float]:
    return (box.y, box.y + box.height) if axis else (box.x, box.x + box.width)


def compute_bounds(boxes: Collection[BoxLike]) -> tuple[float, float, float, float]:
    """The x, y, width and height of the bounding box of `boxes`."""
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    return x, y, max(box.right for box in boxes) - x, max(box.bottom for box in boxes) - y


def is_square(box: BoxLike) -> bool:
    return box.area > 0 and math.isclose(box.width, box.height, rel_tol=_SQUARE_TOLERANCE)


@attrs.frozen
class Box(Value, BoxLike):
    """An axis-aligned rectangle."""

    x: Coordinate
    y: Coordinate
    width: Length
    height: Length


BOX_FIELDS = ("x", "y", "width", "height")


def get_box_fields(box: BoxLike) -> dict[str, Any]:
    """The keyword arguments that give an element the position and the size of `box`."""
    return {name: getattr(box, name) for name in BOX_FIELDS}


def to_int_if_integral(value: float) -> float:
    """Converts 12.0 to 12, so that it is serialized without a decimal point."""
    return value if value % 1 else int(value)
