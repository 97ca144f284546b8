"""Layouts as a YOLO data set, or as one label file."""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import attrs

from ...domain.annotations import ORIENTED_KEY, get_annotation
from ...domain.layout import Layout
from ...errors import SpecError
from ..atomic_write import Transaction
from ..categories import Categories, CategoryTable
from ..images import find_source_image
from ..matching import get_origin_key
from ..page_images import find_real_image, stage_pages
from ..paths import get_relative_path, is_within
from ..sources import is_same_path
from .config import DatasetConfig, find_config_files, is_yaml, read_dataset_config
from .dataset import Dataset, get_dataset
from .discovery import LabelPair, is_text_file
from .label_files import choose_row_format, encode_label_file
from .naming import assign_paths, choose_page_path, is_in_place
from .support_files import write_support_files


@attrs.frozen
class YoloWriter:
    transaction: Transaction
    categories: Categories | None
    task: str | None
    renders_images: bool = False

    def write(self, layouts: Sequence[Layout], path: Path) -> None:
        """Other files in the directory are kept, and so its classes keep their ids."""
        target = os.path.abspath(path)
        datasets = {layout.origin.file: get_dataset(layout) for layout in layouts if layout.origin}
        if os.path.isfile(target) or (is_yaml(target) and not os.path.isdir(target)):
            matches = [d for file, d in datasets.items() if d and is_same_path(file.path, target)]
            if matches and not matches[0].is_single_file:  # the YAML or image list that was read
                target = matches[0].root
            elif not is_text_file(target):
                raise SpecError.at("$.path", f"must be a directory or a .txt file, got {path}")
        if is_text_file(target) and not os.path.isdir(target):
            return self._write_label_file(layouts, target)
        # Data sets that were found within one directory keep their subdirectories.
        directories = {
            file: os.path.join(target, get_relative_path(dataset.root, str(file.root)))
            for file, dataset in datasets.items()
            if dataset and file.root and dataset.root != str(file.root)
            if not is_in_place(dataset, target)
        }
        groups: dict[str, list[Layout]] = {} if layouts else {target: []}
        for layout in layouts:
            directory = directories.get(layout.origin.file, target) if layout.origin else target
            groups.setdefault(directory, []).append(layout)
        for directory, group in groups.items():
            self._write_dataset(group, directory)

    def _write_label_file(self, layouts: Sequence[Layout], path: str) -> None:
        if self.renders_images:
            raise SpecError.at("$.images", f"needs a directory, but {path} is one label file")
        if len(layouts) != 1:
            message = f"is one label file, but there are {len(layouts):,} layouts; pass a directory"
            raise SpecError.at("$.path", message)
        known_count = len(dataset.categories) if (dataset := get_dataset(layouts[0])) else 0
        table = _build_class_table(layouts, self.categories, DatasetConfig())
        if self.categories is None and len(table.by_id) > known_count:
            message = "is required for new labels, since one label file cannot name its classes"
            raise SpecError.at("$.categories", message)
        row_format = choose_row_format(layouts, self.task)
        self.transaction.write(path, encode_label_file(layouts[0], table, row_format, self.task))

    def _write_dataset(self, layouts: Sequence[Layout], directory: str) -> None:
        datasets = list(dict.fromkeys(filter(None, map(get_dataset, layouts))))
        in_place = next((dataset for dataset in datasets if is_in_place(dataset, directory)), None)
        pairs = assign_paths(layouts, directory)
        existing = _read_existing_config(directory, pairs, in_place)
        table = _build_class_table(layouts, self.categories, existing)
        row_format = choose_row_format(layouts, self.task)
        if existing.paths and not any(dataset.is_described_by(existing) for dataset in datasets):
            shape = existing.keypoint_shape  # of another data set that is already in `directory`
            has_rows = shape or os.path.isdir(os.path.join(directory, "labels"))
            if shape and row_format.keypoint_shape is None and self.task is None:
                row_format = attrs.evolve(row_format, keypoint_shape=shape, has_polygons=False)
            elif has_rows and shape != row_format.keypoint_shape:
                message = f"has rows of kpt_shape {shape}, and the layouts need"
                fix = "write to another directory, or pass the directory's task (--task)"
                raise SpecError.at("$.path", f"{message} {row_format.keypoint_shape}; {fix}")
        if row_format.has_polygons:
            annotations = (get_annotation(element.data) for layout in layouts for element in layout)
            is_oriented = all(record.get(ORIENTED_KEY) for record in annotations if record)
            row_format = attrs.evolve(row_format, is_oriented=is_oriented and self.task is None)
        label_paths = [pair.label_path for pair in pairs]
        source = in_place or next(iter(datasets), None)
        write_support_files(
            self.transaction, directory, existing, source, table, row_format, label_paths
        )
        if not layouts:
            self.transaction.create_directory(os.path.join(directory, "labels"))
        contents: dict[str, bytes] = {}
        for layout, pair in zip(layouts, pairs, strict=True):
            content = encode_label_file(layout, table, row_format, self.task)
            if pair.label_path in contents:
                content = _choose_shared_content(layout, content, contents[pair.label_path])
            if pair.image_path and (image := find_source_image(layout)):
                self.transaction.copy(image, pair.image_path)
            if content or pair.has_label_file or os.path.exists(pair.label_path):
                contents[pair.label_path] = content
        for path, content in contents.items():
            self.transaction.write(path, content)
        if self.renders_images:
            pages = [
                (layout, choose_page_path(layout, pair.label_path, directory))
                for layout, pair in zip(layouts, pairs, strict=True)
                if not find_real_image(layout)
            ]
            stage_pages(self.transaction, pages, needs_canvas_size=False)


def _choose_shared_content(layout: Layout, content: bytes, previous: bytes) -> bytes:
    """Returns the modified version of a label file that two images share."""
    original = get_origin_key(layout, "yolo")
    versions = {content, previous} - {original.content or b""}
    if len(versions) > 1:
        message = f"change {original.path}, which two images share, in different ways"
        raise SpecError.at("$.layouts", f"{message}; rename one of the images")
    return versions.pop() if versions else content


def _read_existing_config(
    directory: str, pairs: Sequence[LabelPair], dataset: Dataset | None
) -> DatasetConfig:
    if dataset is not None:  # its names may have been overridden by `categories`
        paths = filter(os.path.isfile, dataset.config.paths)
        config = read_dataset_config(paths, with_names=False)
        names = {category["id"]: category["name"] for category in dataset.categories}
        if dataset.config.names == names:  # a previous write may have added classes since
            names = dict(read_dataset_config(config.paths).names or names)
        return attrs.evolve(config, names=names)
    directories = {directory, os.path.join(directory, "labels")}
    for parent in {os.path.dirname(pair.label_path) for pair in pairs}:
        while is_within(parent, directory) and parent not in directories:
            directories.add(parent)
            parent = os.path.dirname(parent)
    return read_dataset_config(chain.from_iterable(map(find_config_files, sorted(directories))))


def _build_class_table(
    layouts: Sequence[Layout], categories: Categories | None, existing: DatasetConfig
) -> CategoryTable:
    table, old_names = CategoryTable("yolo", categories), existing.names or {}
    if categories is None:
        table.merge(({"id": id_, "name": name} for id_, name in old_names.items()), "yolo")
    elif any(
        table.by_id.get(str(i), {}).get("name", f"unused_{i}") != n for i, n in old_names.items()
    ):
        location = existing.paths[0] if existing.paths else "the data set"
        raise SpecError.at("$.categories", f"differ from the classes in {location}")
    table.merge_layouts(layouts)
    for name in (category["name"] for category in table.by_id.values()):
        if len(name.strip("\t ").splitlines()) > 1 or name.endswith(("\r", "\n")):
            raise SpecError.at("$", f"has the label {name!r}, whose line break YOLO cannot store")
    return table
