"""A COCO file's images as layouts."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from ...domain.field_types import FieldType, Nullable, String, reject_value
from ...domain.geometry import Canvas
from ...domain.layout import Element, Layout
from ...domain.messages import format_repr
from ...domain.origin import Origin, SourceFile
from ...errors import SpecError
from ..categories import Categories, Category, assign_ids, normalize_id
from ..images import find_image, read_image_size
from ..json_editing import SourceText
from ..records import (
    AnyList,
    assign_element_ids,
    collect_faults,
    create_flat_layout,
    is_foreign_object,
    read_field,
)
from ..sources import Source, open_source
from .records import OPTIONAL_TEXT, CocoFile, CocoImage, NumberOrString, Record, decode_annotation

_OPTIONAL_LIST = Nullable(AnyList())
_IMAGE_SIDE = Nullable(NumberOrString(0))


class _IdField(FieldType):
    def read(self, value: Any, from_json: bool) -> str:
        if not isinstance(value, int | float | str):
            reject_value("a number or a string", value)
        return normalize_id(value)


def is_coco(data: object) -> bool:
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], dict) and "image_id" in data[0]
    return is_foreign_object(data, "images", "annotations")


def read_coco(
    source: Source,
    content: bytes,
    data: Any,
    canvas: Canvas | None,
    categories: Categories | None,
    ground_truth: Source | None,
    allows_unnamed: bool,
) -> tuple[SourceFile, list[Layout]]:
    """`canvas`, `categories` and `ground_truth` supply the values that the file omits."""
    is_results = isinstance(data, list)
    annotations = data if is_results else read_field(data, "annotations", _OPTIONAL_LIST) or []
    annotations_path = "$" if is_results else "$.annotations"
    if is_results and ground_truth is not None:
        with open_source(ground_truth):
            known_images, by_id = _read_header(ground_truth.read_json(), ground_truth.path, canvas)
    else:
        known_images, by_id = ({}, {}) if is_results else _read_header(data, source.path, canvas)
    has_names = bool(by_id) or (categories is not None and not allows_unnamed)
    if not by_id and categories is not None:
        by_id = {str(i): {"id": i, "name": name} for name, i in assign_ids(categories, 1).items()}
    images = {} if is_results else known_images
    if is_results and annotations and ground_truth is None and canvas is None:
        message = "is a COCO results file, which has no image sizes: pass its annotation file as"
        raise SpecError.at("$", f"{message} source (--source), or pass canvas (--canvas)")
    with collect_faults() as faults:
        for index, record in enumerate(annotations):
            try:
                if not has_names:
                    id_ = read_field(record, "category_id", _IdField())
                    by_id.setdefault(id_, {"id": record["category_id"], "name": id_.strip() or "_"})
                _resolve_id(record, "category_id", by_id)
                if is_results and (id_ := read_field(record, "image_id", _IdField())) not in images:
                    images[id_] = (
                        _create_result_image(record, canvas)
                        if canvas and ground_truth is None
                        else _resolve_id(record, "image_id", known_images)
                    )
                image = _resolve_id(record, "image_id", images)
                image.annotations.append(record)
                image.indexes.append(index)
            except SpecError as error:
                faults.add_error(error, f"{annotations_path}[{index}]")
        list_keys = ("images", "annotations")
        header = None if is_results else data | {key: [] for key in list_keys if data.get(key)}
        max_image_id = _find_max_id(image.record for image in images.values())
        digest, text = hashlib.sha256(content).digest(), SourceText(content, len(images))
        entries = list(by_id.values())
        coco_file = CocoFile(digest, header, entries, max_image_id, _find_max_id(annotations), text)
        file = source.create_file("coco", coco_file, (category["name"] for category in entries))
        layouts = []
        for index, image in enumerate(images.values()):
            elements = []
            for record_index, record in zip(image.indexes, image.annotations, strict=True):
                try:
                    elements.append(_decode_element(record, by_id))
                except SpecError as error:
                    faults.add_error(error, f"{annotations_path}[{record_index}]")
            try:
                # An annotation that a tool has copied has the element id of its original.
                key = attrs.evolve(image, index=index, elements=assign_element_ids(elements))
                name = key.record.get("file_name")
                layouts.append(
                    create_flat_layout(key.canvas, key.elements, name, Origin(file, key))
                )
            except SpecError as error:
                faults.add_error(error, f"$.images[{index}]")
    return file, layouts


def _read_header(
    data: object, path: Path | None, canvas: Canvas | None
) -> tuple[dict[str, CocoImage], dict[str, Category]]:
    categories: dict[str, Category] = {}
    images: dict[str, CocoImage] = {}
    with collect_faults() as faults:
        for index, category in enumerate(read_field(data, "categories", _OPTIONAL_LIST) or ()):
            with faults.catch_errors(f"$.categories[{index}]"):
                id_ = _read_unique_id(category, categories)
                read_field(category, "name", String())
                categories[id_] = category
        for index, record in enumerate(read_field(data, "images", AnyList())):
            try:
                id_ = _read_unique_id(record, images)
                read_field(record, "file_name", OPTIONAL_TEXT)
                images[id_] = CocoImage(record, _read_canvas(record, path, canvas))
            except SpecError as error:
                faults.add_error(error, f"$.images[{index}]")
    return images, categories


def _read_canvas(image: Record, path: Path | None, default: Canvas | None) -> Canvas:
    width, height = (read_field(image, side, _IMAGE_SIDE) for side in ("width", "height"))
    if width and height:
        return Canvas(width, height)
    image_path = find_image(path, image.get("file_name"))
    if canvas := (read_image_size(image_path) if image_path else None) or default:
        return canvas
    message = "must be above 0, unless the image file is found or canvas (--canvas) is passed"
    raise SpecError.at("$.height" if width else "$.width", message)


def _create_result_image(result: Record, canvas: Canvas) -> CocoImage:
    name = read_field(result, "file_name", OPTIONAL_TEXT) or normalize_id(result["image_id"])
    record = {"id": result["image_id"], "file_name": name}
    return CocoImage(record | {"width": canvas.width, "height": canvas.height}, canvas)


def _find_max_id(records: Iterable[Any]) -> int:
    ids = (normalize_id(record.get("id")) for record in records if isinstance(record, dict))
    return max(map(int, filter(str.isdecimal, ids)), default=0)


def _read_unique_id(record: object, by_id: Mapping[str, object]) -> str:
    if (id_ := read_field(record, "id", _IdField())) in by_id:
        raise SpecError.at("$.id", f"duplicates the id {format_repr(id_)}")
    return str(id_)


def _resolve_id(annotation: object, key: str, by_id: Mapping[str, Any]) -> Any:
    value = annotation.get(key) if isinstance(annotation, dict) else None
    id_ = str(value) if type(value) is int else read_field(annotation, key, _IdField())
    if id_ not in by_id:
        message = f"no {key.removesuffix('_id')} has the id {format_repr(id_)}"
        raise SpecError.at(f"$.{key}", message)
    return by_id[id_]


def _decode_element(record: Record, categories: Mapping[str, Category]) -> Element:
    id_, bbox, text, data = decode_annotation(record)
    label = categories[normalize_id(record["category_id"])]["name"]
    return Element.from_validated(id_, label, bbox, text, data)
