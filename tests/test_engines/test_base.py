"""What both neural engines share: batching, and conversion to layouts."""

import attrs
import numpy as np
import pytest

import sdk
from helpers import PHONE, build_numbered_specs, get_boxes_by_id
from layout_sdk_engines import base
from sdk.pipeline.registry import NEURAL_ENGINES, get_engine

FIRST, *OTHERS = build_numbered_specs(5)
MIXED_SPECS = [
    sdk.LayoutSpec(PHONE, OTHERS),
    sdk.LayoutSpec(PHONE),
    sdk.LayoutSpec(sdk.Canvas(1, 2), OTHERS[:3]),
    sdk.LayoutSpec(PHONE, [attrs.evolve(FIRST, x=10.5, height=40), *OTHERS]),
    sdk.LayoutSpec(PHONE, [attrs.evolve(FIRST, draft=sdk.Box(9, 9, 90, 30)), *OTHERS[:1]]),
    sdk.LayoutSpec(PHONE, OTHERS, [sdk.Grid(8), sdk.SameSize("width")]),
    sdk.LayoutSpec(PHONE, OTHERS[:2], extra=sdk.Extra(1, 3)),
]


@pytest.mark.parametrize("name", NEURAL_ENGINES)
def test_unlike_problems_get_the_same_layouts_in_one_batch_as_in_one_each(name, monkeypatch):
    engine, results = get_engine(sdk.Config(engine=name, device="cpu")), []
    for max_slots in (500, 1):
        monkeypatch.setattr(base, "_CPU_SLOTS", max_slots)
        results.append(engine.propose([*map(sdk.Problem, MIXED_SPECS)], range(len(MIXED_SPECS))))
    for spec, *pair in zip(MIXED_SPECS, *results, strict=True):
        boxes = ([*get_boxes_by_id(layout).values()] for layout in pair)
        np.testing.assert_allclose(*boxes, atol=spec.canvas.step)


def test_layouts_are_built_after_the_next_batch_has_started(monkeypatch):
    engine, events = get_engine(sdk.Config(device="cpu")), []

    def start_prediction(_engine, batch, *_):
        events.append("start")
        return lambda: events.append("fetch") or np.zeros((*batch.mask.shape, 4))

    monkeypatch.setattr(type(engine), "start_prediction", start_prediction)
    monkeypatch.setattr(base, "_build_layouts", lambda *_: events.append("build") or [None])
    monkeypatch.setattr(base, "_CPU_SLOTS", 1)
    engine.propose([sdk.Problem(MIXED_SPECS[0])] * 2, [0, 1])
    assert events == ["start", "fetch", "start", "build", "fetch", "build"]
