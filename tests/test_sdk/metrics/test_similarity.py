import pytest

import sdk
from helpers import SQUARE, build_text_layout
from sdk.metrics.boxes import LabeledBoxes
from sdk.metrics.similarity import compute_similarity


def test_similarity_matches_boxes_by_label_not_by_id():
    first = LabeledBoxes.from_layout(build_text_layout(a=(0, 0, 100, 100), b=(0, 200, 100, 100)))
    second = LabeledBoxes.from_layout(build_text_layout(a=(0, 200, 100, 50), b=(0, 0, 100, 100)))
    assert compute_similarity(first, second) == pytest.approx(0.75)
    text, icon = (
        LabeledBoxes.from_layout(sdk.Layout(SQUARE, [sdk.Element("", label, 0, 0, 9, 9)]))
        for label in ("text", "icon")
    )
    assert compute_similarity(text, icon) == 0
