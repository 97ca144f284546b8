"""CPU time and peak memory of each feature, in Python and on the command line, at two sizes.

python benchmarks/features.py [NAME...]

It prints a Markdown table of the rows whose names contain any NAME, or of all rows. Each
measurement runs in a new process. The Python call follows a warm-up call on another input.
"""

import random
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import inputs
import sdk
from timing import measure_process, time_call

TEMPLATE = inputs.EXAMPLES / "brand.pptx"
PAGE_SIZE = sdk.Canvas(612, 792)
WARM_UP_SIZE = 10


class Input(NamedTuple):
    write: Callable
    file_name: str
    unit: str
    read: Callable = Path  # gives the argument of `Feature.call`, and is not timed


class Feature(NamedTuple):
    input: Input
    sizes: tuple[int, int]
    call: Callable
    command: str  # the arguments of layout-sdk; {} is the input file
    expected_status: int = 0


def read_specs(path, template=None):
    return [spec for _, spec in sdk.read_specs(path, template=template)]


def convert_outline(path, template=None):
    slides = sdk.generate_series(read_specs(path, template), seed=0)
    sdk.write_layouts(slides, "out.pptx", template=template)


def repair_deck(path):
    sdk.write_layouts(map(sdk.repair_slide, sdk.read_layouts(path)), "out.pptx")


def adapt_deck(path):
    slides = sdk.read_layouts(path)
    canvas = sdk.Canvas(slides[0].canvas.height * 4 / 3, slides[0].canvas.height)
    sdk.write_layouts([sdk.adapt_layout(slide, canvas, seed=0) for slide in slides], "out.pptx")


def convert_file(path, output, format=None, canvas=None):
    sdk.write_layouts(sdk.read_layouts(path, canvas=canvas), output, format=format)


def define_generation(sizes):
    call = partial(sdk.generate, config=inputs.WEB, seed=0)
    return Feature(PAGE_SPEC, sizes, call, "generate {} --model web --seed 0")


def define_adaptation(source):
    call = partial(sdk.adapt_layout, canvas=sdk.Canvas(390, None), seed=0)
    return Feature(source, (50, 500), call, "adapt {} --canvas 390x --seed 0")


def define_export(source, sizes, output, format, images=False):
    call = partial(sdk.write_layouts, path=output, format=format, images=images)
    return Feature(
        source, sizes, call, f"convert {{}} {output} --to {format}" + " --images" * images
    )


def define_conversion(source, output, format):
    canvas = PAGE_SIZE if source is YOLO else None
    call = partial(convert_file, output=output, format=format, canvas=canvas)
    command = f"convert {{}} {output} --to {format}" + " --canvas 612x792" * bool(canvas)
    return Feature(source, (10_000, 100_000), call, command)


PAGE_SPEC = Input(inputs.write_page_spec, "spec.json", "elements", sdk.read_spec)
PAGE = Input(inputs.write_page, "page.json", "elements", sdk.read_layout)
FLAT_PAGE = Input(inputs.write_flat_page, "page.json", "elements", sdk.read_layout)
GRID = Input(inputs.write_jittered_grid, "grid.json", "boxes", sdk.read_layout)
SCATTER = Input(inputs.write_scattered_boxes, "boxes.json", "boxes", sdk.read_layout)
OUTLINE = Input(inputs.write_outline, "outline.md", "slides")
SLIDE_SPECS = Input(inputs.write_slide_specs, "specs.json", "slides", read_specs)
SLIDES = Input(inputs.write_slides, "slides.json", "slides", sdk.read_layouts)
DECK = Input(inputs.write_defective_deck, "deck.pptx", "slides")
DOCUMENTS = Input(inputs.write_document_pages, "pages.json", "pages", sdk.read_layouts)
COCO = Input(inputs.write_coco, "annotations.json", "images")
YOLO = Input(inputs.write_yolo, "dataset", "images")

FEATURES = {
    "Generate a short page": define_generation((4, 40)),
    "Generate a long page": define_generation((50, 500)),
    "Generate a series": Feature(
        SLIDE_SPECS,
        (10, 300),
        partial(sdk.generate_series, seed=0),
        "generate {} --series --model slides --seed 0",
    ),
    "Markdown to PPTX": Feature(
        OUTLINE, (30, 300), convert_outline, "generate {} --seed 0 -o out.pptx"
    ),
    "Markdown to PPTX on a template": Feature(
        OUTLINE,
        (30, 300),
        partial(convert_outline, template=TEMPLATE),
        f"generate {{}} --seed 0 -o out.pptx --template {shlex.quote(str(TEMPLATE))}",
    ),
    "Adapt a page": define_adaptation(PAGE),
    "Adapt a flat page": define_adaptation(FLAT_PAGE),
    "Adapt a deck": Feature(
        DECK, (10, 100), adapt_deck, "adapt {} --canvas 4:3 --seed 0 -o out.pptx"
    ),
    "Snap a grid": Feature(GRID, (100, 1000), sdk.snap_layout, "snap {}"),
    "Snap scattered boxes": Feature(SCATTER, (100, 1000), sdk.snap_layout, "snap {}"),
    "Check a deck": Feature(
        DECK,
        (30, 300),
        lambda path: [*map(sdk.validate_slide, sdk.read_layouts(path))],
        "validate {}",
        expected_status=1,
    ),
    "Repair a deck": Feature(DECK, (30, 300), repair_deck, "repair {} -o out.pptx"),
    "Render a deck to PNG": Feature(
        DECK, (10, 100), partial(convert_file, output="out.png"), "render {} -o out.png"
    ),
    "Write JSON": define_export(SLIDES, (30, 300), "out.json", "json"),
    "Write SVG": define_export(SLIDES, (15, 150), "out.svg", "svg"),
    "Write PPTX": define_export(SLIDES, (30, 300), "out.pptx", "pptx"),
    "Write PNG": define_export(PAGE, (20, 200), "out.png", "png"),
    "Write HTML": define_export(PAGE, (50, 500), "out.html", "html"),
    "Write COCO with images": define_export(DOCUMENTS, (10, 100), "out/coco.json", "coco", True),
    "Write YOLO with images": define_export(DOCUMENTS, (10, 100), "out", "yolo", True),
    "COCO round trip": define_conversion(COCO, "out.json", "coco"),
    "YOLO round trip": define_conversion(YOLO, "out", "yolo"),
}


def create_input(source, size, seed, root):
    """Returns the path of the input, which rows share."""
    path = root / f"{source.write.__name__}-{size}-{seed}" / source.file_name
    if not path.exists():
        path.parent.mkdir()
        source.write(random.Random(seed), size, path)
    return path


def print_call_time(name, warm_up_path, path):
    """Runs in a process of its own, in an empty directory."""
    feature = FEATURES[name]
    feature.call(feature.input.read(warm_up_path))
    for output in Path().iterdir():
        shutil.rmtree(output) if output.is_dir() else output.unlink()
    print(time_call(feature.call, feature.input.read(path)))


def measure_feature(name, size, root):
    """Returns the CPU seconds of the Python call, and the usage of the command."""
    feature = FEATURES[name]
    warm_up_path = create_input(feature.input, WARM_UP_SIZE, 1, root)
    path = create_input(feature.input, size, 0, root)
    with tempfile.TemporaryDirectory() as directory:
        call = measure_process(__file__, "--call", name, warm_up_path, path, directory=directory)
    arguments = [path if word == "{}" else word for word in shlex.split(feature.command)]
    with tempfile.TemporaryDirectory() as directory:
        command = measure_process(
            "-m", "sdk", *arguments, expected_status=feature.expected_status, directory=directory
        )
    return float(call.stdout), command


def print_table(names, root):
    baseline = min(measure_process("-c", "import torch") for _ in range(2))
    print(f"`import torch`: {baseline.cpu_seconds:.2f} s, {baseline.peak_megabytes:.0f} MB\n")
    print("| Feature | Sizes | Python (ms) | Growth | Command (s) | Ratio | Peak (MB) |")
    print("|---|---|---|---|---|---|---|")
    for name in names:
        feature = FEATURES[name]
        small_size, large_size = feature.sizes
        small_time, small_command = measure_feature(name, small_size, root)
        large_time, large_command = measure_feature(name, large_size, root)
        cells = (
            name,
            f"{small_size:,}; {large_size:,} {feature.input.unit}",
            f"{1000 * small_time:,.0f}; {1000 * large_time:,.0f}",
            f"{large_time / small_time * small_size / large_size:.1f}",
            f"{small_command.cpu_seconds:.2f}; {large_command.cpu_seconds:.2f}",
            f"{small_command.cpu_seconds / baseline.cpu_seconds:.2f}",
            f"{small_command.peak_megabytes:,.0f}; {large_command.peak_megabytes:,.0f}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def main(patterns):
    names = [name for name in FEATURES if any(p.lower() in name.lower() for p in patterns or [""])]
    if not names:
        sys.exit(f"No row matches {patterns}. The rows are: {', '.join(FEATURES)}")
    with tempfile.TemporaryDirectory() as root:
        print_table(names, Path(root))


if __name__ == "__main__":
    print_call_time(*sys.argv[2:]) if sys.argv[1:2] == ["--call"] else main(sys.argv[1:])
