"""The base of the domain classes, which validates every instance on construction.

A field's annotation defines its `FieldType`. The same validation runs in constructors and on JSON,
where it completes before any object is built, so that one error lists every fault.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import make_dataclass
from functools import cache
from types import NoneType
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

import attrs

from ..errors import Fault, SpecError
from .field_types import Boolean, Choice, FieldType, Nullable, Number, Schema, String, reject_value
from .messages import format_number, format_suggestions

Coordinate = Annotated[float, Number()]
Length = Annotated[float, Number(0)]
Positive = Annotated[float, Number(0, exclusive_minimum=True)]
Name = Annotated[str, String()]
Fields = Mapping[str, Any]

REQUIRED: Any = type("Required", (), {"__repr__": lambda _: "REQUIRED"})()
"""The default of a required field that is declared after an optional field."""

FORMAT_VERSION = 1


class Value:
    __slots__ = ()
    versioned: ClassVar[bool] = False  # whether its JSON may contain `format_version`
    ranges: ClassVar[tuple[tuple[str, str], ...]] = ()  # (minimum, maximum) pairs of field names

    def __attrs_post_init__(self) -> None:
        # Unset fields are skipped, as in JSON, because most of an element's fields are unset.
        values = {
            name: value
            for name, is_optional in _list_optional_flags(type(self))
            if (value := getattr(self, name)) is not None or not is_optional
        }
        for name, value in _read_fields(type(self), values, [], from_json=False).items():
            if value is not values[name]:
                object.__setattr__(self, name, value)

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        """`fields` has the valid fields, and `invalid` the raw values of the others."""
        return iter(())


@attrs.frozen
class Nested(FieldType):
    cls: type[Value]
    is_structured = True

    def read(self, value: Any, from_json: bool) -> Any:
        if not from_json:
            if not isinstance(value, self.cls):
                reject_value(f"an sdk.{self.cls.__name__}", value)
            return value
        if not isinstance(value, Mapping):
            reject_value("an object", value)
        field_types = get_field_types(self.cls)
        faults = []
        for key in value:
            if key == "format_version" and self.cls.versioned:
                if isinstance(value[key], bool) or value[key] != FORMAT_VERSION:
                    faults.append(Fault(f"$.{key}", f"must be {FORMAT_VERSION} in this release"))
            elif key not in field_types:
                hint = format_suggestions(key, field_types)
                faults.append(Fault(f"$.{key}", f"is not a known field{hint}"))
        values = dict.fromkeys(_get_required_names(self.cls), REQUIRED)
        values |= {name: value[name] for name in field_types if name in value}
        _read_fields(self.cls, values, faults, from_json=True)
        return value

    def schema(self) -> Schema:
        properties = {name: t.schema() for name, t in get_field_types(self.cls).items()}
        if self.cls.versioned:
            properties["format_version"] = {"const": FORMAT_VERSION}
        return {
            "title": self.cls.__name__,
            "description": (self.cls.__doc__ or "").partition("\n")[0],
            "type": "object",
            "properties": properties,
            "required": list(_get_required_names(self.cls)),
            "additionalProperties": False,
        }


def _read_fields(cls: type[Value], values: Fields, faults: list[Fault], from_json: bool) -> Fields:
    field_types, fields, invalid = get_field_types(cls), {}, {}
    for name, value in values.items():
        try:
            if value is REQUIRED:
                raise SpecError.at("$", "is required")
            fields[name] = field_types[name].read(value, from_json)
        except SpecError as error:
            faults += error.prefix_faults(f"$.{name}")
            invalid[name] = value
    for min_name, max_name in cls.ranges:
        minimum, maximum = fields.get(min_name), fields.get(max_name)
        if minimum is not None and maximum is not None and maximum < minimum:
            expected = f"at least {min_name} ({format_number(minimum)})"
            faults += [Fault(f"$.{max_name}", f"must be {expected}, got {format_number(maximum)}")]
    faults += cls.find_cross_field_faults(fields, invalid)
    if faults:
        raise SpecError(faults)
    return fields


def _build_field_types(cls: type) -> dict[str, FieldType]:
    """A field with `eq=False` is omitted, so it is neither validated nor serialized."""
    hints = get_type_hints(cls, include_extras=True)
    return {f.name: _to_field_type(hints[f.name]) for f in attrs.fields(cls) if f.init and f.eq}


def _find_required_names(cls: type) -> tuple[str, ...]:
    fields = [field for field in attrs.fields(cls) if field.init]
    return tuple(f.name for f in fields if f.default is attrs.NOTHING or f.default is REQUIRED)


def _find_optional_flags(cls: type) -> list[tuple[str, bool]]:
    """The name of each validated field, and whether its default is None."""
    return [(name, attrs.fields_dict(cls)[name].default is None) for name in get_field_types(cls)]


_list_optional_flags: Callable[[type], list[tuple[str, bool]]] = cache(_find_optional_flags)
get_field_types: Callable[[type], dict[str, FieldType]] = cache(_build_field_types)
_get_required_names: Callable[[type], tuple[str, ...]] = cache(_find_required_names)


def _to_field_type(hint: Any) -> FieldType:
    if get_origin(hint) is Annotated:
        field_type: FieldType = get_args(hint)[1]
        return field_type
    if get_origin(hint) is Literal:
        return Choice(get_args(hint))
    if NoneType in get_args(hint):
        return Nullable(_to_field_type(get_args(hint)[0]))
    if hint is str:
        return String(allow_blank=True)
    return Boolean() if hint is bool else Nested(hint)


def build_mutable_class(cls: Any) -> Any:
    """A class with the slots of `cls`, and without its validation. Its fields default to None.

    Setting the `__class__` of an instance to `cls` freezes it. That is faster than setting the
    fields of a frozen instance, which takes a call for each.
    """
    fields = [(name, Any, None) for name in attrs.fields_dict(cls)]
    initializer = vars(make_dataclass("Fields", fields, repr=False, eq=False))["__init__"]
    namespace = {"__slots__": cls.__slots__, "__init__": initializer}
    return type(f"Mutable{cls.__name__}", cls.__bases__, namespace)


def get_field(item: object, name: str) -> Any:
    """The field `name` of a `Value` or of its JSON. None if `item` is malformed or lacks it."""
    if isinstance(item, Value):
        return getattr(item, name, None)
    return item.get(name) if isinstance(item, Mapping) else None


def validate_argument(name: str, field_type: FieldType, value: object) -> Any:
    """Validates an argument of a public call as if it were a field."""
    try:
        return field_type.read(value, from_json=False)
    except SpecError as error:
        raise SpecError(error.prefix_faults(f"$.{name}")) from None
