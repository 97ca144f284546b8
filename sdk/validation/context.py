"""The input and result types of the constraint checks."""

from collections.abc import Iterator, Sequence
from functools import cached_property, singledispatch
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..domain.constraints import Constraint
from ..domain.exemptions import compute_exempt_mask
from ..domain.hierarchy import get_parent_indices
from ..domain.layout import Element, Layout


class ValidationContext:
    def __init__(
        self, layout: Layout, constraints: Sequence[Constraint], tolerance: float, has_content: bool
    ) -> None:
        self.has_content = has_content
        self.layout, self.constraints, self.tolerance = layout, constraints, tolerance
        self.canvas, self.step = layout.canvas, layout.canvas.step

    @cached_property
    def indices(self) -> dict[str, int]:
        return {id_: index for index, id_ in enumerate(self.layout.by_id)}

    @cached_property
    def exempt_mask(self) -> NDArray[np.bool_]:
        elements, ids = self.layout.elements, list(self.indices)
        roles = [element.get_role() for element in elements] if self.has_content else ()
        backgrounds = [index for index, role in enumerate(roles) if role == "background"]
        return compute_exempt_mask(ids, self.constraints, get_parent_indices(elements), backgrounds)


class Failure(NamedTuple):
    elements: tuple[str, ...]
    amount: float
    message: str


Elements = Sequence[Element]
Failures = Iterator[Failure]


@singledispatch
def check_constraint(constraint: Constraint, _: Elements, context: ValidationContext) -> Failures:
    """Lazy, so that the caller can stop early if `constraint` has very many failures."""
    raise NotImplementedError(constraint.type)


def build_failure(constraint: Constraint, targets: Elements, amount: float, reason: str) -> Failure:
    ids = tuple(element.id for element in targets)
    return Failure(ids, float(amount), f"{constraint.describe(ids)}, but {reason}")
