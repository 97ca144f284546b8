"""Shape frames in EMU, and the transforms that groups apply to them.

A group scales its members' frames and never shears them. For a member whose rotation is nearer to
90 or 270 degrees than to 0 or 180, the group's horizontal and vertical scales are swapped.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

EMU_PER_POINT = 12_700


class Frame(NamedTuple):
    """Points are complex numbers: the real part is x, and the imaginary part is y (downward)."""

    center: complex
    width: float
    height: float
    degrees: float = 0  # clockwise, after any flips
    flip_x: bool = False
    flip_y: bool = False

    @property
    def size(self) -> complex:
        return complex(self.width, self.height)

    @property
    def rotor(self) -> complex:
        """The unit complex number that rotates a point by `degrees`."""
        return cmath.rect(1, math.radians(self.degrees))

    @property
    def signs(self) -> tuple[int, int]:
        """Horizontal and vertical: -1 if flipped on that axis, else 1."""
        return (-1) ** self.flip_x, (-1) ** self.flip_y

    @property
    def has_swapped_axes(self) -> bool:
        return 45 <= self.degrees % 180 < 135

    @property
    def is_oblique(self) -> bool:
        """Whether the rotation is not a multiple of 90 degrees."""
        return abs((self.degrees + 45) % 90 - 45) > 1e-6

    @property
    def endpoints(self) -> tuple[complex, complex]:
        """The start and the end of a line or connector that has this frame."""
        x, y = self.signs
        half = complex(x * self.width, y * self.height) * self.rotor / 2
        return self.center - half, self.center + half

    def fit_endpoints(self, start: complex, end: complex) -> "Frame":
        """The frame with this rotation whose `endpoints` are `start` and `end`."""
        span = (end - start) / self.rotor
        flip_x = span.real < 0 if abs(span.real) >= 0.5 else self.flip_x
        flip_y = span.imag < 0 if abs(span.imag) >= 0.5 else self.flip_y
        return Frame(
            (start + end) / 2, abs(span.real), abs(span.imag), self.degrees, flip_x, flip_y
        )

    def map_point(self, point: complex, target: "Frame") -> complex:
        """The image of `point` when this frame is moved and resized to `target`."""
        local = (point - self.center) / self.rotor
        x = local.real * (target.width / self.width if self.width else 1)
        y = local.imag * (target.height / self.height if self.height else 1)
        return target.center + complex(x, y) * target.rotor

    def compute_bounds(self, is_line: bool = False) -> "Frame":
        """The axis-aligned bounding frame of this frame, or of its diagonal if `is_line`."""
        slopes = [math.prod(self.signs)] if is_line else [1, -1]
        diagonals = [complex(self.width, slope * self.height) * self.rotor for slope in slopes]
        width = max(abs(diagonal.real) for diagonal in diagonals)
        return Frame(self.center, width, max(abs(diagonal.imag) for diagonal in diagonals))


class GroupTransform(NamedTuple):
    """Maps the coordinates of a group's members (child) to those of the group's parent."""

    frame: Frame
    child_center: complex
    scale_x: float
    scale_y: float

    def map_offset(self, offset: complex) -> complex:
        (x, y), rotor = self.frame.signs, self.frame.rotor
        return complex(x * offset.real * self.scale_x, y * offset.imag * self.scale_y) * rotor

    def unmap_offset(self, offset: complex) -> complex:
        (x, y), unrotated = self.frame.signs, offset / self.frame.rotor
        scale_x, scale_y = self.scale_x or math.inf, self.scale_y or math.inf
        return complex(x * unrotated.real / scale_x, y * unrotated.imag / scale_y)

    def map_frame(self, member: Frame) -> Frame:
        group, scales = self.frame, (self.scale_x, self.scale_y)
        scale_x, scale_y = scales[::-1] if member.has_swapped_axes else scales
        return Frame(
            group.center + self.map_offset(member.center - self.child_center),
            member.width * scale_x,
            member.height * scale_y,
            group.degrees + math.prod(group.signs) * member.degrees,
            member.flip_x != group.flip_x,
            member.flip_y != group.flip_y,
        )

    def unmap_frame(self, mapped: Frame) -> Frame:
        """The inverse of `map_frame`."""
        group, scales = self.frame, (self.scale_x or math.inf, self.scale_y or math.inf)
        member = mapped._replace(
            center=self.child_center + self.unmap_offset(mapped.center - group.center),
            degrees=round(math.prod(group.signs) * (mapped.degrees - group.degrees), 9),
            flip_x=mapped.flip_x != group.flip_x,
            flip_y=mapped.flip_y != group.flip_y,
        )
        scale_x, scale_y = scales[::-1] if member.has_swapped_axes else scales
        return member._replace(width=mapped.width / scale_x, height=mapped.height / scale_y)


def enclose_frames(frames: Sequence[Frame]) -> Frame:
    """The axis-aligned bounding frame of `frames`."""
    corners = [corner for frame in frames for corner in frame.compute_bounds().endpoints]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
    return Frame((low + high) / 2, (high - low).real, (high - low).imag)
