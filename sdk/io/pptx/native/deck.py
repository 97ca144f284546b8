"""Building a deck: the template, the slide layout of each slide, and its placeholders."""

from collections.abc import Sequence
from functools import cache

import attrs

from ....domain.geometry import BOX_FIELDS, Canvas
from ....domain.layout import Element, Layout
from ....domain.theme import TemplateKind, Theme
from ....rendering.content import ContentRenderer
from ....rendering.definitions import Definitions
from ..package import Package, open_package
from ..placeholder_styles import PlaceholderStyle
from ..reading import read_canvas
from ..shapes import Shape
from ..slide_layouts import SlideLayout, choose_slide_layouts, list_slide_layouts
from ..slide_size import clamp_font_size, compute_scale, compute_slide_size, validate_coordinates
from ..theme import parse_template
from .archive import Relationships
from .footers import read_footers
from .masters import build_template
from .notes import add_notes
from .outline import SlideOutline, build_outline
from .pictures import ImageStore
from .presentation import Presentation
from .shapes import ShapeWriter
from .slides import SlideWriter
from .theme_references import ThemeReferences

_FALLBACK_KINDS: dict[TemplateKind, TemplateKind] = {"cover": "section", "section": "cover"}
_MIN_NUMBERED_SLIDE_COUNT = 5  # of a deck without a template


def build_native_deck(
    layouts: Sequence[Layout], template: bytes | None, content_type: str
) -> bytes:
    """Without `template`, `layouts` must not be empty."""
    if template is None:
        canvas = compute_slide_size(layouts[0].canvas)
        outlines = _build_outlines(layouts, canvas)
        builder = _DeckBuilder(Package(build_template(outlines, canvas)), has_template=False)
        return builder.build_deck(outlines, content_type)
    if not all(layout.theme for layout in layouts):
        _, theme = parse_template(template)
        layouts = [layout if layout.theme else _apply_theme(layout, theme) for layout in layouts]
    with open_package(template) as package:
        outlines = _build_outlines(layouts, read_canvas(package))
        return _DeckBuilder(package, has_template=True).build_deck(outlines, content_type)


def _apply_theme(layout: Layout, theme: Theme) -> Layout:
    page = theme.find_page(layout.page) or theme.pages[0]
    return attrs.evolve(layout, theme=attrs.evolve(theme, colors=page.colors), page=page.name)


def _build_outlines(layouts: Sequence[Layout], canvas: Canvas) -> list[SlideOutline]:
    return [build_outline(_scale_to_slide(x, canvas, k), k) for k, x in enumerate(layouts)]


def _scale_to_slide(layout: Layout, canvas: Canvas, index: int) -> Layout:
    """`layout` on a slide of the size `canvas`. Its fonts need not be installed."""
    scale = compute_scale(layout.canvas, canvas, index)
    for element in layout:
        validate_coordinates(element, scale)
    theme = layout.theme or Theme()
    theme = attrs.evolve(
        theme,
        fallback_font_family=theme.fallback_font_family or Theme().font_family,
        font_size=theme.font_size and clamp_font_size(theme.font_size * scale),
        min_font_size=None,
    )
    elements = [_scale_element(element, scale) for element in layout]
    return attrs.evolve(layout, canvas=canvas, elements=elements, theme=theme)


def _scale_element(e: Element, scale: float) -> Element:
    font = e.font
    if font and font.size and (size := clamp_font_size(font.size * scale)) != font.size:
        font = attrs.evolve(font, size=size)
    if scale == 1 and font is e.font:
        return e
    box = {name: scale * getattr(e, name) for name in BOX_FIELDS}
    return attrs.evolve(e, **box, font=font)


class _DeckBuilder:
    def __init__(self, package: Package, has_template: bool) -> None:
        self._slide_layouts, self._has_template = list_slide_layouts(package), has_template
        self._by_name = {layout.name: layout for layout in self._slide_layouts if has_template}
        self._by_kind = choose_slide_layouts(package, self._slide_layouts)
        self._first_number = int(package.load_part(package.main_part).get("firstSlideNum", 1))
        self._presentation = Presentation(package)
        self._images, self._definitions = ImageStore(self._presentation.archive), Definitions("")
        self._get_style, self._get_footers = cache(PlaceholderStyle), cache(read_footers)
        self._get_references = cache(ThemeReferences.from_context)
        self._find_variant = cache(self._search_variant)
        content = self._by_kind["content"]
        has_list_style = has_template and content.has_text_styles and content.bodies
        self._list_style = self._get_style(content.bodies[0], content) if has_list_style else None

    def build_deck(self, outlines: Sequence[SlideOutline], content_type: str) -> bytes:
        is_numbered = (
            sum(x.layout.medium == "slides" for x in outlines) >= _MIN_NUMBERED_SLIDE_COUNT
        )
        for index, outline in enumerate(outlines):
            has_footers = outline.kind != "cover" and (self._has_template or is_numbered)
            self._add_slide(outline, index, has_footers)
        title = next((outline.title.text for outline in outlines if outline.title), None)
        return self._presentation.serialize(" ".join((title or "").split()), content_type)

    def _add_slide(self, outline: SlideOutline, index: int, has_footers: bool) -> None:
        layout, presentation = outline.layout, self._presentation
        slide_layout, archive = self._choose_slide_layout(outline), presentation.archive
        relationships = Relationships(archive.reserve_name("ppt/slides/slide{}.xml"))
        relationships.add_part("slideLayout", presentation.get_part_name(slide_layout.part))
        path, context = f"$.layouts[{index}]", slide_layout.context
        renderer = ContentRenderer(layout, self._definitions, path)
        references = self._get_references(context)
        shapes = ShapeWriter(
            renderer, context, references, relationships, self._images, self._list_style
        )
        placeholders = self._assign_placeholders(outline, slide_layout)
        has_page = layout.page in self._by_name
        page = layout.theme.find_page(layout.page) if layout.theme and has_page else None
        writer = SlideWriter(outline, slide_layout, placeholders, shapes, page)
        footers = self._get_footers(slide_layout) if has_footers else []
        content = writer.format_slide(footers, self._first_number + index)
        if layout.notes:
            add_notes(archive, layout.notes, relationships, presentation.ensure_notes_master())
        presentation.add_slide(relationships, content)

    def _choose_slide_layout(self, outline: SlideOutline) -> SlideLayout:
        kinds = outline.kind, _FALLBACK_KINDS.get(outline.kind, "content")
        by_kind = next(filter(None, map(self._by_kind.get, kinds)), self._by_kind["content"])
        layout = self._by_name.get(outline.layout.page or "", by_kind)
        if outline.is_divider or not (outline.title and layout.title):
            return layout
        return self._find_variant(layout, len(outline.bodies))

    def _search_variant(self, base: SlideLayout, body_count: int) -> SlideLayout:
        """A slide layout that looks like `base` and has `body_count` bodies, such as "Title Only".

        PowerPoint adds the missing placeholders of a slide when a user resets it.
        """

        def describe_design(layout: SlideLayout) -> object:
            shapes = layout.list_placeholders("title", "ctrTitle", "ftr", "sldNum")
            return layout.signature, {layout.get_box(shape) for shape in shapes}

        def is_variant(layout: SlideLayout) -> bool:
            if len(layout.bodies) != body_count or layout.list_placeholders("subTitle"):
                return False
            is_plain = not (layout.has_media_placeholder or layout.is_vertical)
            return is_plain and describe_design(layout) == describe_design(base)

        return next(filter(is_variant, (base, *self._slide_layouts)), base)

    def _assign_placeholders(
        self, outline: SlideOutline, layout: SlideLayout
    ) -> dict[str, PlaceholderStyle | None]:
        """A title is a placeholder even if `layout` has none, since the outline view needs it."""
        shapes, unused = dict[str, Shape | None](), list(layout.bodies)
        if outline.title:
            shapes[outline.title.id] = layout.title or layout.find_master_placeholder("title")
        for element in outline.bodies[: len(unused)]:
            boxes = map(layout.get_box, unused)
            distances = [abs(box.x - element.x) + abs(box.y - element.y) for box in boxes]
            shapes[element.id] = unused.pop(distances.index(min(distances)))
        return {id_: self._get_style(s, layout) if s else None for id_, s in shapes.items()}
