"""`layout-sdk snap`"""

import click

from ..domain.layout import Layout
from ..editing.snapping import snap_layout
from .files import Input, Output, transform_layouts
from .options import json_option, locked_option, with_input, with_output


@click.command()
@locked_option
@click.option("--tolerance", type=click.FloatRange(0), help="The largest difference to remove.")
@json_option
@with_output
@with_input
def snap(locked: tuple[str, ...], tolerance: float | None, output: Output, inputs: Input) -> None:
    """Make the near-equal edges, gaps and sizes in LAYOUT equal."""
    get_locked_ids = inputs.load_locked_ids(locked)

    def snap_one(layout: Layout) -> Layout:
        return snap_layout(layout, locked=get_locked_ids(layout), tolerance=tolerance)

    transform_layouts(inputs, output, snap_one)
