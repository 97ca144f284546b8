"""The paths of a layout's label file and image within an output directory."""

import filecmp
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

from ...domain.layout import Layout
from ...domain.origin import SourceFile
from ..images import find_source_image, get_page_suffix, is_image_name, remove_image_suffix
from ..matching import get_origin_key, list_source_files
from ..paths import get_relative_path, is_within, replace_component, sanitize_file_name
from ..sources import is_same_path
from .config import DEFAULT_CLASS_LIST, SPLITS
from .dataset import Dataset, LabelFile, get_dataset
from .discovery import IMAGE_DIRECTORIES, LabelPair, contains_rows, is_text_file

_SPLIT = re.compile(rf"(?<![a-z])(?:{'|'.join(SPLITS)})\d*(?![a-z])")


def is_in_place(dataset: Dataset, directory: str) -> bool:
    """Whether `directory` is the data set's directory, even if only a part of it was read."""
    labels = os.path.join(directory, "labels")
    return is_same_path(dataset.root, directory) or is_within(dataset.root, labels)


def assign_paths(layouts: Sequence[Layout], directory: str) -> list[LabelPair]:
    """A layout that was read from YOLO keeps its relative path, and other paths derive from `name`.

    `image_path` is the destination of the layout's image, or None if it is not to be copied.
    """
    get_root = cache(lambda dataset: dataset.root if is_in_place(dataset, directory) else directory)
    assigned: dict[int, LabelPair] = {}
    owners: dict[str, tuple[str, set[str | None]]] = {}  # by path: source path, source images
    for index, layout in enumerate(layouts):
        original: LabelFile | None = get_origin_key(layout, "yolo")
        if not (dataset := get_dataset(layout)) or not original or layout.name != original.name:
            continue
        root, image = get_root(dataset), original.image_path
        is_copy = root != dataset.root
        if (is_copy and dataset.is_single_file) or not is_within(original.path, dataset.root):
            continue
        path, image_copy = os.path.join(root, get_relative_path(original.path, dataset.root)), None
        if is_copy and image and is_within(image, dataset.root):
            image_copy = os.path.join(root, get_relative_path(image, dataset.root))
        if _is_different_image(image_copy, layout):
            continue
        # Images that differ only in their suffix share one label file.
        source_path, images = owners.setdefault(path, (original.path, set()))
        if source_path == original.path and image not in images:
            images.add(image)
            assigned[index] = LabelPair(path, image_copy, original.content is not None)
    remaining = [index for index in range(len(layouts)) if index not in assigned]
    if remaining:
        allocator = _PathAllocator(layouts, directory, {path.casefold() for path in owners})
        pairs = allocator.allocate_paths([layouts[index] for index in remaining])
        assigned |= zip(remaining, pairs, strict=True)
    return [assigned[index] for index in range(len(layouts))]


def choose_page_path(layout: Layout, label_path: str, directory: str) -> str:
    """The path of a rendered image. It has the suffix of the source image or of the name."""
    name = find_source_image(layout) or layout.name or ""
    return _get_image_stem(label_path, directory) + (get_page_suffix(name) or ".png")


def _get_image_stem(label_path: str, directory: str) -> str:
    stem = get_relative_path(label_path, directory)[:-4]
    parent, separator, name = stem.rpartition("/")
    parent = replace_component(parent, "labels", "images", "/") or parent
    return os.path.join(directory, parent + separator + name)


def _is_different_image(path: str | None, layout: Layout) -> bool:
    """Two data sets may use one file name for different images, and both labels must be kept."""
    if path is None or not os.path.isfile(path) or (image := find_source_image(layout)) is None:
        return False
    return not filecmp.cmp(image, path, shallow=False)


def _find_coco_prefixes(layouts: Sequence[Layout]) -> dict[SourceFile, str]:
    """A subdirectory for each of several COCO files, so that splits remain separate.

    It is the file's directory, as in `valid/_annotations.json`, or its split, as in `x_val.json`.
    """
    paths = {f: f.path for f in list_source_files(layouts) if f.format == "coco" and f.path}
    if len(set(paths.values())) < 2:
        return {}
    common = os.path.commonpath(path.parent for path in paths.values())
    return {
        file: get_relative_path(str(path.parent), common) or "".join(_SPLIT.findall(path.stem)[-1:])
        for file, path in paths.items()
    }


class _PathAllocator:
    def __init__(self, layouts: Sequence[Layout], directory: str, used_paths: set[str]) -> None:
        self._directory, self._used_paths, self._counter = directory, used_paths, count(1)
        self._get_label_directory = cache(self._find_label_directory)
        self._prefixes = _find_coco_prefixes(layouts)

    def allocate_paths(self, layouts: Sequence[Layout]) -> Iterator[LabelPair]:
        names = [self._split_name(layout) for layout in layouts]
        name_counts = Counter(layout.name for layout in layouts)
        paths: dict[int, str] = {}
        for index, (layout, (subdirectory, stem)) in enumerate(zip(layouts, names, strict=True)):
            path = os.path.join(self._get_label_directory(subdirectory), f"{stem}.txt")
            if not stem or os.path.basename(path).casefold() == DEFAULT_CLASS_LIST:
                continue
            # Layouts generated from one spec share its name, which identifies no image.
            may_exist = name_counts[layout.name] == 1 or is_image_name(layout.name or "")
            is_other_image = _is_different_image(self._get_image_path(layout, path), layout)
            if not is_other_image and self._claim_path(path, may_exist):
                paths[index] = path
        for index, (layout, (subdirectory, stem)) in enumerate(zip(layouts, names, strict=True)):
            while index not in paths:
                name = f"{next(self._counter):06}{'_' if stem else ''}{stem}.txt"
                path = os.path.join(self._get_label_directory(subdirectory), name)
                if self._claim_path(path, may_exist=False):
                    paths[index] = path
            yield LabelPair(paths[index], self._get_image_path(layout, paths[index]), True)

    def _claim_path(self, path: str, may_exist: bool) -> bool:
        if path.casefold() in self._used_paths or (not may_exist and os.path.lexists(path)):
            return False
        self._used_paths.add(path.casefold())
        return True

    def _split_name(self, layout: Layout) -> tuple[str, str]:
        """A subdirectory and a stem that are safe on any system, and within the directory."""
        name = layout.name or ""
        *parts, stem = re.split(r"[/\\]", remove_image_suffix(name))
        if name.startswith(("/", "\\")) or ":" in name:  # an absolute path or a URL
            start = max((i + 1 for i, part in enumerate(parts) if part == "images"), default=None)
            parts = [] if start is None else parts[start:]
        prefix = self._prefixes.get(layout.origin.file, "") if layout.origin else ""
        prefix_parts = [] if prefix in parts else prefix.split("/")
        parts = [part for part in prefix_parts + parts if part.strip(". ")]
        *parts, stem = map(sanitize_file_name, (*parts, stem))
        return "/".join(parts), stem

    def _find_label_directory(self, subdirectory: str) -> str:
        for name in ("labels", *IMAGE_DIRECTORIES):
            if replaced := replace_component(subdirectory, name, "labels", "/"):
                return os.path.join(self._directory, *replaced.split("/"))
        parent = os.path.join(self._directory, *filter(None, subdirectory.split("/")))
        if os.path.isdir(nested := os.path.join(parent, "labels")):
            return nested
        if os.path.isdir(parent) and not os.path.isdir(os.path.join(self._directory, "labels")):
            with os.scandir(parent) as entries:  # Darknet stores labels with the images
                if any(is_text_file(file.name) and contains_rows(file.path) for file in entries):
                    return parent
        return os.path.join(self._directory, "labels", *filter(None, subdirectory.split("/")))

    def _get_image_path(self, layout: Layout, label_path: str) -> str | None:
        if (source := find_source_image(layout)) is None:
            return None
        return _get_image_stem(label_path, self._directory) + os.path.splitext(source)[1]
