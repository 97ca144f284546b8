"""Timings of the public functions, compared with baseline networks timed in the same run.

python benchmarks/speed.py calls SCREENS CASES [DEVICE]    latency of one spec
python benchmarks/speed.py batches SCREENS [DEVICE]        throughput in layouts per second
python benchmarks/speed.py growth SCREENS                  scaling to ten times the typical input
python benchmarks/speed.py processes SCREENS               cold starts, memory and training

SCREENS contains app screens of 3 to 50 elements, and CASES is a directory with solvable.jsonl.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import attrs
import numpy as np

import sdk
from sdk.evaluation.tasks import make_spec

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from published import build_layoutdm, build_layoutflow, build_layoutformer, time_baseline
from random_specs import draw_constraint

SAMPLE_COUNT = 30
BASELINES = {"autoregressive": build_layoutformer, "diffusion": build_layoutdm}
RNG = np.random.default_rng(0)


def time_call(function, *arguments, **keywords):
    start_time = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start_time


def print_latency(name, times, baseline=None):
    median, p95 = np.percentile(times, [50, 95]) * 1000
    ratio = f", {1000 * baseline / median:.0f} times the baseline's speed" if baseline else ""
    print(f"{name}: median {median:.1f} ms, 95th percentile {p95:.1f} ms{ratio}", flush=True)


def select_screens(layouts, element_count, max_count=SAMPLE_COUNT):
    """Returns the first `max_count` valid layouts that have `element_count` elements."""
    matching = (layout for layout in layouts if len(layout.elements) == element_count)
    return list(islice((layout for layout in matching if sdk.validate(layout).ok), max_count))


def build_dense_spec(layout, constraint_count):
    """Builds a spec with constraints of every type, all of which `layout` satisfies."""
    rng, constraints = random.Random(0), []
    layout = attrs.evolve(layout, elements=[element for element in layout if element.area])
    while len(constraints) < constraint_count:
        if sdk.validate(layout, [constraint := draw_constraint(rng, layout)], tolerance=1e-9).ok:
            constraints.append(constraint)
    elements = [sdk.ElementSpec(element.id, element.label) for element in layout]
    return sdk.LayoutSpec(layout.canvas, elements, constraints)


def benchmark_latency(path, cases_directory, device="cpu"):
    layouts = sdk.read_layouts(path)
    screens = {
        count: select_screens(layouts, count, SAMPLE_COUNT if count < 20 else 10)
        for count in (3, 10, 20, 50)
    }
    specs = {
        (count, task): [build_spec(layout) for layout in real]
        for count, real in screens.items()
        for task, build_spec in (
            ("types", partial(make_spec, "types", rng=RNG)),
            ("relations", partial(make_spec, "relations", rng=RNG)),
            ("dense", partial(build_dense_spec, constraint_count=2 * count)),
        )
    }
    cases = map(json.loads, Path(cases_directory, "solvable.jsonl").read_text().splitlines())
    cases = [case for case in cases if 9 <= len(case["spec"]["elements"]) <= 11]
    for engine, build_baseline in BASELINES.items():
        config = sdk.Config(engine=engine, device=device, time_limit=60)
        configs = {case["model"]: attrs.evolve(config, model=case["model"]) for case in cases}
        for model_config in (config, *configs.values()):
            sdk.load_model(model_config)
        # A shared machine's speed drifts, so the baseline is timed before and after the calls.
        baseline = time_baseline(build_baseline, device)
        time_seeded = partial(time_call, config=config, seed=0)
        time_generate = partial(time_seeded, sdk.generate)
        times = {key: [*map(time_generate, specs[key])] for key in specs if key[0] == 10}
        times[10, "cases"] = [
            time_generate(sdk.LayoutSpec.from_dict(case["spec"]), config=configs[case["model"]])
            for case in cases
        ]
        baseline = min(baseline, time_baseline(build_baseline, device))
        print(f"{engine} on {device}; its paper's network: {1000 * baseline:.0f} ms")
        for count, task in sorted({*specs, *times}):
            durations = times.get((count, task)) or [*map(time_generate, specs[count, task])]
            print_latency(
                f"generate, {count} elements, {task}", durations, baseline * (count == 10)
            )
        durations = [time_seeded(sdk.suggest, spec, 4) for spec in specs[10, "types"]]
        print_latency("suggest 4, 10 elements", durations)
        durations = [time_seeded(sdk.refine, layout) for layout in screens[10]]
        print_latency("refine, 10 elements", durations)
    for count, real in screens.items():
        pairs = list(zip(real, specs[count, "dense"], strict=True))
        durations = [
            time_call(sdk.validate, layout, spec.constraints[:count]) for layout, spec in pairs
        ]
        print_latency(f"validate, {count} elements, {count} constraints", durations)
        durations = [
            time_call(sdk.repair, move_first_off_canvas(layout), spec.constraints, time_limit=60)
            for layout, spec in pairs
        ]
        print_latency(f"repair, {count} elements, dense", durations)


def move_first_off_canvas(layout):
    first, *others = layout.elements
    return attrs.evolve(layout, elements=[attrs.evolve(first, x=-30), *others])


def build_types_specs(path, spec_count):
    real = select_screens(sdk.read_layouts(path), 10, spec_count)
    return [make_spec("types", real[k % len(real)], RNG) for k in range(spec_count)]


def benchmark_throughput(path, device="cpu"):
    specs = build_types_specs(path, 1000 if device == "cpu" else 20_000)
    baseline = 32 / min(time_baseline(build_layoutflow, device) for _ in range(2))
    print(f"LayoutFlow's network on {device}: {baseline:.1f} a second")
    for engine in BASELINES:
        config = sdk.Config(engine=engine, device=device)
        sdk.load_model(config)
        for function, batch in ((sdk.generate_many, specs[:1000]), (sdk.propose, specs)):
            rate = len(batch) / time_call(function, batch, config=config, seed=0)
            name = f"{engine}, {function.__name__} of {len(batch):,}"
            print(f"{name}: {rate:.0f} a second, {rate / baseline:.0f} times the baseline's")


def build_tiled_layout(count):
    elements = [
        sdk.Element(f"e{k}", "text", k % 100 * 10, k // 100 * 10, 8, 8) for k in range(count)
    ]
    return sdk.Layout(sdk.Canvas(1000, 1000), elements)


def compare_input_sizes(name, size, function, build_inputs):
    """Prints the median time of `function` over `build_inputs(size)`, and at ten times `size`."""
    small, large = (
        np.median([time_call(function, argument) for argument in build_inputs(count)])
        for count in (size, 10 * size)
    )
    print(f"{name}, {size:,} and {10 * size:,}: {small:.3f} s, {large / small:.1f} times it")


def benchmark_scaling(path):
    layouts, specs = sdk.read_layouts(path), build_types_specs(path, 2000)
    screens, constraints = select_screens(layouts, 10, 10), [sdk.NoOverlap(2), sdk.Margin(0)]
    compare_input_sizes(
        "validate, elements",
        1000,
        lambda layout: sdk.validate(layout, constraints),
        lambda count: [build_tiled_layout(count)] * 5,
    )
    compare_input_sizes(
        "repair, elements",
        20,
        lambda layout: sdk.repair(layout, constraints),
        lambda count: [move_first_off_canvas(build_tiled_layout(count))] * 3,
    )

    def build_dense_specs(constraint_count):
        return [build_dense_spec(layout, constraint_count) for layout in screens]

    def build_sized_specs(element_count):
        real = select_screens(layouts, element_count, 10)
        return [make_spec("types", layout, RNG) for layout in real]

    for engine in BASELINES:
        sdk.load_model(config := sdk.Config(engine=engine, time_limit=60))
        for name, size, function, build_inputs in (
            ("batch", 200, sdk.generate_many, lambda count: [specs[:count]]),
            ("constraints", 20, sdk.generate, build_dense_specs),
            ("elements", 5, sdk.generate, build_sized_specs),
        ):
            seeded_function = partial(function, config=config, seed=0)
            compare_input_sizes(f"{engine}, {name}", size, seeded_function, build_inputs)


# A child process inherits its parent's peak RSS, so a small process has to launch it.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def measure_process(name, *arguments, repeats=3):
    """Prints the median time and peak memory of a new Python process run with `arguments`."""
    command = [sys.executable, "-c", LAUNCHER, *arguments]
    runs = [[*map(float, subprocess.check_output(command).split())] for _ in range(repeats)]
    print("{}: {:.2f} s, {:.0f} MB".format(name, *np.median(runs, 0)), flush=True)


def benchmark_processes(path):
    layout_code = "sdk.Layout(sdk.Canvas(9, 9), [sdk.Element('a', 'text', 1, 1, 1, 1)])"
    validate_code = f"import sdk; sdk.validate({layout_code}, [sdk.NoOverlap()])"
    measure_process("import torch", "-c", "import torch")
    measure_process("import and validate", "-c", validate_code)
    with tempfile.TemporaryDirectory() as directory:
        spec_path, dataset_path = Path(directory, "spec.json"), Path(directory, "dataset.json")
        layouts = sdk.read_layouts(path)
        spec = make_spec("relations", select_screens(layouts, 10)[0], RNG)
        spec_path.write_text(json.dumps(spec.to_dict()))
        dataset_path.write_text(json.dumps([layout.to_dict() for layout in layouts[:600]]))
        spec_code = f"sdk.read_spec({str(spec_path)!r})"
        for engine in BASELINES:
            settings = f"config=sdk.Config(engine={engine!r}), seed=0"
            for name, call, repeats in (
                ("generate", f"generate({spec_code}, {settings})", 3),
                ("generate_many of 300", f"generate_many([{spec_code}] * 300, {settings})", 1),
            ):
                code = f"import sdk; sdk.{call}"
                measure_process(f"{engine}, import and {name}", "-c", code, repeats=repeats)
            arguments = ["-m", "sdk", "generate", spec_path, "--engine", engine]
            measure_process(f"{engine}, layout-sdk generate", *arguments)
            arguments = ["-m", "layout_sdk_engines.training", dataset_path, "--engine", engine]
            arguments += ["--steps", "50", "--out", Path(directory, "model")]
            measure_process(f"{engine}, 50 steps of training", *arguments, repeats=1)


COMMANDS = {
    "calls": benchmark_latency,
    "batches": benchmark_throughput,
    "growth": benchmark_scaling,
    "processes": benchmark_processes,
}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
