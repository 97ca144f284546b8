import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import PHONE, build_numbered_specs, collect_fault_paths, get_boxes_by_id
from layout_sdk_engines.diffusion.model import Denoiser
from random_specs import draw_layout, draw_spec

SCREEN = sdk.LayoutSpec(
    PHONE, [sdk.ElementSpec(name, name) for name in ("toolbar", "icon", "text", "image", "button")]
)


def build_config(**options):
    return sdk.Config(engine="diffusion", device="cpu", diffusion=sdk.DiffusionOptions(**options))


def propose_layouts(spec, layout_count=20, **options):
    return sdk.propose([spec] * layout_count, config=build_config(**options), seed=0)


def count_invalid(spec, **options):
    return sum(not sdk.validate(layout, spec).ok for layout in propose_layouts(spec, 40, **options))


@pytest.fixture
def denoiser_batch_sizes(in_torch, monkeypatch):
    """The batch size of each forward pass so far."""
    batch_sizes, forward = [], Denoiser.forward

    def record_forward(network, context, x, *arguments):
        batch_sizes.append(len(x))
        return forward(network, context, x, *arguments)

    monkeypatch.setattr(Denoiser, "forward", record_forward)
    return batch_sizes


@pytest.mark.parametrize(
    ("options", "min_calls", "max_calls"),
    [({}, 2, 16), ({"sampler": "ddim", "steps": 5}, 5, 5), ({"sampler": "ancestral"}, 1000, 1000)],
)
def test_denoiser_is_called_once_per_step(denoiser_batch_sizes, options, min_calls, max_calls):
    (layout,) = propose_layouts(SCREEN, 1, **options)
    assert min_calls <= len(denoiser_batch_sizes) <= max_calls
    assert layout["toolbar"].width > 370


def test_guidance_changes_the_result_and_doubles_the_batch(denoiser_batch_sizes):
    unguided = propose_layouts(SCREEN, 3, guidance=0, candidates=1)
    assert set(denoiser_batch_sizes) == {3}
    assert propose_layouts(SCREEN, 3, guidance=2, candidates=1) != unguided
    assert set(denoiser_batch_sizes) == {3, 6}


def test_interchangeable_elements_follow_list_order():
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec(id_, "list_item") for id_ in "abcd"])
    for layout in propose_layouts(spec):
        assert [e.y for e in layout] == sorted(e.y for e in layout)


@pytest.mark.parametrize("y", [30, 700])
def test_pins_condition_the_other_elements(y):
    bar = sdk.ElementSpec("bar", "toolbar", 0, y, 390, 56.5)
    elements = [bar, sdk.ElementSpec("icon", "icon")]
    spec = sdk.LayoutSpec(PHONE, elements, [sdk.Inside("icon", "bar")])
    layouts = propose_layouts(spec, projection=False)
    assert all(layout["bar"].box == sdk.Box(0, y, 390, 56.5) for layout in layouts)
    assert np.median([abs(layout["icon"].center_y - y - 28) for layout in layouts]) < bar.height


def test_conditioning_reduces_relation_violations_and_projection_removes_them():
    relations = [sdk.Above("button", "image"), sdk.Above("image", "text")]
    spec = attrs.evolve(SCREEN, constraints=relations)
    baseline = sum(not sdk.validate(layout, relations).ok for layout in propose_layouts(SCREEN, 40))
    assert 2 * count_invalid(spec, projection=False) < baseline
    assert count_invalid(spec) == 0


def test_projection_enforces_constraints_without_conditioning():
    keep_out = sdk.KeepOut([(0, 844), (390, 844), (390, 600)])
    constraints = [sdk.Margin(40), sdk.Size(min_height=70), keep_out]
    spec = attrs.evolve(SCREEN, constraints=[*constraints, sdk.Grid(10, elements=["icon"])])
    assert (count_invalid(spec, projection=False), count_invalid(spec)) == (40, 0)


@given(st.randoms())
def test_proposals_respect_pins_and_canvas_under_any_constraints(rng):
    spec = draw_spec(rng, draw_layout(rng))
    report = sdk.validate(propose_layouts(spec, 1, steps=3)[0], spec)
    assert not {"pin", "element"} & {violation.type for violation in report.violations}


def test_zero_temperature_is_independent_of_the_seed():
    layouts = propose_layouts(SCREEN, 3, temperature=0)
    first, *others = ([*get_boxes_by_id(layout).values()] for layout in layouts)
    np.testing.assert_allclose(others, [first] * 2, atol=1)


def test_batching_does_not_change_a_layout():
    cases = [(2, []), (9, [sdk.NoOverlap(4)]), (4, [sdk.Smaller("e0", "e1")])] * 2
    specs = [
        sdk.LayoutSpec(PHONE, build_numbered_specs(element_count), constraints)
        for element_count, constraints in cases
    ]
    for seed, batched in enumerate(sdk.propose(specs, config=build_config(), seed=range(6))):
        (unbatched,) = sdk.propose([specs[seed]], config=build_config(), seed=[seed])
        expected = [*get_boxes_by_id(unbatched).values()]
        np.testing.assert_allclose([*get_boxes_by_id(batched).values()], expected, atol=1)


def test_rejects_invalid_options():
    options = {"sampler": "euler", "steps": 1, "guidance": -1, "candidates": 0.5}
    expected = [f"$.{name}" for name in sorted(options)]
    assert collect_fault_paths(sdk.DiffusionOptions, **options) == expected
