"""The slide layouts of a template, and the choice of one for each kind of slide."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import attrs

from ...domain.geometry import Box, Canvas
from ...domain.theme import TemplateKind
from ...errors import SpecError
from .elements import compute_box
from .nodes import (
    FALSE_VALUES,
    find_node,
    find_nodes,
    get_attribute,
    list_relationship_ids,
    serialize_xml,
)
from .package import Package
from .reading import read_canvas
from .shapes import Shape, ShapeTree
from .slide_size import is_slide_size
from .styles import StyleContext, load_style_context

FOOTER_TYPES = ("dt", "ftr", "sldNum")
_BODY_TYPES = ("subTitle", "obj", "body")
# Names only add to the evidence of a slide layout's type, placeholders and use.
_COVER_NAME = re.compile(
    r"cover|title[ _-]?(slide|page|layout)|^title$|titelfolie|de titre|portada|表紙|封面|标题幻灯片"
)
_SECTION_NAME = re.compile(
    r"se[ck]+[tç]?i[oó]n|divider|chapter|abschnitt|kapitel|セクション|节标题"
)
_MIN_DIVIDER_SCORE = 2.5
_CLUTTER_WEIGHT = 4


@attrs.frozen(eq=False)
class SlideLayout:
    name: str  # unique in the file
    part: str
    tree: ShapeTree
    master: ShapeTree
    canvas: Canvas
    context: StyleContext

    @property
    def type(self) -> str:
        return str(self.tree.root.get("type", "cust"))

    @property
    def is_vertical(self) -> bool:
        orientations = (get_attribute(shape.node, "*/nvPr/ph", "orient") for shape in self.bodies)
        return self.type.startswith("vert") or "vert" in orientations

    @cached_property
    def has_media_placeholder(self) -> bool:
        return bool(self.list_placeholders("pic", "chart", "tbl", "dgm", "media", "clipArt"))

    def list_placeholders(self, *types: str) -> list[Shape]:
        """Those that have a box on the slide, in the order of the file."""
        shapes = (s for s in self.tree.shapes if s.placeholder and s.placeholder.type in types)
        return [shape for shape in shapes if self.is_on_slide(shape)]

    def is_on_slide(self, shape: Shape) -> bool:
        with suppress(SpecError, ValueError):
            box = compute_box(shape.frame)
            is_in_x_range = box.right > 0 and box.left < self.canvas.width
            return is_in_x_range and box.bottom > 0 and box.top < self.canvas.height
        return False

    @cached_property
    def title(self) -> Shape | None:
        return next(iter(self.list_placeholders("title", "ctrTitle")), None)

    @cached_property
    def bodies(self) -> list[Shape]:
        """The placeholders for text: a subtitle first, and then those nearest to the title."""
        origin = self.get_box(self.title) if self.title else Box(0, 0, 0, 0)

        def get_rank(shape: Shape) -> tuple[bool, float]:
            box = self.get_box(shape)
            is_subtitle = bool(shape.placeholder and shape.placeholder.type == "subTitle")
            return not is_subtitle, abs(box.x - origin.x) + abs(box.y - origin.bottom)

        return sorted(self.list_placeholders(*_BODY_TYPES), key=get_rank)

    @cached_property
    def artwork(self) -> list[Shape]:
        """The shapes that every slide shows, from back to front."""
        shows_master = self.tree.root.get("showMasterSp") not in FALSE_VALUES
        shapes = self.master.shapes * shows_master + self.tree.shapes
        return [s for s in shapes if not (s.placeholder or s.is_hidden) and self.is_on_slide(s)]

    @cached_property
    def signature(self) -> tuple[object, ...]:
        """Equal for slide layouts that show the same background and artwork."""
        nodes = [find_node(self.tree.root, path) for path in ("cSld/bg", "clrMapOvr/*")]
        styles = [serialize_xml(node) for node in nodes if node is not None and len(node)]
        overrides = get_attribute(self.tree.root, "clrMapOvr/overrideClrMapping", "bg1")
        return self.master, *styles, overrides, *(shape.frame for shape in self.artwork)

    @cached_property
    def has_text_styles(self) -> bool:
        """False for a file from Impress: its slide layouts are generic, and only the master's
        placeholders and their prompts have the design, which slides do not inherit."""
        return find_node(self.master.root, "txStyles") is not None

    def find_master_placeholder(self, family: str) -> Shape | None:
        shapes = (s for s in self.master.shapes if s.placeholder and s.placeholder.family == family)
        return next(filter(self.is_on_slide, shapes), None)

    def get_style_source(self, shape: Shape) -> Shape:
        """The placeholder that has the design of the placeholder `shape`."""
        if self.has_text_styles or not shape.placeholder:
            return shape
        return self.find_master_placeholder(shape.placeholder.family) or shape

    def get_box(self, placeholder: Shape) -> Box:
        return compute_box(self.get_style_source(placeholder).frame)


def list_slide_layouts(package: Package) -> list[SlideLayout]:
    """Those of all masters. A repeated name gets a suffix, such as " (2)"."""
    canvas, layouts, counts = read_canvas(package), [], Counter[str]()
    if not is_slide_size(canvas):
        size = f"{canvas.width:g} x {canvas.height:g}"
        raise SpecError.at("$", f"has a slide size outside PowerPoint's limits: {size} points")
    for master_part in _list_parts(package, package.main_part, "sldMasterIdLst/sldMasterId"):
        master = ShapeTree(package.load_part(master_part))
        for part in _list_parts(package, master_part, "sldLayoutIdLst/sldLayoutId"):
            tree = ShapeTree(package.load_part(part), (), master.placeholders)
            name = get_attribute(tree.root, "cSld", "name").strip() or "Layout"
            counts[name] += 1
            name += f" ({counts[name]})" * (counts[name] > 1)
            context = load_style_context(package, part)
            layouts.append(SlideLayout(name, part, tree, master, canvas, context))
    if not layouts:
        raise SpecError.at("$", "has no slide master with a slide layout")
    return layouts


def _list_parts(package: Package, part: str, path: str) -> Iterator[str]:
    relationships = package.read_relationships(part)
    for node in find_nodes(package.load_part(part), path):
        yield relationships[list_relationship_ids(node)[0]].target


def choose_slide_layouts(
    package: Package,
    layouts: Sequence[SlideLayout],
    compute_clutter: Callable[[SlideLayout], float] = lambda _: 0,
) -> dict[TemplateKind, SlideLayout]:
    """There may be none for a cover or a section. The file's own slides count as evidence.

    `compute_clutter` gives the fraction of a slide layout's body that its artwork makes unusable.
    """
    used = [package.find_related_part(part, "slideLayout") for _, part in package.list_slides()]
    shares = {part: count / len(used) for part, count in Counter(used[1:]).items()}
    first_part = used[0] if used and used[0] not in shares else None
    content = _choose_content(
        {x: _score_content(x) + _score_use(x, shares) for x in layouts}, compute_clutter
    )
    chosen: dict[TemplateKind, SlideLayout] = {"content": content}
    others = [layout for layout in layouts if layout.title and layout is not content]
    cover_scores = {x: _score_cover(x, content) + 2.5 * (x.part == first_part) for x in others}
    section_scores = {x: _score_section(x, content) for x in others}
    for kind, scores in (("cover", cover_scores), ("section", section_scores)):
        candidates = (x for x in others if scores[x] >= _MIN_DIVIDER_SCORE)
        candidates = (x for x in candidates if x is not chosen.get("cover"))
        if best := max(candidates, key=scores.__getitem__, default=None):
            chosen["cover" if kind == "cover" else "section"] = best
    blank_layouts = (
        x for x in layouts if not (x.title or x.bodies) and x.signature == content.signature
    )
    return chosen | {"untitled": next(blank_layouts, content)}


def _choose_content(
    scores: dict[SlideLayout, float], compute_clutter: Callable[[SlideLayout], float]
) -> SlideLayout:
    """Clutter is slow to compute, so it is only computed for slide layouts that can still win."""
    final_scores: dict[SlideLayout, float] = {}
    for layout in sorted(scores, key=scores.__getitem__, reverse=True):
        if final_scores and scores[layout] <= max(final_scores.values()):
            break
        if all(layout.signature != other.signature for other in final_scores):
            final_scores[layout] = scores[layout] - _CLUTTER_WEIGHT * compute_clutter(layout)
    return max(final_scores, key=final_scores.__getitem__)


def _score_use(layout: SlideLayout, shares: dict[str | None, float]) -> float:
    return 0.5 + 0.5 * shares[layout.part] if layout.part in shares else 0


def _score_content(layout: SlideLayout) -> float:
    """Highest for a title above one wide body, which reaches far down the slide."""
    if layout.title is None:
        return -10
    title, canvas = layout.get_box(layout.title), layout.canvas
    score = {"obj": 1, "tx": 0.5, "title": -2, "secHead": -2}.get(layout.type, 0)
    score -= 3 * layout.has_media_placeholder + 5 * layout.is_vertical
    score -= 4 * title.center_y / canvas.height + max(len(layout.bodies) - 1, 0)
    if not layout.bodies:
        return score + 3 * title.width / canvas.width
    body = layout.get_box(layout.bodies[0])
    score -= 2 * bool(layout.list_placeholders("subTitle") or "code" in layout.name.casefold())
    is_below = body.top >= title.bottom - 0.1 * title.height
    return score + 1 + (3 * body.width - 2 * body.left) / canvas.width + is_below


def _score_divider(layout: SlideLayout, content: SlideLayout) -> float:
    """Highest for a title in the middle of the slide, on a distinct background."""
    assert layout.title is not None
    is_low = layout.get_box(layout.title).center_y > 0.3 * layout.canvas.height
    score = 1.5 * is_low + 0.5 * (layout.signature != content.signature)
    score -= 2 * layout.has_media_placeholder + 5 * layout.is_vertical
    return score - 0.25 * max(len(layout.bodies) - 1, 0)


def _score_cover(layout: SlideLayout, content: SlideLayout) -> float:
    score = 3 * (layout.type == "title") + 2.5 * bool(_COVER_NAME.search(layout.name.casefold()))
    score += sum(bool(layout.list_placeholders(type_)) for type_ in ("ctrTitle", "subTitle"))
    return score + _score_divider(layout, content)


def _score_section(layout: SlideLayout, content: SlideLayout) -> float:
    score = 3 * (layout.type == "secHead") + 3 * bool(_SECTION_NAME.search(layout.name.casefold()))
    has_only_title = layout.master is content.master and not layout.bodies
    return score + 0.5 * has_only_title + _score_divider(layout, content)
