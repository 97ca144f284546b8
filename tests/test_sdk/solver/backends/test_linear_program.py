import itertools

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from random_specs import draw_constraint, draw_layout
from sdk.lowering.primitives import CENTER, END, SIZE, START, require_order
from sdk.lowering.table import LinearRows
from sdk.solver.backends.linear_program import LinearProgram
from sdk.solver.deadline import Deadline
from sdk.solver.objective import Objective
from sdk.solver.points import from_spans


def draw_objective(rng):
    starts, sizes = np.array([rng.randint(10, 45) for _ in range(4)], float).reshape(2, 2)
    return Objective(from_spans(starts, sizes))


@given(st.randoms())
def test_solution_satisfies_span_equations(rng):
    pair = rng.sample([rng.randrange(4), rng.randrange(4, 8)], 2)
    objective, row = draw_objective(rng), require_order(*pair, rng.randint(0, 30))
    program = LinearProgram(objective.target, np.zeros(8), np.full(8, 100.0), objective.costs)
    program.add_rows(LinearRows.from_rows([row]))
    point = program.solve(Deadline(60))
    np.testing.assert_allclose(point, from_spans(point[START::4], point[SIZE::4]), atol=1e-6)
    assert LinearRows.from_rows([row]).get_residuals(point) <= 1e-6


@given(st.randoms())
def test_no_row_contains_center_and_edge_of_one_span(rng):
    layout = draw_layout(rng)
    constraints = [draw_constraint(rng, layout) for _ in range(40)]
    table = sdk.Problem(attrs.evolve(layout.to_spec(), constraints=constraints)).table
    for terms, _ in table.rows.to_list() + table.options.to_list():
        spans = [measure // 4 for measure, _ in terms]
        assert all(spans.count(m // 4) == 1 for m, _ in terms if m % 4 == CENTER)


@given(st.randoms())
def test_modified_program_has_same_cost_as_new_program(rng):
    excluded = [{first + CENTER, first + edge} for first in (0, 4) for edge in (START, END)]
    pairs = [pair for pair in itertools.permutations(range(8), 2) if set(pair) not in excluded]
    objective = draw_objective(rng)
    rows = [require_order(*rng.choice(pairs), rng.randint(0, 30)) for _ in range(12)]

    def build_program():
        return LinearProgram(objective.target, np.zeros(8), np.full(8, 100.0), objective.costs)

    changed = build_program()
    for _ in range(4):
        subset, new = rng.sample(rows, rng.randint(1, 8)), build_program()
        changed.set_rows("rows", subset, 100)
        new.add_rows(LinearRows.from_rows([*set(subset)]), 100)
        for program in (changed, new):
            program.solve(Deadline(60))
        assert changed.cost == pytest.approx(new.cost, abs=1e-6)
