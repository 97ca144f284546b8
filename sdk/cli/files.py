"""A command's input and output."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import click

from ..domain.geometry import Canvas
from ..domain.layout import Layout
from ..domain.origin import ANNOTATION_FORMATS, SourceFile
from ..errors import LayoutError, SpecError
from ..io.origin_recovery import restore_origins
from ..io.reading import ReadOptions, read_files, read_rules
from ..io.sources import Source, is_same_path, open_source
from ..io.targets import choose_format, get_format_by_suffix, is_directory_target
from ..io.writing import WriteOptions, is_single_object, write_directory, write_file
from ..pipeline.export import write_layouts
from ..slides.api import is_slide
from ..slides.errors import SlideUnchangedError
from ..validation.validator import Rules
from .reporting import report_error, show_progress
from .warnings import warn_about_missing_sizes, warn_about_outside_boxes

_INPUT_PATHS_KEY = "layout_sdk.input_paths"
_TEXT_FORMATS = ("jsonl", "coco", "rico")  # standard output keeps these input formats


def register_input(name: str) -> Source:
    """Returns the source, and records its path so that the output cannot overwrite it."""
    if name == "-":
        source = Source(sys.stdin.buffer)
        source.directory = Path()  # the user's own input may name files
        return source
    click.get_current_context().meta.setdefault(_INPUT_PATHS_KEY, []).append(name)
    return Source(name)


@attrs.frozen
class Input:
    layouts: list[Layout]
    files: list[SourceFile]
    options: ReadOptions

    @classmethod
    def from_options(
        cls,
        file: str,
        format: str | None,
        canvas: Canvas | None,
        categories: Sequence[str] | None,
        source: str | None,
    ) -> "Input":
        ground_truth = None if source is None else register_input(source)
        options = ReadOptions(canvas, categories, ground_truth)
        with open_source(register_input(file)) as opened:
            contents = read_files(opened, format, options)
            files = [source_file for source_file, _ in contents]
            if canvas and not any(f.format in ANNOTATION_FORMATS for f in files):
                raise SpecError.at("$", "is not COCO or YOLO, the formats that take an image size")
        layouts = [layout for _, file_layouts in contents for layout in file_layouts]
        if ground_truth and not any(f.format == "coco" for f in files):
            layouts, files = restore_origins(layouts, ground_truth)
        return cls(layouts, files, options)

    @cached_property
    def formats(self) -> set[str]:
        return {file.format for file in self.files}

    def load_constraints(self, path: str | None) -> Callable[[Layout], Rules]:
        if path is None:
            return lambda _: ()
        constraints = read_rules(register_input(path))
        return lambda _: constraints

    def load_locked_ids(self, ids: Sequence[str]) -> Callable[[Layout], list[str]]:
        """Each of `ids` applies to the layouts that have it, of which there must be one."""
        for id_ in ids:
            if not any(id_ in layout for layout in self.layouts):
                raise click.BadParameter(f"no element has the id {id_}", param_hint="--locked")
        return lambda layout: [id_ for id_ in ids if id_ in layout]

    def get_location(self, index: int) -> dict[str, int | str]:
        """A layout's file, if it was found in a directory, and its number within that file."""
        layout = self.layouts[index]
        path = layout.origin.file.relative_path if layout.origin else None
        location: dict[str, int | str] = {"file": path.as_posix()} if path else {}
        return location | {"slide" if is_slide(layout) else "layout": self._numbers_in_file[index]}

    @cached_property
    def _numbers_in_file(self) -> list[int]:
        counts, numbers = Counter[object](), []
        for layout in self.layouts:
            counts[file := layout.origin and layout.origin.file] += 1
            numbers.append(counts[file])
        return numbers


@attrs.frozen
class Output:
    file: str
    format: str | None  # `explicit_format`, or else from the file name
    explicit_format: str | None = None  # --to

    @classmethod
    def from_options(cls, target: str | None, to: str | None) -> "Output":
        if target is None or target == "-":
            return cls("-", to, to)
        return cls(target, to or get_format_by_suffix(Source(target)), to)

    def write_new(
        self, layouts: Layout | Iterable[Layout], stdout_format: str = "json", **options: Any
    ) -> None:
        """Writes layouts that are not edits of the input. `stdout_format` is a default."""
        self._protect_inputs([])
        format = self.format or (stdout_format if self.file == "-" else None)
        target = self._open_target(format)
        write_layouts(
            layouts, target.path_or_stream, format=choose_format(target, format, []), **options
        )
        sys.stdout.buffer.flush()

    def write_edited(
        self,
        layouts: Sequence[Layout],
        inputs: Input,
        task: str | None = None,
        images: bool = False,
    ) -> None:
        """Writes edits of `inputs`, in the input format unless the output specifies another."""
        format = self.resolve_format(inputs)
        formats = {name} if (name := format or self.explicit_format) else inputs.formats
        is_read_option = inputs.formats & ANNOTATION_FORMATS and not formats & ANNOTATION_FORMATS
        options = WriteOptions(
            None if is_read_option else inputs.options.categories, task=task, images=images
        )
        if format is None:
            write_directory(layouts, inputs.files, Path(self.file), self.explicit_format, options)
        else:
            is_single = is_single_object(layouts)
            write_file(layouts, inputs.files, self._open_target(format), format, options, is_single)
            sys.stdout.buffer.flush()
        if formats & ANNOTATION_FORMATS:
            warn_about_outside_boxes(inputs.layouts, layouts, formats == {"yolo"})
        if formats == {"coco"} and inputs.options.canvas is None:
            warn_about_missing_sizes(layouts)

    def resolve_format(self, inputs: Input) -> str | None:
        """None if each input file is written to a separate file in an output directory."""
        self._protect_inputs(inputs.files)
        input_format = next(iter(inputs.formats)) if len(inputs.formats) == 1 else None
        if self.file == "-":
            is_one_file = len(inputs.files) == 1 and inputs.files[0].root is None
            keeps_format = is_one_file and input_format in _TEXT_FORMATS
            return self.explicit_format or (input_format if keeps_format else "json")
        target, to = Source(self.file), self.explicit_format
        if is_directory_target(target, to, inputs.files):
            return None
        is_edit = click.get_current_context().command.name != "convert"
        if is_edit and to is None and self.format == "json" and input_format == "rico":
            return "rico" if len(inputs.files) == 1 else "json"
        format = choose_format(target, to, inputs.files)
        if format == "pptx" and "pptx" in inputs.formats and len(inputs.files) > 1:
            raise click.UsageError("cannot merge several files into one deck; pass a directory")
        return format

    def check_distinct_from(self, *paths: str | None) -> None:
        """For inputs that the output cannot replace, not even with --to."""
        if self.file != "-" and any(is_same_path(path, self.file) for path in paths):
            raise click.UsageError(f"{self.file} is an input; pass another path to -o")

    def _protect_inputs(self, edited_files: Sequence[SourceFile]) -> None:
        paths = click.get_current_context().meta.get(_INPUT_PATHS_KEY, ())
        if self.explicit_format or self.file == "-" or not Path(self.file).is_file():
            return
        is_input = any(is_same_path(path, self.file) for path in paths)
        if is_input and not any(is_same_path(file.path, self.file) for file in edited_files):
            raise click.UsageError(f"{self.file} is an input; add --to to overwrite it")

    def _open_target(self, format: str | None) -> Source:
        if self.file != "-":
            return Source(self.file)
        if format in ("png", "pptx") and sys.stdout.buffer.isatty():
            raise click.UsageError(f"a terminal cannot display {format}; add -o FILE")
        return Source(sys.stdout.buffer)


def transform_layouts(inputs: Input, output: Output, transform: Callable[[Layout], Layout]) -> None:
    """If there are several layouts, one that fails is reported and written unchanged."""
    output.resolve_format(inputs)  # raises for an invalid target before any layout is processed
    layouts, exit_code = list(inputs.layouts), 0
    with show_progress("layouts") as update_progress:
        for index, layout in enumerate(layouts):
            try:
                layouts[index] = transform(layout)
            except LayoutError as error:
                if len(layouts) == 1 and not isinstance(error, SlideUnchangedError):
                    raise
                exit_code = max(exit_code, report_error(error, **inputs.get_location(index)))
            update_progress(index + 1, len(layouts))
    output.write_edited(layouts, inputs)
    click.get_current_context().exit(exit_code)
