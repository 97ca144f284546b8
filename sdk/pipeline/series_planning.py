"""Planning a series: the font sizes that its specs share, and the pages that each one needs.

The structured engine estimates the fit, whichever engine later places the boxes.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple, cast

import attrs

from ..config import Config
from ..domain.pages import FitLevel, PageFit, PageStyle, RoleSizes
from ..domain.roles import Medium, Role
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.theme import compute_min_font_size
from ..errors import SpecError
from ..lowering.problem import Content, Problem
from ..protocol import FitEstimator
from ..solver.finishing import measure_text
from ..text.tables import TableBlock
from .fragments import FragmentedSpec
from .pagination import list_page_ranges
from .registry import get_engine
from .routing import Router
from .series_sizes import Vote, choose_sizes

# In multiples of the default minimum font size: the smallest body size that a series takes to
# avoid a page break, and the smallest if many of its specs are crowded.
_BODY_SIZE_FLOORS: dict[Medium | None, tuple[float, float]] = {
    "slides": (5 / 3, 1.5),
    "mobile-ui": (4 / 3, 7 / 6),
    "web": (4 / 3, 7 / 6),
    "poster": (1.5, 1),
    None: (1, 1),
}
_MAX_CROWDED_FRACTION = 0.25
_MAX_ADVERTISEMENT_LENGTH = 400  # in characters
_CHARACTERS_PER_EM = 1.8  # of the canvas's width, allowing for its margins
_ESTIMATOR_CONFIG = Config(engine="structured", model="slides")


class OverflowPolicy(Enum):
    """What happens to content that does not fit at a comfortable size."""

    SPLIT = auto()  # it continues on further pages
    SHRINK_ALL = auto()  # the whole series takes smaller sizes
    SHRINK_OWN = auto()  # its page does, and is split only if the minimum size is not enough


class Page(NamedTuple):
    spec: LayoutSpec
    style: PageStyle
    font_sizes: Mapping[str, float] = {}  # by id; empty if it does not fit at the shared sizes

    def allow_smaller_sizes(self) -> "Page":
        return Page(self.spec, self.style._replace(min_body_size=0, may_tighten=True))


class Member(NamedTuple):
    """A spec of a series whose text is measured."""

    spec: LayoutSpec
    content: Content
    router: Router

    def estimate_fit(self, style: PageStyle) -> PageFit:
        content = self.content._replace(medium=self.content.medium or "slides", style=style)
        estimator = cast(FitEstimator, get_engine(_ESTIMATOR_CONFIG))
        return estimator.estimate_fit(Problem(self.spec, content=content))

    def compute_size_unit(self) -> float:
        """The default minimum font size. A 4:3 slide has that of a 16:9 slide of its height."""
        canvas, medium = self.spec.canvas, self.content.medium
        factor = 4 / 3 if medium == "slides" else 1
        return compute_min_font_size(medium, attrs.evolve(canvas, width=factor * canvas.width))

    def is_advertisement(self) -> bool:
        """Whether it is a poster with one short message, which would make no sense in parts."""
        medium, _, roles, *_ = self.content
        if medium != "poster" or "bullets" in roles or "table" in roles:
            return False
        length = sum(len(element.text or "") for element in self.spec.elements)
        return (
            length <= _MAX_ADVERTISEMENT_LENGTH and roles.count("card") + roles.count("group") < 4
        )

    def is_within_limits(self) -> bool:
        try:
            self.router.check_limits(self.spec, self.router.select_route(self.spec))
        except SpecError:
            return False
        return True


def plan_pages(members: Sequence[Member], policy: OverflowPolicy) -> list[list[Page]]:
    """The pages of each of `members`, which have one canvas and one kind."""
    policies = [OverflowPolicy.SHRINK_ALL if m.is_advertisement() else policy for m in members]
    fits = [
        member.estimate_fit(member.content.style)
        if own_policy is OverflowPolicy.SHRINK_ALL
        else _estimate_above_floor(member, 0)
        for member, own_policy in zip(members, policies, strict=True)
    ]
    max_crowded_count = _MAX_CROWDED_FRACTION * len(members)
    crowded = [
        index
        for index, fit in enumerate(fits)
        if fit.level < FitLevel.COMFORTABLE and policies[index] is not OverflowPolicy.SHRINK_ALL
    ]
    if len(crowded) > max_crowded_count:
        retries = {index: _estimate_above_floor(members[index], 1) for index in crowded}
        rescued = {i: fit for i, fit in retries.items() if fit.level is FitLevel.COMFORTABLE}
        if len(rescued) > max_crowded_count:
            fits = [rescued.get(index, fit) for index, fit in enumerate(fits)]
    unit = members[0].compute_size_unit()
    votes = [Vote(m.content, fit) for m, fit in zip(members, fits, strict=True)]
    sizes = choose_sizes(votes, unit, may_split=policy is OverflowPolicy.SPLIT)
    return list(map(_plan_member, members, sizes, policies))


def _estimate_above_floor(member: Member, floor_index: int) -> PageFit:
    """At the sizes that it would have on its own, but at a comfortable body size or more."""
    medium, theme, *_, style = member.content
    floor = member.compute_size_unit() * _BODY_SIZE_FLOORS[medium][floor_index]
    if theme.font_size and not style.template:
        floor = theme.font_size
    return member.estimate_fit(style._replace(min_body_size=floor, may_tighten=False))


def _plan_member(member: Member, sizes: RoleSizes, policy: OverflowPolicy) -> list[Page]:
    style = member.content.style._replace(
        max_sizes=sizes, min_body_size=sizes["text"], may_tighten=policy is not OverflowPolicy.SPLIT
    )
    fit = member.estimate_fit(style)
    is_final = fit.level is FitLevel.COMFORTABLE and member.is_within_limits()
    page = _to_page(member.spec, style, fit)
    if is_final or policy is OverflowPolicy.SHRINK_ALL or member.spec.canvas.is_open:
        return [page]
    may_shrink = policy is OverflowPolicy.SHRINK_OWN and member.is_within_limits()
    if may_shrink and member.estimate_fit(page.style).level is not FitLevel.OVERFLOWING:
        return [page]
    pages = _split_member(member, style._replace(is_split=True, may_tighten=False), fit)
    if pages is None and fit.level is FitLevel.OVERFLOWING:
        pages = _split_member(member, page.style._replace(is_split=True), fit)
    return pages or [page]


def _split_member(member: Member, style: PageStyle, fit: PageFit) -> list[Page] | None:
    """None if no page break helps. `fit` is that of the whole member."""
    line_length = _CHARACTERS_PER_EM * member.spec.canvas.width / style.max_sizes["text"]
    fragmented = FragmentedSpec(_pin_columns(member, fit), member.content.roles, line_length)
    fragments = fragmented.fragments

    @cache
    def build_page(start: int, end: int) -> tuple[Page, FitLevel]:
        spec, roles = fragmented.build_page(start, end)
        part = member._replace(spec=spec, content=member.content._replace(roles=tuple(roles)))
        part_fit = part.estimate_fit(style)
        is_complete = not part_fit.has_omissions and part.is_within_limits()
        level = part_fit.level if is_complete else FitLevel.OVERFLOWING
        return _to_page(spec, style, part_fit), level

    # The elements that every page repeats may leave no room for any fragment.
    samples = (0, len(fragments) // 2) if len(fragments) > 1 else ()
    if all(build_page(index, index + 1)[1] is FitLevel.OVERFLOWING for index in samples):
        return None
    ranges = list_page_ranges(fragments, lambda start, end: build_page(start, end)[1])
    pages = [_number_page(build_page(*bounds)[0], index) for index, bounds in enumerate(ranges)]
    return pages if len(pages) > 1 else None


def _to_page(spec: LayoutSpec, style: PageStyle, fit: PageFit) -> Page:
    page = Page(spec, style, fit.font_sizes)
    return page if fit.level >= FitLevel.CRAMPED else page.allow_smaller_sizes()


def _number_page(page: Page, index: int) -> Page:
    """The notes and the `extra` elements belong to the first page."""
    if not index:
        return page
    name = page.spec.name and f"{page.spec.name} ({index + 1})"
    return page._replace(spec=attrs.evolve(page.spec, name=name, notes=None, extra=None))


def _pin_columns(member: Member, fit: PageFit) -> LayoutSpec:
    """Its spec, in which each table has the column widths that suit all its rows."""

    def pin_columns(element: ElementSpec, role: Role) -> ElementSpec:
        if element.table is None or element.column_widths or element.id not in fit.font_sizes:
            return element
        text = measure_text(element, role, member.content.theme)
        assert text is not None
        assert isinstance(text.block, TableBlock)
        width = fit.widths[element.id] / fit.font_sizes[element.id]
        return attrs.evolve(element, column_widths=text.block.compute_column_widths(width))

    elements = list(map(pin_columns, member.spec.elements, member.content.roles))
    return attrs.evolve(member.spec, elements=elements)
