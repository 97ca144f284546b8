"""The typographic defaults of each role."""

from typing import Literal, NamedTuple

from ..domain.content import Font
from ..domain.roles import Role
from ..domain.theme import Theme

Alignment = Literal["left", "center", "right"]

REGULAR_WEIGHT = 400
BOLD_WEIGHT = 700
DEFAULT_TYPE_SCALE = 1.25
BULLET_INDENT = 1.1  # for each level
MAX_BULLET_LEVEL = 8
CODE_FONT_FAMILY = "Courier New"  # of the role `code` and of code spans
QUOTE_RULE_WIDTH = 0.2  # within the inset, at the edge where lines start
CELL_PADDING = 0.6, 0.4  # horizontal and vertical, on each side of a table cell
CHECKBOX_SIZE = 1.1  # the side of the square, at the edge where lines start
CHECKBOX_INDENT = CHECKBOX_SIZE + 0.6
HEADING_ROLES = ("title", "heading")
TASK_MARKERS = {True: "\N{BALLOT BOX WITH CHECK} ", False: "\N{BALLOT BOX} "}  # by checked state

_BULLETS = "\N{BULLET}", "\N{EN DASH}"  # alternating by level
_DIGIT_WIDTH = 0.62  # enough for wide sans-serif families
_NUMBER_SUFFIX_WIDTH = 0.8  # the period, and the gap after it


class RoleStyle(NamedTuple):
    """Insets apply to both sides. `size_ratio` is the size divided by that of body text."""

    weight: int = REGULAR_WEIGHT
    line_height: float = 1.35
    size_ratio: float = 1
    inset_x: float = 0
    inset_y: float = 0
    paragraph_spacing: float = 0
    is_centered_vertically: bool = False


_CONTROL = RoleStyle(line_height=1.2, is_centered_vertically=True)
_ROLE_STYLES: dict[Role, RoleStyle] = {
    "title": RoleStyle(BOLD_WEIGHT, 1.12),
    "heading": RoleStyle(BOLD_WEIGHT, 1.2),
    "text": RoleStyle(paragraph_spacing=0.4),
    "bullets": RoleStyle(paragraph_spacing=0.4),
    "caption": RoleStyle(line_height=1.3, size_ratio=0.85),
    "table": RoleStyle(line_height=1.25),
    "quote": RoleStyle(size_ratio=1.15, inset_x=1, inset_y=0.2, paragraph_spacing=0.4),
    "code": RoleStyle(line_height=1.3, size_ratio=0.85, inset_x=0.9, inset_y=0.7),
    "button": _CONTROL._replace(weight=BOLD_WEIGHT, inset_x=0.7, inset_y=0.3),
    "badge": _CONTROL._replace(weight=BOLD_WEIGHT, size_ratio=0.8, inset_x=0.5, inset_y=0.15),
    "input": _CONTROL._replace(inset_x=0.6, inset_y=0.3),
    "card": RoleStyle(inset_x=0.9, inset_y=0.7),
    "navbar": RoleStyle(inset_x=1, inset_y=0.7),
    "sidebar": RoleStyle(inset_x=1, inset_y=0.7),
    "footer": RoleStyle(size_ratio=0.85, inset_x=1, inset_y=0.3),
    "link": _CONTROL,
    "icon": _CONTROL,
    "checkbox": _CONTROL,
}
_DEFAULT_ROLE_STYLE = RoleStyle()


class TextStyle(NamedTuple):
    """Everything but the size and the alignment: what measurement depends on."""

    role: Role
    family: str
    weight: int
    line_height: float


def get_role_style(role: Role) -> RoleStyle:
    return _ROLE_STYLES.get(role, _DEFAULT_ROLE_STYLE)


def get_text_style(role: Role, font: Font | None, theme: Theme) -> TextStyle:
    """The defaults of `role`, overridden by the fields of `font` that are set."""
    defaults = get_role_style(role)
    family = (theme.heading_font_family if role in HEADING_ROLES else None) or theme.font_family
    if role == "code":
        family = CODE_FONT_FAMILY
    if font is None:
        return TextStyle(role, family, defaults.weight, defaults.line_height)
    return TextStyle(
        role,
        font.family or family,
        font.weight or defaults.weight,
        font.line_height or defaults.line_height,
    )


def get_size_ratio(role: Role, theme: Theme) -> float:
    """The default font size of `role`, divided by that of body text."""
    if role in HEADING_ROLES:
        scale = theme.type_scale or DEFAULT_TYPE_SCALE
        return scale**3 if role == "title" else scale
    return get_role_style(role).size_ratio


def get_default_alignment(role: Role, is_rtl: bool) -> Alignment:
    if role in ("button", "badge", "icon"):
        return "center"
    return "right" if is_rtl else "left"


def get_marker(level: int, number: int | None) -> str:
    """The marker of an item of `bullets`."""
    return _BULLETS[level % len(_BULLETS)] if number is None else f"{number}."


def get_marker_width(number: int | None) -> float:
    """The hanging indent that an item's marker needs."""
    if number is None:
        return BULLET_INDENT
    return len(str(number)) * _DIGIT_WIDTH + _NUMBER_SUFFIX_WIDTH
