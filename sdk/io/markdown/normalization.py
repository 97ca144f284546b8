"""Rewriting of informal Markdown, which CommonMark would misread. Line numbers do not change."""

import re

from markdown_it.token import Token

from .lists import ITEM_MARKER, indent_nested_items
from .syntax import get_parser

_BULLET = re.compile(r"^([ \t]*)[•◦▪‣●○■]\s*(?=\S)")
_NO_BREAK_SPACE = re.compile(r"^([ \t]*(?:[-+*>]|\d{1,9}[.)]))\xa0")  # after a marker
_HEADING = re.compile(r"#{1,6}[ \t]")
_UNSPACED_HEADING = re.compile(r"(#{1,6})\xa0?([^\s#][^#]*)#*")
_SEPARATOR_CONTEXT = re.compile(r"##?[ \t]")


def parse_tokens(lines: list[str]) -> list[Token]:
    """Accepts typed bullets, shallow nesting, `#Title`, and `---` directly below a paragraph."""
    tokens = get_parser().parse("\n".join(lines))
    has_headings = any(t.type == "heading_open" and "#" in t.markup for t in tokens)
    verbatim = {
        index
        for token in tokens
        if token.map and _is_verbatim(token)
        for index in range(*token.map)
    }
    edited = [
        line if index in verbatim else _normalize_line(line, has_headings)
        for index, line in enumerate(lines)
    ]
    edited = list(indent_nested_items(edited, verbatim))
    has_headings = has_headings or any(_HEADING.match(line) for line in edited)
    for token in tokens:
        if token.type == "heading_open" and token.map and token.level == 0 and has_headings:
            start, end = token.map
            if lines[end - 1].strip() == "---" and _is_separator(edited, start, end):
                edited[end - 1] = "***"
    return tokens if edited == lines else get_parser().parse("\n".join(edited))


def _is_verbatim(token: Token) -> bool:
    """Indented code that starts like a list item may be a nested one."""
    if token.type == "code_block":
        return not ITEM_MARKER.match(_BULLET.sub("- ", token.content))
    return token.type in ("fence", "html_block")


def _normalize_line(line: str, has_headings: bool) -> str:
    if match := _UNSPACED_HEADING.fullmatch(line):
        markup, first = match[1], match[2][0]
        # "#1 priority" is text. So is "#hashtag", in an outline whose headings have spaces.
        if len(markup) > 1 or (first.isalpha() and not (has_headings and first.islower())):
            return f"{markup} {match[2]}"
    return _NO_BREAK_SPACE.sub(r"\1 ", _BULLET.sub(r"\1- ", line))


def _is_separator(lines: list[str], start: int, end: int) -> bool:
    """Whether the setext heading in `lines[start:end]` is rather the last paragraph of a slide."""
    following = next((lines[i] for i in range(end, len(lines)) if lines[i].strip()), "# ")
    is_prose = end - start > 2 or lines[start].rstrip().endswith(".") or lines[start][:2] == "!["
    return is_prose or bool(_SEPARATOR_CONTEXT.match(following))
