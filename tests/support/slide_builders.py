"""Slides with formatted text, pictures and animations, for the tests of the slide checks."""

import io

from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

import sdk
from deck_builders import read_slides

SENTENCE = "Revenue grew in every region as the new pricing model reached more customers. "


def format_text(shape, name, text, size=18, font=None, **body):
    """`body` has attributes of `bodyPr`."""
    shape.name, shape.text = name, text
    shape.text_frame.word_wrap, shape.text_frame.auto_size = True, None
    shape.text_frame._bodyPr.attrib.update({key: str(value) for key, value in body.items()})
    for paragraph in shape.text_frame.paragraphs:
        for run in paragraph.runs:
            run.font.size, run.font.name = Pt(size), font
    return shape


def add_words(slide, name, *box, text=SENTENCE, **options):
    return format_text(slide.shapes.add_textbox(*map(Pt, box)), name, text, **options)


def add_card(slide, name, *box, text="", preset=MSO_SHAPE.RECTANGLE, color="D0DDF0", **options):
    shape = format_text(slide.shapes.add_shape(preset, *map(Pt, box)), name, text, **options)
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor.from_string(color)
    shape.line.fill.background()
    return shape


def add_photo(slide, name, *box, size=None, background="teal", format="PNG"):
    """A circle on `background`, with `size` pixels or else the proportions of `box`."""
    width, height = size or box[2:]
    image = Image.new("RGB" if isinstance(background, str) else "RGBA", (width, height), background)
    ImageDraw.Draw(image).circle((width / 2, height / 2), min(width, height) / 4, "orange")
    image.save(file := io.BytesIO(), format)
    shape = slide.shapes.add_picture(file, *map(Pt, box))
    shape.name = name
    return shape


def add_chart(slide, name, *box):
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Sales", [3, 5])
    shape = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Pt, box), data)
    shape.name = name
    return shape


def add_filled_table(slide, name, *box, row_count=3, text="Value"):
    shape = slide.shapes.add_table(row_count, 3, *map(Pt, box))
    shape.name = name
    for cell in shape.table.iter_cells():
        cell.text = text
    return shape


def parse_drawing(xml):
    """The first element of `xml`, which uses the prefixes a, p and r."""
    return parse_xml(f"<root {nsdecls('a', 'p', 'r')}>{xml}</root>")[0]


def set_alpha(shape, percent):
    color = next(shape.element.spPr.iter("{*}srgbClr"))
    color.append(parse_drawing(f'<a:alpha val="{percent * 1000}"/>'))


def move_to_master(slide, shape):
    master = slide.slide_layout.slide_master
    for blip in shape.element.iter("{*}blip"):
        relationship = slide.part.rels[blip.rEmbed]
        blip.rEmbed = master.part.relate_to(relationship.target_part, relationship.reltype)
    master.shapes.element.append(shape.element)


def animate(slide, *clicks):
    """Each click is a list of effects, such as ("entr", shape) or ("exit", shape, paragraph)."""

    def wrap(content, attributes=""):
        return f"<p:par><p:cTn {attributes}><p:childTnLst>{content}</p:childTnLst></p:cTn></p:par>"

    def format_effect(kind, shape, index=None):
        paragraph = "" if index is None else f'<p:txEl><p:pRg st="{index}" end="{index}"/></p:txEl>'
        target = f'<p:tgtEl><p:spTgt spid="{shape.shape_id}">{paragraph}</p:spTgt></p:tgtEl>'
        tag = "p:animMotion" if kind == "path" else "p:set"
        return wrap(f"<{tag}><p:cBhvr>{target}</p:cBhvr></{tag}>", f'presetClass="{kind}"')

    steps = "".join(wrap(wrap("".join(format_effect(*e) for e in click))) for click in clicks)
    sequence = f"<p:seq><p:cTn><p:childTnLst>{steps}</p:childTnLst></p:cTn></p:seq>"
    slide.element.append(parse_drawing(f"<p:timing><p:tnLst>{wrap(sequence)}</p:tnLst></p:timing>"))


def list_defects(deck_or_slide, priority="required"):
    """The type and the elements of each violation of a slide, or of a deck's first slide."""
    slide = (
        deck_or_slide if isinstance(deck_or_slide, sdk.Layout) else read_slides(deck_or_slide)[0]
    )
    violations = sdk.validate_slide(slide).violations
    return {(v.type, *v.elements) for v in violations if v.priority == priority}
