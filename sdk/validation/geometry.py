"""Distances between boxes. Axis 0 is x and axis 1 is y."""

from ..domain.geometry import BoxLike, get_interval


def compute_overlap(a: BoxLike, b: BoxLike, axis: int) -> float:
    """The length of the intersection of `a` and `b` on `axis`; negative for a gap."""
    (a_start, a_end), (b_start, b_end) = get_interval(a, axis), get_interval(b, axis)
    return min(a_end, b_end) - max(a_start, b_start)


def compute_clearances(inner: BoxLike, outer: BoxLike) -> dict[str, float]:
    return {
        "top": inner.top - outer.top,
        "right": outer.right - inner.right,
        "bottom": outer.bottom - inner.bottom,
        "left": inner.left - outer.left,
    }
