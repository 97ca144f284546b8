"""Validation of ids, in domain values or their JSON. Malformed parts are skipped."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..errors import Fault
from . import limits
from .labels import fill_missing_ids
from .messages import format_suggestions, quote_name
from .value import get_field

MAX_HINTS = 10  # each hint searches all ids


def to_bounded_list(value: object) -> Sequence[Any] | None:
    return value if isinstance(value, list | tuple) and len(value) <= limits.MAX_ELEMENTS else None


def resolve_ids(elements: Sequence[object]) -> list[str]:
    def get_strings(name: str) -> list[str]:
        values = [get_field(element, name) for element in elements]
        return [value if isinstance(value, str) else "" for value in values]

    ids = get_strings("id")
    return ids if all(ids) else fill_missing_ids(ids, get_strings("label"))


def find_unknown_ids(constraints: Sequence[object], ids: Collection[str]) -> Iterator[Fault]:
    fault_count = 0
    for index, constraint in enumerate(constraints):
        for name in ("a", "b", "elements", "exclude"):
            value = get_field(constraint, name)
            is_list = name not in ("a", "b")
            for item_index, id_ in enumerate(to_bounded_list(value) or () if is_list else [value]):
                if isinstance(id_, str) and id_.strip() and id_ not in ids:
                    fault_count += 1
                    hint = format_suggestions(id_, ids) if fault_count <= MAX_HINTS else ""
                    path = f"$.constraints[{index}].{name}" + f"[{item_index}]" * is_list
                    yield Fault(path, f"no element has the id {quote_name(id_)}{hint}")
