"""The template of a deck that was given none: a master and slide layouts that follow its slides.

Each placeholder takes the box and the format that most slides have, so that they inherit them.
"""

import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs

from ....domain.content import Font
from ....domain.geometry import Box, Canvas
from ....domain.layout import Element
from ....domain.roles import Role
from ....domain.theme import Theme
from ....rendering.appearance import get_marker_color, get_palette
from ....rendering.markup import format_tag
from ....rendering.palette import complete_colors
from ....text.styles import MAX_BULLET_LEVEL, Alignment, get_size_ratio, get_text_style
from ..slide_size import to_emu
from .archive import Archive, Relationships
from .markup import NOTES_PAGE, format_common_data, format_part
from .master_shapes import Placeholder, format_level, format_placeholders, format_slide_layout
from .outline import SlideOutline
from .theme_part import add_theme_part, format_color_map
from .theme_references import ThemeReferences

_FIRST_MASTER_ID = 2**31  # masters and slide layouts share one range of ids
_BODY_SIZE_FRACTION = 1 / 44  # of the slide's longer side
_FOOTER_COLUMNS: dict[str, tuple[float, float, Alignment]] = {  # start and width, of the body
    "dt": (0.6, 0.25, "right"),
    "ftr": (0, 0.6, "left"),
    "sldNum": (0.85, 0.15, "right"),
}


class _Slot(NamedTuple):
    """The design of a placeholder."""

    box: Box
    font: Font


def _choose_slot(elements: Iterable[Element | None], default: _Slot) -> _Slot:
    if not (samples := [e for e in elements if e and e.font]):
        return default
    font = statistics.mode(e.font for e in samples if e.font)
    values = {name: v for name, v in attrs.asdict(font).items() if v is not None}
    return _Slot(statistics.mode(e.box for e in samples), attrs.evolve(default.font, **values))


def build_template(outlines: Sequence[SlideOutline], canvas: Canvas) -> bytes:
    return _TemplateBuilder(outlines, canvas).build_package()


class _TemplateBuilder:
    def __init__(self, outlines: Sequence[SlideOutline], canvas: Canvas) -> None:
        self.outlines, self.canvas = outlines, canvas
        slides = [outline for outline in outlines if not outline.is_divider]
        layouts = [outline.layout for outline in slides or outlines]
        self.palette = statistics.mode([*map(get_palette, layouts), complete_colors(None)])
        self.theme = next((layout.theme for layout in layouts if layout.theme), Theme())
        width, height = canvas.width, canvas.height
        default = self._create_slot(
            "title", Box(0.06 * width, 0.07 * height, 0.88 * width, 0.13 * height)
        )
        self.title = _choose_slot((slide.title for slide in slides), default)
        if self.title.box.bottom > 0.4 * height or self.title.box.width < 0.6 * width:
            self.title = self.title._replace(box=default.box)
        bodies = [body for slide in slides for body in slide.bodies]
        top = self.title.box.bottom + 0.04 * height
        top = statistics.mode([*(b.top for b in bodies if abs(b.top - top) < 0.1 * height), top])
        box = Box(self.title.box.x, top, self.title.box.width, 0.92 * height - top)
        self.body = _choose_slot(bodies, self._create_slot("bullets", box))._replace(box=box)
        colors = {"tx1": "text", "bg1": "background", "accent1": "accent", "tx2": "muted_text"}
        self.references = ThemeReferences(
            {name: getattr(self.palette, field) for name, field in colors.items()},
            {"+mj-lt": str(self.title.font.family), "+mn-lt": str(self.body.font.family)},
        )

    def _create_slot(self, role: Role, box: Box) -> _Slot:
        _, family, weight, line_height = get_text_style(role, None, self.theme)
        size = _BODY_SIZE_FRACTION * max(self.canvas.width, self.canvas.height)
        size = max(round(size * get_size_ratio(role, self.theme)), 1)
        font = Font(family=family, size=size, weight=weight, line_height=line_height, align="left")
        return _Slot(box, font)

    def build_package(self) -> bytes:
        archive, main = Archive(), Relationships("ppt/presentation.xml")
        master = Relationships("ppt/slideMasters/slideMaster1.xml")
        families = str(self.title.font.family), str(self.body.font.family)
        theme_part = add_theme_part(archive, self.palette, *families)
        layout_ids = ""
        for number, content in enumerate(self._list_slide_layouts(), _FIRST_MASTER_ID + 1):
            layout = Relationships(archive.reserve_name("ppt/slideLayouts/slideLayout{}.xml"))
            layout.add_part("slideMaster", master.part)
            archive.add_part(layout, content, "slideLayout")
            id_ = master.add_part("slideLayout", layout.part)
            layout_ids += f'<p:sldLayoutId id="{number}" r:id="{id_}"/>'
        master.add_part("theme", theme_part)
        archive.add_part(master, self._format_master(layout_ids), "slideMaster")
        id_ = main.add_part("slideMaster", master.part)
        master_id = f'<p:sldMasterId id="{_FIRST_MASTER_ID}" r:id="{id_}"/>'
        main.add_part("theme", theme_part)
        sizes = "".join(
            format_tag(f"p:{name}Sz", cx=to_emu(page.width), cy=to_emu(page.height))
            for name, page in (("sld", self.canvas), ("notes", NOTES_PAGE))
        )
        text_style = format_tag("p:defaultTextStyle", self._format_default_style())
        content = format_part(
            "p:presentation", format_tag("p:sldMasterIdLst", master_id) + sizes + text_style
        )
        archive.add_part(main, content, "presentation.main")
        archive.root.add_part("officeDocument", main.part)
        return archive.serialize()

    def _format_default_style(self) -> str:
        """For the text boxes that a user adds."""
        return self._format_level(self.body.font, self.palette.text)

    def _format_level(self, font: Font, color: str, level: int = 0, role: Role = "caption") -> str:
        marker_color = get_marker_color(self.palette)
        return format_level(font, role, level, color, marker_color, self.references)

    def _format_master(self, layout_ids: str) -> bytes:
        shapes = [Placeholder("title", self.title.box), Placeholder("body", self.body.box)]
        for type_, (start, fraction, align) in _FOOTER_COLUMNS.items():
            x, width, height = self.body.box.x, self.body.box.width, self.canvas.height
            box = Box(x + start * width, 0.94 * height, fraction * width, 0.04 * height)
            size = max(round(min(0.02 * height, 0.02 * width)), 1)
            font = attrs.evolve(self.body.font, size=size, align=align)
            shapes.append(
                Placeholder(type_, box, self._format_level(font, self.palette.muted_text))
            )
        levels = range(MAX_BULLET_LEVEL + 1)
        styles = {
            "title": self._format_level(self.title.font, self.palette.text, role="title"),
            "body": "".join(
                self._format_level(self.body.font, self.palette.text, k, "bullets") for k in levels
            ),
            "other": self._format_default_style(),
        }
        background = self.references.format_fill(self.palette.background)
        content = format_common_data(format_placeholders(shapes, is_master=True), None, background)
        content += format_color_map(self.palette) + format_tag("p:sldLayoutIdLst", layout_ids)
        text_styles = "".join(format_tag(f"p:{name}Style", xml) for name, xml in styles.items())
        return format_part("p:sldMaster", content + format_tag("p:txStyles", text_styles))

    def _list_slide_layouts(self) -> list[bytes]:
        title, footers = Placeholder("title"), [*map(Placeholder, _FOOTER_COLUMNS)]
        box = self.body.box
        width = 0.48 * box.width
        columns = [
            Placeholder("", Box(x, box.y, width, box.height)) for x in (box.x, box.right - width)
        ]
        return [
            self._format_divider("cover", "Title Slide", "title", ("ctrTitle", "subTitle")),
            format_slide_layout("Title and Content", "obj", [title, Placeholder(""), *footers]),
            self._format_divider("section", "Section Header", "secHead", ("title", "body")),
            format_slide_layout("Two Content", "twoObj", [title, *columns, *footers]),
            format_slide_layout("Title Only", "titleOnly", [title, *footers]),
            format_slide_layout("Blank", "blank", footers),
        ]

    def _format_divider(self, kind: str, name: str, type_: str, types: tuple[str, str]) -> bytes:
        """`types` are those of its two placeholders."""
        dividers = [outline for outline in self.outlines if outline.is_divider]
        slides = [outline for outline in dividers if outline.kind == kind] or dividers
        palette = statistics.mode([*(get_palette(slide.layout) for slide in slides), self.palette])
        box, height = self.title.box, self.canvas.height
        default = self.title._replace(box=Box(box.x, 0.36 * height, box.width, 0.16 * height))
        title = _choose_slot((slide.title for slide in slides), default)
        top = min(title.box.bottom + 0.03 * height, 0.85 * height)
        box = attrs.evolve(title.box, y=top, height=0.12 * height)
        subtitle = _choose_slot((e for s in slides for e in s.bodies), self.body._replace(box=box))
        title_style = self._format_level(title.font, palette.text, role="title")
        shapes = [
            Placeholder(types[0], title.box, title_style),
            Placeholder(types[1], subtitle.box, self._format_level(subtitle.font, palette.text)),
        ]
        has_background = palette.background != self.palette.background
        background = self.references.format_fill(palette.background) * has_background
        return format_slide_layout(name, type_, shapes, background)
