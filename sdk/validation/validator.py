"""Runs every check on a layout, and collects the violations in a report."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from ..domain import limits
from ..domain.constraints import CONSTRAINT_LIST, Constraint, Relation
from ..domain.field_types import Number
from ..domain.ids import find_unknown_ids
from ..domain.layout import Layout
from ..domain.report import Report, Violation
from ..domain.spec import LayoutSpec
from ..domain.typos import find_label_typos
from ..domain.value import Nested, validate_argument
from ..errors import SpecError
from . import groups, relations, targets  # noqa: F401 (they register their checks)
from .builtin import check_bounds, check_elements, check_pins
from .content import (
    check_font_pins,
    check_font_sizes,
    check_parents,
    check_text_fit,
    requires_separation,
)
from .context import Failures, ValidationContext, check_constraint
from .siblings import check_siblings

Rules = LayoutSpec | Layout | Iterable[Constraint]


def validate(layout: Layout, rules: Rules = (), *, tolerance: float | None = None) -> Report:
    """Reports the constraints that `layout` violates, and by how much.

    `rules` is a spec or a list of constraints. `tolerance` defaults to that of the canvas.
    """
    spec, constraints = resolve_rules(layout, rules)
    if tolerance is None:
        tolerance = layout.canvas.tolerance
    labels = chain((element.label for element in layout.elements), spec.labels if spec else ())
    known_keys = layout.origin.file.label_keys if layout.origin else ()
    if faults := find_label_typos(constraints, labels, known_keys):
        raise SpecError(faults)
    tolerance = validate_argument("tolerance", Number(0), tolerance)
    return build_report(layout, spec, constraints, tolerance)


def build_report(
    layout: Layout, spec: LayoutSpec | None, constraints: Sequence[Constraint], tolerance: float
) -> Report:
    """`validate` without validation of its arguments."""
    has_content = requires_separation(layout, spec)
    context = ValidationContext(layout, constraints, tolerance, has_content)
    violations: list[Violation] = []
    truncated = False

    def record_failures(check_type: str, index: int | None, failures: Failures) -> None:
        nonlocal truncated
        constraint = None if index is None else constraints[index]
        for ids, amount, message in islice(failures, limits.MAX_VIOLATIONS_PER_CONSTRAINT):
            violations.append(Violation(check_type, index, constraint, ids, message, amount))
        truncated |= next(failures, None) is not None

    record_failures("bounds", None, check_bounds(context))
    if spec is not None:
        record_failures("element", None, check_elements(spec, context))
        record_failures(
            "pin", None, chain(check_pins(spec, context), check_font_pins(spec, context))
        )
    record_failures("parent", None, check_parents(context))
    if has_content:
        record_failures("sibling_overlap", None, check_siblings(spec, context))
    record_failures("text_fit", None, check_text_fit(context))
    record_failures("min_font_size", None, check_font_sizes(spec, context))
    for index, constraint in enumerate(constraints):
        elements = [layout[id_] for id_ in constraint.select_ids(layout.by_id)]
        # Skip a relation with an element that is omitted, or that `check_elements` has reported.
        if len(elements) == 2 or not isinstance(constraint, Relation):
            record_failures(constraint.type, index, check_constraint(constraint, elements, context))
    return Report(tuple(violations), truncated)


def resolve_rules(layout: Layout, rules: Rules) -> tuple[LayoutSpec | None, tuple[Constraint, ...]]:
    validate_argument("layout", Nested(Layout), layout)
    if isinstance(rules, Layout):
        rules = rules.to_spec()
    if isinstance(rules, LayoutSpec):
        return rules, tuple(rules.constraints)
    constraints = validate_argument("constraints", CONSTRAINT_LIST, rules)
    if faults := list(find_unknown_ids(constraints, layout.by_id)):
        raise SpecError(faults)
    return None, constraints
