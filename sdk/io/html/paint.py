"""The fills, outlines, images and placeholders of elements."""

import math

import attrs

from ...domain.geometry import Box
from ...domain.images import UNCROPPED_ROLES
from ...domain.layout import Element
from ...rendering.appearance import Appearance, Shape, Side
from ...rendering.content import ASPECT_TOLERANCE
from ...rendering.definitions import ImageDefinition
from ...rendering.palette import mix_colors
from ...rendering.scrim import Scrim
from .breakpoints import Breakpoint, Properties, Style
from .tree import Node
from .variables import Variables
from .viewport import format_number, format_percentage

_SHADOW_OFFSETS: dict[Side, str] = {
    "top": "0 {}",
    "right": "-{} 0",
    "bottom": "0 -{}",
    "left": "{} 0",
}
_CROP_TOLERANCE = 1e-3
_PLACEHOLDER_HEIGHT = 100
_MIN_GRADIENT_FRACTION = 0.8  # of the layout's width; below it, a scrim is uniform
_MAX_DENSITY, _HIGH_DENSITY_WIDTH = 2, 2400  # images are embedded for high-density displays


def paint_shape(
    node: Node, appearance: Appearance, breakpoint_: Breakpoint, variables: Variables
) -> None:
    """Outlines are inset shadows, which take no space from the content, unlike borders."""
    paint, element = breakpoint_.styles[node].paint, appearance.element

    def format_length(length: float) -> str:
        pixels = length * breakpoint_.scale
        rounded = round(pixels) if pixels > 2 else round(2 * pixels) / 2  # hairlines to halves
        return breakpoint_.viewport.format_length(rounded or pixels)

    if placeholder := _render_placeholder(appearance, breakpoint_):
        image = variables.add_svg(placeholder, f"{node.name}-placeholder")
        breakpoint_.styles[node].box["background-image"] = image
        paint["background-size"] = "100% 100%"
    elif appearance.fill:
        paint["background"] = variables.add_color(
            appearance.fill, f"{node.name}-fill", "surface", "accent", "background"
        )
    shape = appearance.shape
    if (clip := appearance.clip) and clip.box == element.box and (placeholder or element.image):
        shape = clip
    if shape.radius:
        paint["border-radius"] = format_length(shape.radius)
    if appearance.stroke and appearance.stroke_sides != ():
        color = variables.add_color(appearance.stroke, "border", "accent")
        offsets = [_SHADOW_OFFSETS[side] for side in appearance.stroke_sides or ()] or ["0 0 0 {}"]
        width = format_length(appearance.stroke_width)
        paint["box-shadow"] = ", ".join(f"inset {o.format(width)} {color}" for o in offsets)
    if shape.radius and any(
        _is_clipped_by(child, shape, breakpoint_) for child in node.iter_nodes()
    ):
        paint["overflow"] = "clip"
    if element.get_role() == "checkbox" and not element.text:
        color = mix_colors(appearance.palette.background, appearance.palette.text, 0.3)
        paint["--track"] = variables.add_color(color, "switch-track")
        paint["font-size"] = format_length(breakpoint_.em / breakpoint_.scale)
        paint["align-content"] = "center"


def _is_clipped_by(node: Node, shape: Shape, breakpoint_: Breakpoint) -> bool:
    """Whether it is a photo that reaches an edge of the card with this `shape`."""
    element = breakpoint_.get_element(node)
    if element is None or element.box == shape.box:
        return False
    return breakpoint_.appearances[element.id].clip == shape


def _render_placeholder(appearance: Appearance, breakpoint_: Breakpoint) -> str:
    """An SVG document for an element that has no image source, table, text or children."""
    element, renderer = appearance.element, breakpoint_.renderer
    role, width, height = element.get_role(), element.width, element.height
    is_photo = renderer.is_photo(element)
    has_placeholder = element.id not in renderer.images and (is_photo or renderer.is_empty(element))
    if not (has_placeholder and element.area):
        return ""
    # A normalized size lets repeated elements, and all breakpoints, share one document.
    if is_photo or role in ("icon", "logo"):
        aspect = min(max(width / height, 1e-2), 1e2)
        height = _PLACEHOLDER_HEIGHT / breakpoint_.scale
        width = height * (2 ** round(math.log2(aspect)) if is_photo else round(aspect, 1) or 1)
    element = attrs.evolve(element, x=0, y=0, width=width, height=height)
    render = renderer.render_photo_placeholder if is_photo else renderer.render_placeholder
    content = render(appearance._replace(element=element, clip=None))
    size = " ".join(format_number(side * breakpoint_.scale) for side in (width, height))
    fit = "xMidYMid slice" if is_photo else "xMidYMid" if role in ("icon", "logo") else "none"
    root = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" preserveAspectRatio="{fit}"'
    return content and f"<svg {root}>{content}</svg>"


def paint_image(
    style: Style,
    appearance: Appearance,
    image: ImageDefinition,
    breakpoint_: Breakpoint,
    is_framed: bool,
) -> None:
    """With `is_framed`, the `img` is a child of the node, behind its other content."""
    element = appearance.element
    crop = breakpoint_.renderer.get_crop(element)
    aspect = breakpoint_.renderer.get_cropped_aspect(element)
    density = min(max(_HIGH_DENSITY_WIDTH / breakpoint_.viewport.width, 1), _MAX_DENSITY)
    height = max(element.height, element.width / aspect) * breakpoint_.scale / crop.height
    image.pixel_height = max(image.pixel_height, height * density)
    is_filled = abs(element.width - aspect * element.height) <= ASPECT_TOLERANCE * element.width
    target = style.rules["& > .backdrop", None] if is_framed else style.box
    target |= _fit_image(crop, is_filled and _may_crop(element))
    if is_framed:
        style.box.setdefault("position", "relative")
        style.box["isolation"] = "isolate"
    if appearance.scrim and appearance.scrim.stops:
        _paint_scrim(style, appearance.scrim, breakpoint_)


def _may_crop(element: Element) -> bool:
    """Whether a box of another aspect ratio, at another viewport width, may crop the image."""
    role, focus = element.get_role(), element.image.focus if element.image else None
    is_whole = role in (*UNCROPPED_ROLES, "chart") or (focus is not None and focus.area == 1)
    return role == "background" or not is_whole


def _fit_image(crop: Box, is_filled: bool) -> Properties:
    """`object-fit: cover` is the default. It shows the whole width or the whole height."""
    properties = {} if is_filled else {"object-fit": "contain"}
    is_cropped = [side < 1 - _CROP_TOLERANCE for side in (crop.width, crop.height)]
    if all(is_cropped) or (any(is_cropped) and not is_filled):
        insets = crop.top, 1 - crop.right, 1 - crop.bottom, crop.left
        view_box = f"inset({' '.join(map(format_percentage, insets))})"
        return properties | {"object-view-box": view_box}
    x = crop.x / (1 - crop.width) if is_cropped[0] else 0.5
    y = crop.y / (1 - crop.height) if is_cropped[1] else 0.5
    position = f"{round(100 * x, 1):g}% {round(100 * y, 1):g}%"
    return properties if position == "50% 50%" else {"object-position": position}


def _paint_scrim(style: Style, scrim: Scrim, breakpoint_: Breakpoint) -> None:
    def format_color(opacity: float) -> str:
        return f"{scrim.color}{round(255 * opacity):02x}"

    stops = (f"{format_color(opacity)} {100 * offset:.0f}%" for offset, opacity in scrim.stops)
    direction = "to bottom" if scrim.is_vertical else "to right"
    style.rules["&::after", None] |= {
        "content": '""',
        "position": "absolute",
        "inset": "0",
        "z-index": "-1",
        "border-radius": "inherit",
        "background": f"linear-gradient({direction}, {', '.join(stops)})",
    }
    if breakpoint_.viewport.max_width_loss:  # text that reflows may leave the gradient's plateau
        width = round(_MIN_GRADIENT_FRACTION * breakpoint_.viewport.width)
        uniform = format_color(max(opacity for _, opacity in scrim.stops))
        style.rules["&::after", width]["background"] = uniform
