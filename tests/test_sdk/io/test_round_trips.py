"""Reading and writing back changes nothing, and moving one box changes only that box."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sdk
from dataset_builders import change_element, read_json, read_rows, read_tree, write_tree

property_test = settings(max_examples=40, derandomize=True, deadline=None, database=None)
coordinates = st.integers(1, 40) | st.integers(4, 160).map(lambda quarters: quarters / 4)
fractions = st.integers(5, 40).map(lambda percent: percent / 100)
extras = st.dictionaries(st.sampled_from("uvw"), st.none() | st.text(max_size=3) | coordinates)
json_styles = st.fixed_dictionaries(
    {"indent": st.sampled_from([None, 1, "\t"]), "ensure_ascii": st.booleans()}
)
native_elements = st.fixed_dictionaries(
    {"label": st.sampled_from(["text", "图"])}
    | dict.fromkeys(("x", "y", "width", "height"), coordinates),
    optional={"text": st.none() | st.text(max_size=3), "data": extras},
)
native_layouts = st.fixed_dictionaries(
    {
        "elements": st.lists(native_elements, min_size=1, max_size=3),
        "canvas": st.just({"height": 90, "width": 100.0}),
    },
    optional={"format_version": st.just(1), "name": st.none() | st.text(max_size=3)},
)


def draw_ids(data, count):
    ids = st.integers(0, 999)
    return data.draw(st.lists(ids, min_size=count, max_size=count, unique=True))


def write_back_and_move(data, files, name, dx):
    """Checks the round trip, moves a box of the first layout, and yields the root and its index."""
    with tempfile.TemporaryDirectory() as directory:
        root = write_tree(Path(directory), files)
        expected, layouts = read_tree(root), sdk.read_layouts(root / name)
        sdk.write_layouts(layouts, root / name)
        assert read_tree(root) == expected
        index = data.draw(st.integers(0, len(layouts[0].elements) - 1))
        layouts[0] = change_element(layouts[0], index, x=layouts[0].elements[index].x + dx)
        sdk.write_layouts(layouts, root / name)
        yield root, index


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@property_test
@given(st.data(), st.lists(native_layouts, min_size=1, max_size=3), json_styles)
def test_native_json_edit_changes_only_moved_box(name, data, records, style):
    def serialize_records():
        if name == "a.json":
            return json.dumps(records, **style).encode()
        lines = (json.dumps(record, ensure_ascii=style["ensure_ascii"]) for record in records)
        return "".join(f"{line}\n" for line in lines).encode()

    for root, index in write_back_and_move(data, {name: serialize_records()}, name, 2):
        records[0]["elements"][index]["x"] += 2
        assert read_tree(root) == {name: serialize_records()}


@property_test
@given(st.data(), st.integers(1, 5), json_styles)
def test_coco_edit_changes_only_moved_box(data, count, style):
    image_ids, category_ids = draw_ids(data, 3), draw_ids(data, 3)
    optional = {
        "segmentation": st.lists(st.lists(coordinates, min_size=6, max_size=6), max_size=2),
        "keypoints": st.tuples(coordinates, coordinates, st.integers(1, 2)).map(list),
        **{"score": fractions, "iscrowd": st.integers(0, 1), "area": coordinates},
    }
    fields = {"image_id": st.sampled_from(image_ids), "category_id": st.sampled_from(category_ids)}
    fields["bbox"] = st.lists(coordinates, min_size=4, max_size=4)
    records = [
        data.draw(st.fixed_dictionaries(fields, optional=optional))
        | data.draw(extras)
        | {"id": id_}
        for id_ in draw_ids(data, count)
    ]
    records[-1]["image_id"] = image_ids[0]
    document = data.draw(extras) | {
        "annotations": records,
        "images": [{"id": id_, "width": 99, "height": 99} | data.draw(extras) for id_ in image_ids],
        "categories": [
            {"id": id_, "name": data.draw(st.sampled_from("ab"))} for id_ in category_ids
        ],
    }
    for root, index in write_back_and_move(
        data, {"a.json": json.dumps(document, **style)}, "a.json", 2
    ):
        record = [entry for entry in records if entry["image_id"] == image_ids[0]][index]
        for points in (record["bbox"], record.get("keypoints")):
            if points:
                points[0] += 2
        for polygon in record.get("segmentation", ()):
            polygon[::2] = [x + 2 for x in polygon[::2]]
        assert read_json(root / "a.json") == document


@property_test
@given(st.data(), st.sampled_from([("detect", 4), ("segment", 6), ("obb", 8), ("pose", 8)]))
def test_yolo_edit_changes_only_moved_box(data, row_format):
    task, length = row_format
    endings = st.sampled_from([[], [0.5], [0.5, 3]])
    values = st.lists(fractions, min_size=length, max_size=length)
    if task in ("detect", "pose"):  # the center keeps the box within the image
        values = values.map(lambda row: [row[0] + 0.2, row[1] + 0.2, *row[2:]])
    rows = st.lists(st.tuples(st.integers(0, 2), values, endings), min_size=1, max_size=3)
    tables = [[[id_, *row, *ending] for id_, row, ending in data.draw(rows)] for _ in range(2)]
    newline = data.draw(st.sampled_from(["\n", "\r\n"]))
    shape = "kpt_shape: [2, 2]" if task == "pose" else ""
    files = {"data.yaml": f"task: {task}\nnames: [c, a, b]\n{shape}"}
    for name, table in zip(("train", "val"), tables, strict=True):
        files[f"labels/{name}/a.txt"] = newline.join(" ".join(map(str, row)) for row in table)
    for root, index in write_back_and_move(data, files, ".", 0.25):
        for column in range(1, length, 2):
            tables[0][index][column] += 0 if column == 3 and task in ("detect", "pose") else 0.25
        assert read_rows(root / "labels/train/a.txt") == [pytest.approx(row) for row in tables[0]]
        unchanged = {name: text.encode() for name, text in files.items() if "train" not in name}
        assert unchanged.items() < read_tree(root).items()
