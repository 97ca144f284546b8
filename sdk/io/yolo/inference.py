"""Inferring the row format from all the rows of a data set."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

import attrs

from ...errors import SpecError
from .config import DatasetConfig
from .rows import RowFormat, is_large_integer

_SAMPLE_SIZE = 100


class Row(NamedTuple):
    path: str
    line_number: int
    tokens: list[str]


def infer_row_format(rows: Iterable[Row], config: DatasetConfig) -> RowFormat:
    """`rows` have more than a class and a box. Malformed rows are left to `decode_row`."""
    sample: list[Row] = []
    # One row for each length and type of last value distinguishes track ids from coordinates.
    examples: dict[tuple[int, bool, bool], Row] = {}
    for row in rows:
        with suppress(ValueError):
            ends_in_one = row.tokens[-1] == "1" and not row.tokens[-2].isdecimal()
            key = len(row.tokens), is_large_integer(row.tokens[-1]), ends_in_one
            examples.setdefault(key, row)
            if len(sample) < _SAMPLE_SIZE and len(row.tokens) > 6 and [*map(float, row.tokens)]:
                sample.append(row)
    lengths = {length for length, _, _ in examples}
    shape = config.keypoint_shape
    if shape is None and config.task not in ("segment", "obb") and sample:
        shape = _infer_keypoint_shape(sample, lengths, config.task)
    row_format = RowFormat(shape, has_track_ids=True)
    has_track_ids = config.has_track_ids
    if has_track_ids is None:
        has_track_ids = any(
            is_large and row_format.count_coordinates(row.tokens) < length - 1
            for (length, is_large, _), row in examples.items()
        )
        final_ones = [length % 2 and is_one for length, _, is_one in examples if length > 6]
        if sample and all(final_ones) and not (has_track_ids or shape):
            has_track_ids = config.task == "detect"
            if config.task is None and (7 in lengths or len(sample) >= 3):
                ambiguity = "the last value, 1, may be a track id or a polygon's coordinate"
                _raise_ambiguity(sample[0], ambiguity, "`track_ids: true` or `track_ids: false`")
    row_format = RowFormat(shape, has_track_ids)
    counts = {row_format.count_coordinates(row.tokens) for row in examples.values()} - {4}
    if shape or not counts:
        return row_format
    is_oriented = counts == {8} and config.task != "segment"
    return attrs.evolve(row_format, has_polygons=True, is_oriented=is_oriented)


def _infer_keypoint_shape(
    sample: Sequence[Row], lengths: set[int], task: str | None
) -> tuple[int, int] | None:
    """A visibility of 2 cannot be a coordinate, so it implies a pose. No other value does."""
    length = min(len(row.tokens) for row in sample)
    if max(lengths) - length > 1:  # only the track id may be missing from some rows
        return None
    rows = [[*map(float, row.tokens[1:length])] for row in sample]
    point_count = (length - 5) // 3
    flags = {flag for row in rows for flag in row[6 : 4 + 3 * point_count : 3]}
    if point_count > 1 and 2 in flags and flags <= {0, 1, 2}:
        return point_count, 3
    has_flags = bool(flags) and flags <= {0, 1, 2} and (point_count > 1 or length == 8)
    if task == "pose" or 3 * sum(_is_pose_like(row, has_flags) for row in rows) >= len(rows):
        keys = "`kpt_shape: [point count, 2 or 3]` or `task: segment`"
        _raise_ambiguity(sample[0], "the row may be a pose or a polygon", keys)
    return None


def _is_pose_like(values: list[float], has_flags: bool) -> bool:
    """Whether the points lie in the leading box, and have visibility flags or form no polygon."""
    import shapely

    x, y, width, height = values[:4]
    for dimensions in (3,) if has_flags else (2, 3):
        point_values = values[4:]
        points = list(zip(point_values[::dimensions], point_values[1::dimensions], strict=False))
        # The last pair may be a confidence and a track id.
        points = [point for point in (points[:-1] if len(points) > 2 else points) if max(point) > 0]
        inside = [abs(px - x) <= 0.6 * width and abs(py - y) <= 0.6 * height for px, py in points]
        if has_flags:
            return bool(points) and all(inside)
        if len(points) > 1 and sum(inside) >= 0.9 * len(points):
            vertices = list(zip(values[::2], values[1::2], strict=False))
            outlines = [vertices, vertices[:-1]] if len(values) > 9 else [vertices]
            with suppress(ValueError, shapely.errors.ShapelyError):
                return not any(shapely.LinearRing(outline).is_simple for outline in outlines)
    return False


def _raise_ambiguity(row: Row, ambiguity: str, keys: str) -> NoReturn:
    message = f"line {row.line_number}: {ambiguity}; add {keys} to the data set's data.yaml"
    raise SpecError.at("$", f"{message} (in {row.path})")
