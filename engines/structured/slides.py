"""Slides: the title has one position and size, and the body fills the rest."""

import math
from collections.abc import Iterator, Sequence

from sdk import Box, Problem
from sdk.domain.pages import PAGE_IMAGE_ROLES
from sdk.domain.roles import FLOATING_ROLES, PROSE_ROLES

from . import costs
from .alignment import find_pinned_alignment
from .blocks import CENTER, LEFT, Block
from .composer import Composer, Composition, FillStyle, solve_nodes
from .figures import iter_figure_blocks, split_figures
from .hints import Hints
from .measurement import is_shown_whole
from .regions import Panel, Region
from .search import Search
from .slide_sizes import SlideSizes
from .tree import Node

# In points of a slide that is 540 points high.
_SIDE_MARGIN, _COVER_MARGIN, _TOP_MARGIN, _TITLE_GAP = 52, 72, 42, 28
_MOVED_TITLE_COST = 3.0
_ANCHORS = {"top": 0, "middle": 0.5, "bottom": 1}
_COVER, _PROSE, _TILES = FillStyle(0, 1, 0.48), FillStyle(1, 0.12, 0.1), FillStyle(5, 0.2, 0.35)
_TOP, _CENTERED = FillStyle(0, 1, 0), FillStyle(0, 1, 0.4)
_COLUMNS, _GRID = FillStyle(4, 0.3, 0), FillStyle(16, 0.2, 0)  # a grid takes rows to fill the body
_CAPTIONED_ROLES = frozenset({"image", "logo", "quote", "code"})
_LONE_QUOTES = ["quote"], ["quote", "caption"], ["quote", "text"]  # with an attribution
_KICKER_ROLES = frozenset({"caption", "badge"})


class SlideComposer(Composer):
    def __init__(self, problem: Problem, hints: Hints, root: Node) -> None:
        super().__init__(problem, hints, root)
        self.point = min(self.width / 760, (self.height or math.inf) / 540)
        self.template, self.is_cover = self.style.template, self.style.kind != "content"
        self.title = self._find_title()

    def _find_title(self) -> Node | None:
        """The title, if a template or a series gives it a fixed position."""
        if self.template:
            titles = (node for node in self.nodes if node.role == "title")
            return next(titles, None) if self.template.title else None
        if self.is_cover or not self.style.is_series:
            return None
        nodes = [n for n in self.nodes if n.role not in FLOATING_ROLES | {"navbar", "sidebar"}]
        nodes = nodes[1:] if nodes and nodes[0].role in _KICKER_ROLES else nodes
        return nodes[0] if nodes and nodes[0].role == "title" else None

    def iter_compositions(self, density: float) -> Iterator[Composition]:
        side = (_COVER_MARGIN if self.is_cover else _SIDE_MARGIN) * self.point
        side = self.get_margin(side, density)
        page, width = self.template, self.width - 2 * side
        title_region = self._to_region(page.title) if page and page.title else None
        body = self._to_region(page.body) if page else None
        sizes = SlideSizes(
            self,
            (body.width, body.height) if body else (width, None),
            (title_region.width, title_region.height) if title_region else (width, None),
        )
        for em in self.list_body_sizes(sizes.ideal_body_size, sizes.list_size_factors()):
            cost = costs.compute_slide_text_cost(em / sizes.ideal_body_size)
            if cost > self.max_cost:
                break
            search = self.create_search(
                em,
                sizes.get_title_size(em, density),
                density,
                role_sizes=sizes.get_role_sizes(em),
                gap_stretch=0 if self.is_cover else 0.5,
                max_line_length=52,
            )
            if body:
                yield from self._iter_on_template(search, body, title_region, cost)
            else:
                yield from self._iter_slides(search, side, cost)

    def _to_region(self, box: Box) -> Region:
        """`box` is in fractions of the canvas. It is rounded inward."""
        height = self.height or 0
        left, top = math.ceil(box.left * self.width - 1e-6), math.ceil(box.top * height - 1e-6)
        right, bottom = int(box.right * self.width + 1e-6), int(box.bottom * height + 1e-6)
        return Region(left, max(1, right - left), top, height - max(bottom, top + 1), height)

    def _iter_on_template(
        self, search: Search, region: Region, title_region: Region | None, cost: float
    ) -> Iterator[Composition]:
        """A title that is higher than its box grows downward, and moves the top of the body."""
        assert self.template is not None
        nodes = [node for node in self.nodes if node is not self.title]
        if self.title and title_region:
            x, width, top = title_region[:3]
            block = search.solve_slot((self.title,), width)[0]
            slack = (title_region.height or 0) - block.height
            top += int(max(0, slack) * _ANCHORS[self.template.title_anchor])
            if top < region.top and x < region.x + region.width and region.x < x + width:
                gap = search.metrics.to_gap(0.2 if self.is_cover else 0.6)
                region = region._replace(top=max(region.top, top + block.height + gap))
            region = region._replace(panels=(Panel(block, x, top, None),))
        if self.template.image:
            region = self._add_cover_image(search, region, nodes, self.template.image)
        region = self.dock_bars(search, region, nodes, 0)
        for free_region in self.list_free_regions(search, region):
            if self.is_cover:
                style = _TOP if self.title else _COVER
                blocks = solve_nodes(search, nodes, free_region.width)
                yield from self.iter_fills(search, free_region, blocks, cost, style)
            else:
                yield from self._iter_bodies(search, free_region, [*nodes], cost)

    def _add_cover_image(
        self, search: Search, region: Region, nodes: list[Node], box: Box
    ) -> Region:
        """Centers the image of `nodes` in `box`, and removes it from the list."""
        node = next((node for node in nodes if node.role in PAGE_IMAGE_ROLES), None)
        if node is None:  # it is pinned or anchored
            return region
        nodes.remove(node)
        area = self._to_region(box)
        if (parts := split_figures([node], self.hints)) and area.height:
            block, _ = next(iter_figure_blocks(search, parts, area.width, area.height))
        else:
            blocks = search.solve_slot((node,), area.width)
            block = min(blocks, key=lambda b: b.height - b.shrink > (area.height or 0))
        panel = Panel(block, area.x, area.top, area.bottom, CENTER, CENTER)
        return region._replace(panels=(*region.panels, panel))

    def _iter_slides(self, search: Search, side: int, cost: float) -> Iterator[Composition]:
        nodes = [*self.nodes]
        top = self.get_margin(_TOP_MARGIN * self.point, search.metrics.density)
        canvas = self.dock_bars(search, self.get_canvas_region(), nodes, side)
        for outer, own_nodes, own_cost in self._list_bleeds(canvas, nodes):
            bottom, narrow_side = top // 3 if outer.bottom else top, min(side, int(1.2 * top))
            inner = outer.inset(top, side if outer is canvas else narrow_side, bottom)
            if self.style.is_series and outer is not canvas:  # the left margin is constant
                shift = min(side - narrow_side, inner.width - 1)
                inner = inner._replace(x=inner.x + shift, width=inner.width - shift)
            if self.title and self.positioned:  # the title stays, if pinned elements allow that
                body = [*own_nodes]
                below = self._dock_title(
                    search, inner.limit(self.hints.max_insets, self.width), body
                )
                for region in self.list_free_regions(search, below):
                    yield from self._iter_bodies(search, region, [*body], cost + own_cost)
                own_cost += _MOVED_TITLE_COST
            for region in self.list_free_regions(search, inner):
                body = [*own_nodes]
                if self.is_cover:
                    may_center = outer is canvas and not self.style.is_series
                    yield from self._iter_covers(search, region, body, cost + own_cost, may_center)
                else:
                    region = self._dock_title(search, region, body)
                    yield from self._iter_bodies(search, region, body, cost + own_cost)

    def _dock_title(self, search: Search, region: Region, nodes: list[Node]) -> Region:
        """Removes it from `nodes`. In a series, it keeps its position: a label before it goes into
        the top margin, and a logo before it to the bottom."""
        title = self.title or next((node for node in nodes[:1] if node.role == "title"), None)
        if title is None:
            return region
        leading = nodes[: nodes.index(title)]
        nodes.remove(title)
        for node in leading:
            if node.role == "logo":
                nodes.append(nodes.pop(nodes.index(node)))
            elif node.role in _KICKER_ROLES and node is leading[-1]:
                block = search.solve_slot((nodes.pop(nodes.index(node)),), region.width)[0]
                top = max(region.top - block.height, region.top // 3)
                region = region._replace(top=top).dock(block, "top")
        gap = round(_TITLE_GAP * self.point * search.metrics.density)
        return region.dock(search.solve_slot((title,), region.width)[0], "top", gap)

    def _list_bleeds(
        self, canvas: Region, nodes: list[Node]
    ) -> list[tuple[Region, list[Node], float]]:
        """The region, nodes and cost that remain without a bleeding photo, and with each one."""
        hero = self.find_hero()
        if hero is None or len(nodes) <= 2 or not self._may_bleed(hero):
            return [(canvas, nodes, 0.0)]
        is_leading = nodes[0] is hero and not self.style.is_series
        edge = self.hints.sides.get(hero.index, "left" if is_leading else "right")
        edges = [edge, "right" if edge == "left" else "left"]
        others = [node for node in nodes if node is not hero]
        return [(canvas, nodes, 2.0 if self.is_cover else 0.3)] + [
            (region, others, cost + 0.1 * index)
            for index, edge in enumerate(edges[: 1 + (self.is_cover and not self.style.is_series)])
            for region, cost in self.iter_bleeds(hero, canvas, 0.46, edge)
        ]

    def _may_bleed(self, hero: Node) -> bool:
        """Not if it must be shown whole, or would be separated from its caption."""
        following = self.nodes[self.nodes.index(hero) + 1 :][:1]
        has_caption = not self.is_cover and any(node.role == "caption" for node in following)
        return not (is_shown_whole(hero) or has_caption)

    def _iter_covers(
        self, search: Search, region: Region, nodes: list[Node], cost: float, may_center: bool
    ) -> Iterator[Composition]:
        pinned_align = find_pinned_alignment(nodes)
        region = self.dock_logos(search, region, nodes, pinned_align or LEFT)
        blocks = solve_nodes(search, nodes, region.width)
        if pinned_align is None:
            yield from self._iter_alignments(search, region, blocks, cost, _COVER, may_center)
        else:
            yield from self.iter_fills(search, region, blocks, cost, _COVER, pinned_align)

    def _iter_bodies(
        self, search: Search, region: Region, nodes: list[Node], cost: float
    ) -> Iterator[Composition]:
        region = _dock_notes(search, region, nodes)
        if region.height is not None and (parts := split_figures(nodes, self.hints)):
            for block, is_centered in iter_figure_blocks(
                search, parts, region.width, region.height
            ):
                style = _CENTERED if is_centered else _TOP
                yield from self.iter_fills(search, region, [block], cost, style)
            return
        roles = {role for node in nodes for role in node.leaf_roles}
        containers = [n for node in nodes for n in node.iter_subtree() if n.element and n.children]
        is_prose = roles <= PROSE_ROLES | {"table"} and not any(n.is_visible for n in containers)
        style = _PROSE if is_prose and not containers else _TILES
        if [node.role for node in nodes] in _LONE_QUOTES:
            style = _CENTERED
        elif is_prose and (self.style.is_series or self.template):
            style = _TOP if not containers else _COLUMNS if len(nodes) < 4 else _GRID
        # In a series, a table spans the body, as its continuation does.
        is_stack = self.style.is_series and is_prose and any(n.role == "table" for n in nodes)
        blocks = solve_nodes(search, nodes, region.width, "column" if is_stack else None)
        may_center = all(node.children for node in nodes) and not self.style.is_series
        yield from self._iter_alignments(search, region, blocks, cost, style, may_center)

    def _iter_alignments(
        self,
        search: Search,
        region: Region,
        blocks: Sequence[Block],
        cost: float,
        style: FillStyle,
        may_center: bool,
    ) -> Iterator[Composition]:
        yield from self.iter_fills(search, region, blocks, cost, style)
        if may_center and "logo" not in self.roles and self.suits_centering():
            yield from self.iter_fills(search, region, blocks, cost + 0.1, style, CENTER)


def _dock_notes(search: Search, region: Region, nodes: list[Node]) -> Region:
    """Docks the last captions and logos at the bottom, and removes them from `nodes`."""
    while len(nodes) > 1 and (
        nodes[-1].role == "logo" != nodes[-2].role
        or (nodes[-1].role == "caption" and nodes[-2].role not in _CAPTIONED_ROLES)
    ):
        block = search.solve_slot((nodes.pop(),), region.width, is_inline=True)[0]
        region = region.dock(block, "bottom", search.metrics.to_gap(0.8))
    return region
