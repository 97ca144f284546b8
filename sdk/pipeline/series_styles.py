"""What a series adds to its specs: the kind of each slide, colors, and shared margins."""

from collections.abc import Sequence

import attrs

from ..domain.constraints import Anchor, Constraint, Margin
from ..domain.pages import PageStyle, SlideKind
from ..domain.roles import BAND_ROLES, Role
from ..domain.spec import LayoutSpec
from ..domain.theme import Colors, Theme
from ..lowering.problem import Content
from ..rendering.palette import BLACK, complete_colors, mix_colors
from .pages import classify_slide, find_title_index, is_subtitle

_MARGIN = 0.06  # of the shorter side of the canvas
_COVER_SHADE = 0.68  # the fraction of black in the accent color, for the background of a cover


def classify_slides(slides: Sequence[tuple[LayoutSpec, Content]]) -> list[SlideKind]:
    """A title with a short text is a cover only at an end of the deck, and only if the slides next
    to it have another form. An explicit cover is a section elsewhere."""
    kinds: list[SlideKind] = []
    last_index = len(slides) - 1
    for index, (spec, content) in enumerate(slides):
        kind = classify_slide(spec, content.roles, content.theme)
        if kind == "cover":
            is_explicit = _is_explicit_cover(spec, content.roles)
            neighbor = slides[1 if index == 0 < last_index else index - 1][1]
            is_distinct = not last_index or neighbor.roles != content.roles
            is_end = index == 0 or (index == last_index and kinds[0] == "cover")
            if index and any(map(is_subtitle, slides[0][0].elements)):
                is_distinct = False  # its author would have marked this one too
            if not (is_end and (is_explicit or is_distinct)):
                kind = "section" if is_explicit else "content"
        kinds.append(kind)
    return kinds


def _is_explicit_cover(spec: LayoutSpec, roles: Sequence[Role]) -> bool:
    """Whether it has a subtitle or a background, or no text after its title."""
    text_roles = [role for role in roles if role not in ("logo", "footer", "image")]
    has_subtitle = any(map(is_subtitle, spec.elements))
    return has_subtitle or "background" in roles or text_roles[-1] == "title"


def apply_section_colors(spec: LayoutSpec, roles: Sequence[Role], style: PageStyle) -> LayoutSpec:
    """Gives a cover or a section a background in the accent color, unless the theme sets the
    background or the text color, or an image may not suit it."""
    theme = spec.theme or Theme()
    colors = theme.colors or Colors()
    if style.kind not in ("cover", "section") or style.template or colors.background or colors.text:
        return spec
    if "logo" in roles or "background" in roles:
        return spec
    palette = complete_colors(theme.colors)
    shade = _COVER_SHADE if style.kind == "cover" else 0
    background = mix_colors(palette.accent, BLACK, shade)
    return attrs.evolve(spec, theme=attrs.evolve(theme, colors=Colors(background=background)))


def add_series_constraints(spec: LayoutSpec, roles: Sequence[Role]) -> LayoutSpec:
    """Preferred margins and a preferred title position, for engines that know only constraints."""
    canvas, theme = spec.canvas, spec.theme or Theme()
    margin = _MARGIN * min(canvas.width, canvas.height or canvas.width)
    margin = round(margin, canvas.decimals) if theme.margin is None else theme.margin
    excluded_ids = [
        element.id
        for element, role in zip(spec.elements, roles, strict=True)
        if element.pins or role in ("background", *BAND_ROLES)
    ]
    constraints: list[Constraint] = []
    index = find_title_index(spec, roles)
    if index is not None and not (title := spec.elements[index]).pins:
        constraints.append(
            Anchor(top=margin, right=margin, left=margin, elements=[title.id], priority="preferred")
        )
    constraints.append(Margin(margin, exclude=excluded_ids, priority="preferred"))
    return attrs.evolve(spec, constraints=[*spec.constraints, *constraints])
