"""The error of the lines that `validate_slide` measures, against two references.

    uv run benchmarks/slide_text.py DECK...

LibreOffice's rendering gives the position of each line. It is a reference only for fonts that it
has, so text in other fonts is skipped, as is text that it shrinks or centers and PowerPoint does
not. PowerPoint gives the height of each box that it resized to fit its text, in any font.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import sdk
from libreoffice import convert_decks, read_words
from line_comparison import compare_lines
from sdk.io.pptx.scene.building import build_scene


def compare_heights(slides, counts):
    """Counts the fitted boxes by whether their height is within half a line of the stored one."""
    for slide in slides:
        versions = (build_scene(slide, bias).shapes for bias in (-1, 0, 1))
        for shapes in zip(*versions, strict=True):
            text = shapes[1].text
            if text and text.body.autofit == "spAutoFit" and shapes[1].layer == "slide":
                narrow, nominal, wide = (s.text.height - text.frame.height for s in shapes)
                limit = min(line.size for line in text.lines) * 0.6
                counts["boxes"] += 1
                counts["equal"] += abs(nominal) <= limit
                counts["bounded"] += narrow <= limit and wide >= -limit


def main(paths):
    errors, counts = [], Counter()
    with tempfile.TemporaryDirectory() as directory:
        for path, pdf_path in zip(paths, convert_decks(paths, directory), strict=True):
            slides = sdk.read_layouts(path)
            compare_heights(slides, counts)
            if len(pages := read_words(pdf_path)) == len(slides):  # else some slides are hidden
                for slide, words in zip(slides, pages, strict=True):
                    errors += compare_lines(build_scene(slide), words)
    matched = np.abs([error for error in errors if error is not None])
    print(f"{len(matched) / len(errors):.1%} of {len(errors)} lines have the same words")
    print("| Error in points | Median | 90th percentile | 99th percentile |\n|---|---|---|---|")
    for name, column in zip(("Left", "Right", "Vertical"), matched.T, strict=True):
        print(f"| {name} |", *(f"{value:.1f} |" for value in np.percentile(column, [50, 90, 99])))
    print(
        f"Of {counts['boxes']} fitted boxes, {counts['equal']} have PowerPoint's height, and for"
        f" {counts['bounded']} it is within the allowance"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
