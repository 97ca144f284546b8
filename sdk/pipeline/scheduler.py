"""Grouping items into batches, and running the batches on several threads.

With threads, one batch can be in the solver while another is in the network.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import batched

_SORT_WINDOW = 512  # items; bounds the results that are buffered to restore the order
_MAX_BATCH_SIZE = 32


def group_into_batches[Item](
    items: Iterable[Item],
    *,
    max_count: float = math.inf,
    max_cost: float = math.inf,
    cost: Callable[[Item], int] = lambda _: 0,
    size: Callable[[Item], int] | None = None,
) -> Iterator[list[Item]]:
    """Yields batches within both limits. An item that exceeds `max_cost` forms its own batch.

    Without `size`, `items` is consumed lazily and a batch costs the sum of its items. With `size`,
    items are sorted by it, descending, and each is padded to the highest cost in its batch.
    """
    batch: list[Item] = []
    total_cost = peak_cost = 0
    for item in sorted(items, key=size, reverse=True) if size else items:
        item_cost = cost(item)
        total_cost, peak_cost = total_cost + item_cost, max(peak_cost, item_cost)
        batch_cost = peak_cost * (len(batch) + 1) if size else total_cost
        if batch and (len(batch) >= max_count or batch_cost > max_cost):
            yield batch
            batch, total_cost, peak_cost = [], item_cost, item_cost
        batch.append(item)
    if batch:
        yield batch


def run_in_batches[Result](
    process_batch: Callable[[Sequence[int]], Iterable[Result]],
    sizes: Sequence[int],
    thread_count: int | None,
    cancelled: threading.Event | None = None,
    min_batch_size: int = 4,
) -> Generator[Result, None, None]:
    """Yields a result for each index of `sizes`, in order. `process_batch` maps indices to results.

    Batches hold similar sizes, to minimize padding, and are the same for any `thread_count`. If
    that is None, there is one batch. Closing the generator stops the threads: it sets `cancelled`,
    which `process_batch` may poll to return early, and discards later results.
    """
    indices = range(len(sizes))
    if thread_count is None or len(sizes) <= min_batch_size:
        yield from process_batch(indices)
        return
    batch_size = min(_MAX_BATCH_SIZE, max(min_batch_size, math.ceil(len(sizes) / 4)))
    queue = deque[list[int]]()
    for window in batched(indices, _SORT_WINDOW):
        queue += group_into_batches(window, max_count=batch_size, size=lambda i: sizes[i])
    cancelled = cancelled or threading.Event()
    results: dict[int, Result] = {}
    errors: list[BaseException] = []

    def run_next_batch() -> bool:
        try:
            batch = queue.popleft()
        except IndexError:
            return False
        for index, result in zip(batch, process_batch(batch), strict=True):
            if cancelled.is_set():
                return False
            results[index] = result
        return not cancelled.is_set()

    def drain_queue() -> None:
        try:
            while run_next_batch():
                pass
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    # Plain threads, because an executor rejects tasks once the host's main thread has exited.
    workers = [
        threading.Thread(target=drain_queue, name="layout-sdk") for _ in range(1, thread_count)
    ]
    try:
        with suppress(RuntimeError):  # at the process's thread limit, this thread does the work
            for worker in workers:
                worker.start()
        for index in indices:
            while index not in results and run_next_batch():
                pass
            if index not in results:
                for worker in filter(threading.Thread.is_alive, workers):
                    worker.join()
            if errors:
                raise errors[0]
            yield results.pop(index)
    finally:
        cancelled.set()
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join()
