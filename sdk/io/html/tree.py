"""The DOM tree of a section: the elements of all its layouts, once each, in reading order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import attrs

from ...domain.layout import Element, Layout
from ...domain.roles import Role
from ...text.styles import HEADING_ROLES

BAND_TAGS: dict[Role | None, str] = {"navbar": "header", "sidebar": "aside", "footer": "footer"}
_FIGURE_ROLES = ("image", "chart", "table", "code")
_MAX_DEPTH = 24  # deeper elements become siblings; browsers also limit the depth of a document
_MAX_HEADING_LEVEL = 6


@attrs.define(eq=False)
class Node:
    """An element, or without one a wrapper around some siblings."""

    element: Element | None = None
    children: list["Node"] = attrs.Factory(list)
    tag: str | None = None  # where it depends on the surrounding nodes
    name: str = ""  # the stem of its class names
    attributes: dict[str, str] = attrs.Factory(dict)

    @property
    def role(self) -> Role | None:
        return self.element.get_role() if self.element else None

    def iter_nodes(self) -> Iterator["Node"]:
        """The node and its descendants, in document order."""
        yield self
        for child in self.children:
            yield from child.iter_nodes()


def build_tree(layouts: Sequence[Layout]) -> Node:
    """The hierarchy is that of the layout with the most elements, or the widest of several.

    An element that only other layouts have follows its predecessor in one of them.
    """
    root, nodes = Node(), dict[str | None, Node]()
    parents, depths = dict[Node, Node](), {root: 0}
    for layout in sorted(layouts, key=lambda layout: len(layout.elements))[::-1]:
        is_first, last_children = not nodes, dict[Node, Node]()
        for element in layout:
            if element.id not in nodes:
                if not is_first and layout.is_invisible(element):
                    continue
                parent = nodes.get(element.parent, root)
                parent = parents[parent] if depths[parent] == _MAX_DEPTH else parent
                node = nodes[element.id] = Node(element, name=element.get_role() or "box")
                parents[node], depths[node] = parent, depths[parent] + 1
                siblings, previous = parent.children, last_children.get(parent)
                index = (
                    len(siblings) if is_first else siblings.index(previous) + 1 if previous else 0
                )
                siblings.insert(index, node)
            last_children[parents[nodes[element.id]]] = nodes[element.id]
    return root


def assign_heading_tags(root: Node, title_level: int) -> None:
    """The section's title gets `title_level`. A container after a heading is one level below it."""
    candidates: list[Node] = []

    def visit(parent: Node, level: int, is_in_card: bool) -> None:
        child_level = level
        for node in parent.children:
            if node.children:
                visit(node, child_level, is_in_card or node.role == "card")
            elif node.role in HEADING_ROLES and node.element and node.element.text:
                node.tag = f"h{min(level, _MAX_HEADING_LEVEL)}"
                child_level = level + (node.role == "heading")
                candidates.extend([] if is_in_card and node.role == "heading" else [node])

    visit(root, title_level + 1, False)
    if candidates:
        min(candidates, key=lambda node: node.role != "title").tag = f"h{title_level}"


def add_semantics(parent: Node, id_prefix: str) -> None:
    """Adds `figure` and `nav` wrappers, and associates form controls with their labels."""
    for index, node in enumerate(parent.children):
        add_semantics(node, f"{id_prefix}-{index + 1}")
    _label_controls(parent.children, id_prefix)
    _wrap_figures(parent)
    if parent.role in BAND_TAGS:
        _wrap_links(parent)


def _is_plain_text(node: Node) -> bool:
    is_text = node.role in ("caption", "text") and not node.children
    return is_text and node.element is not None and "\n" not in (node.element.text or "\n")


def _label_controls(siblings: Sequence[Node], id_prefix: str) -> None:
    """The label of a field precedes it. That of a checkbox without text is on either side."""
    controls = [index for index, node in enumerate(siblings) if node.role == "checkbox"]
    checkbox_offset = 1 if controls and controls[-1] + 1 < len(siblings) else -1
    for index, node in enumerate(siblings):
        if node.children or node.element is None:
            continue
        if node.role == "input" and index and siblings[index - 1].role == "caption":
            label = siblings[index - 1]
        elif node.role == "checkbox" and not node.element.text:
            label = siblings[max(index + checkbox_offset, 0)]
        else:
            continue
        if _is_plain_text(label) and label.tag is None:
            label.tag = "label"
            label.attributes["for"] = node.attributes["id"] = f"{id_prefix}-{index + 1}"


def _wrap_figures(parent: Node) -> None:
    children: list[Node] = []
    for node in parent.children:
        is_caption = node.role == "caption" and node.tag is None and not node.children
        if is_caption and children and children[-1].role in _FIGURE_ROLES:
            node.tag = "figcaption"
            if len(parent.children) == 2 and parent.role in ("group", "card"):
                parent.tag = "figure"
                return
            node = Node(children=[children.pop(), node], tag="figure", name="figure")
        children.append(node)
    parent.children = children


def _wrap_links(band: Node) -> None:
    """A run of links, or a group of nothing else, is navigation."""
    children: list[Node] = []
    for is_link, run in groupby(band.children, lambda node: node.role == "link"):
        nodes = list(run)
        children += [Node(children=nodes, tag="nav", name="nav")] if is_link else nodes
    for node in children:
        if node.role == "group" and {child.role for child in node.children} == {"link"}:
            node.tag = "nav"
    band.children = children


def wrap_main(root: Node) -> None:
    """The longest run of top-level nodes between the bands becomes `main`."""

    def is_content(node: Node) -> bool:
        return node.role not in (*BAND_TAGS, "background")

    runs = [(key, list(run)) for key, run in groupby(root.children, is_content)]
    longest = max((run for key, run in runs if key), key=len, default=None)
    root.children = [
        node
        for _, run in runs
        for node in ([Node(children=run, tag="main", name="main")] if run is longest else run)
    ]
