"""The check that siblings do not overlap, and the pairs that are exempt from it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from ..domain.constraints import Constraint, Inside, Overlaps
from ..domain.geometry import get_interval
from ..domain.layout import Element, list_sibling_groups
from ..domain.messages import format_names, format_number
from ..domain.spec import LayoutSpec
from .context import Failure, Failures, ValidationContext
from .geometry import compute_overlap


class SiblingExemptions:
    """Siblings may overlap if both are fully pinned, or if a required `overlaps` or a chain of
    `inside` relates them or their descendants. `parents` maps each id to its parent's."""

    def __init__(
        self,
        parents: Mapping[str, str | None],
        constraints: Sequence[Constraint],
        spec: LayoutSpec | None,
    ) -> None:
        self.parents = parents
        self.pinned_ids = {e.id for e in spec.elements if len(e.pins) == 4} if spec else set()
        self.related_ids: dict[str, set[str]] = defaultdict(set)
        containers: dict[str, list[str]] = defaultdict(list)
        for c in constraints:
            if isinstance(c, Inside | Overlaps) and c.required and {c.a, c.b} <= parents.keys():
                self._add_relation(c.a, c.b)
                containers[c.a] += [c.b] * isinstance(c, Inside)
        for inner_id in [*containers]:
            pending, visited = [inner_id], {inner_id}
            while pending:
                for outer_id in set(containers.get(pending.pop(), ())) - visited:
                    self._add_relation(inner_id, outer_id)
                    visited.add(outer_id)
                    pending.append(outer_id)

    def _list_ancestry(self, id_: str | None) -> list[str]:
        """The ids from the top level down to `id_`."""
        ids = []
        while id_ is not None:
            ids.append(id_)
            id_ = self.parents[id_]
        return ids[::-1]

    def _add_relation(self, first_id: str, second_id: str) -> None:
        levels = zip_longest(self._list_ancestry(first_id), self._list_ancestry(second_id))
        a, b = next((a, b) for a, b in levels if a != b)
        if a is not None and b is not None:
            self.related_ids[a].add(b)
            self.related_ids[b].add(a)

    def get_exempt_ids(self, id_: str) -> Collection[str]:
        """The ids that `id_` may overlap."""
        related_ids = self.related_ids.get(id_, set())
        if id_ not in self.pinned_ids:
            return related_ids
        return related_ids | self.pinned_ids if related_ids else self.pinned_ids


def check_siblings(spec: LayoutSpec | None, context: ValidationContext) -> Failures:
    exemptions = None
    for siblings in list_sibling_groups(context.layout):
        for a, b, amount in _find_overlaps(siblings, context.tolerance):
            if exemptions is None:
                parents = {element.id: element.parent for element in context.layout.elements}
                exemptions = SiblingExemptions(parents, context.constraints, spec)
            if b.id not in exemptions.get_exempt_ids(a.id):
                ids = tuple(sorted((a.id, b.id), key=context.indices.__getitem__))
                reason = f"must not overlap, but overlap by {format_number(amount)}"
                yield Failure(ids, amount, f"the siblings {format_names(ids)} {reason}")


def _find_overlaps(
    boxes: Sequence[Element], tolerance: float
) -> Iterator[tuple[Element, Element, float]]:
    """Sweep and prune, along the axis on which the boxes have more distinct starts."""
    axis = int(len({box.y for box in boxes}) >= len({box.x for box in boxes}))
    active: list[tuple[float, Element]] = []
    for box in sorted(boxes, key=lambda box: box.y if axis else box.x):
        start, end = get_interval(box, axis)
        active = [item for item in active if item[0] > start + tolerance]
        for other_end, other in active:
            amount = min(compute_overlap(other, box, 1 - axis), min(end, other_end) - start)
            if amount > tolerance:
                yield other, box, amount
        active.append((end, box))
