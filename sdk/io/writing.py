"""Writing layouts to a file or a directory, in any format."""

import gzip
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import attrs

from ..domain.field_types import Boolean, Choice, Nullable, Number
from ..domain.layout import Layout
from ..domain.messages import join_words
from ..domain.origin import SourceFile
from ..domain.report import Report
from ..domain.value import validate_argument
from ..errors import SpecError
from . import graphics, html, magazine, native, rico
from .atomic_write import Transaction, open_atomic, translate_write_errors
from .categories import Categories
from .coco.writing import write_coco
from .matching import get_only_source, get_origin_key, list_source_files
from .optional_dependencies import require_module
from .origin_recovery import restore_origins
from .page_images import stage_coco_images
from .reading import detect_format
from .sources import FileOrStream, Source, is_same_path, open_source
from .targets import (
    WRITE_FORMATS,
    choose_format,
    get_format_by_suffix,
    is_directory_target,
    plan_directory,
)
from .yolo.label_files import TASKS
from .yolo.writing import YoloWriter

_FORMATS_BY_OPTION = {
    **{"categories": ("coco", "yolo"), "task": ("yolo",), "images": ("coco", "yolo")},
    **{"source": ("pptx",)},  # a source in any other format becomes the layouts' origins
    **{"template": ("pptx",)},
    **{"reports": ("svg", "png"), "columns": ("svg", "png")},
}


@attrs.frozen
class WriteOptions:
    categories: Categories | None = None
    source: FileOrStream | None = None
    reports: Sequence[Report] | None = None
    columns: int | None = None
    task: str | None = None
    template: bytes | None = None
    images: bool = False

    def check_formats(self, formats: Iterable[str]) -> None:
        """Each option that is set must apply to one of `formats`."""
        formats = sorted(set(formats))
        validate_argument("images", Boolean(), self.images)
        for name, supported in _FORMATS_BY_OPTION.items():
            is_set = getattr(self, name) is not None and getattr(self, name) is not False
            if is_set and set(formats).isdisjoint(supported):
                message = f"applies to {join_words(supported)}, not {join_words(formats)}"
                raise SpecError.at(f"$.{name}", message)
        validate_argument("task", Nullable(Choice(TASKS)), self.task)


def write_output(
    layouts: Layout | Iterable[Layout],
    path: FileOrStream,
    format: str | None = None,
    options: WriteOptions = WriteOptions(),
) -> None:
    """`sdk.write_layouts`, for layouts that already fit their template."""
    target, source = Source(path), options.source
    validate_argument("format", Nullable(Choice(WRITE_FORMATS)), format)
    if (format or get_format_by_suffix(target)) == "jsonl" and not target.is_directory:
        options.check_formats(["jsonl"])
        with _open_output(target) as file:  # the only format that is streamed
            return native.write_lines(iter_layouts(layouts), file, target)
    layout_list = list(iter_layouts(layouts))
    files = list_source_files(layout_list)
    if source is not None and _should_restore_origins(Source.from_file(source), format, target):
        layout_list, files = restore_origins(layout_list, Source.from_file(source))
        options = attrs.evolve(options, source=None)
    if target.path is not None and is_directory_target(target, format, files):
        return write_directory(layout_list, files, target.path, format, options)
    format = choose_format(target, format, files)
    # A file with one JSON object is rewritten as an object, though `read_layouts` returns a list.
    is_single = isinstance(layouts, Layout) or (
        is_single_object(layout_list) and any(is_same_path(f.path, target.path) for f in files)
    )
    write_file(layout_list, files, target, format, options, is_single)


def write_file(
    layouts: Sequence[Layout],
    files: Sequence[SourceFile],
    target: Source,
    format: str,
    options: WriteOptions,
    is_single: bool,
) -> None:
    """Writes one file or one YOLO data set. `files` are the layouts' source files."""
    options.check_formats([format])
    if format != "yolo" and not options.images:
        content = _encode_layouts(layouts, files, target, format, options, is_single)
        with _open_output(target) as file:
            file.write(content)
    elif target.path is None:
        raise SpecError.at("$.path", "must be a path, since a data set has several files")
    else:
        with translate_write_errors(target.path), Transaction() as transaction:
            _stage_output(transaction, layouts, files, target.path, format, options)


def write_directory(
    layouts: Sequence[Layout],
    files: Sequence[SourceFile],
    directory: Path,
    format: str | None,
    options: WriteOptions,
) -> None:
    """Writes each of `files` under its relative path, in `format` or else in its source format."""
    plan = plan_directory(layouts, files, directory, format)
    options.check_formats(entry.format for entry in plan)
    with translate_write_errors(directory), Transaction() as transaction:
        for path, file_format, file, file_layouts in plan:
            _stage_output(transaction, file_layouts, [file], path, file_format, options)


def _stage_output(
    transaction: Transaction,
    layouts: Sequence[Layout],
    files: Sequence[SourceFile],
    path: Path,
    format: str,
    options: WriteOptions,
) -> None:
    if format == "yolo":
        writer = YoloWriter(transaction, options.categories, options.task, options.images)
        return writer.write(layouts, path)
    if format == "coco" and options.images:
        layouts = stage_coco_images(transaction, layouts, path)
    target, buffer = Source(path), io.BytesIO()
    content = _encode_layouts(layouts, files, target, format, options, is_single_object(layouts))
    with _wrap_gzip(buffer, target) as stream:
        stream.write(content)
    transaction.write(path, buffer.getvalue())


def is_single_object(layouts: Sequence[Layout]) -> bool:
    """Whether there is one layout, and it was not read from a JSON list."""
    return len(layouts) == 1 and get_origin_key(layouts[0], "json") is None


def _should_restore_origins(source: Source, format: str | None, target: Source) -> bool:
    """The deck writer reads its `source` itself."""
    if (format or get_format_by_suffix(target)) == "pptx":
        return False
    with open_source(source):
        return source.path is None or detect_format(source) != "pptx"


def _encode_layouts(
    layouts: Sequence[Layout],
    files: Sequence[SourceFile],
    target: Source,
    format: str,
    options: WriteOptions,
    is_single: bool,
) -> bytes:
    match format:
        case "json":
            return native.write_json(layouts, is_single, target)
        case "jsonl":
            native.write_lines(layouts, buffer := io.BytesIO(), target)
            return buffer.getvalue()
        case "coco":
            return write_coco(layouts, options.categories, files)
        case "rico":
            content = get_only_source(layouts, format)
            return rico.write_screen(layouts[0], content)
        case "magazine":
            content = get_only_source(layouts, format)
            return magazine.write_page(layouts[0], content)
        case "pptx":
            require_module("pptx", "pptx")
            from .pptx.output import write_deck

            source = options.source
            if not layouts and source is None and files and files[0].format == "pptx":
                source = files[0].path  # a deck without slides still has its masters
            return write_deck(layouts, source, target, options.template)
        case "html":
            return html.write_page(layouts)
    return _encode_image(layouts, format, options.reports, options.columns)


def iter_layouts(layouts: Layout | Iterable[Layout]) -> Iterator[Layout]:
    is_iterable = isinstance(layouts, Iterable) and not isinstance(layouts, Layout)
    for layout in layouts if is_iterable else [layouts]:
        if not isinstance(layout, Layout):
            raise SpecError.at("$.layouts", f"must contain sdk.Layout, got {type(layout).__name__}")
        yield layout


def _encode_image(
    layouts: Sequence[Layout], format: str, reports: Sequence[Report] | None, columns: int | None
) -> bytes:
    if reports is not None and not (
        isinstance(reports, Sequence)
        and len(reports) == len(layouts)
        and all(isinstance(report, Report) for report in reports)
    ):
        raise SpecError.at("$.reports", "must be a list with one report for each layout")
    columns = validate_argument("columns", Nullable(Number(1, integer=True)), columns)
    fragment = graphics.render_layouts(layouts, reports, columns)
    return graphics.to_png(fragment) if format == "png" else fragment.to_svg().encode()


@contextmanager
def _open_output(target: Source) -> Iterator[IO[bytes]]:
    if target.path is None:
        yield target.path_or_stream
        return
    with (
        translate_write_errors(target.path),
        open_atomic(target.path) as file,
        _wrap_gzip(file, target) as stream,
    ):
        yield stream


def _wrap_gzip(file: IO[bytes], target: Source) -> AbstractContextManager[Any]:
    is_gzip = target.path is not None and target.path.suffix.lower() == ".gz"
    return gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzip else nullcontext(file)
