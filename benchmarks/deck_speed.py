"""CPU seconds to read, check, repair and write decks, and to render them with LibreOffice.

    uv run benchmarks/deck_speed.py [DECK...]

Without arguments, it builds decks in which every tenth slide has a collision.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import sdk
from deck_builders import TITLE_ONLY, add_connector, add_slide, save_deck, write_slides
from libreoffice import convert_decks
from slide_builders import add_card, add_filled_table, add_photo, add_words


def build_deck(slide_count):
    deck = None
    for index in range(slide_count):
        deck, slide = add_slide(deck, TITLE_ONLY)
        slide.shapes.title.text = "Annual results"
        cards = [add_card(slide, "card", 40 + 165 * k, 130, 145, 60, text="Step") for k in range(4)]
        add_connector(slide.shapes, "link", *cards[:2])
        add_filled_table(slide, "table", 40, 220, 400, 120)
        add_photo(slide, "photo", 480, 220, 200, 120)
        add_words(slide, "note", 40, 370 if index % 10 else 305, 640, 60)
    return save_deck(deck).getvalue()


def measure_call(call):
    return min(timeit.repeat(call, "gc.enable()", time.process_time, 3, 1))


def measure_subprocesses(call):
    """The least of two runs."""
    totals = [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
    for _ in range(2):
        call()
        totals.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
    return min(totals[1] - totals[0], totals[2] - totals[1])


def measure_steps(content, directory):
    """Each step in Python includes reading, since a deck's scenes are cached after the first."""

    def read():
        return sdk.read_layouts(io.BytesIO(content))

    (path := directory / "deck.pptx").write_bytes(content)
    command = [sys.executable, "-m", "sdk", "validate", path]
    return [
        measure_call(read),
        measure_call(lambda: [sdk.validate_slide(slide) for slide in read()]),
        measure_call(lambda: write_slides([sdk.repair_slide(slide) for slide in read()])),
        measure_subprocesses(lambda: subprocess.run(command, capture_output=True)),
        measure_subprocesses(lambda: convert_decks([path], directory)),
    ]


if __name__ == "__main__":
    decks = {Path(name).name: Path(name).read_bytes() for name in sys.argv[1:]}
    decks = decks or {f"{count} slides": build_deck(count) for count in (30, 300)}
    print("| Deck | Read | Read, check | Read, repair, write | `validate` command | LibreOffice |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as directory:
        for name, content in decks.items():
            seconds = measure_steps(content, Path(directory))
            print(f"| {name} |", *(f"{value:.2f} |" for value in seconds))
