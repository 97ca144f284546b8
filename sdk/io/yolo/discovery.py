"""Finding a data set's label files, and the image of each. All paths are absolute."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..images import is_image_name, remove_image_suffix
from ..paths import get_relative_path, is_within, replace_component, select_within
from ..sources import decode_text
from .config import SPLITS, is_config_name, select_config_files

IMAGE_DIRECTORIES = ("images", "JPEGImages")
RESERVED_STEM = re.compile(
    rf"classes|labels|{'|'.join(SPLITS)}|readme.*|licen[cs]e.*", re.IGNORECASE
)
_NUMERIC_ROW = re.compile(
    r"(?:[\s,;]+[-+]?[\d.][\d.,]*(?:e[-+]?\d+)?(?![^\s,;])){4}", re.IGNORECASE
)
_COMMON_IMAGE_SUFFIXES = (".jpg", ".png", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".avif")
_SNIFFED_BYTES = 4096


class LabelPair(NamedTuple):
    label_path: str
    image_path: str | None
    has_label_file: bool


def find_dataset_roots(directory: str, sorted_paths: Sequence[str]) -> list[str]:
    """The outermost directories that have class names or `labels`, with label files below.

    A directory of images with their label files counts too, as in Darknet's layout.
    """
    candidates = {directory} if os.path.basename(directory) == "labels" else set()
    for parent, names in group_by_directory(sorted_paths).items():
        parts = get_relative_path(parent, directory).split("/")
        if "labels" in parts:
            candidates.add(os.path.join(directory, *parts[: parts.index("labels")]))
        elif select_config_files(parent, names) or _has_paired_files(names):
            candidates.add(parent)
    roots: list[str] = []
    for candidate in sorted(candidates, key=lambda path: path.split(os.sep)):
        if not (roots and is_within(candidate, roots[-1])) and any(
            is_text_file(path) and contains_rows(path)
            for path in select_within(sorted_paths, candidate)
        ):
            roots.append(candidate)
    return roots


def _has_paired_files(names: Sequence[str]) -> bool:
    stems = {name[:-4] for name in names if is_text_file(name)}
    return bool(stems) and any(remove_image_suffix(name) in stems for name in names)


def group_by_directory(paths: Iterable[str]) -> dict[str, list[str]]:
    names_by_directory = defaultdict(list)
    for path in paths:
        directory, _, name = path.rpartition(os.sep)
        names_by_directory[directory or os.sep].append(name)
    return dict(names_by_directory)


def is_text_file(name: str) -> bool:
    return name[-4:].lower() == ".txt"


def contains_rows(path: str) -> bool:
    """Whether the file starts with a row of numbers, unlike notes and image lists."""
    with open(path, "rb") as file:
        start = file.read(_SNIFFED_BYTES)
    try:
        return any(map(_NUMERIC_ROW.search, decode_text(start).splitlines()))
    except UnicodeDecodeError:
        return False


def get_label_directory(image_directory: str) -> str:
    """Ultralytics' rule: the last `images` in the path becomes `labels`."""
    replaced = (replace_component(image_directory, name, "labels") for name in IMAGE_DIRECTORIES)
    return next(filter(None, replaced), image_directory)


def _iter_image_directories(label_directory: str) -> Iterator[str]:
    for name in IMAGE_DIRECTORIES:
        if replaced := replace_component(label_directory, "labels", name):
            yield replaced
    yield label_directory
    if os.path.basename(label_directory) == "labels":  # where Ultralytics saves predictions
        yield os.path.dirname(label_directory)


def pair_label_file(path: str) -> LabelPair:
    """Does not list directories, which may be large."""
    directory, name = os.path.split(path)
    candidates = (
        os.path.join(image_directory, os.path.splitext(name)[0] + variant)
        for image_directory in _iter_image_directories(directory)
        for suffix in _COMMON_IMAGE_SUFFIXES
        for variant in (suffix, suffix.upper())
    )
    return LabelPair(path, next(filter(os.path.isfile, candidates), None), True)


def pair_files(root: str, paths: Sequence[str], include_all_images: bool) -> list[LabelPair]:
    """Label files with their images, and then images without labels, in the order of paths."""
    names_by_directory = group_by_directory(paths)

    @cache
    def index_images(directory: str) -> dict[str, list[str]]:
        names = names_by_directory.get(directory, [])
        if not is_within(directory, root) and os.path.isdir(directory):
            names = sorted(os.listdir(directory))
        paths_by_stem = defaultdict(list)
        for name in filter(is_image_name, names):
            paths_by_stem[name.rpartition(".")[0]].append(os.path.join(directory, name))
        return dict(paths_by_stem)

    def has_component(directory: str, names: Iterable[str]) -> bool:
        components = get_relative_path(directory, os.path.dirname(root)).split("/")
        return any(name in components for name in names)

    pairs: list[LabelPair] = []
    label_directories: dict[str, str] = {}  # by image directory
    has_labels_directory = any(has_component(path, ["labels"]) for path in names_by_directory)
    for directory, names in names_by_directory.items():
        is_labels_directory = has_component(directory, ["labels"])
        image_directories = list(_iter_image_directories(directory))
        for name in filter(is_text_file, names):
            path, stem = os.path.join(directory, name), name[:-4]
            image_dir = next((d for d in image_directories if stem in index_images(d)), None)
            if RESERVED_STEM.fullmatch(stem) or is_config_name(name):
                is_label = contains_rows(path) or (image_dir is not None and _is_blank(path))
            else:
                is_label = is_labels_directory or image_dir is not None
            if image_dir is None and has_labels_directory:
                is_label &= is_labels_directory
            elif image_dir is None and not RESERVED_STEM.fullmatch(stem):
                is_label = contains_rows(path) or _is_blank(path)
            if is_label and image_dir is not None:
                label_directories.setdefault(image_dir, directory)
                pairs += (LabelPair(path, image, True) for image in index_images(image_dir)[stem])
            elif is_label:
                pairs.append(LabelPair(path, None, True))
    paired_images = {pair.image_path for pair in pairs}
    for directory in names_by_directory:
        is_included = include_all_images or has_component(directory, IMAGE_DIRECTORIES)
        if is_included or directory in label_directories:
            label_directory = label_directories.get(directory) or get_label_directory(directory)
            pairs += (
                LabelPair(os.path.join(label_directory, f"{stem}.txt"), image, False)
                for stem, images in index_images(directory).items()
                for image in images
                if image not in paired_images
            )
    return sorted(pairs, key=lambda pair: pair.label_path.replace(os.sep, "\0"))


def _is_blank(path: str) -> bool:
    with open(path, "rb") as file:
        return not file.read(_SNIFFED_BYTES).strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")
