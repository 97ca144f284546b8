"""One advertisement in the 12 standard sizes: a PNG of each, and a sheet of all."""

from pathlib import Path

import sdk

IMAGES = Path(__file__).parent / "images"

cup = sdk.Box(0.28, 0.03, 0.42, 0.75)  # in fractions of the photo; crops keep it
spec = sdk.LayoutSpec(
    sdk.Canvas(1200, 628),
    [
        sdk.ElementSpec(label="image", image=sdk.Image(IMAGES / "coffee.jpg", focus=cup)),
        sdk.ElementSpec(label="logo", image=sdk.Image(IMAGES / "roastery.svg")),
        sdk.ElementSpec(label="title", text="Every second cup is on us"),
        sdk.ElementSpec(label="text", text="Weekdays before nine", optional=True),
        sdk.ElementSpec(label="button", text="Find a café"),
    ],
    theme=sdk.Theme(colors=sdk.Colors(background="#fbf3e8", accent="#8a3b12")),
)
master = sdk.generate(spec, config=sdk.Config(model="poster"), seed=0)
layouts = [sdk.adapt_layout(master, canvas, seed=0) for canvas in sdk.AD_SIZES]

for layout in layouts:
    sdk.write_layouts(layout, f"ad-{layout.canvas.width}x{layout.canvas.height}.png")
sdk.write_layouts(layouts, "campaign.svg")
print(f"Wrote {len(layouts)} PNG files and campaign.svg")
