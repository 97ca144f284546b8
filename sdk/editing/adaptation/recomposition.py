"""Laying out the content of a layout anew, and selecting the result that resembles it."""

from collections import defaultdict
from itertools import pairwise

import attrs

from ...config import Config
from ...domain.geometry import BOX_FIELDS, Canvas
from ...domain.layout import Element, Layout, list_sibling_groups
from ...domain.roles import Medium, find_role
from ...domain.theme import Theme
from ...pipeline.api import generate, iter_alternatives
from ...pipeline.routing import Router
from ...pipeline.runner import Job
from ...protocol import StructureGenerator
from ...validation.geometry import compute_overlap
from .content_tree import build_content_spec
from .finishing import adapt_crop, evolve_layout
from .structure import has_mostly_rtl_letters

_ALTERNATIVE_COUNT = 6
_MEDIA_ROLES, _TEXT_ROLES = ("image", "chart"), ("heading", "text", "caption")


@attrs.frozen
class Recomposition:
    source: Layout
    medium: Medium
    config: Config
    seed: int

    def compose_layout(self, canvas: Canvas, theme: Theme, keeps_arrangement: bool) -> Layout:
        source = self.source
        spec = build_content_spec(source, canvas, theme, keeps_arrangement)
        config = attrs.evolve(self.config, model=self.medium, labels={}, measure_text=True)

        def count_differences(layout: Layout) -> int:
            count = _count_side_changes(source, layout)
            return count + (keeps_arrangement and not has_same_arrangement(source, layout))

        best = generate(spec, config=config, seed=self.seed)
        if count_differences(best):
            job = Job.from_spec(spec, self.seed, Router(config))
            if isinstance(engine := job.router.load_engine(job.route), StructureGenerator):
                alternatives = iter_alternatives(job, engine, _ALTERNATIVE_COUNT)
                best = next((other for other in alternatives if not count_differences(other)), best)
        best = _align_titles(source, best)
        kept = [self._move_element(e, best[e.id]) for e in source if e.id in best]
        layout = evolve_layout(source, best.canvas, kept, theme)
        omitted = [*source.omitted, *(e.id for e in source if e.id not in best)]
        return attrs.evolve(layout, omitted=omitted, medium=self.medium if source.theme else None)

    def _move_element(self, element: Element, target: Element) -> Element:
        names = (*BOX_FIELDS, "font", "lines", "column_widths", "row_heights", "arrange")
        role, image = target.get_role(), element.image and target.image
        if image and element.image:
            image = adapt_crop(attrs.evolve(image, crop=element.image.crop), role, target)
        is_implied = role == find_role(element.label) or not (target.font or image)
        fields = {name: getattr(target, name) for name in names}
        return attrs.evolve(
            element, **fields, image=image, role=element.role if is_implied else role
        )


def _align_titles(source: Layout, result: Layout) -> Layout:
    """A title that was aligned like the text after it still is, if that had to change."""
    elements = list(result.elements)
    for index, (title, text) in enumerate(pairwise(result)):
        if title.label == "title" and title.parent == text.parent and text.label in _TEXT_ROLES:
            old_title, old_text = source[title.id].font, source[text.id].font
            was_aligned = old_title and old_text and old_title.align == old_text.align
            if was_aligned and title.font and text.font:
                font = attrs.evolve(title.font, align=text.font.align)
                elements[index] = attrs.evolve(title, font=font)
    return attrs.evolve(result, elements=elements)


def _get_direction(a: Element, b: Element) -> str:
    """Where `a` lies from `b`, on the axis where they are farther apart."""
    overlap_x, overlap_y = (compute_overlap(a, b, axis) for axis in (0, 1))
    if overlap_x < overlap_y:
        return "left" if a.center_x < b.center_x else "right"
    return "above" if a.center_y < b.center_y else "below"


def _find_side(image: Element, texts: list[Element]) -> str | None:
    """The side of `texts` that `image` is on."""
    if image.right <= min(text.left for text in texts):
        return "left"
    if image.left >= max(text.right for text in texts):
        return "right"
    if image.bottom <= min(text.top for text in texts):
        return "above"
    return "below" if image.top >= max(text.bottom for text in texts) else None


def _count_side_changes(source: Layout, result: Layout) -> int:
    """The images that move from before their text to after it, or the other way."""
    leading = ("above", "right" if has_mostly_rtl_letters(source) else "left")
    text_ids, count = defaultdict(list), 0
    for element in source:
        if element.text and element.id in result and element.get_role() != "badge":
            text_ids[element.parent].append(element.id)
    for e in source:
        if e.get_role() in _MEDIA_ROLES and e.id in result and (ids := text_ids[e.parent]):
            sides = [_find_side(v[e.id], [v[id_] for id_ in ids]) for v in (source, result)]
            count += None not in sides and (sides[0] in leading) != (sides[1] in leading)
    return count


def has_same_arrangement(source: Layout, result: Layout) -> bool:
    """Whether `result` has every element, each on the same side of its next sibling."""
    if any(element.id not in result for element in source):
        return False
    return all(
        _get_direction(a, b) == _get_direction(result[a.id], result[b.id])
        for members in list_sibling_groups(source)
        for a, b in pairwise(members)
    )
