"""One shape's XML as a `DrawnShape`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs

from ..frames import EMU_PER_POINT, Frame, GroupTransform
from ..nodes import Node, find_node, get_tag, list_relationship_ids
from ..paints import PictureFill, parse_fill, read_fill, read_outline
from ..shapes import Shape
from ..styles import StyleContext
from ..text_styles import TextStyles
from ..transforms import read_frame, read_group
from .geometry import read_geometry
from .model import DrawnShape, DrawnText
from .paragraphs import read_paragraphs
from .tables import draw_table
from .typesetting import typeset_text


def _convert_to_points(frame: Frame) -> Frame:
    center, width, height = (value / EMU_PER_POINT for value in frame[:3])
    return Frame(center, width.real, height.real, *frame[3:])


class ShapeReader(NamedTuple):
    context: StyleContext
    slide_number: int
    width_bias: float

    def draw_shape(self, shape: Shape, frame: Frame, **fields: Any) -> DrawnShape:
        """`frame` is on the slide, in EMU. `fields` are further fields of the result."""
        children, context = shape.inherited_children[0], self.context
        if get_tag(shape.node) == "graphicFrame":
            return DrawnShape(**self._read_graphic(shape, frame) | fields)
        frame = _convert_to_points(frame)
        geometry = read_geometry([c.get("spPr") for c in shape.inherited_children])
        text = None
        if "txBody" in children and any(node.text for node in children["txBody"].iter("{*}t")):
            text = self._draw_text(shape, geometry.compute_text_frame(frame))
        return DrawnShape(
            frame=frame,
            geometry=geometry,
            fill=None if get_tag(shape.node) == "cxnSp" else read_fill(shape, context),
            image=self._read_image(shape.node) if get_tag(shape.node) == "pic" else None,
            outline=read_outline(shape, context),
            text=text,
            **fields,
        )

    def _draw_text(self, shape: Shape, frame: Frame) -> DrawnText | None:
        styles, body = TextStyles(shape, self.context), shape.inherited_children[0]["txBody"]
        paragraphs = list(read_paragraphs(body, styles, self.slide_number))
        text = typeset_text(paragraphs, styles.body, frame, self.width_bias)
        return text if text.lines else None

    def _read_image(self, node: Node) -> PictureFill | None:
        fill = parse_fill(next(node.iter("{*}blipFill"), None), self.context)
        return fill if isinstance(fill, PictureFill) else None

    def _read_graphic(self, shape: Shape, emu_frame: Frame) -> dict[str, Any]:
        frame = _convert_to_points(emu_frame)
        if shape.table is not None:
            frame, parts = draw_table(shape, frame, self.context, self.width_bias)
            return {"frame": frame, "parts": parts}
        content = find_node(shape.node, "graphic/graphicData/*")
        if content is not None and get_tag(content) == "chart":
            targets = (self.context.find_target(content, i) for i in list_relationship_ids(content))
            return {"frame": frame, "chart_part": next(targets, None)}
        if content is not None and get_tag(content) == "relIds":
            return {"frame": frame, "parts": list(self._draw_diagram(shape, content, emu_frame))}
        return {"frame": frame, "image": self._read_image(shape.node)}

    def _draw_diagram(self, shape: Shape, references: Node, frame: Frame) -> Iterator[DrawnShape]:
        """SmartArt is drawn from the shapes that PowerPoint stores after laying it out."""
        context, stored = self.context, shape.stored_frame
        data_ids = (value for name, value in references.items() if name.endswith("}dm"))
        if not (data_part := context.find_target(references, next(data_ids, ""))):
            return
        extension: Node = next(context.package.load_part(data_part).iter("{*}dataModelExt"), {})
        if not (part := context.find_target(references, extension.get("relId", ""))):
            return
        x_scale, y_scale = frame.width / (stored.width or 1), frame.height / (stored.height or 1)
        transform = GroupTransform(frame, stored.size / 2, x_scale, y_scale)
        for node in context.package.load_part(part).iter("{*}sp"):
            member = Shape(node, tuple(node.iterancestors("{*}grpSp"))[::-1], None, ())
            if read_frame([node]) is None:
                continue
            drawn = self.draw_shape(
                member, transform.map_frame(member.frame), name="", label="shape"
            )
            if drawn.text and (area := _read_text_frame(member)):
                text = self._draw_text(member, _convert_to_points(transform.map_frame(area)))
                drawn = attrs.evolve(drawn, text=text)
            yield drawn


def _read_text_frame(shape: Shape) -> Frame | None:
    """The `txXfrm` of a SmartArt shape, whose rotation is relative to the shape's."""
    if (frame := read_frame([shape.node], "txXfrm")) is None:
        return None
    frame = frame._replace(degrees=frame.degrees + shape.local_frame.degrees)
    for group in filter(None, map(read_group, reversed(shape.groups))):
        frame = group.map_frame(frame)
    return frame
