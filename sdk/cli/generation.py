"""The commands that use a model."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import attrs
import click

from ..config import MODEL_NAMES, Config
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..errors import LayoutError, SpecError
from ..io.atomic_write import Transaction, translate_write_errors
from ..io.reading import SPEC_FORMATS, LocatedSpec, detect_spec_format, iter_located_specs
from ..io.sources import Source, open_source
from ..io.targets import is_directory_name
from ..pipeline import api, export
from ..pipeline.bulk import NumberedSpec, generate_parts, generate_stream
from ..pipeline.series import generate_series
from ..slides.api import is_slide
from ..slides.refinement import refine_or_raise
from . import options
from .files import Input, Output, register_input, transform_layouts
from .reporting import EXIT_FAILURE, is_json_output, print_json, report_error, show_progress

_ITEM_NAMES = {"json": "spec", "jsonl": "line", "markdown": "slide"}


@click.command()
@click.argument("file", metavar="SPEC")
@click.option("--from", "format", type=click.Choice(SPEC_FORMATS), help="Default: by suffix.")
@click.option("--template", metavar="FILE", help="Use the masters, fonts and colors of a deck.")
@click.option("--series", is_flag=True, help="Lay out the specs as one deck, as for Markdown.")
@click.option("--count", type=click.IntRange(1), help="Maximum distinct layouts, best first.")
@click.option("--parts", metavar="DIR", help="Write resumable parts to DIR; supports torchrun.")
@options.images_option
@options.categories_option
@options.seed_option
@options.json_option
@options.with_settings
@options.with_output
def generate(
    file: str,
    format: str | None,
    template: str | None,
    series: bool,
    count: int | None,
    parts: str | None,
    images: bool,
    categories: Sequence[str] | None,
    seed: int | None,
    settings: options.Settings,
    output: Output,
) -> None:
    """Generate a layout for each spec in SPEC, or a deck from a Markdown outline."""
    with open_source(register_input(file)) as source:
        format = format or detect_spec_format(source)
    is_jsonl, is_outline = format == "jsonl", format == "markdown"
    series = series or is_outline
    config = settings.build_config("slides") if series or template else settings.build_config()
    if parts:
        has_output = output != Output("-", None) or images or categories
        if count or has_output or series or template or file == "-" or not is_jsonl:
            message = "and no --count, --series, --template or option for the output"
            raise click.UsageError(f"--parts takes a JSON Lines file, {message}")
        _write_parts_and_exit(file, parts, config, seed or 0)
    if series and count:
        raise click.UsageError("--count cannot be combined with an outline or --series")
    output.check_distinct_from(template, file if is_outline else None)
    write_layouts = partial(
        output.write_new,
        stdout_format="jsonl" if is_jsonl else "json",
        template=template if output.format == "pptx" else None,
        images=images,
        categories=categories,
    )
    items = iter_located_specs(source, format, template)
    if series:
        pages = _generate_series_or_exit(list(items), format, config, seed, output)
        is_directory = output.file != "-" and is_directory_name(Source(output.file))
        if is_directory and output.format in ("png", "svg") and not (images or categories):
            _write_page_images(pages, output)
        else:
            write_layouts(pages)
        return
    specs, exit_codes = (item[:2] for item in items), {0}
    first_two = list(islice(specs, 2))

    def iter_layouts() -> Iterator[Layout]:
        with show_progress("specs") as update_progress:
            run_specs = partial(_stream_suggestions, count=count) if count else generate_stream
            for number, result in run_specs(chain(first_two, specs), config, seed):
                update_progress(number, None)
                if isinstance(result, Layout):
                    yield result
                elif len(first_two) == 1:
                    raise result
                else:
                    exit_codes.add(report_error(result, **{_ITEM_NAMES[format]: number}))

    stream = iter_layouts()
    if (first := next(stream, None)) is None and first_two:
        click.get_current_context().exit(max(exit_codes))  # keeps an existing output file
    is_single = len(first_two) == 1 and count is None
    all_layouts = chain([first] if first else [], stream)
    write_layouts(first if first and is_single else all_layouts)
    click.get_current_context().exit(max(exit_codes))


def _generate_series_or_exit(
    items: Sequence[LocatedSpec], format: str, config: Config, seed: int | None, output: Output
) -> list[Layout]:
    """A deck with a missing slide is not written."""
    specs = [item.spec for item in items if isinstance(item.spec, LayoutSpec)]
    sources = (e.image.source for spec in specs for e in spec.elements if e.image)
    output.check_distinct_from(*(source for source in sources if isinstance(source, str)))
    try:
        return generate_series([item[:2] for item in items], config=config, seed=seed)
    except LayoutError as error:
        item = next((item for item in items if item.number == error.spec_number), None)
        if item is None:
            raise
        location = {_ITEM_NAMES[format]: item.number} | ({"line": item.line} if item.line else {})
        click.get_current_context().exit(report_error(error, **location))


def _write_page_images(pages: Sequence[Layout], output: Output) -> None:
    """Writes `01.png` and so on to the directory `output.file`: all of them, or none."""
    directory, digit_count = Path(output.file), max(2, len(str(len(pages))))
    with translate_write_errors(directory), Transaction() as transaction:
        transaction.create_directory(directory)
        for number, page in enumerate(pages, 1):
            export.write_layouts(page, image := io.BytesIO(), format=output.format)
            name = f"{number:0{digit_count}}.{output.format}"
            transaction.write(directory / name, image.getvalue())


def _stream_suggestions(
    specs: Iterable[NumberedSpec], config: Config, seed: int | None, count: int
) -> Iterator[tuple[int, Layout | LayoutError]]:
    api.load_model(config)  # raises a config error once, not for each spec
    for number, spec in specs:
        try:
            if isinstance(spec, SpecError):
                raise spec
            spec_seed = None if seed is None else seed + number - 1
            suggestions = api.suggest(spec, count, config=config, seed=spec_seed)
        except LayoutError as error:
            yield number, error
        else:
            yield from ((number, layout) for layout in suggestions)


def _write_parts_and_exit(file: str, directory: str, config: Config, seed: int) -> None:
    if failure_count := generate_parts(file, directory, config=config, seed=seed):
        message = f"{failure_count:,} specs failed; see the .errors files in {directory}"
        click.echo(message, err=True)
    # torchrun terminates the other processes if one exits with a nonzero code.
    exit_code = EXIT_FAILURE if failure_count and "RANK" not in os.environ else 0
    click.get_current_context().exit(exit_code)


@click.command()
@options.rules_option
@options.seed_option
@options.json_option
@options.with_settings
@options.with_output
@options.with_input
def refine(
    rules: str | None, seed: int | None, settings: options.Settings, output: Output, inputs: Input
) -> None:
    """Refine the draft layouts in LAYOUT with a model."""
    config = settings.build_config()
    slide_config = config if settings.config_file else settings.build_config("slides")
    get_constraints = inputs.load_constraints(rules)
    for used_config in {slide_config if is_slide(layout) else config for layout in inputs.layouts}:
        api.load_model(used_config)  # raises a config error once, not for each layout

    def refine_layout(layout: Layout) -> Layout:
        if is_slide(layout):
            return refine_or_raise(layout, get_constraints(layout), slide_config, seed)
        return api.refine(layout, get_constraints(layout), config=config, seed=seed)

    transform_layouts(inputs, output, refine_layout)


@click.command()
@click.argument("names", nargs=-1, metavar="[MODEL]...")
@click.option("--engine", default=Config().engine, help="An engine that the model supports.")
@options.json_option
def models(names: tuple[str, ...], engine: str) -> None:
    """Describe the bundled models, or each MODEL."""
    for name in names or MODEL_NAMES:
        model = api.load_model(Config(engine=engine, model=name))
        if is_json_output():
            print_json({"name": name, **attrs.asdict(model)})
            continue
        fields = {"labels": ", ".join(model.labels)}
        if names:
            fields["aliases"] = ", ".join(f"{a} ({label})" for a, label in model.aliases.items())
            fields |= {key: model.card.get(key, "") for key in ("data", "terms", "limits")}
        click.echo(f"{name}: {model.card.get('description', '')}")
        for key, text in fields.items():
            if text:
                click.echo(click.wrap_text(f"{key}: {text}", 100, "  ", "    "))
