"""`layout-sdk evaluate`"""

from collections.abc import Sequence
from pathlib import Path

import click

from ..domain.layout import Layout
from ..evaluation import api
from ..evaluation.protocols import PROTOCOLS
from ..evaluation.tasks import TASKS
from ..io.reading import read_layouts
from .options import Settings, json_option, with_settings
from .reporting import format_table, is_json_output, print_json, show_progress

_PATH = click.Path(path_type=Path)
_TASK = click.Choice([*TASKS, "all"])
_PROTOCOL_NOTES = {
    "layoutformer++": "values floored to 1/127; overlap as a fraction, without containers",
    "layoutdm": "exact values; overlap times 100",
}


@click.command()
@click.argument("real", nargs=-1, required=True, type=_PATH)
@click.option("--task", "tasks", multiple=True, type=_TASK, default=["types"])
@click.option("--protocol", type=click.Choice(list(PROTOCOLS)), default="layoutformer++")
@click.option("--training", multiple=True, type=_PATH, help="For the lookup baseline and copying.")
@click.option("--features", type=_PATH, help="For FID. If missing, trained on --training.")
@click.option("--no-solver", is_flag=True, help="Score the engine's raw proposals.")
@click.option("--seed", type=int, default=0)
@json_option
@with_settings
def evaluate(
    real: Sequence[Path],
    tasks: Sequence[str],
    protocol: str,
    training: Sequence[Path],
    features: Path | None,
    no_solver: bool,
    seed: int,
    settings: Settings,
) -> None:
    """Score an engine on the layouts in REAL, under a published protocol."""
    config, layouts = settings.build_config(), _read_all_layouts(real)
    training_layouts = _read_all_layouts(training) if training else None
    if features and training_layouts and not features.exists():
        with show_progress("feature network") as progress:
            api.train_features(training_layouts, features, device=config.device, progress=progress)
    for task in TASKS if "all" in tasks else tasks:
        with show_progress(task) as progress:
            result = api.evaluate(
                layouts,
                task,
                config=config,
                protocol=protocol,
                training=training_layouts,
                features=features,
                solver=not no_solver,
                seed=seed,
                progress=progress,
            )
        if is_json_output():
            print_json(result.to_dict())
            continue
        click.echo(f"{task}, {protocol} protocol: {_PROTOCOL_NOTES[protocol]}; alignment times 100")
        click.echo(format_table(result.rows))
        if result.guards:
            click.echo(f"{task}, four or more elements\n{format_table(result.guards)}")


def _read_all_layouts(paths: Sequence[Path]) -> list[Layout]:
    return [layout for path in paths for layout in read_layouts(path)]
