"""New decks as LibreOffice draws them."""

import attrs
import pptx
import pytest
from PIL import Image

import sdk
from content_samples import SAMPLES
from deck_samples import BRAND_TEMPLATE, SLIDE, build_talk
from libreoffice import convert_decks, count_lines, read_words, render_pages
from sdk.rendering.palette import MIN_TEXT_CONTRAST, compute_contrast

TOLERANCE = 1.5  # in points
DECK_NAMES = "plain", "brand", "capitals", "missing_font", "samples", "phones"


def build_template(path, attribute_by_xpath):
    deck = pptx.Presentation(BRAND_TEMPLATE)
    for xpath, attribute in attribute_by_xpath.items():
        for node in deck.slide_master.element.xpath(xpath):
            node.set(*attribute)
    deck.save(path)
    return path


def generate_samples(canvas):
    samples = (sample for sample in SAMPLES.values() if sample[1].canvas == canvas)
    return [sdk.generate(spec, config=sdk.Config(model=model), seed=0) for model, spec in samples]


def build_scrim_slides(path):
    """Text at each side of stripes, which need a scrim for either text color."""
    stripes = Image.new("L", (96, 54), 230)
    for x in range(0, 96, 8):
        stripes.paste(30, (x, 0, x + 4, 54))
    stripes.resize((960, 540), Image.Resampling.NEAREST).save(path)
    background = sdk.Element("photo", "background", 0, 0, 960, 540, image=sdk.Image(path))
    fields = {"text": "." + "\N{NO-BREAK SPACE}" * 40 + ".", "font": sdk.Font(size=20)}
    positions = (40, 220), (640, 220), (340, 20), (340, 420)
    texts = [sdk.Element("text", "text", x, y, 280, 100, **fields) for x, y in positions]
    return [sdk.Layout(SLIDE, [background, text], theme=sdk.Theme()) for text in texts]


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """By name: the layouts, and the paths of the deck and of its PDF."""
    directory = tmp_path_factory.mktemp("decks")
    capitals = {".//p:titleStyle//a:defRPr": ("cap", "all")}
    missing_font = {".//p:txStyles//a:latin": ("typeface", "Missing Sans")}
    templates = {
        "plain": None,
        "brand": BRAND_TEMPLATE,
        "capitals": build_template(directory / "capitals.potx", capitals),
        "missing_font": build_template(directory / "missing_font.potx", missing_font),
    }
    layouts = {
        "samples": generate_samples(sdk.Canvas(1280, 720)),
        "phones": generate_samples(sdk.Canvas(375, 812)),
        "scrims": build_scrim_slides(directory / "stripes.png"),
    }
    for name, template in templates.items():
        theme = template and sdk.Theme.from_pptx(template)
        layouts[name] = sdk.generate_series([attrs.evolve(s, theme=theme) for s in build_talk()])
    paths = {name: directory / f"{name}.pptx" for name in layouts}
    for name, path in paths.items():
        sdk.write_layouts(layouts[name], path, template=templates.get(name))
    pdf_paths = dict(zip(paths, convert_decks(paths.values(), directory), strict=True))
    return {name: (layouts[name], paths[name], pdf_paths[name]) for name in layouts}


def contains_word(box, word):
    """The box of a word spans its font's ascent and descent, which may exceed the line."""
    letters = sdk.Box(
        word.box.x, word.box.y + word.box.height / 4, word.box.width, word.box.height / 2
    )
    return box.contains(letters, TOLERANCE)


@pytest.mark.parametrize("name", DECK_NAMES)
def test_no_word_leaves_its_box_or_the_page(decks, name):
    layouts, path, pdf_path = decks[name]
    for layout, slide, words in zip(
        layouts, sdk.read_layouts(path), read_words(pdf_path), strict=True
    ):
        # A title in capitals is laid out in a narrower box than that of its shape.
        boxes = [e for e in layout if e.text or e.table]
        boxes += [
            e for e in slide if e.label == "footer" or (name, e.label) == ("capitals", "title")
        ]
        page = sdk.Box(0, 0, layout.canvas.width, layout.canvas.height)
        assert words
        for word in words:
            assert page.contains(word.box)
            assert any(contains_word(box, word) for box in boxes), word


@pytest.mark.parametrize("name", DECK_NAMES)
def test_text_has_the_measured_line_count(decks, name):
    layouts, _, pdf_path = decks[name]
    for layout, words in zip(layouts, read_words(pdf_path), strict=True):
        for element in (e for e in layout if e.lines):
            actual, expected = count_lines(words, element.box), sum(map(bool, element.lines))
            is_estimate = name in ("capitals", "missing_font")
            assert 0 < actual <= expected if is_estimate else actual == expected, element.lines


def test_balanced_title_breaks_as_measured_without_a_line_break(decks):
    layouts, path, pdf_path = decks["plain"]
    title, words = layouts[0]["title_1"], read_words(pdf_path)[0]
    first_line = [word.text for word in words if word.box.y == words[0].box.y]
    assert len(title.lines) > 1
    assert " ".join(first_line) == title.lines[0]
    assert pptx.Presentation(path).slides[0].shapes.title.text == title.text


def test_scrim_gives_text_its_contrast(decks):
    layouts, _, pdf_path = decks["scrims"]
    for layout, path in zip(layouts, render_pages(pdf_path, 960), strict=True):
        box = layout["text"]
        with Image.open(path) as page:
            region = page.convert("L").crop((box.left, box.center_y, box.right - 40, box.bottom))
        assert (
            compute_contrast("#" + f"{region.getextrema()[1]:02x}" * 3, "#ffffff")
            >= MIN_TEXT_CONTRAST
        )
