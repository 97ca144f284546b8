"""How each paper filters and quantizes layouts before scoring them."""

from collections.abc import Iterable
from typing import NamedTuple

from ..domain.labels import normalize_label
from ..domain.layout import Layout, strip_content
from ..metrics.boxes import LabeledBoxes


class EvaluationProtocol(NamedTuple):
    max_elements: int
    excluded_labels: frozenset[str]  # removed before the elements are counted
    quantization_steps: int | None  # None for exact values
    container_labels: frozenset[str]  # ignored by the overlap metric
    overlap_scale: float

    def filter_layouts(self, layouts: Iterable[Layout]) -> list[Layout]:
        selected = []
        for layout in layouts:
            kept = [
                e for e in layout.elements if normalize_label(e.label) not in self.excluded_labels
            ]
            if 0 < len(kept) <= self.max_elements:
                is_unchanged = len(kept) == len(layout.elements)
                selected.append(layout if is_unchanged else strip_content(layout, kept))
        return selected

    def extract_boxes(self, layouts: Iterable[Layout]) -> list[LabeledBoxes]:
        return [LabeledBoxes.from_layout(layout, self.quantization_steps) for layout in layouts]


def _normalize_labels(*labels: str) -> frozenset[str]:
    return frozenset(map(normalize_label, labels))


_RICO_CONTAINERS = _normalize_labels("list_item", "card", "background_image", "modal")
_RICO_RARE = _normalize_labels(
    *("bottom_navigation", "button_bar", "card", "checkbox", "date_picker", "map_view"),
    *("multi_tab", "number_stepper", "on_off_switch", "radio_button", "slider", "video"),
)
PROTOCOLS = {
    "layoutformer++": EvaluationProtocol(20, frozenset(), 127, _RICO_CONTAINERS, 1),
    "layoutdm": EvaluationProtocol(9, _RICO_RARE, None, frozenset(), 100),
}
