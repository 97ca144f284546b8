"""Inferring containers, rows, columns and reading order from the boxes of a layout."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

import attrs
import numpy as np

from ...domain.geometry import (
    X_AXIS,
    Y_AXIS,
    BoxLike,
    Canvas,
    compute_bounds,
    is_square,
    stack_corners,
)
from ...domain.labels import normalize_label
from ...domain.layout import Element, Layout
from ...domain.partition import split_at_gaps
from ...domain.roles import PROSE_ROLES, Role

Kind = Literal["element", "row", "column", "overlay"]


_TOLERANCE = 0.006  # of the geometric mean of the canvas's sides
_MAX_DEPTH = 24  # deeper structure is kept as an overlay
_MIN_COLUMN_WIDTH = 0.2  # of the width of all columns of a page
_MIN_PARAGRAPH_HEIGHT = 10  # in tolerances
_MIN_BAR_ELONGATION = 5
_MAX_IMAGE_ELONGATION = 12  # a thinner image is a divider
_MIN_BACKDROP_AREA = 0.9  # of the canvas
_MAX_SYMBOL_LENGTH = 3  # characters, as in a numbered circle
_GRAPHIC_ROLES = frozenset({"image", "logo", "icon", "badge"})
# These labels have the role `image`, but their boxes hold no bitmap.
_RESIZABLE_LABELS = frozenset(map(normalize_label, ("line", "shape", "web_view", "map_view")))


@attrs.frozen(eq=False)
class Node(BoxLike):
    """An element, whose only child is its content, or an inferred set of `children`.

    The children of a row or a column are sorted by position. Those of an overlay intersect.
    """

    x: float
    y: float
    width: float
    height: float
    kind: Kind
    children: Sequence["Node"] = ()
    element: Element | None = None
    is_rigid: bool = False  # whether it must keep its aspect ratio

    @property
    def role(self) -> Role | None:
        return self.element.get_role() if self.element else None

    @cached_property
    def signature(self) -> Hashable:
        """Equal for repeats."""
        label = self.element.label if self.element else self.kind
        return label, *(child.signature for child in self.children)

    def iter_elements(self) -> Iterator[Element]:
        if self.element:
            yield self.element
        for child in self.children:
            yield from child.iter_elements()

    def iter_items(self) -> Iterator["Node"]:
        """The elements and overlays in its rows and columns."""
        if self.kind not in ("row", "column"):
            yield self
            return
        for child in self.children:
            yield from child.iter_items()


def enclose_nodes(kind: Kind, nodes: Sequence[Node], is_rigid: bool = False) -> Node:
    if len(nodes) == 1 and not is_rigid:
        return nodes[0]
    return Node(*compute_bounds(nodes), kind, nodes, is_rigid=is_rigid)


def compute_tolerance(canvas: Canvas) -> float:
    """The distance within which two edges are taken to be meant as one."""
    return _TOLERANCE * math.sqrt(canvas.width * canvas.height)


def is_divider(box: BoxLike, canvas: Canvas) -> bool:
    short, long = sorted((box.width, box.height))
    return long > _MAX_IMAGE_ELONGATION * short and short < 2 * compute_tolerance(canvas)


def is_backdrop(element: Element, canvas: Canvas) -> bool:
    is_large = element.area >= _MIN_BACKDROP_AREA * canvas.width * canvas.height
    return is_large or element.get_role() == "background"


def has_fixed_aspect(element: Element, canvas: Canvas) -> bool:
    """Whether it is a graphic, or may be a circle."""
    role, short = element.get_role(), min(element.width, element.height)
    if is_backdrop(element, canvas) and role not in ("logo", "icon"):
        return False
    if element.image or (role == "checkbox" and not element.text):
        return True
    if role in _GRAPHIC_ROLES and normalize_label(element.label) not in _RESIZABLE_LABELS:
        is_bar = element.width >= canvas.width and element.width > _MIN_BAR_ELONGATION * short
        return not (is_bar or is_divider(element, canvas))
    is_symbol = len(element.text or "") <= _MAX_SYMBOL_LENGTH and not element.table
    return is_symbol and role not in ("card", "group") and is_square(element)


def has_mostly_rtl_letters(layout: Layout) -> bool:
    directions = [unicodedata.bidirectional(char) for e in layout for char in (e.text or "")[:100]]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def infer_structure(
    layout: Layout,
    is_rigid: Callable[[Element], bool] | None = None,
    clusters: Iterable[Sequence[Element]] = (),
) -> Node:
    """The tree of a layout that has elements. Each of `clusters` becomes one rigid overlay.

    An element is in its `parent`, and within that in the smallest sibling that contains it.
    """
    is_rigid = is_rigid or (lambda element: has_fixed_aspect(element, layout.canvas))
    builder = _TreeBuilder(compute_tolerance(layout.canvas))
    leaves = {
        e.id: Node(e.x, e.y, e.width, e.height, "element", (), e, is_rigid(e)) for e in layout
    }
    for cluster in clusters:
        members = [leaves.pop(element.id) for element in cluster]
        builder.children[None].append(enclose_nodes("overlay", members, is_rigid=True))
    for id_, leaf in leaves.items():
        builder.children[leaves.get(layout[id_].parent or "")].append(leaf)
    for parent, siblings in [(key, [*nodes]) for key, nodes in builder.children.items()]:
        builder.nest_siblings(parent, siblings)
    return builder.build_content(builder.children[None], 0)


class _TreeBuilder:
    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.children: dict[Node | None, list[Node]] = defaultdict(list)

    def nest_siblings(self, parent: Node | None, siblings: Sequence[Node]) -> None:
        """Moves each of `siblings` that lies in another one to the children of that one."""
        order = sorted(siblings, key=lambda node: -node.area)
        edges = np.ascontiguousarray((stack_corners(order) * (-1, -1, 1, 1)).T)  # [4, N], outward
        nested = set()
        for index, node in enumerate(order):
            is_container = (edges[:, :index] >= edges[:, index, None] - self.tolerance).all(0)
            if (containers := np.flatnonzero(is_container)).size:
                self.children[order[containers[-1]]].append(node)
                nested.add(node)
        self.children[parent] = [node for node in self.children[parent] if node not in nested]

    def build_content(self, nodes: Sequence[Node], depth: int) -> Node:
        if depth >= _MAX_DEPTH:
            descendants = list(nodes)
            for node in descendants:
                descendants += self.children.get(node, ())
            return enclose_nodes("overlay", descendants)
        return self._partition_nodes([self._attach_content(node, depth) for node in nodes], depth)

    def _attach_content(self, node: Node, depth: int) -> Node:
        if not (children := self.children.get(node)):
            return node
        return attrs.evolve(
            node, children=[*node.children, self.build_content(children, depth + 1)]
        )

    def _partition_nodes(self, nodes: Sequence[Node], depth: int) -> Node:
        """A recursive XY cut."""
        if len(nodes) == 1:
            return nodes[0]
        if depth < _MAX_DEPTH:
            bands = self._merge_bands(split_at_gaps(nodes, Y_AXIS, self.tolerance))
            kind: Kind = "column" if len(bands) > 1 else "row"
            parts = bands if len(bands) > 1 else split_at_gaps(nodes, X_AXIS, self.tolerance)
            if len(parts) > 1:
                return enclose_nodes(kind, [self._partition_nodes(p, depth + 1) for p in parts])
        return enclose_nodes("overlay", nodes, max(nodes, key=lambda node: node.area).is_rigid)

    def _merge_bands(self, bands: list[list[Node]]) -> list[list[Node]]:
        """Joins the horizontal bands that only cut across columns."""
        merged, first_labels = [bands[0]], _get_labels(bands[0])
        columns = self._list_columns(bands[0])
        for band in bands[1:]:
            own, joint = self._list_columns(band), self._list_columns([*columns, *band])
            labels = _get_labels(band)
            shares_gutters = len(joint) == max(len(columns), len(own)) > 1
            # Such as a caption under each image of a row.
            is_label_row = len(labels) == len(first_labels) == 1 and labels != first_labels
            is_label_row &= len(own) == len(columns)
            if shares_gutters and (is_label_row or self._are_page_columns(columns, own, joint)):
                merged[-1] += band
                columns = joint
            else:
                merged.append(band)
                columns, first_labels = own, labels
        return merged

    def _list_columns(self, nodes: Sequence[Node]) -> list[Node]:
        return [
            enclose_nodes("column", part) for part in split_at_gaps(nodes, X_AXIS, self.tolerance)
        ]

    def _are_page_columns(self, above: list[Node], below: list[Node], joint: list[Node]) -> bool:
        """Whether the columns are wide, and flow independently of each other."""
        min_width = _MIN_COLUMN_WIDTH * (joint[-1].right - joint[0].left)
        is_wide = all(column.width >= min_width for column in joint)
        return is_wide and (self._is_ragged(above) or self._is_ragged(below))

    def _is_ragged(self, columns: list[Node]) -> bool:
        """Whether they are no row: nothing is aligned, or they are paragraphs that end apart."""

        def is_aligned(edge: str) -> bool:
            values: list[float] = [getattr(column, edge) for column in columns]
            return max(values) - min(values) <= self.tolerance

        if is_aligned("center_y"):
            return False
        is_tall = max(column.height for column in columns) > _MIN_PARAGRAPH_HEIGHT * self.tolerance
        is_prose = all(
            node.role in PROSE_ROLES
            for column in columns
            for node in (column.children if column.kind == "column" else [column])
        )
        return not is_aligned("top") or (is_tall and is_prose)


def _get_labels(nodes: Sequence[Node]) -> set[Hashable]:
    """All graphics count as one label."""
    return {None if node.is_rigid else node.signature for node in nodes}
