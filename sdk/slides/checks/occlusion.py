"""Words, pictures and charts that something in front of them hides at every step."""

from collections.abc import Iterator

import numpy as np

from ...domain.geometry import Array
from ...domain.messages import join_words
from ...domain.report import SlideViolation
from ...io.pptx.scene.model import ALL_STEPS
from .collisions import measure_samples
from .extents import Extent
from .inspection import Inspection
from .objects import HEADER_FOOTER_TYPES, SlideObject

_GRID_SIDE = 24
_MIN_FIGURE_SIDE = 24
# The hidden fractions from which a violation is preferred, and from which it is required.
_PICTURE_FRACTIONS, _CHART_FRACTIONS, _LOGO_FRACTIONS = (0.3, 0.65), (0.15, 0.3), (0.15, 0.35)
_COMPLETE_FRACTION = 0.9
_MAX_NAMED_COVER_COUNT = 4
_MAX_ICON_LENGTH = 2  # characters, which may be a layer of a drawing
_CARD_PRESETS = ("rect", "roundRect")
_MIN_CARD_OVERLAP, _MIN_CARD_AREA_RATIO = 6, 0.5


def check_occlusion(inspection: Inspection) -> Iterator[SlideViolation]:
    for item in inspection.objects:
        fronts = [front for front in inspection.list_in_front(item) if front.is_painted]
        if item.words and any(f.frame_extent.intersect(item.words.extent).area for f in fronts):
            yield from _check_words(inspection, item)
        is_figure = item.is_on_slide and (item.shape.image or item.shape.chart_part)
        if fronts and (is_figure or inspection.is_logo(item)):
            yield from _check_figure(inspection, item)
        if item.words and item.is_on_slide:
            for front in fronts:
                yield from _check_cards(inspection, item, front)


def _is_mask(inspection: Inspection, cover: SlideObject) -> bool:
    """A slide cannot delete a shape of its template, so authors cover it."""
    is_blank = not (cover.words or cover.picture or cover.is_graphic)
    return is_blank or inspection.is_background(cover)


def _is_erased(inspection: Inspection, item: SlideObject, covers: list[SlideObject]) -> bool:
    """Whether `covers` are blank shapes in the color behind `item`, which serve only to hide it."""
    backdrop = inspection.find_backdrop(item, item.frame_extent.center)
    return all(
        backdrop and shape.fill == backdrop and not (shape.outline or shape.text)
        for shape in (cover.shape for cover in covers)
    )


def _build_violation(
    inspection: Inspection,
    item: SlideObject,
    covers: list[SlideObject],
    subject: str,
    measured: tuple[float, Extent],
    is_required: bool,
) -> SlideViolation:
    covers = covers[:_MAX_NAMED_COVER_COUNT]
    names = join_words([cover.description for cover in covers])
    message = f"{names} {'hide' if covers[1:] else 'hides'} {subject} {item.description}"
    return inspection.build_violation("occlusion", (item, *covers), message, *measured, is_required)


def _check_words(inspection: Inspection, item: SlideObject) -> Iterator[SlideViolation]:
    assert item.words
    points, _, counts, steps = item.words.samples
    is_drawn = (steps & inspection.all_steps).astype(bool)
    is_drawn &= inspection.extent.contains_points(points[:, 1])
    is_hidden = is_drawn & ~inspection.get_visible_steps(item).astype(bool)
    if (measured := measure_samples(item.words, is_hidden)) is None:
        return
    covers = [c for c, _ in inspection.list_covers(item, item.words.samples.cores[is_hidden])]
    fraction = counts[is_hidden].sum() / counts[is_drawn].sum()
    is_complete = fraction >= _COMPLETE_FRACTION
    if not item.is_on_slide and (is_complete or all(_is_mask(inspection, c) for c in covers)):
        return
    if is_complete and any(_repeats_words(cover, item) for cover in covers):
        return
    # A title behind a full-page picture is there for screen readers and for navigation.
    is_title = item.shape.placeholder_type in ("title", "ctrTitle")
    is_footer = item.shape.placeholder_type in HEADER_FOOTER_TYPES or item.words.content.isdecimal()
    is_deliberate = is_footer or (is_title and any(map(inspection.is_background, covers)))
    subject = f"{max(fraction, 0.01):.0%} of the words of"
    is_deliberate |= _is_erased(inspection, item, covers)
    is_icon = len(item.words.content) <= _MAX_ICON_LENGTH
    is_required = not (is_icon or (is_complete and is_deliberate))
    yield _build_violation(inspection, item, covers, subject, measured, is_required)


def _repeats_words(cover: SlideObject, item: SlideObject) -> bool:
    return bool(cover.words and item.words and cover.words.content == item.words.content)


def _build_grid(extent: Extent) -> Array:
    fractions = (np.arange(_GRID_SIDE) + 0.5) / _GRID_SIDE
    xs, ys = extent.left + fractions * extent.width, extent.top + fractions * extent.height
    return np.asarray(xs + 1j * ys[:, None]).ravel()


def _check_figure(inspection: Inspection, item: SlideObject) -> Iterator[SlideViolation]:
    extent, is_logo = item.frame_extent.intersect(inspection.extent), not item.is_on_slide
    if min(extent.width, extent.height) < (1 if is_logo else _MIN_FIGURE_SIDE):
        return
    is_chart = item.shape.chart_part is not None
    limits = _LOGO_FRACTIONS if is_logo else _CHART_FRACTIONS if is_chart else _PICTURE_FRACTIONS
    fronts = [
        front
        for front in inspection.list_in_front(item)
        if front.is_painted and not inspection.is_grouped(item, front)
        if not item.shape.steps & ~front.shape.steps & inspection.all_steps
        if not (is_logo and _is_mask(inspection, front))
        if front.picture or not inspection.is_background(item)  # a panel lies on a background
    ]
    if sum(front.frame_extent.intersect(extent).area for front in fronts) < limits[0] * extent.area:
        return
    points = _build_grid(extent)
    has_content = inspection.find_content(item, points)
    masks = [
        (inspection.find_content(f, points) if f.is_graphic else f.find_opaque(points))
        & has_content
        for f in fronts
    ]
    is_hidden = np.any(masks, 0)
    if (fraction := is_hidden.sum() / max(has_content.sum(), 1)) < limits[0]:
        return
    order = np.argsort([-mask.sum() for mask in masks], kind="stable")
    covers = [fronts[index] for index in order if masks[index].any()]
    is_required = bool(fraction >= limits[1] and not (is_logo and fraction >= _COMPLETE_FRACTION))
    is_required &= not _is_erased(inspection, item, covers)
    region = Extent.from_points(points[is_hidden]).expand(extent.width / _GRID_SIDE / 2)
    measured = min(region.width, region.height), region
    yield _build_violation(inspection, item, covers, f"{fraction:.0%} of", measured, is_required)


def _check_cards(
    inspection: Inspection, back: SlideObject, front: SlideObject
) -> Iterator[SlideViolation]:
    """Two boxes with text that are alike in size, where one cuts into the other."""
    shapes = back.shape, front.shape
    if not all(s.text and s.fill and s.geometry.preset in _CARD_PRESETS for s in shapes):
        return
    if any(s.frame.is_oblique or s.steps != ALL_STEPS for s in shapes) or inspection.is_grouped(
        back, front
    ):
        return
    smaller, larger = sorted((back.frame_extent, front.frame_extent), key=lambda e: e.area)
    overlap = smaller.intersect(larger)
    depth = min(overlap.width, overlap.height)
    is_peer = smaller.area >= _MIN_CARD_AREA_RATIO * larger.area
    if is_peer and min(depth, larger.compute_excess(smaller)) >= _MIN_CARD_OVERLAP:
        backdrop = inspection.find_backdrop(back, back.frame_extent.center)
        if all(shape.outline or shape.fill != backdrop for shape in shapes):
            subject = f"{overlap.area / back.frame_extent.area:.0%} of"
            yield _build_violation(inspection, back, [front], subject, (depth, overlap), True)
