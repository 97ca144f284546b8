"""Field types. Each defines both validation and a JSON Schema, so that the two stay consistent."""

import copy
import math
from collections.abc import Iterable, Mapping, Set
from itertools import islice
from numbers import Integral, Real
from typing import Any, NoReturn

import attrs

from ..errors import Fault, SpecError
from . import limits
from .messages import format_number, format_repr, format_suggestions, join_words, quote_name

Schema = dict[str, Any]


def reject_value(expected: str, value: object, hint: str = "") -> NoReturn:
    raise SpecError.at("$", f"must be {expected}, got {format_repr(value)}{hint}")


class FieldType:
    is_structured = False  # whether JSON objects in this field become `Value` classes

    def read(self, value: Any, from_json: bool) -> Any:
        """Returns `value` normalized, or raises a `SpecError` with paths relative to `value`."""
        raise NotImplementedError

    def schema(self) -> Schema:
        raise NotImplementedError


@attrs.frozen
class Number(FieldType):
    minimum: float = -limits.MAX_MAGNITUDE
    maximum: float = limits.MAX_MAGNITUDE
    exclusive_minimum: bool = False
    integer: bool = False

    def read(self, value: Any, from_json: bool) -> float:
        if type(value) in (int, float):
            if self.minimum < value <= self.maximum and not self.integer:
                return value  # type: ignore[no-any-return]
        else:
            if isinstance(value, bool) or not isinstance(value, Real):
                reject_value("a number", value)
            value = int(value) if isinstance(value, Integral) else float(value)
        if isinstance(value, float) and not math.isfinite(value):
            reject_value("a finite number", value)
        if self.exclusive_minimum and value <= self.minimum:
            reject_value(f"greater than {format_number(self.minimum)}", value)
        if value < self.minimum:
            reject_value(f"at least {format_number(self.minimum)}", value)
        if value > self.maximum:
            reject_value(f"at most {format_number(self.maximum)}", value)
        if self.integer and value % 1:
            reject_value("an integer", value)
        return int(value) if self.integer else value

    def schema(self) -> Schema:
        return {
            "type": "integer" if self.integer else "number",
            "exclusiveMinimum" if self.exclusive_minimum else "minimum": self.minimum,
            "maximum": self.maximum,
        }


@attrs.frozen
class String(FieldType):
    allow_blank: bool = False

    def read(self, value: Any, from_json: bool) -> str:
        if not isinstance(value, str):
            reject_value("a string", value)
        if not (self.allow_blank or value.strip()):
            reject_value("a non-blank string", value)
        return str.__str__(value)  # converts a subclass, such as an enum, to a plain `str`

    def schema(self) -> Schema:
        return {"type": "string"} | ({} if self.allow_blank else {"pattern": r"\S"})


class Boolean(FieldType):
    def read(self, value: Any, from_json: bool) -> bool:
        return value if isinstance(value, bool) else reject_value("true or false", value)

    def schema(self) -> Schema:
        return {"type": "boolean"}


@attrs.frozen
class Choice(FieldType):
    options: tuple[str, ...]

    def read(self, value: Any, from_json: bool) -> str:
        if not (isinstance(value, str) and value in self.options):
            options = join_words([*map(quote_name, self.options)], "or")
            reject_value(options, value, format_suggestions(value, self.options))
        return str.__str__(value)

    def schema(self) -> Schema:
        return {"enum": list(self.options)}


@attrs.frozen
class Nullable(FieldType):
    value_type: FieldType

    @property
    def is_structured(self) -> bool:  # type: ignore[override]
        return self.value_type.is_structured

    def read(self, value: Any, from_json: bool) -> Any:
        return None if value is None else self.value_type.read(value, from_json)

    def schema(self) -> Schema:
        return {"anyOf": [self.value_type.schema(), {"type": "null"}]}


@attrs.frozen
class ListOf(FieldType):
    item_type: FieldType
    min_length: int = 0
    max_length: int = limits.MAX_ELEMENTS

    @property
    def is_structured(self) -> bool:  # type: ignore[override]
        return self.item_type.is_structured

    def read(self, value: Any, from_json: bool) -> tuple[Any, ...]:
        is_iterable = isinstance(value, (list, tuple) if from_json else Iterable)
        if not is_iterable or isinstance(value, str | bytes | Mapping | Set):
            reject_value("a list", value)
        items = list(islice(value, self.max_length + 1))
        if len(items) > self.max_length:
            raise SpecError.at("$", f"exceeds the limit of {self.max_length:,} items")
        faults: list[Fault] = []
        if (length := len(items)) < self.min_length:
            faults.append(Fault("$", f"length must be at least {self.min_length}, got {length}"))
        for index, item in enumerate(items):
            try:
                items[index] = self.item_type.read(item, from_json)
            except SpecError as error:
                faults += error.prefix_faults(f"$[{index}]")
        if faults:
            raise SpecError(faults)
        return tuple(items)

    def schema(self) -> Schema:
        bounds = {"minItems": self.min_length, "maxItems": self.max_length}
        return {"type": "array", "items": self.item_type.schema(), **bounds}


class Json(FieldType):
    """Arbitrary user JSON. It is deep-copied, so that the caller cannot mutate it later."""

    def read(self, value: Any, from_json: bool) -> Any:
        if value is None:
            return None
        self._validate_json(value, 1)
        return copy.deepcopy(value)

    def _validate_json(self, value: object, depth: int) -> None:
        if isinstance(value, dict | list | tuple):
            if depth > limits.MAX_DATA_DEPTH:
                raise SpecError.at("$", f"exceeds the depth limit of {limits.MAX_DATA_DEPTH}")
            if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
                reject_value("JSON with string keys", value)
            for item in value.values() if isinstance(value, dict) else value:
                self._validate_json(item, depth + 1)
        elif not isinstance(value, str | int | None) and not (
            isinstance(value, float) and math.isfinite(value)
        ):
            reject_value("JSON", value)

    def schema(self) -> Schema:
        return {}
