"""Paths as strings, since pathlib is slow for data sets of many files."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .sources import FilePath

_IGNORED_PREFIXES = (".", "~$", "__MACOSX")  # hidden files, Office's lock files, archive metadata

_UNSAFE_CHARACTERS = re.compile(r'[<>:"|?*\x00-\x1f\ud800-\udfff]|^\.|^~\$')
_MAX_NAME_BYTES = 200


def list_files(directory: FilePath) -> list[str]:
    """Lists recursively in sorted order, following each symbolic link to a directory once."""
    return list(_walk_directory(os.fspath(directory), {os.path.realpath(directory)}))


def _walk_directory(directory: str, visited: set[str]) -> Iterator[str]:
    with os.scandir(directory) as iterator:
        entries = sorted(iterator, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(_IGNORED_PREFIXES):
            continue
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and not entry.is_symlink():
            yield from _walk_directory(entry.path, visited)
        elif entry.is_dir():
            target = os.path.realpath(entry.path)
            if target not in visited and not is_within(os.path.realpath(directory), target):
                visited.add(target)
                yield from _walk_directory(entry.path, visited)


def is_within(path: str, directory: str) -> bool:
    """Both paths must be absolute. A directory is within itself."""
    return path == directory or path.startswith(os.path.join(directory, ""))


def select_within(sorted_paths: Sequence[str], directory: str) -> Sequence[str]:
    """Selects the paths below `directory` by binary search."""
    prefix = os.path.join(directory, "")
    end = bisect_left(sorted_paths, prefix[:-1] + chr(ord(os.sep) + 1))
    return sorted_paths[bisect_left(sorted_paths, prefix) : end]


def get_relative_path(path: str, directory: str) -> str:
    """The result has forward slashes. `path` must be within `directory`."""
    return path[len(os.path.join(directory, "")) :].replace(os.sep, "/")


def replace_component(path: str, old: str, new: str, separator: str = os.sep) -> str | None:
    """Replaces the last component that is `old`, or returns None if there is none."""
    before, match, after = (separator + path + separator).rpartition(separator + old + separator)
    return separator.join((before, new, after))[1:-1] if match else None


def sanitize_file_name(name: str) -> str:
    """A component of a path that is valid, and not hidden, on any system."""
    return _UNSAFE_CHARACTERS.sub("_", name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
