"""Rendering decks with LibreOffice, and reading the words of the result. Lengths are in points."""

import math
import subprocess
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from sdk import Box

_TIMEOUT = 600  # seconds


class Word(NamedTuple):
    text: str
    box: Box  # from the font's ascent to its descent


def convert_decks(paths, output_directory, format="pdf"):
    """Converts all `paths`, whose stems must differ, in one launch. Returns the new paths."""
    output_directory = Path(output_directory).resolve()
    profile = f"-env:UserInstallation={(output_directory / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", format]
    _run_command([*command, "--outdir", output_directory, *paths])
    outputs = [output_directory / f"{Path(path).stem}.{format}" for path in paths]
    missing = [output.name for output in outputs if not output.exists()]
    assert not missing, f"LibreOffice did not write {missing}"
    return outputs


def read_words(pdf_path):
    """A list of `Word` for each page."""
    xml = _run_command(["pdftotext", "-bbox", pdf_path, "-"])
    root = etree.fromstring(xml, etree.XMLParser(recover=True))
    return [list(map(_parse_word, page.iter("{*}word"))) for page in root.iter("{*}page")]


def render_pages(pdf_path, width=640):
    """Writes a PNG of each page, `width` pixels wide, beside `pdf_path`. Returns their paths."""
    directory = Path(pdf_path).with_suffix("")
    directory.mkdir(exist_ok=True)
    for stale_path in directory.glob("page-*.png"):
        stale_path.unlink()
    size = ["-scale-to-x", str(width), "-scale-to-y", "-1"]
    _run_command(["pdftoppm", "-png", *size, pdf_path, directory / "page"])
    return sorted(directory.glob("page-*.png"))


def _parse_word(node):
    left, top, right, bottom = (float(node.get(key)) for key in ("xMin", "yMin", "xMax", "yMax"))
    return Word(node.text or "", Box(left, top, max(right - left, 0), max(bottom - top, 0)))


def _run_command(arguments):
    return subprocess.run(arguments, check=True, capture_output=True, timeout=_TIMEOUT).stdout


def count_lines(words, box):
    """The number of lines that the `words` whose centers are in `box` form."""
    inside = [w.box for w in words if box.contains(Box(w.box.center_x, w.box.center_y, 0, 0))]
    line_count, bottom = 0, -math.inf
    for word in sorted(inside, key=lambda word: word.center_y):
        if word.center_y > bottom:
            line_count, bottom = line_count + 1, word.bottom
    return line_count
