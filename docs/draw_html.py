"""Renders the figure of html.md: examples/responsive_page.py in Chromium, at three widths.

uv run docs/draw_html.py
"""

import contextlib
import runpy
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
GAP, FIGURE_WIDTH = 32, 1500


def main() -> None:
    save_screenshot = runpy.run_path(str(ROOT / "tests/support/chromium.py"))["save_screenshot"]
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        layouts = runpy.run_path(str(ROOT / "examples/responsive_page.py"))["layouts"]
        page = Path("landing_page.html").read_text("utf-8")
        views = [(page, layout.canvas.width, layout.canvas.height) for layout in layouts]
        width = round(sum(view[1] + GAP for view in views)) + GAP
        height = round(max(view[2] for view in views)) + 2 * GAP
        save_screenshot(Path("page.png").resolve(), views, width, height, gap=GAP)
        figure = Image.open("page.png").convert("RGB")
    figure.thumbnail((FIGURE_WIDTH, FIGURE_WIDTH), Image.Resampling.LANCZOS)
    figure.save(ROOT / "docs/pictures/responsive-page.jpg", quality=82, optimize=True)


if __name__ == "__main__":
    main()
