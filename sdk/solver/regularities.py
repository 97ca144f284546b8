"""Finding the alignments and repeats that a target nearly has. See `edges` for indices."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..lowering.primitives import END, START
from .edges import Edges, Pair, get_center_offset

_SNAP_DISTANCE = (0.009, 0.005)  # fractions of the canvas width and height
_SNAP_FRACTION = 0.15  # of the size of a box
_REPEAT_TOLERANCE, _MAX_REPEAT_ERROR = 0.12, 0.015  # of a repeated size or pitch, and of the canvas
CENTER_TOLERANCE = 0.5  # steps; the center of a box of odd size is off by this much


class Regularities(NamedTuple):
    """The regularities of one axis."""

    edges: Edges  # of the target
    alignments: list[Pair]  # nearly equal edges; a border is the first of its pair
    centered: list[int]  # elements near the center of the canvas
    repeats: list[list[Pair]]  # runs of edge pairs at nearly equal distances: sizes, then pitches

    @property
    def is_exact(self) -> bool:
        """Whether the target already satisfies all of them."""
        edges = self.edges
        return (
            all(edges[i] == edges[j] for i, j in self.alignments)
            and all(abs(get_center_offset(edges, k)) <= CENTER_TOLERANCE for k in self.centered)
            and all(len({edges[j] - edges[i] for i, j in run}) == 1 for run in self.repeats)
        )

    def list_adjacencies(self) -> list[Pair]:
        """An end and a start for each coordinate at which boxes touch."""
        edges, indices = self.edges, range(len(self.edges) - 4, -1, -2)
        starts, ends = {edges[i]: i for i in indices}, {edges[i + 1]: i + 1 for i in indices}
        return [(end, starts[value]) for value, end in ends.items() if value in starts]


def find_regularities(by_axis: Sequence[Edges], axis: int, labels: Sequence[str]) -> Regularities:
    edges = by_axis[axis]
    limit, count = _SNAP_DISTANCE[axis] * edges[-1], len(edges) - 2
    radii = [_SNAP_FRACTION * (edges[i + 1] - edges[i]) for i in range(0, count, 2)]
    radii = [radius if radius < limit else limit for radius in radii]
    orders = [sorted(range(kind, count, 2), key=edges.__getitem__) for kind in (START, END)]
    offsets = [] if axis else [get_center_offset(edges, k) for k in range(count // 2)]
    centered = [k for k, offset in enumerate(offsets) if abs(offset) < radii[k]]
    runs = _find_runs(by_axis, axis, labels, orders[START])
    repeats = [[(start, start + 1) for start in run] for run in runs]
    repeats += [part for run in runs if len(run) > 2 for part in _split_by_pitch(edges, run)]
    return Regularities(edges, _find_alignments(edges, orders, radii), centered, repeats)


def _find_alignments(edges: Edges, orders: list[list[int]], radii: list[float]) -> list[Pair]:
    """`orders` are the sorted starts and the sorted ends, and `radii` are by element."""
    alignments = []
    for border, order in enumerate(orders, len(edges) - 2):
        first, last, last_radius = float("-inf"), 0, 0.0
        for edge in order:
            value, radius = edges[edge], radii[edge // 2]
            if abs(value - edges[border]) <= radius:
                alignments.append((border, edge))
            elif radius >= value - first <= last_radius:
                alignments.append((last, edge))
            else:
                first = value
            last, last_radius = edge, radius
    return alignments


def _find_runs(
    by_axis: Sequence[Edges], axis: int, labels: Sequence[str], starts: list[int]
) -> list[list[int]]:
    """Splits the sorted `starts` into runs: consecutive boxes of one label and a similar size,
    which are nearly aligned on the other axis. A run has at least two boxes."""
    edges, cross_edges = by_axis[axis], by_axis[1 - axis]
    max_offset = 2 * _SNAP_DISTANCE[1 - axis] * cross_edges[-1]
    runs: list[list[int]] = []
    open_runs: dict[str, list[list[int]]] = {label: [] for label in labels}
    for j in starts:
        candidates, extended = open_runs[labels[j // 2]], None
        for run in candidates:
            i = run[-1]
            if (
                abs(cross_edges[i] - cross_edges[j]) <= max_offset
                and abs(cross_edges[i + 1] - cross_edges[j + 1]) <= max_offset
                and edges[j] - edges[i] > (size := edges[i + 1] - edges[i]) / 2
            ):
                candidates.remove(run)
                extended = run if _is_repeat(size, edges[j + 1] - edges[j], edges[-1]) else None
                break
        if extended is None:
            runs.append(extended := [])
        extended.append(j)
        candidates.append(extended)
    return [run for run in runs if len(run) > 1]


def _split_by_pitch(edges: Edges, run: list[int]) -> Iterator[list[Pair]]:
    """The longest parts of `run` with two or more pitches, each similar to the one before it."""
    pairs, first = list(pairwise(run)), 0
    pitches = [edges[j] - edges[i] for i, j in pairs]
    for last in range(1, len(run)):
        if last == len(pairs) or not _is_repeat(pitches[last - 1], pitches[last], edges[-1]):
            if last - first > 1:
                yield pairs[first:last]
            first = last


def _is_repeat(a: float, b: float, length: float) -> bool:
    return abs(a - b) <= min(_REPEAT_TOLERANCE * min(a, b), _MAX_REPEAT_ERROR * length)
