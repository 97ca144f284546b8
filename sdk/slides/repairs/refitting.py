"""Edits that depend on what is drawn: of boxes with text, fonts, panels and proportions."""

import math
from collections.abc import Iterator
from typing import Any

import attrs

from ...domain.content import Font
from ...domain.layout import Element
from ...io.pptx.deck import get_min_font_size, get_slide_record
from ...io.pptx.scene.building import build_scene
from ...io.pptx.scene.typesetting import ANCHOR_FRACTIONS
from ..checks.extents import Extent
from ..checks.inspection import Inspection
from ..checks.objects import SlideObject
from ..checks.proportions import compute_stretch
from ..roles import get_data, has_label
from .moves import GAP, Edit, compute_distance_cost, find_region, list_obstacles, pad_extent
from .problem import RepairProblem, replace_elements
from .scaling import list_column_splits, scale_extent, set_extent

_FONT_SCALES = (0.9, 0.8, 0.7, 0.6)  # of the size in the deck
_FONT_COST = 0.6  # of a reduction by 100%
_TITLE_FONT_WEIGHT, _HIDDEN_FRAME_WEIGHT = 1.5, 0.4
_COMFORTABLE_SIZE_RATIO = 1.5  # to the default minimum font size
_SMALL_FONT_COST, _WRAPPING_COST, _INCONSISTENCY_COST = 0.1, 0.02, 0.15
_MIN_TEXT_WIDTH_FRACTION, _MIN_CARD_WIDTH_FRACTION = 0.35, 0.75  # of a box that is narrowed
_WIDENING_FRACTIONS = (0.1, 0.25, 0.5, math.inf)
_SYMBOL_SCALES = (1.15, 1.3, 1.5)


def list_refits(problem: RepairProblem, inspection: Inspection) -> Iterator[Edit]:
    for element in problem.movable_elements:
        item = inspection.get_object(element.id)
        if problem.violation.type == "image_distortion":
            yield from _restore_proportions(problem, element, compute_stretch(item, inspection))
        elif item.words and item.shape.label != "diagram":
            peers = _list_peers(problem, inspection, item)
            for edit in _refit_text(problem, element, item):
                yield from _apply_to_peers(edit, element, peers, item.is_painted)
    if problem.panel and problem.is_movable(problem.panel.key):
        panel, item = (
            problem.slide[str(problem.panel.key)],
            inspection.get_object(str(problem.panel.key)),
        )
        extent = Extent.enclose([problem.panel.extent, pad_extent(problem.parties[0]).expand(GAP)])
        growth = extent.width + extent.height - panel.width - panel.height
        edit = Edit(compute_distance_cost(problem.slide, growth), [set_extent(panel, extent)])
        yield from _apply_to_peers(edit, panel, _list_peers(problem, inspection, item), True)


def _update_data(element: Element, **values: Any) -> Element:
    data = element.data if isinstance(element.data, dict) else {}
    return attrs.evolve(element, data=data | values)


def bring_forward(element: Element, cover_id: str) -> Edit:
    return Edit(0, [_update_data(element, in_front_of=cover_id)])


def _restore_proportions(
    problem: RepairProblem, element: Element, stretch: float
) -> Iterator[Edit]:
    """Shrinking the long side is safe. A background grows instead, so that it leaves no gap."""
    extent, slide = Extent.from_box(element), problem.start.slide_extent
    others = [f.extent for f in problem.start.footprints if f.key != element.id]
    # An edge that is aligned with another shape's stays, and otherwise the center does.
    x, y = (float(all(abs(other[k] - extent[k]) > 1 for other in others)) / 2 for k in (0, 1))
    is_full_page = extent.compute_excess(slide) <= 1
    if not is_full_page:
        shrunk = scale_extent(extent, min(1 / stretch, 1), min(stretch, 1), complex(x, y))
        yield Edit(0, [set_extent(element, shrunk)])
    grown = scale_extent(extent, max(1 / stretch, 1), max(stretch, 1), 0.5 + 0.5j)
    if is_full_page or slide.compute_excess(grown) <= 0:
        yield Edit(0.1, [set_extent(element, grown)])


def _list_peers(problem: RepairProblem, inspection: Inspection, item: SlideObject) -> list[Element]:
    """The repeats of `item` in its row or column, such as the other cards of a set."""

    def describe(other: SlideObject) -> object:
        width, height = other.frame_extent.width, other.frame_extent.height * other.is_painted
        size = other.words and other.words.size
        return other.shape.label, other.shape.geometry.preset, size, round(width), round(height)

    return [
        problem.slide[other.shape.name]
        for other in inspection.own_objects
        if other is not item and describe(other) == describe(item)
        if min(abs(other.frame_extent[k] - item.frame_extent[k]) for k in (0, 1)) < 1
        if problem.is_movable(other.shape.name)
    ]


def _apply_to_peers(
    edit: Edit, old: Element, peers: list[Element], is_painted: bool
) -> Iterator[Edit]:
    """Repeats should keep one font size, and those in a row one size of box."""
    new, edited = edit.elements[0], []
    for peer in peers:
        fields: dict[str, Any] = {"font": new.font} if new.font != old.font else {}
        if is_painted and abs(peer.y - old.y) < 1 and new.box != old.box:
            fields |= {"x": peer.x + new.x - old.x, "y": new.y}
            fields |= {"width": new.width, "height": new.height}
        edited += [attrs.evolve(peer, **fields)] if fields else []
    if edited:
        yield edit._replace(elements=[*edit.elements, *edited])
    yield edit._replace(cost=edit.cost + _INCONSISTENCY_COST * bool(edited))


def _refit_text(problem: RepairProblem, element: Element, item: SlideObject) -> Iterator[Edit]:
    """Each font size in each frame, with the height that the text then needs."""
    assert item.words
    frames, extent = [Edit(0, [element])], Extent.from_box(element)
    is_upright = not any(text.frame.degrees for text in item.words.texts)
    is_symbol = item.shape.geometry.preset != "rect" and abs(element.width - element.height) < 1
    is_flexible = is_upright and not (is_symbol or item.picture or get_data(element, "callout"))
    if is_flexible:
        frames += _list_frames(problem, element, item)
        frames += () if item.is_painted else list_column_splits(problem, element)
    for scale in _SYMBOL_SCALES if is_symbol else ():
        scaled = set_extent(element, scale_extent(extent, scale, scale, 0.5 + 0.5j))
        frames.append(Edit(_FONT_COST * (scale - 1), [scaled]))
    for font_cost, size in _list_font_sizes(problem, element, item.words.size):
        for frame_cost, (framed, *others), _ in frames:
            edited = attrs.evolve(framed, font=Font(size=size)) if size else framed
            edit = Edit(font_cost + frame_cost, [edited, *others])
            grown = list(_fit_height(problem, edit)) if is_flexible else []
            yield from grown or [edit] * (edited != element)


def _list_font_sizes(
    problem: RepairProblem, element: Element, size: float
) -> Iterator[tuple[float, float | None]]:
    """Each cost, with the new size of the largest text, which is `size`. None keeps the sizes."""
    slide, min_size = problem.slide, get_min_font_size(problem.slide)
    is_default = not (slide.theme and slide.theme.min_font_size)
    comfortable_size = min_size * (_COMFORTABLE_SIZE_RATIO if is_default else 1)
    if problem.violation.type == "min_font_size":
        for target in {comfortable_size, (comfortable_size + min_size) / 2, min_size}:
            yield _SMALL_FONT_COST * (comfortable_size / target - 1), max(target, size)
        return
    yield 0, None
    stored_size = size
    if element.font and element.id in get_slide_record(slide).layout:  # reductions must not add up
        unscaled = Inspection(replace_elements(slide, [attrs.evolve(element, font=None)]))
        stored_size = ((words := unscaled.get_object(element.id).words) and words.size) or size
    weight = _TITLE_FONT_WEIGHT if has_label(element, "title") else 1
    for target in sorted({math.floor(stored_size * scale + 0.5) for scale in _FONT_SCALES}):
        if min_size <= target < size:
            cost = weight * _FONT_COST * (1 - target / size)
            yield cost + _SMALL_FONT_COST * (target < comfortable_size), target


def _list_spans(
    problem: RepairProblem, item: SlideObject, frame: Extent
) -> list[tuple[float, float]]:
    """Left and right edges: wider into free space, and narrower to avoid an opponent."""
    start, id_ = problem.start, item.shape.name
    own, region = start.by_key[id_], find_region(problem, start, id_, GAP)
    left, right = min(region.left, max(frame.left, 0)), region.right
    for other in list_obstacles(problem, start, {id_}):
        if other not in problem.opposed and other.extent.intersect(own.extent).height > 0:
            if other.extent.center.real > own.extent.center.real:
                right = min(right, pad_extent(other).left - GAP)
            else:
                left = max(left, pad_extent(other).right + GAP)
    spans = [(max(frame.left, left), min(frame.right, right))]
    is_centered = not item.is_painted and abs((own.extent.center - frame.center).real) < 2
    room = max(min(right - frame.right, frame.left - left if is_centered else math.inf), 0)
    for growth in (min(fraction * frame.width, room) for fraction in _WIDENING_FRACTIONS):
        spans.append((frame.left - growth * is_centered, frame.right + growth))
    for extent in (pad_extent(other).expand(GAP) for other in problem.opposed if other is not own):
        spans += [(frame.left, extent.left), (extent.right, frame.right)]
    return sorted(set(spans))


def _list_frames(problem: RepairProblem, element: Element, item: SlideObject) -> Iterator[Edit]:
    """Frames of other widths. Text that is not wrapped is wrapped in them."""
    frame = Extent.from_box(element)
    is_wrapped = not item.shape.text or item.shape.text.body.is_wrapped
    min_fraction = _MIN_CARD_WIDTH_FRACTION if item.is_painted else _MIN_TEXT_WIDTH_FRACTION
    weight = 1 if item.is_painted else _HIDDEN_FRAME_WEIGHT
    for left, right in _list_spans(problem, item, frame):
        change = 3 * abs(left - frame.left) + abs(right - frame.right)  # the left moves the words
        if right - left < min_fraction * frame.width or (is_wrapped and change < 1):
            continue
        if left != frame.left and get_data(element, "group"):  # its words would move within it
            continue
        resized = set_extent(element, frame._replace(left=left, right=right))
        cost = weight * compute_distance_cost(problem.slide, change)
        if is_wrapped or item.is_painted:
            yield Edit(cost, [resized])
        if not is_wrapped:
            yield Edit(cost + _WRAPPING_COST, [_update_data(resized, wrap=True)])


def _fit_height(problem: RepairProblem, edit: Edit) -> Iterator[Edit]:
    """If the text needs more height, `edit` with it: downward, or where its anchor has put it."""
    element, *others = edit.elements
    shapes = build_scene(replace_elements(problem.slide, [element])).shapes
    shape = next(s for s in reversed(shapes) if s.name == element.id)
    if shape.text is None or (missing := shape.text.height - shape.text.frame.height) <= 0.5:
        return
    extent, is_painted = Extent.from_box(element), bool(shape.fill or shape.outline)
    padded_height = shape.text.frame.height + sum(shape.text.body.insets[1::2])
    missing *= min(max(extent.height / (padded_height or 1), 1), 2)  # as in an ellipse
    anchor = ANCHOR_FRACTIONS[shape.text.body.anchor]
    for fraction in sorted({0, anchor} if is_painted else {anchor}):
        top, bottom = extent.top - fraction * missing, extent.bottom + (1 - fraction) * missing
        cost = edit.cost + compute_distance_cost(problem.slide, missing) * is_painted
        yield Edit(cost, [set_extent(element, extent._replace(top=top, bottom=bottom)), *others])
