"""The CommonMark parser, with rules for the extensions that slide outlines use."""

import re
from functools import cache
from typing import override

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

MAX_DEPTH = 32  # of the syntax tree
DEPTH_MESSAGE = f"exceeds the limit of {MAX_DEPTH} nested elements"

_FOOTNOTE_LABEL = re.compile(r"\[\^([^\s\[\]]{1,100})\]")
_FOOTNOTE_DEFINITION = re.compile(_FOOTNOTE_LABEL.pattern + r":[ \t]*")
_FOOTNOTE_INDENT = 4
_MARKER_LINES = {
    "div_fence": re.compile(r":{3,}.*"),
    "notes_marker": re.compile(r"(?i)notes?:|\?\?\?"),
    "pause": re.compile(r"\. \. \."),
}
_VERBATIM_HTML = re.compile(r"(?i)<(?:[!?]|(?:pre|script|style|textarea)\b)")
_MARKDOWN_BLOCK = re.compile(r"#{1,6} |[-*+>] |\d{1,9}[.)] |```|!\[|\||:::|---|$")
_IMAGE_WITH_SPACES = re.compile(
    r"""!\[([^\[\]]{0,999})\]\(\ *([^\[\]\n"]{1,255}?\.(?:png|jpe?g|gif|webp|svg))"""
    r"""(?:\ +"([^"]{0,999})")?\ *\)""",
    re.IGNORECASE,
)


class _Parser(MarkdownIt):
    """Keeps each destination as it is written. Links and images are validated separately."""

    @override
    def validateLink(self, url: str) -> bool:
        return True

    @override
    def normalizeLink(self, url: str) -> str:
        return url

    @override
    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def get_parser() -> MarkdownIt:
    options = {"tasklists": True, "alerts": True, "inline_definitions": True, "store_labels": True}
    # The parser discards what is below `maxNesting`, so `MAX_DEPTH` must be exceeded first.
    parser = _Parser("commonmark", options | {"maxNesting": MAX_DEPTH + 1})
    parser.enable(["table", "strikethrough"])
    blocks, interrupted = parser.block.ruler, ["paragraph", "reference", "blockquote"]
    blocks.at("table", _parse_ragged_table, {"alt": ["paragraph", "reference"]})
    blocks.at("html_block", _parse_html_block, {"alt": interrupted})
    blocks.before("reference", "marker", _parse_marker_line, {"alt": interrupted})
    blocks.before("reference", "footnote", _parse_footnote_definition, {"alt": interrupted})
    parser.inline.ruler.before("link", "footnote", _parse_footnote_reference)
    parser.inline.ruler.after("image", "image_with_spaces", _parse_image_with_spaces)
    return parser


def _parse_ragged_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keeps the cells beyond the header's column count, which GFM discards."""
    first_index = len(state.tokens)
    if not (is_table := rules_block.table(state, start, end, silent)) or silent:
        return is_table
    tokens, state.tokens[first_index:] = state.tokens[first_index:], []
    line, cell_count = start, 0
    for token in tokens:
        if token.type == "tr_open" and token.map:
            line, cell_count = token.map[0], 0
        elif token.type == "tr_close":
            cells = escapedSplit(getLine(state, line).strip().removeprefix("|"))[cell_count:]
            for cell in filter(str.strip, cells):
                state.push("td_open", "td", 1)
                inline = state.push("inline", "", 0)
                inline.content, inline.map, inline.children = cell.strip(), [line, line + 1], []
                state.push("td_close", "td", -1)
        cell_count += token.type == "inline"
        state.tokens.append(token)
    return True


def _parse_html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that starts a Markdown block ends the HTML, as a blank line does."""
    if not (is_html := rules_block.html_block(state, start, end, True)) or silent:
        return is_html
    if not _VERBATIM_HTML.match(getLine(state, start)):
        lines = range(start + 1, end)
        end = next((line for line in lines if _MARKDOWN_BLOCK.match(getLine(state, line))), end)
    return rules_block.html_block(state, start, end, False)


def _parse_marker_line(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    text = getLine(state, start).rstrip()
    name = next((name for name, pattern in _MARKER_LINES.items() if pattern.fullmatch(text)), None)
    position = state.bMarks[start] + state.tShift[start]
    is_indented = position > 0 and state.src[position - 1] != "\n"
    if name is None or state.is_code_block(start) or (name == "notes_marker" and is_indented):
        return False
    if not silent:
        token = state.push(name, "", 0)
        token.content, token.map, state.line = text, [start, start + 1], start + 1
    return True


def _parse_footnote_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = _FOOTNOTE_DEFINITION.match(getLine(state, start))
    if not match or state.is_code_block(start):
        return False
    if not silent:
        token = state.push("footnote_open", "footnote", 1)
        token.attrs, token.map = {"label": match[1]}, [start, start + 1]
        saved = state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent
        state.bMarks[start] += state.tShift[start] + match.end()
        state.tShift[start] = 0
        state.sCount[start] = state.blkIndent = state.blkIndent + _FOOTNOTE_INDENT
        state.md.block.tokenize(state, start, end)
        state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent = saved
        state.push("footnote_close", "footnote", -1)
    return True


def _parse_footnote_reference(state: StateInline, silent: bool) -> bool:
    match = _FOOTNOTE_LABEL.match(state.src, state.pos, state.posMax)
    if not match or silent or state.src.startswith("(", match.end()):
        return False
    state.push("footnote_reference", "footnote_reference", 0).attrs = {"label": match[1]}
    state.pos = match.end()
    return True


def _parse_image_with_spaces(state: StateInline, silent: bool) -> bool:
    """CommonMark requires angle brackets around such a file name, and pandoc does not."""
    if not (match := _IMAGE_WITH_SPACES.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("image", "img", 0)
        token.attrs = {"alt": match[1], "src": match[2], "title": match[3] or ""}
    state.pos = match.end()
    return True
