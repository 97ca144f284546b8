"""Draws the pictures of markdown.md. It needs pandoc, LibreOffice and poppler on the PATH.

Usage: uv run docs/draw_markdown.py
"""

import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import sdk
from sdk.text.faces import load_bundled_faces

DOCS = Path(__file__).resolve().parent
EXAMPLES = DOCS.parent / "examples"
sys.path.insert(0, str(DOCS.parent / "tests/support"))

from libreoffice import convert_decks, read_words, render_pages  # noqa: E402

SLIDE_WIDTH, GAP, HEADER_HEIGHT = 480, 10, 36
# Each picture shows the slides that have these texts.
COMPARED_TEXTS = "Where the time goes", "The release checklist"
OVERVIEW_TEXTS = (
    *("Ship on Friday", "A release should not", "Two ways to be careful"),
    *("Build once, promote often", "The ten-minute rule", "Deploying is not releasing"),
)


def write_decks(directory):
    outline, template = EXAMPLES / "talk.md", EXAMPLES / "brand.pptx"
    paths = directory / "pandoc.pptx", directory / "layout-sdk.pptx"
    command = ["pandoc", outline, "-o", paths[0], "--reference-doc", template]
    subprocess.run(command, cwd=EXAMPLES, check=True)
    layouts = sdk.generate_series(sdk.read_specs(outline, template=template), seed=0)
    sdk.write_layouts(layouts, paths[1], template=template)
    return paths


def find_slides(pdf_path, texts):
    """The pictures of the slides on which one of `texts` is visible."""
    pages = [" ".join(word.text for word in words) for words in read_words(pdf_path)]
    paths = render_pages(pdf_path, SLIDE_WIDTH)
    return [path for path, page in zip(paths, pages, strict=True) if any(t in page for t in texts)]


def draw_sheet(rows, headers, name):
    font = ImageFont.truetype(load_bundled_faces()[0].source, 20)
    step_x, step_y = SLIDE_WIDTH + GAP, SLIDE_WIDTH * 9 // 16 + GAP
    top = HEADER_HEIGHT if headers else GAP
    sheet = Image.new("RGB", (GAP + len(rows[0]) * step_x, top + len(rows) * step_y), "#d9d9d9")
    for index, header in enumerate(headers):
        ImageDraw.Draw(sheet).text((GAP + index * step_x, 7), header, "black", font)
    for row_index, row in enumerate(rows):
        for index, path in enumerate(row):
            if path is not None:
                sheet.paste(Image.open(path), (GAP + index * step_x, top + row_index * step_y))
    sheet.save(DOCS / "pictures" / name, quality=82, optimize=True)


def main():
    with tempfile.TemporaryDirectory() as directory:
        pdf_paths = convert_decks(write_decks(Path(directory)), directory)
        columns = [find_slides(path, COMPARED_TEXTS) for path in pdf_paths]
        headers = [path.stem for path in pdf_paths]
        draw_sheet(list(zip_longest(*columns)), headers, "markdown-pandoc.jpg")
        slides = find_slides(pdf_paths[1], OVERVIEW_TEXTS)
        draw_sheet([slides[:3], slides[3:]], [], "markdown-deck.jpg")


if __name__ == "__main__":
    main()
