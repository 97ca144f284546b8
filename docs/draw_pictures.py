"""Renders the figures of generated layouts.

uv run docs/draw_pictures.py content   # after a change to the structured engine or rendering
uv run docs/draw_pictures.py boxes     # after a change to the weights or the sampling
"""

import argparse
import contextlib
import io
import runpy
import tempfile
from pathlib import Path

import attrs
import numpy as np
from PIL import Image, ImageChops

import sdk
from sdk.evaluation.tasks import TASKS, make_spec

PHONE = sdk.Canvas(390, 844)
FIRST_SPEC = sdk.LayoutSpec(
    PHONE,
    [
        sdk.ElementSpec("hero", "image"),
        sdk.ElementSpec("pitch", "text"),
        sdk.ElementSpec("buy", "button", height=48),
    ],
    [sdk.Above("hero", "pitch", gap=16), sdk.Margin(16), sdk.NoOverlap(gap=8)],
)
GALLERY = {
    "mobile-ui": (PHONE, "toolbar icon text image text input input button button text"),
    "document": (sdk.Canvas(612, 792), "figure text title text text title text table text"),
    "slides": (sdk.Canvas(1280, 720), "title body body image"),
    "scene": (sdk.Canvas(1000, 1000), "person person dog frisbee bench"),
}
ENGINES = ("autoregressive", "diffusion")
DOCS_DIRECTORY = Path(__file__).parent
ROOT = DOCS_DIRECTORY.parent
CONTENT_COLUMN_COUNTS = {"poster": 5, "slides": 4, "mobile-ui": 4, "web": 4}
MAX_PNG_WIDTH, MAX_PNG_BYTES = 1800, 300_000


def write_figure(name: str, rows: list[list[tuple[str, sdk.Layout]]]) -> None:
    captioned = [attrs.evolve(layout, name=caption) for row in rows for caption, layout in row]
    sdk.write_layouts(captioned, DOCS_DIRECTORY / f"pictures/{name}.svg", columns=len(rows[0]))


def write_gallery(model: str, canvas: sdk.Canvas, labels: str) -> None:
    """Derives each task's spec from one generated layout, which stands in for a real one."""
    source_spec = sdk.LayoutSpec(canvas, [sdk.ElementSpec(label=label) for label in labels.split()])
    source = sdk.generate(source_spec, config=sdk.Config(model=model), seed=0)
    specs = [make_spec(task, source, np.random.default_rng(0), 12) for task in TASKS]
    rows = []
    for engine in ENGINES:
        config = sdk.Config(engine=engine, model=model)
        for seed in (1, 2):
            seeds = [100 * seed + index for index in range(len(TASKS))]
            layouts = sdk.generate_many(specs, config=config, seed=seeds)
            captions = [f"{engine[:4]}. {task}" for task in TASKS]
            rows.append(list(zip(captions, layouts, strict=True)))
    write_figure(model, rows if canvas != PHONE else [rows[0] + rows[1], rows[2] + rows[3]])


def render_image(layouts: list[sdk.Layout], column_count: int = 1) -> Image.Image:
    sdk.write_layouts(layouts, buffer := io.BytesIO(), format="png", columns=column_count)
    return Image.open(buffer).convert("RGB")


def write_jpeg(name: str, layout: sdk.Layout) -> None:
    render_image([layout]).save(DOCS_DIRECTORY / f"pictures/{name}.jpg", quality=85, subsampling=0)


def write_sheet(name: str, layouts: list[sdk.Layout], column_count: int) -> None:
    """Trims, downscales and quantizes a contact sheet, so that it fits `MAX_PNG_BYTES`."""
    image, path = render_image(layouts, column_count), DOCS_DIRECTORY / f"pictures/{name}.png"
    background = Image.new("RGB", image.size, image.getpixel((0, 0)))
    left, _, right, bottom = ImageChops.difference(image, background).getbbox()
    image = image.crop((0, 0, min(right + left, image.width), min(bottom + left, image.height)))
    for width in range(min(image.width, MAX_PNG_WIDTH), 0, -100):
        resized = image.resize((width, image.height * width // image.width), Image.LANCZOS)
        resized.quantize(method=Image.MAXCOVERAGE, kmeans=2).save(path, optimize=True)
        if path.stat().st_size < MAX_PNG_BYTES:
            return


def run_example(name: str) -> dict:
    """The globals of an example. Its output file is discarded."""
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        return runpy.run_path(str(ROOT / f"examples/{name}.py"))


def write_content_figures() -> None:
    write_jpeg("first-layout", run_example("first_layout")["layout"])
    write_sheet("advertisement", run_example("advertisement")["layouts"], 3)
    page_spec = sdk.read_spec(ROOT / "examples/landing_page.json")
    write_jpeg("landing-page", sdk.generate(page_spec, config=sdk.Config(model="web"), seed=0))
    samples = runpy.run_path(str(ROOT / "tests/support/content_samples.py"))["SAMPLES"]
    for model, column_count in CONTENT_COLUMN_COUNTS.items():
        specs = [spec for sample_model, spec in samples.values() if sample_model == model]
        layouts = sdk.generate_many(specs, config=sdk.Config(model=model), seed=0)
        write_sheet(f"content-{model}", layouts, column_count)


def write_box_figures() -> None:
    write_figure(
        "first-layouts", [[(f"seed {k}", sdk.generate(FIRST_SPEC, seed=k)) for k in range(6)]]
    )
    edited = sdk.Layout(
        sdk.Canvas(400, 240),
        [
            sdk.Element("photo", "image", 16, 16, 170, 208),
            sdk.Element("pitch", "text", 170, 16, 214, 120),
            sdk.Element("buy", "button", 260, 176, 160, 48),
        ],
    )
    constraints = [sdk.NoOverlap(16), sdk.Margin(16)]
    layouts = [edited, sdk.repair(edited, constraints)]
    reports = [sdk.validate(layout, constraints) for layout in layouts]
    sdk.write_layouts(layouts, DOCS_DIRECTORY / "pictures/repair.svg", reports=reports, columns=2)
    for model, (canvas, labels) in GALLERY.items():
        write_gallery(model, canvas, labels)


if __name__ == "__main__":
    writers = {"content": write_content_figures, "boxes": write_box_figures}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figures", choices=writers)
    writers[parser.parse_args().figures]()
