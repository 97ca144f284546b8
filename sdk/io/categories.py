"""The category ids that COCO and YOLO assign to labels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..domain.annotations import get_annotation
from ..domain.field_types import ListOf, Number, String
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from ..domain.messages import format_names
from ..domain.origin import SourceFile
from ..domain.value import validate_argument
from ..errors import SpecError
from .matching import list_source_files

Categories = Sequence[str] | Mapping[str, int]
Category = dict[str, Any]  # as in COCO: `id`, `name` and any other fields
MAX_CLASS_ID = 100_000
_FIRST_IDS = {"coco": 1, "yolo": 0}


def assign_ids(categories: Categories, first_id: int) -> dict[str, int]:
    keys = list(categories) if isinstance(categories, Mapping) else categories
    labels = validate_argument("categories", ListOf(String(), max_length=MAX_CLASS_ID), keys)
    ids: Iterable[int] = range(first_id, first_id + len(labels))
    if isinstance(categories, Mapping):
        field_type = ListOf(Number(0, MAX_CLASS_ID, integer=True), max_length=MAX_CLASS_ID)
        ids = validate_argument("categories", field_type, categories.values())
    ids_by_label = dict(zip(labels, ids, strict=True))
    if len(set(ids_by_label.values())) < len(labels):
        raise SpecError.at("$.categories", "must not contain a duplicate label or id")
    return ids_by_label


def collect_labels(layouts: Sequence[Layout]) -> list[str]:
    return sorted({element.label for layout in layouts for element in layout.elements})


def normalize_id(id_: object) -> str:
    """Annotation tools write the same id as 7, 7.0 or "7"."""
    return str(id_).removesuffix(".0")


def collect_embedded_categories(layouts: Iterable[Layout]) -> list[Category]:
    """Each `category_id` in the elements' `data`, named by its most frequent label."""
    counts = Counter(
        (element.label, id_)
        for layout in layouts
        for element in layout
        if isinstance(id_ := (get_annotation(element.data) or {}).get("category_id"), int | str)
    )
    ids: dict[str, int | str] = {}
    used_ids = set()
    for (label, id_), _ in counts.most_common():
        if label not in ids and id_ not in used_ids:
            ids[label] = id_
            used_ids.add(id_)
    return sorted(({"id": id_, "name": label} for label, id_ in ids.items()), key=_get_sort_key)


class CategoryTable:
    """The categories of a file that is being written. Two of them may have the same name."""

    def __init__(self, format: str, categories: Categories | None = None) -> None:
        """With `categories`, the table is fixed: no other entry can be added."""
        self.format, self.is_fixed = format, categories is not None
        self.by_id: dict[str, Category] = {}
        self._by_name: dict[str, Category] = {}
        self._next_id = _FIRST_IDS[format]
        self._by_source_id: dict[tuple[str, str], Category] = {}  # by name and id in the source
        for name, id_ in assign_ids(categories or (), self._next_id).items():
            self._add_entry({"id": id_, "name": name})
        self._by_label_key = {normalize_label(name): entry for name, entry in self._by_name.items()}

    def merge(self, categories: Iterable[Category], source_format: str) -> None:
        """An existing name keeps its id. A new one keeps its source id if that is unused."""
        keeps_ids = source_format == self.format or source_format == "yolo"
        if not keeps_ids:
            categories = sorted(categories, key=_get_sort_key)
        offset = _FIRST_IDS[self.format] - _FIRST_IDS[source_format]
        known_names = set(self._by_name)
        for category in categories:
            name, id_ = category["name"], category["id"]
            preferred_id = None if not keeps_ids else id_ + offset if offset else id_
            source_key = name, normalize_id(id_)
            if self.is_fixed or name in known_names:
                if (entry := self._find_entry(name, preferred_id)) is None:
                    continue
                entry |= category | entry
            else:
                entry = self._add_entry(category | {"id": preferred_id})
            self._by_source_id.setdefault(source_key, entry)

    def merge_layouts(self, layouts: Sequence[Layout], sources: Sequence[SourceFile] = ()) -> None:
        """Merges the categories of the source files, used or not, then adds the other labels."""
        # Unpickled layouts have a copy of their file each, so equal lists are merged once.
        merged: list[list[Category]] = []
        for file in dict.fromkeys([*sources, *list_source_files(layouts)]):
            if file.format in _FIRST_IDS and file.content.categories not in merged[-1:]:
                self.merge(file.content.categories, file.format)
                merged.append(file.content.categories)
        other_layouts = [layout for layout in layouts if layout.source_format not in _FIRST_IDS]
        self.merge(collect_embedded_categories(other_layouts), "coco")
        missing = [label for label in collect_labels(layouts) if self._find_entry(label) is None]
        if missing and self.is_fixed:
            raise SpecError.at("$.categories", f"is missing the labels {format_names(missing)}")
        for label in missing:
            self._add_entry({"id": None, "name": label})

    def get_category(self, label: str, source_id: object = None) -> Category:
        """`source_id` chooses among categories of the same name."""
        return (
            self._by_source_id.get((label, normalize_id(source_id)))
            or self._by_name.get(label)
            or self._by_label_key[normalize_label(label)]
        )

    def _find_entry(self, name: str, id_: object = None) -> Category | None:
        entry = self.by_id.get(normalize_id(id_))
        if entry is not None and entry["name"] == name:
            return entry
        return self._by_name.get(name) or self._by_label_key.get(normalize_label(name))

    def _add_entry(self, category: Category) -> Category:
        while category["id"] is None or normalize_id(category["id"]) in self.by_id:
            category["id"], self._next_id = self._next_id, self._next_id + 1
        if isinstance(category["id"], int):
            self._next_id = max(self._next_id, category["id"] + 1)
        self.by_id[normalize_id(category["id"])] = category
        self._by_name.setdefault(category["name"], category)
        return category


def _get_sort_key(category: Category) -> float:
    """Ids that are not integers stay in file order, after the others."""
    text = normalize_id(category["id"])
    return int(text) if text.removeprefix("-").isdecimal() else float("inf")
