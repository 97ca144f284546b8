"""Options that several commands share. A command receives each group as one argument."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import attrs
import click

from ..config import Config
from ..domain.geometry import Canvas
from ..io.reading import READ_FORMATS, read_config
from ..io.targets import WRITE_FORMATS
from .files import Input, Output
from .reporting import JSON_OUTPUT_KEY

Command = Callable[..., Any]
_DEFAULT_MODEL = str(Config().model)

seed_option = click.option("--seed", type=int, help="The same seed gives the same result.")
rules_option = click.option("--rules", metavar="FILE", help="A spec, or a list of constraints.")
locked_option = click.option(
    "--locked", multiple=True, metavar="ID", help="Keep this element fixed. Repeatable."
)
json_option = click.option(
    "--json",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=lambda context, _, value: context.meta.setdefault(JSON_OUTPUT_KEY, value),
    help="Print reports and errors as JSON.",
)


def _group_options(name: str, factory: Command, *options: Command) -> Command:
    """Adds `options` to a command, which receives `factory`'s result for them as `name`."""
    keys = inspect.signature(factory).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> Any:
            value = factory(**{key: arguments.pop(key) for key in keys})
            return command(**arguments, **{name: value})

        for option in reversed(options):
            wrapper = option(wrapper)
        return wrapper

    return decorate


@attrs.frozen
class Settings:
    """The command-line options that determine the `Config`. None means not passed."""

    config_file: str | None
    engine: str | None
    model: str | None
    device: str | None
    time_limit: float | None

    def build_config(self, default_model: str = _DEFAULT_MODEL) -> Config:
        overrides = attrs.asdict(self, filter=lambda _, value: value is not None)
        path = overrides.pop("config_file", None)
        return attrs.evolve(read_config(path) if path else Config(model=default_model), **overrides)


with_settings = _group_options(
    "settings",
    Settings,
    click.option(
        "--engine", help="auto, structured, autoregressive, diffusion, or an installed engine."
    ),
    click.option(
        "--model", help="mobile-ui, slides, poster, web, document, scene, or a directory."
    ),
    click.option("--config", "config_file", metavar="FILE", help="TOML; options override it."),
    click.option("--device", help="auto, cpu, cuda, cuda:N or mps."),
    click.option("--time-limit", type=float, help="Seconds for each spec."),
)


def _parse_canvas(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d+\.?\d*)[xX](\d+\.?\d*)", text)):
        raise click.BadParameter(f"must be WIDTHxHEIGHT, such as 640x480, got {text}")
    return Canvas(*map(float, match.groups()))


def _parse_categories(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return [name.strip() for name in text.split(",")] if text else None


categories_option = click.option(
    "--categories",
    metavar="A,B,...",
    callback=_parse_categories,
    help="COCO's or YOLO's classes, in order.",
)
images_option = click.option(
    "--images", is_flag=True, help="Render a page for each layout of COCO or YOLO output."
)


def build_input_options(image_size_flag: str) -> Command:
    return _group_options(
        "inputs",
        Input.from_options,
        click.argument("file", metavar="LAYOUT"),
        click.option(
            "--from", "format", type=click.Choice(READ_FORMATS), help="Default: by suffix."
        ),
        click.option(
            image_size_flag,
            "canvas",
            metavar="WxH",
            callback=_parse_canvas,
            help="The image size, for YOLO labels and COCO results.",
        ),
        categories_option,
        click.option(
            "--source",
            metavar="FILE",
            help="The annotation file of COCO results, or the file that native JSON was made from.",
        ),
    )


with_input = build_input_options("--canvas")

to_option = click.option("--to", type=click.Choice(WRITE_FORMATS), help="Default: by suffix.")
with_output = _group_options(
    "output",
    Output.from_options,
    click.option("-o", "--output", "target", metavar="PATH", help="Instead of standard output."),
    to_option,
)
