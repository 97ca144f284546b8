"""Round trips of generated decks."""

import io
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from pptx.enum.shapes import MSO_CONNECTOR

import sdk
from deck_builders import (
    BLANK,
    TITLE_AND_CONTENT,
    add_connector,
    add_oval,
    add_picture,
    add_rectangle,
    add_slide,
    add_table,
    add_text,
    change_element,
    list_changed_parts,
    read_parts,
    save_deck,
    set_group_frame,
    write_slides,
)
from helpers import get_boxes_by_id

SLIDE_PART = "ppt/slides/slide1.xml"
RNGS = st.randoms(use_true_random=True)


def sample_box(rng):
    return rng.uniform(-20, 600), rng.uniform(-20, 450), rng.uniform(20, 200), rng.uniform(20, 150)


def sample_rotation(rng):
    return rng.choice([0, 0, 0, 90, 180, 270, 30, 125])


def add_random_shapes(rng, shapes, depth=0):
    """Return the shapes that were added, other than groups and connectors."""
    added = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.3:
            group = shapes.add_group_shape()
            added += add_random_shapes(rng, group.shapes, depth + 1)
            continue
        shape = rng.choice([add_rectangle, add_oval, add_text, add_picture])(
            shapes, "shape", *sample_box(rng)
        )
        shape.rotation = sample_rotation(rng)
        shape.element.flipH, shape.element.flipV = rng.random() < 0.3, rng.random() < 0.3
        added.append(shape)
    if len(added) > 1 and rng.random() < 0.6:
        connector_type = rng.choice([MSO_CONNECTOR.STRAIGHT, MSO_CONNECTOR.ELBOW])
        add_connector(shapes, "link", *rng.sample(added, 2), connector_type)
    return added


def transform_groups(rng, shapes):
    for group in (shape for shape in shapes if hasattr(shape, "shapes")):
        transform_groups(rng, group.shapes)
        set_group_frame(
            group, *sample_box(rng), degrees=sample_rotation(rng), is_flipped=rng.random() < 0.3
        )


def sample_deck(rng):
    deck, slide = add_slide(layout=rng.choice([BLANK, TITLE_AND_CONTENT]))
    add_random_shapes(rng, slide.shapes)
    transform_groups(rng, slide.shapes)
    if rng.random() < 0.5:
        add_table(slide.shapes, "table", *sample_box(rng), row_heights=(rng.choice([0, 30]), 20))
    slide.notes_slide.notes_text_frame.text = "Notes"
    return save_deck(deck)


def split_transforms(file):
    """The slide's XML without transforms, and by shape id each transform and the groups' ids."""
    root, transforms, group_ids = etree.fromstring(read_parts(file)[SLIDE_PART]), {}, {}
    for properties in root.findall(".//{*}cNvPr")[1:]:
        node, id_ = properties.getparent().getparent(), properties.get("id")
        group_ids[id_] = {group[0][0].get("id") for group in node.iterancestors("{*}grpSp")}
        for transform in (*node.findall("{*}xfrm"), *node.findall("*/{*}xfrm")):
            if transform.getparent() is node or transform.getparent().tag.endswith("Pr"):
                transforms[id_] = etree.tostring(transform)
                transform.getparent().remove(transform)
    leaf_ids = [
        node[0][0].get("id") for node in root.iter("{*}sp", "{*}pic", "{*}cxnSp", "{*}graphicFrame")
    ]
    return etree.tostring(root, method="c14n"), transforms, group_ids, leaf_ids


def list_endpoints(connector):
    return [
        (connector.x + end["x"] * connector.width, connector.y + end["y"] * connector.height)
        for end in connector.data["ends"]
    ]


def assert_groups_enclose_members(file, ids):
    for group in etree.fromstring(read_parts(file)[SLIDE_PART]).iter("{*}grpSp"):
        if group[0][0].get("id") in ids:
            _, _, offset, extent = group[1][0]
            for transform in group.findall("*/*/{*}xfrm"):
                for axis in "xy":
                    start, length = int(transform[0].get(axis)), int(transform[1].get(f"c{axis}"))
                    half = 0 if int(transform.get("rot", 0)) else length / 2
                    center = start + length / 2 - int(offset.get(axis))
                    assert half - 2 <= center <= int(extent.get(f"c{axis}")) - half + 2


@settings(max_examples=20)
@given(RNGS)
def test_round_trip_is_byte_identical(rng):
    content = sample_deck(rng).getvalue()
    slides = sdk.read_layouts(io.BytesIO(content))
    copies = [sdk.Layout.from_dict(slide.to_dict()) for slide in slides]
    assert write_slides(slides).getvalue() == content
    assert write_slides(copies, source=io.BytesIO(content)).getvalue() == content


@given(RNGS)
def test_moving_a_shape_changes_only_it_its_connectors_and_its_groups(rng):
    (before,) = sdk.read_layouts(file := sample_deck(rng))
    moved = rng.choice([e for e in before if e.label != "line"])
    dx, dy = rng.uniform(1, 200), rng.uniform(-200, 200)
    expected = change_element(before, moved.id, x=moved.x + dx, y=moved.y + dy)
    (after,) = sdk.read_layouts(output := write_slides(expected))
    assert list_changed_parts(file, output) == [SLIDE_PART]

    changed_ids = {moved.id}
    for element in before:
        targets = [end["element"] for end in (element.data or {}).get("ends", ())]
        if moved.id not in targets:
            assert get_boxes_by_id(after)[element.id] == pytest.approx(
                get_boxes_by_id(expected)[element.id], abs=0.01
            )
            continue
        changed_ids.add(element.id)
        points = zip(
            targets, list_endpoints(element), list_endpoints(after[element.id]), strict=True
        )
        for target, (x, y), actual in points:
            assert actual == pytest.approx(
                (x + dx, y + dy) if target == moved.id else (x, y), abs=0.1
            )

    old_xml, old_transforms, group_ids, leaf_ids = split_transforms(file)
    new_xml, new_transforms, _, _ = split_transforms(output)
    shape_ids = {leaf for leaf, e in zip(leaf_ids, before, strict=True) if e.id in changed_ids}
    allowed_ids = shape_ids.union(*(group_ids[id_] for id_ in shape_ids))
    differing_ids = {id_ for id_, xml in new_transforms.items() if xml != old_transforms.get(id_)}
    assert new_xml == old_xml
    assert differing_ids <= allowed_ids
    assert_groups_enclose_members(output, set().union(*(group_ids[id_] for id_ in differing_ids)))


@given(RNGS)
def test_repaired_slide_is_valid_after_round_trip_or_unchanged_with_warning(rng):
    (before,) = sdk.read_layouts(sample_deck(rng))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        repaired = sdk.repair(before, sdk.slide_rules(before))
    if caught:
        assert (repaired, caught[0].category) == (before, sdk.SlideUnchangedWarning)
        return
    (after,) = sdk.read_layouts(write_slides(repaired))
    assert sdk.validate(after, sdk.slide_rules(after)).ok
    for old, new in zip(before, after, strict=True):
        if old.label != "line":
            assert new.width / new.height == pytest.approx(old.width / old.height, rel=1e-3)
