"""What kind of design a layout is: its medium, and whether its content can be laid out anew."""

import os

from ...config import MODEL_NAMES, Config
from ...domain.layout import Layout
from ...domain.messages import quote_name
from ...domain.roles import BAND_ROLES, PROSE_ROLES, Medium
from ...errors import SpecError
from ...pipeline.registry import get_medium
from .structure import Node, infer_structure, is_backdrop, is_divider

_MAX_POSTER_ELEMENTS, _MAX_PLAIN_TEXT_ELEMENTS = 12, 40
_SCREEN_ROLES = BAND_ROLES | {"input", "checkbox"}
_SLIDE_ROLES = frozenset({"bullets", "table", "chart", "code", "quote"})
_OVERLAY_ROLES = ("badge", "icon", "logo")
_CONTAINER_ROLES = (None, "image", "background", "card", "group", *BAND_ROLES)


def select_medium(layout: Layout, config: Config | None) -> Medium:
    """The default model, which is for screens, does not override a slide or a poster."""
    if config and config.model not in MODEL_NAMES and not os.path.isdir(config.model):
        expected = f"a directory or one of {', '.join(MODEL_NAMES)}"
        name = quote_name(str(config.model))
        raise SpecError.at("$.config.model", f"must be {expected}, got {name}")
    medium = config and get_medium(config)
    if medium and not (medium == Config().model and layout.medium in ("slides", "poster")):
        return medium
    if layout.medium:
        return layout.medium
    roles, is_portrait = {e.get_role() for e in layout}, layout.canvas.height > layout.canvas.width
    if roles & _SLIDE_ROLES and not (is_portrait or roles & {"button", "navbar", "sidebar"}):
        return "slides"
    if roles & _SCREEN_ROLES or len(layout.elements) > _MAX_POSTER_ELEMENTS:
        return "mobile-ui" if is_portrait else "web"
    return "poster"


def is_content_driven(layout: Layout) -> bool:
    """Whether it has fonts, or is a few plain texts and graphics, whose text decides the boxes."""
    if any(element.font or element.table for element in layout):
        return True
    has_text = [bool(e.text) for e in layout if e.text or e.get_role() in PROSE_ROLES]
    is_simple = len(layout.elements) <= _MAX_PLAIN_TEXT_ELEMENTS and layout.source_format != "rico"
    return is_simple and bool(has_text) and all(has_text) and not is_free_form(layout)


def is_free_form(layout: Layout) -> bool:
    """Whether it has decorations or overlaps that only its geometry describes."""
    nodes = [infer_structure(layout)] if layout.medium is None else []
    for node in nodes:
        nodes += node.children
    return any(_is_free_form_node(node, layout) for node in nodes)


def _is_free_form_node(node: Node, layout: Layout) -> bool:
    if node.kind == "overlay":
        return sum(child.role not in _OVERLAY_ROLES for child in node.children) != 1
    if (element := node.element) is None:
        return False
    if node.children:
        return node.role not in _CONTAINER_ROLES or is_divider(node, layout.canvas)
    is_content = node.is_rigid or element.text or element.table or is_divider(node, layout.canvas)
    is_shape = node.role in (None, "image", "card") and not is_backdrop(element, layout.canvas)
    return is_shape and not is_content
