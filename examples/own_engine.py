"""A custom engine. The solver still enforces every constraint on its proposals.

To select it by name, add this to your package's pyproject.toml:

    [project.entry-points."layout_sdk.engines"]
    tiles = "own_engine:load"
"""

import math
import random
from pathlib import Path

import sdk


class TileEngine:
    """Arranges the elements in a grid, whose column count depends on the seed."""

    def propose(self, problems, seeds):
        pairs = zip(problems, seeds, strict=True)
        return [self.build_grid(problem.spec, random.Random(seed)) for problem, seed in pairs]

    def build_grid(self, spec, rng):
        column_count = rng.choice([2, 3])
        row_count = max(1, math.ceil(len(spec.elements) / column_count))
        width, height = spec.canvas.width / column_count, spec.canvas.height / row_count
        elements = []
        for index, element in enumerate(spec.elements):
            row, column = divmod(index, column_count)
            box = (column * width, row * height, width, height)
            elements.append(sdk.Element(element.id, element.label, *box))
        return sdk.Layout(spec.canvas, elements)


def load(config):
    return TileEngine()


if __name__ == "__main__":
    photos = [sdk.ElementSpec(label="photo") for _ in range(6)]
    spec = sdk.LayoutSpec(sdk.Canvas(600, 400), photos, [sdk.Margin(16), sdk.NoOverlap(gap=8)])
    layout = sdk.generate(spec, config=sdk.Config(engine=TileEngine()), seed=0)
    Path("layout.svg").write_text(layout.to_svg(), encoding="utf-8")
    print("Wrote layout.svg")
