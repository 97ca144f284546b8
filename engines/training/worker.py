"""The subprocess in which `sdk.train` trains one engine. Its only argument is a `Job` as JSON."""

import json
import os
import sys
import threading
from pathlib import Path

import attrs
import torch

from sdk import Config, LayoutError, read_layouts
from sdk.io.atomic_write import write_atomic
from sdk.pipeline.devices import resolve_device
from sdk.training.job import TRAINING_FILE, VALIDATION_FILE, Job, JobResult
from sdk.training.results import evaluate_model

from .registry import ENGINE_TYPES
from .run import DatasetSplits, get_checkpoint_path, train_engine
from .trainer import Schedule
from .transfer import PretrainedModel

SMALL_ARCHITECTURES: dict[str, dict[str, float]] = {
    "autoregressive": {"width": 96, "head_width": 96, "decoder_layers": 2, "dropout": 0.2},
    "diffusion": {"width": 96, "encoder_layers": 1, "denoiser_layers": 3, "dropout": 0},
}
# Below either threshold, a small architecture gives better results.
_LARGE_BOX_COUNT, _LARGE_CPU_SECONDS = 30_000, 30 * 60
_MAX_EPOCHS = {"autoregressive": 100, "diffusion": 400}  # more would overfit
_MIN_STEPS = 400
# Time reserved for `evaluate_model`: a constant, plus the lookup baseline's time per box.
_EVALUATION_SECONDS, _LOOKUP_BOXES_PER_SECOND = 7, 40_000


def _choose_hyperparameters(
    job: Job, box_count: int, device: torch.device
) -> tuple[dict[str, float], Schedule]:
    """Returns the architecture settings that differ from the defaults, and the schedule."""
    on_gpu, cpu_seconds = device.type != "cpu", job.seconds * torch.get_num_threads()
    is_large = (on_gpu or cpu_seconds > _LARGE_CPU_SECONDS) and box_count > _LARGE_BOX_COUNT
    batch_elements = (4096 if is_large else 1024) if on_gpu else 640 if is_large else 384
    schedule = Schedule(
        steps=max(_MIN_STEPS, _MAX_EPOCHS[job.engine] * box_count // batch_elements),
        deadline=job.deadline - _EVALUATION_SECONDS - box_count / _LOOKUP_BOXES_PER_SECOND,
        batch_elements=batch_elements,
        learning_rate=1e-3 if job.start_from else 2.5e-3 if is_large else 4e-3,
        validate_every=500 if is_large else 50 if job.start_from else 150,
        keep_last=not job.start_from,
        seed=job.seed,
    )
    return {} if is_large else SMALL_ARCHITECTURES[job.engine], schedule


def run_job(job: Job) -> JobResult:
    directory, device = job.get_path(), resolve_device(job.device)
    training = read_layouts(Path(job.directory, TRAINING_FILE))
    validation = read_layouts(Path(job.directory, VALIDATION_FILE))
    box_count = sum(len(layout.elements) for layout in training)
    settings, schedule = _choose_hyperparameters(job, box_count, device)
    pretrained = PretrainedModel.load(job.start_from, job.engine) if job.start_from else None
    # A resumed run keeps its architecture, even if it now has more time or more cores.
    if not (settings_path := job.get_path(".plan")).exists():
        settings = attrs.asdict(pretrained.network.architecture) if pretrained else settings
        write_atomic(settings_path, json.dumps(settings).encode())
    notes: list[str] = []
    state = train_engine(
        DatasetSplits(training, validation),
        directory,
        architecture=ENGINE_TYPES[job.engine].architecture(
            **json.loads(settings_path.read_bytes())
        ),
        schedule=schedule,
        device=device,
        pretrained=pretrained,
        resume=get_checkpoint_path(directory, job.engine).exists(),
        log=notes.append,
    )
    config = Config(engine=job.engine, model=directory, device=job.device)
    return JobResult(notes, state.losses, *evaluate_model(config, training, validation))


def exit_with_parent() -> None:
    """Exits the process at the end of standard input, a pipe that the parent holds open.

    On Windows, a DLL that inspects standard input as it loads, such as SciPy's Fortran runtime,
    blocks while another thread has a read pending on that pipe. So SciPy loads first, and the
    thread reads a private descriptor while later imports see the null device.
    """
    import scipy.optimize  # noqa: F401 (evaluation imports it lazily)

    pipe = os.dup(0)
    with open(os.devnull, "rb") as null_device:
        os.dup2(null_device.fileno(), 0)

    def wait_for_end_of_file() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=wait_for_end_of_file, daemon=True).start()


if __name__ == "__main__":
    exit_with_parent()
    job = Job(**json.loads(sys.argv[1]))
    try:
        job.get_path(".outcome").write_text(json.dumps(run_job(job)._asdict()))
    except LayoutError as error:
        job.get_path(".error").write_text(json.dumps(error.to_dict()))
