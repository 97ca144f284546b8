"""Builds the tree of each section, and collects the styles, fonts and images of its nodes."""

from collections import Counter
from collections.abc import Sequence

from ...domain.layout import Layout
from ...domain.links import get_safe_link
from ...rendering.appearance import get_palette
from ...rendering.definitions import Definitions, ImageDefinition
from ...text.segmentation import is_right_to_left
from .arrangement import arrange_page
from .breakpoints import Breakpoint
from .elements import Content
from .grouping import add_wrappers
from .leaves import REFLOWING_ROLES
from .paint import paint_image, paint_shape
from .stylesheet import StyleSheet
from .tree import Node, add_semantics, assign_heading_tags, build_tree, wrap_main
from .typography import Typography
from .variables import Variables
from .viewport import format_number, list_viewports


class SectionBuilder:
    def __init__(self, first_layout: Layout, is_single: bool) -> None:
        """`first_layout` gives the page its theme. `is_single`: the page has only one section."""
        self.is_single = is_single
        self.variables = Variables(get_palette(first_layout))
        self.typography, self.style_sheet = Typography(self.variables), StyleSheet()
        self.contents: dict[Node, Content] = {}
        self.images: dict[Node, ImageDefinition] = {}
        self.reflowing_nodes: list[Node] = []
        self._definitions, self._section_count = Definitions(font_prefix=""), 0

    def build_section(self, layouts: Sequence[Layout], paths: Sequence[str]) -> Node:
        """`layouts` are from the narrowest to the widest. `paths` are their JSON paths."""
        is_rtl = _is_mostly_rtl(layouts[-1])
        breakpoints = [
            Breakpoint(layout, viewport, self._definitions, path, is_rtl)
            for layout, viewport, path in zip(layouts, list_viewports(layouts), paths, strict=True)
        ]
        self._section_count += 1
        if self._section_count == 1:
            self.typography.set_body_font(breakpoints[-1].theme)
        root, is_fluid = build_tree(layouts), breakpoints[0].viewport.is_fluid
        root.name = "page" if is_fluid else "slide" if layouts[0].medium == "slides" else "poster"
        assign_heading_tags(root, min(self._section_count, 2))
        add_semantics(root, "field" if self.is_single else f"field-{self._section_count}")
        if self.is_single and is_fluid:
            wrap_main(root)
        add_wrappers(root, breakpoints)
        for breakpoint_ in reversed(breakpoints):  # the widest layout names the wrappers
            arrange_page(root, breakpoint_)
        for node in root.iter_nodes():
            self._paint_node(node, breakpoints)
        outer = self._frame_root(root, breakpoints)
        for node in outer.iter_nodes():
            self.style_sheet.add_node(node, breakpoints)
        return outer

    def _frame_root(self, root: Node, breakpoints: Sequence[Breakpoint]) -> Node:
        """A layout that scales is inside a container, to whose width its lengths are relative."""
        is_fluid, widest = breakpoints[0].viewport.is_fluid, breakpoints[-1]
        outer = root if is_fluid else Node(children=[root], name="frame")
        outer.tag = "section" if not self.is_single else "div" if is_fluid else "main"
        if widest.is_rtl:
            outer.attributes["dir"] = "rtl"
        if widest.layout.name and not self.is_single:
            outer.attributes["aria-label"] = widest.layout.name
        for breakpoint_ in breakpoints:
            background = get_palette(breakpoint_.layout).background
            fill = self.variables.add_color(background, "background", "background")
            breakpoint_.styles[root].paint["background"] = fill
            if not is_fluid:
                breakpoint_.styles[outer].box |= {
                    "container-type": "inline-size",
                    "width": f"{format_number(breakpoint_.viewport.width)}px",
                    "margin-inline": "auto",
                }
        return outer

    def _paint_node(self, node: Node, breakpoints: Sequence[Breakpoint]) -> None:
        appearances = {b: b.appearances[e.id] for b in breakpoints if (e := b.get_element(node))}
        if not appearances:
            return
        widest = next(reversed(appearances))
        element, block = widest.measure_text(appearances[widest].element)
        image, link = widest.renderer.images.get(element.id), get_safe_link(element.link)
        has_scrim = any(a.scrim and a.scrim.stops for a in appearances.values())
        is_framed = image is not None and bool(node.children or block or link or has_scrim)
        is_wrapped = any(len(a.element.lines or ()) > 1 for a in appearances.values())
        self.contents[node] = Content(block, widest.is_rtl, is_framed, is_wrapped)
        for breakpoint_, appearance in appearances.items():
            style = breakpoint_.styles[node]
            self.typography.style_text(node, appearance, breakpoint_)
            paint_shape(node, appearance, breakpoint_, self.variables)
            if image:
                paint_image(style, appearance, image, breakpoint_, is_framed)
            if node.children and (block or link):  # they are overlays
                style.box.setdefault("position", "relative")
        if image:
            self.images[node] = image
        if (
            widest.viewport.is_fluid
            and node.role in REFLOWING_ROLES
            and block
            and not node.children
        ):
            self.reflowing_nodes.append(node)


def _is_mostly_rtl(layout: Layout) -> bool:
    lengths = Counter[bool]()
    for element in layout:
        text = " ".join(element.table[0]) if element.table else element.text or ""
        lengths[is_right_to_left(text)] += len(text)
    return lengths[True] > lengths[False]
