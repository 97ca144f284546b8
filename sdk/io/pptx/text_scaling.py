"""Scaling the font sizes, indents, insets and line widths of a part, so text wraps as before."""

from .nodes import Node, find_node, get_tag, insert_node
from .slide_size import to_font_size
from .transforms import parse_length, parse_points

_DEFAULT_FONT_SIZE = 1800  # in hundredths of a point
_RUN_PROPERTY_TAGS = ("rPr", "defRPr", "endParaRPr")
_DEFAULT_INSETS = {
    "bodyPr": {"lIns": 91_440, "rIns": 91_440, "tIns": 45_720, "bIns": 45_720},
    "tcPr": {"marL": 91_440, "marR": 91_440, "marT": 45_720, "marB": 45_720},
}
_PARAGRAPH_TAGS = ("pPr", "defPPr", *(f"lvl{level}pPr" for level in range(1, 10)))
_LENGTH_ATTRIBUTES = {
    **dict.fromkeys(_PARAGRAPH_TAGS, ("marL", "marR", "indent", "defTabSz")),
    **dict.fromkeys(("ln", "lnL", "lnR", "lnT", "lnB"), ("w",)),
    "bodyPr": (*_DEFAULT_INSETS["bodyPr"], "spcCol"),
    "tcPr": tuple(_DEFAULT_INSETS["tcPr"]),
    "tab": ("pos",),
    "spcPts": ("val",),
    **dict.fromkeys(_RUN_PROPERTY_TAGS, ("spc",)),
}


def scale_text(root: Node, scale: float) -> None:
    _write_defaults(root)
    for node in root.iter("{*}*"):
        tag = get_tag(node)
        for name in _LENGTH_ATTRIBUTES.get(tag, ()):
            if (value := node.get(name)) is not None:
                length = parse_length(value)
                if name == "spc" and value[-1].isalpha():  # without a unit, hundredths of a point
                    length = 100 * parse_points(value)
                node.set(name, str(int(length * scale)))
        name = "val" if tag == "buSzPts" else "sz"
        if tag in (*_RUN_PROPERTY_TAGS, "buSzPts") and (value := node.get(name)) is not None:
            node.set(name, str(to_font_size(float(value) / 100 * scale)))


def scale_diagram(root: Node, scale: float) -> None:
    """`root` is the cached drawing of a SmartArt graphic, whose shapes have absolute positions."""
    scale_text(root, scale)
    for node in root.iter("{*}off", "{*}ext", "{*}chOff", "{*}chExt"):
        for name in {"x", "y", "cx", "cy"}.intersection(node.attrib):
            node.set(name, str(round(parse_length(node.get(name)) * scale)))


def _write_defaults(root: Node) -> None:
    """Writes the values that the format implies and that nothing can pass on, to scale them too."""
    is_master = get_tag(root) == "sldMaster"
    for shape in root.iter("{*}sp"):
        is_inheriting = not is_master and find_node(shape, "*/nvPr/ph") is not None
        if not is_inheriting and (body := find_node(shape, "txBody/bodyPr")) is not None:
            _set_missing(body, _DEFAULT_INSETS["bodyPr"])
    for cell in root.iter("{*}tc"):
        if (properties := find_node(cell, "tcPr")) is None:
            properties = insert_node(cell, int(find_node(cell, "txBody") is not None), "tcPr")
        _set_missing(properties, _DEFAULT_INSETS["tcPr"])
        for paragraph in cell.iter("{*}p"):
            if find_node(paragraph, "r", "endParaRPr") is None:
                insert_node(paragraph, len(paragraph), "endParaRPr")
        for run in cell.iter("{*}r"):
            if find_node(run, "rPr") is None:
                insert_node(run, 0, "rPr")
        for properties in cell.iter("{*}rPr", "{*}endParaRPr"):
            _set_missing(properties, {"sz": _DEFAULT_FONT_SIZE})


def _set_missing(node: Node, defaults: dict[str, int]) -> None:
    for name, default in defaults.items():
        node.set(name, node.get(name, str(default)))
