"""The geometry of shapes: rounded rectangles and custom paths."""

import math
from collections.abc import Sequence

from ....domain.geometry import BoxLike
from ....rendering.appearance import Shape
from ....rendering.markup import Rect, format_tag
from ..slide_size import to_emu
from .markup import RECTANGLE, to_percentage

CORNER_INSET = 1 - math.sqrt(0.5)  # of the text rectangle of a `roundRect`, in radii
QUARTER_TURN = 5_400_000
_TOLERANCE = 0.5  # in points
_PATH_PROLOGUE = '<a:avLst/><a:gdLst/><a:ahLst/><a:cxnLst/><a:rect l="l" t="t" r="r" b="b"/>'

Radii = tuple[float, ...]  # clockwise from the top left corner


def compute_radii(box: BoxLike, clip: Shape | None) -> Radii:
    """A corner of `box` is rounded if it is a corner of `clip`."""
    if clip is None:
        return 0, 0, 0, 0
    outer, radius = clip.box, min(clip.radius, box.width / 2, box.height / 2)
    left, top, right, bottom = (
        abs(getattr(box, side) - getattr(outer, side)) <= _TOLERANCE + 0.1 * radius
        for side in ("left", "top", "right", "bottom")
    )
    corners = left and top, top and right, right and bottom, bottom and left
    return tuple(radius * is_corner for is_corner in corners)


def format_rounded_geometry(box: BoxLike, radii: Radii) -> str:
    if not any(radii):
        return RECTANGLE
    if len(set(radii)) > 1:
        return format_paths(
            box, [(format_outline(Rect(0, 0, box.width, box.height), radii), "norm")]
        )
    adjustment = (
        f'<a:gd name="adj" fmla="val {to_percentage(radii[0] / min(box.width, box.height))}"/>'
    )
    return f'<a:prstGeom prst="roundRect"><a:avLst>{adjustment}</a:avLst></a:prstGeom>'


def format_paths(box: BoxLike, paths: Sequence[tuple[str, str]]) -> str:
    """Each path has its commands, relative to `box`, and a fill mode such as "lighten"."""
    size = {"w": max(to_emu(box.width), 1), "h": max(to_emu(box.height), 1)}
    content = "".join(format_tag("a:path", commands, **size, fill=mode) for commands, mode in paths)
    return f"<a:custGeom>{_PATH_PROLOGUE}<a:pathLst>{content}</a:pathLst></a:custGeom>"


def format_command(name: str, *points: tuple[float, float]) -> str:
    return format_tag(
        f"a:{name}", "".join(f'<a:pt x="{to_emu(x)}" y="{to_emu(y)}"/>' for x, y in points)
    )


def format_outline(rect: Rect, radii: Radii | None = None) -> str:
    """The commands of a closed path around `rect`. `radii` replace its radius."""
    x, y, width, height, radius = rect
    radii = radii or (radius,) * 4
    starts = (
        *((x, y + radii[0]), (x + width - radii[1], y)),
        *((x + width, y + height - radii[2]), (x + radii[3], y + height)),
    )
    commands = ""
    for index, (start, corner_radius) in enumerate(zip(starts, map(to_emu, radii), strict=True)):
        commands += format_command("lnTo" if index else "moveTo", start)
        if corner_radius:
            angles = {"stAng": (index + 2) % 4 * QUARTER_TURN, "swAng": QUARTER_TURN}
            commands += format_tag("a:arcTo", wR=corner_radius, hR=corner_radius, **angles)
    return commands + "<a:close/>"
