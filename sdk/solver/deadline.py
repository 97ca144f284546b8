"""The time limit. It can abort a search but never guides one, so results do not depend on it."""

import threading
import time

from ..domain.messages import format_number
from .errors import SearchTimeout


class Deadline:
    def __init__(
        self, limit: float, elapsed: float = 0, cancelled: threading.Event | None = None
    ) -> None:
        """Setting `cancelled`, from any thread, makes the time limit expire at once."""
        self.cancelled = cancelled
        self.limit, self.expires_at = limit, time.monotonic() + limit - elapsed

    def raise_if_expired(self) -> None:
        if time.monotonic() >= self.expires_at or (self.cancelled and self.cancelled.is_set()):
            raise SearchTimeout(
                f"found no layout and no proof of infeasibility in {format_number(self.limit)} s;"
                " relax the constraints, or increase time_limit"
            )

    def get_solver_timeout(self) -> float:
        """The remaining seconds plus a margin, so that a solver's timeout expires the deadline."""
        self.raise_if_expired()
        return self.expires_at - time.monotonic() + 0.01
