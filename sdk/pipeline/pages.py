"""Classifying a slide, and applying the page of a template to its spec."""

import math
from collections.abc import Sequence

import attrs

from ..domain.constraints import Anchor, Margin
from ..domain.content import Font
from ..domain.geometry import Box, Canvas
from ..domain.labels import normalize_label
from ..domain.pages import PAGE_IMAGE_ROLES, PageStyle, SlideKind
from ..domain.roles import Role
from ..domain.spec import ElementSpec, LayoutSpec
from ..domain.theme import PageTemplate, TemplateKind, Theme
from ..rendering.palette import complete_colors, is_dark
from ..solver.finishing import measure_text, merge_fonts
from ..text.styles import HEADING_ROLES

_DISPLAY_ROLES = frozenset({"title", "heading", "text", "caption", "quote"})
_DECORATION_ROLES = frozenset({"logo", "image", "footer", "background"})
_MAX_TEXT_COUNT, _MAX_SUBTITLED_TEXT_COUNT = 3, 5
# In em, on one line.
_MAX_STATEMENT_LENGTH, _MAX_QUOTE_LENGTH = 100, 160
_MAX_BYLINE_LENGTH, _MAX_SUBTITLE_LENGTH = 32, 90
_IMAGE_GAP, _CENTER_TOLERANCE = 0.04, 0.01  # of the canvas's width
_MIN_SUBTITLE_RATIO = 1.5  # of the height that a template offers to that at the minimum font size


def is_subtitle(element: ElementSpec) -> bool:
    return normalize_label(element.label) == "subtitle"


def classify_slide(spec: LayoutSpec, roles: Sequence[Role], theme: Theme) -> SlideKind:
    """The kind of a slide on its own. Only its position in a series makes a cover a section."""
    texts = [
        (element, role)
        for element, role in zip(spec.elements, roles, strict=True)
        if element.parent is None and role not in _DECORATION_ROLES
    ]
    text_roles, photo_count = {role for _, role in texts}, roles.count("image")
    has_subtitle = any(is_subtitle(element) for element, _ in texts)
    max_count = _MAX_SUBTITLED_TEXT_COUNT if has_subtitle else _MAX_TEXT_COUNT
    if not (0 < len(texts) <= max_count and text_roles <= _DISPLAY_ROLES):
        return "content"
    measured = (measure_text(element, role, theme) for element, role in texts)
    lengths = [m.block.max_width * m.block.paragraph_count**0.8 if m else 0 for m in measured]
    if not photo_count and text_roles.isdisjoint(HEADING_ROLES):
        if "quote" in text_roles:
            return "quotation" if sum(lengths) < _MAX_QUOTE_LENGTH else "content"
        return "statement" if sum(lengths) < _MAX_STATEMENT_LENGTH else "content"
    is_short = sum(lengths[1:]) < (_MAX_SUBTITLE_LENGTH if has_subtitle else _MAX_BYLINE_LENGTH)
    is_figure = photo_count > 0 and text_roles <= {"title", "caption"}
    is_cover = is_short and photo_count <= (len(texts) > 1) and "quote" not in text_roles
    return "cover" if is_cover and not is_figure else "content"


def select_page_style(
    spec: LayoutSpec, roles: Sequence[Role], theme: Theme, kind: SlideKind
) -> PageStyle:
    """A cover whose content does not fit the template's cover is an ordinary slide."""
    if not theme.pages or spec.canvas.is_open:
        return PageStyle(kind)
    if kind in ("cover", "section"):
        page = find_page_of_kind(
            theme, ("cover", "section") if kind == "cover" else ("section", "cover")
        )
        page = page and _reserve_image_box(page, spec, roles)
        if page and _can_hold_subtitles(page, spec, roles, theme):
            return PageStyle(kind, page)
        kind = "content"
    page = find_page_of_kind(theme, ("content",) if "title" in roles else ("untitled", "content"))
    return PageStyle(kind, page or theme.pages[0])


def find_page_of_kind(theme: Theme, kinds: Sequence[TemplateKind]) -> PageTemplate | None:
    """The first page of the first of `kinds` that `theme` has."""
    return next((page for kind in kinds for page in theme.pages if page.kind == kind), None)


def _reserve_image_box(
    page: PageTemplate, spec: LayoutSpec, roles: Sequence[Role]
) -> PageTemplate | None:
    """`page` with its text left of its `image`, or without that box if `roles` have no image.
    None if it has no box for each image, or if a logo would be on a dark background."""
    images = [e for e, role in zip(spec.elements, roles, strict=True) if role in PAGE_IMAGE_ROLES]
    if not images:
        return attrs.evolve(page, image=None)
    if spec.constraints or images[0].pins:  # they may need more room than that box
        return None
    hides_logo = "logo" in roles and is_dark(complete_colors(page.colors).background)
    if len(images) > 1 or page.image is None or hides_logo:
        return None
    right, title, body = page.image.left - _IMAGE_GAP, page.title, page.body
    if title and math.isclose(title.center_x, body.center_x, abs_tol=_CENTER_TOLERANCE):
        body = attrs.evolve(body, x=title.x, width=title.width)  # so that they stay concentric

    def narrow_box(box: Box) -> Box:
        return attrs.evolve(box, width=min(box.width, max(right - box.left, _IMAGE_GAP)))

    return attrs.evolve(page, title=title and narrow_box(title), body=narrow_box(body))


def _can_hold_subtitles(
    page: PageTemplate, spec: LayoutSpec, roles: Sequence[Role], theme: Theme
) -> bool:
    size, height = theme.min_font_size or 1, 0.0
    for element, role in zip(spec.elements, roles, strict=True):
        if role == "footer":
            return False
        if role != "title" and (text := measure_text(element, role, theme)):
            height += size * text.block.wrap(page.body.width * spec.canvas.width / size).height
    return _MIN_SUBTITLE_RATIO * height <= page.body.height * spec.canvas.height


def find_title_index(spec: LayoutSpec, roles: Sequence[Role]) -> int | None:
    """The index of the first title at the top level."""
    pairs = enumerate(zip(spec.elements, roles, strict=True))
    return next((i for i, (e, role) in pairs if role == "title" and e.parent is None), None)


def apply_template_fonts(spec: LayoutSpec, roles: Sequence[Role], style: PageStyle) -> LayoutSpec:
    """`spec` with the fonts of `style.template` as pins, except their sizes."""
    if (page := style.template) is None:
        return spec
    title_font, body_font = map(_to_pins, (page.title_font, page.body_font))
    is_display, title_index = style.kind in ("cover", "section"), find_title_index(spec, roles)
    elements = [*spec.elements]
    for index, (element, role) in enumerate(zip(spec.elements, roles, strict=True)):
        is_body = is_display or role in ("text", "bullets")
        font = title_font if index == title_index else body_font if is_body else None
        if font and role == "bullets":  # the engine may increase it
            font = attrs.evolve(font, line_height=None)
        if font and element.text is not None:
            elements[index] = attrs.evolve(element, font=merge_fonts(element.font, font))
    return attrs.evolve(spec, elements=elements)


def _to_pins(font: Font | None) -> Font | None:
    """Left alignment is not pinned, so that right-to-left text keeps its default."""
    return font and attrs.evolve(
        font, size=None, align=None if font.align == "left" else font.align
    )


def add_template_margins(spec: LayoutSpec, roles: Sequence[Role], page: PageTemplate) -> LayoutSpec:
    """`spec` with constraints that keep elements off the template's artwork, unless the spec pins
    or anchors them. A title may grow downward, as far as the body does."""
    by_id = {element.id: element for element in spec.elements}
    anchors = (constraint for constraint in spec.constraints if isinstance(constraint, Anchor))
    excluded_ids = {id_ for anchor in anchors for id_ in anchor.select_ids(by_id)}
    title_index = find_title_index(spec, roles) if page.title else None
    ids = {
        index: e.id
        for index, (e, role) in enumerate(zip(spec.elements, roles, strict=True))
        if (e.parent, e.x, e.y) == (None, None, None)
        and role != "background"
        and e.id not in excluded_ids
    }
    image_ids = [ids.pop(i) for i in [*ids] if page.image and roles[i] in PAGE_IMAGE_ROLES]
    regions = [(page.body, [id_ for index, id_ in ids.items() if index != title_index])]
    if page.image:
        regions.append((page.image, image_ids))
    if page.title and title_index in ids:
        height = max(page.title.bottom, page.body.bottom) - page.title.y
        regions.append((attrs.evolve(page.title, height=height), [ids[title_index]]))
    margins = [
        Margin(_compute_insets(box, spec.canvas), elements=targets, name="template")
        for box, targets in regions
    ]
    return attrs.evolve(spec, constraints=[*spec.constraints, *margins])


def _compute_insets(box: Box, canvas: Canvas) -> list[float]:
    """From a box in fractions of `canvas`, rounded down to whole steps."""
    fractions = box.top, 1 - box.right, 1 - box.bottom, box.left
    lengths = (canvas.height, canvas.width) * 2
    return [
        max(0, math.floor(fraction * length / canvas.step) * canvas.step)
        for fraction, length in zip(fractions, lengths, strict=True)
    ]
