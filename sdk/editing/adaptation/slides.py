"""Adapting a slide that was read from a deck. Its result is a slide of the resized deck."""

import weakref
from collections import defaultdict
from collections.abc import Collection, Sequence

import attrs

from ...domain.components import label_components
from ...domain.geometry import Canvas, get_box_fields
from ...domain.layout import Element, Layout
from ...domain.origin import Origin, SourceFile
from ...domain.theme import Theme
from ...errors import SpecError
from ...io.pptx.deck import get_deck, get_slide_record
from ...io.pptx.resizing import resize_deck
from ...slides.roles import get_data, has_label, is_plain_text
from ...validation.geometry import compute_overlap
from .finishing import apply_placements
from .stretching import Placement, Rectangle, map_box, stretch_content
from .structure import compute_tolerance, has_fixed_aspect, infer_structure

_MAX_ANNOTATION_AREA = 0.7  # of the text box that it lies on
_MAX_RULE_THICKNESS = 0.01  # of the length of a line that is a rule
_MIN_RULE_LENGTH = 0.5  # of the slide

# All slides of a deck must share one resized file, which lives as long as the original.
_resized_files = weakref.WeakKeyDictionary[SourceFile, dict[Canvas, SourceFile]]()


def adapt_slide(slide: Layout, canvas: Canvas) -> Layout:
    """Edits that were made since `slide` was read are kept."""
    deck, origin = get_deck(slide), slide.origin
    assert deck is not None
    assert origin is not None
    if canvas.is_open:
        raise SpecError.at("$.canvas.height", "must be a number for a slide of a deck, got None")
    files = _resized_files.setdefault(origin.file, {})
    if canvas not in files:
        resized_deck = resize_deck(deck, canvas, stretch_shapes)
        files.setdefault(canvas, attrs.evolve(origin.file, content=resized_deck))
    result = attrs.evolve(slide, origin=Origin(files[canvas], origin.key))
    original, resized = get_slide_record(slide).layout, get_slide_record(result).layout
    if slide == original:
        return attrs.evolve(resized, origin=result.origin)
    rigid_ids = {
        e.id for e in slide if has_label(e, "picture") or has_fixed_aspect(e, slide.canvas)
    }
    stretched = stretch_shapes(slide, resized.canvas, rigid_ids)
    elements = [
        attrs.evolve(new, **get_box_fields(resized[old.id]))
        if old.id in original and original[old.id].box == old.box
        else new
        for old, new in zip(slide, stretched, strict=True)
    ]
    return attrs.evolve(result, canvas=resized.canvas, elements=elements)


def stretch_shapes(
    page: Layout, canvas: Canvas, rigid_ids: Collection[str], linear_ids: Collection[str] = ()
) -> Layout:
    """`page` is a slide, a slide layout or a master. See `resizing.Stretcher`."""
    source, target, tolerance = page.canvas.box, canvas.box, compute_tolerance(page.canvas)
    placements = {e.id: Placement(map_box(e, source, target), 1) for e in page}
    if visible := [element for element in page if not get_data(element, "hidden")]:
        shapes = attrs.evolve(page, elements=visible)
        rigid = {e.id for e in visible if e.id in rigid_ids or _is_annotated(e, visible)}
        rigid = rigid.difference(linear_ids)
        clusters = [
            cluster
            for cluster in _list_clusters(shapes, tolerance)
            if not any(element.id in linear_ids for element in cluster)
        ]
        root = infer_structure(shapes, lambda element: element.id in rigid, clusters)
        for id_, placement in stretch_content([root], source, target, tolerance).items():
            # A title stays in one position throughout the deck, unless it lies on a picture.
            is_fixed = has_label(page[id_], "title", "footer") and not any(
                e.id in rigid_ids and e.contains(page[id_]) for e in visible
            )
            if not (is_fixed or id_ in linear_ids):
                placements[id_] = placement
    return apply_placements(page, canvas, placements, Theme())


def _is_annotated(element: Element, others: Sequence[Element]) -> bool:
    """Text with shapes on it must not wrap differently, because they may point at its words."""
    if not (element.text and is_plain_text(element)) or has_label(element, "title"):
        return False
    max_area = _MAX_ANNOTATION_AREA * element.area
    return any(element.contains(other) and 0 < other.area < max_area for other in others)


def _list_clusters(page: Layout, tolerance: float) -> list[Sequence[Element]]:
    """Groups, and diagrams: lines with the shapes at their ends."""
    edges = [(element.id, element.id) for element in page]
    first_members: dict[str, str] = {}
    # A group with a band from edge to edge must be stretched with the slide.
    band_groups = [
        get_data(e, "group")
        for e in page
        if e.width >= page.canvas.width - tolerance or e.height >= page.canvas.height - tolerance
    ]
    for element in page:
        linked_ids = [end["element"] for end in get_data(element, "ends") or ()]
        if (group := get_data(element, "group")) is not None and group not in band_groups:
            linked_ids.append(first_members.setdefault(str(group), element.id))
        if has_label(element, "line") and not _is_rule(element, page.canvas):
            linked_ids += [e.id for e in page if _touches_end(element, e, 2 * tolerance)]
        edges += [(element.id, id_) for id_ in linked_ids if id_ in page]
    labels, clusters = label_components(edges), defaultdict(list)
    for element in page:
        clusters[labels[element.id]].append(element)
    return [cluster for cluster in clusters.values() if len(cluster) > 1]


def _is_rule(line: Element, canvas: Canvas) -> bool:
    is_long = max(line.width / canvas.width, line.height / canvas.height) >= _MIN_RULE_LENGTH
    thickness, length = sorted((line.width, line.height))
    return is_long and thickness <= _MAX_RULE_THICKNESS * length


def _touches_end(line: Element, shape: Element, tolerance: float) -> bool:
    """A shape that holds the whole line is its backdrop instead."""
    if min(compute_overlap(line, shape, 0), compute_overlap(line, shape, 1)) < -tolerance:
        return False
    corners = (
        Rectangle(x, y, 0, 0) for x in (line.left, line.right) for y in (line.top, line.bottom)
    )
    if has_label(shape, "title", "footer") or shape.contains(line, tolerance):
        return False
    return any(shape.contains(corner, tolerance) for corner in corners)
