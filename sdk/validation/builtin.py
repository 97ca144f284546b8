"""The checks that need no constraint: canvas bounds, and a spec's pins and elements."""

from ..domain.labels import normalize_label
from ..domain.messages import format_names, format_number, join_words, quote_name
from ..domain.spec import LayoutSpec
from .context import Failure, Failures, ValidationContext
from .geometry import compute_clearances


def check_bounds(context: ValidationContext) -> Failures:
    width, height = context.canvas.width, context.canvas.height
    for e in context.layout.elements:
        amount = max(-e.x, -e.y, e.x + e.width - width, e.y + e.height - height)
        if amount > context.tolerance:
            clearances = compute_clearances(e, context.canvas.box)
            side = min(clearances, key=clearances.__getitem__)
            reason = f"sticks out {format_number(amount)} past its {side} edge"
            message = f"{quote_name(e.id)} must be on the canvas, but {reason}"
            yield Failure((e.id,), amount, message)


def check_pins(spec: LayoutSpec, context: ValidationContext) -> Failures:
    for expected in spec.elements:
        if not expected.pins or (actual := context.layout.by_id.get(expected.id)) is None:
            continue
        errors = {name: abs(getattr(actual, name) - pin) for name, pin in expected.pins.items()}
        if violated := [name for name, error in errors.items() if error > context.tolerance]:
            pins, values = (
                join_words([f"{name} {format_number(getattr(element, name))}" for name in violated])
                for element in (expected, actual)
            )
            message = f"{quote_name(expected.id)} is pinned to {pins}, but has {values}"
            yield Failure((expected.id,), max(errors.values()), message)


def check_elements(spec: LayoutSpec, context: ValidationContext) -> Failures:
    canvas = context.canvas
    width, height = spec.canvas.width, spec.canvas.height or canvas.height
    if (amount := max(abs(width - canvas.width), abs(height - canvas.height))) > context.tolerance:
        sizes = [map(format_number, s) for s in ((width, height), (canvas.width, canvas.height))]
        expected_size, actual_size = map(" by ".join, sizes)
        yield Failure((), amount, f"the canvas must be {expected_size}, but is {actual_size}")
    unlisted = dict(context.layout.by_id)
    omitted_ids: set[str] = set()
    for expected in spec.elements:
        if (actual := unlisted.pop(expected.id, None)) is None:
            if expected.optional or expected.parent in omitted_ids:
                omitted_ids.add(expected.id)
            else:
                yield _build_element_failure(expected.id, "is missing")
        elif normalize_label(actual.label) != normalize_label(expected.label):
            labels = f"{quote_name(expected.label)}, but has {quote_name(actual.label)}"
            yield _build_element_failure(expected.id, f"must have the label {labels}")
        elif expected.parent is not None and actual.parent != expected.parent:
            parent = quote_name(expected.parent)
            yield _build_element_failure(expected.id, f"must have the parent {parent}")
        elif context.has_content or actual.font:
            for name in ("text", "table"):
                if getattr(expected, name) not in (None, getattr(actual, name)):
                    yield _build_element_failure(expected.id, f"must have the spec's {name}")
    if spec.extra is None:
        yield from (_build_element_failure(id_, "is not in the spec") for id_ in unlisted)
        return
    minimum, maximum = spec.extra_range
    if not minimum <= (count := len(unlisted)) <= maximum:
        message = f"there must be {minimum} to {maximum} added elements, but there are {count}"
        yield Failure(tuple(unlisted), 0, message)
    if spec.extra.labels:
        allowed_keys = set(map(normalize_label, spec.extra.labels))
        for id_, element in unlisted.items():
            if normalize_label(element.label) not in allowed_keys:
                labels = f"{format_names(spec.extra.labels)}, but has {quote_name(element.label)}"
                yield _build_element_failure(id_, f"must have one of the labels {labels}")


def _build_element_failure(id_: str, reason: str) -> Failure:
    return Failure((id_,), 0, f"{quote_name(id_)} {reason}")
