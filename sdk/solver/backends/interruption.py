"""Keeping a native solver interruptible without installing a signal handler.

Python runs signal handlers between bytecodes, so Ctrl-C has no effect during a native call. The
call therefore runs in a worker thread, while the calling thread waits in Python.
"""

import threading
from collections.abc import Callable

from ..deadline import Deadline

_POLL_SECONDS = 0.02


def run_interruptibly[Result](
    solve: Callable[[], Result], stop: Callable[[], None], deadline: Deadline
) -> Result:
    """Returns `solve()`. If a signal handler or `deadline` raises first, calls `stop`, waits for
    `solve` to return, and propagates the exception."""
    results: list[Result] = []
    errors: list[BaseException] = []
    finished = threading.Event()

    def run_solver() -> None:
        try:
            results.append(solve())
        except BaseException as error:
            errors.append(error)
        finally:
            finished.set()

    worker = threading.Thread(target=run_solver, name="layout-sdk-solver")
    try:
        try:
            worker.start()
        except RuntimeError:  # no new threads, as in an atexit handler
            run_solver()
        while not finished.wait(_POLL_SECONDS):
            deadline.raise_if_expired()
    finally:
        # A solver ignores a stop that precedes the start of its search, so it is repeated.
        while worker in threading.enumerate() and not finished.is_set():
            stop()
            finished.wait(_POLL_SECONDS)
        if worker.is_alive():
            worker.join()
    if errors:
        raise errors[0]
    return results[0]
