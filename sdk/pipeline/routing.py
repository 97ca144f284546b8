"""Selecting the engine for each spec, and building the problem that it receives."""

from enum import Enum, auto
from itertools import cycle, islice

import attrs

from ..config import Config
from ..domain import limits
from ..domain.images import resolve_image_aspects
from ..domain.layout import Layout
from ..domain.pages import PageStyle
from ..domain.spec import LayoutSpec
from ..domain.theme import resolve_theme
from ..errors import SpecError
from ..lowering.problem import Content, Problem
from ..protocol import Generator, ModelInfo, StructureGenerator
from ..text.usage import validate_fonts
from ..validation.content import has_explicit_content
from .drafting import DraftingEngine, PinnedEngine
from .pages import apply_template_fonts, classify_slide, select_page_style
from .registry import NEURAL_ENGINES, get_engine, get_medium, get_model_info, get_role_model


class Route(Enum):
    BOXES = auto()  # no content: the configured engine
    STRUCTURED = auto()  # the structured engine, with or without content
    DRAFTED = auto()  # content: a neural engine, then the structured one if the model has it
    CUSTOM = auto()  # content: any other engine
    PINNED = auto()  # content in which every box and font size is pinned: no engine


def to_spec(spec: LayoutSpec | Layout) -> LayoutSpec:
    if isinstance(spec, Layout):
        return spec.to_spec()
    if not isinstance(spec, LayoutSpec):
        hint = "; sdk.LayoutSpec.from_dict reads JSON" * isinstance(spec, dict)
        raise SpecError.at("$", f"must be an sdk.LayoutSpec, got {type(spec).__name__}{hint}")
    return spec


@attrs.frozen
class Router:
    config: Config
    # If false, text is measured only in a spec that has a font, a table or a theme.
    measures_plain_text: bool = True
    style: PageStyle | None = None  # set by a series, and otherwise derived from each spec

    def has_content(self, spec: LayoutSpec) -> bool:
        return spec.has_content and (self.measures_text(spec) or has_explicit_content(spec))

    def select_route(self, spec: LayoutSpec) -> Route:
        engine, medium = self.config.engine, get_medium(self.config)
        has_content = self.has_content(spec)
        if has_content and _is_pinned(spec) and (medium or engine != "structured"):
            return Route.PINNED
        if engine == "structured" or _is_structure_generator(engine):
            return Route.STRUCTURED
        if not has_content:
            return Route.BOXES
        has_drafts = any(element.draft for element in spec.elements)
        if engine == "auto" and medium and spec.extra is None and not has_drafts:
            return Route.STRUCTURED
        return Route.DRAFTED if engine in ("auto", *NEURAL_ENGINES) else Route.CUSTOM

    def load_engine(self, route: Route, element_count: int = 0) -> Generator:
        """`element_count` is the total over the specs that the engine will receive."""
        config = self.config
        if route is Route.PINNED:
            return PinnedEngine()
        if route is Route.STRUCTURED and config.engine == "auto":
            return get_engine(config, "structured")
        engine = get_engine(config, element_count=element_count)
        if route is Route.DRAFTED:
            structured = get_engine(config, "structured") if get_medium(config) else None
            return DraftingEngine(engine, structured)
        return engine

    def get_label_model(self, route: Route, engine: Generator) -> ModelInfo:
        """The model that defines the valid labels on `route`."""
        is_built_in = self.config.engine in ("auto", "structured", *NEURAL_ENGINES)
        uses_roles = route is Route.STRUCTURED or (is_built_in and route is not Route.BOXES)
        if uses_roles and get_medium(self.config):
            return get_role_model(self.config)
        return get_model_info(engine)

    def check_limits(self, spec: LayoutSpec, route: Route) -> None:
        limit = limits.MAX_ELEMENTS_TO_GENERATE
        if route is not Route.BOXES:
            check_text_length(spec, limits.MAX_TEXT_LENGTH)
            if route is not Route.CUSTOM and (route is Route.PINNED or get_medium(self.config)):
                limit = limits.MAX_STRUCTURED_ELEMENTS
        if route is Route.DRAFTED and spec.extra:
            limit = limits.MAX_ELEMENTS_TO_GENERATE
        if (max_count := len(spec.elements) + spec.extra_range[1]) > limit:
            path = "$.elements" if len(spec.elements) > limit else "$.extra"
            raise SpecError.at(path, f"requests up to {max_count:,} elements; the limit is {limit}")

    def build_problem(self, spec: LayoutSpec, route: Route) -> Problem:
        if route is Route.BOXES:
            return Problem(spec)
        if route is Route.STRUCTURED and spec.has_content and spec.extra:
            labels = islice(cycle(spec.extra.labels or ["text"]), spec.extra.min)
            spec = Problem(spec).with_extra(list(labels)).spec
        spec, medium = resolve_image_aspects(spec), get_medium(self.config)
        theme = resolve_theme(spec.theme, medium, spec.canvas)
        validate_fonts(spec.elements, theme, spec.get_element_path)
        content = Content(medium, theme, (), self.measures_text(spec), self.config.labels)
        roles, style = content.with_roles(spec.elements).roles, self.style or PageStyle()
        if self.style is None and medium == "slides" and route is not Route.PINNED:
            style = PageStyle(classify_slide(spec, roles, theme))
            if not any(element.draft for element in spec.elements):  # drafts give the positions
                style = select_page_style(spec, roles, theme, style.kind)
        content = content._replace(roles=roles, style=style)
        return Problem(apply_template_fonts(spec, roles, style), content=content)

    def measures_text(self, spec: LayoutSpec) -> bool:
        if self.measures_plain_text and self.config.measure_text and get_medium(self.config):
            return True
        return spec.theme is not None or any(e.font or e.table for e in spec.elements)


def _is_structure_generator(engine: str | Generator) -> bool:
    return not isinstance(engine, str) and isinstance(engine, StructureGenerator)


def _is_pinned(spec: LayoutSpec) -> bool:
    return not (spec.extra or spec.canvas.is_open) and all(
        len(e.pins) == 4 and ((e.text is None and e.table is None) or (e.font and e.font.size))
        for e in spec.elements
    )


def check_text_length(spec: LayoutSpec, max_length: int) -> None:
    length = 0
    for index, element in enumerate(spec.elements):
        length += len(element.text or "")
        length += sum(len(cell) for row in element.table or () for cell in row)
        if length > max_length:
            path = f"{spec.get_element_path(index)}.{'table' if element.table else 'text'}"
            message = f"exceeds the spec's limit of {max_length:,} characters of text"
            raise SpecError.at(path, message)
