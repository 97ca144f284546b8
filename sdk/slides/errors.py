"""The warning and the error for a slide that is left unchanged."""

import warnings
from collections.abc import Iterable

from ..domain.layout import Layout
from ..domain.report import Finding
from ..solver.errors import InfeasibleError


class SlideUnchangedWarning(UserWarning):
    """A slide was returned as it was, because changing it would have damaged it."""


class SlideUnchangedError(InfeasibleError):
    """The command line reports it. The public calls turn it into `SlideUnchangedWarning`."""

    code = "slide_unchanged"

    @classmethod
    def from_reason(cls, reason: str, violations: Iterable[Finding]) -> "SlideUnchangedError":
        return cls(f"left unchanged: {reason}", violations, minimal=False)

    def emit_warning(self, slide: Layout) -> None:
        """Call it from the public function, so that the warning points at the user's code."""
        warnings.warn(f"{slide.name or 'slide'}: {self}", SlideUnchangedWarning, stacklevel=3)
