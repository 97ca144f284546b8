"""Builders for COCO files and YOLO data sets."""

import json

import attrs
from click.testing import CliRunner
from PIL import Image

from sdk.cli import main


def write_tree(root, files):
    """Values are text, bytes, an image's (width, height), or JSON."""
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            Image.new("RGB", content).save(path)
        else:
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
    return root


def read_tree(root):
    paths = (path for path in sorted(root.rglob("*")) if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def read_rows(path):
    lines = path.read_text().splitlines()
    return [[float(token) for token in line.split()] for line in lines if line]


def read_json(path):
    return json.loads(path.read_bytes())


def change_element(layout, index, **changes):
    elements = list(layout.elements)
    elements[index] = attrs.evolve(elements[index], **changes)
    return attrs.evolve(layout, elements=elements)


def run_cli(*arguments, exit_code=0):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def create_coco():
    """Annotation 12 exceeds its image by 20 pixels, and category 40 is unused."""
    return {
        "info": {"year": 2026},
        "licenses": [{"id": 1, "name": "CC0"}],
        "categories": [
            {"id": 5, "name": "zebra", "keypoints": ["nose", "tail"]},
            {"id": 9, "name": "car", "supercategory": "vehicle"},
            {"id": 40, "name": "boat"},
        ],
        "images": [
            {"id": 70, "file_name": "train/a.jpg", "width": 100, "height": 50, "license": 1},
            {"id": 30, "file_name": "val/b.jpg", "width": 200, "height": 100},
            {"id": 31, "file_name": "val/empty.jpg", "width": 10, "height": 10},
        ],
        "annotations": [
            {"id": 11, "image_id": 30, "category_id": 9, "bbox": [10, 10, 40, 20], "area": 400}
            | {"segmentation": [[10, 10, 50, 10, 10, 30]], "iscrowd": 0, "score": 0.75},
            {"id": 12, "image_id": 70, "category_id": 5, "bbox": [80, 10, 40, 20], "area": 400}
            | {"segmentation": [[80, 10, 120, 10, 80, 30]], "attributes": {"occluded": True}},
            {"id": 13, "image_id": 30, "category_id": 9, "bbox": [100.5, 50, 20, 20], "iscrowd": 1},
        ],
    }
