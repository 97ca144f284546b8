import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import properties
import sdk
from helpers import RANDOM_ENGINE_CONFIG, SQUARE, FixedLayoutEngine, get_boxes_by_id

THEME = sdk.Theme(min_font_size=10)
SENTENCE = "The quick brown fox jumps over the lazy dog. "
CARD_LAYOUT = sdk.Layout(
    SQUARE,
    [
        sdk.Element("card", "card", 100, 100, 400, 200),
        sdk.Element("icon", "icon", 120, 120, 40, 40, parent="card"),
        sdk.Element(
            *("text", "text", 180, 120, 300, 60),
            parent="card",
            text=SENTENCE,
            font=sdk.Font(size=20),
        ),
        sdk.Element("next", "card", 100, 320, 400, 200),
    ],
    theme=THEME,
)


def generate(elements, constraints=(), canvas=SQUARE, config=RANDOM_ENGINE_CONFIG):
    spec = sdk.LayoutSpec(canvas, elements, constraints, theme=THEME)
    return sdk.generate(spec, config=config, seed=0)


def generate_near_card_layout(*constraints, canvas=SQUARE):
    elements = [sdk.ElementSpec(e.id, e.label, text=e.text, parent=e.parent) for e in CARD_LAYOUT]
    return generate(
        elements, constraints, canvas, sdk.Config(engine=FixedLayoutEngine(CARD_LAYOUT))
    )


def test_valid_proposal_is_unchanged():
    layout = generate_near_card_layout()
    assert get_boxes_by_id(layout) == get_boxes_by_id(CARD_LAYOUT)
    assert layout["text"].font.size == 20
    assert " ".join(layout["text"].lines) == SENTENCE.strip()


def test_children_move_with_their_parent_and_siblings_keep_their_sides():
    layout = generate_near_card_layout(sdk.Anchor(top=300, elements=["card"]))
    assert (layout["icon"].y, layout["text"].y) == (320, 320)
    assert layout["next"].top > layout["card"].bottom
    assert [e.x for e in layout] == [e.x for e in CARD_LAYOUT]


def test_open_canvas_grows_and_anchors_refer_to_its_final_height():
    constraints = (
        sdk.Size(min_height=3000, elements=["card"]),
        sdk.Anchor(bottom=7, elements=["next"]),
    )
    layout = generate_near_card_layout(*constraints, canvas=sdk.Canvas(1000, None))
    assert layout.canvas.height == layout["next"].bottom + 7 < 3500
    assert layout["text"].font.size == 20


def test_fonts_shrink_together_except_for_a_pinned_size():
    elements = [
        sdk.ElementSpec("title", "title", text=SENTENCE * 2),
        sdk.ElementSpec("body", "text", text=SENTENCE * 4),
        sdk.ElementSpec("note", "caption", text="Note", font=sdk.Font(size=15)),
    ]
    roomy, tight = (generate(elements, canvas=sdk.Canvas(300, height)) for height in (900, 130))
    assert roomy["title"].font.size > tight["title"].font.size > tight["body"].font.size >= 10
    assert roomy["body"].font.size > tight["body"].font.size
    assert tight["note"].font.size == 15


def test_optional_elements_are_omitted_only_if_necessary():
    note = sdk.ElementSpec("note", "text", text=SENTENCE * 8)
    elements = [
        sdk.ElementSpec("title", "title", text="Sale"),
        sdk.ElementSpec("aside", "card", optional=True, children=[note]),
    ]
    constraints = [sdk.Above("title", "note")]
    assert generate(elements, constraints).omitted == ()
    assert generate(elements, constraints, sdk.Canvas(200, 40)).omitted == ("aside", "note")


def test_pinned_box_reduces_its_font_below_the_minimum():
    layout = generate([sdk.ElementSpec("a", "text", width=200, height=40, text=SENTENCE * 18)])
    assert [(v.type, v.priority) for v in sdk.validate(layout).violations] == [
        ("min_font_size", "preferred")
    ]


def test_word_is_broken_only_if_it_cannot_stay_whole():
    elements = [sdk.ElementSpec("a", "title", text="Donaudampfschifffahrt")]
    assert len(generate(elements, [sdk.Size(max_width=130)])["a"].lines) == 1
    assert len(generate(elements, [sdk.Size(max_width=60)])["a"].lines) > 1


@pytest.mark.parametrize(("text_count", "is_minimal"), [(1, True), (2, True), (12, False)])
def test_conflict_names_the_texts_and_the_missing_room(text_count, is_minimal):
    elements = [sdk.ElementSpec(label="text", text=SENTENCE * (24 // text_count))] * text_count
    with pytest.raises(sdk.InfeasibleError) as exc_info:
        generate(elements, canvas=sdk.Canvas(300, 150))
    conflict = exc_info.value.conflict
    assert exc_info.value.minimal == is_minimal
    assert conflict[0].type == "text_fit"
    assert ("lacks" if is_minimal else "together need") in conflict[0].message
    assert (conflict[-1].type == "sibling_overlap") == (text_count > 1)


def test_conflict_includes_the_parent():
    card = sdk.ElementSpec("p", "card", width=50, children=[sdk.ElementSpec("c", "icon", width=60)])
    with pytest.raises(sdk.InfeasibleError) as exc_info:
        generate([card])
    assert sorted(item.type for item in exc_info.value.conflict) == ["parent", "pin", "pin"]


def test_background_fills_the_canvas_and_text_avoids_its_focus():
    image = sdk.Image(aspect=1, focus=sdk.Box(0, 0, 1, 0.8))
    elements = [
        sdk.ElementSpec("photo", "background", image=image),
        sdk.ElementSpec("title", "title", text=SENTENCE),
        sdk.ElementSpec("logo", "logo", image=sdk.Image(aspect=3)),
    ]
    layout = generate(elements)
    assert layout["photo"].box == sdk.Box(0, 0, 1000, 1000)
    assert layout["title"].top >= 800
    assert layout["logo"].width / 3 == pytest.approx(layout["logo"].height, abs=1)
    assert generate(elements, [sdk.Margin(20)])["photo"].box == sdk.Box(20, 20, 960, 960)


def test_repair_moves_children_with_their_parent():
    repaired = sdk.repair(CARD_LAYOUT, [sdk.Margin([0, 0, 0, 110], elements=["card"])])
    assert [e.x for e in repaired] == [110, 130, 190, 100]


def test_repair_grows_a_box_for_its_text_and_wraps_it_again():
    repaired = sdk.repair(CARD_LAYOUT, [sdk.Size(max_width=100, elements=["text"])])
    assert sdk.validate(repaired).ok
    assert repaired["text"].font == CARD_LAYOUT["text"].font
    assert repaired["text"].height > 60
    assert len(repaired["text"].lines) > 4


def test_repair_does_not_measure_text_without_a_font():
    layout = sdk.Layout(SQUARE, [sdk.Element("a", "text", -5, 0, 20, 20, text=SENTENCE * 9)])
    assert sdk.repair(layout)["a"] == attrs.evolve(layout["a"], x=0)


@settings(max_examples=30)
@given(st.randoms())
def test_repairs_random_content(rng):
    properties.check_content_repair(rng)
