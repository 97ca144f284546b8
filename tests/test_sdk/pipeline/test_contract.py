"""Contract tests, run on every engine."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import properties
import sdk
from helpers import PHONE, SQUARE, build_numbered_specs, build_text_specs, collect_fault_paths

FEASIBLE_SPEC = sdk.LayoutSpec(
    PHONE,
    [
        sdk.ElementSpec("buy", "Button", height=48.25, data={"sku": [1]}),
        sdk.ElementSpec("pitch", "text", x=1 / 3 + 16, data={"text": "Two for one"}),
        sdk.ElementSpec("hero", "image"),
    ],
    [sdk.Above("hero", "pitch", gap=16), sdk.Margin(16), sdk.NoOverlap(gap=8)],
    name="offer",
)
INFEASIBLE_SPEC = sdk.LayoutSpec(
    PHONE, build_text_specs("ab"), [sdk.Inside("a", "b"), sdk.Larger("a", "b")]
)


def get_element_limit(config):
    return 500 if config.engine == "structured" else 50


def test_layout_preserves_elements_and_pins(config):
    layout = sdk.generate(FEASIBLE_SPEC, config=config, seed=0)
    assert sdk.validate(layout, FEASIBLE_SPEC).violations == ()
    assert [(e.id, e.label, e.text, e.data) for e in layout.elements] == [
        (e.id, e.label, e.text, e.data) for e in FEASIBLE_SPEC.elements
    ]
    assert (layout.name, layout["buy"].height, layout["pitch"].x) == ("offer", 48.25, 1 / 3 + 16)
    assert all(type(value) is int for value in attrs.astuple(layout["hero"].box))


@settings(max_examples=30)
@given(rng=st.randoms())
def test_solves_random_feasible_specs(config, rng):
    properties.check_generate(rng, config)


@settings(max_examples=12)
@given(rng=st.randoms())
def test_solves_random_content(config, rng):
    properties.check_content(rng, config)


@settings(max_examples=4)
@given(rng=st.randoms())
def test_text_conflict_is_minimal(config, rng):
    properties.check_text_conflict(rng, config)


def test_result_depends_on_seed_but_not_on_time_limit(config):
    first = sdk.generate(FEASIBLE_SPEC, config=config, seed=7)
    assert sdk.generate(FEASIBLE_SPEC, config=attrs.evolve(config, time_limit=99), seed=7) == first
    if config.engine != "structured":  # its seed chooses only among structures of similar cost
        assert len({sdk.generate(FEASIBLE_SPEC, config=config) for _ in range(6)}) > 1


def test_concurrent_calls_match_sequential_calls(config):
    def generate_with_seed(seed):
        return sdk.generate(FEASIBLE_SPEC, config=config, seed=seed)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(generate_with_seed, range(12))) == list(
            map(generate_with_seed, range(12))
        )


@pytest.mark.parametrize(
    "size", [(1, 1), (13.333, 7.5), (2480, 3508), (12_192_000, 6_858_000), (1e9, 1e9)]
)
def test_layout_is_valid_and_quantized_on_any_canvas_size(config, size):
    canvas = sdk.Canvas(*size)
    width, height = size
    constraints = [
        *(sdk.NoOverlap(width / 50), sdk.Smaller("e0", "e1"), sdk.SameArea("e1", "e2")),
        *(sdk.AspectRatio(1.7, elements=["e3"]), sdk.Zone("middle", elements=["e2"])),
        sdk.KeepOut([(0, 0), (width, 0), (width / 9, height / 9), (0, height)]),
    ]
    spec = sdk.LayoutSpec(canvas, build_numbered_specs(5), constraints)
    layout = sdk.generate(spec, config=config, seed=0)
    assert sdk.validate(layout, spec).ok
    for element in layout.elements:
        assert all(round(v, canvas.decimals) == v for v in attrs.astuple(element.box))


def test_solves_fifty_elements_without_overlap(config):
    constraints = [sdk.NoOverlap(8), sdk.Margin(16), sdk.Size(min_width=60, min_height=60)]
    spec = sdk.LayoutSpec(PHONE, build_numbered_specs(50), constraints)
    assert sdk.validate(sdk.generate(spec, config=config, seed=0), spec).ok


def test_extra_elements_use_allowed_labels(config):
    constraints = [sdk.NoOverlap(), sdk.Size(min_height=40, labels=["icon"])]
    spec = sdk.LayoutSpec(
        PHONE, build_text_specs(["Icon_1"]), constraints, sdk.Extra(2, 5, ["Icon", "BODY"])
    )
    for layout in sdk.generate_many([spec] * 8, config=config, seed=0):
        assert sdk.validate(layout, spec).ok
        assert layout.elements[0].id == "Icon_1"
        assert {element.label for element in layout.elements[1:]} <= {"Icon", "BODY"}


def test_empty_spec_gives_empty_layout(config):
    assert sdk.generate(sdk.LayoutSpec(PHONE), config=config) == sdk.Layout(PHONE)
    spec = sdk.LayoutSpec(PHONE, [], [sdk.NoOverlap(), sdk.Grid(2)], sdk.Extra(0, 0))
    assert sdk.generate(spec, config=config) == sdk.Layout(PHONE)


def test_layout_as_spec_is_returned_unchanged(config):
    elements = [sdk.Element("a", "text", 0.1, 0.2, 0, 300), sdk.Element("b", "icon", 0, 9, 9, 0.01)]
    layout = sdk.Layout(SQUARE, elements)
    assert sdk.generate(layout, config=config) == layout


def test_infeasible_error_is_picklable_and_json_serializable(config):
    with pytest.raises(sdk.InfeasibleError) as exc_info:
        sdk.generate(INFEASIBLE_SPEC, config=config)
    data = json.loads(json.dumps(pickle.loads(pickle.dumps(exc_info.value)).to_dict()))
    assert (data["code"], data["message"]) == ("infeasible", str(exc_info.value))
    assert data["conflict"][0] == {
        **{"type": "inside", "index": 0, "name": None, "elements": ["a", "b"]},
        "message": '"a" must be inside "b"',
    }


@settings(max_examples=20)
@given(rng=st.randoms())
def test_detects_random_contradictions(config, rng):
    properties.check_conflict(rng, config)


def test_generate_many_returns_layouts_and_errors_in_order(config):
    specs = [
        FEASIBLE_SPEC,
        INFEASIBLE_SPEC,
        sdk.LayoutSpec(PHONE, build_numbered_specs(get_element_limit(config) + 1)),
        "junk",
        FEASIBLE_SPEC,
    ]
    results = sdk.generate_many(iter(specs), config=config, seed=1, return_exceptions=True)
    assert list(map(type, results)) == [
        *(sdk.Layout, sdk.InfeasibleError, sdk.SpecError, sdk.SpecError, sdk.Layout)
    ]
    assert results[0] != results[4] or config.engine == "structured"
    with pytest.raises(sdk.InfeasibleError):
        sdk.generate_many(specs, config=config)
    assert sdk.generate_many([], config=config) == []
    assert sdk.generate_many([FEASIBLE_SPEC], config=config, seed=[5]) == [
        sdk.generate(FEASIBLE_SPEC, config=config, seed=5)
    ]


def test_limit_exceeded_by_extras_fails_only_that_spec(config):
    oversized = sdk.LayoutSpec(PHONE, [], [sdk.NoOverlap()] * 60, sdk.Extra(50, 50))
    results = sdk.generate_many(
        [oversized, FEASIBLE_SPEC], config=config, seed=0, return_exceptions=True
    )
    assert list(map(type, results)) == [sdk.SpecError, sdk.Layout]


def test_suggest_returns_distinct_valid_layouts(config):
    layouts = sdk.suggest(FEASIBLE_SPEC, 4, config=config, seed=0)
    assert len(set(layouts)) == len(layouts) >= (2 if config.engine == "structured" else 4)
    assert all(sdk.validate(layout, FEASIBLE_SPEC).ok for layout in layouts)
    assert sdk.suggest(layouts[0], 3, config=config) == layouts[:1]


def test_refine_satisfies_constraints_and_preserves_metadata(config):
    draft = sdk.Layout(PHONE, [sdk.Element("a", "text", -9, 20, 300, 50, text="hi", data=1)], "n")
    refined = sdk.refine(draft, [sdk.Margin(16)], config=config, seed=0)
    assert sdk.validate(refined, [sdk.Margin(16)]).ok
    assert (refined.name, refined["a"].text, refined["a"].data) == ("n", "hi", 1)


def test_rejects_oversized_specs_and_invalid_arguments(config):
    elements = build_numbered_specs(get_element_limit(config) - 3)
    oversized = sdk.LayoutSpec(PHONE, elements, extra=sdk.Extra(0, 4))
    assert collect_fault_paths(sdk.generate, oversized, config=config) == ["$.extra"]
    assert collect_fault_paths(sdk.generate, FEASIBLE_SPEC.to_dict(), config=config) == ["$"]
    assert collect_fault_paths(sdk.generate, FEASIBLE_SPEC, config=config, seed=1.5) == ["$.seed"]
    assert collect_fault_paths(sdk.generate_many, [FEASIBLE_SPEC], config=config, seed=[1, 2]) == [
        "$.seed"
    ]
    assert collect_fault_paths(sdk.generate_many, FEASIBLE_SPEC, config=config) == ["$.specs"]
    assert collect_fault_paths(sdk.suggest, FEASIBLE_SPEC, -1, config=config) == ["$.count"]
