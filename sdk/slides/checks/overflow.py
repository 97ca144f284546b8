"""Words that leave their shape, their panel or the slide."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ...domain.geometry import Array
from ...domain.messages import quote_name
from ...domain.report import SlideViolation
from ...io.pptx.scene.model import DrawnText
from ...io.pptx.scene.typesetting import LINE_HEIGHT
from ..roles import find_parked_ids
from .collisions import is_design, measure_samples
from .extents import Extent
from .inspection import Inspection
from .objects import SlideObject, compute_frame_extent
from .words import Words, compute_text_extent

# In em. Less than this is within the side bearings and the error of a baseline.
_MAX_SLIDE_EXCESS, _MAX_SHAPE_EXCESS = 0.15, 0.25
_MIN_BLEEDING_SIZE_FRACTION = 0.2  # of the slide's height; larger type is artwork
_MAX_BLEEDING_WORD_COUNT = 2
_MAX_CHART_CUT_FRACTION, _MAX_PICTURE_CUT_FRACTION = 0.08, 0.15
_MIN_PANEL_COVERAGE = 0.4  # of a text's frame or words
_PANEL_PRESETS = ("rect", "roundRect", "ellipse")
# A word or a number across a line break. A box that stacks single letters does so on purpose.
_BROKEN_WORD = re.compile(
    r"(?<!\S)\W?([^\W\d_]{2,24}\n[^\W\d_]{1,24}|\d[\d.,]{0,8}\n[\d.,]{0,8}[\d%])\W*(?!\S)"
)


def _measure_excess(
    words: Words, limit: Extent, tolerance: float = _MAX_SHAPE_EXCESS
) -> tuple[float, Extent] | None:
    """How far the words extend beyond `limit`, and the lines that visibly do. None if none does."""
    if limit.compute_excess(words.extent) <= 0:
        return None
    lines = ((compute_text_extent(t, [line]), line.size) for t in words.texts for line in t.lines)
    extents = [extent for extent, size in lines if limit.compute_excess(extent) > tolerance * size]
    return (limit.compute_excess(words.extent), Extent.enclose(extents)) if extents else None


def check_bounds(inspection: Inspection) -> Iterator[SlideViolation]:
    slide = inspection.extent
    items = [
        item
        for item in inspection.own_objects
        if item.extent and slide.compute_excess(item.extent) > 0
        if item.shape.steps & inspection.all_steps
    ]
    parked_ids = find_parked_ids(inspection.slide) if items else set()
    for item in items:
        words, name, frame = item.words, item.description, item.frame_extent
        measured = slide.compute_excess(frame), frame
        if item.shape.name in parked_ids:
            message, is_required = f"{name} is outside the slide", False
            if not (words or item.is_graphic):
                continue
        elif words and (cut := _measure_excess(words, slide, _MAX_SLIDE_EXCESS)):
            message, measured = f"the words of {name} extend {cut[0]:.0f} pt beyond the slide", cut
            is_required = words.size < _MIN_BLEEDING_SIZE_FRACTION * slide.height
            is_required |= len(words.content.split()) > _MAX_BLEEDING_WORD_COUNT
        else:
            fraction = 1 - frame.intersect(slide).area / (frame.area or 1)
            message, is_required = f"{fraction:.0%} of {name} is beyond the slide", item.is_graphic
            limit = _MAX_CHART_CUT_FRACTION if item.is_graphic else _MAX_PICTURE_CUT_FRACTION
            is_figure = item.shape.chart_part or item.shape.label == "table" or item.shape.image
            if not is_figure or fraction <= limit or inspection.is_background(item):
                continue
        yield inspection.build_violation("bounds", [item], message, *measured, is_required)


def check_overflow(inspection: Inspection) -> Iterator[SlideViolation]:
    for item in inspection.own_objects:
        if item.words is None or not item.words.extent.intersect(inspection.extent).area:
            continue
        for part in item.shape.walk():
            if part.text and not part.text.is_estimate:
                yield from _check_broken_words(inspection, item, part.text)
        if item.shape.text:
            yield from _check_frame(inspection, item, item.shape.text)
        if not item.is_painted or item.is_graphic:
            yield from _check_panel(inspection, item)


def _check_broken_words(
    inspection: Inspection, item: SlideObject, text: DrawnText
) -> Iterator[SlideViolation]:
    """Addresses and identifiers may break anywhere, but a word or a number may not."""
    for lines in zip(text.lines, text.lines[1:], strict=False):
        if lines[0].has_broken_word:
            content = "\n".join("".join(run.text for run in line.runs) for line in lines)
            if match := _BROKEN_WORD.search(content):
                head, tail = match[1].split("\n")
                word = quote_name(head + tail)
                message = f"{item.description} is too narrow for the word {word}, and breaks it"
                extent = compute_text_extent(text, lines)
                amount = len(tail) * lines[0].size / 2
                yield inspection.build_violation("text_overflow", [item], message, amount, extent)
                return


def _check_frame(
    inspection: Inspection, item: SlideObject, text: DrawnText
) -> Iterator[SlideViolation]:
    words, name = item.words, item.description
    assert words
    if text.body.is_clipped and (excess := text.height - text.frame.height) > words.size:
        message = f"the text of {name} is {excess:.0f} pt taller than its box, which cuts it off"
        yield inspection.build_violation("text_overflow", [item], message, excess, words.extent)
    frame = Extent.enclose([item.frame_extent, compute_frame_extent(text.frame)])
    if (overflow := _measure_excess(words, frame)) is None:
        return
    excess = overflow[0]
    message = f"the words of {name} extend {excess:.0f} pt beyond its box"
    # The label of a line or a marker is outside it on purpose.
    can_hold_text = min(frame.width, frame.height) >= words.size
    if can_hold_text and inspection.has_visible_edge(item):
        yield inspection.build_violation("text_overflow", [item], message, *overflow)
        return
    for other in (*inspection.list_behind(item), *inspection.list_in_front(item)):
        if measured := measure_samples(words, _find_intrusion(inspection, item, frame, other)):
            message += f", onto {other.description}"
            yield inspection.build_violation("text_overflow", (item, other), message, *measured)
            return
    if text.body.is_wrapped and excess > LINE_HEIGHT * words.size:
        yield inspection.build_violation("text_overflow", [item], message, *overflow, False)


def _find_intrusion(
    inspection: Inspection, item: SlideObject, frame: Extent, other: SlideObject
) -> Array:
    """Which samples of the words of `item` are outside `frame`, and on `other`."""
    assert item.words
    points, _, _, steps = item.words.samples
    is_hit = ~frame.contains_points(points[:, 1])
    is_hit &= (steps & other.shape.steps & inspection.all_steps).astype(bool)
    if other.words and not other.is_painted:
        if is_design(inspection, item, other):
            return is_hit & False
        # It also counts if its lines fall between those of `item`
        half_line = (points[:, 2:] - points[:, :1]) * LINE_HEIGHT  # the samples span half an em
        candidates = points[:, 1:2] + half_line * np.linspace(-1, 1, 13)
        is_enclosed = item.words.extent.contains_points(candidates)
        candidates = np.where(is_enclosed, candidates, points[:, 1:2])
        return is_hit & (other.words.find_steps_at(candidates) & steps).astype(bool)
    is_obstacle = other.is_on_slide and other.is_painted and not inspection.is_background(other)
    is_under_frame = other.frame_extent.intersect(frame).area > frame.area / 2
    is_hit &= other.frame_extent.contains_points(points[:, 1])
    is_hit &= (is_obstacle or inspection.is_logo(other)) and not is_under_frame
    return is_hit & inspection.find_content(other, points[:, 1]) if is_hit.any() else is_hit


def find_panel(inspection: Inspection, item: SlideObject) -> SlideObject | None:
    """The nearest shape with a visible edge behind `item`, if `item` starts on it."""
    assert item.words
    text, frame, words = item.words.texts[0], item.frame_extent, item.words.extent
    first_line = compute_text_extent(text, text.lines[:1])
    for back in reversed(inspection.list_behind(item)):
        extent = back.frame_extent
        if not back.is_painted or back.shape.label == "line":
            continue
        coverage = max(extent.intersect(e).area / (e.area or 1) for e in (frame, words))
        has_start = extent.intersect(first_line).height >= first_line.height / 2
        has_start &= extent.left - item.words.size <= max(words.left, frame.left)
        if coverage >= _MIN_PANEL_COVERAGE and has_start:
            is_box = back.shape.geometry.preset in _PANEL_PRESETS
            is_box &= not (back.picture or back.is_graphic)
            # A shape of the template may be artwork, unless the frame is placed within it.
            is_box &= back.is_on_slide or extent.compute_excess(frame) <= item.words.size
            return back if is_box and inspection.has_visible_edge(back) else None
    return None


def _check_panel(inspection: Inspection, item: SlideObject) -> Iterator[SlideViolation]:
    words = item.words
    assert words
    backs = (back for back in inspection.list_behind(item) if back.is_painted)
    if all(back.frame_extent.compute_excess(words.extent) <= 0 for back in backs):
        return
    if (panel := find_panel(inspection, item)) is None:
        return
    # `bounds` reports the words beyond a side at which the panel meets the edge of the slide.
    edges = zip(panel.frame_extent, inspection.extent, (-1, -1, 1, 1), strict=True)
    limit = Extent(*(sign * math.inf if sign * (a - b) > -1 else a for a, b, sign in edges))
    if overflow := _measure_excess(words, limit):
        distance = f"{overflow[0]:.0f} pt"
        message = f"the words of {item.description} extend {distance} beyond {panel.description}"
        yield inspection.build_violation("text_overflow", (item, panel), message, *overflow)
