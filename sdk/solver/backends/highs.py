"""Running HiGHS inside a host process: interruptibly, and without fixing its thread pool."""

import threading
from functools import partial
from typing import Any

from ..deadline import Deadline
from .interruption import run_interruptibly

# A smaller LP does not justify a thread and a Python callback in each iteration.
_MIN_INTERRUPTIBLE_ROW_COUNT = 10_000


def run_highs(solver: Any, deadline: Deadline) -> None:
    """Solves the model of a `highspy.Highs`."""
    if solver.getNumRow() < _MIN_INTERRUPTIBLE_ROW_COUNT:
        _run_with_pool_restored(solver)
        return
    stop_requested = threading.Event()
    solver.cbSimplexInterrupt.subscribe(lambda event: event.interrupt(stop_requested.is_set()))
    try:
        run_interruptibly(partial(_run_with_pool_restored, solver), stop_requested.set, deadline)
    finally:
        solver.cbSimplexInterrupt.clear()


def _run_with_pool_restored(solver: Any) -> None:
    """A thread's first run creates its pool, and a later run that requests another size fails. So
    this uses the host's pool if there is one, and otherwise a temporary one without workers."""
    pool_size = solver.getThreadSchedulerNumThreads()
    solver.setOptionValue("threads", pool_size or 1)
    try:
        solver.run()
    finally:
        if not pool_size:
            solver.resetThreadScheduler(True)
