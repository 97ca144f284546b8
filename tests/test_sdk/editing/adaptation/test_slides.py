"""Slides of a deck."""

import attrs
import pptx
import pytest
from pptx.util import Pt

import deck_builders as build
import sdk
from helpers import collect_fault_paths
from libreoffice import convert_decks, read_words
from sdk import Canvas, adapt_layout
from sdk.io.pptx.deck import get_slide_record

WIDE, SMALL = Canvas(960, 540), Canvas(480, 405)
SENTENCE = "Small batches keep the beans fresh and waste less coffee than large ones do"


@pytest.fixture(scope="module")
def slides():
    deck, slide = build.add_slide(layout=build.TWO_CONTENTS)
    deck.slide_master.shapes._spTree.add_autoshape(
        99, "logo", "ellipse", Pt(680), 0, Pt(40), Pt(40)
    )
    slide.shapes.title.text, slide.placeholders[1].text = "Why we roast weekly", SENTENCE
    slide.notes_slide.notes_text_frame.text = "Pause here"
    build.add_picture(slide.shapes, "picture", 400, 140, 200, 100)
    _, slide = build.add_slide(deck)
    build.add_picture(slide.shapes, "backdrop", 0, 0, 720, 540)
    start = build.add_oval(slide.shapes, "circle", 60, 60, 100, 100)
    end = build.add_rectangle(slide.shapes, "box", 300, 40, 200, 140, text=SENTENCE)
    build.add_connector(slide.shapes, "connector", start, end)
    group = slide.shapes.add_group_shape()
    build.add_picture(group.shapes, "member", 60, 250, 80, 40)
    build.add_rectangle(group.shapes, "turned", 160, 250, 80, 40, degrees=30)
    table = build.add_table(slide.shapes, "table", 60, 380, 600, 100).table
    table.cell(1, 1).text = "Twelve kilograms on each Monday"
    return build.read_slides(deck)


def adapt_deck(slides, canvas):
    return build.write_slides([adapt_layout(slide, canvas) for slide in slides])


@pytest.mark.parametrize("canvas", [WIDE, SMALL, Canvas(540, 960)], ids=str)
def test_resized_deck_keeps_proportions_connectors_and_inheritance(slides, canvas):
    file = adapt_deck(slides, canvas)
    results = sdk.read_layouts(file)
    assert results == [adapt_layout(slide, canvas) for slide in slides]
    assert [slide.canvas for slide in results] == [canvas] * 2
    for index, id_ in [(0, "picture"), (1, "circle"), (1, "member"), (1, "turned")]:
        old, new = slides[index][id_], results[index][id_]
        assert new.width / new.height == pytest.approx(old.width / old.height, 1e-3)
    (logo,) = get_slide_record(results[0]).master_shapes
    assert (logo.width, logo.right, logo.top) == pytest.approx(
        (logo.height, canvas.width, 0), abs=0.02
    )
    circle, connector, box = (results[1][id_] for id_ in ("circle", "connector", "box"))
    assert (connector.left, connector.right) == pytest.approx((circle.right, box.left), abs=0.02)
    first, second = pptx.Presentation(file).slides
    assert first.notes_slide.notes_text_frame.text == "Pause here"
    assert first.shapes.title.element.xfrm is None
    backdrop = second.shapes[0]
    assert (backdrop.width.pt, backdrop.height.pt) == (canvas.width, canvas.height)
    visible_aspect = 4 / 3 * (1 - 2 * backdrop.crop_left) / (1 - 2 * backdrop.crop_top)
    assert visible_aspect == pytest.approx(canvas.width / canvas.height, 1e-3)


def test_every_word_stays_in_its_shape_in_libreoffice(slides, tmp_path):
    paths = [tmp_path / "wide.pptx", tmp_path / "small.pptx"]
    for path, canvas in zip(paths, (WIDE, SMALL), strict=True):
        path.write_bytes(adapt_deck(slides, canvas).getvalue())
    for path, pdf in zip(paths, convert_decks(paths, tmp_path), strict=True):
        pages = read_words(pdf)
        assert [len(words) for words in pages] == [19, 19]  # one is a bullet
        for slide, words in zip(sdk.read_layouts(path), pages, strict=True):
            boxes = [e for e in slide if e.text or e.label == "table"]
            assert all(any(box.contains(word.box, 1) for box in boxes) for word in words)


def test_edits_before_adapting_are_kept(slides):
    edited = build.change_element(slides[0], "picture", y=300)
    edited = build.change_element(edited, "Title 1", text="New title")
    (result, _) = sdk.read_layouts(adapt_deck([edited, slides[1]], WIDE))
    assert (result["picture"].y, result["picture"].width) == (300, 200)
    assert result["Title 1"].text == "New title"


def test_artwork_behind_placeholders_stretches_with_them():
    deck, slide = build.add_slide(layout=build.TITLE_AND_CONTENT)
    deck.slide_master.shapes._spTree.add_autoshape(
        99, "paper", "cloud", *map(Pt, (20, 10, 680, 490))
    )
    slide.shapes.title.text = "Agenda"
    result = adapt_layout(build.read_slides(deck)[0], WIDE)
    (paper,) = get_slide_record(result).master_shapes
    assert all(paper.contains(element) for element in result)


def test_canvas_that_no_slide_can_have_is_rejected(slides):
    assert collect_fault_paths(adapt_layout, slides[0], Canvas(960, None)) == ["$.canvas.height"]
    assert collect_fault_paths(adapt_layout, slides[0], Canvas(16, 540)) == ["$.canvas.width"]
    assert adapt_layout(attrs.evolve(slides[0], origin=None), Canvas(16, 9)).canvas == Canvas(16, 9)
