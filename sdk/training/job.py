"""Runs each engine's trainer in a subprocess.

Parallel runs complete more steps than sequential ones, since a small network uses few cores.
Subprocesses also isolate training from the caller's random state and thread counts.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import EngineError, Fault, SpecError

TRAINING_FILE, VALIDATION_FILE = "training.jsonl", "validation.jsonl"
_WORKER_MODULE = "layout_sdk_engines.training.worker"
_MAX_THREADS = 8


class JobResult(NamedTuple):
    notes: list[str]
    losses: list[tuple[int, float]]
    scores: dict[str, dict[str, Any]]  # keyed by "engine", "lookup" and "real"
    samples: list[dict[str, Any]]


class Job(NamedTuple):
    directory: str
    engine: str
    seconds: float
    deadline: float  # a `time.time` timestamp
    start_from: str | None
    device: str
    seed: int

    def get_path(self, suffix: str = "") -> Path:
        """The engine's model directory, or its `.plan`, `.outcome`, `.error` or `.log` file."""
        return Path(self.directory, self.engine + suffix)


def run_jobs(jobs: Sequence[Job], on_poll: Callable[[], None]) -> dict[str, JobResult]:
    """Returns the results by engine name."""
    core_count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    thread_count = min(_MAX_THREADS, max(1, core_count // len(jobs)))
    environment = {"OMP_NUM_THREADS": str(thread_count), **os.environ}
    with ExitStack() as stack:
        running = {}
        for job in jobs:
            job.get_path(".error").unlink(missing_ok=True)
            log = stack.enter_context(job.get_path(".log").open("wb"))
            command = [sys.executable, "-P", "-m", _WORKER_MODULE, json.dumps(job._asdict())]
            running[job] = stack.enter_context(
                subprocess.Popen(
                    command, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log
                )
            )
        while running:
            time.sleep(0.1)
            on_poll()
            for job in [job for job, process in running.items() if process.poll() is not None]:
                _raise_if_failed(job, running.pop(job).returncode)
    return {
        job.engine: JobResult(**json.loads(job.get_path(".outcome").read_bytes())) for job in jobs
    }


def _raise_if_failed(job: Job, exit_code: int) -> None:
    if (error_path := job.get_path(".error")).exists():
        error = json.loads(error_path.read_bytes())
        if "faults" in error:
            raise SpecError(Fault(**fields) for fields in error["faults"])
        raise EngineError(error["message"])
    if exit_code:
        tail = job.get_path(".log").read_text(errors="replace").strip().splitlines()[-1:]
        raise EngineError(f"training {job.engine} exited with code {exit_code}: {''.join(tail)}")
