import pickle

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import SQUARE, build_numbered_specs, collect_fault_paths
from random_specs import draw_constraint, draw_layout
from sdk.solver.points import from_layout, is_feasible


@given(st.randoms())
def test_primitives_agree_with_the_validator(rng):
    layout = draw_layout(rng)
    elements = [sdk.ElementSpec(e.id, e.label) for e in layout.elements]
    for _ in range(40):
        constraint = draw_constraint(rng, layout)
        table = sdk.Problem(sdk.LayoutSpec(layout.canvas, elements, [constraint])).table
        assert is_feasible(table, from_layout(layout)) == sdk.validate(layout, [constraint]).ok, (
            constraint
        )


def test_constraints_apply_to_added_elements():
    constraints = [sdk.Margin(5, labels=["Icon"]), sdk.NoOverlap(), sdk.Grid(2, elements=["e0"])]
    spec = sdk.LayoutSpec(SQUARE, build_numbered_specs(1), constraints, sdk.Extra(2, 2))
    extended = sdk.Problem(spec).with_extra(["icon", "text"])
    assert [requirement.elements for requirement in extended.requirements] == [
        (1,),
        (0, 1, 2),
        (0,),
    ]
    assert extended.spec == attrs.evolve(spec, elements=extended.spec.elements, extra=None)


@pytest.mark.parametrize(("sizes", "pitch"), [((4, 6), 12), ((8, 4), 8), ((0.3, 2), 6)])
def test_grid_sizes_combine_to_least_common_multiple(sizes, pitch):
    spec = sdk.LayoutSpec(SQUARE, build_numbered_specs(1), [sdk.Grid(size) for size in sizes])
    assert sdk.Problem(spec).table.grid_sizes[0] == pytest.approx(pitch)


def test_rejects_spec_above_row_limit():
    spec = sdk.LayoutSpec(
        SQUARE, build_numbered_specs(50), [sdk.NoOverlap(gap) for gap in range(10_000)]
    )
    assert collect_fault_paths(lambda: sdk.Problem(spec).table) == ["$.constraints[51]"]


def test_problem_layout_matches_constructors():
    elements = [
        sdk.ElementSpec("a", "text", height=7.5, text="Hi"),
        sdk.ElementSpec("b", "icon", data={"k": []}),
    ]
    problem = sdk.Problem(sdk.LayoutSpec(sdk.Canvas(400, 400), elements))
    layout = problem.layout([(1, 2, 3, 4), (5, 6, 7, 8)])
    assert layout.elements == (
        sdk.Element("a", "text", 1, 2, 3, 7.5, text="Hi"),
        sdk.Element("b", "icon", 5, 6, 7, 8, data={"k": []}),
    )
    assert layout["b"].data is not elements[1].data
    for box in ((0, 0, -1, 1), (2e9, 0, 1, 1)):
        with pytest.raises(sdk.SpecError):
            problem.layout([box, (0, 0, 1, 1)])


def test_layout_of_a_problem_is_like_a_constructed_one():
    elements = [
        sdk.ElementSpec("a", "card", children=[sdk.ElementSpec("b", "text", text="Hi")]),
        sdk.ElementSpec("c", "text", text="", emphasis=2),
    ]
    problem = sdk.Problem(sdk.LayoutSpec(sdk.Canvas(400, 400), elements, name="n", notes="m"))
    layout = problem.layout([(0, 0, 9, 9), (1, 1, 2, 2), (-3, 0, 1, 1)])
    expected_elements = [
        sdk.Element("a", "card", 0, 0, 9, 9),
        sdk.Element("b", "text", 1, 1, 2, 2, text="Hi", parent="a"),
        sdk.Element("c", "text", -3, 0, 1, 1, text="", emphasis=2),
    ]
    expected = sdk.Layout(problem.spec.canvas, expected_elements, "n", notes="m")
    assert layout == expected == pickle.loads(pickle.dumps(layout))
    assert hash(layout) == hash(expected)
    for value, name in ((layout, "name"), (layout["a"], "x"), (layout["b"], "x")):
        with pytest.raises(AttributeError):
            setattr(value, name, 1)
    for box in ((0, 0, -1, 1), (2e9, 0, 1, 1)):
        with pytest.raises(sdk.SpecError):
            problem.layout([box] * 3)
