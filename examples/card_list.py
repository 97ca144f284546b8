"""A list of cards inside a phone's safe area, which excludes the notch and home bar."""

from pathlib import Path

import sdk

PHOTO = sdk.Image(Path(__file__).parent / "images/coffee.jpg")
SAFE_AREA = [47, 16, 34, 16]  # top, right, bottom, left
DRINKS = [
    ("Espresso", "A double shot of the house blend", "€2.40"),
    ("Macchiato", "With a spoonful of foam", "€2.70"),
    ("Cortado", "Equal parts of espresso and steamed milk, served in a small cup", "€3.10"),
    ("Ristretto", "Short and sweet", "€2.40"),
]

cards = [
    sdk.ElementSpec(
        label="card",
        children=[
            sdk.ElementSpec(label="image", image=PHOTO),
            sdk.ElementSpec(label="heading", text=name),
            sdk.ElementSpec(label="text", text=description),
            sdk.ElementSpec(label="caption", text=price),
        ],
    )
    for name, description, price in DRINKS
]
title = sdk.ElementSpec(label="title", text="Today's menu")
order = sdk.ElementSpec(label="button", text="Start an order")
spec = sdk.LayoutSpec(sdk.Canvas(390, 844), [title, *cards, order], [sdk.Margin(SAFE_AREA)])

layout = sdk.generate(spec, seed=0)
sdk.write_layouts(layout, "cards.svg")
print("Wrote cards.svg")
