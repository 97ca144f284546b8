"""The results of a training run: scores, sample layouts and a plot of the validation loss."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from ..config import Config
from ..domain.layout import Layout
from ..domain.spec import ElementSpec, LayoutSpec
from ..evaluation.api import evaluate
from ..evaluation.protocols import PROTOCOLS
from ..evaluation.scores import Scores
from ..io.atomic_write import write_atomic
from ..io.writing import WriteOptions, write_output
from ..pipeline.api import generate_many
from ..rendering.contact_sheet import render_contact_sheet
from ..rendering.plot import render_line_plot
from .job import JobResult

SAMPLES_FILE, LOSS_PLOT_FILE = "samples.svg", "loss.svg"
_MAX_SAMPLES, _MAX_SCORED_LAYOUTS = 6, 100


@attrs.frozen
class Training:
    """`scores` has an entry for each engine, "lookup" and "real", measured on the types task.

    It uses the validation layouts of at most 20 elements, and is empty if there are none.
    """

    folder: Path
    notes: Sequence[str]  # counts of the layouts and boxes used, clipped or dropped, with reasons
    losses: Mapping[str, Sequence[tuple[int, float]]]  # (step, validation loss) pairs by engine
    scores: Mapping[str, Scores]


def evaluate_model(
    config: Config, training: Sequence[Layout], validation: Sequence[Layout]
) -> tuple[dict[str, dict[str, Any]], list[dict[str, Any]]]:
    """Returns the `scores` and `samples` of a `JobResult`."""
    config, select = attrs.evolve(config, time_limit=60), PROTOCOLS["layoutformer++"].filter_layouts
    real = select(validation)[:_MAX_SCORED_LAYOUTS]
    rows = evaluate(real, config=config, training=select(training) or None).rows if real else {}
    specs = [
        LayoutSpec(layout.canvas, [ElementSpec(element.id, element.label) for element in layout])
        for layout in validation[:_MAX_SAMPLES]
    ]
    samples = [layout.to_dict() for layout in generate_many(specs, config=config, seed=0)]
    return {name: attrs.asdict(row) for name, row in rows.items() if name != "training"}, samples


def summarize_results(
    results: Mapping[str, JobResult], validation: Sequence[Layout], directory: Path
) -> Training:
    """Merges the engines' `results`, and writes `samples.svg` and `loss.svg` to `directory`."""
    first, real = next(iter(results.values())), validation[:_MAX_SAMPLES]
    sheet, losses = [attrs.evolve(layout, name="held out") for layout in real], {}
    for engine, result in results.items():
        sheet += [Layout.from_dict(sample | {"name": engine}) for sample in result.samples]
        losses[engine] = [(step, loss) for step, loss in result.losses]  # JSON has no tuples
    write_output(sheet, directory / SAMPLES_FILE, options=WriteOptions(columns=len(real)))
    plots = [render_line_plot(points, "step") for points in losses.values()]
    captions = [f"{engine}: validation loss" for engine in losses]
    write_atomic(
        directory / LOSS_PLOT_FILE,
        render_contact_sheet(plots, captions, len(plots)).to_svg().encode(),
    )
    rows = {name: result.scores["engine"] for name, result in results.items() if result.scores}
    rows |= {name: first.scores[name] for name in ("lookup", "real") if name in first.scores}
    scores = {name: Scores(**row) for name, row in rows.items()}
    return Training(directory, first.notes, losses, scores)
