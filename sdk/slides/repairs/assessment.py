"""One version of a slide, reduced to what the search needs: violations and occupied areas."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import attrs

from ...domain.layout import Layout
from ...domain.report import Violation
from ...validation.validator import Rules
from ..checks.extents import Extent
from ..master import find_obstacles, list_master_shapes
from ..roles import GRAPHIC_LABELS, has_label, is_line, is_plain_text, list_visible_elements
from ..rules import slide_rules
from ..validation import list_rule_violations, validate_as_slide

if TYPE_CHECKING:
    from ..checks.inspection import Inspection

ViolationKey = tuple[str, str, str]


class Footprint(NamedTuple):
    """The area that a shape occupies."""

    key: object  # the id of an element, or any other value for a shape of the template
    extent: Extent
    is_surface: bool  # other shapes may lie on it
    steps: int = -1
    font_size: float = 0  # if only its words are drawn

    def meets(self, other: "Footprint") -> bool:
        overlap = self.extent.intersect(other.extent)
        return min(overlap.width, overlap.height) > 0.01 and bool(self.steps & other.steps)

    def holds(self, other: "Footprint") -> bool:
        return self.is_surface and self.extent.compute_excess(other.extent) <= 0.5


def list_keys(violation: Violation) -> set[ViolationKey]:
    """They identify `violation` in other versions of its slide."""
    first, *others = violation.elements or [""]
    return {(violation.type, first, other) for other in others or [first]}


@attrs.frozen(eq=False)
class Assessment:
    slide: Layout
    violations: Sequence[Violation]  # including preferred ones
    footprints: Sequence[Footprint]  # from back to front
    inspection: "Inspection | None" = None  # if it is based on what is drawn

    @cached_property
    def by_key(self) -> dict[object, Footprint]:
        return {footprint.key: footprint for footprint in self.footprints}

    @cached_property
    def required_keys(self) -> set[ViolationKey]:
        required = (v for v in self.violations if v.priority == "required")
        return set().union(*map(list_keys, required))

    @property
    def slide_extent(self) -> Extent:
        return Extent(0, 0, self.slide.canvas.width, self.slide.canvas.height)


Assessor = Callable[[Layout, float], Assessment]  # takes a slide and a `width_bias`


def assess_frames(slide: Layout, _width_bias: float) -> Assessment:
    """By `slide_rules`, for which a shape occupies its frame."""
    visible, canvas = list_visible_elements(slide), slide.canvas
    solid = [e for e in visible if not is_line(e, canvas)]
    logos = [obstacle.shape for obstacle in find_obstacles(slide, solid)]
    bands = [e for e in list_master_shapes(slide) if e not in logos and not e.text]
    footprints = [Footprint(e, Extent.from_box(e), e not in logos) for e in (*bands, *logos)]
    for e in visible:
        is_surface = not (is_plain_text(e) or has_label(e, *GRAPHIC_LABELS))
        footprints.append(Footprint(e.id, Extent.from_box(e), is_surface))
    return Assessment(slide, validate_as_slide(slide, slide_rules(slide)).violations, footprints)


def create_drawing_assessor(rules: Rules) -> Assessor:
    """By `rules` and the checks of `validate_slide`, with no allowance for error."""
    from ..checks.checking import list_violations  # it imports lxml, which is optional
    from ..checks.inspection import Inspection, ObjectCache

    cache: ObjectCache = {}

    def assess_drawing(slide: Layout, width_bias: float) -> Assessment:
        inspection = Inspection(slide, width_bias, cache)
        violations = [*list_violations(inspection), *list_rule_violations(slide, rules)]
        return Assessment(slide, violations, _list_footprints(inspection), inspection)

    return assess_drawing


def _list_footprints(inspection: "Inspection") -> list[Footprint]:
    footprints = []
    for item in inspection.objects:
        shape, extent = item.shape, item.extent
        assert extent
        if shape.label == "line" and min(extent.width, extent.height) > 1:
            extent = Extent.from_points([extent.center])  # its bounding box is mostly empty
        is_surface = item.is_painted and not (item.is_graphic or inspection.is_logo(item))
        footprints.append(
            Footprint(
                shape.name if item.is_on_slide else (shape.layer, shape.name, shape.frame),
                extent.expand(0.5) if shape.label == "line" else extent,
                is_surface and shape.label != "line",
                shape.steps,
                item.words.size if item.words and not item.is_painted else 0,
            )
        )
    return footprints
