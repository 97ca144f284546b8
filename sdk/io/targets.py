"""Choosing an output's format, and the paths within an output directory."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..domain.layout import Layout
from ..domain.origin import SourceFile
from ..errors import SpecError
from .pptx import DECK_SUFFIXES
from .sources import Source, is_same_path, make_absolute

FORMAT_SUFFIXES = {
    **{"json": ".json", "jsonl": ".jsonl", "coco": ".json", "yolo": "", "pptx": ".pptx"},
    **{"rico": ".json", "magazine": ".xml", "html": ".html", "svg": ".svg", "png": ".png"},
}
WRITE_FORMATS = tuple(FORMAT_SUFFIXES)
_FORMATS_BY_SUFFIX = {
    **{f".{name}": name for name in WRITE_FORMATS},
    **{".ndjson": "jsonl", ".htm": "html", ".xml": "magazine"},
    **dict.fromkeys(DECK_SUFFIXES, "pptx"),
}


class PlannedFile(NamedTuple):
    path: Path
    format: str
    source: SourceFile
    layouts: list[Layout]


def get_format_by_suffix(target: Source) -> str | None:
    return None if target.is_directory else _FORMATS_BY_SUFFIX.get(target.base_name.suffix.lower())


def choose_format(target: Source, format: str | None, files: Sequence[SourceFile]) -> str:
    """`files` are the layouts' source files. Without `format`, an overwritten one keeps its own."""
    if format is not None:
        return format
    formats, by_suffix = {file.format for file in files}, get_format_by_suffix(target)
    if target.path is not None and target.path.is_file():
        for file in files:
            if is_same_path(file.path, target.path):
                return file.format
    if by_suffix == "json" and "coco" in formats and formats <= {"coco", "yolo"}:
        return "coco"
    if by_suffix is not None:
        return by_suffix
    if target.path is not None and formats == {"yolo"} and is_directory_name(target, ".txt"):
        return "yolo"
    choices = ", ".join(WRITE_FORMATS)
    raise SpecError.at("$.format", f"cannot be inferred from {target.name}; use one of {choices}")


def is_directory_name(target: Source, *other_suffixes: str) -> bool:
    """A suffix with a digit, as in `dataset.v2`, is treated as part of a directory's name."""
    if target.path is None or target.is_directory:
        return target.is_directory
    suffix = target.path.suffix.lower()
    if suffix in other_suffixes or str(target.path_or_stream).endswith(("/", os.sep)):
        return True
    return not target.path.exists() and not suffix[1:].isalpha()


def is_directory_target(target: Source, format: str | None, files: Sequence[SourceFile]) -> bool:
    """Whether each of `files` is to be written on its own, under its relative path."""
    if not files or format == "yolo" or not is_directory_name(target):
        return False
    if all(file.format == "yolo" for file in files) and format is None:
        return False
    is_from_directory = any(file.relative_path for file in files)
    return format is None or target.is_directory or is_from_directory


def plan_directory(
    layouts: Sequence[Layout], files: Sequence[SourceFile], directory: Path, format: str | None
) -> list[PlannedFile]:
    # By path, since each unpickled layout has its own copy of its file.
    groups: dict[Path | None, tuple[SourceFile, list[Layout]]] = {f.path: (f, []) for f in files}
    for index, layout in enumerate(layouts):
        if layout.origin is None or layout.origin.file.path is None:
            message = f"has no source file, so it has no path within {directory}; pass a file name"
            raise SpecError.at(f"$[{index}]", message)
        groups.setdefault(layout.origin.file.path, (layout.origin.file, []))[1].append(layout)
    plan, sources_by_path = [], dict[Path, SourceFile]()
    input_files = {path: file for path, (file, _) in groups.items()}
    for file, file_layouts in groups.values():
        file_format = format or file.format
        if file_format == "yolo":  # its writer adds the data set's subdirectory
            plan.append(PlannedFile(directory, file_format, file, file_layouts))
            continue
        path = make_absolute(directory / _get_output_name(file, file_format))
        claimed_by = sources_by_path.setdefault(path, input_files.get(path, file))
        if claimed_by is not file:
            message = f"{path} would be written for both {claimed_by.path} and {file.path}"
            raise SpecError.at("$.path", f"{message}; rename one, or write them separately")
        plan.append(PlannedFile(path, file_format, file, file_layouts))
    return plan


def _get_output_name(file: SourceFile, format: str) -> Path:
    path = file.path or Path("layouts")
    name = file.relative_path or Path(path.name)
    if format == file.format:
        return name
    if not os.path.isdir(path):
        name = name.with_name(Source(name).base_name.stem)
    return name.with_name(name.name + FORMAT_SUFFIXES[format])
