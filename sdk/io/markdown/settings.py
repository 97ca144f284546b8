"""The settings of pandoc, Marp and reveal.js, which are removed because they are not text."""

import re

from ...text.spans import TextRun
from .inlines import normalize_spaces

SETTING_KEYS = frozenset({
    "marp", "theme", "paginate", "size", "class", "_class", "_paginate", "style", "color",
    "backgroundcolor", "backgroundimage", "headingdivider", "slide-level", "lang", "format",
    "aspectratio", "colortheme", "fonttheme", "header-includes", "transition", "math", "toc",
})  # fmt: skip
"""The keys of the front matter, in lower case."""

_ATTRIBUTES = re.compile(r"""\{(?:\s*+(?:[#.][\w:.-]++|[\w-]++=(?:"[^"]*"|[^\s{}]++)))+\s*\}""")
_HEADING_ATTRIBUTE_PREFIXES = "#", ".", "data-", "background-"
_DIRECTIVE = re.compile(r"(?:_\w+|background[A-Z]\w+|\.slide|\.element):.*|fit|(\w+): *\S+")
_IMAGE_KEYWORDS = re.compile(
    r"^bg(?: +(?:left|right|fit|cover|contain|auto|vertical|\d+%)(?::\d+%)?)*(?!\S)"
    r"|(?<!\S)(?:w|h|width|height):\d+\w*"
)


def is_directive(comment: str) -> bool:
    """Whether each line of `comment` is a setting, as in `<!-- _class: lead -->`."""
    matches = (_DIRECTIVE.fullmatch(line.strip()) for line in comment.splitlines())
    return all(match and (match[1] is None or match[1] in SETTING_KEYS) for match in matches)


def strip_image_attributes(text: str) -> str:
    """Removes `{width=50%}` from the start of the `text` that follows an image."""
    return text[match.end() :] if (match := _ATTRIBUTES.match(text)) else text


def strip_image_keywords(alt: str) -> str:
    """Removes those of Marp, as in `![bg right:40%](photo.jpg)`."""
    return _IMAGE_KEYWORDS.sub("", alt).strip()


def strip_heading_attributes(runs: list[TextRun]) -> list[TextRun]:
    """Removes `{#id .class}` from the end of a heading."""
    if runs and not runs[-1].code:
        text, brace, rest = runs[-1].text.rpartition("{")
        if rest.startswith(_HEADING_ATTRIBUTE_PREFIXES) and _ATTRIBUTES.fullmatch(brace + rest):
            return normalize_spaces([*runs[:-1], runs[-1]._replace(text=text)])
    return runs
