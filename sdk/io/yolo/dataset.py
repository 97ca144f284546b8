"""The data that the reader stores in a layout's origin for the writer."""

import os
from typing import cast

import attrs

from ...domain.annotations import get_annotation
from ...domain.geometry import Canvas
from ...domain.layout import Element, Layout
from ..categories import Category
from ..matching import get_origin_key, get_source_content, match_elements
from .config import DatasetConfig
from .rows import RowFormat

UNIT_CANVAS = Canvas(1, 1)  # used if the image's size is unknown


@attrs.frozen(eq=False)
class Dataset:
    """The `SourceFile.content` of a data set. Paths are absolute."""

    root: str
    is_single_file: bool
    config: DatasetConfig
    categories: list[Category]
    row_format: RowFormat
    support_paths: tuple[str, ...]  # class files, image lists and notes within `root`

    def is_described_by(self, config: DatasetConfig) -> bool:
        """Whether `config` belongs to this data set or to an earlier copy of it."""
        expected, actual = ([*map(os.path.basename, c.paths)] for c in (self.config, config))
        return actual == expected and self.config.keypoint_shape == config.keypoint_shape


@attrs.frozen
class LabelFile:
    """The `Origin.key` of a layout. `content` is None for an image without a label file."""

    path: str
    image_path: str | None
    name: str = attrs.field(eq=False)
    canvas: Canvas = attrs.field(eq=False, repr=False)
    content: bytes | None = attrs.field(eq=False, repr=False)
    elements: tuple[Element, ...] = attrs.field(eq=False, repr=False)
    class_ids: tuple[int, ...] = attrs.field(eq=False, repr=False)


def get_dataset(layout: Layout) -> Dataset | None:
    return cast("Dataset | None", get_source_content(layout, "yolo"))


def get_class_ids(layout: Layout) -> list[object]:
    """The id that each element's class had in its source, or None."""
    original: LabelFile | None = get_origin_key(layout, "yolo")
    if original is None:
        return [(get_annotation(element.data) or {}).get("category_id") for element in layout]
    matches = match_elements(layout.elements, original.elements)
    return [None if index is None else original.class_ids[index] for index in matches]
