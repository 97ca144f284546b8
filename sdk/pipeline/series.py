"""Generating layouts that belong together, such as the slides of a deck."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

import attrs

from ..config import Config
from ..domain import limits
from ..domain.content import Font
from ..domain.field_types import Boolean
from ..domain.layout import Layout
from ..domain.pages import PageStyle
from ..domain.spec import LayoutSpec
from ..domain.theme import Theme
from ..domain.value import validate_argument
from ..errors import LayoutError, SpecError
from ..lowering.problem import Content
from ..solver.errors import InfeasibleError
from ..solver.finishing import merge_fonts
from .api import Spec, list_specs, resolve_config, resolve_seed, resolve_seeds
from .pages import apply_template_fonts, select_page_style
from .registry import get_medium
from .routing import Route, Router, check_text_length, to_spec
from .runner import Job, run_pipeline
from .series_planning import Member, OverflowPolicy, Page, plan_pages
from .series_styles import add_series_constraints, apply_section_colors, classify_slides

SeriesItem = Spec | tuple[int, LayoutSpec | SpecError]

_SLIDES_CONFIG = Config(model="slides")
_SERIES_STYLE = PageStyle(is_series=True)


class SeriesEntry(NamedTuple):
    spec: Spec
    position: int  # its index in the caller's list
    number: int  # for `LayoutError.spec_number`


def generate_series(
    specs: Iterable[SeriesItem],
    *,
    config: Config | None = None,
    seed: int | None = None,
    paginate: bool = True,
) -> list[Layout]:
    """Returns layouts with the same margins, title position and font size for each label.

    `specs` may be the pairs that `read_specs` yields. Without `config`, a landscape canvas is a
    slide. Content that does not fit continues on further pages, unless `paginate` is false.
    """
    paginate = validate_argument("paginate", Boolean(), paginate)
    config = None if config is None else resolve_config(config)
    policy = OverflowPolicy.SPLIT if paginate else OverflowPolicy.SHRINK_ALL
    items = []
    for index, item in enumerate(list_specs(specs)):
        number, spec = item if isinstance(item, tuple) and len(item) == 2 else (index + 1, item)
        with _locate_errors(index, number):
            if isinstance(spec, SpecError):
                raise spec
        items.append(SeriesEntry(spec, index, number))
    pages = generate_pages(items, config, resolve_seed(seed), policy)
    return [layout for layouts in pages for layout in layouts]


def generate_pages(
    items: Sequence[SeriesEntry], config: Config | None, seed: int, policy: OverflowPolicy
) -> list[list[Layout]]:
    """The layouts of each spec."""
    specs = [item.spec for item in items]
    routers: dict[int, Router] = {}
    members: dict[int, Member] = {}
    for index, spec in enumerate(specs):
        with _locate_errors(items[index].position, items[index].number):
            routers[index] = router = _create_router(spec, config)
            if member := _create_member(spec, router, policy):
                members[index] = member
    plans = _plan_series(members, policy)
    jobs: dict[Config, list[tuple[int, Job, Page | None]]] = defaultdict(list)
    for index, own_seed in enumerate(resolve_seeds(seed, len(specs))):
        router = routers[index]
        pages: Sequence[Page | None] = plans.get(index) or (None,)
        for page in pages:
            job = _create_job(page or specs[index], router, own_seed)
            jobs[router.config].append((index, job, page))
    layouts: list[list[Layout]] = [[] for _ in specs]
    for entries in jobs.values():
        with closing(run_pipeline([job for _, job, _ in entries])) as results:
            for (index, job, page), result in zip(entries, results, strict=True):
                if page and page.font_sizes and isinstance(result, InfeasibleError):
                    # Its constraints may rule out only the shared font sizes.
                    retry = _create_job(page.allow_smaller_sizes(), job.router, job.seed)
                    (result,) = run_pipeline([retry])
                with _locate_errors(items[index].position, items[index].number):
                    if isinstance(result, LayoutError):
                        raise result
                layouts[index].append(result)
    return layouts


@contextmanager
def _locate_errors(index: int, number: int) -> Iterator[None]:
    try:
        yield
    except LayoutError as error:
        error.spec_number = number
        if isinstance(error, InfeasibleError):
            error.args = f"{error} (in the spec at index {index})", *error.args[1:]
        else:
            error.add_note(f"in the spec at index {index}")
        raise


def _create_router(spec: Spec, config: Config | None) -> Router:
    canvas = (spec if isinstance(spec, Layout) else to_spec(spec)).canvas
    if config is None and not canvas.is_open and canvas.width > canvas.height:
        config = _SLIDES_CONFIG
    return Router(resolve_config(config), style=_SERIES_STYLE)


def _create_member(spec: Spec, router: Router, policy: OverflowPolicy) -> Member | None:
    """None if `spec` has no text to measure, or nothing left to choose."""
    if isinstance(spec, Layout):
        return None
    route = router.select_route(spec)
    if route is Route.PINNED or not (router.has_content(spec) and router.measures_text(spec)):
        return None
    if policy is not OverflowPolicy.SHRINK_ALL and not spec.canvas.is_open:
        check_text_length(spec, limits.MAX_PAGINATED_TEXT_LENGTH)  # pages have the usual limits
    else:
        router.check_limits(spec, route)
    problem = Job(spec, 0, router, route).build_problem(router.load_engine(route))
    assert problem.content is not None
    return Member(problem.spec, problem.content, router)


def _plan_series(members: dict[int, Member], policy: OverflowPolicy) -> dict[int, list[Page]]:
    """Members share their sizes if they have one canvas and one kind."""
    slides = {i: (m.spec, m.content) for i, m in members.items() if m.content.medium == "slides"}
    for index, kind in zip(slides, classify_slides([*slides.values()]), strict=True):
        spec, content = slides[index]
        style = select_page_style(spec, content.roles, content.theme, kind)._replace(is_series=True)
        spec = apply_template_fonts(spec, content.roles, style)
        spec = apply_section_colors(spec, content.roles, style)
        members[index] = Member(spec, content._replace(style=style), members[index].router)
    groups: dict[object, list[int]] = defaultdict(list)
    for index, member in members.items():
        groups[member.spec.canvas, member.content.style.kind].append(index)
    plans: dict[int, list[Page]] = {}
    for indices in groups.values():
        group = [members[index] for index in indices]
        is_display = group[0].content.style.kind != "content"
        pages = plan_pages(group, OverflowPolicy.SHRINK_ALL if is_display else policy)
        plans.update(zip(indices, pages, strict=True))
        if len(group) == len(pages[0]) == 1 and indices[0] not in slides:
            plans[indices[0]] = [Page(group[0].spec, PageStyle())]  # nothing to be consistent with
    return plans


def _create_job(source: Page | Spec, router: Router, seed: int) -> Job:
    """The structured engine reads the style. The solver and other engines need pins."""
    if isinstance(source, Layout):
        return Job.from_spec(source, seed, attrs.evolve(router, style=None))
    spec, style, font_sizes = source if isinstance(source, Page) else Page(source, _SERIES_STYLE)
    route, has_drafts = router.select_route(spec), any(e.draft for e in spec.elements)
    is_structured = route is Route.STRUCTURED or (
        route is Route.DRAFTED and get_medium(router.config) is not None and not has_drafts
    )
    if not is_structured or spec.constraints or any(element.pins for element in spec.elements):
        elements = [
            attrs.evolve(e, font=merge_fonts(e.font, Font(size=font_sizes[e.id])))
            if e.id in font_sizes
            else e
            for e in spec.elements
        ]
        spec = attrs.evolve(spec, elements=elements)
    if style.is_series and not (is_structured or style.template or route is Route.PINNED):
        content = Content(None, Theme(), (), aliases=router.config.labels)
        spec = add_series_constraints(spec, content.with_roles(spec.elements).roles)
    return Job.from_spec(spec, seed, attrs.evolve(router, style=style))
