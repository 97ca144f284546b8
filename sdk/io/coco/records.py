"""Conversion between one COCO annotation and the fields of an element."""

import math
from typing import Any

import attrs

from ...domain.annotations import (
    ANNOTATION_KEY,
    CONFIDENCE_KEY,
    TRACK_ID_KEY,
    Annotation,
    fit_annotation,
    get_annotation,
    get_bbox,
    get_keypoints,
    get_number,
    get_polygons,
    is_number,
    is_number_list,
)
from ...domain.field_types import Json, ListOf, Nullable, Number, String
from ...domain.geometry import Canvas
from ...domain.layout import Element
from ...domain.masks import compute_mask_bbox, decode_mask
from ...domain.polygons import compute_area, compute_bbox, create_rectangle
from ...errors import SpecError
from ..categories import Category
from ..json_editing import SourceText
from ..records import read_field

Record = dict[str, Any]
EXTENSION_KEY = "layout_sdk"  # in an annotation: the id, text and data, which COCO has no field for
OPTIONAL_TEXT = Nullable(String(allow_blank=True))
_DATA_KEYS = {"score": CONFIDENCE_KEY, "track_id": TRACK_ID_KEY}
_ID_FIELDS = ("id", "image_id", "category_id")


class NumberOrString(Number):
    """Some annotation tools write numbers as strings."""

    def read(self, value: Any, from_json: bool) -> float:
        if isinstance(value, str) and value.strip("-. ").replace(".", "", 1).isdecimal():
            value = float(value) if "." in value else int(value)
        return super().read(value, from_json)


_BBOX = ListOf(NumberOrString(), min_length=4, max_length=4)


@attrs.frozen(eq=False)
class CocoFile:
    """The `SourceFile.content` of a COCO file. Images and annotations are in `CocoImage`."""

    digest: bytes
    header: Record | None  # the top-level object, with empty lists; None for a results file
    categories: list[Category]
    max_image_id: int
    max_annotation_id: int
    text: SourceText


@attrs.frozen
class CocoImage:
    """The `Origin.key` of a layout. `indexes` index the file's list of annotations."""

    record: Record = attrs.field(eq=False, repr=False)
    canvas: Canvas = attrs.field(eq=False, repr=False)
    index: int = 0
    annotations: list[Record] = attrs.field(factory=list, eq=False, repr=False)
    indexes: list[int] = attrs.field(factory=list, eq=False, repr=False)
    elements: tuple[Element, ...] = attrs.field(default=(), eq=False, repr=False)


def decode_annotation(record: Record) -> tuple[str, list[float], str | None, Any]:
    """Returns the element's id, bounding box, text and data."""
    bbox, id_, text, data = _read_bbox(record), "", None, None
    has_only_defaults = False
    if isinstance(extension := record.get(EXTENSION_KEY), dict):
        id_ = read_field(extension, "id", OPTIONAL_TEXT) or ""
        text = read_field(extension, "text", OPTIONAL_TEXT)
        data = read_field(extension, "data", Json())
        fields = record.keys() - {*_ID_FIELDS, *_DATA_KEYS, EXTENSION_KEY}
        defaults = _create_default_fields(bbox)
        has_only_defaults = all(key in defaults and record[key] == defaults[key] for key in fields)
    embedded: Record = {
        data_key: record[key]
        for key, data_key in _DATA_KEYS.items()
        if key in record and is_number(record[key])
    }
    if not has_only_defaults:
        embedded[ANNOTATION_KEY] = _extract_fields(record, bbox)
    if data is None:
        data = embedded or None
    elif isinstance(data, dict):
        data = embedded | data if ANNOTATION_KEY in data else data | embedded
    return id_, bbox, text, data


def encode_annotation(element: Element, canvas: Canvas, source: Record | None) -> Record:
    """`source` is the record that the element was read from. The caller sets the ids."""
    bbox = get_bbox(element)
    unchanged = (None, {ANNOTATION_KEY: source}, source.get("bbox")) if source else None
    if source and (element.text, element.data, bbox) == unchanged:
        return dict(source)  # the usual case, which needs no decoding
    embedded = get_annotation(element.data)
    if source is None:
        record = dict(fit_annotation(embedded, bbox, canvas)) if embedded else {}
        if "category_id" not in record:  # it was never a COCO annotation
            if polygons := get_polygons(record):
                record["area"] = round(compute_area(polygons), 10)
            if keypoints := get_keypoints(record):
                record["num_keypoints"] = sum(visibility > 0 for _, _, visibility in keypoints)
            record = dict.fromkeys(_ID_FIELDS) | _create_default_fields(bbox) | record
    else:
        _, old_bbox, old_text, old_data = decode_annotation(source)
        if (old_bbox, old_text, old_data) == (bbox, element.text, element.data):
            return dict(source)
        old_fields = _extract_fields(source, old_bbox)
        new_fields = fit_annotation(embedded or old_fields, bbox, canvas)
        deleted_keys = old_fields.keys() - new_fields.keys()
        record = {key: value for key, value in source.items() if key not in deleted_keys}
        record |= {
            key: value
            for key, value in new_fields.items()
            if key not in old_fields or (value != old_fields[key] and key in source)
        }
    data, stored_keys = element.data, [ANNOTATION_KEY] if embedded else []
    for key, data_key in _DATA_KEYS.items():
        if (number := get_number(data, data_key)) is not None:
            record[key] = number
            stored_keys.append(data_key)
    if stored_keys:
        data = {key: value for key, value in data.items() if key not in stored_keys} or None
    extension = {"id": element.id, "text": element.text, "data": data}
    if EXTENSION_KEY in record or not (source or embedded) or (element.text, data) != (None, None):
        record[EXTENSION_KEY] = {key: item for key, item in extension.items() if item is not None}
    return record


def _create_default_fields(bbox: list[float]) -> Record:
    segmentation = [create_rectangle(bbox)]
    return {"iscrowd": 0, "bbox": bbox, "area": bbox[2] * bbox[3], "segmentation": segmentation}


def _extract_fields(record: Record, bbox: list[float]) -> Annotation:
    """A field that `data` cannot store, such as NaN, remains only in the source record."""
    fields = record | {"bbox": bbox}
    for key, value in record.items():
        is_storable = (
            type(value) in (int, str)
            or key == "bbox"
            or (key != EXTENSION_KEY and _is_valid_data(value))
        )
        if not is_storable or (key in _DATA_KEYS and is_number(value)):
            del fields[key]
    return fields


def _is_valid_data(value: object) -> bool:
    if type(value) is float:
        return math.isfinite(value)
    if isinstance(value, list) and (is_number_list(value) or all(map(is_number_list, value))):
        return True
    try:
        Json().read([[value]], from_json=True)  # at the depth that it has in `data`
    except SpecError:
        return False
    return True


def _read_bbox(record: Record) -> list[float]:
    """Computed from the mask or keypoints if `bbox` is absent, as it may be in results."""
    bbox = record.get("bbox")
    if is_number_list(bbox) and len(bbox) == 4:
        return list(bbox)
    if bbox in (None, []):
        if isinstance(rle := record.get("segmentation"), dict):
            return compute_mask_bbox(decode_mask(rle))
        points = get_polygons(record) or [p[:2] for p in get_keypoints(record) if any(p[:2])]
        if points:
            return compute_bbox([value for part in points for value in part])
        raise SpecError.at("$.bbox", "is required where there is no segmentation or keypoints")
    return list(read_field(record, "bbox", _BBOX))
