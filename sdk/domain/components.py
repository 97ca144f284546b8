"""Connected components. networkx has them too, but it is slow to import."""

from collections.abc import Hashable, Iterable


def label_components[T: Hashable](edges: Iterable[tuple[T, T]]) -> dict[T, int]:
    """For each node of `edges`, a number that only the nodes of its component share."""
    components: dict[T, set[T]] = {}
    for edge in edges:
        smaller, larger = sorted((components.setdefault(node, {node}) for node in edge), key=len)
        if smaller is not larger:
            larger |= smaller
            components |= dict.fromkeys(smaller, larger)
    return {node: id(component) for node, component in components.items()}
