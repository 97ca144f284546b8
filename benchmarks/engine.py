"""Benchmarks of an engine on the real layouts in FILE, a JSON Lines file.

python benchmarks/engine.py tasks ENGINE MODEL FILE        the six tasks, on three canvases
python benchmarks/engine.py relations ENGINE MODEL FILE    violated relations, before the solver
python benchmarks/engine.py variants ENGINE MODEL FILE     other samplers, and ablations
python benchmarks/engine.py shapes ENGINE MODEL FILE       icon and row sizes, on three canvases
python benchmarks/engine.py structure ENGINE MODEL FILE    mIoU with the hierarchy and other hints
python benchmarks/engine.py curve ENGINE MODEL FILE FEATURES TRAINING    FID against mIoU
"""

import sys
import time
from functools import cmp_to_key
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

import sdk
from sdk.evaluation.protocols import PROTOCOLS
from sdk.evaluation.tasks import TASKS, make_spec

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from helpers import scale_to_canvas

MAX_TEXT_LENGTH = 600
FILLER_TEXT = "Sample text " * (MAX_TEXT_LENGTH // 12)
SINGLE_BEAM = {"backtracking": False, "branches": 1}
UNPRUNED = SINGLE_BEAM | {"constraint_pruning": False, "probability_pruning": False}
VARIANTS = {
    "autoregressive": {
        "default": {},
        "one branch, no backtracking": SINGLE_BEAM,
        "and no pruning": UNPRUNED,
        "and no serialisation": UNPRUNED | {"serialization": False},
    },
    "diffusion": {
        "default": {},
        "four candidates": {"candidates": 4},
        "no guidance": {"guidance": 0},
        "ddim": {"sampler": "ddim"},
        "no projection": {"projection": False},
        "1000 ancestral steps": {"sampler": "ancestral"},
    },
}
# From the most varied samples to the most typical ones.
CURVE_OPTIONS = {
    "autoregressive": [
        {"temperature": 1, "threshold": 0, "branches": 1},
        {"temperature": 0.8, "threshold": 0, "branches": 1},
        {"temperature": 1, "threshold": 0},
        {},
        {"branches": 16},
    ],
    "diffusion": [
        {"temperature": 1, "guidance": 0},
        {},
        {"temperature": 0.35},
        {"temperature": 0.35, "candidates": 4},
    ],
}


def build_specs(task, layouts):
    rng = np.random.default_rng(0)
    return [make_spec(task, layout, rng) for layout in layouts]


def benchmark_tasks(config, layouts):
    for canvas in (None, sdk.Canvas(390, 844), sdk.Canvas(2480, 3508)):
        scaled = [scale_to_canvas(layout, canvas) for layout in layouts] if canvas else layouts
        valid_counts = {}
        for task in TASKS:
            specs = build_specs(task, scaled)
            results = sdk.generate_many(specs, config=config, seed=0, return_exceptions=True)
            valid_counts[task] = sum(
                isinstance(result, sdk.Layout) and sdk.validate(result, spec).ok
                for spec, result in zip(specs, results, strict=True)
            )
        print(f"{canvas or 'own canvas'}: valid of {len(layouts)}: {valid_counts}", flush=True)


def benchmark_relations(config, layouts):
    specs = build_specs("relations", layouts)
    total = sum(len(spec.constraints) for spec in specs)
    reports = map(sdk.validate, sdk.propose(specs, config=config, seed=0), specs)
    violated = sum(len({v.index for v in report.violations} - {None}) for report in reports)
    print(f"{violated} of {total} broken ({violated / total:.3%}), {len(specs)} specs", flush=True)


def replace_options(config, options):
    engine_options = attrs.evolve(getattr(config, config.engine), **options)
    return attrs.evolve(config, **{config.engine: engine_options})


def benchmark_curve(config, layouts, features, training_path):
    """On layouts of four or more elements, as the guards are."""
    real = [layout for layout in layouts if len(layout.elements) >= 4]
    training = [x for x in sdk.read_layouts(training_path) if 4 <= len(x.elements) <= 20]
    training_fid = sdk.measure(training[: len(real)], real, features=features).fid
    specs = build_specs("types", real)
    for options in CURVE_OPTIONS[config.engine]:
        generated = sdk.generate_many(specs, config=replace_options(config, options), seed=0)
        scores = sdk.measure(generated, real, features=features)
        ratio = scores.fid / training_fid
        print(f"{options}: mIoU {scores.miou:.3f}, FID {ratio:.1f} times the training set's")


def benchmark_variants(config, layouts, *names):
    for name in names or VARIANTS[config.engine]:
        variant_config = replace_options(config, VARIANTS[config.engine][name])
        start_time = time.perf_counter()
        proposed = sdk.propose(build_specs("types", layouts), config=variant_config, seed=0)
        milliseconds = 1000 * (time.perf_counter() - start_time) / len(layouts)
        scores = sdk.measure(proposed, layouts)
        print(
            f"{name}: mIoU {scores.miou:.3f}, alignment {scores.alignment:.3f},"
            f" overlap {scores.overlap:.4f}, collisions {scores.collisions:.4f},"
            f" {milliseconds:.1f} ms each",
            flush=True,
        )
        if "ancestral" not in name:  # ancestral sampling would add many minutes
            benchmark_relations(variant_config, layouts)


def benchmark_shapes(config, layouts):
    for canvas in (sdk.Canvas(1440, 2560), sdk.Canvas(390, 844), sdk.Canvas(820, 1180)):
        specs = build_specs("types", [scale_to_canvas(layout, canvas) for layout in layouts])
        generated = sdk.generate_many(specs, config=config, seed=0)
        ratios = [e.width / e.height for layout in generated for e in layout if e.label == "icon"]
        item_lists = [[e for e in layout if e.label == "list_item"] for layout in generated]
        is_equal = [abs(a.height - b.height) <= 1 for rows in item_lists for a, b in pairwise(rows)]
        print(
            f"{canvas}: the median icon is {np.median(ratios):.3f} as wide as high;"
            f" {np.mean(is_equal):.1%} of list rows are within a step of the last one's height"
        )


def sort_in_reading_order(elements):
    """From top to bottom, and from left to right among boxes that share a row."""

    def compare_boxes(a, b):
        is_same_row = min(a.bottom, b.bottom) - max(a.top, b.top) > 0.3 * min(a.height, b.height)
        return a.center_x - b.center_x if is_same_row else a.center_y - b.center_y

    return sorted(sorted(elements, key=lambda e: (e.top, e.left)), key=cmp_to_key(compare_boxes))


def build_nested_specs(layout, rng):
    """For each condition, a spec. Only the last three state the true order of the elements."""
    shuffled = make_spec("types", layout, rng)
    inside = [sdk.Inside(e.id, e.parent) for e in layout if e.parent]
    siblings = {}
    for element in layout:
        siblings.setdefault(element.parent, []).append(element)
    ordered = [e for group in siblings.values() for e in sort_in_reading_order(group)]
    nested = [sdk.ElementSpec(e.id, e.label, parent=e.parent) for e in ordered]
    # A theme makes a spec content even if it is flat, so that its list is the reading order.
    content = sdk.LayoutSpec(layout.canvas, nested, theme=sdk.Theme())
    lengths = {e.id: min(MAX_TEXT_LENGTH, (e.data or {}).get("text_length", 0)) for e in layout}
    with_text = [attrs.evolve(e, text=FILLER_TEXT[: lengths[e.id]] or None) for e in nested]
    ratios = [
        sdk.AspectRatio(e.width / e.height, elements=[e.id])
        for e in layout
        if e.area and e.label in ("image", "icon")
    ]
    return {
        "labels": shuffled,
        "parents, as inside constraints": attrs.evolve(shuffled, constraints=inside),
        "parents and order": content,
        "and text lengths": attrs.evolve(content, elements=with_text),
        "and aspect ratios of images": attrs.evolve(
            content, elements=with_text, constraints=ratios
        ),
    }


def benchmark_structure(config, layouts, seed_count=1):
    """FILE has nested layouts, in which `data.text_length` is the length of an element's text."""
    rng, baseline = np.random.default_rng(0), None
    specs = [build_nested_specs(layout, rng) for layout in layouts]
    for name in specs[0]:
        proposals = (
            sdk.propose([row[name] for row in specs], config=config, seed=seed)
            for seed in range(int(seed_count))
        )
        miou = np.mean([sdk.measure(proposed, layouts).miou for proposed in proposals])
        baseline = baseline or miou
        print(f"{name}: mIoU {miou:.3f}, {miou / baseline:.2f} times that of labels", flush=True)


COMMANDS = {
    "tasks": benchmark_tasks,
    "relations": benchmark_relations,
    "variants": benchmark_variants,
    "shapes": benchmark_shapes,
    "structure": benchmark_structure,
    "curve": benchmark_curve,
}

if __name__ == "__main__":
    command, engine, model, path, *arguments = sys.argv[1:]
    real = PROTOCOLS["layoutformer++"].filter_layouts(sdk.read_layouts(path))
    COMMANDS[command](sdk.Config(engine=engine, model=model), real, *arguments)
