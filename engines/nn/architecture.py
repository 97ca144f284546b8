"""The hyperparameters of every network, validated because they come from files and commands."""

from collections.abc import Iterator, Mapping
from typing import Annotated

import attrs

from sdk import Fault
from sdk.domain.field_types import Number
from sdk.domain.value import Fields, Nested, Value

Width = Annotated[int, Number(1, 4096, integer=True)]
LayerCount = Annotated[int, Number(1, 64, integer=True)]


@attrs.frozen(kw_only=True)
class BaseArchitecture(Value):
    width: Width = 160
    heads: Annotated[int, Number(1, 64, integer=True)] = 4
    encoder_layers: LayerCount = 2
    dropout: Annotated[float, Number(0, 0.9)] = 0.1

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, faulty: Fields) -> Iterator[Fault]:
        if {"width", "heads"} <= fields.keys() and fields["width"] % fields["heads"]:
            yield Fault("$.width", f"must be a multiple of heads ({fields['heads']})")


def read_architecture[A: BaseArchitecture](cls: type[A], settings: Mapping[str, object]) -> A:
    return cls(**Nested(cls).read(settings, from_json=True))
