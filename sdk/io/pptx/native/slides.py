"""One slide: its placeholders, its tree of groups, its footers and its background."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from ....domain.geometry import Box, BoxLike, compute_bounds
from ....domain.layout import Element
from ....domain.theme import PageTemplate
from ....rendering.appearance import Appearance, compute_appearances, get_palette
from ....validation.geometry import compute_overlap
from ..paints import get_mean_color, read_background
from ..placeholder_styles import PlaceholderStyle
from ..slide_layouts import SlideLayout
from .footers import Footer
from .markup import MASTER_COLOR_MAP, format_bounds, format_common_data, format_part
from .outline import SlideOutline
from .shapes import ShapeWriter

_TOLERANCE = 0.75  # in points


class SlideWriter:
    """`placeholders` are those of `slide_layout`, by element id.

    `page` is the page of a user's template that the slide was laid out on. With one, a placeholder
    may keep a frame that is larger than its element's box.
    """

    def __init__(
        self,
        outline: SlideOutline,
        slide_layout: SlideLayout,
        placeholders: Mapping[str, PlaceholderStyle | None],
        shapes: ShapeWriter,
        page: PageTemplate | None,
    ) -> None:
        self._outline, self._layout, self._slide_layout = outline, outline.layout, slide_layout
        self._placeholders, self._shapes, self._page = placeholders, shapes, page
        self._children: dict[str | None, list[Appearance]] = {}
        for appearance in compute_appearances(self._layout, shapes.renderer.sample_pixels):
            self._children.setdefault(appearance.element.parent, []).append(appearance)

    def format_slide(self, footers: Sequence[Footer], number: int) -> bytes:
        """A footer is omitted where it would lie on content or on another background."""
        shapes, background = [], self._format_background()
        for appearance in self._children.get(None, ()):
            ungrouped: list[str] = []
            shapes += [xml for xml, _ in self._format_tree(appearance, ungrouped)] + ungrouped
        shapes += [
            footer.format_shape(self._shapes.format_identity(footer.name), number)
            for footer in footers
            if not (background or _intersects_any(footer.placeholder.frame, self._layout))
        ]
        data = format_common_data("".join(shapes), self._layout.name, background)
        return format_part("p:sld", data + MASTER_COLOR_MAP)

    def _format_tree(
        self, appearance: Appearance, ungrouped: list[str]
    ) -> list[tuple[str, BoxLike]]:
        """The shapes or the group of an element and its descendants, with their bounds.

        PowerPoint cannot group placeholders and tables, so they are appended to `ungrouped`.
        """
        element, children = appearance.element, self._children.get(appearance.element.id, [])
        members: list[tuple[str, BoxLike]] = []
        is_invisible = self._layout.is_invisible(element)
        if element.id in self._placeholders:
            placeholder = self._placeholders[element.id]
            can_inherit = partial(self._can_inherit, element)
            ungrouped.append(self._shapes.format_placeholder(appearance, placeholder, can_inherit))
        elif element.table:
            ungrouped += self._shapes.format_element(appearance, bool(children))
        elif not is_invisible:
            members += [
                (xml, element) for xml in self._shapes.format_element(appearance, bool(children))
            ]
        for child in children:
            members += self._format_tree(child, ungrouped)
        if len(members) < 2 or not (children or element.text):
            return members
        box = Box(*compute_bounds([box for _, box in members]))
        identity = self._shapes.format_identity(
            element.id if is_invisible else f"{element.id} group"
        )
        transform = format_bounds(box) + format_bounds(box, "chOff", "chExt")
        group = (
            f"<p:grpSp><p:nvGrpSpPr>{identity}<p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>"
            f"<p:grpSpPr><a:xfrm>{transform}</a:xfrm></p:grpSpPr>"
            f"{''.join(xml for xml, _ in members)}</p:grpSp>"
        )
        return [(group, box)]

    def _can_inherit(self, element: Element, placeholder: PlaceholderStyle) -> bool:
        """Whether the placeholder's frame is clear of other elements and of the artwork."""
        frame, area, canvas = placeholder.frame, placeholder.text_area, self._layout.canvas
        if self._page is None:
            return format_bounds(frame) == format_bounds(element)
        region = (self._page.title if element is self._outline.title else None) or self._page.body
        others = (
            e
            for e in self._layout
            if not (e is element or e.get_role() == "background" or self._layout.is_invisible(e))
        )
        return (
            region.width * canvas.width * placeholder.width_scale >= area.width - _TOLERANCE
            and region.top * canvas.height <= area.top + _TOLERANCE
            and region.bottom * canvas.height >= area.bottom - _TOLERANCE
            and not _intersects_any(frame, others)
        )

    def _format_background(self) -> str:
        """Empty if the slide layout's background is the one that the colors were chosen for."""
        color = get_palette(self._layout).background
        inherited = get_mean_color(read_background(self._slide_layout.context))
        if self._page or (inherited and inherited.hex == color):
            return ""
        return self._shapes.references.format_fill(color)


def _intersects_any(box: Box, elements: Iterable[Element]) -> bool:
    return any(min(compute_overlap(e, box, axis) for axis in (0, 1)) > _TOLERANCE for e in elements)
