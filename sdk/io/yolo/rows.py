"""One row of a label file. Coordinates are fractions of the image.

    class  center_x center_y width height                    [confidence] [track id]
    class  center_x center_y width height  x y [visibility] ...  [confidence] [track id]
    class  x y  x y  x y ...                                 [confidence] [track id]

These are a box, a pose, and a polygon. A polygon of four corners may be an oriented box.
"""

import math
from collections.abc import Sequence
from typing import Any

import attrs

from ...domain.annotations import (
    ANNOTATION_KEY,
    CONFIDENCE_KEY,
    ORIENTED_KEY,
    TRACK_ID_KEY,
    Annotation,
    clip_annotation,
    clip_bbox,
    fit_annotation,
    get_annotation,
    get_bbox,
    get_keypoints,
    get_number,
    get_polygons,
    is_number_list,
)
from ...domain.field_types import reject_value
from ...domain.geometry import Canvas, to_int_if_integral
from ...domain.layout import Element
from ...domain.masks import decode_mask, trace_mask
from ...domain.polygons import compute_bbox, create_rectangle, join_polygons
from ..records import parse_numbers

_MAX_FRACTION = 2  # a greater size is in pixels
_VISIBLE = 2


@attrs.frozen
class RowFormat:
    """The properties of a data set's rows that their lengths do not determine."""

    keypoint_shape: tuple[int, int] | None = None
    has_track_ids: bool = False
    has_polygons: bool = False
    is_oriented: bool = False

    def count_coordinates(self, tokens: Sequence[str]) -> int:
        """Counts the tokens other than the class, the confidence and the track id."""
        count = len(tokens) - 1
        if self.keypoint_shape and count >= 4 + math.prod(self.keypoint_shape):
            return 4 + math.prod(self.keypoint_shape)
        if self.keypoint_shape or count < 6:
            return 4
        return count - 1 if count % 2 else count - 2 * self.is_track_id(tokens[-1])

    def is_track_id(self, token: str) -> bool:
        return self.has_track_ids and (token.isdecimal() or is_large_integer(token))


def is_large_integer(token: str) -> bool:
    """Whether `token` is too large for a fraction or a confidence, so must be a track id."""
    return float(token) >= 2 and float(token).is_integer()


def decode_row(line: str, canvas: Canvas, row_format: RowFormat) -> tuple[float, list[float], Any]:
    """The class id, the box in canvas units, and the element's `data`."""
    numbers = parse_numbers(line)
    if len(numbers) < 5:
        reject_value("a class, then a center and a size or the vertices of a polygon", line.strip())
    if not is_number_list(numbers):
        reject_value("finite numbers of at most 1e9", line.strip())
    tokens = line.split()
    count = row_format.count_coordinates(tokens)
    coordinates, extras = numbers[1 : count + 1], numbers[count + 1 :]
    if len(extras) > 2:
        reject_value(
            f"a box and the keypoints of kpt_shape {row_format.keypoint_shape}", line.strip()
        )
    is_polygon = count > 4 and not row_format.keypoint_shape
    if max(coordinates if is_polygon else coordinates[2:4]) > _MAX_FRACTION:
        reject_value("in fractions of the image", line.strip())
    data: dict[str, Any] = {}
    if is_polygon:
        polygon = _scale(coordinates, canvas)
        bbox = compute_bbox(polygon)
        oriented = {ORIENTED_KEY: True} if row_format.is_oriented else {}
        data[ANNOTATION_KEY] = {"bbox": bbox, "segmentation": [polygon], **oriented}
    else:
        x, y, width, height = coordinates[:4]
        bbox = _scale([x - width / 2, y - height / 2, width, height], canvas)
        if count > 4 and row_format.keypoint_shape:
            keypoints = _decode_keypoints(coordinates[4:], row_format.keypoint_shape[1], canvas)
            data[ANNOTATION_KEY] = {"bbox": bbox, "keypoints": keypoints}
    if len(extras) == 2 or (extras and row_format.is_track_id(tokens[-1])):
        data[TRACK_ID_KEY] = to_int_if_integral(extras.pop())
    if extras:
        data[CONFIDENCE_KEY] = extras[0]
    return numbers[0], bbox, data or None


def _scale(coordinates: Sequence[float], canvas: Canvas) -> list[float]:
    sides = canvas.width, canvas.height
    return [round(value * sides[index % 2], 12) for index, value in enumerate(coordinates)]


def _decode_keypoints(values: list[float], dimensions: int, canvas: Canvas) -> list[float]:
    keypoints: list[float] = []
    for start in range(0, len(values), dimensions):
        x, y = _scale(values[start : start + 2], canvas)
        if dimensions == 3:
            keypoints += x, y, to_int_if_integral(values[start + 2])
        else:
            keypoints += (x, y, _VISIBLE) if min(x, y) >= 0 and (x or y) else (0, 0, 0)
    return keypoints


def has_polygon(element: Element) -> bool:
    """False for the placeholder rectangle that COCO tools write when there is no mask."""
    annotation = get_annotation(element.data) or {}
    if isinstance(annotation.get("segmentation"), dict):
        return True
    if not (polygons := get_polygons(annotation)):
        return False
    if "category_id" not in annotation or annotation.get(ORIENTED_KEY) or len(polygons) > 1:
        return True
    corners = {round(value, 6) for value in create_rectangle(annotation["bbox"])}
    return len(polygons[0]) not in (8, 10) or {round(value, 6) for value in polygons[0]} != corners


def encode_row(
    element: Element,
    canvas: Canvas,
    class_id: int,
    keypoint_shape: tuple[int, int] | None,
    as_polygon: bool,
    clip: bool = True,
) -> list[str]:
    bbox, annotation = get_bbox(element), Annotation()
    if (keypoint_shape or as_polygon) and (embedded := get_annotation(element.data)):
        annotation = fit_annotation(embedded, bbox, canvas)
        annotation = clip_annotation(annotation, canvas) if clip else annotation
    x, y, width, height = bbox = clip_bbox(bbox, canvas) if clip else bbox
    coordinates = [x + width / 2, y + height / 2, width, height]
    if as_polygon:
        rle = annotation.get("segmentation")
        parts = trace_mask(decode_mask(rle)) if isinstance(rle, dict) else get_polygons(annotation)
        coordinates = join_polygons(parts) if parts else create_rectangle(bbox)
    tokens = [str(class_id), *_format_fractions(coordinates, canvas)]
    if keypoint_shape:
        point_count, dimensions = keypoint_shape
        padded_keypoints = get_keypoints(annotation) + [[0, 0, 0]] * point_count
        for x, y, visibility in padded_keypoints[:point_count]:
            tokens += [*_format_fractions([x, y], canvas), f"{visibility:.8g}"][:dimensions]
    if (confidence := get_number(element.data, CONFIDENCE_KEY)) is not None:
        tokens.append(repr(float(confidence)))
    if (track_id := get_number(element.data, TRACK_ID_KEY)) is not None and track_id >= 0:
        tokens.append(str(int(track_id)))
    return tokens


def _format_fractions(coordinates: Sequence[float], canvas: Canvas) -> list[str]:
    sides = canvas.width, canvas.height
    return [f"{value / sides[index % 2]:z.8f}" for index, value in enumerate(coordinates)]
