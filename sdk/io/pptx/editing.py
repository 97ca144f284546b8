"""Moving and resizing the shapes of one slide. Frames are in EMU on the slide, unless stated."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress

from ...domain.layout import Element, Layout
from ...errors import SpecError
from .deck import get_cover_id
from .frames import EMU_PER_POINT, Frame, enclose_frames
from .nodes import Node, find_node, find_nodes, get_attribute, get_tag
from .reading import index_shape_ids
from .shapes import Shape, ShapeTree
from .transforms import parse_length, read_frame, read_group, write_child_frame, write_frame

_TOLERANCE = 0.6  # EMU
_ADJUSTMENT_SCALE = 100_000  # an adjustment of this value is the full width or height

FrameMap = dict[Shape, Frame]  # the target frame of each shape that changes


def move_shapes(tree: ShapeTree, old: Sequence[Element], new: Sequence[Element]) -> bool:
    """Move each of `tree.shapes` from its box in `old` to that in `new`. True if any differs."""
    if not (targets := compute_target_frames(tree.shapes, old, new)):
        return False
    shapes = list(tree.shapes)
    for primary, branch in reversed(tree.alternatives):  # outer before nested
        primary, branch = _select_positioned(primary), _select_positioned(branch)
        targets |= dict(_map_branch(primary, branch, targets))
        shapes += branch
    _write_members(shapes, targets, 0)
    return True


def compute_target_frames(
    shapes: Sequence[Shape], old: Sequence[Element], new: Sequence[Element]
) -> FrameMap:
    """The frames that `move_shapes` writes, including those of glued connectors."""
    targets: FrameMap = {}
    for shape, old_element, new_element in zip(shapes, old, new, strict=True):
        if new_element is not old_element:
            before, after = _to_frame(old_element), _to_frame(new_element)
            if not _is_translation(before, after, 0):
                targets[shape] = _fit_shape(shape, before, after)
    return targets and targets | dict(_route_connectors(shapes, targets))


def list_restacks(shapes: Mapping[str, Shape], slide: Layout) -> Iterator[tuple[str, str]]:
    """The id of each element to move in front of another of its group, with that one's id."""
    for element in slide:
        if (cover_id := get_cover_id(element)) and cover_id in slide:
            parents = [
                id_ in shapes and shapes[id_].node.getparent() for id_ in (element.id, cover_id)
            ]
            if parents[0] is parents[1] is not False:
                yield element.id, cover_id


def _to_frame(element: Element) -> Frame:
    center = complex(element.center_x, element.center_y)
    width, height = element.width * EMU_PER_POINT, element.height * EMU_PER_POINT
    return Frame(center * EMU_PER_POINT, width, height)


def _is_translation(before: Frame, after: Frame, shift: complex) -> bool:
    error = max(abs(after.center - before.center - shift), abs(after.size - before.size))
    return error < _TOLERANCE and before.signs == after.signs


def _fit_shape(shape: Shape, before: Frame, after: Frame) -> Frame:
    """The frame of `shape` when its bounding box changes from `before` to `after`."""
    frame, shift = shape.frame, after.center - before.center
    if _is_translation(before, after, shift):
        return frame._replace(center=frame.center + shift)
    if shape.is_straight:
        start, end = frame.endpoints
        span = end - start
        x, y = (-1 if length < -_TOLERANCE else 1 for length in (span.real, span.imag))
        half = complex(x * after.width, y * after.height) / 2
        return frame.fit_endpoints(after.center - half, after.center + half)
    if frame.is_oblique:  # keeps its aspect ratio, and fits within the new box
        scale = min(after.width / (before.width or 1), after.height / (before.height or 1))
        width, height = frame.width * scale, frame.height * scale
    else:
        width, height = (after.height, after.width) if frame.has_swapped_axes else after[1:3]
    return frame._replace(center=after.center, width=width, height=height)


def _route_connectors(shapes: Sequence[Shape], targets: FrameMap) -> Iterator[tuple[Shape, Frame]]:
    """If a shape moves, the glued ends of its connectors stay on their shapes."""
    by_id = {shape_id: shapes[index] for shape_id, index in index_shape_ids(shapes).items()}
    for connector in shapes:
        glued = [by_id.get(shape_id) for shape_id in connector.glued_ids]
        if not any(shape in targets for shape in glued):
            continue
        frame = connector.frame
        requested = targets.get(connector, frame).endpoints
        start, end = (
            shape.frame.map_point(point, targets.get(shape, shape.frame)) if shape else free_point
            for shape, point, free_point in zip(glued, frame.endpoints, requested, strict=True)
        )
        yield connector, frame.fit_endpoints(start, end)


def _select_positioned(shapes: Sequence[Shape]) -> list[Shape]:
    """The reader does not check fallback branches, so they may hold shapes without a frame."""
    positioned = []
    for shape in shapes:
        with suppress(SpecError, ValueError):
            positioned += [shape] if shape.frame else []
    return positioned


def _map_branch(
    primary: Sequence[Shape], branch: Sequence[Shape], targets: FrameMap
) -> Iterator[tuple[Shape, Frame]]:
    """A shape of `branch` follows its counterpart in `primary`, or else all of `primary`."""
    if not any(shape in targets for shape in primary):
        return
    indexes = index_shape_ids(primary)
    for index, shape in enumerate(branch):
        default_index = index if len(branch) == len(primary) else None
        match_index = indexes.get(shape.get_property("id"), default_index)
        # One picture that replaces several shapes may repeat the id of any of them.
        matches = primary if match_index is None or len(branch) == 1 else [primary[match_index]]
        if not any(match in targets for match in matches):
            continue
        if len(matches) == 1 and matches[0].frame == shape.frame:
            yield shape, targets[matches[0]]
            continue
        before = enclose_frames([match.frame for match in matches])
        after = enclose_frames([targets.get(match, match.frame) for match in matches])
        box = shape.frame.compute_bounds(shape.is_straight)
        corners = (before.map_point(corner, after) for corner in box.endpoints)
        yield shape, _fit_shape(shape, box, box.fit_endpoints(*corners))


def _write_members(shapes: Sequence[Shape], targets: FrameMap, depth: int) -> None:
    """`shapes` share their first `depth` groups. Translating a group edits only its frame."""
    subgroups: dict[Node, list[Shape]] = {}
    for shape in shapes:
        if len(shape.groups) > depth:
            subgroups.setdefault(shape.groups[depth], []).append(shape)
        elif shape in targets:
            _write_shape(shape, targets[shape])
    for node, members in subgroups.items():
        if not any(member in targets for member in members):
            continue
        group, first = read_group(node), members[0]
        shift = targets.get(first, first.frame).center - first.frame.center
        if group and all(_is_translation(m.frame, targets.get(m, m.frame), shift) for m in members):
            for outer in filter(None, map(read_group, first.groups[:depth])):
                shift = outer.unmap_offset(shift)
            write_frame(node, group.frame._replace(center=group.frame.center + shift))
        else:
            _write_members(members, targets, depth + 1)
            _refit_group(node, members, depth + 1)


def refit_groups(shapes: Sequence[Shape], groups: Set[Node]) -> None:
    """Fit each of `groups` to its members among `shapes`, innermost first."""
    members: dict[tuple[int, Node], list[Shape]] = {}
    for shape in shapes:
        for depth, node in enumerate(shape.groups, 1):
            if node in groups:
                members.setdefault((depth, node), []).append(shape)
    for depth, node in sorted(members, key=lambda key: -key[0]):
        _refit_group(node, members[depth, node], depth)


def _refit_group(node: Node, members: Sequence[Shape], depth: int) -> None:
    """Fit the group's frame to its members. The scale is kept, so no member moves."""
    if (group := read_group(node)) is None:
        return
    frames = []
    for member in members:
        # A new Shape reads the edited XML.
        edited = Shape(member.node, member.groups[depth:], member.placeholder, member.ancestors)
        frames.append(read_frame(edited.groups[:1]) or edited.frame)
    bounds = enclose_frames(frames)
    width, height = round(bounds.width), round(bounds.height)
    corner = bounds.center - bounds.size / 2
    center = complex(round(corner.real) + width / 2, round(corner.imag) + height / 2)
    outer = group.frame._replace(
        center=group.frame.center + group.map_offset(center - group.child_center),
        width=width * group.scale_x,
        height=height * group.scale_y,
    )
    write_frame(node, outer)
    write_child_frame(node, Frame(center, width, height))


def _write_shape(shape: Shape, target: Frame) -> None:
    for group in shape.group_transforms:
        target = group.unmap_frame(target)
    before, shift = shape.local_frame, target.center - shape.local_frame.center
    if _is_translation(before, target, shift):
        target = shape.stored_frame._replace(center=shape.stored_frame.center + shift)
    elif shape.table is not None:
        _scale_lengths(find_nodes(shape.table, "tblGrid/gridCol"), "w", before.width, target.width)
        _scale_lengths(find_nodes(shape.table, "tr"), "h", before.height, target.height)
    elif get_tag(shape.node) == "cxnSp":
        _preserve_outer_bends(shape.node, before, target)
    write_frame(shape.node, target)
    for preview in shape.node.iterfind(".//{*}oleObj/{*}pic"):
        if find_node(preview, "spPr/xfrm") is not None:
            write_frame(preview, target)


def _scale_lengths(nodes: Sequence[Node], name: str, old_total: float, new_total: float) -> None:
    """Rounds the running sum, so that rounding errors do not accumulate."""
    if abs(new_total - old_total) < _TOLERANCE or not old_total:
        return
    offset = 0.0
    for node in nodes:
        length = parse_length(node.get(name, "0")) * new_total / old_total
        node.set(name, str(round(offset + length) - round(offset)))
        offset += length


def _preserve_outer_bends(connector: Node, before: Frame, after: Frame) -> None:
    """Keep the distance of each bend that lies outside the frame of an elbow or curved connector.

    Bends are stored as fractions of the frame, which is nearly 0 wide for a U-shaped connector.
    """
    if not get_attribute(connector, "spPr/prstGeom", "prst").startswith(("bent", "curved")):
        return
    widths, heights = (before.width, after.width), (before.height, after.height)
    sides = {"adj1": widths, "adj2": heights, "adj3": widths}
    for guide in find_nodes(connector, "spPr/prstGeom/avLst/gd"):
        operator, _, operand = guide.get("fmla", "").partition(" ")
        old_side, new_side = sides.get(guide.get("name"), (0, 0))
        if operator == "val" and old_side and new_side >= 1:
            value = float(operand)
            edge = min(max(value, 0), _ADJUSTMENT_SCALE)
            guide.set("fmla", f"val {round(edge + (value - edge) * old_side / new_side)}")
