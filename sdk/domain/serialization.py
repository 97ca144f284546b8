"""Conversion between domain values and plain JSON, with cattrs."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import attrs

from ..errors import SpecError
from .assets import encode_data_uri
from .constraints import CONSTRAINT_LIST, CONSTRAINT_TYPES, Constraint
from .value import Nested, Value, get_field_types

if TYPE_CHECKING:
    from cattrs import Converter


def from_json[T: Value](cls: type[T], data: object) -> T:
    return _get_converter().structure(Nested(cls).read(data, from_json=True), cls)


def constraints_from_json(data: object, path: str = "$") -> tuple[Constraint, ...]:
    try:
        items = CONSTRAINT_LIST.read(data, from_json=True)
    except SpecError as error:
        raise SpecError(error.prefix_faults(path)) from None
    return tuple(_get_converter().structure(item, Constraint) for item in items)


def to_json(value: Value) -> dict[str, Any]:
    return dict(_get_converter().unstructure(value))


@cache
def _get_converter() -> "Converter":
    # Imported here, because programs that build their specs in Python never need it.
    from cattrs import Converter, override
    from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

    converter = Converter(detailed_validation=False, unstruct_collection_overrides={Sequence: list})

    def is_value(hint: Any) -> bool:
        return isinstance(hint, type) and issubclass(hint, Value)

    def build_overrides(cls: type, hook: Any) -> dict[str, Any]:
        field_types = get_field_types(cls)
        omitted = dict.fromkeys(attrs.fields_dict(cls).keys() - field_types, override(omit=True))
        return omitted | {name: hook for name, t in field_types.items() if not t.is_structured}

    def build_structure_hook(cls: type) -> Callable[[Any, Any], Any]:
        # Plain fields are already validated, and cattrs would turn 16 into 16.0.
        identity = override(struct_hook=lambda value, _: value)
        return make_dict_structure_fn(cls, converter, **build_overrides(cls, identity))

    def build_unstructure_hook(cls: type) -> Callable[[Any], dict[str, Any]]:
        fields = build_overrides(cls, override(unstruct_hook=_to_json_value))
        if "data" in fields:
            fields["data"] = override(unstruct_hook=copy.deepcopy)
        return make_dict_unstructure_fn(cls, converter, _cattrs_omit_if_default=True, **fields)

    converter.register_structure_hook_factory(is_value, build_structure_hook)
    converter.register_unstructure_hook_factory(is_value, build_unstructure_hook)
    converter.register_structure_hook_func(
        lambda hint: hint is Constraint,
        lambda data, _: converter.structure(data, CONSTRAINT_TYPES[data["type"]]),
    )
    converter.register_unstructure_hook_func(
        lambda hint: hint is Constraint,
        lambda constraint: {"type": constraint.type} | converter.unstructure(constraint),
    )
    return converter


def _to_json_value(value: object) -> object:
    if isinstance(value, bytes):
        return encode_data_uri(value)
    return list(map(_to_json_value, value)) if isinstance(value, tuple) else value
