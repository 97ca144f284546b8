"""The content tree that the search lays out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from sdk import ElementSpec, EngineError, Problem, Theme
from sdk.domain.pages import PageStyle
from sdk.domain.roles import FLOATING_ROLES, Medium, Role
from sdk.text.measurement import TextBlock, measure_element
from sdk.text.styles import REGULAR_WEIGHT, TextStyle, get_text_style

from .hints import NO_LIMITS, Hints, SizeLimits

MEDIA_ROLES = frozenset({"image", "chart", "table"})
RIGID_ROLES = frozenset({"button", "link", "badge", "checkbox", "icon", "logo"})
INLINE_ROLES = RIGID_ROLES - {"checkbox"}
BAR_ROLES = frozenset({"navbar", "footer"})

_MAX_PERIOD = 4
_MAX_TINY_WIDTH = 2.5  # in em
_MAX_VALUE_LENGTH = 14
_VALUE_PATTERN = re.compile(r"\W*\w{0,3}\W*\d[\d\W]*[^\W\d]{0,5}\W*")  # "$4.50", "9:30 am", "12 km"


class Node:
    """An element or, if `element` is None, a group that exists only during the search."""

    element: ElementSpec | None = None
    block: TextBlock | None = None
    style: TextStyle | None = None
    limits: SizeLimits = NO_LIMITS
    parent: "Node | None" = None
    emphasis: float = 1
    is_value = False  # a short figure, such as a price or a time
    index = -1  # in the spec
    order = end = 0  # the preorder range of its subtree
    signature: tuple[object, ...] = ()  # equal for repeats

    def __init__(self, role: Role, children: Sequence["Node"] = (), arrange: str | None = None):
        self.role, self.children, self.arrange = role, list(children), arrange
        self.backgrounds: list[Node] = []
        self.leaf_roles: list[Role] = []

    @property
    def is_top_level(self) -> bool:
        return self.parent is None or self.parent.parent is None

    @property
    def is_last(self) -> bool:
        return self.parent is not None and self.parent.children[-1] is self

    @property
    def is_visible(self) -> bool:
        return self.role != "group" or bool(self.backgrounds)

    @property
    def is_floating(self) -> bool:
        """Whether it may be placed out of reading order. A card that only frames a photo may."""
        return self.role in FLOATING_ROLES or (self.is_lone_card and self.leaf_roles == ["image"])

    @property
    def is_lone_card(self) -> bool:
        if self.role != "card" or self.parent is None or not self.is_top_level:
            return False
        return self.parent.card_count == 1

    @cached_property
    def card_count(self) -> int:
        return sum(child.role == "card" for child in self.children)

    @property
    def is_figure(self) -> bool:
        """Whether it is the key figure of a card, which is set large."""
        if not (self.is_value and self.role == "heading" and self.parent):
            return False
        roles = self.parent.leaf_roles
        has_label = roles[0] in ("caption", "heading", "icon")
        return self.parent.role == "card" and has_label and "image" not in roles and len(roles) <= 4

    @property
    def is_tiny(self) -> bool:
        """Whether it holds only a few characters, as a key or a day of the month does."""
        leaf = self.children[0] if len(self.children) == 1 else self
        return leaf.block is not None and leaf.block.max_width < _MAX_TINY_WIDTH

    def get_repeats(self, child: "Node") -> "Slot":
        """The children that have the signature of `child`."""
        return self._repeats[child.signature]

    @cached_property
    def _repeats(self) -> dict[tuple[object, ...], "Slot"]:
        groups = defaultdict(list)
        for child in self.children:
            groups[child.signature].append(child)
        return {signature: tuple(nodes) for signature, nodes in groups.items()}

    def iter_subtree(self) -> Iterator["Node"]:
        yield self
        for child in (*self.backgrounds, *self.children):
            yield from child.iter_subtree()


Slot = tuple[Node, ...]
"""The nodes at the same position in each of several repeats, in preorder."""
Items = Sequence[Slot]
"""Siblings."""


def get_content(problem: Problem) -> tuple[Medium, Theme, Sequence[Role], PageStyle]:
    if (content := problem.content) is None or content.medium is None:
        raise EngineError(
            "the structured engine requires a problem from sdk.generate or sdk.propose"
        )
    return content.medium, content.theme, content.roles, content.style


def compute_text_length(nodes: Sequence[Node], only_role: Role | None = None) -> float:
    """In em: about the length of all their text on one line."""
    return sum(
        n.block.max_width * n.block.paragraph_count**0.8
        for node in nodes
        for n in node.iter_subtree()
        if n.block and only_role in (None, n.role)
    )


def get_child_slots(slot: Slot) -> list[Slot]:
    return list(zip(*(node.children for node in slot), strict=True))


def merge_slots(slots: Sequence[Slot]) -> Slot:
    return tuple(sorted((node for slot in slots for node in slot), key=lambda node: node.order))


def build_tree(problem: Problem, hints: Hints, omitted: frozenset[int]) -> Node:
    """The root stands for the canvas. Elements in `omitted` are left out with their subtrees."""
    root, (_, theme, roles, style) = Node("group"), get_content(problem)
    body_font = style.template and style.template.body_font
    list_line_height = body_font and body_font.line_height
    nodes: list[Node] = []
    for index, element in enumerate(problem.spec.elements):
        nodes.append(node := Node(roles[index], (), element.arrange))
        node.element, node.index, node.emphasis = element, index, element.emphasis
        font = element.font
        node.limits, node.style = hints.limits[index], get_text_style(node.role, font, theme)
        is_subtitle = style.kind in ("cover", "section") and node.role == "heading"
        if is_subtitle and "title" in roles and not (font and font.weight):
            node.style = node.style._replace(weight=REGULAR_WEIGHT)
        if node.role == "bullets" and list_line_height and not (font and font.line_height):
            node.style = node.style._replace(line_height=list_line_height)
        node.block = measure_element(element, node.style, theme)
        if element.text and len(element.text) <= _MAX_VALUE_LENGTH:
            node.is_value = _VALUE_PATTERN.fullmatch(element.text) is not None
    for node, parent_index in zip(nodes, hints.parents, strict=True):
        if node.index not in omitted:
            parent = root if parent_index is None else nodes[parent_index]
            (parent.backgrounds if node.role == "background" else parent.children).append(node)
    _finish_subtree(root, hints, count())
    return root


def _finish_subtree(node: Node, hints: Hints, orders: Iterator[int]) -> None:
    node.order = next(orders)
    if len(node.children) > 1 and node.arrange is None:
        by_index = {child.index: child for child in node.children}
        if -1 not in by_index:
            rows = [[by_index[i] for i in row] for row in hints.sort_siblings(list(by_index))]
            node.children = [row[0] if len(row) == 1 else Node("group", row, "row") for row in rows]
        node.children = _group_periodic_leaves(node.children)
    for child in (*node.backgrounds, *node.children):
        child.parent = node
        _finish_subtree(child, hints, orders)
    node.end = next(orders)
    node.leaf_roles = [role for child in node.children for role in child.leaf_roles] or [node.role]
    children = (child.signature for child in node.children)
    node.signature = node.role, node.arrange, bool(node.backgrounds), *children


def _group_periodic_leaves(nodes: list[Node]) -> list[Node]:
    """Groups a flat list such as image, caption, image, caption into repeats."""
    roles = [None if node.children else node.role for node in nodes]
    result, start = [], 0
    while start < len(nodes):
        for period in range(2, _MAX_PERIOD + 1):
            pattern, end = roles[start : start + period], start + period
            if None in pattern or len(set(pattern)) < 2:
                continue
            while roles[end : end + period] == pattern:
                end += period
            if end > start + period:
                result += [Node("group", nodes[i : i + period]) for i in range(start, end, period)]
                start = end
                break
        else:
            result.append(nodes[start])
            start += 1
    return result
