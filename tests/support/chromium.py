"""Measures and photographs HTML pages in headless Chromium. One launch serves many pages."""

import html
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from itertools import combinations, pairwise
from pathlib import Path

import sdk

BOX_TOLERANCE = 2
_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--hide-scrollbars"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# The frames are not sandboxed, so a script that a page contained would run and set `top.ran`.
_MEASURING_SCRIPT = """
function measure(frame) {
  const page = frame.contentDocument, sections = [...page.querySelectorAll(".sections > section")];
  const listSides = box => [box.left, box.top, box.right, box.bottom];
  const elements = [...page.querySelectorAll("[data-id]")].map(node => {
    const root = node.closest(".page, .poster, .slide, .sections > section, body > *");
    const words = [], walker = page.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    let brokenWordCount = 0;
    while (!node.querySelector("[data-id]") && walker.nextNode()) {
      for (const match of walker.currentNode.data.matchAll(/\\S+/g)) {
        const range = page.createRange();
        range.setStart(walker.currentNode, match.index);
        range.setEnd(walker.currentNode, match.index + match[0].length);
        const boxes = [...range.getClientRects()].filter(box => box.width);
        words.push(...boxes.map(listSides));
        brokenWordCount += /^[A-Za-z]+[.,]?$/.test(match[0]) && boxes.length > 1;
      }
    }
    return {
      id: node.dataset.id,
      section: Math.max(sections.indexOf(node.closest(".sections > section")), 0),
      parent: node.parentElement.closest("[data-id]")?.dataset.id ?? null,
      isVisible: node.getClientRects().length > 0,
      box: listSides(node.getBoundingClientRect()),
      origin: listSides(root.getBoundingClientRect()).slice(0, 2),
      fontSize: parseFloat(frame.contentWindow.getComputedStyle(node).fontSize),
      words, brokenWordCount,
    };
  });
  const {scrollWidth} = page.documentElement;
  const fonts = [...page.fonts].filter(font => font.status === "loaded").map(font => font.family);
  return {width: frame.clientWidth, scrollWidth, elements, fonts, ran: Boolean(top.ran)};
}
onload = () => {
  const results = [...document.querySelectorAll("iframe")].map(frame =>
    JSON.parse(frame.dataset.widths).map(width => {
      frame.style.width = `${width}px`;
      return measure(frame);
    }));
  document.documentElement.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(results);
};
"""


def format_page(layouts):
    sdk.write_layouts(layouts, file := io.BytesIO(), format="html")
    return file.getvalue().decode()


def run_chromium(document, *arguments):
    """Opens the HTML `document`, and returns the standard output."""
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    assert executable, "these tests need chromium on PATH"
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "index.html")
        path.write_text(f'<!doctype html><meta charset="utf-8">{document}', "utf-8")
        command = [executable, *_FLAGS, f"--user-data-dir={directory}/profile", *arguments]
        result = subprocess.run(
            [*command, path.as_uri()], capture_output=True, timeout=600, check=True
        )
    return result.stdout.decode()


def _format_frame(page, style, widths=()):
    attributes = f'style="border: 0; {style}" data-widths="{json.dumps(list(widths))}"'
    return f'<iframe {attributes} srcdoc="{html.escape(page)}"></iframe>'


def measure_pages(jobs):
    """`jobs` has pairs of a page and its viewport widths. Returns a measurement for each width."""
    frames = "".join(_format_frame(page, "height: 800px", widths) for page, widths in jobs)
    output = run_chromium(f"<script>{_MEASURING_SCRIPT}</script>{frames}", "--dump-dom")
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", output, re.DOTALL)[1]))


def save_screenshot(path, views, width, height, scale=1, gap=24):
    """`views` has triples of a page, a viewport width and a height. They are set in rows."""
    frames = "".join(_format_frame(page, f"width: {w}px; height: {h}px") for page, w, h in views)
    style = f"display: flex; flex-wrap: wrap; align-items: start; gap: {gap}px; margin: {gap}px"
    run_chromium(
        f'<body style="{style}; background: #d5d8de">{frames}',
        *(f"--screenshot={path}", f"--window-size={width},{height}"),
        f"--force-device-scale-factor={scale}",
    )


def count_lines(element):
    """The number of lines that have a word."""
    centers = sorted((top + bottom) / 2 for _, top, _, bottom in element["words"])
    steps = (b - a > element["fontSize"] / 2 for a, b in pairwise(centers))
    return sum(steps) + bool(centers)


def find_box_errors(measurement, layout, scale=1, section=0):
    """The elements that are missing, or more than `BOX_TOLERANCE` from their box in `layout`."""
    shown = {e["id"]: e for e in measurement["elements"] if e["section"] == section}
    errors = [f"{id_} is shown" for id_ in layout.omitted if shown.get(id_, {}).get("isVisible")]
    for element in layout:
        if not shown.get(element.id, {}).get("isVisible"):
            errors.append(f"{element.id} is missing")
            continue
        box, origin = shown[element.id]["box"], shown[element.id]["origin"]
        actual = [round(side - start, 1) for side, start in zip(box, origin * 2, strict=True)]
        expected = [scale * s for s in (element.left, element.top, element.right, element.bottom)]
        if any(abs(a - b) > BOX_TOLERANCE for a, b in zip(actual, expected, strict=True)):
            errors.append(f"{element.id} is at {actual}, not {expected}")
    return errors


def find_line_errors(measurement, layout, section=0):
    """The elements whose text has another number of lines than in `layout`."""
    counts = {e["id"]: count_lines(e) for e in measurement["elements"] if e["section"] == section}
    expected = {e.id: sum(bool(line.strip()) for line in e.lines or ()) for e in layout}
    return [
        f"{e.id} has {counts[e.id]} lines, not {expected[e.id]}"
        for e in layout
        if e.lines and e.get_role() != "input" and counts[e.id] != expected[e.id]
    ]


def find_overflows(measurement, layouts):
    """Horizontal scrolling, words and elements that leave their boxes, and overlapping siblings.

    Siblings that overlap in one of `layouts` may do so.
    """
    width, elements = measurement["width"], [e for e in measurement["elements"] if e["isVisible"]]
    errors = ["the page scrolls horizontally"] * (measurement["scrollWidth"] > width)
    boxes = {(e["section"], e["id"]): e["box"] for e in elements}
    siblings = {}
    for e in elements:
        siblings.setdefault((e["section"], e["parent"]), []).append(e)
        parent_box = boxes.get((e["section"], e["parent"]), [0, 0, width, float("inf")])
        if _compute_excess(e["box"], parent_box) > 1:
            errors.append(f"{e['id']} leaves its parent")
        # A word's box spans the font's ascent and descent, which exceed a tight line height.
        words = [[x0, y0 + (y1 - y0) / 5, x1, y1 - (y1 - y0) / 5] for x0, y0, x1, y1 in e["words"]]
        if any(_compute_excess(word, e["box"]) > 1 for word in words):
            errors.append(f"a word leaves {e['id']}")
    for a, b in (pair for group in siblings.values() for pair in combinations(group, 2)):
        if _compute_overlap(a["box"], b["box"]) > 1 and not any(
            _overlap_in(layout, a["id"], b["id"]) for layout in layouts
        ):
            errors.append(f"{a['id']} overlaps {b['id']}")
    return errors


def _compute_excess(inner, outer):
    return max(outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3])


def _compute_overlap(a, b):
    return min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1]))


def _overlap_in(layout, *ids):
    boxes = [[e.left, e.top, e.right, e.bottom] for e in layout if e.id in ids]
    return len(boxes) == 2 and _compute_overlap(*boxes) > 0
