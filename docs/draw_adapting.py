"""Redraws the pictures of adapting.md. The deck is rendered with LibreOffice."""

import contextlib
import io
import runpy
import sys
import tempfile
from pathlib import Path

import pptx
from PIL import Image
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

import sdk

ROOT = Path(__file__).parents[1].resolve()
PICTURES = ROOT / "docs/pictures"
sys.path.insert(0, str(ROOT / "tests/support"))

from libreoffice import convert_decks, render_pages  # noqa: E402


def draw_example(example, name, width):
    layouts = runpy.run_path(str(ROOT / "examples" / example))["layouts"]
    sdk.write_layouts(layouts, file := io.BytesIO(), format="png")
    sheet = Image.open(file).convert("RGB")
    sheet.thumbnail((width, width), Image.LANCZOS)
    sheet.save(PICTURES / name, quality=72, optimize=True)


def build_deck():
    """python-pptx's default template is 4:3."""
    deck = pptx.Presentation()
    logo = deck.slide_master.shapes._spTree.add_autoshape(
        99, "Logo", "ellipse", Pt(664), Pt(16), Pt(40), Pt(40)
    )
    logo.nvSpPr.cNvPr.set("descr", "Logo")
    slide = deck.slides.add_slide(deck.slide_layouts[3])
    slide.shapes.title.text = "Why we roast weekly"
    slide.placeholders[1].text = "Beans peak after ten days\nSmall batches waste less coffee"
    slide.shapes.add_picture(str(ROOT / "examples/images/coffee.jpg"), Pt(366), Pt(130), Pt(318))
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "From farm to cup"
    steps = [
        slide.shapes.add_shape(MSO_SHAPE.OVAL, Pt(60 + 230 * index), Pt(140), Pt(140), Pt(140))
        for index in range(3)
    ]
    for index, name in enumerate(("Harvest", "Roast", "Deliver")):
        steps[index].text = name
        steps[index].text_frame.paragraphs[0].alignment = 2
        if index:
            connector = slide.shapes.add_connector(1, 0, 0, 1, 1)
            connector.begin_connect(steps[index - 1], 3)
            connector.end_connect(steps[index], 1)
            connector.element.xpath(".//a:stCxn")[0].set("idx", "6")  # an oval has 8 sites
            connector.element.xpath(".//a:endCxn")[0].set("idx", "2")
    table = slide.shapes.add_table(2, 3, Pt(60), Pt(350), Pt(600), Pt(90)).table
    for cell, text in zip(
        table.iter_cells(), ("May", "Monday", "Tuesday", "60 kg", "12 kg", "250 g"), strict=True
    ):
        cell.text = text
    return deck


def draw_deck():
    build_deck().save("narrow.pptx")
    slides = sdk.read_layouts("narrow.pptx")
    sdk.write_layouts([sdk.adapt_layout(s, sdk.Canvas(960, 540)) for s in slides], "wide.pptx")
    pdfs = convert_decks(["narrow.pptx", "wide.pptx"], ".")
    sheet = Image.new("RGB", (1150, 750), "#999")
    for pdf, x, width in zip(pdfs, (10, 500), (480, 640), strict=True):
        for index, path in enumerate(render_pages(pdf, width)):
            sheet.paste(Image.open(path), (x, 10 + 370 * index))
    sheet.save(PICTURES / "adapt-deck.jpg", quality=78)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        draw_example("campaign.py", "adapt-campaign.jpg", 1240)
        draw_example("phone_to_tablet.py", "adapt-tablet.jpg", 1200)
        draw_deck()
