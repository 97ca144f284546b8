"""Builds examples/brand.pptx: a 16:9 template with a logo, a footer and a dark cover.

Usage: uv run scripts/build_brand_template.py
"""

import io
import math
import re
from pathlib import Path

import pptx
from PIL import Image, ImageDraw
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

OUTPUT_PATH = Path(__file__).parents[1] / "examples" / "brand.pptx"
THEME_COLORS = {
    **{"dk1": "1B2A2F", "lt1": "FFFFFF", "dk2": "0E3B43", "lt2": "EEF5F3", "accent1": "0B7A75"},
    **{"accent2": "F2A541", "accent3": "5FB49C", "accent4": "C8553D", "accent5": "4A6FA5"},
    **{"accent6": "7A8B8F", "hlink": "0B7A75", "folHlink": "4A6FA5"},
}
LAYOUT_NAMES = "Title Slide", "Title and Content", "Section Header", "Title Only", "Blank"
FOOTER_BOXES = {"dt": (640, 502, 160, 24), "ftr": (48, 502, 560, 24), "sldNum": (832, 502, 80, 24)}


def draw_logo(color):
    """Three waves in a disc, as a PNG stream."""
    image, mask = Image.new("RGB", (768, 768), f"#{color}"), Image.new("L", (768, 768))
    canvas = ImageDraw.Draw(mask)
    canvas.ellipse((0, 0, 767, 767), fill=255)
    for y in (264, 384, 504):
        for x in range(158, 611, 4):
            canvas.circle((x, y + 34 * math.sin((x - 384) / 72)), 24, fill=0)
    image.putalpha(mask)
    image.resize((192, 192), Image.Resampling.LANCZOS).save(file := io.BytesIO(), "PNG")
    return file


def add_logo(template, color, *box):
    _, relationship_id = template.part.get_or_add_image_part(draw_logo(color))
    template.shapes.element.add_pic(100, "Logo", "Logo", relationship_id, *map(Pt, box))


def add_bar(template, color, *box):
    node = template.shapes.element.add_autoshape(101, "Bar", "rect", *map(Pt, box))
    node.remove(node.xpath("p:style")[0])
    fill = f'<a:solidFill {nsdecls("a")}><a:schemeClr val="{color}"/></a:solidFill>'
    node.spPr.append(parse_xml(fill))


def format_placeholder(shape, box, anchor, size, color, align="l", is_bold=False):
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
    body = shape.element.txBody
    body.bodyPr.set("anchor", anchor)
    style = (
        f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr marL="0" indent="0" algn="{align}"><a:buNone/>'
        f'<a:defRPr sz="{size * 100}" b="{int(is_bold)}"><a:solidFill><a:schemeClr val="{color}"/>'
        "</a:solidFill></a:defRPr></a:lvl1pPr></a:lstStyle>"
    )
    body.replace(body.xpath("a:lstStyle")[0], parse_xml(style))


def edit_theme(master):
    part = next(r.target_part for r in master.part.rels.values() if r.reltype.endswith("/theme"))
    xml = part.blob.decode().replace('"Calibri"', '"Arial"').replace("Office Theme", "Brand")
    for name, color in THEME_COLORS.items():
        node = f'<a:{name}><a:srgbClr val="{color}"/></a:{name}>'
        xml = re.sub(f"<a:{name}>.*?</a:{name}>", node, xml, flags=re.DOTALL)
    part._blob = xml.encode()


def edit_master(master):
    title, body, *footers = master.placeholders
    format_placeholder(title, (48, 28, 790, 76), "ctr", 30, "tx2", is_bold=True)
    body.left, body.top, body.width, body.height = map(Pt, (48, 120, 864, 366))
    for level, node in enumerate(master.element.xpath("p:txStyles/p:bodyStyle/*/a:defRPr")):
        node.set("sz", str(max(2200 - 200 * level, 1600)))
    for font in master.element.xpath("p:txStyles/p:bodyStyle/*/a:buFont"):
        color = f'<a:buClr {nsdecls("a")}><a:schemeClr val="accent1"/></a:buClr>'
        font.addprevious(parse_xml(color))
    for footer in footers:
        kind = footer.element.ph.get("type")
        format_placeholder(footer, FOOTER_BOXES[kind], "ctr", 11, "tx2", "lr"[kind != "ftr"])
    add_logo(master, THEME_COLORS["accent1"], 861, 44, 44, 44)
    add_bar(master, "accent1", 0, 534, 960, 6)


def edit_divider(layout, background, title_size):
    """A cover or a section header: light text on `background`, without the master's artwork."""
    layout.element.set("showMasterSp", "0")
    layout.background.fill.solid()
    layout.background.fill.fore_color.theme_color = background
    title, subtitle, *footers = layout.placeholders
    format_placeholder(title, (72, 150, 780, 160), "b", title_size, "bg1", is_bold=True)
    format_placeholder(subtitle, (72, 346, 780, 120), "t", 22, "bg2")
    for footer in footers:
        layout.shapes.element.remove(footer.element)
    add_logo(layout, THEME_COLORS["lt1"], 79, 56, 56, 56)
    add_bar(layout, "accent2", 79, 324, 72, 5)


def build_template():
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    del deck.element.sldSz.attrib["type"]
    deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    for owner in (deck.part, deck.part.package):
        for id_, relationship in list(owner._rels.items()):
            if relationship.reltype.endswith(("/thumbnail", "/printerSettings")):
                owner._rels.pop(id_)
    for layout in [layout for layout in deck.slide_layouts if layout.name not in LAYOUT_NAMES]:
        deck.slide_layouts.remove(layout)
    edit_theme(deck.slide_master)
    edit_master(deck.slide_master)
    edit_divider(deck.slide_layouts[0], MSO_THEME_COLOR.TEXT_2, 46)
    edit_divider(deck.slide_layouts[2], MSO_THEME_COLOR.ACCENT_1, 38)
    for template in (deck.slide_master, *deck.slide_layouts):
        for shape in template.placeholders:
            if shape.element.ph.get("type") == "ftr":
                shape.text = "Example Waterworks"
    return deck


if __name__ == "__main__":
    build_template().save(OUTPUT_PATH)
