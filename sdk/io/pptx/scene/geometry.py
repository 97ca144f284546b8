"""Preset and custom geometry (ECMA-376 part 1, 20.1.9), flattened to polylines."""

import cmath
import math
import pathlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..frames import EMU_PER_POINT, Frame
from ..nodes import FALSE_VALUES, Node, find_nodes, get_tag, index_children, parse_xml
from ..transforms import ANGLE_UNITS_PER_DEGREE

_RADIANS_PER_UNIT = math.radians(1 / ANGLE_UNITS_PER_DEGREE)
_ARC_STEP, _CURVE_SEGMENT_COUNT = math.radians(7.5), 8
_OPERATORS: dict[str, Callable[[float, float, float], float]] = {
    "val": lambda x, y, z: x,
    "*/": lambda x, y, z: x * y / z if z else 0,
    "+-": lambda x, y, z: x + y - z,
    "+/": lambda x, y, z: (x + y) / z if z else 0,
    "?:": lambda x, y, z: y if x > 0 else z,
    "abs": lambda x, y, z: abs(x),
    "at2": lambda x, y, z: math.atan2(y, x) / _RADIANS_PER_UNIT,
    "cat2": lambda x, y, z: x * math.cos(math.atan2(z, y)),
    "sat2": lambda x, y, z: x * math.sin(math.atan2(z, y)),
    "cos": lambda x, y, z: x * math.cos(y * _RADIANS_PER_UNIT),
    "sin": lambda x, y, z: x * math.sin(y * _RADIANS_PER_UNIT),
    "tan": lambda x, y, z: x * math.tan(y * _RADIANS_PER_UNIT),
    "max": lambda x, y, z: max(x, y),
    "min": lambda x, y, z: min(x, y),
    "mod": lambda x, y, z: math.hypot(x, y, z),
    "pin": lambda x, y, z: x if y < x else min(y, z),
    "sqrt": lambda x, y, z: math.sqrt(max(x, 0)),
}


class Path(NamedTuple):
    """Its subpaths are filled by the even-odd rule. A closed one ends with its first point."""

    subpaths: Sequence[Sequence[complex]]
    fill_mode: str  # "none", "norm", or a shading of the fill such as "darken" or "lightenLess"
    is_stroked: bool


class _Guides(dict[str, float]):
    """The values of guides in EMU. Literals and fractions such as "wd2" are computed on demand."""

    def __missing__(self, name: str) -> float:
        base, separator, divisor = name.partition("d")
        if not (separator and divisor.isdecimal()):
            return float(name) if name.lstrip("-").replace(".", "", 1).isdecimal() else 0
        if base.endswith("c"):  # "3cd4" is three quarters of a circle
            return int(base[:-1] or 1) * 360 * ANGLE_UNITS_PER_DEGREE / int(divisor)
        return self[base] / int(divisor)


class Geometry:
    """`definition` is a `custGeom` or a preset, and `adjustments` override its `avLst`."""

    def __init__(self, preset: str | None, definition: Node, adjustments: Node = None) -> None:
        self.preset, self._adjustments = preset, adjustments
        self._definition = definition

    def compute_text_frame(self, frame: Frame) -> Frame:
        """The rectangle for text within `frame`, before insets."""
        if self.preset == "rect" or (node := self._get_children().get("rect")) is None:
            return frame
        guides = self._evaluate_guides(frame)
        left, top, right, bottom = (guides[node.get(side, side)] / EMU_PER_POINT for side in "ltrb")
        center = _map_point(complex(left + right, top + bottom) / 2, frame)
        return frame._replace(center=center, width=abs(right - left), height=abs(bottom - top))

    def build_paths(self, frame: Frame) -> list[Path]:
        guides, paths = self._evaluate_guides(frame), []
        origin = _map_point(0, frame)
        x_axis, y_axis = (_map_point(unit, frame) - origin for unit in (1, 1j))
        for node in self._get_children().get("pathLst", ()):
            width, height = float(node.get("w", 0)), float(node.get("h", 0))
            x_unit = x_axis * (frame.width / width if width else 1 / EMU_PER_POINT)
            y_unit = y_axis * (frame.height / height if height else 1 / EMU_PER_POINT)
            subpaths = [
                [origin + point.real * x_unit + point.imag * y_unit for point in points]
                for points in _flatten_path(node, guides)
                if len(points) > 1
            ]
            is_stroked = node.get("stroke") not in FALSE_VALUES
            paths.append(Path(subpaths, node.get("fill", "norm"), is_stroked))
        return paths

    def _get_children(self) -> Mapping[str, Node]:
        return index_children(self._definition)

    def _evaluate_guides(self, frame: Frame) -> _Guides:
        w, h = frame.width * EMU_PER_POINT, frame.height * EMU_PER_POINT
        guides = _Guides(l=0, t=0, r=w, b=h, w=w, h=h, hc=w / 2, vc=h / 2)
        guides.update(ss=min(w, h), ls=max(w, h))
        children = self._get_children()
        for parent in (children.get("avLst"), self._adjustments, children.get("gdLst")):
            for node in () if parent is None else parent.iterchildren("{*}gd"):
                operator, x, y, z = f"{node.get('fmla', 'val')} 0 0 0".split()[:4]
                guides[node.get("name")] = _OPERATORS[operator](guides[x], guides[y], guides[z])
        return guides


def _map_point(point: complex, frame: Frame) -> complex:
    """From the coordinates of the unrotated and unflipped `frame` to the slide's."""
    offset, (x_sign, y_sign) = point - frame.size / 2, frame.signs
    return frame.center + complex(x_sign * offset.real, y_sign * offset.imag) * frame.rotor


def _flatten_path(path: Node, guides: _Guides) -> Iterator[list[complex]]:
    points = [0j]
    for command in path.iterchildren("{*}*"):
        nodes = command.iterchildren("{*}pt")
        arguments = [complex(guides[node.get("x")], guides[node.get("y")]) for node in nodes]
        match get_tag(command):
            case "moveTo":
                yield points
                points = arguments
            case "lnTo":
                points += arguments
            case "arcTo":
                values = (guides[command.get(name)] for name in ("wR", "hR", "stAng", "swAng"))
                points += _flatten_arc(points[-1], *values)
            case "quadBezTo" | "cubicBezTo":
                points += _flatten_curve([points[-1], *arguments])
            case "close":
                yield [*points, points[0]]
                points = points[:1]
    yield points


def _flatten_arc(start: complex, *values: float) -> list[complex]:
    """The angles in `values` are polar, so they differ from the parameter of the ellipse."""
    x_radius, y_radius, start_angle, sweep = values

    def to_parameter(angle: float) -> float:
        radians = angle * _RADIANS_PER_UNIT
        parameter = math.atan2(x_radius * math.sin(radians), y_radius * math.cos(radians))
        return parameter + round((radians - parameter) / math.tau) * math.tau

    first, last = to_parameter(start_angle), to_parameter(start_angle + sweep)
    span = min(max(last - first, -math.tau), math.tau)
    count = math.ceil(abs(span) / _ARC_STEP) or 1
    units = [cmath.rect(1, first + span * index / count) for index in range(count + 1)]
    offsets = [complex(x_radius * unit.real, y_radius * unit.imag) for unit in units]
    return [start - offsets[0] + offset for offset in offsets[1:]]


def _flatten_curve(controls: list[complex]) -> Iterator[complex]:
    degree = len(controls) - 1
    for index in range(1, _CURVE_SEGMENT_COUNT + 1):
        t = index / _CURVE_SEGMENT_COUNT
        weights = (math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1))
        yield sum(weight * point for weight, point in zip(weights, controls, strict=True))


@cache
def _read_presets() -> Mapping[str, bytes]:
    """The file has one preset on each line, so that only those in use are parsed."""
    lines = (pathlib.Path(__file__).with_name("data") / "presets.xml").read_bytes().splitlines()
    return {line[1 : line.index(b">")].decode(): line for line in lines[1:-1]}


@cache
def _load_preset(name: str) -> Node:
    return parse_xml(_read_presets()[name])


def get_preset_geometry(name: str, adjustments: Node = None) -> Geometry:
    """An unknown `name` gives a rectangle."""
    name = name if name in _read_presets() else "rect"
    return Geometry(name, _load_preset(name), adjustments)


def read_geometry(properties: Sequence[Node | None]) -> Geometry:
    """The geometry of the first of the `spPr` nodes that states one."""
    for parent in properties:
        for node in () if parent is None else parent.iterchildren("{*}prstGeom", "{*}custGeom"):
            if get_tag(node) == "custGeom":
                return Geometry(None, node)
            if (name := node.get("prst")) == "rect":
                return RECTANGLE
            return get_preset_geometry(name, next(iter(find_nodes(node, "avLst")), None))
    return RECTANGLE


RECTANGLE = get_preset_geometry("rect")
