"""Advertisements and posters: a photo bleeds to the edges, and the type is as large as suits."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from sdk import Problem
from sdk.domain.roles import PROSE_ROLES

from . import costs, rows
from .advertisements import (
    AdParts,
    add_overlays,
    build_stack_with_logo_row,
    iter_banners,
    split_advertisement,
    stack_nodes,
)
from .alignment import find_pinned_alignment
from .blocks import CENTER, LEFT, Block, Media
from .composer import Composer, Composition, FillStyle, solve_nodes
from .focus_splits import iter_focus_splits
from .hints import NO_LIMITS, Hints
from .regions import Region
from .search import Search
from .tree import Node, compute_text_length

# Of the side of a square that has the canvas's area.
_IDEAL_TITLE_SIZE, _MIN_COMFORTABLE_BODY_SIZE, _MARGIN = 0.13, 0.036, 0.068
_SIZE_STEP = 0.1  # in the logarithm of the title size
# Of the region for the text.
_MIN_BAND_ASPECT, _MIN_BANNER_ASPECT, _MAX_STACK_ASPECT = 1.6, 2.4, 4.0
_MAX_LOGO_ROW_HEIGHT = 1.1  # of the width of a region whose button and logo may share a line
_SHORT_TITLE_LENGTH, _MAX_TITLE_GROWTH = 9, 1.6  # in em, and of the ideal size
_MAX_BODY_SIZE = 0.052  # of the side of that square
_SMALL_TITLE_SIZE, _SMALL_TITLE_WEIGHT = 0.65, 1.5  # of the ideal size, and a further cost below it
_MIN_SIDE_WIDTH = 0.28  # of the canvas, for text beside the subject of a background
_BUTTON_EMPHASIS = 1.3
_MAX_FLAW_COST = 2.5
_INSET_PHOTO_COST, _PHOTO_ORDER_COST = 1.6, 0.4
_MOVED_LOGO_COST, _CENTERED_LOGO_ROW_COST = 0.25, 0.3
_ASYMMETRY_COST, _SEPARATION_COST = 0.35, 0.2
_STYLE = FillStyle(6, 0.22, CENTER)


class PosterComposer(Composer):
    def __init__(self, problem: Problem, hints: Hints, root: Node) -> None:
        super().__init__(problem, hints, root)
        height = self.height or self.width
        self.aspect, self.size = self.width / height, math.sqrt(self.width * height)
        self.margin = min(0.085 * self.width, 0.14 * height, _MARGIN * self.size)
        self.title_length = compute_text_length(self.nodes, only_role="title")
        self.body_length = compute_text_length(self.nodes) - self.title_length
        self.title_ratio = 2.7 if self.body_length < 90 else 3.0  # title size over body size
        is_simple = all(len(node.leaf_roles) < 5 for node in self.nodes)
        self.ideal_title_size = _IDEAL_TITLE_SIZE * self.size * (1 if is_simple else 0.68)
        if self.title_length:  # a short headline is set larger
            growth = (_SHORT_TITLE_LENGTH / self.title_length) ** 0.5
            self.ideal_title_size *= min(max(growth, 1), _MAX_TITLE_GROWTH)
        self.pinned_align = find_pinned_alignment(self.nodes)
        button = next((node for node in self.nodes if node.role == "button"), None)
        is_large = min(self.width / 25, height / 8) >= self.min_font_size
        if button and button.emphasis == 1 and is_large and not self.style.is_series:
            button.emphasis = _BUTTON_EMPHASIS
        has_focus = root.backgrounds and len(hints.obstacles) == 1 and not hints.insets
        self.focus = hints.obstacles[0] if has_focus and self.height else None
        self.max_body_size, text_width = math.inf, self.width - 2 * self.margin
        if self.focus and _MIN_SIDE_WIDTH * self.width < self.focus.left < text_width:
            text_width = self.focus.left - self.margin - self.min_font_size
        if button and button.block:  # its label stays on one line
            length = (button.block.max_width + 0.3) * math.sqrt(button.emphasis)
            self.max_body_size = text_width / length
        self.may_center = is_simple and not {"bullets", "table", "input"} & self.roles
        self._searches: dict[tuple[float, float], Search] = {}

    def iter_compositions(self, density: float) -> Iterator[Composition]:
        canvas, hero = self.get_canvas_region(), self.find_hero()
        if hero is not None:
            can_bleed = False
            for composition in self._iter_with_hero(canvas, hero, density):
                can_bleed = True
                yield composition
            if can_bleed and self._defers_inset_photo(hero, density):
                return
        cost = _INSET_PHOTO_COST * (hero is not None)
        yield from self._iter_sizes(canvas, self.nodes, density, cost)

    def find_hero(self) -> Node | None:
        """A photo with a badge or a logo on it may bleed too."""
        photos = [node for node in self.nodes if "image" in (node.role, *node.leaf_roles)]
        if len(photos) != 1 or not photos[0].children:
            return super().find_hero()
        photo, hints = photos[0], self.hints
        has_overlays = photo.role == "image" and {"badge", "logo"}.issuperset(photo.leaf_roles)
        is_free = photo.limits == NO_LIMITS and photo.index not in (*hints.anchors, *hints.insets)
        return photo if has_overlays and is_free and self.height and self.nodes[1:] else None

    def _defers_inset_photo(self, hero: Node, density: float) -> bool:
        """An advertisement first tightens its spacing and omits text, to let its photo bleed."""
        parts = split_advertisement([node for node in self.nodes if node is not hero])
        has_optional = any(node.element and node.element.optional for node in self.nodes)
        is_free = not (self.style.is_series or self.hints.obstacles or self.positioned)
        return bool(is_free and parts and parts.actions) and (density == 1 or has_optional)

    def _iter_with_hero(self, canvas: Region, hero: Node, density: float) -> Iterator[Composition]:
        hints, others = self.hints, [node for node in self.nodes if node is not hero]
        sides = ["top"] * (self.aspect < 1.45) + ["left"] * (self.aspect > 0.95)
        may_mirror = not (
            hero.index in hints.sides or hints.obstacles or hints.insets or self.positioned
        )
        if hero.index in hints.sides:
            sides = [hints.sides[hero.index]]
        elif not may_mirror:
            sides += [{"top": "bottom", "left": "right"}[side] for side in sides]
        is_after_title = any("title" in n.leaf_roles for n in self.nodes[: self.nodes.index(hero)])
        fraction = min(0.62, (0.2 if self.aspect > 4 else 0.45) * hero.emphasis**0.2)
        for side in sides:
            # A photo prefers the end of the canvas that its position in the list suggests.
            is_reversed = is_after_title == (side in ("top", "left"))
            is_reversed ^= hints.flips_splits and side in ("left", "right")
            for region, cost in self.iter_bleeds(hero, canvas, fraction, side):
                for cost_, metrics, panels in self._iter_sizes(region, others, density, cost):
                    yield Composition(cost_ + _PHOTO_ORDER_COST * is_reversed, metrics, panels)
                    if may_mirror:
                        mirrored_cost = cost_ + _PHOTO_ORDER_COST * (not is_reversed)
                        yield Composition(mirrored_cost, metrics, canvas.mirror(panels, side))

    def _get_search(self, title_size: float, density: float) -> Search:
        if (key := (title_size, density)) not in self._searches:
            comfortable_size = _MIN_COMFORTABLE_BODY_SIZE * self.size * (self.body_length < 90)
            comfortable_size = max(comfortable_size, 1.3 * self.min_font_size)
            em = min(title_size / self.title_ratio, _MAX_BODY_SIZE * self.size)
            em = min(max(em, min(title_size / 1.9, comfortable_size)), self.max_body_size)
            self._searches[key] = self.create_search(
                min(self.pinned_em or em, title_size / 1.25),
                title_size,
                density,
                gap_stretch=0.35 if self.aspect > 0.65 else 1.2,
                max_line_length=34 if self.aspect < _MAX_STACK_ASPECT else 60,
            )
        return self._searches[key]

    def _iter_sizes(
        self, outer: Region, nodes: Sequence[Node], density: float, cost: float
    ) -> Iterator[Composition]:
        """Tries title sizes in descending order, from an estimate of the largest that fits."""
        margin = self.get_margin(min(self.margin, 0.14 * (outer.height or math.inf)), density)
        area = max(1, outer.width - 2 * margin) * max(1, (outer.height or math.inf) - 2 * margin)
        leaf_count = sum(len(node.leaf_roles) for node in nodes)
        body_area = (1.6 * self.body_length + 7 * leaf_count) / self.title_ratio**2
        largest_size = math.sqrt(0.9 * area / (1.15 * self.title_length + body_area + 1))
        ideal, min_size = self.ideal_title_size, 1.25 * self.min_font_size
        best_cost, worse_count = math.inf, 0
        for step in count(int(math.log(max(1, ideal / largest_size)) / _SIZE_STEP)):
            title_size = max(ideal * math.exp(-_SIZE_STEP * step), min_size)
            search = self._get_search(title_size, density)
            own_cost = cost + costs.compute_poster_text_cost(
                title_size / ideal, title_size / search.metrics.em
            )
            own_cost += _SMALL_TITLE_WEIGHT * max(
                0, math.log(_SMALL_TITLE_SIZE * ideal / title_size)
            )
            if own_cost > min(best_cost + costs.NEAR_BEST, self.max_cost):
                return
            compositions = list(self._iter_panels(search, outer, [*nodes], margin, own_cost))
            yield from compositions
            lowest = min(composition.cost for composition in compositions)
            is_flawless = lowest - own_cost < _MAX_FLAW_COST  # otherwise a smaller size may fix it
            worse_count = worse_count + 1 if is_flawless and lowest > best_cost else 0
            best_cost = min(best_cost, lowest)
            if worse_count == 2 or title_size == min_size:
                return

    def _iter_panels(
        self, search: Search, outer: Region, nodes: list[Node], margin: int, cost: float
    ) -> Iterator[Composition]:
        if outer.panels and isinstance(photo := outer.panels[0].block, Media):
            panel = outer.panels[0]._replace(block=add_overlays(search, photo, margin))
            outer = outer._replace(panels=(panel,))
        outer = self.dock_bars(search, outer, nodes, margin)
        is_strip = self.aspect > _MAX_STACK_ASPECT and self.theme.margin is None
        inner = outer.inset(margin, round(1.4 * margin) if is_strip else margin, margin)
        aspect, parts = outer.width / max(1, outer.height or math.inf), split_advertisement(nodes)
        regions, min_aspect = self.list_free_regions(search, inner), _MIN_BANNER_ASPECT
        if parts and outer.panels:  # beside a photo. A logo would balance a stack
            min_aspect = _MIN_BAND_ASPECT + 0.5 * bool(parts.logo)
        if parts and parts.actions and self.focus and regions[0].panels == inner.panels:
            is_wide = self.aspect > _MIN_BANNER_ASPECT
            for split in iter_focus_splits(
                search, parts, inner, self.focus, is_wide, self.pinned_align
            ):
                own_cost, region = cost + _SEPARATION_COST, split.region
                yield from self.iter_fills(
                    search, region, [split.copy], own_cost, _STYLE, split.align
                )
        for region in regions:
            is_asymmetric = region.x > inner.x or (aspect > _MAX_STACK_ASPECT and len(regions) > 1)
            own_cost = cost + _ASYMMETRY_COST * is_asymmetric
            if nodes and aspect > min_aspect:
                banners = self._list_banners(search, region, nodes, parts)
                yield from self.iter_fills(search, region, banners, own_cost, _STYLE)
            if aspect <= _MAX_STACK_ASPECT or not nodes:
                yield from self._iter_stacks(search, outer, region, nodes, parts, own_cost)

    def _list_banners(
        self, search: Search, region: Region, nodes: list[Node], parts: AdParts | None
    ) -> list[Block]:
        """Blocks that run from left to right."""
        if parts is None:
            runs = groupby(nodes, lambda node: node.role in PROSE_ROLES or node)
            items = [[(node,) for node in run] for _, run in runs]
            return [rows.build_row(search, items, region.width, is_list_row=True)]
        height, align = region.height or math.inf, self.pinned_align or LEFT
        return list(iter_banners(search, parts, region.width, height, align))

    def _iter_stacks(
        self,
        search: Search,
        outer: Region,
        region: Region,
        nodes: list[Node],
        parts: AdParts | None,
        cost: float,
    ) -> Iterator[Composition]:
        has_photo = any(node.role == "image" for node in nodes)
        is_low = region.height is not None and region.height < _MAX_LOGO_ROW_HEIGHT * region.width
        for align, align_cost in self._list_alignments(outer, region):
            body, docked = [*nodes], region
            if parts and parts.legal and region.height and not is_low:
                body = [node for node in nodes if node not in parts.legal]
                legal = stack_nodes(search, parts.legal, region.width)
                docked = region.dock(legal, "bottom", search.metrics.to_gap(1), align)
            docked = docked if has_photo else self.dock_logos(search, docked, body, align)
            blocks = solve_nodes(search, body, docked.width)
            yield from self.iter_fills(search, docked, blocks, cost + align_cost, _STYLE, align)
            if parts and parts.logo and parts.actions and is_low:
                block = build_stack_with_logo_row(search, parts, region.width, align != LEFT)
                own_cost = cost + align_cost + _MOVED_LOGO_COST * parts.is_logo_first
                own_cost += _CENTERED_LOGO_ROW_COST * (align != LEFT)
                yield from self.iter_fills(search, region, [block], own_cost, _STYLE, align)

    def _list_alignments(self, outer: Region, region: Region) -> list[tuple[float, float]]:
        """With their costs. Narrow formats, and those with no call to action, prefer centering."""
        if self.pinned_align is not None:
            return [(self.pinned_align, 0)]
        if not self.may_center:
            return [(LEFT, 0)]
        if outer.width < self.width or region.width < self.width / 2:
            return [(LEFT, 0), (CENTER, 0.5)]
        prefers_center = region.width < 0.45 * (self.height or 0) or "button" not in self.roles
        return [(LEFT, 0.2 * prefers_center), (CENTER, 0.2 * (not prefers_center))]
