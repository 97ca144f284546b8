"""The part that each element has in a slide's outline, and the kind of the slide."""

from collections.abc import Sequence
from typing import NamedTuple

from ....domain.labels import normalize_label
from ....domain.layout import Element, Layout
from ....domain.theme import TemplateKind

_SUBTITLE_ROLES = "heading", "text", "caption"
_DECORATION_ROLES = "background", "image", "logo", "footer"
_MAX_SUBTITLE_COUNT = 2
_MIN_DIVIDER_TITLE_TOP = 0.22  # of the slide's height


class SlideOutline(NamedTuple):
    layout: Layout
    kind: TemplateKind
    title: Element | None
    bodies: Sequence[Element]  # the texts for placeholders, from left to right

    @property
    def is_divider(self) -> bool:
        return self.kind in ("cover", "section")


def build_outline(layout: Layout, index: int) -> SlideOutline:
    """`index` is that of `layout` in the deck."""
    title = _find_title(layout)
    others = [e for e in layout if e.parent is None and e is not title]
    kind = _infer_template_kind(layout, title, others, index)
    texts = list(filter(_is_text, others))
    if kind in ("cover", "section"):
        subtitles = [e for e in texts if e.get_role() in _SUBTITLE_ROLES]
        below = [e for e in subtitles if title and e.top >= title.top]
        return SlideOutline(layout, kind, title, (below or subtitles)[:1])
    bodies = [e for e in texts if e.get_role() in ("bullets", "text")] or _list_columns(layout)
    if len(bodies) == 2 and bodies[0].bottom > bodies[1].top and bodies[1].bottom > bodies[0].top:
        return SlideOutline(layout, kind, title, sorted(bodies, key=lambda e: e.x))
    bodies.sort(key=lambda e: (e.get_role() != "bullets", -len(e.text or "")))
    return SlideOutline(layout, kind, title, bodies[:1])


def _is_text(element: Element) -> bool:
    return bool(element.text) and not (element.table or element.image)


def _list_columns(layout: Layout) -> list[Element]:
    """The lists of a slide that compares two things, each in a group with its heading."""
    lists = [e for e in layout if e.get_role() == "bullets" and _is_text(e)]
    has_surface = any(e.parent and not layout.is_invisible(layout[e.parent]) for e in layout)
    return lists if len(lists) == 2 and layout.medium == "slides" and not has_surface else []


def _find_title(layout: Layout) -> Element | None:
    """The first title at the top level, or the only nested one, or a heading above all text."""
    texts = list(filter(_is_text, layout))
    titles = [e for e in texts if e.get_role() == "title"]
    candidates = [e for e in titles if e.parent is None] + titles * (len(titles) == 1)
    if texts and texts[0].get_role() == "heading" and texts[0].parent is None and not layout.page:
        candidates.append(texts[0])
    return next(iter(candidates), None)


def _infer_template_kind(
    layout: Layout, title: Element | None, others: Sequence[Element], index: int
) -> TemplateKind:
    if layout.theme and (page := layout.theme.find_page(layout.page)):
        return page.kind
    if title is None:
        return "untitled"
    texts = [e for e in others if e.get_role() not in _DECORATION_ROLES]
    if len(texts) > _MAX_SUBTITLE_COUNT or any(e.get_role() not in _SUBTITLE_ROLES for e in texts):
        return "content"
    has_subtitle = any(normalize_label(e.label) == "subtitle" for e in texts)
    if has_subtitle or title.top >= _MIN_DIVIDER_TITLE_TOP * layout.canvas.height:
        return "section" if index else "cover"
    return "content"
