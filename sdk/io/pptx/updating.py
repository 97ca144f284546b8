"""Applying a layout to the slide that it was read from."""

from collections.abc import Sequence

from ...domain.layout import Element, Layout
from ...domain.messages import format_names, quote_name
from ...errors import SpecError
from ...rendering.style import sanitize_text
from ..records import collect_faults
from .deck import get_deck, get_min_font_size, get_slide_record, is_wrap_requested
from .editing import list_restacks, move_shapes, refit_groups
from .elements import write_label
from .font_sizes import scale_font_sizes
from .nodes import Node, copy_for_part, find_nodes, get_tag, list_relationship_ids, remove_node
from .package import Package
from .shapes import Shape, ShapeTree
from .styles import load_style_context
from .text import enable_wrapping, replace_text
from .writing import build_shape


def update_slide(package: Package, part: str, tree: ShapeTree, old: Layout, new: Layout) -> None:
    """`old` is the slide in `part` as it was read, so its elements correspond to `tree.shapes`."""
    shapes = dict(zip(old.by_id, tree.shapes, strict=True))
    added = [element for element in new if element.id not in old]
    removed = {id_: shape for id_, shape in shapes.items() if id_ not in new}
    if added and removed:  # a changed id would replace a picture or a table by a text box
        message = (
            f"adds {format_names([e.id for e in added])} and removes {format_names(list(removed))};"
            " an id cannot be changed, so add and remove shapes in separate writes"
        )
        raise SpecError.at("$.elements", message)
    is_modified = move_shapes(tree, old.elements, [new.by_id.get(e.id, e) for e in old])
    # A value unchanged since `new` was read is not an edit, even if `new` is from another deck.
    baseline = get_slide_record(new).layout if get_deck(new) else old
    with collect_faults() as faults:
        for index, element in enumerate(new.elements):
            if element.id not in old:
                continue
            versions = old[element.id], baseline.by_id.get(element.id, old[element.id])
            if element.text is not None and all((e.text or "") != element.text for e in versions):
                with faults.catch_errors(f"$.elements[{index}].text"):
                    _write_text(tree, shapes[element.id], element.text)
                is_modified = True
            if element.font and (size := element.font.size):
                context, min_size = load_style_context(package, part), get_min_font_size(new)
                is_modified |= scale_font_sizes(shapes[element.id], context, size, min_size)
            if is_wrap_requested(element):
                is_modified |= enable_wrapping(shapes[element.id].node)
            if all(version.label != element.label for version in versions):
                write_label(shapes[element.id].node, sanitize_text(element.label))
                is_modified = True
    if new.name not in (None, old.name, baseline.name):
        find_nodes(tree.root, "cSld")[0].set("name", sanitize_text(new.name or ""))
        is_modified = True
    for id_, cover_id in list_restacks(shapes, new):
        shapes[cover_id].node.addnext(shapes[id_].node)
        is_modified = True
    _add_shapes(tree, added, new)
    if removed:
        _remove_shapes(package, part, tree, removed)
    if is_modified or added or removed:
        package.edit_part(part)


def _write_text(tree: ShapeTree, shape: Shape, text: str) -> None:
    if any(shape in primary for primary, _ in tree.alternatives):
        raise SpecError.at("$", "cannot be changed: the shape has alternate content")
    if shape.get_property("id") in tree.find_animated_ids(by_paragraph=True):
        raise SpecError.at("$", "cannot be changed: an animation refers to its paragraphs")
    replace_text(shape.node, text)


def _add_shapes(tree: ShapeTree, elements: Sequence[Element], layout: Layout) -> None:
    """Append `elements` at the top of the z-order."""
    for element in elements:
        node = copy_for_part(build_shape(element, layout.canvas), tree.root)
        container = find_nodes(tree.root, "cSld/spTree")[0]
        used_ids = (properties.get("id", "") for properties in tree.root.iter("{*}cNvPr"))
        next_id = max((int(id_) for id_ in used_ids if id_.isdecimal()), default=1) + 1
        find_nodes(node, "*/cNvPr")[0].set("id", str(next_id))
        container.insert(len(container) - len(find_nodes(container, "extLst")), node)


def _remove_shapes(package: Package, part: str, tree: ShapeTree, shapes: dict[str, Shape]) -> None:
    """Also removes emptied groups, glue to the shapes, and relationships that only they use."""
    animated_ids = {node.get("spid") for node in tree.root.iter("{*}*")}
    relationship_ids = _collect_relationship_ids(tree.root)
    for id_, shape in shapes.items():
        node = shape.node
        while get_tag(node.getparent()) == "grpSp" and _count_members(node.getparent()) == 1:
            node = node.getparent()
        if get_tag(node.getparent()) in ("Choice", "Fallback") and len(node.getparent()) == 1:
            node = node.getparent().getparent()
        shape_ids = {properties.get("id") for properties in node.iter("{*}cNvPr")} - {None}
        if shape_ids & animated_ids or list(node.iterancestors("{*}AlternateContent")):
            message = (
                f"cannot remove {quote_name(id_)}: an animation or alternate content refers to it"
            )
            raise SpecError.at("$.elements", message)
        remove_node(node)
    remaining = ShapeTree(tree.root, *tree.inherited).shapes
    refit_groups(remaining, {group for shape in shapes.values() for group in shape.groups})
    removed_ids = {shape.get_property("id") for shape in shapes.values()}
    for glue in list(tree.root.iter("{*}stCxn", "{*}endCxn")):
        if glue.get("id") in removed_ids:
            remove_node(glue)
    if unused_ids := relationship_ids - _collect_relationship_ids(tree.root):
        package.remove_relationships(part, unused_ids)


def _count_members(group: Node) -> int:
    return sum(get_tag(child) not in ("nvGrpSpPr", "grpSpPr", "extLst") for child in group)


def _collect_relationship_ids(root: Node) -> set[str]:
    return {id_ for node in root.iter("{*}*") for id_ in list_relationship_ids(node)} - {""}
