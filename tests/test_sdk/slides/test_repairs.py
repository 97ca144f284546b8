"""What `repair_slide` changes, and what it preserves."""

import json
import random
import warnings

import pytest
from click.testing import CliRunner
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

import sdk
from deck_builders import (
    TITLE_AND_CONTENT,
    TITLE_ONLY,
    add_connector,
    add_slide,
    change_element,
    list_changed_parts,
    read_slides,
    save_deck,
    write_slides,
)
from helpers import RANDOM_ENGINE_CONFIG
from sdk.cli import main
from sdk.io.pptx.scene.building import build_scene
from slide_builders import (
    SENTENCE,
    add_card,
    add_chart,
    add_filled_table,
    add_photo,
    add_words,
    list_defects,
)


def repair_deck(deck, **options):
    """The first slide before its repair, and as read back after it."""
    before = read_slides(deck)[0]
    assert list_defects(before)
    (after,) = sdk.read_layouts(write_slides(sdk.repair_slide(before, **options)))
    assert list_defects(after) == set()
    assert {e.id: e.text for e in after} == {e.id: e.text for e in before}
    return before, after


def get_text(slide, id_):
    return next(shape.text for shape in build_scene(slide).shapes if shape.name == id_)


def list_sizes(slide, id_):
    return sorted({run.style.size for line in get_text(slide, id_).lines for run in line.runs})


def test_a_clean_slide_is_not_touched(deck, slide):
    add_card(slide, "circle", 300, -70, 688, 688, preset=MSO_SHAPE.OVAL)
    add_words(slide, "heading", 20, 20, 260, 400, text="Results")
    add_words(slide, "body", 23, 80, 260, 100)
    (layout,) = sdk.read_layouts(file := save_deck(deck))
    assert sdk.repair_slide(layout) is layout
    assert write_slides(layout).getvalue() == file.getvalue()
    assert sdk.refine(layout, config=RANDOM_ENGINE_CONFIG, seed=0)["circle"] == layout["circle"]


def test_body_text_moves_rather_than_the_title():
    deck, slide = add_slide(layout=TITLE_ONLY)
    slide.shapes.title.text = "Annual results"
    add_words(slide, "body", 40, 55, 640, 40)
    before, after = repair_deck(deck)
    assert after["Title 1"] == before["Title 1"]
    assert (after["body"].x, after["body"].width) == (40, 640)
    assert 20 < after["body"].y - before["body"].y < 60


def test_a_stray_placeholder_returns_to_its_position():
    deck, slide = add_slide(layout=TITLE_ONLY)
    slide.shapes.title.text = "Annual results"
    (layout,) = read_slides(deck)
    assert sdk.repair_slide(change_element(layout, "Title 1", x=-300)) == layout


@pytest.mark.parametrize("anchor", ["t", "ctr", "b"])
def test_a_row_of_cards_grows_together_until_the_text_fits(deck, slide, anchor):
    for index, text in enumerate(("Plan", SENTENCE, "Ship")):
        add_card(slide, f"card {index}", 40 + 220 * index, 200, 200, 70, text=text, anchor=anchor)
    _, after = repair_deck(deck)
    text = get_text(after, "card 1")
    assert text.height <= text.frame.height + 0.01
    assert len({(e.y, e.width, e.height) for e in after}) == 1
    assert [list_sizes(after, e.id) for e in after] == [[18]] * 3


def test_text_shrinks_in_proportion_where_there_is_no_room():
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    slide.shapes.title.text, body = "Results", slide.placeholders[1]
    body.name, body.text = "body", "\n".join([SENTENCE] * 7)
    body.text_frame.paragraphs[1].level = 1
    before, after = repair_deck(deck)
    (old_small, old_large), (small, large) = (list_sizes(s, "body") for s in (before, after))
    assert 0.6 * old_large <= large < old_large
    assert small / large == pytest.approx(old_small / old_large, abs=0.02)


def test_only_the_small_runs_grow(deck, slide):
    paragraph = add_words(slide, "words", 40, 100, 640, 60).text_frame.paragraphs[0]
    run = paragraph.add_run()
    run.text, run.font.size = SENTENCE, Pt(4)
    assert list_sizes(repair_deck(deck)[1], "words") == [8, 18]


def test_constraints_keep_a_repaired_font_size(deck, slide):
    add_words(slide, "words", 5, 100, 300, 20, size=5)
    repaired, rules = sdk.repair_slide(read_slides(deck)[0]), [sdk.Margin(20)]
    moved = sdk.repair(repaired, rules)
    assert sdk.validate(moved, rules).ok
    assert change_element(moved, "words", x=5) == repaired


def test_unwrapped_text_is_wrapped(deck, slide):
    add_words(slide, "words", 40, 100, 600, 30, text=SENTENCE * 3, wrap="none")
    before, after = repair_deck(deck)
    assert (after["words"].x, list_sizes(after, "words")) == (before["words"].x, [18])


def test_text_is_narrowed_beside_a_picture(deck, slide):
    add_words(slide, "words", 40, 100, 640, 400, text=SENTENCE * 8)
    add_photo(slide, "photo", 440, 100, 240, 400)
    before, after = repair_deck(deck)
    assert after["photo"] == before["photo"]
    assert after["words"].right < after["photo"].left


def test_a_table_gets_a_smaller_font(deck, slide):
    add_filled_table(slide, "table", 40, 40, 640, 300, row_count=11, text=SENTENCE[:40])
    before, after = repair_deck(deck)
    assert after["table"].width == before["table"].width


def test_text_behind_its_panel_is_brought_forward(deck, slide):
    add_words(slide, "words", 60, 120, 280, 80)
    add_card(slide, "panel", 40, 100, 320, 120)
    before, after = repair_deck(deck)
    assert after.elements == before.elements[::-1]


def test_text_is_not_brought_onto_its_own_color(deck, slide):
    add_words(slide, "words", 60, 120, 280, 80)
    add_card(slide, "panel", 40, 100, 320, 120, color="101010")
    with pytest.warns(sdk.SlideUnchangedWarning, match="its own color"):
        sdk.repair_slide(read_slides(deck)[0])
    slide.shapes[0].text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    repair_deck(deck)


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("box", [(200, 150, 320, 150), (200, 150, 200, 240), (0, 0, 720, 540)])
def test_a_picture_gets_its_proportions_back(deck, slide, box, degrees):
    is_background = box[0] == 0
    size = (200, 100) if is_background else (200, 150)
    add_photo(slide, "photo", *box, size=size).rotation = degrees * (not is_background)
    photo = repair_deck(deck)[1]["photo"]
    sides = sorted((photo.width, photo.height))
    assert sides[1] / sides[0] == pytest.approx(size[0] / size[1])
    assert photo.contains(sdk.Box(*box)) == is_background


def test_children_groups_and_connectors_follow(deck, slide):
    start = add_card(slide, "start", 40, 40, 100, 60, text="Start")
    panel = add_card(slide, "panel", 560, 200, 260, 200, text=SENTENCE, anchor="b")
    add_photo(slide, "icon", 580, 210, 40, 40)
    add_connector(slide.shapes, "link", start, panel)
    members = [
        add_card(slide, "mark", -90, 450, 40, 40),
        add_words(slide, "name", -45, 450, 200, 40),
    ]
    members[1].text = "Annual results"
    slide.shapes.add_group_shape(members)
    before, after = repair_deck(deck)
    shifts = {e.id: round(after[e.id].x - e.x, 2) for e in before}
    assert (
        shifts["icon"] == shifts["panel"] < shifts["start"] == 0 < shifts["mark"] == shifts["name"]
    )
    assert after["link"].right == pytest.approx(after["panel"].left)


def test_locked_shapes_stay(deck, slide):
    add_words(slide, "a", 40, 100, 640, 30)
    add_words(slide, "b", 60, 104, 640, 30)
    for id_ in "ab":
        before, after = repair_deck(deck, locked=[id_])
        assert after[id_] == before[id_]
    with pytest.raises(sdk.InfeasibleError, match="locked"):
        sdk.repair_slide(before, locked=["a", "b"])


def test_a_slide_that_needs_a_large_change_is_left_with_a_reason(deck, slide):
    add_words(slide, "essay", 40, 40, 640, 460, text=SENTENCE * 90)
    add_photo(slide, "photo", 0, 0, 30, 20, size=(20, 30))
    (layout,) = read_slides(deck)
    with pytest.warns(sdk.SlideUnchangedWarning, match='"essay" extend .* no small change'):
        assert sdk.repair_slide(layout) is layout


@pytest.mark.parametrize("seed", range(25))
def test_a_random_slide_is_repaired_without_distortion_or_left_unchanged(deck, slide, seed):
    rng = random.Random(seed)
    for index in range(4):
        builder = rng.choice([add_words, add_words, add_card, add_photo, add_chart])
        box = (
            rng.randint(-40, 560),
            rng.randint(-10, 460),
            rng.randint(90, 280),
            rng.randint(30, 160),
        )
        builder(slide, f"shape {index}", *box)
    (before,) = read_slides(deck)
    with warnings.catch_warnings(record=True, action="always") as caught:
        repaired = sdk.repair_slide(before, time_limit=60)
    if caught:
        assert (repaired is before, caught[0].category) == (True, sdk.SlideUnchangedWarning)
        return
    (after,) = sdk.read_layouts(output := write_slides(repaired))
    assert list_defects(after) == set()
    assert set(list_changed_parts(save_deck(deck), output)) <= {"ppt/slides/slide1.xml"}
    for old in (e for e in before if e.label in ("picture", "chart")):
        new = after[old.id]
        assert new.width / new.height == pytest.approx(old.width / old.height, rel=1e-3)


def run_command(*arguments, exit_code=0):
    result = CliRunner().invoke(main, [*map(str, arguments)])
    assert result.exit_code == exit_code, result.output
    return result


def test_commands_name_the_slide_and_list_the_changes(deck, tmp_path):
    _, second = add_slide(deck)
    add_words(second, "note", 40, 100, 640, 30, size=5)
    deck.save(path := tmp_path / "deck.pptx")
    assert 'slide 2: The layout does not pass:\n- "note" has text of 5 pt' in (
        run_command("validate", path, exit_code=1).stdout
    )
    report = json.loads(
        run_command("validate", tmp_path, "--json", exit_code=1).stdout.split("\n")[1]
    )
    assert (report["file"], report["slide"], report["ok"]) == ("deck.pptx", 2, False)

    result = run_command("repair", path, "-o", output := tmp_path / "fixed.pptx")
    assert result.stdout == 'slide 2: "note": font size changed from 5 to 12 pt\n'
    run_command("validate", output)
    run_command("validate", output, "--min-font-size", 14, exit_code=1)
    result = run_command("repair", output, "-o", output, "--min-font-size", 14, "--json")
    record = json.loads(result.stdout)
    assert (record["slide"], record["changes"][0]["new"]) == (2, {"font_size": [14, 14]})


def test_the_command_writes_an_unrepairable_slide_unchanged(deck, slide, tmp_path):
    add_words(slide, "essay", 40, 40, 640, 460, text=SENTENCE * 90)
    deck.save(path := tmp_path / "deck.pptx")
    result = run_command(
        "repair", path, "-o", output := tmp_path / "out.pptx", "--json", exit_code=1
    )
    error = json.loads(result.stderr)
    assert (error["slide"], error["code"]) == (1, "slide_unchanged")
    assert output.read_bytes() == path.read_bytes()


def test_rules_add_to_the_checks(deck, slide, tmp_path):
    add_words(slide, "a", 5, 100, 640, 30)
    add_words(slide, "b", 60, 104, 640, 30)
    deck.save(path := tmp_path / "deck.pptx")
    (rules := tmp_path / "rules.json").write_text('[{"type": "margin", "inset": 20}]')
    report = json.loads(
        run_command("validate", path, "--rules", rules, "--json", exit_code=1).stdout
    )
    assert [violation["type"] for violation in report["violations"]] == ["text_collision", "margin"]
    run_command("repair", path, "--rules", rules, "-o", path)
    run_command("validate", path, "--rules", rules)
