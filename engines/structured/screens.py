"""App screens and web pages: content flows from the top, at a familiar text size."""

import math
from collections.abc import Iterator

from sdk import Problem
from sdk.domain.roles import BAND_ROLES
from sdk.domain.theme import compute_pixel_size

from . import costs
from .alignment import find_pinned_alignment
from .blocks import CENTER, LEFT
from .composer import Composer, Composition, FillStyle, solve_nodes
from .hints import Hints
from .regions import Region
from .search import Search
from .tree import Node, compute_text_length

# In em.
_MAX_PAGE_WIDTH, _MAX_ARTICLE_WIDTH, _MAX_FORM_WIDTH = 68, 40, 28
_MAX_NARROW_WIDTH, _MAX_LIST_WIDTH = 36, 42
_MAX_BRIEF_LENGTH = 75

_VOID_WEIGHT_WITH_IMAGE = 7
_FLOWING, _CENTERED = FillStyle(1.5, 0.25, 0), FillStyle(1.5, 0.3, 0.42)


class ScreenComposer(Composer):
    def __init__(self, problem: Problem, hints: Hints, root: Node) -> None:
        super().__init__(problem, hints, root)
        body = [node for node in self.nodes if node.role not in BAND_ROLES]
        roles = [role for node in body for role in node.leaf_roles]
        descendants = [n for node in body for child in node.children for n in child.iter_subtree()]
        has_data = "chart" in roles or "table" in roles
        is_flat = all(node.element is None or not node.children for node in body) and not has_data
        is_short = compute_text_length(body) < _MAX_BRIEF_LENGTH
        self.has_sidebar = any(node.role == "sidebar" for node in self.nodes)
        self.is_app = self.medium == "mobile-ui" or self.has_sidebar
        self.is_form = "input" in roles and not (
            has_data or "image" in roles or any(n.role == "card" for n in descendants)
        )
        # A few elements that ask for one action, such as signing in.
        has_navbar = any(node.role == "navbar" for node in self.nodes)
        is_simple = is_flat and "bullets" not in roles and not any(n.children for n in body)
        self.is_brief = is_simple and is_short and not has_navbar and not self.has_sidebar
        self.is_list = self.medium == "mobile-ui" and not (has_data or "image" in roles)
        self.is_article = is_flat and not (self.is_form or is_short) and roles.count("image") <= 1

    def iter_compositions(self, density: float) -> Iterator[Composition]:
        pixel = compute_pixel_size(self.medium, self.canvas) * self.hints.scale
        pixel_width = self.width / pixel
        is_compact = pixel_width < 700 or self.has_sidebar
        ideal = max(self.pinned_em or pixel * (16 if is_compact else 18), self.min_font_size)
        title_ratio = (
            (1.8 if is_compact else 2.1) if self.is_app else min(3.2, 1.7 + pixel_width / 900)
        )
        if self.is_form or self.is_article:
            title_ratio = min(title_ratio, 2.4)
        for em in self.list_body_sizes(ideal, (1, 0.94, 0.88, 0.8, 0.7, 0.5)):
            cost = costs.SMALL_SCREEN_TEXT * math.log(ideal / em)
            if cost > self.max_cost:
                break
            if density == 1 or em <= max(0.81 * ideal, self.min_font_size):
                title_size = em * title_ratio * (em / ideal) ** 0.7
                yield from self._iter_pages(em, title_size, density, cost)

    def _iter_pages(
        self, em: float, title_size: float, density: float, cost: float
    ) -> Iterator[Composition]:
        is_narrow = self.width < _MAX_NARROW_WIDTH * em
        search = self.create_search(
            em,
            title_size,
            density,
            section_gap=1.5 if self.is_app or self.is_form else 3 if is_narrow else 4.5,
            full_button_width=32 if self.is_form or self.medium == "mobile-ui" else 0,
            max_media_height=(24 if self.height is None else 30) * em,
            logo_size=4 if self.is_brief else 3.2,
            max_line_length=38,
        )
        nodes, style = [*self.nodes], _CENTERED if self.is_brief else _FLOWING
        if "image" in self.roles:  # a larger image can use the room
            style = style._replace(void_weight=_VOID_WEIGHT_WITH_IMAGE)
        is_device = self.medium == "mobile-ui" and self.height is not None
        has_message_field = bool(nodes) and nodes[-1].leaf_roles == ["input", "button"]
        arrange = "column" if self.is_article and not self.hints.sides else None
        for region in self.list_free_regions(search, self._dock_page(search, nodes, is_narrow)):
            body = [*nodes]
            if (
                is_device
                and (is_narrow or has_message_field)
                and not (self.is_form and self.is_brief)
            ):
                region = _dock_actions(search, region, body)
            blocks = solve_nodes(search, body, region.width, arrange)
            for align, align_cost in self._list_alignments():
                yield from self.iter_fills(search, region, blocks, cost + align_cost, style, align)

    def _dock_page(self, search: Search, nodes: list[Node], is_narrow: bool) -> Region:
        """The region for the body: between the bars, which leave `nodes`, and the margins."""
        em, density, region = search.metrics.em, search.metrics.density, self.get_canvas_region()
        margin = self.get_margin(em * (1.25 if is_narrow else 2 if self.is_app else 3), density)

        def get_side_margin(max_width: float) -> int:
            centering = 0 if self.has_sidebar else int(region.width - max_width * em) // 2
            return max(margin, centering)

        region = self.dock_bars(search, region, nodes, get_side_margin(_MAX_PAGE_WIDTH))
        max_width = _MAX_ARTICLE_WIDTH if self.is_article else _MAX_PAGE_WIDTH
        max_width = min(max_width, _MAX_LIST_WIDTH) if self.is_list else max_width
        side = get_side_margin(_MAX_FORM_WIDTH if self.is_form else max_width)
        side = get_side_margin(_MAX_PAGE_WIDTH) if self.style.is_series else side  # on every page
        top_ems = (1.5 if region.top else 2.25) if self.is_app else 2.5 if is_narrow else 4
        top = self.get_margin(em * top_ems, density)
        return region.inset(top, side, min(top, margin) if self.height else top)

    def _list_alignments(self) -> list[tuple[float, float]]:
        """With their costs."""
        if (align := find_pinned_alignment(self.nodes)) is not None:
            return [(align, 0)]
        if self.is_brief:
            return [(CENTER, 0), (LEFT, 0.2)] if "checkbox" not in self.roles else [(LEFT, 0)]
        is_marketing = not (self.is_app or self.is_article or self.is_form)
        return (
            [(LEFT, 0), (CENTER, 0.1)] if is_marketing and self.suits_centering() else [(LEFT, 0)]
        )


def _dock_actions(search: Search, region: Region, nodes: list[Node]) -> Region:
    """Docks the last buttons within reach of the thumb, and removes them from `nodes`."""
    while len(nodes) > 1 and "button" in nodes[-1].leaf_roles + nodes[-2].leaf_roles:
        roles = nodes[-1].leaf_roles
        if (
            not (roles == ["input", "button"] or {"button", "link"}.issuperset(roles))
            or len(roles) > 3
        ):
            break
        if len(nodes) > 3 and all(node.role == "button" for node in nodes[-4:]):
            break  # a menu of buttons is content
        block = search.solve_slot((nodes.pop(),), region.width)[0]
        region = region.dock(block, "bottom", search.metrics.to_gap(1), CENTER)
    return region
