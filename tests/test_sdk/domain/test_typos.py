import attrs
import pytest

import sdk
from helpers import RANDOM_ENGINE_CONFIG, SQUARE, RandomEngine, collect_fault_paths
from layout_sdk_engines.checkpoint import ModelManifest, find_model
from sdk.config import BUNDLED_MODELS
from sdk.domain.builtin_labels import BUILT_IN_LABEL_KEYS


def build_layout(*labels):
    return sdk.Layout(SQUARE, [sdk.Element("", label, 0, 0, 90, 90) for label in labels])


def build_spec(labels, constraint_label, extra=None):
    elements = [sdk.ElementSpec(label=label) for label in labels]
    return sdk.LayoutSpec(SQUARE, elements, [sdk.Margin(5, labels=[constraint_label])], extra)


@pytest.mark.parametrize(
    ("typo", "label"),
    [
        *((typo, "button") for typo in ("buton", "buttons", "butotn", "buttin", "butn", "BUTON")),
        ("button_1", "button"),
        ("txt", "text"),
        ("titel", "Title"),
        ("dgo", "dog"),
        ("baana", "banana"),
        ("text buton", "text_button"),
        ("paragraf", "paragraph"),
        ("advertizemant", "advertisement"),
        ("Überschrfit", "Überschrift"),
    ],
)
def test_typo_fault_suggests_closest_label(typo, label):
    with pytest.raises(sdk.SpecError) as exception_info:
        sdk.validate(build_layout("video", label), [sdk.Grid(1), sdk.Margin(5, labels=["x", typo])])
    (fault,) = exception_info.value.faults
    assert fault.path == "$.constraints[1].labels[1]"
    assert f'did you mean "{label}"?' in fault.message


@pytest.mark.parametrize(
    ("absent", "present"),
    [
        *(("video", "button"), ("crest", "button"), ("bottom", "button")),
        *(("card", "car"), ("link", "line"), ("Plant", "plane")),  # built in
        *(("heading2", "heading1"), ("zone_b", "zone_a"), ("h2", "h1"), ("cap", "cup")),
        *(("female", "male"), ("helmet", "no_helmet"), ("min_price", "max_price")),
        ("标题", "标签"),
    ],
)
def test_accepts_absent_label_that_is_not_a_typo(absent, present):
    assert sdk.validate(build_layout(present), [sdk.Margin(5, labels=[absent])]).ok


def test_accepts_similar_labels_when_both_are_present():
    report = sdk.validate(build_layout("price", "prize"), [sdk.Margin(5, labels=["prize"])])
    assert [violation.elements for violation in report.violations] == [("prize_1",)]


def test_every_api_function_rejects_a_typo():
    layout, spec = build_layout("button"), build_spec(["button"], "buton")
    assert sdk.LayoutSpec.from_dict(spec.to_dict()) == spec  # stored specs still load
    calls = [
        lambda: sdk.validate(layout, spec),
        lambda: sdk.repair(layout, spec.constraints),
        lambda: sdk.refine(layout, spec.constraints, config=RANDOM_ENGINE_CONFIG),
        lambda: sdk.generate(spec, config=RANDOM_ENGINE_CONFIG),
        lambda: sdk.suggest(spec, 2, config=RANDOM_ENGINE_CONFIG),
        lambda: sdk.propose([spec], config=RANDOM_ENGINE_CONFIG),
    ]
    assert [collect_fault_paths(call) for call in calls] == [["$.constraints[0].labels[0]"]] * len(
        calls
    )


def test_extra_labels_count_as_present():
    misspelled = build_spec([], "buton", sdk.Extra(1, 1, ["button"]))
    assert collect_fault_paths(sdk.generate, misspelled, config=RANDOM_ENGINE_CONFIG) == [
        "$.constraints[0].labels[0]"
    ]
    spec = build_spec(["price"], "prize", sdk.Extra(0, 0, ["prize"]))
    layout = sdk.generate(spec, config=RANDOM_ENGINE_CONFIG, seed=0)
    off_canvas = attrs.evolve(layout, elements=[attrs.evolve(layout.elements[0], x=-5)])
    assert sdk.validate(sdk.repair(off_canvas, spec), spec).ok


def test_labels_of_the_model_are_not_typos():
    engine = RandomEngine()
    engine.model = sdk.ModelInfo(("price", "prize"))
    layout = sdk.generate(build_spec(["price"], "prize"), config=sdk.Config(engine=engine))
    assert [element.label for element in layout] == ["price"]


@pytest.mark.parametrize("model", BUNDLED_MODELS)
def test_built_in_labels_include_bundled_model_labels(model):
    assert set(ModelManifest.read(find_model(model)).info.label_keys) <= BUILT_IN_LABEL_KEYS


@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_declared_class_absent_from_image_is_not_a_typo(format, tmp_path):
    path = tmp_path / "data"
    sdk.write_layouts(build_layout("price"), path, format=format, categories=["price", "prize"])
    (layout,) = sdk.read_layouts(path, format=format)
    assert sdk.validate(layout, [sdk.NoOverlap(labels=["prize"])]).ok
    assert collect_fault_paths(sdk.validate, layout, [sdk.NoOverlap(labels=["prise"])]) == [
        "$.constraints[0].labels[0]"
    ]
