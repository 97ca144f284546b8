"""`layout-sdk adapt`"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from ..config import Config
from ..domain.geometry import Canvas, to_int_if_integral
from ..domain.layout import Layout
from ..editing.adaptation import AD_SIZES, adapt_layout
from ..errors import LayoutError, SpecError
from ..io.sources import Source
from ..io.targets import FORMAT_SUFFIXES, is_directory_name
from ..io.writing import is_single_object
from . import options
from .files import Input, Output
from .reporting import report_error, show_progress

_NUMBER = r"(\d+\.?\d*)"
_SINGLE_LAYOUT_FORMATS = ("png", "svg", "html", "rico", "magazine")


class _Size(NamedTuple):
    """A canvas, or an aspect ratio at the height of each layout."""

    canvas: Canvas
    is_ratio: bool = False

    @property
    def name(self) -> str:
        return f"{self.canvas.width}x{self.canvas.height or ''}"

    def get_canvas(self, source: Canvas) -> Canvas:
        if not self.is_ratio:
            return self.canvas
        width = source.height * self.canvas.width / self.canvas.height
        return Canvas(to_int_if_integral(round(width, 6)), source.height)


class _Result(NamedTuple):
    source: Layout
    size: _Size
    layout: Layout


def _parse_sizes(_context: click.Context, _option: click.Parameter, texts: Sequence[str]) -> object:
    sizes: list[_Size] = []
    for text in texts:
        if text == "ads":
            sizes += map(_Size, AD_SIZES)
            continue
        match = re.fullmatch(f"{_NUMBER}(?:[xX]{_NUMBER}?|:{_NUMBER})", text)
        numbers = [to_int_if_integral(float(n)) for n in match.groups() if n] if match else [0]
        if not all(numbers):
            raise click.BadParameter(f"must be like 728x90, 390x, 16:9 or ads, got {text}")
        sizes.append(_Size(Canvas(numbers[0], numbers[1] if numbers[1:] else None), ":" in text))
    return list(dict.fromkeys(sizes))


@click.command()
@click.option(
    "--canvas",
    "sizes",
    metavar="SIZE",
    multiple=True,
    required=True,
    callback=_parse_sizes,
    help="728x90; 390x for an open height; 16:9 at the present height; or ads for the 12 standard"
    " advertisement sizes. Repeatable.",
)
@options.seed_option
@options.json_option
@options.with_settings
@options.with_output
@options.build_input_options("--image-size")
def adapt(
    sizes: list[_Size], seed: int | None, settings: options.Settings, output: Output, inputs: Input
) -> None:
    """Adapt the layouts in LAYOUT to other canvases.

    A directory as the output gets one file for each size. A size that fails is reported, and the
    others are written.
    """
    is_directory = output.format != "yolo" and output.file != "-"
    is_directory = is_directory and is_directory_name(Source(output.file))
    if output.format == "pptx" and len(sizes) > 1 and not is_directory:
        raise click.UsageError("a deck has one slide size; pass a directory to -o")
    has_config = settings != options.Settings(None, None, None, None, None)
    config = settings.build_config() if has_config else None
    results, exit_code = _adapt_layouts(inputs, sizes, config, seed)
    if is_directory:
        for path, format, layouts in list(_plan_files(results, Path(output.file), output)):
            path.parent.mkdir(parents=True, exist_ok=True)
            Output(str(path), format).write_new(layouts[0] if len(layouts) == 1 else layouts)
    elif results or not exit_code:
        layouts = [result.layout for result in results]
        is_single = len(sizes) == 1 and is_single_object(inputs.layouts)
        output.write_new(layouts[0] if is_single else layouts)
    click.get_current_context().exit(exit_code)


def _adapt_layouts(
    inputs: Input, sizes: Sequence[_Size], config: Config | None, seed: int | None
) -> tuple[list[_Result], int]:
    """Also returns the exit code."""
    results, exit_code = [], 0
    with show_progress("layouts") as update_progress:
        for index, source in enumerate(inputs.layouts):
            for size in sizes:
                try:
                    canvas = size.get_canvas(source.canvas)
                    layout = adapt_layout(source, canvas, config=config, seed=seed)
                    results.append(_Result(source, size, layout))
                except LayoutError as error:
                    if isinstance(error, SpecError) and source.source_format == "pptx":
                        raise  # it would recur for each slide
                    location = inputs.get_location(index) if len(inputs.layouts) > 1 else {}
                    exit_code = max(exit_code, report_error(error, **location, canvas=size.name))
            update_progress(index + 1, len(inputs.layouts))
    return results, exit_code


def _plan_files(
    results: Sequence[_Result], directory: Path, output: Output
) -> Iterator[tuple[Path, str, list[Layout]]]:
    """One file for each input file and size, or for each layout if the format holds only one."""
    groups: dict[tuple[Path, _Size], list[_Result]] = defaultdict(list)
    for result in results:
        file = result.source.origin.file if result.source.origin else None
        path = file and (file.relative_path or (file.path and Path(file.path.name)))
        groups[path or Path("layout"), result.size].append(result)
    paths = set()
    for (name, size), members in groups.items():
        layouts = [member.layout for member in members]
        is_deck = layouts[0].source_format == "pptx"
        format = output.explicit_format or ("pptx" if is_deck else "json")
        suffix = name.suffix if is_deck and format == "pptx" else FORMAT_SUFFIXES[format]
        stem = f"{Source(name).base_name.stem}-{size.name}"
        files = {stem: layouts}
        if format in _SINGLE_LAYOUT_FORMATS and len(layouts) > 1:
            files = {f"{stem}-{number}": [layout] for number, layout in enumerate(layouts, 1)}
        for file_stem, file_layouts in files.items():
            if (path := directory / name.parent / f"{file_stem}{suffix}") in paths:
                raise click.UsageError(f"{path} would be written twice; adapt the files separately")
            paths.add(path)
            yield path, format, file_layouts
