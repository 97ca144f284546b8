"""`snap_layout`"""

from collections.abc import Collection, Iterable, Sequence

import attrs

from ...domain import limits
from ...domain.field_types import Nullable, Number
from ...domain.geometry import BOX_FIELDS, Canvas, to_int_if_integral
from ...domain.layout import Element, Layout
from ...domain.theme import Theme
from ...domain.value import Nested, validate_argument
from ...errors import SpecError
from ...slides.api import is_slide
from ...solver.finishing import finish_element
from ...solver.repair import read_locked
from .candidates import CandidateFinder
from .model import BoxModel
from .slides import SlideBoxes

_TOLERANCE_FRACTION = 1 / 80  # of the canvas's longer side, but at most twice its shorter side
_MAX_PASSES = 8
_EXTRA_DECIMALS = 6


def snap_layout(
    layout: Layout, *, locked: Iterable[str] = (), tolerance: float | None = None
) -> Layout:
    """Makes edges, centers, gaps and sizes equal where they differ by at most `tolerance`.

    It creates no overlap, keeps squares and circles, and returns a clean `layout` unchanged.
    """
    validate_argument("layout", Nested(Layout), layout)
    locked_ids = read_locked(layout, locked)
    tolerance = validate_argument("tolerance", Nullable(Number(0)), tolerance)
    if (count := len(layout.elements)) > limits.MAX_ELEMENTS_TO_SNAP:
        message = f"has {count:,} elements, and the limit is {limits.MAX_ELEMENTS_TO_SNAP:,}"
        raise SpecError.at("$.layout", message)
    if tolerance is None:
        shorter, longer = sorted((layout.canvas.width, layout.canvas.height))
        tolerance = _TOLERANCE_FRACTION * min(longer, 2 * shorter)
    if not is_slide(layout):
        return _snap_boxes(layout, tolerance, locked_ids)
    slide = SlideBoxes(layout, locked_ids)
    return slide.apply(
        _snap_boxes(
            slide.boxes, tolerance, slide.locked_ids, slide.rigid_ids, slide.proportional_ids
        )
    )


def _snap_boxes(
    layout: Layout,
    tolerance: float,
    locked_ids: Collection[str],
    rigid_ids: Collection[str] = (),
    proportional_ids: Collection[str] = (),
) -> Layout:
    """A change may bring other values near each other, so it repeats until nothing changes."""
    for _ in range(_MAX_PASSES if layout.elements else 0):
        model = BoxModel(layout, tolerance)
        system = model.build_system(locked_ids, rigid_ids, proportional_ids)
        initial_values = system.values.copy()
        for equations in CandidateFinder(model, system).find_stages():
            for terms in equations:
                system.try_equation(terms)
            system.reduce_deviation()
        if system.values == initial_values:
            break
        pairs = zip(layout, model.compute_boxes(system), strict=True)
        elements = [_move_element(*pair, layout.canvas, layout.theme) for pair in pairs]
        layout = attrs.evolve(layout, elements=elements)
        if system.work_budget <= 0:
            break
    return layout


def _move_element(
    element: Element, box: Sequence[float], canvas: Canvas, theme: Theme | None
) -> Element:
    """A value that differs only by floating-point error keeps its exact original."""
    changes = {
        name: to_int_if_integral(round(value, canvas.decimals + _EXTRA_DECIMALS))
        for name, value in zip(BOX_FIELDS, box, strict=True)
        if abs(value - getattr(element, name)) > canvas.tolerance / 100
    }
    moved = attrs.evolve(element, **changes) if changes else element  # type: ignore[arg-type]
    return finish_element(moved, theme or Theme()) if changes.keys() - {"x", "y"} else moved
