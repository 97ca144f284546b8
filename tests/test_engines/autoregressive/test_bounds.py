"""Bound propagation, and the feasible intervals that it gives."""

import torch
from hypothesis import given
from hypothesis import strategies as st

import sdk
from engine_inputs import build_constraint_tensors
from helpers import PHONE, SQUARE, build_numbered_specs, build_text_specs
from layout_sdk_engines.autoregressive.bounds import initialize_bounds, propagate_bounds
from layout_sdk_engines.autoregressive.intervals import SpanDomain
from layout_sdk_engines.runtime.pytree import tree_map
from random_specs import draw_constraint, draw_layout


def build_initial_bounds(spec):
    tensors = build_constraint_tensors(spec)
    return initialize_bounds(tensors, reserved_sizes=torch.zeros(1, 2, len(spec.elements) + 1))


def build_domain(tensors, slot, axis):
    clauses = tree_map(lambda tensor: tensor[:, slot], tensors.clauses)
    return SpanDomain(tensors.bounds, torch.tensor([[slot]]), axis, clauses)


def find_feasible_tops(spec, element):
    intervals = build_domain(build_initial_bounds(spec).constraints, element + 1, 1).find_starts()
    pairs = zip(intervals.lows[0].tolist(), intervals.highs[0].tolist(), strict=True)
    return [*dict.fromkeys((low, high) for low, high in pairs if low < 1e9)]


def test_bounds_propagate_through_unplaced_elements():
    chain = [sdk.Above("a", "b", 50), sdk.Above("b", "c")]
    constraints = [*chain, sdk.Size(min_height=200), sdk.Margin(10)]
    spec = sdk.LayoutSpec(SQUARE, build_text_specs("abc"), constraints)
    assert find_feasible_tops(spec, 0) == [(10, 340)]
    assert find_feasible_tops(spec, 2) == [(460, 790)]


def test_pinned_box_splits_the_feasible_interval():
    obstacle = sdk.ElementSpec("obstacle", "text", 0, 400, 1000, 100)
    elements = [sdk.ElementSpec("a", "text", height=50), obstacle]
    spec = sdk.LayoutSpec(SQUARE, elements, [sdk.NoOverlap(10)])
    assert find_feasible_tops(spec, 0) == [(0, 340), (510, 950)]


@given(st.randoms())
def test_bounds_never_prune_a_solution(rng):
    layout = draw_layout(rng)
    constraints = [draw_constraint(rng, layout) for _ in range(40)]
    constraints = [c for c in constraints if sdk.validate(layout, [c], tolerance=1e-12).ok]
    elements = [sdk.ElementSpec(e.id, e.label) for e in layout.elements]
    tensors, conflict, _ = build_initial_bounds(
        sdk.LayoutSpec(layout.canvas, elements, constraints)
    )
    assert not conflict
    for slot, e in enumerate(layout.elements, 1):
        for axis, edges in enumerate([(e.left, e.right), (e.top, e.bottom)]):
            solution = torch.tensor([edges], dtype=torch.float64) / layout.canvas.step
            domain = build_domain(tensors, slot, axis)
            for k, intervals in enumerate(
                [domain.find_starts(), domain.find_ends(solution[:, :1])]
            ):
                low, high = intervals.find_nearest(solution[:, k, None])
                assert low - 1e-3 <= solution[0, k] <= high + 1e-3
            bounds = domain.assign_edges(solution)
            if tensors.couplings is not None:
                bounds, conflict = propagate_bounds(bounds, tensors.couplings, tensors.distances)
                assert not conflict
            tensors = tensors._replace(bounds=bounds)


def test_long_chain_needs_no_backtracking(invalid_counter):
    chain = [sdk.Above(f"e{k}", f"e{k + 1}", gap=20) for k in range(11)]
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(12), [*chain, sdk.Size(min_height=50)])
    assert invalid_counter(spec, single_beam=True) == 0
    assert invalid_counter(spec, single_beam=True, constraint_pruning=False) > 30
