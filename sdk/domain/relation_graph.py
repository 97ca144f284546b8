"""The relations between elements, as a networkx graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .constraints import Constraint, Inside, list_relations
from .layout import Element, Layout
from .order_cycles import has_order_cycle
from .relation_inference import infer_relations
from .spec import ElementSpec, LayoutSpec

if TYPE_CHECKING:
    _Graph = nx.MultiDiGraph[str]
else:
    _Graph = nx.MultiDiGraph


class RelationGraph(_Graph):
    """Nodes are element ids, with a `label`. An edge from a to b represents the relation `type`.

    An edge also has the `constraint` that defines it and that constraint's `index`. An
    element's `parent` is an `inside` edge, whose `index` follows those of the constraints.
    """

    @classmethod
    def from_spec(cls, spec: LayoutSpec) -> Self:
        """The relations that `spec` declares, including the order that `distribute` implies."""
        return cls._from_elements(spec.elements, spec.constraints)

    @classmethod
    def from_layout(cls, layout: Layout) -> Self:
        """The relations inferred from `layout`. Containment is required. The order and relative
        area of neighbours within one container are preferred."""
        return cls._from_elements(layout.elements, list(infer_relations(layout)))

    @classmethod
    def _from_elements(
        cls, elements: Sequence[Element | ElementSpec], constraints: Sequence[Constraint]
    ) -> Self:
        declared = {(c.a, c.b) for c in constraints if isinstance(c, Inside) and c.required}
        pairs = [(e.id, e.parent) for e in elements if e.parent is not None]
        constraints = [*constraints, *(Inside(*pair) for pair in pairs if pair not in declared)]
        graph = cls.from_constraints([element.id for element in elements], constraints)
        graph.add_nodes_from((element.id, {"label": element.label}) for element in elements)
        return graph

    @classmethod
    def from_constraints(cls, ids: Sequence[str], constraints: Sequence[Constraint]) -> Self:
        graph = cls()
        graph.add_nodes_from(ids)
        for index, constraint in enumerate(constraints):
            for a, b, relation_type in list_relations(constraint):
                graph.add_edge(a, b, type=relation_type, constraint=constraint, index=index)
        return graph

    def _list_required_relations(self) -> list[tuple[str, str, str]]:
        edges = self.edges(data=True)
        return [(a, b, edge["type"]) for a, b, edge in edges if edge["constraint"].required]

    def compute_exempt_mask(self) -> NDArray[np.bool_]:
        """[N, N] in node order: the pairs that `no_overlap` exempts."""
        relations = self._list_required_relations()
        indices = {id_: index for index, id_ in enumerate(self)}
        exempt = np.zeros((len(indices), len(indices)), bool)
        # Two elements may each be inside the other, so cycles are condensed first.
        components = nx.condensation(nx.DiGraph([(a, b) for a, b, t in relations if t == "inside"]))
        members = {c: [indices[id_] for id_ in components.nodes[c]["members"]] for c in components}
        for component in reversed(list(nx.topological_sort(components))):
            ancestor_mask = exempt[[members[outer][0] for outer in components[component]]].any(0)
            exempt[members[component]] = ancestor_mask
            exempt[np.ix_(members[component], members[component])] = True
        for a, b, relation_type in relations:
            exempt[indices[a], indices[b]] |= relation_type == "overlaps"
        return exempt | exempt.T

    def has_order_cycle(self) -> bool:
        """Whether required relations order an element before itself on one axis."""
        return has_order_cycle(self._list_required_relations())

    def constraints(self) -> list[Constraint]:
        """The constraints of the edges, without duplicates and in their original order."""
        by_index = {edge["index"]: edge["constraint"] for _, _, edge in self.edges(data=True)}
        return [by_index[index] for index in sorted(by_index)]
