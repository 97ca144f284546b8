import os

import attrs
import pytest
import yaml
from PIL import Image

import sdk
from dataset_builders import change_element, read_json, read_rows, read_tree, run_cli, write_tree
from helpers import build_text_layout

ROW, CANVAS = "1 0.5 0.5 0.2 0.2\n", sdk.Canvas(100, 100)
ULTRALYTICS = {
    "pets.yaml": "# Pet\ntrain: images/train\nval: images/val\nnames:\n  0: dog\n  1: cat\n# End\n",
    "labels/train/a.txt": "1 0.500 0.5 0.2 0.2 0.9\r\n\r\n0 0.95 0.5 0.3 0.2 0.4",
    "labels/val/test.txt": ROW,
    **{f"images/{name}": (40, 20) for name in ("train/a.jpg", "train/b.PNG", "val/test.jpg")},
}
TREES = {
    "ultralytics": (ULTRALYTICS, ["train/a.jpg", "train/b.PNG", "val/test.jpg"]),
    "roboflow": (
        {"data.yaml": "train: ../train/images\nval: ../valid/images\nnc: 2\nnames: [dog, cat]\n"}
        | {"README.roboflow.txt": "Exported", "train/labels/a.txt": ROW, "valid/labels/a.txt": ""}
        | {"train/images/a.jpg": (40, 20), "valid/images/a.jpg": (40, 20)},
        ["train/images/a.jpg", "valid/images/a.jpg"],
    ),
    "darknet": (
        {"obj.names": "dog\ncat\n", "obj.data": "classes = 2", "train.txt": "data/obj/a.jpg\n"}
        | {"obj/a.txt": ROW, "obj/a.jpg": (40, 20), "obj/b.jpg": (40, 20)},
        ["obj/a.jpg", "obj/b.jpg"],
    ),
    "roboflow_darknet": (
        {f"{split}/_darknet.labels": "dog\ncat" for split in ("train", "valid")}
        | {"train/a.txt": ROW, "train/a.jpg": (40, 20), "valid/a.txt": ROW},
        ["train/a.jpg", "valid/a"],
    ),
    "labelimg": ({"classes.txt": "dog\ncat\n", "a.txt": ROW, "notes.txt": "Check a"}, ["a"]),
    "predictions": ({"labels/a.txt": ROW, "a.jpg": (40, 20), "b.jpg": (9, 9)}, ["a.jpg", "b.jpg"]),
    "partly_named": (
        {
            "train/classes.txt": "dog\ncat\n",
            "train/a.txt": ROW,
            "val/a.txt": ROW,
            "val/a.png": (9, 9),
        },
        ["train/a", "val/a.png"],
    ),
    "shared_label": (
        {"classes.txt": "dog\ncat\n", "a.txt": ROW, "a.jpg": (40, 20), "a.png": (9, 9)},
        ["a.jpg", "a.png"],
    ),
}


def read_elements(tmp_path, rows, config="nc: 2"):
    write_tree(tmp_path, {"data.yaml": config, "labels/a.txt": rows})
    return sdk.read_layouts(tmp_path, canvas=CANVAS)[0].elements


@pytest.mark.parametrize("tree", TREES)
def test_directory_trees_round_trip_byte_for_byte(tmp_path, tree):
    files, names = TREES[tree]
    layouts = sdk.read_layouts(root := write_tree(tmp_path / "in", files))
    assert [layout.name for layout in layouts] == names
    assert layouts[0].elements[0].label == ("class_1" if tree == "predictions" else "cat")
    expected = read_tree(root)
    for _ in range(2):
        sdk.write_layouts(layouts, tmp_path / "out")
        assert read_tree(tmp_path / "out") == expected
    layouts[0] = change_element(layouts[0], 0, x=0)
    sdk.write_layouts(layouts, root)
    changed = [name for name, content in read_tree(root).items() if content != expected.get(name)]
    assert [name[-5:] for name in changed] == ["a.txt"]


def test_repair_changes_only_clipped_values(tmp_path):
    root = write_tree(tmp_path, ULTRALYTICS)
    inode = (root / "labels/val/test.txt").stat().st_ino
    run_cli("repair", root / "pets.yaml", "-o", root / "pets.yaml")
    expected = b"1 0.500 0.5 0.2 0.2 0.9\r\n\r\n0 0.90000000 0.5 0.20000000 0.2 0.4"
    assert read_tree(root)["labels/train/a.txt"] == expected
    assert (root / "labels/val/test.txt").stat().st_ino == inode
    assert read_tree(root).keys() == ULTRALYTICS.keys()


def test_dataset_subset_is_written_to_source_files(tmp_path):
    root = write_tree(tmp_path / "in", ULTRALYTICS)
    for name in ("labels/val/test.txt", "labels/val", "labels"):
        layout = sdk.read_layouts(root / name)[-1]
        assert (layout.canvas, layout.elements[0].label) == (sdk.Canvas(40, 20), "cat")
        sdk.write_layouts(change_element(layout, 0, x=layout.elements[0].x + 4), root)
    assert read_tree(root).keys() == ULTRALYTICS.keys()
    assert read_rows(root / "labels/val/test.txt") == [[1, 0.8, 0.5, 0.2, 0.2]]
    run_cli("repair", root / "labels/train/a.txt", "-o", tmp_path / "a.txt")
    assert read_rows(tmp_path / "a.txt")[1] == [0, 0.9, 0.5, 0.2, 0.2, 0.4]


@pytest.mark.parametrize(
    ("rows", "config", "box", "data"),
    [
        ("0 .5 .5 .2 .2 7", "", (40, 40, 20, 20), {"track_id": 7}),
        ("0 .5 .5 .2 .2 1", "", (40, 40, 20, 20), {"confidence": 1}),
        (
            "0 .5 .5 .2 .2 .8 1\n0 .5 .5 .2 .2 .8 2",
            "",
            (40, 40, 20, 20),
            {"confidence": 0.8, "track_id": 1},
        ),
        (
            "0 .5 .5 .2 .2 .8 1",
            "track_ids: true",
            (40, 40, 20, 20),
            {"confidence": 0.8, "track_id": 1},
        ),
        ("0 .5 .5 .2 .2 .8 1", "track_ids: false", (20, 20, 60, 80), {}),
        ("0 .1 .1 .4 .1 .1 .3 .6", "", (10, 10, 30, 20), {"confidence": 0.6}),
        (
            "0 .2 .1 .3 .2 .2 .3 .1 .2 .6 4",
            "",
            (10, 10, 20, 20),
            {"confidence": 0.6, "track_id": 4},
        ),
        ("0 .5 .5 .2 .2 .45 .45 2 .55 .55 2", "", (40, 40, 20, 20), {}),
        (
            "0 .5 .5 .2 .2 .45 .45 .55 .55 .7",
            "kpt_shape: [2, 2]",
            (40, 40, 20, 20),
            {"confidence": 0.7},
        ),
    ],
)
def test_infers_row_format(tmp_path, rows, config, box, data):
    element = read_elements(tmp_path, rows, f"nc: 1\n{config}")[0]
    assert element.box == sdk.Box(*box)
    assert {key: value for key, value in element.data.items() if key != "annotation"} == data


@pytest.mark.parametrize(
    ("row", "fix"),
    [
        ("0 .5 .5 .2 .2 .8 1", "track_ids: true"),
        ("0 .5 .5 .2 .2 .5 .55 2", "kpt_shape"),
        ("0 .5 .5 .2 .2 .45 .45 1 .55 .55 1", "kpt_shape"),
        ("0 .5 .5 .4 .6 .5 .3 .9 .4 .5 .8 .6 .5 .9 .45 .7 .9 .55 .7 .7", "kpt_shape"),
        ("0 .5 .5 .4 .6 .5 .3 .4 .5 .6 .5 .45 .7 .55 .3", "kpt_shape"),
    ],
)
def test_ambiguous_row_error_includes_line_and_fix(tmp_path, row, fix):
    with pytest.raises(sdk.SpecError, match=f"line 2: .*{fix}.*a.txt"):
        read_elements(tmp_path, f"\n{row}")


@pytest.mark.parametrize(
    ("row", "config", "expected"),
    [
        ("0 .8 .2 1.2 .2 .8 .6 .9", "", [0, 0.8, 0.2, 1, 0.2, 1, 0.4, 0.8, 0.6, 0.9]),
        ("0 .9 .1 1.1 .3 .9 .5 .7 .3", "", [0, 0.9, 0.1, 1, 0.3, 0.9, 0.5, 0.7, 0.3]),
        (
            "0 1 .5 .4 .2 .9 .5 2 1.1 .5 2",
            "kpt_shape: [2, 3]",
            [0, 0.9, 0.5, 0.2, 0.2, 0.9, 0.5, 2, 0, 0, 0],
        ),
    ],
)
def test_polygons_oriented_boxes_and_poses_are_clipped(tmp_path, row, config, expected):
    write_tree(tmp_path, {"data.yaml": f"nc: 1\n{config}", "labels/a.txt": row})
    run_cli("repair", tmp_path, "-o", tmp_path)
    assert read_rows(tmp_path / "labels/a.txt") == [expected]


def test_coco_image_sizes_apply_exif_rotation(tmp_path):
    root = write_tree(tmp_path / "in", ULTRALYTICS | {"labels/val/lost.txt": ROW})
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (40, 20)).save(root / "images/val/test.jpg", exif=exif)
    result = run_cli("convert", root, tmp_path / "out.json", "--to", "coco")
    document = read_json(tmp_path / "out.json")
    assert document["images"][3] == {
        "id": 4,
        "file_name": "val/test.jpg",
        "width": 20,
        "height": 40,
    }
    assert [(category["id"], category["name"]) for category in document["categories"]] == [
        (1, "dog"),
        (2, "cat"),
    ]
    assert "val/lost" in result.stderr


def test_external_yaml_selects_splits_and_image_lists(tmp_path):
    root = write_tree(
        tmp_path / "datasets/pets", ULTRALYTICS | {"few.txt": "./images/train/b.PNG\n"}
    )
    config = "path: ../datasets/pets\ntrain: few.txt\nval: [images/val]\ntest:\nnc: 2\n"
    path = write_tree(tmp_path, {"configs/few.yaml": config}) / "configs/few.yaml"
    assert [layout.name for layout in sdk.read_layouts(path)] == ["train/b.PNG", "val/test.jpg"]
    assert [layout.name for layout in sdk.read_layouts(root / "few.txt")] == ["train/b.PNG"]
    path.write_text("path: /nowhere\ntrain: images\nnc: 2\n")
    with pytest.raises(sdk.SpecError, match="correct its paths"):
        sdk.read_layouts(path)


def test_copy_relocates_paths_and_filters_image_lists(tmp_path):
    root, output = tmp_path / "in", tmp_path / "out"
    config = f"path: {root}\ntrain: train.txt\nval: train.txt\nnames: [dog, cat]\n"
    image_list = f"{root}/images/train/a.jpg\n{root}/images/val/test.jpg\n"
    write_tree(root, ULTRALYTICS | {"pets.yaml": config, "train.txt": image_list})
    sdk.write_layouts(sdk.read_layouts(root)[:1], output)
    assert yaml.safe_load((output / "pets.yaml").read_text())["path"] == str(output)
    assert (output / "train.txt").read_text() == f"{output}/images/train/a.jpg\n"


def test_merged_dataset_uses_class_ids_of_target_directory(tmp_path):
    root = write_tree(tmp_path / "in", ULTRALYTICS)
    other_files = {"classes.txt": "cat\nno\n", "labels/val/c.txt": "0 .5 .5 .1 .1\n" + ROW}
    sdk.write_layouts(sdk.read_layouts(write_tree(tmp_path / "other", other_files)), root)
    assert (root / "labels/val/c.txt").read_text() == "1 .5 .5 .1 .1\n2 0.5 0.5 0.2 0.2\n"
    expected = ULTRALYTICS["pets.yaml"].replace("cat\n", "cat\n  2: 'no'\n")
    assert (root / "pets.yaml").read_text() == expected


def test_rejects_conflicting_class_files(tmp_path):
    write_tree(tmp_path, ULTRALYTICS | {"labels/classes.txt": "cat\ndog\n"})
    with pytest.raises(sdk.SpecError, match=r"class 0.*pets\.yaml.*categories.*classes\.txt"):
        sdk.read_layouts(tmp_path)
    assert sdk.read_layouts(tmp_path, categories=["x", "y"])[0].elements[0].label == "y"


@pytest.mark.parametrize("name", [None, "page"])
def test_second_batch_does_not_overwrite_first(tmp_path, name):
    layouts = [attrs.evolve(build_text_layout(a=(x, 0, 9, 9)), name=name) for x in range(4)]
    sdk.write_layouts(layouts[:2], tmp_path, format="yolo")
    first_batch = read_tree(tmp_path)
    sdk.write_layouts(layouts[2:], tmp_path, format="yolo")
    assert first_batch.items() <= read_tree(tmp_path).items()
    assert len(sdk.read_layouts(tmp_path)) == 4


def test_source_restores_dataset_from_native_json(tmp_path):
    root = write_tree(tmp_path / "in", ULTRALYTICS)
    run_cli("convert", root, tmp_path / "all.json")
    run_cli("convert", tmp_path / "all.json", tmp_path / "out", "--source", root)
    assert read_tree(tmp_path / "out") == read_tree(root)


@pytest.mark.parametrize("function", ["fsync", "replace"])
def test_failed_transaction_rolls_back_all_files(tmp_path, monkeypatch, function):
    expected = read_tree(write_tree(tmp_path, ULTRALYTICS))
    layouts = [change_element(x, 0, label="fox") for x in sdk.read_layouts(tmp_path) if x.elements]
    layouts.append(attrs.evolve(layouts[0], name="new/c.jpg"))
    calls, original = [], getattr(os, function)

    def fail_third_call(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError("disk full")
        return original(*arguments)

    monkeypatch.setattr(os, function, fail_third_call)
    with pytest.raises(sdk.SpecError, match="disk full"):
        sdk.write_layouts(layouts, tmp_path)
    assert read_tree(tmp_path) == expected
    assert not (tmp_path / "labels/new").exists()


def test_different_image_with_same_name_is_not_overwritten(tmp_path):
    expected = read_tree(root := write_tree(tmp_path / "in", ULTRALYTICS))
    other_files = {"classes.txt": "dog\n", "labels/val/test.txt": "0 .1 .1 .1 .1"}
    write_tree(tmp_path / "other", other_files | {"images/val/test.jpg": (8, 8)})
    run_cli("convert", tmp_path / "other", root)
    assert expected.items() < read_tree(root).items()
    added = sdk.read_layouts(root)[2]
    assert (added.canvas, added.elements[0].label) == (sdk.Canvas(8, 8), "dog")


@pytest.mark.parametrize(
    "config",
    [
        "names:\n- dog\n- cat  # last\n\nnc: 2\ntrain: images",
        "{names: [dog, cat], train: images}",
        "train: images\r\nnames: {0: dog, 1: cat}\r\n",
        "train: images\nnc: 2",
    ],
)
def test_adds_new_class_and_label_file_in_place(tmp_path, config):
    write_tree(tmp_path, ULTRALYTICS | {"pets.yaml": config, "images/val/x.png": (10, 10)})
    (tmp_path / "pets.yaml").rename(tmp_path / "data.yaml")
    layouts = sdk.read_layouts(tmp_path)
    layouts[-1] = attrs.evolve(layouts[-1], elements=[sdk.Element("", "a: b", 0, 0, 5, 5)])
    sdk.write_layouts(layouts, tmp_path)
    assert sdk.read_layouts(tmp_path) == layouts
    fields = yaml.safe_load((tmp_path / "data.yaml").read_text())
    assert (fields["train"], fields["names"][2], fields.get("nc", 3)) == ("images", "a: b", 3)


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_directory_symlinks_are_followed_once(tmp_path):
    root = write_tree(tmp_path / "in", ULTRALYTICS)
    (root / "images").rename(tmp_path / "store")
    (root / "images").symlink_to(tmp_path / "store")
    (root / "labels/cycle").symlink_to(root)
    assert [layout.canvas for layout in sdk.read_layouts(root)] == [sdk.Canvas(40, 20)] * 3
