"""Renders each constraint's figure: a layout that violates it, and the repaired layout."""

from pathlib import Path

import attrs

import sdk

CANVAS = sdk.Canvas(300, 180)
BOXES = {"a": (20, 24, 90, 60), "b": (90, 66, 70, 44), "c": (200, 120, 84, 50)}
CONSTRAINTS = [
    sdk.Above("a", "b", gap=20),
    sdk.Below("a", "b"),
    sdk.LeftOf("a", "b", gap=20),
    sdk.RightOf("a", "b"),
    sdk.Inside("b", "a", padding=6),
    sdk.Overlaps("b", "c"),
    sdk.Smaller("a", "b"),
    sdk.Larger("b", "c"),
    sdk.SameArea("a", "b"),
    sdk.NoOverlap(10),
    sdk.Margin(40),
    sdk.Anchor(top=12, right=12, elements=["c"]),
    sdk.Size(min_width=110, max_height=44),
    sdk.AspectRatio(1),
    sdk.Zone("top", elements=["c"]),
    sdk.Align("bottom", elements=["a", "c"]),
    sdk.SameSize(),
    sdk.KeepOut([(300, 20), (300, 180), (140, 180)]),
    sdk.Grid(60),
    sdk.Distribute(["a", "b", "c"], "horizontal"),
    sdk.ReadingOrder(["b", "c", "a"]),
]
COLORS = {"a": "#c4d9f2", "b": "#c4f2d4", "c": "#f2dcc4"}
GUIDES = {
    "keep_out": '<path d="M300 20V180H140z" fill="#f4cccc"/>',
    "margin": '<rect x="40" y="40" width="220" height="100" fill="none" stroke="#bbb"/>',
    "anchor": '<path d="M0 12H300M288 0V180" stroke="#bbb"/>',
    "zone": '<path d="M0 60H300M0 120H300" stroke="#bbb"/>',
    "grid": '<path d="M0 60H300M0 120H300M60 0V180M120 0V180M180 0V180M240 0V180" stroke="#bbb"/>',
}


def render_panel(layout: sdk.Layout, constraint: sdk.Constraint, x: int) -> str:
    violations = sdk.validate(layout, [constraint]).violations
    violating_ids = {id_ for violation in violations for id_ in violation.elements}
    background = '<rect width="300" height="180" fill="#fff" stroke="#888"/>'
    parts = [background, GUIDES.get(constraint.type, "")]
    for element in layout:
        box = " ".join(f'{name}="{value:g}"' for name, value in attrs.asdict(element.box).items())
        stroke = (
            'stroke="#d00000" stroke-width="3"' if element.id in violating_ids else 'stroke="#555"'
        )
        parts.append(f'<rect {box} fill="{COLORS[element.id]}" fill-opacity="0.8" {stroke}/>')
        parts.append(f'<text x="{element.x + 5:g}" y="{element.y + 24:g}">{element.id}</text>')
    return f'<g transform="translate({x} 1)">{"".join(parts)}</g>'


if __name__ == "__main__":
    original = sdk.Layout(CANVAS, [sdk.Element(id_, "box", *box) for id_, box in BOXES.items()])
    for constraint in CONSTRAINTS:
        Path(__file__).with_name("pictures").joinpath(f"{constraint.type}.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="270" viewBox="0 0 622 182"'
            f' font-family="sans-serif" font-size="26">{render_panel(original, constraint, 1)}'
            f"{render_panel(sdk.repair(original, [constraint]), constraint, 321)}</svg>\n"
        )
