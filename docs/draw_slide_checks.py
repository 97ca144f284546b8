"""Redraws the picture of slide-checks.md: two slides with defects, and their repairs."""

import io
from pathlib import Path

import attrs
import pptx
from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

import sdk

DOCS_DIRECTORY = Path(__file__).parent


def add_slide(deck, title):
    layouts = [layout for layout in deck.slide_layouts if layout.name == "Title Only"]
    slide = deck.slides.add_slide(layouts[0])
    slide.shapes.title.text = title
    return slide.shapes


def set_text(shape, name, text, size):
    shape.name, shape.text, shape.text_frame.word_wrap = name, text, True
    for paragraph in shape.text_frame.paragraphs:
        paragraph.runs[0].font.size = Pt(size)
        paragraph.runs[0].font.color.rgb = RGBColor.from_string("1c2830")


def add_text(shapes, name, text, size, *box):
    set_text(shapes.add_textbox(*map(Pt, box)), name, text, size)


def draw_landscape():
    image = Image.new("RGB", (1200, 800), "#bfe0f5")
    draw = ImageDraw.Draw(image)
    draw.circle((900, 220), 120, "#ffd45e")
    draw.polygon([(0, 620), (380, 240), (820, 800), (0, 800)], "#4f7f8f")
    draw.polygon([(300, 800), (820, 430), (1200, 680), (1200, 800)], "#2f5d50")
    image.save(file := io.BytesIO(), "PNG")
    return file


def build_deck():
    deck = pptx.Presentation(DOCS_DIRECTORY.parent / "examples/brand.pptx")
    shapes = add_slide(deck, "Bookings grew in every quarter")
    data = CategoryChartData()
    data.categories = ["Q1", "Q2", "Q3", "Q4"]
    data.add_series("Huts", (31, 44, 58, 66))
    data.add_series("Tours", (18, 25, 41, 52))
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Pt, (50, 140, 470, 300)), data)
    card = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *map(Pt, (580, 200, 300, 80)))
    card.fill.solid()
    card.fill.fore_color.rgb = RGBColor.from_string("d5ecea")
    text = "Guided tours almost tripled, and huts were full on every weekend from June to October"
    set_text(card, "Summary", text, 24)
    add_text(shapes, "Source", "Source: booking records, all regions", 5, 80, 440, 400, 30)

    shapes = add_slide(deck, "Three new routes open in May")
    text = "The ridge route links four huts in five days, and needs no climbing gear"
    add_text(shapes, "Ridge", text, 24, 60, 160, 470, 80)
    add_text(shapes, "Lake", "The lake route suits families", 24, 60, 270, 420, 40)
    add_text(shapes, "Pass", "The pass route opens last", 24, 60, 284, 420, 40)
    shapes.add_picture(draw_landscape(), *map(Pt, (570, 160, 330, 290))).name = "Photo"
    deck.save(file := io.BytesIO())
    file.seek(0)
    return file


if __name__ == "__main__":
    slides = sdk.read_layouts(build_deck())[-2:]
    slides += [attrs.evolve(sdk.repair_slide(s), name=f"{s.name}, repaired") for s in slides]
    reports = [sdk.validate_slide(slide) for slide in slides]
    sdk.write_layouts(slides, DOCS_DIRECTORY / "pictures/slide-checks.svg", reports=reports)
