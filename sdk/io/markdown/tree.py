"""One syntax tree for Markdown and for the HTML in it. Nodes have the names of HTML elements."""

import html
import re
from collections.abc import Mapping, Sequence

import attrs
from markdown_it.common.html_re import HTML_OPEN_CLOSE_TAG_STR
from markdown_it.token import Token

from ...errors import SpecError
from .syntax import DEPTH_MESSAGE, MAX_DEPTH

_TAG = HTML_OPEN_CLOSE_TAG_STR.removeprefix("^")
_MARKUP = re.compile(rf"(?is)<!--.*?(?:-->|\Z)|<style\b.*?(?:</style>|\Z)|{_TAG}")
_TAG_NAME = re.compile(r"</?([^\s/>]+)")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_DIV_CLASS = re.compile(r"(?:^|[{\s]\.)(notes|columns|column)(?=$|[\s}])", re.IGNORECASE)
_VOID_TAGS = frozenset({"br", "hr", "img", "wbr", "source", "col"})
_INLINE_TAGS = frozenset({
    "a", "b", "strong", "i", "em", "cite", "var", "s", "del", "strike", "code", "kbd", "samp", "tt",
    "u", "ins", "mark", "small", "big", "span", "font", "abbr", "sub", "sup", "picture",
    "h1", "h2", "h3", "h4", "h5", "h6", "figcaption", "summary",
})  # fmt: skip
_CONTAINER_TAGS = frozenset(
    {"ul", "ol", "li", "table", "tr", "td", "th", "blockquote", "pre", "aside"}
)
# These only separate paragraphs, so they need not be balanced.
_BOUNDARY_TAGS = frozenset({
    "p", "div", "center", "section", "article", "header", "footer", "details", "figure",
    "dl", "dt", "dd", "thead", "tbody", "tfoot", "caption", "colgroup",
})  # fmt: skip
_IMPLIED_END_TAGS = {
    "li": ("li",),
    "tr": ("td", "th", "tr"),
    **dict.fromkeys(("td", "th"), ("td", "th")),
}


@attrs.define
class Node:
    tag: str
    line: int  # 1-based
    attributes: Mapping[str, object] = attrs.Factory(dict)
    children: list["Node | str"] = attrs.Factory(list)
    is_raw: bool = False  # opened by an HTML tag or a `:::` fence

    def get_attribute(self, name: str) -> str:
        return str(self.attributes.get(name, ""))


def build_line_error(line: int, message: str) -> SpecError:
    return SpecError.at("$", f"line {line}: {message}")


def build_tree(tokens: Sequence[Token], lines: Sequence[str]) -> Node:
    """`tokens` were parsed from `lines`."""
    builder = _TreeBuilder(lines)
    builder.used_labels = {
        child.meta.get("label") for token in tokens for child in token.children or ()
    }
    for token in tokens:
        builder.add_token(token)
    for node in builder.stack:
        if node.tag == "notes":
            raise build_line_error(node.line, "these notes are not closed")
    return builder.stack[0]


class _TreeBuilder:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines, self.line = lines, 1
        self.stack = [Node("root", 1)]
        self.used_labels: set[object] = set()  # of link reference definitions

    def add_token(self, token: Token) -> None:
        if token.map:
            self.line = token.map[0] + 1
        match token.type:
            case "inline":
                self._add_inline(token.children or ())
            case "text":
                self._add_text(token.content)
            case "softbreak" | "hardbreak":
                self._add_leaf(token.type)
                self.line += 1
            case "code_inline":
                self._add_leaf("code", token.content)
            case "fence" | "code_block":
                self._add_leaf("pre", token.content)
            case "html_block":
                self._add_html_block(token.content)
            case "div_fence":
                self._add_div_fence(token.content.strip(": \t"))
            case "definition" if token.meta["url"] == "#":  # as in `[//]: # (a comment)`
                self._add_leaf("comment", token.meta["title"])
            case "definition" if token.map and token.meta["id"] not in self.used_labels:
                self._add_leaf("comment", " ".join(self.lines[slice(*token.map)]))
            case "image":
                alt = token.attrs.get("alt") or _get_token_text(token)
                self._add_leaf("img", attributes=token.attrs | {"alt": alt})
            case _ if token.nesting > 0:
                self._open_markdown_node(token)
            case _ if token.nesting < 0:
                while self.stack.pop().is_raw:
                    pass
            case _:
                self._add_leaf(token.tag or token.type, attributes=token.attrs)

    def _add_text(self, text: str) -> None:
        if text:
            self.stack[-1].children.append(text)

    def _add_leaf(self, tag: str, text: str = "", attributes: Mapping[str, object] = {}) -> None:
        self.stack[-1].children.append(Node(tag, self.line, attributes, [text]))

    def _open_node(self, tag: str, attributes: Mapping[str, object], is_raw: bool) -> None:
        if len(self.stack) > MAX_DEPTH:
            raise build_line_error(self.line, DEPTH_MESSAGE)
        self.stack[-1].children.append(node := Node(tag, self.line, attributes, [], is_raw))
        self.stack.append(node)

    def _open_markdown_node(self, token: Token) -> None:
        tag = {"alert_open": "blockquote", "alert_title_open": "h6"}.get(token.type, token.tag)
        self._open_node(tag, token.attrs | token.meta | {"value": token.info}, is_raw=False)

    def _close_raw_node(self, *tags: str) -> bool:
        """Closes the innermost node with one of `tags`, unless a Markdown node is open in it."""
        for index, node in reversed(list(enumerate(self.stack))):
            if not node.is_raw:
                break
            if node.tag in tags:
                del self.stack[index:]
                return True
        return False

    def _add_div_fence(self, info: str) -> None:
        """Opens or closes a fenced div of pandoc."""
        if not info:
            self._close_raw_node("fenced_div", "notes", "columns", "column")
            return
        match = _DIV_CLASS.search(info)
        self._open_node(match[1].lower() if match else "fenced_div", {}, is_raw=True)
        if "{" not in info:  # a class name, and then a title
            self._add_leaf("summary", info.partition(" ")[2])

    def _add_inline(self, tokens: Sequence[Token]) -> None:
        tags = {_parse_tag_name(t.content) for t in tokens if t.type == "html_inline"}
        for token in tokens:
            if token.type != "html_inline":
                self.add_token(token)
                continue
            name, is_end = _parse_tag_name(token.content)
            if name in _VOID_TAGS or (name, not is_end) in tags or token.content[:4] == "<!--":
                self._add_markup(token.content)
            elif not (is_end and name in _BOUNDARY_TAGS):  # prose, as in "the <table> element"
                self._add_text(token.content)
            self.line += token.content.count("\n")

    def _add_html_block(self, source: str) -> None:
        position = 0
        self._add_leaf("p")
        for match in _MARKUP.finditer(source):
            text, position = source[position : match.start()], match.end()
            self._add_text(html.unescape(text))
            self.line += text.count("\n")
            self._add_markup(match[0])
            self.line += match[0].count("\n")
        self._add_text(html.unescape(source[position:]))
        while self._close_raw_node(*_INLINE_TAGS):
            pass
        self._add_leaf("p")

    def _add_markup(self, markup: str) -> None:
        """Adds a comment or a tag. An unknown tag is text."""
        name, is_end = _parse_tag_name(markup)
        if markup.startswith("<!--"):
            if not markup.endswith("-->"):
                raise build_line_error(self.line, "this comment is not closed with -->")
            self._add_leaf("comment", markup[4:-3])
        elif name == "style" and markup.lower().endswith("</style>") and not is_end:
            pass
        elif name in _BOUNDARY_TAGS:
            self._add_leaf("p")
        elif name not in _VOID_TAGS | _INLINE_TAGS | _CONTAINER_TAGS:
            self._add_text(markup)
        elif is_end:
            self._close_raw_node(name, *["notes"] * (name == "aside"))
        else:
            self._add_start_tag(name, _parse_attributes(markup))

    def _add_start_tag(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in _VOID_TAGS:
            self._add_leaf(name, attributes=attributes)
            return
        while self.stack[-1].is_raw and self.stack[-1].tag in _IMPLIED_END_TAGS.get(name, ()):
            self.stack.pop()
        is_notes = name == "aside" and "notes" in attributes.get("class", "")
        self._open_node("notes" if is_notes else name, attributes, is_raw=True)


def _parse_tag_name(markup: str) -> tuple[str, bool]:
    """The name, and whether `markup` is an end tag."""
    match = _TAG_NAME.match(markup)
    return match[1].lower() if match else "", markup.startswith("</")


def _parse_attributes(tag: str) -> dict[str, str]:
    return {
        name.lower(): html.unescape(value[1:-1] if value[0] in "\"'" else value)
        for name, value in _ATTRIBUTE.findall(tag)
    }


def _get_token_text(token: Token) -> str:
    if token.children:
        return "".join(map(_get_token_text, token.children))
    return " " if token.type.endswith("break") else token.content
