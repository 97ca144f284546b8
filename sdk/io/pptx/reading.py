"""A deck's slides as layouts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...domain.geometry import Box, Canvas
from ...domain.layout import Element, Layout
from ...domain.messages import quote_name
from ...errors import SpecError
from ..records import collect_faults
from .deck import Deck, SlideRecord
from .elements import compute_box, convert_to_points, read_element
from .nodes import FALSE_VALUES, get_attribute
from .package import Package, open_package
from .shapes import Shape, ShapeTree
from .transforms import parse_length, read_frame

_DEFAULT_SLIDE_SIZE = {"cx": 9_144_000, "cy": 6_858_000}


def parse_deck(content: bytes) -> Deck:
    with open_package(content) as package, collect_faults() as faults:
        canvas, loader, slides = read_canvas(package), SlideLoader(package), []
        for index, (_, part) in enumerate(package.list_slides()):
            tree, elements, name = loader.load_slide(part), [], f"slide {index + 1}"
            ids = list(_assign_ids(tree.shapes))
            animated_ids = tree.find_animated_ids(by_paragraph=False)
            element_ids = {key: ids[k] for key, k in index_shape_ids(tree.shapes).items()}
            for k, (shape, id_) in enumerate(zip(tree.shapes, ids, strict=True)):
                with faults.catch_errors(
                    f"$[{index}].elements[{k}]", f"{name}, shape {quote_name(id_)}: "
                ):
                    elements.append(read_element(shape, id_, element_ids, animated_ids))
            layout = Layout(canvas, elements, get_attribute(tree.root, "cSld", "name") or name)
            template_boxes = _read_template_boxes(tree.shapes, ids)
            slides.append(SlideRecord(layout, loader.list_master_shapes(part), template_boxes))
    return Deck(content, tuple(slides))


def index_shape_ids(shapes: Sequence[Shape]) -> dict[str, int]:
    """The index in `shapes` for each shape id. Of shapes that repeat an id, the first is used."""
    pairs = [(shape.get_property("id"), index) for index, shape in enumerate(shapes)]
    return {shape_id: index for shape_id, index in reversed(pairs) if shape_id}


class SlideLoader:
    """Loads slides, and each slide layout and master only once."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._trees: dict[str, ShapeTree] = {}
        self._elements: dict[ShapeTree, tuple[Element, ...]] = {}

    def load_slide(self, part: str) -> ShapeTree:
        inherited = (tree.placeholders for tree in self._load_templates(part))
        return ShapeTree(self._package.load_part(part), *inherited)

    def list_shown_templates(self, part: str) -> list[ShapeTree]:
        """The slide layout and then the master, if the slide shows their shapes."""
        trees, root = [], self._package.load_part(part)
        for tree in self._load_templates(part):
            if root.get("showMasterSp") in FALSE_VALUES:
                break
            trees.append(tree)
            root = tree.root
        return trees

    def list_master_shapes(self, part: str) -> tuple[Element, ...]:
        """The shapes that the master and the slide layout draw on the slide, back to front."""
        shapes: tuple[Element, ...] = ()
        for tree in self.list_shown_templates(part):
            if tree not in self._elements:
                self._elements[tree] = tuple(_read_static_elements(tree.shapes))
            shapes = self._elements[tree] + shapes
        return shapes

    def _load_templates(self, part: str) -> Iterator[ShapeTree]:
        """The slide's layout and then its master."""
        for relationship_type in ("slideLayout", "slideMaster"):
            if (related := self._package.find_related_part(part, relationship_type)) is None:
                return
            if (part := related) not in self._trees:
                self._trees[part] = ShapeTree(self._package.load_part(part))
            yield self._trees[part]


def read_canvas(package: Package) -> Canvas:
    root = package.load_part(package.main_part)
    sides = (
        parse_length(get_attribute(root, "sldSz", name, "0")) or default
        for name, default in _DEFAULT_SLIDE_SIZE.items()
    )
    return Canvas(*map(convert_to_points, sides))


def _assign_ids(shapes: Sequence[Shape]) -> Iterator[str]:
    names = [shape.get_property("name").strip() or "Shape" for shape in shapes]
    used_names, counts = set(names), dict.fromkeys(names, 0)
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in used_names:
            counts[name] += 1
        yield name if counts[name] == 1 else f"{name} ({counts[name]})"


def _read_static_elements(shapes: Sequence[Shape]) -> Iterator[Element]:
    """A template's placeholders are not drawn. An invalid shape must not make slides unreadable."""
    for shape, id_ in zip(shapes, _assign_ids(shapes), strict=True):
        if not shape.placeholder:
            with suppress(SpecError):
                yield read_element(shape, id_, {}, ())


def _read_template_boxes(shapes: Sequence[Shape], ids: Sequence[str]) -> dict[str, Box]:
    boxes = {}
    for shape, id_ in zip(shapes, ids, strict=True):
        with suppress(SpecError, ValueError):  # read_element reports it, if the slide inherits it
            if frame := read_frame(shape.ancestors):
                boxes[id_] = compute_box(frame)
    return boxes
