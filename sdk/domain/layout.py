"""Layouts and their elements: the output of generation."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Self

import attrs

from ..errors import Fault, SpecError
from .content import Arrangement, Font, Image, ItemNumbers, Spans, Table, find_formatting_faults
from .field_types import Json, ListOf, String
from .geometry import BOX_FIELDS, Box, BoxLike, Canvas
from .hierarchy import group_by_parent
from .limits import MAX_ELEMENTS, MAX_MAGNITUDE, MAX_TEXT_LENGTH
from .origin import Origin
from .report import Report
from .roles import Medium, Role, find_role
from .spec import Document, ElementSpec, Id, LayoutSpec, Lengths
from .theme import Theme
from .value import (
    REQUIRED,
    Coordinate,
    Fields,
    Length,
    Name,
    Nested,
    Positive,
    Value,
    build_mutable_class,
    get_field,
)

_Lines = Annotated[Sequence[str], ListOf(String(allow_blank=True), max_length=MAX_TEXT_LENGTH + 1)]


@attrs.frozen
class Element(Value, BoxLike):
    """A labelled box."""

    id: Id = ""
    label: Name = REQUIRED
    x: Coordinate = REQUIRED
    y: Coordinate = REQUIRED
    width: Length = REQUIRED
    height: Length = REQUIRED
    text: str | None = attrs.field(default=None, kw_only=True)
    data: Annotated[Any, Json()] = attrs.field(default=None, kw_only=True, hash=False)
    parent: Name | None = attrs.field(default=None, kw_only=True)
    role: Role | None = attrs.field(default=None, kw_only=True)  # only if `label` implies another
    font: Font | None = attrs.field(default=None, kw_only=True)
    lines: _Lines | None = attrs.field(default=None, kw_only=True)
    image: Image | None = attrs.field(default=None, kw_only=True)
    table: Table | None = attrs.field(default=None, kw_only=True)
    column_widths: Lengths | None = attrs.field(default=None, kw_only=True)
    row_heights: Lengths | None = attrs.field(default=None, kw_only=True)
    arrange: Arrangement | None = attrs.field(default=None, kw_only=True)
    spans: Spans | None = attrs.field(default=None, kw_only=True)
    numbers: ItemNumbers | None = attrs.field(default=None, kw_only=True)
    link: Name | None = attrs.field(default=None, kw_only=True)
    optional: bool | None = attrs.field(default=None, kw_only=True)  # None in place of False
    emphasis: Positive | None = attrs.field(default=None, kw_only=True)  # None in place of 1

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        return find_formatting_faults(fields, invalid)

    @classmethod
    def from_spec(
        cls, spec: ElementSpec, x: float, y: float, width: float, height: float, **fields: Any
    ) -> Self:
        """Faster than the constructor, because `spec` and `fields` are already validated."""
        data = None if spec.data is None else copy.deepcopy(spec.data)
        content = {name: value for name in _SPEC_FIELDS if (value := getattr(spec, name))}
        if spec.emphasis != 1:
            content["emphasis"] = spec.emphasis
        bbox = x, y, width, height
        return cls.from_validated(spec.id, spec.label, bbox, spec.text, data, **content | fields)

    @classmethod
    def from_validated(
        cls, id_: str, label: str, bbox: Sequence[float], text: str | None, data: Any, **fields: Any
    ) -> Self:
        """Validates only the range of `bbox`, and does not copy `data`."""
        x, y, width, height = bbox
        if not (width >= 0 <= height and abs(x) + abs(y) + width + height <= MAX_MAGNITUDE):
            return cls(id_, label, x, y, width, height, text=text, data=data, **fields)
        element = _MutableElement(id_, label, x, y, width, height, text, data)
        for name in fields:
            setattr(element, name, fields[name])
        element.__class__ = cls
        return element  # type: ignore[no-any-return]

    def get_role(self) -> Role | None:
        return self.role or find_role(self.label)

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


_SPEC_FIELDS = "parent", "image", "table", "column_widths", "spans", "numbers", "link", "optional"
_get_details = attrgetter(*_SPEC_FIELDS, *BOX_FIELDS, "data", "emphasis")
_DEFAULT_DETAILS = _get_details(ElementSpec(label="element"))
_MutableElement = build_mutable_class(Element)


def find_open_canvas(canvas: object) -> list[Fault]:
    """The fault of a `Canvas`, or its JSON, without a height. Only a spec may have one."""
    is_open = canvas is not None and get_field(canvas, "height") is None
    return [Fault("$.canvas.height", "must be a number in a layout, got None")] * is_open


@attrs.frozen
class Layout(Document):
    """Elements placed on a canvas.

    `layout["buy"]` finds an element by its id.
    """

    canvas: Canvas
    elements: Annotated[Sequence[Element], ListOf(Nested(Element))] = ()
    name: str | None = None
    omitted: Annotated[Sequence[str], ListOf(String())] = attrs.field(default=(), kw_only=True)
    theme: Theme | None = attrs.field(default=None, kw_only=True)
    notes: str | None = attrs.field(default=None, kw_only=True)
    medium: Medium | None = attrs.field(default=None, kw_only=True)  # what content was laid out as
    page: Name | None = attrs.field(default=None, kw_only=True)  # a name in `theme.pages`
    origin: Origin | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)

    # Injected by `sdk/__init__.py`, because the domain must not import `rendering`.
    _svg_renderer: ClassVar[Callable[["Layout", Report | None], str]]

    max_depth: ClassVar[int] = MAX_ELEMENTS  # a view hierarchy may be deeper than a spec

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        yield from find_open_canvas(fields.get("canvas"))
        yield from super().find_cross_field_faults(fields, invalid)

    @classmethod
    def from_spec(cls, spec: LayoutSpec, boxes: Iterable[Sequence[float]]) -> Self:
        """The elements of `spec` at `boxes` (x, y, width, height), except for their pins.

        Faster than the constructor, because `spec` is already validated.
        """
        if spec.canvas.is_open:
            raise SpecError(find_open_canvas(spec.canvas))
        elements = []
        for e, box in zip(spec.elements, boxes, strict=True):
            x, y, width, height = box
            is_in_range = x >= 0 <= y and width >= 0 <= height and sum(box) <= MAX_MAGNITUDE
            if is_in_range and _get_details(e) == _DEFAULT_DETAILS:
                elements.append(element := _MutableElement(e.id, e.label, x, y, width, height))
                element.text, element.__class__ = e.text, Element
            else:
                elements.append(Element.from_spec(e, *map(e.pins.get, BOX_FIELDS, box)))
        layout = _MutableLayout(spec.canvas, tuple(elements), spec.name, (), notes=spec.notes)
        layout.__class__ = cls
        return layout  # type: ignore[no-any-return]

    @cached_property
    def by_id(self) -> dict[str, Element]:
        return {element.id: element for element in self.elements}

    @property
    def source_format(self) -> str | None:
        """The format of the file in `origin`."""
        return self.origin.file.format if self.origin else None

    def __getitem__(self, id_: str) -> Element:
        return self.by_id[id_]

    def __contains__(self, id_: object) -> bool:
        return id_ in self.by_id

    def __iter__(self) -> Iterator[Element]:
        return iter(self.elements)

    def is_invisible(self, element: Element) -> bool:
        """Whether `element` is a `group`, which only arranges its children.

        Without a theme, labels such as `list_item` are plain boxes although they have that role.
        """
        is_group = element.get_role() == "group" and not (element.text or element.image)
        if not is_group or self.theme is not None:
            return is_group
        return element.label == "group" and element.id in self._parent_ids

    @cached_property
    def _parent_ids(self) -> set[str | None]:
        return {element.parent for element in self.elements}

    def to_spec(self) -> LayoutSpec:
        """A spec in which every element is fully pinned."""
        names = attrs.fields_dict(ElementSpec).keys() & attrs.fields_dict(Element)
        elements = [
            ElementSpec(**{name: v for name in names if (v := getattr(e, name)) is not None})
            for e in self
        ]
        return LayoutSpec(self.canvas, elements, name=self.name, theme=self.theme, notes=self.notes)

    def to_svg(self, report: Report | None = None) -> str:
        """The violations in `report` are marked on the elements that they involve."""
        return Layout._svg_renderer(self, report)

    def _repr_svg_(self) -> str:
        return self.to_svg()


_MutableLayout = build_mutable_class(Layout)


def list_sibling_groups(layout: Layout) -> list[list[Element]]:
    """The children of each parent, without the backgrounds that lie behind them."""
    return list(group_by_parent(e for e in layout if e.get_role() != "background").values())


def strip_content(layout: Layout, elements: Sequence[Element] | None = None) -> Layout:
    """`layout` as labelled boxes with their `text` and `data`. `elements` selects a subset."""
    boxes = tuple(
        Element.from_validated(e.id, e.label, (e.x, e.y, e.width, e.height), e.text, e.data)
        for e in (layout if elements is None else elements)
    )
    if boxes == layout.elements and layout.theme is None:
        return layout
    return attrs.evolve(layout, elements=boxes, theme=None, omitted=(), medium=None, page=None)
