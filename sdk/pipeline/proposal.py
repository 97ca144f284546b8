"""Converting an engine's unvalidated output to the solver's target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..domain.geometry import Array, BoxLike, Canvas, get_interval
from ..domain.labels import normalize_label
from ..domain.layout import Layout
from ..domain.spec import LayoutSpec
from ..lowering.table import to_steps
from ..protocol import ModelInfo
from ..solver.points import from_spans


class Proposal(NamedTuple):
    extra_labels: tuple[str, ...]  # of the elements that `extra` adds
    target: Array  # within the canvas and in integer steps, except for pinned values


def get_allowed_labels(spec: LayoutSpec, model: ModelInfo) -> tuple[str, ...]:
    if spec.extra is None:
        return ()
    spec_labels = [element.label for element in spec.elements]
    return tuple(dict.fromkeys(spec.extra.labels or model.labels or [*spec_labels, "element"]))


def normalize_proposal(spec: LayoutSpec, layout: Layout | None, model: ModelInfo) -> Proposal:
    """Centers the elements that `layout` lacks, and drops those that `spec` does not allow."""
    canvas, unmatched = spec.canvas, dict(layout.by_id) if layout else {}
    elements = [unmatched.pop(element.id, None) for element in spec.elements]
    min_extra, max_extra = spec.extra_range
    labels = get_allowed_labels(spec, model)
    label_by_key = {normalize_label(label): label for label in labels}
    is_unrestricted = spec.extra is not None and not spec.extra.labels
    extras = list(unmatched.values())[:max_extra]
    extra_labels = [
        e.label
        if e.label in labels or (is_unrestricted and model.supports_label(e.label))
        else label_by_key.get(normalize_label(e.label), labels[0])
        for e in extras
    ]
    missing_count = max(0, min_extra - len(extra_labels))
    elements += [*extras, *[None] * missing_count]

    starts, sizes = _round_boxes(elements, layout.canvas if layout else canvas, canvas)
    if any(element.pins for element in spec.elements):
        pins = to_steps([(e.x, e.y, e.width, e.height) for e in spec.elements], canvas.decimals)
        for values, pin_values in ((starts, pins[:, :2]), (sizes, pins[:, 2:])):
            np.copyto(values[: len(pins)], pin_values, where=~np.isnan(pin_values))
    return Proposal((*extra_labels, *labels[:1] * missing_count), from_spans(starts, sizes))


def _round_boxes(boxes: Sequence[BoxLike | None], source: Canvas, canvas: Canvas) -> Array:
    """[start or size, N, axis] in integer steps on `canvas`. `boxes` are on `source`."""
    values, steps_per_unit = [], 10**canvas.decimals
    for axis, name in enumerate(("width", "height")):
        length, source_length = getattr(canvas, name) * steps_per_unit, getattr(source, name)
        scale, step_count = length / source_length, max(int(length + 1e-9), 1)
        center_interval = 0.4 * source_length, 0.6 * source_length
        for box in boxes:
            start, end = get_interval(box, axis) if box else center_interval
            start = round(start * scale)
            size = min(max(round(end * scale) - start, 1), step_count)
            values += [min(max(start, 0), step_count - size), size]
    return np.array(values, float).reshape(2, len(boxes), 2).T
