"""Redraws the pictures of snapping.md and synthetic-data.md."""

import random
import tempfile
from pathlib import Path

import attrs
from PIL import Image, ImageDraw

import sdk

PICTURES = Path(__file__).parent / "pictures"


def draw_snapping():
    rows, rng = [("title", 40, 30, 640, 50)], random.Random(1)
    for x in (40, 260, 480):
        rows += [("card", x, 110, 200, 250), ("icon", x + 20, 130, 56, 56)]
        rows += [("text", x + 20, 206, 160, 70), ("button", x + 20, 296, 120, 44)]
    elements = []
    for label, *box in rows:
        x, y, width, height = (value + rng.randint(-4, 4) for value in box)
        elements.append(sdk.Element("", label, x, y, width, width if label == "icon" else height))
    rough = sdk.Layout(sdk.Canvas(720, 400), elements, "before")
    tidy = attrs.evolve(sdk.snap_layout(rough), name="after")
    sdk.write_layouts([rough, tidy], PICTURES / "snap.svg", columns=2)


def draw_synthetic_pages():
    spec = sdk.LayoutSpec(sdk.Canvas(612, 792), [], [sdk.NoOverlap()], sdk.Extra(4, 14))
    pages = sdk.generate_many([spec] * 24, config=sdk.Config(model="document"), seed=0)
    pages = sorted(pages, key=lambda page: -len({element.label for element in page}))[:4]
    sheet = Image.new("RGB", (4 * 620 + 8, 808), "#888")
    with tempfile.TemporaryDirectory() as directory:
        sdk.write_layouts(pages, directory, format="yolo", images=True)
        for index, path in enumerate(sorted(Path(directory, "images").iterdir())):
            with Image.open(path) as image:
                for e in pages[index] if index == 3 else ():
                    ImageDraw.Draw(image).rectangle((e.x, e.y, e.right, e.bottom), None, "red", 2)
                sheet.paste(image, (8 + 620 * index, 8))
    sheet.reduce(2).save(PICTURES / "synthetic-pages.jpg", quality=78)


if __name__ == "__main__":
    draw_snapping()
    draw_synthetic_pages()
