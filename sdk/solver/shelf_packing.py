"""Warm starts by shelf packing, for dense problems where the proposal is a poor starting point."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..domain.geometry import Array
from ..lowering.primitives import END, SIZE, START
from ..lowering.table import ConstraintTable
from .points import from_spans, get_spans
from .propagation import Ranges


def pack_shelves(table: ConstraintTable, ranges: Ranges, target: Array) -> Iterator[Array]:
    """Packs the largest disjoint set of boxes on shelves at their minimum sizes: by next fit in the
    order of each constraint on that set, then by first fit in decreasing height.

    Sizes are rounded up to integer steps, unless the boxes fit only without rounding.
    """
    if not table.disjoint:
        return
    largest = max((item.elements for _, item in table.disjoint), key=len)
    groups = [item for _, item in table.disjoint if set(item.elements) == set(largest)]
    gap, members = max(group.gap for group in groups), list(largest)
    lows, highs = map(get_spans, ranges)
    corner, limits = lows[members, :, START].min(0), highs[members, :, END].max(0) + table.epsilon
    exact_sizes, integer_sizes = lows[..., SIZE], np.ceil(lows[..., SIZE] - 1e-6)

    def pack_boxes(order: Sequence[int], open_count: int, min_sizes: Array) -> Array:
        starts, sizes = (get_spans(target)[..., kind].copy() for kind in (START, SIZE))
        sizes[members] = min_sizes[members]
        shelves: list[list[float]] = []  # the x and y of the next box on each shelf
        left, bottom = corner
        for element in order:
            width, height = sizes[element]
            shelf = next((s for s in shelves[-open_count:] if s[0] + width <= limits[0]), None)
            if shelf is None:
                shelves.append(shelf := [left, bottom])
            starts[element] = shelf
            shelf[0] += width + gap
            bottom = max(bottom, shelf[1] + height + gap)
        return from_spans(starts, sizes)

    by_height = sorted(members, key=lambda element: -integer_sizes[element, 1])
    next_fits = dict.fromkeys((group.elements, 1) for group in groups)
    for order, open_count in (*next_fits, (by_height, len(members))):
        packings = [pack_boxes(order, open_count, sizes) for sizes in (integer_sizes, exact_sizes)]
        fitting = (item for item in packings if (get_spans(item)[members, :, END] <= limits).all())
        yield next(fitting, packings[0])
