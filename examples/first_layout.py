"""Generate an advertisement from its content, and render it to layout.svg."""

from pathlib import Path

import sdk

PHOTO_PATH = Path(__file__).parent / "images/coffee.jpg"

spec = sdk.LayoutSpec(
    canvas=sdk.Canvas(1200, 628),
    elements=[
        sdk.ElementSpec(label="image", image=sdk.Image(PHOTO_PATH)),
        sdk.ElementSpec(label="title", text="Every second cup is on us"),
        sdk.ElementSpec(label="text", text="Weekdays before nine", optional=True),
        sdk.ElementSpec("buy", "button", text="Find a café"),
    ],
)
layout = sdk.generate(spec, config=sdk.Config(model="poster"), seed=0)

for element in layout.elements:
    print(element.id, element.box)
sdk.write_layouts(layout, "layout.svg")
print("Wrote layout.svg")
