"""Random inputs for `features.py`. Each `write_*` takes a generator, a size and a path."""

import json
import math
import shutil
import string
import sys
from pathlib import Path

import attrs

import sdk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from content_samples import button, card, group, heading, icon, photo, text, title

EXAMPLES = Path(__file__).parents[1] / "examples"
CATEGORIES = ["text", "title", "list", "table", "figure"]
WEB = sdk.Config(model="web")


def draw_words(rng, min_count, max_count):
    """Random letters, so that no measurement is cached."""
    lengths = [rng.randint(2, 9) for _ in range(rng.randint(min_count, max_count))]
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=k)) for k in lengths).capitalize()


def build_page(rng, element_count):
    """A web page: a title, and sections of repeated items of three types."""
    item_builders = (
        lambda: card(photo(1.5), heading(draw_words(rng, 1, 4)), text(draw_words(rng, 5, 20))),
        lambda: group(icon(), heading(draw_words(rng, 1, 3)), text(draw_words(rng, 3, 12))),
        lambda: card(
            heading(draw_words(rng, 1, 2)),
            text(draw_words(rng, 8, 30)),
            button(draw_words(rng, 1, 2)),
        ),
    )
    elements, remaining_count = [title(draw_words(rng, 3, 7))], element_count - 1
    while remaining_count >= 10:
        item_count = min(rng.randint(3, 12), (remaining_count - 2) // 4)
        build_item = rng.choice(item_builders)
        items = [build_item() for _ in range(item_count)]
        elements += [heading(draw_words(rng, 2, 5)), group(*items)]
        remaining_count -= 2 + 4 * item_count
    elements += [text(draw_words(rng, 10, 40)) for _ in range(remaining_count)]
    return sdk.LayoutSpec(sdk.Canvas(1280, None), elements)


def write_page_spec(rng, element_count, path):
    path.write_text(json.dumps(build_page(rng, element_count).to_dict()))


def write_page(rng, element_count, path):
    sdk.write_layouts(sdk.generate(build_page(rng, element_count), config=WEB, seed=0), path)


def write_flat_page(rng, element_count, path):
    """A page without `parent` fields, so that its structure has to be inferred."""
    page = sdk.generate(build_page(rng, element_count), config=WEB, seed=0)
    elements = [attrs.evolve(e, parent=None, arrange=None) for e in page if e.label != "group"]
    sdk.write_layouts(attrs.evolve(page, elements=elements), path)


def write_outline(rng, slide_count, path):
    """Slides with lists, paragraphs, photos, tables, quotes, code and columns."""

    def draw_lines(template, max_count, max_word_count=9):
        count = rng.randint(2, max_count)
        return "\n".join(template.format(draw_words(rng, 2, max_word_count)) for _ in range(count))

    def draw_table():
        rows = [[draw_words(rng, 1, 2) for _ in range(4)] for _ in range(rng.randint(3, 7))]
        return "\n".join(f"|{'|'.join(row)}|" for row in [rows[0], ["-"] * 4, *rows[1:]])

    body_builders = (
        lambda: draw_lines("- {}", 7),
        lambda: draw_lines("1. **Step:** {}", 5),
        lambda: draw_lines("{}.\n", 3, 25),
        lambda: f"{draw_lines('- {}', 4)}\n\n![A rocket](rocket.jpg)",
        draw_table,
        lambda: f"> {draw_words(rng, 10, 25)}",
        lambda: f"```\n{draw_lines('    {}()', 8, 4)}\n```",
        lambda: "\n\n".join(f"### {name}\n\n{draw_lines('- {}', 4, 5)}" for name in "AB"),
    )
    slides = [f"# {draw_words(rng, 3, 5)}"]
    slides += [
        f"## {draw_words(rng, 2, 6)}\n\n{body_builders[index % len(body_builders)]()}"
        for index in range(slide_count - 1)
    ]
    shutil.copy(EXAMPLES / "images" / "rocket.jpg", path.parent)
    path.write_text("\n\n".join(slides))


def draw_slide_specs(rng, slide_count, directory):
    write_outline(rng, slide_count, directory / "outline.md")
    return [spec for _, spec in sdk.read_specs(directory / "outline.md")]


def write_slide_specs(rng, slide_count, path):
    specs = draw_slide_specs(rng, slide_count, path.parent)
    path.write_text(json.dumps([spec.to_dict() for spec in specs]))


def write_slides(rng, slide_count, path):
    specs = draw_slide_specs(rng, slide_count, path.parent)
    sdk.write_layouts(sdk.generate_series(specs, seed=0), path)


def write_defective_deck(rng, slide_count, path):
    """On every third slide, the last shape is moved onto the title."""
    write_slides(rng, slide_count, path)
    slides = sdk.read_layouts(path)
    for index in range(1, len(slides), 3):
        first, *others, last = slides[index].elements
        moved = attrs.evolve(last, x=first.x, y=first.y)
        slides[index] = attrs.evolve(slides[index], elements=[first, *others, moved])
    sdk.write_layouts(slides, path)


def write_jittered_grid(rng, box_count, path):
    column_count = math.isqrt(box_count)
    boxes = [
        (20 + 120 * (index % column_count), 20 + 80 * (index // column_count), 100, 60)
        for index in range(box_count)
    ]
    elements = [
        sdk.Element(f"e{index}", "image", *(value + rng.randint(-2, 2) for value in box))
        for index, box in enumerate(boxes)
    ]
    canvas = sdk.Canvas(20 + 120 * column_count, boxes[-1][1] + 80)
    sdk.write_layouts(sdk.Layout(canvas, elements), path)


def write_scattered_boxes(rng, box_count, path):
    ranges = (0, 1900), (0, 1900), (20, 100), (20, 100)
    elements = [
        sdk.Element("", rng.choice(CATEGORIES), *(rng.randint(*bounds) for bounds in ranges))
        for _ in range(box_count)
    ]
    sdk.write_layouts(sdk.Layout(sdk.Canvas(2000, 2000), elements), path)


def draw_annotations(rng):
    """The category indices and boxes of a two-column page of 612 by 792, about 7 on average."""
    for x in (50, 316):
        y = 60
        while y + (height := rng.uniform(30, 280)) < 740:
            box = x, y, rng.uniform(200, 246), height
            yield rng.randrange(len(CATEGORIES)), [round(value, 2) for value in box]
            y += height + 12


def write_coco(rng, image_count, path):
    pairs = [(index, pair) for index in range(image_count) for pair in draw_annotations(rng)]
    dataset = {
        "images": [
            {"id": index, "file_name": f"{index}.png", "width": 612, "height": 792}
            for index in range(image_count)
        ],
        "annotations": [
            {"id": id_, "image_id": index, "category_id": category + 1, "bbox": box}
            | {"area": round(box[2] * box[3], 2), "iscrowd": 0}
            for id_, (index, (category, box)) in enumerate(pairs)
        ],
        "categories": [{"id": id_, "name": name} for id_, name in enumerate(CATEGORIES, 1)],
    }
    path.write_text(json.dumps(dataset))


def write_yolo(rng, image_count, path):
    (path / "labels").mkdir(parents=True)
    (path / "classes.txt").write_text("\n".join(CATEGORIES))
    for index in range(image_count):
        rows = [
            f"{category} {(x + w / 2) / 612:f} {(y + h / 2) / 792:f} {w / 612:f} {h / 792:f}"
            for category, (x, y, w, h) in draw_annotations(rng)
        ]
        (path / "labels" / f"{index}.txt").write_text("\n".join(rows) + "\n")


def write_document_pages(rng, page_count, path):
    pages = [
        sdk.Layout(
            sdk.Canvas(612, 792),
            [
                sdk.Element(f"e{id_}", CATEGORIES[category], *box)
                for id_, (category, box) in enumerate(draw_annotations(rng))
            ],
            f"{index}.png",
        )
        for index in range(page_count)
    ]
    sdk.write_layouts(pages, path)
