"""The pairs of elements that are exempt from `no_overlap`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .constraints import Constraint, Inside, Overlaps


def compute_exempt_mask(
    ids: Sequence[str],
    constraints: Sequence[Constraint],
    parent_indices: Sequence[int | None] = (),
    background_indices: Sequence[int] = (),
) -> NDArray[np.bool_]:
    """[N, N]: the pairs with a required `overlaps`, a direct or transitive `inside` or parent, or
    a background. In `parent_indices`, each parent precedes its children."""
    relations = [c for c in constraints if isinstance(c, Inside | Overlaps) and c.required]
    edges = [(child, parent) for child, parent in enumerate(parent_indices) if parent is not None]
    if not (relations or edges or background_indices):
        return np.broadcast_to(np.False_, (len(ids), len(ids)))
    if relations:
        from .relation_graph import RelationGraph  # deferred: networkx is slow to import

        relations += [Inside(ids[child], ids[parent]) for child, parent in edges]
        graph = RelationGraph.from_constraints(ids, relations)
        exempt = graph.compute_exempt_mask()[: len(ids), : len(ids)]
    else:
        exempt = np.zeros((len(ids), len(ids)), bool)
        for child, parent in edges:
            exempt[child] = exempt[parent]
            exempt[child, parent] = True
    exempt[list(background_indices)] = True
    return exempt | exempt.T
