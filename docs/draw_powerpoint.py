"""Draws the picture of powerpoint.md. It needs LibreOffice and poppler on the PATH.

Usage: uv run docs/draw_powerpoint.py
"""

import tempfile
from pathlib import Path

from draw_markdown import EXAMPLES, convert_decks, draw_sheet, find_slides

import sdk

TEMPLATES = {"Without a template": None, "On examples/brand.pptx": EXAMPLES / "brand.pptx"}
TEXTS = "Ship on Friday", "A release should not", "A canary schedule"  # of the slides shown


def main():
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{index}.pptx") for index in range(len(TEMPLATES))]
        for path, template in zip(paths, TEMPLATES.values(), strict=True):
            specs = sdk.read_specs(EXAMPLES / "talk.md", template=template)
            sdk.write_layouts(sdk.generate_series(specs, seed=0), path, template=template)
        columns = [find_slides(path, TEXTS) for path in convert_decks(paths, directory)]
        draw_sheet(list(zip(*columns, strict=True)), list(TEMPLATES), "powerpoint-template.jpg")


if __name__ == "__main__":
    main()
