"""Stub engines and builders shared by the tests and the benchmarks."""

import random
from importlib.util import find_spec

import pytest

import sdk

requires_onnx_runtime = pytest.mark.skipif(
    not find_spec("onnxruntime"), reason="needs ONNX Runtime"
)


class RandomEngine:
    """An engine that proposes random boxes. Every guarantee but quality must still hold."""

    def propose(self, problems, seeds):
        return [
            self._draw_layout(problem.spec, random.Random(seed))
            for problem, seed in zip(problems, seeds, strict=True)
        ]

    def _draw_layout(self, spec, rng):
        ids_and_labels = [(element.id, element.label) for element in spec.elements]
        ids_and_labels += [("", "text")] * rng.randint(*spec.extra_range)
        width, height = spec.canvas.width, spec.canvas.height
        elements = [
            sdk.Element(
                id_,
                label,
                *(rng.uniform(-0.1, 1) * length for length in (width, height)),
                *(rng.uniform(0, 0.7) * length for length in (width, height)),
            )
            for id_, label in ids_and_labels
        ]
        return sdk.Layout(spec.canvas, elements)


RANDOM_ENGINE_CONFIG = sdk.Config(
    engine=RandomEngine(), time_limit=60
)  # long enough never to expire
PHONE = sdk.Canvas(390, 844)
SQUARE = sdk.Canvas(1000, 1000)


def compute_displacement(before, after):
    """Returns the L1 distance in x, y, width and height, summed over all elements."""
    return sum(
        abs(getattr(old, name) - getattr(new, name))
        for old, new in zip(before.elements, after.elements, strict=True)
        for name in ("x", "y", "width", "height")
    )


class FixedLayoutEngine:
    """An engine that always proposes `layout`."""

    def __init__(self, layout, model=None):
        self.layout, self.model = layout, model

    def propose(self, problems, seeds):
        return [self.layout] * len(problems)


def build_text_layout(canvas=SQUARE, **by_id):
    """Builds a layout of text elements. `by_id` maps each id to (x, y, width, height)."""
    return sdk.Layout(canvas, [sdk.Element(id_, "text", *box) for id_, box in by_id.items()])


def build_text_specs(ids):
    return [sdk.ElementSpec(id_, "text") for id_ in ids]


def build_numbered_specs(count):
    return build_text_specs(f"e{index}" for index in range(count))


def get_boxes_by_id(layout):
    return {e.id: (e.x, e.y, e.width, e.height) for e in layout.elements}


def collect_fault_paths(function, *arguments, **keywords):
    with pytest.raises(sdk.SpecError) as exc_info:
        function(*arguments, **keywords)
    return sorted(fault.path for fault in exc_info.value.faults)


def scale_to_canvas(layout, canvas):
    """Returns `layout` with each axis scaled to `canvas`."""
    x_scale, y_scale = canvas.width / layout.canvas.width, canvas.height / layout.canvas.height
    elements = [
        sdk.Element(
            e.id, e.label, e.x * x_scale, e.y * y_scale, e.width * x_scale, e.height * y_scale
        )
        for e in layout.elements
    ]
    return sdk.Layout(canvas, elements)
