"""Finding the layout files and YOLO data sets within a directory."""

import glob
import os
from pathlib import Path

from ..errors import SpecError
from .paths import list_files, select_within
from .pptx import DECK_SUFFIXES
from .sources import Source
from .yolo.config import YAML_SUFFIXES, find_config_files
from .yolo.discovery import contains_rows, find_dataset_roots, is_text_file

FORMATS_BY_SUFFIX = {
    **{".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xml": "magazine"},
    **dict.fromkeys((".txt", *YAML_SUFFIXES), "yolo"),
    **dict.fromkeys(DECK_SUFFIXES, "pptx"),
}
_SNIFFED_BYTES = 4096


def list_sources(directory: Path, format: str | None) -> list[tuple[Source, list[str] | None]]:
    """Returns (file, None) for each file, and (root, member paths) for each YOLO data set.

    Images, notes, models, hidden files and Office's lock files are skipped.
    """
    absolute_directory = os.path.abspath(directory)
    paths = sorted(list_files(absolute_directory))
    roots = find_dataset_roots(absolute_directory, paths) if format in (None, "yolo") else []
    dataset_paths = {path for root in roots for path in select_within(paths, root)}
    expected_format = "json" if format in ("coco", "rico") else format
    suffixes = tuple(
        suffix
        for suffix, name in FORMATS_BY_SUFFIX.items()
        if name != "yolo" and expected_format in (None, name)
    )
    files = [
        path
        for path in paths
        if path.lower().removesuffix(".gz").endswith(suffixes)
        and not _is_model_config(path)
        and (path not in dataset_paths or _is_independent(path))
    ]
    if not roots and not files:
        if format != "yolo" and (format is not None or not _is_dataset(absolute_directory, paths)):
            message = f"has no file that ends in {', '.join(suffixes)}, and no YOLO labels"
            raise SpecError.at("$", message)
        roots = [absolute_directory]
    members: dict[str, list[str] | None] = dict.fromkeys(files)
    members |= {root: list(select_within(paths, root)) for root in roots}
    return [
        (Source(directory / os.path.relpath(path, absolute_directory), directory), members[path])
        for path in sorted(members, key=lambda path: path.split(os.sep))
    ]


def _is_model_config(path: str) -> bool:
    parent, name = os.path.split(path)
    return name == "model.json" and bool(glob.glob("*.safetensors", root_dir=parent))


def _is_independent(path: str) -> bool:
    """Other JSON or XML within a YOLO data set is metadata, or duplicates its annotations."""
    if not path.lower().removesuffix(".gz").endswith((".json", ".xml")):
        return True
    with Source(path).open() as file:
        return b'"canvas"' in file.read(_SNIFFED_BYTES)


def _is_dataset(directory: str, paths: list[str]) -> bool:
    """Detects a data set that has labels without class names, or class names without rows."""
    if find_config_files(directory) or os.path.isdir(os.path.join(directory, "labels")):
        return True
    return any(contains_rows(path) for path in paths if is_text_file(path))
