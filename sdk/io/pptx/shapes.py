"""The shapes of a slide, slide layout or master, from its XML.

python-pptx skips shapes in `AlternateContent`, such as equations and ink, and ignores group
transforms and inherited rotation, so this module walks the tree itself.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import attrs

from ...errors import SpecError
from .frames import Frame, GroupTransform
from .nodes import TRUE_VALUES, Node, find_node, find_nodes, get_attribute, get_tag, index_children
from .placeholders import Placeholder, list_ancestors, read_placeholder
from .transforms import parse_length, read_frame, read_group

_SHAPE_TAGS = ("sp", "pic", "cxnSp", "graphicFrame", "contentPart")
_STRAIGHT_PRESETS = ("line", "straightConnector1")


@attrs.frozen(eq=False)
class Shape:
    """Its frames are cached on first use, and do not reflect later edits of the XML."""

    node: Node
    groups: tuple[Node, ...]  # the enclosing groups, outermost first
    placeholder: Placeholder | None
    ancestors: tuple[Node, ...]  # the placeholders that it inherits from, nearest first

    def get_property(self, name: str) -> str:
        own = self.properties[0]
        return "" if own is None else str(own.get(name, ""))

    @cached_property
    def properties(self) -> list[Node | None]:
        """The `cNvPr` of its node, and then those of its groups."""
        return [find_node(node, "*/cNvPr") for node in (self.node, *self.groups)]

    def list_properties(self, name: str) -> list[str]:
        """The values of an attribute of `properties`."""
        return [node.get(name, "") for node in self.properties if node is not None]

    @property
    def is_hidden(self) -> bool:
        return any(value in TRUE_VALUES for value in self.list_properties("hidden"))

    @cached_property
    def inherited_children(self) -> list[dict[str, Node]]:
        """The children by name of its node, and then those of each of `ancestors`."""
        return [index_children(node) for node in (self.node, *self.ancestors)]

    @cached_property
    def is_straight(self) -> bool:
        return self.preset in _STRAIGHT_PRESETS

    @cached_property
    def preset(self) -> str:
        return get_attribute(self.node, "spPr/prstGeom", "prst")

    @cached_property
    def table(self) -> Node | None:
        return find_node(self.node, "graphic/graphicData/tbl")

    @cached_property
    def glued_ids(self) -> tuple[str, str]:
        """The shape ids that a connector's start and end are glued to, or "" for a free end."""
        if not self.node.tag.endswith("}cxnSp"):
            return "", ""
        start, end = (
            get_attribute(self.node, f"nvCxnSpPr/cNvCxnSpPr/{name}", "id")
            for name in ("stCxn", "endCxn")
        )
        return start, end

    @cached_property
    def stored_frame(self) -> Frame:
        """As its own or inherited `xfrm` states it, in the coordinates of its group."""
        if (frame := read_frame([self.node, *self.ancestors])) is None:
            raise SpecError.at("$", "has no position, and inherits none")
        return frame

    @cached_property
    def local_frame(self) -> Frame:
        """As drawn, in the coordinates of its group."""
        frame = self.stored_frame
        if self.table is None:
            return frame
        # A column's width is exact. A row's height is a minimum that text increases, and only the
        # frame records the increase.
        columns, rows = find_nodes(self.table, "tblGrid/gridCol"), find_nodes(self.table, "tr")
        width = sum(parse_length(column.get("w", "0")) for column in columns) or frame.width
        height = max(sum(parse_length(row.get("h", "0")) for row in rows), frame.height)
        return Frame(frame.center + (complex(width, height) - frame.size) / 2, width, height)

    @cached_property
    def group_transforms(self) -> list[GroupTransform]:
        return [group for group in map(read_group, self.groups) if group is not None]

    @cached_property
    def frame(self) -> Frame:
        """As drawn, in the coordinates of the slide."""
        frame = self.local_frame
        for group in reversed(self.group_transforms):
            frame = group.map_frame(frame)
        return frame


class ShapeTree:
    """`shapes` lists what PowerPoint draws, from back to front, without the groups themselves.

    `alternatives` pairs the shapes of the first branch of each `AlternateContent` with those of
    each further branch, which other programs draw instead.
    """

    def __init__(
        self, root: Node, layout: Sequence[Placeholder] = (), master: Sequence[Placeholder] = ()
    ) -> None:
        self.root, self.inherited = root, (layout, master)
        self.alternatives: list[tuple[list[Shape], list[Shape]]] = []
        containers = find_nodes(root, "cSld/spTree")
        self.shapes = [shape for node in containers for shape in self._walk_shapes(node, ())]
        self.placeholders = [shape.placeholder for shape in self.shapes if shape.placeholder]

    def find_animated_ids(self, *, by_paragraph: bool) -> set[str]:
        """The ids of the shapes that are animated paragraph by paragraph, or else as a whole."""
        nodes = self.root.iter("{*}spTgt")
        return {n.get("spid") for n in nodes if bool(find_nodes(n, "txEl")) == by_paragraph}

    def _walk_shapes(self, parent: Node, groups: tuple[Node, ...]) -> Iterator[Shape]:
        for node in parent:
            if (tag := get_tag(node)) == "AlternateContent":
                branches = list(filter(None, (list(self._walk_shapes(c, groups)) for c in node)))
                self.alternatives += [(branches[0], branch) for branch in branches[1:]]
                yield from branches[0] if branches else ()
            elif tag == "grpSp":
                yield from self._walk_shapes(node, (*groups, node))
            elif tag in _SHAPE_TAGS:
                placeholder = read_placeholder(node)
                ancestors = list_ancestors(placeholder, *self.inherited) if placeholder else []
                yield Shape(node, groups, placeholder, tuple(match.node for match in ancestors))
