"""One spec at phone, tablet and desktop widths, as one responsive page in landing_page.html."""

from pathlib import Path

import attrs

import sdk

WIDTHS = 390, 768, 1280

spec = sdk.read_spec(Path(__file__).parent / "landing_page.json")
specs = [attrs.evolve(spec, canvas=sdk.Canvas(width, None)) for width in WIDTHS]
layouts = sdk.generate_many(specs, config=sdk.Config(model="web"), seed=0)
sdk.write_layouts(layouts, "landing_page.html")
print("Wrote landing_page.html")
