"""The public functions that read files."""

import os
import tomllib
from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

import attrs

from ..config import Config
from ..domain.constraints import Constraint
from ..domain.field_types import Choice, Nullable
from ..domain.geometry import Canvas
from ..domain.layout import Layout, find_open_canvas
from ..domain.origin import ANNOTATION_FORMATS, Origin, SourceFile
from ..domain.serialization import constraints_from_json, from_json
from ..domain.spec import LayoutSpec
from ..domain.theme import Theme
from ..domain.value import Nested, validate_argument
from ..errors import SpecError
from . import magazine, native, rico
from .categories import Categories
from .coco.reading import is_coco, read_coco
from .directories import FORMATS_BY_SUFFIX, list_sources
from .optional_dependencies import require_module
from .records import collect_faults
from .sources import FileOrStream, Source, decode_text, open_source, parse_json
from .spec_template import SpecTemplate, open_template
from .yolo.reading import read_yolo

READ_FORMATS = ("json", "jsonl", "coco", "yolo", "pptx", "rico", "magazine")
SPEC_FORMATS = ("json", "jsonl", "markdown")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
FileLayouts = tuple[SourceFile, list[Layout]]


@attrs.frozen
class ReadOptions:
    """Values that a COCO or YOLO file may omit."""

    canvas: Canvas | None = None
    categories: Categories | None = None
    ground_truth: Source | None = None
    allows_unnamed: bool = False  # whether a COCO category id may be missing from `categories`


class LocatedSpec(NamedTuple):
    number: int
    spec: LayoutSpec | SpecError
    line: int | None = None  # where a slide starts in its outline


def read_spec(path: FileOrStream) -> LayoutSpec:
    with open_source(path) as source:
        if source.base_name.suffix.lower() in _MARKDOWN_SUFFIXES:
            raise SpecError.at("$", "is an outline, with a spec for each slide; use read_specs")
        return native.parse_document(source.read_json(), LayoutSpec, source.directory)


def read_specs(
    path: FileOrStream, *, format: str | None = None, template: FileOrStream | None = None
) -> Iterator[tuple[int, LayoutSpec | SpecError]]:
    """Reads `json` (one spec or a list) or a `markdown` outline, or streams `jsonl` line by line.

    Yields (line, slide or 1-based list index, spec). An invalid JSON line yields its error as the
    spec. Specs with content get the theme of the PowerPoint file `template`, and slides its size.
    """
    return (item[:2] for item in iter_located_specs(path, format, template))


def iter_located_specs(
    path: FileOrStream, format: str | None, template: FileOrStream | None
) -> Iterator[LocatedSpec]:
    """`read_specs`, with the line of each slide."""
    validate_argument("format", Nullable(Choice(SPEC_FORMATS)), format)
    deck = None if template is None else SpecTemplate(template)
    with open_source(path) as source:
        format = format or detect_spec_format(source)
        for item in _parse_specs(source, format):
            if deck and isinstance(item.spec, LayoutSpec):
                item = item._replace(spec=deck.apply_to(item.spec, format == "markdown"))
            yield item


def _parse_specs(source: Source, format: str) -> Iterator[LocatedSpec]:
    if format == "markdown":
        from .markdown.reading import parse_outline

        slides = parse_outline(source.read_text(), source.directory)
        yield from (LocatedSpec(n, spec, line) for n, (line, spec) in enumerate(slides, 1))
    elif format == "jsonl":
        for number, line in source.iter_lines():
            yield LocatedSpec(number, native.parse_spec_or_error(line, source.directory))
    else:
        specs = native.parse_documents(source.read_json(), LayoutSpec, source.directory)
        yield from starmap(LocatedSpec, enumerate(specs, 1))


def detect_spec_format(source: Source) -> str:
    if source.base_name.suffix.lower() in _MARKDOWN_SUFFIXES:
        return "markdown"
    return "jsonl" if detect_format(source) == "jsonl" else "json"


def read_rules(path: FileOrStream) -> LayoutSpec | tuple[Constraint, ...]:
    """A spec, a list of constraints, or an object with only `constraints`."""
    with open_source(path) as source:
        data = source.read_json()
        if isinstance(data, dict) and data.keys() - {"format_version"} == {"constraints"}:
            return constraints_from_json(data["constraints"], "$.constraints")
        if isinstance(data, list):
            return constraints_from_json(data)
        return native.parse_document(data, LayoutSpec, source.directory)


def read_config(path: FileOrStream) -> Config:
    """A TOML file with the keys of `Config`."""
    with open_source(path) as source:
        return from_json(Config, tomllib.loads(source.read_text()))


def read_pptx_theme(path: FileOrStream, canvas: Canvas | None) -> Theme:
    validate_argument("canvas", Nullable(Nested(Canvas)), canvas)
    with open_template(path) as content:
        from .pptx.theme import parse_theme

        return parse_theme(content, canvas)


def read_layout(path: FileOrStream) -> Layout:
    """Reads a file that contains exactly one layout. An unknown suffix is read as JSON."""
    with open_source(path) as source:
        format = None if source.is_directory else detect_format(source) or "json"
        files = read_files(source, format, ReadOptions())
        layouts = [layout for _, file_layouts in files for layout in file_layouts]
        if len(layouts) != 1:
            raise SpecError.at("$", f"contains {len(layouts):,} layouts, not 1; use read_layouts")
        return layouts[0]


def read_layouts(
    path: FileOrStream,
    *,
    format: str | None = None,
    canvas: Canvas | None = None,
    categories: Categories | None = None,
    source: FileOrStream | None = None,
) -> list[Layout]:
    """The layouts in a file or a directory.

    `canvas` and `categories` give the image size and the class names of YOLO labels, and of a COCO
    file that lacks them. `source` is the COCO annotation file that a results file refers to.
    """
    validate_argument("format", Nullable(Choice(READ_FORMATS)), format)
    validate_argument("canvas", Nullable(Nested(Canvas)), canvas)
    if faults := find_open_canvas(canvas):
        raise SpecError(faults)
    options = ReadOptions(canvas, categories, None if source is None else Source.from_file(source))
    with open_source(path) as input_source:
        files = read_files(input_source, format, options)
        has_options = canvas or categories or source is not None
        if has_options and not any(file.format in ANNOTATION_FORMATS for file, _ in files):
            message = "is not COCO or YOLO, the formats that take canvas, categories or source"
            raise SpecError.at("$", message)
    return [layout for _, layouts in files for layout in layouts]


def read_files(source: Source, format: str | None, options: ReadOptions) -> list[FileLayouts]:
    """Each file or YOLO data set with its layouts. Errors name the file only within a directory."""
    if source.path is None or not source.is_directory:
        return [_read_file(source, format, options)]
    files = []
    with collect_faults() as faults:
        for member, dataset_paths in list_sources(source.path, format):
            with faults.catch_errors(), open_source(member):
                files.append(_read_file(member, format, options, dataset_paths))
    return files


def detect_format(source: Source) -> str | None:
    """The result `json` includes COCO and RICO, which only the parsed content distinguishes."""
    if source.path is None:
        line = source.peek_first_line()
        if by_signature := {b"PK": "pptx", b"<?": "magazine"}.get(line[:2]):
            return by_signature
        try:
            first_record = parse_json(line.decode("utf-8-sig"))
        except (SpecError, UnicodeDecodeError):
            return "json"
        return "jsonl" if isinstance(first_record, dict) and "canvas" in first_record else "json"
    if source.is_directory:
        return None
    format = FORMATS_BY_SUFFIX.get(source.base_name.suffix.lower())
    if source.base_name.suffix.lower() == ".txt" and source.path.is_file():
        first_line = next(source.iter_lines(), (0, ""))[1] or ""
        return None if first_line.lstrip().startswith(("{", "[")) else format
    return format


def _read_file(
    source: Source, format: str | None, options: ReadOptions, dataset_paths: list[str] | None = None
) -> FileLayouts:
    if dataset_paths is not None or (format := format or detect_format(source)) == "yolo":
        return read_yolo(source, options.canvas, options.categories, dataset_paths)
    if format is None:
        os.stat(
            source.path_or_stream
        )  # a missing file is the more likely error, so it is raised first
        if source.base_name.suffix.lower() in _MARKDOWN_SUFFIXES:
            raise SpecError.at("$", "is an outline, not a layout; generate its slides first")
        raise SpecError.at("$", f"requires a format, one of {', '.join(READ_FORMATS)}")
    if format == "jsonl":
        return native.read_lines(source)
    content = source.read_bytes()
    if format == "pptx":
        require_module("pptx", "pptx")
        from .pptx.reading import parse_deck

        deck = parse_deck(content)
        return _attach_origins([s.layout for s in deck.slides], source.create_file(format, deck))
    if format == "magazine":
        return _attach_origins([magazine.read_page(content)], source.create_file(format, content))
    data = parse_json(decode_text(content))
    if format == "coco" or (format == "json" and is_coco(data)):
        return read_coco(source, content, data, *attrs.astuple(options, recurse=False))
    if format == "rico" or rico.is_rico(data):
        layout = rico.read_screen(data, source.base_name.stem or None)
        return _attach_origins([layout], source.create_file("rico", content))
    return native.read_json(source, content, data)


def _attach_origins(layouts: list[Layout], file: SourceFile) -> FileLayouts:
    return file, [attrs.evolve(layout, origin=Origin(file, i)) for i, layout in enumerate(layouts)]
