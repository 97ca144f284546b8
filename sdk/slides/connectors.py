"""Glued connectors, whose `data["ends"]` names the elements that they follow."""

from typing import Any

import attrs

from ..domain.annotations import get_bbox
from ..domain.geometry import Box
from ..domain.layout import Element, Layout
from ..domain.polygons import compute_scales
from ..io.pptx.deck import encode_connector_end
from .roles import enclose_boxes, get_data, translate_element


def list_glued_ids(connector: Element) -> list[str]:
    return [end["element"] for end in _list_ends(connector) if isinstance(end.get("element"), str)]


def _list_ends(connector: Element) -> list[dict[str, Any]]:
    """`data` may have been edited, so any value other than two well-formed ends gives []."""
    match get_data(connector, "ends"):
        case [
            {"x": int() | float(), "y": int() | float()} as start,
            {"x": int() | float(), "y": int() | float()} as end,
        ]:
            return [dict(start), dict(end)]
    return []


def route_connectors(before: Layout, after: Layout) -> Layout:
    """`after`, with each connector's glued ends on the shapes that they were on in `before`."""
    elements = [
        _route_connector(e, before, after) if _list_ends(e) else after[e.id] for e in before
    ]
    return attrs.evolve(after, elements=elements)


def _route_connector(connector: Element, before: Layout, after: Layout) -> Element:
    ends, points, shifts = _list_ends(connector), [], []
    for end in ends:
        x, y = connector.x + end["x"] * connector.width, connector.y + end["y"] * connector.height
        old = before.by_id.get(str(end.get("element")), connector)
        new = after[old.id]
        x_scale, y_scale = compute_scales(get_bbox(old), get_bbox(new))
        dx = round(new.x - old.x + (x - old.x) * (x_scale - 1), 6)
        dy = round(new.y - old.y + (y - old.y) * (y_scale - 1), 6)
        points.append(Box(x + dx, y + dy, 0, 0))
        shifts.append((dx, dy))
    if shifts[0] == shifts[1]:
        return translate_element(connector, *shifts[0])
    routed = enclose_boxes(connector, points)
    for index, (end, point) in enumerate(zip(ends, points, strict=True)):
        fractions = encode_connector_end(complex(point.x, point.y), routed.box, index)
        end |= {axis: int(fraction) for axis, fraction in fractions.items()}  # a corner: 0 or 1
    return attrs.evolve(routed, data=connector.data | {"ends": ends})
