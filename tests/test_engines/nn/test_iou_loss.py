"""The smooth IoU loss of the draft refiner."""

import pytest
import torch

from layout_sdk_engines.nn.iou_loss import compute_iou_loss

TARGET_EDGES = torch.tensor([0.2, 0.6, 0.1, 0.3])


@pytest.mark.parametrize(
    ("xywh", "iou"),
    [([0.2, 0.1, 0.4, 0.2], 1), ([0.2, 0.1, 0.8, 0.2], 0.5), ([0.0, 0.1, 0.8, 0.4], 0.25)],
)
def test_loss_is_one_minus_iou_for_a_box_that_contains_the_target(xywh, iou):
    loss = compute_iou_loss(torch.tensor(xywh), TARGET_EDGES)
    assert float(loss) == pytest.approx(1 - iou, abs=0.005)


def test_gradient_moves_a_disjoint_box_toward_the_target():
    xywh = torch.tensor([0.2, 0.7, 0.4, 0.2], requires_grad=True)
    compute_iou_loss(xywh, TARGET_EDGES).backward()
    assert xywh.grad[1] > 0
