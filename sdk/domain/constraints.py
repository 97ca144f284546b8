"""The constraint classes: their fields and their descriptions.

The geometry of each is implemented twice, independently: in `validation` and in `lowering`.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Protocol

import attrs
import shapely

from ..errors import Fault, SpecError
from . import limits
from .field_types import Choice, FieldType, ListOf, Number, Schema, String, reject_value
from .labels import normalize_label
from .messages import format_names, format_number, join_words, quote_name
from .value import Fields, Length, Name, Nested, Positive, Value, validate_argument

Names = Annotated[Sequence[str], ListOf(String())]
SIDES = ("top", "right", "bottom", "left")
AREA_TOLERANCE = 1e-4  # for comparing ratios of areas


class Labeled(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def label(self) -> str: ...


@attrs.frozen(kw_only=True)
class Constraint(Value):
    type: ClassVar[str]
    name: str | None = None
    priority: Literal["required", "preferred"] = "required"

    @property
    def required(self) -> bool:
        return self.priority == "required"

    def _format_predicate(self) -> str:
        """The part of the description that follows "must"."""
        raise NotImplementedError

    def select_ids(self, elements: Mapping[str, Labeled]) -> list[str]:
        """The ids of the elements that it constrains. `elements` is keyed by id."""
        raise NotImplementedError

    def describe(self, ids: Sequence[str]) -> str:
        return f"{format_names(ids)} must {self._format_predicate()}"


@attrs.frozen
class Relation(Constraint):
    a: Name
    b: Name

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        if "a" in fields and fields["a"] == fields.get("b"):
            yield Fault("$.b", f"must differ from a, but both are {quote_name(fields['a'])}")

    def select_ids(self, elements: Mapping[str, Labeled]) -> list[str]:
        return [id_ for id_ in (self.a, self.b) if id_ in elements]

    def describe(self, ids: Sequence[str]) -> str:
        return super().describe([self.a])


@attrs.frozen
class DirectionalRelation(Relation):
    axis: ClassVar[int]  # 0 for x, 1 for y
    a_first: ClassVar[bool]
    ranges = (("gap", "max_gap"),)
    gap: Length = 0
    max_gap: Length | None = None
    facing: bool = False

    @property
    def direction(self) -> str:
        return self.type.replace("_", " ")

    def _format_predicate(self) -> str:
        gap = format_number(self.gap)
        distance = f"at least {gap} " if self.gap else ""
        if self.max_gap is not None:
            distance = f"{gap} to {format_number(self.max_gap)} "
        return f"be {distance}{self.direction} {quote_name(self.b)}" + " and face it" * self.facing


@attrs.frozen
class Above(DirectionalRelation):
    """`a` is wholly above `b`, from `gap` to `max_gap` away."""

    type, axis, a_first = "above", 1, True


@attrs.frozen
class Below(DirectionalRelation):
    """`a` is wholly below `b`, from `gap` to `max_gap` away."""

    type, axis, a_first = "below", 1, False


@attrs.frozen
class LeftOf(DirectionalRelation):
    """`a` is wholly left of `b`, from `gap` to `max_gap` away, and by default `facing` it."""

    type, axis, a_first = "left_of", 0, True
    facing: bool = True


@attrs.frozen
class RightOf(DirectionalRelation):
    """`a` is wholly right of `b`, from `gap` to `max_gap` away, and by default `facing` it."""

    type, axis, a_first = "right_of", 0, False
    facing: bool = True


@attrs.frozen
class Inside(Relation):
    """`a` lies within `b`, `padding` from each edge."""

    type = "inside"
    padding: Length = 0

    def _format_predicate(self) -> str:
        padding = f"at least {format_number(self.padding)} " if self.padding else ""
        return f"be {padding}inside {quote_name(self.b)}"


@attrs.frozen
class Overlaps(Relation):
    """`a` and `b` overlap by at least one step on both axes."""

    type = "overlaps"

    def _format_predicate(self) -> str:
        return f"overlap {quote_name(self.b)}"


@attrs.frozen
class AreaRelation(Relation):
    min_ratio: ClassVar[float | None] = None  # the area of `a` divided by that of `b`
    max_ratio: ClassVar[float | None] = None

    def _format_predicate(self) -> str:
        ratios = [f"{ratio:.0%}" for ratio in (self.min_ratio, self.max_ratio) if ratio]
        bound = "at most " if not self.min_ratio else "at least " if not self.max_ratio else ""
        return f"have {bound}{join_words(ratios, 'to')} of the area of {quote_name(self.b)}"


@attrs.frozen
class Smaller(AreaRelation):
    """`a` has at most 0.9 of the area of `b`."""

    type, max_ratio = "smaller", 0.9


@attrs.frozen
class Larger(AreaRelation):
    """`a` has at least 1.1 of the area of `b`."""

    type, min_ratio = "larger", 1.1


@attrs.frozen
class SameArea(AreaRelation):
    """`a` has from 0.9 to 1.1 of the area of `b`."""

    type, min_ratio, max_ratio = "same_area", 0.9, 1.1


@attrs.frozen(kw_only=True)
class TargetedConstraint(Constraint):
    """Its targets are selected by id or label, and are all elements by default."""

    elements: Names | None = None
    labels: Names | None = None
    exclude: Names = ()

    def select_ids(self, elements: Mapping[str, Labeled]) -> list[str]:
        if self.elements is None and self.labels is None:
            selected = dict.fromkeys(elements)
        else:
            selected = dict.fromkeys(id_ for id_ in self.elements or () if id_ in elements)
        if self.labels:
            keys = set(map(normalize_label, self.labels))
            selected |= {k: None for k, e in elements.items() if normalize_label(e.label) in keys}
        for id_ in self.exclude:
            selected.pop(id_, None)
        return list(selected)


@attrs.frozen
class NoOverlap(TargetedConstraint):
    """Each pair of targets is at least `gap` apart on one axis, unless required to overlap."""

    type = "no_overlap"
    gap: Length = 0

    def _format_predicate(self) -> str:
        return f"be at least {format_number(self.gap)} apart" if self.gap else "not overlap"


class _InsetField(FieldType):
    def read(self, value: Any, from_json: bool) -> Any:
        if not isinstance(value, list | tuple):
            return Number(0).read(value, from_json)
        if len(value) not in (2, 4):
            reject_value("a number, [vertical, horizontal] or [top, right, bottom, left]", value)
        return ListOf(Number(0)).read(value, from_json)

    def schema(self) -> Schema:
        return {"anyOf": [Number(0).schema(), *(ListOf(Number(0), n, n).schema() for n in (2, 4))]}


@attrs.frozen
class Margin(TargetedConstraint):
    """Each target is `inset` inside the canvas."""

    type = "margin"
    inset: Annotated[float | Sequence[float], _InsetField()]

    @property
    def side_insets(self) -> dict[str, float]:
        insets = [*self.inset] * 2 if isinstance(self.inset, Sequence) else [self.inset] * 4
        return dict(zip(SIDES, insets, strict=False))

    def _format_predicate(self) -> str:
        if not isinstance(self.inset, Sequence):
            return f"stay {format_number(self.inset)} inside the canvas"
        insets = (f"{side} {format_number(inset)}" for side, inset in self.side_insets.items())
        return f"stay within the margins ({', '.join(insets)})"


@attrs.frozen
class Anchor(TargetedConstraint):
    """Each given edge of a target is exactly that far inside its parent's edge, or the canvas's."""

    type = "anchor"
    top: Length | None = None
    right: Length | None = None
    bottom: Length | None = None
    left: Length | None = None

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        return _require_any_field(SIDES, {**fields, **invalid})

    @property
    def side_distances(self) -> dict[str, float]:
        return {side: value for side in SIDES if (value := getattr(self, side)) is not None}

    def _format_predicate(self) -> str:
        parts = [f"{format_number(v)} from the {side}" for side, v in self.side_distances.items()]
        return f"be anchored {join_words(parts)}"


@attrs.frozen
class Size(TargetedConstraint):
    """Each target's width and height are within the given bounds."""

    type = "size"
    ranges = (("min_width", "max_width"), ("min_height", "max_height"))
    min_width: Length | None = None
    max_width: Length | None = None
    min_height: Length | None = None
    max_height: Length | None = None

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        names = [name for pair in cls.ranges for name in pair]
        return _require_any_field(names, {**fields, **invalid})

    def _format_predicate(self) -> str:
        bounds = [
            f"at {qualifier} {format_number(bound)} {adjective}"
            for pair, adjective in zip(self.ranges, ("wide", "high"), strict=True)
            for qualifier, name in zip(("least", "most"), pair, strict=True)
            if (bound := getattr(self, name)) is not None
        ]
        return f"be {join_words(bounds)}"


def _require_any_field(names: Sequence[str], fields: Fields) -> Iterator[Fault]:
    if all(fields.get(name) is None for name in names):
        yield Fault("$", f"requires {join_words(names, 'or')}")


@attrs.frozen
class AspectRatio(TargetedConstraint):
    """Each target's width divided by its height is `ratio`, to within one step on one side."""

    type = "aspect_ratio"
    ratio: Positive

    def _format_predicate(self) -> str:
        return f"be {format_number(self.ratio)} times as wide as high"


@attrs.frozen
class Zone(TargetedConstraint):
    """Each target's centre is in the given third of the canvas."""

    type = "zone"
    vertical: Literal["top", "middle", "bottom"] | None = None
    horizontal: Literal["left", "center", "right"] | None = None

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        return _require_any_field(["vertical", "horizontal"], {**fields, **invalid})

    @property
    def third_indices(self) -> dict[int, int]:
        """The index of the third, from 0 to 2, by axis. An unconstrained axis is omitted."""
        indices = {"left": 0, "top": 0, "center": 1, "middle": 1, "right": 2, "bottom": 2}
        zones = enumerate((self.horizontal, self.vertical))
        return {axis: indices[zone] for axis, zone in zones if zone}

    def _format_predicate(self) -> str:
        zones = " ".join(zone for zone in (self.vertical, self.horizontal) if zone)
        return f"be centred in the {zones} third of the canvas"


@attrs.frozen
class Align(TargetedConstraint):
    """All targets have the same `edge` coordinate, as does the canvas if `canvas` is true."""

    type = "align"
    edge: Literal["left", "right", "top", "bottom", "center_x", "center_y"]
    canvas: bool = False

    def _format_predicate(self) -> str:
        lines = {"center_x": "horizontal centre", "center_y": "vertical centre"}
        line = lines.get(self.edge, f"{self.edge} edge")
        return f"have the same {line}" + " as the canvas" * self.canvas


@attrs.frozen
class SameSize(TargetedConstraint):
    """The targets are equal in width, height or both."""

    type = "same_size"
    dimension: Literal["width", "height", "both"] = "both"

    @property
    def dimensions(self) -> tuple[str, ...]:
        return ("width", "height") if self.dimension == "both" else (self.dimension,)

    def _format_predicate(self) -> str:
        return f"have the same {join_words(self.dimensions)}"


class _PolygonField(FieldType):
    _vertices_type = ListOf(ListOf(Number(), 2, 2), 3, limits.MAX_POLYGON_VERTICES)

    def read(self, value: Any, from_json: bool) -> Any:
        vertices = self._vertices_type.read(value, from_json)
        if len(set(vertices)) < 3 or not shapely.Polygon(vertices).is_valid:
            raise SpecError.at("$", "must be a simple polygon with a nonzero area")
        return vertices

    def schema(self) -> Schema:
        return self._vertices_type.schema()


@attrs.frozen
class KeepOut(TargetedConstraint):
    """No target overlaps `polygon`, which may be concave."""

    type = "keep_out"
    polygon: Annotated[Sequence[Sequence[float]], _PolygonField()]

    def _format_predicate(self) -> str:
        corner = ", ".join(map(format_number, self.polygon[0]))
        return f"keep out of the region that has a corner at ({corner})"


@attrs.frozen
class Grid(TargetedConstraint):
    """Every edge of each target is a multiple of `size`."""

    type = "grid"
    size: Positive

    def _format_predicate(self) -> str:
        return f"lie on a grid of {format_number(self.size)}"


@attrs.frozen
class SequenceConstraint(Constraint):
    elements: Names

    @classmethod
    def find_cross_field_faults(cls, fields: Fields, invalid: Fields) -> Iterator[Fault]:
        seen = set()
        for index, id_ in enumerate(fields.get("elements", ())):
            if id_ in seen:
                yield Fault(f"$.elements[{index}]", f"duplicates {quote_name(id_)}")
            seen.add(id_)

    def select_ids(self, elements: Mapping[str, Labeled]) -> list[str]:
        return [id_ for id_ in self.elements if id_ in elements]


@attrs.frozen
class Distribute(SequenceConstraint):
    """The elements are in order along `axis`, `gap` apart or else evenly spaced."""

    type = "distribute"
    axis: Literal["horizontal", "vertical"]
    gap: Length | None = None

    def _format_predicate(self) -> str:
        direction = "across" if self.axis == "horizontal" else "down"
        gap = self.gap
        spacing = "evenly spaced" if gap is None else f"exactly {format_number(gap)} apart"
        return f"run {direction} in that order, {spacing}"


@attrs.frozen
class ReadingOrder(SequenceConstraint):
    """Each element is below, or to the right of, every earlier one."""

    type = "reading_order"
    columns: bool = False

    def _format_predicate(self) -> str:
        return "read in that order" + ", column by column" * self.columns


def list_relations(constraint: Constraint) -> list[tuple[str, str, str]]:
    """The (a, b, type) relations that `constraint` implies. `Distribute` implies an order."""
    if isinstance(constraint, Distribute):
        relation_type = "left_of" if constraint.axis == "horizontal" else "above"
        return [(a, b, relation_type) for a, b in pairwise(constraint.elements)]
    if isinstance(constraint, Relation):
        return [(constraint.a, constraint.b, constraint.type)]
    return []


CONSTRAINT_TYPES: dict[str, type[Constraint]] = {
    cls.type: cls
    for cls in (
        *(Above, Below, LeftOf, RightOf, Inside, Overlaps, Smaller, Larger, SameArea),
        *(NoOverlap, Margin, Size, AspectRatio, Zone, Align, SameSize),
        *(Distribute, ReadingOrder, KeepOut, Grid, Anchor),
    )
}


class ConstraintField(FieldType):
    """Any constraint. In JSON, the `type` field selects the class."""

    is_structured = True

    def read(self, value: Any, from_json: bool) -> Any:
        if not from_json:
            if type(value) not in CONSTRAINT_TYPES.values():
                reject_value("a constraint such as sdk.Above", value)
            return value
        if not isinstance(value, Mapping):
            reject_value("an object", value)
        if "type" not in value:
            raise SpecError.at("$.type", "is required")
        type_name = validate_argument("type", Choice(tuple(CONSTRAINT_TYPES)), value["type"])
        fields = {key: item for key, item in value.items() if key != "type"}
        Nested(CONSTRAINT_TYPES[type_name]).read(fields, from_json)
        return value

    def schema(self) -> Schema:
        options = [Nested(cls).schema() for cls in CONSTRAINT_TYPES.values()]
        for name, schema in zip(CONSTRAINT_TYPES, options, strict=True):
            schema["properties"]["type"] = {"const": name}
            schema["required"].append("type")
        return {"oneOf": options}


CONSTRAINT_LIST = ListOf(ConstraintField(), max_length=limits.MAX_CONSTRAINTS)
