"""New decks on a template."""

import io
import re

import attrs
import pptx
import pytest
from openxml_audit import validate_pptx
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

import sdk
from content_samples import bullets, title
from deck_builders import (
    add_picture,
    add_slide,
    add_text,
    pack_parts,
    read_parts,
    save_deck,
    write_slides,
)
from deck_samples import BRAND_TEMPLATE, SLIDE, build_slide, build_talk
from helpers import collect_fault_paths


@pytest.fixture(scope="module")
def talk():
    theme = sdk.Theme.from_pptx(BRAND_TEMPLATE)
    return sdk.generate_series([attrs.evolve(s, theme=theme) for s in build_talk()], seed=0)


def assert_valid(file, directory):
    (path := directory / "deck.pptx").write_bytes(file.getvalue())
    assert validate_pptx(path).errors == []


def test_slides_inherit_from_the_template(talk, tmp_path):
    spec = build_slide(title("Agenda"), bullets("Findings\n\tBy site"), theme=talk[1].theme)
    talk = [talk[0], sdk.generate(spec, config=sdk.Config(model="slides"), seed=0), *talk[1:]]
    assert_valid(file := write_slides(talk, template=BRAND_TEMPLATE), tmp_path)
    cover, content, *_ = pptx.Presentation(file).slides
    assert [slide.slide_layout.name for slide in (cover, content)] == [x.page for x in talk[:2]]
    assert cover.notes_slide.notes_text_frame.text == talk[0].notes
    assert [shape.text for shape in content.placeholders][2:] == ["Example Waterworks", "2"]
    overrides = ".//p:sp//a:xfrm | .//p:bg | .//a:solidFill | .//a:latin | .//a:buChar"
    assert not cover.element.xpath(overrides) + content.element.xpath(overrides)
    file.seek(0)
    assert all(sdk.validate_slide(slide).violations == () for slide in sdk.read_layouts(file))


def test_content_and_metadata_of_the_template_do_not_leak(talk, tmp_path):
    deck, slide = add_slide(pptx.Presentation(BRAND_TEMPLATE), 1)
    add_text(slide.shapes, "secret", 0, 0, 90, 90, text="secret")
    photo = add_picture(slide.shapes, "photo", 0, 0, 9, 9).image.blob
    slide.notes_slide.notes_text_frame.text = "secret"
    deck.core_properties.author = deck.core_properties.title = "secret"
    deck.slide_master.shapes[-1].click_action.target_slide = slide
    show = '<p:custShow name="secret" id="0"><p:sldLst/></p:custShow>'
    for xml in (
        f"custShowLst {nsdecls('p')}>{show}",
        f"extLst {nsdecls('p')}><p:ext uri='secret'/>",
    ):
        deck.element.append(parse_xml(f"<p:{xml}</p:{xml.split()[0]}>"))
    assert_valid(file := write_slides(talk, template=save_deck(deck)), tmp_path)
    parts = read_parts(file)
    assert not [name for name, data in parts.items() if b"secret" in data or data == photo]
    assert sum(bool(re.fullmatch(r"ppt/slides/\w+\.xml", name)) for name in parts) == len(talk)
    assert sum(name.endswith(".xml") and "notesMasters" in name for name in parts) == 1


@pytest.mark.parametrize("variant", ["potx", "strict"])
def test_template_and_strict_files_give_the_same_slides(talk, variant, tmp_path):
    def convert_part(data):
        if variant == "potx":
            return data.replace(b"presentation.main+xml", b"template.main+xml")
        pattern = rb"schemas.openxmlformats.org/(drawingml|presentationml|officeDocument)/2006/"
        return re.sub(pattern, rb"purl.oclc.org/ooxml/\1/", data)

    parts = {name: convert_part(data) for name, data in read_parts(BRAND_TEMPLATE).items()}
    assert_valid(file := write_slides(talk, template=pack_parts(parts)), tmp_path)
    assert read_parts(file) == read_parts(write_slides(talk, template=BRAND_TEMPLATE))


def test_lists_outside_placeholders_have_the_bullets_of_the_template(talk):
    deck = pptx.Presentation(BRAND_TEMPLATE)
    deck.slide_master.element.xpath(".//p:bodyStyle//a:buChar")[0].set("char", "»")
    (slide,) = pptx.Presentation(write_slides(talk[-1], template=save_deck(deck))).slides
    assert slide.element.xpath(".//p:sp[not(.//p:ph)]//a:buChar/@char") == ["»", "»"]
    assert not slide.element.xpath(".//p:sp[.//p:ph]//a:buChar")


def test_footers_that_are_turned_off_or_only_prompts_are_omitted(talk):
    deck = pptx.Presentation(BRAND_TEMPLATE)
    deck.slide_layouts[1].placeholders[3].text = "<footer>"
    deck.slide_layouts[1].element.append(parse_xml(f'<p:hf {nsdecls("p")} sldNum="0"/>'))
    (slide,) = pptx.Presentation(write_slides(talk[1], template=save_deck(deck))).slides
    assert [shape.name for shape in slide.shapes] == [e.id for e in talk[1]]


def test_slide_has_a_title_on_a_template_without_placeholders(talk):
    deck = pptx.Presentation()
    for template in (deck.slide_master, *deck.slide_layouts):
        for shape in list(template.placeholders):
            template.shapes.element.remove(shape.element)
    (slide,) = pptx.Presentation(write_slides(talk[2], template=save_deck(deck))).slides
    assert slide.shapes.title.text == "Steps"


def test_plain_boxes_and_no_layouts_are_accepted(tmp_path):
    boxes = [sdk.Element("a", "text", 0, 0, 300, 90), sdk.Element("b", "glyph", 0, 99, 300, 90)]
    file = write_slides(sdk.Layout(SLIDE, boxes), template=BRAND_TEMPLATE)
    assert [(e.label, e.text) for e in sdk.read_layouts(file)[0]][:2] == [
        ("text", None),
        ("glyph", None),
    ]
    assert_valid(write_slides([], template=BRAND_TEMPLATE), tmp_path)


def test_template_is_rejected_for_an_edit_and_if_it_is_damaged(talk):
    slides = sdk.read_layouts(deck := write_slides(talk[:2]))
    deck.seek(0)
    options = {"template": BRAND_TEMPLATE}
    assert collect_fault_paths(write_slides, talk[:2], source=deck, **options) == ["$.template"]
    assert "$.template" in collect_fault_paths(write_slides, slides, **options)
    with pytest.raises(sdk.SpecError, match="damaged"):
        write_slides(talk, template=io.BytesIO(BRAND_TEMPLATE.read_bytes()[:9999]))
