"""The Magazine data set's XML: the polygons of one page."""

import math
from typing import Any
from xml.etree import ElementTree

from ..domain.annotations import get_bbox
from ..domain.geometry import Canvas
from ..domain.layout import Element, Layout
from ..domain.polygons import create_rectangle, transform_polygon
from ..errors import SpecError
from .matching import match_elements
from .records import collect_faults, parse_numbers


def read_page(content: bytes) -> Layout:
    try:
        page = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise SpecError.at("$", f"is not valid XML: {error}") from None
    if page.find("{*}layout") is None:
        raise SpecError.at("$.layout", "is required in a Magazine page")
    size, elements = [], []
    with collect_faults() as faults:
        for side in ("width", "height"):
            with faults.catch_errors(f"$.size.{side}"):
                if len(numbers := parse_numbers(page.findtext(f"{{*}}size/{{*}}{side}", ""))) != 1:
                    raise SpecError.at("$", "must be one number")
                size += numbers
        for index, node in enumerate(page.iterfind("{*}layout/{*}element")):
            with faults.catch_errors(f"$.layout.element[{index}]"):
                elements.append(_parse_element(node))
    return Layout(Canvas(*size), elements, page.findtext("{*}filename", "").strip() or None)


def write_page(layout: Layout, content: bytes) -> bytes:
    """Returns `content` with each polygon moved and scaled to its element's box."""
    if (original := read_page(content)) == layout:
        return content
    from xml.dom import minidom  # unlike ElementTree, it keeps comments and prefixes

    document = minidom.parseString(content)
    containers = _find_children(document.documentElement, "layout")
    nodes = [node for parent in containers for node in _find_children(parent, "element")]
    matches = match_elements(layout.elements, original.elements)
    for index in set(range(len(nodes))).difference(matches):
        nodes[index].parentNode.removeChild(nodes[index])
    for element, match in zip(layout, matches, strict=True):
        if match is None:
            name = containers[-1].tagName.removesuffix("layout") + "element"
            node = containers[-1].appendChild(document.createElement(name))
            _set_polygon(node, create_rectangle(get_bbox(element)))
            node.setAttribute("label", element.label)
            continue
        old, node = original.elements[match], nodes[match]
        if old.box != element.box:
            xs, ys = (parse_numbers(node.getAttribute(f"polygon_{axis}")) for axis in "xy")
            polygon = [value for vertex in zip(xs, ys, strict=True) for value in vertex]
            _set_polygon(node, transform_polygon(polygon, get_bbox(old), get_bbox(element)))
        if old.label != element.label:
            node.setAttribute("label", element.label)
    if layout.canvas != original.canvas:
        size = _find_children(document.documentElement, "size")[0]
        for side in ("width", "height"):
            text = f"{getattr(layout.canvas, side):.12g}"
            _find_children(size, side)[0].childNodes[:] = [document.createTextNode(text)]
    return document.toxml(document.encoding or "utf-8")


def _find_children(parent: Any, name: str) -> list[Any]:
    return [node for node in parent.childNodes if node.localName == name]


def _set_polygon(node: Any, polygon: list[float]) -> None:
    for axis, values in (("x", polygon[::2]), ("y", polygon[1::2])):
        node.setAttribute(f"polygon_{axis}", " ".join(f"{value:.12g}" for value in values))


def _parse_element(node: ElementTree.Element) -> Element:
    xs, ys = (parse_numbers(node.get(f"polygon_{axis}", "")) for axis in "xy")
    if not xs or len(xs) != len(ys) or not all(map(math.isfinite, xs + ys)):
        raise SpecError.at("$", "must have as many finite numbers in polygon_x as in polygon_y")
    left, top = min(xs), min(ys)
    return Element("", node.get("label", "").strip(), left, top, max(xs) - left, max(ys) - top)
