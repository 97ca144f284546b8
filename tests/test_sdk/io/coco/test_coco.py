import json
import pickle

import attrs
import numpy as np
import pytest
import yaml
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

import sdk
from dataset_builders import change_element, create_coco, read_json, read_rows, run_cli, write_tree
from helpers import collect_fault_paths
from sdk.domain.masks import decode_mask, encode_mask

# pycocotools' own decoder predates NumPy 2's `copy` keyword.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


@pytest.fixture
def path(tmp_path):
    return write_tree(tmp_path, {"in.json": create_coco()}) / "in.json"


def write_and_reload(layouts, path, **options):
    sdk.write_layouts(layouts, output := path.with_name("out.json"), **options)
    return read_json(output)


def read_document(tmp_path, document, **options):
    return sdk.read_layouts(write_tree(tmp_path, {"in.json": document}) / "in.json", **options)


def list_labels(layout):
    return [element.label for element in layout]


def test_repair_clips_only_bbox_and_polygon(path):
    run_cli("repair", path, "-o", path)
    expected = create_coco()
    expected["annotations"][1] |= {"bbox": [80, 10, 20, 20], "area": 300}
    expected["annotations"][1]["segmentation"] = [[80, 10, 100, 10, 100, 20, 80, 30]]
    assert read_json(path) == expected
    assert json.loads(run_cli("repair", path).stdout) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edit_preserves_json_formatting_and_encoding(path, encoding):
    text = json.dumps(create_coco(), indent="\t").replace("0.75", "7.50e-1").replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))
    first, second, third = sdk.read_layouts(path)
    sdk.write_layouts([first, change_element(second, 1, x=101.5), third], path)
    assert path.read_bytes() == text.replace("100.5", "101.5").encode(encoding)


def test_keypoints_are_transformed_with_bbox_and_zeroed_when_clipped(tmp_path):
    document = create_coco()
    document["annotations"][1] |= {"keypoints": [85, 15, 2, 110, 12, 1], "num_keypoints": 2}
    layout = read_document(tmp_path, document)[0]
    moved = write_and_reload(change_element(layout, 0, x=0, height=40), tmp_path / "x")[
        "annotations"
    ][0]
    assert (moved["keypoints"], moved["area"]) == ([5, 20, 2, 30, 14, 1], 800)
    assert moved["segmentation"] == [[0, 10, 40, 10, 0, 50]]
    clipped = write_and_reload(sdk.repair(layout), tmp_path / "x")["annotations"][0]
    assert (clipped["keypoints"], clipped["num_keypoints"]) == ([85, 15, 2, 0, 0, 0], 1)


def test_repair_clips_moved_polygon_instead_of_scaling_it(path):
    moved = change_element(sdk.read_layouts(path)[1], 0, x=180)
    record = write_and_reload(sdk.repair(moved), path)["annotations"][0]
    assert record["segmentation"] == [[180, 10, 200, 10, 200, 20, 180, 30]]


def test_rle_codec_matches_pycocotools():
    rng = np.random.default_rng(0)
    for density in (0, 0.01, 0.5, 0.99, 1):
        mask = rng.random((37, 90)) < density
        expected = coco_mask.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
        assert encode_mask(mask, True) == {"size": [37, 90], "counts": expected}
        assert (decode_mask({"size": [37, 90], "counts": expected}) == mask).all()


@pytest.mark.parametrize("is_compressed", [False, True])
def test_rle_mask_is_translated_with_bbox_and_converts_to_polygon(tmp_path, is_compressed):
    mask = np.zeros((100, 200), bool)
    mask[10:30, 10:20] = mask[10:15, 30:50] = True
    document = create_coco()
    del document["annotations"][0]["bbox"]
    document["annotations"][0]["segmentation"] = encode_mask(mask, is_compressed)
    layout = read_document(tmp_path, document)[1]
    assert layout.elements[0].box == sdk.Box(10, 10, 40, 20)
    rle = write_and_reload(change_element(layout, 0, x=17), tmp_path / "x")["annotations"][0][
        "segmentation"
    ]
    assert isinstance(rle["counts"], str) == is_compressed
    assert (decode_mask(rle) == np.roll(mask, 7, axis=1)).all()
    sdk.write_layouts(layout, tmp_path / "yolo", format="yolo")
    outline = np.reshape(read_rows(tmp_path / "yolo/labels/val/b.txt")[0][1:-1], (-1, 2))
    (rasterized,) = coco_mask.frPyObjects([(outline * (200, 100)).ravel().tolist()], 100, 200)
    assert (decode_mask(rasterized | {"counts": rasterized["counts"].decode()}) == mask).all()


def test_ids_are_preserved_when_adding_and_removing_records(path):
    first, second, _ = sdk.read_layouts(path)
    added = sdk.Element("", "car", 150, 80, 5, 5)  # it takes the id of the removed element
    second = attrs.evolve(second, elements=[second.elements[1], added])
    extra = sdk.Layout(sdk.Canvas(9, 9), [sdk.Element("a", "kite", 1, 1, 2, 2)], "new.png")
    result, original = (
        write_and_reload([second, extra, change_element(first, 0, label="boat")], path),
        create_coco(),
    )
    assert [image["id"] for image in result["images"]] == [30, 71, 70]
    assert result["categories"] == [*original["categories"], {"id": 41, "name": "kite"}]
    by_id = {record["id"]: record for record in result["annotations"]}
    assert sorted(by_id) == [12, 13, 14, 15]
    assert by_id[12] == original["annotations"][1] | {"category_id": 40}
    assert by_id[13] == original["annotations"][2]
    assert (by_id[14]["bbox"], "score" in by_id[14]) == ([150, 80, 5, 5], False)


def test_merging_files_avoids_id_collisions(tmp_path):
    second_document = create_coco() | {"licenses": [{"id": 1, "name": "CC BY"}]}
    second_document["categories"] = [{"id": 9, "name": "zebra"}, {"id": 5, "name": "tram"}]
    write_tree(tmp_path / "in", {"a.json": create_coco(), "b.json": second_document})
    layouts = sdk.read_layouts(tmp_path / "in")
    result = write_and_reload(layouts, tmp_path / "x")
    data = COCO(tmp_path / "out.json")
    assert (len(data.imgs), len(data.anns)) == (6, 6)
    reloaded = sdk.read_layouts(tmp_path / "out.json")
    assert [*map(list_labels, reloaded)] == [*map(list_labels, layouts)]
    names = {record["id"]: record["name"] for record in result["licenses"]}
    assert [names[i["license"]] for i in result["images"] if "license" in i] == ["CC0", "CC BY"]


def test_native_json_embeds_annotations_and_source_restores_header(path):
    run_cli("convert", path, native := path.with_name("native.jsonl"))
    layouts, expected = sdk.read_layouts(native), create_coco()
    records = write_and_reload(layouts, path, format="coco")["annotations"]
    assert sorted(records, key=lambda record: record["id"]) == expected["annotations"]
    assert sdk.repair(layouts[0]).elements[0].box == sdk.Box(80, 10, 20, 20)
    stripped = [change_element(layouts[0], 0, data=None), *layouts[1:]]
    assert write_and_reload(stripped, path, source=path) == expected
    run_cli("convert", native, path, "--source", path)
    assert read_json(path) == expected


def test_pickled_layout_is_small_and_preserves_origin(tmp_path):
    document = create_coco()
    document["images"] += [{"id": i, "width": 9, "height": 9} for i in range(100, 1100)]
    pickles = [pickle.dumps(layout) for layout in read_document(tmp_path, document)]
    assert max(map(len, pickles)) < 3000
    assert write_and_reload(map(pickle.loads, pickles), tmp_path / "x") == document


def test_nonstandard_fields_round_trip(tmp_path):
    document = create_coco()
    document["categories"].insert(0, {"id": 0, "name": "car"})  # Roboflow's supercategory
    document["images"][1] |= {"width": "200", "id": "30"}
    del document["images"][2]["width"]
    document["annotations"][0] |= {"id": 13, "area": float("nan"), "bbox": ["10", "10", "40", "20"]}
    write_tree(tmp_path, {"val/empty.jpg": (7, 10)})
    layouts = read_document(tmp_path, document)
    assert layouts[2].canvas == sdk.Canvas(7, 10)
    layouts[1] = change_element(layouts[1], 1, y=51)
    document["annotations"][2]["bbox"][1] = 51
    assert json.dumps(write_and_reload(layouts, tmp_path / "x")) == json.dumps(document)
    sdk.write_layouts(layouts, tmp_path / "yolo", format="yolo")
    assert [row[0] for row in read_rows(tmp_path / "yolo/labels/val/b.txt")] == [2, 2]
    assert (tmp_path / "yolo/images/val/empty.jpg").is_file()


def test_results_file_reads_sizes_and_names_from_source(path):
    results = [{"image_id": 70, "category_id": 9, "bbox": [90, 0, 20, 10], "score": 0.5}]
    results_path = write_tree(path.parent, {"results.json": results}) / "results.json"
    assert "--source" in run_cli("validate", results_path, exit_code=2).stderr
    (layout,) = sdk.read_layouts(results_path, source=path)
    assert (layout.name, layout["car_1"].data["confidence"]) == ("train/a.jpg", 0.5)
    detached = sdk.Layout.from_dict(layout.to_dict())
    assert write_and_reload(detached, path, source=results_path) == results
    run_cli("repair", results_path, "--source", path, "-o", results_path)
    assert read_json(results_path) == [results[0] | {"bbox": [90, 0, 10, 10]}]
    options = {"canvas": sdk.Canvas(9, 9), "categories": ["a"]}
    assert collect_fault_paths(sdk.read_layouts, results_path, **options) == ["$[0].category_id"]


def test_conversion_to_yolo_preserves_order_splits_polygons_and_scores(path):
    run_cli("convert", path, output := path.with_name("yolo"), "--to", "yolo")
    assert yaml.safe_load((output / "data.yaml").read_text()) == {
        **{"train": "images/train", "val": "images/val", "task": "segment"},
        "names": {0: "zebra", 1: "car", 2: "boat"},
    }
    assert read_rows(output / "labels/train/a.txt") == [[0, 0.8, 0.2, 1, 0.2, 1, 0.4, 0.8, 0.6]]
    triangle, rectangle = read_rows(output / "labels/val/b.txt")
    assert (triangle, len(rectangle)) == ([1, 0.05, 0.1, 0.25, 0.1, 0.05, 0.3, 0.75], 9)
    run_cli("convert", path, boxes := path.with_name("boxes"), "--to", "yolo", "--task", "detect")
    assert read_rows(boxes / "labels/train/a.txt") == [[0, 0.9, 0.4, 0.2, 0.4]]


def test_keypoints_round_trip_through_yolo_poses(tmp_path):
    document = create_coco()
    document["annotations"][1]["keypoints"] = [85, 15, 2, 90, 20, 1]
    sdk.write_layouts(read_document(tmp_path, document), tmp_path / "yolo", format="yolo")
    assert read_rows(tmp_path / "yolo/labels/val/b.txt")[1][5:] == [0] * 6
    layouts = sdk.read_layouts(tmp_path / "yolo", canvas=sdk.Canvas(100, 50))
    result = write_and_reload(layouts, tmp_path / "x", format="coco")
    assert result["annotations"][0]["keypoints"] == [85, 15, 2, 90, 20, 1]
    assert result["categories"][0]["keypoints"] == ["nose", "tail"]
    assert result["annotations"][1]["score"] == 0.75


def test_bbox_outside_image_is_reported_and_not_moved_inside(path):
    document = create_coco()
    document["annotations"][2]["bbox"] = [250, 50, 20, 20]
    write_tree(path.parent, {"in.json": document})
    converted = run_cli("convert", path, path.with_name("yolo"), "--to", "yolo")
    assert len(read_rows(path.with_name("yolo") / "labels/val/b.txt")) == 1
    repaired = run_cli("repair", path)
    assert json.loads(repaired.stdout)["annotations"][2]["bbox"] == [200, 50, 0, 20]
    assert all("car_2 in val/b.jpg" in result.stderr for result in (converted, repaired))


@pytest.mark.parametrize("pattern", ["{}/_annotations.coco.json", "instances_{}.json"])
def test_split_files_convert_to_separate_yolo_directories(tmp_path, pattern):
    document = create_coco() | {"annotations": []}
    document["images"] = [{"id": 1, "file_name": "a.jpg", "width": 9, "height": 9}]
    root = write_tree(tmp_path / "in", {pattern.format(s): document for s in ("train", "valid")})
    run_cli("convert", root, tmp_path / "yolo", "--to", "yolo")
    assert [layout.name for layout in sdk.read_layouts(tmp_path / "yolo")] == ["train/a", "valid/a"]
    assert "val: images/valid" in (tmp_path / "yolo/data.yaml").read_text()
