import copy
import json
import math
import pickle
from pathlib import Path

import attrs
import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import PHONE, build_text_layout, build_text_specs, collect_fault_paths
from random_specs import draw_layout, draw_spec
from sdk.schemas import build_schema_files

SCHEMA_DIRECTORY = Path(__file__).parents[3] / "schemas"
SPEC = {
    "canvas": {"width": 390, "height": 844},
    "elements": [
        {"id": "bar", "label": "toolbar", "x": 0, "y": 0, "width": 390, "height": 56.5},
        {"id": "buy", "label": "button", "height": 48, "data": {"sku": [1, None, "é"]}},
        {"id": "pitch", "label": "text", "text": "Two for one"}
        | {"draft": {"x": -21, "y": 300, "width": 344, "height": 61}},
    ],
    "constraints": [
        {"type": "above", "a": "pitch", "b": "buy", "gap": 16},
        {"type": "left_of", "a": "pitch", "b": "bar", "facing": False, "name": "mine"},
        {"type": "zone", "elements": ["buy"], "vertical": "bottom", "priority": "preferred"},
        {"type": "margin", "inset": [1, 2], "elements": []},
        {"type": "keep_out", "polygon": [[0, 0], [9, 0], [0, 9]]},
    ],
    "extra": {"min": 1, "max": 4, "labels": ["text", "icon"]},
    "name": "offer",
}


def replace_at_path(path, value):
    data = parent = copy.deepcopy(SPEC)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return data


def test_json_round_trip_is_lossless():
    result = sdk.LayoutSpec.from_dict(SPEC).to_dict()
    assert json.dumps(result, sort_keys=True) == json.dumps(SPEC, sort_keys=True)
    assert result == SPEC


@given(st.randoms())
def test_values_round_trip_through_json_and_pickle_and_match_schema(rng):
    layout = draw_layout(rng)
    assert layout["e0"].id == "e0"
    for value, name in ((layout, "layout"), (draw_spec(rng, layout), "spec")):
        data = json.loads(json.dumps(value.to_dict()))
        schema = json.loads((SCHEMA_DIRECTORY / f"{name}.schema.json").read_text())
        assert jsonschema.Draft202012Validator(schema).is_valid(data)
        assert type(value).from_dict(data) == value
        assert hash(pickle.loads(pickle.dumps(value))) == hash(value)


def test_stored_schemas_are_up_to_date():
    stored = {path.name: path.read_text() for path in SCHEMA_DIRECTORY.iterdir()}
    assert stored == build_schema_files(), "run: python -m sdk.schemas schemas"
    for text in stored.values():
        jsonschema.Draft202012Validator.check_schema(json.loads(text))


def test_one_error_lists_every_fault():
    data = {
        "canvas": {"width": "390", "height": math.nan},
        "elements": [
            {"id": "a", "label": "text", "widht": 3, "height": -1},
            {"id": "a", "x": True},
        ],
        "constraints": [
            {"type": "abvoe", "a": "a", "b": "a"},
            {"type": "above", "a": "a", "b": "ghost", "gap": 5, "max_gap": 4, "priority": "high"},
            {"type": "no_overlap", "exclude": ["a", "nobody"]},
        ],
        "extras": {},
    }
    assert collect_fault_paths(sdk.LayoutSpec.from_dict, data) == [
        *("$.canvas.height", "$.canvas.width", "$.constraints[0].type", "$.constraints[1].b"),
        *("$.constraints[1].max_gap", "$.constraints[1].priority", "$.constraints[2].exclude[1]"),
        *("$.elements[0].height", "$.elements[0].widht", "$.elements[1].id"),
        *("$.elements[1].label", "$.elements[1].x", "$.extras"),
    ]


def test_unknown_field_error_suggests_closest_name():
    with pytest.raises(sdk.SpecError, match='did you mean "width"'):
        sdk.LayoutSpec.from_dict(replace_at_path(["elements", 1, "widht"], 3))


def build_nested_list(depth):
    return [] if depth == 1 else [build_nested_list(depth - 1)]


@pytest.mark.parametrize(
    ("path", "value", "expected_path"),
    [
        (["canvas", "width"], 0, "$.canvas.width"),
        (["canvas", "width"], 1e9 + 1, "$.canvas.width"),
        (["canvas", "width"], math.inf, "$.canvas.width"),
        pytest.param(["canvas", "width"], 10**5000, "$.canvas.width", id="huge"),
        (["format_version"], 2, "$.format_version"),
        (["format_version"], True, "$.format_version"),
        (["elements"], {"a": 1}, "$.elements"),
        (["elements"], [{"label": "a"}] * 10_001, "$.elements"),
        (["elements", 0, "label"], " ", "$.elements[0].label"),
        (["elements", 1, "data"], build_nested_list(33), "$.elements[1].data"),
        (["elements", 1, "data"], {"a": math.nan}, "$.elements[1].data"),
        (["elements", 2, "draft", "width"], -1, "$.elements[2].draft.width"),
        (["extra", "max"], 0, "$.extra.max"),
        (["extra", "min"], 1.5, "$.extra.min"),
        (["extra", "labels"], "text", "$.extra.labels"),
        (["constraints"], [{"type": "no_overlap"}] * 10_001, "$.constraints"),
        (["constraints", 0, "b"], "pitch", "$.constraints[0].b"),
        (["constraints", 0], {"type": "size"}, "$.constraints[0]"),
        (["constraints", 0], {"type": "grid", "size": 0}, "$.constraints[0].size"),
        (["constraints", 0], {"a": "bar"}, "$.constraints[0].type"),
        (["constraints", 3, "inset"], [1, 2, 3], "$.constraints[3].inset"),
        (["constraints", 4, "polygon"], [[0, 0], [1, 1], [2, 2]], "$.constraints[4].polygon"),
        (
            ["constraints", 4, "polygon"],
            [[0, 0], [1, 1], [1, 0], [0, 1]],
            "$.constraints[4].polygon",
        ),
        (
            ["constraints", 4, "polygon"],
            [[k, k * k] for k in range(1001)],
            "$.constraints[4].polygon",
        ),
        (
            ["constraints", 0],
            {"type": "reading_order", "elements": ["bar", "buy", "bar"]},
            "$.constraints[0].elements[2]",
        ),
    ],
)
def test_rejects_invalid_value_with_its_path(path, value, expected_path):
    assert collect_fault_paths(sdk.LayoutSpec.from_dict, replace_at_path(path, value)) == [
        expected_path
    ]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["canvas", "width"], 1e9),
        (["elements", 1, "data"], build_nested_list(32)),
        (["constraints", 4, "polygon"], [[k, k * k] for k in range(1000)]),
    ],
)
def test_accepts_value_at_limit(path, value):
    data = replace_at_path(path, value)
    assert sdk.LayoutSpec.from_dict(data | {"format_version": 1}).to_dict() == data


ARBITRARY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda children: (
        st.lists(children, max_size=4) | st.dictionaries(st.text(max_size=4), children)
    ),
    max_leaves=6,
)


def list_paths(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [[key, *suffix] for key in keys for suffix in [[], *list_paths(data[key])]]


@given(ARBITRARY_JSON)
def test_arbitrary_json_at_any_path_is_rejected_or_round_trips(value):
    for path in list_paths(SPEC):
        try:
            spec = sdk.LayoutSpec.from_dict(replace_at_path(path, value))
        except sdk.SpecError:
            continue
        assert sdk.LayoutSpec.from_dict(json.loads(json.dumps(spec.to_dict()))) == spec


def test_constructors_validate_fields():
    assert collect_fault_paths(sdk.Canvas, -1, "2") == ["$.height", "$.width"]
    assert collect_fault_paths(sdk.ElementSpec, "only_an_id") == ["$.label"]
    assert collect_fault_paths(sdk.NoOverlap, elements="ab") == ["$.elements"]
    assert collect_fault_paths(
        sdk.LayoutSpec, {}, build_text_specs("aa"), [sdk.Above("a", "b"), sdk.Margin]
    ) == [*("$.canvas", "$.constraints[0].b", "$.constraints[1]", "$.elements[1].id")]


def test_values_are_immutable_and_store_builtin_types():
    data = {"tags": ["a"]}
    element = sdk.ElementSpec("a", "text", np.float32(1.5), np.int64(2), data=data)
    spec = sdk.LayoutSpec(PHONE, iter([element]))
    data["tags"].append("b")
    spec.to_dict()["elements"][0]["data"]["tags"].append("c")
    assert json.dumps(spec.to_dict()["elements"]) == (
        '[{"id": "a", "label": "text", "x": 1.5, "y": 2, "data": {"tags": ["a"]}}]'
    )
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        element.x = 3


def test_generated_ids_are_unique():
    elements = [{"label": "text"}, {"id": "text_1", "label": "icon"}, {"id": None, "label": "text"}]
    spec = sdk.LayoutSpec.from_dict({"canvas": SPEC["canvas"], "elements": elements})
    assert [element.id for element in spec.elements] == ["text_2", "text_1", "text_3"]


def test_layout_converts_to_fully_pinned_spec():
    layout = build_text_layout(a=(1, 2, 3, 4))
    assert sdk.LayoutSpec.from_dict(layout.to_dict()) == layout.to_spec()
    assert layout["a"].box == sdk.Box(1, 2, 3, 4)


@pytest.mark.parametrize(
    ("size", "step", "tolerance"),
    [
        ((390, 844), 1, 844e-6),
        ((200, 10), 1, 2e-4),
        ((199, 10), 0.1, 199e-6),
        ((13.333, 7.5), 0.01, 13.333e-6),
        ((2, 1), 0.01, 2e-6),
        ((1, 1), 0.001, 1e-6),
        ((12_192_000, 6_858_000), 1, 0.01),
    ],
)
def test_canvas_step_and_tolerance(size, step, tolerance):
    assert sdk.Canvas(*size).step == step
    assert sdk.Canvas(*size).tolerance == pytest.approx(tolerance)


def test_spec_error_is_picklable_and_json_serializable():
    error = pickle.loads(pickle.dumps(sdk.SpecError([sdk.Fault("$.a", "is bad")])))
    assert error.to_dict() == {
        "code": "invalid_spec",
        "message": "$.a: is bad",
        "faults": [{"path": "$.a", "message": "is bad"}],
    }
