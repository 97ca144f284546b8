"""A phone screen adapted to a tablet, side by side in tablet.svg."""

from pathlib import Path

import sdk
from sdk import ElementSpec

IMAGES = Path(__file__).parent / "images"
STORIES = [
    ("rocket.jpg", "The launch window opens at dusk", "2 hours ago"),
    ("coffee.jpg", "Where to wait with a coffee", "5 hours ago"),
    ("rocket.jpg", "The best views from the coast", "Yesterday"),
    ("coffee.jpg", "A night shift in mission control", "Monday"),
    ("rocket.jpg", "The forecast improves", "Sunday"),
    ("coffee.jpg", "Breakfast before the countdown", "Saturday"),
]

navbar = ElementSpec(
    label="navbar",
    children=[ElementSpec(label="heading", text="Launches"), ElementSpec(label="icon")],
)
cards = [
    ElementSpec(
        label="card",
        children=[
            ElementSpec(label="image", image=sdk.Image(IMAGES / name)),
            ElementSpec(label="heading", text=headline),
            ElementSpec(label="caption", text=age),
        ],
    )
    for name, headline, age in STORIES
]
title = ElementSpec(label="title", text="This week")
phone = sdk.generate(sdk.LayoutSpec(sdk.Canvas(390, 844), [navbar, title, *cards]), seed=0)
layouts = [phone, sdk.adapt_layout(phone, sdk.Canvas(1180, 844), seed=0)]

sdk.write_layouts(layouts, "tablet.svg")
print("Wrote tablet.svg")
