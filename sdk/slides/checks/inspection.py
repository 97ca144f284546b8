"""The objects of a scene, how they are stacked, and the violations that name them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...domain.geometry import Array
from ...domain.layout import Layout
from ...domain.report import SlideViolation
from ...io.pptx.colors import WHITE, Color
from ...io.pptx.deck import get_slide_index
from ...io.pptx.paints import get_mean_color
from ...io.pptx.scene.building import build_scene
from ...io.pptx.scene.model import DrawnShape
from ..roles import get_data
from .extents import Extent, find_touching_pairs
from .objects import MIN_OPAQUE_ALPHA, SlideObject, is_painted

# A picture of the template that is larger or thinner than this is a band, a border or artwork.
_MAX_LOGO_AREA_FRACTION = 0.05
_MAX_LOGO_ASPECT_RATIO = 12
_MIN_BACKGROUND_SIDE_FRACTION = 0.95

ObjectCache = dict[DrawnShape, SlideObject]


class Inspection:
    """`objects` are ordered from back to front. `cache` shares them between edits of a slide."""

    def __init__(self, slide: Layout, width_bias: float = 0, cache: ObjectCache | None = None):
        self.slide, self.scene = slide, build_scene(slide, width_bias)
        cache = {} if cache is None else cache
        for shape in self.scene.shapes:
            if shape not in cache:
                cache[shape] = SlideObject(shape, self.scene.package)
        self.objects = [cache[shape] for shape in self.scene.shapes if cache[shape].extent]
        self.extent = Extent(0, 0, slide.canvas.width, slide.canvas.height)
        self.all_steps = (1 << self.scene.step_count) - 1
        self._visible_steps: dict[SlideObject, Array] = {}

    @cached_property
    def own_objects(self) -> list[SlideObject]:
        """Those of the slide itself, which are its elements."""
        return [item for item in self.objects if item.is_on_slide]

    @cached_property
    def _objects_by_id(self) -> dict[str, SlideObject]:
        return {item.shape.name: item for item in self.own_objects}

    def get_object(self, id_: str) -> SlideObject:
        return self._objects_by_id[id_]

    @cached_property
    def _neighbors(self) -> dict[SlideObject, tuple[list[SlideObject], list[SlideObject]]]:
        objects = self.objects
        neighbors: dict[SlideObject, tuple[list[SlideObject], list[SlideObject]]]
        neighbors = {item: ([], []) for item in objects}
        for first, second in find_touching_pairs([item.extent for item in objects if item.extent]):
            back, front = objects[first], objects[second]
            if front.is_on_slide and back.shape.steps & front.shape.steps & self.all_steps:
                neighbors[back][1].append(front)
                neighbors[front][0].append(back)
        return neighbors

    def list_behind(self, item: SlideObject) -> Sequence[SlideObject]:
        """The objects whose extents meet that of `item` at some step, back to front."""
        return self._neighbors[item][0]

    def list_in_front(self, item: SlideObject) -> Sequence[SlideObject]:
        """As `list_behind`, but only objects of the slide itself."""
        return self._neighbors[item][1]

    def list_covers(self, item: SlideObject, points: Array) -> Iterator[tuple[SlideObject, Array]]:
        """Each object in front of `item` that hides any of `points`, with those that it hides."""
        for front in self.list_in_front(item):
            if front.is_painted and (is_hidden := front.find_opaque(points)).any():
                yield front, is_hidden

    def get_visible_steps(self, item: SlideObject) -> Array:
        """For each sample of the words of `item`, the steps at which nothing hides it."""
        assert item.words
        if item not in self._visible_steps:
            steps = item.words.samples.steps & self.all_steps
            for cover, is_hidden in self.list_covers(item, item.words.samples.cores):
                steps[is_hidden.any(1)] &= ~cover.shape.steps
            self._visible_steps[item] = steps
        return self._visible_steps[item]

    def find_backdrop(self, item: SlideObject, point: complex) -> Color | None:
        """The color behind `item` at `point`. None if it is that of a picture."""
        for back in reversed(self.list_behind(item)):
            color = get_mean_color(back.shape.fill)
            is_solid = back.picture or (color and color.alpha >= MIN_OPAQUE_ALPHA)
            is_near = back.frame_extent.compute_excess(Extent.from_points([point])) <= 0
            if is_solid and is_near and (back.picture or back.find_opaque(np.array([point]))[0]):
                return None if back.picture else color
        return get_mean_color(self.scene.background)

    def find_content(self, item: SlideObject, points: Array) -> Array:
        """At which of `points` `item` differs from what is behind it."""
        return item.find_content(
            points, self.find_backdrop(item, item.frame_extent.center) or WHITE
        )

    def has_visible_edge(self, item: SlideObject) -> bool:
        """Whether the fill or the outline of `item` differs from what is behind it."""
        shape = item.shape
        if not is_painted(shape):
            return False
        backdrop = self.find_backdrop(item, shape.frame.center)
        colors = get_mean_color(shape.fill), shape.outline and shape.outline.color
        return any(color and color != backdrop for color in colors) or bool(item.picture)

    def is_background(self, item: SlideObject) -> bool:
        """Whether `item` is a picture or a band that reaches from edge to edge."""
        visible = item.frame_extent.intersect(self.extent)
        fraction = max(visible.width / self.extent.width, visible.height / self.extent.height)
        return fraction >= _MIN_BACKGROUND_SIDE_FRACTION and not item.is_graphic

    def is_logo(self, item: SlideObject) -> bool:
        shorter, longer = sorted((item.frame_extent.width, item.frame_extent.height))
        is_small = shorter * longer <= _MAX_LOGO_AREA_FRACTION * self.extent.area
        is_compact = 0 < longer <= _MAX_LOGO_ASPECT_RATIO * shorter
        return not item.is_on_slide and item.picture is not None and is_small and is_compact

    def is_grouped(self, first: SlideObject, second: SlideObject) -> bool:
        """Whether both are members of one group."""
        if not (first.is_on_slide and second.is_on_slide):
            return False
        group, other = (get_data(self.slide[item.shape.name], "group") for item in (first, second))
        return group is not None and group == other

    def build_violation(
        self,
        type_: str,
        items: Sequence[SlideObject],
        message: str,
        amount: float,
        region: Extent,
        is_required: bool = True,
    ) -> SlideViolation:
        ids = tuple(item.shape.name for item in items if item.is_on_slide)
        message = f"slide {(get_slide_index(self.slide) or 0) + 1}: {message}"
        amount = round(float(amount), 2)
        return SlideViolation(type_, None, None, ids, message, amount, region.to_box(), is_required)
