"""Layouts of plain boxes."""

import random
import subprocess
import sys
from itertools import combinations

import pytest

import sdk
from helpers import collect_fault_paths
from sdk import Canvas, Element, Layout, adapt_layout
from sdk.editing.adaptation.structure import infer_structure
from sdk.validation.geometry import compute_overlap

PHONE = Canvas(400, 800)
TARGETS = [(728, 90), (1180, 820), (160, 600), (300, 250), (450, 800), (390, None), (1, 1)]


def build_layout(canvas, *rows):
    """Each row is an id, whose letters are the label, and a box."""
    return Layout(canvas, [Element(id_, id_.rstrip("0123456789"), *box) for id_, *box in rows])


def build_list_screen():
    rows = [("toolbar", 0, 0, 400, 56), ("bottom_bar", 0, 744, 400, 56)]
    for index in range(6):
        y = 72 + 108 * index
        rows += [(f"card{index}", 16, y, 368, 96), (f"avatar{index}", 28, y + 16, 64, 64)]
        rows += [(f"text{index}", 108, y + 36, 200, 24)]
    return build_layout(PHONE, *rows)


def draw_layout(seed):
    """A random guillotine partition, with cards around some of its parts."""
    rng, elements = random.Random(seed), []

    def fill_box(x, y, width, height, depth):
        if depth == 0 or min(width, height) < 80:
            label = rng.choice(["text", "image", "icon", "button", "anything"])
            size = (min(width, height),) * 2 if label == "icon" else (width, height)
            return elements.append(Element(f"e{len(elements)}", label, x, y, *size))
        if rng.random() < 0.2:
            elements.append(Element(f"e{len(elements)}", "card", x, y, width, height))
            return fill_box(x + 10, y + 10, width - 20, height - 20, depth - 1)
        fraction = rng.uniform(0.3, 0.7)
        if rng.random() < width / (width + height):
            fill_box(x, y, cut := fraction * width, height, depth - 1)
            return fill_box(x + cut + 12, y, width - cut - 12, height, depth - 1)
        fill_box(x, y, width, cut := fraction * height, depth - 1)
        return fill_box(x, y + cut + 12, width, height - cut - 12, depth - 1)

    width, height = rng.choice([(400, 800), (1280, 720), (600, 600)])
    fill_box(16, 16, width - 32, height - 32, 4)
    rng.shuffle(elements)
    return Layout(Canvas(width, height), elements)


def compute_depth(a, b):
    return min(compute_overlap(a, b, axis) for axis in (0, 1))


@pytest.mark.parametrize("seed", range(25))
def test_any_canvas_keeps_elements_containment_separation_and_proportions(seed):
    layout = draw_layout(seed)
    for size in TARGETS:
        result = adapt_layout(layout, Canvas(*size))
        tolerance = result.canvas.step / 20
        assert [(e.id, e.label, e.parent) for e in result] == [
            (e.id, e.label, None) for e in layout
        ]
        assert sdk.validate(result).ok
        for e in layout:
            assert result[e.id].area > 0
            if e.label in ("image", "icon"):
                expected_width = result[e.id].height * e.width / e.height
                assert result[e.id].width == pytest.approx(expected_width, 0.01, tolerance)
        for a, b in combinations(sorted(layout, key=lambda e: -e.area), 2):
            if a.contains(b):
                assert result[a.id].contains(result[b.id], tolerance)
            else:
                assert compute_depth(result[a.id], result[b.id]) <= tolerance


def test_same_canvas_returns_layout_and_proportional_canvas_scales_it():
    layout = build_list_screen()
    assert adapt_layout(layout, PHONE) is layout
    doubled = adapt_layout(layout, Canvas(800, 1600))
    assert [e.box for e in doubled] == [
        sdk.Box(2 * e.x, 2 * e.y, 2 * e.width, 2 * e.height) for e in layout
    ]


def test_list_becomes_grid_in_reading_order_between_docked_bars():
    result = adapt_layout(build_list_screen(), Canvas(1180, 820))
    cards = [result[f"card{index}"] for index in range(6)]
    assert len({card.x for card in cards}) > 1
    assert cards == sorted(cards, key=lambda card: (card.y, card.x))
    assert (result["toolbar"].y, result["toolbar"].width) == (0, 1180)
    assert (result["bottom_bar"].bottom, result["bottom_bar"].width) == (820, 1180)


def test_page_columns_are_read_one_after_another_although_their_gaps_align():
    left = [("text1", 50, 50, 240, 200), ("text2", 50, 270, 240, 400)]
    right = [("text3", 320, 50, 240, 150), ("text4", 320, 270, 240, 300)]
    result = adapt_layout(build_layout(Canvas(612, 792), *right, *left), Canvas(300, None))
    assert [e.id for e in sorted(result, key=lambda e: e.y)] == [f"text{n}" for n in range(1, 5)]


def test_captions_are_grouped_with_their_images():
    rows = [(f"image{k}", 20 + 300 * k, 20, 260, 200) for k in range(3)]
    rows += [(f"caption{k}", 20 + 300 * k, 230, 260, 30) for k in range(3)]
    root = infer_structure(build_layout(Canvas(900, 300), *rows))
    groups = [[e.id for e in child.iter_elements()] for child in root.children]
    assert groups == [[f"image{k}", f"caption{k}"] for k in range(3)]


@pytest.mark.parametrize("size", TARGETS)
def test_badge_stays_round_and_on_corner_of_its_card(size):
    rows = ("card", 40, 100, 300, 200), ("badge", 310, 70, 60, 60), ("text", 40, 400, 300, 200)
    result = adapt_layout(build_layout(PHONE, *rows), Canvas(*size))
    badge, card = result["badge"], result["card"]
    assert badge.width == pytest.approx(badge.height, 0.01)
    assert compute_depth(badge, card) > 0
    assert badge.right > card.right


@pytest.mark.parametrize("size", TARGETS)
def test_degenerate_layouts_stay_valid(size):
    nested = [(f"box{k}", k, k, 400 - 2 * k, 800 - 2 * k) for k in range(150)]
    for rows in ([], [("dot", 5, 5, 0, 0), ("line", 0, 9, 400, 0)], nested):
        result = adapt_layout(build_layout(PHONE, *rows), Canvas(*size))
        assert len(result.elements) == len(rows)
        assert sdk.validate(result).ok


def test_invalid_arguments_are_named():
    layout = build_list_screen()
    assert collect_fault_paths(adapt_layout, layout, (300, 250)) == ["$.canvas"]
    assert collect_fault_paths(adapt_layout, layout.to_spec(), PHONE) == ["$.layout"]
    assert collect_fault_paths(adapt_layout, layout, PHONE, seed="a") == ["$.seed"]
    arguments, config = (layout, Canvas(300, 250)), sdk.Config(model="postr")
    assert collect_fault_paths(adapt_layout, *arguments, config=config) == ["$.config.model"]


def test_adapting_does_not_import_torch():
    code = """
import sys, sdk
for text in None, "Hello":
    layout = sdk.Layout(sdk.Canvas(400, 400), [sdk.Element("a", "title", 9, 9, 300, 50, text=text)])
    sdk.adapt_layout(layout, sdk.Canvas(728, 90))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
