"""The masks, key points and other fields of an annotation, which follow its element's box.

They are in `element.data["annotation"]`, under COCO's field names and in canvas units. Its `bbox`
is the box that the geometry belongs to, so a later change of the element's box can be applied.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np

from .geometry import BoxLike, Canvas
from .limits import MAX_MAGNITUDE
from .masks import decode_mask, encode_mask
from .polygons import (
    Polygon,
    clamp_vertices,
    clip_polygon,
    compute_area,
    compute_scales,
    create_rectangle,
    transform_polygon,
)

Annotation = dict[str, Any]
ANNOTATION_KEY, CONFIDENCE_KEY, TRACK_ID_KEY = "annotation", "confidence", "track_id"
ORIENTED_KEY = "oriented"  # true if the polygon is an oriented box, which must keep four corners


def is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) <= MAX_MAGNITUDE  # type: ignore[arg-type]


def is_number_list(value: object) -> TypeGuard[list[float]]:
    if not isinstance(value, list | tuple) or not {*map(type, value)} <= {int, float}:
        return False
    return not value or (max(map(abs, value)) <= MAX_MAGNITUDE and math.isfinite(sum(value)))


def get_bbox(box: BoxLike) -> list[float]:
    return [box.x, box.y, box.width, box.height]


def get_annotation(data: object) -> Annotation | None:
    """The annotation in an element's `data`, which may be any JSON value."""
    annotation = data.get(ANNOTATION_KEY) if isinstance(data, dict) else None
    if isinstance(annotation, dict) and is_number_list(bbox := annotation.get("bbox")):
        return annotation if len(bbox) == 4 else None
    return None


def get_number(data: object, key: str) -> float | None:
    value = data.get(key) if isinstance(data, dict) else None
    return value if is_number(value) else None


def get_polygons(annotation: Annotation) -> list[Polygon]:
    """Also accepts a single polygon without the outer list, which some tools write."""
    segmentation = annotation.get("segmentation")
    if not isinstance(segmentation, list | tuple) or not segmentation:
        return []
    parts = [segmentation] if is_number(segmentation[0]) else segmentation
    return [
        list(part)
        for part in parts
        if is_number_list(part) and len(part) >= 6 and len(part) % 2 == 0
    ]


def get_keypoints(annotation: Annotation) -> list[list[float]]:
    """Each is [x, y, visibility]. An unlabelled key point is at (0, 0)."""
    values = annotation.get("keypoints")
    if not is_number_list(values) or len(values) % 3:
        return []
    return [list(values[start : start + 3]) for start in range(0, len(values), 3)]


def clip_bbox(bbox: Sequence[float], canvas: Canvas) -> list[float]:
    """An axis that is within the canvas keeps its exact values."""
    clipped = list(bbox)
    for axis, side in enumerate((canvas.width, canvas.height)):
        start, end = bbox[axis], bbox[axis] + bbox[axis + 2]
        if start < 0 or end - side > side * 1e-12:
            start, end = min(max(start, 0), side), min(max(end, 0), side)
            clipped[axis], clipped[axis + 2] = start, round(end - start, 12)
    return clipped


def fit_annotation(annotation: Annotation, bbox: Sequence[float], canvas: Canvas) -> Annotation:
    """The geometry is clipped if `bbox` is the old box clipped, and otherwise moved and scaled."""
    if list(bbox) == list(annotation["bbox"]):
        return annotation
    clipped = clip_bbox(annotation["bbox"], canvas)
    if clipped != list(annotation["bbox"]) and np.allclose(bbox, clipped, 0, canvas.tolerance):
        return clip_annotation(annotation, canvas) | {"bbox": list(bbox)}
    return _transform_annotation(annotation, list(bbox), canvas)


def clip_annotation(annotation: Annotation, canvas: Canvas) -> Annotation:
    """Key points outside the canvas become unlabelled. An RLE mask is always within it."""
    bbox = clip_bbox(annotation["bbox"], canvas)
    clip = clamp_vertices if annotation.get(ORIENTED_KEY) else clip_polygon
    polygons = [clip(polygon, canvas) for polygon in get_polygons(annotation)]
    if polygons and not any(polygons):  # pycocotools rejects an empty list of polygons
        polygons = [create_rectangle(bbox)]
    keypoints: list[list[float]] = [
        point if 0 <= point[0] <= canvas.width and 0 <= point[1] <= canvas.height else [0, 0, 0]
        for point in get_keypoints(annotation)
    ]
    mask_area_scale = 1 if isinstance(annotation.get("segmentation"), dict) else None
    return _replace_geometry(
        annotation, bbox, [*filter(None, polygons)], keypoints, mask_area_scale
    )


def _transform_annotation(annotation: Annotation, bbox: list[float], canvas: Canvas) -> Annotation:
    old_bbox = annotation["bbox"]
    scales = compute_scales(old_bbox, bbox)
    polygons = [transform_polygon(polygon, old_bbox, bbox) for polygon in get_polygons(annotation)]
    keypoints = [
        [*transform_polygon([x, y], old_bbox, bbox), visibility] if x or y else [x, y, visibility]
        for x, y, visibility in get_keypoints(annotation)
    ]
    result = _replace_geometry(annotation, bbox, polygons, keypoints, scales[0] * scales[1])
    if isinstance(rle := annotation.get("segmentation"), dict):
        # Nearest-neighbour resampling: each new pixel's centre is mapped back to the old mask.
        padded, indices = np.pad(decode_mask(rle), 1), []
        for axis, side in enumerate((canvas.width, canvas.height)):
            centers = (np.arange(round(side)) + 0.5 - bbox[axis]) / (scales[axis] or 1e-9)
            old_pixels = np.floor(centers + old_bbox[axis]) + 1
            indices.append(np.clip(old_pixels, 0, padded.shape[1 - axis] - 1).astype(int))
        mask = padded[np.ix_(indices[1], indices[0])]
        result["segmentation"] = rle | encode_mask(mask, isinstance(rle["counts"], str))
    return result


def _replace_geometry(
    annotation: Annotation,
    bbox: list[float],
    polygons: list[Polygon],
    keypoints: list[list[float]],
    area_scale: float | None,
) -> Annotation:
    """Updates `area` and `num_keypoints` too. If `area_scale` is None, it is computed."""
    result = annotation | {"bbox": bbox}
    old_bbox, old_polygons = annotation["bbox"], get_polygons(annotation)
    if old_polygons == [create_rectangle(old_bbox)]:
        polygons = [create_rectangle(bbox)]
    if polygons != old_polygons:
        result["segmentation"] = polygons
    if keypoints and keypoints != get_keypoints(annotation):
        result["keypoints"] = [value for point in keypoints for value in point]
        if "num_keypoints" in result:
            result["num_keypoints"] = sum(visibility > 0 for _, _, visibility in keypoints)
    if is_number(area := annotation.get("area")):
        old_area, new_area = old_bbox[2] * old_bbox[3], bbox[2] * bbox[3]
        if area == old_area and area_scale != 1:
            result["area"] = new_area
        else:
            if old_polygons:
                old_area, new_area = compute_area(old_polygons), compute_area(polygons)
            if area_scale is None:
                area_scale = new_area / old_area if old_area else 1
            result["area"] = area if area_scale == 1 else round(area * area_scale, 10)
    return result
