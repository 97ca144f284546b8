"""Layout specs: the input of generation."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import attrs

from ..errors import Fault, SpecError
from . import limits, serialization
from .asset_paths import Directory, resolve_asset_paths, validate_asset_paths
from .constraints import CONSTRAINT_LIST, Constraint
from .content import Arrangement, Font, Image, ItemNumbers, Spans, Table, find_formatting_faults
from .field_types import FieldType, Json, ListOf, Number, Schema, String
from .geometry import BOX_FIELDS, Box, Canvas
from .hierarchy import ElementTree, has_hierarchy, list_nodes
from .ids import find_unknown_ids, resolve_ids, to_bounded_list
from .theme import Theme
from .value import REQUIRED, Coordinate, Fields, Length, Name, Nested, Positive, Value

Lengths = Annotated[Sequence[float], ListOf(Number(0))]
_Count = Annotated[int, Number(0, limits.MAX_ELEMENTS, integer=True)]


class _IdField(String):
    def read(self, value: Any, from_json: bool) -> str:
        return "" if value is None else super().read(value, from_json)


Id = Annotated[str, _IdField(allow_blank=True)]
"""An empty id is replaced with `label_N` by the spec or layout that contains the element."""


class _ChildField(FieldType):
    is_structured = True

    def read(self, value: Any, from_json: bool) -> Any:
        return Nested(ElementSpec).read(value, from_json)

    def schema(self) -> Schema:
        return {"$ref": "#/properties/elements/items"}


class _ElementList(ListOf):
    def read(self, value: Any, from_json: bool) -> tuple[Any, ...]:
        if from_json and (items := to_bounded_list(value)) and has_hierarchy(items):
            list_nodes(items)  # enforces the limits before the recursive validation
        return super().read(value, from_json)


_Children = Annotated[Sequence["ElementSpec"], ListOf(_ChildField())]


@attrs.frozen
class ElementSpec(Value):
    """An element to place. Any of x, y, width and height that is given is pinned."""

    id: Id = ""
    label: Name = REQUIRED
    x: Coordinate | None = None
    y: Coordinate | None = None
    width: Length | None = None
    height: Length | None = None
    text: str | None = attrs.field(default=None, kw_only=True)
    draft: Box | None = attrs.field(default=None, kw_only=True)
    data: Annotated[Any, Json()] = attrs.field(default=None, kw_only=True, hash=False)
    parent: Name | None = attrs.field(default=None, kw_only=True)
    font: Font | None = attrs.field(default=None, kw_only=True)
    image: Image | None = attrs.field(default=None, kw_only=True)
    table: Table | None = attrs.field(default=None, kw_only=True)
    column_widths: Lengths | None = attrs.field(default=None, kw_only=True)  # relative
    spans: Spans | None = attrs.field(default=None, kw_only=True)
    numbers: ItemNumbers | None = attrs.field(default=None, kw_only=True)
    link: Name | None = attrs.field(default=None, kw_only=True)
    optional: bool = attrs.field(default=False, kw_only=True)
    emphasis: Positive = attrs.field(default=1, kw_only=True)
    arrange: Arrangement | None = attrs.field(default=None, kw_only=True)
    children: _Children = attrs.field(default=(), kw_only=True)

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        if fields.get("text") is not None and fields.get("table") is not None:
            yield Fault("$.table", "cannot be combined with text")
        if (widths := fields.get("column_widths")) is not None and "table" not in invalid:
            table = fields.get("table")
            if table is None or len(widths) != len(table[0]) or not any(widths):
                message = "must have a width for each column of table, and not all 0"
                yield Fault("$.column_widths", message)
        yield from find_formatting_faults(fields, invalid)

    @property
    def has_content(self) -> bool:
        fields = self.text, self.parent, self.font, self.image, self.table, self.arrange, self.spans
        is_default = self.emphasis == 1 and not (self.optional or self.children)
        return not is_default or any(field is not None for field in fields)

    @property
    def pins(self) -> dict[str, float]:
        if self.x is self.y is self.width is self.height is None:
            return {}
        return {name: pin for name in BOX_FIELDS if (pin := getattr(self, name)) is not None}


attrs.resolve_types(ElementSpec)  # cattrs does not resolve the forward reference in `_Children`


@attrs.frozen
class Extra(Value):
    """Lets the engine append from `min` to `max` elements, from `labels` if given."""

    ranges = (("min", "max"),)
    min: _Count = 0
    max: _Count | None = None
    labels: Annotated[Sequence[str], ListOf(String(), min_length=1)] | None = None


class Document(Value):
    """The base of specs and layouts: JSON conversion, and a flat element tree with unique ids."""

    __slots__ = ()
    versioned = True
    max_depth: ClassVar[int] = limits.MAX_NESTING_DEPTH
    elements: Sequence[Any]
    theme: Theme | None

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if has_hierarchy(self.elements):
            self._flatten_tree(ElementTree(self.elements))
        elif not all(element.id for element in self.elements):
            pairs = zip(self.elements, resolve_ids(self.elements), strict=True)
            object.__setattr__(self, "elements", tuple(attrs.evolve(e, id=i) for e, i in pairs))

    def _flatten_tree(self, tree: ElementTree) -> list[int]:
        """Replaces `elements`, and returns their node indices."""
        elements = tree.flatten()
        object.__setattr__(self, "elements", tuple(elements.values()))
        return list(elements)

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        all_fields = {"elements": (), **fields, **invalid}
        if (elements := to_bounded_list(all_fields["elements"])) is None:
            return
        ids = {} if has_hierarchy(elements) else dict.fromkeys(resolve_ids(elements))
        if len(ids) < len(elements):  # a hierarchy, or duplicate ids
            try:
                tree = ElementTree(elements)
            except SpecError as error:
                yield from error.prefix_faults("$.elements") if "elements" in fields else ()
                return
            yield from tree.find_faults(cls.max_depth)
            ids = dict.fromkeys(tree.ids)
        yield from find_unknown_ids(to_bounded_list(all_fields.get("constraints")) or (), ids)

    @classmethod
    def from_dict(cls, data: object, asset_directory: Directory | None = None) -> Self:
        """`data` may be untrusted: its images and fonts must be data URIs, or paths within
        `asset_directory`."""
        document = serialization.from_json(cls, data)
        if document.theme is None and not any(element.image for element in document.elements):
            return document
        validate_asset_paths(data, asset_directory)
        return resolve_asset_paths(document, asset_directory or ".")

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, without the fields that are unset. Bytes become data URIs."""
        return serialization.to_json(self)


@attrs.frozen
class LayoutSpec(Document):
    """A canvas, the elements to place on it, and the constraints on them."""

    canvas: Canvas
    elements: Annotated[Sequence[ElementSpec], _ElementList(Nested(ElementSpec))] = ()
    constraints: Annotated[Sequence[Constraint], CONSTRAINT_LIST] = ()
    extra: Extra | None = None
    name: str | None = None
    theme: Theme | None = attrs.field(default=None, kw_only=True)
    notes: str | None = attrs.field(default=None, kw_only=True)  # a slide's speaker notes
    # By id, if flattening moved any element. It is a field so that `attrs.evolve` keeps it.
    _element_paths: Mapping[str, str] | None = attrs.field(
        default=None, kw_only=True, eq=False, repr=False
    )

    def _flatten_tree(self, tree: ElementTree) -> list[int]:
        indices = super()._flatten_tree(tree)
        paths = {tree.ids[index]: tree.get_path(index) for index in indices}
        if any(path != f"$.elements[{index}]" for index, path in enumerate(paths.values())):
            object.__setattr__(self, "_element_paths", paths)
        return indices

    def get_element_path(self, index: int) -> str:
        """The JSON path at which `elements[index]` was written, before flattening."""
        return (self._element_paths or {}).get(self.elements[index].id, f"$.elements[{index}]")

    @cached_property
    def has_content(self) -> bool:
        """Whether the spec has more than labelled boxes on a canvas of a fixed size."""
        has_theme = self.theme is not None
        return has_theme or self.canvas.is_open or any(e.has_content for e in self.elements)

    @property
    def labels(self) -> list[str]:
        """The labels of `elements`, followed by `extra.labels`."""
        extra_labels = self.extra.labels if self.extra else None
        return [*(element.label for element in self.elements), *(extra_labels or ())]

    @property
    def extra_range(self) -> tuple[int, int]:
        """The minimum and maximum number of elements that may be added."""
        if self.extra is None:
            return 0, 0
        capacity = max(self.extra.min, limits.MAX_ELEMENTS_TO_GENERATE - len(self.elements))
        return self.extra.min, capacity if self.extra.max is None else self.extra.max
