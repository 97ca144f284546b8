"""Deciding which subsets of a problem's requirements are feasible.

A requirement is identified by its index, which does not depend on the elements that `extra` adds.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from ..domain.constraints import TargetedConstraint
from ..domain.geometry import Array
from ..domain.labels import normalize_label
from ..lowering.primitives import MEASURE_COUNT
from ..lowering.problem import BuiltInRequirement, Problem
from ..lowering.table import ConstraintTable
from .conflict import create_infeasible_error, find_iis, to_finding
from .deadline import Deadline
from .errors import InfeasibleError, SearchTimeout
from .infeasibility import is_provably_infeasible
from .objective import Objective
from .points import SearchStatus
from .search import find_feasible_point

SHORT_SEARCH_ROUNDS = 2
_IIS_ROUNDS = 4

Labels = tuple[str, ...]
Indices = Sequence[int]


class Solution(NamedTuple):
    extra_labels: Labels
    point: Array


Result = Solution | SearchStatus


class FeasibilityChecker:
    def __init__(self, problem: Problem, labels: Labels, target: Array, deadline: Deadline) -> None:
        """`labels` may be added. `target` covers at least `extra.min` added elements."""
        self.problem, self.labels, self.target, self.deadline = problem, labels, target, deadline
        self.get_problem = lru_cache(maxsize=16)(problem.with_extra)
        self.required = [i for i, item in enumerate(problem.requirements) if item.required]
        self.preferred = [i for i, item in enumerate(problem.requirements) if not item.required]

    def get_table(self, added: Labels, indices: Indices) -> ConstraintTable:
        problem = self.get_problem(added)
        is_complete = len(indices) == len(problem.requirements)
        return problem.table if is_complete else problem.table.select_owners(indices)

    def solve_with_labels(self, added: Labels, indices: Indices, rounds: int | None) -> Result:
        table = self.get_table(added, indices)
        target = self.target[: MEASURE_COUNT * table.element_count]
        result = find_feasible_point(table, Objective(target), self.deadline, rounds)
        return result if isinstance(result, SearchStatus) else Solution(added, result)

    def list_minimal_labels(self, indices: Indices) -> list[str]:
        """One label for each minimal set of constraints that a label can activate."""
        constraints = [self.problem.requirements[index].constraint for index in indices]
        filters = [c.labels for c in constraints if isinstance(c, TargetedConstraint) and c.labels]
        targets = [set(map(normalize_label, labels)) for labels in filters]
        subsets: dict[frozenset[int], str] = {}
        for label in self.labels:
            key = normalize_label(label)
            subsets.setdefault(frozenset(i for i, keys in enumerate(targets) if key in keys), label)
        return [label for a, label in subsets.items() if not any(b < a for b in subsets)]

    def _list_label_choices(self, indices: Indices) -> Iterator[Labels]:
        min_count, _ = self.problem.spec.extra_range
        labels = self.list_minimal_labels(indices) if min_count else []
        return combinations_with_replacement(labels, min_count)

    def solve_subset(self, indices: Indices, rounds: int | None = None) -> Result:
        """Solves the requirements at `indices`, with `extra.min` added elements of any labels."""
        status = SearchStatus.INFEASIBLE
        for added in self._list_label_choices(indices):
            result = self.solve_with_labels(added, indices, rounds)
            if isinstance(result, Solution):
                return result
            if result is SearchStatus.UNKNOWN:
                status = result
        if status is SearchStatus.UNKNOWN and rounds is None:
            raise SearchTimeout(
                "feasibility is undecided at the solver's precision; relax a constraint"
            )
        return status

    def is_provably_infeasible(self, indices: Indices) -> bool:
        """Whether the relaxations prove infeasibility, without a search."""
        self.deadline.raise_if_expired()
        tables = (self.get_table(added, indices) for added in self._list_label_choices(indices))
        return all(is_provably_infeasible(table, self.deadline) for table in tables)

    def select_preferred(self, known: Solution | None = None) -> tuple[list[int], Solution]:
        """The required indices, plus each preferred one that is feasible with those before it.

        `known` is a solution of the required ones. Raises `InfeasibleError` if there is none.
        """
        kept, solution = [*self.required], known or self.solve_subset(self.required)
        if not isinstance(solution, Solution):
            raise self.explain_conflict()
        blocks = [self.preferred] if self.preferred else []
        while blocks:
            block = blocks.pop()
            is_built_in = isinstance(self.problem.requirements[block[0]], BuiltInRequirement)
            rounds = SHORT_SEARCH_ROUNDS if len(block) > 1 or is_built_in else None
            result = self.solve_subset(kept + block, rounds)
            if isinstance(result, Solution):
                kept, solution = kept + block, result
            elif len(block) > 1:
                blocks += [block[len(block) // 2 :], block[: len(block) // 2]]
        return kept, solution

    def explain_conflict(self) -> InfeasibleError:
        """The error for required indices that are known to be infeasible."""
        indices, minimal = self.find_conflict(self.required)
        problem = self.get_problem(next(self._list_label_choices(indices)))
        conflict = [to_finding(problem, problem.requirements[index]) for index in indices]
        return create_infeasible_error(problem.spec.canvas, conflict, minimal)

    def find_conflict(self, candidates: Indices) -> tuple[list[int], bool]:
        """An infeasible subset of `candidates`, and whether it is proved to be an IIS."""
        cache: dict[frozenset[int], Result] = {}

        def solve_cached(indices: Indices, rounds: int = _IIS_ROUNDS) -> Result:
            if (key := frozenset(indices)) not in cache:
                cache[key] = self.solve_subset(indices, rounds)
            return cache[key]

        def is_infeasible(indices: Indices) -> bool:
            return solve_cached(indices) is SearchStatus.INFEASIBLE

        oracle = self.is_provably_infeasible
        indices = find_iis(candidates, oracle if oracle(candidates) else is_infeasible)
        minimal = True
        # Relaxations miss some contradictions, so a deletion filter checks each remaining index.
        for index in [*indices]:
            remaining = [i for i in indices if i != index]
            rounds = SHORT_SEARCH_ROUNDS if len(indices) > 12 else _IIS_ROUNDS
            result = solve_cached(remaining, rounds)
            if result is SearchStatus.INFEASIBLE:
                indices = remaining
            elif result is SearchStatus.UNKNOWN:
                minimal = False
                break
        return indices, minimal
