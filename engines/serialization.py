"""Constraint serialization: converting a problem to the conditioning that a network reads.

LayoutFormer++ appends tokens for each relation. Here a relation biases the attention between its
two elements, so the input's length and value do not depend on the constraints' count and order.
"""

from collections.abc import Sequence
from itertools import chain

import attrs
import numpy as np

import sdk
from sdk import Canvas, LayoutSpec, ModelInfo, Problem
from sdk.domain.constraints import TargetedConstraint, list_relations
from sdk.domain.geometry import Array
from sdk.lowering.primitives import MEASURE_COUNT, Disjunction

from .batching import ProblemBatch
from .conditioning import DEFECT_FLAGS, RELATIONS, SIZE_HINTS, ZONES, ConditioningFeatures

_MIN_COLLIDING_ELEMENTS = 3
_MAX_ASPECT_RATIO = 1000
_UNARY_CONSTRAINTS = sdk.Margin, sdk.Size, sdk.Zone, sdk.KeepOut, sdk.Grid
_NON_PARAMETERS = "name", "elements", "labels", "exclude"
_INVERSE_RELATIONS = {
    **{"above": "below", "below": "above", "left_of": "right_of", "right_of": "left_of"},
    **{"inside": "contains", "smaller": "larger", "larger": "smaller"},
}


def serialize_problems(
    batch: ProblemBatch, model: ModelInfo, labels_only: bool = False
) -> ConditioningFeatures:
    """With `labels_only`, the features hold only the labels and the canvas's aspect ratio."""
    features = ConditioningFeatures.from_labels(batch.labels, batch.mask)
    features.canvas[:, 0] = np.log(batch.canvas_size[:, 1] / batch.canvas_size[:, 0])
    if not model.tidy:  # In such a dataset, most layouts of several elements have a collision.
        expects_collision = batch.mask.sum(1) >= _MIN_COLLIDING_ELEMENTS
        features.canvas[:, 1 + DEFECT_FLAGS.index("colliding")] = expects_collision
    for index in () if labels_only else batch.conditioned:
        _add_conditions(features.select_rows(index), batch.problems[index])
    return features


def _add_conditions(features: ConditioningFeatures, problem: Problem) -> None:
    spec, element_count = problem.spec, len(problem.spec.elements)
    if any(element.pins for element in spec.elements):
        features.pins[:element_count] = normalize_pins(spec)
    if any(drafts := [element.draft for element in spec.elements]):
        xywh = [(box.x, box.y, box.width, box.height) if box else (None,) * 4 for box in drafts]
        features.drafts[:element_count] = _normalize_xywh(xywh, spec.canvas)
    if spec.constraints:
        _add_constraints(features, problem)
        _add_text_lengths(features, spec)


def normalize_pins(spec: LayoutSpec) -> Array:
    return _normalize_xywh([(e.x, e.y, e.width, e.height) for e in spec.elements], spec.canvas)


def _normalize_xywh(xywh: Sequence[Sequence[float | None]], canvas: Canvas) -> Array:
    fractions = np.array(xywh, float).reshape(-1, 4) / ([canvas.width, canvas.height] * 2)
    return np.asarray(fractions.clip(-0.5, 1.5), np.float32)


def group_interchangeable(batch: ProblemBatch) -> Array:
    """[B, N] ids that are equal for the elements of a problem that differ only in id, text, data
    and aspect ratio. Padding is -1."""
    group_ids = np.where(batch.mask, batch.labels, -1)
    for index in batch.conditioned:
        ids = _compute_group_ids(batch.problems[index], batch.labels[index].tolist())
        group_ids[index, : len(ids)] = ids
    return group_ids


def _compute_group_ids(problem: Problem, labels: Sequence[int]) -> list[int]:
    elements = problem.spec.elements
    constraint_keys: list[set[object]] = [set() for _ in elements]
    for constraint, index, targets, _ in problem.requirements:
        if constraint is None or isinstance(constraint, sdk.AspectRatio):
            continue
        # Equal constraints that apply to each target separately do not distinguish their targets.
        is_targeted = isinstance(constraint, TargetedConstraint)
        is_unary = is_targeted and (isinstance(constraint, _UNARY_CONSTRAINTS) or len(targets) == 1)
        key: object = _get_parameters(constraint) if is_unary else index
        for target in targets:
            constraint_keys[target].add(key if is_targeted else (key, target))
    ids: dict[tuple[object, ...], int] = {}
    return [
        ids.setdefault((label, e.x, e.y, e.width, e.height, e.draft, frozenset(keys)), len(ids))
        for label, e, keys in zip(labels, elements, constraint_keys, strict=False)
    ]


def _get_parameters(constraint: sdk.Constraint) -> tuple[object, ...]:
    """The constraint's type and fields, without its name and its target selection."""
    names = [f.name for f in attrs.fields(type(constraint)) if f.name not in _NON_PARAMETERS]
    return constraint.type, *(getattr(constraint, name) for name in names)


def _add_constraints(features: ConditioningFeatures, problem: Problem) -> None:
    indices = {element.id: index for index, element in enumerate(problem.spec.elements)}
    for a, b, relation in chain.from_iterable(map(list_relations, problem.spec.constraints)):
        if relation in RELATIONS:
            inverse = _INVERSE_RELATIONS.get(relation, relation)
            features.relations[indices[a], indices[b], RELATIONS.index(relation)] = True
            features.relations[indices[b], indices[a], RELATIONS.index(inverse)] = True
    apart = features.relations[..., RELATIONS.index("apart")]
    for constraint, _, elements, primitives in problem.requirements:
        if isinstance(constraint, sdk.Zone):
            for zone in filter(None, (constraint.vertical, constraint.horizontal)):
                features.zones[list(elements), ZONES.index(zone)] = True
        elif isinstance(constraint, sdk.NoOverlap):
            for clause in primitives:
                if isinstance(clause, Disjunction):
                    first, second = (term[0] // MEASURE_COUNT for term in clause.rows[0].terms)
                    apart[first, second] = apart[second, first] = True
        elif isinstance(constraint, sdk.ReadingOrder) and not constraint.columns:
            features.order[np.ix_(elements, elements)] |= ~np.tri(len(elements), dtype=bool)
        elif isinstance(constraint, sdk.Size | sdk.AspectRatio):
            _add_size_hints(features.size_hints, list(elements), constraint, problem.spec.canvas)


def _add_size_hints(
    hints: Array, elements: list[int], constraint: sdk.Size | sdk.AspectRatio, canvas: Canvas
) -> None:
    """Of several bounds on one length, the tightest is kept."""
    if isinstance(constraint, sdk.AspectRatio):
        ratio = constraint.ratio * canvas.height / canvas.width
        hints[elements, SIZE_HINTS.index("aspect_ratio")] = min(ratio, _MAX_ASPECT_RATIO)
        return
    for names, length in zip(constraint.ranges, (canvas.width, canvas.height), strict=True):
        for name, select in zip(names, (np.fmax, np.fmin), strict=True):
            if bound := getattr(constraint, name):
                index = elements, SIZE_HINTS.index(name)
                hints[index] = select(hints[index], min(1, bound / length))


def _add_text_lengths(features: ConditioningFeatures, spec: LayoutSpec) -> None:
    """Only for nested or ordered elements, because the others may be interchangeable."""
    related = features.order | features.relations[..., RELATIONS.index("inside")]
    for index in np.flatnonzero((related | related.T).any(1)).tolist():
        if text := spec.elements[index].text:
            features.size_hints[index, SIZE_HINTS.index("text_length")] = len(text)
