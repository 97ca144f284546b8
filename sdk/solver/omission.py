"""Leaving out optional elements, with their descendants and the constraints that name them."""

from collections.abc import Collection, Iterator, Sequence

import attrs

from ..domain.constraints import (
    Constraint,
    Relation,
    SequenceConstraint,
    Size,
    TargetedConstraint,
)
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec

_NO_CONSTRAINT = Size(min_width=0, elements=())
_MAX_SINGLE_OMISSIONS = 4  # after these, the count doubles


def remove_elements(constraints: Sequence[Constraint], ids: Collection[str]) -> list[Constraint]:
    """`constraints` without references to `ids`. To preserve indices, a relation that names one is
    replaced with a constraint that has no target."""

    def filter_ids(names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in ids]

    def restrict_constraint(c: Constraint) -> Constraint:
        if isinstance(c, Relation):
            return _NO_CONSTRAINT if c.a in ids or c.b in ids else c
        if isinstance(c, SequenceConstraint):
            return attrs.evolve(c, elements=filter_ids(c.elements))
        assert isinstance(c, TargetedConstraint)
        elements = None if c.elements is None else filter_ids(c.elements)
        return attrs.evolve(c, elements=elements, exclude=filter_ids(c.exclude))

    return [*map(restrict_constraint, constraints)] if ids else [*constraints]


def iter_reduced_layouts(layout: Layout, spec: LayoutSpec) -> Iterator[Layout]:
    """Yields `layout`, then copies that lack more and more elements: those that `extra` added
    beyond its minimum, then the optional ones from last to first. The last copy lacks them all."""
    yield layout
    listed_ids = {element.id for element in spec.elements}
    added_ids = [element.id for element in layout if element.id not in listed_ids]
    optional_ids = [e.id for e in spec.elements if e.optional and e.id in layout]
    candidates, count = [*optional_ids, *added_ids[spec.extra_range[0] :]][::-1], 0
    while count < len(candidates):
        count = count + 1 if count < _MAX_SINGLE_OMISSIONS else 2 * count
        yield omit_elements(layout, spec, candidates[:count])


def omit_elements(layout: Layout, spec: LayoutSpec, ids: Collection[str]) -> Layout:
    removed_ids: set[str | None] = set(ids)
    for element in layout:
        if element.parent in removed_ids:
            removed_ids.add(element.id)
    elements = [element for element in layout if element.id not in removed_ids]
    omitted = [e.id for e in spec.elements if e.id in removed_ids or e.id not in layout]
    return attrs.evolve(layout, elements=elements, omitted=omitted)
