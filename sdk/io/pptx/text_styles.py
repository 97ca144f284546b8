"""Text properties after inheritance. Lengths are in points.

A paragraph inherits from the list style of its shape, then from the placeholders on the slide
layout and the master, then from the master's text styles, and last from the presentation.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from .colors import BLACK, Color
from .nodes import (
    TRUE_VALUES,
    Node,
    find_node,
    get_tag,
    index_children,
    parse_fraction,
    parse_number,
    to_cache_key,
)
from .paints import Insets, get_mean_color, parse_fill
from .shapes import Shape
from .styles import StyleContext
from .transforms import ANGLE_UNITS_PER_DEGREE, parse_points

# Attribute values, and child nodes by their key in `_PROPERTY_KEYS` or else their name.
Properties = Mapping[str, Any]

# Children with the same key are alternatives, so each overrides the others.
_PROPERTY_KEYS = {
    **dict.fromkeys(("noFill", "solidFill", "gradFill", "blipFill", "pattFill"), "fill"),
    **dict.fromkeys(("buNone", "buChar", "buAutoNum", "buBlip"), "bullet"),
    **dict.fromkeys(("buClr", "buClrTx"), "bulletColor"),
    **dict.fromkeys(("buSzPct", "buSzPts", "buSzTx"), "bulletSize"),
    **dict.fromkeys(("buFont", "buFontTx"), "bulletFont"),
    **dict.fromkeys(("noAutofit", "normAutofit", "spAutoFit"), "autofit"),
}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
_DEFAULT_INSETS = {"lIns": "91440", "tIns": "45720", "rIns": "91440", "bIns": "45720"}
_TRANSPARENT = Color(0, 0, 0, 0)


class RunStyle(NamedTuple):
    family: str
    size: float
    color: Color
    is_bold: bool = False
    is_italic: bool = False
    is_underlined: bool = False
    is_struck: bool = False
    capitals: str = "none"  # "all" or "small"
    letter_spacing: float = 0
    rise: float = 0  # of a superscript, as a fraction of `size`; negative for a subscript
    highlight: Color | None = None
    is_outlined: bool = False


class Spacing(NamedTuple):
    lines: float = 0
    points: float = 0


class Bullet(NamedTuple):
    character: str
    numbering: str | None  # a scheme such as "arabicPeriod", which replaces `character`
    start: int
    family: str | None  # like `color`, None if it follows the text
    color: Color | None
    size: Spacing  # `lines` is a factor on the size of the text


class ParagraphStyle(NamedTuple):
    run: RunStyle  # of runs that state nothing
    level: int  # from 0
    alignment: str  # a value of `algn`: "l", "ctr", "r", "just", ...
    margin_left: float
    margin_right: float
    indent: float  # of the first line, from `margin_left`
    line_spacing: Spacing
    space_before: Spacing
    space_after: Spacing
    bullet: Bullet | None
    tab_size: float
    tab_stops: tuple[tuple[float, str], ...]  # position and alignment
    is_rtl: bool


class BodyStyle(NamedTuple):
    insets: Insets
    anchor: str  # "t", "ctr" or "b"
    is_centered: bool  # the block of lines is centered horizontally
    is_wrapped: bool
    autofit: str  # "noAutofit", "normAutofit" or "spAutoFit"
    font_scale: float
    spacing_reduction: float
    direction: str  # a value of `vert`: "horz", "vert", "vert270", ...
    degrees: float
    is_upright: bool  # the text does not rotate with the shape
    column_count: int
    column_gap: float
    is_warped: bool  # WordArt, which is stretched along a path
    is_clipped: bool  # lines that do not fit are not drawn

    def scale_size(self, size: float) -> float:
        """The size at which text is drawn. PowerPoint rounds a reduced size to whole points."""
        return size if self.font_scale == 1 else max(round(size * self.font_scale), 1)


def flatten_properties(node: Node | None) -> dict[str, Any]:
    if node is None:
        return {}
    children = {_PROPERTY_KEYS.get(name, name): c for name, c in index_children(node).items()}
    return dict(node.items()) | children


def parse_body_style(body: Properties) -> BodyStyle:
    left, top, right, bottom = (parse_points(body.get(*item)) for item in _DEFAULT_INSETS.items())
    autofit = body.get("autofit", {})
    return BodyStyle(
        insets=(left, top, right, bottom),
        anchor=body["anchor"] if body.get("anchor") in ("ctr", "b") else "t",
        is_centered=body.get("anchorCtr") in TRUE_VALUES,
        is_wrapped=body.get("wrap") != "none",
        autofit=get_tag(autofit) if "autofit" in body else "noAutofit",
        font_scale=parse_fraction(autofit.get("fontScale", "100%")),
        spacing_reduction=parse_fraction(autofit.get("lnSpcReduction", "0%")),
        direction=body.get("vert", "horz"),
        degrees=parse_number(body.get("rot", 0)) / ANGLE_UNITS_PER_DEGREE,
        is_upright=body.get("upright") in TRUE_VALUES,
        column_count=min(max(int(body.get("numCol", 1)), 1), 16),
        column_gap=parse_points(body.get("spcCol", "0")),
        is_warped=body.get("prstTxWarp", {}).get("prst", "textNoShape") != "textNoShape",
        is_clipped=body.get("vertOverflow") in ("clip", "ellipsis"),
    )


class TextStyles:
    """The text properties of `shape`. `overrides` are run properties from a table style."""

    def __init__(
        self, shape: Shape, context: StyleContext, overrides: Properties | None = None
    ) -> None:
        self._shape, self._context = shape, context
        self._bodies = [index_children(c.get("txBody")) for c in shape.inherited_children]
        self._overrides = self._read_font_reference() if overrides is None else overrides
        placeholder, own_styles = shape.placeholder, to_cache_key(self._bodies[0].get("lstStyle"))
        self._inheritance = placeholder and placeholder.family, shape.ancestors
        key = self._inheritance, own_styles, repr(self._overrides)
        self._cache: dict[Hashable, Any] = context.cache.setdefault(key, {})

    def _memoize[T](self, parse: Callable[[int, Node], T], level: int, own: Node | None) -> T:
        """Shapes that inherit the same properties share their styles."""
        if (key := (parse.__name__, level, to_cache_key(own))) not in self._cache:
            self._cache[key] = parse(level, own)
        result: T = self._cache[key]
        return result

    @cached_property
    def body(self) -> BodyStyle:
        return self._memoize(self._parse_body_style, 0, self._bodies[0].get("bodyPr"))

    def get_paragraph_style(self, level: int = 0, own: Node | None = None) -> ParagraphStyle:
        """The style of a paragraph at `level`, from 0, whose `pPr` is `own`."""
        return self._memoize(self._parse_paragraph_style, level, own)

    def get_run_style(self, level: int = 0, own: Node | None = None) -> RunStyle:
        """The style of a run whose `rPr` is `own`, in a paragraph at `level`."""
        return self._memoize(self._parse_run_style, level, own)

    def _parse_body_style(self, _level: int, own: Node | None) -> BodyStyle:
        nodes = (*(body.get("bodyPr") for body in reversed(self._bodies[1:])), own)
        return parse_body_style({k: v for n in nodes for k, v in flatten_properties(n).items()})

    def _parse_paragraph_style(self, level: int, own: Node | None) -> ParagraphStyle:
        values = {**self._inherit_level(level)[0], **flatten_properties(own)}
        tabs = values["tabLst"].iterchildren("{*}tab") if "tabLst" in values else ()
        return ParagraphStyle(
            run=self.get_run_style(level),
            level=level,
            alignment=values.get("algn", "l"),
            margin_left=parse_points(values.get("marL", "0")),
            margin_right=parse_points(values.get("marR", "0")),
            indent=parse_points(values.get("indent", "0")),
            line_spacing=_parse_spacing(values.get("lnSpc")) or Spacing(1),
            space_before=_parse_spacing(values.get("spcBef")) or Spacing(),
            space_after=_parse_spacing(values.get("spcAft")) or Spacing(),
            bullet=self._parse_bullet(values),
            tab_size=parse_points(values.get("defTabSz", "914400")),
            tab_stops=tuple((parse_points(t.get("pos", "0")), t.get("algn", "l")) for t in tabs),
            is_rtl=values.get("rtl") in TRUE_VALUES,
        )

    def _parse_run_style(self, level: int, own: Node | None) -> RunStyle:
        values = {**self._inherit_level(level)[1], **flatten_properties(own)}
        colors, spacing = self._context.colors, values.get("spc") or "0"
        link_color = colors.get_color("hlink") if "hlinkClick" in values else None
        outline = flatten_properties(values.get("ln")).get("fill")
        return RunStyle(
            family=self._context.resolve_font(values.get("latin", {}).get("typeface") or "+mn-lt"),
            size=parse_number(values.get("sz", 1800)) / 100,
            color=link_color or self._resolve_text_color(values.get("fill")),
            is_bold=values.get("b") in TRUE_VALUES,
            is_italic=values.get("i") in TRUE_VALUES,
            is_underlined=values.get("u", "none") != "none" or link_color is not None,
            is_struck=values.get("strike", "noStrike") != "noStrike",
            capitals=values.get("cap", "none"),
            letter_spacing=parse_points(spacing)
            if spacing[-1].isalpha()
            else parse_number(spacing) / 100,
            rise=parse_fraction(values.get("baseline", "0")),
            highlight=colors.resolve(values.get("highlight")),
            is_outlined=outline is not None and get_tag(outline) != "noFill",
        )

    def _resolve_text_color(self, fill: Node | Color | None) -> Color:
        if isinstance(fill, Color):
            return fill
        if fill is not None and get_tag(fill) == "noFill":
            return _TRANSPARENT
        if (key := ("text color", fill)) not in (cache := self._context.cache):
            color = get_mean_color(parse_fill(fill, self._context))
            cache[key] = color or self._context.colors.get_color("tx1") or BLACK
        resolved: Color = cache[key]
        return resolved

    def _read_font_reference(self) -> Properties:
        style = self._shape.inherited_children[0].get("style")
        reference = index_children(style).get("fontRef")
        if reference is None:
            return {}
        typeface = {"major": "+mj-lt", "minor": "+mn-lt"}.get(reference.get("idx"))
        color = self._context.colors.resolve(reference)
        values = {"latin": typeface and {"typeface": typeface}, "fill": color}
        return {key: value for key, value in values.items() if value}

    def _inherit_level(self, level: int) -> tuple[Properties, Properties]:
        """The paragraph properties and the run properties that `level` inherits."""
        if level not in self._cache:
            if (key := (self._inheritance, level)) not in (cache := self._context.cache):
                cache[key] = _merge_list_styles(self._list_inherited_styles(), level)
            paragraph, run = _merge_list_styles([self._bodies[0].get("lstStyle")], level)
            self._cache[level] = (
                cache[key][0] | paragraph,
                {**cache[key][1], **self._overrides} | run,
            )
        properties: tuple[Properties, Properties] = self._cache[level]
        return properties

    def _list_inherited_styles(self) -> list[Node | None]:
        """The most general first."""
        package, placeholder = self._context.package, self._shape.placeholder
        base = find_node(package.load_part(package.main_part), "defaultTextStyle")
        if placeholder and placeholder.family in _MASTER_STYLES:
            style_name = _MASTER_STYLES[placeholder.family]
            base = find_node(self._context.roots[-1], f"txStyles/{style_name}")
        return [base, *(body.get("lstStyle") for body in reversed(self._bodies[1:]))]

    def _parse_bullet(self, values: Properties) -> Bullet | None:
        if (node := values.get("bullet")) is None or get_tag(node) == "buNone":
            return None
        typeface = values.get("bulletFont", {}).get("typeface")
        return Bullet(
            character=node.get("char", "\N{BULLET}"),
            numbering=node.get("type"),
            start=int(node.get("startAt", 1)),
            family=typeface and self._context.resolve_font(typeface),
            color=self._context.colors.resolve(values.get("bulletColor")),
            size=_parse_size(values.get("bulletSize")) or Spacing(1),
        )


def _merge_list_styles(
    styles: list[Node | None], level: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    paragraph: dict[str, Any] = {}
    run: dict[str, Any] = {}
    for style in styles:
        if style is not None and len(style):
            for node in style.iterchildren("{*}defPPr", f"{{*}}lvl{level + 1}pPr"):
                paragraph |= flatten_properties(node)
                run |= flatten_properties(paragraph.pop("defRPr", None))
    return paragraph, run


def _parse_spacing(parent: Node | None) -> Spacing | None:
    return None if parent is None else _parse_size(next(parent.iterchildren("{*}*"), None))


def _parse_size(node: Node | None) -> Spacing | None:
    """`node` has a percentage or hundredths of a point, as `spcPct` and `spcPts` do."""
    if node is None or (value := node.get("val")) is None:
        return None
    is_relative = node.tag.endswith("Pct")
    return Spacing(parse_fraction(value)) if is_relative else Spacing(0, parse_number(value) / 100)
