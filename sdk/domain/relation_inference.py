"""Infers relations from a layout, so that its design can be transferred to another canvas."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..errors import SpecError
from . import limits
from .constraints import Above, Inside, Larger, LeftOf, Overlaps, Relation, SameArea, Smaller
from .geometry import stack_corners
from .hierarchy import has_hierarchy
from .layout import Element, Layout


def infer_relations(layout: Layout) -> Iterator[Relation]:
    """Yields containment, then position, then area relations. Implied relations are omitted."""
    if len(layout.elements) > (limit := limits.MAX_ELEMENTS_TO_REPAIR):
        raise SpecError.at("$.elements", f"relation inference supports at most {limit} elements")
    step, tolerance = layout.canvas.step, layout.canvas.tolerance
    by_area = sorted(layout.elements, key=lambda element: -element.area)
    has_parents = has_hierarchy(layout.elements)
    children: dict[str | None, list[Element]] = defaultdict(list)
    for rank, inner in enumerate(by_area):
        container_ids = (e.id for e in by_area[:rank][::-1] if e.contains(inner, tolerance))
        parent_id = inner.parent if has_parents else next(container_ids, None)
        children[parent_id].append(inner)
        if parent_id is not None:
            yield Inside(inner.id, parent_id)
    relations: list[Relation] = []
    for siblings in children.values():
        relations += _infer_positions(siblings, step, tolerance)
    yield from relations
    for relation in relations:
        a, b = layout[relation.a].area, layout[relation.b].area
        cls = Smaller if a <= 0.9 * b else Larger if a >= 1.1 * b else SameArea
        yield cls(relation.a, relation.b, priority="preferred")


def _infer_positions(siblings: list[Element], step: float, tolerance: float) -> Iterator[Relation]:
    starts, ends = np.hsplit(stack_corners(siblings), 2)
    precedes = ends[:, None] <= starts + tolerance
    precedes &= ~precedes.swapaxes(0, 1)  # two zero-size boxes can each precede the other
    overlap_lengths = np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)
    overlaps = overlap_lengths >= step - tolerance
    above, left_of = precedes[..., 1], precedes[..., 0] & overlaps[..., 1]
    for cls, mask in (
        (Above, above & ~(above @ above)),
        (LeftOf, left_of & ~(left_of @ left_of)),
        (Overlaps, np.triu(overlaps.all(-1), 1)),
    ):
        for a, b in np.argwhere(mask).tolist():
            yield cls(siblings[a].id, siblings[b].id, priority="preferred")
