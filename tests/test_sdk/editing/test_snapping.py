import random
import time
from itertools import combinations, pairwise
from pathlib import Path

import attrs
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.util import Pt

import sdk
from sdk import Canvas, Element, ElementSpec, Layout
from sdk.cli import main
from sdk.domain.limits import MAX_ELEMENTS_TO_SNAP

EXAMPLES = Path(__file__).parents[3] / "examples"


def build_layout(*rows, canvas=(800, 600)):
    return Layout(Canvas(*canvas), [Element("", *row) for row in rows])


def list_boxes(layout):
    return [(e.x, e.y, e.width, e.height) for e in layout]


def build_grid(seed, noise, scale=1):
    rng = random.Random(seed)
    boxes = [(40 + 220 * (k % 3), 60 + 140 * (k // 3), 200, 120) for k in range(9)]
    rows = [("card", *((v + rng.randint(-noise, noise)) * scale for v in box)) for box in boxes]
    return build_layout(*rows, canvas=(720 * scale, 560 * scale))


@pytest.mark.parametrize("scale", [1, 1 / 720, 37.5])
@pytest.mark.parametrize("seed", range(8))
def test_noisy_grid_becomes_regular_at_any_scale(seed, scale):
    cards = sdk.snap_layout(build_grid(seed, 3, scale)).elements
    lengths = (
        [card.width for card in cards],
        [card.height for card in cards],
        *([card.x for card in cards[k::3]] for k in range(3)),
        *([card.y for card in cards[k : k + 3]] for k in (0, 3, 6)),
        [b.left - a.right for a, b in pairwise(cards[:3])],
        [b.top - a.bottom for a, b in pairwise(cards[::3])],
    )
    for values in lengths:
        assert max(values) - min(values) < 1e-4 * scale


def test_large_grid_with_coincidentally_equal_gaps_becomes_regular():
    rng = random.Random(0)
    boxes = [(20 + 120 * (k % 20), 20 + 80 * (k // 20), 100, 60) for k in range(400)]
    rows = [("card", *(value + rng.randint(-2, 2) for value in box)) for box in boxes]
    snapped = sdk.snap_layout(build_layout(*rows, canvas=(2420, 1620)))
    assert [len(set(values)) for values in zip(*list_boxes(snapped), strict=True)] == [20, 20, 1, 1]


def test_large_irregular_layout_is_snapped_quickly_and_keeps_its_alignments():
    rng = random.Random(0)
    ranges = (0, 1900), (0, 1900), (20, 100), (20, 100)
    rows = [("card", *(rng.randint(*bounds) for bounds in ranges)) for _ in range(500)]
    rows += [("bar", 7, 300 * k, 1500, 4) for k in range(6)]
    layout, start_time = build_layout(*rows, canvas=(2000, 2000)), time.process_time()
    snapped = sdk.snap_layout(layout)
    assert time.process_time() - start_time < 20
    assert len({e.width for e in snapped}) < len({e.width for e in layout})
    assert len({(e.x, e.width) for e in snapped if e.label == "bar"}) == 1
    assert sdk.validate(snapped).ok


@pytest.mark.parametrize("field", ["x", "y", "width", "height"])
@pytest.mark.parametrize("index", range(9))
def test_outlier_returns_to_the_majority(index, field):
    clean = build_grid(0, 0)
    cards = list(clean)
    cards[index] = attrs.evolve(cards[index], **{field: getattr(cards[index], field) + 4})
    assert sdk.snap_layout(attrs.evolve(clean, elements=cards)) == clean


@pytest.mark.parametrize(
    "layout",
    [
        build_grid(0, 0),
        build_layout(),
        build_layout(("text", 8, 8, 300, 40)),  # a narrow margin
        build_layout(("a", 50, 50, 233, 90), ("a", 283, 50, 233, 90), ("a", 516, 50, 234, 90)),
        build_layout(*(("row", 0, 41 * k, 800, 40) for k in range(5))),  # hairline separators
        build_layout(("icon", 40, 48, 24, 24), ("text", 80, 45, 300, 30)),  # centered
        build_layout(*(("avatar", 40 + 36 * k, 40, 40, 40) for k in range(5))),  # a stack
        build_layout(
            ("title", 40, 40, 720, 60), ("text", 40, 116, 720, 300), ("b", 40, 448, 160, 48)
        ),
    ],
)
def test_clean_layout_is_returned_unchanged(layout):
    assert sdk.snap_layout(layout) is layout


def test_locked_element_stays_and_the_majority_follows_it():
    layout = build_layout(*(("row", x, 60 * k + 40, 300, 40) for k, x in enumerate((40, 40, 44))))
    assert [e.x for e in sdk.snap_layout(layout, locked=["row_3"])] == [44] * 3
    assert sdk.snap_layout(layout, tolerance=3) is layout


def test_children_move_with_their_container_and_get_equal_padding():
    layout = build_layout(
        *(("card", 40 + 240 * k, y, 220, 160) for k, y in enumerate((100, 105, 100))),
        *(("text", x, y, 150, 30) for x, y in ((56, 116), (296, 121), (539, 116))),
    )
    assert [(e.x, e.y) for e in sdk.snap_layout(layout)] == [
        *((40, 100), (280, 100), (520, 100)),
        *((56, 116), (296, 116), (536, 116)),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_noisy_cards_become_identical(seed):
    rng = random.Random(seed)
    parts = [("card", 0, 0, 200, 250), ("text", 20, 40, 160, 70), ("button", 20, 180, 120, 44)]
    rows = [
        (label, *(value + rng.randint(-3, 3) for value in (left + x, 60 + y, *size)))
        for left in (40, 260, 480)
        for label, x, y, *size in parts
    ]
    boxes = list_boxes(sdk.snap_layout(build_layout(*rows)))
    relative = [(round(x - boxes[k // 3 * 3][0], 3), *rest) for k, (x, *rest) in enumerate(boxes)]
    assert relative == relative[:3] * 3


def test_circle_stays_round_when_it_is_resized():
    layout = build_layout(
        ("a", 40, 40, 200, 100), ("a", 260, 40, 200, 100), ("b", 480, 40, 104, 104)
    )
    assert list_boxes(sdk.snap_layout(layout))[2] == (480, 40, 100, 100)


@st.composite
def draw_layout(draw):
    position, side = st.integers(-5, 90).map(lambda v: 4 * v), st.integers(0, 130)
    rows = draw(
        st.lists(st.tuples(st.sampled_from("ab"), position, position, side, side), max_size=12)
    )
    squares = draw(st.lists(st.tuples(position, position, side), max_size=3))
    return build_layout(*rows, *(("a", x, y, d, d) for x, y, d in squares), canvas=(400, 400))


def compute_separation(a, b):
    return max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom)


@settings(max_examples=120)
@given(draw_layout(), st.integers(0, 2))
def test_snapping_breaks_nothing_and_is_idempotent(layout, locked_count):
    locked = [element.id for element in layout][:locked_count]
    snapped = sdk.snap_layout(layout, locked=locked)
    assert sdk.snap_layout(snapped, locked=locked) == snapped
    assert all(snapped[id_] == layout[id_] for id_ in locked)
    canvas = sdk.Box(0, 0, 400, 400)
    for old, new in zip(layout, snapped, strict=True):
        assert canvas.contains(new, 1e-3) or not canvas.contains(old)
        assert old.width != old.height or new.width == pytest.approx(new.height, abs=1e-3)
    for a, b in combinations(layout, 2):
        assert (
            compute_separation(a, b) < 0 or compute_separation(snapped[a.id], snapped[b.id]) > -1e-3
        )


def test_dragged_content_is_restored_with_its_text_and_crop():
    photo = sdk.Image(aspect=1.5)
    children = [
        ElementSpec(label="image", image=photo),
        ElementSpec(label="text", text="word " * 12),
    ]
    spec = sdk.LayoutSpec(Canvas(1200, None), [ElementSpec(label="card", children=children)] * 3)
    clean = sdk.generate(spec, config=sdk.Config(model="web"), seed=0)
    assert sdk.snap_layout(clean) is clean
    elements = [attrs.evolve(e, x=e.x + 3) if e.id == "text_2" else e for e in clean]
    assert sdk.snap_layout(attrs.evolve(clean, elements=elements)) == clean


def test_box_is_not_shrunk_around_its_text():
    font = sdk.Font(size=20)
    narrow = [Element("", "text", 40, y, 165, 27, text="a", font=font) for y in (40, 80)]
    full = Element("full", "text", 40, 120, 172, 27, text="MMMMMMMMMM", font=font)
    snapped = sdk.snap_layout(Layout(Canvas(800, 600), [*narrow, full]))
    assert [element.width for element in snapped] == [172] * 3
    assert sdk.validate(snapped)


@pytest.mark.parametrize("template", [None, EXAMPLES / "brand.pptx"])
def test_generated_deck_keeps_its_titles_text_edges_and_picture_proportions(tmp_path, template):
    specs = [spec for _, spec in sdk.read_specs(EXAMPLES / "talk.md", template=template)]
    slides = sdk.generate_series([*specs[:12], specs[-1]], seed=0)
    sdk.write_layouts(slides, path := tmp_path / "deck.pptx", template=template)
    for slide in sdk.read_layouts(path):
        for old, new in zip(slide, sdk.snap_layout(slide), strict=True):
            assert new.left == old.left or new.right == pytest.approx(old.right)
            assert new == old or old.label != "title"
            assert new.width / new.height == pytest.approx(old.width / old.height)


def test_command_moves_a_group_as_one_and_its_connector_follows(tmp_path):
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes

    def add_box(parent, *box):
        return parent.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, box))

    boxes = [add_box(shapes, x, 100, 100, 80) for x in (40, 180)]
    group = shapes.add_group_shape().shapes
    members = [add_box(group, 400, 104, 100, 30), add_box(group, 402, 154, 60, 30)]
    connector = shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0)
    connector.begin_connect(boxes[1], 3)
    connector.end_connect(members[0], 1)
    deck.save(path := tmp_path / "deck.pptx")
    assert CliRunner().invoke(main, ["snap", str(path), "-o", str(path)]).exit_code == 0
    assert list_boxes(sdk.read_layout(path))[2:] == [
        *((400, 100, 100, 30), (402, 150, 60, 30)),
        (280, 115, 120, 25),
    ]


@pytest.mark.parametrize(
    ("layout", "options", "path"),
    [
        (build_grid(0, 0), {"locked": ["missing"]}, "$.locked[0]"),
        (build_grid(0, 0), {"tolerance": -1}, "$.tolerance"),
        ({}, {}, "$.layout"),
        (build_layout(*[("a", 0, 0, 1, 1)] * (MAX_ELEMENTS_TO_SNAP + 1)), {}, "$.layout"),
    ],
)
def test_invalid_argument_is_named(layout, options, path):
    with pytest.raises(sdk.SpecError) as caught:
        sdk.snap_layout(layout, **options)
    assert [fault.path for fault in caught.value.faults] == [path]
