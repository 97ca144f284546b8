"""`layout-sdk train`"""

from pathlib import Path
from typing import Any

import click

from ..io.reading import READ_FORMATS, read_layouts
from ..training import api
from ..training.results import LOSS_PLOT_FILE, SAMPLES_FILE
from .files import register_input
from .options import json_option
from .reporting import format_table, is_json_output, print_json, show_progress


@click.command()
@click.argument("data")
@click.option("--out", required=True, metavar="DIR", help="The model's output directory.")
@click.option("--minutes", type=float, default=5, show_default=True, help="Total time budget.")
@click.option("--engine", type=click.Choice(api.ENGINES), help="Train only this engine.")
@click.option("--from", "start_from", metavar="MODEL", help="A model to fine-tune.")
@click.option("--format", type=click.Choice(READ_FORMATS), help="Of DATA. Default: by suffix.")
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
@click.option("--seed", type=int, default=0)
@click.option("--resume", is_flag=True, help="Continue an interrupted run.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR when training ends.")
@json_option
def train(data: str, out: str, format: str | None, **options: Any) -> None:
    """Train a model on the layouts in DATA, a file or a directory."""
    is_plain_path = format is None and data != "-"
    layouts = data if is_plain_path else read_layouts(register_input(data), format=format)
    try:
        with show_progress("seconds") as progress:
            result = api.train(layouts, out, progress=progress, **options)
    except KeyboardInterrupt:
        click.echo("Interrupted. Run the same command with --resume to continue.", err=True)
        click.get_current_context().exit(130)
    if is_json_output():
        scores = {name: row.to_dict() for name, row in result.scores.items()}
        return print_json({"notes": result.notes, "losses": result.losses, "scores": scores})
    click.echo("\n".join(result.notes))
    if result.scores:
        fields = ("layouts", "miou", "alignment", "overlap", "collisions")
        click.echo("\nFrom held-out layouts' labels. Lookup copies a layout with similar labels.")
        click.echo(format_table(result.scores, fields))
    click.echo(
        f"See {Path(out, SAMPLES_FILE)} and {Path(out, LOSS_PLOT_FILE)}. Select it with --model."
    )
