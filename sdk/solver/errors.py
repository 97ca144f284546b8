"""The solver's errors, which carry the findings that explain them."""

from collections.abc import Iterable
from typing import Any

from ..domain.report import Finding, Violation
from ..errors import LayoutError


class InfeasibleError(LayoutError):
    """No layout exists. The items in `conflict` are jointly infeasible.

    Removing any one item makes the others feasible. `minimal` is false if that could not be proved,
    which happens only for a packing that is too tight to decide.
    """

    code = "infeasible"

    def __init__(self, message: str, conflict: Iterable[Finding], minimal: bool = True) -> None:
        self.conflict, self.minimal = tuple(conflict), minimal
        super().__init__(message, self.conflict, minimal)

    def __str__(self) -> str:
        return str(self.args[0])

    def to_dict(self) -> dict[str, Any]:
        conflict = {"conflict": [item.to_dict() for item in self.conflict]}
        return super().to_dict() | conflict | ({} if self.minimal else {"minimal": False})


class SearchTimeout(LayoutError):  # noqa: N818
    """Within `time_limit`, the search found neither a layout nor a proof of infeasibility."""

    code = "search_timeout"


class SolverError(LayoutError):
    """A bug in the solver: neither the input nor `time_limit` is the cause.

    If the validator rejected the solver's layout, `violations` lists that layout's violations.
    """

    code = "solver_error"

    def __init__(self, message: str, violations: Iterable[Violation] = ()) -> None:
        self.violations = tuple(violations)
        super().__init__(message, self.violations)

    def __str__(self) -> str:
        return f"internal error in layout-sdk; please report it with the input: {self.args[0]}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"violations": [item.to_dict() for item in self.violations]}
