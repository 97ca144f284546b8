"""Progress, errors and exit codes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import attrs
import click

from ..errors import LayoutError
from ..evaluation.scores import Scores
from ..io.native import encode_json
from ..solver.errors import InfeasibleError, SearchTimeout, SolverError

EXIT_FAILURE, EXIT_BAD_INPUT = 1, 2
JSON_OUTPUT_KEY = "layout_sdk.json"


def is_json_output() -> bool:
    return bool(click.get_current_context().meta.get(JSON_OUTPUT_KEY))


def print_json(data: object) -> None:
    click.echo(encode_json(data), nl=False)


def format_location(location: Mapping[str, int | str]) -> str:
    return ", ".join(
        str(value) if key == "file" else f"{key} {value}" for key, value in location.items()
    )


def print_warning(message: str) -> None:
    if is_json_output():
        click.echo(encode_json({"code": "warning", "message": message}), nl=False, err=True)
    else:
        click.echo(f"Warning: {message}", err=True)


def report_error(error: LayoutError, **location: int | str) -> int:
    """Prints `error` to standard error, as JSON with --json, and returns the exit code."""
    if is_json_output():
        click.echo(encode_json(location | error.to_dict()), nl=False, err=True)
    else:
        click.echo(f"Error: {format_location(location)}{': ' if location else ''}{error}", err=True)
    is_unsolved = isinstance(error, InfeasibleError | SearchTimeout | SolverError)
    return EXIT_FAILURE if is_unsolved else EXIT_BAD_INPUT


@contextmanager
def show_progress(name: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a callback that updates a progress bar, which is displayed only on a terminal."""
    from tqdm import tqdm

    with tqdm(desc=name, disable=None, leave=False, delay=1) as bar:

        def update_progress(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield update_progress


def format_table(columns: Mapping[str, Scores], fields: Sequence[str] = ()) -> str:
    def format_cell(value: float | None) -> str:
        return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"

    lines = [["", *columns]]
    for field in fields or attrs.fields_dict(Scores):
        values = [getattr(scores, field) for scores in columns.values()]
        if any(value is not None for value in values):
            lines.append([field, *map(format_cell, values)])
    return "".join(f"{name:16}{''.join(c.rjust(15) for c in cells)}\n" for name, *cells in lines)
