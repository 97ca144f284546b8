"""The files that name a data set's classes: its YAML, or a list such as `classes.txt`."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import attrs

from ...domain import limits
from ...domain.field_types import reject_value
from ...errors import SpecError
from ..categories import MAX_CLASS_ID
from ..sources import decode_text, open_source, validate_line

DEFAULT_YAML, DEFAULT_CLASS_LIST = "data.yaml", "classes.txt"
YAML_SUFFIXES = (".yaml", ".yml")
SPLITS = ("train", "val", "valid", "validation", "test")
_STANDARD_YAML_NAMES = (DEFAULT_YAML, "dataset.yaml", "data.yml", "dataset.yml")
_STANDARD_CLASS_LISTS = (DEFAULT_CLASS_LIST, "obj.names", "_darknet.labels")
STANDARD_NAMES = (*_STANDARD_YAML_NAMES, *_STANDARD_CLASS_LISTS)


@attrs.frozen
class DatasetConfig:
    paths: tuple[str, ...] = ()
    names: Mapping[int, str] | None = None  # by class id
    keypoint_shape: tuple[int, int] | None = None  # point count, values for each point
    keypoint_names: Mapping[str, Any] = attrs.Factory(dict)  # by class id, as a string
    task: str | None = None
    has_track_ids: bool | None = None


def is_yaml(path: str) -> bool:
    return path.lower().endswith(YAML_SUFFIXES)


def is_config_name(name: str) -> bool:
    return name in _STANDARD_CLASS_LISTS or name.lower().endswith((".names", *YAML_SUFFIXES))


def select_config_files(directory: str, file_names: Iterable[str]) -> list[str]:
    """The paths of the `file_names` that describe the data set in `directory`."""
    names = sorted(filter(is_config_name, file_names))
    preferred = (*_STANDARD_YAML_NAMES, *(os.path.basename(directory) + s for s in YAML_SUFFIXES))
    yaml_names = [name for name in preferred if name in names][:1] or [
        name for name in names if is_yaml(name) and _is_dataset_yaml(os.path.join(directory, name))
    ]
    lists = [name for name in names if not is_yaml(name)]
    lists = [name for name in lists if name in _STANDARD_CLASS_LISTS] or lists
    return [os.path.join(directory, name) for name in yaml_names + lists]


def find_config_files(directory: str) -> list[str]:
    try:
        return select_config_files(directory, os.listdir(directory))
    except OSError:
        return []


def _is_dataset_yaml(path: str) -> bool:
    """A model's YAML has `nc` too, and the `args.yaml` of a run has `val`."""
    with suppress(SpecError):
        fields = load_yaml(path)
        return isinstance(fields.get("names"), list | dict) or {"train", "val"} <= fields.keys()
    return False


def load_yaml(path: str) -> dict[str, Any]:
    """Every scalar is a string, so that a class named `no` is not false."""
    import yaml

    with open_source(path) as source:
        if os.path.getsize(path) > limits.MAX_YAML_BYTES:
            raise SpecError.at("$", f"exceeds the limit of {limits.MAX_YAML_BYTES:,} bytes")
        try:
            fields = yaml.load(source.read_text(), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise SpecError.at("$", f"is not valid YAML: {error}") from None
        if not isinstance(fields, dict):
            reject_value("a mapping, with keys such as names and train", fields)
        return fields


def read_dataset_config(paths: Iterable[str], with_names: bool = True) -> DatasetConfig:
    """The files must agree on every class id that they share."""
    paths, names, name_paths = tuple(paths), dict[int, str](), dict[int, str]()
    fields: dict[str, Any] = {}
    class_count = 0
    for path in paths:
        file_fields = load_yaml(path) if is_yaml(path) else {}
        with open_source(path):
            fields = _read_row_fields(file_fields) | fields
            class_count = max(class_count, _parse_integer(file_fields.get("nc") or "0", "$.nc"))
            file_names = _read_names(path, file_fields) if with_names else {}
            for id_, name in file_names.items():
                if names.setdefault(id_, name).strip() != name.strip():
                    message = f"names class {id_} {name!r}, but it is {names[id_]!r} in"
                    fix = "correct one file, or pass categories (--categories)"
                    raise SpecError.at("$", f"{message} {name_paths[id_]}; {fix}")
                name_paths.setdefault(id_, path)
    names = names or {id_: create_class_name(id_) for id_ in range(class_count)}
    has_class_list = with_names and not all(map(is_yaml, paths))
    return DatasetConfig(paths, names if names or has_class_list else None, **fields)


def create_class_name(class_id: int) -> str:
    """The default name that Ultralytics uses for a YAML without `names`."""
    return f"class_{class_id}"


def _read_names(path: str, fields: Mapping[str, Any]) -> dict[int, str]:
    if not is_yaml(path):
        with open_source(path) as source:
            lines = [
                (number - 1, validate_line(line).strip()) for number, line in source.iter_lines()
            ]
        if lines and lines[-1][0] >= len(lines):
            raise SpecError.at("$", "has a blank line, which makes the class ids ambiguous")
        return dict(lines)
    if not isinstance(names := fields.get("names") or [], list | dict):
        raise SpecError.at("$.names", "must list the classes")
    items = names.items() if isinstance(names, dict) else enumerate(names)
    table = {_parse_integer(str(id_), "$.names"): name for id_, name in items}
    for id_, name in table.items():
        if not (isinstance(name, str) and name.strip()):
            raise SpecError.at(f"$.names[{id_}]", "must be a string that is not blank")
    return table


def _read_row_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    if shape := fields.get("kpt_shape"):
        if not (isinstance(shape, list) and len(shape) == 2 and shape[1] in ("2", "3")):
            raise SpecError.at("$.kpt_shape", "must be [point count, 2] or [point count, 3]")
        result["keypoint_shape"] = _parse_integer(shape[0], "$.kpt_shape[0]"), int(shape[1])
    if isinstance(fields.get("kpt_names"), dict):
        result["keypoint_names"] = fields["kpt_names"]
    if isinstance(fields.get("task"), str):
        result["task"] = fields["task"]
    if (flag := str(fields.get("track_ids")).lower()) in ("true", "false"):
        result["has_track_ids"] = flag == "true"
    return result


def _parse_integer(text: object, path: str) -> int:
    if not (isinstance(text, str) and re.fullmatch(r"\d{1,6}", text) and int(text) <= MAX_CLASS_ID):
        raise SpecError.at(path, f"must be an integer from 0 to {MAX_CLASS_ID:,}, got {text!r:.40}")
    return int(text)


def edit_yaml(content: bytes, changes: Mapping[str, Any]) -> bytes:
    """Sets top-level keys, and keeps the other lines with their comments."""
    import yaml

    text = decode_text(content)
    newline = "\r\n" if "\r\n" in text else "\n"
    for key, value in changes.items():
        root: Any = yaml.compose(text, yaml.BaseLoader)
        is_flow = bool(root and root.flow_style)
        entry = yaml.safe_dump(
            {key: value},
            default_flow_style=is_flow or (None if isinstance(value, list) else False),
            allow_unicode=True,
            sort_keys=False,
        ).strip()
        entry = (entry[1:-1] if is_flow else entry).replace("\n", newline)
        pair = next((pair for pair in root.value if pair[0].value == key), None) if root else None
        if pair is not None:
            last = pair[1]
            # A block collection's end mark is after the comments that follow it.
            while isinstance(last, yaml.CollectionNode) and not last.flow_style:
                last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
            text = text[: pair[0].start_mark.index] + entry + text[last.end_mark.index :]
        elif is_flow:
            start = root.start_mark.index + 1
            text = f"{text[:start]}{entry}, {text[start:]}"
        else:
            text += ("" if not text or text.endswith("\n") else newline) + entry + newline
    return text.encode(json.detect_encoding(content), "replace")


def set_class_names(
    content: bytes, names: Mapping[int, str], fields: Mapping[str, Any] | None
) -> bytes:
    """The new content of a YAML with these `fields`, or of a class list. Every id needs a name."""
    name_list = [names.get(id_, f"unused_{id_}") for id_ in range(max(names, default=-1) + 1)]
    if fields is None:
        newline = "\r\n" if b"\r" in content else "\n"
        text = "".join(name + newline for name in name_list)
        return text.encode(json.detect_encoding(content), "replace")
    value = name_list if isinstance(fields.get("names"), list) else dict(enumerate(name_list))
    return edit_yaml(content, {"names": value} | ({"nc": len(name_list)} if "nc" in fields else {}))
