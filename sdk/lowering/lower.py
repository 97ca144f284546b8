"""One lowering function for each constraint type."""

from collections.abc import Iterator, Sequence
from functools import cached_property, singledispatch
from itertools import combinations, pairwise, permutations

from ..domain.constraints import (
    Align,
    Anchor,
    AreaRelation,
    AspectRatio,
    Constraint,
    DirectionalRelation,
    Distribute,
    Grid,
    Inside,
    KeepOut,
    Margin,
    NoOverlap,
    Overlaps,
    ReadingOrder,
    SameSize,
    Size,
    Zone,
)
from ..domain.exemptions import compute_exempt_mask
from ..domain.geometry import BOX_FIELDS, Array
from ..domain.spec import LayoutSpec
from .polygons import decompose_convex, list_separating_rows
from .primitives import (
    CENTER,
    END,
    SIZE,
    START,
    AreaRatio,
    Aspect,
    Disjoint,
    Disjunction,
    GridMultiple,
    Primitive,
    Row,
    get_measure,
    list_separations,
    require_inside,
    require_max,
    require_min,
    require_order,
    to_equality,
)

Lowering = Iterator[Primitive]

_EDGE_MEASURES = {
    **{"left": (0, START), "right": (0, END), "center_x": (0, CENTER)},
    **{"top": (1, START), "bottom": (1, END), "center_y": (1, CENTER)},
}


class Context:
    def __init__(
        self,
        spec: LayoutSpec,
        min_sizes: Sequence[Sequence[float]],
        parent_indices: Sequence[int | None],
        background_indices: Sequence[int],
        page_index: int | None = None,
    ) -> None:
        """If `page_index` is set, the canvas ends at the bottom edge of that element."""
        self.spec, self.min_sizes, self.parent_indices = spec, min_sizes, parent_indices
        self.background_indices, self.page_index = background_indices, page_index
        self.step, self.canvas_size = spec.canvas.step, (spec.canvas.width, spec.canvas.height)

    @cached_property
    def exempt(self) -> Array:
        ids, constraints = [element.id for element in self.spec.elements], self.spec.constraints
        return compute_exempt_mask(ids, constraints, self.parent_indices, self.background_indices)

    def require_before(self, measure: int, thirds: float, offset: float = 0) -> Row:
        """measure <= thirds / 3 of the canvas length on its axis + offset"""
        axis = measure // 4 % 2
        if axis and thirds and self.page_index is not None:
            return Row(((measure, 1), (get_measure(self.page_index, 1, END), -thirds / 3)), offset)
        length = self.canvas_size[axis]
        value = length * (thirds / 3) if thirds in (1.5, 3) else length * thirds / 3
        return require_max(measure, value + offset)

    def require_after(self, measure: int, thirds: float, offset: float = 0) -> Row:
        """measure >= thirds / 3 of the canvas length on its axis + offset"""
        return to_equality(self.require_before(measure, thirds, offset))[1]

    def require_inset(self, element: int, side: str, inset: float) -> Row:
        """The element's `side` is at least `inset` inside that of its parent, or of the canvas."""
        axis, kind = _EDGE_MEASURES[side]
        edge, parent = get_measure(element, axis, kind), self.parent_indices[element]
        if parent is None:
            return (
                require_min(edge, inset) if kind == START else self.require_before(edge, 3, -inset)
            )
        edges = get_measure(parent, axis, kind), edge
        return require_order(*(edges if kind == START else edges[::-1]), inset)


def lower_pins(element: int, pins: dict[str, float]) -> Lowering:
    for name, value in pins.items():
        is_size, axis = divmod(BOX_FIELDS.index(name), 2)
        kind = SIZE if is_size else START
        yield from to_equality(require_max(get_measure(element, axis, kind), value))


@singledispatch
def lower_constraint(constraint: Constraint, subjects: list[int], context: Context) -> Lowering:
    raise NotImplementedError(constraint.type)


def _require_intersection(pair: list[int], axis: int, context: Context) -> Lowering:
    for a, b in permutations(pair):
        yield require_order(get_measure(a, axis, START), get_measure(b, axis, END), context.step)
        if context.min_sizes[a][axis] < context.step:
            yield require_min(get_measure(a, axis, SIZE), context.step)


@lower_constraint.register
def _lower_beside(constraint: DirectionalRelation, pair: list[int], context: Context) -> Lowering:
    a, b = pair if constraint.a_first else pair[::-1]
    end, start = get_measure(a, constraint.axis, END), get_measure(b, constraint.axis, START)
    yield require_order(end, start, constraint.gap)
    if constraint.max_gap is not None:
        yield require_order(start, end, -constraint.max_gap)
    if constraint.facing:
        yield from _require_intersection(pair, 1 - constraint.axis, context)


@lower_constraint.register
def _lower_inside(constraint: Inside, pair: list[int], context: Context) -> Lowering:
    (a, b), padding = pair, constraint.padding
    yield from require_inside(a, b, padding)
    for axis in (0, 1):  # redundant, but it lets containment propagate to area ratios
        yield require_order(get_measure(a, axis, SIZE), get_measure(b, axis, SIZE), 2 * padding)


@lower_constraint.register
def _lower_overlaps(constraint: Overlaps, pair: list[int], context: Context) -> Lowering:
    for axis in (0, 1):
        yield from _require_intersection(pair, axis, context)


@lower_constraint.register
def _lower_area_relation(constraint: AreaRelation, pair: list[int], context: Context) -> Lowering:
    a, b = pair
    if constraint.max_ratio:
        yield AreaRatio(a, b, constraint.max_ratio)
    if constraint.min_ratio:
        yield AreaRatio(b, a, 1 / constraint.min_ratio)


@lower_constraint.register
def _lower_no_overlap(constraint: NoOverlap, targets: list[int], context: Context) -> Lowering:
    exempt = context.exempt.tolist()
    for a, b in combinations(targets, 2):
        if not exempt[a][b]:
            yield Disjunction(list_separations(a, b, constraint.gap))
    disjoint: list[int] = []
    for a in sorted(targets, key=lambda target: sum(exempt[target])):
        if not any(exempt[a][b] for b in disjoint):
            disjoint.append(a)
    if len(disjoint) > 1:
        yield Disjoint(tuple(disjoint), constraint.gap)


@lower_constraint.register
def _lower_margin(constraint: Margin, targets: list[int], context: Context) -> Lowering:
    for side, inset in constraint.side_insets.items():
        axis, kind = _EDGE_MEASURES[side]
        for element in targets:
            edge = get_measure(element, axis, kind)
            yield (
                require_min(edge, inset)
                if kind == START
                else context.require_before(edge, 3, -inset)
            )


@lower_constraint.register
def _lower_anchor(constraint: Anchor, targets: list[int], context: Context) -> Lowering:
    for side, distance in constraint.side_distances.items():
        for element in targets:
            yield from to_equality(context.require_inset(element, side, distance))


@lower_constraint.register
def _lower_size(constraint: Size, targets: list[int], context: Context) -> Lowering:
    for axis, bounds in enumerate(constraint.ranges):
        for require, name in zip((require_min, require_max), bounds, strict=True):
            if (bound := getattr(constraint, name)) is not None:
                yield from (require(get_measure(element, axis, SIZE), bound) for element in targets)


@lower_constraint.register
def _lower_aspect_ratio(constraint: AspectRatio, targets: list[int], context: Context) -> Lowering:
    # The one-step tolerance applies to the shorter side, which is the looser constraint.
    x_weight, y_weight = 1 / max(constraint.ratio, 1), min(constraint.ratio, 1)
    for element in targets:
        width, height = get_measure(element, 0, SIZE), get_measure(element, 1, SIZE)
        for sign in (1, -1):
            yield Row(((width, sign * x_weight), (height, -sign * y_weight)), context.step)
        yield Aspect(element, constraint.ratio)


@lower_constraint.register
def _lower_zone(constraint: Zone, targets: list[int], context: Context) -> Lowering:
    for axis, third in constraint.third_indices.items():
        for element in targets:
            center = get_measure(element, axis, CENTER)
            yield context.require_after(center, third)
            yield context.require_before(center, third + 1)


@lower_constraint.register
def _lower_align(constraint: Align, targets: list[int], context: Context) -> Lowering:
    axis, kind = _EDGE_MEASURES[constraint.edge]
    measures = [get_measure(element, axis, kind) for element in targets]
    tolerance = context.step if kind == CENTER else 0
    if kind == CENTER:
        yield from (require_order(a, b, -tolerance) for a, b in permutations(measures, 2))
    else:
        for measure in measures[1:]:
            yield from to_equality(require_order(measures[0], measure))
    if constraint.canvas:
        thirds = {START: 0, CENTER: 1.5, END: 3}[kind]
        for measure in measures:
            yield context.require_after(measure, thirds, -tolerance)
            yield context.require_before(measure, thirds, tolerance)


@lower_constraint.register
def _lower_same_size(constraint: SameSize, targets: list[int], context: Context) -> Lowering:
    for dimension in constraint.dimensions:
        sizes = [get_measure(element, dimension == "height", SIZE) for element in targets]
        yield from (row for size in sizes[1:] for row in to_equality(require_order(sizes[0], size)))


@lower_constraint.register
def _lower_distribute(constraint: Distribute, targets: list[int], context: Context) -> Lowering:
    axis = int(constraint.axis == "vertical")
    gaps = [(get_measure(a, axis, END), get_measure(b, axis, START)) for a, b in pairwise(targets)]
    if constraint.gap is not None:
        yield from (row for gap in gaps for row in to_equality(require_order(*gap, constraint.gap)))
        return
    yield from (require_order(*gap) for gap in gaps)
    for (end, start), (other_end, other_start) in permutations(gaps, 2):
        yield Row(((start, 1), (end, -1), (other_start, -1), (other_end, 1)), context.step)


@lower_constraint.register
def _lower_reading_order(constraint: ReadingOrder, order: list[int], context: Context) -> Lowering:
    if len(order) > 1:
        yield Disjoint(tuple(order), 0)
    for earlier, later in combinations(order, 2):
        below, _, right, _ = list_separations(earlier, later, 0)
        yield Disjunction((below, right))
        if not constraint.columns:
            # Both options imply this row, so it is added outside the disjunction.
            yield require_order(get_measure(earlier, 1, START), get_measure(later, 1, END))


@lower_constraint.register
def _lower_keep_out(constraint: KeepOut, targets: list[int], context: Context) -> Lowering:
    pieces = decompose_convex(constraint.polygon)
    for element in targets:
        axes = [axis for axis, size in enumerate(context.min_sizes[element]) if size == 0]
        empty = [require_max(get_measure(element, axis, SIZE), 0) for axis in axes]
        for piece in pieces:
            yield Disjunction((*empty, *list_separating_rows(element, piece)))


@lower_constraint.register
def _lower_grid(constraint: Grid, targets: list[int], context: Context) -> Lowering:
    return (GridMultiple(element, constraint.size) for element in targets)
