"""The fonts, text colors and insets of an element with text."""

from ...domain.layout import Element
from ...domain.theme import Theme
from ...rendering.appearance import (
    Appearance,
    get_link_color,
    get_marker_color,
    get_rule_color,
    get_tint,
)
from ...text.blocks import TextBlock
from ...text.spans import list_paragraphs
from ...text.styles import (
    CHECKBOX_INDENT,
    CODE_FONT_FAMILY,
    HEADING_ROLES,
    REGULAR_WEIGHT,
    get_role_style,
)
from ...text.tables import TableBlock
from ...text.typesetting import get_alignment, get_element_style
from .breakpoints import Breakpoint, Style
from .fonts import FontRegistry
from .tables import format_table_font_size
from .tree import Node
from .variables import Variables
from .viewport import MIN_TEXT_WIDTH, format_em, format_number

_MIN_FONT_FRACTION = 0.65  # of its size in the layout, to which large text shrinks
_MAX_FIXED_FONT_SIZE, _MAX_PHONE_FONT_SIZE, _MIN_FITTED_FONT_SIZE = 22, 40, 16


class Typography:
    """`body_font` is inherited from `body`, like the theme's text color."""

    def __init__(self, variables: Variables) -> None:
        self.variables, self.fonts, self.body_font = variables, FontRegistry(), ""
        self._body_families: list[str] = []

    def set_body_font(self, theme: Theme) -> None:
        self._body_families = self.fonts.list_families(theme.font_family, "", theme)
        self.body_font = self.variables.add_font(self._body_families, "body")

    def style_text(self, node: Node, appearance: Appearance, breakpoint_: Breakpoint) -> None:
        element, block = breakpoint_.measure_text(appearance.element)
        if block is None:
            return
        text_style, style = get_element_style(element, breakpoint_.theme), breakpoint_.styles[node]
        # The children of a container must not inherit the style of its own text.
        paint = style.rules["& > .overlay", None] if node.children else style.paint
        role, role_style = text_style.role, get_role_style(text_style.role)
        text = element.text or " ".join(cell for row in element.table or () for cell in row)
        families = self.fonts.list_families(text_style.family, text, breakpoint_.theme)
        is_heading_font = (
            role in HEADING_ROLES and text_style.family != breakpoint_.theme.font_family
        )
        name = "heading" if is_heading_font else "code" if role == "code" else "body"
        if families != self._body_families:
            paint["font-family"] = self.variables.add_font(families, name)
        paint["font-size"] = _format_font_size(element, block, breakpoint_)
        if text_style.weight != REGULAR_WEIGHT:
            paint["font-weight"] = str(text_style.weight)
        paint["line-height"] = format_number(text_style.line_height, 3)
        theme_names = "text", "muted-text", "accent", *["accent-text"] * (role == "button")
        color = self.variables.add_color(appearance.text_color, "text", *theme_names)
        if color != "var(--text)":
            paint["color"] = color
        align = get_alignment(element, block.is_rtl)
        if align != ("right" if block.is_rtl else "left"):
            paint["text-align"] = align
        if role_style.inset_x:
            paint["padding"] = f"{format_em(role_style.inset_y)} {format_em(role_style.inset_x)}"
        if role == "checkbox":
            paint["padding-inline-start"] = format_em(CHECKBOX_INDENT)
        if role_style.is_centered_vertically:
            paint["align-content"] = "center"
        self._style_descendants(style, element, block, appearance, breakpoint_)

    def _style_descendants(
        self,
        style: Style,
        element: Element,
        block: TextBlock,
        appearance: Appearance,
        breakpoint_: Breakpoint,
    ) -> None:
        variables, palette, spans = self.variables, appearance.palette, element.spans or ()
        is_control = element.get_role() in ("button", "link")  # it is itself the `a`
        if (element.link and not is_control) or any(span.link for span in spans):
            color = variables.add_color(get_link_color(appearance), "link", "accent", "text")
            style.rules["& a", None]["color"] = color
        if any(span.code for span in spans):
            families = self.fonts.list_families(CODE_FONT_FAMILY, "", breakpoint_.theme)
            style.rules["& code", None]["font-family"] = variables.add_font(families, "code")
        if isinstance(block, TableBlock):
            header = variables.add_color(get_tint(palette), "table-header")
            rule = variables.add_color(get_rule_color(palette), "table-rule")
            width = breakpoint_.viewport.format_length(
                appearance.hairline_width * breakpoint_.scale
            )
            style.rules["& th", None]["background"] = header
            style.rules["& td", None]["box-shadow"] = f"inset 0 -{width} {rule}"
        elif element.get_role() == "bullets":
            color = variables.add_color(get_marker_color(palette), "marker", "accent")
            style.rules["& ::marker", None]["color"] = color
            if "text-align" in style.paint:
                style.paint["list-style-position"] = "inside"
            _indent_lists(style, element)


def _format_font_size(element: Element, block: TextBlock, breakpoint_: Breakpoint) -> str:
    """Large text and wide tables shrink below the width of the narrowest layout."""
    viewport, size = breakpoint_.viewport, breakpoint_.get_font_size(element)
    if viewport.start or not viewport.max_width_loss:
        return viewport.format_length(size)
    if element.table:
        return format_table_font_size(element, breakpoint_)
    min_size = max(round(_MIN_FONT_FRACTION * size), _MAX_FIXED_FONT_SIZE)
    fitting_size = max(MIN_TEXT_WIDTH // max(block.min_width, 1), _MIN_FITTED_FONT_SIZE)
    return viewport.format_shrinking(size, min(min_size, _MAX_PHONE_FONT_SIZE, fitting_size))


def _indent_lists(style: Style, element: Element) -> None:
    """Numbers need a wider indent than the default, which is that of bullets."""
    paragraphs = list_paragraphs(element)
    for level in sorted({p.level for p in paragraphs if p.number is not None}):
        width = next(p.marker_width for p in paragraphs if p.level == level)
        selector = "&" + " > * > li" * level + " > :is(ul, ol)"
        style.rules[selector, None]["padding-inline-start"] = format_em(width)
