"""A spec together with its lowering: the input of a `Generator`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import attrs

from ..domain import limits
from ..domain.constraints import Constraint
from ..domain.hierarchy import get_parent_indices
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from ..domain.pages import PageStyle
from ..domain.report import Finding
from ..domain.roles import Medium, Role, find_role
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.theme import Theme
from ..errors import SpecError
from .lower import Context, lower_constraint, lower_pins
from .primitives import Disjunction, Primitive
from .table import ConstraintTable


class Requirement(NamedTuple):
    """A lowered constraint or, if `constraint` is None, the pins of one element."""

    constraint: Constraint | None
    constraint_index: int | None  # in `spec.constraints`
    elements: tuple[int, ...]
    primitives: tuple[Primitive, ...]

    @property
    def required(self) -> bool:
        return self.constraint is None or self.constraint.required


class BuiltInRequirement(Requirement):
    """A requirement of content, such as text fit. Only the solver has these, never an engine."""

    finding: Finding  # its entry in a conflict
    is_preferred: bool

    @classmethod
    def from_finding(
        cls,
        finding: Finding,
        elements: Sequence[int],
        primitives: Sequence[Primitive],
        is_preferred: bool,
    ) -> Self:
        requirement = cls(None, None, tuple(elements), tuple(primitives))
        requirement.finding, requirement.is_preferred = finding, is_preferred
        return requirement

    @property
    def required(self) -> bool:
        return not self.is_preferred


class Content(NamedTuple):
    """What a spec with content is laid out with."""

    medium: Medium | None
    theme: Theme  # from `resolve_theme`
    roles: tuple[Role, ...]  # by element
    measures_text: bool = True
    aliases: Mapping[str, str] = {}  # `Config.labels`
    style: PageStyle = PageStyle()

    def with_roles(self, elements: Sequence[ElementSpec]) -> "Content":
        """If the label of an element has no role, its content determines one."""
        aliases = {normalize_label(alias): label for alias, label in self.aliases.items()}
        roles: list[Role] = [
            find_role(aliases.get(normalize_label(e.label), e.label))
            or ("table" if e.table else "image" if e.image else "text")
            for e in elements
        ]
        return self._replace(roles=tuple(roles))


@attrs.frozen(eq=False)
class Problem:
    """An engine needs only `spec`. The other attributes are computed lazily.

    Primitives cover the listed elements. `with_extra` returns the problem with added elements.
    """

    spec: LayoutSpec
    # Set by repair, where a box that is thinner than one step may keep its size.
    original_sizes: Sequence[Sequence[float]] | None = None
    # Set if the spec's content is measured.
    content: Content | None = attrs.field(default=None, kw_only=True)
    # Set by the solver for content: its own requirements, and the settings of their `table`.
    lowered: tuple[Requirement, ...] | None = attrs.field(default=None, kw_only=True)
    tolerance: float | None = attrs.field(default=None, kw_only=True)
    closes_paths: bool = attrs.field(default=True, kw_only=True)

    @cached_property
    def min_sizes(self) -> list[list[float]]:
        step = self.spec.canvas.step
        sizes = self.original_sizes or [(step, step)] * len(self.spec.elements)
        return [
            [
                min(step, width, step if element.width is None else element.width),
                min(step, height, step if element.height is None else element.height),
            ]
            for (width, height), element in zip(sizes, self.spec.elements, strict=True)
        ]

    @cached_property
    def context(self) -> Context:
        roles = self.content.roles if self.content and self.spec.has_content else ()
        backgrounds = [index for index, role in enumerate(roles) if role == "background"]
        return Context(
            self.spec, self.min_sizes, get_parent_indices(self.spec.elements), backgrounds
        )

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """Each element's pins, then the constraints in order."""
        if self.lowered is not None:
            return self.lowered
        has_any = self.spec.constraints or any(element.pins for element in self.spec.elements)
        return lower_requirements(self.context) if has_any else ()

    @cached_property
    def table(self) -> ConstraintTable:
        primitives = (requirement.primitives for requirement in self.requirements)
        table = ConstraintTable.from_primitives(primitives, self.spec.canvas, self.min_sizes)
        if self.tolerance is None:
            return table
        tolerance = min(table.tolerance, self.tolerance / self.spec.canvas.step)
        return attrs.evolve(table, tolerance=tolerance, closes_paths=self.closes_paths)

    def with_extra(self, labels: Sequence[str]) -> "Problem":
        """The problem with one element appended for each of `labels`, and `extra` cleared."""
        if self.spec.extra is None:
            return self
        elements = [*self.spec.elements, *(ElementSpec(label=label) for label in labels)]
        spec = attrs.evolve(self.spec, elements=elements, extra=None)
        return Problem(spec, content=self.content and self.content.with_roles(elements))

    def layout(self, boxes: Iterable[Sequence[float]]) -> Layout:
        """The listed elements at `boxes` (x, y, width, height, in steps), with exact pins."""
        decimals = self.spec.canvas.decimals
        return Layout.from_spec(self.spec, ([_to_units(v, decimals) for v in box] for box in boxes))


def lower_requirements(context: Context) -> tuple[Requirement, ...]:
    spec = context.spec
    requirements = [
        Requirement(None, None, (index,), tuple(lower_pins(index, pins)))
        for index, element in enumerate(spec.elements)
        if (pins := element.pins)
    ]
    by_id = {element.id: element for element in spec.elements}
    indices = {id_: index for index, id_ in enumerate(by_id)}
    row_count = 0
    for index, constraint in enumerate(spec.constraints):
        subjects, primitives = [indices[id_] for id_ in constraint.select_ids(by_id)], []
        for primitive in lower_constraint(constraint, subjects, context):
            primitives.append(primitive)
            row_count += len(primitive.rows) if type(primitive) is Disjunction else 1
            if row_count > limits.MAX_LOWERED_ROWS:
                raise SpecError.at(
                    f"$.constraints[{index}]",
                    f"exceeds the spec's limit of {limits.MAX_LOWERED_ROWS:,} inequalities;"
                    " use fewer constraints over all pairs, or simpler polygons",
                )
        requirements.append(Requirement(constraint, index, tuple(subjects), tuple(primitives)))
    return tuple(requirements)


def _to_units(steps: float, decimals: int) -> float:
    rounded = round(steps)
    if abs(steps - rounded) > 1e-6:
        return float(round(steps / 10**decimals, decimals + 9))
    return rounded / 10**decimals if decimals else rounded
