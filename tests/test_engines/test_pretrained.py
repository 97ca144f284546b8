"""The behavior of the bundled models."""

import attrs
import numpy as np
import pytest

import sdk
from helpers import (
    PHONE,
    build_text_layout,
    compute_displacement,
    scale_to_canvas,
)
from layout_sdk_engines.checkpoint import BUNDLED_DIRECTORY
from sdk.evaluation.tasks import TASKS, make_spec

SCREEN = sdk.Layout(
    PHONE,
    [
        sdk.Element("bar", "toolbar", 0, 28, 390, 56),
        sdk.Element("menu", "icon", 0, 28, 56, 56),
        sdk.Element("title", "text", 72, 42, 160, 28),
        sdk.Element("user", "input", 16, 200, 358, 48),
        sdk.Element("password", "input", 16, 264, 358, 48),
        sdk.Element("go", "button", 16, 340, 358, 48),
    ],
)
PAGE = build_text_layout(
    sdk.Canvas(612, 792), a=(56, 80, 240, 300), b=(56, 390, 240, 330), c=(316, 80, 240, 640)
)
LAYOUTS_BY_MODEL = {"mobile-ui": SCREEN, "document": PAGE}
ENGINES = ("autoregressive", "diffusion")
for_each_engine = pytest.mark.parametrize("engine", ENGINES)


@for_each_engine
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", LAYOUTS_BY_MODEL)
def test_every_task_gives_valid_layouts(model, task, engine):
    rng, config = np.random.default_rng(0), sdk.Config(engine=engine, model=model)
    canvases = [PHONE, sdk.Canvas(2480, 3508)] * 4
    specs = [
        make_spec(task, scale_to_canvas(LAYOUTS_BY_MODEL[model], canvas), rng)
        for canvas in canvases
    ]
    for generate in (sdk.propose, sdk.generate_many):
        for spec, layout in zip(specs, generate(specs, config=config, seed=0), strict=True):
            assert sdk.validate(layout, spec).ok


@for_each_engine
@pytest.mark.parametrize("model", LAYOUTS_BY_MODEL)
def test_refinement_reduces_displacement(model, engine):
    rng, reference = np.random.default_rng(0), LAYOUTS_BY_MODEL[model]
    specs = [make_spec("refinement", reference, rng) for _ in range(20)]
    draft_error = refined_error = 0
    layouts = sdk.generate_many(specs, config=sdk.Config(engine=engine, model=model), seed=0)
    for spec, layout in zip(specs, layouts, strict=True):
        expected = sdk.Layout(reference.canvas, [reference[e.id] for e in layout])
        drafts = sdk.Layout(
            reference.canvas,
            [sdk.Element(e.id, e.label, *attrs.astuple(e.draft)) for e in spec.elements],
        )
        draft_error += compute_displacement(expected, drafts)
        refined_error += compute_displacement(expected, layout)
    assert refined_error < draft_error


@for_each_engine
def test_toolbar_is_wide_and_at_the_top(engine):
    spec = make_spec("types", SCREEN, np.random.default_rng(0))
    bars = [
        layout["bar"]
        for layout in sdk.generate_many([spec] * 20, config=sdk.Config(engine=engine), seed=0)
    ]
    assert sum(bar.width > 380 and bar.bottom < 120 for bar in bars) >= 18


@for_each_engine
def test_longer_text_gets_a_larger_box(engine):
    def measure_area(text):
        elements = [
            sdk.ElementSpec("bar", "toolbar"),
            sdk.ElementSpec("title", "text", parent="bar", text="Help"),
            sdk.ElementSpec("note", "text", text=text),
            sdk.ElementSpec("go", "button", text="Next"),
        ]
        specs, config = [sdk.LayoutSpec(PHONE, elements)] * 12, sdk.Config(engine=engine)
        return np.median([x["note"].area for x in sdk.propose(specs, config=config, seed=0)])

    assert measure_area("Some more words " * 5) > 2 * measure_area("Done")


@pytest.mark.parametrize("model", sorted(path.name for path in BUNDLED_DIRECTORY.iterdir()))
def test_model_card_is_complete_and_files_are_small(model):
    info = sdk.load_model(sdk.Config(model=model))
    assert {"description", "data", "terms", "limits", "training"} <= set(info.card)
    assert set(info.aliases.values()) <= set(info.labels)
    assert set(info.card["training"]) == set(ENGINES)
    directory = BUNDLED_DIRECTORY / model
    assert all((directory / f"{name}.safetensors").stat().st_size < 8.5e6 for name in ENGINES)
    assert sum(path.stat().st_size for path in BUNDLED_DIRECTORY.glob("*/*")) < 36e6


@for_each_engine
def test_scene_objects_have_distinct_positions(engine):
    """With an absolute probability threshold, a flat distribution would keep only the copies."""
    spec = sdk.LayoutSpec(sdk.Canvas(1000, 1000), [sdk.ElementSpec(label="person")] * 3)
    layouts = sdk.generate_many(
        [spec] * 30, config=sdk.Config(engine=engine, model="scene"), seed=0
    )
    assert sum(len({(e.x, e.y) for e in layout}) == 3 for layout in layouts) >= 27


@for_each_engine
def test_slide_has_title_on_top_and_no_overlap(engine):
    elements = [sdk.ElementSpec(label=label) for label in ("headline", "body", "body", "image")]
    config = sdk.Config(engine=engine, model="slides")
    spec = sdk.LayoutSpec(sdk.Canvas(1280, 720), elements)
    for slide in sdk.generate_many([spec] * 10, config=config, seed=0):
        constraints = [sdk.Above("headline_1", e.id) for e in slide.elements[1:]]
        assert sdk.validate(slide, [*constraints, sdk.NoOverlap(), sdk.Margin(20)]).ok
        assert sum(e.area for e in slide) > 0.4 * 1280 * 720
