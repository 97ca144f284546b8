"""Comparing candidates by their placed boxes."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from sdk import Problem
from sdk.domain.pages import FitLevel
from sdk.domain.roles import PROSE_ROLES
from sdk.validation.validator import build_report

from . import costs
from .blocks import Placement
from .hints import NO_LIMITS
from .placement import Candidate, build_layout
from .presets import Metrics
from .tree import MEDIA_ROLES, Node

_MIN_MEDIA_AREA = 0.125  # of a slide or a poster
# For a comfortable fit.
_MIN_MEDIA_SIZE = 13  # in multiples of the minimum font size, on the longer side
_MIN_COLUMN_WIDTH = 5.5  # in em
_MIN_COVER_WIDTH = 0.9  # of its card

_DRAFT_WEIGHT = 8.0
_MIN_DIFFERENCE = 0.07  # the mean shift of a box, in fractions of the canvas


def compute_flaw_cost(candidate: Candidate, canvas_width: int) -> float:
    """For siblings out of reading order, and for media that are too small."""
    placements, cost = candidate.placements, 0.0
    siblings: dict[str | None, list[Placement]] = defaultdict(list)
    for placement in placements:
        # In a series, a caption floats with its image.
        is_floating = placement.node.is_floating or (
            candidate.metrics.style.is_series and placement.node.role == "caption"
        )
        if placement.node.element and not is_floating:
            siblings[placement.node.element.parent].append(placement)
    for a, b in (pair for members in siblings.values() for pair in pairwise(members)):
        is_right = b.x >= a.x + a.width and b.y + b.height > a.y
        if not (is_right or b.y >= a.y + a.height or b.node.order < a.node.order):
            cost = costs.READING_ORDER
    if candidate.metrics.is_page:
        areas = [p.width * p.height for p in placements if p.node.role in MEDIA_ROLES]
        if areas and (fraction := sum(areas) / canvas_width / candidate.height) < _MIN_MEDIA_AREA:
            cost += 2 - fraction / _MIN_MEDIA_AREA
    return cost


def get_fit_level(candidate: Candidate) -> FitLevel:
    if candidate.cost >= costs.OVERFLOW:
        return FitLevel.OVERFLOWING
    metrics, placements = candidate.metrics, {p.node: p for p in candidate.placements}
    if candidate.cost >= costs.BROKEN_WORD:
        return FitLevel.BROKEN_WORDS
    if metrics.density < 1 or any(
        _is_cramped(p, placements, metrics) for p in candidate.placements
    ):
        return FitLevel.CRAMPED
    return FitLevel.COMFORTABLE


def _is_cramped(
    placement: Placement, placements: Mapping[Node, Placement], metrics: Metrics
) -> bool:
    """Whether it is an image that has shrunk to fit, or text in a very narrow column."""
    node = placement.node
    if node.limits != NO_LIMITS:
        return False
    if node.role == "image" and node.parent and node.parent.role == "card":
        card = placements[node.parent]
        is_cover = placement.y == card.y and placement.height < card.height
        return is_cover and placement.width < _MIN_COVER_WIDTH * card.width
    if node.block is None:
        is_figure = node.role in MEDIA_ROLES and node.is_top_level and metrics.is_page
        return (
            is_figure
            and max(placement.width, placement.height) < _MIN_MEDIA_SIZE * metrics.min_font_size
        )
    width = placement.width / metrics.get_font_size(node)
    is_body = node.role in PROSE_ROLES and node.role != "title"
    return is_body and width < _MIN_COLUMN_WIDTH and node.block.max_width > 2.5 * width


def compute_target_cost(problem: Problem, candidate: Candidate) -> float:
    """For the distance from the spec's constraints and drafts."""
    cost = _compute_violation_cost(problem, candidate) if problem.spec.constraints else 0
    return cost + _DRAFT_WEIGHT * _compute_draft_distance(candidate.placements)


def _compute_draft_distance(placements: Sequence[Placement]) -> float:
    """The area-weighted distance between the centers of leaves and of their drafts."""
    pairs = [
        (p, d)
        for p in placements
        if p.node.element and (d := p.node.element.draft) and not p.node.children
    ]
    if len(pairs) < 2:
        return 0
    centers = _normalize_centers([(p.x, p.y, p.width, p.height) for p, _ in pairs])
    targets = _normalize_centers([(d.x, d.y, d.width, d.height) for _, d in pairs])
    weights = [math.sqrt(p.width * p.height) for p, _ in pairs]
    distances = map(math.dist, centers, targets)
    return math.sumprod(weights, distances) / sum(weights)


def _normalize_centers(boxes: Sequence[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """In fractions of the bounding box of `boxes`."""
    axes = []
    for axis in (0, 1):
        start = min(box[axis] for box in boxes)
        end = max(box[axis] + box[axis + 2] for box in boxes)
        axes.append([(box[axis] + box[axis + 2] / 2 - start) / (end - start or 1) for box in boxes])
    return list(zip(*axes, strict=True))


def _compute_violation_cost(problem: Problem, candidate: Candidate) -> float:
    """Grows with the distance by which the solver will have to move boxes."""
    layout = build_layout(problem, candidate, is_mirrored=False)
    report = build_report(layout, None, problem.spec.constraints, layout.canvas.tolerance)
    size = max(layout.canvas.width, layout.canvas.height)
    return sum(0.3 + 12 * min(v.amount / size, 0.5) for v in report.violations if v.constraint)


def deduplicate_candidates(candidates: Sequence[Candidate], canvas_width: int) -> list[Candidate]:
    """Those that look different from every cheaper one."""

    def compute_difference(a: Candidate, b: Candidate) -> float:
        return sum(
            (abs(p.x - q.x) + abs(p.width - q.width)) / canvas_width
            + abs(p.y - q.y) / max(a.height, 1)
            + 0.5 * abs(p.align - q.align)
            for p, q in zip(a.placements, b.placements, strict=False)
        ) / max(1, len(a.placements))

    selected: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.cost):
        if all(compute_difference(candidate, other) > _MIN_DIFFERENCE for other in selected):
            selected.append(candidate)
    return selected
