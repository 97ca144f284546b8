"""From an engine's proposal for a spec with content to a finished, valid layout."""

from collections.abc import Sequence

import attrs

from ..domain.geometry import BOX_FIELDS, Canvas, get_box_fields
from ..domain.layout import Element, Layout
from ..domain.roles import Role, find_role
from ..domain.spec import ElementSpec
from ..lowering.problem import Content, Problem
from ..protocol import ModelInfo
from ..solver.content import solve_content
from ..solver.deadline import Deadline
from ..solver.design_rules import follows_design_rules
from ..solver.finishing import crop_image, measure_text, round_font_size
from ..solver.points import to_boxes
from ..text.typesetting import fit_font_size, typeset_element
from ..validation.validator import build_report
from .pages import add_template_margins
from .proposal import normalize_proposal


def complete_proposal(
    problem: Problem, proposal: Layout, model: ModelInfo, deadline: Deadline, is_normalized: bool
) -> Layout:
    """The finished `proposal` if it is valid, and otherwise a valid layout near it.

    `is_normalized` is whether the engine is known to return boxes on the spec's canvas and steps.
    """
    spec, content = problem.spec, problem.content
    assert content is not None
    elements, boxes = spec.elements, proposal
    omitted: dict[str, None] = {}
    for element in elements:
        if element.parent in omitted or (element.optional and element.id not in proposal):
            omitted[element.id] = None
    canvas = spec.canvas
    if canvas.is_open:
        scale = canvas.width / proposal.canvas.width
        canvas = Canvas(canvas.width, proposal.canvas.height * (1 if scale == 1 else scale))
    is_complete = all(e.id in omitted or e.id in proposal for e in elements)
    if spec.extra or not (is_normalized and is_complete and canvas == proposal.canvas):
        closed_spec = attrs.evolve(spec, canvas=canvas)
        extra_labels, target = normalize_proposal(closed_spec, proposal, model)
        boxes = Problem(closed_spec).with_extra(extra_labels).layout(to_boxes(target))
        elements = Problem(spec).with_extra(extra_labels).spec.elements
        content = content.with_roles(elements)
        boxes = _extend_backgrounds(boxes, content.roles)
    finished = [
        _finish_element(element, role, boxes[element.id], proposal.by_id.get(element.id), content)
        for element, role in zip(elements, content.roles, strict=True)
        if element.id not in omitted
    ]
    theme, page = content.theme if content.measures_text else None, content.style.template
    if theme and page:
        spec = add_template_margins(spec, content.roles[: len(spec.elements)], page)
        theme = attrs.evolve(theme, colors=page.colors) if page.colors else theme
    layout = Layout(
        *(canvas, finished, spec.name),
        omitted=tuple(omitted),
        theme=theme,
        notes=spec.notes,
        medium=content.medium if theme else None,
        page=page.name if theme and page else None,
    )
    report = build_report(layout, spec, spec.constraints, canvas.tolerance)
    is_valid = all(violation.type == "min_font_size" for violation in report.violations)
    if is_valid and follows_design_rules(layout, spec, content.style.max_word_width):
        return layout
    return solve_content(layout, spec, deadline)


def _extend_backgrounds(boxes: Layout, roles: Sequence[Role]) -> Layout:
    """Gives each background its parent's box, since its crop and its focus depend on that."""
    elements = list(boxes)
    for index, (element, role) in enumerate(zip(boxes, roles, strict=True)):
        if role == "background":
            outer = boxes[element.parent] if element.parent else boxes.canvas.box
            elements[index] = attrs.evolve(element, **get_box_fields(outer))
    return attrs.evolve(boxes, elements=elements)


def _finish_element(
    spec: ElementSpec, role: Role, box: Element, proposed: Element | None, content: Content
) -> Element:
    pins, theme = spec.pins, content.theme
    x, y, width, height = map(pins.get, BOX_FIELDS, (box.x, box.y, box.width, box.height))
    font = spec.font
    if content.measures_text and (
        text := measure_text(spec, role, theme, proposed.font if proposed else None)
    ):
        if "width" in pins and "height" in pins and not (font and font.size):
            size = fit_font_size(text.block, width, height, text.size, theme.min_font_size or 0)
            text = text.with_size(size if size == text.size else round_font_size(size))
        font = text.font
    is_implied = role == find_role(spec.label) or (role == "text" and content.medium is None)
    element = Element.from_spec(
        *(spec, x, y, width, height),
        role=None if is_implied else role,
        font=font,
        image=spec.image and crop_image(spec.image, role, (width, height)),
        arrange=spec.arrange or (proposed and proposed.arrange),
    )
    return typeset_element(element, theme) if font and font.size else element
