"""The errors that the SDK raises. All can be pickled and converted to JSON."""

from collections.abc import Iterable
from typing import Any, ClassVar

import attrs


class LayoutError(Exception):
    code: ClassVar[str] = "layout_error"
    # Set by `generate_series`: the number that `read_specs` gave the spec, or else its index + 1.
    spec_number: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": str(self)}


@attrs.frozen
class Fault:
    """One error in the input, at a JSON path such as `$.constraints[2].b`."""

    path: str
    message: str


class SpecError(LayoutError):
    """Invalid input. `faults` lists every error in it."""

    code = "invalid_spec"

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__(self.faults)

    @classmethod
    def at(cls, path: str, message: str) -> "SpecError":
        return cls([Fault(path, message)])

    def prefix_faults(self, prefix: str) -> list[Fault]:
        """The faults, with `prefix` in place of the `$` that starts each path."""
        return [Fault(prefix + fault.path[1:], fault.message) for fault in self.faults]

    def __str__(self) -> str:
        return "\n".join(f"{fault.path}: {fault.message}" for fault in self.faults)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"faults": [attrs.asdict(fault) for fault in self.faults]}


class EngineError(LayoutError):
    """An engine or its model cannot be loaded, or the engine violates the `Generator` protocol."""

    code = "engine_error"


class MissingLibraryError(LayoutError):
    """A format needs a dependency that is not installed. The message says how to install it."""

    code = "missing_library"
