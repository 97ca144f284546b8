"""Checking and repairing slides by `slide_rules`, which compares frames, and refining them."""

import random

import attrs
import pytest

import sdk
from deck_builders import (
    TITLE_AND_CONTENT,
    TITLE_ONLY,
    add_animation,
    add_connector,
    add_line,
    add_oval,
    add_picture,
    add_rectangle,
    add_slide,
    add_table,
    add_text,
    change_element,
    list_changed_parts,
    read_slides,
    save_deck,
    set_group_frame,
    write_slides,
)
from helpers import RANDOM_ENGINE_CONFIG, FixedLayoutEngine, get_boxes_by_id


def build_slide(*shapes):
    """Each of `shapes` is a builder, a name and a box."""
    deck, slide = add_slide()
    for builder, *arguments in shapes:
        builder(slide.shapes, *arguments)
    return read_slides(deck)[0]


def add_captioned_panel(shapes, name, *box):
    return add_rectangle(shapes, name, *box, text="Caption")


def list_violations(slide):
    report = sdk.validate(slide, sdk.slide_rules(slide))
    return [(v.type, *v.elements) for v in report.violations if v.priority == "required"]


def repair_frames(slide, **options):
    return sdk.repair(slide, sdk.slide_rules(slide), **options)


def assert_left_unchanged(slide, reason):
    with pytest.warns(sdk.SlideUnchangedWarning, match=reason):
        assert repair_frames(slide) is slide


def add_to_master(slide, shape):
    slide.slide_layout.slide_master.shapes.element.append(shape.element)


@pytest.mark.parametrize("builder", [add_table, add_text, add_picture, add_rectangle])
def test_shape_that_covers_a_table_collides(builder):
    slide = build_slide(
        (add_table, "back", 60, 170, 600, 150), (builder, "front", 60, 170, 600, 150)
    )
    assert list_violations(slide) == [("no_overlap", "back", "front")]


def test_small_annotation_on_a_table_does_not_collide():
    slide = build_slide(
        (add_table, "table", 60, 170, 600, 150), (add_oval, "mark", 70, 180, 60, 30)
    )
    assert list_violations(slide) == []


@pytest.mark.parametrize(("text", "violation_count"), [("", 0), ("First point", 1)])
def test_an_empty_placeholder_does_not_collide(text, violation_count):
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    slide.placeholders[1].text = text
    add_picture(slide.shapes, "photo", 160, 200, 400, 320)
    assert len(list_violations(read_slides(deck)[0])) == violation_count


def test_repair_moves_shapes_off_master_logo_and_footer():
    deck, slide = add_slide()
    add_to_master(slide, add_picture(slide.shapes, "logo", 640, 10, 60, 40))
    add_to_master(slide, add_text(slide.shapes, "footer", 20, 510, 300, 20))
    add_to_master(slide, add_rectangle(slide.shapes, "band", 0, 100, 720, 200))
    add_text(slide.shapes, "heading", 400, 20, 260, 40)
    add_table(slide.shapes, "table", 20, 330, 300, 190)
    (layout,) = read_slides(deck)
    assert list_violations(layout) == [("keep_out", "heading"), ("keep_out", "table")]
    repaired = repair_frames(layout)
    assert (repaired["heading"].right, repaired["table"].bottom) == (634, 504)
    assert (
        sdk.refine(repaired, sdk.slide_rules(repaired), seed=0).by_id.keys() == layout.by_id.keys()
    )

    for slide_or_layout in (slide, slide.slide_layout):
        slide_or_layout.element.set("showMasterSp", "0")
        assert list_violations(read_slides(deck)[0]) == []
        del slide_or_layout.element.attrib["showMasterSp"]


def test_a_logo_may_be_covered_by_the_template_or_by_a_background():
    deck, slide = add_slide(layout=TITLE_ONLY)
    add_to_master(slide, add_picture(slide.shapes, "logo", 640, 30, 60, 40))
    slide.shapes.title.text = "Title"
    _, second = add_slide(deck)
    add_picture(second.shapes, "background", 0, 0, 720, 540)
    add_text(second.shapes, "heading", 400, 20, 260, 40)
    assert [list_violations(layout) for layout in read_slides(deck)] == [[], []]


def test_repair_does_not_move_a_mask_over_a_master_shape():
    deck, slide = add_slide()
    add_to_master(slide, add_text(slide.shapes, "footer", 20, 480, 300, 20))
    add_rectangle(slide.shapes, "mask", 10, 470, 320, 40)
    assert_left_unchanged(
        read_slides(deck)[0], '"mask" would have to uncover a shape of the master'
    )


def test_parked_shapes_do_not_move():
    slide = build_slide(
        (add_text, "parked", 800, 40, 100, 50),
        (add_text, "also parked", 820, 50, 100, 50),
        (add_text, "a", 5, 40, 200, 50),
        (add_text, "b", 5, 80, 200, 50),
    )
    assert list_violations(slide) == [("no_overlap", "a", "b")]
    rules = [*sdk.slide_rules(slide), sdk.Margin(20)]
    for result in (
        repair_frames(slide),
        sdk.repair(slide, rules),
        sdk.refine(slide, sdk.slide_rules(slide), seed=0),
        sdk.refine(slide, rules, config=RANDOM_ENGINE_CONFIG, seed=0),
    ):
        assert result.elements[:2] == slide.elements[:2]
        assert list_violations(result) == []
    assert repair_frames(change_element(slide, "b", x=900))["b"].right == 691.2


@pytest.mark.parametrize("seed", range(60))
def test_slide_rules_are_satisfiable(seed):
    rng, elements = random.Random(seed), []
    for index in range(5):
        inset, label = rng.choice([0, 0, 20, 40]), rng.choice(["shape", "shape", "table"])
        box = 100 + inset + rng.choice([0, 0, 90]), 100 + inset, 200 - 2 * inset, 150 - 2 * inset
        text, data = rng.choice([None, None, "Text"]), rng.choice([None, None, {"group": "1"}])
        elements.append(sdk.Element(f"e{index}", label, *box, text=text, data=data))
    slide = sdk.Layout(sdk.Canvas(720, 540), elements)
    rules = sdk.slide_rules(slide)
    assert sdk.validate(sdk.repair(slide, rules, time_limit=60), rules).ok


def test_repair_moves_body_text_rather_than_the_title():
    deck, slide = add_slide(layout=TITLE_ONLY)
    slide.shapes.title.text = "Title"
    add_text(slide.shapes, "first", 36, 80, 648, 100)
    add_text(slide.shapes, "second", 36, 190, 648, 100)
    (before,) = read_slides(deck)
    title, first, second = repair_frames(before)
    assert title == before.elements[0]
    assert (first.top, second.top) == pytest.approx((title.bottom + 6, first.bottom + 10), abs=1e-3)


def test_repair_moves_an_out_of_bounds_title_to_its_template_box():
    deck, slide = add_slide(layout=TITLE_ONLY)
    slide.shapes.title.text = "Title"
    (layout,) = read_slides(deck)
    assert repair_frames(change_element(layout, "Title 1", x=-200)) == layout


def test_a_shape_without_fill_outline_or_text_does_not_collide():
    deck, slide = add_slide()
    add_text(slide.shapes, "note", 50, 50, 200, 50)
    hotspot = add_rectangle(slide.shapes, "hotspot", 40, 40, 100, 100)
    hotspot.fill.background()
    assert list_violations(read_slides(deck)[0]) == [("no_overlap", "note", "hotspot")]
    hotspot.line.fill.background()
    assert list_violations(read_slides(deck)[0]) == []


def test_children_and_connectors_move_with_their_panel():
    deck, slide = add_slide()
    start = add_rectangle(slide.shapes, "start", 40, 40, 100, 60, text="Start")
    panel = add_rectangle(slide.shapes, "panel", 560, 200, 200, 200)
    add_text(slide.shapes, "child", 580, 220, 100, 40)
    add_line(slide.shapes, "divider", 580, 300, 700, 300)
    add_connector(slide.shapes, "link", start, panel)
    repaired = repair_frames(read_slides(deck)[0])
    assert [e.x for e in repaired] == [40, 514, 534, 534, 140]
    assert repaired["link"].right == 514
    assert sdk.read_layouts(write_slides(repaired)) == [repaired]


def test_overhanging_child_moves_into_its_panel():
    slide = build_slide(
        (add_rectangle, "panel", 100, 100, 300, 200), (add_text, "child", 310, 120, 100, 40)
    )
    repaired = repair_frames(slide)
    assert (repaired["panel"], repaired["child"].right) == (slide["panel"], 394)


def test_picture_is_scaled_uniformly_if_translation_is_infeasible():
    slide = build_slide(
        (add_text, "heading", 0, 0, 720, 100), (add_picture, "photo", 60, 80, 600, 480)
    )
    photo = repair_frames(slide)["photo"]
    assert (photo.width, photo.height) == pytest.approx((540, 432))


@pytest.mark.parametrize(
    ("shapes", "reason"),
    [
        (
            [
                (add_captioned_panel, "panel", 50, 50, 300, 300),
                (add_text, "child", 60, 290, 100, 40),
            ],
            '"child" would have to leave "panel"',
        ),
        (
            [(add_captioned_panel, "card", 50, 50, 300, 200), (add_oval, "badge", 330, 30, 40, 40)],
            '"badge" would have to leave "card"',
        ),
        ([(add_oval, "circle", 300, -70, 688, 688)], '"circle" must be on the canvas'),
        (
            [(add_text, "upper", 0, 0, 720, 300), (add_text, "lower", 0, 240, 720, 300)],
            "no small change",
        ),
    ],
)
def test_unrepairable_slide_is_returned_unchanged_with_warning(shapes, reason):
    assert_left_unchanged(slide := build_slide(*shapes), reason)
    with pytest.warns(sdk.SlideUnchangedWarning, match=reason):
        assert sdk.refine(slide, sdk.slide_rules(slide), config=RANDOM_ENGINE_CONFIG) is slide


def test_overlapping_animated_shapes_are_not_separated():
    deck, slide = add_slide()
    add_animation(slide, *(add_picture(slide.shapes, "step", x, 50, 100, 100) for x in (50, 60)))
    assert_left_unchanged(read_slides(deck)[0], "animation")


def test_locked_shapes_that_collide_are_infeasible():
    slide = build_slide((add_text, "a", 5, 40, 200, 50), (add_text, "b", 5, 80, 200, 50))
    assert repair_frames(slide, locked=["b"])["a"].bottom == 80
    with pytest.raises(sdk.InfeasibleError):
        repair_frames(slide, locked=["a", "b"])


def test_repair_with_custom_rules_preserves_aspect_ratio():
    circle = sdk.repair(build_slide((add_oval, "circle", 300, -70, 688, 688)))["circle"]
    assert (circle.width, circle.height) == pytest.approx((540, 540), abs=1)


def build_deck_with_violations():
    deck, slide = add_slide()
    slide.notes_slide.notes_text_frame.text = "Keep me"
    add_rectangle(slide.shapes, "panel", 400, 300, 250, 200)
    add_rectangle(slide.shapes, "child", 420, 320, 100, 40, text="Child")
    first = add_rectangle(slide.shapes, "first", 40, 40, 200, 80, text="One")
    add_rectangle(slide.shapes, "second", 220, 60, 200, 80, text="Two")
    off = add_rectangle(slide.shapes, "off", 680, 40, 100, 50)
    link = add_line(slide.shapes, "link", 0, 0, 1, 1)
    link.begin_connect(first, 2)
    link.end_connect(off, 1)
    logo = slide.shapes.add_group_shape()
    add_rectangle(logo.shapes, "mark", 0, 0, 50, 50)
    add_rectangle(logo.shapes, "word", 40, 10, 80, 30, text="Logo")
    set_group_frame(logo, -30, 400, 120, 50)
    return deck


def test_overlaps_within_a_panel_or_group_are_not_violations():
    (slide,) = read_slides(build_deck_with_violations())
    report = sdk.validate(slide, sdk.slide_rules(slide))
    actual = {(v.type, *v.elements) for v in report.violations}
    assert actual == {("bounds", "off"), ("bounds", "mark"), ("no_overlap", "first", "second")}


def test_repair_changes_only_shape_positions():
    deck = build_deck_with_violations()
    (slide,) = read_slides(deck)
    output = write_slides([repair_frames(slide, locked=["first"])], source=save_deck(deck))
    (after,) = sdk.read_layouts(output)
    assert sdk.validate(after, sdk.slide_rules(after)).ok
    assert [(e.id, e.text) for e in after] == [(e.id, e.text) for e in slide]
    assert (after["first"], after["panel"]) == (slide["first"], slide["panel"])
    assert (after["mark"].x, after["word"].x) == (6, 46)
    assert after["link"].right == after["off"].x == 614
    assert list_changed_parts(save_deck(deck), output) == ["ppt/slides/slide1.xml"]


def build_misaligned_slide():
    corners = enumerate([(58, 131), (63, 222), (56, 318)])
    return build_slide(*((add_oval, f"oval {index}", x, y, 45, 45) for index, (x, y) in corners))


def test_refine_applies_proposed_alignments():
    slide = build_misaligned_slide()
    proposal = attrs.evolve(slide, elements=[attrs.evolve(e, x=200, width=71) for e in slide])
    refined = sdk.refine(slide, config=sdk.Config(engine=FixedLayoutEngine(proposal)))
    assert get_boxes_by_id(refined) == {e.id: (58, e.y, 45, 45) for e in slide}


def test_refine_does_not_move_a_callout():
    deck, slide = add_slide()
    add_oval(slide.shapes, "oval", 58, 131, 90, 90)
    add_oval(slide.shapes, "bubble", 63, 300, 60, 60).element.spPr[1].set(
        "prst", "wedgeRectCallout"
    )
    (layout,) = read_slides(deck)
    config = sdk.Config(engine=FixedLayoutEngine(change_element(layout, "oval", x=63)))
    assert [e.x for e in sdk.refine(layout, config=config)] == [63, 63]


@pytest.mark.parametrize("rules", [[], [sdk.Margin(80)], [sdk.Size(min_width=60)]])
def test_refine_preserves_aspect_ratios(rules):
    refined = sdk.refine(build_misaligned_slide(), rules, seed=0)
    assert sdk.validate(refined, rules).ok
    assert [e.width for e in refined] == pytest.approx([e.height for e in refined], abs=1)
