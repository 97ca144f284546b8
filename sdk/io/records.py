"""Reading the fields of records, and collecting all their faults into one error."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..domain import limits
from ..domain.field_types import FieldType, reject_value
from ..domain.geometry import Canvas
from ..domain.labels import fill_missing_ids
from ..domain.layout import Element, Layout
from ..domain.origin import Origin
from ..domain.value import validate_argument
from ..errors import Fault, SpecError


class FaultCollector:
    def __init__(self) -> None:
        self.faults: list[Fault] = []

    @contextmanager
    def catch_errors(self, path: str = "$", prefix: str = "") -> Iterator[None]:
        """Records a `SpecError` under `path` and continues, up to `MAX_FAULTS_PER_FILE`."""
        try:
            yield
        except SpecError as error:
            self.add_error(error, path, prefix)

    def add_error(self, error: SpecError, path: str = "$", prefix: str = "") -> None:
        """Replaces `catch_errors` in loops where a context manager per record is too slow."""
        self.faults += [
            Fault(fault.path, prefix + fault.message) for fault in error.prefix_faults(path)
        ]
        if len(self.faults) > limits.MAX_FAULTS_PER_FILE:
            notice = Fault("$", "has more faults, which are omitted")
            raise SpecError([*self.faults[: limits.MAX_FAULTS_PER_FILE], notice]) from None


@contextmanager
def collect_faults() -> Iterator[FaultCollector]:
    yield (faults := FaultCollector())
    if faults.faults:
        raise SpecError(faults.faults)


class AnyList(FieldType):
    def read(self, value: Any, from_json: bool) -> list[Any]:
        return value if isinstance(value, list) else reject_value("a list", value)


def read_field(record: object, name: str, field_type: FieldType) -> Any:
    """Reads one field of a JSON object in a third-party format. Other fields are ignored."""
    if not isinstance(record, dict):
        reject_value("an object", record)
    return validate_argument(name, field_type, record.get(name))


def is_foreign_object(data: object, *keys: str) -> bool:
    """Whether `data` is a JSON object with any of `keys`, and not a native layout."""
    return isinstance(data, dict) and "canvas" not in data and any(key in data for key in keys)


def assign_element_ids(elements: Sequence[Element]) -> tuple[Element, ...]:
    """Fills in blank and duplicate ids in place, so `elements` must not be shared yet."""
    first_with_id = {element.id: element for element in reversed(elements)}
    ids = [element.id if first_with_id[element.id] is element else "" for element in elements]
    labels = [element.label for element in elements]
    for element, id_ in zip(elements, fill_missing_ids(ids, labels), strict=True):
        object.__setattr__(element, "id", id_)
    return tuple(elements)


def create_flat_layout(
    canvas: Canvas, elements: tuple[Element, ...], name: str | None, origin: Origin
) -> Layout:
    """Faster than the constructor, for `elements` that have unique ids and no `parent`."""
    is_too_long = len(elements) > limits.MAX_ELEMENTS  # then the constructor raises the error
    layout = Layout(canvas, elements if is_too_long else (), name, origin=origin)
    object.__setattr__(layout, "elements", elements)
    return layout


def parse_numbers(text: str) -> list[float]:
    try:
        return [float(token) for token in text.split()]
    except ValueError:
        reject_value("numbers with decimal points, separated by spaces", text.strip())
