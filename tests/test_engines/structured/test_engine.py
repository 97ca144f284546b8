"""The structured engine's own layouts, before the solver."""

import subprocess
import sys
from itertools import combinations, pairwise

import attrs
import pytest

import sdk
from content_samples import (
    SAMPLES,
    build_table,
    button,
    card,
    group,
    heading,
    logo,
    photo,
    text,
    title,
)
from sdk import Box, Canvas, ElementSpec, LayoutSpec

WIDE = Canvas(1200, 628)


def propose_layout(model, spec, seed=0):
    return sdk.propose([spec], config=sdk.Config(model=model, engine="structured"), seed=[seed])[0]


def propose_sample(name):
    return propose_layout(*SAMPLES[name])


def find_elements(layout, label):
    return [element for element in layout if element.label == label]


def build_offer(*constraints, canvas=WIDE, **photo_fields):
    elements = [
        photo(id="photo", **photo_fields),
        title("Half-price skating", id="title"),
        button("Book", id="book"),
    ]
    return LayoutSpec(canvas, elements, constraints)


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_needs_no_solver_and_has_a_type_hierarchy(name):
    model, spec = SAMPLES[name]
    proposal, layout = (
        propose_layout(model, spec),
        sdk.generate(spec, config=sdk.Config(model=model), seed=0),
    )
    assert sdk.validate(layout, spec).ok
    assert [element.box for element in layout] == [element.box for element in proposal]
    sizes = [
        [element.font.size for element in find_elements(layout, label)]
        for label in ("caption", "text", "heading", "title")
    ]
    assert all(max(lower) <= min(higher) for lower, higher in pairwise(filter(None, sizes)))


def test_title_keeps_its_position_and_size_across_slides():
    names = ["key figures", "timeline", "price table", "two charts", "nested agenda", "gallery"]
    titles = [find_elements(propose_sample(f"{name} 1280x720"), "title")[0] for name in names]
    assert len({(element.x, element.y, element.font.size) for element in titles}) == 1


def test_banner_runs_from_left_to_right():
    layout = propose_sample("coffee offer 320x50")
    (name,), (action,), (logo,) = (
        find_elements(layout, label) for label in ("title", "button", "logo")
    )
    assert name.right <= action.left < action.right <= logo.left


def test_optional_text_is_omitted_only_on_a_small_canvas():
    assert not find_elements(propose_sample("coffee offer 320x50"), "text")
    assert find_elements(propose_sample("coffee offer 336x280"), "text")


def test_photo_bleeds_to_three_edges_of_a_poster():
    box = propose_layout("poster", build_offer())["photo"]
    assert (box.top, box.bottom) == (0, WIDE.height)
    assert box.left == 0 or box.right == WIDE.width


def test_bars_span_the_canvas_and_the_sidebar_reaches_its_bottom():
    layout = propose_sample("admin 1366x768")
    (navbar,), (sidebar,) = find_elements(layout, "navbar"), find_elements(layout, "sidebar")
    assert (navbar.x, navbar.y, navbar.width) == (0, 0, 1366)
    assert (sidebar.x, sidebar.y, sidebar.bottom) == (0, navbar.bottom, 768)


def test_repeats_share_a_size_and_align_their_parts():
    layout = propose_sample("pricing 1280xauto")
    assert len({(c.y, c.width, c.height) for c in find_elements(layout, "card")}) == 1
    assert len({element.y for element in find_elements(layout, "button")}) == 1


def test_prices_are_right_aligned_beside_their_items():
    layout = propose_sample("receipt 375xauto")
    texts = find_elements(layout, "text")
    assert all(item.y == price.y for item, price in zip(texts[::2], texts[1::2], strict=True))
    assert len({price.right for price in texts[1::2]}) == 1


def test_right_to_left_text_mirrors_the_layout():
    layout = propose_sample("arabic offer 1200x628")
    (name,), (action,) = find_elements(layout, "title"), find_elements(layout, "button")
    assert (name.font.align, name.right) == ("right", action.right)


@pytest.mark.parametrize(("arrange", "column_count"), [("row", 4), ("column", 1), ("grid", 2)])
def test_arrange_sets_the_column_count(arrange, column_count):
    cards = group(
        *(card(heading(word), text("Two more words")) for word in "abcd"), arrange=arrange
    )
    layout = propose_layout("mobile-ui", LayoutSpec(Canvas(390, None), [cards]))
    assert len({element.x for element in find_elements(layout, "card")}) == column_count


def test_emphasis_enlarges_an_image():
    areas = [
        propose_layout("poster", build_offer(emphasis=value))["photo"].area for value in (0.3, 4)
    ]
    assert areas[0] < areas[1]


@pytest.mark.parametrize(
    "constraint",
    [
        sdk.LeftOf("photo", "title"),
        sdk.RightOf("photo", "title"),
        sdk.Above("book", "title"),
        sdk.Size(elements=["book"], min_width=400),
        sdk.AspectRatio(elements=["photo"], ratio=1),
        sdk.Anchor(elements=["book"], right=30, bottom=30),
        sdk.Zone(elements=["book"], vertical="top"),
        sdk.Zone(elements=["title"], vertical="bottom"),
        sdk.Margin(90),
        sdk.NoOverlap(48),
        sdk.KeepOut([(0, 0), (300, 0), (300, 628), (0, 628)]),
    ],
    ids=lambda constraint: constraint.type,
)
def test_search_satisfies_constraint_without_the_solver(constraint):
    assert sdk.validate(propose_layout("poster", build_offer(constraint)), [constraint]).ok


@pytest.mark.parametrize("relation", [sdk.Inside, sdk.Overlaps])
def test_photo_under_other_elements_keeps_its_aspect(relation):
    spec = LayoutSpec(
        Canvas(390, None), [title("New", id="a"), photo(id="b")], [relation("a", "b")]
    )
    layout = sdk.generate(spec, seed=0)
    assert layout["b"].contains(layout["a"])
    assert layout["b"].width / layout["b"].height == pytest.approx(1.5, rel=0.02)


def test_satisfied_margin_changes_nothing():
    spec = LayoutSpec(Canvas(390, 844), [title("Orders"), build_table("Item|Cost;Rent|900")])
    with_margin = attrs.evolve(spec, constraints=[sdk.Margin(16)])
    assert propose_layout("mobile-ui", with_margin) == propose_layout("mobile-ui", spec)


def test_flow_avoids_a_pinned_element():
    pinned = ElementSpec("pinned", "image", 0, 0, 500, 628)
    layout = propose_layout("poster", LayoutSpec(WIDE, [pinned, title("Open today", id="title")]))
    assert layout["title"].left > 500


@pytest.mark.parametrize("x", [20, 560, 1000])
def test_logo_pinned_by_position_keeps_its_size_and_is_avoided(x):
    spec = build_offer()
    spec = attrs.evolve(spec, elements=[logo(id="logo", x=x, y=30), *spec.elements])
    layout = propose_layout("poster", spec)
    assert layout["logo"].width > 100
    assert sdk.validate(layout, [sdk.NoOverlap()]).ok


@pytest.mark.parametrize(("photo_x", "title_x"), [(0, 700), (700, 0)])
def test_drafts_choose_the_side_of_the_photo(photo_x, title_x):
    drafts = [Box(photo_x, 0, 500, 600), Box(title_x, 100, 500, 100), Box(title_x, 400, 200, 60)]
    spec = build_offer()
    elements = [attrs.evolve(e, draft=d) for e, d in zip(spec.elements, drafts, strict=True)]
    for seed in range(5):
        layout = propose_layout("poster", attrs.evolve(spec, elements=elements), seed)
        assert (layout["photo"].x < layout["title"].x) == (photo_x < title_x)


def test_suggestions_and_seeds_give_different_structures():
    layouts = sdk.suggest(build_offer(), 3, config=sdk.Config(model="poster"), seed=0)
    assert len(layouts) == 3
    assert all(a["title"] != b["title"] for a, b in combinations(layouts, 2))
    assert len({propose_layout("poster", build_offer(), seed)["photo"].x for seed in range(20)}) > 1


@pytest.mark.parametrize("scale", [1 / 72, 12700])
def test_slide_is_the_same_in_other_units(scale):
    elements = [title("Costs"), build_table("Item|Cost;Rent|900;Power|120")]
    points, other = (
        propose_layout("slides", LayoutSpec(Canvas(960 * k, 540 * k), elements)) for k in (1, scale)
    )
    for expected, actual in zip(points, other, strict=True):
        assert actual.y / scale == pytest.approx(expected.y, abs=12)
        assert actual.font.size / scale == pytest.approx(expected.font.size, rel=0.05)


def test_five_hundred_elements_form_an_even_grid():
    cards = [card(photo(1), heading(f"Item {i}"), text("In stock")) for i in range(124)]
    spec = LayoutSpec(Canvas(1280, None), [title("Catalog"), group(*cards)])
    layout = sdk.generate(spec, config=sdk.Config(model="web"), seed=0)
    assert len({(element.width, element.height) for element in find_elements(layout, "card")}) == 1
    assert len({element.x for element in find_elements(layout, "card")}) > 2


def test_content_is_generated_without_torch():
    code = """
import sys, sdk
sdk.generate(sdk.LayoutSpec(sdk.Canvas(390, 844), [sdk.ElementSpec(label="title", text="Hello")]))
assert not {"torch", "scipy", "networkx", "highspy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
