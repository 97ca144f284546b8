"""Rows and clauses with more terms than any built-in constraint produces."""

import numpy as np
import pytest

import sdk
from helpers import PHONE, RANDOM_ENGINE_CONFIG, build_numbered_specs
from sdk import SolverError
from sdk.lowering import problem
from sdk.lowering.primitives import (
    CENTER,
    SIZE,
    START,
    Disjunction,
    Row,
    get_measure,
    require_any_size,
)
from sdk.solver.backends.cpsat import LatticeModel
from sdk.solver.deadline import Deadline
from sdk.solver.points import from_layout, from_spans, is_feasible
from sdk.solver.propagation import get_ranges

ELEMENT_COUNT = 7


@pytest.fixture
def config(config):
    if config.engine == "structured":
        pytest.skip("a valid proposal is never lowered, so injected primitives have no effect")
    return config


@pytest.fixture
def spec_factory(monkeypatch):
    """Builds a spec with a placeholder constraint that lowers to `primitives`."""

    def build_spec(primitives, *constraints):
        placeholder, lower = sdk.Size(min_width=0), problem.lower_constraint
        monkeypatch.setattr(
            problem,
            "lower_constraint",
            lambda constraint, *arguments: (
                iter(primitives) if constraint == placeholder else lower(constraint, *arguments)
            ),
        )
        return sdk.LayoutSpec(
            PHONE, build_numbered_specs(ELEMENT_COUNT), [placeholder, *constraints]
        )

    return build_spec


def limit_total(axis, term_count, bound):
    return Row(tuple((get_measure(element, axis, SIZE), 1) for element in range(term_count)), bound)


@pytest.mark.parametrize("term_count", [3, 4, 5, ELEMENT_COUNT])
def test_generation_satisfies_long_rows_and_options(config, spec_factory, term_count):
    clause = Disjunction((limit_total(0, term_count, 0.5), limit_total(0, term_count, 90)))
    spec = spec_factory(
        [limit_total(1, term_count, 100), clause], sdk.NoOverlap(), sdk.Larger("e0", "e1")
    )
    elements = sdk.generate(spec, config=config, seed=0).elements[:term_count]
    assert sum(element.height for element in elements) <= 100
    assert sum(element.width for element in elements) <= 90


def test_long_row_is_part_of_a_conflict(spec_factory):
    spec = spec_factory([limit_total(1, 6, 100)], sdk.Margin(5), sdk.Size(min_height=17))
    with pytest.raises(sdk.InfeasibleError) as caught:
        sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)
    assert [item.index for item in caught.value.conflict] == [0, 2]


def test_integer_search_satisfies_long_rows(spec_factory):
    primitives = [
        limit_total(1, 7, 100),
        Disjunction((limit_total(0, 6, 3), limit_total(0, 7, 50))),
    ]
    table = sdk.Problem(spec_factory(primitives)).table
    hint = from_spans(np.zeros((ELEMENT_COUNT, 2)), np.full((ELEMENT_COUNT, 2), 300))
    point = LatticeModel(table, get_ranges(table), 1, relaxed=False).solve(hint, 1, 0, Deadline(60))
    assert is_feasible(table, point)


def test_row_that_highs_rejects_is_reported(spec_factory):
    row = Row(((get_measure(0, 0, START), 1), (get_measure(0, 0, CENTER), 1)), 1)
    with pytest.raises(SolverError, match="HiGHS rejected"):
        sdk.generate(spec_factory([row]), config=RANDOM_ENGINE_CONFIG, seed=0)


def test_generation_satisfies_size_disjunctions(config, spec_factory):
    sizes = [(1200 / line_count, 16 * line_count) for line_count in range(1, 21)]
    primitives = [
        primitive for index in range(ELEMENT_COUNT) for primitive in require_any_size(index, sizes)
    ]
    spec = spec_factory(primitives, sdk.NoOverlap(8), sdk.Margin(16))
    assert is_feasible(
        sdk.Problem(spec).table, from_layout(sdk.generate(spec, config=config, seed=0))
    )
