"""Repair of an existing layout with minimal movement."""

from collections.abc import Iterable, Set
from contextlib import suppress

import attrs
import numpy as np

from ..domain import limits
from ..domain.clipping import clip_annotations, is_annotation
from ..domain.field_types import ListOf, Number, String
from ..domain.geometry import BOX_FIELDS, Array, Canvas
from ..domain.layout import Layout
from ..domain.messages import format_suggestions, quote_name
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.value import validate_argument
from ..errors import Fault, SpecError
from ..lowering.primitives import MEASURE_COUNT, SIZE, START, require_value
from ..lowering.table import ConstraintTable, LinearRows, to_steps
from ..text.typesetting import compute_overflow
from ..validation.content import DEFAULT_THEME, requires_separation
from ..validation.siblings import SiblingExemptions
from ..validation.validator import Rules, resolve_rules, validate
from .aspect_ratios import snap_aspect_ratios
from .content_conflict import explain_conflict
from .content_model import ContentModel, list_height_ranges
from .deadline import Deadline
from .errors import InfeasibleError
from .feasibility import SHORT_SEARCH_ROUNDS, FeasibilityChecker, Solution
from .finishing import finish_element, merge_fonts
from .objective import Objective, SoftRows
from .omission import remove_elements
from .optimization import optimize_solution, verify_layout
from .points import SearchStatus, from_spans, get_spans
from .preservation import iter_offset_rows
from .propagation import get_ranges
from .search import find_feasible_point

_RESIZE_COST = 8.0


def repair(
    layout: Layout, rules: Rules = (), *, locked: Iterable[str] = (), time_limit: float = 10
) -> Layout:
    """A nearby valid layout. Resizes only if moving fails, and pins the `locked` ids.

    Children move with their parent. A box grows if its text does not fit at its font.
    """
    deadline = Deadline(
        validate_argument("time_limit", Number(0, exclusive_minimum=True), time_limit)
    )
    spec, constraints = resolve_rules(layout, rules)
    fixed = read_locked(layout, locked)
    layout = clip_annotations(layout, fixed)
    count, limit = len(layout.elements), limits.MAX_ELEMENTS_TO_REPAIR
    # Clipping needs no solver, so annotations that it makes valid are exempt from the limit.
    if count <= limit or all(is_annotation(element, layout) for element in layout):
        report = validate(layout, spec or constraints)
        if report.ok:
            return layout
    if count > limit:
        raise SpecError.at("$.elements", f"has {count:,} elements, and repair's limit is {limit}")
    if mismatches := [item for item in report.violations if item.type == "element"]:
        suffix = "; repair cannot fix that by moving elements"
        raise SpecError(Fault("$.layout", item.message + suffix) for item in mismatches)

    pins_by_id = {element.id: element.pins for element in spec.elements} if spec else {}
    elements = []
    for element in layout.elements:
        pins = pins_by_id.get(element.id, {})
        if element.id in fixed:
            box = {name: getattr(element, name) for name in BOX_FIELDS}
            if any(abs(box[name] - pin) > layout.canvas.tolerance for name, pin in pins.items()):
                raise SpecError.at(
                    "$.locked", f"{quote_name(element.id)} is pinned to a different box"
                )
            pins = box
        elements.append(ElementSpec(element.id, element.label, *map(pins.get, BOX_FIELDS)))
    layout = _apply_font_pins(layout, spec)
    constraints = tuple(remove_elements(constraints, pins_by_id.keys() - layout.by_id.keys()))
    is_open = spec is not None and spec.canvas.is_open
    canvas = Canvas(layout.canvas.width, None) if is_open else layout.canvas
    pinned_spec, exemptions = LayoutSpec(canvas, elements, constraints), None
    if requires_separation(layout, spec):
        exemptions = SiblingExemptions({e.id: e.parent for e in layout}, constraints, spec)
    *smaller_ranges, last_range = list_height_ranges(layout, pinned_spec)
    model = ContentModel(layout, pinned_spec, last_range, exemptions, is_repair=True)
    for height_range in smaller_ranges:
        with suppress(InfeasibleError):
            repaired = _solve_model(attrs.evolve(model, height_range=height_range), deadline)
            return verify_layout(repaired, spec, constraints)
    return verify_layout(_solve_model(model, deadline), spec, constraints)


def _apply_font_pins(layout: Layout, spec: LayoutSpec | None) -> Layout:
    if not (fonts := {e.id: e.font for e in spec.elements if e.font} if spec else {}):
        return layout
    elements = [
        finish_element(attrs.evolve(e, font=font), layout.theme or DEFAULT_THEME)
        if e.id in fonts and (font := merge_fonts(fonts[e.id], e.font)) != e.font
        else e
        for e in layout
    ]
    return attrs.evolve(layout, elements=elements)


def _solve_model(model: ContentModel, deadline: Deadline) -> Layout:
    problem = model.build_problem(1, [*map(model.separate_siblings, model.sibling_groups)])
    target = _grow_text_boxes(model)
    checker = FeasibilityChecker(problem, (), target, deadline)
    if not isinstance(known := checker.solve_subset(checker.required), Solution):
        raise explain_conflict(model, checker)
    kept, solution = checker.select_preferred(known)
    table = checker.get_table((), kept)
    offsets = SoftRows.from_pairs([*iter_offset_rows(model)], problem.spec.canvas.decimals)
    objective = Objective(
        target, resize_cost=_RESIZE_COST, soft_rows=[offsets] * bool(offsets.penalties.size)
    )
    rigid = _fix_sizes(table, target)
    moved = find_feasible_point(rigid, objective, deadline, SHORT_SEARCH_ROUNDS + 1)
    active, start = (table, solution.point) if isinstance(moved, SearchStatus) else (rigid, moved)
    point = optimize_solution(active, objective, start, deadline)
    point = _snap_resized(table, objective, point, deadline)
    return model.build_layout(point, 1)


def _grow_text_boxes(model: ContentModel) -> Array:
    """`model.target`, with each overflowing box at the size that its text needs at its width."""
    spans = get_spans(model.target).copy()
    for index, text in model.texts.items():
        if any(compute_overflow(text.element, text.theme)):
            extent = text.compute_extent(text.element.width, text.size)
            if all(length <= bound for length, bound in zip(extent, text.max_box, strict=True)):
                steps = np.ceil(to_steps(extent, text.canvas.decimals))
                spans[index, :, SIZE] = np.maximum(spans[index, :, SIZE], steps)
    return from_spans(spans[..., START], spans[..., SIZE])


def read_locked(layout: Layout, locked: Iterable[str]) -> set[str]:
    unordered = isinstance(locked, Set)
    ids = validate_argument(
        "locked", ListOf(String()), sorted(locked, key=str) if unordered else locked
    )
    faults = []
    for index, id_ in enumerate(ids):
        if id_ not in layout:
            message = f"no element has the id {quote_name(id_)}" + format_suggestions(
                id_, layout.by_id
            )
            faults.append(Fault(f"$.locked[{index}]", message))
    if faults:
        raise SpecError(faults)
    return set(ids)


def _snap_resized(
    table: ConstraintTable, objective: Objective, point: Array, deadline: Deadline
) -> Array:
    """Makes aspect ratios exact for the boxes that were resized, and resizes no other."""
    is_unchanged = abs(get_spans(point - objective.target)[..., SIZE]) <= table.epsilon
    is_resized = ~is_unchanged.all(1)
    if not (aspects := [item for item in table.aspects if is_resized[item[1].element]]):
        return point
    table = _fix_sizes(table, point, ~is_resized.repeat(MEASURE_COUNT))
    table = attrs.evolve(table, aspects=aspects)
    return snap_aspect_ratios(table, objective, point, deadline, anchored=is_unchanged)


def _fix_sizes(table: ConstraintTable, point: Array, mask: Array | bool = True) -> ConstraintTable:
    """Fixes each size in `mask` at its value in `point`, unless that is outside its range."""
    lows, highs = get_ranges(table)
    allowed = mask & (lows - table.tolerance <= point) & (point <= highs + table.tolerance)
    sizes = [size for size in np.flatnonzero(allowed).tolist() if size % 4 == SIZE]
    rows = [row for size in sizes for row in require_value(size, point[size])]
    return attrs.evolve(table, rows=LinearRows.join([table.rows, LinearRows.from_rows(rows)]))
