"""Writing a data set's class files, image lists and notes."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import SpecError
from ..atomic_write import Transaction
from ..categories import CategoryTable
from ..paths import get_relative_path, is_within
from ..sources import decode_text, is_same_path
from . import splits
from .config import (
    DEFAULT_CLASS_LIST,
    DEFAULT_YAML,
    SPLITS,
    DatasetConfig,
    create_class_name,
    edit_yaml,
    is_yaml,
    load_yaml,
    set_class_names,
)
from .dataset import Dataset
from .naming import is_in_place
from .rows import RowFormat


def write_support_files(
    transaction: Transaction,
    directory: str,
    existing: DatasetConfig,
    dataset: Dataset | None,
    table: CategoryTable,
    row_format: RowFormat,
    label_paths: Sequence[str],
) -> None:
    """`existing` is the configuration in `directory`, and `dataset` the layouts' source."""
    # For each class file to write, its template file, or None if it is new.
    class_files: dict[str, str | None] = {path: path for path in existing.paths}
    config, in_place = existing, dataset is not None and is_in_place(dataset, directory)
    split_paths = {} if in_place else _find_splits(directory, label_paths)
    if dataset is not None and not in_place:
        copies = _copy_support_files(transaction, dataset, directory, existing, label_paths)
        if copies and not class_files:
            class_files, config = {**copies}, dataset.config
    names = {category["id"]: category["name"] for category in table.by_id.values()}
    has_new_names = names != (config.names or {id_: create_class_name(id_) for id_ in names})
    is_described = dataset is not None and dataset.is_described_by(config)
    if is_described and any(map(is_yaml, class_files)):
        split_paths = {}
    if not class_files and (has_new_names or not is_described):
        class_files[os.path.join(directory, DEFAULT_CLASS_LIST)] = None
    changes = _describe_rows(table, row_format, config, dataset if is_described else None)
    if not any(map(is_yaml, class_files)) and (changes or None in class_files.values()):
        class_files[os.path.join(directory, DEFAULT_YAML)] = None
    for path, source_path in class_files.items():
        content = Path(source_path).read_bytes() if source_path else b""
        fields = load_yaml(source_path) if source_path and is_yaml(path) else {}
        if is_yaml(path):
            if dataset is not None and source_path not in (None, path):
                content = _relocate_yaml(content, fields, dataset.root, directory)
            split_changes = _merge_splits(fields, split_paths, source_path is None)
            content = edit_yaml(content, split_changes | changes)
        if has_new_names or source_path is None:
            content = set_class_names(content, names, fields if is_yaml(path) else None)
        transaction.write(path, content)


def _describe_rows(
    table: CategoryTable, row_format: RowFormat, config: DatasetConfig, dataset: Dataset | None
) -> dict[str, Any]:
    """The YAML keys that a reader needs, unless the source had the same rows without them."""
    changes: dict[str, Any] = {}
    known_format = dataset.row_format if dataset else RowFormat(config.keypoint_shape)
    if row_format.keypoint_shape != known_format.keypoint_shape:
        changes["kpt_shape"] = list(row_format.keypoint_shape or ())
        categories = table.by_id.values()
        point_names = {c["id"]: c["keypoints"] for c in categories if c.get("keypoints")}
        changes |= {"kpt_names": point_names} if point_names and row_format.keypoint_shape else {}
    if row_format.has_track_ids and not (known_format.has_track_ids or config.has_track_ids):
        changes["track_ids"] = True
    if row_format.has_polygons and not (known_format.has_polygons or config.paths):
        changes["task"] = "obb" if row_format.is_oriented else "segment"
    return changes


def _find_splits(directory: str, label_paths: Sequence[str]) -> dict[str, list[str]]:
    """The image directories of each split, from names such as `train`, `val2017` and `valid`."""
    directories: dict[str, dict[str, None]] = {}
    for parent in sorted({os.path.dirname(path) for path in label_paths}):
        parts = get_relative_path(parent, directory).split("/")
        parts = ["images" if part == "labels" else part for part in parts]
        for index, part in enumerate(parts):
            if (split := part.lower().rstrip("0123456789_-")) in SPLITS:
                end = index + 1 + (parts[index + 1 : index + 2] == ["images"])
                split = "val" if split.startswith("val") else split
                directories.setdefault(split, {})["/".join(parts[:end])] = None
                break
        else:
            directories.setdefault("", {})[parts[0] or "."] = None
    return {split: list(paths) for split, paths in directories.items()}


def _merge_splits(
    fields: Mapping[str, Any], directories: Mapping[str, list[str]], is_new: bool
) -> dict[str, Any]:
    """Ultralytics requires `train` and `val`, so a missing one defaults to the other."""
    are_placeholders = fields.get("train") == fields.get("val")
    paths = {
        split: value
        for split, value in directories.items()
        if split and (not fields.get(split) or (are_placeholders and split != "test"))
    }
    if is_new:
        fallback = directories.get("") or next(iter(directories.values()), ["images"])
        paths = {"train": fallback, "val": fallback} | paths
    values = {split: value[0] if len(value) == 1 else value for split, value in paths.items()}
    return {split: value for split, value in values.items() if value != fields.get(split)}


def _copy_support_files(
    transaction: Transaction,
    dataset: Dataset,
    directory: str,
    existing: DatasetConfig,
    label_paths: Sequence[str],
) -> dict[str, str]:
    """Returns the class files, by target path, which the caller edits and writes."""
    class_files, written = {}, {get_relative_path(path, directory) for path in label_paths}
    for source_path in filter(os.path.isfile, dataset.support_paths):
        path = os.path.join(directory, get_relative_path(source_path, dataset.root))
        if source_path in dataset.config.paths:
            class_files[path] = source_path
        elif _is_readable_list(source_path):
            content = _filter_image_list(source_path, path, dataset.root, directory, written)
            transaction.write(path, content)
        elif not (existing.paths and (is_yaml(path) or path.endswith(DEFAULT_CLASS_LIST))):
            transaction.copy(source_path, path)
    return class_files


def _is_readable_list(path: str) -> bool:
    with suppress(SpecError):
        return splits.is_image_list(path) and bool(list(splits.read_image_list(path)))
    return False


def _filter_image_list(
    source_path: str, path: str, root: str, directory: str, written: set[str]
) -> bytes:
    """Removes the images whose labels are in the source but not in `directory`."""
    content, kept_lines = Path(source_path).read_bytes(), []
    entries = list(splits.read_image_list(source_path))
    for line, image in entries:
        label_paths = [label for label in splits.get_label_paths(image) if is_within(label, root)]
        relative_paths = [get_relative_path(label, root) for label in label_paths]
        if (
            not written.isdisjoint(relative_paths)
            or any(os.path.exists(os.path.join(directory, label)) for label in relative_paths)
            or not any(map(os.path.exists, [image, *label_paths]))
        ):
            kept_lines.append(_relocate_path(line, root, directory))
    if os.path.isfile(path):
        existing_lines = decode_text(Path(path).read_bytes()).splitlines()
        kept_lines = list(dict.fromkeys(existing_lines + kept_lines))
    if kept_lines == [line for line, _ in entries]:
        return content
    return "".join(f"{line}\n" for line in kept_lines).encode(json.detect_encoding(content))


def _relocate_path(path: Any, root: str, directory: str) -> Any:
    """An absolute path into the source data set would still refer to the old labels."""
    if isinstance(path, list):
        return [_relocate_path(item, root, directory) for item in path]
    if isinstance(path, str) and is_within(path, root):
        return directory + path[len(root) :]
    return path


def _relocate_yaml(content: bytes, fields: Mapping[str, Any], root: str, directory: str) -> bytes:
    changes = {split: _relocate_path(fields.get(split), root, directory) for split in SPLITS}
    if isinstance(path := fields.get("path"), str) and os.path.normpath(path) != ".":
        candidates = (os.path.join(base, path) for base in (root, ".", os.path.dirname(root)))
        if any(is_same_path(candidate, root) for candidate in candidates):
            changes["path"] = directory
    return edit_yaml(content, {key: v for key, v in changes.items() if v != fields.get(key)})
