"""The shapes of one element: its picture, its surface, its text or its table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import attrs

from ....domain.content import Font
from ....domain.geometry import Box, BoxLike
from ....domain.layout import Element
from ....rendering.appearance import Appearance, get_link_color, get_marker_color, get_tint
from ....rendering.content import ContentRenderer
from ....rendering.markup import Rect, format_tag
from ....rendering.palette import MIN_TEXT_CONTRAST, compute_contrast
from ....rendering.scrim import Scrim
from ....text.spans import list_paragraphs
from ..elements import LABEL_NAMESPACE
from ..placeholder_styles import PlaceholderStyle
from ..styles import StyleContext
from . import geometry
from .archive import Relationships
from .drawings import format_decoration, format_fallback_drawing
from .markup import NO_OUTLINE, format_placeholder, format_shape, format_transform, to_percentage
from .paragraphs import ParagraphWriter, TextFormat
from .pictures import ImageStore
from .tables import format_table
from .text_frames import MeasuredText
from .theme_references import ThemeReferences

_ASPECT_TOLERANCE = 0.005  # a smaller mismatch, from rounding, is not letterboxed
_LABEL_SIZE_FRACTION = 0.7  # of the body size


@attrs.define
class ShapeWriter:
    """For the elements of one slide."""

    renderer: ContentRenderer  # of the layout, in points
    context: StyleContext
    references: ThemeReferences
    relationships: Relationships
    images: ImageStore
    list_style: PlaceholderStyle | None
    _shape_ids: Iterator[int] = attrs.field(factory=lambda: count(2))

    def format_identity(
        self, name: str, element: Element | None = None, prompt: str | None = None
    ) -> str:
        """A `cNvPr` with the link, alternative text and label of `element`. `prompt` is text that
        the shape shows although `element` has none."""
        content, description = "", None
        if element:
            if link_id := self.relationships.add_link(element.link):
                content = format_tag("a:hlinkClick", **{"r:id": link_id})
            label = format_tag("element", xmlns=LABEL_NAMESPACE, label=element.label, prompt=prompt)
            content += f'<a:extLst><a:ext uri="layout-sdk">{label}</a:ext></a:extLst>'
            description = element.image.alt if element.image else None
        return format_tag(
            "p:cNvPr", content, id=next(self._shape_ids), name=name, descr=description
        )

    def format_placeholder(
        self,
        appearance: Appearance,
        placeholder: PlaceholderStyle | None,
        can_inherit: Callable[[PlaceholderStyle], bool],
    ) -> str:
        """`placeholder` is None for a title on a template that has none."""
        text = self._measure_text(appearance.element)
        frame = text.plan_shape()
        if placeholder:
            frame = text.plan_placeholder(placeholder, can_inherit(placeholder))
        style = self._get_text_format(text, appearance)._replace(may_widen=frame.may_widen)
        writer = self._create_writer(style, placeholder)
        return format_placeholder(
            self.format_identity(text.element.id, text.element),
            placeholder.attributes if placeholder else {"type": "title"},
            format_transform(frame.box) if frame.box else "",
            frame.properties + writer.format_paragraphs(list_paragraphs(text.element)),
        )

    def format_element(self, appearance: Appearance, has_children: bool) -> list[str]:
        """From back to front. Only an element with an image may have several shapes."""
        element = appearance.element
        if element.table:
            text = self._measure_text(element)
            identity = self.format_identity(element.id, element)
            style = self._get_text_format(text, appearance)
            return [
                format_table(
                    identity, appearance, text, style, self.references, self._create_writer
                )
            ]
        if element.id not in self.renderer.images:
            return [self._format_surface(appearance, has_children)]
        shapes = [self._format_picture(appearance)]
        if appearance.scrim and appearance.scrim.stops:
            shapes.append(self._format_scrim(appearance, appearance.scrim))
        if element.text:
            overlay = attrs.evolve(element, id=f"{element.id} text", image=None)
            shapes.append(
                self._format_surface(appearance._replace(element=overlay, fill=None), False)
            )
        return shapes

    def _measure_text(self, element: Element) -> MeasuredText:
        renderer = self.renderer.text_renderer
        return MeasuredText(renderer.set_font_size(element), renderer.theme)

    def _create_writer(
        self, style: TextFormat, placeholder: PlaceholderStyle | None = None
    ) -> ParagraphWriter:
        return ParagraphWriter(style, placeholder, self.references, self.relationships)

    def _get_text_format(self, text: MeasuredText, appearance: Appearance) -> TextFormat:
        theme_color = self.context.colors.get_color("hlink")
        backdrop = appearance.fill or appearance.palette.background
        is_legible = (
            theme_color and compute_contrast(theme_color.hex, backdrop) >= MIN_TEXT_CONTRAST
        )
        return TextFormat(
            *(text.style.role, text.style.family, text.size, text.style.weight),
            *(text.style.line_height, text.align, appearance.text_color),
            marker_color=get_marker_color(appearance.palette),
            link_color=None if is_legible else get_link_color(appearance),
            list_style=self.list_style,
            lines=text.element.lines or (),
        )

    def _format_surface(self, appearance: Appearance, has_children: bool) -> str:
        element, prompt = appearance.element, None
        role, is_empty = element.get_role(), not (element.text or has_children)
        if is_empty and (
            drawing := format_fallback_drawing(appearance, self.renderer.em, self.references)
        ):
            return format_shape(
                self.format_identity(element.id, element), format_transform(element) + drawing
            )
        if is_empty and not (appearance.fill or appearance.stroke):
            prompt, size = element.label, _LABEL_SIZE_FRACTION * self.renderer.em
            element = attrs.evolve(
                element, text=prompt, role="icon", font=Font(size=size), spans=None
            )
            appearance = appearance._replace(fill=get_tint(appearance.palette))
        shape = appearance.clip or appearance.shape
        radii, body = geometry.compute_radii(element, shape), ""
        properties = geometry.format_rounded_geometry(element, radii)
        properties += self.references.format_paint(
            appearance.fill, appearance.stroke, appearance.stroke_width
        )
        if element.text:
            text = self._measure_text(element)
            frame = text.plan_shape(geometry.CORNER_INSET * min(radii))
            writer = self._create_writer(self._get_text_format(text, appearance))
            body = frame.properties + writer.format_paragraphs(list_paragraphs(element))
            properties = format_decoration(appearance, text, self.references) or properties
        is_text_box = bool(body) and (role == "quote" or not (appearance.fill or appearance.stroke))
        identity = self.format_identity(element.id, element, prompt)
        return format_shape(identity, format_transform(element) + properties, body, is_text_box)

    def _get_picture_box(self, element: Element) -> BoxLike:
        """An image is never stretched, so it may not fill the element's box."""
        aspect = self.renderer.get_cropped_aspect(element)
        if not element.area or abs(element.width / element.height / aspect - 1) < _ASPECT_TOLERANCE:
            return element
        return Box(*Rect.from_box(element, 1).fit_aspect(aspect)[:4])

    def _format_picture(self, appearance: Appearance) -> str:
        element, box = appearance.element, self._get_picture_box(appearance.element)
        image, crop = self.renderer.images[element.id], self.renderer.get_crop(element)
        clip = appearance.clip
        if clip and clip.box == element.box:
            clip = clip._replace(box=Box(box.x, box.y, box.width, box.height))
        outline = geometry.format_rounded_geometry(box, geometry.compute_radii(box, clip))
        return (
            f"<p:pic><p:nvPicPr>{self.format_identity(element.id, element)}"
            '<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/></p:nvPicPr>'
            f"{self.images.format_fill(image, crop, self.relationships)}"
            f"<p:spPr>{format_transform(box)}{outline}</p:spPr></p:pic>"
        )

    def _format_scrim(self, appearance: Appearance, scrim: Scrim) -> str:
        element, format_color = appearance.element, self.references.format_color
        stops = "".join(
            format_tag("a:gs", format_color(scrim.color, opacity), pos=to_percentage(offset))
            for offset, opacity in _simplify_stops(scrim.stops)
        )
        direction = format_tag("a:lin", ang=geometry.QUARTER_TURN * scrim.is_vertical, scaled=0)
        fill = f"<a:gradFill><a:gsLst>{stops}</a:gsLst>{direction}</a:gradFill>"
        outline = geometry.format_rounded_geometry(
            element, geometry.compute_radii(element, appearance.clip)
        )
        identity = self.format_identity(f"{element.id} scrim")
        return format_shape(identity, format_transform(element) + outline + fill + NO_OUTLINE)


def _simplify_stops(stops: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Full opacity from the nearer edge to the end of the text, and then one linear fade.

    LibreOffice draws only one segment of a gradient.
    """
    opacity = max(value for _, value in stops)
    offsets = [offset for offset, value in stops if value == opacity]
    if offsets[0] <= 1 - offsets[-1]:
        return [(0, opacity), (offsets[-1], opacity), (1, stops[-1][1])]
    return [(0, stops[0][1]), (offsets[0], opacity), (1, opacity)]
