"""Text that is too small, and pictures that are stretched."""

import math
from collections.abc import Iterator

from ...domain.messages import format_number
from ...domain.report import SlideViolation
from ...io.pptx.deck import get_min_font_size
from .images import get_image
from .inspection import Inspection
from .objects import HEADER_FOOTER_TYPES, SlideObject

# Small print, such as a credit or a label, may be this fraction of the default minimum.
_SMALL_PRINT_SCALE, _MIN_SMALL_PRINT_SIZE = 0.75, 5.5
_MAX_LABEL_LENGTH = 50
_MARGIN_FRACTION = 0.12  # of the slide's height
_PREFERRED_DISTORTION, _REQUIRED_DISTORTION = 1.08, 1.3
_MIN_PICTURE_SIDE = 16
_MIN_BACKDROP_COVERAGE = 0.5  # of a picture that serves as a texture or a shadow


def check_font_sizes(inspection: Inspection) -> Iterator[SlideViolation]:
    min_size = get_min_font_size(inspection.slide)
    for item in inspection.own_objects:
        words = item.words
        if words is None or item.shape.placeholder_type in HEADER_FOOTER_TYPES:
            continue
        lines = (line for text in words.texts for line in text.lines)
        runs = [
            run
            for line in lines
            for run in line.runs
            if run.style.size < min_size and run.style.color.alpha
            if any(map(str.isalpha, run.text)) or line.size < min_size
        ]
        if runs and words.extent.intersect(inspection.extent).area:
            size = min(run.style.size for run in runs)
            length = sum(len(run.text) for run in runs)
            is_required = not _is_small_print(inspection, item, size, length)
            message = (
                f"{item.description} has text of {format_number(size)} pt, under the minimum of"
                f" {format_number(min_size)} pt"
            )
            yield inspection.build_violation(
                "min_font_size", [item], message, min_size - size, words.extent, is_required
            )


def _is_small_print(inspection: Inspection, item: SlideObject, size: float, length: int) -> bool:
    """A theme's minimum has no exception."""
    assert item.words
    slide, extent = inspection.slide, item.words.extent
    if slide.theme and slide.theme.min_font_size:
        return False
    min_size = get_min_font_size(slide)
    margin = _MARGIN_FRACTION * slide.canvas.height
    is_in_margin = extent.top >= slide.canvas.height - margin or extent.bottom <= margin
    is_label = length <= _MAX_LABEL_LENGTH * len(item.words.texts)
    limit = max(_SMALL_PRINT_SCALE * min_size, min(_MIN_SMALL_PRINT_SIZE, min_size))
    return size >= limit and (is_in_margin or is_label)


def compute_stretch(item: SlideObject, inspection: Inspection) -> float:
    """How much wider the picture of `item` is on the slide than its image should be."""
    fill, frame = item.picture, item.shape.frame
    image = fill and not fill.is_tiled and get_image(inspection.scene.package, fill)
    if not (fill and image) or min(frame.width, frame.height) < _MIN_PICTURE_SIDE:
        return 1
    (crop_width, crop_height), (width, height) = (
        (1 - left - right, 1 - top - bottom)
        for left, top, right, bottom in (fill.crop, fill.insets)
    )
    if min(crop_width, crop_height, width, height) <= 0:
        return 1
    drawn_aspect = frame.width * width / crop_width / (frame.height * height / crop_height)
    ratios = (drawn_aspect / aspect for aspect in image.header.aspects)
    stretch = min(ratios, key=lambda ratio: abs(math.log(ratio)), default=1)
    is_visible = max(stretch, 1 / stretch) >= _PREFERRED_DISTORTION and image.has_detail
    return (1 / stretch if frame.has_swapped_axes else stretch) if is_visible else 1


def check_distortion(inspection: Inspection) -> Iterator[SlideViolation]:
    for item in inspection.own_objects:
        if not (item.picture and item.frame_extent.intersect(inspection.extent).area):
            continue
        if item.shape.label == "figure" or (stretch := compute_stretch(item, inspection)) == 1:
            continue
        factor, frame = max(stretch, 1 / stretch), item.frame_extent
        direction = "wide" if stretch > 1 else "tall"
        message = f"{item.description} is drawn {factor - 1:.0%} too {direction} for its image"
        amount = (frame.width if stretch > 1 else frame.height) * (1 - 1 / factor)
        covered = (
            front.frame_extent.intersect(frame)
            for front in inspection.list_in_front(item)
            if front.is_painted
        )
        is_backdrop = any(
            overlap.area >= _MIN_BACKDROP_COVERAGE * frame.area for overlap in covered
        )
        is_texture = bool(item.words) or (is_backdrop and not inspection.is_background(item))
        is_required = factor >= _REQUIRED_DISTORTION and not is_texture
        yield inspection.build_violation(
            "image_distortion", [item], message, amount, item.frame_extent, is_required
        )
