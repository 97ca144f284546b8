"""The public `validate`, `repair` and `refine`, which dispatch on whether a layout is a slide."""

from collections.abc import Iterable

from ..config import Config
from ..domain.constraints import Constraint
from ..domain.layout import Layout
from ..domain.report import Report
from ..pipeline import api as pipeline_api
from ..solver import repair as solver_repair
from ..validation import validator
from ..validation.validator import Rules, resolve_rules
from .custom_rules import build_ratio_preferences, solve_without_parked
from .errors import SlideUnchangedError
from .refinement import refine_or_raise
from .repair import repair_or_raise
from .roles import GRAPHIC_LABELS, TEXT_LABELS, has_label
from .rules import slide_rules
from .validation import validate_as_slide

_DRAWING_LABELS = ("picture", "shape", "figure", "handwriting")
_DECK_LABELS = (*TEXT_LABELS, *GRAPHIC_LABELS, *_DRAWING_LABELS, "line")


def is_slide(layout: object) -> bool:
    return isinstance(layout, Layout) and layout.source_format == "pptx"


def validate(layout: Layout, rules: Rules = (), *, tolerance: float | None = None) -> Report:
    """Report which constraints `layout` violates, and by how much.

    `rules` is a spec or a list of constraints. `tolerance` defaults to `canvas.tolerance`. On a
    slide, `bounds` is only preferred for a shape that a slide show does not draw.
    """
    if is_slide(layout):
        return validate_as_slide(layout, rules, tolerance)
    return validator.validate(layout, rules, tolerance=tolerance)


def repair(
    layout: Layout, rules: Rules = (), *, locked: Iterable[str] = (), time_limit: float = 10
) -> Layout:
    """A valid layout near `layout`. It resizes only if moving fails, and pins the `locked` ids.

    On a slide, parked shapes stay where they are, and drawings keep their aspect ratios if `rules`
    allow it. With exactly its `slide_rules`, it makes only the small changes of `repair_slide`.
    """
    if not is_slide(layout):
        return solver_repair.repair(layout, rules, locked=locked, time_limit=time_limit)
    try:
        return repair_with_rules(layout, rules, locked, time_limit)
    except SlideUnchangedError as error:
        error.emit_warning(layout)
        return layout


def repair_with_rules(
    slide: Layout, rules: Rules, locked: Iterable[str], time_limit: float
) -> Layout:
    """As `repair` for a slide, but it raises `SlideUnchangedError` instead of warning."""
    spec, constraints = resolve_rules(slide, rules)
    locked_ids = solver_repair.read_locked(slide, locked)
    if spec is None and list(constraints) == slide_rules(slide):
        return repair_or_raise(slide, locked_ids, time_limit, by_frames=True)

    def repair_subset(subset: Layout, all_rules: Rules) -> Layout:
        subset_ids = locked_ids & subset.by_id.keys()
        return solver_repair.repair(subset, all_rules, locked=subset_ids, time_limit=time_limit)

    return solve_without_parked(repair_subset, slide, spec or constraints, _build_preferences)


def _build_preferences(slide: Layout) -> list[Constraint]:
    drawings = (element for element in slide if has_label(element, *_DRAWING_LABELS))
    return build_ratio_preferences(drawings, slide.canvas)


def refine(
    layout: Layout,
    constraints: Rules = (),
    *,
    config: Config | None = None,
    seed: int | None = None,
) -> Layout:
    """Refine a draft `layout` with the model. If `constraints` is a spec, its pins also apply.

    The shapes of a slide keep their aspect ratios, and its default model is `slides`.
    """
    if not is_slide(layout):
        return pipeline_api.refine(layout, constraints, config=config, seed=seed)
    if config is None and all(has_label(element, *_DECK_LABELS) for element in layout):
        config = Config(model="slides")
    try:
        return refine_or_raise(layout, constraints, pipeline_api.resolve_config(config), seed)
    except SlideUnchangedError as error:
        error.emit_warning(layout)
        return layout
