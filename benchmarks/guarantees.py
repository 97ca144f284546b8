"""Success rates and timings of the guarantees.

python benchmarks/guarantees.py cases DIRECTORY     solvable.jsonl and unsolvable.jsonl
python benchmarks/guarantees.py repair DIRECTORY    perturb one box of each solution
python benchmarks/guarantees.py random COUNT        random specs, with random proposals
"""

import json
import random
import sys
import time
from pathlib import Path

import attrs
import numpy as np

import sdk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import properties
from helpers import RandomEngine, compute_displacement

OFFSET = 30
ENGINES = ("autoregressive", "diffusion")
# Replaces the tests' configuration with one that has the default time limit.
properties.RANDOM_ENGINE_CONFIG = sdk.Config(engine=RandomEngine())


def read_cases(directory, name):
    lines = Path(directory, f"{name}.jsonl").read_text().splitlines()
    return [(case, sdk.LayoutSpec.from_dict(case["spec"])) for case in map(json.loads, lines)]


def format_percentiles(values, scale=1):
    median, p95, maximum = np.percentile(values, [50, 95, 100]) * scale
    return f"median {median:.1f}, 95th percentile {p95:.1f}, max {maximum:.1f}"


def benchmark_cases(directory):
    solvable = read_cases(directory, "solvable")
    accepted_count = sum(
        sdk.validate(sdk.Layout.from_dict(case["solution"]), spec).ok for case, spec in solvable
    )
    print(f"the validator accepts {accepted_count} of {len(solvable)} solutions")
    for engine in (*ENGINES, "random boxes"):
        times, distances, valid_count, valid_proposal_count = [], [], 0, 0
        for seed, (case, spec) in enumerate(solvable):
            config = properties.RANDOM_ENGINE_CONFIG
            if engine in ENGINES:
                config = sdk.Config(engine=engine, model=case["model"])
            (proposed,) = sdk.propose([spec], config=config, seed=[seed])
            start_time = time.perf_counter()
            layout = sdk.generate(spec, config=config, seed=seed)
            times.append(time.perf_counter() - start_time)
            valid_count += sdk.validate(layout, spec).ok
            valid_proposal_count += sdk.validate(proposed, spec).ok
            distances.append(compute_displacement(proposed, layout) / len(layout.elements))
        counts = f"{valid_count} valid, {valid_proposal_count} before the solver"
        print(f"{engine}: {counts}; ms {format_percentiles(times, 1000)}")
        print(f"  distance moved for each element: {format_percentiles(distances)}")
    unsolvable = read_cases(directory, "unsolvable")
    for case, spec in unsolvable:
        for engine in ENGINES:
            properties.assert_minimal_conflict(spec, sdk.Config(engine=engine, model=case["model"]))
    print(f"all {len(unsolvable)} unsolvable specs give a minimal conflict")


def benchmark_repair(directory):
    rng, distances, times = random.Random(0), [], []
    for case, spec in read_cases(directory, "solvable") * 5:
        elements = list(sdk.Layout.from_dict(case["solution"]).elements)
        index, axis = rng.randrange(len(elements)), rng.choice("xy")
        coordinate = getattr(elements[index], axis) + rng.choice([-OFFSET, OFFSET])
        elements[index] = attrs.evolve(elements[index], **{axis: coordinate})
        perturbed = sdk.Layout(spec.canvas, elements)
        if not sdk.validate(perturbed, spec).ok:
            start_time = time.perf_counter()
            distances.append(compute_displacement(perturbed, sdk.repair(perturbed, spec)))
            times.append(time.perf_counter() - start_time)
    success_rate = np.mean(np.array(distances) <= 2 * OFFSET)
    print(
        f"{len(distances)} invalid perturbations; {success_rate:.1%} repaired within {2 * OFFSET}"
    )
    print(f"distance {format_percentiles(distances)}; ms {format_percentiles(times, 1000)}")


def benchmark_random(count):
    for check, fraction in (("generate", 1), ("repair", 1), ("conflict", 0.1)):
        times, failures = [], []
        for seed in range(round(int(count) * fraction)):
            start_time = time.perf_counter()
            try:
                getattr(properties, f"check_{check}")(random.Random(seed))
            except (Exception, properties.pytest.fail.Exception) as error:
                failures.append(seed)
                print(f"{check} {seed}: {error!r}", flush=True)
            times.append(time.perf_counter() - start_time)
        summary = f"{len(failures)} of {len(times)} failed; ms {format_percentiles(times, 1000)}"
        print(f"{check}: {summary}", flush=True)


COMMANDS = {"cases": benchmark_cases, "repair": benchmark_repair, "random": benchmark_random}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](sys.argv[2])
