"""Rendering a layout with content as SVG: its real text, images and colors."""

import attrs

from ..domain.geometry import Array, Box
from ..domain.images import compute_crop
from ..domain.layout import Element, Layout
from ..domain.roles import PROSE_ROLES
from ..text.usage import validate_fonts
from . import placeholders
from .appearance import Appearance, Shape, compute_appearances, compute_body_font_size, get_palette
from .definitions import IMAGE_HEIGHT, Definitions, ImageDefinition, prefix_errors
from .markup import Rect, format_link, format_tag
from .scrim import Scrim
from .style import escape_markup
from .text import TextRenderer

ASPECT_TOLERANCE = 0.02  # a smaller mismatch, from rounding, is cropped instead of letterboxed
_BACKDROP_PLACEHOLDER_STRENGTH = 0.3


class ContentRenderer:
    def __init__(
        self,
        layout: Layout,
        definitions: Definitions,
        path: str,
        scale: float = 1,
        density: float = 1,
        is_raster: bool = False,
    ) -> None:
        """`path` is the JSON path of `layout`, for errors. `scale` is in SVG pixels per canvas
        unit, and `density` in image pixels per SVG pixel."""
        self.layout, self.definitions = layout, definitions
        self.scale, self.density = scale, density
        self.em = compute_body_font_size(layout) * self.scale
        self.text_renderer = TextRenderer(layout, definitions.fonts, self.scale, is_raster)
        with prefix_errors(path):
            validate_fonts(layout.elements, self.text_renderer.theme)
        self.images = {
            e.id: definitions.load_image(e.image.source, f"{path}.elements[{index}].image.source")
            for index, e in enumerate(layout)
            if e.image and e.image.source is not None
        }
        icons = [e for e in layout if e.get_role() == "icon"]
        self.icon_indices = {icon.id: index for index, icon in enumerate(icons)}
        self.parent_ids = {e.parent for e in layout}

    def render(self) -> str:
        name, background = self.layout.name, get_palette(self.layout).background
        parts = [
            format_tag("title", escape_markup(name)) if name else "",
            format_tag("rect", width="100%", height="100%", fill=background),
            *map(self._render_element, compute_appearances(self.layout, self.sample_pixels)),
        ]
        return "\n".join(filter(None, parts))

    def _render_element(self, appearance: Appearance) -> str:
        element = appearance.element
        content = self._render_shape(appearance)
        if element.id in self.images:
            content += self._render_image(appearance, self.images[element.id])
        elif self.is_photo(element):
            content = self.render_photo_placeholder(appearance)
        elif self.is_empty(element):
            content += self.render_placeholder(appearance)
        content += self.text_renderer.render(appearance)
        if content and element.image and element.image.alt:
            content = format_tag("title", escape_markup(element.image.alt)) + content
        return content and format_link(format_tag("g", content, data_id=element.id), element.link)

    def is_empty(self, element: Element) -> bool:
        return not (element.text or element.table or element.id in self.parent_ids)

    def is_photo(self, element: Element) -> bool:
        """Whether it shows a photo placeholder if it has no image source."""
        role = element.get_role()
        return role in ("image", "background") or (role is None and self.is_empty(element))

    def _get_rect(self, shape: Shape) -> Rect:
        return Rect.from_box(shape.box, self.scale, shape.radius)

    def _render_shape(self, appearance: Appearance) -> str:
        rect, width = self._get_rect(appearance.shape), appearance.stroke_width * self.scale
        fill = rect.render(appearance.fill) if appearance.fill else ""
        if appearance.stroke is None:
            return fill
        outline = rect.inset(width / 2)
        if appearance.stroke_sides is None:
            return fill + outline.render(stroke=appearance.stroke, stroke_width=width)
        sides = {
            "top": rect._replace(height=width),
            "right": rect._replace(x=rect.x + rect.width - width, width=width),
            "bottom": rect._replace(y=rect.y + rect.height - width, height=width),
            "left": rect._replace(width=width),
        }
        return fill + "".join(sides[s].render(appearance.stroke) for s in appearance.stroke_sides)

    def _clip(self, content: str, rect: Rect | None) -> str:
        if rect is None:
            return content
        clip_path = self.definitions.add_tag("clipPath", rect.render())
        return format_tag("g", content, clip_path=clip_path)

    def get_crop(self, element: Element) -> Box:
        assert element.image is not None
        aspect = min(max(self.images[element.id].aspect, 1e-3), 1e3)
        return element.image.crop or compute_crop(
            attrs.evolve(element.image, aspect=aspect),
            element.get_role(),
            element.width,
            element.height,
        )

    def get_cropped_aspect(self, element: Element) -> float:
        crop = self.get_crop(element)
        return self.images[element.id].aspect * crop.width / crop.height

    def sample_pixels(self, element: Element) -> Array:
        return self.images[element.id].sample_pixels(self.get_crop(element))

    def _render_image(self, appearance: Appearance, image: ImageDefinition) -> str:
        element, crop = appearance.element, self.get_crop(appearance.element)
        rect, aspect = Rect.from_box(element, self.scale), self.get_cropped_aspect(element)
        if not element.area:
            return ""
        if abs(rect.width / rect.height / aspect - 1) > ASPECT_TOLERANCE:
            rect = rect.fit_aspect(aspect)
        height = max(rect.height, rect.width / aspect) / crop.height  # of the uncropped image
        image.pixel_height = max(image.pixel_height, height * self.density)
        x = rect.x + rect.width / 2 - crop.center_x * height * image.aspect
        y = rect.y + rect.height / 2 - crop.center_y * height
        frame = Rect(x, y, height * image.aspect, height)
        content = frame.render_viewport(
            format_tag("use", href=f"#{image.id}"), IMAGE_HEIGHT * image.aspect, IMAGE_HEIGHT
        )
        if appearance.scrim and appearance.scrim.stops:
            content += self._render_scrim(appearance.scrim, Rect.from_box(element, self.scale))
        clip = appearance.clip and self._get_rect(appearance.clip)
        if appearance.clip and clip and appearance.clip.box == element.box:
            return self._clip(content, rect._replace(radius=clip.radius))
        return self._clip(self._clip(content, rect), clip)

    def _render_scrim(self, scrim: Scrim, rect: Rect) -> str:
        stops = "".join(
            format_tag("stop", offset=offset, stop_color=scrim.color, stop_opacity=opacity)
            for offset, opacity in scrim.stops
        )
        end = {"x2": int(not scrim.is_vertical), "y2": int(scrim.is_vertical)}
        return rect.render(self.definitions.add_tag("linearGradient", stops, **end))

    def render_photo_placeholder(self, appearance: Appearance) -> str:
        element = appearance.element
        is_backdrop = element.get_role() == "background" or element.id in self.parent_ids
        strength = _BACKDROP_PLACEHOLDER_STRENGTH if is_backdrop or element.text else 1
        rect = Rect.from_box(element, self.scale)
        content = placeholders.render_photo_placeholder(rect, appearance.palette, strength)
        return self._clip(content, appearance.clip and self._get_rect(appearance.clip))

    def render_placeholder(self, appearance: Appearance) -> str:
        element, palette = appearance.element, appearance.palette
        rect, hairline = Rect.from_box(element, self.scale), appearance.hairline_width * self.scale
        match role := element.get_role():
            case "logo":
                return placeholders.render_logo_placeholder(rect, palette)
            case "icon":
                index = self.icon_indices[element.id]
                return placeholders.render_icon_placeholder(rect, palette, index)
            case "chart":
                return placeholders.render_chart_placeholder(rect, palette, hairline)
            case "table":
                return placeholders.render_table_placeholder(rect, palette, self.em, hairline)
        if role in PROSE_ROLES or role == "link":
            return placeholders.render_text_placeholder(rect, appearance.text_color, self.em)
        return ""
