"""A batch of problems as padded host arrays. B problems, N element slots.

Only a problem with requirements is lowered and visited alone. All else is computed for the batch.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sdk import ModelInfo, Problem
from sdk.domain.geometry import Array
from sdk.lowering.table import ConstraintTable, to_steps


class ProblemBatch(NamedTuple):
    problems: Sequence[Problem]
    labels: Array  # [B, N]
    mask: Array  # [B, N] False for padding
    canvas_size: Array  # [B, 2] in steps
    tables: dict[int, ConstraintTable]  # by index, of the problems with pins or constraints
    conditioned: list[int]  # the indices of the problems with pins, constraints or drafts

    @classmethod
    def from_problems(cls, problems: Sequence[Problem], model: ModelInfo) -> Self:
        specs = [problem.spec for problem in problems]
        counts = np.array([len(spec.elements) for spec in specs])
        mask = np.arange(counts.max()) < counts[:, None]
        elements = [element for spec in specs for element in spec.elements]
        names = [element.label for element in elements]
        label_indices = {name: model.get_label_index(name) for name in set(names)}
        labels = np.zeros(mask.shape, np.int64)
        labels[mask] = np.fromiter(map(label_indices.__getitem__, names), np.int64, len(names))
        canvases = np.array([(s.canvas.width, s.canvas.height, s.canvas.decimals) for s in specs])
        tables = {i: problem.table for i, problem in enumerate(problems) if problem.requirements}
        drafted = mask.nonzero()[0][[i for i, element in enumerate(elements) if element.draft]]
        canvas_size = to_steps(canvases[:, :2], canvases[:, 2:])
        return cls(
            problems, labels, mask, canvas_size, tables, sorted({*tables, *drafted.tolist()})
        )

    def compute_nesting_mask(self, model: ModelInfo) -> Array:
        """[B, N, N] `ModelInfo.compute_nesting_mask` of each problem."""
        may_nest = model.nesting_matrix[self.labels[:, :, None], self.labels[:, None]]
        for index in self.conditioned:
            mask = model.compute_nesting_mask(self.problems[index])
            may_nest[index, : len(mask), : len(mask)] = mask
        return np.asarray(may_nest)


def compute_grid_sizes(tables: dict[int, ConstraintTable], mask: Array) -> Array:
    """[B, N] the spacing of the lattice that each element's edges lie on, in steps."""
    grid_sizes = np.ones(mask.shape)
    for index, table in tables.items():
        if table.multiples:
            grid_sizes[index, : table.element_count] = table.grid_sizes.clip(1)
    return grid_sizes
