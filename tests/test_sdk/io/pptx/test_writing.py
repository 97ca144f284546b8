"""Writing layouts to a new deck, or back to the deck that they were read from."""

import copy
import io
import pickle

import attrs
import pptx
import pytest
from lxml import etree
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.oxml import parse_xml
from pptx.util import Pt

import sdk
from deck_builders import (
    add_animation,
    add_connector,
    add_picture,
    add_rectangle,
    add_slide,
    add_table,
    add_text,
    build_transformed_deck,
    change_element,
    list_changed_parts,
    pack_parts,
    read_parts,
    read_slides,
    save_deck,
    wrap_in_alternate_content,
    write_slides,
)
from helpers import collect_fault_paths, get_boxes_by_id

SLIDE_PART = "ppt/slides/slide1.xml"
SECTIONS = """<extLst xmlns="http://schemas.openxmlformats.org/presentationml/2006/main">
<ext uri="sections">
<sectionLst xmlns="http://schemas.microsoft.com/office/powerpoint/2010/main">
<section name="A"><sldIdLst><sldId id="256"/></sldIdLst></section>
<section name="B"><sldIdLst><sldId id="257"/><sldId id="258"/></sldIdLst></section>
</sectionLst></ext></extLst>"""
SLIDE = sdk.Layout(
    sdk.Canvas(1280, 720),
    [
        sdk.Element("head", "headline", 80, 40, 1120, 90, text='<Q3> & "more"'),
        sdk.Element("points", "body", 80, 160, 540, 480, text="One\nTwo"),
        sdk.Element("photo", "image", 660, 160, 540, 480),
    ],
    "results",
)


def build_deck():
    """Three slides whose shapes have the same ids. The first links to the second."""
    deck = pptx.Presentation()
    for number in (1, 2, 3):
        _, slide = add_slide(deck)
        add_text(slide.shapes, "note", 40, 40 * number, 200, 30, text=f"Text {number}")
        add_picture(slide.shapes, "photo", 300, 300, 100, 100)
        slide.notes_slide.notes_text_frame.text = f"Notes {number}"
    deck.slides[0].shapes[0].click_action.target_slide = deck.slides[1]
    deck.element.append(parse_xml(SECTIONS))
    return deck


@pytest.fixture
def path(tmp_path):
    build_deck().save(path := tmp_path / "deck.pptx")
    return path


def assert_boxes_close(layout, expected):
    assert get_boxes_by_id(layout) == {
        id_: pytest.approx(box, abs=0.01) for id_, box in expected.items()
    }


def read_notes(file):
    return [slide.notes_slide.notes_text_frame.text for slide in pptx.Presentation(file).slides]


def copy_through_json(layouts):
    return [sdk.Layout.from_dict(layout.to_dict()) for layout in layouts]


def find_nodes(file, tag, part=SLIDE_PART):
    return list(etree.fromstring(read_parts(file)[part]).iter(f"{{*}}{tag}"))


def read_offsets(file):
    return [(int(n.get("x")) / Pt(1), int(n.get("y")) / Pt(1)) for n in find_nodes(file, "off")]


@pytest.mark.parametrize(
    "transfer", [list, copy_through_json, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_overwriting_changes_only_the_edited_slide_part(path, transfer):
    original = path.read_bytes()
    sdk.write_layouts(slides := transfer(sdk.read_layouts(path)), path)
    assert path.read_bytes() == original
    slides[0] = change_element(slides[0], "photo", x=310)
    sdk.write_layouts(slides, path)
    assert sdk.read_layouts(path) == slides
    assert list_changed_parts(io.BytesIO(original), path) == [SLIDE_PART]


def test_template_without_slides_is_byte_identical(tmp_path):
    deck = pptx.Presentation()
    deck.slide_master.name = "Brand"
    deck.save(path := tmp_path / "brand.pptx")
    original = path.read_bytes()
    sdk.write_layouts(sdk.read_layouts(path), path)
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("suffix", "content_type"),
    [
        (".potx", b"presentationml.template.main"),
        (".ppsx", b"presentationml.slideshow.main"),
        (".pptm", b"presentation.macroEnabled.main"),
        (".potm", b"template.macroEnabled.main"),
        (".ppsm", b"slideshow.macroEnabled.main"),
    ],
)
def test_content_type_matches_the_suffix(path, suffix, content_type):
    slides, target = sdk.read_layouts(path), path.with_suffix(suffix)
    sdk.write_layouts(slides, target)
    assert list_changed_parts(path, target) == ["[Content_Types].xml"]
    new_target = target.with_stem("new")
    sdk.write_layouts(copy_through_json(slides), new_target)
    for file in (target, new_target):
        assert content_type in read_parts(file)["[Content_Types].xml"]
        assert sdk.read_layouts(file) == slides


def test_preserves_macros_or_rejects_the_suffix(path):
    parts = read_parts(path) | {"ppt/vbaProject.bin": b"macro"}
    parts["ppt/_rels/presentation.xml.rels"] = parts["ppt/_rels/presentation.xml.rels"].replace(
        b"</Relationships>",
        b'<Relationship Id="rId99" Target="vbaProject.bin" Type="http://schemas.microsoft.com/'
        b'office/2006/relationships/vbaProject"/></Relationships>',
    )
    slides = sdk.read_layouts(pack_parts(parts))
    sdk.write_layouts(slides[:1], target := path.with_suffix(".pptm"))
    assert read_parts(target)["ppt/vbaProject.bin"] == b"macro"
    assert collect_fault_paths(sdk.write_layouts, slides, path.with_suffix(".ppsx")) == ["$.path"]


def test_preserves_strict_namespaces():
    deck, slide = add_slide(layout=1)
    slide.shapes.title.text = "Title"
    parts = read_parts(save_deck(deck))
    for name in (
        "presentationml/2006/main",
        "drawingml/2006/main",
        "officeDocument/2006/relationships",
    ):
        old = f"http://schemas.openxmlformats.org/{name}".encode()
        new = f"http://purl.oclc.org/ooxml/{name.replace('/2006', '')}".encode()
        parts = {part: content.replace(old, new) for part, content in parts.items()}
    (layout,) = sdk.read_layouts(strict := pack_parts(parts))
    assert [layout] == read_slides(deck)
    moved = change_element(layout, "Title 1", x=10)
    added = sdk.Element("added", "text", 9, 9, 90, 30, text="New")
    edited = attrs.evolve(moved, elements=[*moved, added])
    output = write_slides(edited)
    assert sdk.read_layouts(output) == [edited]
    assert list_changed_parts(strict, output) == [SLIDE_PART]
    assert b"schemas.openxmlformats.org" not in read_parts(output)[SLIDE_PART]


def test_reordered_slides_keep_their_content_and_valid_sections(path):
    slides = sdk.read_layouts(path)[::-1]
    output = write_slides(slides)
    assert read_notes(output) == ["Notes 3", "Notes 2", "Notes 1"]
    ids = [node.get("id") for node in find_nodes(output, "sldId", "ppt/presentation.xml")]
    assert ids == ["258", "257", "256"] * 2
    sdk.write_layouts(copy_through_json(slides), path)
    assert list_changed_parts(path, output) == []


def test_subset_removes_omitted_slides_and_links_to_them(path):
    first, _, third = sdk.read_layouts(path)
    output = write_slides([first, third])
    assert read_notes(output) == ["Notes 1", "Notes 3"]
    content = b"".join(read_parts(output).values())
    fragments = (b"Notes 2", b"Text 2", b"slide2.xml", b'id="257"')
    assert not any(fragment in content for fragment in fragments)
    assert find_nodes(output, "hlinkClick") == []


@pytest.mark.parametrize("transfer", [list, copy_through_json])
def test_overwriting_with_a_subset_requires_source(path, transfer):
    subset = transfer([change_element(sdk.read_layouts(path)[1], "photo", x=5)])
    original = path.read_bytes()
    for layouts in (subset, []):
        assert collect_fault_paths(sdk.write_layouts, layouts, path) == ["$.path"]
    sdk.write_layouts(subset, path, source=path)
    assert list_changed_parts(io.BytesIO(original), path) == ["ppt/slides/slide2.xml"]


def test_rejects_layouts_that_are_not_distinct_slides_of_one_deck(path):
    slides, original = sdk.read_layouts(path), path.read_bytes()
    unrelated = sdk.Layout(slides[0].canvas, [sdk.Element("a", "text", 0, 0, 9, 9)])
    other_slides = read_slides(add_slide()[0])
    for layouts in (
        [*slides, *other_slides],
        [*slides, unrelated],
        [*slides[:2], unrelated],
        [slides[0]] * 3,
        copy_through_json([attrs.evolve(slide, elements=slide.elements[1:]) for slide in slides]),
    ):
        with pytest.raises(sdk.SpecError, match="origin=None"):
            sdk.write_layouts(layouts, path)
    assert path.read_bytes() == original


def test_replaces_a_generated_deck_unless_it_was_edited(tmp_path):
    layout = sdk.Layout(
        sdk.Canvas(1280, 720), [sdk.Element("a", "title", 9, 9, 300, 90, text="Old")]
    )
    sdk.write_layouts(layout, path := tmp_path / "new.pptx")
    sdk.write_layouts([change_element(layout, "a", text="New")] * 2, path)
    sdk.write_layouts(sdk.read_layouts(path) * 2, path)
    assert [slide["a"].text for slide in sdk.read_layouts(path)] == ["New"] * 4

    deck = pptx.Presentation(path)
    deck.slides[0].shapes[0].text_frame.paragraphs[0].runs[0].font.bold = True
    deck.save(path)
    assert collect_fault_paths(sdk.write_layouts, layout, path) == ["$", "$.layouts"]


def test_replacing_text_preserves_formatting():
    deck, slide = add_slide()
    frame = add_text(slide.shapes, "note", 0, 0, 300, 90, text="Sales rose \nSecond").text_frame
    frame.paragraphs[0].add_run().text = "12%"
    frame.paragraphs[0].runs[1].font.bold, frame.paragraphs[1].level = True, 2
    edited = change_element(read_slides(deck)[0], "note", text="Costs rose 30%\nSecond\nThird")
    output = write_slides(edited)
    assert sdk.read_layouts(output) == [edited]
    paragraphs = pptx.Presentation(output).slides[0].shapes[0].text_frame.paragraphs
    assert [(run.text, run.font.bold) for run in paragraphs[0].runs] == [
        ("Costs rose ", None),
        ("30%", True),
    ]
    assert [paragraph.level for paragraph in paragraphs] == [0, 2, 2]


@pytest.mark.parametrize(("text", "expected"), [(None, "Text 1"), ("", None), ("a\n\nb", "a\n\nb")])
def test_text_is_replaced_unless_none(path, text, expected):
    edited = change_element(sdk.read_layouts(path)[0], "note", text=text)
    assert sdk.read_layout(write_slides(edited))["note"].text == expected


def test_writing_over_a_translated_source_applies_boxes_but_not_text(path):
    translation = build_deck()
    translation.slides[0].shapes[0].text = "Texte 1"
    slides = [change_element(slide, "note", x=7) for slide in sdk.read_layouts(path)]
    note = sdk.read_layouts(write_slides(slides, source=save_deck(translation)))[0]["note"]
    assert (note.x, note.text) == (7, "Texte 1")


def test_removing_a_shape_removes_its_media_and_connections():
    deck, slide = add_slide()
    group = slide.shapes.add_group_shape()
    start = add_rectangle(group.shapes, "start", 10, 10, 50, 50)
    add_connector(slide.shapes, "link", start, add_picture(group.shapes, "end", 200, 10, 50, 50))
    (layout,) = read_slides(deck)
    output = write_slides(attrs.evolve(layout, elements=[layout["start"], layout["link"]]))
    assert not any("media/" in name for name in read_parts(output))
    assert (len(find_nodes(output, "stCxn")), find_nodes(output, "endCxn")) == (1, [])
    assert pptx.Presentation(output).slides[0].shapes[0].width == Pt(50)


def test_rejects_unsupported_edits():
    deck, slide = add_slide()
    add_animation(slide, add_picture(slide.shapes, "photo", 0, 0, 50, 50))
    (layout,) = read_slides(deck)
    for edited, expected_path in (
        (attrs.evolve(layout, elements=[]), "$[0].elements"),
        (change_element(layout, "photo", id="renamed"), "$[0].elements"),
        (change_element(layout, "photo", text="Caption"), "$[0].elements[0].text"),
        (attrs.evolve(layout, canvas=sdk.Canvas(960, 540)), "$[0].canvas"),
    ):
        assert collect_fault_paths(write_slides, edited) == ["$", expected_path]


def test_moving_a_table_preserves_frame_and_row_heights():
    deck, slide = add_slide()
    add_table(slide.shapes, "table", 60, 100, 600, 281, row_heights=(30, 0, 30))
    output = write_slides(change_element(read_slides(deck)[0], "table", y=150))
    shape = pptx.Presentation(output).slides[0].shapes[0]
    assert (shape.top.pt, shape.height.pt) == (150, 281)
    assert [row.height.pt for row in shape.table.rows] == [30, 0, 30]


@pytest.mark.parametrize("is_fallback_grouped", [True, False])
def test_moves_every_branch_of_alternate_content(is_fallback_grouped):
    deck, slide = add_slide()
    groups = [slide.shapes.add_group_shape() for _ in range(1 + is_fallback_grouped)]
    for group in groups:
        add_rectangle(group.shapes, "a", 10, 10, 20, 20)
        add_rectangle(group.shapes, "b", 50, 10, 20, 20)
    fallback = groups[1] if is_fallback_grouped else add_picture(slide.shapes, "p", 8, 8, 64, 24)
    wrap_in_alternate_content(groups[0], fallback)
    (layout,) = read_slides(deck)
    output = write_slides(change_element(change_element(layout, "a", y=110), "b", y=110))
    group_offsets = [(10, 110), (10, 10), (50, 10)]
    assert read_offsets(output) == group_offsets + (
        group_offsets if is_fallback_grouped else [(8, 108)]
    )


def test_bend_outside_the_connector_frame_keeps_its_offset():
    deck, slide = add_slide()
    start = add_rectangle(slide.shapes, "start", 0, 0, 99, 20)
    end = add_rectangle(slide.shapes, "end", 100, 100, 99, 20)
    link = add_connector(slide.shapes, "link", start, end, MSO_CONNECTOR.ELBOW)
    guides = link.element.find(".//{*}avLst")
    etree.SubElement(guides, guides.tag.replace("avLst", "gd"), name="adj1", fmla="val 1900000")
    output = write_slides(change_element(read_slides(deck)[0], "end", x=199))
    assert find_nodes(output, "gd")[0].get("fmla") == "val 118000"  # 18 points past the end


def test_moves_and_resizes_rotated_and_grouped_shapes():
    deck = build_transformed_deck()
    (slide,) = read_slides(deck)
    elements = [
        attrs.evolve(e, x=e.x + 7 * k, y=e.y - 5, width=e.width * (1 if k == 1 else 1.5))
        for k, e in enumerate(slide.elements)
    ]
    expected = attrs.evolve(slide, elements=elements)
    (actual,) = sdk.read_layouts(write_slides([expected], source=save_deck(deck)))
    assert_boxes_close(actual, get_boxes_by_id(expected))


def test_new_deck_has_editable_text_and_round_trips():
    deck = pptx.Presentation(write_slides([SLIDE, SLIDE]))
    assert deck.slides[1].shapes.title.text == '<Q3> & "more"'
    assert len({shape.shape_id for shape in deck.slides[0].shapes}) == 3
    assert read_slides(deck) == [SLIDE, SLIDE]


@pytest.mark.parametrize("size", [(13.333, 7.5), (12_192_000, 6_858_000)])
def test_scales_a_canvas_outside_the_slide_size_limits(size):
    layout = sdk.Layout(sdk.Canvas(*size), [sdk.Element("a\x00", "x", 0, 0, size[0] / 2, size[1])])
    (slide,) = sdk.read_layouts(write_slides(layout))
    assert_boxes_close(slide, {"a\ufffd": (0, 0, 480, 540.007)})


def test_rejects_mismatched_aspect_ratio_and_element_ids():
    square = attrs.evolve(SLIDE, canvas=sdk.Canvas(900, 900))
    assert collect_fault_paths(write_slides, [SLIDE, square]) == ["$.layouts[1].canvas"]
    deck = build_transformed_deck()
    subset = attrs.evolve(slide := read_slides(deck)[0], elements=slide.elements[1:])
    assert collect_fault_paths(lambda: write_slides([subset], source=save_deck(deck))) == [
        "$[0].elements"
    ]


@pytest.mark.parametrize("label", ["title", "headline", "heading"])
def test_title_labels_fill_the_title_placeholder(label):
    output = write_slides(change_element(SLIDE, "head", label=label))
    assert pptx.Presentation(output).slides[0].shapes.title.name == "head"
