"""The semantic markup of each node."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...domain.layout import Element
from ...domain.links import get_safe_link
from ...rendering.text import MIN_SWITCH_ASPECT
from ...text.blocks import TextBlock
from ...text.spans import list_paragraphs
from ...text.styles import get_role_style
from ...text.tables import TableBlock
from .images import ImageSource
from .tags import Tag
from .text import build_lists, build_table, format_direction, format_lines, format_runs
from .tree import BAND_TAGS, Node

type Attributes = dict[str, str | None]


class Content(NamedTuple):
    """What the markup of an element needs from measurement and painting."""

    block: TextBlock | None
    is_rtl: bool  # the direction of the section
    is_framed: bool  # its image is a child, because other content or a scrim is on top of it
    is_wrapped: bool


class MarkupBuilder(NamedTuple):
    classes: Mapping[Node, list[str]]
    contents: Mapping[Node, Content]
    sources: Mapping[Node, ImageSource]

    def build_tag(self, node: Node) -> Tag:
        attributes: Attributes = {"class": " ".join(self.classes[node])}
        children: list[Tag | str] = list(map(self.build_tag, node.children))
        if (element := node.element) is None:
            return Tag(node.tag or "div", attributes | node.attributes, children)
        label = element.label if element.label != node.role else None
        attributes |= {"data-id": element.id, "data-label": label, **node.attributes}
        content, link = self.contents[node], get_safe_link(element.link)
        alt = element.image and element.image.alt
        if source := self.sources.get(node):
            classes = ["backdrop"] if content.is_framed else self.classes[node]
            class_names = " ".join(filter(None, [*classes, source.class_name]))
            image = {"class": class_names, "alt": alt or "", "src": source.src}
            if not content.is_framed:
                return Tag("img", attributes | image)
            children.insert(0, Tag("img", image))
        elif alt and not (children or content.block):
            attributes |= {"role": None if link else "img", "aria-label": alt}
        if node.children:
            children += _iter_overlays(node, element, content)
            return Tag(node.tag or _get_container_tag(node), attributes, children)
        if content.block is None:
            return _build_empty(node, element, attributes, children)
        attributes["dir"] = format_direction(content.block.is_rtl, content.is_rtl)
        tag = _build_text(node, element, content, attributes)
        return tag._replace(children=[*children, *tag.children])


def _iter_overlays(node: Node, element: Element, content: Content) -> Iterator[Tag]:
    """A container's own text, and its link: an enclosing `a` could not contain other links."""
    if block := content.block:
        attributes = {"class": "overlay", "dir": format_direction(block.is_rtl, content.is_rtl)}
        yield _build_blocks(Node(element), element, block, attributes)
    if link := get_safe_link(element.link):
        texts = (child.element.text for child in node.iter_nodes() if child.element)
        name = next(filter(None, texts), link)
        yield Tag("a", {"class": "overlay", "href": link, "aria-label": name})


def _get_container_tag(node: Node) -> str:
    has_heading = any((child.tag or "")[1:].isdigit() for child in node.iter_nodes())
    return "article" if node.role == "card" and has_heading else BAND_TAGS.get(node.role, "div")


def _build_empty(
    node: Node, element: Element, attributes: Attributes, children: list[Tag | str]
) -> Tag:
    """An element without text or child elements."""
    if link := get_safe_link(element.link):
        return Tag("a", attributes | {"href": link}, children)
    match node.role:
        case "checkbox":
            is_switch = element.width >= MIN_SWITCH_ASPECT * element.height
            control = {
                "class": None if is_switch else "standalone",
                "type": "checkbox",
                "role": "switch" if is_switch else None,
                "id": attributes.pop("id", None),
            }
            return Tag("label", attributes, [*children, Tag("input", control)])
        case "input" if not children:
            return Tag("input", attributes | {"type": "text"})
        case "button":
            return Tag("button", attributes | {"type": "button"}, children)
    return Tag(BAND_TAGS.get(node.role, "div"), attributes, children)


def _build_text(node: Node, element: Element, content: Content, attributes: Attributes) -> Tag:
    """A control with text, or else its blocks."""
    block, link = content.block, get_safe_link(element.link)
    assert block is not None
    has_inner_link = any(get_safe_link(span.link) for span in element.spans or ())
    if node.role == "input" and element.text and not content.is_framed:
        name = None if "id" in attributes else element.text
        attributes |= {"placeholder": element.text.replace("\v", "\n"), "aria-label": name}
        if content.is_wrapped:
            return Tag("textarea", attributes | {"rows": "1"})
        return Tag("input", attributes | {"type": "text"})
    if node.role == "checkbox" and element.text:
        markup = format_lines(list_paragraphs(element), block.is_rtl, link)
        return Tag("label", attributes, [f'<input type="checkbox">{markup}'])
    if node.role in ("button", "link") and element.text and not has_inner_link:
        markup = format_lines(list_paragraphs(element), block.is_rtl, None)
        if node.role == "button" and link is None:
            return Tag("button", attributes | {"type": "button"}, [markup])
        return Tag("a", attributes | {"href": link if element.link else "#"}, [markup])
    return _build_blocks(node, element, block, attributes, content.is_framed)


def _build_blocks(
    node: Node, element: Element, block: TextBlock, attributes: Attributes, is_framed: bool = False
) -> Tag:
    paragraphs, link = list_paragraphs(element), get_safe_link(element.link)
    if isinstance(block, TableBlock):
        return Tag("div", attributes, [build_table(element, block)])
    if node.role == "bullets":
        lists = build_lists(paragraphs, block.is_rtl, link)
        if len(lists) == 1 and not (is_framed or element.numbers):
            return lists[0]._replace(attributes=attributes)
        return Tag("div", attributes, lists)
    if node.role == "code":
        markup = "\n".join(format_runs(paragraph.runs, link, "\n") for paragraph in paragraphs)
        last_line = "\n" if markup.endswith("\n") else ""
        return Tag("pre", attributes, [f"<code>{markup}{last_line}</code>"])
    has_spacing = get_role_style(node.role or "text").paragraph_spacing and len(paragraphs) > 1
    if has_spacing or node.role == "quote":
        lines = [format_lines([paragraph], block.is_rtl, link) for paragraph in paragraphs]
        name = "blockquote" if node.role == "quote" else "div"
        return Tag(name, attributes, [Tag("p", {}, [line]) for line in lines])
    name = node.tag or BAND_TAGS.get(node.role, "p")
    return Tag(name, attributes, [format_lines(paragraphs, block.is_rtl, link)])
