"""The element tree: its traversal, its validation, and its flat form.

In the flat form, elements are in pre-order and each child has the id of its `parent`. The
validation reads domain values or their JSON, and skips malformed parts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import attrs

from ..errors import Fault, SpecError
from . import limits
from .ids import MAX_HINTS, resolve_ids
from .messages import format_suggestions, quote_name
from .value import Value, get_field

DEPTH_MESSAGE = f"exceeds the limit of {limits.MAX_NESTING_DEPTH} levels of nesting"


class Nestable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def parent(self) -> str | None: ...


def get_parent_indices(elements: Sequence[Nestable]) -> list[int | None]:
    """The index of each element's parent. None for a top-level element."""
    indices = {element.id: index for index, element in enumerate(elements)}
    return [None if e.parent is None else indices[e.parent] for e in elements]


def get_child_indices(elements: Sequence[Nestable]) -> dict[int | None, list[int]]:
    """The indices of each element's children. The key None has the top-level elements."""
    return _group_indices(get_parent_indices(elements))


def group_by_parent[T: Nestable](elements: Iterable[T]) -> defaultdict[str | None, list[T]]:
    """`elements` in their order, by the id of their parent."""
    children = defaultdict[str | None, list[T]](list)
    for element in elements:
        children[element.parent].append(element)
    return children


def has_hierarchy(elements: Sequence[object]) -> bool:
    """Whether any of `elements` has a `parent` or `children`. It avoids `get_field` for speed."""
    return any(
        getattr(e, "parent", None) or getattr(e, "children", None)
        if isinstance(e, Value)
        else isinstance(e, Mapping) and ("parent" in e or "children" in e)
        for e in elements
    )


def _group_indices(parent_indices: Sequence[int | None]) -> dict[int | None, list[int]]:
    children: dict[int | None, list[int]] = {i: [] for i in (None, *range(len(parent_indices)))}
    for index, parent_index in enumerate(parent_indices):
        children[parent_index].append(index)
    return children


def _compute_depths(parent_indices: Sequence[int | None]) -> dict[int, int]:
    """By index, in pre-order, from 1. Elements in or under a cycle are missing."""
    children, depths = _group_indices(parent_indices), {}
    stack = [(index, 1) for index in reversed(children[None])]
    while stack:
        index, depth = stack.pop()
        depths[index] = depth
        stack += [(child, depth + 1) for child in reversed(children[index])]
    return depths


class Node(NamedTuple):
    element: Any
    path: str  # relative to the top-level list, such as `[0].children[2]`
    container_index: int | None  # of the node whose `children` has this one


def list_nodes(elements: Sequence[object]) -> list[Node]:
    """`elements` and their nested `children`, as written. Stops at the first exceeded limit."""
    nodes: list[Node] = []

    def visit_list(items: Sequence[object], path: str, container: int | None, depth: int) -> None:
        for index, item in enumerate(items):
            nodes.append(Node(item, item_path := f"{path}[{index}]", container))
            if depth > limits.MAX_NESTING_DEPTH:
                raise SpecError.at(f"${item_path}", DEPTH_MESSAGE)
            if len(nodes) > limits.MAX_ELEMENTS:
                limit = f"{limits.MAX_ELEMENTS:,}"
                raise SpecError.at("$", f"exceeds the limit of {limit} items, children included")
            if isinstance(children := get_field(item, "children"), list | tuple) and children:
                visit_list(children, f"{item_path}.children", len(nodes) - 1, depth + 1)

    visit_list(elements, "", None, 1)
    return nodes


class ElementTree:
    """The elements of a document as they were written: nested, flat, or both."""

    def __init__(self, elements: Sequence[object]) -> None:
        self.nodes = list_nodes(elements)
        self.ids = resolve_ids([node.element for node in self.nodes])
        self.indices = {id_: index for index, id_ in reversed(list(enumerate(self.ids)))}
        parents = [get_field(node.element, "parent") for node in self.nodes]
        self.parent_ids = [p if isinstance(p, str) and p.strip() else None for p in parents]
        self.parent_indices = [
            self.indices.get(parent_id or "") if container is None else container
            for (_, _, container), parent_id in zip(self.nodes, self.parent_ids, strict=True)
        ]

    def get_path(self, index: int) -> str:
        return f"$.elements{self.nodes[index].path}"

    def find_faults(self, max_depth: int) -> Iterator[Fault]:
        unknown_count = 0
        for index, (id_, parent_id) in enumerate(zip(self.ids, self.parent_ids, strict=True)):
            path, parent_index = self.get_path(index), self.parent_indices[index]
            if (first_index := self.indices[id_]) != index:
                top_index = self.nodes[first_index].path.strip("[]")
                name = top_index if top_index.isdigit() else self.get_path(first_index)
                yield Fault(f"{path}.id", f"duplicates {quote_name(id_)}, the id of element {name}")
            if parent_id is None:
                continue
            if parent_index is None:
                unknown_count += 1
                hint = format_suggestions(parent_id, self.ids) if unknown_count <= MAX_HINTS else ""
                message = f"no element has the id {quote_name(parent_id)}{hint}"
                yield Fault(f"{path}.parent", message)
            elif parent_id != self.ids[parent_index]:
                expected = f"unset or {quote_name(self.ids[parent_index])}, whose children include"
                message = f"must be {expected} this element, got {quote_name(parent_id)}"
                yield Fault(f"{path}.parent", message)
        if any(self.parent_ids):
            yield from self._find_ancestry_faults(max_depth)

    def _find_ancestry_faults(self, max_depth: int) -> Iterator[Fault]:
        depths = _compute_depths(self.parent_indices)
        for index, depth in depths.items():
            if depth == max_depth + 1:
                yield Fault(self.get_path(index), DEPTH_MESSAGE)
        visited = set(depths)
        for start in range(len(self.nodes)):
            chain, index = [], start
            while index not in visited:
                visited.add(index)
                chain.append(index)
                index = self.parent_indices[index] or 0  # an unvisited node has a parent
            if index in chain:
                first = min(chain[chain.index(index) :])
                message = f"forms a cycle: {quote_name(self.ids[first])} is its own ancestor"
                yield Fault(f"{self.get_path(first)}.parent", message)

    def flatten(self) -> dict[int, Any]:
        """The flat form of a valid tree of values, by node index."""
        elements = {}
        for index in _compute_depths(self.parent_indices):
            element, parent_index = self.nodes[index].element, self.parent_indices[index]
            parent = None if parent_index is None else self.ids[parent_index]
            changes: dict[str, Any] = {"children": ()} if get_field(element, "children") else {}
            if changes or (element.id, element.parent) != (self.ids[index], parent):
                element = attrs.evolve(element, id=self.ids[index], parent=parent, **changes)
            elements[index] = element
        return elements
