"""Adapters that let the networks, which place only boxes, propose layouts for content."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from ..domain import limits
from ..domain.constraints import (
    Anchor,
    AspectRatio,
    Constraint,
    Inside,
    NoOverlap,
    ReadingOrder,
    Relation,
    SequenceConstraint,
    Size,
    TargetedConstraint,
)
from ..domain.geometry import BOX_FIELDS, Box, Canvas
from ..domain.hierarchy import get_child_indices
from ..domain.layout import Element, Layout
from ..domain.roles import FLOATING_ROLES, Role
from ..domain.spec import ElementSpec, LayoutSpec
from ..lowering.problem import Content, Problem
from ..protocol import Generator, ModelInfo
from ..solver.finishing import measure_text
from .registry import get_model_info, get_thread_count

_SINGLE_LINE_ROLES: frozenset[Role] = frozenset({"button", "link", "badge"})
_MEDIA_HEIGHT = 0.4  # of a box without text, as a fraction of the width of an open canvas
_MAX_COVERAGE = 0.6  # the fraction of the canvas that the minimum sizes may cover
_MAX_NOISE = 0.15  # of an edge that a network predicts from a draft, as a fraction of the canvas
_AXIS_ATTRIBUTES = (
    (("x", "width"), ("left", "center_x", "right")),
    (("y", "height"), ("top", "center_y", "bottom")),
)


class PinnedEngine:
    """Proposes the pins, for a spec in which every box is pinned."""

    def propose(self, problems: Sequence[Problem], seeds: Sequence[int]) -> Sequence[Layout]:
        return [
            Layout(spec.canvas, [Element.from_spec(e, **e.pins) for e in spec.elements])
            for spec in (problem.spec for problem in problems)
        ]


class DraftingEngine:
    """Runs `network` on the boxes of a spec, then `structured` with those boxes as drafts."""

    def __init__(self, network: Generator, structured: Generator | None) -> None:
        self.network, self.structured = network, structured
        self.model, self.concurrent_calls = get_model_info(network), get_thread_count(network)

    def propose_boxes(self, problems: Sequence[Problem], seeds: Sequence[int]) -> list[Layout]:
        """The network's own boxes. Beyond its limit, the deepest elements have their draft or
        are missing."""
        box_problems = [build_box_problem(problem, self.model) for problem in problems]
        layouts = self.network.propose(box_problems, seeds)
        return [
            _restore_elements(p.spec, boxes) for p, boxes in zip(problems, layouts, strict=True)
        ]

    def propose(self, problems: Sequence[Problem], seeds: Sequence[int]) -> Sequence[Layout]:
        layouts = self.propose_boxes(problems, seeds)
        indices = [i for i, p in enumerate(problems) if not any(e.draft for e in p.spec.elements)]
        if self.structured:
            layouts = [
                _keep_aligned_drafts(p.spec, boxes)
                for p, boxes in zip(problems, layouts, strict=True)
            ]
        if self.structured and indices:
            drafted = [_attach_drafts(problems[index], layouts[index]) for index in indices]
            results = self.structured.propose(drafted, [seeds[index] for index in indices])
            for index, layout in zip(indices, results, strict=True):
                layouts[index] = layout
        return layouts


def close_canvas(problem: Problem) -> Problem:
    """`problem`, with an estimate of the height of its content if its canvas is open."""
    spec, content = problem.spec, problem.content
    if content is None or not spec.canvas.is_open:
        return problem
    width, spacing = spec.canvas.width, content.theme.min_font_size or 0
    children, height = get_child_indices(spec.elements), 2 * spacing
    for index, (element, role) in enumerate(zip(spec.elements, content.roles, strict=True)):
        if text := measure_text(element, role, content.theme):
            height += text.size * text.block.wrap(0.8 * width / text.size).height + spacing
        elif not children[index]:
            is_media = role in ("image", "chart", "table")
            height += element.height or (_MEDIA_HEIGHT * width if is_media else 3 * spacing)
    bottoms = [(e.y or 0) + (e.height or 0) for e in spec.elements]
    bottoms += [e.draft.bottom + spacing for e in spec.elements if e.draft]
    height = max([0 if any(e.draft for e in spec.elements) else height, spacing, *bottoms])
    height = math.ceil(height / spec.canvas.step) / 10**spec.canvas.decimals
    canvas = Canvas(width, min(height, limits.MAX_MAGNITUDE))
    return attrs.evolve(problem, spec=attrs.evolve(spec, canvas=canvas))


def build_box_problem(problem: Problem, model: ModelInfo) -> Problem:
    """The hierarchy, reading order and measured sizes of `problem`, as constraints on boxes."""
    spec, content = close_canvas(problem).spec, problem.content
    assert content is not None
    children = get_child_indices(spec.elements)
    indices = [*children[None]]
    for index in indices:  # breadth first
        indices += children[index]
    indices = sorted(indices[: limits.MAX_ELEMENTS_TO_GENERATE])
    sources = {spec.elements[i].id: (spec.elements[i], content.roles[i]) for i in indices}
    elements = [
        ElementSpec(
            *(e.id, e.label if model.supports_label(e.label) else role),
            *map(e.pins.get, BOX_FIELDS),
            text=e.text,
            draft=e.draft,
        )
        for e, role in sources.values()
    ]
    constraints = [
        *_restrict_constraints(spec, {id_: element for id_, (element, _) in sources.items()}),
        *(Inside(e.id, e.parent) for e, _ in sources.values() if e.parent),
    ]
    if not any(element.draft for element in elements):
        constraints += _list_size_constraints([*sources.values()], content, spec.canvas)
        constraints += _list_aspect_ratios([*sources.values()])
        for siblings in children.values():
            roles = {
                id_: sources[id_][1] for i in siblings if (id_ := spec.elements[i].id) in sources
            }
            if len(ids := [id_ for id_, role in roles.items() if role not in FLOATING_ROLES]) > 1:
                constraints.append(ReadingOrder(ids))
            if len(solid_ids := [k for k, role in roles.items() if role != "background"]) > len(
                ids
            ):
                constraints.append(NoOverlap(elements=solid_ids))
    extra = spec.extra
    if extra and extra.labels and not all(map(model.supports_label, extra.labels)):
        roles_of_extras = content.with_roles([ElementSpec(label=k) for k in extra.labels]).roles
        extra = attrs.evolve(extra, labels=roles_of_extras)
    return Problem(LayoutSpec(spec.canvas, elements, constraints, extra, spec.name))


def _restrict_constraints(spec: LayoutSpec, by_id: dict[str, ElementSpec]) -> Iterator[Constraint]:
    """The constraints of `spec` that keep their meaning on the boxes in `by_id` without parents."""
    for constraint in spec.constraints:
        ids = constraint.select_ids(by_id)
        if isinstance(constraint, Anchor):
            ids = [id_ for id_ in ids if by_id[id_].parent is None]
        if isinstance(constraint, TargetedConstraint):
            yield attrs.evolve(constraint, elements=ids, labels=None, exclude=())
        elif isinstance(constraint, SequenceConstraint):
            yield attrs.evolve(constraint, elements=ids)
        elif isinstance(constraint, Relation) and len(ids) == 2:
            yield constraint


def _list_size_constraints(
    sources: Sequence[tuple[ElementSpec, Role]], content: Content, canvas: Canvas
) -> list[Size]:
    """A minimum size for each text, reduced uniformly if the canvas is too small for them all."""
    sizes = {}
    for element, role in sources if content.measures_text else ():
        if not element.pins and (text := measure_text(element, role, content.theme)):
            max_width = (0.8 if role in _SINGLE_LINE_ROLES else 0.4) * canvas.width
            width = min(text.block.max_width * text.size, max_width)
            height = text.block.wrap(0.8 * canvas.width / text.size).height * text.size
            sizes[element.id] = width, height
    total_height = sum(height for _, height in sizes.values())
    scale = min(1, _MAX_COVERAGE * canvas.height / total_height) if total_height else 1
    return [
        Size(min_width=width, min_height=scale * height, elements=[id_])
        for id_, (width, height) in sizes.items()
    ]


def _list_aspect_ratios(sources: Sequence[tuple[ElementSpec, Role]]) -> list[AspectRatio]:
    """The ratio of each image that has no children, no pins and no role as a background."""
    parents = {element.parent for element, _ in sources}
    return [
        AspectRatio(e.image.aspect, elements=[e.id])
        for e, role in sources
        if e.image and e.image.aspect and not (e.pins or e.id in parents or role == "background")
    ]


def _restore_elements(spec: LayoutSpec, boxes: Layout) -> Layout:
    """`boxes` with the labels and content of `spec`. Elements that `extra` added are kept."""
    by_id = {element.id: element for element in spec.elements}
    elements = [
        Element.from_spec(by_id[e.id], e.x, e.y, e.width, e.height) if e.id in by_id else e
        for e in boxes
    ]
    ids = {None, *boxes.by_id}
    for element in spec.elements:
        if (draft := element.draft) and element.id not in ids and element.parent in ids:
            elements.append(Element.from_spec(element, draft.x, draft.y, draft.width, draft.height))
            ids.add(element.id)
    return Layout(boxes.canvas, elements, spec.name)


def _keep_aligned_drafts(spec: LayoutSpec, boxes: Layout) -> Layout:
    """Reverts small moves on each axis on which a draft is exactly aligned with another draft or
    the canvas. There, the network's sampling noise would exceed the error of the draft."""
    if not (drafts := {element.id: element.draft for element in spec.elements if element.draft}):
        return boxes
    max_shift = _MAX_NOISE * max(boxes.canvas.width, boxes.canvas.height)
    elements = dict(boxes.by_id)
    for fields, edges in _AXIS_ATTRIBUTES:
        counts = Counter(
            (k, getattr(box, k)) for box in (boxes.canvas.box, *drafts.values()) for k in edges
        )
        for id_ in drafts.keys() & elements.keys():
            draft, element = drafts[id_], elements[id_]
            is_aligned = any(counts[k, getattr(draft, k)] > 1 for k in edges)
            shift = max(abs(getattr(draft, k) - getattr(element, k)) for k in edges)
            if is_aligned and shift <= max_shift:
                elements[id_] = attrs.evolve(element, **{k: getattr(draft, k) for k in fields})
    return attrs.evolve(boxes, elements=[*elements.values()])


def _attach_drafts(problem: Problem, boxes: Layout) -> Problem:
    spec, content = problem.spec, problem.content
    assert content is not None
    drafts: dict[str, Box] = {element.id: element.box for element in boxes}
    elements = [attrs.evolve(e, draft=drafts.pop(e.id, None)) for e in spec.elements]
    elements += [ElementSpec(id_, boxes[id_].label, draft=draft) for id_, draft in drafts.items()]
    drafted = attrs.evolve(spec, elements=elements, extra=None)
    return Problem(drafted, content=content.with_roles(elements))
