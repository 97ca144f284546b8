"""Roles: what an element is in a layout with content. Every built-in label has one."""

from typing import Literal, get_args

from .labels import normalize_label

Role = Literal[
    "title", "heading", "text", "bullets", "caption", "button", "link", "input", "badge",
    "checkbox", "icon", "logo", "image", "background", "chart", "table", "quote", "code",
    "group", "card", "navbar", "sidebar", "footer",
]  # fmt: skip
ROLES: tuple[Role, ...] = get_args(Role)
# The roles that may be placed out of reading order.
FLOATING_ROLES: frozenset[Role] = frozenset({"image", "logo", "chart", "badge", "background"})
PROSE_ROLES: frozenset[Role] = frozenset(
    {"title", "heading", "text", "bullets", "caption", "quote", "code"}
)
BAND_ROLES: frozenset[Role] = frozenset({"navbar", "sidebar", "footer"})  # docked to an edge

Medium = Literal["mobile-ui", "slides", "poster", "web"]
"""The models that lay out content."""
MEDIA: tuple[Medium, ...] = get_args(Medium)
SCREEN_MEDIA: tuple[Medium, ...] = ("mobile-ui", "web")

# The labels and aliases of `mobile-ui` and `slides` that are not the name of a role.
_LABELS_BY_ROLE: dict[Role, str] = {
    "title": "headline",
    "heading": "subtitle",
    "text": "body label paragraph text_box equation formula",
    "bullets": "list",
    "caption": "page_number",
    "button": "text_button cta",
    "input": "field text_field search search_bar date_picker number_stepper stepper slider",
    "badge": "pager_indicator page_dots",
    "checkbox": "on_off_switch on/off_switch switch toggle radio radio_button",
    "icon": "icon_button avatar",
    "image": """picture photo illustration hero thumbnail screenshot figure video map map_view
        web_view advertisement ad banner instructor presenter speaker handwriting shape line""",
    "background": "background_image",
    "chart": "diagram flowchart graph plot schematic schematic_diagram",
    "group": "list_item row button_bar multi_tab tabs",
    "card": "modal dialog",
    "navbar": "toolbar header app_bar top_bar",
    "sidebar": "drawer",
    "footer": "bottom_navigation bottom_bar tab_bar",
}


ROLES_BY_LABEL: dict[str, Role] = {
    label: role for role in ROLES for label in (role, *_LABELS_BY_ROLE.get(role, "").split())
}
_ROLES_BY_KEY = {normalize_label(label): role for label, role in ROLES_BY_LABEL.items()}


def find_role(label: str) -> Role | None:
    return _ROLES_BY_KEY.get(normalize_label(label))
