"""Reordering and removing the slides of a package."""

from collections.abc import Sequence, Set

from .nodes import find_node, find_nodes, list_relationship_ids, remove_node
from .package import ROOT_PART, Package


def select_slides(package: Package, indexes: Sequence[int]) -> None:
    """Keep the slides at the distinct `indexes`, in that order."""
    slides = package.list_slides()
    if list(indexes) == list(range(len(slides))):
        return
    root, nodes = package.edit_part(package.main_part), [slides[index][0] for index in indexes]
    for node in nodes:
        node.getparent().append(node)
    # A section is a run of consecutive slides, so each keeps its length and takes the next ids.
    ids = [node.get("id") for node in nodes]
    kept_ids, remaining_ids = set(ids), iter(ids)
    for entry in find_nodes(root, "extLst/ext/sectionLst/section/sldIdLst/sldId"):
        if entry.get("id") in kept_ids:
            entry.set("id", next(remaining_ids))
        else:
            remove_node(entry)
    if removed := {part for _, part in slides} - {slides[index][1] for index in indexes}:
        _remove_slides(package, removed)
        _update_properties(package, len(indexes))


def _remove_slides(package: Package, slide_parts: Set[str]) -> None:
    """Remove each relationship to `slide_parts`, and the nodes that use it, such as hyperlinks."""
    for part in package.list_reachable_parts() - slide_parts:
        relationships = package.read_relationships(part).items()
        if ids := {id_ for id_, (_, target) in relationships if target in slide_parts}:
            for node in list(package.edit_part(part).iter("{*}*")):
                if ids.intersection(list_relationship_ids(node)):
                    remove_node(node)
            package.remove_relationships(part, ids)


def _update_properties(package: Package, slide_count: int) -> None:
    """The extended properties cache the titles of all slides. PowerPoint rebuilds the cache."""
    for relationship_type in ("extended-properties", "extendedProperties"):
        if part := package.find_related_part(ROOT_PART, relationship_type):
            root = package.edit_part(part)
            for node in (*find_nodes(root, "TitlesOfParts"), *find_nodes(root, "HeadingPairs")):
                remove_node(node)
            if (count_node := find_node(root, "Slides")) is not None:
                count_node.text = str(slide_count)
