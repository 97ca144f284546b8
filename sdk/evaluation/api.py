"""The public functions that evaluate layout quality."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ..config import Config
from ..domain.field_types import Choice, Number
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..domain.value import validate_argument
from ..errors import SpecError
from ..io.atomic_write import write_atomic
from ..io.sources import FilePath
from ..metrics.boxes import LabeledBoxes
from ..metrics.similarity import compute_variety, group_by_labels
from ..pipeline.api import generate_many, propose, resolve_seeds
from ..validation.validator import validate
from .lookup_baseline import retrieve_nearest
from .protocols import PROTOCOLS, EvaluationProtocol
from .scores import Scorer, Scores
from .tasks import TASKS, make_spec

if TYPE_CHECKING:
    from .features import FeatureNetwork

_GUARD_MIN_ELEMENTS = 4
_VARIETY_SAMPLE_SIZE = 1000
_PROGRESS_INTERVAL = 1024  # specs
_Progress = Callable[[int, int], None]


@attrs.frozen
class Evaluation:
    """Rows are named "engine" and "real", and with training layouts "lookup" and "training".

    `guards` has the same rows for layouts of four or more elements, on the types task only.
    """

    task: str
    protocol: str
    rows: Mapping[str, Scores]
    guards: Mapping[str, Scores]

    def to_dict(self) -> dict[str, Any]:
        tables = {"rows": self.rows, "guards": self.guards}
        return {"task": self.task, "protocol": self.protocol} | {
            key: {name: scores.to_dict() for name, scores in rows.items()}
            for key, rows in tables.items()
            if rows
        }


def measure(
    generated: Iterable[Layout],
    real: Iterable[Layout],
    *,
    protocol: str = "layoutformer++",
    training: Iterable[Layout] | None = None,
    features: FilePath | None = None,
) -> Scores:
    """Scores the `generated` layouts, from any source, against the `real` layouts."""
    scheme = _get_protocol(protocol)
    boxes = scheme.extract_boxes(_select_layouts("generated", generated, scheme))
    groups = group_by_labels(_extract_training_boxes(training, scheme))
    references = scheme.extract_boxes(_select_layouts("real", real, scheme))
    return Scorer(scheme, references, groups, _load_network(features)).score_layouts(boxes)


def evaluate(
    real: Iterable[Layout],
    task: str = "types",
    *,
    config: Config | None = None,
    protocol: str = "layoutformer++",
    training: Iterable[Layout] | None = None,
    features: FilePath | None = None,
    solver: bool = True,
    seed: int = 0,
    progress: _Progress = lambda done, total: None,
) -> Evaluation:
    """Derives a spec for `task` from each real layout, generates layouts, and scores them.

    If `solver` is False, it scores what `propose` returns.
    """
    scheme, task = _get_protocol(protocol), validate_argument("task", Choice(TASKS), task)
    layouts = _select_layouts("real", real, scheme)
    training_boxes = _extract_training_boxes(training, scheme)
    network, rng = _load_network(features), np.random.default_rng(resolve_seeds(seed, 1))
    specs = [make_spec(task, layout, rng, scheme.max_elements) for layout in layouts]
    guarded = [i for i, spec in enumerate(specs) if len(spec.elements) >= _GUARD_MIN_ELEMENTS]
    guarded = guarded if task == "types" else []
    repeated = np.sort(rng.permutation(guarded)[:_VARIETY_SAMPLE_SIZE]).tolist()
    all_specs = [*specs, *(specs[i] for i in repeated)]
    generated = _generate_layouts(all_specs, config, solver, seed, progress)

    boxes, groups = scheme.extract_boxes(generated), group_by_labels(training_boxes)
    datasets = {"engine": boxes[: len(specs)], "real": scheme.extract_boxes(layouts)}
    if training_boxes and task == "types":
        datasets["lookup"] = list(retrieve_nearest(datasets["real"], groups, rng))

    def score_subsets(indices: Sequence[int], min_elements: int) -> dict[str, Scores]:
        subsets = {name: [dataset[i] for i in indices] for name, dataset in datasets.items()}
        if pool := [sample for sample in training_boxes if len(sample.labels) >= min_elements]:
            subsets["training"] = [pool[i] for i in rng.permutation(len(pool))[: len(indices)]]
        scorer = Scorer(scheme, subsets["real"], groups, network)
        return {name: scorer.score_layouts(subsets[name], name == "real") for name in subsets}

    rows, guards = score_subsets(range(len(specs)), 1), {}
    violations = _compute_violation_rate(generated, specs)
    rows["engine"] = attrs.evolve(rows["engine"], violations=violations)
    if guarded:
        guards = score_subsets(guarded, _GUARD_MIN_ELEMENTS)
        variety = compute_variety([boxes[i] for i in repeated], boxes[len(specs) :])
        guards["engine"] = attrs.evolve(guards["engine"], variety=variety)
    return Evaluation(task, protocol, rows, guards)


def train_features(
    training: Iterable[Layout],
    path: FilePath,
    *,
    steps: int = 2000,
    device: str = "auto",
    progress: _Progress = lambda done, total: None,
) -> None:
    """Trains the FID feature network and writes it to a new file. `device` is as in `Config`."""
    from .features import serialize_network, train_network  # torch is slow to import

    steps, scheme = (
        validate_argument("steps", Number(1, integer=True), steps),
        PROTOCOLS["layoutformer++"],
    )
    device = Config(device=device).device
    layouts = list(map(LabeledBoxes.from_layout, _select_layouts("training", training, scheme)))
    if Path(path).exists() or not Path(path).parent.is_dir():
        raise SpecError.at("$.path", f"{path} must be a new file in an existing directory")
    write_atomic(path, serialize_network(train_network(layouts, steps, device, progress)))


def _generate_layouts(
    specs: Sequence[LayoutSpec], config: Config | None, solver: bool, seed: int, progress: _Progress
) -> list[Layout]:
    layouts: list[Layout] = []
    generate = generate_many if solver else propose
    seeds = iter(resolve_seeds(seed, len(specs)))
    for chunk in batched(specs, _PROGRESS_INTERVAL):
        layouts += generate(chunk, config=config, seed=islice(seeds, len(chunk)))
        progress(len(layouts), len(specs))
    return layouts


def _compute_violation_rate(layouts: Sequence[Layout], specs: Sequence[LayoutSpec]) -> float | None:
    if not (total := sum(len(spec.constraints) for spec in specs)):
        return None
    reports = map(validate, layouts, specs)
    return sum(len({v.index for v in r.violations} - {None}) for r in reports) / total


def _get_protocol(name: str) -> EvaluationProtocol:
    return PROTOCOLS[validate_argument("protocol", Choice(tuple(PROTOCOLS)), name)]


def _select_layouts(
    name: str, layouts: Iterable[Layout], scheme: EvaluationProtocol
) -> list[Layout]:
    items = list(layouts) if isinstance(layouts, Iterable) else [layouts]
    if not all(isinstance(item, Layout) for item in items):
        raise SpecError.at(f"$.{name}", "must be a list of layouts, as sdk.read_layouts returns")
    if not (selected := scheme.filter_layouts(items)):
        raise SpecError.at(f"$.{name}", f"has no layout of 1 to {scheme.max_elements} elements")
    return selected


def _extract_training_boxes(
    layouts: Iterable[Layout] | None, scheme: EvaluationProtocol
) -> list[LabeledBoxes]:
    selected = [] if layouts is None else _select_layouts("training", layouts, scheme)
    return scheme.extract_boxes(selected)


def _load_network(path: FilePath | None) -> "FeatureNetwork | None":
    if path is None:
        return None
    from .features import load_network  # torch is slow to import

    return load_network(Path(path))
