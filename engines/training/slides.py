"""Preprocessing of lecture video frames into slides. Boxes are left, right, top, bottom."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sdk import ModelInfo
from sdk.domain.geometry import Array
from sdk.metrics.boxes import compute_corner_ious

from .samples import Sample

_NON_CONTENT_LABELS = ("header", "footer", "instructor", "handwriting")
_TEXT_LABELS = ("title", "text_box")
_DUPLICATE_IOU = 0.75
_PAGE_AREA = np.array([0.06, 0.94, 0.07, 0.92])
_GUTTERS = (0.025, 0.035)
_MIN_BAND_LENGTHS = (0.12, 0.07)
_MAX_TITLE_HEIGHT = 0.16
_EQUAL_LENGTH_RATIO = 1.4  # bands whose lengths differ by less than this factor are equalized
_MAX_PICTURE_STRETCH = 1.2
_MAX_SIDE_PICTURE_ASPECT = 1.0  # relative to the slide's aspect ratio
_CORE_RADIUS = 0.3  # as a fraction of a box's length; boxes with disjoint cores count as separate


def preprocess_slides(
    samples: Sequence[Sample], model: ModelInfo, notes: Counter[str]
) -> list[Sample]:
    """Drops duplicate frames, and expands tight text boxes to grid cells with even gutters.

    Each slide keeps its rows and columns. One with non-content elements, such as a header or
    the instructor's picture, also yields a sample in which the content alone fills the page.
    """
    label_names, slides = np.array(model.labels), []
    for sample in _drop_duplicates(samples, notes):
        is_content = ~np.isin(label_names[sample.labels], _NON_CONTENT_LABELS)
        content = sample.select_elements(is_content)
        labels = label_names[content.labels]
        if len(labels) > 1:
            full_page = _fit_to_area(_move_picture_aside(content.boxes, labels), labels, _PAGE_AREA)
            if full_page is None:
                notes["slides left out for boxes that lie in no rows or columns"] += 1
                continue
            slides.append(content._replace(boxes=full_page))
        if len(labels) == 1 and is_content.all():
            slides.append(sample)
        elif not is_content.all():
            boxes = sample.boxes.copy()
            if len(labels):
                obstacles = boxes[~is_content & (label_names[sample.labels] != "handwriting")]
                free_area = _find_free_area(content.boxes, obstacles)
                boxes[is_content] = _fit_to_area(content.boxes, labels, free_area)
            if (boxes[:, 1::2] - boxes[:, ::2] > 0.01).all():
                slides.append(sample._replace(boxes=boxes))
    return slides


def _drop_duplicates(samples: Sequence[Sample], notes: Counter[str]) -> Iterator[Sample]:
    previous = None
    for sample in samples:
        if previous is not None and sorted(previous.labels) == sorted(sample.labels):
            iou = compute_corner_ious(
                sample.boxes[:, [0, 2, 1, 3]], previous.boxes[:, [0, 2, 1, 3]]
            )
            if (iou * (sample.labels[:, None] == previous.labels)).max(1).mean() > _DUPLICATE_IOU:
                notes["slides left out as repeats"] += 1
                continue
        yield (previous := sample)


def _move_picture_aside(boxes: Array, labels: Array) -> Array:
    """Moves a slide's only picture, unless it is wide, beside the text, where it can be larger."""
    is_body, is_picture = labels == "text_box", ~np.isin(labels, _TEXT_LABELS)
    if is_picture.sum() != 1 or not is_body.any() or len(_split_into_bands(boxes[:, :2])) > 1:
        return boxes
    left, right, top, bottom = boxes[is_picture][0]
    if right - left > _MAX_SIDE_PICTURE_ASPECT * (bottom - top):
        return boxes
    moved, body = boxes.copy(), boxes[is_body | is_picture]
    columns = [(0, 0.5), (0.5, 1)][:: 1 if left + right > 0.8 else -1]
    moved[is_body, :2] = columns[0]
    moved[is_picture] = *columns[1], body[:, 2].min(), body[:, 3].max()
    text_indices = np.flatnonzero(is_body)[boxes[is_body, 2].argsort()]
    edges = np.linspace(body[:, 2].min(), body[:, 3].max(), len(text_indices) + 1)
    moved[text_indices, 2:] = np.stack([edges[:-1], edges[1:]], 1)
    return moved


def _find_free_area(boxes: Array, obstacles: Array) -> Array:
    """Returns the bounding box of `boxes`, cropped for each obstacle where that loses least."""
    area = np.array([boxes[:, 0].min(), boxes[:, 1].max(), boxes[:, 2].min(), boxes[:, 3].max()])
    for obstacle in obstacles:
        cropped_edges = obstacle[[1, 0, 3, 2]] + np.repeat(_GUTTERS, 2) * [0.5, -0.5, 0.5, -0.5]
        costs = (cropped_edges - area) * [1, -1, 1, -1] / np.repeat(area[1::2] - area[::2], 2)
        if 0 < costs.min() < 0.5:
            area[costs.argmin()] = cropped_edges[costs.argmin()]
    return area


def _fit_to_area(boxes: Array, labels: Array, area: Array) -> Array | None:
    """Lays out `boxes` in `area` by recursive XY-cut. Returns None if no cut separates them."""
    if len(boxes) == 1:
        return _fit_to_cell(boxes[0], labels[0], area)[None]
    for axis in (1, 0):
        spans = boxes[:, 2 * axis :][:, :2]
        if len(bands := _split_into_bands(spans)) > 1:
            break
    else:
        return None
    lengths = np.array([np.ptp(spans[band]) for band in bands]).clip(_MIN_BAND_LENGTHS[axis])
    is_title = np.array([(labels[band] == "title").all() for band in bands])
    if len(body := lengths[~is_title]) and body.max() < _EQUAL_LENGTH_RATIO * body.min():
        lengths[~is_title] = body.mean()
    start, end = area[2 * axis :][:2]
    gutter = min(_GUTTERS[axis], (end - start) / len(bands) / 4)
    available = end - start - gutter * (len(bands) - 1)
    # Titles and captions keep their height, and the other bands divide the remaining space.
    rigid = is_title & (axis == 1)
    if axis and not np.isin(labels, _TEXT_LABELS).all():
        rigid |= [np.isin(labels[band], _TEXT_LABELS).all() for band in bands]
    scales = np.where(rigid, min(1.3, available / lengths.sum()), 0)
    if not rigid.all():
        scales[~rigid] = (available - scales @ lengths) / lengths[~rigid].sum()
    fitted = np.empty_like(boxes)
    for band, length in zip(bands, scales * lengths, strict=True):
        cell = area.copy()
        cell[2 * axis :][:2] = start, start + length
        if (band_boxes := _fit_to_area(boxes[band], labels[band], cell)) is None:
            return None
        fitted[band], start = band_boxes, band_boxes[:, 2 * axis + 1].max() + gutter
    return fitted


def _fit_to_cell(box: Array, label: str, cell: Array) -> Array:
    """Aligns text to the top of `cell`. Centers a picture, and limits its stretch."""
    (left, right, top, bottom), (width, height) = cell, box[1::2] - box[::2]
    if label in _TEXT_LABELS:
        bottom = min(bottom, top + (_MAX_TITLE_HEIGHT if label == "title" else 3 * height + 0.05))
    elif label == "picture":
        excess = right - left - (bottom - top) * max(_MAX_PICTURE_STRETCH * width / height, 1.2)
        left, right = (left + excess / 2, right - excess / 2) if excess > 0.1 else (left, right)
    return np.array([left, right, top, bottom])


def _split_into_bands(spans: Array) -> list[Array]:
    """Returns ordered groups of indices into `spans`, split at each gap between their cores."""
    centers, radii = spans.mean(1), _CORE_RADIUS * (spans[:, 1] - spans[:, 0])
    order = (centers - radii).argsort()
    max_ends = np.maximum.accumulate((centers + radii)[order])
    return np.split(order, 1 + np.flatnonzero((centers - radii)[order][1:] > max_ends[:-1]))
