"""The public `train` function, and the staging and publishing of its output directory."""

import io
import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from ..config import Config
from ..domain.field_types import Choice, ListOf, Nullable, Number
from ..domain.layout import Layout, strip_content
from ..domain.value import Nested, validate_argument
from ..errors import LayoutError, SpecError
from ..io.atomic_write import translate_write_errors, write_atomic
from ..io.native import encode_json
from ..io.reading import read_layouts
from ..io.sources import FilePath
from ..io.writing import write_output
from .job import TRAINING_FILE, VALIDATION_FILE, Job, run_jobs
from .results import LOSS_PLOT_FILE, SAMPLES_FILE, Training, summarize_results
from .split import split_dataset

ENGINES = ("autoregressive", "diffusion")
_MODEL_FILE, _STAGING_DIRECTORY = "model.json", ".unfinished-training"


def train(
    data: FilePath | Iterable[Layout],
    out: FilePath,
    *,
    minutes: float = 5,
    engine: str | None = None,
    start_from: FilePath | None = None,
    device: str = "auto",
    seed: int = 0,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Training:
    """Trains a model for `engine`, or for both engines, in about `minutes` in total.

    `Config(model=out)` then uses it. `start_from` is a model to fine-tune. After an interruption,
    the same call with `resume` continues. `progress` receives the elapsed and the total seconds.
    """
    start, seconds = (
        time.time(),
        60 * validate_argument("minutes", Number(0, exclusive_minimum=True), minutes),
    )
    engines = (
        [engine] if validate_argument("engine", Nullable(Choice(ENGINES)), engine) else ENGINES
    )
    seed = validate_argument("seed", Number(0, integer=True), seed)
    device = Config(device=device).device
    pretrained = None if start_from is None else str(Config(model=start_from).model)
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise SpecError.at("$", "under torchrun, run -m layout_sdk_engines.training")
    directory, staging = Path(out), Path(out, _STAGING_DIRECTORY)
    _check_output_directory(directory, resume, overwrite)
    layouts = read_layouts(data) if isinstance(data, str | os.PathLike) else data
    layouts = validate_argument("data", ListOf(Nested(Layout), max_length=10**9), layouts)
    training, validation = split_dataset([*map(_keep_boxes_and_parents, layouts)])
    try:
        with translate_write_errors(directory, "$.out"):
            _stage_dataset(staging, training, validation, resume)
            jobs = [
                Job(str(staging), str(name), seconds, start + seconds, pretrained, device, seed)
                for name in engines
            ]
            results = run_jobs(jobs, lambda: progress(int(time.time() - start), int(seconds)))
            summary = summarize_results(results, validation, staging)
            _publish_model(staging, list(results), directory)
    except LayoutError:
        if not any(staging.glob("*/*.safetensors")):  # not resumable, so it must not block a retry
            shutil.rmtree(staging, ignore_errors=True)
        raise
    shutil.rmtree(staging)
    return attrs.evolve(summary, folder=directory)


def _keep_boxes_and_parents(layout: Layout) -> Layout:
    boxes = strip_content(layout)
    if not any(element.parent for element in layout):
        return boxes
    nested = [attrs.evolve(box, parent=layout[box.id].parent) for box in boxes]
    return attrs.evolve(boxes, elements=nested)


def _check_output_directory(out: Path, resume: bool, overwrite: bool) -> None:
    if overwrite:
        return
    if (out / _STAGING_DIRECTORY / TRAINING_FILE).exists():
        if not resume:
            raise SpecError.at("$.out", f"{out} contains an unfinished run; resume or overwrite it")
    elif (out / _MODEL_FILE).exists():
        raise SpecError.at("$.out", f"{out} contains a model; overwrite it, or use another path")
    elif any((out / name).exists() for name in (SAMPLES_FILE, LOSS_PLOT_FILE)):
        raise SpecError.at(
            "$.out", f"{out} contains {SAMPLES_FILE} or {LOSS_PLOT_FILE}, which would be replaced"
        )


def _stage_dataset(
    staging: Path, training: Sequence[Layout], validation: Sequence[Layout], resume: bool
) -> None:
    """Writes both splits. `TRAINING_FILE` is written last, and marks the run as resumable."""
    contents = {}
    for name, layouts in ((VALIDATION_FILE, validation), (TRAINING_FILE, training)):
        write_output(layouts, file := io.BytesIO(), "jsonl")
        contents[staging / name] = file.getvalue()
    if resume and (staging / TRAINING_FILE).exists():
        if any(path.read_bytes() != content for path, content in contents.items()):
            raise SpecError.at("$.data", "differs from the dataset of the run to resume")
        return
    if staging.exists():
        shutil.rmtree(staging)
    staging.mkdir(parents=True)
    for path, content in contents.items():
        write_atomic(path, content)


def _publish_model(staging: Path, engines: Sequence[str], directory: Path) -> None:
    """Copies the results to `directory`. The run stays resumable until `model.json` is written."""
    merged, *others = (json.loads((staging / name / _MODEL_FILE).read_bytes()) for name in engines)
    for description in others:
        merged["engines"] |= description["engines"]
        merged["card"]["training"] |= description["card"]["training"]
    weight_files = [staging / engine / f"{engine}.safetensors" for engine in engines]
    for path in (*weight_files, staging / SAMPLES_FILE, staging / LOSS_PLOT_FILE):
        write_atomic(directory / path.name, path.read_bytes())
    write_atomic(directory / _MODEL_FILE, encode_json(merged, indent=2))
    (staging / TRAINING_FILE).unlink()
