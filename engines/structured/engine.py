"""The structured `Generator`."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from operator import mul

from sdk import Config, Layout, Problem
from sdk.domain.images import compute_crop, project_focus
from sdk.domain.pages import PageFit
from sdk.domain.roles import Role

from . import costs
from .composer import Composer, Composition
from .hints import Hints, Rectangle
from .placement import Candidate, build_layout, place_composition
from .posters import PosterComposer
from .ranking import compute_flaw_cost, compute_target_cost, deduplicate_candidates, get_fit_level
from .screens import ScreenComposer
from .slides import SlideComposer
from .tree import Node, build_tree, get_content

_COMPOSERS: dict[str, Callable[[Problem, Hints, Node], Composer]] = {
    "mobile-ui": ScreenComposer,
    "web": ScreenComposer,
    "slides": SlideComposer,
    "poster": PosterComposer,
}
_MAX_CANDIDATES = 40
_MAX_ALTERNATIVE_COST = 3.0  # above the best, for suggestions and to satisfy constraints
_MAX_DRAFTED_COST = 0.8  # above the best, to follow drafts
_FLIP_PROBABILITY = 0.3


class StructuredEngine:
    """Holds no state, so threads may share it."""

    def propose(self, problems: Sequence[Problem], seeds: Sequence[int]) -> Sequence[Layout]:
        pairs = zip(problems, seeds, strict=True)
        return [self.propose_alternatives(problem, seed, 1)[0] for problem, seed in pairs]

    def propose_alternatives(self, problem: Problem, seed: int, count: int) -> Sequence[Layout]:
        """Up to `count` layouts of different structures, best first."""
        spec = problem.spec
        rng, has_drafts = random.Random(seed), any(element.draft for element in spec.elements)
        _, _, roles, style = get_content(problem)
        has_split = not style.is_series and any(role in ("image", "chart") for role in roles)
        flips = [has_split and rng.random() < _FLIP_PROBABILITY]
        if has_split and (count > 1 or has_drafts):
            flips = [False, True]
        cost_range = costs.NEAR_BEST
        if spec.constraints or count > 1 or has_drafts:
            cost_range = (
                _MAX_DRAFTED_COST if has_drafts and not spec.constraints else _MAX_ALTERNATIVE_COST
            )
        candidates = []
        for flips_splits in flips:
            composer, found = _search_candidates(problem, flips_splits, cost_range, count > 1)
            candidates += found
        candidates = deduplicate_candidates(candidates, composer.width)
        if not style.is_series:  # its pages must make the same choices
            candidates.sort(key=lambda candidate: candidate.cost + costs.NEAR_BEST * rng.random())
        is_mirrored = _is_mirrored(problem, composer.hints, composer.root)
        return [
            build_layout(problem, candidate, is_mirrored)
            for candidate in candidates[:count]
            if candidate.cost <= candidates[0].cost + _MAX_ALTERNATIVE_COST
        ]

    def estimate_fit(self, problem: Problem) -> PageFit:
        _, candidates = _search_candidates(problem, False, 0, False)
        best = min(candidates, key=lambda candidate: candidate.cost)
        metrics, scale = best.metrics, best.metrics.scale
        sizes: dict[Role, float] = {"text": metrics.em, "title": metrics.title_size}
        texts = {p.node.element.id: p for p in best.placements if p.node.element and p.node.block}
        return PageFit(
            get_fit_level(best),
            len(best.placements) < len(problem.spec.elements),
            {role: size / scale for role, size in {**sizes, **metrics.role_sizes}.items()},
            {id_: metrics.get_font_size(p.node) / scale for id_, p in texts.items()},
            {id_: p.width / scale for id_, p in texts.items()},
        )


def _search_candidates(
    problem: Problem, flips_splits: bool, cost_range: float, keeps_all: bool
) -> tuple[Composer, list[Candidate]]:
    composer, compositions = _search_compositions(problem, flips_splits, cost_range)
    candidates = _place_best(problem, composer, compositions, cost_range, keeps_all)
    has_flaws = min(c.flaw_cost for c in candidates) > 0
    if has_flaws and cost_range < _MAX_ALTERNATIVE_COST:  # costlier compositions may avoid them
        composer.max_cost = math.inf  # its memoized searches are reused
        compositions = composer.list_compositions(_MAX_ALTERNATIVE_COST)
        candidates = _place_best(problem, composer, compositions, _MAX_ALTERNATIVE_COST, keeps_all)
    return composer, candidates


def _search_compositions(
    problem: Problem, flips_splits: bool, cost_range: float
) -> tuple[Composer, list[Composition]]:
    """Optional elements are left out, the last ones first, only while nothing fits."""
    medium, _, roles, _ = get_content(problem)
    hints = Hints(problem.spec, roles)
    hints.flips_splits, keep_outs = flips_splits, hints.obstacles
    for omitted in _iter_omissions(problem):
        root = build_tree(problem, hints, omitted)
        hints.obstacles = [*keep_outs, *_iter_focus_boxes(problem, hints, root)]
        composer = _COMPOSERS[medium](problem, hints, root)
        compositions = composer.list_compositions(cost_range)
        if compositions[0].cost < costs.BROKEN_WORD and compositions[0].metrics.density > 0.5:
            break
    return composer, compositions


def _place_best(
    problem: Problem,
    composer: Composer,
    compositions: Sequence[Composition],
    cost_range: float,
    keeps_all: bool,
) -> list[Candidate]:
    """Placing only adds to a composition's cost, so it stops at those that cannot catch up."""
    candidates, max_cost = [], math.inf
    for composition in compositions[:_MAX_CANDIDATES]:
        if composition.cost > min(max_cost, compositions[0].cost + cost_range):
            break
        candidate = place_composition(composer, composition)
        flaw_cost = compute_flaw_cost(candidate, composer.width)
        cost = candidate.cost + flaw_cost + compute_target_cost(problem, candidate)
        candidates.append(candidate._replace(cost=cost, flaw_cost=flaw_cost))
        max_cost = min(max_cost, cost + max(cost_range * keeps_all, costs.NEAR_BEST))
    return candidates


def _iter_omissions(problem: Problem) -> Iterator[frozenset[int]]:
    optional = [index for index, element in enumerate(problem.spec.elements) if element.optional]
    count = 0
    while count < len(optional):
        yield frozenset(optional[len(optional) - count :])
        count += 1 + count // 4
    yield frozenset(optional)


def _iter_focus_boxes(problem: Problem, hints: Hints, root: Node) -> Iterator[Rectangle]:
    """Where the focus of each background of the canvas appears, before the page is mirrored."""
    canvas, scale = problem.spec.canvas, hints.scale
    for node in root.backgrounds:
        image = node.element.image if node.element else None
        if image and (focus := image.focus) and not canvas.is_open:
            crop = compute_crop(image, "background", canvas.width, canvas.height)
            lengths = (canvas.width * scale, canvas.height * scale) * 2
            left, top, right, bottom = project_focus(focus, crop)
            if _is_mirrored(problem, hints, root):
                left, right = 1 - right, 1 - left
            yield Rectangle(*map(mul, (left, top, right, bottom), lengths))


def _is_mirrored(problem: Problem, hints: Hints, root: Node) -> bool:
    """Whether most text runs from right to left, and nothing fixes a horizontal position."""
    if problem.spec.constraints or hints.anchors or get_content(problem)[3].template:
        return False
    blocks = [node.block for node in root.iter_subtree() if node.block]
    return sum(block.max_width * (1 if block.is_rtl else -1) for block in blocks) > 0


def load(config: Config) -> StructuredEngine:
    """The entry point."""
    return StructuredEngine()
