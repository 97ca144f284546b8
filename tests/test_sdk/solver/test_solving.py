import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import properties
import sdk
from helpers import (
    PHONE,
    RANDOM_ENGINE_CONFIG,
    SQUARE,
    FixedLayoutEngine,
    build_numbered_specs,
    build_text_layout,
    build_text_specs,
    get_boxes_by_id,
)
from random_specs import build_packing, draw_layout, draw_spec
from sdk import SolverError
from sdk.pipeline import solving
from sdk.solver.backends.cpsat import LatticeModel
from sdk.solver.deadline import Deadline
from sdk.solver.infeasibility import is_provably_infeasible
from sdk.solver.optimization import optimize_solution
from sdk.solver.points import SearchStatus, to_boxes
from sdk.solver.propagation import propagate_bounds


def capture_infeasible_error(spec):
    with pytest.raises(sdk.InfeasibleError) as caught:
        sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)
    return caught.value


def test_fractional_columns_leave_other_values_integral():
    columns = [*"abc"]
    constraints = [
        *(sdk.Distribute(columns, "horizontal", 0), sdk.SameSize(elements=columns)),
        *(sdk.Align("left", True, elements=["a"]), sdk.Align("right", True, elements=["c"])),
        *(sdk.NoOverlap(), sdk.Zone("top", "left", elements=["z"])),
    ]
    for seed in range(5):
        layout = sdk.generate(
            sdk.LayoutSpec(SQUARE, build_text_specs("abcz"), constraints),
            config=RANDOM_ENGINE_CONFIG,
            seed=seed,
        )
        assert layout["b"].width == pytest.approx(1000 / 3)
        assert all(value % 1 == 0 for value in (*get_boxes_by_id(layout)["z"], layout["b"].height))


@pytest.mark.parametrize(("min_width", "feasible"), [(1000 / 3, True), (333.34, False)])
def test_feasibility_is_decided_in_real_numbers(min_width, feasible):
    tall = [sdk.ElementSpec(id_, "text", height=1000) for id_ in "abc"]
    spec = sdk.LayoutSpec(SQUARE, tall, [sdk.NoOverlap(), sdk.Size(min_width=min_width)])
    (result,) = sdk.generate_many(
        [spec], config=RANDOM_ENGINE_CONFIG, seed=0, return_exceptions=True
    )
    assert isinstance(result, sdk.Layout if feasible else sdk.InfeasibleError)


def test_box_fits_concavity_of_keep_out_region():
    region = [
        (0, 0),
        (1000, 0),
        (1000, 400),
        (700, 400),
        (700, 500),
        (1000, 500),
        (1000, 1000),
        (0, 1000),
    ]
    spec = sdk.LayoutSpec(
        SQUARE, [sdk.ElementSpec("a", "text", width=300, height=100)], [sdk.KeepOut(region)]
    )
    assert get_boxes_by_id(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)) == {
        "a": (700, 400, 300, 100)
    }


def test_grid_size_may_be_fractional():
    spec = sdk.LayoutSpec(SQUARE, build_numbered_specs(6), [sdk.Grid(1000 / 12), sdk.NoOverlap()])
    assert sdk.validate(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0), spec).ok


@pytest.mark.parametrize("relaxed", [False, True])
def test_lattices_compare_areas_across_coarse_grids(relaxed):
    elements = [sdk.ElementSpec("a", "text"), sdk.ElementSpec("b", "text", width=166, height=183)]
    constraints = [sdk.Grid(166, elements=["a"]), sdk.Larger("b", "a")]
    table = sdk.Problem(sdk.LayoutSpec(SQUARE, elements, constraints)).table
    point = LatticeModel(table, propagate_bounds(table), 1, relaxed).solve(
        np.zeros(16), 1, 0, Deadline(60)
    )
    assert to_boxes(point)[0][2:] == [166, 166]


@given(st.randoms(), st.sampled_from([0.1, 1, 10]))
def test_relaxations_never_reject_feasible_spec(rng, coarseness):
    """Most specs are solved before the relaxations run, so this calls them directly."""
    table, deadline = sdk.Problem(draw_spec(rng, draw_layout(rng))).table, Deadline(60)
    assert not is_provably_infeasible(table, deadline)
    lattice = LatticeModel(
        table, propagate_bounds(table), coarseness * table.canvas_size.max() / 1000, relaxed=True
    )
    assert (
        lattice.solve(np.zeros(8 * table.element_count), 0.1, 0, deadline)
        is not SearchStatus.INFEASIBLE
    )


def test_iis_isolates_three_of_thirty_constraints():
    conflicting = [
        sdk.Size(min_height=500, elements=["a"]),
        sdk.Above("a", "b", 100),
        sdk.Margin(200),
    ]
    others = [sdk.Size(min_width=k, elements=["abcd"[k % 4]]) for k in range(27)]
    constraints = [
        *others[:5],
        conflicting[0],
        *others[5:20],
        conflicting[1],
        *others[20:],
        conflicting[2],
    ]
    error = capture_infeasible_error(sdk.LayoutSpec(SQUARE, build_text_specs("abcd"), constraints))
    assert [(item.index, item.constraint) for item in error.conflict] == [
        *zip((5, 21, 29), conflicting, strict=True)
    ]
    assert '"a" must be at least 100 above "b"' in str(error)


def test_pins_of_one_element_are_one_conflict_item():
    elements = [sdk.ElementSpec("a", "text", x=900, width=200), sdk.ElementSpec("b", "text", x=1)]
    (item,) = capture_infeasible_error(sdk.LayoutSpec(SQUARE, elements)).conflict
    assert (item.type, item.index, item.elements) == ("pin", None, ("a",))


def test_exemptions_apply_to_every_constraint_subset():
    pinned = [sdk.ElementSpec(id_, "text", 0, 0, 600, 600) for id_ in "ab"]
    constraints = [sdk.NoOverlap(), sdk.Inside("a", "b"), sdk.Size(min_width=500, min_height=500)]
    error = capture_infeasible_error(
        sdk.LayoutSpec(SQUARE, [*pinned, *build_text_specs("c")], constraints)
    )
    assert [item.type for item in error.conflict if item.index is not None] == [
        "no_overlap",
        "size",
    ]


def test_capacity_violation_is_detected_before_engine_runs():
    constraints = [sdk.NoOverlap(), sdk.Margin(1), sdk.Size(min_width=100, min_height=100)]
    with pytest.raises(sdk.InfeasibleError) as caught:
        sdk.generate(
            sdk.LayoutSpec(PHONE, build_numbered_specs(50), constraints),
            config=sdk.Config(engine=FixedLayoutEngine(None)),
        )
    assert [item.index for item in caught.value.conflict] == [0, 2]


@pytest.mark.parametrize("edge", ["left", "right", "center_x"])
def test_aligned_column_taller_than_canvas_is_infeasible(edge):
    constraints = [sdk.Align(edge), sdk.NoOverlap(), sdk.Size(min_width=10, min_height=70)]
    assert (
        len(
            capture_infeasible_error(
                sdk.LayoutSpec(PHONE, build_numbered_specs(13), constraints)
            ).conflict
        )
        == 3
    )
    assert (
        len(
            sdk.generate(
                sdk.LayoutSpec(PHONE, build_numbered_specs(12), constraints),
                config=RANDOM_ENGINE_CONFIG,
                seed=0,
            ).elements
        )
        == 12
    )


def test_undersized_container_gives_minimal_conflict():
    elements = [sdk.ElementSpec("box", "text", width=150, height=150), *build_numbered_specs(12)]
    constraints = [sdk.Inside(f"e{index}", "box") for index in range(12)]
    constraints += [sdk.NoOverlap(), sdk.Size(min_width=45, min_height=45)]
    error = capture_infeasible_error(sdk.LayoutSpec(PHONE, elements, constraints))
    assert error.minimal
    assert [item.type for item in error.conflict] == ["pin", *["inside"] * 10, "no_overlap", "size"]


def test_long_reading_order_wraps():
    order = sdk.ReadingOrder([f"e{index}" for index in range(50)])
    spec = sdk.LayoutSpec(
        PHONE, build_numbered_specs(50), [order, sdk.Size(min_width=40, min_height=40)]
    )
    assert sdk.validate(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0), spec).ok


def test_tight_packing_times_out():
    with pytest.raises(sdk.SearchTimeout):
        sdk.generate(
            build_packing(30, 0.99), config=attrs.evolve(RANDOM_ENGINE_CONFIG, time_limit=1), seed=0
        )


def test_conflict_reports_unproven_minimality():
    error = capture_infeasible_error(build_packing(30, 1.05))
    assert (error.minimal, error.to_dict()["minimal"]) == (False, False)


def test_preferred_constraints_are_selected_in_order():
    preferences = [
        sdk.Above("a", "b"),
        sdk.Size(min_width=2000),
        sdk.Above("b", "c"),
        sdk.Above("c", "a"),
        sdk.LeftOf("c", "a", facing=False),
        sdk.Margin(0.25, elements=["c"]),
    ]
    constraints = [attrs.evolve(constraint, priority="preferred") for constraint in preferences]
    spec = sdk.LayoutSpec(
        SQUARE, build_text_specs("abc"), [*constraints, sdk.Align("left", True, elements=["c"])]
    )
    for seed in range(5):
        report = sdk.validate(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=seed), spec)
        assert report.ok
        assert {violation.index for violation in report.violations} == {1, 3, 5}


def test_added_elements_are_relabeled_or_dropped():
    constraints = [sdk.Size(min_width=2000, labels=["text"])]
    spec = sdk.LayoutSpec(SQUARE, [], constraints, sdk.Extra(2, 4, ["text", "icon"]))
    assert {e.label for e in sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0).elements} == {
        "icon"
    }
    constraints = [sdk.NoOverlap(), sdk.Size(min_width=600, min_height=400)]
    spec = sdk.LayoutSpec(SQUARE, [], constraints, sdk.Extra(1, 30))
    assert len(sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0).elements) == 2
    error = capture_infeasible_error(attrs.evolve(spec, extra=sdk.Extra(3, 30)))
    assert [item.index for item in error.conflict] == [0, 1]


def test_added_elements_may_need_a_mix_of_labels():
    constraints = [sdk.NoOverlap()]
    constraints += [
        sdk.Size(min_width=1000, min_height=h, labels=[n]) for n, h in (("a", 300), ("b", 301))
    ]
    constraints += [sdk.Align("top", True, labels=["a"]), sdk.Align("bottom", True, labels=["b"])]
    spec = sdk.LayoutSpec(SQUARE, [], constraints, sdk.Extra(2, 2, ["a", "b"]))
    assert sorted(e.label for e in sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    "proposal",
    [
        build_text_layout(),
        build_text_layout(sdk.Canvas(1, 1), b=(0, 0, 1, 1), z=(-1e9, 1e9, 0, 1e9), y=(0, 0, 0, 0)),
    ],
)
def test_malformed_proposal_gives_valid_layout(proposal):
    spec = sdk.LayoutSpec(
        PHONE, build_text_specs("ab"), [sdk.Above("a", "b")], sdk.Extra(1, 1, ["icon"])
    )
    assert sdk.validate(
        sdk.generate(spec, config=sdk.Config(engine=FixedLayoutEngine(proposal))), spec
    ).ok


@given(st.randoms())
def test_solves_random_specs(rng):
    properties.check_generate(rng)


@given(st.randoms())
def test_random_contradictions_give_minimal_conflicts(rng):
    properties.check_conflict(rng)


def test_rejected_result_is_a_solver_error(monkeypatch):
    monkeypatch.setattr(
        solving, optimize_solution.__name__, lambda table, objective, *_: objective.target
    )
    proposal = build_text_layout(a=(0, 0, 100, 100))
    spec = sdk.LayoutSpec(SQUARE, build_text_specs("a"), [sdk.Margin(16)])
    with pytest.raises(SolverError) as caught:
        sdk.generate(spec, config=sdk.Config(engine=FixedLayoutEngine(proposal)))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.violations == sdk.validate(proposal, spec).violations
    assert (error.to_dict()["code"], str(error)) == ("solver_error", str(caught.value))
    assert error.to_dict()["violations"][0]["type"] == "margin"
