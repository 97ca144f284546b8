"""Layouts as a COCO file, based on the files that they were read from."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ...domain.annotations import get_annotation, get_keypoints
from ...domain.geometry import to_int_if_integral
from ...domain.labels import fill_missing_ids
from ...domain.layout import Layout
from ...domain.origin import SourceFile
from ..categories import Categories, CategoryTable, normalize_id
from ..json_editing import edit_json
from ..matching import get_origin_key, get_source_content, list_source_files, match_elements
from ..yolo.dataset import get_class_ids
from .records import EXTENSION_KEY, CocoFile, CocoImage, Record, encode_annotation


def write_coco(
    layouts: Sequence[Layout], categories: Categories | None, sources: Sequence[SourceFile]
) -> bytes:
    """The headers of `sources` are kept, even if no layout is from them."""
    all_files = [*sources, *list_source_files(layouts)]
    files: dict[bytes, CocoFile] = {
        file.content.digest: file.content for file in all_files if file.format == "coco"
    }
    table = CategoryTable("coco", categories)
    table.merge_layouts(layouts, sources)
    headers = [file.header for file in files.values() if file.header is not None]
    is_results = bool(files) and not headers and all(map(_get_digest, layouts))
    images, annotations = _build_records(layouts, files, table, is_results)
    document: Any = annotations
    if not is_results:
        document = _merge_headers(headers)
        _renumber_licenses(layouts, images, document)
        entries = list(table.by_id.values())
        may_omit = len(files) == 1 and headers and not document.get("categories")
        has_only_ids = all(category["name"] == id_ for id_, category in table.by_id.items())
        if may_omit and has_only_ids and categories is None:
            entries = []  # the source had no category names, and none were added
        lists = {"categories": entries, "images": images, "annotations": annotations}
        document |= {key: value for key, value in lists.items() if value or document.get(key)}
    if len(files) == 1 and (content := next(iter(files.values())).text.get_template(len(layouts))):
        return edit_json(content, document)
    # In ASCII, since pycocotools opens a file in the locale's encoding.
    return json.dumps(document).encode()


class _IdAllocator:
    """Keeps the id that a record has, unless a record from another source has claimed it."""

    def __init__(self, max_id: int) -> None:
        self._max_id = max_id
        self._owners: dict[str, bytes | None] = {}
        self._claims: set[tuple[str, int]] = set()
        self._unclaimed: list[Record] = []

    def claim_id(self, record: Record, digest: bytes | None = None, index: int = 0) -> None:
        """Different records of one file, which `digest` identifies, may repeat an id."""
        if record.get("id") is not None:
            claim = normalize_id(record["id"]), index
            if self._owners.setdefault(claim[0], digest) == digest and claim not in self._claims:
                return self._claims.add(claim)
        self._unclaimed.append(record)

    def assign_remaining(self) -> None:
        max_id = max([self._max_id, *(int(id_) for id_ in self._owners if id_.isdecimal())])
        for id_, record in enumerate(self._unclaimed, max_id + 1):
            record["id"] = id_


def _build_records(
    layouts: Sequence[Layout], files: dict[bytes, CocoFile], table: CategoryTable, is_results: bool
) -> tuple[list[Record], list[Record]]:
    ranks = {digest: rank for rank, digest in enumerate(files)}
    image_ids = _IdAllocator(max((file.max_image_id for file in files.values()), default=0))
    annotation_ids = _IdAllocator(max((f.max_annotation_id for f in files.values()), default=0))
    images = [_build_image(layout, number) for number, layout in enumerate(layouts, 1)]
    digests = [_get_digest(layout) for layout in layouts]
    # Records that come from a file claim their ids before those that only have one in `data`.
    for digest, image in sorted(zip(digests, images, strict=True), key=lambda pair: not pair[0]):
        image_ids.claim_id(image, digest)
    image_ids.assign_remaining()
    ordered: list[tuple[tuple[int, float], Record]] = []
    added: list[Record] = []
    for layout, image, digest in zip(layouts, images, digests, strict=True):
        for sort_key, source_index, record in _build_annotations(layout, table):
            _set_id(record, "image_id", image["id"])
            if digest is None or source_index is None or not (is_results or files[digest].header):
                added.append(record)
            elif "id" in record:
                annotation_ids.claim_id(record, digest, source_index)
            ordered.append(((ranks[digest] if digest else len(ranks), sort_key), record))
    for record in added:
        if is_results and record.get("id") is None:
            record.pop("id", None)
        else:
            annotation_ids.claim_id(record)
    annotation_ids.assign_remaining()
    ordered.sort(key=lambda pair: pair[0])
    return images, [record for _, record in ordered]


def _set_id(record: Record, key: str, id_: object) -> None:
    """An equivalent id, such as "7" for 7, keeps its type."""
    if (old_id := record.get(key)) is not id_ and normalize_id(old_id) != normalize_id(id_):
        record[key] = id_


def _get_digest(layout: Layout) -> bytes | None:
    return file.digest if (file := get_source_content(layout, "coco")) else None


def _build_image(layout: Layout, image_number: int) -> Record:
    # Annotation tools expect integer image sizes.
    sides = {"width": layout.canvas.width, "height": layout.canvas.height}
    size = {key: to_int_if_integral(side) for key, side in sides.items()}
    original: CocoImage | None = get_origin_key(layout, "coco")
    if original is None:
        annotations = (get_annotation(element.data) or {} for element in layout)
        id_ = next((record["image_id"] for record in annotations if "image_id" in record), None)
        return {"id": id_, "file_name": layout.name or f"{image_number:06}.png", **size}
    name = {"file_name": layout.name} if layout.name else {}
    return original.record | name | (size if layout.canvas != original.canvas else {})


def _build_annotations(
    layout: Layout, table: CategoryTable
) -> Iterator[tuple[float, int | None, Record]]:
    """Yields (sort key, index of the source record or None, record) for each element."""
    original: CocoImage | None = get_origin_key(layout, "coco")
    matches = match_elements(layout.elements, original.elements if original else ())
    # The source indexes of the matched records become their sort keys, in element order.
    sort_keys = sorted(original.indexes[i] for i in matches if i is not None) if original else []
    remaining, sort_key = iter(sort_keys), sort_keys[0] if sort_keys else float("inf")
    automatic_ids = fill_missing_ids([""] * len(matches), [element.label for element in layout])
    class_ids = get_class_ids(layout) if layout.source_format == "yolo" else [None] * len(matches)
    entries = zip(layout, matches, automatic_ids, class_ids, strict=True)
    for element, match, automatic_id, class_id in entries:
        source = source_index = None
        expected_id = automatic_id
        if original is not None and match is not None:
            source, source_index = original.annotations[match], original.indexes[match]
            sort_key, expected_id = next(remaining), original.elements[match].id
        record = encode_annotation(element, layout.canvas, source)
        if element.id != expected_id:
            extension = record.get(EXTENSION_KEY)
            extension = extension if isinstance(extension, dict) else {}
            record[EXTENSION_KEY] = extension | {"id": element.id}
        old_id = record.get("category_id")
        category = table.get_category(element.label, class_id if old_id is None else old_id)
        _set_id(record, "category_id", category["id"])
        if source is None and (point_count := len(get_keypoints(record))):
            category.setdefault("keypoints", [str(index) for index in range(point_count)])
            category.setdefault("skeleton", [])
        yield sort_key, source_index, record


def _merge_headers(headers: Sequence[Record]) -> Record:
    """Lists, such as `licenses`, are joined. For other fields, the first file's value is kept."""
    if not headers:
        return {"info": {}, "licenses": [], "categories": [], "images": [], "annotations": []}
    document = dict(headers[0])
    for header in headers[1:]:
        for key, value in header.items():
            merged = document.setdefault(key, value)
            if key != "categories" and isinstance(merged, list) and isinstance(value, list):
                document[key] = merged + [item for item in value if item not in merged]
    return document


def _renumber_licenses(layouts: Sequence[Layout], images: list[Record], document: Record) -> None:
    """Two files may use one id for different licenses."""
    licenses = document.get("licenses")
    if not isinstance(licenses, list) or len({*map(_get_digest, layouts)} - {None}) < 2:
        return
    old = [entry for entry in licenses if isinstance(entry, dict)]
    new, ids = [dict(record) for record in old], _IdAllocator(0)
    for record in new:
        ids.claim_id(record)
    ids.assign_remaining()
    document["licenses"] = new + [entry for entry in licenses if not isinstance(entry, dict)]
    for layout, image in zip(layouts, images, strict=True):
        file = get_source_content(layout, "coco")
        source_licenses = file.header.get("licenses") if file and file.header else None
        for record in source_licenses if isinstance(source_licenses, list) else ():
            if isinstance(record, dict) and record.get("id", ...) == image.get("license"):
                image["license"] = new[old.index(record)]["id"]
                break
