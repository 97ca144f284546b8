"""`refine` for a slide: the model proposes positions, and no shape is distorted."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

from ..config import Config
from ..domain.constraints import Constraint, Inside, Margin, Size
from ..domain.layout import Element, Layout
from ..domain.spec import ElementSpec, LayoutSpec
from ..io.pptx.deck import get_slide_record
from ..pipeline import api as pipeline_api
from ..solver.deadline import Deadline
from ..validation.validator import Rules, resolve_rules
from .arrangement import (
    AXES,
    EDGE_FRACTIONS,
    Arrangement,
    Bound,
    compute_offset,
    get_length,
    is_aligned,
)
from .custom_rules import build_ratio_preferences, solve_without_parked
from .repair import repair_or_raise
from .roles import enclose_boxes, find_overlaps, get_data, is_background, is_line, is_plain_text
from .rules import slide_rules
from .shifts import STATIC
from .structure import Structure
from .validation import list_required, validate_as_slide, validate_slide

_MAX_SHIFT_FRACTION = 0.04  # of the slide's side
_MAX_OFFSET_FRACTION = 0.25  # of the smaller box; a larger offset is intended


def refine_or_raise(slide: Layout, constraints: Rules, config: Config, seed: int | None) -> Layout:
    """Raises `SlideUnchangedError` for a slide that has a violation and no repair."""
    spec, rules = resolve_rules(slide, constraints)
    if spec is None and set(rules) <= set(slide_rules(slide)):
        repaired = repair_or_raise(slide, (), config.time_limit, by_frames=bool(rules))
        result = _align_bodies(repaired, config, seed)
        report = validate_as_slide(result, slide_rules(result)) if rules else validate_slide(result)
        return repaired if list_required(report) else result
    refine = partial(pipeline_api.refine, config=config, seed=seed)
    return solve_without_parked(refine, slide, spec or rules, _build_shape_preferences)


def _build_shape_preferences(slide: Layout) -> Iterator[Constraint]:
    """Preferred, so that they are violated only where the caller's constraints require it."""
    canvas = slide.canvas
    shapes = [e for e in slide if not is_plain_text(e) or get_data(e, "group")]
    yield from build_ratio_preferences(shapes, canvas)
    for outer, inner in Structure(slide).containment:
        yield Inside(inner.id, outer.id, priority="preferred")
    for e in shapes:
        yield Size(e.width, e.width, e.height, e.height, elements=[e.id], priority="preferred")
        insets = [e.top, canvas.width - e.right, canvas.height - e.bottom, e.left]
        if (get_data(e, "group") or is_line(e, canvas)) and min(insets) >= 0:
            yield Margin(insets, elements=[e.id], priority="preferred")  # pins the position


def _align_bodies(slide: Layout, config: Config, seed: int | None) -> Layout:
    """Translate whole groups and panels to get the alignments that the model proposes."""
    structure = _build_rigid_structure(slide)
    members: dict[int | str, list[Element]] = {}
    for e in structure.solid:
        if not is_background(e, slide.canvas):
            members.setdefault(structure.bodies[e.id] or e.id, []).append(e)
    outlines = [enclose_boxes(max(body, key=lambda e: e.area), body) for body in members.values()]
    specs = [_build_draft(e, structure.bodies[e.id] == STATIC) for e in outlines]
    spec = LayoutSpec(slide.canvas, specs)
    proposal = pipeline_api.generate_unmeasured(spec, config=config, seed=seed)
    arrangement = Arrangement(structure, Deadline(config.time_limit))
    if (systems := arrangement.build_systems(_MAX_SHIFT_FRACTION)) is None:
        return slide
    for bound in _list_alignments(slide, outlines, proposal, structure.bodies):
        bound.add_to(systems)
    by_area = (structure.bodies[e.id] for e in sorted(outlines, key=lambda e: -e.area))
    return arrangement.translate_bodies(systems, (*by_area, *structure.bodies.values()))


def _build_rigid_structure(slide: Layout) -> Structure:
    """Shapes that overlap form one body. Placeholders at their template's position are static."""
    template_boxes, canvas = get_slide_record(slide).template_boxes, slide.canvas
    base = Structure(slide)
    foreground = [e for e in base.solid if not is_background(e, canvas)]
    links = [(back.id, front.id) for back, front, _ in find_overlaps(foreground, canvas.tolerance)]
    links += [(a.id, b.id) for a, b in base.containment if not is_background(a, canvas)]
    static_ids = {e.id for e in slide if template_boxes.get(e.id) == e.box}
    static_ids |= {e.id for e in slide if get_data(e, "callout")}  # it points at a position
    static_ids |= {e.id for e in base.solid if is_background(e, canvas)}
    return Structure(slide, static_ids, links)


def _build_draft(e: Element, is_static: bool) -> ElementSpec:
    x, y = (e.x, e.y) if is_static else (None, None)
    return ElementSpec(e.id, e.label, x, y, e.width, e.height, text=e.text, draft=e.box)


def _list_alignments(
    slide: Layout, outlines: Sequence[Element], proposal: Layout, bodies: Mapping[str, int]
) -> Iterator[Bound]:
    """The alignments that the slide has, and then those of `proposal`, the nearest first."""
    canvas = slide.canvas.box
    candidates = []
    for axis in AXES:
        for e in outlines:
            if is_aligned(e, canvas, axis):
                yield Bound(axis, STATIC, bodies[e.id], 0, 0)
        for a, b in combinations(outlines, 2):
            if is_aligned(a, b, axis):
                yield Bound(axis, bodies[a.id], bodies[b.id], 0, 0)
                continue
            max_offset = min(
                _MAX_SHIFT_FRACTION * get_length(canvas, axis),
                _MAX_OFFSET_FRACTION * min(get_length(a, axis), get_length(b, axis)),
            )
            for fraction in EDGE_FRACTIONS:
                offset = compute_offset(b, a, axis, fraction)
                proposed_offset = compute_offset(proposal[b.id], proposal[a.id], axis, fraction)
                if abs(offset) <= max_offset and abs(proposed_offset) <= slide.canvas.step:
                    candidates.append(Bound(axis, bodies[a.id], bodies[b.id], offset, offset))
    yield from sorted(candidates, key=lambda bound: abs(bound.low))
