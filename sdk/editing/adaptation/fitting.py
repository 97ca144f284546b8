"""Choosing the scale at which reflowed boxes suit a canvas."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...domain.geometry import Canvas, to_int_if_integral
from .flow_blocks import Block
from .reflow import Reflow
from .stretching import Placement, Placements, Rectangle, map_box, stretch_content
from .structure import Node, compute_tolerance

_SCALE_STEP = 0.94
_MAX_STEP_COUNT = 60
_SPLIT_COST = 0.12
_EMPTY_HEIGHT_WEIGHT, _DISTORTION_WEIGHT = 0.8, 0.35


class _Fit(NamedTuple):
    cost: float
    block: Block
    page: Rectangle  # the canvas, in the units of the source


def reflow_structure(
    root: Node, source: Canvas, target: Canvas, ideal_scale: float
) -> tuple[Canvas, Placements]:
    """The placements on `target`, at `ideal_scale` or less, and `target` with its height."""
    tolerance = compute_tolerance(source)
    if target.is_open:
        page = Rectangle(0, 0, target.width / ideal_scale, source.height)
        block = _flow_page(root, source, page, splits_columns=False)
        height = math.ceil(block.height * ideal_scale / target.step) * target.step
        target = Canvas(target.width, to_int_if_integral(round(max(height, target.step), 9)))
        page = Rectangle(0, 0, page.width, target.height / ideal_scale)
    else:
        fits = list(_iter_fits(root, source, target, ideal_scale))
        if not fits:
            return target, stretch_content([root], source.box, target.box, tolerance)
        _, block, page = min(fits, key=lambda fit: fit.cost)
    placements: Placements = {}
    for node, box, includes_children in block.place(0, 0, page.height):
        box = map_box(box, page, target.box)
        if node.element:
            placements[node.element.id] = Placement(box, target.width / page.width)
        if includes_children and node.children:
            placements |= stretch_content(node.children, node, box, tolerance)
    return target, placements


def _flow_page(root: Node, source: Canvas, page: Rectangle, splits_columns: bool) -> Block:
    return Reflow(root, source, page, splits_columns).flow_frame(root, source.box, page.width, None)


def _iter_fits(root: Node, source: Canvas, target: Canvas, ideal_scale: float) -> Iterator[_Fit]:
    """At the largest scale that fits, with and without splitting columns."""
    for splits_columns in (False, True):
        for step in range(_MAX_STEP_COUNT):
            scale = ideal_scale * _SCALE_STEP**step
            page = Rectangle(0, 0, target.width / scale, target.height / scale)
            if (block := _flow_page(root, source, page, splits_columns)).height <= page.height:
                cost = math.log(ideal_scale / scale) + _SPLIT_COST * splits_columns
                cost += _EMPTY_HEIGHT_WEIGHT * (1 - block.height / page.height)
                yield _Fit(cost + _DISTORTION_WEIGHT * _compute_distortion(block), block, page)
                break


def _compute_distortion(block: Block) -> float:
    """The mean change of a node's width, as a logarithm."""
    placed = block.place(0, 0, block.height)
    ratios = [box.width / node.width for node, box, _ in placed if box.width and node.width]
    return sum(abs(math.log(ratio)) for ratio in ratios) / max(len(ratios), 1)
