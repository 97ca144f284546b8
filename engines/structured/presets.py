"""Type sizes and spacing."""

import math
from collections.abc import Mapping

import attrs

from sdk import Theme
from sdk.domain.pages import PageStyle
from sdk.domain.roles import PROSE_ROLES, Medium, Role
from sdk.text.styles import get_size_ratio

from .tree import Node

MIN_TITLE_RATIO = 1.2  # of a title's size to that of any other text
_MIN_QUOTE_RATIO = 1.1  # the same, for a quotation

# In em, by the roles before and after the gap. "*" is any role.
_GAPS = {
    **{("title", "text"): 0.7, ("title", "heading"): 0.7, ("title", "caption"): 0.6},
    **{("heading", "text"): 0.35, ("heading", "caption"): 0.3, ("heading", "bullets"): 0.55},
    **{("caption", "heading"): 0.3, ("caption", "title"): 0.5, ("caption", "input"): 0.35},
    **{("text", "text"): 0.6, ("text", "caption"): 0.5, ("caption", "text"): 0.3},
    **{("caption", "caption"): 0.3, ("text", "input"): 1.3, ("input", "input"): 0.8},
    **{("image", "caption"): 0.5, ("chart", "caption"): 0.6, ("table", "caption"): 0.6},
    **{("button", "button"): 0.75, ("link", "link"): 0.9, ("checkbox", "checkbox"): 0.7},
    **{("badge", "*"): 0.7, ("icon", "*"): 0.75, ("logo", "*"): 1.5, ("heading", "*"): 0.7},
    **{("quote", "caption"): 0.8, ("quote", "text"): 0.8, ("code", "caption"): 0.6},
    **{("text", "code"): 0.7, ("text", "bullets"): 0.6, ("text", "table"): 0.8},
    **{("title", "*"): 1.2, ("*", "heading"): 1.4, ("*", "button"): 1.4, ("*", "title"): 1.4},
    ("*", "logo"): 1.6,
}
_MAX_INNER_GAP = 0.75  # between the leaves of a card or a repeat


@attrs.frozen(kw_only=True, eq=False)
class Metrics:
    """One choice of sizes for a page. Lengths are in steps, unless stated to be in em."""

    medium: Medium
    theme: Theme
    style: PageStyle
    scale: int  # steps per canvas unit
    em: float  # the size of body text
    title_size: float
    role_sizes: Mapping[Role, float] = {}  # in place of the sizes that follow from `em`
    min_font_size: float
    min_gap: int
    density: float = 1  # scales gaps and padding
    section_gap: float = 1.5  # in em, between the containers at the top level
    gap_stretch: float = 0
    logo_size: float = 3.3  # in em, the side of a square logo
    max_line_length: float = 40  # in em
    full_button_width: float = 0  # in em, the width up to which a button spans its column
    max_media_height: float = math.inf
    _font_sizes: dict[Node, float] = attrs.field(factory=dict, init=False)

    @property
    def is_page(self) -> bool:
        """Whether the content should fill the canvas, as opposed to flowing from the top."""
        return self.medium in ("slides", "poster")

    def to_gap(self, ems: float) -> int:
        unit = self.em if self.theme.spacing is None else self.theme.spacing * self.scale
        return max(round(ems * unit * self.density), math.ceil(self.min_gap * 4 / 3))

    def get_gap(self, before: Node, after: Node) -> int:
        """The vertical gap between two siblings."""
        keys = (before.role, after.role), (before.role, "*"), ("*", after.role)
        gap, parent = next((_GAPS[key] for key in keys if key in _GAPS), 1.1), before.parent
        if (
            before.is_top_level
            and before.children
            and (after.children or after.role in ("title", "heading"))
        ):
            gap = self.section_gap
        elif before.role == "title":  # large type needs more room
            gap *= max(1, self.title_size / self.em / (1.9 if after.children else 2.4))
        elif before.children or after.children:
            gap = 0.8 if before.role == "heading" else max(gap, 1.3)
        elif parent and parent.role == "sidebar":
            gap = 1.4 * max(gap, 0.9)
        elif before.is_top_level:
            gap = max(gap, 1.1) if keys[0] == ("caption", "text") else gap
        elif after.role == "heading" and after.is_value:
            gap = min(gap, 0.3) if before.role in PROSE_ROLES else _MAX_INNER_GAP
        elif before.role not in PROSE_ROLES | {"input", "link"} or after.role not in (
            "button",
            "link",
            "heading",
        ):
            gap = min(gap, _MAX_INNER_GAP)
        return self.to_gap(gap)

    def spans_column(self, node: Node, width: int) -> bool:
        """Whether it is a button that takes the whole `width`."""
        if node.role != "button":
            return False
        is_in_form = (
            node.parent is not None
            and node.parent.role == "card"
            and "input" in node.parent.leaf_roles
        )
        return is_in_form or width <= self.full_button_width * self.em

    def get_font_size(self, node: Node) -> float:
        if node not in self._font_sizes:
            font = node.element.font if node.element else None
            pinned_size = font and font.size and font.size * self.scale
            self._font_sizes[node] = pinned_size or self._compute_font_size(node)
        return self._font_sizes[node]

    def _compute_font_size(self, node: Node) -> float:
        """Emphasis enlarges text, but never past the next level of the type hierarchy."""
        em, parent, title_size = self.em, node.parent, self.title_size
        minor_title_size = max(min(title_size, 2.2 * em), 0.7 * title_size)
        max_heading_size = minor_title_size / MIN_TITLE_RATIO
        heading_size = self.role_sizes.get("heading") or em * get_size_ratio("heading", self.theme)
        heading_size = min(heading_size, max_heading_size)
        is_uniform = self.style.is_series  # a role has one size, whatever its context
        if node.role == "title":
            is_minor = parent is not None and parent.role in ("card", "navbar")
            size = minor_title_size if is_minor else title_size * max(1, node.emphasis) ** 0.3
        elif node.role == "heading":
            factor = max(1, node.emphasis) ** 0.5 * (
                1.6 if node.is_figure and not is_uniform else 1
            )
            size = min(heading_size * factor, max_heading_size)
        elif node.role in self.role_sizes:
            size = min(self.role_sizes[node.role], title_size / _MIN_QUOTE_RATIO)
        else:
            size = em * get_size_ratio(node.role, self.theme) * max(1, node.emphasis) ** 0.5
            size = min(size, em if node.role == "caption" else heading_size)
            if node.role == "caption" and self.is_page:
                size *= 0.88
            elif self.is_page and parent and any(c.is_figure for c in parent.children[:3]):
                size *= 1 if is_uniform else 0.8  # its label recedes
        return max(floor_font_size(size), self.min_font_size)


def floor_font_size(size: float) -> float:
    return math.floor(size + 1e-6) if size >= 12 else math.floor(size * 10 + 1e-6) / 10
