"""Gate each slide of a generator: check it, repair it, and otherwise ask for less text."""

import io
import warnings

import pptx
from pptx.util import Pt

import sdk

FINDING = "Revenue grew in every region as the new pricing model reached more customers."
TITLE_AND_CONTENT = 1


def generate_deck(title, point_count):
    """Stands for a generator, such as a language model that writes python-pptx code."""
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[TITLE_AND_CONTENT])
    slide.shapes.title.text = title
    slide.placeholders[1].text = "\n".join([FINDING] * point_count)
    source = slide.shapes.add_textbox(Pt(36), Pt(490), Pt(400), Pt(30))
    source.name, source.text = "Source", "Source: company data"
    deck.save(file := io.BytesIO())
    file.seek(0)
    return file


for point_count in (20, 10, 5):
    (slide,) = sdk.read_layouts(generate_deck("Annual results", point_count))
    with warnings.catch_warnings(action="ignore", category=sdk.SlideUnchangedWarning):
        slide = sdk.repair_slide(slide)  # a clean slide comes back as it is
    report = sdk.validate_slide(slide)
    print(f"With {point_count} points: {report}")  # feedback for the generator's next attempt
    if report.ok:
        sdk.write_layouts(slide, "results.pptx")
        break
