"""The protocol that engines implement, and the metadata of their models."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import attrs
import numpy as np

from .domain.geometry import Array
from .domain.labels import normalize_label
from .domain.layout import Layout
from .domain.messages import format_suggestions, quote_name
from .domain.pages import PageFit
from .domain.spec import LayoutSpec
from .errors import Fault, SpecError
from .lowering.problem import Problem


@runtime_checkable
class Generator(Protocol):
    """Proposes one layout for each problem. The same seed must give the same layout.

    An engine with a fixed label set also has a `model` attribute, a `ModelInfo`. A thread-safe
    engine may have `concurrent_calls`: a batch is then split among that many threads.
    """

    def propose(self, problems: Sequence[Problem], seeds: Sequence[int]) -> Sequence[Layout]: ...


@runtime_checkable
class StructureGenerator(Generator, Protocol):
    """An engine that reads `problem.content` for every spec, and sizes an open canvas itself.

    Any other engine receives an estimated height in place of an open canvas.
    """

    def propose_alternatives(self, problem: Problem, seed: int, count: int) -> Sequence[Layout]:
        """Up to `count` layouts of different structures, best first."""


class FitEstimator(Protocol):
    """What `generate_series` needs of the structured engine, whichever engine places the boxes."""

    def estimate_fit(self, problem: Problem) -> PageFit: ...


@attrs.frozen
class ModelInfo:
    labels: tuple[str, ...] = ()  # empty if the engine accepts any label
    aliases: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    card: Mapping[str, Any] = attrs.field(factory=dict, hash=False)
    tidy: bool = True  # whether edges should be aligned and collisions resolved
    # For each label, the labels that real designs nest inside it. None allows any nesting.
    nesting: Mapping[str, Sequence[str]] | None = attrs.field(default=None, hash=False)

    @cached_property
    def _label_indices(self) -> dict[str, int]:
        indices = {normalize_label(label): index for index, label in enumerate(self.labels)}
        aliases = {normalize_label(k): indices[normalize_label(v)] for k, v in self.aliases.items()}
        return indices | aliases

    @property
    def label_keys(self) -> Collection[str]:
        """The normalized form of each label and alias."""
        return self._label_indices.keys()

    def get_label_index(self, label: str) -> int:
        """The index in `labels` of `label`, which may be an alias."""
        return self._label_indices[normalize_label(label)]

    @cached_property
    def nesting_matrix(self) -> Array:
        """[labels, labels] whether the row's label may be inside the column's."""
        matrix = np.full((len(self.labels),) * 2, self.nesting is None)
        for outer, inner_labels in (self.nesting or {}).items():
            matrix[[*map(self.get_label_index, inner_labels)], self.get_label_index(outer)] = True
        return matrix

    def compute_nesting_mask(self, problem: Problem) -> Array:
        """[N, N]: whether `nesting` or the spec allows element i to be inside element j."""
        spec, element_count = problem.spec, len(problem.spec.elements)
        if self.nesting is None:
            return np.ones((element_count, element_count), bool)
        indices = np.array([self.get_label_index(element.label) for element in spec.elements], int)
        mask = self.nesting_matrix[indices[:, None], indices]
        if any(has_box := [e.draft is not None or len(e.pins) == 4 for e in spec.elements]):
            mask |= np.outer(has_box, has_box)
        return np.asarray(mask | problem.context.exempt if spec.constraints else mask)

    def supports_label(self, label: str) -> bool:
        return not self.labels or normalize_label(label) in self._label_indices

    def find_label_faults(self, spec: LayoutSpec) -> list[Fault]:
        labels = {f"{spec.get_element_path(i)}.label": e.label for i, e in enumerate(spec.elements)}
        if spec.extra and spec.extra.labels:
            labels |= {f"$.extra.labels[{i}]": label for i, label in enumerate(spec.extra.labels)}
        return list(self._find_unsupported_labels(labels))

    def _find_unsupported_labels(self, labels_by_path: Mapping[str, str]) -> Iterator[Fault]:
        for path, label in labels_by_path.items():
            if not self.supports_label(label):
                hint = format_suggestions(label.casefold(), [*self.labels, *self.aliases], cutoff=0)
                message = f"the model does not support the label {quote_name(label)}{hint}"
                yield Fault(path, f"{message} Config.labels can map it to a supported label.")

    def with_aliases(self, aliases: Mapping[str, str]) -> "ModelInfo":
        """A copy in which `aliases` take precedence over the model's aliases."""
        labels = {f"$.labels.{alias}": label for alias, label in aliases.items()}
        if faults := list(self._find_unsupported_labels(labels)):
            raise SpecError(faults)
        overridden = set(map(normalize_label, aliases))
        kept = {k: v for k, v in self.aliases.items() if normalize_label(k) not in overridden}
        added = {k: self.labels[self.get_label_index(v)] for k, v in aliases.items()}
        return attrs.evolve(self, aliases=kept | added)
