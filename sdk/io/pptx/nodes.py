"""XML access by local name, which treats transitional and strict OOXML alike."""

import copy
from collections.abc import Hashable
from functools import cache
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

Node = Any  # an lxml element

TRUE_VALUES, FALSE_VALUES = ("1", "true"), ("0", "false")
_MAX_COORDINATE = 27_273_042_316_900


def parse_xml(content: bytes) -> Node:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def serialize_xml(root: Node) -> bytes:
    tree = root.getroottree()
    return bytes(etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True))


def get_tag(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


@cache
def _split_path(path: str) -> list[str]:
    return [f"{{*}}{segment}" for segment in path.split("/")]


def find_node(node: Node, *paths: str) -> Node | None:
    """The first match of the first path that has one."""
    for path in paths:
        if matches := find_nodes(node, path):
            return matches[0]
    return None


def find_nodes(node: Node, path: str) -> list[Node]:
    """`path` has local names and "*". This is several times faster than `iterfind`."""
    nodes = [node]
    for tag in _split_path(path):
        nodes = [child for parent in nodes for child in parent.iterchildren(tag)]
    return nodes


def index_children(node: Node | None) -> dict[str, Node]:
    """The child elements by local name. It is faster than several calls of `find_node`."""
    if node is None:
        return {}
    return {child.tag.rpartition("}")[2]: child for child in node.iterchildren("{*}*")}


def to_cache_key(node: Node | None) -> Hashable:
    """Equal for nodes of one name that have the same attributes and content."""
    if node is None:
        return None
    return bytes(etree.tostring(node, with_tail=False)) if len(node) else tuple(node.items())


def parse_number(text: str) -> float:
    if not abs(number := float(text)) <= _MAX_COORDINATE:
        raise ValueError(f"{text} is outside the range of DrawingML's numbers")
    return number


def parse_fraction(text: str) -> float:
    """Strict OOXML has percentages, and transitional OOXML thousandths of a percent."""
    return parse_number(text[:-1]) / 100 if text.endswith("%") else parse_number(text) / 100_000


def get_attribute(node: Node, path: str, name: str, default: str = "") -> str:
    match = find_node(node, path)
    return default if match is None else str(match.get(name, default))


def list_relationship_ids(node: Node) -> list[str]:
    """The values of the attributes in the relationships namespace, such as `r:id`."""
    return [value for name, value in node.items() if "/relationships}" in name]


def remove_node(node: Node) -> None:
    node.getparent().remove(node)


def _get_namespace(node: Node, markup_language: str) -> str:
    """The strict or transitional namespace of `markup_language`, to match the part of `node`."""
    root_tag: str = node.getroottree().getroot().tag
    return root_tag[1:].partition("}")[0].replace("presentationml", markup_language)


def insert_node(parent: Node, index: int, name: str) -> Node:
    """Insert a DrawingML element, strict or transitional to match the part's root."""
    node = etree.SubElement(parent, f"{{{_get_namespace(parent, 'drawingml')}}}{name}")
    parent.insert(index, node)
    return node


def copy_for_part(node: Node, root: Node) -> Node:
    """A copy of the transitional `node` in the namespaces of the part that has `root`."""
    xml = serialize_xml(copy.deepcopy(node)).decode()
    for language in ("presentationml", "drawingml"):
        transitional = f"http://schemas.openxmlformats.org/{language}/2006/main"
        xml = xml.replace(f'="{transitional}"', f'="{_get_namespace(root, language)}"')
    return parse_xml(xml.encode())
