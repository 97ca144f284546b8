"""Corrupted files of every format. A reader must return layouts or raise `LayoutError`."""

import contextlib
import io
import json
import re
import shutil
import zipfile

import attrs

import sdk
from dataset_builders import create_coco
from deck_builders import build_transformed_deck, save_deck
from random_specs import draw_layout, draw_spec

INVALID_TOKENS = [
    *(b"null", b"true", b"[]", b"{}", b'""', b'"x"', b"[[1]]", b'{"a":1}', b"-1", b"0", b"0.5"),
    *(b"1e999", b"NaN", b"9" * 5000, b"1e9", b"\xff", b"\x00", b"", b'"\\ud800"', b"[" * 1200),
]
VALUE = re.compile(rb'"[^"<>]*":?|[-\w.]+')
GROUP = re.compile(rb"\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*/>")
MAGAZINE = b"""<?xml version="1.0" encoding="utf-8"?><annotation><filename>a</filename>
<size><width>225</width><height>300</height></size>
<layout><element label="text" polygon_x="5 50" polygon_y="9 70"/></layout></annotation>"""
RICO = {"bounds": [0, 0, 9, 9], "children": [{"componentLabel": "A", "bounds": [0, 0, 5, 5]}]}
DECK = zipfile.ZipFile(save_deck(build_transformed_deck()))
FORMATS = (
    *("json", "jsonl", "coco", "masks", "yolo", "classes"),
    *("rico", "magazine", "pptx", "spec", "config"),
)
MASKS = create_coco()
MASKS["annotations"][0]["keypoints"] = [12, 12, 2, 0, 0, 0]
MASKS["annotations"][2]["segmentation"] = {"size": [4, 5], "counts": [5, 2, 2, 2, 9]}


def corrupt_content(rng, content):
    for _ in range(rng.randint(1, 3)):
        matches = rng.choice([VALUE, VALUE, GROUP]).finditer(content)
        tokens = [match for match in matches if not match[0].endswith(b":") or rng.random() < 0.1]
        if not tokens or rng.random() < 0.1:
            content = content[: rng.randint(0, len(content))]
            continue
        token, replacement = (
            rng.choice(tokens),
            rng.choice([*INVALID_TOKENS, rng.choice(tokens)[0]]),
        )
        if content.startswith(b"<") and token[0].startswith(b'"'):
            replacement = b'"' + replacement.replace(b'"', b"") + b'"'
        content = content[: token.start()] + replacement + content[token.end() :]
    return content


def _create_valid_content(rng, format):
    layout = draw_layout(rng, max_elements=3)
    if format in ("json", "jsonl", "coco"):
        sdk.write_layouts([layout] * 2, file := io.BytesIO(), format=format)
        return file.getvalue()
    if format == "spec":
        return json.dumps(draw_spec(rng, layout).to_dict()).encode()
    return {
        "masks": json.dumps(MASKS).encode(),
        "yolo": b"0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.1 0.1 0.9\n0 0.1 0.1 0.5 0.1 0.5 0.5 0.1 1.2\n",
        "classes": b"path: x\ntrain: [a]\nnc: 2\nkpt_shape: [2, 2]\nnames:\n  0: cat\n  1: dog\n",
        "rico": json.dumps(RICO).encode(),
        "magazine": MAGAZINE,
        "pptx": DECK.read("ppt/slides/slide1.xml"),
        "config": b'engine = "diffusion"\n[labels]\na = "b"\n[diffusion]\nsteps = 4\n',
    }[format]


def check_reader(rng, format, directory):
    """Returns whether the corrupted file was read without an error."""
    file = io.BytesIO(content := corrupt_content(rng, _create_valid_content(rng, format)))
    with contextlib.suppress(sdk.LayoutError):
        if format in ("spec", "config"):
            (sdk.read_rules if format == "spec" else sdk.read_config)(file)
            return True
        if format in ("yolo", "classes"):
            for part, name in (("yolo", "a.txt"), ("classes", "data.yaml")):
                (directory / name).write_bytes(
                    content if part == format else _create_valid_content(rng, part)
                )
            file, format = directory, "yolo"
        if format == "pptx":
            with zipfile.ZipFile(file := io.BytesIO(), "w") as deck:
                for name in DECK.namelist():
                    deck.writestr(name, content if "slides/slide1.xml" in name else DECK.read(name))
            file.seek(0)
        for layout in sdk.read_layouts(file, format="coco" if format == "masks" else format):
            layout.to_svg(sdk.validate(layout, sdk.slide_rules(layout)))
            sdk.write_layouts(layout, io.BytesIO(), format=rng.choice(["coco", "html", "pptx"]))
            if format != "pptx":
                _write_edited(rng, layout, directory.with_name(f"{directory.name}_output"))
        return True
    return False


def _write_edited(rng, layout, output_directory):
    """The writers use parts of a corrupted file that the reader ignores."""
    elements = [attrs.evolve(element, x=element.x / 2 + 0.1) for element in layout]
    edited = attrs.evolve(layout, elements=[*elements, sdk.Element("", "new", 0, 0, 1, 1)])
    try:
        output_directory.mkdir()
        format = rng.choice([layout.source_format, "yolo"])
        sdk.write_layouts([edited], output_directory / "edited.out", format=format)
    finally:
        shutil.rmtree(output_directory)
