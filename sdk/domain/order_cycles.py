"""Cycle detection for directional relations."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from .constraints import CONSTRAINT_TYPES, DirectionalRelation


def has_order_cycle(relations: Iterable[tuple[str, str, str]]) -> bool:
    """Whether the (a, b, type) `relations` order an element before itself on one axis."""
    sorter: TopologicalSorter[tuple[str, int]] = TopologicalSorter()
    for a, b, relation_type in relations:
        if (cls := CONSTRAINT_TYPES.get(relation_type)) and issubclass(cls, DirectionalRelation):
            first, second = (a, b) if cls.a_first else (b, a)
            sorter.add((second, cls.axis), (first, cls.axis))
    try:
        sorter.prepare()
    except CycleError:
        return True
    return False
