"""The spec of a layout's content: its roles, grouping and reading order, without its boxes."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

import attrs

from ...domain.constraints import AspectRatio
from ...domain.content import Font, Image
from ...domain.geometry import Box, Canvas, is_square
from ...domain.layout import Element, Layout, list_sibling_groups
from ...domain.limits import MAX_NESTING_DEPTH
from ...domain.roles import FLOATING_ROLES, Role
from ...domain.spec import ElementSpec, LayoutSpec
from ...domain.theme import Theme
from ...pipeline.unpinning import unpin_element
from ...validation.geometry import compute_overlap
from .structure import (
    Node,
    has_fixed_aspect,
    has_mostly_rtl_letters,
    infer_structure,
    is_backdrop,
    is_divider,
)

_ALIGNABLE_ROLES = frozenset({"title", "heading", "text", "caption"})
_BACKDROP_ROLES = None, "image", "background"
_TITLE_RATIO, _HEADING_RATIO = 1.4, 1.15  # of a font size to that of body text
_MIN_SIZE_CONTRAST = 1.15  # between texts of one role, for it to be kept
_MAX_DIVIDER_LENGTH = 0.4  # of the shorter side of the canvas
_MAX_ICON_AREA = 0.02  # of the canvas


def build_content_spec(
    layout: Layout, canvas: Canvas, theme: Theme, keeps_arrangement: bool
) -> LayoutSpec:
    """Its elements are in reading order and labelled with their roles. It adds inferred groups."""
    if layout.theme and _is_in_reading_order(layout):
        entries = [(element.id, element.parent) for element in layout]
    else:
        entries = list(_OrderBuilder(layout).iter_entries(infer_structure(layout), None, 1))
    parents = dict(entries)
    roles, siblings = _assign_roles(layout, set(parents.values())), defaultdict(list)
    for element in layout:
        siblings[parents[element.id]].append(element)
    fonts: dict[str, tuple[Font, float]] = {}
    for parent, members in siblings.items():
        fonts |= _unpin_fonts(members, roles, is_top_level=parent is None)
    elements, round_ids = [], []
    for id_, parent in entries:
        if id_ not in layout:
            elements.append(ElementSpec(id_, "group", parent=parent))
            continue
        element = layout[id_]
        fields: dict[str, Any] = {"label": roles[id_], "parent": parent, "data": None}
        if id_ in fonts:
            fields |= {"font": fonts[id_][0], "emphasis": element.emphasis or fonts[id_][1]}
        if keeps_arrangement:
            fields["arrange"] = element.arrange
        if layout.medium is None and (id_ not in siblings or roles[id_] == "image"):
            fields |= _describe_graphic(element, layout.canvas, canvas, id_ in siblings)
            if element.text and has_fixed_aspect(element, layout.canvas) and is_square(element):
                round_ids.append(id_)
        elements.append(attrs.evolve(unpin_element(element), **fields))
    constraints = [AspectRatio(1, elements=round_ids)] if round_ids else []
    return LayoutSpec(canvas, elements, constraints, theme=theme)


def _describe_graphic(
    element: Element, source: Canvas, target: Canvas, has_children: bool
) -> dict[str, Any]:
    """The fields that keep the shape of a box without content."""
    if element.text or element.table or element.image or is_backdrop(element, source):
        return {}
    if has_fixed_aspect(element, source) and element.area:
        focus = None if has_children else Box(0, 0, 1, 1)
        return {"image": Image(aspect=element.width / element.height, focus=focus)}
    if has_children or not is_divider(element, source):
        return {}
    max_length = _MAX_DIVIDER_LENGTH * min(target.width, target.height or math.inf)
    scale = min(1, max_length / (max(element.width, element.height) or 1))
    width, height = (max(scale * side, target.step) for side in (element.width, element.height))
    return {"label": "caption", "width": width, "height": height}  # it flows with the text


def _unpin_fonts(
    siblings: Sequence[Element], roles: Mapping[str, Role], is_top_level: bool
) -> dict[str, tuple[Font, float]]:
    """By id, the font without its size, and the emphasis that stands for that size.

    Text that is aligned with graphics or controls must follow them, so it loses its alignment.
    A title keeps it, and passes it on to the page.
    """
    fonts = {element.id: element.font for element in siblings if element.font}
    alignments = {font.align for id_, font in fonts.items() if roles[id_] in _ALIGNABLE_ROLES}
    is_text_only = all(roles[element.id] in _ALIGNABLE_ROLES for element in siblings)
    keeps_all = is_text_only if len(alignments) == 1 else is_top_level
    min_sizes: dict[Role, float] = {}
    for id_, font in fonts.items():
        min_sizes[roles[id_]] = min(font.size or math.inf, min_sizes.get(roles[id_], math.inf))
    results = {}
    for id_, font in fonts.items():
        role = roles[id_]
        align = font.align if role == "title" or (keeps_all and role in _ALIGNABLE_ROLES) else None
        ratio = (font.size or 0) / min_sizes[role]
        # The engine enlarges text by the square root of its emphasis.
        emphasis = ratio**2 if ratio >= _MIN_SIZE_CONTRAST else 1
        results[id_] = attrs.evolve(font, size=None, align=align), emphasis
    return results


def _is_in_reading_order(layout: Layout) -> bool:
    """Whether the list agrees with the boxes, as it does until a generated layout is edited."""
    sign, tolerance = -1 if has_mostly_rtl_letters(layout) else 1, layout.canvas.step
    for members in list_sibling_groups(layout):
        for a, b in pairwise(e for e in members if e.get_role() not in FLOATING_ROLES):
            is_beside = compute_overlap(a, b, 0) <= tolerance and sign * (b.x - a.x) > 0
            if not (is_beside or b.top >= a.bottom - tolerance):
                return False
        for a in (e for e in members if e.get_role() in FLOATING_ROLES):
            for b in members:
                if a is not b and min(compute_overlap(a, b, axis) for axis in (0, 1)) > tolerance:
                    return False
    return True


def _assign_roles(layout: Layout, parent_ids: set[str | None]) -> dict[str, Role]:
    """Text that no role ranks gets one from its font size."""
    sizes = {e.id: e.font.size for e in layout if e.text and e.font and e.font.size}
    body_size = statistics.median_low(sizes.values()) if sizes else 1
    has_title = any(element.get_role() == "title" for element in layout)
    title_size = max(sizes.values(), default=0)

    def infer_role(element: Element) -> Role:
        role, size = element.get_role(), sizes.get(element.id, 0)
        if role in (None, "image") and not element.text and is_backdrop(element, layout.canvas):
            return "background"
        if role is None and element.table:
            return "table"
        if element.text and (role is None or (role == "text" and not layout.medium)):
            if size == title_size >= _TITLE_RATIO * body_size and not has_title:
                return "title"
            return "heading" if size >= _HEADING_RATIO * body_size else "text"
        if role is None and element.id in parent_ids and not element.image:
            return "card"
        is_small = element.area <= _MAX_ICON_AREA * layout.canvas.width * layout.canvas.height
        return role or ("icon" if is_small and is_square(element) else "image")

    return {element.id: infer_role(element) for element in layout}


class _OrderBuilder:
    """Yields the id and the parent's id of each element and inferred group, in reading order."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.is_rtl = layout, has_mostly_rtl_letters(layout)
        self.group_ids = (id_ for n in count() if (id_ := f"group_{n}") not in layout)

    def iter_entries(
        self, node: Node, parent: str | None, depth: int
    ) -> Iterator[tuple[str, str | None]]:
        children = list(node.children)
        if node.kind == "overlay":  # the others lie on the largest
            largest = max(children, key=lambda child: child.area)
            others = sorted((c for c in children if c is not largest), key=lambda c: (c.y, c.x))
            node, children = largest, [*largest.children, *others]
        if element := node.element:
            yield element.id, parent
            is_behind = is_backdrop(element, self.layout.canvas) and node.role in _BACKDROP_ROLES
            if not is_behind and depth < MAX_NESTING_DEPTH:
                parent, depth = element.id, depth + 1
        if node.kind == "row" and self.is_rtl:
            children.reverse()
        counts = Counter(child.signature for child in children)
        for child in children:
            if _is_group(child, counts[child.signature], node) and depth < MAX_NESTING_DEPTH:
                yield (group_id := next(self.group_ids)), parent
                yield from self.iter_entries(child, group_id, depth + 1)
            else:
                yield from self.iter_entries(child, parent, depth)


def _is_group(node: Node, repeat_count: int, parent: Node) -> bool:
    """Whether it is a repeat or a list row. Other rows and columns may be rearranged freely."""
    if node.kind not in ("row", "column") or len({c.signature for c in node.children}) == 1:
        return False
    roles = {element.get_role() for element in node.iter_elements()}
    is_list_row = (
        node.kind == "row" and parent.kind == "column" and bool(roles & {"icon", "checkbox"})
    )
    return repeat_count > 1 or (is_list_row and "title" not in roles)
