"""Running the general solver on a slide, with constraints that the caller supplies."""

from collections.abc import Callable, Iterable, Sequence

import attrs

from ..domain.constraints import AspectRatio, Constraint, Relation
from ..domain.geometry import Canvas
from ..domain.layout import Element, Layout
from ..domain.spec import LayoutSpec
from ..validation.validator import Rules
from .roles import find_parked_ids, is_line
from .validation import remove_fonts


def solve_without_parked(
    solve: Callable[[Layout, Rules], Layout],
    slide: Layout,
    rules: LayoutSpec | Sequence[Constraint],
    build_preferences: Callable[[Layout], Iterable[Constraint]],
) -> Layout:
    """Call `solve` with `rules` and the preferences, without parked shapes that `rules` omits.

    The solver would move those shapes onto the canvas.
    """
    spec_ids = {e.id for e in rules.elements} if isinstance(rules, LayoutSpec) else set()
    constraints = rules.constraints if isinstance(rules, LayoutSpec) else rules
    parked_ids = find_parked_ids(slide).difference(spec_ids, *map(_list_named_ids, constraints))
    elements = [e for e in slide if e.id not in parked_ids]
    subset = remove_fonts(attrs.evolve(slide, elements=elements) if parked_ids else slide)
    preferences = build_preferences(subset)
    if isinstance(rules, LayoutSpec):  # its constraints can name only the elements that it lists
        preferences = (c for c in preferences if spec_ids.issuperset(_list_named_ids(c)))
        result = solve(subset, attrs.evolve(rules, constraints=[*constraints, *preferences]))
    else:
        result = solve(subset, [*constraints, *preferences])
    if subset is slide:
        return result
    solved = (attrs.evolve(result.by_id.get(e.id, e), font=e.font) for e in slide)
    return attrs.evolve(slide, elements=list(solved))


def _list_named_ids(constraint: Constraint) -> list[str]:
    if isinstance(constraint, Relation):
        return [constraint.a, constraint.b]
    return [id_ for key in ("elements", "exclude") for id_ in getattr(constraint, key, None) or ()]


def build_ratio_preferences(elements: Iterable[Element], canvas: Canvas) -> list[Constraint]:
    shapes = (e for e in elements if not is_line(e, canvas))
    return [AspectRatio(e.width / e.height, elements=[e.id], priority="preferred") for e in shapes]
