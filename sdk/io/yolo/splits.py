"""The `train`, `val` and `test` entries of a YAML: directories of images, or lists of them."""

import os
import re
from collections.abc import Iterator
from functools import cache

from ...errors import SpecError
from ..images import is_image_name
from ..paths import list_files
from ..sources import open_source, validate_line
from .config import SPLITS, load_yaml
from .discovery import get_label_directory, is_text_file


def resolve_splits(yaml_path: str) -> tuple[str, list[str]]:
    """The data set's directory, and the entries that exist on this machine."""
    fields, directory = load_yaml(yaml_path), os.path.dirname(yaml_path)
    values = [fields.get(split) for split in SPLITS]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    entries = [item for item in items if isinstance(item, str) and item]
    path = os.path.expanduser(fields["path"]) if isinstance(fields.get("path"), str) else ""
    # Ultralytics resolves `path` against the working directory or its `datasets` directory.
    bases = [os.path.join(directory, path), directory]
    if path:
        parents = ".", "datasets", f"{directory}/../datasets"
        bases += (os.path.join(parent, path) for parent in parents)
    for base in map(os.path.abspath, bases):
        if resolved := [match for entry in entries if (match := _resolve_entry(base, entry))]:
            return base, list(dict.fromkeys(resolved))
    return (os.path.abspath(bases[0]) if os.path.isdir(bases[0]) else directory), []


def _resolve_entry(base: str, entry: str) -> str | None:
    """Roboflow writes `../train/images` for a sibling directory of the YAML."""
    entry = entry.replace("\\", "/")
    for variant in (entry.removeprefix("../"), entry):
        path = os.path.abspath(os.path.join(base, variant))
        if os.path.exists(path) or os.path.isdir(get_label_directory(path)):
            return path
    return None


def list_split_files(entry: str) -> list[str]:
    """The images and label files of a directory or an image list."""
    if os.path.isfile(entry):
        images = [image for _, image in read_image_list(entry)]
        candidates = (path for image in images for path in (image, *get_label_paths(image)))
        return list(filter(os.path.isfile, candidates))
    directories = dict.fromkeys([entry, get_label_directory(entry), os.path.join(entry, "labels")])
    return [path for parent in directories if os.path.isdir(parent) for path in list_files(parent)]


def get_label_paths(image_path: str) -> list[str]:
    directory, name = os.path.split(os.path.splitext(image_path)[0] + ".txt")
    directories = dict.fromkeys([get_label_directory(directory), directory])
    return [os.path.join(parent, name) for parent in directories]


def is_image_list(path: str) -> bool:
    if not is_text_file(path):
        return False
    with open_source(path) as source:
        return is_image_name((next(source.iter_lines(), (0, ""))[1] or "").strip())


def read_image_list(path: str) -> Iterator[tuple[str, str]]:
    """Yields (line, absolute path of its image)."""

    @cache
    def resolve_directory(raw_path: str) -> str | None:
        # Paths may be relative to Darknet's working directory, or absolute on another machine.
        parts = re.split(r"[/\\]", raw_path)
        for tail in (raw_path, *("/".join(parts[index:]) for index in range(1, len(parts)))):
            candidate = os.path.abspath(os.path.join(os.path.dirname(path), tail))
            if os.path.isdir(candidate) or os.path.isdir(get_label_directory(candidate)):
                return candidate
        return None

    with open_source(path) as source:
        for line_number, line in source.iter_lines():
            entry = validate_line(line).strip()
            raw_path, _, name = entry.replace("\\", "/").rpartition("/")
            if (directory := resolve_directory(raw_path)) is None:
                raise SpecError.at("$", f"line {line_number}: directory {raw_path} does not exist")
            yield entry, os.path.join(directory, name)
