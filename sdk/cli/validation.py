"""`layout-sdk validate` and `layout-sdk repair`"""

from collections.abc import Callable

import attrs
import click

from ..domain.layout import Layout
from ..domain.report import Report
from ..domain.theme import Theme
from ..errors import LayoutError
from ..io.native import encode_json
from ..slides import api
from ..slides.changes import list_changes
from ..slides.repair import repair_or_raise
from ..slides.validation import list_rule_violations, remove_slide_number, validate_with_rules
from .files import Input, Output, transform_layouts
from .options import json_option, locked_option, rules_option, with_input, with_output
from .reporting import EXIT_FAILURE, format_location, is_json_output, print_json, report_error

min_font_size_option = click.option(
    "--min-font-size",
    type=click.FloatRange(0, min_open=True),
    metavar="POINTS",
    help="The smallest text that a slide may have.",
)


def _set_min_font_size(slide: Layout, size: float | None) -> Layout:
    return attrs.evolve(slide, theme=Theme(min_font_size=size)) if size else slide


def create_validator(
    inputs: Input, rules: str | None, min_font_size: float | None
) -> Callable[[Layout], Report]:
    get_constraints = inputs.load_constraints(rules)

    def validate_layout(layout: Layout) -> Report:
        if not api.is_slide(layout):
            return api.validate(layout, get_constraints(layout))
        slide = _set_min_font_size(layout, min_font_size)
        return validate_with_rules(slide, get_constraints(layout))

    return validate_layout


@click.command()
@rules_option
@min_font_size_option
@json_option
@with_input
def validate(rules: str | None, min_font_size: float | None, inputs: Input) -> None:
    """Check the layouts in LAYOUT.

    In a deck, it reports words that collide, overflow, are hidden, cut off or too small, and
    stretched pictures. Elsewhere, it reports boxes outside the canvas. --rules adds constraints on
    the boxes.
    """
    validate_layout, as_json = create_validator(inputs, rules, min_font_size), is_json_output()
    exit_code, pass_count, layout_count = 0, 0, len(inputs.layouts)
    for number, layout in enumerate(inputs.layouts, 1):
        location = inputs.get_location(number - 1)
        needs_location = layout_count > 1 or "file" in location
        location = location if needs_location else {}
        json_location = {"layout": number} | location if needs_location else {}
        try:
            report = validate_layout(layout)
        except LayoutError as error:
            exit_code = report_error(error, **(json_location if as_json else location))
            continue
        exit_code = max(exit_code, 0 if report.ok else EXIT_FAILURE)
        pass_count += report.ok
        if as_json:
            name_field = {"name": layout.name} if needs_location else {}
            print_json(json_location | name_field | report.to_dict())
        elif not needs_location:
            click.echo(str(report))
        elif report.violations:
            prefix = format_location(location)
            if api.is_slide(layout):  # the heading names the slide
                report = _remove_slide_numbers(report)
            has_default_name = layout.name in (None, f"slide {location.get('slide', number)}")
            click.echo(f"{prefix}{'' if has_default_name else f' ({layout.name})'}: {report}")
    if layout_count != 1 and not as_json:
        click.echo(f"{pass_count:,} of {layout_count:,} layouts pass.")
    click.get_current_context().exit(exit_code)


def _remove_slide_numbers(report: Report) -> Report:
    violations = (
        attrs.evolve(v, message=remove_slide_number(v.message)) for v in report.violations
    )
    return attrs.evolve(report, violations=tuple(violations))


@click.command()
@rules_option
@locked_option
@click.option("--time-limit", type=float, default=10, help="Seconds for each layout.")
@min_font_size_option
@json_option
@with_output
@with_input
def repair(
    rules: str | None,
    locked: tuple[str, ...],
    time_limit: float,
    min_font_size: float | None,
    output: Output,
    inputs: Input,
) -> None:
    """Make small changes to LAYOUT, so that it passes validation.

    For a deck, it lists what it changed.
    """
    get_constraints = inputs.load_constraints(rules)
    get_locked_ids = inputs.load_locked_ids(locked)

    def repair_layout(layout: Layout) -> Layout:
        locked_ids = get_locked_ids(layout)
        constraints = get_constraints(layout)
        if not api.is_slide(layout):
            return api.repair(layout, constraints, locked=locked_ids, time_limit=time_limit)
        slide = _set_min_font_size(layout, min_font_size)
        if any(v.priority == "required" for v in list_rule_violations(slide, constraints)):
            slide = api.repair_with_rules(slide, constraints, locked_ids, time_limit)
        slide = repair_or_raise(slide, locked_ids, time_limit, rules=constraints)
        _print_changes(layout, slide, inputs.get_location(indexes[id(layout)]), output.file == "-")
        return slide

    indexes = {id(layout): index for index, layout in enumerate(inputs.layouts)}
    transform_layouts(inputs, output, repair_layout)


def _print_changes(
    before: Layout, after: Layout, location: dict[str, int | str], is_stdout_used: bool
) -> None:
    changes = list(list_changes(before, after))
    if changes and is_json_output():
        record = location | {"code": "slide_repaired", "changes": [c.to_dict() for c in changes]}
        click.echo(encode_json(record), nl=False, err=is_stdout_used)
        return
    for change in changes:
        click.echo(f"{format_location(location)}: {change.message}", err=is_stdout_used)
