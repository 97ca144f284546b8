"""The result of `validate`."""

from typing import Any

import attrs

from .constraints import Constraint
from .geometry import Box


@attrs.frozen
class Finding:
    """A constraint, or a check such as `bounds` or `text_fit`, and the elements involved."""

    type: str
    index: int | None  # in the list of constraints
    constraint: Constraint | None
    elements: tuple[str, ...]
    message: str

    @property
    def name(self) -> str | None:
        return self.constraint.name if self.constraint else None

    @property
    def priority(self) -> str:
        if self.constraint:
            return self.constraint.priority
        return "preferred" if self.type == "min_font_size" else "required"

    def to_dict(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "index": self.index,
            "name": self.name,
            "elements": list(self.elements),
            "message": self.message,
        }


@attrs.frozen
class Violation(Finding):
    amount: float  # the magnitude in canvas units; an area for area relations

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"priority": self.priority, "amount": self.amount}


@attrs.frozen
class SlideViolation(Violation):
    """A defect of a slide. `region` encloses the words or the part of a picture that it affects."""

    region: Box
    is_required: bool = True

    @property
    def priority(self) -> str:
        return "required" if self.is_required else "preferred"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"region": attrs.asdict(self.region)}


@attrs.frozen
class Report:
    violations: tuple[Violation, ...] = ()
    truncated: bool = False

    @property
    def ok(self) -> bool:
        """Whether no required constraint is violated."""
        return all(violation.priority != "required" for violation in self.violations)

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        violations = [violation.to_dict() for violation in self.violations]
        truncated = {"truncated": True} if self.truncated else {}
        return {"ok": self.ok, "violations": violations, **truncated}

    def __str__(self) -> str:
        lines = [
            f"- {violation.message}"
            + (f" [{violation.name}]" if violation.name else "")
            + (" (preferred)" if violation.priority == "preferred" else "")
            for violation in self.violations
        ]
        summary = "The layout passes." if self.ok else "The layout does not pass:"
        return "\n".join([summary, *lines, *["- and more, left out"] * self.truncated])
