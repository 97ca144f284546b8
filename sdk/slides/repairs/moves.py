"""Translations that could remove a violation, each with a cost for how much it shows."""

import math
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from ...domain.layout import Element, Layout
from ...io.pptx.deck import get_slide_record
from ..checks.extents import Extent
from ..roles import has_label, is_plain_text, translate_element
from .assessment import Assessment, Footprint
from .problem import RepairProblem

GAP = 6  # between a shape that moves and its neighbors
_TIGHT_GAP_COST = 0.1
_TEXT_PADDING = 0.35  # in em, around words; half of it clears their descenders
_MARGIN_FRACTION = 0.04  # of the slide's side, for text that returns to the slide
_MAX_SHIFT_FRACTION = 0.25  # of the slide's side, unless the shape itself is larger
_TITLE_WEIGHT, _COMPANION_WEIGHT, _RESTORING_WEIGHT = 4, 0.3, 0.1
_DIAGONAL_COST, _MISALIGNMENT_COST = 0.03, 0.04
_MAX_NEIGHBOR_COUNT, _MAX_PLACEMENT_COUNT, _MAX_PUSHED_COUNT = 16, 5, 6


class Edit(NamedTuple):
    """A cost of 1 is that of moving a shape by the mean side of the slide."""

    cost: float
    elements: Sequence[Element]
    is_restored: bool = False  # a placeholder returns to the position of its slide layout


def compute_distance_cost(slide: Layout, distance: float) -> float:
    return distance / math.sqrt(slide.canvas.width * slide.canvas.height)


def list_moves(problem: RepairProblem, state: Assessment) -> Iterator[Edit]:
    """`state` is the slide of `problem`, in which the parties may have been resized."""
    slide = state.slide
    for party in problem.parties:
        if not isinstance(id_ := party.key, str) or not problem.is_movable(id_):
            continue
        ids = problem.list_companions(id_)
        others = problem.opposed - {party} if party is problem.parties[0] else {problem.parties[0]}
        if party is problem.panel or any(other.key in ids for other in others):
            continue
        if not all(map(problem.is_movable, ids)):
            continue
        element, default = slide[id_], get_slide_record(slide).template_boxes.get(id_)
        if default and abs(default.width - element.width) < 1 and default != element.box:
            edit = _build_edit(slide, ids, default.x - element.x, default.y - element.y)
            is_stray = has_label(element, "title") or problem.violation.type == "bounds"
            if is_stray or abs(default.height - element.height) < 1:
                yield edit._replace(cost=edit.cost * _RESTORING_WEIGHT, is_restored=True)
        for gap, cost in ((GAP, 0), (0, _TIGHT_GAP_COST)):
            for shift, penalty in _find_placements(problem, state, ids, id_, gap):
                edit = _build_edit(slide, ids, shift.real, shift.imag)
                yield edit._replace(cost=edit.cost + cost + penalty)
        yield from _push_neighbors(problem, state, ids, [state.by_key[o.key] for o in others])


def _build_edit(slide: Layout, ids: Set[str], dx: float, dy: float) -> Edit:
    elements = [translate_element(e, round(dx, 4), round(dy, 4)) for e in slide if e.id in ids]
    weight: float = _TITLE_WEIGHT if any(has_label(e, "title") for e in elements) else 1
    weight += _COMPANION_WEIGHT * math.log2(len(elements))
    cost = weight * compute_distance_cost(slide, abs(dx) + abs(dy))
    return Edit(cost + _DIAGONAL_COST * bool(dx and dy), elements)


def pad_extent(footprint: Footprint, scale: float = 1) -> Extent:
    return footprint.extent.expand(scale * _TEXT_PADDING * footprint.font_size)


def compute_crowding(problem: RepairProblem, result: Assessment, is_restored: bool) -> float:
    """From 0 to 1: how much of its padding or margin a changed shape has lost, at worst."""
    crowding = 0.0
    for old in problem.start.footprints:
        if (
            new := result.by_key.get(old.key, old)
        ).extent == old.extent or old.key not in result.slide:
            continue
        if new.font_size and not is_restored:
            region = find_region(problem, result, str(old.key), GAP)
            margin = _MARGIN_FRACTION * result.slide_extent.width
            excess = max(region.top - new.extent.top, new.extent.bottom - region.bottom)
            side_excess = result.slide_extent.expand(-GAP).compute_excess(new.extent)
            crowding = max(crowding, excess / margin, side_excess / GAP * (side_excess > 0.5))
        for other in list_obstacles(problem, result, {str(old.key)}):
            before = problem.start.by_key[other.key]
            was_near = pad_extent(old).intersect(pad_extent(before)).area and not old.meets(before)
            overlap = pad_extent(new).intersect(pad_extent(other))
            if overlap.area and not was_near and not other.holds(new):
                padding = _TEXT_PADDING * (new.font_size + other.font_size)
                crowding = max(crowding, min(overlap.width, overlap.height) / (padding or 1))
    return min(crowding, 1)


def find_region(problem: RepairProblem, state: Assessment, id_: str, gap: float) -> Extent:
    """Where `id_` must stay: on the slide, and on each surface that holds it."""
    old, slide = problem.start.by_key[id_], state.slide_extent
    is_text = bool(old.font_size) or is_plain_text(state.slide[id_])
    margin = _MARGIN_FRACTION * slide.width if is_text and gap else gap
    region = _inset_extent(slide, old.extent, margin)
    for surface in problem.start.footprints[: problem.start.footprints.index(old)]:
        is_holder = surface.holds(old) and not {surface, old} <= problem.opposed
        if is_holder or (surface is problem.panel and old is problem.parties[0]):
            region = region.intersect(
                _inset_extent(state.by_key[surface.key].extent, old.extent, gap)
            )
    return region


def _inset_extent(outer: Extent, inner: Extent, margin: float) -> Extent:
    """`outer` less `margin`, or less the distance of `inner` from an edge if that is smaller."""
    signs = 1, 1, -1, -1
    distances = (
        sign * (edge - limit) for sign, edge, limit in zip(signs, inner, outer, strict=True)
    )
    insets = (
        margin if distance < -0.01 else min(max(distance, 0), margin) for distance in distances
    )
    return Extent(*(e + sign * inset for e, sign, inset in zip(outer, signs, insets, strict=True)))


def list_obstacles(problem: RepairProblem, state: Assessment, ids: Set[str]) -> list[Footprint]:
    """What the elements `ids` must avoid: all but what they already meet without a violation."""
    movers = [problem.start.by_key[id_] for id_ in ids if id_ in problem.start.by_key]
    steps = int(np.bitwise_or.reduce(np.array([mover.steps for mover in movers], object)))
    conflicts = {
        id_ for _, *pair in problem.start.required_keys if not ids.isdisjoint(pair) for id_ in pair
    }
    return [
        state.by_key.get(other.key, other)
        for other in problem.start.footprints
        if other.key not in ids and other.steps & steps and other is not problem.panel
        if other in problem.opposed or other.key in conflicts or not any(map(other.meets, movers))
    ]


def _find_shift_ranges(
    problem: RepairProblem, state: Assessment, extent: Extent, id_: str, gap: float
) -> list[tuple[float, float]]:
    """On each axis, the least and the greatest shift of `extent`, which moves with `id_`."""
    slide, ranges = state.slide_extent, []
    if problem.panel or (slide.compute_excess(extent) > 0 and problem.violation.type != "bounds"):
        extent = state.by_key[id_].extent  # its companions may bleed
    region, outer = (find_region(problem, state, id_, margin) for margin in (gap, 0))
    for axis in (0, 1):
        low, high = region[axis] - extent[axis], region[axis + 2] - extent[axis + 2]
        if not axis and outer.left <= extent.left and extent.right <= outer.right:
            low, high = min(low, 0), max(high, 0)  # rewrapped text may reach into the margin
        length = extent[axis + 2] - extent[axis] + 4 * GAP
        limit = max(_MAX_SHIFT_FRACTION * slide[axis + 2], length) + max(low, -high, 0)
        ranges.append((max(low, -limit), min(high, limit)))
    return ranges


def _find_placements(
    problem: RepairProblem, state: Assessment, ids: Set[str], id_: str, gap: float
) -> Iterator[tuple[complex, float]]:
    """The smallest shifts into free space, each with a cost unless it aligns left edges."""
    members, scale = [state.by_key[key] for key in ids if key in state.by_key], 1 if gap else 0.5
    extent = Extent.enclose(member.extent for member in members)
    padded = Extent.enclose(pad_extent(member, scale) for member in members).expand(gap)
    footprints = list_obstacles(problem, state, ids)
    obstacles = np.array([pad_extent(footprint, scale) for footprint in footprints]).reshape(-1, 4)
    can_hold = np.array([f.is_surface and f.key not in state.slide for f in footprints], bool)
    distances = np.maximum(obstacles[:, :2] - extent[2:], extent[:2] - obstacles[:, 2:]).max(1)
    near = obstacles[np.argsort(distances, kind="stable")[:_MAX_NEIGHBOR_COUNT]]
    left = state.by_key[id_].extent.left
    others = (f for f in state.footprints if f.key not in ids and f.key in state.slide)
    aligned = [dx if abs(dx := other.extent.left - left) > 2 else 0 for other in others]
    shifts, overlaps, insides = [], [], []  # for each axis; the last two are [shifts, obstacles]
    for axis, (low, high) in enumerate(_find_shift_ranges(problem, state, extent, id_, gap)):
        start, end = padded[axis::2]
        edges = np.concatenate([near[:, axis::2].ravel(), obstacles[can_hold, axis::2].ravel()])
        values = np.unique([0, low, high, *(edges - start), *(edges - end), *aligned * (not axis)])
        values = values[(values >= low - 1e-6) & (values <= high + 1e-6), None]
        lengths = np.minimum(values + end, obstacles[:, axis + 2])
        lengths -= np.maximum(values + start, obstacles[:, axis])
        shifts.append(values[:, 0])
        overlaps.append((lengths > 1e-3).astype(float))
        insides.append(((lengths > end - start - 1e-3) & can_hold).astype(float))
    x_indexes, y_indexes = np.nonzero(overlaps[0] @ overlaps[1].T <= insides[0] @ insides[1].T)
    dxs, dys = shifts[0][x_indexes], shifts[1][y_indexes]
    penalties = _MISALIGNMENT_COST * ~np.isin(dxs, aligned)
    costs = compute_distance_cost(state.slide, 1) * (np.abs(dxs) + np.abs(dys)) + penalties
    order = np.argsort(costs + _DIAGONAL_COST * (dxs * dys != 0), kind="stable")
    # The best of each direction, since the nearest may all break the reading order.
    _, firsts = np.unique(np.sign(dxs[order]) + 3 * np.sign(dys[order]), return_index=True)
    for index in order[np.sort(firsts)[:_MAX_PLACEMENT_COUNT]]:
        if dxs[index] or dys[index]:
            yield complex(dxs[index], dys[index]), float(penalties[index])


def _push_neighbors(
    problem: RepairProblem, state: Assessment, ids: Set[str], opponents: Sequence[Footprint]
) -> Iterator[Edit]:
    """Moves `ids` below `opponents`, with everything that is in the way."""
    members = [state.by_key[key] for key in ids if key in state.by_key]
    if not opponents:
        return
    bottom = max(pad_extent(opponent).bottom for opponent in opponents)
    dy, pushed = bottom + GAP - min(pad_extent(member).top for member in members), set(ids)
    if not 0 < dy <= _MAX_SHIFT_FRACTION * state.slide.canvas.height:
        return
    for _ in range(_MAX_PUSHED_COUNT):
        moved = [
            f._replace(extent=pad_extent(f).translate(0, dy))
            for f in state.footprints
            if f.key in pushed
        ]
        hits = [o.key for o in list_obstacles(problem, state, pushed) if any(map(o.meets, moved))]
        if not hits and pushed != ids:
            yield _build_edit(state.slide, pushed, 0, dy)
        if not hits or not problem.is_movable(hits[0]):
            return
        pushed |= problem.list_companions(str(hits[0]))
        if not all(map(problem.is_movable, pushed)) or any(o.key in pushed for o in opponents):
            return
