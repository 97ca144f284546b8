import sdk
from engine_inputs import build_constraint_tensors
from helpers import PHONE, build_numbered_specs
from sdk.lowering import problem
from sdk.lowering.primitives import SIZE, Disjunction, Row, get_measure


def limit_total_size(axis, term_count):
    return Row(tuple((get_measure(element, axis, SIZE), 1) for element in range(term_count)), 9)


def test_clause_with_a_long_option_is_skipped_rather_than_truncated(monkeypatch):
    clause = Disjunction((limit_total_size(0, 2), limit_total_size(1, 3)))
    monkeypatch.setattr(problem, "lower_constraint", lambda *_: iter([clause]))
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(7), [sdk.Size(min_width=0)])
    table = sdk.Problem(spec).table
    assert len(table.clause_owners) == 1
    assert build_constraint_tensors(spec).clauses is None
