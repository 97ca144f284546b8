"""A cache that is bounded by the size of its entries."""

import threading


class SizedCache[K, V]:
    """A thread-safe cache that is cleared when the sum of its entries' sizes exceeds `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._size = capacity, 0
        self._entries: dict[K, V] = {}
        self._lock = threading.Lock()
        self.get = self._entries.get

    def put(self, key: K, value: V, size: int) -> V:
        with self._lock:
            self._size += size
            if self._size > self._capacity:
                self._entries.clear()
                self._size = size
            self._entries[key] = value
        return value
