"""The slide number and the footer text. A date is omitted: it would change, or be out of date."""

import re
from typing import NamedTuple

from ..nodes import FALSE_VALUES, get_attribute
from ..placeholder_styles import PlaceholderStyle
from ..slide_layouts import SlideLayout
from ..text import read_text
from .markup import format_lines, format_placeholder, format_slide_number

_PROMPT = re.compile(r"<.*>|\[.*\]|.*\bfooter\b.*|presentation title", re.IGNORECASE | re.DOTALL)


class Footer(NamedTuple):
    name: str
    placeholder: PlaceholderStyle
    text: str | None  # None for the slide number

    def format_shape(self, identity: str, slide_number: int) -> str:
        content = format_slide_number(str(slide_number))
        if self.text:
            content = format_lines(self.text.split("\n"))
        body = f"<a:bodyPr/><a:p>{content}</a:p>"
        return format_placeholder(identity, self.placeholder.attributes, "", body)


def read_footers(layout: SlideLayout) -> list[Footer]:
    """Those that `layout` has and does not turn off. A footer's prompt is not its text."""
    footers = []
    for shape in layout.list_placeholders("ftr", "sldNum"):
        placeholder, text = PlaceholderStyle(shape, layout), read_text(shape.node)
        type_ = placeholder.attributes["type"]
        flags = (get_attribute(root, "hf", type_) for root in layout.context.roots)
        if next(filter(None, flags), "1") in FALSE_VALUES:
            continue
        if type_ == "sldNum":
            footers.append(Footer("Slide Number", placeholder, None))
        elif text and not _PROMPT.fullmatch(text.strip()):
            footers.append(Footer("Footer", placeholder, text))
    return footers
