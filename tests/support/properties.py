"""Property checks of the guarantees on one random spec, used by the tests and a benchmark."""

import attrs
import pytest

import sdk
from helpers import RANDOM_ENGINE_CONFIG
from random_specs import (
    draw_content_layout,
    draw_content_spec,
    draw_layout,
    draw_spec,
    inject_contradiction,
    perturb_layout,
    reduce_to_conflict,
)


def check_generate(rng, config=None):
    spec = draw_spec(rng, draw_layout(rng))
    layout = sdk.generate(spec, config=config or RANDOM_ENGINE_CONFIG, seed=rng.randint(0, 999))
    assert sdk.validate(layout, spec).violations == ()
    for expected, actual in zip(spec.elements, layout.elements, strict=True):
        assert actual.id == expected.id
        assert all(getattr(actual, name) == pin for name, pin in expected.pins.items())


def check_content(rng, config=None):
    spec = draw_content_spec(rng, draw_content_layout(rng))
    config, seed = config or RANDOM_ENGINE_CONFIG, rng.randint(0, 999)
    layout = sdk.generate(spec, config=config, seed=seed)
    assert sdk.validate(layout, spec).violations == ()
    for element in layout:
        assert element.text is None or (element.lines and None not in attrs.astuple(element.font))
        assert element.image is None or element.image.crop
    assert [e.id for e in spec.elements if e.id not in layout] == list(layout.omitted)
    assert sdk.generate(spec, config=config, seed=seed) == layout
    assert sdk.generate(layout) == layout


def check_content_repair(rng):
    layout = draw_content_layout(rng)
    spec = draw_content_spec(rng, layout)
    repaired = sdk.repair(perturb_layout(rng, layout), spec, time_limit=60)
    assert sdk.validate(repaired, spec).violations == ()
    assert [(e.id, e.text, e.font) for e in repaired] == [(e.id, e.text, e.font) for e in layout]


def check_text_conflict(rng, config=None):
    """A size limit that a text cannot meet is reported with that text, and nothing else."""
    spec = draw_content_spec(rng, draw_content_layout(rng))
    size, parent = spec.theme.min_font_size, rng.choice([None, *spec.elements])
    parent = parent if parent and parent.label in ("card", "group") else None
    text = sdk.ElementSpec("long", "text", text="word " * 12, parent=parent and parent.id)
    limit = sdk.Size(max_width=4 * size, max_height=2 * size, elements=["long"])
    elements = [sdk.ElementSpec(e.id, e.label, text=e.text, parent=e.parent) for e in spec.elements]
    spec = attrs.evolve(spec, elements=[*elements, text], constraints=[sdk.Margin(0), limit])
    with pytest.raises(sdk.InfeasibleError) as exc_info:
        sdk.generate(spec, config=config or RANDOM_ENGINE_CONFIG, seed=0)
    conflict = [(item.type, item.index, item.elements) for item in exc_info.value.conflict]
    assert conflict == [("text_fit", None, ("long",)), ("size", 1, ("long",))]
    assert exc_info.value.minimal


def check_repair(rng):
    layout = draw_layout(rng)
    spec = draw_spec(rng, layout)
    locked_element = layout.elements[0]
    perturbed = perturb_layout(rng, layout)
    perturbed = attrs.evolve(perturbed, elements=[locked_element, *perturbed.elements[1:]])
    repaired = sdk.repair(perturbed, spec, locked=[locked_element.id])
    assert sdk.validate(repaired, spec).violations == ()
    assert repaired[locked_element.id] == locked_element


def check_conflict(rng, config=None):
    spec = inject_contradiction(rng, draw_spec(rng, draw_layout(rng)))
    assert_minimal_conflict(spec, config or RANDOM_ENGINE_CONFIG, rng.randint(0, 999))


def assert_minimal_conflict(spec, config, seed=0):
    with pytest.raises(sdk.InfeasibleError) as exc_info:
        sdk.generate(spec, config=config, seed=seed)
    conflict = exc_info.value.conflict
    assert exc_info.value.minimal
    with pytest.raises(sdk.InfeasibleError):
        sdk.generate(reduce_to_conflict(spec, conflict), config=RANDOM_ENGINE_CONFIG, seed=seed)
    # A conflict retains the full spec's `no_overlap` exemptions, which a reduced spec would lose.
    types = [constraint.type for constraint in spec.constraints]
    if "no_overlap" in [item.type for item in conflict] and {"inside", "overlaps"} & set(types):
        return
    for omitted in conflict:
        relaxed_spec = reduce_to_conflict(spec, [item for item in conflict if item is not omitted])
        assert sdk.validate(
            sdk.generate(relaxed_spec, config=RANDOM_ENGINE_CONFIG, seed=seed), relaxed_spec
        ).ok
