"""Resolution of the image and font paths in specs and layouts. No function opens a file."""

import os
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ..errors import Fault, SpecError
from .assets import ASSET_FIELD
from .hierarchy import list_nodes
from .messages import format_repr
from .value import get_field

if TYPE_CHECKING:
    from .spec import Document

Directory = str | os.PathLike[str]


def resolve_asset_paths[T: "Document"](document: T, directory: Directory = ".") -> T:
    """`document` with absolute paths. Relative paths are resolved against `directory`."""

    def resolve_source(source: Any) -> Any:
        return str(Path(directory, source).absolute()) if isinstance(source, str) else source

    def resolve_element(element: Any) -> Any:
        source = element.image and element.image.source
        if (resolved := resolve_source(source)) == source:
            return element
        return attrs.evolve(element, image=attrs.evolve(element.image, source=resolved))

    changes: dict[str, Any] = {}
    if any(element.image for element in document.elements):
        elements = tuple(map(resolve_element, document.elements))
        if elements != document.elements:
            changes["elements"] = elements
    if (theme := document.theme) and theme.font_files:
        font_files = tuple(map(resolve_source, theme.font_files))
        if font_files != theme.font_files:
            changes["theme"] = attrs.evolve(theme, font_files=font_files)
    return attrs.evolve(document, **changes) if changes else document  # type: ignore[misc]


def is_same_source(old: Any, new: Any, directory: Directory | None) -> bool:
    """Whether the JSON source `old`, or each in a list, means `new` in a file in `directory`."""
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_same_source, old, new, repeat(directory)))
    old, new = (ASSET_FIELD.read(source, from_json=True) for source in (old, new))
    if directory is None or isinstance(old, bytes) or isinstance(new, bytes):
        return bool(old == new)
    return os.path.realpath(Path(directory, old)) == os.path.realpath(Path(new))


def validate_asset_paths(data: object, asset_directory: Directory | None) -> None:
    """Rejects each path in `data`, the JSON of a valid document, that is outside the directory."""
    if not isinstance(asset_directory, str | os.PathLike | None) or asset_directory == "":
        message = f"must be the path of a directory, got {format_repr(asset_directory)}"
        raise SpecError.at("$.asset_directory", message)
    faults = []
    for json_path, source in _list_sources(data):
        if source is None or isinstance(ASSET_FIELD.read(source, False), bytes):
            continue
        if asset_directory is None:
            message = "must be a data URI; to allow paths, read the JSON from a file's path, "
            message += "or pass asset_directory to from_dict"
        elif not _is_within(source, asset_directory):
            message = "must be a path within asset_directory"
        else:
            continue
        faults.append(Fault(json_path, f"{message}; got {format_repr(source)}"))
    if faults:
        raise SpecError(faults)


def _list_sources(data: object) -> Iterator[tuple[str, Any]]:
    for element, path, _ in list_nodes(get_field(data, "elements") or ()):
        if image := get_field(element, "image"):
            yield f"$.elements{path}.image.source", get_field(image, "source")
    for index, source in enumerate(get_field(get_field(data, "theme"), "font_files") or ()):
        yield f"$.theme.font_files[{index}]", source


def _is_within(source: str, directory: Directory) -> bool:
    """Every prefix of the path must be within `directory`, so that the result never depends on
    the files outside it."""
    root = Path(os.path.realpath(directory))
    path = Path(directory, source).absolute()
    for base in (Path(directory).absolute(), root):
        if path.is_relative_to(base):
            current = root
            for part in path.relative_to(base).parts:
                current = current.parent if part == ".." else current / part
                if os.path.islink(current):
                    current = Path(os.path.realpath(current))
                if not current.is_relative_to(root):
                    return False
            return True
    return False
