"""The default constraints of a slide."""

from collections import defaultdict
from collections.abc import Sequence

from ..domain.constraints import AspectRatio, Constraint, Inside, KeepOut, NoOverlap, Overlaps
from ..domain.geometry import Canvas
from ..domain.layout import Element, Layout
from ..domain.messages import quote_name
from ..domain.value import Nested, validate_argument
from .master import find_obstacles
from .roles import (
    GRAPHIC_LABELS,
    find_overlaps,
    get_group_key,
    has_label,
    is_line,
    list_visible_elements,
)

_MAX_ANNOTATION_AREA_FRACTION = 0.25  # of the table, chart or diagram that it lies on


def slide_rules(slide: Layout) -> list[Constraint]:
    """Shapes avoid each other and the master's logos and footers, and pictures keep their ratios.

    Exempt are lines, shapes that are not drawn on the slide, the shapes of one group, and a shape
    that lies wholly on a panel or picture without text. Such a shape must also stay there.
    """
    canvas = validate_argument("slide", Nested(Layout), slide).canvas
    solid = [e for e in list_visible_elements(slide) if not is_line(e, canvas)]
    relations, exempt_ids = _find_relations(solid, canvas)
    checked = [e for e in solid if e.id not in exempt_ids]
    pictures = (e for e in checked if has_label(e, "picture"))
    ratios = [AspectRatio(e.width / e.height, elements=[e.id]) for e in pictures]
    constraints = [NoOverlap(elements=[e.id for e in checked]), *relations, *ratios]
    for shape, ids in find_obstacles(slide, solid):
        left, top, right, bottom = shape.left, shape.top, shape.right, shape.bottom
        polygon = [(left, top), (right, top), (right, bottom), (left, bottom)]
        name = f"{quote_name(shape.id)} of the master"
        constraints.append(KeepOut(polygon, elements=ids, name=name))
    return constraints


def _find_relations(solid: Sequence[Element], canvas: Canvas) -> tuple[list[Constraint], set[str]]:
    """The relations that exempt pairs from `no_overlap`, and ids that it must skip altogether."""
    overlaps = list(find_overlaps(solid, canvas.tolerance))
    related: dict[tuple[str, str], type[Inside | Overlaps]] = {}
    collisions: set[frozenset[str]] = set()
    partners: dict[str, list[Element]] = defaultdict(list)
    exempt_ids = set()
    for back, front, depth in overlaps:
        if back.contains(front, canvas.tolerance) and _can_contain(back, front):
            related[back.id, front.id] = Inside
            partners[front.id].append(back)
        elif get_group_key(back) != get_group_key(front):
            collisions.add(frozenset((back.id, front.id)))
        elif depth >= canvas.step:
            related[back.id, front.id] = Overlaps
            partners[front.id].append(back)
            partners[back.id].append(front)
        else:  # `overlaps` requires a whole step
            exempt_ids.add(min(back, front, key=lambda e: e.area).id)
    z_order = {element.id: index for index, element in enumerate(solid)}

    def is_contradictory(panel: Element, child: Element) -> bool:
        """`child` cannot stay inside `panel` and on a partner that has to leave `panel`."""
        key = get_group_key(child)
        return get_group_key(panel) != key and any(
            frozenset((panel.id, partner.id)) in collisions
            and (get_group_key(partner) == key or z_order[partner.id] > z_order[panel.id])
            for partner in partners[child.id]
        )

    # A pair whose `inside` is dropped collides, which can make another one contradictory.
    while dropped := [
        (back, front)
        for back, front, _ in overlaps
        if related.get((back.id, front.id)) is Inside and is_contradictory(back, front)
    ]:
        for back, front in dropped:
            del related[back.id, front.id]
            partners[front.id].remove(back)
            collisions.add(frozenset((back.id, front.id)))
    relations: list[Constraint] = [
        Inside(front_id, back_id) if relation is Inside else Overlaps(back_id, front_id)
        for (back_id, front_id), relation in related.items()
    ]
    return relations, exempt_ids


def _can_contain(back: Element, front: Element) -> bool:
    """Whether `front` may lie on `back`. Tables, charts and diagrams take only annotations."""
    if not has_label(back, *GRAPHIC_LABELS):
        return not back.text
    if has_label(front, *GRAPHIC_LABELS) or (has_label(back, "table") and front.text):
        return False
    return front.area <= _MAX_ANNOTATION_AREA_FRACTION * back.area
