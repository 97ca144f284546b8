"""One violation to remove, and what a change that removes it must preserve."""

from collections.abc import Iterable, Mapping, Set
from functools import cached_property

import attrs

from ...domain.layout import Element, Layout
from ...domain.messages import quote_name
from ...domain.report import SlideViolation, Violation
from ...rendering.palette import compute_contrast
from ..checks.extents import Extent
from ..connectors import list_glued_ids, route_connectors
from ..roles import has_label
from ..shifts import STATIC
from .assessment import Assessment, Footprint, list_keys

_MAX_CHILD_AREA_FRACTION = 0.75
_MIN_CONTRAST = 3


def replace_elements(slide: Layout, elements: Iterable[Element]) -> Layout:
    by_id = {element.id: element for element in elements}
    return attrs.evolve(slide, elements=[by_id.get(e.id, e) for e in slide]) if by_id else slide


class RepairProblem:
    """`bodies` maps each element id to its rigid body, as `Structure` does."""

    def __init__(self, start: Assessment, violation: Violation, bodies: Mapping[str, int]) -> None:
        self.start, self.violation, self.bodies = start, violation, bodies
        self.slide, self.keys = start.slide, list_keys(violation)
        self.parties = [start.by_key[id_] for id_ in violation.elements if id_ in start.by_key]
        self.panel = self._find_panel()
        marks = [f for f in start.footprints if f.key not in self.slide and not f.is_surface]
        if isinstance(violation, SlideViolation):
            region = Extent.from_box(violation.region)
            marks = [mark for mark in marks if mark.extent.intersect(region).area]
        self.back_panel = self._find_back_panel()
        is_separation = not self.back_panel and violation.type not in (
            "min_font_size",
            "image_distortion",
            "bounds",
        )
        # What must end up apart from `parties[0]`, which is never empty.
        self.opponents = [
            other
            for other in (*self.parties[1:], *marks)
            if is_separation and other is not self.panel and other.meets(self.parties[0])
        ]

    def _find_panel(self) -> Footprint | None:
        """The surface that one of the parties overhangs, and belongs on."""
        if self.violation.type == "no_overlap":
            back, front = self.parties
            is_smaller = front.extent.area <= _MAX_CHILD_AREA_FRACTION * back.extent.area
            coverage = back.extent.intersect(front.extent).area / front.extent.area
            is_blank = back.is_surface and not self.slide[str(back.key)].text
            if is_blank and is_smaller and coverage >= _MAX_CHILD_AREA_FRACTION:
                self.parties.reverse()
                return back
        elif self.violation.type == "text_overflow" and self.start.inspection:
            from ..checks.overflow import find_panel

            inspection = self.start.inspection
            panel = find_panel(inspection, inspection.get_object(self.violation.elements[0]))
            extent = panel and panel.extent
            return next((f for f in self.start.footprints if f.extent is extent), None)
        return None

    def _find_back_panel(self) -> Footprint | None:
        """A blank shape that hides words that lie on it, so it belongs behind them."""
        if self.violation.type != "occlusion" or not self.parties[0].font_size:
            return None
        for cover in self.parties[1:]:
            element = self.slide[str(cover.key)]
            if cover.holds(self.parties[0]) and has_label(element, "shape") and not element.text:
                return cover
        return None

    def is_movable(self, key: object) -> bool:
        return isinstance(key, str) and self.bodies[key] != STATIC

    @property
    def movable_elements(self) -> list[Element]:
        return [self.slide[str(party.key)] for party in self.parties if self.is_movable(party.key)]

    def list_companions(self, id_: str) -> set[str]:
        """The elements that move with `id_`: its rigid body, and all that lies on that."""
        parties = {party.key for party in self.parties}
        body_indexes = {self.bodies[id_]}
        surfaces: list[Footprint] = []
        for footprint in self.start.footprints:
            if isinstance(key := footprint.key, str):
                if key not in parties and any(surface.holds(footprint) for surface in surfaces):
                    body_indexes.add(self.bodies[key])
                if self.bodies[key] in body_indexes and footprint.is_surface:
                    surfaces.append(footprint)
        return {key for key, body in self.bodies.items() if body in body_indexes}

    def finish_edit(self, slide: Layout) -> Layout:
        """`slide`, with its glued connectors routed."""
        return route_connectors(self.slide, slide) if self._has_connectors else slide

    @cached_property
    def _has_connectors(self) -> bool:
        return any(map(list_glued_ids, self.slide))

    def is_solved(self, result: Assessment) -> bool:
        """Whether the violation is gone, and not only under its threshold."""
        if any(self.keys & list_keys(violation) for violation in result.violations):
            return False
        subject = result.by_key[self.parties[0].key]
        if self.violation.type == "bounds":
            return result.slide_extent.compute_excess(subject.extent) <= 0.01
        if self.panel and not result.by_key[self.panel.key].holds(subject):
            return False
        return not any(subject.meets(result.by_key[other.key]) for other in self.opponents)

    def find_harm(self, result: Assessment, is_restored: bool = False) -> str | None:
        """What `result` makes worse. `is_restored` is for a placeholder back at its default."""
        for type_, first, _ in sorted(result.required_keys - self.start.required_keys):
            return f"cause a violation of {type_} at {quote_name(first)}"
        for old in self.start.footprints:
            new = result.by_key.get(old.key, old)
            is_restacked = self.back_panel and old is self.parties[0]
            if (new.extent == old.extent and not is_restacked) or not isinstance(
                id_ := old.key, str
            ):
                continue
            if list_glued_ids(self.slide[id_]):
                continue
            excess = result.slide_extent.compute_excess(new.extent)
            may_bleed = self.violation.type == "image_distortion"
            if (
                excess > max(result.slide_extent.compute_excess(old.extent), 0) + 0.01
                and not may_bleed
            ):
                return f"push {quote_name(id_)} off the slide"
            if self._loses_contrast(id_, result):
                return f"put {quote_name(id_)} on a background of its own color"
            for other in self.start.footprints:
                if other is not old and (
                    harm := self._compare_pair(old, other, result, is_restored)
                ):
                    return harm
        return None

    def _compare_pair(
        self, old: Footprint, other: Footprint, result: Assessment, is_restored: bool
    ) -> str | None:
        new, new_other = result.by_key[old.key], result.by_key.get(other.key, other)
        name, is_own = quote_name(str(old.key)), other.key in self.slide
        if is_restored and (not is_own or new_other.holds(new)):
            return None
        if new.meets(new_other) and not old.meets(other) and (is_own or not new_other.holds(new)):
            return f"put {name} on another shape"
        if not {old, other} <= self.opposed:
            for outer, inner in ((old, other), (other, old)):
                is_held = outer.holds(inner) and self._is_behind(outer, inner)
                if is_held and not result.by_key[outer.key].holds(result.by_key[inner.key]):
                    return f"separate {name} from what it lies on or holds"
        may_swap = is_restored and (
            not self.opponents
            or other in self.opposed
            or has_label(self.slide[str(old.key)], "title")
        )
        if is_own and not may_swap and self._swaps_order(old, other, new, new_other):
            return f"change the reading order of {name} and {quote_name(str(other.key))}"
        return None

    @cached_property
    def opposed(self) -> Set[Footprint]:
        return {self.parties[0], *self.opponents}

    def _is_behind(self, back: Footprint, front: Footprint) -> bool:
        return self.start.footprints.index(back) < self.start.footprints.index(front)

    def _swaps_order(self, *footprints: Footprint) -> bool:
        """Whether one was above or left of the other, and is now wholly below or right of it."""
        a, b, new_a, new_b = (footprint.extent for footprint in footprints)
        titles = [has_label(self.slide[str(f.key)], "title") for f in footprints[:2]]
        overlap = a.intersect(b)
        if overlap.area and titles[0] != titles[1]:  # a title comes before what it collides with
            title, other = (new_a, new_b) if titles[0] else (new_b, new_a)
            return other.bottom <= title.top and title.intersect(other).width > 0
        for first, second, new_first, new_second in ((a, b, new_a, new_b), (b, a, new_b, new_a)):
            is_above = first.top + min(first.height, second.height) / 2 < second.top
            if is_above and overlap.width > 0 and new_second.bottom <= new_first.top:
                return True
            is_left = first.left + min(first.width, second.width) / 2 < second.left
            if is_left and overlap.height > 0 and new_second.right <= new_first.left:
                return True
        return False

    def _loses_contrast(self, id_: str, result: Assessment) -> bool:
        contrasts = []
        for inspection in filter(None, (self.start.inspection, result.inspection)):
            item = inspection.get_object(id_)
            if item.words and not item.is_painted:
                backdrop = inspection.find_backdrop(item, item.words.extent.center)
                color = item.words.texts[0].lines[0].runs[-1].style.color
                contrasts += [compute_contrast(color.hex, backdrop.hex)] if backdrop else []
        return len(contrasts) == 2 and contrasts[1] < min(contrasts[0], _MIN_CONTRAST) - 0.01
