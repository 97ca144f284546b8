"""The content of a layout's label file. A row that did not change keeps its bytes."""

import json
from collections.abc import Sequence

import attrs

from ...domain.annotations import TRACK_ID_KEY, get_annotation, get_keypoints, get_number
from ...domain.clipping import is_disjoint_from_canvas
from ...domain.layout import Element, Layout
from ...errors import SpecError
from ..categories import CategoryTable
from ..matching import get_origin_key, match_elements
from .dataset import LabelFile, get_class_ids, get_dataset
from .reading import split_lines
from .rows import RowFormat, decode_row, encode_row, has_polygon

TASKS = ("detect", "segment", "pose")


def choose_row_format(layouts: Sequence[Layout], task: str | None) -> RowFormat:
    """Without `task`, the format that loses the least data: poses, then polygons, then boxes."""
    formats = {dataset.row_format for dataset in map(get_dataset, layouts) if dataset}
    annotated = [element for layout in layouts for element in layout if element.data is not None]
    has_track_ids = any(get_number(e.data, TRACK_ID_KEY) is not None for e in annotated)
    if task in (None, "pose"):
        shapes = {format.keypoint_shape for format in formats if format.keypoint_shape}
        poses = (get_keypoints(get_annotation(element.data) or {}) for element in annotated)
        counts = {len(pose) for pose in poses if any(map(any, pose))}
        if shapes or counts:
            point_count = max(counts | {count for count, _ in shapes})
            dimensions = max((shape[1] for shape in shapes), default=3)
            return RowFormat((point_count, dimensions), has_track_ids)
        if task == "pose":
            raise SpecError.at("$.task", "is pose, but no element has keypoints")
    has_polygons = task == "segment" or (
        task is None and (any(f.has_polygons for f in formats) or any(map(has_polygon, annotated)))
    )
    return RowFormat(None, has_track_ids, has_polygons)


def encode_label_file(
    layout: Layout, table: CategoryTable, row_format: RowFormat, task: str | None
) -> bytes:
    """With `task`, every row uses that format. Otherwise an existing row keeps its format."""
    class_ids = [
        table.get_category(element.label, source_id)["id"]
        for element, source_id in zip(layout, get_class_ids(layout), strict=True)
    ]
    original: LabelFile | None = get_origin_key(layout, "yolo")
    dataset = get_dataset(layout)
    if original is None or dataset is None:
        rows = (
            _encode_new_row(element, layout, class_id, row_format)
            for element, class_id in zip(layout, class_ids, strict=True)
        )
        return "".join(f"{row}\n" for row in rows if row).encode()
    source_format, content = dataset.row_format, original.content or b""
    keeps_format = task is None and source_format.keypoint_shape == row_format.keypoint_shape
    is_same = (layout.canvas, layout.elements) == (original.canvas, original.elements)
    # `data` is mutable, so an element that has any is compared with its row instead.
    is_same = is_same and all(element.data is None for element in layout)
    if is_same and keeps_format and tuple(class_ids) == original.class_ids:
        return content

    lines = split_lines(content)
    row_indexes = [index for index, line in enumerate(lines) if not line.isspace()]
    matches = match_elements(layout.elements, original.elements)
    new_rows = []
    for element, match, class_id in zip(layout, matches, class_ids, strict=True):
        if match is None:
            new_rows.append(_encode_new_row(element, layout, class_id, row_format))
            continue
        old_row = lines[row_indexes[match]].rstrip("\r\n")
        _, bbox, data = decode_row(old_row, original.canvas, source_format)
        old = Element.from_validated(element.id, element.label, bbox, element.text, data)
        if data is not None and data != element.data:
            user_data = element.data if isinstance(element.data, dict) else {}
            element = attrs.evolve(element, data=data | user_data)
        is_relabeled = class_id != (old_class_id := original.class_ids[match])
        if keeps_format and not is_relabeled and (element, layout.canvas) == (old, original.canvas):
            new_rows.append(old_row)
            continue
        shape = row_format.keypoint_shape
        as_polygon = not shape and has_polygon(element) if keeps_format else row_format.has_polygons
        old_tokens = encode_row(old, original.canvas, old_class_id, shape, as_polygon, clip=False)
        new_tokens = encode_row(element, layout.canvas, class_id, shape, as_polygon)
        written_tokens = old_row.split()
        if keeps_format and len(old_tokens) == len(new_tokens) == len(written_tokens):
            triples = zip(old_tokens, new_tokens, written_tokens, strict=True)
            new_tokens = [written if old == new else new for old, new, written in triples]
        new_rows.append(old_row if new_tokens == written_tokens else " ".join(new_tokens))
    new_lines = _replace_rows(lines, row_indexes, [row for row in new_rows if row])
    encoding = json.detect_encoding(content)
    return content if new_lines == lines else "".join(new_lines).encode(encoding)


def _encode_new_row(element: Element, layout: Layout, class_id: int, row_format: RowFormat) -> str:
    """Empty for a box entirely outside the image, which a row cannot represent."""
    if is_disjoint_from_canvas(element, layout.canvas):
        return ""
    shape, as_polygon = row_format.keypoint_shape, row_format.has_polygons
    return " ".join(encode_row(element, layout.canvas, class_id, shape, as_polygon))


def _replace_rows(lines: list[str], row_indexes: list[int], rows: list[str]) -> list[str]:
    if len(rows) != len(row_indexes):
        newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        return [row + newline for row in rows]
    new_lines = list(lines)
    for index, row in zip(row_indexes, rows, strict=True):
        new_lines[index] = row + lines[index][len(lines[index].rstrip("\r\n")) :]
    return new_lines
