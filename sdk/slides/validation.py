"""Validation of a slide: by what is drawn on it, or by its frames and constraints."""

import re

import attrs

from ..domain.constraints import Margin
from ..domain.layout import Layout
from ..domain.report import Report, Violation
from ..domain.value import Nested, validate_argument
from ..io.pptx.deck import get_deck
from ..validation import validator
from ..validation.validator import Rules
from .roles import list_visible_elements
from .rules import slide_rules

_NOT_SHOWN = Margin(0, name="not shown on the slide", priority="preferred")


def validate_slide(slide: Layout) -> Report:
    """Report what a viewer would see wrong on `slide`.

    For a layout that was not read from a deck, only boxes are known, so it checks `slide_rules`.
    """
    if get_deck(validate_argument("slide", Nested(Layout), slide)) is None:
        return validator.validate(slide, () if slide.theme else slide_rules(slide))
    from .checks.checking import check_slide  # it imports lxml, which is optional

    return check_slide(slide)


def validate_with_rules(slide: Layout, rules: Rules) -> Report:
    report = validate_slide(slide)
    return attrs.evolve(
        report, violations=(*report.violations, *list_rule_violations(slide, rules))
    )


def list_rule_violations(slide: Layout, rules: Rules) -> list[Violation]:
    """Without those of `bounds`, since a frame may extend beyond the slide."""
    violations = () if rules == () else validate_as_slide(slide, rules).violations
    return [violation for violation in violations if violation.type != "bounds"]


def validate_as_slide(slide: Layout, rules: Rules, tolerance: float | None = None) -> Report:
    """`bounds` is only preferred for a shape that is parked, hidden or empty."""
    report = validator.validate(remove_fonts(slide), rules, tolerance=tolerance)
    if not any(violation.type == "bounds" for violation in report.violations):
        return report
    visible_ids = {element.id for element in list_visible_elements(slide)}
    violations = (
        attrs.evolve(violation, constraint=_NOT_SHOWN)
        if violation.type == "bounds" and visible_ids.isdisjoint(violation.elements)
        else violation
        for violation in report.violations
    )
    return attrs.evolve(report, violations=tuple(violations))


def remove_fonts(slide: Layout) -> Layout:
    """The general validator would measure the text of a slide without the deck's formatting."""
    if get_deck(slide) is None or not any(element.font for element in slide):
        return slide
    return attrs.evolve(slide, elements=[attrs.evolve(e, font=None) for e in slide])


def remove_slide_number(message: str) -> str:
    """For a message under a heading that names the slide."""
    return re.sub(r"^slide \d+: ", "", message)


def list_required(report: Report) -> list[Violation]:
    return [violation for violation in report.violations if violation.priority == "required"]
