"""HTML pages as Chromium lays them out and paints them."""

import io
import random
from pathlib import Path

import attrs
import numpy as np
import PIL.Image
import pytest
from fontTools.ttLib import TTFont

import chromium
import sdk
from content_samples import (
    SAMPLES,
    build_table,
    bullets,
    button,
    caption,
    card,
    checkbox,
    field,
    group,
    heading,
    link,
    logo,
    navbar,
    photo,
    text,
    title,
)
from sdk import Box, Canvas, Element, ElementSpec, Font, Image, Layout, LayoutSpec, Span, Theme
from sdk.domain.roles import ROLES
from sdk.io.html.viewport import compute_scale, compute_width, list_viewports
from sdk.text.faces import load_bundled_faces
from sdk.text.typesetting import compute_overflow, typeset_element

EXAMPLES = Path(__file__).parents[4] / "examples"
DEVICES = [(390, None), (768, None), (1280, None)]
OTHER_WIDTHS = [320, 360, 500, 700, 900, 1100, 1920]
FONT_FAMILY = '</style> "Brand"'
COFFEE = ElementSpec(label="image", image=Image(EXAMPLES / "images/coffee.jpg"))
ROCKET = ElementSpec(label="background", image=Image(EXAMPLES / "images/rocket.jpg"))
SCRIPTED_SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 2" onload="top.ran=1">
<script>top.ran=1</script><rect width="3" height="2"/></svg>"""
ARTICLE = [
    navbar(logo(), link("Docs"), link("Blog"), button("Join")),
    group(ROCKET, title("Launch on Friday at dawn"), text("Watch from the causeway.")),
    text(
        "Some bold, italic, code_span and linked words in a well-known paragraph that wraps. " * 3
        + "\nA second  paragraph,\vin two lines.",
        spans=[Span(5, 9, bold=True), Span(11, 17, italic=True), Span(19, 28, code=True)],
    ),
    bullets("One\n\tTwo\n\t\tThree\nFour\nFive", numbers=[9, None, None, 10, None]),
    ElementSpec(label="quote", text="It simply works, and it keeps working.\nEvery day."),
    ElementSpec(label="code", text="def double(x):\n\n\treturn 2 * x\n"),
    build_table("Item|Count|Location;Hinges, brass|340|Aisle 2;Handles||Aisle 5"),
    group(*(card(COFFEE, heading(name), text("Fresh daily")) for name in ("Espresso", "Filter"))),
    caption("Email"),
    field("you@example.com"),
    ElementSpec(label="checkbox", text="Send me the newsletter, but not more than once a month"),
    group(checkbox, text("Remember me")),
    ElementSpec(label="logo", image=Image(SCRIPTED_SVG), link="/"),
]
ARABIC = [
    navbar(logo(), link("الرئيسية"), link("Help")),
    group(group(title("خصم على جميع الكتب"), text("العرض ساري حتى نهاية الشهر " * 3)), photo()),
    bullets("\n\t".join(["توصيل مجاني", "خلال يومين"])),
    build_table("المنتج|السعر;كتاب|12"),
]


def generate_layouts(spec, sizes, model="web"):
    specs = [attrs.evolve(spec, canvas=Canvas(*size)) for size in sizes]
    return [sdk.generate(spec, config=sdk.Config(model=model), seed=0) for spec in specs]


def build_spec(elements, constraints=(), **fields):
    return LayoutSpec(Canvas(1280, None), elements, constraints, **fields)


def build_font():
    """A monospaced font, under a family name that is not installed."""
    font = TTFont(load_bundled_faces("Cousine")[-1].source)
    for record in font["name"].names:
        if record.nameID in (1, 16):
            record.string = FONT_FAMILY
    font.save(file := io.BytesIO())
    return file.getvalue()


def draw_layout(seed):
    """Nested boxes at random positions. They overlap for every third seed."""
    rng, elements, theme = random.Random(seed), [], Theme()

    def fill_box(parent, box, depth):
        for _ in range(rng.randint(2, 6)):
            width, height = rng.uniform(0.2, 0.6) * box.width, rng.uniform(0.1, 0.4) * box.height
            x, y = rng.uniform(box.x, box.right - width), rng.uniform(box.y, box.bottom - height)
            role = rng.choice([role for role in ROLES if role != "background"])
            element = Element(f"e{len(elements)}", role, x, y, width, height, parent=parent)
            if seed % 3 and any(
                min(e.right, x + width) > max(e.x, x) and min(e.bottom, y + height) > max(e.y, y)
                for e in elements
                if e.parent == parent
            ):
                continue
            is_container = role in ("card", "group", "navbar", "sidebar", "footer")
            words = rng.choices(["a", "the", "quick", "brown", "fox"], k=rng.randint(1, 9))
            written = attrs.evolve(element, text=" ".join(words), font=Font(size=16))
            if not is_container and not any(compute_overflow(written, theme, np.inf)):
                element = typeset_element(written, theme)
            elements.append(element)
            if is_container and depth < 2:
                fill_box(element.id, element.box, depth + 1)

    canvas = Canvas(rng.choice([390, 800, 1280]), 1200)
    fill_box(None, Box(0, 0, canvas.width, canvas.height), 0)
    return Layout(canvas, elements, theme=theme, medium=rng.choice(["web", "web", "poster"]))


def build_cases():
    """The layouts of each page, from the narrowest to the widest."""
    cases = {f"random {seed}": [draw_layout(seed)] for seed in range(30)}
    for name, (model, spec) in SAMPLES.items():
        cases[name] = generate_layouts(spec, [(spec.canvas.width, spec.canvas.height)], model)
        if model == "web":
            cases[f"responsive {name}"] = generate_layouts(spec, DEVICES)
    phone, theme = (
        SAMPLES["inbox 375x812"][1],
        Theme(font_family=FONT_FAMILY, font_files=[build_font()]),
    )
    offer = [COFFEE, title("Second cup free"), text("Weekdays " * 30, optional=True), button("Go")]
    pinned = [photo(id="photo", x=40, y=40, width=500, height=300), *ARTICLE[2:4]]
    pinned.append(ElementSpec("badge", "badge", text="New", x=60, y=60, width=80, height=30))
    tablet = sdk.adapt_layout(cases["inbox 375x812"][0], Canvas(820, 1180))
    return cases | {
        "article": generate_layouts(build_spec(ARTICLE), DEVICES),
        "desktop article": generate_layouts(build_spec(ARTICLE), DEVICES[2:]),
        "right to left": generate_layouts(build_spec(ARABIC), DEVICES),
        "device pixels": generate_layouts(phone, [(1170, 2532)], "mobile-ui"),
        "unit coordinates": generate_layouts(phone, [(1, 2.16)], "mobile-ui"),
        "font file": generate_layouts(build_spec(ARTICLE[2:4], theme=theme), DEVICES),
        "omitted": generate_layouts(build_spec(offer), [(320, 50), (1200, 628)], "poster"),
        "pinned": generate_layouts(build_spec(pinned), DEVICES[2:]),
        "adapted": [*cases["inbox 375x812"], tablet],
    }


@pytest.fixture(scope="module")
def results():
    """By name, the layouts of a page and its measurements, those at their own widths first."""
    cases, jobs = build_cases(), []
    for layouts in cases.values():
        starts = [v.start - offset for v in list_viewports(layouts)[1:] for offset in (0, 1)]
        widths = [*map(compute_width, layouts), *starts, *OTHER_WIDTHS]
        jobs.append((chromium.format_page(layouts), widths))
    pairs = zip(cases.values(), chromium.measure_pages(jobs), strict=True)
    return dict(zip(cases, pairs, strict=True))


def iter_own_widths(results):
    for name, (layouts, measurements) in results.items():
        yield from ((name, *pair) for pair in zip(layouts, measurements, strict=False))


def test_boxes_match_the_layout(results):
    assert results["omitted"][0][0].omitted
    assert not [
        (name, errors)
        for name, layout, measurement in iter_own_widths(results)
        if (errors := chromium.find_box_errors(measurement, layout, compute_scale(layout)))
    ]


def test_line_counts_match_the_layout(results):
    assert not [
        (name, errors)
        for name, layout, measurement in iter_own_widths(results)
        if (errors := chromium.find_line_errors(measurement, layout))
    ]


def test_nothing_overflows_at_any_width(results):
    assert not [
        (name, measurement["width"], errors)
        for name, (layouts, measurements) in results.items()
        for measurement in measurements
        if (errors := chromium.find_overflows(measurement, layouts))
    ]


def test_generated_layouts_break_no_word(results):
    assert not [
        (name, measurement["width"], element["id"])
        for name, (_, measurements) in results.items()
        for measurement in measurements
        for element in measurement["elements"]
        if element["brokenWordCount"] and not name.startswith("random")
    ]


def test_pages_reflow_and_posters_scale(results):
    def compute_font_ratio(name, id_):
        (_,), (own, narrowest, *_) = results[name]
        sizes = [next(e for e in m["elements"] if e["id"] == id_) for m in (narrowest, own)]
        return sizes[0]["fontSize"] / sizes[1]["fontSize"]

    assert compute_font_ratio("article 1280xauto", "text_1") == 1
    assert compute_font_ratio("cover 1280x720", "text_1") == pytest.approx(320 / 1280, 0.01)
    assert results["device pixels"][1][0]["width"] == 390


def test_font_file_is_loaded_and_svg_runs_no_script(results):
    assert len(results["font file"][1][0]["fonts"]) == 1
    assert not results["article"][1][-1]["ran"]


def test_deck_is_a_sequence_of_slides():
    specs = sdk.read_specs(EXAMPLES / "talk.md")
    deck = sdk.generate_series(specs, config=sdk.Config(model="slides"), seed=0)
    ((own, narrow),) = chromium.measure_pages(
        [(chromium.format_page(deck), [deck[0].canvas.width, 320])]
    )
    for index, slide in enumerate(deck):
        assert not chromium.find_box_errors(own, slide, section=index)
    assert not chromium.find_overflows(own, deck) + chromium.find_overflows(narrow, deck)


def test_text_without_a_font_keeps_its_box():
    """A browser substitutes a font of other widths, or draws missing glyphs."""
    spec = build_spec(
        [title("春の新商品が入荷しました"), text("全国どこでも送料無料です。" * 6), photo()]
    )
    layouts = generate_layouts(spec, DEVICES)
    (measurements,) = chromium.measure_pages([(chromium.format_page(layouts), [390, 768, 1280])])
    for layout, measurement in zip(layouts, measurements, strict=True):
        assert not chromium.find_box_errors(measurement, layout)


def test_page_looks_like_the_png(tmp_path):
    """Blocks of pixels are compared, because the two programs rasterize glyphs differently."""
    dark = Theme(colors=sdk.Colors(background="#14161c", accent="#f5a623"))
    focused = attrs.evolve(COFFEE, image=attrs.evolve(COFFEE.image, focus=Box(0.7, 0, 0.3, 0.3)))
    specs = [
        build_spec([ROCKET, title("Launch on Friday"), button("Watch")]),
        build_spec([focused, title("Second cup free"), logo()], theme=dark),
        build_spec([ARTICLE[7]]),
        build_spec([*ARTICLE[4:7]], theme=dark),
    ]
    layouts = [generate_layouts(spec, [(640, 480)], "poster")[0] for spec in specs]
    views = [(chromium.format_page(layout), 640, 480) for layout in layouts]
    chromium.save_screenshot(tmp_path / "page.png", views, 640 * len(views), 800, gap=0)
    screenshot = PIL.Image.open(tmp_path / "page.png").convert("RGB")
    for index, layout in enumerate(layouts):
        sdk.write_layouts(layout, file := io.BytesIO(), format="png")
        actual = screenshot.crop((640 * index, 0, 640 * (index + 1), 480))
        images = actual, PIL.Image.open(file).convert("RGB")
        errors = np.abs(np.subtract(*(np.asarray(image.reduce(16), float) for image in images)))
        assert (errors.mean() < 2, errors.max() < 40) == (True, True), index
