"""The base of the composers, which divide a canvas among the top-level elements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sdk import Problem
from sdk.domain.roles import BAND_ROLES

from . import costs, rows
from .blocks import CENTER, LEFT, Block, Frame, Media, Padding
from .containers import LEFT_ALIGNED_ROLES, compute_text_height
from .hints import NO_LIMITS, Hints
from .measurement import ANY_ASPECT, get_node_aspect_range, is_media
from .presets import MIN_TITLE_RATIO, Metrics, floor_font_size
from .regions import Panel, Region
from .search import Search
from .tree import BAR_ROLES, Node, get_child_slots, get_content

_DENSITIES = (1, 0.6, 0.25)
_BAR_HEIGHT, _SIDEBAR_WIDTH, _MIN_WIDTH_FOR_SIDEBAR = 3.5, 15, 40  # in em
_MAX_CENTERED_LENGTH = 45  # in em
_MIN_BLEED, _MAX_BLEED = 0.125, 0.72  # of the canvas


class Composition(NamedTuple):
    cost: float
    metrics: Metrics
    panels: tuple[Panel, ...]


class FillStyle(NamedTuple):
    """How content sits in a region that is taller than it."""

    void_weight: float
    free_void: float  # the fraction of the region that may stay empty at no cost
    vertical_align: float


class Composer(ABC):
    """A subclass chooses the type sizes and the compositions of one medium."""

    def __init__(self, problem: Problem, hints: Hints, root: Node) -> None:
        self.hints, self.root, self.canvas = hints, root, problem.spec.canvas
        self.medium, self.theme, _, self.style = get_content(problem)
        self.width = int(self.canvas.width * hints.scale + 1e-6)
        self.height = None if self.canvas.is_open else int(self.canvas.height * hints.scale + 1e-6)
        self.min_font_size = (self.theme.min_font_size or 0) * hints.scale
        self.pinned_em = self.theme.font_size and self.theme.font_size * hints.scale
        self.min_body_size = floor_font_size(self.style.min_body_size * hints.scale)
        self.max_sizes = {role: size * hints.scale for role, size in self.style.max_sizes.items()}
        self.positioned = [node for node in root.children if _is_positioned(node, root, hints)]
        flowing = [node for node in root.children if node not in self.positioned]
        self.zoned = [
            n
            for n in flowing
            if hints.sides.get(n.index) in ("top", "bottom")
            and not (is_media(n) or n.role in BAND_ROLES)
        ]
        self.nodes = [node for node in flowing if node not in self.zoned]
        self.roles = {role for node in self.nodes for role in node.leaf_roles}
        if self.style.is_series and self.medium == "poster" and (hero := self.find_hero()):
            is_wide = self.width > 1.2 * (self.height or 0)
            hints.sides.setdefault(hero.index, "right" if is_wide else "bottom")  # after the title
        self._searches_by_size: dict[tuple[float, float, float], Search] = {}
        self.max_cost = math.inf  # of a composition that is still of interest

    @abstractmethod
    def iter_compositions(self, density: float) -> Iterator[Composition]:
        """May skip those that cost more than `max_cost`."""

    def list_compositions(self, cost_range: float) -> list[Composition]:
        """Cheapest first: those within `cost_range` of the best, and some others.

        Spacing is tightened only if nothing fits otherwise.
        """
        compositions = []
        for density in _DENSITIES if self.style.may_tighten else _DENSITIES[:1]:
            for composition in self.iter_compositions(density):
                self.max_cost = min(self.max_cost, composition.cost + cost_range)
                compositions.append(composition)
            if self.max_cost < costs.BROKEN_WORD:
                break
        return sorted(compositions, key=lambda composition: composition.cost)

    def list_body_sizes(self, ideal: float, factors: Sequence[float]) -> list[float]:
        """Descending, and ending with the minimum size."""
        if not self.max_sizes:  # a template's own size may be under the minimum of a series
            self.min_body_size = min(self.min_body_size, floor_font_size(ideal))
        return list(dict.fromkeys(self._clamp_body_size(ideal * f) for f in (*factors, 0)))

    def _clamp_body_size(self, em: float) -> float:
        em = floor_font_size(min(em, self.max_sizes.get("text", math.inf)))
        return max(em, self.min_font_size, self.min_body_size)

    def create_search(self, em: float, title_size: float, density: float, **options: Any) -> Search:
        em = self._clamp_body_size(em)
        if self.theme.type_scale and not self.style.template:
            title_size = min(1.3 * title_size, em * self.theme.type_scale**3)
        if "title" in self.max_sizes:
            max_size = self.max_sizes["title"]
            title_size = max_size if self.min_body_size else min(title_size, max_size)
        if search := self._searches_by_size.get(key := (em, title_size, density)):
            return search  # a series maps many requested sizes to the same ones
        metrics = Metrics(
            medium=self.medium,
            theme=self.theme,
            style=self.style,
            scale=self.hints.scale,
            em=em,
            title_size=max(title_size, MIN_TITLE_RATIO * em + (em >= 10)),
            min_font_size=self.min_font_size,
            min_gap=self.hints.min_gap,
            density=density,
            **options,
        )
        return self._searches_by_size.setdefault(key, Search(metrics, self.hints))

    def get_margin(self, default: float, density: float) -> int:
        if self.theme.margin is not None:
            return round(self.theme.margin * self.hints.scale)
        density = 1 if self.style.is_series else density
        return math.ceil(max(default * density, 0.5 * self.min_font_size))

    def get_canvas_region(self) -> Region:
        """A `Margin` moves the bars inward too, if it targets them."""
        region, insets = Region(0, self.width, 0, 0, self.height), self.hints.insets
        has_inset_bars = any(n.role in BAND_ROLES and n.index in insets for n in self.nodes)
        return region.limit(self.hints.max_insets, self.width) if has_inset_bars else region

    def dock_bars(self, search: Search, region: Region, nodes: list[Node], margin: int) -> Region:
        """Docks the bars and sidebars at either end of `nodes`, and removes them from the list."""
        em = search.metrics.em
        for end in (0, -1):
            while nodes and nodes[end].role in BAND_ROLES:
                node = nodes.pop(end)
                if node.role == "sidebar" and region.width >= _MIN_WIDTH_FOR_SIDEBAR * em:
                    width = node.limits.clamp_width(min(_SIDEBAR_WIDTH * em, region.width / 4))
                    block, side = search.solve_slot((node,), width)[0], "right" if end else "left"
                else:
                    block = _build_band(search, node, region.width, margin)
                    side = "bottom" if end or (node.role == "footer" and not nodes) else "top"
                region = region.dock(block, side)
        return region

    def dock_logos(self, search: Search, region: Region, nodes: list[Node], align: float) -> Region:
        """Docks a first logo at the top and a last one at the bottom, as `dock_bars` does."""
        for end, neighbor, side in ((0, 1, "top"), (-1, -2, "bottom")):
            if self.height and len(nodes) > 1 and nodes[end].role == "logo" != nodes[neighbor].role:
                block = search.solve_slot((nodes.pop(end),), region.width)[0]
                region = region.dock(block, side, search.metrics.to_gap(1.2), align)
        return region

    def list_free_regions(self, search: Search, region: Region) -> list[Region]:
        """The largest parts of `region` that margins, zones, pins, anchors and keep-outs leave."""
        region, obstacles = region.limit(self.hints.max_insets, self.width), [*self.hints.obstacles]
        for node in self.zoned:
            block, side = search.solve_slot((node,), region.width)[0], self.hints.sides[node.index]
            region = region.dock(block, side, search.metrics.to_gap(1))
        for node in self.positioned:
            region, box = region.position(search, node, self.hints.anchors[node.index], self.width)
            obstacles.append(box)
        return region.avoid(obstacles, search.metrics.to_gap(1)) if obstacles else [region]

    def iter_fills(
        self,
        search: Search,
        region: Region,
        blocks: Sequence[Block],
        cost: float,
        style: FillStyle,
        align: float = LEFT,
    ) -> Iterator[Composition]:
        """A composition for each of `blocks` in `region`."""
        metrics = search.metrics
        if self.style.is_series and self.medium != "slides":  # the title keeps its position
            is_strip = region.height is not None and region.width > 4 * region.height
            style, align = style if is_strip else style._replace(vertical_align=0), LEFT
        cost += region.compute_cost() + costs.TIGHT_SPACING * (1 - metrics.density)
        panels = tuple(p._replace(align=align) if p.inherits_align else p for p in region.panels)
        if not blocks:
            yield Composition(cost, metrics, panels)
        for block in blocks:
            if region.height is None:
                fit_cost = costs.SCROLLING * block.height / metrics.em
            else:
                fit_cost = costs.compute_fit_cost(block, region.height, *style[:2])
            panel = Panel(block, region.x, region.top, region.bottom, align, style.vertical_align)
            yield Composition(cost + block.cost + fit_cost, metrics, (*panels, panel))

    def suits_centering(self) -> bool:
        """Whether all text is short, and no element has a strong left edge."""
        lengths = [n.block.max_width for node in self.nodes for n in node.iter_subtree() if n.block]
        return (
            LEFT_ALIGNED_ROLES.isdisjoint(self.roles)
            and max(lengths, default=0) < _MAX_CENTERED_LENGTH
        )

    def find_hero(self) -> Node | None:
        """The only photo, if it is at the top level and may bleed to the canvas's edges."""
        media = [node for node in self.nodes if is_media(node) or "image" in node.leaf_roles]
        if len(media) != 1 or self.height is None or len(self.nodes) < 2:
            return None
        hero, hints = media[0], self.hints
        is_constrained = hero.limits != NO_LIMITS or hero.index in (*hints.anchors, *hints.insets)
        return hero if hero.role == "image" and not (hero.children or is_constrained) else None

    def iter_bleeds(
        self, hero: Node, region: Region, fraction: float, side: str
    ) -> Iterator[tuple[Region, float]]:
        """What is left of `region` after `hero` takes about `fraction` of it, with a cost."""
        assert region.height is not None
        min_aspect, max_aspect = get_node_aspect_range(hero)
        if is_band := side in ("top", "bottom"):
            length, limits = region.height, (region.width / max_aspect, region.width / min_aspect)
        else:
            length, limits = region.width, (region.height * min_aspect, region.height * max_aspect)
        targets = (fraction * length * factor for factor in (1, 0.8, 0.62))
        for size in dict.fromkeys(int(min(max(t, limits[0] + 1), limits[1])) for t in targets):
            if _MIN_BLEED * length <= size <= _MAX_BLEED * length:
                width, height = (region.width, size) if is_band else (size, region.height)
                crop = width / height / math.sqrt(min_aspect * max_aspect)
                cost = costs.compute_bleed_cost(size / (fraction * length), crop, hero.emphasis)
                yield region.dock(Media((hero,), width, (height,) * 3, [ANY_ASPECT]), side), cost


def solve_nodes(
    search: Search, nodes: Sequence[Node], width: int, arrange: str | None = None
) -> list[Block]:
    return search.solve_siblings([(node,) for node in nodes], width, arrange) if nodes else []


def _is_positioned(node: Node, root: Node, hints: Hints) -> bool:
    """Whether pins or anchors take it out of the vertical flow. Docking suits some of them."""
    anchors = hints.anchors.get(node.index, {})
    is_first_bar = anchors == {"top": 0} and node is root.children[0]
    is_last_bar = anchors == {"bottom": 0} and node is root.children[-1]
    is_docked = node.role in BAR_ROLES and (is_first_bar or is_last_bar)
    return not (is_docked or anchors.keys().isdisjoint(("top", "bottom")))


def _build_band(search: Search, node: Node, width: int, margin: int) -> Block:
    """A bar that spans `width`, with its content between the page's margins."""
    metrics, inner_width = search.metrics, max(1, width - 2 * margin)
    height, min_inset = _BAR_HEIGHT * metrics.em * metrics.density, metrics.to_gap(0.7)
    if node.children:
        inner = rows.build_bar(search, get_child_slots((node,)), inner_width, node.arrange)
        is_tall = inner.height > 5 * metrics.em
        inset = 3 * min_inset if is_tall else max(min_inset, round((height - inner.height) / 2))
        padding = Padding(max(inset, compute_text_height(node, width, metrics)), margin, inset)
        return Frame((node,), inner, padding, LEFT, vertical_align=CENTER)
    if node.block is None:
        return Media((node,), width, (node.limits.clamp_height(height),) * 3, [ANY_ASPECT])
    return search.solve_slot((node,), width)[0]
