import itertools

import attrs
import pytest

import sdk
from helpers import SQUARE, build_text_layout, collect_fault_paths
from sdk.domain.constraints import CONSTRAINT_TYPES

BOX = (300, 300, 100, 100)
CONCAVE_POLYGON = [
    (0, 0),
    (200, 0),
    (200, 50),
    (50, 50),
    (50, 150),
    (200, 150),
    (200, 200),
    (0, 200),
]
ONLY_A = {"elements": ["a"]}

# (constraint, box of "a" that satisfies it exactly, change that violates it, expected amount)
BOUNDARY_CASES = [
    (sdk.Above("a", "b", 16), (0, 184, 50, 100), {"y": 184.5}, 0.5),
    (sdk.Above("a", "b", 0, 20), (0, 180, 50, 100), {"y": 179}, 1),
    (sdk.Above("a", "b", facing=True), (251, 0, 50, 100), {"x": 250.5}, 0.5),
    (sdk.Below("a", "b", 10), (0, 410, 50, 50), {"y": 409}, 1),
    (sdk.Below("a", "b", max_gap=0), (0, 400, 50, 50), {"y": 402}, 2),
    (sdk.LeftOf("a", "b"), (250, 300, 50, 50), {"x": 251}, 1),
    (sdk.LeftOf("a", "b"), (0, 399, 50, 50), {"y": 400}, 1),
    (sdk.LeftOf("a", "b", facing=False), (250, 0, 50, 50), {"width": 53}, 3),
    (sdk.RightOf("a", "b", 8), (408, 251, 50, 50), {"x": 407}, 1),
    (sdk.RightOf("a", "b"), (408, 251, 50, 50), {"y": 250}, 1),
    (sdk.Inside("a", "b"), BOX, {"height": 101}, 1),
    (sdk.Inside("a", "b", 10), (310, 310, 80, 80), {"x": 309}, 1),
    (sdk.Overlaps("a", "b"), (399, 399, 50, 50), {"x": 399.5}, 0.5),
    (sdk.Smaller("a", "b"), (0, 0, 90.009, 100), {"width": 90.02}, 2),
    (sdk.Larger("a", "b"), (0, 0, 109.991, 100), {"width": 109.98}, 2),
    (sdk.SameArea("a", "b"), (0, 0, 90, 100), {"width": 89}, 100),
    (sdk.SameArea("a", "b"), (0, 0, 110, 100), {"width": 111}, 100),
    (sdk.NoOverlap(), (200, 300, 100, 100), {"x": 201}, 1),
    (sdk.NoOverlap(8), (199, 192, 100, 100), {"y": 193}, 1),
    (sdk.NoOverlap(), (300, 300, 0, 100), {"x": 305}, 5),
    (sdk.Margin(16), (16, 16, 968, 968), {"width": 969}, 1),
    (sdk.Margin([10, 20]), (20, 10, 50, 50), {"x": 19}, 1),
    (sdk.Margin([1, 2, 3, 4]), (4, 1, 994, 996), {"height": 997}, 1),
    (sdk.Size(min_width=50, **ONLY_A), (0, 0, 50, 9), {"width": 49}, 1),
    (sdk.Size(max_width=50, **ONLY_A), (0, 0, 50, 9), {"width": 51}, 1),
    (sdk.Size(min_height=9, **ONLY_A), (0, 0, 50, 9), {"height": 7}, 2),
    (sdk.Size(max_height=0, **ONLY_A), (0, 0, 50, 0), {"height": 1}, 1),
    (sdk.AspectRatio(4, **ONLY_A), (0, 0, 404, 100), {"width": 408}, 1),
    (sdk.AspectRatio(0.25, **ONLY_A), (0, 0, 100, 396), {"height": 392}, 1),
    (sdk.Zone("top", **ONLY_A), (0, 1000 / 3 - 25, 50, 50), {"height": 52}, 1),
    (sdk.Zone("middle", **ONLY_A), (0, 1000 / 3 - 25, 50, 50), {"height": 48}, 1),
    (sdk.Zone(horizontal="right", **ONLY_A), (2000 / 3 - 25, 0, 50, 50), {"width": 48}, 1),
    (sdk.Align("left"), (300, 0, 50, 50), {"x": 300.5}, 0.5),
    (sdk.Align("bottom"), (0, 350, 50, 50), {"height": 51}, 1),
    (sdk.Align("center_x"), (326, 0, 50, 50), {"x": 327}, 1),
    (sdk.Align("center_y", canvas=True, **ONLY_A), (0, 474, 50, 50), {"y": 473}, 1),
    (sdk.Align("right", canvas=True, **ONLY_A), (950, 0, 50, 50), {"x": 949}, 1),
    (sdk.SameSize(), (0, 0, 100, 100), {"height": 101}, 1),
    (sdk.SameSize("width"), (0, 0, 100, 7), {"width": 98}, 2),
    (sdk.Distribute(["a", "b"], "horizontal"), (250, 0, 50, 50), {"x": 251}, 1),
    (sdk.Distribute(["b", "a"], "vertical", 10), (0, 410, 50, 50), {"y": 411}, 1),
    (sdk.ReadingOrder(["b", "a"]), (0, 400, 50, 50), {"y": 399}, 1),
    (sdk.ReadingOrder(["b", "a"]), (400, 250, 50, 50), {"y": 249}, 1),
    (sdk.ReadingOrder(["b", "a"], columns=True), (400, 0, 50, 50), {"x": 399}, 1),
    (sdk.KeepOut(CONCAVE_POLYGON), (50, 50, 100, 100), {"x": 49}, 1),
    (sdk.KeepOut([(0, 0), (100, 0), (0, 100)]), (50, 50, 50, 50), {"y": 48}, 2),
    (sdk.Anchor(top=10, **ONLY_A), (0, 10, 50, 50), {"y": 11}, 1),
    (sdk.Anchor(left=0, right=20, **ONLY_A), (0, 0, 980, 50), {"width": 982}, 2),
    (sdk.Grid(4), (4, 8, 12, 16), {"height": 17}, 1),
    (sdk.Grid(0.1), (0.3, 0.7, 0.9, 1.1), {"x": 0.32}, 0.02),
]


def test_every_constraint_type_has_a_boundary_case():
    assert {constraint.type for constraint, *_ in BOUNDARY_CASES} == set(CONSTRAINT_TYPES)


@pytest.mark.parametrize(("constraint", "box", "change", "amount"), BOUNDARY_CASES)
def test_constraint_holds_at_boundary_and_fails_beyond_it(constraint, box, change, amount):
    layout = build_text_layout(a=box, b=BOX)
    assert sdk.validate(layout, [constraint]).violations == ()
    violating = sdk.Layout(SQUARE, [attrs.evolve(layout["a"], **change), layout["b"]])
    report = sdk.validate(violating, [constraint])
    (violation,) = report.violations
    assert not report.ok
    assert (violation.constraint, violation.index) == (constraint, 0)
    assert violation.amount == pytest.approx(amount)
    assert "a" in violation.elements
    assert '"a"' in violation.message


def test_report_to_dict():
    layout = build_text_layout(pitch=(0, 0, 9, 96), buy=(995, 100, 9, 9))
    report = sdk.validate(layout, [sdk.Above("pitch", "buy", 16, name="room")])
    bounds, above = report.to_dict()["violations"]
    assert (bounds["type"], bounds["index"], bounds["amount"]) == ("bounds", None, 4)
    assert above == {
        **{"type": "above", "index": 0, "name": "room", "priority": "required"},
        **{"elements": ["pitch", "buy"], "amount": 12},
        "message": '"pitch" must be at least 16 above "buy", but is 4 above it',
    }
    assert above["message"] in str(report)


def test_violated_preferred_constraint_is_reported_but_ok():
    report = sdk.validate(build_text_layout(a=BOX), [sdk.Margin(400, priority="preferred")])
    assert report.ok
    assert len(report.violations) == 1


def test_default_and_explicit_tolerance():
    assert sdk.validate(build_text_layout(a=(-0.0009, 0, 9, 9))).ok
    assert not sdk.validate(build_text_layout(a=(-0.0011, 0, 9, 9))).ok
    assert sdk.validate(build_text_layout(a=(-2, 0, 9, 9)), tolerance=2).ok
    assert not sdk.validate(build_text_layout(a=(-1e-9, 0, 9, 9)), tolerance=0).ok


def list_violating_ids(layout, *constraints):
    return [violation.elements for violation in sdk.validate(layout, constraints).violations]


def test_required_inside_and_overlaps_exempt_pairs_from_no_overlap():
    layout = build_text_layout(a=BOX, b=BOX, c=BOX, d=BOX)
    chain = [sdk.Inside("a", "b"), sdk.Inside("b", "c"), sdk.Inside("d", "c")]
    assert len(list_violating_ids(layout, sdk.NoOverlap())) == 6
    assert list_violating_ids(layout, sdk.NoOverlap(), *chain) == [("a", "d"), ("b", "d")]
    assert list_violating_ids(layout, sdk.NoOverlap(), *chain, sdk.Overlaps("d", "a")) == [
        ("b", "d")
    ]
    assert list_violating_ids(layout, sdk.NoOverlap(), *chain, sdk.Inside("c", "a")) == []
    preferred = sdk.Inside("a", "b", priority="preferred")
    assert list_violating_ids(layout, sdk.NoOverlap(elements=["a", "b"]), preferred) == [("a", "b")]


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ({}, "abc"),
        ({"elements": []}, ""),
        ({"labels": []}, ""),
        ({"labels": ["TEXT-button"]}, "ab"),
        ({"labels": ["button"]}, ""),
        ({"elements": ["c", "a"], "labels": ["text button"], "exclude": ["b"]}, "ca"),
        ({"exclude": ["a"]}, "bc"),
    ],
)
def test_selects_targets_by_id_label_and_exclusion(targets, expected):
    labels = {"a": "Text Button", "b": "text_button", "c": "icon"}
    layout = sdk.Layout(SQUARE, [sdk.Element(id_, label, *BOX) for id_, label in labels.items()])
    assert list_violating_ids(layout, sdk.Size(max_width=1, **targets)) == [
        (id_,) for id_ in expected
    ]


def test_violation_identifies_the_outlier():
    layout = build_text_layout(a=(9, 0, 5, 5), b=(20, 10, 5, 5), c=(20, 20, 5, 5), d=(20, 35, 5, 5))
    assert [ids[-1] for ids in list_violating_ids(layout, sdk.Align("left"))] == ["a"]
    assert list_violating_ids(layout, sdk.Distribute([*"abcd"], "vertical")) == [("c", "d")]


def test_one_step_tolerance_applies_to_range_of_group():
    layout = build_text_layout(
        a=(0, 0, 10, 9), b=(1, 19, 10, 9), c=(2, 39, 10, 9), d=(1, 60, 10, 9)
    )
    assert not sdk.validate(layout, [sdk.Align("center_x")]).ok
    assert sdk.validate(layout, [sdk.Align("center_x", exclude=["c"])]).ok
    assert not sdk.validate(layout, [sdk.Distribute([*"abcd"], "vertical")]).ok
    assert sdk.validate(layout, [sdk.Distribute([*"abc"], "vertical")]).ok


def test_reading_order_compares_with_every_earlier_element():
    layout = build_text_layout(a=(0, 0, 50, 100), b=(60, 0, 50, 10), c=(0, 20, 50, 10))
    assert list_violating_ids(layout, sdk.ReadingOrder([*"abc"])) == [("a", "c")]


def test_spec_adds_pin_and_element_checks():
    elements = [
        sdk.ElementSpec("a", "Text", x=5),
        sdk.ElementSpec("b", "icon"),
        sdk.ElementSpec("c", "x"),
    ]
    spec = sdk.LayoutSpec(sdk.Canvas(1000, 999), elements, [sdk.Above("a", "c")])
    report = sdk.validate(build_text_layout(a=BOX, b=BOX, z=BOX), spec)
    assert [(v.type, v.elements) for v in report.violations] == [
        *[("element", ()), ("element", ("b",)), ("element", ("c",)), ("element", ("z",))],
        ("pin", ("a",)),
    ]


@pytest.mark.parametrize(
    ("extra", "ok"),
    [
        (sdk.Extra(2, 2, ["TEXT"]), True),
        (sdk.Extra(3, 4), False),
        (sdk.Extra(0, 1), False),
        (sdk.Extra(0, 4, ["icon"]), False),
    ],
)
def test_checks_count_and_labels_of_extra_elements(extra, ok):
    assert (
        sdk.validate(build_text_layout(a=BOX, b=BOX), sdk.LayoutSpec(SQUARE, extra=extra)).ok is ok
    )


def test_violations_are_truncated_per_constraint():
    layout = build_text_layout(**{f"e{index}": BOX for index in range(10_000)})
    report = sdk.validate(layout, [sdk.NoOverlap(), sdk.ReadingOrder(list(layout.by_id))])
    assert (len(report.violations), report.truncated) == (2000, True)
    at_limit = sdk.Layout(SQUARE, layout.elements[:1000])
    assert not sdk.validate(at_limit, [sdk.Margin(400)]).truncated


def test_all_overlapping_pairs_are_found_in_a_large_layout():
    layout = build_text_layout(
        **{f"e{k}": (k * 37 % 900, k * 91 % 900, 60, 40) for k in range(200)}
    )
    expected = [
        (a.id, b.id)
        for a, b in itertools.combinations(layout.elements, 2)
        if abs(a.x - b.x) < 65 and abs(a.y - b.y) < 45
    ]
    assert list_violating_ids(layout, sdk.NoOverlap(5)) == expected


def test_rejects_invalid_arguments():
    layout = build_text_layout(a=BOX)
    assert collect_fault_paths(sdk.validate, layout, [sdk.Above("a", "b")]) == [
        "$.constraints[0].b"
    ]
    assert collect_fault_paths(sdk.validate, layout, sdk.Margin(1)) == ["$.constraints"]
    assert collect_fault_paths(sdk.validate, layout.to_dict(), []) == ["$.layout"]
    assert collect_fault_paths(sdk.validate, layout, [], tolerance=-1) == ["$.tolerance"]
