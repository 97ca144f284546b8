"""The scene of a slide: inheritance, colors, geometry and the positions of lines."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

import sdk
from deck_builders import (
    TITLE_AND_CONTENT,
    add_slide,
    pack_parts,
    read_parts,
    read_slides,
    save_deck,
)
from libreoffice import convert_decks, read_words
from line_comparison import compare_lines
from record_advances import measure_advances
from sdk.io.pptx.colors import ColorScheme
from sdk.io.pptx.scene.building import build_scene
from sdk.text.substitution import get_font_metrics
from slide_builders import SENTENCE, add_card, add_filled_table, add_words, parse_drawing


def draw_shapes(deck):
    return {shape.name: shape for shape in build_scene(read_slides(deck)[0]).shapes}


def list_lines(shape):
    return ["".join(run.text for run in line.runs) for line in shape.text.lines]


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ('<a:srgbClr val="4472C4"><a:lumMod val="75000"/></a:srgbClr>', "#2f5597"),
        (
            '<a:srgbClr val="4472C4"><a:lumMod val="20%"/><a:lumOff val="80%"/></a:srgbClr>',
            "#dae3f3",
        ),
        ('<a:srgbClr val="000000"><a:tint val="75000"/></a:srgbClr>', "#898989"),
        ('<a:sysClr val="window" lastClr="FEFEFE"/>', "#fefefe"),
        ('<a:prstClr val="dkBlue"/>', "#00008b"),
        ('<a:hslClr hue="7200000" sat="100000" lum="50000"/>', "#00ff00"),
        ('<a:scrgbClr r="100000" g="0" b="0"><a:inv/></a:scrgbClr>', "#00ffff"),
    ],
)
def test_colors_and_their_transforms(xml, expected):
    fill = parse_drawing(f"<a:solidFill>{xml}</a:solidFill>")
    assert ColorScheme(None, {}).resolve(fill).hex == expected


def test_text_inherits_from_the_nearest_level():
    deck, slide = add_slide(layout=TITLE_AND_CONTENT)
    slide.shapes.title.text, body = "Title", slide.placeholders[1]
    body.name, body.text = "body", "master\nlayout\nrun"
    body.text_frame.paragraphs[1].level = 1
    body.text_frame.paragraphs[2].runs[0].font.size = Pt(11)
    style = '<a:lvl2pPr><a:buAutoNum type="romanUcParenR"/><a:defRPr sz="1500"/></a:lvl2pPr>'
    slide.slide_layout.placeholders[1].element.txBody[1].append(parse_drawing(style))
    shape = draw_shapes(deck)["body"]
    assert list_lines(shape) == ["•master", "I)layout", "•run"]
    styles = [line.runs[1].style for line in shape.text.lines]
    assert [(s.family, s.size) for s in styles] == [("Calibri", size) for size in (32, 15, 11)]


@pytest.mark.parametrize("spacing", ["720", "7.2pt", "0.1in"])
def test_letter_spacing_has_a_unit_or_is_in_hundredths(spacing):
    deck, slide = add_slide()
    next(add_words(slide, "words", 40, 40, 640, 40).element.iter("{*}rPr")).set("spc", spacing)
    style = draw_shapes(deck)["words"].text.lines[0].runs[0].style
    assert style.letter_spacing == pytest.approx(7.2)


def test_the_color_map_of_a_slide_overrides_the_master():
    deck, slide = add_slide()
    add_words(slide, "words", 40, 40, 640, 40)
    mapping = parse_drawing('<a:overrideClrMapping bg1="dk1" tx1="lt1"/>')
    slide.element.find("{*}clrMapOvr")[:] = [mapping]
    scene = build_scene(read_slides(deck)[0])
    color = scene.shapes[0].text.lines[0].runs[0].style.color
    assert (scene.background.hex, color.hex) == ("#000000", "#ffffff")


def test_every_preset_has_an_outline_near_its_frame():
    deck, slide = add_slide()
    for preset in MSO_SHAPE:
        add_card(slide, preset.name, 200, 200, 120, 80, preset=preset, text="a")
    for shape in draw_shapes(deck).values():
        points = np.concatenate([subpath for path in shape.paths for subpath in path.subpaths])
        assert np.abs(points - (260 + 240j)).max() < 135, shape.name
        assert np.ptp(points.real) > 30, shape.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one two three four five", ["one two", "three four", "five"]),
        ("well-established", ["well-", "established"]),
        ("one\vtwo\v\vthree", ["one", "two", "three"]),
        ("wwwwwwwww", ["wwwwwww", "ww"]),
        ("日本語の文章。です", ["日本語の文", "章。です"]),
    ],
)
def test_line_breaks(text, expected):
    deck, slide = add_slide()
    add_words(slide, "words", 40, 40, 110, 300, text=text)
    assert list_lines(draw_shapes(deck)["words"]) == expected


def test_columns_tabs_and_vertical_text():
    deck, slide = add_slide()
    add_words(slide, "columns", 40, 40, 400, 52, text="a\nb\nc", numCol=2)
    add_words(slide, "tabs", 40, 140, 400, 40, text="a\tb\t\tc")
    add_words(slide, "vertical", 500, 40, 40, 300, text="upward", vert="vert270")
    shapes = draw_shapes(deck)
    starts = [line.spans[0][0] for line in shapes["columns"].text.lines]
    assert starts == pytest.approx([0, 0, 192.8])
    assert [left for left, _ in shapes["tabs"].text.lines[0].spans] == [0, 36, 108]
    assert shapes["vertical"].text.map_point(0, 0) == pytest.approx(507.2 + 336.4j)


def test_a_merged_cell_grows_its_last_row():
    deck, slide = add_slide()
    table = add_filled_table(slide, "table", 40, 40, 600, 90, text="").table
    table.cell(0, 0).merge(table.cell(1, 1))
    table.cell(0, 0).text = "a\nb\nc\nd"
    shape = draw_shapes(deck)["table"]
    cells = [part.frame[1:3] for part in shape.parts if part.label == "cell"]
    assert np.allclose(cells[:3], [(400, 93.6), (200, 30), (200, 63.6)], atol=0.01)
    assert shape.frame.height == pytest.approx(123.6)


def test_smart_art_is_drawn_from_its_stored_shapes():
    deck, slide = add_slide()
    card = add_card(slide, "card", 10, 20, 200, 50, text="Step")
    diagram = add_filled_table(slide, "diagram", 100, 100, 400, 300).element
    content = next(diagram.iter("{*}graphicData"))
    content.set("uri", "diagram")
    content[:] = [parse_drawing('<a:relIds r:dm="data"/>')]
    drawing = f"<drawing>{card.element.xml}</drawing>".encode()
    card.element.getparent().remove(card.element)
    parts, name = read_parts(save_deck(deck)), "ppt/slides/_rels/slide1.xml.rels"
    for id_, xml in (
        ("data", b'<data><dataModelExt relId="drawing"/></data>'),
        ("drawing", drawing),
    ):
        parts[f"ppt/{id_}.xml"] = xml
        entry = f'<Relationship Id="{id_}" Type="{id_}" Target="../{id_}.xml"/></Relationships>'
        parts[name] = parts[name].replace(b"</Relationships>", entry.encode())
    (part,) = build_scene(sdk.read_layouts(pack_parts(parts))[0]).shapes[0].parts
    assert (part.frame.center, list_lines(part)) == (210 + 145j, ["Step"])


def test_recorded_advances_are_those_of_the_fonts():
    path = Path(sdk.__file__).parent / "text/data/advances.json"
    assert json.loads(path.read_bytes()) == measure_advances()


def test_substitutes_follow_the_name_of_a_family():
    def measure(family):
        return sum(get_font_metrics(family).list_advances(SENTENCE))

    families = "Oswald Condensed", "Calibri", "Arial", "Segoe UI Bold", "Verdana", "Fira Code"
    assert sorted(families, key=measure) == list(families)
    assert get_font_metrics("Arial").error < get_font_metrics("Unknown Grotesk").error


def test_lines_are_where_libreoffice_draws_them(tmp_path):
    rng, deck, words = random.Random(0), None, SENTENCE.split()
    for index in range(24):
        deck, slide = add_slide(deck)
        text = " ".join(f"{rng.choice(words)}{number}" for number in range(20))
        shape = add_card(
            slide,
            "words",
            *(40, 20, rng.randint(300, 640), 500),
            text=text,
            preset=rng.choice([MSO_SHAPE.RECTANGLE, MSO_SHAPE.ROUNDED_RECTANGLE, MSO_SHAPE.OVAL]),
            size=rng.choice([12, 16, 20]),
            font=("Arial", "Calibri", "Times New Roman", "Courier New")[index % 4],
            anchor=rng.choice(["t", "ctr", "b"]),
            lIns=Pt(rng.randint(0, 30)),
        )
        paragraph = shape.text_frame.paragraphs[0]
        paragraph.alignment = rng.choice([PP_ALIGN.LEFT, PP_ALIGN.CENTER, PP_ALIGN.RIGHT])
        paragraph.line_spacing = rng.choice([0.9, 1.0, 1.2])
        paragraph.runs[0].font.bold = rng.random() < 0.3
    deck.save(path := tmp_path / "deck.pptx")
    pages = zip(sdk.read_layouts(path), read_words(convert_decks([path], tmp_path)[0]), strict=True)
    errors = [error for slide, words in pages for error in compare_lines(build_scene(slide), words)]
    matched = np.abs([error for error in errors if error])
    assert len(matched) >= 0.9 * len(errors) > 70
    assert np.percentile(matched, 95, axis=0).max() < 4
