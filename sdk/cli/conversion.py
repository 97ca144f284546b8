"""`layout-sdk convert` and `layout-sdk render`"""

import click

from ..io.yolo.label_files import TASKS
from .files import Input, Output
from .options import images_option, json_option, rules_option, to_option, with_input, with_output
from .validation import create_validator, min_font_size_option


@click.command()
@to_option
@click.option("--task", type=click.Choice(TASKS), help="The row format of YOLO labels.")
@images_option
@json_option
@with_input
@click.argument("target", metavar="OUT")
def convert(target: str, to: str | None, task: str | None, images: bool, inputs: Input) -> None:
    """Write the layouts in LAYOUT to OUT in another format."""
    Output.from_options(target, to).write_edited(inputs.layouts, inputs, task=task, images=images)


@click.command()
@rules_option
@min_font_size_option
@click.option("--columns", type=click.IntRange(1), help="Layouts per row of the contact sheet.")
@json_option
@with_output
@with_input
def render(
    rules: str | None,
    min_font_size: float | None,
    columns: int | None,
    output: Output,
    inputs: Input,
) -> None:
    """Draw the layouts in LAYOUT as SVG or PNG, and mark the violations."""
    if output.format not in (None, "svg", "png"):
        raise click.UsageError(f"render draws svg and png; convert writes {output.format}")
    reports = list(map(create_validator(inputs, rules, min_font_size), inputs.layouts))
    output.write_new(inputs.layouts, "svg", reports=reports, columns=columns)
