"""Decks for the tests, made with python-pptx. Lengths are in points."""

import io
import zipfile

import attrs
import pptx
from lxml import etree
from PIL import Image
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

import sdk

TITLE_AND_CONTENT, TWO_CONTENTS, TITLE_ONLY, BLANK = 1, 3, 5, 6


def add_slide(deck=None, layout=BLANK):
    deck = deck or pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[layout])


def add_rectangle(shapes, name, *box, text="", degrees=0):
    shape = shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, box))
    shape.name, shape.text, shape.rotation = name, text, degrees
    return shape


def add_line(shapes, name, *ends, degrees=0):
    shape = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Pt, ends))
    shape.name, shape.rotation = name, degrees
    return shape


def set_group_frame(group, *box, degrees=0, is_flipped=False):
    """Set the frame of `group` but not its child frame, which translates and scales its members."""
    group.left, group.top, group.width, group.height = map(Pt, box)
    group.rotation, group.element.xfrm.flipH = degrees, is_flipped


def build_transformed_deck():
    deck, slide = add_slide()
    add_rectangle(slide.shapes, "rotated", 20, 40, 100, 20, degrees=90)
    add_line(slide.shapes, "diagonal", 20, 200, 120, 100, degrees=45)
    group = slide.shapes.add_group_shape()
    add_rectangle(group.shapes, "unrotated", 0, 0, 40, 20)
    add_rectangle(group.shapes, "swapped", 60, 20, 40, 20, degrees=90)
    set_group_frame(group, 200, 40, 200, 40)
    outer = slide.shapes.add_group_shape()
    add_rectangle(outer.shapes, "corner", 0, 0, 20, 20)
    inner = outer.shapes.add_group_shape()
    add_rectangle(inner.shapes, "nested", 80, 30, 20, 20)
    set_group_frame(outer, 400, 300, 200, 100, degrees=90, is_flipped=True)
    return deck


def save_deck(deck):
    deck.save(file := io.BytesIO())
    file.seek(0)
    return file


def add_text(shapes, name, *box, text="Some words"):
    shape = shapes.add_textbox(*map(Pt, box))
    shape.name, shape.text = name, text
    return shape


def add_oval(shapes, name, *box):
    shape = shapes.add_shape(MSO_SHAPE.OVAL, *map(Pt, box))
    shape.name = name
    return shape


def add_picture(shapes, name, *box):
    Image.new("RGB", (4, 4), "teal").save(file := io.BytesIO(), "PNG")
    shape = shapes.add_picture(file, *map(Pt, box))
    shape.name = name
    return shape


def add_table(shapes, name, *box, row_heights=()):
    """The frame is `box`, whatever the sum of `row_heights`."""
    shape = shapes.add_table(len(row_heights) or 2, 2, *map(Pt, box))
    for row, height in zip(shape.table.rows, row_heights, strict=False):
        row.height = Pt(height)
    shape.name, shape.height = name, Pt(box[3])
    return shape


def add_connector(shapes, name, start, end, connector_type=MSO_CONNECTOR.STRAIGHT):
    """Glued from the right edge of `start` to the left edge of `end`."""
    connector = shapes.add_connector(connector_type, 0, 0, 1, 1)
    connector.begin_connect(start, 3)
    connector.end_connect(end, 1)
    connector.name = name
    return connector


def add_animation(slide, *shapes):
    targets = "".join(f'<p:spTgt spid="{shape.shape_id}"/>' for shape in shapes)
    slide.element.append(parse_xml(f"<p:timing {nsdecls('p')}>{targets}</p:timing>"))


def wrap_in_alternate_content(choice, fallback):
    """Make two shapes or groups the branches of one `AlternateContent`."""
    namespace = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    choice.element.addprevious(wrapper := etree.Element(f"{namespace}AlternateContent"))
    etree.SubElement(wrapper, f"{namespace}Choice").append(choice.element)
    etree.SubElement(wrapper, f"{namespace}Fallback").append(fallback.element)


def read_slides(deck):
    return sdk.read_layouts(save_deck(deck))


def write_slides(layouts, **options):
    sdk.write_layouts(layouts, file := io.BytesIO(), format="pptx", **options)
    file.seek(0)
    return file


def change_element(layout, id_, **changes):
    elements = [attrs.evolve(e, **changes) if e.id == id_ else e for e in layout]
    return attrs.evolve(layout, elements=elements)


def read_parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack_parts(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    file.seek(0)
    return file


def list_changed_parts(before, after):
    old, new = read_parts(before), read_parts(after)
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
