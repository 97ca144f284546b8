"""The equations that a layout satisfies exactly, and those that it nearly satisfies."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .equations import EquationSystem, Terms, combine_terms
from .model import AXES, CENTER, END, OFFSET_FACTOR, START, BoxModel

# Fractions of the tolerance, for differences that are more likely to be deliberate.
_STRICT, _STRICTEST = 0.5, 0.3
_MAX_SIZE_DIFFERENCE, _MAX_UNRELATED_SIZE_DIFFERENCE = 0.15, 0.04  # as fractions of the size
_NEIGHBOR_COUNT = 2  # in case the nearest value is rejected
_STAGES = _EXACT, _REPEAT, _ALIGNMENT, _SPACING, _OTHER = range(5)


class _Feature(NamedTuple):
    """A length: an edge, a size or a gap. `owner` is the index of its element."""

    value: float
    owner: int
    terms: Terms


_Cluster = list[_Feature]
"""Features of equal value."""


class CandidateFinder:
    def __init__(self, model: BoxModel, system: EquationSystem) -> None:
        self._model, self._system, self._tolerance = model, system, model.tolerance
        self._labels = [*(element.label for element in model.layout), ""]
        # Typeset sizes and gaps follow from content, so near-equal ones are often coincidences.
        self._is_typeset = model.layout.theme is not None
        self._stages: list[list[tuple[float, Terms]]] = [[] for _ in _STAGES]

    def find_stages(self) -> list[list[Terms]]:
        """Equations in the order in which to try them. The exact ones are first, so they hold."""
        model = self._model
        for axis in AXES:
            for indices in self._group_repeats():
                self._add_repeats(indices, axis)
            for parent, children in model.children.items():
                successors = _find_successors(model, parent, axis)
                self._add_alignments(parent, axis, {*successors, *successors.values()})
                self._add_gaps(parent, axis, successors)
                self._add_margins(children, axis)
                self._add_neighbor_sizes(successors.items(), axis)
        stages = (sorted(stage, key=lambda entry: entry[0]) for stage in self._stages)
        return [[terms for _, terms in stage] for stage in stages]

    def _group_repeats(self) -> Iterable[list[int]]:
        """Elements of one label, whose parents have the same label and the same children."""
        groups: defaultdict[Hashable, list[int]] = defaultdict(list)
        for parent, children in self._model.children.items():
            labels = [self._labels[index] for index in children]
            structure = hash((self._labels[parent], *labels))
            for index, label in zip(children, labels, strict=True):
                groups[structure, label].append(index)
        return groups.values()

    def _cluster_features(self, entries: Iterable[tuple[int, Terms]]) -> list[_Cluster]:
        """In ascending order. It adds the exact equations within each cluster."""
        features = [_Feature(self._system.evaluate(terms), i, terms) for i, terms in entries]
        clusters: list[_Cluster] = []
        for feature in sorted(features, key=lambda feature: feature[:2]):
            if clusters and feature.value - clusters[-1][0].value <= self._system.epsilon:
                self._add_equation(_EXACT, clusters[-1], [feature], 0)
                clusters[-1].append(feature)
            else:
                clusters.append([feature])
        return clusters

    def _iter_pairs(
        self, entries: Iterable[tuple[int, Terms]]
    ) -> Iterator[tuple[_Cluster, _Cluster]]:
        return _iter_neighbors(self._cluster_features(entries))

    def _add_equation(self, stage: int, first: _Cluster, second: _Cluster, limit: float) -> None:
        residual = abs(second[0].value - first[0].value)
        is_ignored = stage != _ALIGNMENT and self._is_rounding_error(first, second)
        if residual <= limit + self._system.epsilon and not is_ignored:
            terms = combine_terms(second[0].terms, first[0].terms, -1)
            self._stages[stage].append((residual, terms))

    def _is_rounding_error(self, first: _Cluster, second: _Cluster) -> bool:
        """A typeset layout has sizes and gaps that differ by one step."""
        residual, epsilon = abs(second[0].value - first[0].value), self._system.epsilon
        return self._is_typeset and epsilon < residual <= self._system.step + epsilon

    def _add_repeats(self, indices: Sequence[int], axis: int) -> None:
        """They share their sizes, and the nth of each parent share their offsets."""
        model = self._model
        for a, b in self._iter_pairs((index, model.get_size(index, axis)) for index in indices):
            limit = min(self._tolerance, _MAX_SIZE_DIFFERENCE * b[0].value)
            self._add_equation(_REPEAT, a, b, limit)
        by_parent: defaultdict[int, list[int]] = defaultdict(list)
        for index in indices:
            by_parent[model.parents[index]].append(index)
        for cousins in zip(*by_parent.values(), strict=False) if len(by_parent) > 1 else ():
            for a, b in self._iter_pairs((i, model.get_margin(i, axis, START)) for i in cousins):
                limit = self._tolerance * (_STRICT if self._is_typeset else OFFSET_FACTOR)
                self._add_equation(_REPEAT, a, b, limit)

    def _add_neighbor_sizes(self, pairs: Iterable[tuple[int, int]], axis: int) -> None:
        """Whatever their labels, neighbors in a row share a height, and in a column a width."""
        for pair in () if self._is_typeset else pairs:
            for a, b in self._iter_pairs((i, self._model.get_size(i, 1 - axis)) for i in pair):
                limit = min(self._tolerance, _MAX_UNRELATED_SIZE_DIFFERENCE * b[0].value)
                self._add_equation(_OTHER, a, b, limit)

    def _add_alignments(self, parent: int, axis: int, stacked: set[int]) -> None:
        """The parent takes part with its own edges and center. The `stacked` children have a
        neighbor along `axis`, so they are near its center only by chance."""
        model, clusters = self._model, {}
        for anchor in (START, CENTER, END):
            own = parent, combine_terms({}, model.get_size(parent, axis), anchor)
            entries = ((i, model.get_anchor(i, axis, anchor)) for i in model.children[parent])
            clusters[anchor] = self._cluster_features([own, *entries])
        flush, centered = (
            {f.owner for anchor in anchors for c in clusters[anchor] if c[1:] for f in c}
            for anchors in ((START, END), (CENTER,))
        )
        for a, b in _iter_neighbors(clusters[CENTER]):
            if b[0].value - a[0].value <= self._system.step / 2:  # as near as the grid allows
                centered.update(feature.owner for feature in (*a, *b))
        aligned = flush | centered | {parent}
        for anchor, group in clusters.items():
            for a, b in _iter_neighbors(group):
                indices, limit = {f.owner for f in (*a, *b)}, self._choose_limit(a, b)
                is_chance = parent in indices and indices - {parent} <= stacked
                if anchor == CENTER:
                    limit *= not (is_chance or indices <= aligned)
                elif indices - {parent} <= centered:
                    limit = 0
                elif parent in (feature.owner for feature in (b if anchor == END else a)):
                    limit = self._tolerance * _STRICTEST  # a narrow margin is still a margin
                if self._is_typeset and anchor != START:
                    is_ignored = is_chance or self._is_rounding_error(a, b)
                    limit = 0 if is_ignored else min(limit, self._tolerance * _STRICT)
                self._add_equation(_ALIGNMENT, a, b, limit)

    def _choose_limit(self, first: _Cluster, second: _Cluster) -> float:
        """Two values that are each used repeatedly, by different labels, are likely deliberate."""
        labels = [{self._labels[f.owner] for f in cluster} for cluster in (first, second)]
        is_deliberate = first[1:] and second[1:] and labels[0].isdisjoint(labels[1])
        return self._tolerance * (_STRICT if is_deliberate else 1)

    def _add_margins(self, children: Sequence[int], axis: int) -> None:
        """The children as a whole are centered in their parent. Equal margins keep their size."""
        evaluate, margins = self._system.evaluate, []
        for anchor in (START, END):
            terms = min((self._model.get_margin(i, axis, anchor) for i in children), key=evaluate)
            margins.append(_Feature(evaluate(terms), children[0], terms))
        if abs(margins[0].value - margins[1].value) <= self._system.epsilon:
            for margin in margins if children[1:] else ():
                self._system.hold_constant(margin.terms)
        limit = 0 if self._is_typeset else self._tolerance * _STRICTEST
        self._add_equation(_OTHER, margins[:1], margins[1:], limit)

    def _add_gaps(self, parent: int, axis: int, successors: dict[int, int]) -> None:
        """Gaps are compared if they are between the same labels, or on two sides of one element."""
        gaps = {a: self._model.get_gap(a, b, axis) for a, b in successors.items()}
        by_labels: defaultdict[Hashable, list[int]] = defaultdict(list)
        for first, second in successors.items():
            by_labels[self._labels[first], self._labels[second]].append(first)
        for indices in by_labels.values():
            clusters = self._cluster_features((index, gaps[index]) for index in indices)
            for a, b in _iter_neighbors(clusters):
                self._add_equation(_SPACING, a, b, self._tolerance)
            for cluster in clusters:  # boxes that touch keep touching, and a slight overlap ends
                if (gap := cluster[0].value) <= self._system.epsilon:
                    stage = _EXACT if gap >= -self._system.epsilon else _ALIGNMENT
                    limit = self._tolerance * _STRICT * (len(cluster) < 3)
                    self._add_equation(stage, cluster, [_Feature(0, parent, {})], limit)
        for pair in successors.items():
            if pair[1] in gaps and not self._is_typeset:
                for a, b in self._iter_pairs((index, gaps[index]) for index in pair):
                    limit = min(self._tolerance * _STRICT, abs(a[0].value) / 3)
                    self._add_equation(_OTHER, a, b, limit)


def _iter_neighbors(clusters: Sequence[_Cluster]) -> Iterator[tuple[_Cluster, _Cluster]]:
    for distance in range(1, _NEIGHBOR_COUNT + 1):
        yield from zip(clusters, clusters[distance:], strict=False)


def _find_successors(model: BoxModel, parent: int, axis: int) -> dict[int, int]:
    """For each child, the nearest sibling that follows it in the same row or column."""
    children = model.children[parent]
    gaps = model.gaps[:, np.c_[children], children]
    cross_gaps = np.maximum(gaps[1 - axis], gaps[1 - axis].T)
    is_after = (gaps[axis] >= -model.tolerance) & (gaps[axis] > gaps[axis].T)
    distances = np.where(is_after & (cross_gaps < -_STRICT * model.tolerance), gaps[axis], np.inf)
    nearest, has_successor = distances.argmin(1), np.isfinite(distances).any(1)
    return {children[i]: children[nearest[i]] for i in np.flatnonzero(has_successor)}
