"""Generating on the pages of a template, and fitting finished layouts to one."""

import attrs
import pytest

import sdk
from content_samples import SAMPLES, bullets, photo, text, title
from sdk import Box, Canvas, Colors, Config, Element, Font, Layout, LayoutSpec
from sdk.domain.theme import PageTemplate
from sdk.pipeline.templates import fit_to_template

SLIDE, SLIDES = Canvas(960, 540), Config(model="slides")
CONTENT = PageTemplate(
    name="Content",
    kind="content",
    title=Box(0.2, 0.05, 0.6, 0.15),
    title_anchor="bottom",
    title_font=Font(size=30 / 960, weight=400, align="center"),
    body=Box(0.2, 0.25, 0.75, 0.6),
    body_font=Font(size=20 / 960, line_height=1.1),
)
COVER = PageTemplate(
    name="Cover",
    kind="cover",
    title=Box(0.1, 0.3, 0.5, 0.25),
    body=Box(0.1, 0.6, 0.5, 0.15),
    colors=Colors(background="#102030"),
)
THEME = sdk.Theme(pages=[CONTENT, COVER], colors=Colors(accent="#aa0000"))


def build_slide(*elements, name="Results", canvas=SLIDE, theme=THEME, **fields):
    return LayoutSpec(canvas, [title(name, id="title"), *elements], theme=theme, **fields)


def build_list(item_count):
    return bullets("\n".join(f"Item {index}" for index in range(item_count)), id="list")


def assert_clear_of_artwork(layout):
    page, (width, height) = THEME.find_page(layout.page), attrs.astuple(layout.canvas)
    title_box, body_box = (
        Box(box.x * width, box.y * height, box.width * width, box.height * height)
        for box in (page.title, page.body)
    )
    for element in layout:
        is_title = element.label == "title" and element.parent is None
        if element.label != "background":
            assert (title_box if is_title else body_box).contains(element, 1), element.id


def test_generate_follows_the_content_page():
    layout = sdk.generate(build_slide(build_list(4), photo()), config=SLIDES, seed=0)
    font = layout["title"].font
    assert_clear_of_artwork(layout)
    assert (layout.page, layout.theme.colors) == ("Content", THEME.colors)
    assert (layout["title"].x, layout["title"].bottom) == (192, 108)
    assert (font.size, font.weight, font.align) == (30, 400, "center")
    assert layout["list"].font.size == 20


def test_cover_takes_its_page_and_colors_unless_its_content_needs_more_room():
    specs = [build_slide(text("14 March")), build_slide(text("14 March"), photo())]
    cover, other = sdk.generate_many(specs, config=SLIDES, seed=0)
    assert (cover.page, cover.theme.colors, other.page) == ("Cover", COVER.colors, "Content")
    assert_clear_of_artwork(cover)


def test_solver_keeps_clear_of_the_artwork():
    constraints = [sdk.Align(elements=["list", "photo"], edge="bottom")]
    spec = build_slide(build_list(3), photo(id="photo"), constraints=constraints)
    assert_clear_of_artwork(sdk.generate(spec, config=SLIDES, seed=0))
    with pytest.raises(sdk.InfeasibleError, match="template"):
        sdk.generate(build_slide(build_list(21)), config=SLIDES, seed=0)


def test_title_that_exceeds_its_box_moves_the_body():
    page = attrs.evolve(CONTENT, title=Box(0.2, 0.17, 0.6, 0.07))
    theme = attrs.evolve(THEME, pages=[page])
    specs = [build_slide(build_list(3), name=name, theme=theme) for name in ("A", "Long " * 15)]
    short, long = sdk.generate_series(specs)
    assert short["title"].font.size == long["title"].font.size
    assert long["list"].top > long["title"].bottom > short["list"].top


def test_layout_on_the_template_is_kept_at_any_scale():
    layouts = sdk.generate_series([build_slide(build_list(3), canvas=Canvas(1920, 1080))])
    assert fit_to_template(layouts, SLIDE, THEME) == layouts


def test_other_layouts_are_generated_again_on_the_template():
    names = ["key figures 1280x720", "gallery 1280x720", "coffee offer 336x280"]
    layouts = [sdk.generate(SAMPLES[n][1], config=Config(model=SAMPLES[n][0])) for n in names]
    fitted = fit_to_template(layouts, SLIDE, THEME)
    assert [[e.text for e in k] for k in fitted] == [[e.text for e in k] for k in layouts]
    for layout in fitted:
        assert_clear_of_artwork(layout)


def test_crowded_layout_shrinks_alone_and_is_split_only_below_the_minimum_size():
    specs = [build_slide(build_list(count), theme=None) for count in (3, 3, 3, 3, 15)]
    specs.append(build_slide(build_list(40), canvas=Canvas(390, None), theme=None))
    fitted = fit_to_template(
        [sdk.generate_series([s], paginate=False)[0] for s in specs], SLIDE, THEME
    )
    sizes = [layout["list"].font.size for layout in fitted]
    assert sizes[0] == 20 > sizes[4] >= 12
    assert [len(layout["list"].lines) for layout in fitted[4:]] == [15, 10, 10, 10, 10]


def test_plain_boxes_are_scaled_into_the_body():
    layout = Layout(Canvas(100, 200), [Element("box", "figure", 0, 0, 100, 100)])
    (fitted,) = fit_to_template([layout], SLIDE, THEME)
    assert fitted.canvas == SLIDE
    assert fitted["box"].width == pytest.approx(fitted["box"].height)
    assert_clear_of_artwork(fitted)


@pytest.mark.parametrize("aspect", [0.4, 1.5, 5])
def test_cover_shows_its_image_beside_the_text(aspect):
    page = attrs.evolve(COVER, image=Box(0.5, 0.1, 0.4, 0.8))
    theme = attrs.evolve(THEME, pages=[CONTENT, page])
    image = sdk.ElementSpec("photo", "image", image=sdk.Image(aspect=aspect))
    spec = build_slide(text("14 March", id="date"), image, name="Results " * 6, theme=theme)
    for cover in (sdk.generate(spec, config=SLIDES, seed=0), *sdk.generate_series([spec])):
        assert cover.page == "Cover"
        assert Box(480, 54, 384, 432).contains(cover["photo"], 1)
        assert max(cover["photo"].width / 384, cover["photo"].height / 432) > 0.95
        assert max(cover["title"].right, cover["date"].right) < 480


def test_optional_element_is_never_omitted():
    spec = build_slide(build_list(14), text("Source " * 60, optional=True), theme=None)
    layout = sdk.generate(attrs.evolve(spec, canvas=Canvas(960, None)), config=SLIDES, seed=0)
    theme = attrs.evolve(THEME, min_font_size=20)
    assert any("Source" in e.text for page in fit_to_template([layout], SLIDE, theme) for e in page)


def test_slide_keeps_its_minimum_font_size():
    spec = build_slide(build_list(13), canvas=Canvas(1920, 1080), theme=sdk.Theme(min_font_size=36))
    layouts = sdk.generate_series([spec], paginate=False)
    assert min(page["list"].font.size for page in fit_to_template(layouts, SLIDE, THEME)) >= 18


@pytest.mark.parametrize("row_count", [3, 18])
def test_table_gets_column_widths_for_the_narrower_body(row_count):
    row = ["Northwind", "A mature engine with a large network of partners " * 2, "$240,000"]
    table = sdk.ElementSpec(
        "table", "table", table=[["Vendor", "Notes", "Cost"], *[row] * row_count]
    )
    layouts = sdk.generate_series([build_slide(table, theme=None)])
    tables = [page["table"] for page in fit_to_template(layouts, Canvas(720, 540), THEME)]
    assert len({table.column_widths for table in tables}) == 1
    expected = sdk.generate_series([build_slide(table, canvas=Canvas(720, 540))])[0]["table"]
    assert min(table.font.size for table in tables) >= expected.font.size


@pytest.mark.parametrize("is_pinned", [False, True])
def test_cover_image_with_a_required_size_uses_the_content_page(is_pinned):
    theme = attrs.evolve(THEME, pages=[CONTENT, attrs.evolve(COVER, image=Box(0.7, 0, 0.3, 1))])
    image = sdk.ElementSpec("photo", "image", width=400 if is_pinned else None)
    constraints = [] if is_pinned else [sdk.Size(elements=["photo"], min_width=400)]
    spec = build_slide(text("14 March"), image, theme=theme, constraints=constraints)
    assert sdk.generate_series([spec])[0].page == "Content"


def test_template_is_never_overwritten(tmp_path):
    sdk.write_layouts([], path := tmp_path / "brand.pptx")
    content = path.read_bytes()
    with pytest.raises(sdk.SpecError, match="is the template"):
        sdk.write_layouts([], path, template=str(path))
    assert path.read_bytes() == content
