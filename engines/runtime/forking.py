"""Using torch in a forked process, as worker pools and web servers do.

On Linux, a thread that has run torch's parallel code owns a pool of OpenMP workers. A fork copies
the thread without its workers, so the copy deadlocks. A new thread starts its own pool.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from threading import current_thread, main_thread

_IMPORT_PID = os.getpid()


@cache
def _get_executor(_pid: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "layout-sdk")


def make_fork_safe[**P, Result](function: Callable[P, Result]) -> Callable[P, Result]:
    @wraps(function)
    def run_function(*arguments: P.args, **keywords: P.kwargs) -> Result:
        if os.getpid() == _IMPORT_PID or current_thread() is not main_thread():
            return function(*arguments, **keywords)
        return _get_executor(os.getpid()).submit(function, *arguments, **keywords).result()

    return run_function
