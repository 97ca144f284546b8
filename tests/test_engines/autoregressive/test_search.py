import attrs
import numpy as np
import pytest
import torch

import sdk
from engine_inputs import search_beam
from helpers import PHONE, build_numbered_specs
from layout_sdk_engines.autoregressive import search
from layout_sdk_engines.autoregressive.engine import load
from layout_sdk_engines.geometry import find_collisions


def test_backtracking_recovers_from_dead_ends(invalid_counter):
    constraints = [sdk.NoOverlap(), sdk.Size(min_width=300, min_height=130)]
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(6), constraints)
    with_backtracking = invalid_counter(spec, branches=1, max_backtracks=8)
    assert 2 * with_backtracking < invalid_counter(spec, single_beam=True)


def test_beam_resampling_reduces_collisions_on_a_long_spec(config_factory):
    labels = ["list_item", "image", "text", "text", "icon", "button"] * 6
    elements = [sdk.ElementSpec(label=label) for label in labels]
    spec = sdk.LayoutSpec(PHONE, elements, [sdk.Size(min_height=40)])

    def count_collisions(**options):
        layouts = sdk.propose([spec] * 12, config=config_factory(**options), seed=0)
        edges = torch.tensor([[(e.left, e.right, e.top, e.bottom) for e in x] for x in layouts])
        return find_collisions(edges.float(), torch.ones(len(labels), dtype=torch.bool)).sum()

    assert count_collisions() < 0.8 * count_collisions(branches=8, backtracking=False)


@pytest.mark.parametrize(
    ("element_count", "beam_count"), [(1, 4), (2, 4), (9, 2), (5, 4), (22, 4), (28, 3), (28, 4)]
)
@pytest.mark.parametrize("draft", [None, sdk.Box(20, 300, 200, 60)])
@pytest.mark.parametrize(
    "constraints",
    [
        [],
        [sdk.Above("e0", "e1"), sdk.Smaller("e1", "e0")],
        [sdk.AspectRatio(ratio=2)],
        [sdk.NoOverlap(4), sdk.Size(min_height=60)],
    ],
)
def test_sharding_beams_over_threads_does_not_change_the_result(
    config_factory, monkeypatch, element_count, beam_count, draft, constraints
):
    first, *others = build_numbered_specs(element_count)
    constraints = [c for c in constraints if others or not isinstance(c, sdk.Above | sdk.Smaller)]
    spec = sdk.LayoutSpec(PHONE, [attrs.evolve(first, draft=draft), *others], constraints)
    monkeypatch.setattr(search, "_MIN_SHARDED_SLOTS", 0)
    engine, beams = load(config_factory(branches=beam_count)), []
    for thread_count in (1, 2):
        monkeypatch.setattr(torch, "get_num_threads", lambda count=thread_count: count)
        beams.append(search_beam(engine, spec))
    np.testing.assert_equal(*beams)
