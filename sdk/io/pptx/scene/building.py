"""The scene of a slide, with the edits of its layout applied as writing it would apply them."""

import copy
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import attrs

from ....domain.layout import Element, Layout
from ....errors import SpecError
from ....text.cache import SizedCache
from ..deck import Deck, get_deck, get_min_font_size, get_slide_index, is_wrap_requested
from ..editing import compute_target_frames, list_restacks
from ..elements import compute_box, read_label
from ..font_sizes import scale_font_sizes
from ..frames import Frame
from ..nodes import find_nodes, get_tag
from ..package import Package, report_damage
from ..paints import read_background
from ..reading import SlideLoader, read_canvas
from ..shapes import Shape, ShapeTree
from ..styles import StyleContext, load_style_context
from ..text import enable_wrapping, read_text, replace_text
from .animation import read_timeline
from .drawing import ShapeReader
from .model import DrawnShape, Layer, Scene


def build_scene(slide: Layout, width_bias: float = 0) -> Scene:
    """`slide` must have been read from a deck.

    `width_bias` scales the error bound of each font: -1 gives the narrowest plausible text, and 1
    the widest.
    """
    deck, index = get_deck(slide), get_slide_index(slide)
    assert deck is not None
    assert index is not None
    with report_damage():
        if (model := _deck_models.get(deck)) is None:
            model = _deck_models[deck] = _DeckModel(deck.content)
        return model.load_slide(index).build_scene(deck.slides[index].layout, slide, width_bias)


class _DeckModel:
    """The parsed parts of a deck. It does not refer to its `Deck`, so that both can be freed."""

    def __init__(self, content: bytes) -> None:
        self._package = package = Package(content)
        self._loader, self._canvas = SlideLoader(package), read_canvas(package)
        self._parts = [part for _, part in package.list_slides()]
        self._first_number = int(package.load_part(package.main_part).get("firstSlideNum", 1))
        self._caches: dict[object, dict[Hashable, Any]] = {}
        self.load_slide = lru_cache(maxsize=4)(self._load_slide)

    def _load_slide(self, index: int) -> "_SlideModel":
        context = load_style_context(self._package, part := self._parts[index])
        cache = self._caches.setdefault((context.parts[-1], context.color_map), {})
        reader = ShapeReader(attrs.evolve(context, cache=cache), index + self._first_number, 0)
        layers: tuple[Layer, Layer] = "layout", "master"
        templates = list(zip(self._loader.list_shown_templates(part), layers, strict=False))
        shapes = [
            s for tree, layer in templates[::-1] for s in self._draw_template(tree, layer, reader)
        ]
        return _SlideModel(self._loader.load_slide(part), reader, shapes)

    def _draw_template(
        self, tree: ShapeTree, layer: Layer, reader: ShapeReader
    ) -> Iterator[DrawnShape]:
        """Slides share a shape, unless it depends on their number or their background."""
        cache = reader.context.cache
        if tree not in cache:
            cache[tree] = list(filter(self._is_shown, tree.shapes))
        for shape in cache[tree]:
            if (drawn := cache.get(shape)) is None:
                fields = {"name": shape.get_property("name"), "label": read_label(shape)}
                drawn = reader.draw_shape(shape, shape.frame, layer=layer, **fields)
                if not (shape.node.get("useBgFill") or find_nodes(shape.node, "txBody/p/fld")):
                    cache[shape] = drawn
            yield drawn

    def _is_shown(self, shape: Shape) -> bool:
        """Templates keep guides beside the slide. The reader also skips a shape without a frame."""
        if shape.placeholder or shape.is_hidden:
            return False
        try:
            box = compute_box(shape.frame)
        except (SpecError, ValueError):
            return False
        canvas = self._canvas
        return min(box.right, box.bottom, canvas.width - box.x, canvas.height - box.y) >= 0


_deck_models: WeakKeyDictionary[Deck, _DeckModel] = WeakKeyDictionary()


class _SlideModel:
    def __init__(self, tree: ShapeTree, reader: ShapeReader, template: list[DrawnShape]) -> None:
        self._shapes, self._reader, self._template = tree.shapes, reader, template
        self._timeline, self._background = read_timeline(tree.root), read_background(reader.context)
        self._drawn = SizedCache[Hashable, list[DrawnShape]](8 * len(tree.shapes) + 100)

    def build_scene(self, original: Layout, slide: Layout, width_bias: float) -> Scene:
        reader, min_size = self._reader._replace(width_bias=width_bias), get_min_font_size(slide)
        edited = [slide.by_id.get(element.id, element) for element in original]
        frames = compute_target_frames(self._shapes, original.elements, edited)
        shapes = list(self._template)
        for shape, old, new in zip(self._shapes, original, edited, strict=True):
            if new.id in slide and not shape.is_hidden:
                frame = frames.get(shape) or shape.frame
                edits = new.text, new.font, new.label, is_wrap_requested(new), min_size
                if (drawn := self._drawn.get(key := (shape, frame, edits, width_bias))) is None:
                    changed = _apply_text_edits(shape, old, new, reader.context, min_size)
                    drawn = self._drawn.put(key, self._draw_element(reader, changed, frame, new), 1)
                shapes += drawn
        for ids in list_restacks(dict(zip(original.by_id, self._shapes, strict=True)), slide):
            by_id = {shape.name: shape for shape in shapes[len(self._template) :]}
            if by_id.keys() >= set(ids):
                shapes.remove(by_id[ids[0]])
                shapes.insert(shapes.index(by_id[ids[1]]) + 1, by_id[ids[0]])
        for element in (e for e in slide if e.id not in original):
            if (drawn := self._drawn.get((element, width_bias))) is None:
                drawn = [_draw_added_element(reader, element, slide)]
                self._drawn.put((element, width_bias), drawn, 1)
            shapes += drawn
        step_count, package = self._timeline.step_count, reader.context.package
        return Scene(slide.canvas, self._background, shapes, step_count, package)

    def _draw_element(
        self, reader: ShapeReader, shape: Shape, frame: Frame, element: Element
    ) -> list[DrawnShape]:
        """A slide show omits an empty placeholder, including its fill."""
        is_empty = get_tag(shape.node) == "sp" and read_text(shape.node) is None
        if shape.placeholder and is_empty and not find_nodes(shape.node, "spPr/blipFill"):
            return []
        steps, paragraph_steps = self._timeline.get_masks(shape.list_properties("id"))
        drawn = reader.draw_shape(
            shape,
            frame,
            name=element.id,
            label=element.label,
            placeholder_type=shape.placeholder and shape.placeholder.type,
            steps=steps,
            paragraph_steps=paragraph_steps,
        )
        return [drawn]


def _apply_text_edits(
    shape: Shape, old: Element, new: Element, context: StyleContext, min_size: float
) -> Shape:
    """`shape`, or an edited copy of it."""
    has_new_text = new.text is not None and new.text != (old.text or "")
    size = new.font and new.font.size
    if not (has_new_text or size or is_wrap_requested(new)):
        return shape
    shape = attrs.evolve(shape, node=copy.deepcopy(shape.node))
    if has_new_text:
        replace_text(shape.node, new.text or "")
    if is_wrap_requested(new):
        enable_wrapping(shape.node)
    if size:
        scale_font_sizes(shape, context, size, min_size)
    return shape


def _draw_added_element(reader: ShapeReader, element: Element, slide: Layout) -> DrawnShape:
    from ..writing import build_shape  # only needed for this edit, and slow to import

    shape = Shape(build_shape(element, slide.canvas), (), None, ())
    return reader.draw_shape(shape, shape.frame, name=element.id, label=element.label)
