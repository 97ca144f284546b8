"""Fills, outlines and backgrounds, after inheritance. Lengths are in points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .colors import BLACK, WHITE, Color
from .nodes import (
    TRUE_VALUES,
    Node,
    find_node,
    find_nodes,
    get_attribute,
    get_tag,
    index_children,
    parse_fraction,
)
from .shapes import Shape
from .styles import StyleContext
from .transforms import ANGLE_UNITS_PER_DEGREE, parse_points

FILL_TAGS = [f"{{*}}{kind}Fill" for kind in ("no", "solid", "grad", "blip", "patt", "grp")]
_FIRST_BACKGROUND_INDEX = 1000  # a larger `idx` of a style reference selects a background style
_DEFAULT_LINE_WIDTH = "9525"

Insets = tuple[float, float, float, float]  # left, top, right, bottom


class Gradient(NamedTuple):
    stops: tuple[tuple[float, Color], ...]  # by position, from 0 to 1
    degrees: float  # clockwise from left-to-right
    center: complex | None  # of a radial gradient, in fractions of the frame


class PictureFill(NamedTuple):
    """The part of an image within `crop` is stretched over the frame less `insets`, or tiled."""

    part: str | None  # None if the image is linked or missing
    crop: Insets  # fractions of the image; a negative value adds a transparent border
    insets: Insets  # fractions of the frame
    alpha: float
    is_tiled: bool
    transparent_color: Color | None
    duotone: tuple[Color, ...]  # empty, or the colors that replace black and white
    svg_part: str | None  # the vector image that `part` is a fallback for


Fill = Color | Gradient | PictureFill


class Outline(NamedTuple):
    color: Color
    width: float
    dash: str = "solid"  # a value of `prstDash`
    head: str = "none"  # the arrowhead at the start
    tail: str = "none"


def find_fill_node(parents: Iterable[Node | None]) -> Node | None:
    """The fill of the first of `parents` that states one."""
    nodes = (n for parent in parents if parent is not None for n in parent.iterchildren(*FILL_TAGS))
    return next(nodes, None)


def parse_fill(
    node: Node | None, context: StyleContext, style_color: Color | None = None
) -> Fill | None:
    """`node` is one of `FILL_TAGS`. A pattern is represented by the mean of its colors."""
    if node is None:
        return None
    resolve = context.colors.resolve
    match get_tag(node):
        case "solidFill":
            return resolve(node, style_color)
        case "gradFill":
            return _parse_gradient(node, context, style_color)
        case "blipFill":
            return _parse_picture(node, context, style_color)
        case "pattFill":
            foreground = resolve(find_node(node, "fgClr"), style_color) or BLACK
            return _average_colors(
                [foreground, resolve(find_node(node, "bgClr"), style_color) or WHITE]
            )
    return None


def _average_colors(colors: Sequence[Color]) -> Color:
    return Color(*(sum(channel) / len(colors) for channel in zip(*colors, strict=True)))


def get_mean_color(fill: Fill | None) -> Color | None:
    """None for a picture or no fill."""
    if isinstance(fill, Gradient):
        return _average_colors([color for _, color in fill.stops])
    return fill if isinstance(fill, Color) else None


def _parse_insets(node: Node | None) -> Insets:
    attributes = {} if node is None else node.attrib
    left, top, right, bottom = (parse_fraction(attributes.get(side, "0")) for side in "ltrb")
    return left, top, right, bottom


def _parse_gradient(node: Node, context: StyleContext, style_color: Color | None) -> Fill | None:
    stops = [
        (parse_fraction(stop.get("pos", "0")), color)
        for stop in find_nodes(node, "gsLst/gs")
        if (color := context.colors.resolve(stop, style_color))
    ]
    if len({color for _, color in stops}) < 2:
        return stops[0][1] if stops else None
    center = None
    if (path := find_node(node, "path")) is not None:
        left, top, right, bottom = _parse_insets(find_node(path, "fillToRect"))
        center = complex(left + 1 - right, top + 1 - bottom) / 2
    degrees = float(get_attribute(node, "lin", "ang", "0")) / ANGLE_UNITS_PER_DEGREE
    return Gradient(tuple(sorted(stops, key=lambda stop: stop[0])), degrees, center)


def _parse_picture(node: Node, context: StyleContext, style_color: Color | None) -> PictureFill:
    def find_image(blip: Node | None) -> str | None:
        ids = [] if blip is None else [v for name, v in blip.items() if name.endswith("}embed")]
        return context.find_target(node, ids[0]) if ids else None

    children = index_children(node)
    effects = index_children(blip := children.get("blip"))
    duotone = (context.colors.resolve_node(c, style_color) for c in effects.get("duotone", ()))
    amount = effects["alphaModFix"].get("amt", "100%") if "alphaModFix" in effects else "100%"
    change = index_children(effects.get("clrChange"))
    is_removed = (replacement := context.colors.resolve(change.get("clrTo"))) and not replacement[3]
    return PictureFill(
        part=find_image(blip),
        crop=_parse_insets(children.get("srcRect")),
        insets=_parse_insets(index_children(children.get("stretch")).get("fillRect")),
        alpha=parse_fraction(amount),
        is_tiled="tile" in children,
        transparent_color=context.colors.resolve(change.get("clrFrom")) if is_removed else None,
        duotone=tuple(filter(None, duotone)),
        svg_part=find_image(next(node.iter("{*}svgBlip"), None)),
    )


def parse_fill_reference(reference: Node | None, context: StyleContext) -> Fill | None:
    """The fill of the theme that a `fillRef` or `bgRef` selects."""
    if reference is None:
        return None
    index = int(reference.get("idx", 0))
    list_name = "bgFillStyleLst" if index >= _FIRST_BACKGROUND_INDEX else "fillStyleLst"
    style = context.find_theme_style(list_name, index % _FIRST_BACKGROUND_INDEX)
    return parse_fill(style, context, context.colors.resolve(reference))


def read_fill(shape: Shape, context: StyleContext) -> Fill | None:
    """The fill of the shape's geometry. The image of a `pic` is drawn over it."""
    if shape.node.get("useBgFill") in TRUE_VALUES:
        return read_background(context)
    for children in shape.inherited_children:
        if (node := find_fill_node([children.get("spPr")])) is not None:
            groups = list(shape.groups)
            while node is not None and get_tag(node) == "grpFill" and groups:
                node = find_fill_node([find_node(groups.pop(), "grpSpPr")])
            return parse_fill(node, context)
        if "style" in children:
            return parse_fill_reference(find_node(children["style"], "fillRef"), context)
    return None


def read_outline(shape: Shape, context: StyleContext) -> Outline | None:
    lines = [index_children(c.get("spPr")).get("ln") for c in shape.inherited_children]
    styles = (index_children(children.get("style")) for children in shape.inherited_children)
    return parse_outline(lines, next((s["lnRef"] for s in styles if "lnRef" in s), None), context)


def parse_outline(
    lines: Sequence[Node | None], reference: Node | None, context: StyleContext
) -> Outline | None:
    """Each property comes from the first of the `ln` nodes that has it, or from the `lnRef`."""
    if reference is not None:
        lines = [*lines, context.find_theme_style("lnStyleLst", int(reference.get("idx", 0)))]
    nodes = [node for node in lines if node is not None]
    if (fill_node := find_fill_node(nodes)) is None:
        return None
    color = get_mean_color(parse_fill(fill_node, context, context.colors.resolve(reference)))
    if color is None:
        return None
    children = {name: c for node in reversed(nodes) for name, c in index_children(node).items()}
    width = next((node.get("w") for node in nodes if "w" in node.attrib), _DEFAULT_LINE_WIDTH)
    return Outline(
        color,
        parse_points(width),
        children["prstDash"].get("val", "solid") if "prstDash" in children else "solid",
        *(children.get(end, {}).get("type", "none") for end in ("headEnd", "tailEnd")),
    )


def read_background(context: StyleContext) -> Fill:
    """The background of `context.parts[0]`."""
    for root in context.roots:
        if children := index_children(find_node(root, "cSld/bg")):
            fill = parse_fill(find_fill_node([children.get("bgPr")]), context)
            return fill or parse_fill_reference(children.get("bgRef"), context) or WHITE
    return context.colors.get_color("bg1") or WHITE
