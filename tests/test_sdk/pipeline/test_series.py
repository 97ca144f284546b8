"""The consistency of a series, its input, and its errors."""

import pickle
from collections import defaultdict

import attrs
import pytest

import sdk
from content_samples import (
    SAMPLES,
    build_table,
    bullets,
    button,
    caption,
    card,
    heading,
    logo,
    photo,
    text,
    title,
)
from sdk import Canvas, Config, ElementSpec, Layout, LayoutSpec

SLIDE, PHONE = Canvas(960, 540), Canvas(390, 844)


def build_list(item_count, **fields):
    return bullets("\n".join(f"Item {index} of the list" for index in range(item_count)), **fields)


def build_slide(*elements, name="Results", canvas=SLIDE, **fields):
    return LayoutSpec(canvas, [title(name, id="title"), *elements], **fields)


def build_specs(canvas):
    bodies = [
        [build_list(3)],
        [build_list(40)],
        [text("Orders rose in every region. " * 6), photo()],
        [card(heading(word), text("A few more words")) for word in ("One", "Two", "Three")],
        [build_table("Item|Cost;Rent|900;Power|120"), caption("In euros")],
        [heading("Next"), text("Two sentences follow. They are both short. " * 2), button("Go")],
    ]
    return [build_slide(*body, canvas=canvas) for body in bodies]


def get_sizes(layouts):
    sizes = defaultdict(set)
    for element in (element for layout in layouts for element in layout if element.font):
        sizes[element.label].add(element.font.size)
    return sizes


def get_title_positions(layouts):
    return {(layout["title"].x, layout["title"].y) for layout in layouts}


def assert_consistent(layouts):
    assert all(
        sdk.validate(layout).ok and not sdk.validate(layout).violations for layout in layouts
    )
    assert {label: sizes for label, sizes in get_sizes(layouts).items() if len(sizes) > 1} == {}
    assert len(get_title_positions(layouts)) == 1


@pytest.mark.parametrize(
    ("model", "canvas"),
    [
        ("slides", SLIDE),
        ("slides", Canvas(720, 540)),
        ("slides", Canvas(13.333, 7.5)),
        ("slides", Canvas(12_192_000, 6_858_000)),
        ("mobile-ui", PHONE),
        ("web", Canvas(1280, 800)),
        ("web", Canvas(1280, None)),
        ("poster", Canvas(1080, 1350)),
    ],
)
def test_series_has_one_title_position_and_one_size_for_each_label(model, canvas):
    specs, config = build_specs(canvas), Config(model=model)
    layouts = sdk.generate_series(specs, config=config, seed=3)
    assert_consistent(layouts)
    assert (len(layouts) == len(specs)) == canvas.is_open
    assert layouts == sdk.generate_series(specs, config=config, seed=3)


class StackingEngine:
    """Gives each element an equal band of the canvas."""

    def propose(self, problems, seeds):
        layouts = []
        for spec in (problem.spec for problem in problems):
            height = spec.canvas.height / len(spec.elements)
            elements = [
                sdk.Element(e.id, e.label, 0, index * height, spec.canvas.width, height)
                for index, e in enumerate(spec.elements)
            ]
            layouts.append(Layout(spec.canvas, elements))
        return layouts


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion", StackingEngine()])
def test_every_engine_gives_a_consistent_series(engine):
    config = Config(engine=engine, model="slides")
    assert_consistent(sdk.generate_series(build_specs(SLIDE)[:3], config=config, seed=0))


@pytest.mark.parametrize("engine", ["auto", "structured"])
def test_plain_boxes_share_the_title_position(engine):
    specs = [
        LayoutSpec(SLIDE, [ElementSpec("title", "title"), *(ElementSpec(label=k) for k in labels)])
        for labels in (["text"], ["picture", "text"], ["table"])
    ]
    layouts = sdk.generate_series(specs, config=Config(engine=engine, model="slides"), seed=0)
    assert len(get_title_positions(layouts)) == 1
    assert all(element.font is None for layout in layouts for element in layout)


def test_canvas_selects_the_default_model():
    specs = [build_slide(build_list(3), canvas=canvas) for canvas in (SLIDE, PHONE, SLIDE)]
    layouts = sdk.generate_series(specs)
    assert [layout.medium for layout in layouts] == ["slides", "mobile-ui", "slides"]
    assert [layout.canvas for layout in layouts] == [SLIDE, PHONE, SLIDE]


@pytest.mark.parametrize(
    "outlier",
    [
        build_slide(build_list(13)),
        build_slide(build_list(3), name="A title that is much longer than it should be " * 2),
        build_slide(text("See https://example.com/" + "segment/" * 9), build_list(2)),
    ],
    ids=["crowded", "long title", "long word"],
)
def test_one_slide_does_not_make_the_deck_small(outlier):
    layouts = sdk.generate_series([*[build_slide(build_list(4))] * 6, outlier])
    assert_consistent(layouts)
    assert min(get_sizes(layouts)["bullets"]) >= 24 <= min(get_sizes(layouts)["title"])


def test_short_list_uses_spare_height_unless_it_is_split():
    layouts = sdk.generate_series([build_slide(build_list(n, id="list")) for n in (4, 10, 30)])
    short, *_, last = (layout["list"].font.line_height for layout in layouts)
    assert short > 1.8 > last == 1.35


def test_advertisement_is_not_split():
    specs = [SAMPLES["coffee offer 320x50"][1]] * 2
    assert len(sdk.generate_series(specs, config=Config(model="poster"))) == 2


def test_extremely_long_title_is_reduced_on_its_own():
    specs = [build_slide(build_list(4)), build_slide(build_list(2), name="Far too long. " * 30)]
    first, second = sdk.generate_series(specs)
    assert second["title"].font.size < first["title"].font.size == 36


def test_logo_or_label_before_the_title_does_not_move_it():
    specs = [
        LayoutSpec(SLIDE, [*leading, title("Results", id="title"), build_list(3)])
        for leading in ([], [logo()], [caption("Part one")], [photo()])
    ]
    assert_consistent(sdk.generate_series(specs))


def test_pinned_element_moves_the_title_only_if_it_is_in_the_way():
    specs = [build_slide(photo(x=40, y=y, width=300, height=200), build_list(2)) for y in (200, 20)]
    below, beside = (layout["title"] for layout in sdk.generate_series(specs))
    assert (below.x, below.y) == (52, 42) != (beside.x, beside.y)


def test_short_last_slide_is_not_a_cover_if_the_cover_has_a_subtitle():
    cover = build_slide(ElementSpec(label="subtitle", text="14 March"))
    layouts = sdk.generate_series([cover, build_slide(build_list(3)), build_slide(text("Done"))])
    assert_consistent(layouts[1:])


def test_covers_and_sections_are_larger_and_consistent_among_themselves():
    cover, closing = (build_slide(text("14 March"), name=name) for name in ("Review", "Thanks"))
    sections = [build_slide(name=name) for name in ("Costs", "What comes next, and why")]
    specs = [cover, sections[0], build_slide(text("Short")), sections[1], closing]
    layouts = sdk.generate_series(specs)
    sizes = [layout["title"].font.size for layout in layouts]
    assert sizes[0] == sizes[4] > sizes[1] == sizes[3] > sizes[2]
    assert [layout.theme.colors is None for layout in layouts] == [False, False, True, False, False]


def test_cover_keeps_the_background_of_its_theme():
    theme = sdk.Theme(colors=sdk.Colors(background="#fbf3e8"))
    (layout,) = sdk.generate_series([build_slide(theme=theme)])
    assert layout.theme.colors == theme.colors


def test_theme_font_size_is_kept_by_paginating():
    layouts = sdk.generate_series([build_slide(build_list(10), theme=sdk.Theme(font_size=30))])
    assert (len(layouts), get_sizes(layouts)["bullets"]) == (2, {30})


def test_without_pagination_the_series_shrinks_together():
    specs = [build_slide(build_list(count)) for count in (3, 15)]
    layouts = sdk.generate_series(specs, paginate=False)
    assert len(layouts) == 2
    assert_consistent(layouts)


def test_constraint_that_the_solver_enforces_keeps_the_shared_sizes():
    constraint = sdk.Align(elements=["list", "photo"], edge="bottom")
    spec = build_slide(build_list(4, id="list"), photo(id="photo"), constraints=[constraint])
    layouts = sdk.generate_series([build_slide(build_list(6)), spec], seed=0)
    assert sdk.validate(layouts[1], spec).ok
    assert len(get_sizes(layouts)["bullets"]) == 1


@pytest.mark.parametrize(
    ("element", "paginate"),
    [(build_list(60), False), (build_table("Notes;" + "word " * 2000), True)],
    ids=["list", "row"],
)
def test_content_that_cannot_fit_names_its_spec(element, paginate):
    specs = [(10, build_slide(build_list(2))), (20, build_slide(element))]
    with pytest.raises(sdk.InfeasibleError, match="spec at index 1") as caught:
        sdk.generate_series(specs, paginate=paginate)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.spec_number, str(error)) == (20, str(caught.value))
    assert "text_fit" in [item.type for item in error.conflict]


def test_error_from_reading_is_raised():
    error = sdk.SpecError.at("$.canvas", "is required")
    with pytest.raises(sdk.SpecError) as caught:
        sdk.generate_series([(1, build_slide()), (7, error)])
    assert (caught.value.faults, caught.value.spec_number) == (error.faults, 7)


@pytest.mark.parametrize(
    ("specs", "options", "path"),
    [
        (build_slide(), {}, "$.specs"),
        ([{}], {}, "$"),
        ([build_slide()], {"paginate": "no"}, "$.paginate"),
        ([build_slide()], {"seed": 1.5}, "$.seed"),
        ([build_slide(build_list(40), ElementSpec(label="tabel"))], {}, "$.elements[2].label"),
        ([build_slide(text("a" * 1_000_001))], {}, "$.elements[1].text"),
        ([build_slide(text("a" * 100_001))], {"paginate": False}, "$.elements[1].text"),
    ],
)
def test_invalid_input_is_rejected(specs, options, path):
    with pytest.raises(sdk.SpecError) as caught:
        sdk.generate_series(specs, **options)
    assert [fault.path for fault in caught.value.faults] == [path]


def test_empty_input_and_finished_layouts_pass_through():
    (layout,) = sdk.generate_series([build_slide(build_list(3))])
    assert sdk.generate_series([]) == []
    assert sdk.generate_series([layout]) == [layout]
    assert sdk.generate_series([attrs.evolve(build_slide(), elements=[])])[0].elements == ()
