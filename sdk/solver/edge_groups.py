"""Satisfying equalities between the edges of one axis, in order of priority.

Edges whose distance is decided form a rigid group, as in a union-find structure with offsets. An
equality within one group is either implied by earlier ones or conflicts with them, and is skipped.
"""

from collections.abc import Iterable, Sequence

from .edges import Edges, Pair, get_center_offset
from .regularities import CENTER_TOLERANCE, Regularities

Link = tuple[int, int, float]  # i, j and the value of edge j minus edge i


class _EdgeGroups:
    def __init__(self, target: Edges) -> None:
        self.target, self.edges = target, [*target[:-1], target[-1] // 1]
        self.origin = len(target) - 2
        self.fixed = [self.origin, self.origin + 1]  # the group of the canvas
        self.groups = [[i] for i in range(self.origin)] + [self.fixed] * 2  # by edge
        self.moved: set[int] = set()  # an edge of each group that `link` has shifted

    def link(self, i: int, j: int, distance: float = 0) -> None:
        """Shifts the smaller group so that edge `j` is `distance` after `i`, and merges the two."""
        edges, groups = self.edges, self.groups
        kept, merged = groups[i], groups[j]
        if kept is merged:
            return
        if shift := edges[i] + distance - edges[j]:
            self.moved.add(i)
        if merged is self.fixed or (len(merged) > len(kept) and kept is not self.fixed):
            kept, merged, shift = merged, kept, -shift
        for k in merged:
            edges[k] += shift
            groups[k] = kept
        kept += merged

    def minimize_movement(self) -> None:
        """Shifts each group by the median distance of its edges from the target."""
        edges, target = self.edges, self.target
        for i in {self.groups[i][0] for i in self.moved}:
            if len(group := self.groups[i]) > 2 and group is not self.fixed:
                shifts, middle = sorted([target[k] - edges[k] for k in group]), len(group) // 2
                if shift := min(shifts[middle], shifts[-1 - middle], key=abs):
                    for k in group:
                        edges[k] += shift
        self.moved.clear()

    def equalize_distances(self, pairs: Sequence[Pair]) -> None:
        """Links each pair at the median of the distances that are decided, or of the target's."""
        edges, target, groups = self.edges, self.target, self.groups
        decided = [edges[j] - edges[i] for i, j in pairs if groups[i] is groups[j]]
        distances = sorted(decided or [target[j] - target[i] for i, j in pairs])
        for i, j in pairs:
            self.link(i, j, distances[(len(distances) - 1) // 2])

    def restore_sizes(self) -> None:
        """A box that has an unlinked edge is moved instead of resized."""
        edges, target, groups = self.edges, self.target, self.groups
        for start in range(0, self.origin, 2):
            end = start + 1
            size = target[end] - target[start]
            if edges[end] - edges[start] != size and 1 in (len(groups[start]), len(groups[end])):
                self.link(start, end, size)

    def center_element(self, element: int) -> None:
        """Centers `element` by moving both edges, or else one. The groups of those edges move too,
        so at least half of their members must belong to boxes that are equally far off center."""
        edges, start, end = self.edges, 2 * element, 2 * element + 1
        if abs(offset := get_center_offset(edges, element)) <= CENTER_TOLERANCE:
            return
        first, second = sorted((self.groups[start], self.groups[end]), key=len)
        options: list[tuple[list[int], float]] = [(first, int(offset))]
        if first is not second:
            options = [(first + second, int(offset)), (first, 2 * offset), (second, 2 * offset)]
        for members, shift in options:
            errors = [abs(get_center_offset(edges, k // 2) - offset) for k in members]
            vote_count = sum(error <= CENTER_TOLERANCE for error in errors)
            if 2 * vote_count >= len(members) and self.origin not in members:
                for k in members:
                    edges[k] -= shift
                self.link(self.origin, start, edges[start])
                self.link(self.origin, end, edges[end])
                return


def place_edges(regularities: Regularities, links: Iterable[Link]) -> Edges:
    """Edges near the target that satisfy `links`, and then `regularities`, where they can."""
    groups = _EdgeGroups(regularities.edges)
    for link in links:
        groups.link(*link)
    for i, j in regularities.alignments + regularities.list_adjacencies():
        # Between equal groups, the lower index stays, so both edges of one box tend to move.
        groups.link(*((i, j) if i < j else (j, i)))
    groups.minimize_movement()
    for pairs in regularities.repeats:
        groups.equalize_distances(pairs)
    groups.minimize_movement()
    groups.restore_sizes()
    for element in regularities.centered:
        groups.center_element(element)
    return groups.edges
