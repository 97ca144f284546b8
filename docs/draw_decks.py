"""Draws the picture of decks.md. It needs LibreOffice and poppler on the PATH.

Usage: uv run docs/draw_decks.py
"""

import tempfile
from itertools import batched
from pathlib import Path

from draw_markdown import EXAMPLES, convert_decks, draw_sheet, find_slides

import sdk

TEXTS = (  # of the slides to show
    *("Ship on Friday", "A release should not", "Where the time goes", "The release checklist"),
)


def main():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "talk.pptx"
        sdk.write_layouts(sdk.generate_series(sdk.read_specs(EXAMPLES / "talk.md")), path)
        (pdf_path,) = convert_decks([path], directory)
        draw_sheet(list(batched(find_slides(pdf_path, TEXTS), 3)), (), "deck.jpg")


if __name__ == "__main__":
    main()
