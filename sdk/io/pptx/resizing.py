"""Changing the slide size of a deck: its masters, slide layouts, slides, and their text."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...domain.geometry import Box, Canvas, is_square
from ...domain.layout import Element, Layout
from ...domain.messages import format_number
from ...errors import SpecError
from ...validation.geometry import compute_overlap
from .deck import Deck
from .editing import move_shapes
from .elements import read_element
from .native.markup import to_percentage
from .nodes import (
    Node,
    find_node,
    find_nodes,
    get_attribute,
    get_tag,
    insert_node,
    parse_fraction,
    remove_node,
)
from .package import Package, open_package
from .reading import index_shape_ids, parse_deck, read_canvas
from .shapes import Shape, ShapeTree
from .slide_size import MAX_SLIDE_SIDE, MIN_SLIDE_SIDE, to_emu
from .text_scaling import scale_diagram, scale_text
from .transforms import find_transform, write_frame

Stretcher = Callable[[Layout, Canvas, Collection[str], Collection[str]], Layout]
"""Maps the shapes of a page to a canvas. Those with the first ids keep their aspect ratios, and
those with the second ones are mapped linearly."""

_EDGE_TOLERANCE = 0.005  # of the slide
_MIN_BACKDROP_SIZE = 0.3  # of the slide, across the axis that a picture spans
_MIN_COVERAGE = 0.6  # of a placeholder, by the artwork behind it
_MIN_BAND_ASPECT = 3
_RESIZABLE_PRESETS = (
    *("", "rect", "roundRect", "round1Rect", "round2SameRect", "flowChartProcess"),
    *("rightArrow", "leftArrow", "leftRightArrow", "chevron", "homePlate"),
)


class _Page(NamedTuple):
    part: str
    tree: ShapeTree
    layout: Layout  # the id of each element is the index of its shape


def resize_deck(deck: Deck, canvas: Canvas, stretch_shapes: Stretcher) -> Deck:
    """`canvas` is in points. Text is scaled by the smaller of the two scales, so it still fits."""
    for name, side in (("width", canvas.width), ("height", canvas.height)):
        if not MIN_SLIDE_SIDE <= side <= MAX_SLIDE_SIDE:
            message = f"must be {MIN_SLIDE_SIDE} to {MAX_SLIDE_SIDE} points for a slide"
            raise SpecError.at(f"$.canvas.{name}", f"{message}, got {format_number(side)}")
    with open_package(deck.content) as package:
        source = read_canvas(package)
        scales = canvas.width / source.width, canvas.height / source.height
        # Frames are inherited, so all are read before any is changed.
        for page in list(_iter_pages(package, source)):
            _resize_page(page, canvas, stretch_shapes)
            root = package.edit_part(page.part)
            for fill in find_nodes(root, "cSld/bg/bgPr/blipFill"):
                _crop_fill(fill, scales[0] / scales[1])
            if min(scales) != 1:
                scale_text(root, min(scales))
                _scale_embedded_parts(package, page.part, min(scales))
        root = package.edit_part(package.main_part)
        _write_slide_size(root, canvas)
        if min(scales) != 1:
            scale_text(root, min(scales))
        return parse_deck(package.serialize())


def _iter_pages(package: Package, canvas: Canvas) -> Iterator[_Page]:
    """Each master, then its slide layouts, and last the slides."""
    trees: dict[str | None, ShapeTree] = {}

    def load_page(part: str, *templates: str | None) -> _Page:
        inherited = (trees[name].placeholders if name in trees else () for name in templates)
        trees[part] = tree = ShapeTree(package.load_part(part), *inherited)
        ids = {shape_id: str(index) for shape_id, index in index_shape_ids(tree.shapes).items()}
        elements = []
        for index, shape in enumerate(tree.shapes):
            with suppress(SpecError):  # a placeholder of a slide layout may have no position
                elements.append(read_element(shape, str(index), ids, ()))
        return _Page(part, tree, Layout(canvas, elements))

    for master in _list_related_parts(package, package.main_part, "slideMaster"):
        yield load_page(master)
        for layout in _list_related_parts(package, master, "slideLayout"):
            yield load_page(layout, None, master)
    for _, slide in package.list_slides():
        slide_layout = package.find_related_part(slide, "slideLayout")
        own_master = slide_layout and package.find_related_part(slide_layout, "slideMaster")
        yield load_page(slide, slide_layout, own_master)


def _list_related_parts(package: Package, part: str, relationship_type: str) -> list[str]:
    relationships = package.read_relationships(part).values()
    targets = {r.target for r in relationships if r.type == relationship_type}
    return sorted(targets & package.entries.keys())


def _resize_page(page: _Page, canvas: Canvas, stretch_shapes: Stretcher) -> None:
    old, tree = page.layout, page.tree
    shapes = {element.id: tree.shapes[int(element.id)] for element in old}
    is_wider = canvas.width / canvas.height > old.canvas.width / old.canvas.height
    backdrop_ids = {
        e.id for e in old if _spans_slide(e, old.canvas, is_wider) and not shapes[e.id].groups
    }
    rigid_ids = {e.id for e in old if _is_rigid(shapes[e.id], e)} - backdrop_ids
    linear_ids = set() if get_tag(tree.root) == "sld" else _find_content_frames(old, shapes)
    new = stretch_shapes(old, canvas, rigid_ids, linear_ids)
    inheriting = {id_ for id_, shape in shapes.items() if find_transform(shape.node) is None}
    for id_ in inheriting:
        write_frame(shapes[id_].node, shapes[id_].stored_frame)
    tree.shapes = list(shapes.values())
    move_shapes(tree, old.elements, new.elements)
    for before, after in zip(old, new, strict=True):
        node = shapes[before.id].node
        if before.id in inheriting and _is_mapped_linearly(before, after, old.canvas, canvas):
            remove_node(find_transform(node))  # its template has moved in the same way
        if before.area and after.area and (fill := _find_fill(node)) is not None:
            _crop_fill(fill, after.width / after.height * before.height / before.width)


def _find_content_frames(template: Layout, shapes: Mapping[str, Shape]) -> set[str]:
    """The placeholders, which slides inherit, and the artwork behind them with its groups."""
    placeholders = [element for element in template if shapes[element.id].placeholder]
    frames = [
        shapes[element.id]
        for element in template
        if any(_compute_coverage(element, other) >= _MIN_COVERAGE for other in placeholders)
    ]
    groups = {group for shape in frames for group in shape.groups}
    return {
        id_
        for id_, shape in shapes.items()
        if shape.placeholder or shape in frames or groups.intersection(shape.groups)
    }


def _compute_coverage(cover: Element, element: Element) -> float:
    lengths = (max(compute_overlap(cover, element, axis), 0) for axis in (0, 1))
    return math.prod(lengths) / (element.area or math.inf)


def _find_fill(shape: Node) -> Node | None:
    return find_node(shape, "blipFill", "spPr/blipFill")


def _spans_slide(element: Element, canvas: Canvas, is_horizontal: bool) -> bool:
    """Whether it is large, and reaches both edges of the slide on the axis that gets longer."""
    x, y = element.x / canvas.width, element.y / canvas.height
    width, height = element.width / canvas.width, element.height / canvas.height
    start, size, other_size = (x, width, height) if is_horizontal else (y, height, width)
    reaches_edges = start <= _EDGE_TOLERANCE and start + size >= 1 - _EDGE_TOLERANCE
    return reaches_edges and (other_size >= _MIN_BACKDROP_SIZE or element.label != "picture")


def _is_rigid(shape: Shape, element: Element) -> bool:
    """Text boxes, rectangles, arrows, lines, tables and charts can be stretched."""
    tag = get_tag(shape.node)
    if tag == "graphicFrame":
        content_uri = get_attribute(shape.node, "graphic/graphicData", "uri")
        return shape.table is None and "chart" not in content_uri
    if tag == "cxnSp" or shape.is_straight:
        return False
    if tag != "sp" or shape.frame.is_oblique or _find_fill(shape.node) is not None:
        return True
    if shape.placeholder:
        return False
    is_text_band = bool(element.text) and element.width > _MIN_BAND_ASPECT * element.height
    is_freeform = find_node(shape.node, "spPr/custGeom") is not None and not is_text_band
    return is_square(element) or is_freeform or shape.preset not in _RESIZABLE_PRESETS


def _is_mapped_linearly(before: Element, after: Element, source: Canvas, target: Canvas) -> bool:
    scale_x, scale_y = target.width / source.width, target.height / source.height
    box = Box(
        before.x * scale_x, before.y * scale_y, before.width * scale_x, before.height * scale_y
    )
    return box.contains(after, 0.1) and after.contains(box, 0.1)


def _crop_fill(fill: Node, stretch: float) -> None:
    """Crops a picture whose frame's aspect ratio is multiplied by `stretch`, about its center."""
    if math.isclose(stretch, 1, rel_tol=_EDGE_TOLERANCE) or find_node(fill, "tile") is not None:
        return
    if (crop := find_node(fill, "srcRect")) is None:
        crop = insert_node(fill, len(find_nodes(fill, "blip")), "srcRect")
    sides = "tb" if stretch > 1 else "lr"
    insets = [parse_fraction(crop.get(side, "0")) for side in sides]
    increase = (1 - sum(insets)) * (1 - min(stretch, 1 / stretch)) / 2
    for side, inset in zip(sides, insets, strict=True):
        crop.set(side, str(to_percentage(inset + increase)))


def _scale_embedded_parts(package: Package, part: str, scale: float) -> None:
    for chart in _list_related_parts(package, part, "chart"):
        scale_text(package.edit_part(chart), scale)
    for drawing in _list_related_parts(package, part, "diagramDrawing"):
        scale_diagram(package.edit_part(drawing), scale)


def _write_slide_size(presentation: Node, canvas: Canvas) -> None:
    if (size := find_node(presentation, "sldSz")) is None:
        notes_size = find_nodes(presentation, "notesSz")[0]
        size = notes_size.makeelement(notes_size.tag.replace("notesSz", "sldSz"))
        notes_size.addprevious(size)
    size.attrib.pop("type", None)  # such as "screen4x3"
    size.set("cx", str(to_emu(canvas.width)))
    size.set("cy", str(to_emu(canvas.height)))
