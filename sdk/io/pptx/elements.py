"""One shape as an element: its box, label, text and `data`."""

from collections.abc import Container, Mapping
from typing import Any

from ...domain.geometry import Box, to_int_if_integral
from ...domain.layout import Element
from ...errors import SpecError
from .deck import encode_connector_end
from .frames import EMU_PER_POINT, Frame
from .nodes import TRUE_VALUES, Node, find_node, find_nodes, get_attribute, get_tag, insert_node
from .shapes import Shape
from .text import read_text

# On a shape that this SDK wrote, a node in this namespace holds the label.
LABEL_NAMESPACE = "urn:layout-sdk"
_LABEL_TAG = f"{{{LABEL_NAMESPACE}}}element"
_PLACEHOLDER_LABELS = {
    **{"title": "title", "ctrTitle": "title", "hdr": "header", "chart": "chart", "tbl": "table"},
    **{"dt": "footer", "ftr": "footer", "sldNum": "footer", "dgm": "diagram"},
    **{"pic": "picture", "clipArt": "picture", "media": "picture", "sldImg": "picture"},
}
_FILL_TAGS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")


def read_element(
    shape: Shape, id_: str, element_ids: Mapping[str, str], animated_ids: Container[str]
) -> Element:
    """`element_ids` maps shape ids to element ids, and `animated_ids` holds shape ids."""
    try:
        box = compute_box(shape.frame, shape.is_straight)
    except ValueError as error:
        raise SpecError.at("$", f"has a position that is not a number: {error}") from None
    label, text = read_label(shape), read_text(shape.node)
    data: dict[str, Any] = {
        "group": shape.groups and get_attribute(shape.groups[0], "*/cNvPr", "id"),
        "hidden": shape.is_hidden,
        "animated": any(id_ in animated_ids for id_ in shape.list_properties("id")),
        "callout": "callout" in shape.preset.lower(),
        "ends": any(shape.glued_ids) and _read_ends(shape, box, element_ids),
    }
    data = {key: value for key, value in data.items() if value}
    if (label_node := _find_label_node(shape.node)) is not None:
        label = label_node.get("label") or label
        text = None if text == label_node.get("prompt") else text
    elif get_tag(shape.node) == "sp" and label != "line":
        data |= _read_visibility(shape, label, text)
    return Element(id_, label, box.x, box.y, box.width, box.height, text=text, data=data or None)


def write_label(shape_node: Node, label: str, prompt: str | None = None) -> None:
    """`prompt` is text that the shape shows although its element has none."""
    if (label_node := _find_label_node(shape_node)) is None:
        properties = find_nodes(shape_node, "*/cNvPr")[0]
        if (extensions := find_node(properties, "extLst")) is None:
            extensions = insert_node(properties, len(properties), "extLst")
        extension = insert_node(extensions, len(extensions), "ext")
        extension.set("uri", "layout-sdk")
        extension.append(label_node := extension.makeelement(_LABEL_TAG))
    label_node.set("label", label)
    if prompt is not None:
        label_node.set("prompt", prompt)


def _find_label_node(shape_node: Node) -> Node | None:
    return next(shape_node.iter(_LABEL_TAG), None)


def compute_box(frame: Frame, is_straight: bool = False) -> Box:
    """The bounding box in points."""
    bounds = frame.compute_bounds(is_straight)
    corner = bounds.center - bounds.size / 2
    return Box(*map(convert_to_points, (corner.real, corner.imag, bounds.width, bounds.height)))


def convert_to_points(emu: float) -> float:
    return to_int_if_integral(round(emu / EMU_PER_POINT, 6))


def read_label(shape: Shape) -> str:
    tag = get_tag(shape.node)
    if tag == "graphicFrame":
        content = get_attribute(shape.node, "graphic/graphicData", "uri")
        return next((name for name in ("table", "chart", "diagram") if name in content), "figure")
    if tag == "cxnSp" or shape.is_straight:
        return "line"
    if tag != "sp":
        return "picture" if tag == "pic" else "handwriting"
    if shape.placeholder:
        return _PLACEHOLDER_LABELS.get(shape.placeholder.type, "text_box")
    return "text_box" if get_attribute(shape.node, "*/cNvSpPr", "txBox") in TRUE_VALUES else "shape"


def _read_visibility(shape: Shape, label: str, text: str | None) -> dict[str, bool]:
    """`filled` is stated only if it differs from the default: true for a shape, false for text."""
    is_filled = (
        _is_painted(shape, "spPr", "fillRef")
        or _is_painted(shape, "spPr/ln", "lnRef")
        or shape.node.get("useBgFill") in TRUE_VALUES
    )
    # A slide show omits an empty placeholder, including its fill.
    has_picture = find_node(shape.node, "spPr/blipFill") is not None
    if not text and not (has_picture if shape.placeholder else is_filled):
        return {"empty": True}
    return {} if is_filled == (label == "shape") else {"filled": is_filled}


def _is_painted(shape: Shape, path: str, style_reference: str) -> bool:
    """Whether the fill under `path`, or else the theme style, draws anything."""
    for node in (shape.node, *shape.ancestors):
        for child in find_nodes(node, f"{path}/*"):
            if (tag := get_tag(child)) in _FILL_TAGS:
                return tag != "noFill"
    return get_attribute(shape.node, f"style/{style_reference}", "idx", "0") != "0"


def _read_ends(shape: Shape, box: Box, element_ids: Mapping[str, str]) -> list[dict[str, Any]]:
    """For the start and the end: the glued element, and the position in fractions of `box`."""
    ends = []
    for index, point in enumerate(shape.frame.endpoints):
        fractions = encode_connector_end(point / EMU_PER_POINT, box, index)
        ends.append({"element": element_ids.get(shape.glued_ids[index]), **fractions})
    return ends
