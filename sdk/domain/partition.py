"""One step of a recursive XY cut, which recovers rows and columns from boxes."""

from collections.abc import Iterable

from .geometry import BoxLike, get_interval


def split_at_gaps[T: BoxLike](boxes: Iterable[T], axis: int, tolerance: float) -> list[list[T]]:
    """Columns for `X_AXIS` and rows for `Y_AXIS`, in order. Two may overlap by `tolerance`."""
    groups: list[list[T]] = []
    group_end = 0.0
    for box in sorted(boxes, key=lambda box: get_interval(box, axis)):
        start, end = get_interval(box, axis)
        if not groups or start >= group_end - tolerance:
            groups.append([])
            group_end = end
        groups[-1].append(box)
        group_end = max(group_end, end)
    return groups
