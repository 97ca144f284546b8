"""The speed of the structured engine, beside a network of LayoutFlow's size in the same run.

python benchmarks/content.py [CASES]

CASES is a JSON Lines file of objects with a `model` and a `spec`. The default is the test samples.
"""

import json
import random
import sys
from pathlib import Path
from statistics import median

import torch

import sdk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from content_samples import SAMPLES
from inputs import build_page
from published import build_layoutflow
from timing import time_call

BASELINE_CORE_COUNT = 2


def read_cases(path):
    cases = map(json.loads, Path(path).read_text().splitlines())
    return [(case["model"], sdk.LayoutSpec.from_dict(case["spec"])) for case in cases]


@torch.inference_mode()
def time_layoutflow():
    """Its CPU time on one thread, divided as if it scaled perfectly. The engine uses one core."""
    torch.set_num_threads(1)
    run_inference = build_layoutflow(1)
    return min(time_call(run_inference) for _ in range(3)) / BASELINE_CORE_COUNT


def main(path=None):
    cases = read_cases(path) if path else list(SAMPLES.values())
    configs = {model: sdk.Config(model=model) for model, _ in cases}
    for config in configs.values():
        sdk.generate(build_page(random.Random(0), 2), config=config)
    times = [time_call(sdk.generate, spec, config=configs[model], seed=0) for model, spec in cases]
    suggest_times = [time_call(sdk.suggest, spec, 4, config=configs[m]) for m, spec in cases]
    baseline = time_layoutflow()
    print(f"LayoutFlow's network: {1000 * baseline:.0f} ms")
    for name, seconds in (
        ("generate, median", median(times)),
        ("generate, slowest", max(times)),
        ("suggest 4, median", median(suggest_times)),
    ):
        print(f"{name}: {1000 * seconds:.1f} ms, {baseline / seconds:.0f} times its speed")


if __name__ == "__main__":
    main(*sys.argv[1:])
