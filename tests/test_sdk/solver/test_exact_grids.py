"""Grids whose cells fill the canvas exactly, at sizes that are not integer steps."""

import random

import attrs
import numpy as np
import pytest

import sdk
from helpers import RANDOM_ENGINE_CONFIG, SQUARE, build_numbered_specs, get_boxes_by_id
from random_specs import CANVASES, build_exact_grid
from sdk.solver.backends.cpsat import LatticeModel
from sdk.solver.backends.linear_program import LinearProgram

KINDS = ["pinned", "minimum size", "distributed", "pinned and distributed"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_exact_grid_needs_no_integer_search(monkeypatch, kind, seed):
    monkeypatch.delattr(LatticeModel, "solve")
    rng = random.Random(f"{kind} {seed}")
    canvas = sdk.Canvas(*rng.choice(CANVASES))
    gap = rng.choice([0, 4 * canvas.step])
    spec, expected = build_exact_grid(canvas, 7, rng.randint(2, 7), kind, gap)
    shuffled = attrs.evolve(spec, elements=rng.sample(spec.elements, len(spec.elements)))
    boxes = get_boxes_by_id(sdk.generate(shuffled, config=RANDOM_ENGINE_CONFIG, seed=seed))
    actual = [boxes[element.id] for element in spec.elements]
    np.testing.assert_allclose(actual, expected, rtol=0, atol=canvas.tolerance)


@pytest.mark.parametrize("kind", KINDS)
def test_solve_count_does_not_grow_with_the_cells(monkeypatch, kind):
    solve, programs = LinearProgram.solve, []
    monkeypatch.setattr(
        LinearProgram,
        "solve",
        lambda program, deadline: programs.append(program) or solve(program, deadline),
    )
    spec, _ = build_exact_grid(SQUARE, 7, 7, kind)
    sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)
    assert len(programs) < len(spec.elements)


def test_starts_are_integers_where_fractional_sizes_leave_slack():
    elements = [
        attrs.evolve(element, width=140.5, height=1000) for element in build_numbered_specs(7)
    ]
    layout = sdk.generate(
        sdk.LayoutSpec(SQUARE, elements, [sdk.NoOverlap()]), config=RANDOM_ENGINE_CONFIG, seed=0
    )
    assert [element.x % 1 for element in layout] == [0] * 7


def test_repair_shrinks_cells_that_are_one_step_too_large(monkeypatch):
    monkeypatch.delattr(LatticeModel, "solve")
    spec, expected = build_exact_grid(sdk.Canvas(12_192_000, 6_858_000), 7, 5, "minimum size")
    elements = [
        sdk.Element(element.id, element.label, *np.ceil(box).tolist())
        for element, box in zip(spec.elements, expected, strict=True)
    ]
    repaired = sdk.repair(sdk.Layout(spec.canvas, elements), spec, time_limit=60)
    np.testing.assert_allclose([*get_boxes_by_id(repaired).values()], expected, rtol=0, atol=0.01)
