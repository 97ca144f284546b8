import math

import pytest

import sdk
from helpers import build_text_layout


def test_geometric_metrics_match_hand_computed_values():
    layout = build_text_layout(a=(0, 0, 400, 400), b=(200, 100, 400, 500), c=(700, 800, 100, 100))
    scores = sdk.measure([layout], [layout], protocol="layoutdm")
    assert scores.alignment == pytest.approx(-100 * (2 * math.log(0.9) + math.log(0.8)) / 3)
    assert scores.overlap == pytest.approx(100 * (6 / 16 + 6 / 20) / 3)
    assert scores.collisions == pytest.approx(1 / 3)
    assert (scores.blt_iou, scores.blt_overlap) == pytest.approx((6 / 31, 0.06))
    assert scores.blt_alignment == pytest.approx(0.6)
