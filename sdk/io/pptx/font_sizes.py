"""Changing the font size of a shape or a table."""

from collections.abc import Iterator

from .nodes import Node, find_node, find_nodes, get_attribute, insert_node
from .shapes import Shape
from .styles import StyleContext
from .text_styles import TextStyles

_MIN_SIZE, _MAX_SIZE = 100, 400_000  # the range of `sz`, in hundredths of a point


def scale_font_sizes(shape: Shape, context: StyleContext, size: float, min_size: float) -> bool:
    """Draw the largest text of `shape` at `size`, and scale its other text in proportion.

    No text ends up under `min_size`, unless `size` is. Returns whether the XML changed.
    """
    cells = [] if shape.table is None else find_nodes(shape.table, "tr/tc")
    owners = [Shape(node, (), None, ()) for node in cells] or [shape]
    runs = [run for owner in owners for run in _list_runs(owner, context)]
    visible_sizes = [old for node, old in runs if (node.findtext("{*}t") or "").strip()]
    if not visible_sizes:
        return False
    scale, min_size = size / max(visible_sizes), min(min_size, size)
    if abs(scale - 1) < 1e-3 and min(visible_sizes) >= min_size:
        return False
    for node, old_size in runs:
        new_size = max(old_size * scale, min_size)
        new_size = new_size if old_size == max(visible_sizes) else round(2 * new_size) / 2
        hundredths = min(max(round(100 * max(new_size, min_size)), _MIN_SIZE), _MAX_SIZE)
        _get_properties(node).set("sz", str(hundredths))
    for autofit in shape.node.iter("{*}normAutofit"):
        autofit.attrib.pop("fontScale", None)  # the new sizes include it
    return True


def _list_runs(owner: Shape, context: StyleContext) -> Iterator[tuple[Node, float]]:
    """Each run and blank paragraph, with the size at which it is drawn."""
    styles = TextStyles(owner, context)
    for paragraph in find_nodes(owner.node, "txBody/p"):
        level = int(get_attribute(paragraph, "pPr", "lvl", "0"))
        runs = list(paragraph.iterchildren("{*}r", "{*}fld", "{*}br"))
        has_end_mark = find_node(paragraph, "endParaRPr") is not None
        for node in runs + [paragraph] * (has_end_mark or not runs):
            style = styles.get_run_style(level, find_node(node, "rPr", "endParaRPr"))
            yield node, styles.body.scale_size(style.size)


def _get_properties(node: Node) -> Node:
    name, index = ("endParaRPr", len(node)) if node.tag.endswith("}p") else ("rPr", 0)
    properties = find_node(node, name)
    return insert_node(node, index, name) if properties is None else properties
