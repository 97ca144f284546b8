"""The requirements on a layout with content: the spec's, and the built-in ones.

On an open canvas, an additional last element, the page, has the variable height of the canvas.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import attrs

from ..domain import limits
from ..domain.constraints import TargetedConstraint
from ..domain.geometry import BOX_FIELDS, Array, Canvas
from ..domain.hierarchy import get_child_indices, get_parent_indices
from ..domain.layout import Element, Layout
from ..domain.messages import format_names, quote_name
from ..domain.report import Finding
from ..domain.spec import ElementSpec, LayoutSpec
from ..lowering.lower import Context
from ..lowering.primitives import (
    END,
    SIZE,
    START,
    Disjoint,
    Disjunction,
    Primitive,
    Row,
    get_measure,
    list_separations,
    require_any_size,
    require_inside,
    require_min,
    require_order,
    to_equality,
)
from ..lowering.problem import BuiltInRequirement, Problem, Requirement, lower_requirements
from ..lowering.table import ConstraintTable
from ..text.measurement import measure_element
from ..text.typesetting import get_element_style
from ..validation.content import DEFAULT_THEME
from ..validation.siblings import SiblingExemptions
from .design_rules import get_aspect_range, list_focus_regions
from .finishing import finish_element
from .omission import remove_elements
from .points import from_boxes, get_spans, to_boxes
from .propagation import get_ranges
from .text_requirements import TextRequirement

SIDES = ("left", "top", "right", "bottom")
Separations = Sequence[Sequence[Primitive]]  # for each group of siblings

_PAGE_ID = "\0page"
_MIN_STEP_COUNT = 200  # a canvas has fewer decimals once its height reaches this many coarser steps
_HEIGHT_FACTORS = (4, 400)  # the height limits that are tried, relative to the proposal
_MAX_CLOSURE_SIZE = 60  # elements; shortest paths between their edges take cubic time


class HeightRange(NamedTuple):
    """Heights of an open canvas that have the same step."""

    minimum: float
    maximum: float


def list_height_ranges(layout: Layout, spec: LayoutSpec) -> Sequence[HeightRange | None]:
    """In the order in which to try them. `[None]` if the canvas is closed."""
    if not spec.canvas.is_open:
        return [None]
    ranges, minimum = [], 0.0
    for decimals in reversed(range(spec.canvas.decimals)):
        ranges.append(HeightRange(minimum, (_MIN_STEP_COUNT - 1) / 10**decimals))
        minimum = _MIN_STEP_COUNT / 10**decimals
    length = math.ceil(max(layout.canvas.width, layout.canvas.height, minimum))
    ranges += [HeightRange(minimum, min(k * length, limits.MAX_MAGNITUDE)) for k in _HEIGHT_FACTORS]
    return [item for item in ranges if item.maximum >= layout.canvas.height]


@attrs.frozen(eq=False)
class ContentModel:
    layout: Layout  # finished, but possibly invalid
    spec: LayoutSpec  # only its pins, constraints and canvas are read
    height_range: HeightRange | None
    exemptions: SiblingExemptions | None  # None if siblings may overlap
    # If true, fonts are fixed, and only the rules that `validate` reports apply.
    is_repair: bool = False

    @cached_property
    def children(self) -> dict[int | None, list[int]]:
        return get_child_indices(self.layout.elements)

    @cached_property
    def _specs_by_id(self) -> dict[str, ElementSpec]:
        return {element.id: element for element in self.spec.elements}

    def _get_pins(self, element: Element) -> Mapping[str, float]:
        return spec.pins if (spec := self._specs_by_id.get(element.id)) else {}

    @cached_property
    def _box_problem(self) -> Problem:
        """Plain boxes, with the pins and the constraints."""
        layout, canvas = self.layout, self.layout.canvas
        elements = [
            ElementSpec(e.id, e.label, *map(self._get_pins(e).get, BOX_FIELDS)) for e in layout
        ]
        missing_ids = self._specs_by_id.keys() - layout.by_id.keys()
        constraints = remove_elements(self.spec.constraints, missing_ids)
        step = self.spec.canvas.step  # finer than that of a high canvas, if the canvas is open
        sizes = [(e.width, e.height) if self.is_repair else (step, step) for e in layout]
        if self.height_range:
            canvas = Canvas(canvas.width, self.height_range.maximum)
            elements.append(ElementSpec(_PAGE_ID, _PAGE_ID))
            sizes.append((step, step))
            constraints = [
                attrs.evolve(c, exclude=[*c.exclude, _PAGE_ID])
                if isinstance(c, TargetedConstraint)
                else c
                for c in constraints
            ]
        return Problem(LayoutSpec(canvas, elements, constraints), sizes)

    @cached_property
    def context(self) -> Context:
        problem, elements = self._box_problem, self.layout.elements
        backgrounds = [i for i, e in enumerate(elements) if e.get_role() == "background"]
        page_index = len(elements) if self.height_range else None
        parents = get_parent_indices(elements) + [None] * (page_index is not None)
        backgrounds = backgrounds if self.exemptions else []
        return Context(problem.spec, problem.min_sizes, parents, backgrounds, page_index)

    @cached_property
    def target(self) -> Array:
        """The boxes of `layout`, with the pins."""
        canvas = self.layout.canvas
        boxes = [
            [pins.get(name, getattr(element, name)) for name in BOX_FIELDS]
            for element in self.layout
            for pins in [self._get_pins(element)]
        ]
        page = [[0, 0, canvas.width, canvas.height]] if self.height_range else []
        return from_boxes(boxes + page, self.context.spec.canvas.decimals)

    @cached_property
    def sibling_groups(self) -> list[list[int]]:
        backgrounds = set(self.context.background_indices)
        groups = ([i for i in group if i not in backgrounds] for group in self.children.values())
        return [group for group in groups if len(group) > 1] if self.exemptions else []

    def list_exempt_pairs(self, group: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The offsets in `group` of the siblings that may overlap, in both orders."""
        assert self.exemptions is not None
        offsets = {self.layout.elements[index].id: offset for offset, index in enumerate(group)}
        for id_, offset in offsets.items():
            exempt_ids = self.exemptions.get_exempt_ids(id_)
            yield from ((offset, offsets[k]) for k in exempt_ids if k in offsets and k != id_)

    def separate_siblings(
        self, group: Sequence[int], movable: Collection[int] | None = None
    ) -> list[Primitive]:
        """A disjunction for each pair in `group`, or only for those with one of `movable`."""
        exempt = set(self.list_exempt_pairs(group))
        primitives: list[Primitive] = [
            Disjunction(list_separations(a, b, 0))
            for (i, a), (j, b) in combinations(enumerate(group), 2)
            if (movable is None or a in movable or b in movable) and (i, j) not in exempt
        ]
        overlapping = {max(pair) for pair in exempt}
        disjoint = tuple(index for offset, index in enumerate(group) if offset not in overlapping)
        return primitives + [Disjoint(disjoint, 0)] * (movable is None and len(disjoint) > 1)

    @cached_property
    def required_table(self) -> ConstraintTable:
        """The required part of `base_requirements`."""
        return self._build_problem([item for item in self.base_requirements if item.required]).table

    @cached_property
    def texts(self) -> dict[int, TextRequirement]:
        layout, theme = self.layout, self.layout.theme or DEFAULT_THEME
        if not any(element.font for element in layout):
            return {}
        canvas = self.context.spec.canvas
        max_boxes = (
            get_spans(get_ranges(self.required_table).highs)[..., SIZE] / 10**canvas.decimals
        )
        texts = {}
        for index, element in enumerate(layout):
            if not (element.font and (size := element.font.size)):
                continue
            style = get_element_style(element, theme)
            if block := measure_element(self._reset_column_widths(element), style, theme):
                spec, pins = self._specs_by_id.get(element.id), self._get_pins(element)
                has_fixed_box = "width" in pins and "height" in pins
                is_fixed = (
                    self.is_repair or has_fixed_box or (spec and spec.font and spec.font.size)
                )
                min_size = size if is_fixed else min(size, theme.min_font_size or size)
                max_box, keeps_breaks = (
                    tuple(max_boxes[index].tolist()),
                    self.is_repair or has_fixed_box,
                )
                texts[index] = TextRequirement(
                    element, block, theme, canvas, size, min_size, max_box, keeps_breaks
                )
        return texts

    def get_font_sizes(self, scale: float) -> dict[int, float]:
        return {index: text.scale_size(scale) for index, text in self.texts.items()}

    @cached_property
    def base_requirements(self) -> list[Requirement]:
        """All but text fit and sibling separation. Of the preferred ones, earlier ones prevail."""
        lowered = [
            item._replace(constraint=self.spec.constraints[item.constraint_index])
            if item.constraint_index is not None
            else item
            for item in lower_requirements(self.context)
            if item.primitives
        ]
        if self.is_repair:
            return [*self._require_page(), *self._require_parents(), *lowered]
        return [
            *(*self._require_page(), *self._require_parents(), *self._require_backgrounds()),
            *(*lowered, *self._require_aspects()),
        ]

    def build_problem(
        self, scale: float, separations: Separations, dropped: Collection[int] = ()
    ) -> Problem:
        """The requirements with font sizes reduced by `scale`, whose indices are always the same.

        Those at the `dropped` indices are emptied.
        """
        requirements = [
            Requirement(None, None, (), ()) if index in dropped else item
            for index, item in enumerate(self.base_requirements)
        ]
        for index, size in self.get_font_sizes(scale).items():
            primitives = require_any_size(index, self.texts[index].list_box_sizes(size))
            requirements.append(self._require("text_fit", [index], "fit its text", primitives))
        for group, rows in zip(self.sibling_groups, separations, strict=True):
            requirements.append(self._require("sibling_overlap", group, "not overlap", rows))
        return self._build_problem(requirements)

    def _reset_column_widths(self, element: Element) -> Element:
        """Those of a proposal fit only its own box, so only the spec's are kept."""
        spec = self._specs_by_id.get(element.id)
        if self.is_repair or not element.column_widths or spec is None or spec.column_widths:
            return element
        return attrs.evolve(element, column_widths=None)

    def _build_problem(self, requirements: Sequence[Requirement]) -> Problem:
        return attrs.evolve(
            self._box_problem,
            lowered=tuple(requirements),
            tolerance=self.spec.canvas.tolerance,
            closes_paths=self.is_repair or len(self.layout.elements) <= _MAX_CLOSURE_SIZE,
        )

    def build_layout(self, point: Array, scale: float) -> Layout:
        """`layout` with the boxes of `point`. Changed elements are typeset and cropped again."""
        layout, sizes = self.layout, self.get_font_sizes(scale)
        boxes, elements = self._box_problem.layout(to_boxes(point)).elements, []
        epsilon = layout.canvas.tolerance / 100  # the float error of conversion to steps
        for index, (old, box) in enumerate(zip(layout, boxes, strict=False)):
            values = {name: getattr(box, name) for name in BOX_FIELDS}
            changes = {k: v for k, v in values.items() if abs(v - getattr(old, k)) > epsilon}
            if old.font and sizes.get(index, old.font.size) != old.font.size:
                changes["font"] = attrs.evolve(old.font, size=sizes[index])
            new = attrs.evolve(old, **changes) if changes else old
            finished = self._reset_column_widths(new)
            if changes.keys() - {"x", "y"} or finished is not new:
                finished = finish_element(finished, layout.theme or DEFAULT_THEME)
            elements.append(finished)
        canvas = (
            Canvas(layout.canvas.width, boxes[-1].height) if self.height_range else layout.canvas
        )
        return attrs.evolve(layout, canvas=canvas, elements=elements)

    def _require(
        self,
        finding_type: str,
        indices: Sequence[int],
        predicate: str,
        primitives: Sequence[Primitive],
        is_preferred: bool = False,
    ) -> Requirement:
        ids = tuple(self.layout.elements[index].id for index in indices)
        subject = format_names(ids if finding_type == "sibling_overlap" else ids[:1])
        finding = Finding(finding_type, None, None, ids, f"{subject} must {predicate}")
        return BuiltInRequirement.from_finding(finding, indices, primitives, is_preferred)

    def _require_page(self) -> Iterator[Requirement]:
        if (page := self.context.page_index) is None or self.height_range is None:
            return
        rows = [self.context.require_inset(index, "bottom", 0) for index in self.children[None]]
        rows += to_equality(require_min(get_measure(page, 1, START), 0))
        rows.append(require_min(get_measure(page, 1, END), self.height_range.minimum))
        yield self._require("bounds", [], "be on the canvas", rows)

    def _require_parents(self) -> Iterator[Requirement]:
        for index, parent in enumerate(self.context.parent_indices):
            if parent is not None:
                sizes = [[get_measure(k, axis, SIZE) for k in (index, parent)] for axis in (0, 1)]
                rows = [*require_inside(index, parent, 0), *(require_order(*s) for s in sizes)]
                predicate = f"be inside its parent {quote_name(self.layout.elements[parent].id)}"
                yield self._require("parent", [index, parent], predicate, rows)

    def _require_backgrounds(self) -> Iterator[Requirement]:
        """Filling is preferred, so that a constraint on all elements, such as a margin, holds."""
        elements = self.layout.elements
        for index in self.context.background_indices:
            if not self._get_pins(elements[index]):
                insets = [self.context.require_inset(index, side, 0) for side in SIDES]
                rows = [row for inset in insets for row in to_equality(inset)]
                yield self._require("background", [index], "fill its parent", rows, True)
        for background, focus, text_indices in list_focus_regions(elements):
            predicate = f"stay off the focus of {quote_name(elements[background].id)}"
            fractions = (focus.left, focus.right), (focus.top, focus.bottom)
            for index in text_indices:
                if len(self._get_pins(elements[index])) < 4:
                    clause = _avoid_region(index, background, fractions)
                    yield self._require("focus", [index, background], predicate, [clause])

    def _require_aspects(self) -> Iterator[Requirement]:
        for index, element in enumerate(self.layout):
            if aspect_range := get_aspect_range(element):
                width, height = get_measure(index, 0, SIZE), get_measure(index, 1, SIZE)
                rows = [  # as for `AspectRatio`, the shorter side has a tolerance of one step
                    Row(((width, sign / max(r, 1)), (height, -sign * min(r, 1))), self.context.step)
                    for r, sign in zip(aspect_range, (-1, 1), strict=True)
                ]
                yield self._require("image_aspect", [index], "fit its image", rows, True)


def _avoid_region(element: int, outer: int, fractions: Sequence[Sequence[float]]) -> Disjunction:
    """`element` is outside a region of `outer`, given by two `fractions` of each axis."""
    rows = []
    for axis, (first, last) in enumerate(fractions):
        for kind, fraction, sign in ((END, first, 1), (START, last, -1)):
            terms = [
                (get_measure(element, axis, kind), sign),
                (get_measure(outer, axis, START), -sign * (1 - fraction)),
                (get_measure(outer, axis, END), -sign * fraction),
            ]
            rows.append(Row(tuple(term for term in terms if term[1]), 0))
    return Disjunction(tuple(rows))
