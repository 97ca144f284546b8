"""A Markdown outline, and one slide built in Python, become a deck on a template.

It needs layout-sdk[pptx].
"""

from pathlib import Path

import attrs

import sdk

DIRECTORY = Path(__file__).parent
TEMPLATE = DIRECTORY / "brand.pptx"
HABITS = {
    "Merge daily": "No branch lives longer than a day",
    "Deploy on green": "A passing build goes out without a meeting",
    "Revert first": "Restore the service, then look for the cause",
}


def build_card(heading: str, text: str) -> sdk.ElementSpec:
    children = [
        sdk.ElementSpec(label="heading", text=heading),
        sdk.ElementSpec(label="text", text=text),
    ]
    return sdk.ElementSpec(label="card", children=children)


specs = [spec for _, spec in sdk.read_specs(DIRECTORY / "talk.md", template=TEMPLATE)]
elements = [sdk.ElementSpec(label="title", text="Three habits")]
elements += [build_card(heading, text) for heading, text in HABITS.items()]
specs.insert(-1, attrs.evolve(specs[1], elements=elements, name="habits", notes=None))

slides = sdk.generate_series(specs, seed=0)
sdk.write_layouts(slides, "talk.pptx", template=TEMPLATE)
print(f"Wrote talk.pptx: {len(slides)} slides from {len(specs)} specs")
