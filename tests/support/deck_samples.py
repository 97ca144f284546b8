"""Slides that use every feature of the deck writer."""

import io
from pathlib import Path

from PIL import ExifTags, Image, ImageDraw

import sdk
from content_samples import bullets, button, caption, card, group, heading, text, title
from sdk import ElementSpec, Span

EXAMPLES = Path(__file__).parents[2] / "examples"
BRAND_TEMPLATE = EXAMPLES / "brand.pptx"
PHOTO = EXAMPLES / "images" / "coffee.jpg"
SLIDE = sdk.Canvas(960, 540)
SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20">'
    b'<rect width="30" height="20" fill="blue"/><rect width="15" height="10" fill="red"/></svg>'
)
_SENTENCE = "Plain, bold, italic, code, struck and a link that is long enough to wrap at the end"


def encode_image(format, orientation=1, mode="RGB", has_location=False):
    """As displayed, it is 3:2 and blue, with a red top left quarter."""
    image = Image.new("RGB", (300, 200), "blue")
    ImageDraw.Draw(image).rectangle((0, 0, 149, 99), "red")
    exif = Image.Exif()
    if orientation == 6:
        image = image.transpose(Image.Transpose.ROTATE_90)
        exif[ExifTags.Base.Orientation] = orientation
    if has_location:
        exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    image.convert(mode).save(file := io.BytesIO(), format, exif=exif)
    return file.getvalue()


def build_picture(source, label="image", **fields):
    return ElementSpec(label=label, image=sdk.Image(source, **fields))


def find_span(sentence, words, **formats):
    start = sentence.index(words)
    return Span(start, start + len(words), **formats)


def build_slide(*elements, **fields):
    return sdk.LayoutSpec(SLIDE, elements, **fields)


def build_talk():
    spans = [
        find_span(_SENTENCE, "bold", bold=True),
        find_span(_SENTENCE, "italic", italic=True),
        find_span(_SENTENCE, "code", code=True),
        find_span(_SENTENCE, "struck", strikethrough=True),
        find_span(_SENTENCE, _SENTENCE[38:], link="https://example.com/a?b=1&c=2"),
    ]
    rows = [["Site", "Meters", "State"], ["North", "12", "Two lines leak, and one is under repair"]]
    return [
        build_slide(
            title("Reducing water use across all of our factories"),
            ElementSpec(label="subtitle", text="Findings and next steps"),
            notes="Welcome.\nState the <goal> & the date.",
        ),
        build_slide(
            title("What we learned from metering every production line last year"),
            bullets(
                "Rinsing takes half of all water, and most of it is used once before it drains\n"
                "\tNight shifts use more\n\t\tMostly on line two\nCooling is next\vby a wide margin"
            ),
        ),
        build_slide(
            title("Steps"),
            bullets("Measure\n\tEach line\nRepair\nReuse", numbers=[9, None, 10, 11]),
            text(_SENTENCE, spans=spans),
        ),
        build_slide(title("Sites"), ElementSpec(label="table", table=rows), caption("In March")),
        build_slide(
            title("A photo beside text"),
            bullets("The first point\nA second point, which needs more than one line"),
            build_picture(PHOTO, alt="A cup of coffee"),
        ),
        build_slide(
            build_picture(PHOTO, "background"),
            title("Text on a photo"),
            text("It has a scrim behind it"),
            button("Read more", link="https://example.com"),
        ),
        build_slide(
            title("Cards"),
            group(
                *(
                    card(build_picture(PHOTO), heading(name), text("One line of detail"))
                    for name in ("Intake", "Filters", "Control")
                )
            ),
        ),
        build_slide(
            title("Quote and code"),
            ElementSpec(label="quote", text="We used to plan the week on Monday."),
            ElementSpec(label="code", text="def read(meter):\n\treturn meter.value\n\nread(m)"),
        ),
        build_slide(title("خطة العمل"), bullets("قياس الاستهلاك (12 موقع).\n\tتحديد التسرب")),
        build_slide(
            title("Two options"),
            group(
                group(heading("Buy"), bullets("Live in a month\nA known price")),
                group(heading("Build"), bullets("Six months\nOurs to change")),
            ),
        ),
    ]
