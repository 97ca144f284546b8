"""Random layouts, specs that they satisfy, and contradictions to inject into those specs.

The validator selects the constraints, so the specs are independent of lowering and the solver.
"""

import random

import attrs

import sdk
from helpers import SQUARE, build_numbered_specs
from sdk.text.typesetting import compute_overflow

CANVASES = [
    (390, 844),
    (612, 792),
    (1, 1),
    (13.333, 7.5),
    (1000, 200),
    (2480, 3508),
    (12_192_000, 6_858_000),
]
LABELS = ["text", "image", "icon"]
EDGES = ["left", "right", "top", "bottom", "center_x", "center_y"]
CONTENT_CANVASES = [(390, 844), (960, 540), (300, 250), (13.333, 7.5), (12_192_000, 6_858_000)]
TEXT_LABELS = ["title", "heading", "text", "bullets", "caption", "button", "badge"]
WORDS = "a sale of the finest running shoes Donaudampfschiff 40% free returns\nuntil 夏季特卖"


def draw_layout(rng, max_elements=9):
    """Boxes lie on a coarse grid, so they often touch, align and nest.

    The grid's pitch is not always a multiple of `canvas.step`.
    """
    canvas = sdk.Canvas(*rng.choice(CANVASES))
    cell_count = rng.choice([6, 12, 40])
    pitch = [length / cell_count for length in (canvas.width, canvas.height)]
    if rng.random() < 0.7:
        pitch = [length // canvas.step * canvas.step for length in pitch]
    elements = []
    for index in range(rng.randint(2, max_elements)):
        sizes = [rng.randint(1, cell_count // rng.choice([1, 2, 3, 6])) for _ in pitch]
        starts = [rng.randint(0, cell_count - size) for size in sizes]
        box = [count * length for count, length in zip(starts + sizes, pitch * 2, strict=True)]
        elements.append(sdk.Element(f"e{index}", rng.choice(LABELS), *box))
    return sdk.Layout(canvas, elements)


def draw_constraint(rng, layout):
    """Draws a constraint that `layout` often satisfies with no slack, and often violates."""
    a, b = rng.sample(layout.elements, 2)
    group = rng.sample(layout.elements, rng.randint(2, min(5, len(layout.elements))))
    ids, canvas = [e.id for e in group], layout.canvas
    fraction = rng.choice([0, 0.5, 1])

    def draw_directional(constraint_type, gap):
        gap = max(gap, 0)
        max_gap = rng.choice([None, gap, 2 * gap])
        return constraint_type(a.id, b.id, fraction * gap, max_gap, facing=rng.random() < 0.4)

    def draw_keep_out():
        x, y = rng.random() * canvas.width, rng.random() * canvas.height
        radius = min(canvas.width, canvas.height) * rng.uniform(0.05, 0.3)
        offsets = [(-1, -1), (1, -1), (0, 0), (1, 1), (-1, 0.5)]
        points = [(x + dx * radius, y + dy * radius) for dx, dy in offsets]
        return sdk.KeepOut(points[:: rng.choice([1, -1])], elements=ids)

    def draw_margin():
        insets = [(e.top, canvas.width - e.right, canvas.height - e.bottom, e.left) for e in group]
        margins = [fraction * max(0, min(side)) for side in zip(*insets, strict=True)]
        return sdk.Margin(margins, elements=ids)

    def draw_distribute(axis, start, end):
        order = sorted(group[:3], key=lambda e: getattr(e, start))
        gap = max(0, getattr(order[1], start) - getattr(order[0], end))
        return sdk.Distribute([e.id for e in order], axis, rng.choice([None, gap]))

    def draw_anchor():
        outer = layout[a.parent] if a.parent else sdk.Box(0, 0, canvas.width, canvas.height)
        insets = {"top": a.top - outer.top, "right": outer.right - a.right}
        insets |= {"bottom": outer.bottom - a.bottom, "left": a.left - outer.left}
        sides = rng.sample(list(insets), rng.randint(1, 3))
        return sdk.Anchor(
            elements=[*ids[: fraction == 0], a.id], **{k: max(insets[k], 0) for k in sides}
        )

    padding = min(a.left - b.left, a.top - b.top, b.right - a.right, b.bottom - a.bottom)
    factories = [
        lambda: draw_directional(sdk.Above, b.top - a.bottom),
        lambda: draw_directional(sdk.Below, a.top - b.bottom),
        lambda: draw_directional(sdk.LeftOf, b.left - a.right),
        lambda: draw_directional(sdk.RightOf, a.left - b.right),
        lambda: sdk.Inside(a.id, b.id, fraction * max(0, padding)),
        lambda: sdk.Overlaps(a.id, b.id),
        lambda: rng.choice([sdk.Smaller, sdk.Larger, sdk.SameArea])(a.id, b.id),
        lambda: sdk.NoOverlap(fraction * canvas.height / 50, elements=ids),
        lambda: sdk.NoOverlap(labels=[a.label]),
        draw_margin,
        lambda: sdk.Size(min_width=a.width, max_height=a.height, elements=[a.id]),
        lambda: sdk.Size(min_height=fraction * a.height, labels=[a.label]),
        lambda: sdk.AspectRatio(a.width / a.height, elements=[a.id]),
        lambda: sdk.Zone(rng.choice(["top", "middle", "bottom"]), elements=[a.id]),
        lambda: sdk.Zone(horizontal=rng.choice(["left", "center", "right"]), elements=[a.id]),
        lambda: sdk.Align(rng.choice(EDGES), rng.random() < 0.2, elements=ids[:2]),
        lambda: sdk.SameSize(rng.choice(["width", "height", "both"]), elements=ids[:2]),
        lambda: draw_distribute("vertical", "top", "bottom"),
        lambda: draw_distribute("horizontal", "left", "right"),
        lambda: sdk.ReadingOrder(ids[:3], columns=rng.random() < 0.5),
        draw_keep_out,
        draw_anchor,
        lambda: sdk.Grid(rng.choice([a.width, canvas.step * 4, canvas.step / 2]), elements=[a.id]),
    ]
    return rng.choice(factories)()


def draw_spec(rng, layout):
    """Draws a spec whose pins and constraints `layout` satisfies."""
    candidates = [draw_constraint(rng, layout) for _ in range(rng.randint(1, 70))]
    tolerance = layout.canvas.tolerance / 1000
    satisfied = [
        constraint
        for constraint in candidates
        if sdk.validate(layout, [constraint], tolerance=tolerance).ok
    ]
    elements = [
        sdk.ElementSpec(
            e.id,
            e.label,
            *(value if rng.random() < 0.1 else None for value in (e.x, e.y, e.width, e.height)),
        )
        for e in layout.elements
    ]
    return sdk.LayoutSpec(layout.canvas, elements, satisfied)


def draw_content_layout(rng):
    """A valid tree of text, images and containers, in which text fits at `min_font_size`."""
    canvas = sdk.Canvas(*rng.choice(CONTENT_CANVASES))
    theme = sdk.Theme(min_font_size=min(canvas.width, canvas.height) / 40)
    elements = []

    def split_box(box, count):
        if count == 1:
            return [box]
        axis, first_count = int(box[3] * rng.uniform(0.5, 3) > box[2]), rng.randint(1, count - 1)
        first, second = list(box), list(box)
        first[axis + 2] = box[axis + 2] * first_count / count // canvas.step * canvas.step
        second[axis] += first[axis + 2]
        second[axis + 2] -= first[axis + 2]
        return split_box(first, first_count) + split_box(second, count - first_count)

    def add_children(parent, box, depth):
        for child_box in split_box(box, rng.randint(2, 4 - depth)):
            element = sdk.Element(f"e{len(elements)}", "icon", *child_box, parent=parent)
            if depth < 2 and rng.random() < 0.3:
                elements.append(attrs.evolve(element, label=rng.choice(["card", "group"])))
                add_children(element.id, child_box, depth + 1)
            elif rng.random() < 0.25:
                image = sdk.Image(aspect=rng.choice([0.5, 1, 1.5, 3]))
                elements.append(
                    attrs.evolve(element, label=rng.choice(["image", "logo"]), image=image)
                )
            else:
                elements.append(_add_fitting_text(rng, element, theme))

    add_children(None, (0, 0, canvas.width, canvas.height), 0)
    return sdk.Layout(canvas, elements, theme=theme)


def _add_fitting_text(rng, element, theme):
    """Returns `element` unchanged if not even one word fits."""
    words = rng.choices(WORDS.split(" "), k=rng.choice([1, 3, 8, 40]))
    label, font = rng.choice(TEXT_LABELS), sdk.Font(size=1.1 * theme.min_font_size)
    while words:
        filled = attrs.evolve(element, label=label, font=font, text=" ".join(words))
        if not any(compute_overflow(filled, theme, max_width=float("inf"))):
            return filled
        words = words[: len(words) // 2]
    return element


def draw_content_spec(rng, layout):
    """Draws a spec with the content of `layout`, whose pins and constraints `layout` satisfies."""
    box_spec = draw_spec(rng, layout)
    elements = [
        attrs.evolve(
            pins,
            text=e.text,
            image=e.image,
            parent=e.parent,
            font=e.font if rng.random() < 0.1 else None,
            optional=rng.random() < 0.15,
        )
        for pins, e in zip(box_spec.elements, layout.elements, strict=True)
    ]
    canvas = sdk.Canvas(layout.canvas.width, None) if rng.random() < 0.25 else layout.canvas
    constraints = box_spec.constraints[: rng.choice([0, 2, 6])]
    return sdk.LayoutSpec(canvas, elements, constraints, theme=layout.theme)


def perturb_layout(rng, layout):
    canvas = layout.canvas
    moved = [
        attrs.evolve(
            e,
            x=e.x + rng.randint(-10, 10) * canvas.width / 50,
            y=e.y + rng.randint(-10, 10) * canvas.height / 50,
            width=e.width * rng.choice([1, 1, 0.5, 1.5]),
        )
        for e in layout.elements
    ]
    return attrs.evolve(layout, elements=moved)


def inject_contradiction(rng, spec):
    a, b, c = (rng.sample([e.id for e in spec.elements], 2) * 2)[:3]
    width, height = spec.canvas.width, spec.canvas.height
    large_size = sdk.Size(min_width=0.6 * width, min_height=0.6 * height, elements=[a, b])
    contradiction = rng.choice(
        [
            [sdk.Above(a, b), sdk.Above(b, c)],
            [sdk.Inside(a, b), sdk.Larger(a, b)],
            [sdk.Smaller(a, b), sdk.SameSize(elements=[a, b])],
            [sdk.LeftOf(a, b), large_size],
            [sdk.Zone("top", elements=[a]), sdk.Zone("bottom", elements=[b]), sdk.Above(b, a)],
            [sdk.ReadingOrder([a, b]), sdk.Above(b, a, gap=height / 50)],
            [sdk.KeepOut([(0, 0), (width, 0), (width / 2, height)], elements=[a]), large_size],
            [sdk.Align("left", elements=[a, b]), sdk.RightOf(a, b)],
        ]
    )
    constraints = [*spec.constraints, *contradiction]
    rng.shuffle(constraints)
    return attrs.evolve(spec, constraints=constraints)


def reduce_to_conflict(spec, conflict):
    """Returns `spec` with only the pins and constraints in `conflict`."""
    pinned = {item.elements[0] for item in conflict if item.type == "pin"}
    elements = [e if e.id in pinned else sdk.ElementSpec(e.id, e.label) for e in spec.elements]
    constraints = [item.constraint for item in conflict if item.constraint]
    return attrs.evolve(spec, elements=elements, constraints=constraints)


def build_packing(count, fill):
    """Disjoint boxes whose minimum sizes cover the fraction `fill` of the canvas."""
    rng = random.Random(0)
    sizes = [(rng.uniform(1, 3), rng.uniform(1, 3)) for _ in range(count)]
    scale = (fill * 1e6 / sum(width * height for width, height in sizes)) ** 0.5
    constraints = [
        sdk.Size(min_width=width * scale, min_height=height * scale, elements=[f"e{index}"])
        for index, (width, height) in enumerate(sizes)
    ]
    return sdk.LayoutSpec(SQUARE, build_numbered_specs(count), [sdk.NoOverlap(), *constraints])


def build_exact_grid(canvas, column_count, row_count, variant, gap=0):
    """Equal cells that fill the canvas, with `gap` between and around them, and their boxes."""
    width = (canvas.width - gap) / column_count - gap
    height = (canvas.height - gap) / row_count - gap
    boxes = [
        (gap + column * (width + gap), gap + row * (height + gap), width, height)
        for row in range(row_count)
        for column in range(column_count)
    ]
    elements = build_numbered_specs(len(boxes))
    ids, constraints = [element.id for element in elements], [sdk.Margin(gap)]
    if "pinned" in variant:
        elements = [attrs.evolve(element, width=width, height=height) for element in elements]
    if "distributed" in variant:
        rows = [ids[start : start + column_count] for start in range(0, len(ids), column_count)]
        constraints += [sdk.Distribute(row, "horizontal", gap) for row in rows]
        constraints += [
            sdk.Distribute(column, "vertical", gap) for column in zip(*rows, strict=True)
        ]
        constraints += [sdk.SameSize()]
    else:
        constraints += [sdk.NoOverlap(gap), sdk.ReadingOrder(ids)]
    if variant == "distributed" and not gap:  # only the equations together determine the size
        borders = {"left": ids[::column_count], "right": ids[column_count - 1 :: column_count]}
        borders |= {"top": ids[:column_count], "bottom": ids[-column_count:]}
        constraints += [
            sdk.Align(edge, True, elements=members) for edge, members in borders.items()
        ]
    elif "pinned" not in variant:
        constraints += [sdk.Size(min_width=width, min_height=height)]
    return sdk.LayoutSpec(canvas, elements, constraints), boxes
