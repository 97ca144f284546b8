import pickle
import subprocess
import sys

import attrs
import pytest

import sdk
from helpers import PHONE, RANDOM_ENGINE_CONFIG, build_numbered_specs, collect_fault_paths
from sdk.domain.roles import MEDIA, ROLES

CARD = sdk.ElementSpec(
    "card",
    "card",
    children=[
        sdk.ElementSpec("photo", "image", image=sdk.Image(aspect=1.5)),
        sdk.ElementSpec("body", "text", text="Free returns until the end of August"),
    ],
)
CONTENT_SPEC = sdk.LayoutSpec(
    PHONE,
    [
        sdk.ElementSpec("title", "title", text="Summer sale"),
        CARD,
        sdk.ElementSpec("buy", "button", text="Shop now"),
    ],
)
BOX_SPEC = sdk.LayoutSpec(PHONE, build_numbered_specs(3))


def test_auto_selects_the_engine_for_each_spec_in_a_batch():
    expected = [
        sdk.generate(spec, config=sdk.Config(engine=engine), seed=3)
        for spec, engine in ((CONTENT_SPEC, "structured"), (BOX_SPEC, "autoregressive"))
    ]
    assert sdk.generate_many([CONTENT_SPEC, BOX_SPEC] * 2, seed=[3] * 4) == expected * 2
    assert expected[1].theme is None


def test_valid_proposal_imports_no_solver_and_no_network():
    script = (
        "import pickle, sys, sdk; sdk.generate(pickle.load(sys.stdin.buffer), seed=0);"
        "print(sorted({'highspy', 'networkx', 'ortools', 'scipy', 'torch'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, input=pickle.dumps(CONTENT_SPEC)).strip() == b"[]"


@pytest.mark.parametrize("model", MEDIA)
@pytest.mark.parametrize("engine", ["structured", "autoregressive"])
def test_every_role_is_a_label(engine, model):
    info = sdk.load_model(sdk.Config(engine=engine, model=model, labels={"aside": "sidebar"}))
    assert all(map(info.supports_label, [*ROLES, "aside"]))


def test_model_with_borrowed_networks_has_its_own_card():
    poster, slides = (sdk.load_model(sdk.Config(model=name)) for name in ("poster", "slides"))
    assert poster.labels == slides.labels
    assert poster.card["name"] == "poster"
    assert poster.card["description"] != slides.card["description"]


def test_structured_engine_rejects_other_models():
    config = sdk.Config(engine="structured", model="document")
    assert collect_fault_paths(sdk.generate, CONTENT_SPEC, config=config) == ["$.model"]


def test_custom_label_needs_an_alias_and_gets_its_role():
    child = sdk.ElementSpec("a", "promo", text="Buy")
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec(label="card", children=[child])])
    assert collect_fault_paths(sdk.generate, spec) == ["$.elements[0].children[0].label"]
    layout = sdk.generate(spec, config=sdk.Config(labels={"Promo": "cta"}))
    assert (layout["a"].label, layout["a"].role) == ("promo", "button")
    assert sdk.generate(layout) == layout


def test_other_models_measure_text_only_with_a_theme():
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec("a", "text", text="word " * 40)])
    config = attrs.evolve(RANDOM_ENGINE_CONFIG, model="document")
    assert sdk.generate(spec, config=config)["a"].font is None
    assert sdk.generate(attrs.evolve(spec, theme=sdk.Theme()), config=config)["a"].lines


def test_limits_on_elements_and_text():
    elements = [sdk.ElementSpec(label="text", text="x" * 201)] * 501
    spec = sdk.LayoutSpec(sdk.Canvas(1200, None), elements[:498])
    assert collect_fault_paths(sdk.generate, spec) == ["$.elements[497].text"]
    spec = attrs.evolve(spec, elements=[sdk.ElementSpec(label="icon")] * 501)
    assert collect_fault_paths(sdk.generate, spec) == ["$.elements"]
    assert len(sdk.generate(attrs.evolve(spec, elements=spec.elements[:500])).elements) == 500


def test_suggest_returns_distinct_finished_layouts():
    spec = attrs.evolve(CONTENT_SPEC, canvas=sdk.Canvas(1200, 628))
    layouts = sdk.suggest(spec, 2, config=sdk.Config(model="poster"), seed=0)
    assert len(set(layouts)) == 2
    assert all(sdk.validate(layout, spec).ok and layout["body"].lines for layout in layouts)


def test_propose_returns_the_boxes_of_the_network():
    (layout,) = sdk.propose([CONTENT_SPEC], config=sdk.Config(engine="diffusion"), seed=0)
    assert [(e.id, e.parent, e.font) for e in layout] == [
        (e.id, e.parent, None) for e in CONTENT_SPEC.elements
    ]


def test_network_adds_extra_elements_to_content():
    spec = attrs.evolve(CONTENT_SPEC, extra=sdk.Extra(2, 3, ["icon"]))
    layout = sdk.generate(spec, seed=0)
    assert sdk.validate(layout, spec).ok
    assert [element.label for element in layout.elements[5:7]] == ["icon", "icon"]


def test_refine_keeps_exact_alignments():
    layout = sdk.generate(CONTENT_SPEC, seed=0)
    refined = sdk.refine(layout, seed=0)
    assert refined["title"].x == refined["card"].x == layout["card"].x


def test_refine_keeps_content():
    layout, constraints = sdk.generate(CONTENT_SPEC, seed=0), [sdk.Margin(40)]
    refined = sdk.refine(layout, constraints, seed=0)
    assert sdk.validate(refined, attrs.evolve(CONTENT_SPEC, constraints=constraints)).ok
    assert [(e.font, e.parent) for e in refined] == [(e.font, e.parent) for e in layout]
    assert refined.theme == layout.theme
    assert refined["photo"].image.crop


def test_unmeasured_text_gives_the_boxes_of_a_spec_without_text():
    with_text, without_text = (
        sdk.LayoutSpec(PHONE, [sdk.ElementSpec("a", "text", height=10, text=text)])
        for text in ("Many words " * 300, None)
    )
    layout = sdk.generate(with_text, config=sdk.Config(measure_text=False), seed=0)
    assert layout["a"] == attrs.evolve(
        sdk.generate(without_text, seed=0)["a"], text="Many words " * 300
    )
    assert sdk.validate(layout, with_text).ok
