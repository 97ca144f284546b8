"""`adapt_layout`, which selects among scaling, stretching, reflowing and recomposing."""

import math
from contextlib import suppress

import attrs

from ...config import Config
from ...domain.geometry import Canvas
from ...domain.layout import Layout
from ...domain.roles import SCREEN_MEDIA, Medium, find_role
from ...domain.theme import Theme, compute_pixel_size
from ...domain.value import Nested, validate_argument
from ...io.pptx.deck import get_deck
from ...pipeline.api import resolve_config, resolve_seed
from ...solver.design_rules import find_texts_on_focus
from ...solver.errors import InfeasibleError
from ...validation.geometry import compute_clearances
from ...validation.validator import build_report
from .classification import is_content_driven, is_free_form, select_medium
from .finishing import adapt_theme, apply_placements, evolve_layout
from .fitting import reflow_structure
from .recomposition import Recomposition, has_same_arrangement
from .stretching import stretch_content
from .structure import compute_tolerance, infer_structure

AD_SIZES = (
    *(Canvas(300, 250), Canvas(336, 280), Canvas(250, 250)),
    *(Canvas(728, 90), Canvas(970, 90), Canvas(970, 250), Canvas(468, 60)),
    *(Canvas(320, 50), Canvas(320, 100)),
    *(Canvas(300, 600), Canvas(160, 600), Canvas(120, 600)),
)
"""The standard sizes of display advertisements, in pixels."""

# Ratios of the two canvases' aspect ratios.
_MAX_PROPORTIONAL_STRETCH, _MAX_NEAR_STRETCH = 1.1, 1.4
_MAX_FONT_INCREASE = 1.12  # of a font that is raised to the minimum size, against the others
_MAX_SCREEN_ZOOM = 1.25
_MAX_WIDTH_RATIO = 6  # beyond it, the widths of two canvases are in different units


def adapt_layout(
    layout: Layout, canvas: Canvas, *, config: Config | None = None, seed: int | None = None
) -> Layout:
    """Returns the design of `layout` on `canvas`, whose height may be None.

    A canvas of a similar shape keeps the arrangement. Any other keeps the reading order and the
    grouping, and omits optional elements if it must. Raises `InfeasibleError` if text cannot fit.
    """
    validate_argument("layout", Nested(Layout), layout)
    validate_argument("canvas", Nested(Canvas), canvas)
    resolved_config, resolved_seed = resolve_config(config), resolve_seed(seed)
    if canvas == layout.canvas:
        return layout
    if get_deck(layout):
        from .slides import adapt_slide  # it imports lxml, which is optional

        return adapt_slide(layout, canvas)
    medium = select_medium(layout, config and resolved_config)
    adaptation = _Adaptation(_apply_label_aliases(layout, resolved_config), canvas, medium)
    if not layout.elements:
        closed_canvas = Canvas(canvas.width, canvas.height or layout.canvas.height)
        return evolve_layout(layout, closed_canvas, (), adaptation.get_theme(1))
    if not is_content_driven(adaptation.layout):
        return adaptation.stretch_boxes() if adaptation.is_near else adaptation.reflow_boxes()
    return adaptation.adapt_content(
        Recomposition(adaptation.layout, medium, resolved_config, resolved_seed)
    )


def _apply_label_aliases(layout: Layout, config: Config) -> Layout:
    roles = {label: find_role(target) for label, target in config.labels.items()}
    elements = [attrs.evolve(e, role=roles[e.label]) if roles.get(e.label) else e for e in layout]
    return attrs.evolve(layout, elements=elements) if roles else layout


@attrs.frozen
class _Adaptation:
    layout: Layout
    canvas: Canvas
    medium: Medium

    @property
    def width_ratio(self) -> float:
        return self.canvas.width / self.layout.canvas.width

    @property
    def scales(self) -> list[float]:
        """Of the two axes, ascending. An open canvas has that of its width on both."""
        height = self.canvas.height or self.layout.canvas.height * self.width_ratio
        return sorted((self.width_ratio, height / self.layout.canvas.height))

    @property
    def stretch(self) -> float:
        return math.inf if self.canvas.is_open else self.scales[1] / self.scales[0]

    @property
    def is_near(self) -> bool:
        return self.stretch <= _MAX_NEAR_STRETCH

    @property
    def pixel_ratio(self) -> float:
        """The scale that keeps the size of things on a screen."""
        source, target = (
            compute_pixel_size(self.medium, c) for c in (self.layout.canvas, self.canvas)
        )
        return target / source

    def get_theme(self, scale: float) -> Theme:
        return adapt_theme(self.layout, self.medium, self.canvas, scale)

    def stretch_boxes(self) -> Layout:
        layout, canvas = self.layout, self.canvas
        root, tolerance = infer_structure(layout), compute_tolerance(layout.canvas)
        placements = stretch_content([root], layout.canvas.box, canvas.box, tolerance)
        return apply_placements(layout, canvas, placements, self.get_theme(self.scales[0]))

    def reflow_boxes(self) -> Layout:
        source, scale = self.layout.canvas, math.sqrt(math.prod(self.scales))  # keeps the density
        is_screen = self.medium in SCREEN_MEDIA
        if self.canvas.is_open:
            kept_scale = self.pixel_ratio if is_screen and self.width_ratio != 1 else 1
            if abs(math.log(self.width_ratio / kept_scale)) < math.log(_MAX_WIDTH_RATIO):
                scale = kept_scale
        elif is_screen and self.pixel_ratio == 1 and scale < 2 * _MAX_SCREEN_ZOOM:
            scale = min(scale, _MAX_SCREEN_ZOOM)
        root = infer_structure(self.layout)
        canvas, placements = reflow_structure(root, source, self.canvas, scale)
        return apply_placements(self.layout, canvas, placements, self.get_theme(scale))

    def adapt_content(self, recomposition: Recomposition) -> Layout:
        layout, is_screen = self.layout, self.medium in SCREEN_MEDIA
        is_proportional = self.stretch <= (1.01 if is_screen else _MAX_PROPORTIONAL_STRETCH)
        zoom = self.width_ratio / self.pixel_ratio if is_screen and not is_proportional else 1
        is_near = self.is_near and max(zoom, 1 / zoom) < _MAX_NEAR_STRETCH
        moved = None
        if is_near or is_free_form(layout):
            moved = self.stretch_boxes() if is_near else self.reflow_boxes()
            moved = moved if _is_acceptable(layout, moved) else None
        # A generated poster or screen gains from a new search. Slides must stay consistent.
        is_final = is_proportional or layout.medium in (None, "slides")
        if moved and is_final and (not layout.medium or _keeps_bleeds(layout, moved)):
            return moved
        theme = self.get_theme(self.pixel_ratio if is_screen else self._get_short_side_ratio())
        if is_near:
            with suppress(InfeasibleError):
                composed = recomposition.compose_layout(self.canvas, theme, keeps_arrangement=True)
                if has_same_arrangement(layout, composed):
                    return composed
        return moved or recomposition.compose_layout(self.canvas, theme, keeps_arrangement=False)

    def _get_short_side_ratio(self) -> float:
        source, target = self.layout.canvas, self.canvas
        return min(target.width, target.height or math.inf) / min(source.width, source.height)


def _is_acceptable(source: Layout, result: Layout) -> bool:
    """Whether `result` keeps the type hierarchy, and has no defect that `source` lacks."""
    ratios = [
        new.font.size / old.font.size
        for old, new in zip(source, result, strict=True)
        if old.font and old.font.size and new.font and new.font.size
    ]
    if ratios and max(ratios) > _MAX_FONT_INCREASE * min(ratios):
        return False
    defects = _list_defects(result)
    return not defects or defects <= _list_defects(source)


def _keeps_bleeds(source: Layout, result: Layout) -> bool:
    """Whether each image still reaches the edges of the canvas that it did."""

    def count_edges(layout: Layout) -> int:
        clearances = (compute_clearances(e, layout.canvas.box) for e in layout if e.image)
        return sum(gap < layout.canvas.step for gaps in clearances for gap in gaps.values())

    return count_edges(result) >= count_edges(source)


def _list_defects(layout: Layout) -> set[tuple[str, ...]]:
    violations = build_report(layout, None, (), layout.canvas.tolerance).violations
    defects = {(violation.type, *violation.elements) for violation in violations}
    return defects | {("focus", element.id) for element in find_texts_on_focus(layout)}
