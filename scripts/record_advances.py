"""Record the advance widths that `sdk.text.substitution` uses, in thousandths of an em.

    uv run scripts/record_advances.py

It needs the fonts Carlito, Liberation Sans and Liberation Serif to be installed.
"""

import json
import string
from pathlib import Path

from sdk.text.faces import load_installed_faces

CHARACTERS = f"{string.ascii_letters}{string.digits}{string.punctuation} ßæøł«»°±·‘’“”„–—•…€£©®™"  # noqa: RUF001
METRIC_SOURCES = {"arial": "Liberation Sans", "calibri": "Carlito", "times": "Liberation Serif"}


def measure_advances():
    """For each family: regular, bold, italic and bold italic."""
    tables = {"characters": CHARACTERS}
    for name, family in METRIC_SOURCES.items():
        faces = {
            (face.is_italic, face.weight_range): face.font
            for face in load_installed_faces()
            if face.family == family and face.stretch == 100
        }
        tables[name] = [
            [
                round(1000 * font.get_glyph_h_advance(glyph) / font.scale[0])
                for glyph in map(font.get_nominal_glyph, map(ord, CHARACTERS))
            ]
            for _, font in sorted(faces.items())
        ]
    return tables


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "sdk/text/data/advances.json"
    path.write_text(json.dumps(measure_advances(), separators=(",", ":")) + "\n")
