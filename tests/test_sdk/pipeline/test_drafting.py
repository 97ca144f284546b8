"""The constraints through which a network sees content."""

import attrs

import sdk
from helpers import PHONE
from sdk.pipeline.drafting import build_box_problem
from sdk.pipeline.routing import Route, Router

PHOTO = sdk.ElementSpec("photo", "image", image=sdk.Image(aspect=1.5))
TEXTS = [sdk.ElementSpec(id_, "text", text="Free returns") for id_ in ("first", "second")]


def list_box_constraints(*elements):
    config = sdk.Config(engine="autoregressive")
    problem = Router(config).build_problem(sdk.LayoutSpec(PHONE, elements), Route.DRAFTED)
    return build_box_problem(problem, sdk.ModelInfo()).spec.constraints


def test_network_sees_hierarchy_order_text_sizes_and_image_ratios():
    constraints = list_box_constraints(sdk.ElementSpec("card", "card", children=[PHOTO, *TEXTS]))
    expected = [
        *(sdk.Inside(id_, "card") for id_ in ("photo", "first", "second")),
        sdk.ReadingOrder(["first", "second"]),
        sdk.AspectRatio(1.5, elements=["photo"]),
    ]
    assert [constraint for constraint in expected if constraint not in constraints] == []
    assert [c.elements for c in constraints if isinstance(c, sdk.Size)] == [("first",), ("second",)]


def test_image_that_must_be_cropped_has_no_aspect_ratio():
    for changes in ({"label": "background"}, {"width": 90}, {"children": TEXTS}):
        constraints = list_box_constraints(attrs.evolve(PHOTO, **changes))
        assert not any(isinstance(constraint, sdk.AspectRatio) for constraint in constraints)
