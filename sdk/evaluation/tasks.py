"""The six tasks of LayoutFormer++, as specs derived from real layouts."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ..domain import constraints
from ..domain.geometry import Box, Canvas
from ..domain.layout import Element, Layout
from ..domain.spec import ElementSpec, Extra, LayoutSpec

TASKS = ("types", "sizes", "relations", "refinement", "completion", "unconditional")
_DRAFT_NOISE_STD = 0.01


def make_spec(
    task: str, layout: Layout, rng: np.random.Generator, max_elements: int = 20
) -> LayoutSpec:
    # Shuffled, so that the order leaks no information.
    elements = [layout.elements[index] for index in rng.permutation(len(layout.elements)).tolist()]
    canvas = layout.canvas
    if task == "unconditional":
        return LayoutSpec(canvas, extra=Extra(1, max_elements))
    if task == "completion":
        first = min(elements, key=lambda e: (e.y, e.x))
        # Some real boxes extend beyond the canvas, where a pin is infeasible.
        width, height = min(first.width, canvas.width), min(first.height, canvas.height)
        x, y = min(first.x, canvas.width - width), min(first.y, canvas.height - height)
        pinned = ElementSpec(first.id, first.label, max(0, x), max(0, y), width, height)
        return LayoutSpec(canvas, [pinned], extra=Extra(0, max_elements - 1))
    element_specs = [_derive_element(task, element, canvas, rng) for element in elements]
    if task != "relations":
        return LayoutSpec(canvas, element_specs)
    factories = list(_iter_true_relations(elements, canvas))
    chosen = rng.choice(len(factories), len(factories) // 10, replace=False)
    return LayoutSpec(canvas, element_specs, [factories[index]() for index in chosen])


def _derive_element(task: str, e: Element, canvas: Canvas, rng: np.random.Generator) -> ElementSpec:
    if task == "sizes":
        width, height = min(e.width, canvas.width), min(e.height, canvas.height)
        return ElementSpec(e.id, e.label, width=width, height=height)
    if task == "refinement":
        noise = rng.normal(0, _DRAFT_NOISE_STD, 4) * ([canvas.width, canvas.height] * 2)
        x, y, width, height = noise + np.array([e.x, e.y, e.width, e.height])
        return ElementSpec(e.id, e.label, draft=Box(x, y, max(width, 0), max(height, 0)))
    return ElementSpec(e.id, e.label)


def _iter_true_relations(
    elements: Sequence[Element], canvas: Canvas
) -> Iterator[Callable[[], constraints.Constraint]]:
    """Constraint factories: a vertical zone per element, a position and area relation per pair."""
    for e in elements:
        row = min(2, max(0, int(3 * e.center_y / canvas.height)))
        yield partial(constraints.Zone, vertical=("top", "middle", "bottom")[row], elements=[e.id])
    for a, b in combinations(elements, 2):
        for relation in filter(None, (_classify_position(a, b, canvas), _classify_area(a, b))):
            yield partial(relation, a.id, b.id)


def _classify_area(a: Element, b: Element) -> type[constraints.Relation] | None:
    if not (a.area and b.area):
        return None
    ratio = a.area / b.area
    if ratio <= 0.9:
        return constraints.Smaller
    return constraints.Larger if ratio >= 1.1 else constraints.SameArea


def _classify_position(a: Element, b: Element, canvas: Canvas) -> type[constraints.Relation] | None:
    """None if the boxes overlap by less than one step, which no relation describes."""
    tolerance, step = canvas.tolerance, canvas.step - canvas.tolerance
    if a.bottom <= b.top + tolerance:
        return constraints.Above
    if b.bottom <= a.top + tolerance:
        return constraints.Below
    if min(a.bottom, b.bottom) - max(a.top, b.top) < step:
        return None
    if a.right <= b.left + tolerance:
        return constraints.LeftOf
    if b.right <= a.left + tolerance:
        return constraints.RightOf
    return constraints.Overlaps if min(a.right, b.right) - max(a.left, b.left) >= step else None
