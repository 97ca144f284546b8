import attrs
import pytest
import torch

import sdk
from helpers import SQUARE, build_text_layout, build_text_specs, get_boxes_by_id
from layout_sdk_engines.diffusion.constraints import ConstraintTensors
from layout_sdk_engines.diffusion.model import FREE_STD
from layout_sdk_engines.diffusion.projection import Projection


def project_layout(layout, spec):
    canvas = [spec.canvas.width, spec.canvas.height] * 2
    xywh = torch.tensor([[canvas, *get_boxes_by_id(layout).values()]]) / torch.tensor(canvas)
    pins = [[None] * 4, *([e.x, e.y, e.width, e.height] for e in spec.elements)]
    variances = torch.tensor([[[pin is None for pin in row] for row in pins]]) * FREE_STD**2
    constraints = ConstraintTensors.from_problems([sdk.Problem(spec)], 1, torch.device("cpu"))
    projected = Projection(constraints, variances.float()).project_fine(xywh.float())
    return projected[0, 1:] * torch.tensor(canvas)


def test_displacement_is_split_between_unpinned_boxes():
    layout = build_text_layout(a=(100, 100, 100, 100), b=(100, 160, 100, 100))
    a, b = (sdk.ElementSpec(id_, "text", width=100, height=100) for id_ in "ab")
    for elements, expected_tops in (([a, b], [80, 180]), ([attrs.evolve(a, y=100), b], [100, 200])):
        boxes = project_layout(layout, sdk.LayoutSpec(SQUARE, elements, [sdk.NoOverlap()]))
        assert boxes[:, 1].tolist() == pytest.approx(expected_tops, abs=0.2)
        assert boxes[:, [0, 2, 3]].flatten().tolist() == pytest.approx([100] * 6, abs=0.01)


def test_clause_skips_options_that_other_constraints_exclude():
    layout = build_text_layout(a=(100, 100, 400, 400), b=(490, 110, 400, 400))
    spec = sdk.LayoutSpec(
        SQUARE, build_text_specs("ab"), [sdk.NoOverlap(), sdk.Size(min_width=600)]
    )
    (_, top_a, _, height_a), (_, top_b, _, _) = project_layout(layout, spec)
    assert top_a + height_a <= top_b + 0.1
