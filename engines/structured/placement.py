"""From a composition to boxes, and from boxes to a layout."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sdk import Canvas, Element, Font, Layout, Problem
from sdk.domain.geometry import to_int_if_integral
from sdk.text.styles import get_default_alignment

from .blocks import CENTER, RIGHT, Placement
from .composer import Composer, Composition
from .presets import Metrics

_MIN_APP_HEIGHT = 0.6  # of the width of an open canvas
_ALIGNABLE_ROLES = frozenset({"title", "heading", "text", "caption", "link"})


class Candidate(NamedTuple):
    cost: float
    metrics: Metrics
    placements: Sequence[Placement]  # of elements only, in the order of the spec
    height: int
    flaw_cost: float = 0  # the part of `cost` that only its boxes show


def place_composition(composer: Composer, composition: Composition) -> Candidate:
    panels, root = composition.panels, composer.root
    height = composer.height or max(
        ((p.top or 0) + p.block.height + (p.bottom or 0) for p in panels), default=composer.width
    )
    if composer.height is None and any(node.role == "sidebar" for node in root.children):
        height = max(height, int(_MIN_APP_HEIGHT * composer.width))
    out = [Placement(node, 0, 0, composer.width, height, 0) for node in root.backgrounds]
    for block, x, top, bottom, align, vertical_align, _ in panels:
        own_height = block.height
        if top is None:
            top = height - (bottom or 0) - own_height
        elif bottom is not None:
            available = max(height - top - bottom, block.height - block.shrink)
            is_sidebar = block.fills_row and x in (0, composer.width - block.width)
            own_height = available if is_sidebar else min(available, block.height + block.stretch)
            top += int((available - own_height) * vertical_align)
        block.place(out, root, x, top, own_height, align)
    placements = sorted((p for p in out if p.node.element), key=lambda p: p.node.index)
    return Candidate(composition.cost, composition.metrics, placements, height)


def build_layout(problem: Problem, candidate: Candidate, is_mirrored: bool) -> Layout:
    """`is_mirrored` flips the layout for text that runs from right to left."""
    spec, metrics = problem.spec, candidate.metrics
    canvas, scale = spec.canvas, metrics.scale
    if canvas.is_open:
        canvas = Canvas(canvas.width, to_int_if_integral(candidate.height / scale))
    step_counts = int(canvas.width * scale + 1e-6), candidate.height
    fonts: dict[tuple[object, ...], Font] = {}

    def to_units(start: int, size: int, axis: int) -> tuple[float, float]:
        """A box that reaches the last whole step extends to the canvas's edge."""
        offset = start if scale == 1 else start / scale
        if start + size == step_counts[axis]:
            return offset, to_int_if_integral(
                round((canvas.width, canvas.height)[axis] - offset, 9)
            )
        return offset, size if scale == 1 else size / scale

    elements = []
    for node, x, y, width, height, align, arrange, extra_leading in candidate.placements:
        assert node.element is not None
        fields: dict[str, Any] = {"arrange": arrange} if len(node.children) > 1 else {}
        if node.block is not None and node.style is not None:
            name = get_default_alignment(node.role, node.block.is_rtl)
            if node.role in _ALIGNABLE_ROLES and align in (CENTER, RIGHT):
                name = "center" if align == CENTER else "left" if is_mirrored else "right"
            pinned = node.element.font or Font()
            size = pinned.size or to_int_if_integral(metrics.get_font_size(node) / scale)
            key = node.style, size, pinned.align or name, extra_leading
            if key not in fonts:
                _, family, weight, line_height = node.style
                fonts[key] = Font(
                    family=family,
                    size=size,
                    weight=weight,
                    line_height=round(line_height + extra_leading, 4)
                    if extra_leading
                    else line_height,
                    align=pinned.align or name,
                )
            fields["font"] = fonts[key]
        x = step_counts[0] - x - width if is_mirrored else x
        (left, own_width), (top, own_height) = to_units(x, width, 0), to_units(y, height, 1)
        box = {"x": left, "y": top, "width": own_width, "height": own_height} | node.element.pins
        elements.append(Element.from_spec(node.element, *box.values(), **fields))
    return Layout(canvas, elements, spec.name)
