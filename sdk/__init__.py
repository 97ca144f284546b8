"""Generates well-designed layouts of boxes on a canvas that satisfy every constraint."""

from typing import TYPE_CHECKING

from .config import AutoregressiveOptions, Config, DiffusionOptions
from .domain.constraints import (
    Above,
    Align,
    Anchor,
    AspectRatio,
    Below,
    Constraint,
    Distribute,
    Grid,
    Inside,
    KeepOut,
    Larger,
    LeftOf,
    Margin,
    NoOverlap,
    Overlaps,
    ReadingOrder,
    RightOf,
    SameArea,
    SameSize,
    Size,
    Smaller,
    Zone,
)
from .domain.content import Font, Image, Span
from .domain.geometry import Box, Canvas
from .domain.layout import Element, Layout
from .domain.report import Finding, Report, SlideViolation, Violation
from .domain.spec import ElementSpec, Extra, LayoutSpec
from .domain.theme import Colors, PageTemplate, Theme
from .editing.adaptation import AD_SIZES, adapt_layout
from .editing.snapping import snap_layout
from .errors import EngineError, Fault, LayoutError, MissingLibraryError, SpecError
from .evaluation.api import Evaluation, evaluate, measure, train_features
from .evaluation.scores import Scores
from .io.graphics import render_svg as _render_svg
from .io.reading import read_config, read_layout, read_layouts, read_rules, read_spec, read_specs
from .io.reading import read_pptx_theme as _read_pptx_theme
from .lowering.problem import Problem
from .pipeline.api import generate, generate_many, load_model, propose, suggest
from .pipeline.bulk import generate_parts
from .pipeline.export import write_layouts
from .pipeline.series import generate_series
from .protocol import Generator, ModelInfo
from .slides import repair_slide, slide_rules, validate_slide
from .slides.api import refine, repair, validate
from .slides.errors import SlideUnchangedWarning
from .solver.errors import InfeasibleError, SearchTimeout, SolverError
from .training.api import train
from .training.results import Training

Layout._svg_renderer = _render_svg
Theme._pptx_reader = _read_pptx_theme

if TYPE_CHECKING:
    from .domain.relation_graph import RelationGraph
else:

    def __getattr__(name: str) -> object:
        if name != "RelationGraph":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .domain.relation_graph import RelationGraph  # deferred: networkx is slow to import

        return RelationGraph


__all__ = [
    "AD_SIZES",
    "Above",
    "Align",
    "Anchor",
    "AspectRatio",
    "AutoregressiveOptions",
    "Below",
    "Box",
    "Canvas",
    "Colors",
    "Config",
    "Constraint",
    "DiffusionOptions",
    "Distribute",
    "Element",
    "ElementSpec",
    "EngineError",
    "Evaluation",
    "Extra",
    "Fault",
    "Finding",
    "Font",
    "Generator",
    "Grid",
    "Image",
    "InfeasibleError",
    "Inside",
    "KeepOut",
    "Larger",
    "Layout",
    "LayoutError",
    "LayoutSpec",
    "LeftOf",
    "Margin",
    "MissingLibraryError",
    "ModelInfo",
    "NoOverlap",
    "Overlaps",
    "PageTemplate",
    "Problem",
    "ReadingOrder",
    "RelationGraph",
    "Report",
    "RightOf",
    "SameArea",
    "SameSize",
    "Scores",
    "SearchTimeout",
    "Size",
    "SlideUnchangedWarning",
    "SlideViolation",
    "Smaller",
    "SolverError",
    "Span",
    "SpecError",
    "Theme",
    "Training",
    "Violation",
    "Zone",
    "adapt_layout",
    "evaluate",
    "generate",
    "generate_many",
    "generate_parts",
    "generate_series",
    "load_model",
    "measure",
    "propose",
    "read_config",
    "read_layout",
    "read_layouts",
    "read_rules",
    "read_spec",
    "read_specs",
    "refine",
    "repair",
    "repair_slide",
    "slide_rules",
    "snap_layout",
    "suggest",
    "train",
    "train_features",
    "validate",
    "validate_slide",
    "write_layouts",
]
