"""This SDK's own JSON and JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from typing import IO, Any

from ..domain.asset_paths import Directory, is_same_source, resolve_asset_paths
from ..domain.ids import resolve_ids
from ..domain.layout import Layout
from ..domain.origin import Origin, SourceFile
from ..domain.serialization import from_json
from ..domain.spec import Document, LayoutSpec
from ..errors import SpecError
from .json_editing import SourceText, edit_json
from .matching import get_origin_key, list_source_files
from .records import collect_faults
from .sources import Source, parse_json, validate_line

Record = dict[str, Any]


def parse_document[T: Document](
    data: object, document_type: type[T], directory: Directory | None
) -> T:
    """Unlike `from_dict`, it accepts any local path, and resolves it against `directory`.

    Without a `directory`, it accepts only data URIs.
    """
    if directory is None:
        return document_type.from_dict(data)
    return resolve_asset_paths(from_json(document_type, data), directory)


def parse_documents[T: Document](
    data: object, document_type: type[T], directory: Directory | None
) -> list[T]:
    """`data` is one JSON object or a list of them."""
    if not isinstance(data, list):
        return [parse_document(data, document_type, directory)]
    documents = []
    with collect_faults() as faults:
        for index, item in enumerate(data):
            with faults.catch_errors(f"$[{index}]"):
                documents.append(parse_document(item, document_type, directory))
    return documents


def _parse_line[T: Document](
    line: str | None, document_type: type[T], directory: Directory | None
) -> T:
    return parse_document(parse_json(validate_line(line)), document_type, directory)


def parse_spec_or_error(line: str | None, directory: Directory | None) -> LayoutSpec | SpecError:
    try:
        return _parse_line(line, LayoutSpec, directory)
    except SpecError as error:
        return error


def read_json(source: Source, content: bytes, data: object) -> tuple[SourceFile, list[Layout]]:
    """Each origin's key is the layout's index, or None if the file contains one object."""
    layouts = parse_documents(data, Layout, source.directory)
    file = source.create_file("json", SourceText(content, len(layouts)))
    for index, layout in enumerate(layouts):
        _set_origin(layout, Origin(file, index if isinstance(data, list) else None))
    return file, layouts


def read_lines(source: Source) -> tuple[SourceFile, list[Layout]]:
    """Each origin's key is the line's number and its text."""
    file, layouts = source.create_file("jsonl", None), []
    with collect_faults() as faults:
        for index, (line_number, line) in enumerate(source.iter_lines()):
            with faults.catch_errors(f"$[{index}]", f"line {line_number}: "):
                layouts.append(_parse_line(line, Layout, source.directory))
                _set_origin(layouts[-1], Origin(file, (line_number, validate_line(line))))
    return file, layouts


def _set_origin(layout: Layout, origin: Origin) -> None:
    """Mutates `layout`, since it is not shared yet and a copy would be validated again."""
    object.__setattr__(layout, "origin", origin)


def encode_json(data: object, indent: int | None = None) -> bytes:
    # A lone surrogate has no UTF-8 encoding, and its backslash escape is valid JSON.
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def write_json(layouts: Sequence[Layout], is_single: bool, target: Source) -> bytes:
    """Layouts from one JSON file are written as an edit of its text."""
    records = [resolve_asset_paths(layout).to_dict() for layout in layouts]
    files = list_source_files(layouts)
    is_edit = len(files) == 1 and files[0].format == "json"
    if not is_edit or not (content := files[0].content.get_template(len(layouts))):
        return encode_json(records[0] if is_single else records, indent=2)
    source = json.loads(content)
    for index, layout in enumerate(layouts):
        if layout.origin is not None:
            old = source if layout.origin.key is None else source[layout.origin.key]
            records[index] = _merge_record(old, records[index], target)
    return edit_json(content, records[0] if is_single else records)


def write_lines(layouts: Iterable[Layout], file: IO[bytes], target: Source) -> None:
    for layout in layouts:
        record = resolve_asset_paths(layout).to_dict()
        if key := get_origin_key(layout, "jsonl"):
            old = json.loads(line := key[1])
            new = _merge_record(old, record, target)
            file.write((line.encode() if new == old else edit_json(line.encode(), new)) + b"\n")
        else:
            file.write(encode_json(record))


def _merge_record(old: Record, new: Record, target: Source) -> Record:
    """Returns `new` with the key order, explicit defaults, omitted ids and paths of `old`."""
    if old == new and [*old] == [*new]:
        return old
    directory = target.directory
    merged = _merge_fields(old, new, directory)
    if "elements" in new and "elements" in old:
        old_by_id = dict(zip(resolve_ids(old["elements"]), old["elements"], strict=True))
        pairs = [(old_by_id.get(record["id"], record), record) for record in new["elements"]]
        merged["elements"] = [_merge_fields(*pair, directory) for pair in pairs]
        with_source_ids = [
            {key: value for key, value in record.items() if key != "id" or key in source}
            | ({"id": source["id"]} if "id" in source else {})
            for record, (source, _) in zip(merged["elements"], pairs, strict=True)
        ]
        if resolve_ids(with_source_ids) == resolve_ids(new["elements"]):
            merged["elements"] = with_source_ids
    return merged


def _merge_fields(old: Record, new: Record, directory: Directory | None) -> Record:
    merged = {
        key: value
        for key, value in old.items()
        if key in new
        or key == "format_version"
        or value is None
        or (key in ("elements", "omitted", "font_files") and not value)
    } | new
    for key in ("image", "theme"):
        if old.get(key) and new.get(key):
            merged[key] = _merge_fields(old[key], new[key], directory)
    for key in ("source", "font_files"):
        if old.get(key) and new.get(key) and is_same_source(old[key], new[key], directory):
            merged[key] = old[key]
    return merged
