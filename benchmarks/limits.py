"""Robustness benchmarks, for Linux.

python benchmarks/limits.py edges           each limit, just below and far above, in 4 GB
python benchmarks/limits.py fuzz COUNT      corrupted files of each format
python benchmarks/limits.py memory COUNT    resident memory over many calls
"""

import gzip
import io
import math
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from itertools import cycle, islice, permutations
from pathlib import Path

import sdk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import fuzzing
from helpers import SQUARE, build_numbered_specs
from random_specs import draw_layout, draw_spec

MEMORY_LIMIT, TIME_LIMIT = 4 << 30, 3
CONFIGS = [
    sdk.Config(engine=engine, time_limit=TIME_LIMIT) for engine in ("autoregressive", "diffusion")
]


def make_generate_calls(count, constraints=(), canvas=SQUARE):
    spec = sdk.LayoutSpec(canvas, build_numbered_specs(count), constraints)
    return [lambda config=config: sdk.generate(spec, config=config, seed=0) for config in CONFIGS]


def build_overlapping_layout(count):
    return sdk.Layout(
        SQUARE, [sdk.Element(f"e{k}", "text", k % 7, 0, 60, 60) for k in range(count)]
    )


def make_repair_calls(count):
    return [
        lambda: sdk.repair(
            build_overlapping_layout(count), [sdk.NoOverlap()], time_limit=TIME_LIMIT
        )
    ]


def make_validate_calls(count):
    return [lambda: sdk.validate(build_overlapping_layout(count), [sdk.NoOverlap()])]


def build_star_keep_out(vertex_count):
    points = []
    for index in range(vertex_count):
        angle, radius = 2 * math.pi * index / vertex_count, 300 - 100 * (index % 2)
        points.append((500 + radius * math.cos(angle), 500 + radius * math.sin(angle)))
    return sdk.KeepOut(points)


def build_area_constraints(count):
    pairs = cycle((a, b) for a, b in permutations(range(50), 2) if a < b)
    return [sdk.SameArea(f"e{a}", f"e{b}") for a, b in islice(pairs, count)]


def make_read_calls(content):
    return [lambda: sdk.read_spec(io.BytesIO(content))]


def make_nested_read_calls(depth):
    data = "[" * depth + "]" * depth
    element = f'{{"label": "a", "data": {data}}}'
    return make_read_calls(
        f'{{"canvas": {{"width": 9, "height": 9}}, "elements": [{element}]}}'.encode()
    )


def make_gzip_read_calls(megabytes):
    path = Path(tempfile.mkdtemp(), "blank.json.gz")
    spec = gzip.compress(b'{"canvas": {"width": 9, "height": 9}}')
    path.write_bytes(spec + gzip.compress(b" " * 10**6) * megabytes)
    return [lambda: sdk.read_spec(path)]


# name: (size just below the limit, size far above it, function from a size to the calls to run)
LIMIT_CASES = {
    "elements to generate": (
        50,
        5000,
        lambda n: make_generate_calls(n, [sdk.NoOverlap(4), sdk.Grid(3)]),
    ),
    "elements to repair": (200, 10_000, make_repair_calls),
    "elements to validate": (10_000, 100_000, make_validate_calls),
    "constraints": (10_000, 100_000, lambda n: make_generate_calls(50, build_area_constraints(n))),
    "rules over all pairs": (
        50,
        5000,
        lambda n: make_generate_calls(50, [*map(sdk.NoOverlap, range(n))]),
    ),
    "vertices": (1000, 100_000, lambda n: make_generate_calls(50, [build_star_keep_out(n)])),
    "canvas side": (
        1e9,
        1e300,
        lambda n: make_generate_calls(20, [sdk.NoOverlap()], sdk.Canvas(n, n)),
    ),
    "depth of data": (32, 1_000_000, make_nested_read_calls),
    "megabytes unpacked": (999, 50_000, make_gzip_read_calls),
}


def run_limit_case(name, size):
    for config in CONFIGS:
        sdk.load_model(config)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    outcomes, start_time = [], time.perf_counter()
    try:
        calls = LIMIT_CASES[name][2](size)
    except sdk.SpecError:
        calls, outcomes = [], [f"SpecError in {time.perf_counter() - start_time:.1f} s"]
    for call in calls:
        start_time, outcome = time.perf_counter(), "done"
        try:
            call()
        except sdk.LayoutError as error:
            outcome = type(error).__name__
        outcomes.append(f"{outcome} in {time.perf_counter() - start_time:.1f} s")
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name}, {size:,g}: {'; '.join(outcomes)}; {peak_megabytes} MB", flush=True)


def benchmark_limits(*names):
    for name in names or LIMIT_CASES:
        for size in LIMIT_CASES[name][:2]:
            process = multiprocessing.get_context("spawn").Process(
                target=run_limit_case, args=(name, size)
            )
            process.start()
            process.join(60)
            if process.exitcode != 0:
                process.kill()
                print(f"{name}, {size:,g}: FAILED", flush=True)


def benchmark_fuzzing(count):
    with tempfile.TemporaryDirectory() as directory:
        for format in fuzzing.FORMATS:
            rngs = map(random.Random, range(int(count)))
            read_count = sum(fuzzing.check_reader(rng, format, Path(directory)) for rng in rngs)
            print(f"{format}: {read_count} of {count} read, and the rest rejected", flush=True)


def benchmark_memory(count):
    rng, configs = random.Random(0), cycle(sdk.Config(engine=config.engine) for config in CONFIGS)
    for call_count in range(1, int(count) + 1):
        layout = draw_layout(rng, max_elements=3)
        sdk.generate(
            draw_spec(rng, layout) if call_count % 9 == 0 else layout, config=next(configs)
        )
        if call_count % (int(count) // 10) == 0:
            page_count = int(Path("/proc/self/statm").read_text().split()[1])
            megabytes = page_count * resource.getpagesize() / 2**20
            print(f"{call_count:,} calls: {megabytes:.1f} MB", flush=True)


COMMANDS = {"edges": benchmark_limits, "fuzz": benchmark_fuzzing, "memory": benchmark_memory}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
