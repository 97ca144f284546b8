"""The parts of a slide's design that moving its shapes must preserve."""

from collections.abc import Iterable, Iterator, Set
from itertools import product

from ..domain.components import label_components
from ..domain.layout import Layout
from .connectors import list_glued_ids
from .master import find_obstacles, list_master_shapes
from .roles import find_overlaps, get_group_key, has_label, is_line, list_visible_elements
from .shifts import STATIC

_TOUCH_DISTANCE = 4  # points between the end of a line and the shape that it points at


class Structure:
    """`bodies` maps each element id to a rigid body. The elements of a body move together.

    The `locked` ids are in the static body, and each pair of ids in `links` is in one body.
    `solid` lists the visible elements that are not lines.
    """

    def __init__(
        self, slide: Layout, locked: Set[str] = frozenset(), links: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.slide, canvas = slide, slide.canvas
        visible = list_visible_elements(slide)
        self.solid = [e for e in visible if not is_line(e, canvas)]
        # A connector that is glued at both ends has no position of its own.
        self.lines = [e for e in visible if is_line(e, canvas) and len(list_glued_ids(e)) < 2]
        self.master_shapes = list_master_shapes(slide)
        self.obstacles = list(find_obstacles(slide, self.solid))
        self.containment = [
            (back, front)
            for back, front, _ in find_overlaps(self.solid, canvas.tolerance)
            if back.contains(front, canvas.tolerance)
        ]
        self.containment += [
            (e, line) for line in self.lines for e in self.solid if e.contains(line)
        ]
        # Handwriting annotates a fixed position, and a locked connector cannot follow its shapes.
        static_ids = {*locked, *(e.id for e in visible if has_label(e, "handwriting"))}
        static_ids.update(id_ for e in slide if e.id in locked for id_ in list_glued_ids(e))
        movable_keys = {get_group_key(e) for e in visible}
        static_ids.update(e.id for e in slide if get_group_key(e) not in movable_keys)
        self.bodies = self._compute_bodies(static_ids, links)

    def _compute_bodies(
        self, static_ids: Set[str], links: Iterable[tuple[str, str]]
    ) -> dict[str, int]:
        """Index the connected components of groups, lines with their targets, and `links`."""
        edges: list[tuple[object, object]] = [(None, id_) for id_ in (None, *static_ids)]
        edges += [(e.id, get_group_key(e)) for e in self.slide]
        labels = label_components([*edges, *self._find_line_targets(), *links])
        indexes = {labels[None]: STATIC}  # None is the static body
        return {e.id: indexes.setdefault(labels[e.id], len(indexes)) for e in self.slide}

    def _find_line_targets(self) -> Iterator[tuple[str, str]]:
        """A line that is not glued stays with the shapes that it starts or ends on."""
        for line, shape in product(self.lines, self.solid):
            if shape.contains(line) or shape.id in list_glued_ids(line):
                continue
            x_distance = min(max(shape.left - x, x - shape.right) for x in (line.left, line.right))
            y_distance = min(max(shape.top - y, y - shape.bottom) for y in (line.top, line.bottom))
            if max(x_distance, y_distance) <= _TOUCH_DISTANCE:
                yield line.id, shape.id
