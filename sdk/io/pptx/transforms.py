"""Reading and writing `xfrm` nodes. Lengths are in EMU."""

from collections.abc import Sequence
from functools import lru_cache

from ...errors import SpecError
from .frames import EMU_PER_POINT, Frame, GroupTransform
from .nodes import TRUE_VALUES, Node, find_node, get_tag, insert_node, parse_number

ANGLE_UNITS_PER_DEGREE = 60_000
_EMU_PER_UNIT = {"mm": 36e3, "cm": 360e3, "in": 914_400, "pt": 12_700, "pc": 152_400, "pi": 152_400}
_OFFSET, _EXTENT = ("x", "y"), ("cx", "cy")
_PAIR_ATTRIBUTES = {"off": _OFFSET, "ext": _EXTENT, "chOff": _OFFSET, "chExt": _EXTENT}


def parse_length(text: str) -> float:
    """A number of EMU, or a measure with a unit such as "1.5in"."""
    unit = _EMU_PER_UNIT.get(text[-2:])
    return parse_number(text) if unit is None else parse_number(text[:-2]) * unit


@lru_cache(maxsize=1024)
def parse_points(text: str) -> float:
    return parse_length(text) / EMU_PER_POINT


def find_transform(node: Node) -> Node | None:
    return find_node(node, "spPr/xfrm", "grpSpPr/xfrm", "xfrm")


def _read_pair(transforms: Sequence[Node], name: str) -> complex | None:
    """From the first of `transforms` that has a child called `name`."""
    for transform in transforms:
        if (node := find_node(transform, name)) is not None:
            x, y = (parse_length(node.get(key, "0")) for key in _PAIR_ATTRIBUTES[name])
            if name in ("ext", "chExt") and min(x, y) < 0:
                message = f"has a negative size, which the format forbids: cx={x:.0f}, cy={y:.0f}"
                raise SpecError.at("$", message)
            return complex(x, y)
    return None


def read_frame(nodes: Sequence[Node], path: str | None = None) -> Frame | None:
    """The frame of `nodes[0]`, which inherits its offset and extent separately from `nodes[1:]`.

    It is None if no node has either. Rotation and flips come from the first `xfrm`. `path`
    selects another node of that type.
    """
    matches = (find_node(node, path) if path else find_transform(node) for node in nodes)
    transforms = [node for node in matches if node is not None]
    offset, extent = _read_pair(transforms, "off"), _read_pair(transforms, "ext")
    if offset is None and extent is None:
        return None
    size = extent or 0j
    frame = Frame((offset or 0j) + size / 2, size.real, size.imag)
    if get_tag(nodes[0]) == "graphicFrame":  # Office ignores its rotation and flips
        return frame
    return frame._replace(
        degrees=float(transforms[0].get("rot", 0)) / ANGLE_UNITS_PER_DEGREE,
        flip_x=transforms[0].get("flipH") in TRUE_VALUES,
        flip_y=transforms[0].get("flipV") in TRUE_VALUES,
    )


def read_group(node: Node) -> GroupTransform | None:
    """None for a group without a transform, whose members use its parent's coordinates."""
    if (frame := read_frame([node])) is None:
        return None
    transforms = [find_transform(node)]
    if (size := _read_pair(transforms, "chExt")) is None:
        return GroupTransform(frame, frame.center, 1, 1)
    width, height = size.real or frame.width, size.imag or frame.height
    scales = frame.width / width if width else 1, frame.height / height if height else 1
    offset = _read_pair(transforms, "chOff") or 0j
    return GroupTransform(frame, offset + complex(width, height) / 2, *scales)


def _write_pair(transform: Node, name: str, value: complex) -> None:
    if (node := find_node(transform, name)) is None:
        node = insert_node(transform, list(_PAIR_ATTRIBUTES).index(name), name)
    for key, length in zip(_PAIR_ATTRIBUTES[name], (value.real, value.imag), strict=True):
        if key not in node.attrib or abs(parse_length(node.get(key)) - length) > 0.5:
            node.set(key, str(round(length)))


def write_frame(node: Node, frame: Frame) -> None:
    """Write the values that differ. A placeholder that inherited its transform gets its own."""
    if (transform := find_transform(node)) is None:
        if (properties := find_node(node, "spPr")) is None:
            raise SpecError.at("$", "is corrupt: a shape to move has neither spPr nor xfrm")
        transform = insert_node(properties, 0, "xfrm")
        if frame.degrees:
            transform.set("rot", str(round(frame.degrees * ANGLE_UNITS_PER_DEGREE)))
    _write_pair(transform, "off", frame.center - frame.size / 2)
    _write_pair(transform, "ext", frame.size)
    if get_tag(node) != "graphicFrame":
        for name, is_set in (("flipH", frame.flip_x), ("flipV", frame.flip_y)):
            if is_set != (transform.get(name) in TRUE_VALUES):
                transform.set(name, str(int(is_set)))


def write_child_frame(group_node: Node, frame: Frame) -> None:
    """Set the rectangle, in the members' coordinates, that is mapped onto the group's frame."""
    transform = find_transform(group_node)
    _write_pair(transform, "chOff", frame.center - frame.size / 2)
    _write_pair(transform, "chExt", frame.size)
