"""One advertisement in five sizes, side by side in advertisements.svg."""

from pathlib import Path

import sdk

PHOTO_PATH = Path(__file__).parent / "images/coffee.jpg"
SIZES = [(160, 600), (300, 600), (300, 250), (970, 250), (320, 50)]

theme = sdk.Theme(colors=sdk.Colors(background="#fbf3e8", accent="#8a3b12"))
cup = sdk.Box(0.28, 0.03, 0.42, 0.75)  # in fractions of the photo; crops keep it
elements = [
    sdk.ElementSpec(label="image", image=sdk.Image(PHOTO_PATH, focus=cup)),
    sdk.ElementSpec(label="title", text="Every second cup is on us"),
    sdk.ElementSpec(label="text", text="Weekdays before nine", optional=True),
    sdk.ElementSpec(label="button", text="Find a café"),
]
specs = [
    sdk.LayoutSpec(sdk.Canvas(width, height), elements, name=f"{width} x {height}", theme=theme)
    for width, height in SIZES
]

layouts = sdk.generate_many(specs, config=sdk.Config(model="poster"), seed=0)
sdk.write_layouts(layouts, "advertisements.svg", columns=3)
print("Wrote advertisements.svg")
