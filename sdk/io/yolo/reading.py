"""A YOLO data set's images as layouts."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...domain.geometry import Canvas
from ...domain.layout import Element, Layout
from ...domain.origin import Origin, SourceFile
from ...errors import SpecError
from ..categories import MAX_CLASS_ID, Categories, Category, assign_ids
from ..images import read_image_size
from ..paths import get_relative_path, is_within, list_files
from ..records import assign_element_ids, collect_faults, create_flat_layout
from ..sources import Source, decode_text, open_source
from . import discovery, splits
from .config import (
    STANDARD_NAMES,
    create_class_name,
    find_config_files,
    is_config_name,
    is_yaml,
    load_yaml,
    read_dataset_config,
    select_config_files,
)
from .dataset import UNIT_CANVAS, Dataset, LabelFile
from .discovery import LabelPair
from .inference import Row, infer_row_format
from .rows import RowFormat, decode_row

_SUPPORT_SUFFIXES = (".yaml", ".yml", ".txt", ".names", ".labels", ".data", ".md", "notes.json")
_PARENT_LEVELS = 3  # from labels/train/part up to the data set's directory
_PLAIN_FILE_BYTES = 1_000_000


def read_yolo(
    source: Source,
    canvas: Canvas | None,
    categories: Categories | None,
    paths: Sequence[str] | None = None,
) -> tuple[SourceFile, list[Layout]]:
    """Reads a directory, a YAML, an image list or a label file. `paths` lists the directory."""
    if source.path is None:
        raise SpecError.at("$", "must be a path, since a YOLO data set has several files")
    path = os.path.abspath(source.path)
    root, pairs, other_paths = _find_files(path, paths)
    is_single_file = [pair.label_path for pair in pairs] == [path]
    config_paths = _find_config_paths(path, root, pairs, other_paths)
    config = read_dataset_config(config_paths, with_names=categories is None)
    names = config.names
    if categories is not None:
        names = {id_: label for label, id_ in assign_ids(categories, 0).items()}
    contents = [_read_content(pair.label_path) if pair.has_label_file else None for pair in pairs]
    row_format = infer_row_format(_iter_long_rows(pairs, contents), config)
    prefix = os.path.relpath(root, source.root) if source.root else "."
    label_files = []
    with collect_faults() as faults:
        for index, (pair, content) in enumerate(zip(pairs, contents, strict=True)):
            size = canvas or (read_image_size(pair.image_path) if pair.image_path else None)
            size = size or UNIT_CANVAS
            try:
                elements, class_ids = decode_label_file(content, size, row_format, names)
            except (SpecError, UnicodeDecodeError) as error:
                with faults.catch_errors(f"$[{index}]"), open_source(pair.label_path):
                    raise error from None
            else:
                name = _create_name(pair, root, prefix)
                label_files.append(LabelFile(*pair[:2], name, size, content, elements, class_ids))
    if names is None:
        max_id = max((max(file.class_ids, default=-1) for file in label_files), default=-1)
        names = {id_: create_class_name(id_) for id_ in range(max_id + 1)}
    entries: list[Category] = [{"id": id_, "name": name} for id_, name in sorted(names.items())]
    for category in entries:
        if isinstance(keypoint_names := config.keypoint_names.get(str(category["id"])), list):
            category["keypoints"] = keypoint_names
    support_paths = tuple(path for path in other_paths if path.lower().endswith(_SUPPORT_SUFFIXES))
    dataset = Dataset(root, is_single_file, config, entries, row_format, support_paths)
    file = source.create_file("yolo", dataset, names.values())
    return file, [
        create_flat_layout(k.canvas, k.elements, k.name, Origin(file, k)) for k in label_files
    ]


def _find_files(path: str, paths: Sequence[str] | None) -> tuple[str, list[LabelPair], list[str]]:
    """The data set's directory, its label files and images, and its other files."""
    root, entries = path, list[str]()
    if is_yaml(path) and not os.path.isdir(path):
        root, entries = splits.resolve_splits(path)
    elif not os.path.isdir(path):
        root, entries = os.path.dirname(path), [path]
        if not splits.is_image_list(path):
            return root, [discovery.pair_label_file(path)], []
    if entries:
        paths = list(dict.fromkeys(p for entry in entries for p in splits.list_split_files(entry)))
        root = os.path.commonpath([root, *discovery.group_by_directory(paths)])
    elif paths is None:
        paths = list_files(root)
    pairs = discovery.pair_files(root, paths, include_all_images=bool(entries))
    if not pairs and root != path:
        raise SpecError.at("$", f"refers to no image or label file in {root}; correct its paths")
    if entries:
        siblings = (os.path.join(root, name) for name in sorted(os.listdir(root)))
        notes = (p for p in siblings if os.path.isfile(p) and not discovery.contains_rows(p))
        paths = list(dict.fromkeys([*paths, *notes, *filter(os.path.isfile, [path, *entries])]))
    label_paths = {pair.label_path for pair in pairs}
    return root, pairs, [p for p in paths if p not in label_paths and is_within(p, root)]


def _find_config_paths(
    path: str, root: str, pairs: Sequence[LabelPair], other_paths: Sequence[str]
) -> list[str]:
    """The config files in or above the label directories, or else the nearest above `root`."""
    is_explicit = is_yaml(path) and os.path.isfile(path)
    if is_explicit and load_yaml(path).get("names"):
        return [path]
    label_directories = discovery.group_by_directory(pair.label_path for pair in pairs)
    config_paths = (path for path in other_paths if is_config_name(os.path.basename(path)))
    names_by_directory = {
        directory: [name for name in names if not (is_explicit and is_yaml(name))]
        for directory, names in discovery.group_by_directory(config_paths).items()
        if directory == root or any(is_within(child, directory) for child in label_directories)
    }
    if not other_paths:
        names = [name for name in STANDARD_NAMES if os.path.isfile(os.path.join(root, name))]
        names_by_directory[root] = names
    results = [path] * is_explicit
    for directory, names in sorted(names_by_directory.items()):
        results += select_config_files(directory, names)
    parents = map(str, Path(root).parents[:_PARENT_LEVELS])
    return results or next(filter(None, map(find_config_files, parents)), [])


def _read_content(path: str) -> bytes:
    with suppress(OSError):  # `Source` is slower, but checks the size and formats the errors
        if os.path.getsize(path) < _PLAIN_FILE_BYTES and not path.endswith(".gz"):
            with open(path, "rb", buffering=0) as file:
                return file.read()
    with open_source(path) as source:
        return source.read_bytes()


def split_lines(content: bytes | None) -> list[str]:
    """Keeps the line endings."""
    return io.StringIO(decode_text(content or b""), newline="").readlines()


def _iter_long_rows(pairs: Sequence[LabelPair], contents: Sequence[bytes | None]) -> Iterator[Row]:
    for pair, content in zip(pairs, contents, strict=True):
        with suppress(UnicodeDecodeError):
            for line_number, line in enumerate(split_lines(content), 1):
                if len(tokens := line.split()) > 5:
                    yield Row(pair.label_path, line_number, tokens)


def decode_label_file(
    content: bytes | None, canvas: Canvas, row_format: RowFormat, names: Mapping[int, str] | None
) -> tuple[tuple[Element, ...], tuple[int, ...]]:
    """The elements and their class ids. Without `names`, any class id is accepted."""
    elements, class_ids = [], []
    with collect_faults() as faults:
        for line_number, line in enumerate(split_lines(content), 1):
            if line.isspace():
                continue
            try:
                class_id, bbox, data = decode_row(line, canvas, row_format)
                label = _get_class_name(class_id, names)
                elements.append(Element.from_validated("", label, bbox, None, data))
                class_ids.append(int(class_id))
            except SpecError as error:
                faults.add_error(error, prefix=f"line {line_number}: ")
    return assign_element_ids(elements), tuple(class_ids)


def _get_class_name(class_id: float, names: Mapping[int, str] | None) -> str:
    if class_id % 1 or not 0 <= class_id <= MAX_CLASS_ID:
        raise SpecError.at("$", f"class {class_id:g} must be an integer from 0 to {MAX_CLASS_ID:,}")
    if names is not None and class_id not in names:
        raise SpecError.at("$", f"class {class_id:g} is not among the {len(names)} named classes")
    return create_class_name(int(class_id)) if names is None else names[int(class_id)]


def _create_name(pair: LabelPair, root: str, prefix: str) -> str:
    """The image's path within `images`, or without an image, the label's within `labels`."""
    if pair.image_path and is_within(pair.image_path, root):
        name = get_relative_path(pair.image_path, root).removeprefix("images/")
    else:
        suffix = os.path.splitext(pair.image_path)[1] if pair.image_path else ""
        label_name = get_relative_path(pair.label_path, root).removeprefix("labels/")
        name = os.path.splitext(label_name)[0] + suffix
    return name if prefix == "." else f"{prefix.replace(os.sep, '/')}/{name}"
